/* Code is hashed as a program is created, since a driver need not keep it. */
#include "icd_shim/program.h"

#include "core/printer.h"
#include "icd_shim/enqueue.h"

/* An entry outlives its program, until a new one takes the address. Drivers tell only the options of a
 * program's last step, so those of compiling and linking are kept here. */
static struct gs_handle_map hashes = GS_HANDLE_MAP_INIT, part_options = GS_HANDLE_MAP_INIT;

const struct gs_text *gs_cl_program_linked_options(cl_program program)
{
    return gs_handle_map_get(&part_options, (uintptr_t)program);
}

static void set_text(struct gs_handle_map *map, cl_program program, const struct gs_text *text)
{
    if (program && (!text || !gs_handle_map_put(map, (uintptr_t)program, (void *)text)))
        gs_handle_map_remove(map, (uintptr_t)program);
}

const struct gs_text *gs_cl_program_hash(cl_program program)
{
    return gs_handle_map_get(&hashes, (uintptr_t)program);
}

static void end_build(const struct gs_text *call, uint64_t start_ns)
{
    if (gs_settings()->print_program_binary_processing_time)
        gs_print_build(call, NULL, gs_now_ns() - start_ns);
    gs_cl_host_call(call, start_ns);
}

static uint64_t hash_more(uint64_t hash, const void *bytes, size_t length)
{
    uint64_t pair[] = {hash, gs_hash(bytes, length)};
    return gs_hash(pair, sizeof pair);
}

/* A hash of 0 stands for none. */
static cl_program remember(cl_program program, uint64_t hash)
{
    set_text(&hashes, program, program && hash ? gs_intern_hash(hash) : NULL);
    set_text(&part_options, program, NULL);
    return program;
}

cl_program CL_API_CALL gs_clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                                    const size_t *lengths, cl_int *status)
{
    cl_program program =
        gs_cl_next(context)->clCreateProgramWithSource(context, count, strings, lengths, status);
    uint64_t hash = 0;
    for (cl_uint i = 0; program && i < count; i++)
        hash = hash_more(hash, strings[i], lengths && lengths[i] ? lengths[i] : strlen(strings[i]));
    return remember(program, hash);
}

cl_program CL_API_CALL gs_clCreateProgramWithBinary(cl_context context, cl_uint count,
                                                    const cl_device_id *devices, const size_t *lengths,
                                                    const unsigned char **binaries, cl_int *statuses,
                                                    cl_int *status)
{
    static const struct gs_text call = GS_TEXT("clCreateProgramWithBinary");
    uint64_t start_ns = gs_now_ns(), hash = 0;
    cl_program program = gs_cl_next(context)->clCreateProgramWithBinary(context, count, devices, lengths,
                                                                        binaries, statuses, status);
    end_build(&call, start_ns);
    for (cl_uint i = 0; program && i < count; i++)
        hash = hash_more(hash, binaries[i], lengths[i]);
    return remember(program, hash);
}

static cl_program create_with_il(cl_api_clCreateProgramWithIL create, cl_context context, const void *il,
                                 size_t length, cl_int *status)
{
    cl_program program = create(context, il, length, status);
    return remember(program, program ? hash_more(0, il, length) : 0);
}

cl_program CL_API_CALL gs_clCreateProgramWithIL(cl_context context, const void *il, size_t length,
                                                cl_int *status)
{
    return create_with_il(gs_cl_next(context)->clCreateProgramWithIL, context, il, length, status);
}

cl_program CL_API_CALL gs_clCreateProgramWithILKHR(cl_context context, const void *il, size_t length,
                                                   cl_int *status)
{
    return create_with_il(GS_CL_EXTENSION(context, clCreateProgramWithILKHR), context, il, length, status);
}

cl_program CL_API_CALL gs_clCreateProgramWithBuiltInKernels(cl_context context, cl_uint count,
                                                            const cl_device_id *devices, const char *names,
                                                            cl_int *status)
{
    return remember(
        gs_cl_next(context)->clCreateProgramWithBuiltInKernels(context, count, devices, names, status), 0);
}

typedef void CL_CALLBACK program_callback(cl_program program, void *data);

cl_int CL_API_CALL gs_clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                                     const char *options, program_callback *notify, void *data)
{
    static const struct gs_text call = GS_TEXT("clBuildProgram");
    uint64_t start_ns = gs_now_ns();
    cl_int status = gs_cl_next(program)->clBuildProgram(program, count, devices, options, notify, data);
    end_build(&call, start_ns);
    if (status == CL_SUCCESS)
        set_text(&part_options, program, NULL);
    return status;
}

cl_int CL_API_CALL gs_clCompileProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                                       const char *options, cl_uint header_count, const cl_program *headers,
                                       const char **header_names, program_callback *notify, void *data)
{
    static const struct gs_text call = GS_TEXT("clCompileProgram");
    uint64_t start_ns = gs_now_ns();
    cl_int status = gs_cl_next(program)->clCompileProgram(program, count, devices, options, header_count,
                                                          headers, header_names, notify, data);
    end_build(&call, start_ns);
    if (status == CL_SUCCESS)
        set_text(&part_options, program, gs_intern_name(options));
    return status;
}

static const struct gs_text *join_options(const cl_program *inputs, cl_uint count, const char *options)
{
    struct gs_buffer joined = {0};
    const struct gs_text *previous = NULL;
    for (cl_uint i = 0; i < count; i++) {
        const struct gs_text *part = gs_cl_program_linked_options(inputs[i]);
        if (part && part != previous)
            gs_buffer_printf(&joined, "%s%s", joined.length ? " " : "", part->bytes);
        previous = part;
    }
    if (options && *options)
        gs_buffer_printf(&joined, "%s%s", joined.length ? " " : "", options);
    const struct gs_text *text = gs_intern_name(joined.bytes);
    gs_buffer_free(&joined);
    return text;
}

cl_program CL_API_CALL gs_clLinkProgram(cl_context context, cl_uint count, const cl_device_id *devices,
                                        const char *options, cl_uint input_count, const cl_program *inputs,
                                        program_callback *notify, void *data, cl_int *status)
{
    static const struct gs_text call = GS_TEXT("clLinkProgram");
    uint64_t start_ns = gs_now_ns(), hash = 0;
    cl_program program = gs_cl_next(context)->clLinkProgram(context, count, devices, options, input_count,
                                                            inputs, notify, data, status);
    end_build(&call, start_ns);
    for (cl_uint i = 0; program && i < input_count; i++) {
        uint64_t input = gs_text_hash(gs_cl_program_hash(inputs[i]));
        hash = hash_more(hash, &input, sizeof input);
    }
    remember(program, hash);
    set_text(&part_options, program, program ? join_options(inputs, input_count, options) : NULL);
    return program;
}
