#include "icd_shim/arguments.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

#include "core/scalar.h"
#include "core/text.h"

/* That of the largest vector, double16. Larger structs are left out. */
#define VALUE_BYTES 128

struct argument {
    bool asked, typed;
    bool is_object; /* memory, a sampler or a queue */
    enum gs_scalar type;
    size_t element_size, element_count; /* 0 where the type is not known */
    const struct gs_text *name;
    size_t size; /* 0 if there is nothing to print */
    uint8_t value[VALUE_BYTES];
};

static void read_type(struct argument *argument, const char *name)
{
    static const struct {
        const char *name;
        enum gs_scalar type;
        size_t size;
    } types[] = {
        {"char", GS_SIGNED, 1},     {"uchar", GS_UNSIGNED, 1}, {"short", GS_SIGNED, 2},
        {"ushort", GS_UNSIGNED, 2}, {"int", GS_SIGNED, 4},     {"uint", GS_UNSIGNED, 4},
        {"long", GS_SIGNED, 8},     {"ulong", GS_UNSIGNED, 8}, {"half", GS_FLOAT, 2},
        {"float", GS_FLOAT, 4},     {"double", GS_FLOAT, 8},
    };
    size_t length = strcspn(name, "0123456789");
    char *rest;
    size_t count = strtoul(name + length, &rest, 10);
    for (size_t i = 0; !*rest && i < GS_COUNT(types); i++) {
        if (strlen(types[i].name) == length && strncmp(name, types[i].name, length) == 0) {
            argument->type = types[i].type;
            argument->element_size = types[i].size;
            argument->element_count = GS_MAX(count, 1);
        }
    }
}

/* Drivers need to know these only of programs built from source with -cl-kernel-arg-info. */
static void ask_driver(struct argument *argument, const struct gs_cl_next *next, cl_kernel kernel,
                       cl_uint index)
{
    cl_api_clGetKernelArgInfo query = next->clGetKernelArgInfo;
    cl_kernel_arg_address_qualifier space;
    char text[256] = "";
    argument->asked = true;
    if (!query || query(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, NULL) ||
        query(kernel, index, CL_KERNEL_ARG_TYPE_NAME, sizeof text - 1, text, NULL))
        return;
    argument->typed = true;
    argument->is_object = space != CL_KERNEL_ARG_ADDRESS_PRIVATE || strcmp(text, "sampler_t") == 0 ||
                          strcmp(text, "queue_t") == 0;
    read_type(argument, text);
    if (query(kernel, index, CL_KERNEL_ARG_NAME, sizeof text - 1, text, NULL) == CL_SUCCESS)
        argument->name = gs_intern_name(text);
}

/* Without types, a handle is told from a number by whether it points at anything. The kernel does the
 * reading, so a number is never followed. */
static bool is_address(const void *value, size_t size)
{
    char byte;
    struct iovec here = {&byte, 1}, there = {NULL, 1};
    if (size != sizeof there.iov_base)
        return false;
    memcpy(&there.iov_base, value, size);
    int saved_errno = errno;
    bool address = process_vm_readv(getpid(), &here, 1, &there, 1, 0) == 1 || errno != EFAULT;
    errno = saved_errno;
    return address;
}

void gs_cl_argument_set(struct gs_buffer *arguments, const struct gs_cl_next *next, cl_kernel kernel,
                        cl_uint index, size_t size, const void *value)
{
    while (GS_ITEM_COUNT(arguments, struct argument) <= index) {
        if (!gs_buffer_append(arguments, &(struct argument){.type = GS_UNTYPED}, sizeof(struct argument)))
            return;
    }
    struct argument *argument = GS_ITEMS(arguments, struct argument) + index;
    if (!argument->asked)
        ask_driver(argument, next, kernel, index);
    bool printed =
        value && size <= VALUE_BYTES && !(argument->typed ? argument->is_object : is_address(value, size));
    argument->size = printed ? size : 0;
    if (printed)
        memcpy(argument->value, value, size);
}

void gs_cl_arguments_print(struct gs_buffer *out, const struct gs_buffer *arguments)
{
    uint64_t index = 0;
    GS_EACH (argument, arguments, const struct argument) {
        size_t size = argument->element_size, count = argument->element_count;
        enum gs_scalar type = argument->type;
        if (!size || size * count > argument->size) {
            size = argument->size <= sizeof(uint64_t) ? argument->size : argument->size % 4 ? 1 : 4;
            count = size ? argument->size / size : 0;
            type = GS_UNTYPED;
        }
        if (count) {
            gs_list_key(out, argument->name ? argument->name->bytes : NULL, index);
            gs_vector_print(out, type, argument->value, size, count, size);
        }
        index++;
    }
}
