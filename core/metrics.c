#include "core/metrics.h"

#include <stdlib.h>

#include "config/readers.h"

static const unsigned char built_in[] = {
#include "metrics.yaml.bytes"
};

struct loader {
    struct gs_metrics *metrics;
    bool is_built_in;
    const struct gs_text *device_pattern;
};

static const struct gs_text *name_of(struct gs_yaml_file *file, const yaml_node_t *key)
{
    const struct gs_text *name = gs_intern_name(gs_yaml_line(key));
    if (!name)
        gs_complain_at(file->configuration, gs_yaml_place(file, key), "expected a name");
    return name;
}

static bool parse(struct gs_yaml_file *file, const struct gs_text *name, const yaml_node_t *value,
                  struct gs_expression *expression)
{
    size_t offset = 0;
    const char *problem =
        value->type == YAML_SCALAR_NODE
            ? gs_expression_parse(expression, (const char *)value->data.scalar.value, &offset)
            : "expected an expression";
    if (problem)
        gs_complain_at(file->configuration, gs_yaml_place(file, value), "%.100s, at character %zu: %s",
                       name->bytes, offset + 1, problem);
    return !problem;
}

static const struct gs_metric *find(const struct gs_metrics *metrics, const struct gs_text *name)
{
    GS_EACH (metric, &metrics->metrics, const struct gs_metric) {
        if (metric->name == name)
            return metric;
    }
    return NULL;
}

static void read_metric(struct gs_yaml_file *file, const yaml_node_t *key, const yaml_node_t *value)
{
    const struct loader *loader = file->context;
    struct gs_metrics *metrics = loader->metrics;
    struct gs_place place = gs_yaml_place(file, key);
    struct gs_metric metric = {.name = name_of(file, key),
                               .line = loader->is_built_in ? 0 : place.line,
                               .first_input = metrics->inputs};
    const struct gs_metric *earlier = metric.name ? find(metrics, metric.name) : NULL;
    if (earlier && !loader->is_built_in)
        gs_complain_at(file->configuration, place, "%.100s is already defined on line %zu",
                       metric.name->bytes, earlier->line);
    if (metric.name && !earlier && parse(file, metric.name, value, &metric.expression)) {
        if (!metric.expression.inputs.length) {
            gs_complain_at(file->configuration, place, "%.100s has no input", metric.name->bytes);
        } else if (gs_buffer_append(&metrics->metrics, &metric, sizeof metric)) {
            metrics->inputs += GS_ITEM_COUNT(&metric.expression.inputs, const struct gs_text *);
            return;
        }
    }
    gs_expression_free(&metric.expression);
}

static void read_constant(struct gs_yaml_file *file, const yaml_node_t *key, const yaml_node_t *value)
{
    const struct loader *loader = file->context;
    struct gs_device_constant constant = {loader->device_pattern, name_of(file, key), 0};
    struct gs_expression expression = {0};
    if (constant.name && parse(file, constant.name, value, &expression)) {
        if (!expression.inputs.length && gs_expression_evaluate(&expression, NULL, &constant.value))
            gs_buffer_append(&loader->metrics->constants, &constant, sizeof constant);
        else
            gs_complain_at(file->configuration, gs_yaml_place(file, value), "%.100s must be a finite number",
                           constant.name->bytes);
    }
    gs_expression_free(&expression);
}

static void read_device(struct gs_yaml_file *file, const yaml_node_t *key, const yaml_node_t *value)
{
    struct loader *loader = file->context;
    loader->device_pattern = name_of(file, key);
    if (loader->device_pattern)
        gs_yaml_each_pair(file, value, read_constant);
}

static void read_section(struct gs_yaml_file *file, const yaml_node_t *key, const yaml_node_t *value)
{
    const char *name = gs_yaml_line(key);
    if (name && strcasecmp(name, "metrics") == 0)
        gs_yaml_each_pair(file, value, read_metric);
    else if (name && strcasecmp(name, "devices") == 0)
        gs_yaml_each_pair(file, value, read_device);
    else
        gs_complain_at(file->configuration, gs_yaml_place(file, key), "expected `metrics:` or `devices:`");
}

bool gs_metrics_load(struct gs_metrics *metrics, const char *path, gs_complain *complain)
{
    struct gs_configuration complaints = {.complain = complain};
    struct loader loader = {.metrics = metrics};
    struct gs_yaml_file file = {
        .configuration = &complaints, .place = {GS_FROM_FILE, path, 0}, .context = &loader};
    size_t length = 0;
    char *text = path ? gs_read_text(&complaints, file.place, "metrics", &length) : NULL;
    if (text)
        gs_yaml_read(&file, text, length, read_section);
    free(text);
    loader.is_built_in = metrics->loaded = true;
    file.place.name = "the built-in metrics";
    gs_yaml_read(&file, (const char *)built_in, sizeof built_in, read_section);
    if (metrics->metrics.failed || metrics->constants.failed)
        complain("out of memory");
    return !complaints.complaints && !metrics->metrics.failed && !metrics->constants.failed;
}

void gs_metrics_free(struct gs_metrics *metrics)
{
    GS_EACH (metric, &metrics->metrics, struct gs_metric)
        gs_expression_free(&metric->expression);
    gs_buffer_free(&metrics->metrics);
    gs_buffer_free(&metrics->constants);
}
