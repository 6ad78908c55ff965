#include <sys/mman.h>
#include <unistd.h>

#include "core/trace_format.h"
#include "reader/reader.h"
#include "tests/unit/support.h"

#define CHUNKS 5
#define HEADER_BYTES sizeof(struct gs_chunk_header)

/* A sink that keeps every field of every record, and the process that owns it, in comparable form. */
struct log {
    struct gs_sink sink;
    struct gs_buffer bytes, process;
};

struct trace {
    struct gs_buffer bytes;
    struct log log;
};

static void serialize(struct gs_buffer *out, enum gs_type type, const void *record)
{
    gs_buffer_append(out, &type, sizeof type);
    gs_buffer_append(out, record, gs_schemas[type].numbers * sizeof(uint64_t));
    for (unsigned i = 0; i < gs_schemas[type].texts; i++) {
        const struct gs_text *text = gs_record_texts(type, record)[i];
        gs_buffer_printf(out, "%ld:", text ? (long)text->length : -1);
        if (text)
            gs_buffer_append(out, text->bytes, text->length);
    }
}

static void log_record(struct gs_sink *sink, enum gs_type type, const void *record)
{
    struct log *log = (struct log *)sink;
    if (type == GS_PROCESS) {
        gs_buffer_clear(&log->process);
        serialize(&log->process, type, record);
    } else {
        gs_buffer_append(&log->bytes, log->process.bytes, log->process.length);
        serialize(&log->bytes, type, record);
    }
}

static void free_log(struct log *log)
{
    gs_buffer_free(&log->bytes);
    gs_buffer_free(&log->process);
}

static void free_traces(struct trace *traces, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        gs_buffer_free(&traces[i].bytes);
        free_log(&traces[i].log);
    }
}

static const struct gs_text *random_text(void)
{
    static const struct gs_text literal = GS_TEXT("literal");
    char bytes[200];
    size_t length = random_below(random_below(8) ? 3 : sizeof bytes);
    for (size_t i = 0; i < length; i++)
        bytes[i] = (char)random_bits();
    return random_below(4) ? gs_intern(bytes, length) : random_below(2) ? &literal : NULL;
}

/* Leaves some fields alone, since the format stores only what changes. */
static void mutate(enum gs_type type, union gs_record *record)
{
    for (unsigned i = 0; i < gs_schemas[type].numbers; i++) {
        uint64_t size = random_bits() >> random_below(64);
        uint64_t choices[] = {0, UINT64_MAX, UINT64_C(1) << 63, size, gs_record_numbers(record)[i] - size};
        if (random_below(2))
            gs_record_numbers(record)[i] = choices[random_below(GS_COUNT(choices))];
    }
    for (unsigned i = 0; i < gs_schemas[type].texts; i++) {
        if (random_below(2))
            gs_record_texts(type, record)[i] = random_text();
    }
}

static int append(void *buffer, const void *bytes, size_t length)
{
    return !gs_buffer_append(buffer, bytes, length);
}

static struct trace random_trace(unsigned count, bool many_processes)
{
    struct trace trace = {.log = {.sink = {log_record}}};
    union gs_record records[GS_TYPE_COUNT];
    memset(records, 0, sizeof records);
    struct gs_encoder *encoder = gs_encoder_create(&gs_format_native, append, &trace.bytes);
    for (unsigned i = 0; i <= count; i++) {
        enum gs_type type = i ? (enum gs_type)random_below(GS_TYPE_COUNT) : GS_PROCESS;
        if (i && type == GS_PROCESS && (!many_processes || random_below(50)))
            type = GS_COMMAND;
        mutate(type, &records[type]);
        records[GS_PROCESS].process.id = type == GS_PROCESS ? random_bits() : 0;
        encoder->sink.write(&encoder->sink, type, &records[type]);
        log_record(&trace.log.sink, type, &records[type]);
    }
    assert_int_equal(gs_encoder_close(encoder), 0);
    return trace;
}

static struct gs_read_result read_bytes(const char *bytes, size_t length, struct log *log)
{
    int fd = memfd_create("trace", 0);
    assert_int_equal(pwrite(fd, bytes, length, 0), length);
    struct gs_read_result result = gs_trace_read(fd, &log->sink);
    close(fd);
    return result;
}

static struct gs_read_result expect_records(const char *bytes, size_t length, const char *expected,
                                            size_t expected_length)
{
    struct log log = {.sink = {log_record}};
    struct gs_read_result result = read_bytes(bytes, length, &log);
    assert_int_equal(log.bytes.length, expected_length);
    assert_memory_equal(log.bytes.bytes, expected, expected_length);
    free_log(&log);
    return result;
}

static struct gs_read_result expect_trace(const struct trace *trace)
{
    return expect_records(trace->bytes.bytes, trace->bytes.length, trace->log.bytes.bytes,
                          trace->log.bytes.length);
}

/* Like cat, of which a part's first `length` bytes make it. Only a whole part's records are expected. */
static void concatenate(struct trace *whole, const struct trace *part, size_t length)
{
    gs_buffer_append(&whole->bytes, part->bytes.bytes, length);
    if (length == part->bytes.length)
        gs_buffer_append(&whole->log.bytes, part->log.bytes.bytes, part->log.bytes.length);
}

static void add_chunk(struct gs_buffer *out, uint32_t version, const void *payload, size_t length)
{
    struct gs_chunk_header header = {.version = htole32(version),
                                     .length = htole32((uint32_t)length),
                                     .payload_hash = htole64(gs_hash(payload, length))};
    memcpy(header.magic, GS_TRACE_MAGIC, sizeof header.magic);
    header.header_hash = gs_chunk_header_hash(&header);
    gs_buffer_append(out, &header, sizeof header);
    gs_buffer_append(out, payload, length);
}

TEST(every_field_of_every_type_round_trips)
{
    for (int many_processes = 0; many_processes < 2; many_processes++) {
        struct trace trace = random_trace(30000, many_processes);
        struct gs_read_result result = expect_trace(&trace);
        assert_int_equal(result.status, GPUSTAMP_TRACE_OK);
        assert_true(result.chunks > 5);
        assert_int_equal(result.damaged_bytes, 0);
        free_traces(&trace, 1);
    }
}

TEST(truncation_at_any_byte_keeps_the_whole_chunks)
{
    struct trace whole = {0};
    for (unsigned chunks = 0; chunks < CHUNKS; chunks++) {
        struct trace part = random_trace(6, false);
        size_t before = whole.bytes.length, logged = whole.log.bytes.length;
        concatenate(&whole, &part, part.bytes.length);
        for (size_t length = before; length < whole.bytes.length; length++) {
            struct gs_read_result result =
                expect_records(whole.bytes.bytes, length, whole.log.bytes.bytes, logged);
            assert_int_equal(result.status, length ? GPUSTAMP_TRACE_OK : GPUSTAMP_TRACE_EMPTY);
            assert_int_equal(result.chunks, chunks);
            assert_int_equal(result.damaged_bytes, length - before);
        }
        free_traces(&part, 1);
    }
    assert_int_equal(expect_trace(&whole).chunks, CHUNKS);
    free_traces(&whole, 1);
}

TEST(a_flipped_bit_costs_only_its_chunk)
{
    struct trace parts[CHUNKS];
    for (size_t i = 0; i < CHUNKS; i++)
        parts[i] = random_trace(4, false);
    for (size_t bad = 0; bad < CHUNKS; bad++) {
        for (size_t at = 0; at < parts[bad].bytes.length; at++) {
            struct trace whole = {0};
            for (size_t i = 0; i < CHUNKS; i++) {
                size_t start = whole.bytes.length, logged = whole.log.bytes.length;
                concatenate(&whole, &parts[i], parts[i].bytes.length);
                if (i == bad) {
                    GS_ITEMS(&whole.bytes, uint8_t)[start + at] ^= (uint8_t)(1u << random_below(8));
                    whole.log.bytes.length = logged;
                }
            }
            struct gs_read_result result = expect_trace(&whole);
            assert_int_equal(result.status, GPUSTAMP_TRACE_OK);
            assert_int_equal(result.damaged_parts, 1);
            assert_int_equal(result.damaged_bytes, parts[bad].bytes.length);
            free_traces(&whole, 1);
        }
    }
    free_traces(parts, CHUNKS);
}

TEST(torn_chunks_between_whole_ones_cost_only_themselves)
{
    struct trace whole = {0};
    uint64_t torn_bytes = 0;
    for (int i = 0; i < 600; i++) {
        struct trace part = random_trace((unsigned)random_below(100) + 1, false);
        /* Cut well short, since the next chunk's first bytes could happen to complete it. */
        size_t length = random_below(2) ? part.bytes.length : random_below(part.bytes.length - 8);
        torn_bytes += length < part.bytes.length ? length : 0;
        concatenate(&whole, &part, length);
        free_traces(&part, 1);
    }
    assert_int_equal(expect_trace(&whole).damaged_bytes, torn_bytes);
    free_traces(&whole, 1);
}

TEST(unknown_types_and_fields_are_skipped)
{
    /* clang-format off */
    static const uint8_t payload[] = {
        GS_TAG_TEXT, 2, 'h', 'i',
        GS_TAG_RECORD + GS_PROCESS, 1, 0, 14,            /* pid 7 */
        100, 3, 1, 0x81, 1, 5, 1,                        /* a later type with two numbers and a text */
        GS_TAG_RECORD + GS_LOSS, 0x41, 5, 6, 9, 1, 1,    /* count 3 and a reason, each with a later field */
    };
    /* clang-format on */
    struct trace trace = {0};
    add_chunk(&trace.bytes, GS_TRACE_VERSION, payload, sizeof payload);
    log_record(&trace.log.sink, GS_PROCESS, &(struct gs_process){.pid = 7});
    log_record(&trace.log.sink, GS_LOSS, &(struct gs_loss){3, gs_intern_name("hi")});
    assert_int_equal(expect_trace(&trace).damaged_bytes, 0);
    free_traces(&trace, 1);
}

TEST(a_malformed_payload_with_a_good_checksum_is_damage)
{
    static const struct {
        uint8_t length, bytes[15];
    } payloads[] = {
        {3, {GS_TAG_TEXT, 9, 'x'}},                 /* a text beyond the chunk */
        {4, {GS_TAG_RECORD + GS_PROCESS, 0, 1, 1}}, /* a text that was never defined */
        {4, {GS_TAG_RECORD + GS_END, 1, 0, 2}},     /* a record without a process */
        {4, {GS_TAG_RECORD + GS_PROCESS, 1, 0, 0x80}},
        {1, {GS_TAG_TEXT}}, /* no length */
        {14,
         {GS_TAG_RECORD + GS_PROCESS, 1, 0, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0}},
        {4, {GS_TAG_RECORD + GS_PROCESS, 0, 0, GS_TAG_RECORD + GS_COMMAND}}, /* no masks */
    };
    for (size_t i = 0; i < GS_COUNT(payloads); i++) {
        struct trace traces[] = {{.bytes = {0}}, random_trace(5, false)};
        add_chunk(&traces[0].bytes, GS_TRACE_VERSION, payloads[i].bytes, payloads[i].length);
        concatenate(&traces[0], &traces[1], traces[1].bytes.length);
        assert_int_equal(expect_trace(&traces[0]).damaged_bytes, HEADER_BYTES + payloads[i].length);
        free_traces(traces, 2);
    }
}

/* The decoder may look past a payload's end, but what it finds there must not matter. */
TEST(a_garbled_payload_reads_the_same_whatever_follows_it)
{
    struct trace sound = random_trace(5, false);
    for (int i = 0; i < 3000; i++) {
        struct trace source = random_trace(8, false), garbled = {.log = {.sink = {log_record}}};
        char *payload = source.bytes.bytes + HEADER_BYTES;
        size_t length = 1 + random_below(source.bytes.length - HEADER_BYTES);
        for (uint64_t flips = random_below(4); flips; flips--)
            payload[random_below(length)] = (char)(random_below(2) ? random_bits() : 0xff);
        add_chunk(&garbled.bytes, GS_TRACE_VERSION, payload, length);
        uint64_t damaged_bytes =
            read_bytes(garbled.bytes.bytes, garbled.bytes.length, &garbled.log).damaged_bytes;
        assert_true(damaged_bytes == 0 || damaged_bytes == garbled.bytes.length);
        concatenate(&garbled, &sound, sound.bytes.length);
        assert_int_equal(expect_trace(&garbled).damaged_bytes, damaged_bytes);
        free_traces(&source, 1);
        free_traces(&garbled, 1);
    }
    free_traces(&sound, 1);
}

TEST(a_chunk_of_nothing_but_texts_is_whole)
{
    static const char empty_texts[1 << 20];
    struct trace trace = {0};
    add_chunk(&trace.bytes, GS_TRACE_VERSION, empty_texts, sizeof empty_texts);
    assert_int_equal(expect_trace(&trace).chunks, 1);
    free_traces(&trace, 1);
}

TEST(following_gives_what_reading_afterwards_does)
{
    struct trace whole = {0};
    for (int i = 0; i < 300; i++) {
        struct trace part = random_trace((unsigned)random_below(100) + 1, false);
        concatenate(&whole, &part, random_below(3) ? part.bytes.length : random_below(part.bytes.length - 8));
        free_traces(&part, 1);
    }
    struct log log = {.sink = {log_record}};
    int fd = memfd_create("trace", 0);
    gpustamp_trace *trace = gpustamp_trace_open_fd(fd, GPUSTAMP_TRACE_FOLLOW);
    for (size_t at = 0, length; at < whole.bytes.length; at += length) {
        length = 1 + random_below(GS_MIN(whole.bytes.length - at, 2000));
        assert_int_equal(pwrite(fd, whole.bytes.bytes + at, length, (off_t)at), length);
        gs_trace_drain(trace, &log.sink);
        assert_int_equal(gpustamp_trace_status(trace), GPUSTAMP_TRACE_WAITING);
    }
    gpustamp_trace_stop_following(trace);
    gs_trace_drain(trace, &log.sink);
    struct gs_read_result result =
        expect_records(whole.bytes.bytes, whole.bytes.length, log.bytes.bytes, log.bytes.length);
    assert_int_equal(gpustamp_trace_damaged_bytes(trace), result.damaged_bytes);
    assert_int_equal(log.bytes.length, whole.log.bytes.length);
    gpustamp_trace_close(trace);
    close(fd);
    free_log(&log);
    free_traces(&whole, 1);
}

TEST(a_newer_version_stops_the_reader)
{
    struct trace trace = random_trace(5, false);
    add_chunk(&trace.bytes, GS_TRACE_VERSION + 1, "later", 5);
    struct gs_read_result result = expect_trace(&trace);
    assert_int_equal(result.status, GPUSTAMP_TRACE_NEWER);
    assert_int_equal(result.version, GS_TRACE_VERSION + 1);
    free_traces(&trace, 1);
}

TEST(other_files_are_foreign)
{
    static const char *const files[] = {"x", "{\"type\":\"command\"}\n",
                                        "\x89PNG\r\n\x1a\n and the rest of a picture",
                                        "a program that has " GS_TRACE_MAGIC " among its many strings"};
    for (size_t i = 0; i < GS_COUNT(files); i++)
        assert_int_equal(expect_records(files[i], strlen(files[i]), NULL, 0).status, GPUSTAMP_TRACE_FOREIGN);
}

TEST(a_trace_without_records_is_valid)
{
    struct trace trace = {0};
    assert_int_equal(gs_encoder_close(gs_encoder_create(&gs_format_native, append, &trace.bytes)), 0);
    struct gs_read_result result = expect_trace(&trace);
    assert_int_equal(result.status, GPUSTAMP_TRACE_OK);
    assert_int_equal(result.chunks, 1);
    free_traces(&trace, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_field_of_every_type_round_trips),
        cmocka_unit_test(truncation_at_any_byte_keeps_the_whole_chunks),
        cmocka_unit_test(a_flipped_bit_costs_only_its_chunk),
        cmocka_unit_test(torn_chunks_between_whole_ones_cost_only_themselves),
        cmocka_unit_test(unknown_types_and_fields_are_skipped),
        cmocka_unit_test(a_malformed_payload_with_a_good_checksum_is_damage),
        cmocka_unit_test(a_garbled_payload_reads_the_same_whatever_follows_it),
        cmocka_unit_test(a_chunk_of_nothing_but_texts_is_whole),
        cmocka_unit_test(following_gives_what_reading_afterwards_does),
        cmocka_unit_test(a_newer_version_stops_the_reader),
        cmocka_unit_test(other_files_are_foreign),
        cmocka_unit_test(a_trace_without_records_is_valid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
