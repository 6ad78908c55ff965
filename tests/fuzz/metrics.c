/* Files of derived metrics. */
#include <math.h>

#include "core/metrics.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct gs_metrics metrics = {0};
    fuzz_write_file("metrics.yaml", data, size);
    gs_metrics_load(&metrics, "metrics.yaml", fuzz_complain);
    size_t inputs = 0;
    GS_EACH (metric, &metrics.metrics, const struct gs_metric) {
        REQUIRE(metric->name && metric->first_input == inputs);
        inputs += GS_ITEM_COUNT(&metric->expression.inputs, const struct gs_text *);
    }
    REQUIRE(inputs == metrics.inputs);
    GS_EACH (constant, &metrics.constants, const struct gs_device_constant)
        REQUIRE(isfinite(constant->value));
    gs_metrics_free(&metrics);
    return 0;
}
