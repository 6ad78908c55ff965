/* The way in by OPENCL_LAYERS: the loader calls the hooks, and they forward to the table that it gave. */
#include <stdlib.h>

#include "config/settings.h"
#include "core/buffer.h"
#include "core/io.h"
#include "icd_shim/copies.h"
#include "icd_shim/patch.h"

static cl_api_clGetExtensionFunctionAddress next_extension_address;

GS_CL_EXPORT cl_int CL_API_CALL clGetLayerInfo(cl_layer_info name, size_t size, void *value, size_t *size_out)
{
    static const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    size_t length = name == CL_LAYER_NAME ? sizeof GS_CL_LAYER_NAME : sizeof version;
    if ((name != CL_LAYER_NAME && name != CL_LAYER_API_VERSION) || (value && size < length))
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, name == CL_LAYER_NAME ? (const void *)GS_CL_LAYER_NAME : &version, length);
    if (size_out)
        *size_out = length;
    return CL_SUCCESS;
}

static void *CL_API_CALL get_extension_address(const char *name)
{
    void *address = next_extension_address(name);
    const struct gs_cl_driver *owner = NULL;
    for (const struct gs_cl_driver *driver = gs_cl_drivers(); address && driver; driver = driver->older) {
        if (gs_cl_has_suffix(driver->platform, driver->next.clGetPlatformInfo, name))
            owner = driver;
    }
    return owner ? gs_cl_hook_address(owner->platform, name, address) : address;
}

static struct gs_cl_driver *add_driver(cl_platform_id platform, const cl_icd_dispatch *target, size_t size)
{
    struct gs_cl_driver *driver = gs_cl_driver_add(platform, target, size, NULL);
    if (!driver)
        return NULL;
    driver->layered = true;
    /* A loader's table is full, and jumps blindly into the vendor's, unless that is one that it built. */
    if (!gs_cl_dispatch_data(platform))
        gs_cl_driver_limit(driver, ((struct gs_cl_object *)platform)->table,
                           gs_cl_table_size(platform, target->clGetPlatformInfo));
    return driver;
}

/* A platform that another way in has hooked keeps its driver. If this layer's hooks run too, they forward
 * straight to that vendor, so nothing is recorded twice. */
static void hook_platforms(const cl_icd_dispatch *target, cl_icd_dispatch *table, size_t size)
{
    cl_platform_id platforms[GS_CL_PLATFORM_LIMIT];
    cl_uint count = 0;
    if (target->clGetPlatformIDs(GS_CL_PLATFORM_LIMIT, platforms, &count) != CL_SUCCESS)
        return;
    const struct gs_cl_driver *layered = NULL;
    for (cl_uint i = 0; i < GS_MIN(count, GS_CL_PLATFORM_LIMIT); i++) {
        const struct gs_cl_driver *driver = gs_cl_driver_find(platforms[i]);
        if (!driver)
            driver = add_driver(platforms[i], target, size);
        if (!driver) {
            gs_say("out of memory; not profiling OpenCL");
            return;
        }
        if (driver->layered)
            layered = driver;
    }
    if (layered)
        gs_cl_driver_hook_table(layered, table, size);
    if (!next_extension_address) {
        next_extension_address = target->clGetExtensionFunctionAddress;
        table->clGetExtensionFunctionAddress = get_extension_address;
    }
}

/* The worker calls through the loader, which the program might otherwise close. */
static void keep_loaded(const void *address)
{
    Dl_info library;
    if (dladdr(address, &library))
        dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

/* A loader may copy the table and drop the pointer, so it is kept reachable for the sake of leak checkers. */
static cl_icd_dispatch *allocate_table(void)
{
    static struct kept {
        cl_icd_dispatch table;
        struct kept *older;
    } * _Atomic newest;
    struct kept *kept = calloc(1, sizeof *kept);
    if (!kept)
        return NULL;
    kept->older = atomic_exchange(&newest, kept);
    return &kept->table;
}

/* Once for each loader in the process. */
GS_CL_EXPORT cl_int CL_API_CALL clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                            cl_uint *num_entries_ret,
                                            const cl_icd_dispatch **layer_dispatch_ret)
{
    size_t size = GS_MIN(num_entries, sizeof(cl_icd_dispatch) / sizeof(void *)) * sizeof(void *);
    if (!target_dispatch || !num_entries_ret || !layer_dispatch_ret || size < GS_CL_SMALLEST_TABLE)
        return CL_INVALID_VALUE;
    cl_icd_dispatch *table = allocate_table();
    if (!table) {
        gs_say("out of memory; not profiling OpenCL");
        return CL_OUT_OF_HOST_MEMORY;
    }
    memcpy(table, target_dispatch, size);
    if (!gs_disable_requested() && gs_cl_lead()) {
        keep_loaded(__builtin_return_address(0));
        hook_platforms(target_dispatch, table, size);
    }
    *num_entries_ret = (cl_uint)(size / sizeof(void *));
    *layer_dispatch_ret = table;
    return CL_SUCCESS;
}

/* Refused, since a layer that is started this way must not use atexit, and that is how the queues are drained
 * while their drivers still work. A loader that knows only this entry would otherwise skip us in silence. */
GS_CL_EXPORT cl_int CL_API_CALL clInitLayerWithProperties(cl_uint num_entries,
                                                          const cl_icd_dispatch *target_dispatch,
                                                          cl_uint *num_entries_ret,
                                                          const cl_icd_dispatch **layer_dispatch_ret,
                                                          const cl_properties *properties)
{
    (void)num_entries, (void)target_dispatch, (void)num_entries_ret, (void)layer_dispatch_ret,
        (void)properties;
    if (!gs_disable_requested() && gs_cl_lead() && !gs_cl_drivers())
        gs_say("this OpenCL loader takes gpustamp as a layer only with OCL_ICD_FORCE_LEGACY_TERMINATION=1");
    return CL_INVALID_OPERATION;
}
