/* The path that every recorded command takes: a timestamp on either side, and an entry. */
#ifndef LAYER_STAMPS_H
#define LAYER_STAMPS_H

#include "layer/device.h"

/* Returns null if the command is not noted. Otherwise the caller records the command, and then calls
 * stamps_end_command. */
struct entry *stamps_begin_command(struct command_buffer *buffer, unsigned call);
void stamps_end_command(struct command_buffer *buffer, struct entry *entry);

/* Writes a timestamp and returns its number, or NO_STAMP if none can be written here. */
uint32_t stamps_write(struct command_buffer *buffer);
/* The same, but shared with the previous command where that is right. */
uint32_t stamps_write_start(struct command_buffer *buffer);
/* The same, and offered to the next command. */
uint32_t stamps_write_end(struct command_buffer *buffer);

/* Keeps what is recorded next out of the next command's time. */
static inline void stamps_separate(struct command_buffer *buffer)
{
    if (buffer->recording)
        buffer->shared_stamp = NO_STAMP;
}

/* Adds an entry that has only a value. Returns null if the buffer is not being noted, or out of memory. */
struct entry *stamps_note(struct command_buffer *buffer, enum entry_type type, uint64_t value);
/* The same for a container, which has no stamps yet. */
struct entry *stamps_add_container(struct command_buffer *buffer, enum container container,
                                   enum verdict verdict);

static inline void entry_set_size(struct entry *entry, uint8_t flag, uint32_t x, uint32_t y, uint32_t z)
{
    entry->flags |= flag;
    entry->size[0] = x;
    entry->size[1] = y;
    entry->size[2] = z;
}

static inline void entry_set_groups(struct entry *entry, uint32_t x, uint32_t y, uint32_t z)
{
    entry_set_size(entry, GS_HAS_GROUPS, x, y, z);
}

static inline void entry_set_global_size(struct entry *entry, uint32_t x, uint32_t y, uint32_t z)
{
    entry_set_size(entry, GS_HAS_GLOBAL_SIZE, x, y, z);
}

static inline void entry_set_bytes(struct entry *entry, uint64_t bytes)
{
    entry->flags |= GS_HAS_BYTES;
    entry->value = bytes;
}

/* Generated commands are dispatches, draws or ray traces, by their shader stages. */
void describe_generated(struct command_buffer *buffer, struct entry *entry,
                        const VkGeneratedCommandsInfoEXT *info);
void describe_generated_nv(struct command_buffer *buffer, struct entry *entry,
                           const VkGeneratedCommandsInfoNV *info);

#endif
