#include "core/mailbox.h"

#include <stdlib.h>

#include "core/hash_table.h"
#include "core/io.h"
#include "core/selection.h"
#include "core/session.h"

/* Letters wait here until the process does GPU work, which it may never do. */
#define BYTE_LIMIT ((size_t)8 << 20)

struct letter {
    struct letter *prev, *next;
    enum gs_type type;
    uint64_t record[]; /* followed by its texts, then by their bytes */
};

static struct {
    pthread_mutex_t lock;
    struct letter *letters;
    size_t bytes;
    _Atomic uint64_t lost[GS_LOSS_REASONS];
    atomic_bool said[GS_LOSS_REASONS];
} mailbox = {.lock = PTHREAD_MUTEX_INITIALIZER};

atomic_bool gs_mailbox_describes;

static const struct gs_text loss_reasons[GS_LOSS_REASONS] = {
    [GS_LOST_MEMORY] = GS_TEXT("out of memory"),
    [GS_LOST_BUFFER_LIMIT] = GS_TEXT("too many commands pending; raise GPUSTAMP_BUFFER_LIMIT"),
    [GS_LOST_HOST_RECORDS] = GS_TEXT("host records and object names that could not be kept"),
};

void gs_lose(enum gs_loss_reason reason, uint64_t count)
{
    if (!count)
        return;
    mailbox.lost[reason] += count;
    if (reason != GS_LOST_HOST_RECORDS && !atomic_exchange(&mailbox.said[reason], true))
        gs_say("dropping records: %s", loss_reasons[reason].bytes);
}

static struct letter *copy_letter(enum gs_type type, const void *record, size_t *size)
{
    const struct gs_schema *schema = &gs_schemas[type];
    const struct gs_text **texts = gs_record_texts(type, record);
    *size = sizeof(struct letter) + schema->size + schema->texts * sizeof(struct gs_text);
    for (unsigned i = 0; i < schema->texts; i++)
        *size += texts[i] ? texts[i]->length : 0;
    struct letter *letter = malloc(*size);
    if (!letter)
        return NULL;
    letter->type = type;
    struct gs_text *copies = mempcpy(letter->record, record, schema->size);
    char *bytes = (char *)(copies + schema->texts);
    for (unsigned i = 0; i < schema->texts; i++) {
        if (!texts[i])
            continue;
        copies[i] = (struct gs_text){bytes, texts[i]->length, texts[i]->plain, gs_text_hash(texts[i])};
        bytes = mempcpy(bytes, texts[i]->bytes, texts[i]->length);
        gs_record_texts(type, letter->record)[i] = &copies[i];
    }
    return letter;
}

void gs_post(enum gs_type type, const void *record)
{
    if (type == GS_HOST && !gs_window_admits_host_calls())
        return;
    size_t size;
    struct letter *letter = copy_letter(type, record, &size);
    pthread_mutex_lock(&mailbox.lock);
    /* Commands refer to devices and queues, so those get more room. */
    size_t limit = type == GS_DEVICE || type == GS_QUEUE ? 2 * BYTE_LIMIT : BYTE_LIMIT;
    bool kept = letter && mailbox.bytes < limit;
    if (kept) {
        mailbox.bytes += size;
        DL_APPEND(mailbox.letters, letter);
        if (type == GS_DEVICE || type == GS_QUEUE || type == GS_COUNTER)
            gs_mailbox_describes = true;
    }
    pthread_mutex_unlock(&mailbox.lock);
    if (!kept) {
        free(letter);
        gs_lose(GS_LOST_HOST_RECORDS, 1);
    }
}

void gs_post_host_call(const struct gs_text *api, const struct gs_text *call, const struct gs_text *name,
                       uint64_t start_ns)
{
    gs_post(GS_HOST,
            &(struct gs_host){gs_thread_id(), start_ns, gs_now_ns(), api, call, name ? name : call, NULL});
}

bool gs_mailbox_has_losses(void)
{
    return mailbox.lost[GS_LOST_MEMORY] || mailbox.lost[GS_LOST_BUFFER_LIMIT];
}

bool gs_loss_is_of_commands(const struct gs_loss *loss)
{
    return loss->reason != &loss_reasons[GS_LOST_HOST_RECORDS];
}

void gs_mailbox_drain(struct gs_sink *sink)
{
    pthread_mutex_lock(&mailbox.lock);
    struct letter *letters = mailbox.letters, *letter, *next;
    mailbox.letters = NULL;
    mailbox.bytes = 0;
    gs_mailbox_describes = false;
    pthread_mutex_unlock(&mailbox.lock);
    DL_FOREACH_SAFE (letters, letter, next) {
        sink->write(sink, letter->type, letter->record);
        free(letter);
    }
    for (int reason = 0; reason < GS_LOSS_REASONS; reason++) {
        struct gs_loss loss = {atomic_exchange(&mailbox.lost[reason], 0), &loss_reasons[reason]};
        if (loss.count)
            sink->write(sink, GS_LOSS, &loss);
    }
}

void gs_mailbox_forget(void)
{
    /* Kept reachable for the sake of leak checkers. */
    __attribute__((used, unused)) static struct letter *inherited;
    if (mailbox.letters)
        inherited = mailbox.letters;
    memset(&mailbox, 0, sizeof mailbox);
    pthread_mutex_init(&mailbox.lock, NULL);
}
