/* Transfers of images. */
#include "icd_shim/enqueue.h"

static uint64_t image_bytes(const struct gs_cl_enqueue *enqueue, cl_int status, cl_mem image,
                            const size_t *region)
{
    size_t pixel_bytes = 0;
    uint64_t pixels = gs_cl_region_volume(enqueue, status, region);
    if (pixels)
        enqueue->next->clGetImageInfo(image, CL_IMAGE_ELEMENT_SIZE, sizeof pixel_bytes, &pixel_bytes, NULL);
    return pixels * pixel_bytes;
}

cl_int CL_API_CALL gs_clEnqueueReadImage(cl_command_queue queue, cl_mem image, cl_bool blocking,
                                         const size_t *origin, const size_t *region, size_t row_pitch,
                                         size_t slice_pitch, void *host, cl_uint wait_count,
                                         const cl_event *waits, cl_event *event)
{
    GS_CL_CALL(clEnqueueReadImage, COPY, GS_HAS_BYTES);
    struct gs_cl_enqueue enqueue;
    gs_cl_enqueue_begin(&enqueue, &call, queue, NULL, event);
    cl_int status = enqueue.next->clEnqueueReadImage(queue, image, blocking, origin, region, row_pitch,
                                                     slice_pitch, host, wait_count, waits, enqueue.event);
    return gs_cl_enqueue_end(&enqueue, &call, status, image_bytes(&enqueue, status, image, region), blocking);
}

cl_int CL_API_CALL gs_clEnqueueWriteImage(cl_command_queue queue, cl_mem image, cl_bool blocking,
                                          const size_t *origin, const size_t *region, size_t row_pitch,
                                          size_t slice_pitch, const void *host, cl_uint wait_count,
                                          const cl_event *waits, cl_event *event)
{
    GS_CL_CALL(clEnqueueWriteImage, COPY, GS_HAS_BYTES);
    struct gs_cl_enqueue enqueue;
    gs_cl_enqueue_begin(&enqueue, &call, queue, NULL, event);
    cl_int status = enqueue.next->clEnqueueWriteImage(queue, image, blocking, origin, region, row_pitch,
                                                      slice_pitch, host, wait_count, waits, enqueue.event);
    return gs_cl_enqueue_end(&enqueue, &call, status, image_bytes(&enqueue, status, image, region), blocking);
}

cl_int CL_API_CALL gs_clEnqueueCopyImage(cl_command_queue queue, cl_mem from, cl_mem to,
                                         const size_t *from_origin, const size_t *to_origin,
                                         const size_t *region, cl_uint wait_count, const cl_event *waits,
                                         cl_event *event)
{
    GS_CL_CALL(clEnqueueCopyImage, COPY, GS_HAS_BYTES);
    struct gs_cl_enqueue enqueue;
    gs_cl_enqueue_begin(&enqueue, &call, queue, NULL, event);
    cl_int status = enqueue.next->clEnqueueCopyImage(queue, from, to, from_origin, to_origin, region,
                                                     wait_count, waits, enqueue.event);
    return gs_cl_enqueue_end(&enqueue, &call, status, image_bytes(&enqueue, status, from, region), CL_FALSE);
}

cl_int CL_API_CALL gs_clEnqueueFillImage(cl_command_queue queue, cl_mem image, const void *color,
                                         const size_t *origin, const size_t *region, cl_uint wait_count,
                                         const cl_event *waits, cl_event *event)
{
    GS_CL_CALL(clEnqueueFillImage, FILL, GS_HAS_BYTES);
    struct gs_cl_enqueue enqueue;
    gs_cl_enqueue_begin(&enqueue, &call, queue, NULL, event);
    cl_int status = enqueue.next->clEnqueueFillImage(queue, image, color, origin, region, wait_count, waits,
                                                     enqueue.event);
    return gs_cl_enqueue_end(&enqueue, &call, status, image_bytes(&enqueue, status, image, region), CL_FALSE);
}

cl_int CL_API_CALL gs_clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem image, cl_mem buffer,
                                                 const size_t *origin, const size_t *region, size_t offset,
                                                 cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    GS_CL_CALL(clEnqueueCopyImageToBuffer, COPY, GS_HAS_BYTES);
    struct gs_cl_enqueue enqueue;
    gs_cl_enqueue_begin(&enqueue, &call, queue, NULL, event);
    cl_int status = enqueue.next->clEnqueueCopyImageToBuffer(queue, image, buffer, origin, region, offset,
                                                             wait_count, waits, enqueue.event);
    return gs_cl_enqueue_end(&enqueue, &call, status, image_bytes(&enqueue, status, image, region), CL_FALSE);
}

cl_int CL_API_CALL gs_clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem buffer, cl_mem image,
                                                 size_t offset, const size_t *origin, const size_t *region,
                                                 cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    GS_CL_CALL(clEnqueueCopyBufferToImage, COPY, GS_HAS_BYTES);
    struct gs_cl_enqueue enqueue;
    gs_cl_enqueue_begin(&enqueue, &call, queue, NULL, event);
    cl_int status = enqueue.next->clEnqueueCopyBufferToImage(queue, buffer, image, offset, origin, region,
                                                             wait_count, waits, enqueue.event);
    return gs_cl_enqueue_end(&enqueue, &call, status, image_bytes(&enqueue, status, image, region), CL_FALSE);
}

void *CL_API_CALL gs_clEnqueueMapImage(cl_command_queue queue, cl_mem image, cl_bool blocking,
                                       cl_map_flags flags, const size_t *origin, const size_t *region,
                                       size_t *row_pitch, size_t *slice_pitch, cl_uint wait_count,
                                       const cl_event *waits, cl_event *event, cl_int *status_out)
{
    GS_CL_CALL(clEnqueueMapImage, MAP, GS_HAS_BYTES);
    struct gs_cl_enqueue enqueue;
    gs_cl_enqueue_begin(&enqueue, &call, queue, NULL, event);
    cl_int status;
    void *mapped = enqueue.next->clEnqueueMapImage(queue, image, blocking, flags, origin, region, row_pitch,
                                                   slice_pitch, wait_count, waits, enqueue.event, &status);
    gs_cl_set_status(status_out, gs_cl_enqueue_end(&enqueue, &call, status,
                                                   image_bytes(&enqueue, status, image, region), blocking));
    return mapped;
}
