#include "icd_shim/copies.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>

#include "core/buffer.h"
#include "icd_shim/opencl.h"

static atomic_bool leads;

bool gs_cl_is_copy(void *library)
{
    pfn_clGetLayerInfo get_info = GS_CL_CAST(pfn_clGetLayerInfo, dlsym(library, "clGetLayerInfo"));
    char name[sizeof GS_CL_LAYER_NAME] = "";
    return get_info && get_info(CL_LAYER_NAME, sizeof name, name, NULL) == CL_SUCCESS &&
           memcmp(name, GS_CL_LAYER_NAME, sizeof name) == 0;
}

static bool is_leader(const char *path)
{
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return false;
    cl_api_clGetExtensionFunctionAddress get_extension = gs_cl_extension_query(library);
    bool leader = gs_cl_is_copy(library) && get_extension && get_extension(GS_CL_LEADER_NAME);
    dlclose(library);
    return leader;
}

/* Only collects, since dlopen must not be called under the iteration's lock. */
static int collect_path(struct dl_phdr_info *library, size_t size, void *paths)
{
    (void)size;
    if (*library->dlpi_name)
        gs_buffer_append(paths, library->dlpi_name, strlen(library->dlpi_name) + 1);
    return 0;
}

bool gs_cl_lead(void)
{
    struct gs_buffer paths = {0};
    dl_iterate_phdr(collect_path, &paths);
    bool taken = false;
    for (size_t at = 0; !taken && at < paths.length; at += strlen(paths.bytes + at) + 1)
        taken = is_leader(paths.bytes + at);
    gs_buffer_free(&paths);
    if (!taken)
        leads = true;
    return leads;
}

bool gs_cl_leads(void)
{
    return leads;
}
