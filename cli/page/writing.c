#include "cli/page/writing.h"

#include <inttypes.h>

#include "cli/page/budget.h"
#include "core/phrases.h"

#define ELLIPSIS "\xe2\x80\xa6"

/* No less than a byte of printable text takes once quoted. */
static size_t cost_of(char byte)
{
    switch ((unsigned char)byte) {
    case '<':
        return 6;
    case 0xe2: /* these two start the characters that gs_json_quote escapes */
    case 0xef:
        return 4;
    case '"':
    case '\\':
        return 2;
    default:
        return 1;
    }
}

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

/* Generated names often differ only at their end, so that stays. */
static void shorten(struct gs_buffer *text, size_t limit)
{
    size_t head = 0, tail = text->length, cost = 0;
    while (tail > 0 && cost < limit / 4)
        cost += cost_of(text->bytes[--tail]);
    while (head < tail && cost < limit)
        cost += cost_of(text->bytes[head++]);
    if (tail - head <= strlen(ELLIPSIS))
        return;
    while (head > 0 && continues_character(text->bytes[head]))
        head--;
    while (tail < text->length && continues_character(text->bytes[tail]))
        tail++;
    memmove(text->bytes + head + sizeof ELLIPSIS - 1, text->bytes + tail, text->length - tail);
    memcpy(text->bytes + head, ELLIPSIS, sizeof ELLIPSIS - 1);
    text->length -= tail - head - strlen(ELLIPSIS);
}

void gs_page_text(struct gs_buffer *out, const char *key, const struct gs_text *text, size_t limit)
{
    if (!text)
        return;
    struct gs_buffer printable = {0}, quoted = {0};
    gs_print_text(&printable, text);
    shorten(&printable, limit);
    gs_json_quote(&quoted, &(struct gs_text){.bytes = printable.bytes, .length = (uint32_t)printable.length});
    gs_json_key(out, key);
    GS_EACH (byte, &quoted, const char) {
        if (*byte == '<')
            gs_buffer_puts(out, "\\u003c");
        else
            gs_buffer_append(out, byte, 1);
    }
    out->failed |= printable.failed || quoted.failed;
    gs_buffer_free(&printable);
    gs_buffer_free(&quoted);
}

void gs_page_take_text(struct gs_buffer *out, const char *key, struct gs_buffer *text, size_t limit)
{
    gs_page_text(out, key, &(struct gs_text){.bytes = text->bytes, .length = (uint32_t)text->length}, limit);
    out->failed |= text->failed;
    gs_buffer_free(text);
}

void gs_page_pack(struct gs_buffer *out, const uint64_t *numbers, size_t count)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t i = 0; i < count; i++) {
        uint64_t rest = numbers[i];
        for (; rest >= 32; rest /= 32)
            gs_buffer_append(out, &digits[32 + rest % 32], 1);
        gs_buffer_append(out, &digits[rest], 1);
    }
}

void gs_page_open_packed(struct gs_buffer *out, const char *key)
{
    gs_json_open(out, key, '"');
}

void gs_page_close_packed(struct gs_buffer *out)
{
    gs_json_close(out, '"');
}

bool gs_page_fits(struct gs_buffer *out, size_t mark, size_t end)
{
    bool fits = out->length <= end;
    if (!fits)
        out->length = mark;
    return fits;
}

void gs_page_fold(struct gs_buffer *folds, uint64_t count, const char *noun, const char *rest)
{
    if (!count)
        return;
    struct gs_buffer sentence = {0};
    gs_buffer_printf(&sentence, "To keep this page small, %" PRIu64 " %s%s %s %s", count, noun,
                     gs_plural(count), count == 1 ? "is" : "are", rest);
    gs_page_take_text(folds, NULL, &sentence, SIZE_MAX);
}

/* A map cannot be asked without adding the key, so refused keys are swept out now and then. */
static void forget_refused(struct gs_page_index *index)
{
    uint64_t count = 0;
    gs_id_map_clear(&index->numbers);
    GS_EACH (key, &index->keys, const uint64_t)
        *gs_id_map_at(&index->numbers, *key) = ++count;
}

uint32_t gs_page_index_of(struct gs_page_index *index, uint64_t key, bool *is_new)
{
    if (index->numbers.count > 2 * index->limit)
        forget_refused(index);
    uint64_t *number = gs_id_map_at(&index->numbers, key);
    index->keys.failed |= !number;
    *is_new = number && !*number && gs_page_index_count(index) < index->limit &&
              gs_buffer_append(&index->keys, &key, sizeof key);
    if (*is_new)
        *number = gs_page_index_count(index);
    index->refusals += !number || !*number;
    return number ? (uint32_t)*number : 0;
}

void gs_page_index_free(struct gs_page_index *index)
{
    gs_buffer_free(&index->keys);
    gs_id_map_free(&index->numbers);
}

void gs_page_names_add(struct gs_page_names *names, const struct gs_text *name)
{
    static const struct gs_text empty = GS_TEXT("");
    gs_page_text(&names->json, NULL, name ? name : &empty, GS_PAGE_SHORT_NAME_BYTES);
    if (names->json.length + (size_t)2 * GS_PAGE_SHORT_NAME_BYTES > names->budget)
        names->index.limit = gs_page_index_count(&names->index);
}

uint32_t gs_page_names_number(struct gs_page_names *names, const struct gs_text *name)
{
    bool is_new = false;
    uint32_t number = name ? gs_page_index_of(&names->index, gs_text_hash(name), &is_new) : 0;
    if (is_new)
        gs_page_names_add(names, name);
    return number;
}

void gs_page_names_finish(struct gs_page_names *names, struct gs_buffer *out, const char *key)
{
    out->failed |= names->index.keys.failed;
    gs_page_take_list(out, key, &names->json);
    gs_page_index_free(&names->index);
}

void gs_page_take_list(struct gs_buffer *out, const char *key, struct gs_buffer *items)
{
    gs_json_open(out, key, '[');
    gs_buffer_append(out, items->bytes, items->length);
    gs_json_close(out, ']');
    out->failed |= items->failed;
    gs_buffer_free(items);
}
