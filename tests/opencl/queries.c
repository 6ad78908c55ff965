/* Questions whose answers could give the profiler away. */
#include "tests/opencl/scenario.h"

#include <stdatomic.h>
#include <unistd.h>

void scenario_platforms(const char *argument)
{
    (void)argument;
    cl_platform_id platforms[16];
    cl_uint count = 0;
    clGetPlatformIDs(SAMPLE_COUNT(platforms), platforms, &count);
    for (cl_uint i = 0; i < count && i < SAMPLE_COUNT(platforms); i++) {
        char name[256];
        SAMPLE_CHECK(clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL));
        printf("%s:", name);
        const char *functions[] = {"clEnqueueCommandBufferKHR", "clEnqueueMemcpyINTEL", "clNoSuchFunction",
                                   "clCreateCommandQueueWithPropertiesKHR"};
        for (uint32_t j = 0; j < SAMPLE_COUNT(functions); j++)
            printf(" %d", clGetExtensionFunctionAddressForPlatform(platforms[i], functions[j]) != NULL);
        printf("\n");
    }
}

static void print_profiling_status(cl_event event)
{
    cl_ulong ticks;
    printf("profiling %d\n",
           clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof ticks, &ticks, NULL));
}

static void print_queue(cl_command_queue queue)
{
    cl_queue_properties list[8] = {0};
    size_t size = 99;
    SAMPLE_CHECK(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof list[0], list, NULL));
    printf("properties %llu\n", (unsigned long long)list[0]);
    cl_int status = clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof list, list, &size);
    printf("list %d %zu:", status, size);
    for (size_t i = 0; status == CL_SUCCESS && i < size / sizeof list[0]; i++)
        printf(" %llu", (unsigned long long)list[i]);
    printf("\nshort %d\n", clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, 1, list, NULL));
}

static void examine(const struct fixture *fixture, cl_command_queue queue)
{
    cl_event event;
    print_queue(queue);
    run_kernel(queue, fixture->first, NULL, &event);
    SAMPLE_CHECK(clFinish(queue));
    print_profiling_status(event);
    SAMPLE_CHECK(clReleaseCommandQueue(queue));
    print_profiling_status(event);
    SAMPLE_CHECK(clReleaseEvent(event));
}

/* Six queues, each of which may take the address of the one before. */
void scenario_queue_queries(const char *argument)
{
    (void)argument;
    struct fixture fixture;
    fixture_init(&fixture, 0);
    examine(&fixture, fixture_queue(&fixture, 0));
    examine(&fixture, fixture_queue(&fixture, CL_QUEUE_PROFILING_ENABLE));
    const cl_queue_properties *lists[] = {
        NULL, (cl_queue_properties[]){CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0},
        (cl_queue_properties[]){0}, (cl_queue_properties[]){CL_QUEUE_PROPERTIES, 0, 0}};
    for (uint32_t i = 0; i < SAMPLE_COUNT(lists); i++) {
        cl_int status;
        cl_command_queue queue =
            clCreateCommandQueueWithProperties(fixture.cl.context, fixture.cl.device, lists[i], &status);
        SAMPLE_CHECK(status);
        examine(&fixture, queue);
    }
    print_profiling_status(fixture_gate(&fixture));
}

/* Drivers drop their own references a moment after a command ends, so each count is the least of several. */
#define PRINT_REFERENCES(query, object, name)                              \
    do {                                                                   \
        cl_uint least = CL_UINT_MAX, count;                                \
        for (int i = 0; i < 20; i++, usleep(5000)) {                       \
            SAMPLE_CHECK(query(object, name, sizeof count, &count, NULL)); \
            least = count < least ? count : least;                         \
        }                                                                  \
        printf(#name " %u\n", least);                                      \
    } while (0)

void scenario_references(const char *argument)
{
    (void)argument;
    struct fixture fixture;
    cl_event event;
    fixture_init(&fixture, 0);
    run_kernel(fixture.cl.queue, fixture.first, NULL, NULL);
    run_kernel(fixture.cl.queue, fixture.first, NULL, &event);
    SAMPLE_CHECK(clFlush(fixture.cl.queue));
    poll_event(event);
    PRINT_REFERENCES(clGetEventInfo, event, CL_EVENT_REFERENCE_COUNT);
    PRINT_REFERENCES(clGetCommandQueueInfo, fixture.cl.queue, CL_QUEUE_REFERENCE_COUNT);
    PRINT_REFERENCES(clGetContextInfo, fixture.cl.context, CL_CONTEXT_REFERENCE_COUNT);
}

void scenario_errors(const char *argument)
{
    (void)argument;
    struct fixture fixture;
    fixture_init(&fixture, 0);
    struct sample_cl *cl = &fixture.cl;
    const size_t one = 1, origin[3] = {0};
    cl_event event = NULL;
    cl_int status;

    printf("%d\n", clEnqueueNDRangeKernel(cl->queue, fixture.first, 9, NULL, &one, NULL, 0, NULL, &event));
    printf("%d\n", clEnqueueNDRangeKernel(cl->queue, fixture.first, 1, NULL, &one, &(size_t){1 << 30}, 0,
                                          NULL, NULL));
    printf("%d\n", clEnqueueReadBuffer(cl->queue, fixture.counter, CL_TRUE, 64, 4, &status, 0, NULL, NULL));
    printf("%d\n", clEnqueueReadBufferRect(cl->queue, fixture.counter, CL_TRUE, origin, origin, NULL, 0, 0, 0,
                                           0, &status, 0, NULL, NULL));
    printf("%p\n",
           clEnqueueMapBuffer(cl->queue, fixture.counter, CL_TRUE, CL_MAP_READ, 64, 4, 0, NULL, NULL, NULL));
    clEnqueueMapBuffer(cl->queue, NULL, CL_TRUE, CL_MAP_READ, 0, 4, 0, NULL, NULL, &status);
    printf("%d %d\n", status, event == NULL);
    clCreateCommandQueue(cl->context, NULL, 0, &status);
    printf("%d\n", status);
    clCreateCommandQueueWithProperties(cl->context, cl->device, (cl_queue_properties[]){0x7777, 1, 0},
                                       &status);
    printf("%d\n", status);
    clCreateKernel(fixture.program, "absent", &status);
    printf("%d\n", status);
    run_kernel(cl->queue, fixture.second, NULL, NULL);
    SAMPLE_CHECK(clFinish(cl->queue));
}

static void CL_CALLBACK note_destruction(cl_context context, void *destroyed)
{
    (void)context;
    *(atomic_bool *)destroyed = true;
}

/* The program never blocks, so only the releases can make the profiler let go of its events. */
void scenario_late_destructor(const char *argument)
{
    (void)argument;
    static atomic_bool destroyed;
    struct fixture fixture;
    cl_event event;
    fixture_init(&fixture, 0);
    SAMPLE_CHECK(clSetContextDestructorCallback(fixture.cl.context, note_destruction, &destroyed));
    for (int i = 0; i < 10; i++) {
        run_kernel(fixture.cl.queue, fixture.first, NULL, &event);
        SAMPLE_CHECK(clFlush(fixture.cl.queue));
        poll_event(event);
        SAMPLE_CHECK(clReleaseEvent(event));
    }
    fixture_release_code(&fixture);
    sample_cl_finish(&fixture.cl);
    printf("destroyed %d\n", (int)destroyed);
}

static cl_event fill(cl_command_queue queue, cl_mem buffer)
{
    cl_event event;
    SAMPLE_CHECK(clEnqueueFillBuffer(queue, buffer, "", 1, 0, 1, 0, NULL, &event));
    SAMPLE_CHECK(clFinish(queue));
    return event;
}

/* For the fake driver. */
void scenario_toggle_profiling(const char *argument)
{
    (void)argument;
    struct sample_cl cl;
    sample_cl_init(&cl, 0);
    for (cl_uint i = 0; i < 4; i++) {
        cl_command_queue_properties old = 99;
        cl_int status = clSetCommandQueueProperty(cl.queue, CL_QUEUE_PROFILING_ENABLE, i % 2, &old);
        printf("set %d %llu\n", status, (unsigned long long)old);
        print_queue(cl.queue);
        print_profiling_status(fill(cl.queue, NULL));
    }
}

/* For the fake driver: three fills, on a queue made by an extension's function if one is named. */
void scenario_fills(const char *function)
{
    struct sample_cl cl;
    sample_cl_init(&cl, 0);
    if (*function) {
        cl_int status;
        __typeof__(clCreateCommandQueueWithProperties) *create;
        void *address = clGetExtensionFunctionAddressForPlatform(cl.platform, function);
        memcpy(&create, &address, sizeof create);
        cl.queue = create(cl.context, cl.device, NULL, &status);
        SAMPLE_CHECK(status);
    }
    print_queue(cl.queue);
    for (int i = 0; i < 3; i++)
        print_profiling_status(fill(cl.queue, NULL));
}

/* For the fake driver. */
void scenario_device_queue(const char *argument)
{
    (void)argument;
    struct sample_cl cl;
    cl_int status;
    sample_cl_init(&cl, 0);
    const cl_queue_properties list[] = {CL_QUEUE_PROPERTIES,
                                        CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
    cl_command_queue queue = clCreateCommandQueueWithProperties(cl.context, cl.device, list, &status);
    SAMPLE_CHECK(status);
    print_queue(queue);
    fill(cl.queue, NULL);
}
