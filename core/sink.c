#include "core/sink.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>

static const struct gs_format *const formats[] = {&gs_format_native, &gs_format_jsonl, &gs_format_csv,
                                                  &gs_format_perfetto, &gs_format_chrome};
const char gs_format_list[] = ".gpustamp, .jsonl, .csv, .pftrace or .json";

const struct gs_format *gs_format_of(const char *path)
{
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < GS_COUNT(formats); i++) {
        if (strcasecmp(extension, formats[i]->extension) == 0)
            return formats[i];
    }
    return NULL;
}

static void write_record(struct gs_sink *sink, enum gs_type type, const void *record)
{
    struct gs_encoder *encoder = GS_CONTAINER(sink, struct gs_encoder, sink);
    if (encoder->error)
        return;
    encoder->format->encode(encoder, type, record);
    if (encoder->bytes.length >= GS_DELIVERY_BYTES)
        gs_encoder_flush(encoder);
}

struct gs_encoder *gs_encoder_create(const struct gs_format *format, gs_deliver *deliver, void *context)
{
    struct gs_encoder *encoder = calloc(1, format->size);
    if (encoder)
        *encoder = (struct gs_encoder){{write_record}, format, .deliver = deliver, .context = context};
    if (encoder && format->begin)
        format->begin(encoder);
    return encoder;
}

int gs_encoder_flush(struct gs_encoder *encoder)
{
    if (!encoder->error && encoder->bytes.failed)
        encoder->error = ENOMEM;
    if (encoder->error || !encoder->bytes.length)
        return encoder->error;
    if (encoder->format->seal)
        encoder->format->seal(encoder);
    encoder->error = encoder->deliver(encoder->context, encoder->bytes.bytes, encoder->bytes.length);
    encoder->delivered = true;
    gs_buffer_clear(&encoder->bytes);
    return encoder->error;
}

int gs_encoder_finish(struct gs_encoder *encoder)
{
    if (!encoder->delivered && !encoder->bytes.length && encoder->format->empty)
        encoder->format->empty(encoder);
    if (encoder->format->finish)
        encoder->format->finish(encoder);
    return gs_encoder_flush(encoder);
}

int gs_encoder_close(struct gs_encoder *encoder)
{
    int error = gs_encoder_finish(encoder);
    if (encoder->format->release)
        encoder->format->release(encoder);
    gs_buffer_free(&encoder->bytes);
    free(encoder);
    return error;
}
