#include "core/marks.h"

#include <gpustamp/markers.h>
#include <pthread.h>

#include "core/labels.h"

struct thread_marks {
    struct gs_labels labels;
    struct gs_marks *current; /* null once the labels have changed */
};

atomic_bool gs_marks_used;

static _Atomic uint64_t frame;
static pthread_key_t key;
static bool has_key;

void gs_marks_release(struct gs_marks *marks)
{
    if (marks && --marks->references == 0)
        free(marks);
}

static void free_thread_marks(void *state)
{
    struct thread_marks *own = state;
    gs_marks_release(own->current);
    gs_labels_free(&own->labels);
    free(own);
}

static void create_key(void)
{
    has_key = pthread_key_create(&key, free_thread_marks) == 0;
}

static struct thread_marks *own_marks(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_key);
    struct thread_marks *own = has_key ? pthread_getspecific(key) : NULL;
    if (own || !has_key)
        return own;
    own = calloc(1, sizeof *own);
    if (own && pthread_setspecific(key, own) != 0) {
        free(own);
        return NULL;
    }
    return own;
}

static void note_use(void)
{
    if (!gs_marks_used)
        gs_marks_used = true;
}

uint64_t gs_frames_advance(uint64_t count)
{
    if (!count)
        return frame;
    note_use();
    return atomic_fetch_add(&frame, count);
}

void gs_frames_note_label(const char *label, size_t length)
{
    gs_frames_advance(gs_match_text(label, length).flags & GS_MATCH_STARTS_FRAME ? 1 : 0);
}

void gs_mark(int mark, const char *label)
{
    note_use();
    gs_frames_advance(mark == GPUSTAMP_MARK_FRAME);
    struct thread_marks *own = mark == GPUSTAMP_MARK_PUSH || mark == GPUSTAMP_MARK_POP ? own_marks() : NULL;
    if (!own)
        return;
    if (mark == GPUSTAMP_MARK_PUSH) {
        label = label ? label : "";
        size_t length = strnlen(label, GS_LABEL_LIMIT);
        gs_frames_note_label(label, length);
        gs_labels_push(&own->labels, label, length);
    } else {
        gs_labels_pop(&own->labels);
    }
    gs_marks_release(own->current);
    own->current = NULL;
}

static struct gs_text copy_text(char *to, const char *bytes, size_t length)
{
    return gs_text_view(length ? memcpy(to, bytes, length) : to, length);
}

static struct gs_marks *create(uint64_t frame_now, const char *labels, size_t labels_length, const char *args,
                               size_t args_length)
{
    struct gs_marks *marks = malloc(sizeof *marks + labels_length + args_length);
    if (!marks)
        return NULL;
    marks->references = 1;
    marks->frame = frame_now;
    marks->labels = copy_text(marks->bytes, labels, labels_length);
    marks->args = copy_text(marks->bytes + labels_length, args, args_length);
    marks->match = gs_match_labels(&marks->labels);
    return marks;
}

struct gs_marks *gs_marks_with_args(struct gs_marks *marks, const char *bytes, size_t length)
{
    struct gs_marks *both = marks ? create(marks->frame, marks->bytes, marks->labels.length, bytes, length)
                                  : create(0, NULL, 0, bytes, length);
    if (!both)
        return marks;
    gs_marks_release(marks);
    return both;
}

struct gs_marks *gs_marks_take_slow(void)
{
    struct thread_marks *own = own_marks();
    if (!own)
        return NULL;
    uint64_t frame_now = frame;
    if (!own->current || own->current->frame != frame_now) {
        gs_marks_release(own->current);
        own->current = create(frame_now, own->labels.joined.bytes, own->labels.joined.length, NULL, 0);
    }
    if (own->current)
        own->current->references++;
    return own->current;
}
