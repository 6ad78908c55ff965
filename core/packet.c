#include "core/packet.h"

#include <inttypes.h>

void gs_packets_print(struct gs_buffer *out, unsigned index, const struct gs_packet *packets, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        gs_buffer_printf(out,
                         "Timestamp %u, packet %u: global start: %" PRIu64 ", global end: %" PRIu64
                         ", context start: %" PRIu64 ", context end: %" PRIu64 "\n",
                         index, i, packets[i].global_start, packets[i].global_end, packets[i].context_start,
                         packets[i].context_end);
    }
}
