/* Finds each kernel of one side in the other. */

#include "cli/diff/comparison.h"

/* Editing a shader changes a name that is a stage and a hash, so such kernels get further rounds. */
enum round {
    BY_NAME,
    BY_STAGE_AND_WORK,
    BY_STAGE,
    ROUNDS
};

#define AMBIGUOUS UINT64_MAX

static uint64_t stage_hash(const struct gs_text *name)
{
    const char *end = name ? memrchr(name->bytes, '_', name->length) : NULL;
    return end ? gs_hash(name->bytes, (size_t)(end - name->bytes)) : 0;
}

/* 0 for a kernel that takes no part in this round. */
static uint64_t key_of(const struct gs_side *side, const struct gs_kernel *kernel, enum round round)
{
    if (round != BY_NAME && !kernel->unnamed)
        return 0;
    uint64_t key[6] = {gs_text_hash(kernel->api), kernel->kind, gs_text_hash(kernel->variant),
                       round == BY_NAME ? gs_text_hash(kernel->name) : stage_hash(kernel->name)};
    if (round == BY_STAGE_AND_WORK) {
        key[4] = kernel->timed / side->runs.count;
        key[5] = kernel->calls ? kernel->calls->size_class : 0;
    }
    return gs_hash(key, sizeof key);
}

/* Maps the key of each kernel that is alone on this side to its pair's number, from 1. */
static bool index_lone(const struct gs_comparison *comparison, size_t side, enum round round,
                       struct gs_id_map *index)
{
    uint64_t number = 0;
    GS_EACH (pair, &comparison->pairs, const struct gs_pair) {
        number++;
        bool lone = pair->kernels[side] && !pair->kernels[!side];
        uint64_t key = lone ? key_of(&comparison->sides[side], pair->kernels[side], round) : 0;
        if (!key)
            continue;
        uint64_t *slot = gs_id_map_at(index, key);
        if (!slot)
            return false;
        *slot = *slot ? AMBIGUOUS : number;
    }
    return true;
}

/* Joins lone kernels whose key is theirs alone on both sides. That leaves pairs without kernels. */
static bool join(struct gs_comparison *comparison, enum round round)
{
    struct gs_id_map before = {0}, after = {0};
    bool done =
        index_lone(comparison, GS_BEFORE, round, &before) && index_lone(comparison, GS_AFTER, round, &after);
    GS_EACH (pair, &comparison->pairs, struct gs_pair) {
        bool lone = done && pair->kernels[GS_BEFORE] && !pair->kernels[GS_AFTER];
        uint64_t key = lone ? key_of(&comparison->sides[GS_BEFORE], pair->kernels[GS_BEFORE], round) : 0;
        if (!key)
            continue;
        const uint64_t *own = gs_id_map_at(&before, key), *other = gs_id_map_at(&after, key);
        done = own && other;
        if (done && *own != AMBIGUOUS && *other && *other != AMBIGUOUS) {
            struct gs_pair *joined = &GS_ITEMS(&comparison->pairs, struct gs_pair)[*other - 1];
            pair->kernels[GS_AFTER] = joined->kernels[GS_AFTER];
            joined->kernels[GS_AFTER] = NULL;
        }
    }
    gs_id_map_free(&before);
    gs_id_map_free(&after);
    return done;
}

static enum gs_verdict first_verdict(const struct gs_pair *pair)
{
    const struct gs_kernel *before = pair->kernels[GS_BEFORE], *after = pair->kernels[GS_AFTER];
    if (!before || !after)
        return before ? GS_VANISHED : GS_NEW;
    return before->unmeasured > before->timed || after->unmeasured > after->timed ? GS_UNTIMED : GS_UNCERTAIN;
}

bool gs_pair_kernels(struct gs_comparison *comparison)
{
    for (size_t side = 0; side < GS_SIDES; side++) {
        GS_EACH (kernel, &comparison->sides[side].kernels, const struct gs_kernel) {
            struct gs_pair pair = {0};
            pair.kernels[side] = kernel;
            gs_buffer_append(&comparison->pairs, &pair, sizeof pair);
        }
    }
    bool done = !comparison->pairs.failed;
    for (enum round round = BY_NAME; done && round < ROUNDS; round++)
        done = join(comparison, round);
    size_t kept = 0;
    GS_EACH (pair, &comparison->pairs, struct gs_pair) {
        pair->verdict = first_verdict(pair);
        if (gs_pair_kernel(pair))
            GS_ITEMS(&comparison->pairs, struct gs_pair)[kept++] = *pair;
    }
    comparison->pairs.length = kept * sizeof(struct gs_pair);
    return done;
}
