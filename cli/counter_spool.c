/* The file starts with an offset for each position, which heads a list with an entry for each run. */
#include "cli/counter_spool.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Followed by the values. */
struct entry {
    uint64_t next;
    const struct gs_text *names; /* interned */
    uint64_t values_length;
};

static bool check(struct gs_counter_spool *spool, bool succeeded, int error)
{
    if (!succeeded && !spool->error)
        spool->error = error;
    return !spool->error;
}

static bool read_at(struct gs_counter_spool *spool, uint64_t offset, void *bytes, size_t size)
{
    ssize_t count = pread(spool->fd, bytes, size, (off_t)offset);
    return check(spool, count == (ssize_t)size, count < 0 ? errno : EIO);
}

static bool write_at(struct gs_counter_spool *spool, uint64_t offset, const void *bytes, size_t size)
{
    ssize_t count = pwrite(spool->fd, bytes, size, (off_t)offset);
    return check(spool, count == (ssize_t)size, count < 0 ? errno : ENOSPC);
}

void gs_counter_spool_init(struct gs_counter_spool *spool, int fd, uint64_t positions)
{
    *spool = (struct gs_counter_spool){.fd = fd, .end = positions * sizeof(uint64_t)};
    /* With O_APPEND, pwrite would ignore its offset. */
    if (fcntl(fd, F_SETFL, 0) != 0 || ftruncate(fd, (off_t)spool->end) != 0)
        spool->error = errno;
}

void gs_counter_spool_put(struct gs_counter_spool *spool, uint64_t position, const struct gs_command *command)
{
    const struct gs_text *names = command->counter_names, *values = command->counter_values;
    if (!names || !values)
        return;
    struct entry entry = {0, gs_intern(names->bytes, names->length), values->length};
    uint64_t head = position * sizeof head;
    if (check(spool, entry.names, ENOMEM) && read_at(spool, head, &entry.next, sizeof entry.next) &&
        write_at(spool, spool->end, &entry, sizeof entry) &&
        write_at(spool, spool->end + sizeof entry, values->bytes, values->length) &&
        write_at(spool, head, &spool->end, sizeof spool->end))
        spool->end += sizeof entry + values->length;
}

static void add_missing(struct gs_counter_spool *spool, const struct gs_command *command)
{
    for (struct gs_counter_cursor cursor = GS_COUNTERS_OF(command); gs_counter_next(&cursor);) {
        uint64_t *seen = gs_id_map_at(&spool->merged_names, cursor.name.hash);
        if (seen && !(*seen)++)
            gs_counter_values_add(&spool->merged, &cursor.name, cursor.value);
        check(spool, seen && !spool->merged.names.failed && !spool->merged.values.failed, ENOMEM);
    }
}

void gs_counter_spool_merge(struct gs_counter_spool *spool, uint64_t position, struct gs_command *command)
{
    struct entry entry = {0};
    if (!read_at(spool, position * sizeof entry.next, &entry.next, sizeof entry.next) || !entry.next)
        return;
    gs_counter_values_clear(&spool->merged);
    gs_id_map_clear(&spool->merged_names);
    add_missing(spool, command);
    for (uint64_t at = entry.next; at && read_at(spool, at, &entry, sizeof entry); at = entry.next) {
        struct gs_text values = {.bytes = gs_buffer_reserve(&spool->values, entry.values_length),
                                 .length = (uint32_t)entry.values_length};
        if (check(spool, values.bytes, ENOMEM) &&
            read_at(spool, at + sizeof entry, spool->values.bytes, values.length))
            add_missing(spool, &(struct gs_command){.counter_names = entry.names, .counter_values = &values});
    }
    GS_COUNTER_VALUES_ATTACH(&spool->merged, command);
}

void gs_counter_spool_free(struct gs_counter_spool *spool)
{
    gs_buffer_free(&spool->values);
    gs_id_map_free(&spool->merged_names);
    gs_counter_values_free(&spool->merged);
}
