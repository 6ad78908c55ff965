/* Where records go. The library and the trace reader feed the same sinks. A sink serves one thread at a
 * time. */
#ifndef GS_SINK_H
#define GS_SINK_H

#include "core/buffer.h"
#include "core/record.h"

struct gs_sink {
    /* `record` is the struct of that type. A GS_PROCESS record comes first and owns all that follow, until
     * the next one; a process may be announced many times. */
    void (*write)(struct gs_sink *sink, enum gs_type type, const void *record);
};

/* Large enough to amortise the system call, small enough to stay in cache and to cost little when torn. */
#define GS_DELIVERY_BYTES ((size_t)128 * 1024)

/* Takes whole chunks or lines. Returns 0 or an errno value. */
typedef int gs_deliver(void *context, const void *bytes, size_t length);

/* A sink that makes the bytes of a file. */
struct gs_encoder {
    struct gs_sink sink;
    const struct gs_format *format;
    struct gs_buffer bytes; /* made but not delivered yet */
    gs_deliver *deliver;
    void *context;
    int error;      /* the first errno value; nothing is delivered after it */
    bool repeats;   /* a hint for the next command: only its times and `submit` differ from the last */
    bool delivered; /* anything at all */
};

struct gs_format {
    const char *extension; /* with its dot */
    size_t size;           /* of the format's own struct, which starts with a gs_encoder and starts zeroed */
    void (*encode)(struct gs_encoder *encoder, enum gs_type type, const void *record);
    void (*seal)(struct gs_encoder *encoder);    /* optional: completes `bytes` before delivery */
    void (*release)(struct gs_encoder *encoder); /* optional */
    void (*empty)(struct gs_encoder *encoder);   /* optional: makes a file that has no records valid */
    void (*begin)(struct gs_encoder *encoder);   /* optional: what comes before the first record */
    void (*finish)(struct gs_encoder *encoder);  /* optional: what comes after the last */
    /* Optional: the latest bytes will not reach the file, nor this many lost records that they counted. Only
     * a loss and an end follow. */
    void (*retract)(struct gs_encoder *encoder, uint64_t losses);
};

extern const struct gs_format gs_format_native, gs_format_jsonl, gs_format_csv, gs_format_perfetto,
    gs_format_chrome;

/* By extension, in any letter case; NULL when there is no such format. */
const struct gs_format *gs_format_of(const char *path);
/* The known extensions, for messages. */
extern const char gs_format_list[];

/* NULL when out of memory. */
struct gs_encoder *gs_encoder_create(const struct gs_format *format, gs_deliver *deliver, void *context);
/* Delivers all that was written. Returns the encoder's error. */
int gs_encoder_flush(struct gs_encoder *encoder);
/* Ends the file and flushes; nothing may be written after it. Returns the encoder's error. */
int gs_encoder_finish(struct gs_encoder *encoder);
/* Finishes and frees. Returns the encoder's error. */
int gs_encoder_close(struct gs_encoder *encoder);

#endif
