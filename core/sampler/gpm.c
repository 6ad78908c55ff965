/* NVML's GPU performance monitoring. Its metrics lie between two samples of the hardware's counters, which
 * must be more than 100 ms apart, so it is a source of its own with longer intervals. */
#include "core/clock.h"
#include "core/sampler/nvml_api.h"

#define REFRESH_NS (100 * GS_MS)

static const struct gs_quantity quantities[] = {
    {"sm_busy", "percent", "Share of the multiprocessors that were busy", .is_level = true},
    {"sm_occupancy", "percent", "Active warps as a share of the most possible", .is_level = true},
    {"tensor_busy", "percent", "Share of time that the multiprocessors ran tensor operations",
     .is_level = true},
    {"memory_bandwidth", "percent", "Device memory traffic as a share of the most possible",
     .is_level = true},
};
static const unsigned metric_ids[GS_COUNT(quantities)] = {GS_GPM_SM_UTILIZATION, GS_GPM_SM_OCCUPANCY,
                                                          GS_GPM_TENSOR_UTILIZATION, GS_GPM_DRAM_BANDWIDTH};

struct gpm {
    struct gs_nvml nvml;
    struct gs_gpm_request request;
    uint64_t sampled_ns;
};

static bool take_sample(struct gpm *gpm, struct gs_reading *reading)
{
    void *spare = gpm->request.earlier;
    gpm->request.earlier = gpm->request.later;
    gpm->request.later = spare;
    int status = GS_NVML_CALL(&gpm->nvml, GpmSampleGet, gpm->nvml.device, spare);
    gpm->sampled_ns = gs_now_ns();
    return gs_nvml_check(&gpm->nvml, status, "take a GPM sample", reading);
}

static bool read_gpm(void *state, uint64_t elapsed_ns, struct gs_reading *reading)
{
    (void)elapsed_ns;
    struct gpm *gpm = state;
    struct gs_gpm_request *request = &gpm->request;
    bool is_long_enough = gs_now_ns() - gpm->sampled_ns > REFRESH_NS;
    if (!take_sample(gpm, reading))
        return false;
    if (!is_long_enough)
        return true;
    request->version = GS_GPM_VERSION;
    request->count = GS_COUNT(metric_ids);
    for (size_t i = 0; i < GS_COUNT(metric_ids); i++)
        request->metrics[i] = (struct gs_gpm_metric){.id = metric_ids[i]};
    if (!gs_nvml_check(&gpm->nvml, GS_NVML_CALL(&gpm->nvml, GpmMetricsGet, request), "compute GPM metrics",
                       reading))
        return false;
    for (size_t i = 0; i < GS_COUNT(metric_ids); i++) {
        /* Written so that a NaN is left out too. */
        if (!request->metrics[i].status && request->metrics[i].value >= 0)
            gs_reading_level(reading, &quantities[i], NULL, request->metrics[i].value);
    }
    return true;
}

static bool open_gpm(void *state, const struct gs_identity *identity, struct gs_reading *reading)
{
    struct gpm *gpm = state;
    struct gs_nvml *nvml = &gpm->nvml;
    if (!gs_nvml_open(nvml, identity, reading))
        return false;
    struct gs_gpm_support support = {.version = GS_GPM_VERSION};
    int status = GS_NVML_CALL(nvml, GpmQueryDeviceSupport, nvml->device, &support);
    if (status == GS_NVML_NOT_SUPPORTED || (!status && !support.is_supported))
        return gs_reading_remark(
            reading,
            "occupancy and bandwidth need GPM, which this device or driver lacks; it came with Hopper");
    if (!status)
        status = GS_NVML_CALL(nvml, GpmSampleAlloc, &gpm->request.earlier);
    if (!status)
        status = GS_NVML_CALL(nvml, GpmSampleAlloc, &gpm->request.later);
    return gs_nvml_check(nvml, status, "start GPM", reading) && take_sample(gpm, reading);
}

static void close_gpm(void *state)
{
    struct gpm *gpm = state;
    if (gpm->request.earlier && gpm->nvml.GpmSampleFree)
        gpm->nvml.GpmSampleFree(gpm->request.earlier);
    if (gpm->request.later && gpm->nvml.GpmSampleFree)
        gpm->nvml.GpmSampleFree(gpm->request.later);
    gs_nvml_close(&gpm->nvml);
}

const struct gs_sampler_source gs_gpm_source = {
    .name = GS_TEXT("nvml-gpm"),
    .scope = "device",
    .quantities = quantities,
    .quantity_count = GS_COUNT(quantities),
    .state_size = sizeof(struct gpm),
    .least_interval_ns = REFRESH_NS + 10 * GS_MS,
    .is_slow = true,
    .suits = gs_nvml_suits,
    .open = open_gpm,
    .read = read_gpm,
    .close = close_gpm,
};
