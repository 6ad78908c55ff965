/* Which devices' draws have no times of their own. */
#ifndef GS_TILING_H
#define GS_TILING_H

#include "core/record.h"

static inline bool gs_device_name_starts(const struct gs_device *device, const char *prefix)
{
    return device->name && strncmp(device->name->bytes, prefix, strlen(prefix)) == 0;
}

/* These run a render pass tile by tile, so the draws in it take turns. Two have Mesa's vendor id, not their
 * own. */
static inline bool gs_is_tile_based(const struct gs_device *device)
{
    enum {
        IMAGINATION = 0x1010,
        APPLE = 0x106b,
        ARM = 0x13b5,
        BROADCOM = 0x14e4,
        QUALCOMM = 0x5143
    };
    uint64_t id = device->vendor_id;
    return id == IMAGINATION || id == APPLE || id == ARM || id == BROADCOM || id == QUALCOMM ||
           gs_device_name_starts(device, "Apple ") || gs_device_name_starts(device, "llvmpipe");
}

#endif
