/* gpustamp settings: each effective value, and where it came from. */
#include "cli/configure.h"
#include "core/json.h"

enum {
    JSON,
    OUTPUT
};

#define VALUE_COLUMNS 24

static const char *const source_names[] = {
    [GS_FROM_DEFAULT] = "default",        [GS_FROM_FILE] = "file",
    [GS_FROM_PROGRAM] = "program",        [GS_FROM_LAYER_FILE] = "layer_file",
    [GS_FROM_BARE_VARIABLE] = "variable", [GS_FROM_VARIABLE] = "variable",
    [GS_FROM_OPTION] = "option",
};

/* A flag has many spellings, and whoever reads the output should need to know only two. */
static const char *shown_value(const struct gs_configuration *configuration, size_t index)
{
    const struct gs_setting *setting = &gs_setting_table[index];
    if (setting->type != &gs_value_FLAG)
        return configuration->chosen[index].text;
    return *(const bool *)((const char *)&configuration->values + setting->offset) ? "1" : "0";
}

static void write_json(struct gs_buffer *out, const struct gs_configuration *configuration)
{
    gs_json_open(out, NULL, '{');
    if (configuration->file)
        gs_json_string(out, "file", configuration->file);
    if (configuration->layer_file)
        gs_json_string(out, "layer_file", configuration->layer_file);
    gs_json_open(out, "settings", '{');
    for (size_t i = 0; i < GS_SETTING_TABLE_SIZE; i++) {
        const struct gs_place *place = &configuration->chosen[i].place;
        gs_json_open(out, gs_setting_table[i].name, '{');
        gs_json_string(out, "value", shown_value(configuration, i));
        gs_json_string(out, "source", source_names[place->rank]);
        if (place->name)
            gs_json_string(out, "place", place->name);
        if (place->line)
            gs_json_number(out, "line", place->line);
        gs_json_close(out, '}');
    }
    gs_buffer_puts(out, "}}\n");
}

static size_t write_text(struct gs_buffer *out, const char *text)
{
    return gs_buffer_printable(out, text, strlen(text), SIZE_MAX);
}

static void write_file_name(struct gs_buffer *out, const char *label, const char *path)
{
    gs_buffer_printf(out, "\n%s: ", label);
    write_text(out, path ? path : "none");
}

static void write_table(struct gs_buffer *out, const struct gs_configuration *configuration)
{
    int width = 0;
    for (size_t i = 0; i < GS_SETTING_TABLE_SIZE; i++)
        width = GS_MAX(width, (int)strlen(gs_setting_table[i].name));
    gs_buffer_printf(out, "%-*s  %-*s  from\n", width, "setting", VALUE_COLUMNS, "value");
    for (size_t i = 0; i < GS_SETTING_TABLE_SIZE; i++) {
        const struct gs_place *place = &configuration->chosen[i].place;
        const char *value = shown_value(configuration, i);
        gs_buffer_printf(out, "%-*s  ", width, gs_setting_table[i].name);
        size_t used = write_text(out, *value ? value : "\"\"");
        gs_buffer_printf(out, "%*s  ", VALUE_COLUMNS - (int)GS_MIN(used, VALUE_COLUMNS), "");
        write_text(out, place->name ? place->name : source_names[place->rank]);
        if (place->line)
            gs_buffer_printf(out, ":%zu", place->line);
        gs_buffer_puts(out, "\n");
    }
    write_file_name(out, "settings file", configuration->file);
    write_file_name(out, "layer settings file", configuration->layer_file);
    gs_buffer_puts(out, "\n");
}

static int settings(const struct gs_arguments *arguments)
{
    struct gs_arguments with_output = *arguments;
    with_output.settings[GS_SETTING_AT_output] = arguments->options[OUTPUT];
    struct gs_configuration configuration;
    gs_configure(&configuration, &with_output);
    struct gs_buffer out = {0};
    (arguments->options[JSON] ? write_json : write_table)(&out, &configuration);
    int status = gs_print(&out);
    if (configuration.complaints)
        status = GS_EXIT_TROUBLE;
    gs_configuration_free(&configuration);
    return status;
}

const struct gs_verb gs_verb_settings = {
    .name = "settings",
    .synopsis = "[--json] [-o FILE] [--SETTING VALUE]...",
    .summary = "show each setting's value and where it came from",
    .details = "Shows what `gpustamp run` would use in this folder and environment, given the same options.\n"
               "If a setting is wrong, it says so, shows the values without it and exits 2.\n",
    .examples = "  gpustamp settings\n"
                "  GPUSTAMP_CONFIG=igdrcl.config gpustamp settings --frames 10-20\n"
                "  gpustamp settings --json | jq -r .settings.kinds.value\n",
    .options = {[JSON] = {"json", 0, NULL, "Print one JSON object."},
                [OUTPUT] = {"output", 'o', "FILE", "The trace, as for run."}},
    .takes_settings = true,
    .main = settings,
};
