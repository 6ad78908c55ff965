/* The hardware behind an OpenCL device. The shim and the command line share this. */
#ifndef GS_CL_IDENTIFY_H
#define GS_CL_IDENTIFY_H

#include "core/sampler/identity.h"
#include "icd_shim/opencl.h"

struct gs_identity gs_cl_identify(cl_device_id device, cl_api_clGetDeviceInfo get_info);

#endif
