/* Intel OA layouts and reports. An input is a layout's YAML, a NUL and a stream. With no YAML, a recording
 * picks its own layout. */
#include <stdlib.h>
#include <unistd.h>

#include "cli/oa/samples.h"
#include "cli/oa/view.h"
#include "tests/fuzz/fuzz.h"

static int discard(void *context, const void *bytes, size_t length)
{
    (void)context, (void)bytes, (void)length;
    return 0;
}

/* In two pieces, as from a pipe. */
static void decode(struct gs_oa_decoder *decoder, const uint8_t *stream, size_t size)
{
    struct gs_encoder *encoder =
        gs_encoder_create(size % 2 ? &gs_oa_format_csv : &gs_format_jsonl, discard, NULL);
    struct gs_oa_samples samples;
    gs_oa_samples_init(&samples, decoder, &encoder->sink);
    samples.shortest_ns = 500000;
    samples.all_counters = size % 3 == 0;
    size_t used = gs_oa_decode(decoder, stream, size / 2);
    REQUIRE(used <= size / 2);
    used += gs_oa_decode(decoder, stream + used, size - used);
    REQUIRE(used <= size && used == decoder->offset);
    REQUIRE(gs_oa_samples_finish(&samples) && gs_encoder_close(encoder) == 0);
}

static void show(const struct gs_oa_decoder *decoder)
{
    struct gs_buffer out = {0};
    gs_oa_print_json(&out, decoder);
    fuzz_require_json(out.bytes, out.length);
    gs_oa_print_totals(&out, &(struct gs_oa_view){.decoder = decoder, .all_counters = true},
                       gs_terminal_of(STDOUT_FILENO));
    gs_buffer_free(&out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    size_t length = strnlen((const char *)data, size), skipped = GS_MIN(length + 1, size);
    char *layout = fuzz_text(data, length);
    struct gs_oa_decoder decoder = {.complain = fuzz_complain, .timestamp_hz = length ? 12000000 : 0};
    if (!length || gs_oa_layout_read(&decoder.layout, "input", layout, length, fuzz_complain))
        decode(&decoder, data + skipped, size - skipped);
    if (decoder.reports && decoder.state != GS_OA_REFUSED)
        show(&decoder);
    gs_oa_layout_free(&decoder.layout);
    free(layout);
    return 0;
}
