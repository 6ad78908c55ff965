/* Lays records out as tracks and slices for a trace viewer. A format that draws them supplies a gs_canvas.
 *
 * Everything is drawn as its record arrives. Only the ends of labels, frames and counters come later, so in a
 * file that is cut short the last of those are unfinished. Memory grows with the processes, threads, queues
 * and counters, not with the records. Running out of it fails the encoder. */
#ifndef GS_TIMELINE_H
#define GS_TIMELINE_H

#include "core/counter_values.h"
#include "core/formats/arguments.h"
#include "core/id_map.h"
#include "core/sink.h"

/* Linux gives no process or thread a number from here on, so these are free for tracks and for stand-ins. */
#define GS_FIRST_SPARE_ID ((uint64_t)1 << 22)

/* Slices of one kind. Viewers cannot draw overlap on one track, so a row spreads over lanes, each a track. */
struct gs_row {
    const char *suffix; /* the tracks' name is the owner's title and this */
    const struct gs_text *const *title;
    struct gs_buffer lanes;
    size_t replaced;
    /* Perfetto's id for a row of commands. Its GPU tracks cannot be renamed, so a debug name clears this and
     * starts a new one. */
    uint64_t stage_queue;
};

/* Nested slices that grow to cover the commands that carry them. */
struct gs_nest {
    struct gs_row row;
    struct gs_buffer path; /* the open slices' names, in the form of a command's labels */
    struct gs_buffer levels;
    struct gs_lane *lane; /* theirs; the row gains no lane while any is open */
};

struct gs_drawn_device {
    bool known;
    uint64_t index; /* from 0 in the file */
    const struct gs_text *name;
};

struct gs_drawn_queue {
    struct gs_drawn_queue *next;
    struct gs_drawn_device *device;
    uint64_t device_number, number;
    const struct gs_text *name, *title;
    struct gs_row commands, containers, unmeasured;
    struct gs_nest labels, frames;
    uint64_t submit, frame; /* of the last measured command */
    bool has_submit, is_opencl;
};

struct gs_drawn_thread {
    struct gs_drawn_thread *next;
    uint64_t tid, id; /* `id` is its track's too, and is chosen like a process's */
    const struct gs_text *title;
    struct gs_row calls;
};

struct gs_drawn_process {
    struct gs_drawn_process *next;
    struct gs_process record; /* with interned texts */
    uint64_t id;              /* its pid, unless another process in the file has that number */
    const struct gs_text *title;
    struct gs_drawn_queue *queues, *last_queue;
    struct gs_drawn_thread *threads, *last_thread;
    struct gs_row events;
    uint64_t latest_ns, lost;
};

/* A measured command. */
struct gs_work {
    const struct gs_command *command;
    const struct gs_text *name;
    struct gs_drawn_queue *queue;
    struct gs_row *row;
    uint64_t event; /* from 1 in the file */
    uint64_t end_ns;
    bool ends_flow; /* it is the first of its submission */
};

enum gs_phase {
    GS_SLICE,
    GS_SLICE_BEGIN,
    GS_SLICE_END,
    GS_INSTANT
};

struct gs_note {
    const char *key;
    const struct gs_text *text; /* null for a number */
    uint64_t number;
};

struct gs_mark {
    enum gs_phase phase;
    uint64_t track, time_ns;
    const struct gs_text *name;       /* null only for GS_SLICE_END */
    uint64_t end_ns;                  /* of a GS_SLICE */
    const struct gs_work *flow;       /* what it leads to, or null */
    const struct gs_command *command; /* whose arguments it has, or null */
    struct gs_note notes[2];          /* up to the first without a key */
};

struct gs_counter_track {
    uint64_t id;
    const struct gs_drawn_device *device;
    const struct gs_text *title; /* unique in its process */
    const struct gs_text *unit, *description;
    uint64_t first_ns, end_ns; /* where its readings start and, so far, end */
};

struct gs_reading {
    const struct gs_counter_track *track;
    struct gs_value value; /* finite; an integer fits an int64_t */
    uint64_t last_end_ns;  /* of the track's reading before it; 0 for the first */
};

struct gs_timeline;

/* All of these draw in the timeline's current process. The optional ones say so. */
struct gs_canvas {
    /* Again whenever the remark, which may be empty, changes. */
    void (*process)(struct gs_timeline *timeline, const struct gs_text *remark);
    void (*thread)(struct gs_timeline *timeline, const struct gs_drawn_thread *thread);
    /* Again whenever the name changes. */
    void (*track)(struct gs_timeline *timeline, uint64_t id, const struct gs_text *name);
    void (*device)(struct gs_timeline *timeline, const struct gs_drawn_device *device); /* optional */
    void (*object)(struct gs_timeline *timeline, const struct gs_object *object);
    void (*mark)(struct gs_timeline *timeline, const struct gs_mark *mark);
    void (*work)(struct gs_timeline *timeline, const struct gs_work *work);
    void (*counter_track)(struct gs_timeline *timeline, const struct gs_counter_track *track); /* optional */
    /* Values of one device that hold from `start_ns` to `end_ns`. */
    void (*readings)(struct gs_timeline *timeline, uint64_t start_ns, uint64_t end_ns,
                     const struct gs_reading *readings, size_t count);
};

/* Starts a format's struct. Set `canvas` in its `begin`. */
struct gs_timeline {
    struct gs_encoder encoder;
    const struct gs_canvas *canvas;
    struct gs_drawn_process *process, *first_process, *processes;
    struct gs_id_map things;    /* a hash of what it is, to its address */
    struct gs_buffer addresses; /* of all things, to free them */
    struct gs_id_map owners;    /* the pids and tids that a process has kept */
    uint64_t spare_ids, events, devices;
    struct gs_buffer scratch, readings;
};

/* For a gs_format. */
void gs_timeline_encode(struct gs_encoder *encoder, enum gs_type type, const void *record);
void gs_timeline_finish(struct gs_encoder *encoder);
void gs_timeline_retract(struct gs_encoder *encoder, uint64_t losses);
void gs_timeline_release(struct gs_encoder *encoder);

/* Things (core/formats/things.c) */

enum gs_thing {
    GS_THING_PROCESS,
    GS_THING_ID,
    GS_THING_THREAD,
    GS_THING_DEVICE,
    GS_THING_QUEUE,
    GS_THING_QUEUE_HANDLE,
    GS_THING_COUNTER,
    GS_THING_COUNTER_TITLE,
    GS_THING_COUNTER_TRACK
};

/* The current process's thing with these two numbers, zeroed at first; NULL when out of memory. */
void *gs_timeline_thing(struct gs_timeline *timeline, enum gs_thing kind, uint64_t a, uint64_t b,
                        size_t size);
/* gs_id_map_at, failing the encoder when out of memory. */
uint64_t *gs_timeline_slot(struct gs_timeline *timeline, struct gs_id_map *map, uint64_t key);
/* A copy that outlives the record; NULL for a null or empty text. */
const struct gs_text *gs_timeline_keep(struct gs_timeline *timeline, const struct gs_text *text);
/* The same for what is in `scratch`, but never NULL. */
const struct gs_text *gs_timeline_keep_scratch(struct gs_timeline *timeline);
uint64_t gs_timeline_spare_id(struct gs_timeline *timeline);

void gs_timeline_enter_process(struct gs_timeline *timeline, const struct gs_process *record);
void gs_timeline_describe_process(struct gs_timeline *timeline);
/* These make what is new, and return NULL when out of memory. */
struct gs_drawn_thread *gs_timeline_thread(struct gs_timeline *timeline, uint64_t tid);
struct gs_drawn_device *gs_timeline_device(struct gs_timeline *timeline, uint64_t number);
struct gs_drawn_queue *gs_timeline_queue(struct gs_timeline *timeline, uint64_t device, uint64_t number,
                                         const struct gs_text *api);
void gs_timeline_name_queue(struct gs_timeline *timeline, struct gs_drawn_queue *queue,
                            const struct gs_text *name);

/* Rows (core/formats/rows.c) */

/* The track for a slice. */
uint64_t gs_row_place(struct gs_timeline *timeline, struct gs_row *row, uint64_t start_ns, uint64_t end_ns);
/* The track for instants, which cannot overlap. */
uint64_t gs_row_track(struct gs_timeline *timeline, struct gs_row *row);
/* Makes a track that exists the first lane. */
void gs_row_adopt(struct gs_timeline *timeline, struct gs_row *row, uint64_t track);
void gs_row_retitle(struct gs_timeline *timeline, struct gs_row *row);
/* Valid until `scratch` is next used. */
struct gs_text gs_row_name(struct gs_timeline *timeline, const struct gs_row *row);
void gs_row_free(struct gs_row *row);

/* Ends the slices that are not in `path`, begins those that are new, and stretches all over the interval. */
void gs_nest_cover(struct gs_timeline *timeline, struct gs_nest *nest, const struct gs_text *path,
                   uint64_t start_ns, uint64_t end_ns);
void gs_nest_close(struct gs_timeline *timeline, struct gs_nest *nest);
void gs_nest_free(struct gs_nest *nest);

/* Counter tracks (core/formats/counter_tracks.c) */

/* Whose values a track holds: a row of a queue, or with both null the whole device. */
struct gs_counter_owner {
    uint64_t device;
    const struct gs_drawn_queue *queue;
    const struct gs_row *row;
};

void gs_counter_tracks_describe(struct gs_timeline *timeline, const struct gs_counter_record *record);
/* Add the values of one owner and interval, then draw them. A track holds one value at a time, so a value
 * that starts before its last one ended is left out. */
void gs_counter_tracks_add(struct gs_timeline *timeline, const struct gs_counter_owner *owner,
                           const struct gs_text *name, struct gs_value value, uint64_t start_ns,
                           uint64_t end_ns);
void gs_counter_tracks_draw(struct gs_timeline *timeline, uint64_t start_ns, uint64_t end_ns);

#endif
