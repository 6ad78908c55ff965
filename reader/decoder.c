/* Turns a chunk's payload into records. Reports spend much of their time here.
 *
 * Bounds are checked once an item instead of once a byte: an item that starts inside the payload cannot
 * run past the slack behind it. */
#include <errno.h>

#include "core/trace_format.h"
#include "reader/reader.h"

#define MASK_BITS 64
_Static_assert(GS_CHUNK_SLACK >= (3 + 2 * MASK_BITS) * GS_VARINT_LIMIT, "a record cannot outrun the slack");

#define HOT __attribute__((always_inline)) static inline

struct cursor {
    uint8_t *at;
    bool broken;
};

/* A branch for each length beats decoding without branches: a field's length repeats, so the processor runs
 * ahead instead of waiting to learn where the next varint starts. */
HOT uint64_t take_varint(struct cursor *cursor)
{
    uint64_t value = 0;
#pragma GCC unroll 10
    for (unsigned i = 0; i < GS_VARINT_LIMIT; i++) {
        uint64_t byte = cursor->at[i];
        value += byte << 7 * i;
        if (byte < 0x80) {
            cursor->at += i + 1;
            return value;
        }
        value -= (uint64_t)0x80 << 7 * i;
    }
    cursor->broken = true;
    return 0;
}

/* The bytes move back over their length, which makes room for a NUL. */
static bool take_text(gpustamp_trace *trace, uint8_t *bytes, uint64_t length)
{
    if (bytes > trace->end || length > (uint64_t)(trace->end - bytes))
        return false;
    char *moved = memmove(bytes - 1, bytes, (size_t)length);
    moved[length] = '\0';
    GS_ITEMS(&trace->texts, struct gs_text)[trace->text_count++] = gs_text_view(moved, (size_t)length);
    trace->at = bytes + length;
    return true;
}

/* Applies one record's differences. Fields beyond the counts, which later releases add, are skipped. */
HOT bool take_fields(gpustamp_trace *trace, struct cursor cursor, union gs_record *record, unsigned numbers,
                     unsigned texts)
{
    uint64_t number_mask = take_varint(&cursor), text_mask = take_varint(&cursor);
    for (; number_mask; number_mask &= number_mask - 1) {
        unsigned field = (unsigned)__builtin_ctzll(number_mask);
        uint64_t zigzag = take_varint(&cursor);
        if (field < numbers)
            gs_record_numbers(record)[field] += zigzag >> 1 ^ (0 - (zigzag & 1));
    }
    const struct gs_text *known = GS_ITEMS(&trace->texts, struct gs_text);
    for (; text_mask; text_mask &= text_mask - 1) {
        unsigned field = (unsigned)__builtin_ctzll(text_mask);
        uint64_t number = take_varint(&cursor);
        if (number > trace->text_count)
            return false;
        if (field < texts)
            ((const struct gs_text **)(gs_record_numbers(record) + numbers))[field] =
                number ? &known[number - 1] : NULL;
    }
    trace->at = cursor.at;
    return !cursor.broken && cursor.at <= trace->end;
}

HOT bool take_command(gpustamp_trace *trace, struct cursor cursor)
{
    const size_t texts_offset = offsetof(struct gs_command, name);
    union gs_record *record = &trace->records[GS_COMMAND].fields;
    record->command.end_ns -= gs_expected_end_ns(&record->command);
    bool whole =
        take_fields(trace, cursor, record, (unsigned)(texts_offset / sizeof(uint64_t)),
                    (unsigned)((sizeof record->command - texts_offset) / sizeof record->command.name));
    record->command.end_ns += gs_expected_end_ns(&record->command);
    return whole;
}

/* Takes any item. Sets the record if it was one, of a known type. */
static bool take_item(gpustamp_trace *trace, gpustamp_trace_record **record)
{
    struct cursor cursor = {trace->at, false};
    uint64_t tag = take_varint(&cursor), type = tag - GS_TAG_RECORD;
    if (tag == GS_TAG_TEXT) {
        uint64_t length = take_varint(&cursor);
        return !cursor.broken && take_text(trace, cursor.at, length);
    }
    if (type >= GS_TYPE_COUNT)
        return take_fields(trace, cursor, NULL, 0, 0);
    *record = &trace->records[type];
    trace->has_process |= type == GS_PROCESS;
    if (!trace->has_process)
        return false;
    if (type == GS_COMMAND)
        return take_command(trace, cursor);
    return take_fields(trace, cursor, &(*record)->fields, gs_schemas[type].numbers, gs_schemas[type].texts);
}

static bool start_chunk(gpustamp_trace *trace)
{
    struct gs_chunks *chunks = &trace->chunks;
    trace->at = trace->end = NULL;
    trace->has_process = false;
    if (!gs_chunks_next(chunks))
        return false;
    /* A text takes two bytes at least. Pages that no text reaches are never touched. */
    if (!gs_buffer_reserve(&trace->texts, chunks->payload_length / 2 * sizeof(struct gs_text))) {
        gs_chunks_fail(chunks, ENOMEM);
        return false;
    }
    trace->text_count = 0;
    trace->at = chunks->payload;
    trace->end = chunks->payload + chunks->payload_length;
    memset(trace->records, 0, sizeof trace->records);
    for (enum gs_type type = 0; type < GS_TYPE_COUNT; type++)
        trace->records[type].type = type;
    return true;
}

static void reject_chunk(gpustamp_trace *trace)
{
    gs_chunks_reject(&trace->chunks);
    gs_trace_skip_chunk(trace);
}

const gpustamp_trace_record *gs_trace_next_in_chunk(gpustamp_trace *trace)
{
    gpustamp_trace_record *record = NULL;
    while (!record && trace->at != trace->end) {
        if (!take_item(trace, &record)) {
            reject_chunk(trace);
            return NULL;
        }
    }
    return record;
}

__attribute__((noinline)) static const gpustamp_trace_record *next_of_any_type(gpustamp_trace *trace)
{
    const gpustamp_trace_record *record = gs_trace_next_in_chunk(trace);
    while (!record && start_chunk(trace))
        record = gs_trace_next_in_chunk(trace);
    return record;
}

HOT const gpustamp_trace_record *next(gpustamp_trace *trace)
{
    /* Every call leaves off at a chunk's end or after its process, so a command here has an owner. */
    if (trace->at != trace->end && *trace->at == GS_TAG_RECORD + GS_COMMAND) {
        if (take_command(trace, (struct cursor){trace->at + 1, false}))
            return &trace->records[GS_COMMAND];
        reject_chunk(trace);
    }
    return next_of_any_type(trace);
}

const gpustamp_trace_record *gpustamp_trace_next(gpustamp_trace *trace)
{
    return next(trace);
}

void gs_trace_drain(gpustamp_trace *trace, struct gs_sink *sink)
{
    for (const gpustamp_trace_record *record; (record = next(trace));)
        sink->write(sink, record->type, &record->fields);
}
