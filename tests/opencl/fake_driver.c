/* An OpenCL driver with what PoCL lacks: a constant table with empty slots, clSetCommandQueueProperty, a
 * timer, queues from extensions, and faults, which FAKE_OPENCL names. Its one command is a fill that takes
 * 1000 ns. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/clock.h"
#include "icd_shim/opencl.h"
#include "tests/opencl/answer.h"

/* Its clock is a day ahead of the host's. */
#define OFFSET_NS (UINT64_C(86400000) * GS_MS)
#define DURATION_NS 1000
#define QUEUE_DELAY_NS (2 * GS_MS)

struct object {
    const cl_icd_dispatch *table;
    struct object *queue;
    cl_command_queue_properties properties;
    cl_ulong queued_ticks;
};

static const cl_icd_dispatch table;
/* The platform, the device and the context. */
static struct object root = {.table = &table};

static bool fault(const char *name)
{
    const char *chosen = getenv("FAKE_OPENCL");
    return chosen && strcmp(chosen, name) == 0;
}

/* Objects last as long as the process. */
static void *create(struct object object)
{
    static struct object objects[64];
    static _Atomic size_t count;
    struct object *created = &objects[count++];
    *created = object;
    created->table = &table;
    return created;
}

#define ANSWER_TEXT(text) answer(text, sizeof(text), size, value, size_out)

static cl_int list_root(void *handles, cl_uint *count)
{
    if (count)
        *count = 1;
    return answer(&(void *){&root}, sizeof(void *), sizeof(void *), handles, NULL);
}

static cl_int get_platforms(cl_uint capacity, cl_platform_id *platforms, cl_uint *count)
{
    return list_root(capacity ? platforms : NULL, count);
}

/* A copy in a folder fake-NAME has NAME as its platform's name and suffix. */
static cl_int answer_name(size_t size, void *value, size_t *size_out)
{
    Dl_info library;
    char name[16] = "FAKE";
    const char *folder = dladdr(&root, &library) ? strstr(library.dli_fname, "/fake-") : NULL;
    if (folder)
        sscanf(folder, "/fake-%15[^/]", name);
    return answer(name, strlen(name) + 1, size, value, size_out);
}

static cl_int get_platform_info(cl_platform_id platform, cl_uint name, size_t size, void *value,
                                size_t *size_out)
{
    (void)platform;
    switch (name) {
    case CL_PLATFORM_VERSION:
        return fault("old") ? ANSWER_TEXT("OpenCL 2.0 fake") : ANSWER_TEXT("OpenCL 3.0 fake");
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_ICD_SUFFIX_KHR:
        return answer_name(size, value, size_out);
    case CL_PLATFORM_EXTENSIONS:
        return ANSWER_TEXT("cl_khr_icd");
    case CL_PLATFORM_HOST_TIMER_RESOLUTION:
        return ANSWER(cl_ulong, 1);
    default:
        return ANSWER_TEXT("FAKE");
    }
}

static cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint capacity,
                          cl_device_id *devices, cl_uint *count)
{
    (void)platform, (void)type;
    return list_root(capacity ? devices : NULL, count);
}

static cl_int get_device_info(cl_device_id device, cl_uint name, size_t size, void *value, size_t *size_out)
{
    (void)device;
    if (name == CL_DEVICE_PLATFORM)
        return ANSWER(void *, &root);
    return name == CL_DEVICE_NAME ? ANSWER_TEXT("fake") : CL_INVALID_VALUE;
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *devices,
                                 void (*notify)(const char *, const void *, size_t, void *), void *data,
                                 cl_int *status)
{
    (void)properties, (void)count, (void)devices, (void)notify, (void)data;
    *status = CL_SUCCESS;
    return (cl_context)&root;
}

static cl_command_queue create_queue(cl_context context, cl_device_id device,
                                     cl_command_queue_properties properties, cl_int *status)
{
    (void)context, (void)device;
    *status = fault("no_profiling") && properties ? CL_INVALID_QUEUE_PROPERTIES : CL_SUCCESS;
    return *status ? NULL : create((struct object){.properties = properties});
}

static cl_command_queue create_queue_with_list(cl_context context, cl_device_id device,
                                               const cl_queue_properties *list, cl_int *status)
{
    return create_queue(context, device, list && list[0] ? list[1] : 0, status);
}

static cl_int get_queue_info(cl_command_queue queue, cl_uint name, size_t size, void *value, size_t *size_out)
{
    if (name == CL_QUEUE_DEVICE || name == CL_QUEUE_CONTEXT)
        return ANSWER(void *, &root);
    return name == CL_QUEUE_PROPERTIES ? ANSWER(cl_ulong, ((struct object *)queue)->properties)
                                       : CL_INVALID_VALUE;
}

static cl_int set_queue_property(cl_command_queue handle, cl_command_queue_properties properties,
                                 cl_bool enable, cl_command_queue_properties *old)
{
    struct object *queue = (struct object *)handle;
    if (fault("fixed_properties"))
        return CL_INVALID_OPERATION;
    if (old)
        *old = queue->properties;
    queue->properties = enable ? queue->properties | properties : queue->properties & ~properties;
    return CL_SUCCESS;
}

static cl_int queue_succeeds(cl_command_queue queue)
{
    return queue ? CL_SUCCESS : CL_INVALID_COMMAND_QUEUE;
}

static cl_int event_succeeds(cl_event event)
{
    return event ? CL_SUCCESS : CL_INVALID_EVENT;
}

/* QUEUED comes late, as an estimate of the clock cannot know. */
static cl_int fill(cl_command_queue handle, cl_mem buffer, const void *pattern, size_t pattern_size,
                   size_t offset, size_t size, cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    (void)buffer, (void)pattern, (void)pattern_size, (void)offset, (void)size, (void)wait_count, (void)waits;
    struct object *queue = (struct object *)handle;
    const struct timespec delay = {0, QUEUE_DELAY_NS};
    nanosleep(&delay, NULL);
    if (event)
        *event = create((struct object){NULL, queue, queue->properties, gs_now_ns() + OFFSET_NS});
    nanosleep(&delay, NULL);
    return CL_SUCCESS;
}

static cl_int share(cl_command_queue queue, cl_uint count, const cl_mem *objects, cl_uint wait_count,
                    const cl_event *waits, cl_event *event)
{
    (void)count, (void)objects;
    return fill(queue, NULL, NULL, 0, 0, 0, wait_count, waits, event);
}

static cl_int get_event_info(cl_event event, cl_uint name, size_t size, void *value, size_t *size_out)
{
    return name == CL_EVENT_COMMAND_QUEUE ? ANSWER(void *, ((struct object *)event)->queue)
                                          : ANSWER(cl_int, CL_COMPLETE);
}

static cl_int get_profiling_info(cl_event handle, cl_uint name, size_t size, void *value, size_t *size_out)
{
    const struct object *event = (struct object *)handle;
    cl_ulong step = name - CL_PROFILING_COMMAND_QUEUED;
    if (fault("placeholders"))
        return ANSWER(cl_ulong, step);
    if (!(event->properties & CL_QUEUE_PROFILING_ENABLE))
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    if (fault("no_queued") && name < CL_PROFILING_COMMAND_START)
        return ANSWER(cl_ulong, 0);
    return ANSWER(cl_ulong, event->queued_ticks + (fault("reversed") ? 3 - step : step) * DURATION_NS);
}

/* The driver's host clock is not the profiler's either. */
static cl_int get_host_timer(cl_device_id device, cl_ulong *host_ns)
{
    (void)device;
    if (fault("old"))
        abort();
    *host_ns = gs_now_ns() + 5000 * GS_MS;
    return CL_SUCCESS;
}

static cl_int get_timers(cl_device_id device, cl_ulong *ticks, cl_ulong *host_ns)
{
    get_host_timer(device, host_ns);
    *ticks = *host_ns - 5000 * GS_MS + (fault("foreign_timer") ? 0 : OFFSET_NS);
    return CL_SUCCESS;
}

static void *get_function(const char *name)
{
    if (strcmp(name, "clIcdGetPlatformIDsKHR") == 0)
        return GS_CL_CAST(void *, get_platforms);
    if (strcmp(name, "clGetPlatformInfo") == 0)
        return GS_CL_CAST(void *, get_platform_info);
    if (strcmp(name, "clCreateCommandQueueWithPropertiesKHR") == 0 || strcmp(name, "clCreateQueueFAKE") == 0)
        return GS_CL_CAST(void *, create_queue_with_list);
    return NULL;
}

static void *get_platform_function(cl_platform_id platform, const char *name)
{
    (void)platform;
    return get_function(name);
}

__attribute__((visibility("default"))) void *clGetExtensionFunctionAddress(const char *name)
{
    return get_function(name);
}

static const cl_icd_dispatch table = {
    .clGetPlatformInfo = get_platform_info,
    .clGetDeviceIDs = get_devices,
    .clGetDeviceInfo = get_device_info,
    .clCreateContext = create_context,
    .clCreateCommandQueue = create_queue,
    .clCreateCommandQueueWithProperties = create_queue_with_list,
    .clGetCommandQueueInfo = get_queue_info,
    .clSetCommandQueueProperty = set_queue_property,
    .clReleaseCommandQueue = queue_succeeds,
    .clFinish = queue_succeeds,
    .clEnqueueFillBuffer = fill,
    .clEnqueueAcquireGLObjects = share,
    .clEnqueueReleaseGLObjects = share,
    .clGetEventInfo = get_event_info,
    .clGetEventProfilingInfo = get_profiling_info,
    .clRetainEvent = event_succeeds,
    .clReleaseEvent = event_succeeds,
    .clGetExtensionFunctionAddressForPlatform = get_platform_function,
    .clGetDeviceAndHostTimer = get_timers,
    .clGetHostTimer = get_host_timer,
};
