/* The OpenCL headers with every version's entry points, and the newer definitions that Debian 12's lack. */
#ifndef GS_OPENCL_H
#define GS_OPENCL_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_ENABLE_BETA_EXTENSIONS
#include <CL/cl_icd.h>
#include <CL/cl_layer.h>

#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>

/* How every object of an installable driver begins. */
struct gs_cl_object {
    cl_icd_dispatch *table;
    void *dispatch_data; /* only under ICD 2.0 */
};

/* Under ICD 2.0 the loader builds its own tables by name, and the driver's holds a tag. */
#define GS_CL_ICD2_TAG ((intptr_t)(sizeof(intptr_t) == 4 ? 0x434C3331 : 0x4F50454E434C3331))
typedef void *CL_API_CALL gs_cl_icd2_get_address(cl_platform_id platform, const char *name);
typedef cl_int CL_API_CALL gs_cl_icd2_set_data(cl_platform_id platform, void *dispatch_data);

static inline bool gs_cl_is_icd2(const void *handle)
{
    return (intptr_t)((const struct gs_cl_object *)handle)->table->clGetPlatformIDs == GS_CL_ICD2_TAG;
}

/* What an ICD 2.0 loader gave the object's platform, or null. */
static inline void *gs_cl_dispatch_data(const void *handle)
{
    return gs_cl_is_icd2(handle) ? ((const struct gs_cl_object *)handle)->dispatch_data : NULL;
}

#ifndef CL_LAYER_PROPERTIES_LIST_END
cl_int CL_API_CALL clInitLayerWithProperties(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                             cl_uint *num_entries_ret,
                                             const cl_icd_dispatch **layer_dispatch_ret,
                                             const cl_properties *properties);
#endif

/* OpenCL passes functions as data pointers, which POSIX allows and ISO C does not. */
#define GS_CL_CAST(type, pointer) (__extension__(type)(pointer))

#define GS_CL_EXPORT __attribute__((visibility("default")))

static inline cl_api_clGetExtensionFunctionAddress gs_cl_extension_query(void *library)
{
    return GS_CL_CAST(cl_api_clGetExtensionFunctionAddress, dlsym(library, "clGetExtensionFunctionAddress"));
}

#endif
