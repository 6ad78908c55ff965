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

void gs_mark(int mark, const char *label)
{
    if (!gs_marks_used)
        gs_marks_used = true;
    if (mark == GPUSTAMP_MARK_FRAME)
        frame++;
    struct thread_marks *own = mark == GPUSTAMP_MARK_PUSH || mark == GPUSTAMP_MARK_POP ? own_marks() : NULL;
    if (!own)
        return;
    if (mark == GPUSTAMP_MARK_PUSH)
        gs_labels_push(&own->labels, label ? label : "", label ? strnlen(label, GS_LABEL_LIMIT) : 0);
    else
        gs_labels_pop(&own->labels);
    gs_marks_release(own->current);
    own->current = NULL;
}

static struct gs_marks *snapshot(const struct gs_buffer *joined, uint64_t frame_now)
{
    struct gs_marks *marks = malloc(sizeof *marks + joined->length);
    if (!marks)
        return NULL;
    if (joined->length)
        memcpy(marks->bytes, joined->bytes, joined->length);
    marks->references = 1;
    marks->frame = frame_now;
    marks->labels = gs_text_view(marks->bytes, joined->length);
    return marks;
}

struct gs_marks *gs_marks_take_slow(void)
{
    struct thread_marks *own = own_marks();
    if (!own)
        return NULL;
    uint64_t frame_now = frame;
    if (!own->current || own->current->frame != frame_now) {
        gs_marks_release(own->current);
        own->current = snapshot(&own->labels.joined, frame_now);
    }
    if (own->current)
        own->current->references++;
    return own->current;
}
