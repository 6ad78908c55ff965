/* The records of a trace.
 *
 * Each type is a list of numbers followed by a list of texts, so one table drives the native encoder, its
 * decoder and the plain exports. A field's position is its identity in stored traces: only ever append.
 * A null text is absent. Texts are valid only while the record is being passed on. */
#ifndef GS_RECORD_H
#define GS_RECORD_H

#include "config/kinds.h"
#include "core/text.h"

/* clang-format off */

/* Fields that change with every command come first, up to end_ns, where their mask bits share one byte. */
#define GS_COMMAND_NUMBERS(X)                                                                       \
    X(start_ns) X(duration_ns) X(submit_ns) X(submit)                                               \
    X(queued_ns) X(submitted_ns) /* OpenCL's QUEUED and SUBMIT */                                   \
    X(end_ns)                                                                                       \
    X(groups_x) X(groups_y) X(groups_z) X(bytes) X(flags) X(kind) X(command_buffer)                 \
    X(group_size_x) X(group_size_y) X(group_size_z) /* 0 when unknown */                            \
    X(global_size_x) X(global_size_y) X(global_size_z)                                              \
    X(frame) X(tid) X(device) X(queue) X(render_pass) X(framebuffer) X(subpass)                     \
    X(complete_ns) /* OpenCL's COMPLETE, where child kernels ran past the end */                    \
    X(local_memory_bytes) X(private_memory_bytes) X(max_group_size) X(preferred_group_multiple)   \
    X(submit_call_ns) /* how long the call that submitted it took; 0 when unknown */
#define GS_COMMAND_TEXTS(X)                                                                         \
    X(name) X(call) X(variant) X(code_hash) X(labels) X(args) X(unmeasured) X(api)                  \
    X(counter_names) X(counter_values) /* written and read through core/counter_values.h */

/* A call that held the program for GS_SLOW_CALL_NS or more. */
#define GS_SLOW_CALL_NS 50000
#define GS_HOST_NUMBERS(X) X(tid) X(start_ns) X(end_ns)
#define GS_HOST_TEXTS(X) X(api) X(call) X(name) X(code_hash)

/* `id` is unique, whereas pids recur and hosts share them. Adding wall_offset_ns to a time gives
 * CLOCK_REALTIME. `selection` lists the settings that left work out. `counter_runs` is how many runs,
 * of one pass each, gave the counters; 0 where passes rotate. Adding boot_offset_ns gives CLOCK_BOOTTIME.
 * The processes of one launch of a program share `run`; it is 0 without the launcher. Those of one boot
 * share `boot_id`. `shift_ns` is what merging has added to the times, and taken from the offsets. */
#define GS_PROCESS_NUMBERS(X) X(pid) X(id) X(wall_offset_ns) X(counter_runs) X(boot_offset_ns) X(run) X(shift_ns)
#define GS_PROCESS_TEXTS(X) X(program) X(host) X(rank) X(selection) X(boot_id)

/* `mode` is "isolate" where barriers were added. `counter_passes` is 0 when counters are off. While
 * sampling, a process's devices with equal `hardware` are one, and share the samples of either. */
#define GS_DEVICE_NUMBERS(X) X(device) X(vendor_id) X(counter_passes)
#define GS_DEVICE_TEXTS(X) X(api) X(name) X(driver) X(application) X(engine) X(mode) X(hardware)

#define GS_QUEUE_NUMBERS(X) X(device) X(queue) X(family) X(handle)
#define GS_QUEUE_TEXTS(X) X(api) X(name)

/* The program named a command buffer, render pass, framebuffer or queue. */
#define GS_OBJECT_NUMBERS(X) X(device) X(handle) X(time_ns)
#define GS_OBJECT_TEXTS(X) X(object_type) X(name)

/* Records that were dropped. */
#define GS_LOSS_NUMBERS(X) X(count)
#define GS_LOSS_TEXTS(X) X(reason)

/* The process reached a normal exit. */
#define GS_END_NUMBERS(X) X(time_ns)
#define GS_END_TEXTS(X)

/* A counter that was chosen on a device. `scope` is "command", "render_pass" or "command_buffer" or, for
 * one that is sampled, "process" or "device". */
#define GS_COUNTER_NUMBERS(X) X(device) X(pass)
#define GS_COUNTER_TEXTS(X) X(name) X(unit) X(scope) X(description)

/* What one source counted over an interval: amounts are sums within it, and levels are means. */
#define GS_SAMPLE_NUMBERS(X) X(start_ns) X(end_ns) X(device)
#define GS_SAMPLE_TEXTS(X) X(source) X(counter_names) X(counter_values)

/* clang-format on */

/* The constant, the struct, and the name in exports. */
#define GS_RECORD_TYPES(X)                \
    X(COMMAND, command, "command")        \
    X(HOST, host, "host")                 \
    X(PROCESS, process, "process")        \
    X(DEVICE, device, "device")           \
    X(QUEUE, queue, "queue")              \
    X(OBJECT, object, "object")           \
    X(LOSS, loss, "loss")                 \
    X(END, end, "end")                    \
    X(COUNTER, counter_record, "counter") \
    X(SAMPLE, sample, "sample")

#define GS_TYPE_CONSTANT(TYPE, type, name) GS_##TYPE,
enum gs_type {
    GS_RECORD_TYPES(GS_TYPE_CONSTANT) GS_TYPE_COUNT
};

#define GS_NUMBER_FIELD(name) uint64_t name;
#define GS_TEXT_FIELD(name) const struct gs_text *name;
#define GS_RECORD_STRUCT(TYPE, type, name)                                    \
    struct gs_##type {                                                        \
        GS_##TYPE##_NUMBERS(GS_NUMBER_FIELD) GS_##TYPE##_TEXTS(GS_TEXT_FIELD) \
    };
GS_RECORD_TYPES(GS_RECORD_STRUCT)

#define GS_RECORD_MEMBER(TYPE, type, name) struct gs_##type type;
union gs_record {
    GS_RECORD_TYPES(GS_RECORD_MEMBER)
};

/* A command's flags. GS_HAS_ marks fields for which 0 is a value. */
enum {
    GS_HAS_GROUPS = 1 << 0,
    GS_HAS_GLOBAL_SIZE = 1 << 1,
    GS_HAS_BYTES = 1 << 2,
    GS_HAS_FRAME = 1 << 3,
    GS_HAS_SUBPASS = 1 << 4,
    GS_HAS_RESOURCES = 1 << 5, /* the memory sizes and work-group limits */
    GS_UNNAMED = 1 << 6,       /* the name is only a stage and a hash */
    GS_STANDS_IN = 1 << 7,     /* a container whose contents could not be timed, so totals count it */
};

/* A command's labels are one text: each label, outermost first, followed by a NUL. This is the one that
 * starts `at` bytes in. */
static inline struct gs_text gs_label_at(const struct gs_text *labels, size_t at)
{
    const char *bytes = labels->bytes + at;
    return (struct gs_text){.bytes = bytes, .length = (uint32_t)strnlen(bytes, labels->length - at)};
}

struct gs_schema {
    const char *name;
    unsigned numbers, texts;
    size_t size;
    const char *const *fields; /* the numbers' names, then the texts' */
};

extern const struct gs_schema gs_schemas[GS_TYPE_COUNT];
extern const struct gs_text gs_api_vulkan, gs_api_opencl;

/* "other" for a kind that a later release added. */
const char *gs_kind_name(uint64_t kind);

/* Interns the record's texts, so that it outlives the call that passed it on. False when out of memory. */
bool gs_record_keep(enum gs_type type, void *record);

static inline bool gs_is_container(uint64_t kind)
{
    return kind == GS_KIND_RENDER_PASS || kind == GS_KIND_BATCH;
}

/* Whether totals count the command's time. */
static inline bool gs_is_counted(const struct gs_command *command)
{
    return !gs_is_container(command->kind) || command->flags & GS_STANDS_IN;
}

static inline const struct gs_text *gs_command_name(const struct gs_command *command)
{
    return command->name ? command->name : command->call;
}

static inline uint64_t *gs_record_numbers(const void *record)
{
    return (uint64_t *)record;
}

static inline const struct gs_text **gs_record_texts(enum gs_type type, const void *record)
{
    return (const struct gs_text **)(gs_record_numbers(record) + gs_schemas[type].numbers);
}

#endif
