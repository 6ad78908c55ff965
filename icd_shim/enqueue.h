/* What every enqueue hook does around its call to the driver. */
#ifndef GS_CL_ENQUEUE_H
#define GS_CL_ENQUEUE_H

#include "icd_shim/queue.h"

/* Declares `call` in a hook. */
#define GS_CL_CALL(function, kind, flags) \
    static const struct gs_cl_call call = {GS_TEXT(#function), GS_KIND_##kind, flags}

struct gs_cl_enqueue {
    const struct gs_cl_next *next;
    cl_event *event;           /* to pass to the driver */
    struct gs_cl_queue *queue; /* null when the call is only forwarded */
    cl_event own_event;
    uint64_t submit_ns;
    struct gs_cl_queue *left_out_of; /* the queue, where the settings do not choose the command */
};

/* The command, as the entry has it. */
struct gs_cl_work {
    const struct gs_cl_kernel *kernel;
    cl_kernel handle;
    uint64_t size[3];
    uint32_t group_size[3];
};

/* Applies the settings that choose and print. Returns whether to record the command. `kernel` may be null. */
bool gs_cl_enqueue_admit(struct gs_cl_queue *queue, const struct gs_cl_call *call, cl_command_queue handle,
                         cl_kernel kernel);

__attribute__((always_inline)) static inline void gs_cl_enqueue_begin(struct gs_cl_enqueue *enqueue,
                                                                      const struct gs_cl_call *call,
                                                                      cl_command_queue handle,
                                                                      cl_kernel kernel, cl_event *event)
{
    struct gs_cl_queue *queue = gs_cl_queue_find(handle);
    if (!queue)
        queue = gs_cl_queue_adopt(handle);
    if (!queue || !gs_source_live(&queue->device->source))
        *enqueue = (struct gs_cl_enqueue){.next = gs_cl_next(handle), .event = event};
    else if (queue->device->chooses && !gs_cl_enqueue_admit(queue, call, handle, kernel))
        *enqueue = (struct gs_cl_enqueue){queue->device->next, event, NULL, NULL, gs_now_ns(), queue};
    else
        *enqueue = (struct gs_cl_enqueue){
            queue->device->next, event ? event : &enqueue->own_event, queue, NULL, gs_now_ns(), NULL};
}

/* Only then are the call's arguments known to be valid. */
static inline bool gs_cl_enqueue_counts(const struct gs_cl_enqueue *enqueue, cl_int status)
{
    return status == CL_SUCCESS && enqueue->queue;
}

/* For an enqueue that counts. */
void gs_cl_enqueue_record(const struct gs_cl_enqueue *enqueue, const struct gs_cl_call *call,
                          const struct gs_cl_work *work);

/* Ends any enqueue but a kernel's, and returns the status. */
cl_int gs_cl_enqueue_end(const struct gs_cl_enqueue *enqueue, const struct gs_cl_call *call, cl_int status,
                         uint64_t bytes, cl_bool blocking);

/* For calls that return their status through a pointer, which may be null. */
static inline void gs_cl_set_status(cl_int *status_out, cl_int status)
{
    if (status_out)
        *status_out = status;
}

/* Posts a host record if the call was slow. */
void gs_cl_host_call(const struct gs_text *call, uint64_t start_ns);

/* The region is read only if the enqueue counts. */
static inline uint64_t gs_cl_region_volume(const struct gs_cl_enqueue *enqueue, cl_int status,
                                           const size_t *region)
{
    return gs_cl_enqueue_counts(enqueue, status) ? (uint64_t)region[0] * region[1] * region[2] : 0;
}

#endif
