/* The tables in docs/settings.md. */
#include "cli/manual.h"

static void write_code_cell(struct gs_buffer *out, const char *text)
{
    if (text && *text)
        gs_buffer_printf(out, " `%s`", text);
    gs_buffer_puts(out, " |");
}

void gs_write_reference(struct gs_buffer *out, const struct gs_verb *const *verbs, size_t verb_count)
{
    (void)verbs;
    (void)verb_count;
    gs_buffer_puts(out, "| Setting | Value | Default | Meaning |\n|---|---|---|---|\n");
    for (size_t i = 0; i < GS_SETTING_TABLE_SIZE; i++) {
        const struct gs_setting *setting = &gs_setting_table[i];
        gs_buffer_printf(out, "| `%s` | %s |", setting->name, setting->type->name);
        write_code_cell(out, setting->fallback);
        gs_buffer_printf(out, " %s", setting->help);
        if (setting->bare)
            gs_buffer_printf(out, " Also the variable `%s`.", setting->bare);
        gs_buffer_puts(out, " |\n");
    }
    gs_buffer_puts(out, "\n| Value | Form |\n|---|---|\n");
    for (size_t i = 0; i < GS_SETTING_TABLE_SIZE; i++) {
        const struct gs_value_type *type = gs_setting_table[i].type;
        if (gs_introduces_type(&gs_setting_table[i]))
            gs_buffer_printf(out, "| %s | %s |\n", type->name, type->help);
    }
}
