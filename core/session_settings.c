/* The settings of a profiled process. Readers take no lock: a change publishes a new snapshot, and the old
 * ones stay valid. */
#include <errno.h>
#include <stdlib.h>

#include "core/io.h"
#include "core/session.h"

#define REMEMBERED_COMPLAINTS 64

struct snapshot {
    struct gs_configuration configuration; /* borrows the texts of earlier snapshots and of `given` */
    struct gs_configuration given;
    struct gs_buffer selection;
    const struct snapshot *earlier; /* keeps a leak checker in the program quiet */
};

static _Atomic(const struct snapshot *) current;
static atomic_bool fixed;

/* A program may hand the same settings to each of many instances. */
static void complain_once(const char *message)
{
    static _Atomic uint64_t said[REMEMBERED_COMPLAINTS];
    uint64_t hash = gs_hash(message, strlen(message)) | 1;
    for (size_t i = 0; i < REMEMBERED_COMPLAINTS; i++) {
        uint64_t found = 0;
        if (atomic_compare_exchange_strong(&said[i], &found, hash))
            gs_say("%s (ignored)", message);
        if (!found || found == hash)
            return;
    }
}

static void describe_selection(struct snapshot *snapshot)
{
    static const unsigned selecting[] = {
        GS_SETTING_AT_granularity, GS_SETTING_AT_include,      GS_SETTING_AT_exclude,
        GS_SETTING_AT_kinds,       GS_SETTING_AT_frames,       GS_SETTING_AT_submits,
        GS_SETTING_AT_seconds,     GS_SETTING_AT_control_file, GS_SETTING_AT_frame_on};
    struct gs_configuration defaults;
    gs_configuration_init(&defaults, NULL);
    struct gs_buffer *line = &snapshot->selection;
    for (size_t i = 0; i < GS_COUNT(selecting); i++) {
        const struct gs_setting *setting = &gs_setting_table[selecting[i]];
        if (!gs_setting_equal(setting, &snapshot->configuration.values, &defaults.values))
            gs_buffer_printf(line, "%s%s=%s", line->length ? " " : "", setting->name,
                             snapshot->configuration.chosen[selecting[i]].text);
    }
}

static void load(void)
{
    static struct snapshot first;
    int saved_errno = errno;
    gs_configuration_init(&first.configuration, complain_once);
    gs_configuration_read(&first.configuration);
    describe_selection(&first);
    current = &first;
    errno = saved_errno;
}

static const struct snapshot *latest(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const struct snapshot *snapshot = atomic_load_explicit(&current, memory_order_acquire);
    if (snapshot)
        return snapshot;
    pthread_once(&once, load);
    return current;
}

const struct gs_settings *gs_settings(void)
{
    return &latest()->configuration.values;
}

const char *gs_settings_selection(void)
{
    fixed = true;
    const struct gs_buffer *line = &latest()->selection;
    return line->length && !line->failed ? line->bytes : "";
}

/* Returns the last setting whose value it changed, or NULL. */
static const struct gs_setting *merge(struct gs_configuration *into, const struct gs_configuration *given)
{
    const struct gs_setting *changed = NULL;
    for (size_t i = 0; i < GS_SETTING_TABLE_SIZE; i++) {
        const struct gs_setting *setting = &gs_setting_table[i];
        enum gs_source_rank rank = given->chosen[i].place.rank;
        if (rank == GS_FROM_DEFAULT || rank < into->chosen[i].place.rank ||
            gs_setting_equal(setting, &into->values, &given->values))
            continue;
        into->chosen[i] = given->chosen[i];
        memcpy((char *)&into->values + setting->offset, (const char *)&given->values + setting->offset,
               setting->size);
        changed = setting;
    }
    return changed;
}

/* Returns whether the snapshot is now in use. */
static bool publish(struct snapshot *next)
{
    next->earlier = latest();
    for (;;) {
        next->configuration = next->earlier->configuration;
        const struct gs_setting *changed = merge(&next->configuration, &next->given);
        if (!changed)
            return false;
        if (fixed) {
            GS_SAY_ONCE(
                "profiling has started, so it is too late for the program to change %s or any other setting",
                changed->name);
            return false;
        }
        gs_buffer_clear(&next->selection);
        describe_selection(next);
        if (atomic_compare_exchange_strong(&current, &next->earlier, next))
            return true;
    }
}

void gs_settings_amend(void (*offer)(struct gs_configuration *given, const void *context),
                       const void *context)
{
    struct snapshot *next = calloc(1, sizeof *next);
    if (!next) {
        gs_say("out of memory; the program's own settings are ignored");
        return;
    }
    gs_configuration_init(&next->given, complain_once);
    offer(&next->given, context);
    if (publish(next))
        return;
    gs_configuration_free(&next->given);
    gs_buffer_free(&next->selection);
    free(next);
}
