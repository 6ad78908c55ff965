/* Each kind of command, with sizes that tell them apart. */
#include "tests/opencl/scenario.h"

#include <CL/cl_ext.h>
#include <CL/cl_gl.h>

/* For each kernel: the host's time before, END minus START, and the host's time after. */
void scenario_own_timing(const char *argument)
{
    (void)argument;
    struct fixture fixture;
    fixture_init(&fixture, CL_QUEUE_PROFILING_ENABLE);
    for (size_t size = 1; size <= 20000; size += 199) {
        cl_event event;
        cl_ulong start, end;
        unsigned long long before_ns = sample_clock_ns(CLOCK_MONOTONIC);
        SAMPLE_CHECK(clEnqueueNDRangeKernel(fixture.cl.queue, fixture.first, 1, NULL, &size, &(size_t){1}, 0,
                                            NULL, &event));
        SAMPLE_CHECK(clWaitForEvents(1, &event));
        unsigned long long after_ns = sample_clock_ns(CLOCK_MONOTONIC);
        SAMPLE_CHECK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL));
        SAMPLE_CHECK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
        SAMPLE_CHECK(clReleaseEvent(event));
        printf("%llu %llu %llu\n", before_ns, (unsigned long long)(end - start), after_ns);
    }
}

static unsigned char host[1024];
static const size_t origin[3];

static void print_bytes(const unsigned char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        printf("%02x", bytes[i]);
    printf("\n");
}

static void open_for_transfers(struct sample_cl *cl)
{
    sample_cl_init(cl, 0);
    for (size_t i = 0; i < sizeof host; i++)
        host[i] = (unsigned char)(i * 7);
}

void scenario_transfers(const char *argument)
{
    (void)argument;
    struct sample_cl cl;
    cl_int status;
    open_for_transfers(&cl);
    cl_mem a = sample_cl_buffer(&cl, sizeof host), b = sample_cl_buffer(&cl, sizeof host);
    const size_t inside[3] = {1, 2, 0};
    SAMPLE_CHECK(clEnqueueWriteBuffer(cl.queue, a, CL_TRUE, 0, 1024, host, 0, NULL, NULL));
    SAMPLE_CHECK(clEnqueueFillBuffer(cl.queue, b, "ab", 2, 0, 512, 0, NULL, NULL));
    SAMPLE_CHECK(clEnqueueCopyBuffer(cl.queue, a, b, 3, 5, 100, 0, NULL, NULL));
    SAMPLE_CHECK(clEnqueueWriteBufferRect(cl.queue, b, CL_TRUE, inside, origin, (size_t[]){2, 3, 4}, 8, 64, 4,
                                          16, host, 0, NULL, NULL));
    SAMPLE_CHECK(clEnqueueCopyBufferRect(cl.queue, a, b, origin, inside, (size_t[]){3, 3, 2}, 8, 64, 16, 128,
                                         0, NULL, NULL));
    SAMPLE_CHECK(clEnqueueReadBufferRect(cl.queue, b, CL_FALSE, origin, inside, (size_t[]){5, 2, 2}, 8, 64,
                                         16, 128, host, 0, NULL, NULL));
    SAMPLE_CHECK(clEnqueueMigrateMemObjects(cl.queue, 1, &b, 0, 0, NULL, NULL));
    void *mapped = clEnqueueMapBuffer(cl.queue, b, CL_TRUE, CL_MAP_READ, 16, 48, 0, NULL, NULL, &status);
    SAMPLE_CHECK(status);
    print_bytes(mapped, 48);
    SAMPLE_CHECK(clEnqueueUnmapMemObject(cl.queue, b, mapped, 0, NULL, NULL));
    SAMPLE_CHECK(clEnqueueReadBuffer(cl.queue, b, CL_TRUE, 4, 300, host + 512, 0, NULL, NULL));
    print_bytes(host, sizeof host);
}

static cl_mem create_image(const struct sample_cl *cl)
{
    cl_int status;
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 8, .image_height = 8};
    cl_mem image =
        clCreateImage(cl->context, 0, &(cl_image_format){CL_RGBA, CL_UNSIGNED_INT8}, &shape, NULL, &status);
    if (status != CL_SUCCESS)
        sample_unsupported("images");
    return image;
}

void scenario_images(const char *argument)
{
    (void)argument;
    struct sample_cl cl;
    cl_int status;
    size_t pitch;
    open_for_transfers(&cl);
    cl_mem a = create_image(&cl), b = create_image(&cl), buffer = sample_cl_buffer(&cl, sizeof host);
    const size_t whole[3] = {8, 8, 1}, inside[3] = {1, 2, 0};
    SAMPLE_CHECK(clEnqueueWriteImage(cl.queue, a, CL_TRUE, origin, whole, 0, 0, host, 0, NULL, NULL));
    SAMPLE_CHECK(clEnqueueFillImage(cl.queue, b, (cl_uint[]){1, 2, 3, 4}, origin, whole, 0, NULL, NULL));
    SAMPLE_CHECK(clEnqueueCopyImage(cl.queue, a, b, origin, inside, (size_t[]){2, 3, 1}, 0, NULL, NULL));
    SAMPLE_CHECK(
        clEnqueueCopyImageToBuffer(cl.queue, a, buffer, inside, (size_t[]){4, 4, 1}, 0, 0, NULL, NULL));
    SAMPLE_CHECK(
        clEnqueueCopyBufferToImage(cl.queue, buffer, b, 4, origin, (size_t[]){5, 1, 1}, 0, NULL, NULL));
    void *mapped = clEnqueueMapImage(cl.queue, b, CL_TRUE, CL_MAP_READ, origin, (size_t[]){3, 1, 1}, &pitch,
                                     NULL, 0, NULL, NULL, &status);
    SAMPLE_CHECK(status);
    print_bytes(mapped, 12);
    SAMPLE_CHECK(clEnqueueUnmapMemObject(cl.queue, b, mapped, 0, NULL, NULL));
    SAMPLE_CHECK(
        clEnqueueReadImage(cl.queue, b, CL_TRUE, origin, (size_t[]){8, 7, 1}, 0, 0, host, 0, NULL, NULL));
    print_bytes(host, 224);
}

/* For the fake driver, since no other here can share with OpenGL. */
void scenario_gl_objects(const char *argument)
{
    (void)argument;
    struct sample_cl cl;
    sample_cl_init(&cl, 0);
    SAMPLE_CHECK(clEnqueueAcquireGLObjects(cl.queue, 1, &(cl_mem){NULL}, 0, NULL, NULL));
    SAMPLE_CHECK(clEnqueueReleaseGLObjects(cl.queue, 1, &(cl_mem){NULL}, 0, NULL, NULL));
}

void scenario_svm(const char *argument)
{
    (void)argument;
    struct sample_cl cl;
    open_for_transfers(&cl);
    void *memory = clSVMAlloc(cl.context, CL_MEM_READ_WRITE, 256, 0);
    if (!memory)
        sample_unsupported("shared virtual memory");
    SAMPLE_CHECK(clEnqueueSVMMemFill(cl.queue, memory, "ab", 2, 256, 0, NULL, NULL));
    SAMPLE_CHECK(clEnqueueSVMMemcpy(cl.queue, CL_FALSE, memory, host, 40, 0, NULL, NULL));
    SAMPLE_CHECK(clEnqueueSVMMap(cl.queue, CL_TRUE, CL_MAP_READ, memory, 64, 0, NULL, NULL));
    print_bytes(memory, 64);
    SAMPLE_CHECK(clEnqueueSVMUnmap(cl.queue, memory, 0, NULL, NULL));
    SAMPLE_CHECK(clEnqueueSVMMigrateMem(cl.queue, 1, (const void **)&memory, NULL, 0, 0, NULL, NULL));
    SAMPLE_CHECK(clEnqueueSVMFree(cl.queue, 1, &memory, NULL, NULL, 0, NULL, NULL));
    SAMPLE_CHECK(clFinish(cl.queue));
}

/* Everything is released each time, so that the next program and kernel may take the same addresses. */
static void build_and_run(const struct fixture *fixture, const char *source, const char *options)
{
    cl_kernel kernel;
    cl_program program = sample_cl_program(&fixture->cl, source, options);
    SAMPLE_CHECK(clCreateKernelsInProgram(program, 1, &kernel, NULL));
    SAMPLE_CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &fixture->counter));
    run_kernel(fixture->cl.queue, kernel, NULL, NULL);
    SAMPLE_CHECK(clReleaseKernel(kernel));
    SAMPLE_CHECK(clReleaseProgram(program));
    SAMPLE_CHECK(clFinish(fixture->cl.queue));
}

void scenario_kernels(const char *argument)
{
    (void)argument;
    struct fixture fixture;
    fixture_init(&fixture, 0);
    cl_command_queue queue = fixture.cl.queue;
    SAMPLE_CHECK(clEnqueueNDRangeKernel(queue, fixture.first, 2, NULL, (size_t[]){8, 6}, (size_t[]){4, 2}, 0,
                                        NULL, NULL));
    SAMPLE_CHECK(
        clEnqueueNDRangeKernel(queue, fixture.first, 3, NULL, (size_t[]){2, 3, 5}, NULL, 0, NULL, NULL));
    SAMPLE_CHECK(clEnqueueTask(queue, fixture.second, 0, NULL, NULL));
    build_and_run(&fixture, "kernel void add(global int *n) { *n += STEP; }", "-DSTEP=100");
    build_and_run(&fixture, "kernel void add(global int *n) { *n += STEP; }", "-DSTEP=1000");
    build_and_run(&fixture, "kernel void add(global int *n) { *n += 10 * STEP; }", "-DSTEP=1000");
    for (int i = 0; i < 20; i++) {
        cl_kernel kernel = sample_cl_kernel(fixture.program, i % 2 ? "second" : "first", &fixture.counter, 1);
        run_kernel(queue, kernel, NULL, NULL);
        SAMPLE_CHECK(clFinish(queue));
        SAMPLE_CHECK(clReleaseKernel(kernel));
    }
    fixture_print_counter(&fixture);
}

void scenario_sub_device(const char *argument)
{
    (void)argument;
    struct sample_cl root;
    sample_cl_init(&root, 0);
    for (int i = 0; i < 3; i++) {
        struct sample_cl part;
        cl_int status;
        const cl_device_partition_property counts[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1,
                                                       CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
        if (clCreateSubDevices(root.device, counts, 1, &part.device, NULL) != CL_SUCCESS)
            sample_unsupported("sub-devices");
        part.context = clCreateContext(NULL, 1, &part.device, NULL, NULL, &status);
        SAMPLE_CHECK(status);
        part.queue = clCreateCommandQueue(part.context, part.device, 0, &status);
        SAMPLE_CHECK(status);
        cl_mem buffer = sample_cl_buffer(&part, sizeof host);
        SAMPLE_CHECK(clEnqueueWriteBuffer(part.queue, buffer, CL_TRUE, 0, sizeof host, host, 0, NULL, NULL));
        SAMPLE_CHECK(clReleaseMemObject(buffer));
        /* The sub-device stays: PoCL 3.1's threads may use it after its last command has ended. */
        sample_cl_finish(&part);
    }
}

#define EXTENSION(cl, name) \
    (__extension__(__typeof__(name) *) clGetExtensionFunctionAddressForPlatform((cl).platform, #name))

/* Empty, since the recording calls differ between revisions of the extension. */
void scenario_command_buffer(const char *argument)
{
    (void)argument;
    struct sample_cl cl;
    cl_int status;
    sample_cl_init(&cl, 0);
    if (!EXTENSION(cl, clCreateCommandBufferKHR))
        sample_unsupported("cl_khr_command_buffer");
    cl_command_buffer_khr buffer = EXTENSION(cl, clCreateCommandBufferKHR)(1, &cl.queue, NULL, &status);
    SAMPLE_CHECK(status);
    SAMPLE_CHECK(EXTENSION(cl, clFinalizeCommandBufferKHR)(buffer));
    for (cl_uint queues = 0; queues < 2; queues++) {
        SAMPLE_CHECK(EXTENSION(cl, clEnqueueCommandBufferKHR)(queues, queues ? &cl.queue : NULL, buffer, 0,
                                                              NULL, NULL));
        SAMPLE_CHECK(clFinish(cl.queue));
    }
}
