/* Native traces, through everything that reads them.
 *
 * An input is a trace whose chunks get right lengths and hashes first, or no mutation would reach the
 * decoder. A chunk with another version is left as it is, which exercises the search for the next one. The
 * byte at JOB_OFFSET, where the first header's hash belongs, picks the job. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli/command.h"
#include "core/summary.h"
#include "core/trace_format.h"
#include "reader/reader.h"
#include "tests/fuzz/fuzz.h"

#define JOB_OFFSET offsetof(struct gs_chunk_header, header_hash)
#define MAGIC_BYTES (sizeof GS_TRACE_MAGIC - 1)
#define INPUT "all.gpustamp"
#define STDOUT "stdout"

typedef void output_check(const char *bytes, size_t length);

static void require_json_lines(const char *bytes, size_t length)
{
    for (const char *end = bytes + length, *newline; bytes < end; bytes = newline + 1) {
        newline = memchr(bytes, '\n', (size_t)(end - bytes));
        REQUIRE(newline);
        fuzz_require_json(bytes, (size_t)(newline - bytes));
    }
}

/* No name may reach a terminal as a control character. */
static void require_plain(const char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        REQUIRE(bytes[i] == '\n' || ((unsigned char)bytes[i] >= ' ' && bytes[i] != 0x7f));
}

static struct gs_read_result summarize(const char *path)
{
    struct gs_stats stats;
    struct gs_buffer out = {0};
    gs_stats_init(&stats);
    int fd = open(path, O_RDONLY);
    struct gs_read_result result = gs_trace_read(fd, &stats.sink);
    close(fd);
    gs_summary_print(&out, &stats,
                     &(struct gs_summary_options){.max_rows = GS_SUMMARY_ROWS,
                                                  .is_short = true,
                                                  .terminal = gs_terminal_of(STDOUT_FILENO)});
    require_plain(out.bytes, out.length);
    gs_buffer_free(&out);
    gs_stats_free(&stats);
    return result;
}

static void require_whole_copy(const char *bytes, size_t length)
{
    REQUIRE(length >= MAGIC_BYTES && memcmp(bytes, GS_TRACE_MAGIC, MAGIC_BYTES) == 0);
    struct gs_read_result result = summarize("out.gpustamp");
    REQUIRE(result.status == GPUSTAMP_TRACE_OK && !result.damaged_bytes);
}

static struct job {
    const struct gs_verb *verb;
    char *words[10];
    const char *output;
    output_check *check;
} jobs[] = {
    {&gs_verb_export, {INPUT, "-o", "out.gpustamp"}, "out.gpustamp", require_whole_copy},
    {&gs_verb_export, {"even", "odd", "-o", "out.jsonl"}, "out.jsonl", require_json_lines},
    {&gs_verb_export, {INPUT, "-o", "out.csv"}, NULL, NULL},
    {&gs_verb_export, {INPUT, "-o", "out.pftrace"}, NULL, NULL},
    {&gs_verb_export, {INPUT, "-o", "out.json"}, "out.json", fuzz_require_json},
    {&gs_verb_report, {INPUT}, STDOUT, require_plain},
    {&gs_verb_report, {INPUT, "--json"}, STDOUT, fuzz_require_json},
    {&gs_verb_report, {INPUT, "--html", "out.html"}, NULL, NULL},
    {&gs_verb_report,
     {INPUT, "--by", "name,variant,size,args,label", "--sort", "key"},
     STDOUT,
     require_plain},
    {&gs_verb_report,
     {INPUT, "--json", "--by", "kind,queue,frame,process", "--seconds", "0-1", "--exclude", "b*"},
     STDOUT,
     fuzz_require_json},
    {&gs_verb_diff, {"even", "odd", "--all", "--fail-above", "5"}, STDOUT, require_plain},
    {&gs_verb_diff, {"even", "odd", "--json"}, STDOUT, fuzz_require_json},
    {&gs_verb_diff, {"even", INPUT, "--markdown"}, STDOUT, require_plain},
};

static void seal(char *chunk, size_t length)
{
    struct gs_chunk_header header;
    if (length < sizeof header)
        return;
    memcpy(&header, chunk, sizeof header);
    if (le32toh(header.version) != GS_TRACE_VERSION)
        return;
    header.length = htole32((uint32_t)(length - sizeof header));
    header.payload_hash = htole64(gs_hash(chunk + sizeof header, length - sizeof header));
    header.header_hash = gs_chunk_header_hash(&header);
    memcpy(chunk, &header, sizeof header);
}

/* The whole trace, and its even and odd chunks as two more. */
static void write_inputs(const uint8_t *data, size_t size)
{
    char *trace = fuzz_text(data, size), *end = trace + size;
    struct gs_buffer halves[2] = {0};
    size_t count = 0;
    for (char *chunk = trace, *next; chunk < end; chunk = next) {
        next = memmem(chunk + 1, (size_t)(end - chunk - 1), GS_TRACE_MAGIC, MAGIC_BYTES);
        next = next ? next : end;
        seal(chunk, (size_t)(next - chunk));
        gs_buffer_append(&halves[count++ % 2], chunk, (size_t)(next - chunk));
    }
    fuzz_write_file(INPUT, trace, size);
    for (size_t i = 0; i < 2; i++) {
        fuzz_write_file(i ? "odd" : "even", halves[i].bytes, halves[i].length);
        gs_buffer_free(&halves[i]);
    }
    free(trace);
}

static void check_output(const struct job *job)
{
    int fd = open(job->output, O_RDONLY);
    size_t length = (size_t)lseek(fd, 0, SEEK_END);
    char *bytes = length ? mmap(NULL, length, PROT_READ, MAP_PRIVATE, fd, 0) : "";
    REQUIRE(bytes != MAP_FAILED);
    job->check(bytes, length);
    munmap(bytes, length);
    close(fd);
}

static void run(struct job job)
{
    int fd = open(STDOUT, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    REQUIRE(dup2(fd, STDOUT_FILENO) == STDOUT_FILENO);
    close(fd);
    if (gs_verb_dispatch(job.verb, job.words) != GS_EXIT_TROUBLE && job.check)
        check_output(&job);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    write_inputs(data, size);
    size_t choice = size > JOB_OFFSET ? data[JOB_OFFSET] % (GS_COUNT(jobs) + 1) : 0;
    if (choice < GS_COUNT(jobs))
        run(jobs[choice]);
    else
        summarize(INPUT);
    return 0;
}
