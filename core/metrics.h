/* Definitions of derived metrics, and of the device constants that they use. docs/metrics.md has the form. */
#ifndef GS_METRICS_H
#define GS_METRICS_H

#include "config/configuration.h"
#include "core/expression.h"

/* Texts are interned. */
struct gs_metric {
    const struct gs_text *name;
    struct gs_expression expression;
    size_t line;        /* in the user's file; 0 for one that is built in */
    size_t first_input; /* how many inputs the metrics before it have */
    bool applied;       /* some command had every input */
};

struct gs_device_constant {
    const struct gs_text *device_pattern, *name;
    double value;
};

/* Starts zeroed. */
struct gs_metrics {
    struct gs_buffer metrics;   /* of struct gs_metric */
    struct gs_buffer constants; /* of struct gs_device_constant */
    size_t inputs;
    bool loaded;
};

/* Reads the file, unless `path` is null, and adds the built-in metrics that it does not redefine. Returns
 * false after complaining. */
bool gs_metrics_load(struct gs_metrics *metrics, const char *path, gs_complain *complain);
void gs_metrics_free(struct gs_metrics *metrics);

#endif
