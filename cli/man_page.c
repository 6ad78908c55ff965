/* gpustamp(1), in roff. */
#include "cli/manual.h"

static const char sources[] =
    "Each setting is taken from the first of these that gives it:\n"
    ".IP 1. 4\nAn option of \\fBrun\\fR, such as \\fB\\-\\-buffer\\-limit 5000\\fR.\n"
    ".IP 2.\nA variable, such as \\fBGPUSTAMP_BUFFER_LIMIT\\fR; then Intel's name for it, if it has one.\n"
    ".IP 3.\n\\fIvk_layer_settings.txt\\fR, under \\fB" GS_LAYER_PREFIX ".\\fR and its name.\n"
    ".IP 4.\nThe program itself, through \\fBVK_EXT_layer_settings\\fR.\n"
    ".IP 5.\nThe settings file: YAML or, if not named .yaml or .yml, \\fIName\\fR = \\fIvalue\\fR lines.\n"
    ".PP\nNames match whatever their case, underscores or dashes. An empty value stands for the default.\n"
    "A flag's option needs no value, and \\fB\\-\\-no\\-\\fR before its name turns it off.\n";

static const char ending[] =
    ".SH ENVIRONMENT\n"
    ".TP\n.B " GS_CONFIG_VARIABLE "\nThe settings file; \\fI/dev/null\\fR for none.\n"
    ".TP\n.B GPUSTAMP_ENABLE\nWith 1, an installed profiler works without \\fBrun\\fR.\n"
    ".TP\n.B GPUSTAMP_DISABLE\nWith 1, nothing is profiled.\n"
    ".TP\n.B VK_LAYER_SETTINGS_PATH\n\\fIvk_layer_settings.txt\\fR or its folder.\n"
    ".SH FILES\n"
    ".TP\n.I $XDG_CONFIG_HOME/gpustamp/config.yaml\nThe default settings file, usually in "
    "\\fI\\(ti/.config\\fR.\n"
    ".TP\n.I PREFIX/share/gpustamp/presets\nCommented settings files to use or to copy.\n"
    ".SH EXIT STATUS\n"
    "2 for bad usage, a bad setting or unreadable input. Otherwise \\fBrun\\fR exits as the program did.\n";

/* As whole lines that roff takes for plain text, and that can be copied to a shell. */
static void write_lines(struct gs_buffer *out, const char *text)
{
    static const char special[] = "\\-'`~^";
    static const char *const escapes[] = {"\\e", "\\-", "\\(aq", "\\(ga", "\\(ti", "\\(ha"};
    for (size_t length; *text; text += length + (text[length] == '\n')) {
        text += strspn(text, " ");
        length = strcspn(text, "\n");
        gs_buffer_puts(out, *text == '.' ? "\\&" : "");
        for (size_t i = 0; i < length; i++) {
            const char *found = strchr(special, text[i]);
            if (found)
                gs_buffer_puts(out, escapes[found - special]);
            else
                gs_buffer_append(out, &text[i], 1);
        }
        gs_buffer_puts(out, "\n");
    }
}

/* Starts a paragraph under a bold tag, and empties the tag. */
static void write_tag(struct gs_buffer *out, struct gs_buffer *tag)
{
    gs_buffer_puts(out, ".TP\n.B\n");
    out->failed |= tag->failed;
    write_lines(out, tag->failed ? "" : tag->bytes);
    gs_buffer_free(tag);
}

static void write_verb(struct gs_buffer *out, const struct gs_verb *verb)
{
    gs_buffer_printf(out, ".SS %s\n.B gpustamp %s\n", verb->name, verb->name);
    write_lines(out, verb->synopsis);
    gs_buffer_puts(out, ".PP\n");
    write_lines(out, verb->details);
    if (verb->takes_settings)
        gs_buffer_puts(out, "Each of the SETTINGS below is an option too.\n");
    struct gs_choices choices;
    gs_choices_list(&choices, verb);
    for (const struct gs_choice *choice = choices.list; choice->option.name; choice++) {
        if (choice->setting)
            continue;
        struct gs_buffer tag = {0};
        gs_choice_usage(&tag, choice);
        write_tag(out, &tag);
        write_lines(out, choice->option.help);
    }
    gs_buffer_puts(out, ".PP\nExamples:\n.RS 2\n.EX\n");
    write_lines(out, verb->examples);
    gs_buffer_puts(out, ".EE\n.RE\n");
}

static void write_setting(struct gs_buffer *out, const struct gs_setting *setting)
{
    struct gs_buffer tag = {0};
    gs_buffer_printf(&tag, "%s %s", gs_setting_option(setting->name).name, setting->type->name);
    write_tag(out, &tag);
    write_lines(out, setting->help);
    if (*setting->fallback) {
        gs_buffer_puts(out, "Default:\n");
        write_lines(out, setting->fallback);
    }
    gs_buffer_printf(out, ".br\nVariable: %s\n", gs_setting_variable(setting->name).name);
    if (setting->bare)
        gs_buffer_printf(out, "or %s\n", setting->bare);
}

void gs_write_man_page(struct gs_buffer *out, const struct gs_verb *const *verbs, size_t verb_count)
{
    gs_buffer_puts(out, ".TH GPUSTAMP 1 \"\" \"gpustamp " GS_VERSION "\" \"User Commands\"\n.nh\n.ad l\n"
                        ".SH NAME\ngpustamp \\- GPU profiler for Vulkan and OpenCL programs\n"
                        ".SH SYNOPSIS\n.B gpustamp\n.I COMMAND\n.RI [ ARGUMENT ]...\n"
                        ".SH DESCRIPTION\nTimes each dispatch, draw and transfer of an unchanged program.\n"
                        ".SH COMMANDS\n");
    for (size_t i = 0; i < verb_count; i++)
        write_verb(out, verbs[i]);
    gs_buffer_printf(out, ".SH SETTINGS\n%s", sources);
    for (size_t i = 0; i < GS_SETTING_TABLE_SIZE; i++)
        write_setting(out, &gs_setting_table[i]);
    gs_buffer_puts(out, ".SS Values\n");
    for (size_t i = 0; i < GS_SETTING_TABLE_SIZE; i++) {
        if (gs_introduces_type(&gs_setting_table[i])) {
            gs_buffer_printf(out, ".TP\n.B %s\n", gs_setting_table[i].type->name);
            write_lines(out, gs_setting_table[i].type->help);
        }
    }
    gs_buffer_puts(out, ending);
}
