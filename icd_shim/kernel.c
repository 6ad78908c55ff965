/* Kernels are described at their first enqueue, which tells the device. */
#include "icd_shim/kernel.h"

#include <stdlib.h>

#include "core/demangle.h"
#include "core/handle_map.h"
#include "icd_shim/arguments.h"
#include "icd_shim/program.h"

#define DEVICE_SLOTS 4

/* Threads may enqueue a kernel at once, but OpenCL has them take turns with setting its arguments. */
struct state {
    const struct gs_cl_kernel *_Atomic described[DEVICE_SLOTS]; /* by the device's number */
    struct gs_buffer local_sizes;                               /* of size_t, by argument */
    struct gs_buffer arguments;                                 /* only with `args` */
};

/* A state outlives its kernel, until a new one takes the address. */
static struct gs_handle_map states = GS_HANDLE_MAP_INIT;

static void forget_descriptions(struct state *state)
{
    for (size_t i = 0; i < DEVICE_SLOTS; i++)
        state->described[i] = NULL;
}

static cl_kernel follow(cl_kernel kernel)
{
    struct state *state = gs_handle_map_get(&states, (uintptr_t)kernel);
    if (state) {
        forget_descriptions(state);
        gs_buffer_clear(&state->local_sizes);
        gs_buffer_clear(&state->arguments);
    } else if (kernel) {
        state = calloc(1, sizeof *state);
        if (state && !gs_handle_map_put(&states, (uintptr_t)kernel, state))
            free(state);
    }
    return kernel;
}

cl_kernel CL_API_CALL gs_clCreateKernel(cl_program program, const char *name, cl_int *status)
{
    return follow(gs_cl_next(program)->clCreateKernel(program, name, status));
}

cl_kernel CL_API_CALL gs_clCloneKernel(cl_kernel kernel, cl_int *status)
{
    cl_kernel clone = follow(gs_cl_next(kernel)->clCloneKernel(kernel, status));
    struct state *from = gs_handle_map_get(&states, (uintptr_t)kernel),
                 *to = gs_handle_map_get(&states, (uintptr_t)clone);
    if (from && to)
        gs_buffer_append(&to->arguments, from->arguments.bytes, from->arguments.length);
    return clone;
}

cl_int CL_API_CALL gs_clCreateKernelsInProgram(cl_program program, cl_uint capacity, cl_kernel *created,
                                               cl_uint *count)
{
    cl_uint own_count = 0;
    if (created && !count)
        count = &own_count;
    cl_int status = gs_cl_next(program)->clCreateKernelsInProgram(program, capacity, created, count);
    for (cl_uint i = 0; status == CL_SUCCESS && created && i < GS_MIN(*count, capacity); i++)
        follow(created[i]);
    return status;
}

/* A kernel's local memory includes its local arguments, so it is asked for again when one changes size. */
static void note_local_size(struct state *state, cl_uint index, size_t size)
{
    while (GS_ITEM_COUNT(&state->local_sizes, size_t) <= index) {
        if (!gs_buffer_append(&state->local_sizes, &(size_t){0}, sizeof(size_t))) {
            forget_descriptions(state);
            return;
        }
    }
    size_t *known = GS_ITEMS(&state->local_sizes, size_t) + index;
    if (*known != size)
        forget_descriptions(state);
    *known = size;
}

static void note_value(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    struct state *state = gs_settings()->args ? gs_handle_map_get(&states, (uintptr_t)kernel) : NULL;
    if (state)
        gs_cl_argument_set(&state->arguments, gs_cl_next(kernel), kernel, index, size, value);
}

cl_int CL_API_CALL gs_clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void *pointer)
{
    cl_int status = gs_cl_next(kernel)->clSetKernelArgSVMPointer(kernel, index, pointer);
    if (status == CL_SUCCESS)
        note_value(kernel, index, 0, NULL);
    return status;
}

struct gs_marks *gs_cl_kernel_add_args(struct gs_marks *marks, cl_kernel kernel)
{
    const struct state *state = gs_handle_map_get(&states, (uintptr_t)kernel);
    struct gs_buffer text = {0};
    if (state)
        gs_cl_arguments_print(&text, &state->arguments);
    if (text.length && !text.failed)
        marks = gs_marks_with_args(marks, text.bytes, GS_MIN(text.length, GS_NAME_LIMIT));
    gs_buffer_free(&text);
    return marks;
}

cl_int CL_API_CALL gs_clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    cl_int status = gs_cl_next(kernel)->clSetKernelArg(kernel, index, size, value);
    struct state *state =
        status == CL_SUCCESS && !value ? gs_handle_map_get(&states, (uintptr_t)kernel) : NULL;
    if (state)
        note_local_size(state, index, size);
    if (status == CL_SUCCESS)
        note_value(kernel, index, size, value);
    return status;
}

struct subject {
    const struct gs_cl_next *next;
    cl_kernel kernel;
    cl_program program;
    cl_device_id device;
};

typedef cl_int text_query(const struct subject *subject, size_t size, char *text, size_t *size_out);

static cl_int query_name(const struct subject *subject, size_t size, char *text, size_t *size_out)
{
    return subject->next->clGetKernelInfo(subject->kernel, CL_KERNEL_FUNCTION_NAME, size, text, size_out);
}

static cl_int query_options(const struct subject *subject, size_t size, char *text, size_t *size_out)
{
    return subject->next->clGetProgramBuildInfo(subject->program, subject->device, CL_PROGRAM_BUILD_OPTIONS,
                                                size, text, size_out);
}

static const struct gs_text *read_text(text_query *query, const struct subject *subject,
                                       const struct gs_text *(*intern)(const char *text))
{
    size_t size = 0;
    char *text = query(subject, 0, NULL, &size) == CL_SUCCESS && size ? calloc(size + 1, 1) : NULL;
    const struct gs_text *interned =
        text && query(subject, size, text, NULL) == CL_SUCCESS ? intern(text) : NULL;
    free(text);
    return interned;
}

static void read_resources(const struct subject *subject, struct gs_cl_kernel *facts)
{
    cl_api_clGetKernelWorkGroupInfo query = subject->next->clGetKernelWorkGroupInfo;
    cl_kernel kernel = subject->kernel;
    cl_device_id device = subject->device;
    cl_ulong local_bytes, private_bytes;
    size_t largest, multiple;
    if (!query || query(kernel, device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_bytes, &local_bytes, NULL) ||
        query(kernel, device, CL_KERNEL_PRIVATE_MEM_SIZE, sizeof private_bytes, &private_bytes, NULL) ||
        query(kernel, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof largest, &largest, NULL) ||
        query(kernel, device, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, sizeof multiple, &multiple, NULL))
        return;
    facts->local_memory_bytes = local_bytes;
    facts->private_memory_bytes = private_bytes;
    facts->max_group_size = largest;
    facts->preferred_group_multiple = multiple;
}

static const struct gs_cl_kernel *ask_driver(const struct gs_cl_device *device, cl_command_queue queue,
                                             cl_kernel kernel)
{
    struct subject subject = {.next = device->next, .kernel = kernel};
    subject.next->clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof subject.program, &subject.program, NULL);
    subject.next->clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof subject.device, &subject.device, NULL);
    const struct gs_text *compiled_with = gs_cl_program_linked_options(subject.program);
    struct gs_cl_kernel facts = {
        .device = device,
        .name = read_text(query_name, &subject, gs_demangle),
        .variant = compiled_with ? compiled_with : read_text(query_options, &subject, gs_intern_name),
        .code_hash = gs_cl_program_hash(subject.program),
    };
    facts.match = facts.name ? gs_match_name(facts.name) : gs_match_unknown();
    read_resources(&subject, &facts);
    return gs_intern_struct(&facts, sizeof facts);
}

const struct gs_cl_kernel *gs_cl_kernel_describe(const struct gs_cl_device *device, cl_command_queue queue,
                                                 cl_kernel kernel)
{
    struct state *state = gs_handle_map_get(&states, (uintptr_t)kernel);
    const struct gs_cl_kernel *facts = state ? state->described[device->record.device % DEVICE_SLOTS] : NULL;
    if (facts && facts->device == device)
        return facts;
    if (!kernel)
        return NULL;
    facts = ask_driver(device, queue, kernel);
    if (state)
        state->described[device->record.device % DEVICE_SLOTS] = facts;
    return facts;
}
