#include <stdio.h>

#include "core/counters.h"
#include "tests/unit/support.h"

#define SMALL 9
#define LARGE 1000

static struct gs_buffer complaints;

static void keep_complaint(const char *message)
{
    gs_buffer_printf(&complaints, "%s\n", message);
}

static void add(struct gs_registry *registry, const char *set, const char *name, struct gs_counter counter)
{
    counter.name = gs_intern_name(name);
    assert_true(gs_registry_add(registry, set, &counter));
}

static void add_numbered(struct gs_registry *registry, unsigned set, unsigned number)
{
    char set_name[16], name[16];
    snprintf(set_name, sizeof set_name, "s%04u", set);
    snprintf(name, sizeof name, "c%04u", number);
    add(registry, set_name, name, (struct gs_counter){.source = GS_FROM_INVENTORY, .index = number});
}

static void expect_choice(const struct gs_registry *registry, const char *setting, const char *expected)
{
    struct gs_buffer chosen = {0}, names = {0};
    gs_buffer_free(&complaints);
    gs_registry_choose(registry, setting, &chosen, keep_complaint);
    GS_EACH (counter, &chosen, const struct gs_counter *)
        gs_buffer_printf(&names, "%s;", (*counter)->name->bytes);
    assert_string_equal(as_string(&names), expected);
    gs_buffer_free(&chosen);
    gs_buffer_free(&names);
}

TEST(the_registry_is_sorted_and_unique)
{
    struct gs_registry registry = {0};
    add(&registry, "two", "b", (struct gs_counter){.index = 7});
    add(&registry, "two", "a", (struct gs_counter){0});
    add(&registry, "one", "b", (struct gs_counter){.index = 3});
    add(&registry, "one", "b", (struct gs_counter){.index = 5});
    gs_registry_finish(&registry);
    expect_choice(&registry, "all", "a;b;");
    const struct gs_counter *b = GS_ITEMS(&registry.counters, struct gs_counter) + 1;
    const struct gs_membership *sets;
    assert_int_equal(b->index, 3);
    assert_int_equal(gs_registry_sets_of(&registry, b, &sets), 2);
    assert_string_equal(sets[0].set->bytes, "one");
    assert_string_equal(sets[1].set->bytes, "two");
    gs_registry_free(&registry);
}

TEST(names_patterns_and_presets_choose)
{
    struct gs_registry registry = {0};
    struct gs_counter counter = {.source = GS_FROM_PERFORMANCE, .scope = GS_SCOPE_COMMAND_BUFFER};
    add(&registry, "s", "invocations", (struct gs_counter){.source = GS_FROM_STATISTICS});
    add(&registry, "p", "EU Stall", counter);
    add(&registry, "p", "L3[0], hits", counter);
    gs_registry_finish(&registry);
    expect_choice(&registry, "auto", "invocations;");

    counter.scope = GS_SCOPE_COMMAND;
    add(&registry, "p", "VRAM read size", counter);
    add(&registry, "p", "Waves", counter);
    gs_registry_finish(&registry);
    expect_choice(&registry, "", "");
    expect_choice(&registry, "AUTO", "VRAM read size;");
    expect_choice(&registry, "statistics, waves,W*", "Waves;invocations;");
    expect_choice(&registry, "L3\\[0]\\, hits,*stall", "EU Stall;L3[0], hits;");
    assert_int_equal(complaints.length, 0);

    expect_choice(&registry, "wavs,invocations,statistcs", "invocations;");
    assert_non_null(strstr(as_string(&complaints), "no counter \"wavs\"; the nearest: \"Waves\", "));
    assert_non_null(
        strstr(as_string(&complaints), "no counter \"statistcs\"; the nearest: \"statistics\", "));
    gs_registry_free(&registry);
    expect_choice(&registry, "all", "");
    assert_string_equal(as_string(&complaints), "there is no counter for the preset \"all\"\n");
    gs_buffer_free(&complaints);
}

TEST(capabilities_follow_from_names)
{
    enum {
        TIME = 1,
        OCCUPANCY = 2,
        BANDWIDTH = 4,
        STALL = 8
    };
    static const struct {
        const char *name;
        unsigned capabilities;
    } cases[] = {{"GPUTimestamp", TIME},
                 {"GPU Occupancy", OCCUPANCY},
                 {"EuThreadOccupancy", OCCUPANCY},
                 {"Device Memory Read Bytes", BANDWIDTH},
                 {"VRAM read size", BANDWIDTH},
                 {"DRAM_WRITE_BYTES", BANDWIDTH},
                 {"GtiReadThroughput", BANDWIDTH},
                 {"ALU Limiter", STALL},
                 {"EU Stall", STALL},
                 {"EUStalled", STALL},
                 {"Memory Read Limiter", STALL},
                 {"Installed Shaders", 0},
                 {"Thread Size", 0},
                 {"Reads Tally", 0},
                 {"read", 0}};
    struct gs_counter_rules *rules = gs_counter_rules_load();
    for (size_t i = 0; i < GS_COUNT(cases); i++) {
        if (gs_counter_capabilities(rules, cases[i].name) != cases[i].capabilities)
            fail_msg("%s", cases[i].name);
    }
    gs_counter_rules_free(rules);
}

/* The fewest parts that split each subset of the counters, given which subsets fit one pass. */
static uint32_t brute_force(const bool *fits, unsigned all)
{
    uint32_t fewest[1 << SMALL] = {0};
    for (unsigned subset = 1; subset <= all; subset++) {
        fewest[subset] = SMALL + 1;
        for (unsigned part = subset; part; part = (part - 1) & subset) {
            if (fits[part])
                fewest[subset] = GS_MIN(fewest[subset], fewest[subset & ~part] + 1);
        }
    }
    return fewest[all];
}

static bool fits_by_table(void *table, const struct gs_counter *const *counters, size_t count)
{
    unsigned subset = 0;
    for (size_t i = 0; i < count; i++)
        subset |= 1u << counters[i]->index;
    return ((const bool *)table)[subset];
}

static void expect_fewest(const bool *fits, const struct gs_counter *const *counters, size_t count,
                          const uint32_t *pass_of, uint32_t passes)
{
    unsigned members[SMALL] = {0}, all = 0;
    for (size_t i = 0; i < count; i++) {
        unsigned bit = 1u << counters[i]->index;
        assert_true(fits[bit] ? pass_of[i] < passes : pass_of[i] == GS_NO_PASS);
        if (fits[bit]) {
            members[pass_of[i]] |= bit;
            all |= bit;
        }
    }
    for (uint32_t pass = 0; pass < passes; pass++)
        assert_true(members[pass] && fits[members[pass]]);
    assert_int_equal(passes, brute_force(fits, all));
}

static size_t list_counters(const struct gs_registry *registry, const struct gs_counter **counters,
                            unsigned percent)
{
    size_t count = 0;
    GS_EACH (counter, &registry->counters, struct gs_counter) {
        if (random_below(100) < percent)
            counters[count++] = counter;
    }
    return count;
}

static void expect_members(const struct gs_registry *registry, const struct gs_counter *const *counters,
                           size_t count, const uint32_t *pass_of, const struct gs_buffer *sets)
{
    for (size_t i = 0; i < count; i++) {
        const struct gs_membership *holders;
        bool held = false;
        assert_true(pass_of[i] < GS_ITEM_COUNT(sets, const struct gs_text *));
        for (size_t j = gs_registry_sets_of(registry, counters[i], &holders); j--;)
            held |= holders[j].set == GS_ITEMS(sets, const struct gs_text *)[pass_of[i]];
        assert_true(held);
    }
}

TEST(plans_over_sets_match_brute_force)
{
    for (int round = 0; round < 500; round++) {
        struct gs_registry registry = {0};
        bool fits[1 << SMALL] = {0};
        for (unsigned set = (unsigned)random_below(14); set--;) {
            unsigned members = (unsigned)random_below(1 << SMALL);
            members &= (unsigned)random_bits();
            for (unsigned i = 0; i < SMALL; i++) {
                if (members >> i & 1)
                    add_numbered(&registry, set, i);
            }
            for (unsigned part = members; part; part = (part - 1) & members)
                fits[part] = true;
        }
        gs_registry_finish(&registry);
        const struct gs_counter *counters[SMALL];
        uint32_t pass_of[SMALL];
        struct gs_buffer sets = {0};
        size_t count = list_counters(&registry, counters, 90);
        expect_fewest(fits, counters, count, pass_of,
                      gs_plan_passes(counters, count, fits_by_table, fits, pass_of));
        expect_fewest(fits, counters, count, pass_of,
                      gs_plan_cover(&registry, counters, count, pass_of, &sets));
        expect_members(&registry, counters, count, pass_of, &sets);
        gs_buffer_free(&sets);
        gs_registry_free(&registry);
    }
}

/* Each counter takes some of a pass's ten registers, and a few take more than there are. */
TEST(plans_over_registers_match_brute_force)
{
    struct gs_counter storage[SMALL];
    const struct gs_counter *counters[SMALL];
    for (int round = 0; round < 500; round++) {
        uint64_t needs[1 << SMALL] = {0};
        bool fits[1 << SMALL] = {true};
        for (unsigned i = 0; i < SMALL; i++) {
            storage[i] = (struct gs_counter){.index = i};
            counters[i] = &storage[i];
            uint64_t need = random_below(20) ? 1 + random_below(7) : 11;
            for (unsigned subset = 1u << i; subset < 2u << i; subset++) {
                needs[subset] = needs[subset - (1u << i)] + need;
                fits[subset] = needs[subset] <= 10;
            }
        }
        uint32_t pass_of[SMALL];
        expect_fewest(fits, counters, SMALL, pass_of,
                      gs_plan_passes(counters, SMALL, fits_by_table, fits, pass_of));
    }
}

static bool fits_by_remainder(void *context, const struct gs_counter *const *counters, size_t count)
{
    (void)context;
    while (count > 1 && counters[count - 1]->index % 100 == counters[0]->index % 100)
        count--;
    return count == 1;
}

/* No set holds more than ten, so the hundred that share nothing are the smallest cover. */
TEST(a_thousand_counters_in_hundreds_of_sets)
{
    struct gs_registry registry = {0};
    for (unsigned i = 0; i < LARGE; i++) {
        add_numbered(&registry, 200 + i % 100, i);
        add_numbered(&registry, i / 5, i);
    }
    gs_registry_finish(&registry);
    const struct gs_counter *counters[LARGE];
    uint32_t pass_of[LARGE];
    struct gs_buffer sets = {0};
    assert_int_equal(list_counters(&registry, counters, 100), LARGE);
    assert_int_equal(gs_plan_cover(&registry, counters, LARGE, pass_of, &sets), 100);
    expect_members(&registry, counters, LARGE, pass_of, &sets);
    assert_int_equal(gs_plan_passes(counters, LARGE, fits_by_remainder, NULL, pass_of), 100);
    for (unsigned i = 0; i < LARGE; i++)
        assert_int_equal(pass_of[i], i % 100);

    for (unsigned i = 0; i < 8 * LARGE; i++)
        add_numbered(&registry, 300 + i % 200, (unsigned)random_below(LARGE));
    gs_registry_finish(&registry);
    gs_buffer_free(&sets);
    list_counters(&registry, counters, 100);
    assert_in_range(gs_plan_cover(&registry, counters, LARGE, pass_of, &sets), 25, 99);
    expect_members(&registry, counters, LARGE, pass_of, &sets);
    gs_buffer_free(&sets);
    gs_registry_free(&registry);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_registry_is_sorted_and_unique),
        cmocka_unit_test(names_patterns_and_presets_choose),
        cmocka_unit_test(capabilities_follow_from_names),
        cmocka_unit_test(plans_over_sets_match_brute_force),
        cmocka_unit_test(plans_over_registers_match_brute_force),
        cmocka_unit_test(a_thousand_counters_in_hundreds_of_sets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
