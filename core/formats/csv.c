/* CSV: a row a command, for spreadsheets and data frames. Every cell is written with a comma after it, and
 * the last of a row becomes the line's end. */
#include <strings.h>

#include "core/formats/arguments.h"
#include "core/sink.h"

struct csv {
    struct gs_encoder encoder;
    uint64_t pid;
    struct gs_buffer process_cells;
    struct gs_buffer composed, printable; /* scratch */
};

static void end_cell(struct gs_buffer *out)
{
    gs_buffer_puts(out, ",");
}

static void end_row(struct gs_buffer *out)
{
    if (!out->failed)
        out->bytes[out->length - 1] = '\n';
}

/* Some spreadsheets skip leading blanks, and some accept the full-width forms of the four signs. */
static bool starts_formula(const char *bytes, size_t length)
{
    uint32_t c = 0;
    if (length)
        gs_utf8_decode(bytes, length, &c);
    if (c > 0xff00 && c < 0xff5f)
        c -= 0xff00 - ' ';
    return c == '=' || c == '+' || c == '-' || c == '@' || c == ' ';
}

/* Such as 007, 1234e567 and 1/2, which would become numbers and dates. */
static bool looks_numeric(const char *bytes, size_t length)
{
    if (!length || (*bytes != '.' && (*bytes < '0' || *bytes > '9')))
        return false;
    for (size_t i = 0; i < length; i++) {
        if (!strchr("0123456789.,:/%+-eE ", bytes[i]))
            return false;
    }
    return true;
}

static bool looks_boolean(const char *bytes, size_t length)
{
    return (length == strlen("true") && strncasecmp(bytes, "true", length) == 0) ||
           (length == strlen("false") && strncasecmp(bytes, "false", length) == 0);
}

/* A leading apostrophe is itself guarded, so that taking one off always gives the name. */
static bool needs_guard(const char *bytes, size_t length)
{
    if (!length || (*bytes >= 'A' && *bytes <= 'z'))
        return looks_boolean(bytes, length);
    return *bytes == '\'' || starts_formula(bytes, length) || looks_numeric(bytes, length);
}

/* Where the list separator is a semicolon, a spreadsheet starts a cell after each, whatever the quotes. */
static void put_escaped(struct gs_buffer *out, const struct gs_text *text)
{
    char *at = gs_buffer_reserve(out, (size_t)text->length * 2);
    if (!at)
        return;
    for (size_t i = 0; i < text->length; i++) {
        const char *next = text->bytes + i + 1;
        size_t left = text->length - i - 1;
        *at++ = text->bytes[i];
        if (text->bytes[i] == '"')
            *at++ = '"';
        else if (text->bytes[i] == ';' && left && (*next == '"' || starts_formula(next, left)))
            *at++ = '\'';
    }
    out->length = (size_t)(at - out->bytes);
}

static bool is_printable_ascii(const struct gs_text *text)
{
    bool printable = true;
    for (size_t i = 0; i < text->length; i++)
        printable &= text->bytes[i] >= ' ' && text->bytes[i] <= '~';
    return printable;
}

static void put_prefixed(struct csv *csv, const char *prefix, const struct gs_text *text)
{
    struct gs_buffer *out = &csv->encoder.bytes;
    struct gs_text safe = *text;
    if (!text->plain && !is_printable_ascii(text)) {
        gs_buffer_clear(&csv->printable);
        gs_buffer_printable(&csv->printable, text->bytes, text->length, SIZE_MAX);
        safe = gs_text_in(&csv->printable, out);
    }
    gs_buffer_puts(out, "\"");
    gs_buffer_puts(out, prefix);
    if (!*prefix && needs_guard(safe.bytes, safe.length))
        gs_buffer_puts(out, "'");
    if (safe.plain && !memchr(safe.bytes, ';', safe.length))
        gs_buffer_append(out, safe.bytes, safe.length);
    else
        put_escaped(out, &safe);
    gs_buffer_puts(out, "\"");
}

static void put_text(struct csv *csv, const struct gs_text *text)
{
    if (text)
        put_prefixed(csv, "", text);
}

static void put_hash(struct csv *csv, const struct gs_text *digits)
{
    put_prefixed(csv, "0x", digits);
}

static void put_word(struct csv *csv, const char *word)
{
    gs_buffer_puts(&csv->encoder.bytes, word);
}

static void put_flag(struct csv *csv, bool value)
{
    put_word(csv, value ? "true" : "false");
}

static void put_number(struct csv *csv, uint64_t value)
{
    gs_buffer_decimal(&csv->encoder.bytes, value);
}

static void put_handle(struct csv *csv, uint64_t handle)
{
    gs_buffer_hex(&csv->encoder.bytes, handle);
}

static void put_size(struct csv *csv, struct gs_size size)
{
    for (size_t i = 0; i < GS_COUNT(size.axes); i++) {
        if (i)
            end_cell(&csv->encoder.bytes);
        put_number(csv, size.axes[i]);
    }
}

static void put_composed(struct csv *csv)
{
    struct gs_text text = gs_text_in(&csv->composed, &csv->encoder.bytes);
    put_text(csv, &text);
    gs_buffer_clear(&csv->composed);
}

static void append_label(struct gs_buffer *out, const struct gs_text *label)
{
    gs_buffer_append(out, label->bytes, label->length);
}

static void put_labels(struct csv *csv, const struct gs_text *labels)
{
    gs_join_labels(&csv->composed, labels, append_label);
    put_composed(csv);
}

/* One cell, since the header is long gone when the counters become known. */
static void put_counters(struct csv *csv, const struct gs_command *command)
{
    gs_json_counters(&csv->composed, NULL, GS_COUNTERS_OF(command));
    put_composed(csv);
}

#define IS_SIZE(form) (strcmp(#form, "size") == 0)
#define PUT_ABSENT(form) put_word(csv, IS_SIZE(form) ? ",,," : ",")

static void finish_row(struct csv *csv)
{
    struct gs_buffer *out = &csv->encoder.bytes;
    end_cell(out);
    gs_buffer_append(out, csv->process_cells.bytes, csv->process_cells.length);
    end_row(out);
}

__attribute__((flatten)) static void put_command(struct csv *csv, const struct gs_command *command)
{
    uint64_t pid = csv->pid;
#define PUT(key, form, role, present, value) \
    if (present) {                           \
        put_##form(csv, value);              \
        end_cell(&csv->encoder.bytes);       \
    } else {                                 \
        PUT_ABSENT(form);                    \
    }
    GS_ARGUMENTS(PUT)
    finish_row(csv);
}

static void put_loss_cell(struct csv *csv, const char *key, const struct gs_loss *loss)
{
    if (strcmp(key, "kind") == 0)
        put_word(csv, "loss");
    else if (strcmp(key, "pid") == 0)
        put_number(csv, csv->pid);
    else if (strcmp(key, "unmeasured") == 0)
        put_text(csv, loss->reason);
}

static void put_loss(struct csv *csv, const struct gs_loss *loss)
{
#define PUT_LOSS(key, form, role, present, value) \
    put_loss_cell(csv, #key, loss);               \
    PUT_ABSENT(form);
    GS_ARGUMENTS(PUT_LOSS)
    put_number(csv, loss->count);
    finish_row(csv);
}

/* A rank is text from the environment, but nearly always meant as a number. */
static void put_rank(struct csv *csv, const struct gs_text *rank)
{
    size_t digits = 0;
    while (rank && digits < rank->length && rank->bytes[digits] >= '0' && rank->bytes[digits] <= '9')
        digits++;
    if (digits && digits == rank->length)
        gs_buffer_append(&csv->encoder.bytes, rank->bytes, digits);
    else
        put_text(csv, rank);
}

/* The cells are made at the end of the output and moved from there. */
static void keep_process(struct csv *csv, const struct gs_process *process)
{
    struct gs_buffer *out = &csv->encoder.bytes;
    size_t start = out->length;
    csv->pid = process->pid;
    put_text(csv, process->program);
    end_cell(out);
    put_text(csv, process->host);
    end_cell(out);
    put_rank(csv, process->rank);
    end_cell(out);
    put_handle(csv, process->id);
    end_cell(out);
    if (process->run)
        put_handle(csv, process->run);
    end_cell(out);
    gs_buffer_clear(&csv->process_cells);
    if (!out->failed)
        out->failed = !gs_buffer_append(&csv->process_cells, out->bytes + start, out->length - start);
    out->length = start;
}

/* Excel reads UTF-8 only after a byte-order mark. */
static void begin(struct gs_encoder *encoder)
{
#define PUT_TITLE(key, form, role, present, value) \
    gs_buffer_puts(&encoder->bytes, IS_SIZE(form) ? #key "_x," #key "_y," #key "_z," : #key ",");
    gs_buffer_puts(&encoder->bytes, "\xef\xbb\xbf");
    GS_ARGUMENTS(PUT_TITLE)
    gs_buffer_puts(&encoder->bytes, "lost,program,host,rank,process,run\n");
}

static void encode(struct gs_encoder *encoder, enum gs_type type, const void *record)
{
    struct csv *csv = (struct csv *)encoder;
    if (type == GS_COMMAND)
        put_command(csv, record);
    else if (type == GS_PROCESS)
        keep_process(csv, record);
    else if (type == GS_LOSS)
        put_loss(csv, record);
}

static void release(struct gs_encoder *encoder)
{
    struct csv *csv = (struct csv *)encoder;
    gs_buffer_free(&csv->process_cells);
    gs_buffer_free(&csv->composed);
    gs_buffer_free(&csv->printable);
}

const struct gs_format gs_format_csv = {".csv", sizeof(struct csv), encode, .release = release,
                                        .begin = begin};
