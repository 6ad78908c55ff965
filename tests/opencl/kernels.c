/* What records say about kernels, and the rarer ways to make and run one. */
#include "tests/opencl/scenario.h"

#include <CL/cl_ext.h>

static void run_named(const struct fixture *fixture, cl_program program, const char *name)
{
    run_kernel(fixture->cl.queue, sample_cl_kernel(program, name, &fixture->counter, 1), NULL, NULL);
}

/* As SYCL and C++ for OpenCL compilers name them. */
void scenario_mangled(const char *argument)
{
    (void)argument;
    struct fixture fixture;
    fixture_init(&fixture, 0);
    cl_program program =
        sample_cl_program(&fixture.cl,
                          "kernel void _ZTSZ4mainE9VectorAdd(global int *n) { *n += 1; }\n"
                          "kernel void _ZN4blas4axpyIfLi4EEEvPT_(global int *n) { *n += 10; }\n"
                          "kernel void _Zebra(global int *n) { *n += 100; }\n",
                          NULL);
    run_named(&fixture, program, "_ZTSZ4mainE9VectorAdd");
    run_named(&fixture, program, "_ZN4blas4axpyIfLi4EEEvPT_");
    run_named(&fixture, program, "_Zebra");
    fixture_print_counter(&fixture);
}

/* Prints the driver's own four figures before each enqueue. */
void scenario_resources(const char *argument)
{
    (void)argument;
    struct fixture fixture;
    fixture_init(&fixture, 0);
    cl_program program = sample_cl_program(&fixture.cl,
                                           "kernel void stage(global int *n, local int *given) {\n"
                                           "    local int own[64];\n"
                                           "    own[*n & 63] = given[0] = *n;\n"
                                           "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                                           "    *n += 1 + own[*n & 63] - given[0];\n"
                                           "}\n",
                                           NULL);
    cl_kernel kernel = sample_cl_kernel(program, "stage", &fixture.counter, 1);
    static const size_t sizes[] = {512, 512, 4096, 512};
    static const cl_kernel_work_group_info names[] = {CL_KERNEL_LOCAL_MEM_SIZE, CL_KERNEL_PRIVATE_MEM_SIZE,
                                                      CL_KERNEL_WORK_GROUP_SIZE,
                                                      CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE};
    for (size_t i = 0; i < SAMPLE_COUNT(sizes); i++) {
        SAMPLE_CHECK(clSetKernelArg(kernel, 1, sizes[i], NULL));
        for (size_t j = 0; j < SAMPLE_COUNT(names); j++) {
            cl_ulong value = 0;
            SAMPLE_CHECK(
                clGetKernelWorkGroupInfo(kernel, fixture.cl.device, names[j], sizeof value, &value, NULL));
            printf("%llu%c", (unsigned long long)value, j + 1 < SAMPLE_COUNT(names) ? ' ' : '\n');
        }
        run_kernel(fixture.cl.queue, kernel, NULL, NULL);
    }
    fixture_print_counter(&fixture);
}

static cl_program compile_and_link(const struct sample_cl *cl, const char *options)
{
    const char *source = "kernel void add(global int *n) { *n += STEP; }";
    cl_int status;
    cl_program part = clCreateProgramWithSource(cl->context, 1, &source, NULL, &status);
    SAMPLE_CHECK(status);
    SAMPLE_CHECK(clCompileProgram(part, 1, &cl->device, options, 0, NULL, NULL, NULL, NULL));
    cl_program linked = clLinkProgram(cl->context, 1, &cl->device, NULL, 1, &part, NULL, NULL, &status);
    SAMPLE_CHECK(status);
    SAMPLE_CHECK(clReleaseProgram(part));
    return linked;
}

static cl_program reload(const struct sample_cl *cl, cl_program program)
{
    size_t size;
    SAMPLE_CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    unsigned char *binary = malloc(size);
    SAMPLE_CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    cl_int status;
    cl_program loaded = clCreateProgramWithBinary(cl->context, 1, &cl->device, &size,
                                                  (const unsigned char **)&binary, NULL, &status);
    SAMPLE_CHECK(status);
    free(binary);
    SAMPLE_CHECK(clBuildProgram(loaded, 1, &cl->device, NULL, NULL, NULL));
    return loaded;
}

void scenario_programs(const char *argument)
{
    (void)argument;
    struct fixture fixture;
    fixture_init(&fixture, 0);
    run_named(&fixture, compile_and_link(&fixture.cl, "-DSTEP=10"), "add");
    run_named(&fixture, compile_and_link(&fixture.cl, "-DSTEP=200"), "add");
    run_named(&fixture, reload(&fixture.cl, fixture.program), "second");
    cl_kernel all[3];
    SAMPLE_CHECK(clCreateKernelsInProgram(fixture.program, SAMPLE_COUNT(all), all, NULL));
    for (size_t i = 0; i < SAMPLE_COUNT(all); i++) {
        SAMPLE_CHECK(clSetKernelArg(all[i], 0, sizeof(cl_mem), &fixture.counter));
        run_kernel(fixture.cl.queue, all[i], NULL, NULL);
    }
    fixture_print_counter(&fixture);
}

static void CL_CALLBACK greet(void *arguments)
{
    printf("native %d\n", *(int *)arguments);
}

void scenario_native_kernel(const char *argument)
{
    (void)argument;
    struct sample_cl cl;
    sample_cl_init(&cl, 0);
    cl_device_exec_capabilities abilities;
    SAMPLE_CHECK(
        clGetDeviceInfo(cl.device, CL_DEVICE_EXECUTION_CAPABILITIES, sizeof abilities, &abilities, NULL));
    if (!(abilities & CL_EXEC_NATIVE_KERNEL))
        sample_unsupported("native kernels");
    SAMPLE_CHECK(
        clEnqueueNativeKernel(cl.queue, greet, &(int){7}, sizeof(int), 0, NULL, NULL, 0, NULL, NULL));
    SAMPLE_CHECK(clFinish(cl.queue));
}

#define EXTENSION(name) \
    (__extension__(name##_fn) clGetExtensionFunctionAddressForPlatform(cl.platform, #name))

void scenario_unified_memory(const char *argument)
{
    (void)argument;
    struct sample_cl cl;
    sample_cl_init(&cl, 0);
    char extensions[16384] = "";
    SAMPLE_CHECK(clGetDeviceInfo(cl.device, CL_DEVICE_EXTENSIONS, sizeof extensions, extensions, NULL));
    if (!strstr(extensions, "cl_intel_unified_shared_memory"))
        sample_unsupported("unified shared memory");
    cl_int status;
    char *memory = EXTENSION(clSharedMemAllocINTEL)(cl.context, cl.device, NULL, 256, 0, &status),
         copy[9] = "";
    SAMPLE_CHECK(status);
    SAMPLE_CHECK(EXTENSION(clEnqueueMemFillINTEL)(cl.queue, memory, "ab", 2, 256, 0, NULL, NULL));
    SAMPLE_CHECK(EXTENSION(clEnqueueMigrateMemINTEL)(cl.queue, memory, 128, CL_MIGRATE_MEM_OBJECT_HOST, 0,
                                                     NULL, NULL));
    SAMPLE_CHECK(EXTENSION(clEnqueueMemcpyINTEL)(cl.queue, CL_TRUE, copy, memory, 8, 0, NULL, NULL));
    puts(copy);
}
