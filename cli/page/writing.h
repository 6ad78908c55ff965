/* How texts and long lists of numbers go into the page's JSON. */
#ifndef GS_PAGE_WRITING_H
#define GS_PAGE_WRITING_H

#include "core/id_map.h"
#include "core/json.h"

/* A printable JSON string that cannot end a script element. It takes about `limit` bytes at most: a longer
 * text loses its middle. Nothing for a null text. */
void gs_page_text(struct gs_buffer *out, const char *key, const struct gs_text *text, size_t limit);
/* The same for the contents of a buffer, which it then frees. */
void gs_page_take_text(struct gs_buffer *out, const char *key, struct gs_buffer *text, size_t limit);

/* Appends numbers inside a JSON string: five bits to a base-64 digit, lowest first, with 32 added to every
 * digit of a number but its last. */
void gs_page_pack(struct gs_buffer *out, const uint64_t *numbers, size_t count);
void gs_page_open_packed(struct gs_buffer *out, const char *key);
void gs_page_close_packed(struct gs_buffer *out);

/* Takes back what was written since `mark` if the buffer is now longer than `end`. Returns whether it fitted.
 */
bool gs_page_fits(struct gs_buffer *out, size_t mark, size_t end);

/* Adds a sentence to a JSON list if `count` is not 0. The sentence goes on from "12 nouns". */
void gs_page_fold(struct gs_buffer *folds, uint64_t count, const char *noun, const char *rest);

/* Numbers distinct keys from 1 as they come, up to a limit. */
struct gs_page_index {
    size_t limit;
    struct gs_buffer keys; /* of uint64_t */
    struct gs_id_map numbers;
    uint64_t refusals;
};

/* 0 for a new key once the index is full. `is_new` says that this call added the key. */
uint32_t gs_page_index_of(struct gs_page_index *index, uint64_t key, bool *is_new);
void gs_page_index_free(struct gs_page_index *index);

static inline size_t gs_page_index_count(const struct gs_page_index *index)
{
    return GS_ITEM_COUNT(&index->keys, uint64_t);
}

/* An index of short names, which fills up with their bytes too. */
struct gs_page_names {
    struct gs_page_index index;
    size_t budget;
    struct gs_buffer json;
};

/* Gives the name of the key that was just added. */
void gs_page_names_add(struct gs_page_names *names, const struct gs_text *name);
/* The name's number; 0 for a null one, or if there is no room. */
uint32_t gs_page_names_number(struct gs_page_names *names, const struct gs_text *name);
/* Writes the list and frees it. */
void gs_page_names_finish(struct gs_page_names *names, struct gs_buffer *out, const char *key);

/* Writes a JSON list whose items another buffer holds, and frees that. */
void gs_page_take_list(struct gs_buffer *out, const char *key, struct gs_buffer *items);

#endif
