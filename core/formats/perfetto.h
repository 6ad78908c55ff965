/* Perfetto's protobuf trace: what its files share. The file is one sequence of packets. */
#ifndef GS_PERFETTO_H
#define GS_PERFETTO_H

#include "core/formats/protobuf.h"
#include "core/formats/timeline.h"
#include "perfetto.pb.h"

struct gs_perfetto {
    struct gs_timeline timeline;
    /* From the first process. They keep this file's ids apart from those of a file that it is joined to. */
    uint64_t sequence, id_base;
    uint64_t boot_offset_ns;
    uint64_t iids;
    struct gs_id_map names, contexts;
    struct gs_id_map handles; /* to the device that keeps the handle */
    uint64_t stages[GS_KIND_COUNT];
};

/* A packet and the one message in it. */
struct gs_packet_frame {
    size_t packet, message;
};

/* `time_ns` is null for a packet without a time. */
struct gs_packet_frame gs_perfetto_open(struct gs_perfetto *perfetto, uint32_t field,
                                        const uint64_t *time_ns);
void gs_perfetto_close(struct gs_perfetto *perfetto, struct gs_packet_frame frame);

/* perfetto_stages.c */
void gs_perfetto_work(struct gs_timeline *timeline, const struct gs_work *work);
void gs_perfetto_object(struct gs_timeline *timeline, const struct gs_object *object);

/* perfetto_arguments.c: a repeated field of named strings. */
struct gs_pairs {
    struct gs_buffer *out;
    uint32_t field, name_field, value_field;
};

/* For every role up to `last`. */
void gs_pairs_arguments(const struct gs_pairs *pairs, const struct gs_command *command, uint64_t pid,
                        enum gs_role last);

#endif
