/* The text of /proc/PID/fdinfo/FD for a DRM client, as the kernel's Documentation/gpu/drm-usage-stats.rst
 * specifies it. */
#ifndef GS_FDINFO_PARSER_H
#define GS_FDINFO_PARSER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GS_FDINFO_NAME_BYTES 40
#define GS_FDINFO_PART_LIMIT 32

enum gs_fdinfo_key {
    GS_FDINFO_BUSY_NS,
    GS_FDINFO_CYCLES,
    GS_FDINFO_TOTAL_CYCLES,
    GS_FDINFO_CAPACITY,
    GS_FDINFO_MAX_HZ,
    GS_FDINFO_CURRENT_HZ,
    GS_FDINFO_RESIDENT_BYTES,
    GS_FDINFO_TOTAL_BYTES,
    GS_FDINFO_KEYS
};

/* An engine or a memory region. */
struct gs_fdinfo_part {
    char name[GS_FDINFO_NAME_BYTES];
    unsigned given; /* a bit for each key */
    uint64_t values[GS_FDINFO_KEYS];
};

struct gs_fdinfo {
    char driver[GS_FDINFO_NAME_BYTES], pci_address[GS_FDINFO_NAME_BYTES];
    uint64_t client_id; /* 0 if there is none */
    unsigned part_count;
    struct gs_fdinfo_part parts[GS_FDINFO_PART_LIMIT];
};

/* Returns whether the text names a DRM driver. It needs no NUL and may hold any bytes. A line that is
 * unknown, malformed, past a limit or without its newline is skipped. */
bool gs_fdinfo_parse(const char *text, size_t length, struct gs_fdinfo *info);

/* Adds the part if it is new. Null if there is no room. */
struct gs_fdinfo_part *gs_fdinfo_part(struct gs_fdinfo *info, const char name[GS_FDINFO_NAME_BYTES]);

static inline bool gs_fdinfo_has(const struct gs_fdinfo_part *part, enum gs_fdinfo_key key)
{
    return part->given >> key & 1;
}

#endif
