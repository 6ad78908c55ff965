/* Copies a layer manifest from stdin to stdout, with the settings table in place of a marker line. */
#include <stdio.h>

#include "config/settings.h"
#include "core/json.h"

#define MARKER "SETTINGS_GO_HERE"

static void write_heading(struct gs_buffer *out, const char *key, const char *description)
{
    char label[64];
    snprintf(label, sizeof label, "%c%s", *key - 'a' + 'A', key + 1);
    for (char *c = label; (c = strchr(c, '_'));)
        *c = ' ';
    gs_json_open(out, NULL, '{');
    gs_json_string(out, "key", key);
    gs_json_string(out, "label", label);
    gs_json_string(out, "description", description ? description : label);
}

static void write_choices(struct gs_buffer *out, const struct gs_setting *setting)
{
    bool is_list = setting->type->is_list;
    gs_json_string(out, "type", is_list ? "FLAGS" : "ENUM");
    gs_json_open(out, "flags", '[');
    for (const char *const *word = setting->type->words; *word; word++) {
        write_heading(out, *word, NULL);
        gs_json_close(out, '}');
    }
    gs_json_close(out, ']');
    if (is_list)
        gs_json_open(out, "default", '[');
    gs_json_string(out, is_list ? NULL : "default", setting->fallback);
    if (is_list)
        gs_json_close(out, ']');
}

static void write_setting(struct gs_buffer *out, const struct gs_setting *setting)
{
    write_heading(out, setting->name, setting->help);
    gs_json_string(out, "env", gs_setting_variable(setting->name).name);
    if (setting->type == &gs_value_FLAG) {
        bool on = false;
        gs_parse_FLAG(setting->fallback, &on);
        gs_buffer_printf(out, ",\"type\":\"BOOL\",\"default\":%s", on ? "true" : "false");
    } else if (setting->type == &gs_value_COUNT) {
        gs_buffer_printf(out, ",\"type\":\"INT\",\"default\":%s,\"range\":{\"min\":1}", setting->fallback);
    } else if (setting->type->words) {
        write_choices(out, setting);
    } else {
        gs_json_string(out, "type", "STRING");
        gs_json_string(out, "default", setting->fallback);
    }
    gs_json_close(out, '}');
}

int main(void)
{
    struct gs_buffer out = {0};
    for (char line[1024]; fgets(line, sizeof line, stdin);) {
        if (!strstr(line, MARKER)) {
            gs_buffer_puts(&out, line);
            continue;
        }
        for (size_t i = 0; i < GS_SETTING_TABLE_SIZE; i++) {
            write_setting(&out, &gs_setting_table[i]);
            gs_buffer_puts(&out, i + 1 < GS_SETTING_TABLE_SIZE ? ",\n" : "\n");
        }
    }
    bool done =
        out.length && !out.failed && fwrite(out.bytes, out.length, 1, stdout) == 1 && fflush(stdout) == 0;
    gs_buffer_free(&out);
    return !done;
}
