/* Reads .gpustamp traces, record by record, in memory that does not grow with the file. For C99 and C++.
 *
 *     gpustamp_trace *trace = gpustamp_trace_open("app.gpustamp", 0);
 *     const gpustamp_trace_record *record;
 *     while (trace && (record = gpustamp_trace_next(trace))) {
 *         if (gpustamp_trace_is_work(record))
 *             total_ns += gpustamp_trace_number(record, "duration_ns");
 *     }
 *     gpustamp_trace_close(trace);
 *
 * Link with pkg-config's gpustamp-trace or CMake's gpustamp::trace. Later releases add types, fields and
 * statuses, so expect values that this header lacks. A trace serves one thread at a time; traces share
 * nothing. */
#ifndef GPUSTAMP_TRACE_H
#define GPUSTAMP_TRACE_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gpustamp_trace gpustamp_trace;
/* Belongs to its trace. It and all its strings last until the next gpustamp_trace_next. */
typedef struct gpustamp_trace_record gpustamp_trace_record;

/* Flags for opening. */
enum {
    /* The file is still being written: its end, even inside a chunk, gives GPUSTAMP_TRACE_WAITING. */
    GPUSTAMP_TRACE_FOLLOW = 1
};

/* Statuses. All but the first two are final. */
enum {
    GPUSTAMP_TRACE_OK = 0,      /* perhaps with damaged parts left out */
    GPUSTAMP_TRACE_WAITING = 1, /* a followed file or a non-blocking descriptor has no more for now */
    GPUSTAMP_TRACE_EMPTY = 2,   /* no bytes at all */
    GPUSTAMP_TRACE_FOREIGN = 3, /* not a trace */
    GPUSTAMP_TRACE_NEWER = 4,   /* stopped at a chunk of a later format version */
    GPUSTAMP_TRACE_FAILED = 5   /* a read failed, or memory ran out */
};

/* Types of record. */
enum {
    GPUSTAMP_TRACE_COMMAND = 0,
    GPUSTAMP_TRACE_HOST = 1,
    GPUSTAMP_TRACE_PROCESS = 2, /* repeated in each of its chunks, with the same "id" */
    GPUSTAMP_TRACE_DEVICE = 3,
    GPUSTAMP_TRACE_QUEUE = 4,
    GPUSTAMP_TRACE_OBJECT = 5,
    GPUSTAMP_TRACE_LOSS = 6,
    GPUSTAMP_TRACE_END = 7,
    GPUSTAMP_TRACE_COUNTER = 8,
    GPUSTAMP_TRACE_SAMPLE = 9
};

/* These return NULL and set errno on failure. They read nothing yet, so a file that is no trace opens. */
gpustamp_trace *gpustamp_trace_open(const char *path, unsigned flags);
/* Reads from the descriptor's position; a pipe will do. The descriptor stays the caller's to close. */
gpustamp_trace *gpustamp_trace_open_fd(int fd, unsigned flags);
/* Takes NULL too. */
void gpustamp_trace_close(gpustamp_trace *trace);

/* NULL when there is no more, and the status says why. After GPUSTAMP_TRACE_WAITING, call again later. */
const gpustamp_trace_record *gpustamp_trace_next(gpustamp_trace *trace);
/* The process that owns the record just returned; NULL if there was none. */
const gpustamp_trace_record *gpustamp_trace_process(const gpustamp_trace *trace);
/* For when the writers are done: reading goes on to the file's end, where a partial chunk is damage. */
void gpustamp_trace_stop_following(gpustamp_trace *trace);

int gpustamp_trace_status(const gpustamp_trace *trace);
/* The status in a few words, to follow "FILE: ". */
const char *gpustamp_trace_message(const gpustamp_trace *trace);
/* Bytes left out so far because their chunks were torn or damaged. */
uint64_t gpustamp_trace_damaged_bytes(const gpustamp_trace *trace);

int gpustamp_trace_type(const gpustamp_trace_record *record);
const char *gpustamp_trace_type_name(const gpustamp_trace_record *record);
/* Whether this is a command that totals count: no container, or one that stands in for its contents. */
bool gpustamp_trace_is_work(const gpustamp_trace_record *record);

/* Fields go by their names in the native format. A name that the record's type lacks is absent. */
bool gpustamp_trace_has(const gpustamp_trace_record *record, const char *field);
/* 0 if absent. The offsets of a process are signed: cast them to int64_t, or just add them to a time. */
uint64_t gpustamp_trace_number(const gpustamp_trace_record *record, const char *field);
/* NULL if absent. The bytes are the profiled program's, so they need not be UTF-8 or safe to print. A
 * command's "kind" is a text, such as "dispatch". */
const char *gpustamp_trace_text(const gpustamp_trace_record *record, const char *field);
/* Lists the names of the type's numbers and texts, from index 0 until NULL. */
const char *gpustamp_trace_field(const gpustamp_trace_record *record, unsigned index);

/* A command's labels, outermost first. Pass NULL, then each result in turn, until NULL comes back. */
const char *gpustamp_trace_next_label(const gpustamp_trace_record *record, const char *previous);

/* Types of a counter's value. */
enum {
    GPUSTAMP_TRACE_UNSIGNED = 0,
    GPUSTAMP_TRACE_SIGNED = 1,
    GPUSTAMP_TRACE_DOUBLE = 2
};

/* Its layout never changes. */
typedef struct gpustamp_trace_counter {
    const char *name;
    double value;     /* of any type; integers beyond 2^53 are rounded */
    uint64_t integer; /* exact: cast it to int64_t if signed; 0 for a double */
    int type;
    bool is_mean;         /* over many commands, average it by duration instead of summing it */
    uint32_t position[2]; /* the library's own */
} gpustamp_trace_counter;

/* A command's or sample's counters. Zero the struct for each record, then call until the result is false. */
bool gpustamp_trace_next_counter(const gpustamp_trace_record *record, gpustamp_trace_counter *counter);

#ifdef __cplusplus
}
#endif

#endif
