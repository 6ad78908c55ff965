/* The ways in as an installable client driver.
 *
 * Where OCL_ICD_VENDORS leads to gpustamp alone, it is one driver that has every real driver's platforms. An
 * older loader calls through the table that each object points at, so that table is patched. An ICD 2.0
 * loader asks for each function by name, and gets the hooks.
 *
 * Beside other drivers it lists no platform, and only patches those that the loader lists by itself. */
#include <dlfcn.h>
#include <gpustamp/markers.h>
#include <stdlib.h>

#include "core/io.h"
#include "core/marks.h"
#include "core/session.h"
#include "icd_shim/copies.h"
#include "icd_shim/patch.h"
#include "icd_shim/vendors.h"

struct platform {
    cl_platform_id handle;
    cl_api_clGetExtensionFunctionAddress get_extension;
    cl_api_clGetPlatformInfo get_info;
    gs_cl_icd2_get_address *get_address; /* this and the next are null before ICD 2.0 */
    gs_cl_icd2_set_data *set_data;
    struct gs_cl_driver *driver; /* null if the platform is not profiled */
    size_t table_size;
    bool listed; /* by this library; otherwise the loader has it from the vendor */
};

static struct gs_buffer platforms;
static _Thread_local const void *loader; /* an address in the one that is asking */

static struct platform *find_platform(cl_platform_id handle)
{
    GS_EACH (platform, &platforms, struct platform) {
        if (platform->handle == handle)
            return platform;
    }
    return NULL;
}

static void *vendor_function(void *library, cl_api_clGetExtensionFunctionAddress get_extension,
                             const char *name)
{
    void *address = get_extension(name);
    return address ? address : dlsym(library, name);
}

static void add_platform(void *library, cl_api_clGetExtensionFunctionAddress get_extension,
                         cl_platform_id handle, bool listed)
{
    const struct platform *known = find_platform(handle);
    if (!handle || (known && !known->listed))
        return;
    struct platform platform = {
        .handle = handle,
        .get_extension = get_extension,
        .get_info = ((struct gs_cl_object *)handle)->table->clGetPlatformInfo,
        .listed = listed,
    };
    if (!listed && !platform.get_info) {
        gs_say("an OpenCL platform has no table to patch; use the private vendors folder or OPENCL_LAYERS");
        return;
    }
    if (listed && gs_cl_is_icd2(handle)) {
        platform.get_address =
            GS_CL_CAST(gs_cl_icd2_get_address *,
                       vendor_function(library, get_extension, "clIcdGetFunctionAddressForPlatformKHR"));
        platform.set_data =
            GS_CL_CAST(gs_cl_icd2_set_data *,
                       vendor_function(library, get_extension, "clIcdSetPlatformDispatchDataKHR"));
    }
    if (platform.get_address)
        platform.get_info =
            GS_CL_CAST(cl_api_clGetPlatformInfo, platform.get_address(handle, "clGetPlatformInfo"));
    if (platform.get_info && !gs_buffer_append(&platforms, &platform, sizeof platform))
        gs_say("skipping an OpenCL platform: out of memory");
}

static void add_vendor(void *library, const char *name, bool listed)
{
    cl_api_clGetExtensionFunctionAddress get_extension = gs_cl_extension_query(library);
    void *list = get_extension ? vendor_function(library, get_extension, "clIcdGetPlatformIDsKHR") : NULL;
    if (!list) {
        gs_say("skipping %s: it is not an OpenCL driver", name);
        return;
    }
    cl_api_clGetPlatformIDs get_platforms = GS_CL_CAST(cl_api_clGetPlatformIDs, list);
    cl_platform_id handles[GS_CL_PLATFORM_LIMIT];
    cl_uint count = 0;
    if (get_platforms(0, NULL, &count) != CL_SUCCESS || !count)
        return;
    count = GS_MIN(count, GS_CL_PLATFORM_LIMIT);
    if (get_platforms(count, handles, NULL) != CL_SUCCESS)
        return;
    for (cl_uint i = 0; i < count; i++)
        add_platform(library, get_extension, handles[i], listed);
}

static void list_vendor(void *library, const char *name)
{
    add_vendor(library, name, true);
}

static void follow_vendor(void *library, const char *name)
{
    add_vendor(library, name, false);
}

static void hook_platforms(void)
{
    /* Platforms may share a table, so all are read before any is patched. */
    GS_EACH (platform, &platforms, struct platform) {
        struct platform *first = find_platform(platform->handle);
        if (first != platform || gs_cl_driver_find(platform->handle))
            continue;
        platform->table_size = gs_cl_table_size(platform->handle, platform->get_info);
        platform->driver =
            gs_cl_driver_add(platform->handle, ((struct gs_cl_object *)platform->handle)->table,
                             platform->table_size, platform->get_address);
        if (!platform->driver) {
            gs_say("out of memory; not profiling OpenCL");
            GS_EACH (other, &platforms, struct platform)
                other->driver = NULL;
            return;
        }
    }
    GS_EACH (platform, &platforms, struct platform) {
        if (platform->driver)
            gs_cl_patch_table(platform->driver, platform->table_size, !platform->listed);
    }
}

static void load_platforms(void)
{
    const char *place = secure_getenv("OCL_ICD_VENDORS");
    bool alone = place && *place && gs_cl_vendors_only_us(place, loader);
    bool profiles = (alone || gs_enable_requested()) && !gs_disable_requested();
    if (!(alone || profiles) || !gs_cl_lead())
        return;
    gs_cl_vendors_named(follow_vendor);
    if (alone)
        gs_cl_vendors_open(gs_settings()->opencl_vendors, loader, list_vendor);
    else
        gs_cl_vendors_open(place ? place : "", loader, follow_vendor);
    if (profiles)
        hook_platforms();
}

static cl_int CL_API_CALL get_platform_ids(cl_uint capacity, cl_platform_id *handles, cl_uint *count)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (handles ? !capacity : !count)
        return CL_INVALID_VALUE;
    loader = __builtin_return_address(0);
    pthread_once(&once, load_platforms);
    cl_uint total = 0;
    GS_EACH (platform, &platforms, struct platform) {
        if (platform->listed && handles && total < capacity)
            handles[total] = platform->handle;
        total += platform->listed;
    }
    if (count)
        *count = total;
    return total ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR;
}

static cl_int CL_API_CALL get_platform_info(cl_platform_id handle, cl_platform_info name, size_t size,
                                            void *value, size_t *size_out)
{
    const struct platform *platform = find_platform(handle);
    return platform ? platform->get_info(handle, name, size, value, size_out) : CL_INVALID_PLATFORM;
}

static void *hand_out(const struct platform *platform, const char *name, void *address)
{
    return platform->driver ? gs_cl_hook_address(platform->handle, name, address) : address;
}

static void *CL_API_CALL get_function_address(cl_platform_id handle, const char *name)
{
    const struct platform *platform = find_platform(handle);
    return platform && platform->get_address ? hand_out(platform, name, platform->get_address(handle, name))
                                             : NULL;
}

static cl_int CL_API_CALL set_dispatch_data(cl_platform_id handle, void *data)
{
    const struct platform *platform = find_platform(handle);
    return platform && platform->set_data ? platform->set_data(handle, data) : CL_INVALID_PLATFORM;
}

/* Loaders find the rest of a driver through this. */
GS_CL_EXPORT void *CL_API_CALL clGetExtensionFunctionAddress(const char *name)
{
    if (!name)
        return NULL;
    if (strcmp(name, "clIcdGetPlatformIDsKHR") == 0 ||
        (gs_cl_leads() && strcmp(name, GS_CL_LEADER_NAME) == 0))
        return GS_CL_CAST(void *, get_platform_ids);
    if (strcmp(name, GPUSTAMP_MARK_FUNCTION) == 0)
        return GS_CL_CAST(void *, gs_mark);
    if (strcmp(name, "clGetPlatformInfo") == 0)
        return GS_CL_CAST(void *, get_platform_info);
    if (strcmp(name, "clIcdGetFunctionAddressForPlatformKHR") == 0)
        return GS_CL_CAST(void *, get_function_address);
    if (strcmp(name, "clIcdSetPlatformDispatchDataKHR") == 0)
        return GS_CL_CAST(void *, set_dispatch_data);
    GS_EACH (platform, &platforms, struct platform) {
        if (gs_cl_has_suffix(platform->handle, platform->get_info, name))
            return hand_out(platform, name, platform->get_extension(name));
    }
    return NULL;
}
