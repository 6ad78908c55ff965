#include "icd_shim/device.h"

#include <stdlib.h>

#include "core/io.h"
#include "core/printer.h"
#include "core/sampler/sampler.h"
#include "icd_shim/identify.h"
#include "icd_shim/queue.h"

struct gs_cl_device *_Atomic gs_cl_devices;

static pthread_mutex_t publish_lock = PTHREAD_MUTEX_INITIALIZER;

static bool sample_clock(void *context, struct gs_clock_sample *sample)
{
    struct gs_cl_device *device = context;
    cl_ulong device_ticks, paired_ns, later_ns;
    /* The first call may be slow, and the driver's host clock may be any. So the quick second one is
     * bracketed, and carries the pair over to our clock. */
    device->has_timer = !device->next->clGetDeviceAndHostTimer(device->handle, &device_ticks, &paired_ns);
    uint64_t before_ns = gs_now_ns();
    device->has_timer = device->has_timer && !device->next->clGetHostTimer(device->handle, &later_ns);
    uint64_t deviation_ns = gs_now_ns() - before_ns;
    if (device->has_timer)
        *sample = (struct gs_clock_sample){device_ticks + (later_ns - paired_ns),
                                           before_ns + deviation_ns / 2, deviation_ns};
    return device->has_timer;
}

void gs_cl_device_calibrate(struct gs_cl_device *device, uint64_t now_ns)
{
    if (device->has_timer)
        gs_clock_calibrate(&device->clock, sample_clock, device, now_ns);
}

static bool poll_queues(struct gs_source *source)
{
    bool busy = false;
    uint64_t now_ns = gs_now_ns();
    for (struct gs_cl_queue *queue = GS_CONTAINER(source, struct gs_cl_device, source)->queues; queue;
         queue = queue->older)
        busy |= gs_cl_queue_poll(queue, now_ns, gs_session_exiting());
    return busy;
}

static void abandon_queues(struct gs_source *source, const struct gs_text *reason)
{
    for (struct gs_cl_queue *queue = GS_CONTAINER(source, struct gs_cl_device, source)->queues; queue;
         queue = queue->older)
        gs_cl_queue_abandon(queue, reason);
}

static cl_device_id root_of(const struct gs_cl_next *next, cl_device_id handle)
{
    cl_device_id parent = NULL;
    while (!next->clGetDeviceInfo(handle, CL_DEVICE_PARENT_DEVICE, sizeof parent, &parent, NULL) && parent &&
           parent != handle)
        handle = parent;
    return handle;
}

static struct gs_cl_device *find_live(cl_device_id handle)
{
    struct gs_cl_device *device = gs_cl_devices;
    while (device && (device->handle != handle || !gs_source_live(&device->source)))
        device = device->older;
    return device;
}

static const struct gs_text *device_text(const struct gs_cl_device *device, cl_device_info name)
{
    char text[GS_NAME_LIMIT] = "";
    device->next->clGetDeviceInfo(device->handle, name, sizeof text - 1, text, NULL);
    return gs_intern_name(text);
}

static struct gs_device describe(struct gs_cl_device *device)
{
    const struct gs_cl_next *next = device->next;
    cl_uint vendor_id = 0;
    cl_platform_id platform = NULL;
    cl_ulong resolution_ns = 0;
    next->clGetDeviceInfo(device->handle, CL_DEVICE_VENDOR_ID, sizeof vendor_id, &vendor_id, NULL);
    next->clGetDeviceInfo(device->handle, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL);
    /* Some drivers abort in the timer calls that they lack. */
    next->clGetPlatformInfo(platform, CL_PLATFORM_HOST_TIMER_RESOLUTION, sizeof resolution_ns, &resolution_ns,
                            NULL);
    device->has_timer = resolution_ns && next->clGetDeviceAndHostTimer && next->clGetHostTimer;
    /* PoCL's event for a command buffer is a marker after its last command. */
    char platform_name[GS_NAME_LIMIT] = "";
    next->clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof platform_name - 1, platform_name, NULL);
    device->times_command_buffers = strcmp(platform_name, "Portable Computing Language") != 0;
    return (struct gs_device){.vendor_id = vendor_id,
                              .api = &gs_api_opencl,
                              .name = device_text(device, CL_DEVICE_NAME),
                              .driver = device_text(device, CL_DRIVER_VERSION)};
}

/* Returns the device that another thread published first, if one did. */
static struct gs_cl_device *publish(struct gs_cl_device *device)
{
    pthread_mutex_lock(&publish_lock);
    struct gs_cl_device *first = find_live(device->handle);
    if (!first) {
        device->chooses = gs_selection.filters || gs_selection.windowed || gs_printing.submissions;
        device->records_args = gs_settings()->args;
        device->record.device = gs_next_device_number();
        if (gs_settings()->sample) {
            struct gs_identity identity = gs_cl_identify(device->handle, device->next->clGetDeviceInfo);
            gs_sampler_attach(&device->record, &identity);
        }
        gs_post(GS_DEVICE, &device->record);
        device->older = gs_cl_devices;
        gs_cl_devices = first = device;
    }
    pthread_mutex_unlock(&publish_lock);
    return first;
}

static struct gs_cl_device *create(const struct gs_cl_next *next, cl_device_id handle)
{
    struct gs_cl_device *device = malloc(sizeof *device);
    if (!device) {
        GS_SAY_ONCE("out of memory; not profiling an OpenCL device");
        return NULL;
    }
    *device = (struct gs_cl_device){
        .source = {.poll = poll_queues, .abandon = abandon_queues}, .next = next, .handle = handle};
    gs_clock_init(&device->clock, 1, 64);
    device->record = describe(device);
    struct gs_cl_device *first = gs_session_add(&device->source) ? publish(device) : NULL;
    if (first == device)
        return device;
    /* Inside a poll the source cannot be removed, and stays behind without queues. */
    gs_session_remove(&device->source, &gs_pending_at_exit);
    if (!gs_source_live(&device->source))
        free(device);
    return first;
}

struct gs_cl_device *gs_cl_device_get(const struct gs_cl_next *next, cl_device_id handle)
{
    handle = root_of(next, handle);
    struct gs_cl_device *device = find_live(handle);
    return device ? device : create(next, handle);
}
