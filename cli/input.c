/* Opening looks ahead through every trace: it checks the chunks and decodes little more than their first
 * records, which is enough to plan the timeline and to notice repeats. Each read then opens one file at a
 * time, so the descriptor limit is no limit on traces. */
#include "cli/input.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/doctor/probe.h"
#include "cli/replacement.h"
#include "core/id_map.h"
#include "core/io.h"
#include "core/trace_format.h"
#include "reader/reader.h"

struct trace {
    const char *path;
    bool spooled;
    off_t offset; /* in the spool */
    uint64_t bytes, digest;
};

/* Where a process was first met. */
struct sighting {
    size_t trace;
    uint64_t chunk_hash;
};

struct survey {
    struct gs_inputs *inputs;
    struct gs_id_map files;     /* by inode and by digest, to a trace's index plus 1 */
    struct gs_id_map processes; /* by id and pid, to a sighting's index plus 1 */
    struct gs_id_map aligned;   /* process keys */
    struct gs_buffer sightings;
    /* The rest describes the trace in hand. */
    struct trace trace;
    bool has_records;
    size_t overlaps; /* the index plus 1 of a trace, maybe this one, that may hold the same records */
    int spool_error;
};

static bool cannot_read(const char *path, int error)
{
    gs_say("cannot read %s: %s", path, strerror(error));
    return false;
}

static bool cannot_spool(const char *path, int error)
{
    gs_say("cannot keep a copy of %s in %s: %s; set TMPDIR to a folder with room", path,
           gs_temporary_folder(), strerror(error));
    return false;
}

static bool is_export(int fd, const char *path)
{
    static const char opening[] = "{\"type\":";
    char start[sizeof opening] = "";
    const struct gs_format *format = gs_format_of(path);
    return (format && format != &gs_format_native) ||
           (pread(fd, start, sizeof start - 1, 0) > 0 && strcmp(start, opening) == 0);
}

static bool is_readable(int fd, const char *path, const struct gs_read_result *result)
{
    if (result->status == GPUSTAMP_TRACE_OK && result->chunks)
        return true;
    if (result->status == GPUSTAMP_TRACE_FAILED || result->status == GPUSTAMP_TRACE_WAITING)
        cannot_read(path, result->error ? result->error : EAGAIN);
    else if (result->status == GPUSTAMP_TRACE_NEWER)
        gs_say("%s has trace format version %" PRIu32 ", newer than this gpustamp's %d; upgrade gpustamp",
               path, result->version, GS_TRACE_VERSION);
    else if (result->status == GPUSTAMP_TRACE_EMPTY)
        gs_say("%s is empty", path);
    else if (result->status == GPUSTAMP_TRACE_OK)
        gs_say("%s is torn or damaged, and no whole chunk is left", path);
    else if (is_export(fd, path))
        gs_say("%s is an export, not a gpustamp trace; record to a .gpustamp file and name that", path);
    else
        gs_say("%s is not a gpustamp trace", path);
    return false;
}

static void count_damage(const char *path, const struct gs_read_result *result, uint64_t *damaged_bytes)
{
    if (!damaged_bytes || !result->damaged_bytes)
        return;
    *damaged_bytes += result->damaged_bytes;
    gs_say("%s is torn or damaged; using every whole chunk (%" PRIu64 ") and leaving out %" PRIu64 " bytes",
           path, result->chunks, result->damaged_bytes);
}

bool gs_input_read(int fd, const char *path, struct gs_sink *sink, uint64_t *damaged_bytes)
{
    struct gs_read_result result = gs_trace_read(fd, sink);
    if (!is_readable(fd, path, &result))
        return false;
    count_damage(path, &result, damaged_bytes);
    return true;
}

static gpustamp_trace *open_reader(int fd, uint64_t bytes, gs_deliver *watch, void *context)
{
    gpustamp_trace *reader = gpustamp_trace_open_fd(fd, 0);
    if (reader) {
        reader->chunks.left_bytes = bytes;
        reader->chunks.watch = watch;
        reader->chunks.context = context;
    }
    return reader;
}

static size_t trace_count(const struct gs_inputs *inputs)
{
    return GS_ITEM_COUNT(&inputs->traces, struct trace);
}

static const char *path_of(const struct gs_inputs *inputs, size_t index)
{
    return GS_ITEMS(&inputs->traces, struct trace)[index].path;
}

static bool open_spool(struct gs_inputs *inputs)
{
    inputs->spool = gs_open_spool();
    inputs->has_spool = inputs->spool >= 0;
    return inputs->has_spool;
}

static int watch_survey(void *context, const void *bytes, size_t length)
{
    struct survey *survey = context;
    survey->trace.bytes += length;
    gs_progress_advance(&survey->inputs->progress, length);
    if (survey->trace.spooled)
        survey->spool_error = gs_write_all(survey->inputs->spool, bytes, length);
    return survey->spool_error;
}

/* A process writes one file, as a rule, and its first chunk once. */
static bool note_overlap(struct survey *survey, const struct gs_process *process, uint64_t chunk_hash)
{
    struct sighting here = {trace_count(survey->inputs), chunk_hash};
    uint64_t *number = gs_id_map_at(&survey->processes, gs_mix(process->id, process->pid));
    if (!number)
        return false;
    if (!*number) {
        *number = survey->processes.count;
        return gs_buffer_append(&survey->sightings, &here, sizeof here);
    }
    const struct sighting *first = &GS_ITEMS(&survey->sightings, struct sighting)[*number - 1];
    if (!survey->overlaps && (first->trace != here.trace || first->chunk_hash == here.chunk_hash))
        survey->overlaps = first->trace + 1;
    return true;
}

static uint64_t first_time_in_chunk(gpustamp_trace *reader)
{
    uint64_t time_ns = 0;
    for (const gpustamp_trace_record *record; !time_ns && (record = gs_trace_next_in_chunk(reader));)
        time_ns = gs_record_time_ns(record->type, &record->fields);
    return time_ns;
}

/* False when out of memory. */
static bool survey_chunk(struct survey *survey, gpustamp_trace *reader, struct gs_process process)
{
    survey->has_records = true;
    uint64_t *met = gs_id_map_at(&survey->aligned, gs_process_key(&process));
    if (!met || !note_overlap(survey, &process, reader->chunks.payload_hash))
        return false;
    return (*met)++ || gs_alignment_add(&survey->inputs->alignment, &process, first_time_in_chunk(reader));
}

static bool survey_chunks(struct survey *survey, int fd, uint64_t bytes)
{
    gpustamp_trace *reader = open_reader(fd, bytes, watch_survey, survey);
    if (!reader)
        return cannot_read(survey->trace.path, errno);
    for (const gpustamp_trace_record *record; (record = gpustamp_trace_next(reader));) {
        if (!survey_chunk(survey, reader, record->fields.process))
            gs_chunks_fail(&reader->chunks, ENOMEM);
        gs_trace_skip_chunk(reader);
    }
    struct gs_read_result result = reader->chunks.result;
    gpustamp_trace_close(reader);
    survey->trace.digest = result.digest;
    if (result.status != GPUSTAMP_TRACE_OK || !result.chunks)
        gs_progress_wipe(&survey->inputs->progress);
    return survey->spool_error ? cannot_spool(survey->trace.path, survey->spool_error)
                               : is_readable(fd, survey->trace.path, &result);
}

/* Whether an earlier trace had this key; says so if it did. */
static bool is_repeat(struct survey *survey, uint64_t key)
{
    const uint64_t *number = gs_id_map_at(&survey->files, key);
    if (!number || !*number)
        return false;
    gs_progress_wipe(&survey->inputs->progress);
    gs_say("%s is the same trace as %s; reading it once", survey->trace.path,
           path_of(survey->inputs, (size_t)*number - 1));
    return true;
}

static bool remember(struct survey *survey, uint64_t key)
{
    uint64_t *number = gs_id_map_at(&survey->files, key);
    if (number)
        *number = trace_count(survey->inputs);
    return number != NULL;
}

static void say_overlap(const struct survey *survey)
{
    struct gs_inputs *inputs = survey->inputs;
    gs_progress_wipe(&inputs->progress);
    if (survey->overlaps == trace_count(inputs))
        gs_say("%s holds the same records more than once, and each copy counts", survey->trace.path);
    else
        gs_say("%s and %s share a process; records that are in both count twice",
               path_of(inputs, survey->overlaps - 1), survey->trace.path);
}

static bool survey_file(struct survey *survey, int fd, const struct stat *status)
{
    struct gs_inputs *inputs = survey->inputs;
    struct trace *trace = &survey->trace;
    uint64_t inode = gs_mix(status->st_dev, status->st_ino);
    if (is_repeat(survey, inode))
        return true;
    trace->spooled = !S_ISREG(status->st_mode) && !S_ISDIR(status->st_mode);
    if (trace->spooled && !inputs->has_spool && !open_spool(inputs))
        return cannot_spool(trace->path, errno);
    trace->offset = trace->spooled ? lseek(inputs->spool, 0, SEEK_END) : 0;
    if (!survey_chunks(survey, fd, S_ISREG(status->st_mode) ? (uint64_t)status->st_size : UINT64_MAX))
        return false;
    /* All traces without records are alike, and counting them twice changes nothing. */
    if (survey->has_records && is_repeat(survey, trace->digest))
        return true;
    if (!gs_buffer_append(&inputs->traces, trace, sizeof *trace) || !remember(survey, inode) ||
        !remember(survey, trace->digest))
        return cannot_read(trace->path, ENOMEM);
    inputs->total_bytes += trace->bytes;
    if (survey->overlaps)
        say_overlap(survey);
    return true;
}

static bool survey_path(struct survey *survey, const char *path)
{
    survey->trace = (struct trace){.path = path};
    survey->has_records = false;
    survey->overlaps = 0;
    struct stat status;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool done =
        fd >= 0 && fstat(fd, &status) == 0 ? survey_file(survey, fd, &status) : cannot_read(path, errno);
    if (fd >= 0)
        close(fd);
    return done;
}

static void plan_timeline(struct gs_inputs *inputs)
{
    gs_alignment_plan(&inputs->alignment);
    inputs->hosts = inputs->alignment.hosts;
    inputs->clocks = inputs->alignment.clocks;
    if (inputs->clocks > 1)
        gs_say("aligned %zu %s by wall clock; times across them are only as good as the hosts' clocks",
               inputs->clocks, inputs->clocks == inputs->hosts ? "hosts" : "boots");
}

bool gs_inputs_open(struct gs_inputs *inputs, char *const *paths)
{
    *inputs = (struct gs_inputs){0};
    struct survey survey = {.inputs = inputs};
    gs_progress_init(&inputs->progress);
    gs_progress_start(&inputs->progress, "checking", 0);
    while (*paths && survey_path(&survey, *paths))
        paths++;
    gs_progress_wipe(&inputs->progress);
    gs_id_map_free(&survey.files);
    gs_id_map_free(&survey.processes);
    gs_id_map_free(&survey.aligned);
    gs_buffer_free(&survey.sightings);
    if (*paths)
        gs_inputs_close(inputs);
    else
        plan_timeline(inputs);
    return !*paths;
}

static int watch_read(void *progress, const void *bytes, size_t length)
{
    (void)bytes;
    gs_progress_advance(progress, length);
    return 0;
}

static struct gs_read_result read_trace(struct gs_inputs *inputs, const struct trace *trace,
                                        struct gs_sink *sink)
{
    int fd = trace->spooled ? inputs->spool : open(trace->path, O_RDONLY | O_CLOEXEC);
    gpustamp_trace *reader = fd >= 0 && lseek(fd, trace->offset, SEEK_SET) >= 0
                                 ? open_reader(fd, trace->bytes, watch_read, &inputs->progress)
                                 : NULL;
    struct gs_read_result result = {.status = GPUSTAMP_TRACE_FAILED, .error = errno};
    if (reader) {
        gs_trace_drain(reader, sink);
        result = reader->chunks.result;
    }
    gpustamp_trace_close(reader);
    if (fd >= 0 && !trace->spooled)
        close(fd);
    return result;
}

bool gs_inputs_read(struct gs_inputs *inputs, struct gs_sink *sink)
{
    sink = gs_alignment_before(&inputs->alignment, sink);
    gs_progress_start(&inputs->progress, inputs->was_read ? "rereading" : "reading", inputs->total_bytes);
    GS_EACH (trace, &inputs->traces, const struct trace) {
        struct gs_read_result result = read_trace(inputs, trace, sink);
        bool same = result.status == GPUSTAMP_TRACE_OK && result.digest == trace->digest;
        if (!same || result.damaged_bytes)
            gs_progress_wipe(&inputs->progress);
        if (result.status == GPUSTAMP_TRACE_FAILED)
            return cannot_read(trace->path, result.error);
        if (!same) {
            gs_say("%s changed while it was being read", trace->path);
            return false;
        }
        count_damage(trace->path, &result, inputs->was_read ? NULL : &inputs->damaged_bytes);
    }
    gs_progress_wipe(&inputs->progress);
    inputs->was_read = true;
    return true;
}

void gs_inputs_close(struct gs_inputs *inputs)
{
    if (inputs->has_spool)
        close(inputs->spool);
    inputs->has_spool = false;
    gs_buffer_free(&inputs->traces);
    gs_alignment_free(&inputs->alignment);
}
