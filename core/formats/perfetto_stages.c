/* Measured commands as GPU render stages, and what those refer to. */
#include "core/formats/perfetto.h"

/* A name or handle is forgotten with all the others when there are this many, which bounds the memory. */
#define MEMORY_LIMIT ((size_t)1 << 18)
/* The mask takes a word for every 64 subpasses before this one. */
#define SUBPASS_LIMIT 65536

static uint64_t *remembered(struct gs_perfetto *perfetto, struct gs_id_map *map, uint64_t key)
{
    if (map->count >= MEMORY_LIMIT)
        gs_id_map_clear(map);
    return gs_timeline_slot(&perfetto->timeline, map, key);
}

static uint64_t intern_specification(struct gs_perfetto *perfetto, const struct gs_text *name,
                                     const struct gs_text *description, pf_Specification_Category category)
{
    struct gs_buffer *out = &perfetto->timeline.encoder.bytes;
    struct gs_packet_frame frame = gs_perfetto_open(perfetto, pf_Packet_interned_data_tag, NULL);
    size_t start = gs_pb_open(out, pf_Interned_gpu_specifications_tag);
    gs_pb_number(out, pf_Specification_iid_tag, ++perfetto->iids);
    gs_pb_text(out, pf_Specification_name_tag, name);
    gs_pb_text(out, pf_Specification_description_tag, description);
    gs_pb_number(out, pf_Specification_category_tag, category);
    gs_pb_close(out, start);
    gs_perfetto_close(perfetto, frame);
    return perfetto->iids;
}

static uint64_t stage_iid(struct gs_perfetto *perfetto, uint64_t kind)
{
    static const struct {
        struct gs_text description;
        pf_Specification_Category category;
    } stages[GS_KIND_COUNT] = {
        [GS_KIND_OTHER] = {GS_TEXT("Other work"), pf_Specification_Category_OTHER},
        [GS_KIND_DISPATCH] = {GS_TEXT("A compute dispatch or a kernel"), pf_Specification_Category_COMPUTE},
        [GS_KIND_DRAW] = {GS_TEXT("A draw call"), pf_Specification_Category_GRAPHICS},
        [GS_KIND_TRACE_RAYS] = {GS_TEXT("Ray tracing"), pf_Specification_Category_GRAPHICS},
        [GS_KIND_COPY] = {GS_TEXT("A copy"), pf_Specification_Category_OTHER},
        [GS_KIND_FILL] = {GS_TEXT("A fill or a clear"), pf_Specification_Category_OTHER},
        [GS_KIND_MAP] = {GS_TEXT("Mapping or unmapping memory"), pf_Specification_Category_OTHER},
        [GS_KIND_RENDER_PASS] = {GS_TEXT("A whole render pass"), pf_Specification_Category_GRAPHICS},
        [GS_KIND_BATCH] = {GS_TEXT("A whole command buffer or submission"), pf_Specification_Category_OTHER},
    };
    kind = kind < GS_KIND_COUNT ? kind : GS_KIND_OTHER;
    if (!perfetto->stages[kind]) {
        struct gs_text name = gs_text_of(gs_kind_name(kind));
        perfetto->stages[kind] =
            intern_specification(perfetto, &name, &stages[kind].description, stages[kind].category);
    }
    return perfetto->stages[kind];
}

/* GPU tracks stand outside their process, so the name says whose it is. */
static uint64_t queue_iid(struct gs_perfetto *perfetto, const struct gs_work *work)
{
    static const struct gs_text unknown = GS_TEXT("A GPU queue");
    struct gs_timeline *timeline = &perfetto->timeline;
    if (work->row->stage_queue)
        return work->row->stage_queue;
    const struct gs_text *owner = timeline->process->title, *device = work->queue->device->name;
    gs_row_name(timeline, work->row);
    gs_buffer_puts(&timeline->scratch, ", ");
    gs_buffer_append(&timeline->scratch, owner->bytes, owner->length);
    if (timeline->process->id == timeline->process->record.pid) {
        gs_buffer_puts(&timeline->scratch, " ");
        gs_buffer_decimal(&timeline->scratch, timeline->process->id);
    }
    struct gs_text name = gs_text_in(&timeline->scratch, &timeline->encoder.bytes);
    work->row->stage_queue =
        intern_specification(perfetto, &name, device ? device : &unknown, pf_Specification_Category_OTHER);
    return work->row->stage_queue;
}

/* One for each API of a process. */
static uint64_t context_iid(struct gs_perfetto *perfetto, const struct gs_drawn_queue *queue)
{
    struct gs_buffer *out = &perfetto->timeline.encoder.bytes;
    uint64_t pid = perfetto->timeline.process->id, iid = pid * 2 + queue->is_opencl;
    uint64_t *known = remembered(perfetto, &perfetto->contexts, iid);
    if (!known || (*known)++)
        return iid;
    struct gs_packet_frame frame = gs_perfetto_open(perfetto, pf_Packet_interned_data_tag, NULL);
    size_t start = gs_pb_open(out, pf_Interned_graphics_contexts_tag);
    gs_pb_number(out, pf_Context_iid_tag, iid);
    gs_pb_number(out, pf_Context_pid_tag, pid);
    gs_pb_number(out, pf_Context_api_tag, queue->is_opencl ? pf_Context_Api_OPEN_CL : pf_Context_Api_VULKAN);
    gs_pb_close(out, start);
    gs_perfetto_close(perfetto, frame);
    return iid;
}

static void put_name(struct gs_buffer *out, uint32_t field, uint64_t iid, const struct gs_text *name)
{
    size_t start = gs_pb_open(out, field);
    gs_pb_number(out, pf_Name_iid_tag, iid);
    gs_pb_text(out, pf_Name_name_tag, name);
    gs_pb_close(out, start);
}

/* It stands for both the event's name and the kernel. */
static uint64_t name_iid(struct gs_perfetto *perfetto, const struct gs_text *name)
{
    struct gs_buffer *out = &perfetto->timeline.encoder.bytes;
    uint64_t *iid = remembered(perfetto, &perfetto->names, gs_text_hash(name));
    if (!iid || *iid)
        return iid ? *iid : 0;
    *iid = ++perfetto->iids;
    struct gs_packet_frame frame = gs_perfetto_open(perfetto, pf_Packet_interned_data_tag, NULL);
    put_name(out, pf_Interned_event_names_tag, *iid, name);
    put_name(out, pf_Interned_compute_kernels_tag, *iid, name);
    gs_perfetto_close(perfetto, frame);
    return *iid;
}

/* Perfetto finds a debug name by the handle alone, so only the first device to use a handle keeps it. */
static uint64_t shown_handle(struct gs_perfetto *perfetto, const struct gs_drawn_device *device,
                             uint64_t handle)
{
    uint64_t *owner = handle ? remembered(perfetto, &perfetto->handles, handle) : NULL;
    if (owner && !*owner)
        *owner = (uintptr_t)device;
    if (!owner || *owner == (uintptr_t)device)
        return handle;
    uint64_t key[] = {device->index, handle};
    return gs_hash(key, sizeof key);
}

void gs_perfetto_object(struct gs_timeline *timeline, const struct gs_object *object)
{
    struct gs_perfetto *perfetto = (struct gs_perfetto *)timeline;
    struct gs_buffer *out = &timeline->encoder.bytes;
    const struct gs_drawn_device *device = gs_timeline_device(timeline, object->device);
    uint64_t type = gs_text_is(object->object_type, "command_buffer") ? pf_ObjectName_Type_COMMAND_BUFFER
                    : gs_text_is(object->object_type, "render_pass")  ? pf_ObjectName_Type_RENDER_PASS
                    : gs_text_is(object->object_type, "framebuffer")  ? pf_ObjectName_Type_FRAMEBUFFER
                                                                      : 0;
    if (!device || !type || !object->handle)
        return;
    struct gs_packet_frame frame =
        gs_perfetto_open(perfetto, pf_Packet_vulkan_api_event_tag, &object->time_ns);
    size_t start = gs_pb_open(out, pf_VulkanEvent_object_name_tag);
    gs_pb_number(out, pf_ObjectName_pid_tag, timeline->process->id);
    gs_pb_number(out, pf_ObjectName_object_type_tag, type);
    gs_pb_number(out, pf_ObjectName_object_tag, shown_handle(perfetto, device, object->handle));
    gs_pb_text(out, pf_ObjectName_name_tag, object->name);
    gs_pb_close(out, start);
    gs_perfetto_close(perfetto, frame);
}

/* These return whether the field holds the record's own value. */

static bool put_handle(struct gs_perfetto *perfetto, const struct gs_work *work, uint32_t field,
                       uint64_t handle)
{
    uint64_t shown = shown_handle(perfetto, work->queue->device, handle);
    if (shown)
        gs_pb_number(&perfetto->timeline.encoder.bytes, field, shown);
    return shown == handle;
}

static bool put_size(struct gs_buffer *out, uint32_t field, struct gs_size size)
{
    if ((size.axes[0] | size.axes[1] | size.axes[2]) > UINT32_MAX)
        return false;
    size_t start = gs_pb_open(out, field);
    gs_pb_number(out, pf_Size_x_tag, size.axes[0]);
    gs_pb_number(out, pf_Size_y_tag, size.axes[1]);
    gs_pb_number(out, pf_Size_z_tag, size.axes[2]);
    gs_pb_close(out, start);
    return true;
}

static bool put_launch(struct gs_buffer *out, const struct gs_command *command)
{
    if (!GS_FLAG(HAS_GROUPS) && !command->group_size_x)
        return true;
    size_t start = gs_pb_open(out, pf_Stage_launch_tag);
    bool exact = !GS_FLAG(HAS_GROUPS) || put_size(out, pf_Launch_grid_size_tag, GS_SIZE(groups));
    exact &= !command->group_size_x || put_size(out, pf_Launch_workgroup_size_tag, GS_SIZE(group_size));
    gs_pb_close(out, start);
    return exact;
}

static bool put_subpass(struct gs_buffer *out, const struct gs_command *command)
{
    if (!GS_FLAG(HAS_SUBPASS) || command->subpass >= SUBPASS_LIMIT)
        return !GS_FLAG(HAS_SUBPASS);
    for (uint64_t word = 0; word < command->subpass / 64; word++)
        gs_pb_number(out, pf_Stage_render_subpass_index_mask_tag, 0);
    gs_pb_number(out, pf_Stage_render_subpass_index_mask_tag, (uint64_t)1 << command->subpass % 64);
    return true;
}

/* Where one of Perfetto's fields cannot hold the record's value, the extra data repeats them all. */
static void put_arguments(struct gs_perfetto *perfetto, const struct gs_work *work)
{
    struct gs_buffer *out = &perfetto->timeline.encoder.bytes;
    const struct gs_command *command = work->command;
    gs_pb_number(out, pf_Stage_submission_id_tag, (uint32_t)command->submit);
    bool exact = command->submit <= UINT32_MAX;
    exact &= put_launch(out, command);
    exact &= put_subpass(out, command);
    exact &= put_handle(perfetto, work, pf_Stage_command_buffer_handle_tag, command->command_buffer);
    exact &= put_handle(perfetto, work, pf_Stage_render_pass_handle_tag, command->render_pass);
    exact &= put_handle(perfetto, work, pf_Stage_render_target_handle_tag, command->framebuffer);
    struct gs_pairs extra = {out, pf_Stage_extra_data_tag, pf_Extra_name_tag, pf_Extra_value_tag};
    gs_pairs_arguments(&extra, command, 0, exact ? GS_DETAIL : GS_STAGE_FIELD);
}

void gs_perfetto_work(struct gs_timeline *timeline, const struct gs_work *work)
{
    struct gs_perfetto *perfetto = (struct gs_perfetto *)timeline;
    struct gs_buffer *out = &timeline->encoder.bytes;
    const struct gs_command *command = work->command;
    uint64_t queue = queue_iid(perfetto, work), stage = stage_iid(perfetto, command->kind);
    uint64_t context = context_iid(perfetto, work->queue), name = name_iid(perfetto, work->name);
    struct gs_packet_frame frame =
        gs_perfetto_open(perfetto, pf_Packet_gpu_render_stage_event_tag, &command->start_ns);
    gs_pb_number(out, pf_Stage_event_id_tag, perfetto->id_base + work->event);
    gs_pb_number(out, pf_Stage_duration_tag, work->end_ns - command->start_ns);
    gs_pb_number(out, pf_Stage_gpu_id_tag, work->queue->device->index);
    gs_pb_number(out, pf_Stage_hw_queue_iid_tag, queue);
    gs_pb_number(out, pf_Stage_stage_iid_tag, stage);
    gs_pb_number(out, pf_Stage_context_tag, context);
    gs_pb_number(out, pf_Stage_name_iid_tag, name);
    if (command->kind == GS_KIND_DISPATCH)
        gs_pb_number(out, pf_Stage_kernel_iid_tag, name);
    put_arguments(perfetto, work);
    gs_perfetto_close(perfetto, frame);
}
