/* The settings' effect on recording: which commands get a query, and what is noted beside them. With default
 * settings none of this runs.
 *
 * A label from outside the command buffer can still bring a command in, and only the worker sees those. So a
 * command that matches no `include` pattern goes without a query only once each pattern has turned out to
 * mean something else: a name, or a label that a primary opens and closes itself. */
#ifndef LAYER_CHOICE_H
#define LAYER_CHOICE_H

#include "core/labels.h"
#include "core/selection.h"
#include "layer/tables.h"

struct command_buffer;
struct code;

/* Vulkan guarantees 128 bytes of push constants, and most devices stop at 256. */
#define PUSH_BYTES 256

struct pushed {
    uint64_t written; /* a bit for each four bytes */
    uint8_t bytes[PUSH_BYTES];
};

/* A command buffer's state for all this. */
struct choice {
    bool window_is_over;
    bool inside_pass;
    unsigned depth;                             /* of the labels that the buffer itself has open */
    struct gs_match labels[GS_LABEL_DEPTH + 1]; /* of those up to each depth */
    uint64_t own_includes[GS_LABEL_DEPTH + 1];
    struct pushed pushed[BIND_NONE];
    const struct pushed *noted; /* what the last ENTRY_ARGS holds, if that is still so */
};

/* Whether the settings ask for any of this. */
bool choice_is_needed(void);
/* Returns false when out of memory. */
bool choice_begin(struct command_buffer *buffer);
void choice_end(struct command_buffer *buffer);

enum verdict {
    VERDICT_TIME,
    VERDICT_NOTE, /* no query, but an entry, in case an outer label brings it in */
    VERDICT_SKIP
};

enum verdict choice_of_command(struct command_buffer *buffer, const struct call *call,
                               const struct code *code);
enum verdict choice_of_pass(struct command_buffer *buffer, const struct gs_text *name, bool resuming);
/* Before the driver sees a secondary that has work. */
void choice_note_work(struct command_buffer *buffer, bool resuming);

void choice_push_label(struct command_buffer *buffer, const char *label, size_t length);
void choice_pop_label(struct command_buffer *buffer);

/* The match of a name that commands can have. */
struct gs_match choice_match_name(const struct gs_text *name);
/* For the worker, when these patterns have matched a label from outside the command buffer. */
void choice_expect_outer_labels(uint64_t includes);

#endif
