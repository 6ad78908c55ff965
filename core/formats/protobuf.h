/* Appends protobuf fields to a buffer with nanopb's encoders. Its whole-message encoder runs twice for each
 * level of nesting, to learn the lengths; here a length is filled in when its message closes. */
#ifndef GS_PROTOBUF_H
#define GS_PROTOBUF_H

#include "core/buffer.h"
#include "core/text.h"

void gs_pb_number(struct gs_buffer *out, uint32_t field, uint64_t value);
void gs_pb_double(struct gs_buffer *out, uint32_t field, double value);

/* Starts a message or a string. Append its contents, then pass the result to gs_pb_close. */
size_t gs_pb_open(struct gs_buffer *out, uint32_t field);
void gs_pb_close(struct gs_buffer *out, size_t start);

/* Appends to an open string. Strings are UTF-8, and readers keep some as C strings, so an invalid byte or a
 * NUL becomes U+FFFD. */
void gs_pb_characters(struct gs_buffer *out, const struct gs_text *text);
/* Nothing for a null text. */
void gs_pb_text(struct gs_buffer *out, uint32_t field, const struct gs_text *text);
/* The string is the project's own ASCII. */
void gs_pb_word(struct gs_buffer *out, uint32_t field, const char *word);

#endif
