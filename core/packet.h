/* Timestamp packets. A command has one, or one for each view that the driver stamped under multiview. */
#ifndef GS_PACKET_H
#define GS_PACKET_H

#include "core/buffer.h"
#include "core/clock.h"
#include "core/record.h"

#define GS_PACKET_LIMIT 32

struct gs_packet {
    uint64_t global_start, global_end;   /* host nanoseconds */
    uint64_t context_start, context_end; /* the device's raw ticks */
};

/* Returns false when the ticks are out of order or outside the placed interval. */
static inline bool gs_packet_place(struct gs_packet *packet, const struct gs_placement *placement,
                                   uint64_t start_ticks, uint64_t end_ticks)
{
    uint64_t end = gs_placement_offset(placement, end_ticks);
    if (gs_placement_offset(placement, start_ticks) > end || end > placement->span_ticks)
        return false;
    *packet = (struct gs_packet){gs_placement_host_ns(placement, start_ticks),
                                 gs_placement_host_ns(placement, end_ticks), start_ticks, end_ticks};
    return true;
}

/* The earliest start and the latest end of one or more packets. Ticks wrap, so host times decide. */
static inline struct gs_packet gs_packets_resolve(const struct gs_packet *packets, unsigned count)
{
    struct gs_packet whole = packets[0];
    for (unsigned i = 1; i < count; i++) {
        if (packets[i].global_start < whole.global_start) {
            whole.global_start = packets[i].global_start;
            whole.context_start = packets[i].context_start;
        }
        if (packets[i].global_end > whole.global_end) {
            whole.global_end = packets[i].global_end;
            whole.context_end = packets[i].context_end;
        }
    }
    return whole;
}

/* Sets a command's start, end and duration. */
static inline void gs_command_set_times(struct gs_command *command, const struct gs_placement *placement,
                                        const struct gs_packet *packets, unsigned count)
{
    struct gs_packet whole = gs_packets_resolve(packets, count);
    command->start_ns = whole.global_start;
    command->end_ns = whole.global_end;
    /* Rounding positions, not differences, makes the durations of adjacent commands add up exactly. */
    command->duration_ns =
        gs_ticks_to_ns(gs_placement_offset(placement, whole.context_end), placement->period_ns) -
        gs_ticks_to_ns(gs_placement_offset(placement, whole.context_start), placement->period_ns);
}

/* One line a packet, in the format of Intel's compute runtime. `index` counts a submission's timed commands.
 */
void gs_packets_print(struct gs_buffer *out, unsigned index, const struct gs_packet *packets, unsigned count);

#endif
