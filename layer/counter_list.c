#include "layer/counter_list.h"

#include <stdlib.h>

static const struct {
    const char *name, *description;
} statistics[GS_STATISTIC_COUNT] = {
    {"input_assembly_vertices", "Vertices that the input assembler read."},
    {"input_assembly_primitives", "Primitives that the input assembler made."},
    {"vertex_shader_invocations", "Runs of the vertex shader."},
    {"geometry_shader_invocations", "Runs of the geometry shader."},
    {"geometry_shader_primitives", "Primitives that the geometry shader made."},
    {"clipping_invocations", "Primitives that reached clipping."},
    {"clipping_primitives", "Primitives that left clipping."},
    {"fragment_shader_invocations", "Runs of the fragment shader."},
    {"tessellation_control_shader_patches", "Patches that the tessellation control shader took."},
    {"tessellation_evaluation_shader_invocations", "Runs of the tessellation evaluation shader."},
    {"compute_shader_invocations", "Runs of the compute shader."},
};

static const struct unit {
    const char *name;
    bool is_ratio;
} units[] = {
    [VK_PERFORMANCE_COUNTER_UNIT_GENERIC_KHR] = {"count", false},
    [VK_PERFORMANCE_COUNTER_UNIT_PERCENTAGE_KHR] = {"percent", true},
    [VK_PERFORMANCE_COUNTER_UNIT_NANOSECONDS_KHR] = {"nanoseconds", false},
    [VK_PERFORMANCE_COUNTER_UNIT_BYTES_KHR] = {"bytes", false},
    [VK_PERFORMANCE_COUNTER_UNIT_BYTES_PER_SECOND_KHR] = {"bytes_per_second", true},
    [VK_PERFORMANCE_COUNTER_UNIT_KELVIN_KHR] = {"kelvin", true},
    [VK_PERFORMANCE_COUNTER_UNIT_WATTS_KHR] = {"watts", true},
    [VK_PERFORMANCE_COUNTER_UNIT_VOLTS_KHR] = {"volts", true},
    [VK_PERFORMANCE_COUNTER_UNIT_AMPS_KHR] = {"amps", true},
    [VK_PERFORMANCE_COUNTER_UNIT_HERTZ_KHR] = {"hertz", true},
    [VK_PERFORMANCE_COUNTER_UNIT_CYCLES_KHR] = {"cycles", false},
};

static const enum gs_counter_scope scopes[] = {
    [VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_BUFFER_KHR] = GS_SCOPE_COMMAND_BUFFER,
    [VK_PERFORMANCE_COUNTER_SCOPE_RENDER_PASS_KHR] = GS_SCOPE_RENDER_PASS,
    [VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_KHR] = GS_SCOPE_COMMAND,
};

static const enum gs_counter_storage storages[] = {
    [VK_PERFORMANCE_COUNTER_STORAGE_INT32_KHR] = GS_STORAGE_INT32,
    [VK_PERFORMANCE_COUNTER_STORAGE_INT64_KHR] = GS_STORAGE_INT64,
    [VK_PERFORMANCE_COUNTER_STORAGE_UINT32_KHR] = GS_STORAGE_UINT32,
    [VK_PERFORMANCE_COUNTER_STORAGE_UINT64_KHR] = GS_STORAGE_UINT64,
    [VK_PERFORMANCE_COUNTER_STORAGE_FLOAT32_KHR] = GS_STORAGE_FLOAT32,
    [VK_PERFORMANCE_COUNTER_STORAGE_FLOAT64_KHR] = GS_STORAGE_FLOAT64,
};

static bool add_statistics(const struct gs_counter_family *family, struct gs_registry *registry)
{
    for (uint32_t bit = 0; bit < GS_STATISTIC_COUNT; bit++) {
        if (!(family->flags & (bit == GS_STATISTIC_COUNT - 1 ? VK_QUEUE_COMPUTE_BIT : VK_QUEUE_GRAPHICS_BIT)))
            continue;
        struct gs_counter counter = {.name = gs_intern_name(statistics[bit].name),
                                     .description = gs_intern_name(statistics[bit].description),
                                     .unit = gs_intern_name("count"),
                                     .source = GS_FROM_STATISTICS,
                                     .scope = GS_SCOPE_COMMAND,
                                     .storage = GS_STORAGE_UINT64,
                                     .index = bit};
        if (!gs_registry_add(registry, GS_STATISTICS_SET, &counter))
            return false;
    }
    return true;
}

static const struct unit *unit_of(VkPerformanceCounterUnitKHR unit, const char *name)
{
    /* RADV 22.3 gives its cache hit ratios, which are percentages, the unit bytes. */
    if (unit == VK_PERFORMANCE_COUNTER_UNIT_BYTES_KHR && strstr(name, "hit ratio"))
        unit = VK_PERFORMANCE_COUNTER_UNIT_PERCENTAGE_KHR;
    return &units[(size_t)unit < GS_COUNT(units) ? unit : VK_PERFORMANCE_COUNTER_UNIT_GENERIC_KHR];
}

/* Leaves out a counter that could not be named, placed or read. */
static bool add_performance(struct gs_registry *registry, uint32_t index, const VkPerformanceCounterKHR *form,
                            const VkPerformanceCounterDescriptionKHR *words)
{
    if (!*words->name || (size_t)form->scope >= GS_COUNT(scopes) ||
        (size_t)form->storage >= GS_COUNT(storages))
        return true;
    const struct unit *unit = unit_of(form->unit, words->name);
    struct gs_counter counter = {.name = gs_intern_name(words->name),
                                 .description = gs_intern_name(words->description),
                                 .unit = gs_intern_name(unit->name),
                                 .source = GS_FROM_PERFORMANCE,
                                 .scope = scopes[form->scope],
                                 .storage = storages[form->storage],
                                 .index = index,
                                 .is_ratio = unit->is_ratio};
    return gs_registry_add(registry, "performance", &counter);
}

static bool add_performances(const struct gs_counter_family *family, struct gs_registry *registry)
{
    uint32_t count = 0;
    if (family->enumerate(family->physical, family->index, &count, NULL, NULL) < 0)
        return false;
    if (!count)
        return true;
    VkPerformanceCounterKHR *forms = calloc(count, sizeof *forms);
    VkPerformanceCounterDescriptionKHR *words = calloc(count, sizeof *words);
    bool done = forms && words;
    for (uint32_t i = 0; done && i < count; i++) {
        forms[i].sType = VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_KHR;
        words[i].sType = VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_DESCRIPTION_KHR;
    }
    done = done && family->enumerate(family->physical, family->index, &count, forms, words) >= 0;
    for (uint32_t i = 0; done && i < count; i++)
        done = add_performance(registry, i, &forms[i], &words[i]);
    free(forms);
    free(words);
    return done;
}

bool gs_counter_list(const struct gs_counter_family *family, struct gs_registry *registry)
{
    bool done = (!family->has_statistics || add_statistics(family, registry)) &&
                (!family->enumerate || add_performances(family, registry));
    gs_registry_finish(registry);
    return done;
}

bool gs_counter_list_fits(void *context, const struct gs_counter *const *counters, size_t count)
{
    const struct gs_counter_family *family = context;
    struct gs_buffer indices = {0};
    for (size_t i = 0; i < count; i++) {
        if (counters[i]->source == GS_FROM_PERFORMANCE)
            gs_buffer_append(&indices, &counters[i]->index, sizeof(uint32_t));
    }
    VkQueryPoolPerformanceCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR,
        .queueFamilyIndex = family->index,
        .counterIndexCount = (uint32_t)GS_ITEM_COUNT(&indices, uint32_t),
        .pCounterIndices = GS_ITEMS(&indices, uint32_t)};
    uint32_t passes = 1;
    if (info.counterIndexCount)
        family->count_passes(family->physical, &info, &passes);
    bool fits = passes == 1 && !indices.failed;
    gs_buffer_free(&indices);
    return fits;
}
