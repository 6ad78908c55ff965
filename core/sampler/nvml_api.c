#include "core/sampler/nvml_api.h"

#include <dlfcn.h>
#include <stdio.h>

#define LIBRARY "libnvidia-ml.so.1"

bool gs_nvml_suits(const struct gs_identity *identity)
{
    return !identity->is_cpu && identity->vendor_id == GS_VENDOR_NVIDIA;
}

bool gs_nvml_check(const struct gs_nvml *nvml, int status, const char *what, struct gs_reading *reading)
{
    return !status || gs_reading_remark(reading, "NVML cannot %s: %s", what, nvml->ErrorString(status));
}

static void look_up(void *library, const char *name, void *function)
{
    void *address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
}

/* The library stays loaded: it may have threads and exit handlers of its own. */
static bool load(struct gs_nvml *nvml, struct gs_reading *reading)
{
    void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!library)
        return gs_reading_remark(reading, "cannot load NVML, which comes with NVIDIA's driver: %s",
                                 dlerror());
#define LOOK_UP(name, parameters) look_up(library, "nvml" #name, (void *)&nvml->name);
    GS_NVML_FUNCTIONS(LOOK_UP)
    LOOK_UP(ErrorString, ())
    /* The older name is deprecated. */
    if (!nvml->DeviceGetCurrentClocksThrottleReasons)
        look_up(library, "nvmlDeviceGetCurrentClocksEventReasons",
                (void *)&nvml->DeviceGetCurrentClocksThrottleReasons);
    dlclose(library);
    return (nvml->Init_v2 && nvml->Shutdown && nvml->ErrorString) ||
           gs_reading_remark(reading, LIBRARY " lacks NVML's basic functions");
}

static int find_by_uuid(struct gs_nvml *nvml, const struct gs_identity *identity)
{
    char text[48];
    snprintf(text, sizeof text, "GPU-%s", gs_identity_uuid(identity).text);
    return GS_NVML_CALL(nvml, DeviceGetHandleByUUID, text, &nvml->device);
}

/* NVML counts its starts, so the program's own use of it is not disturbed. */
bool gs_nvml_open(struct gs_nvml *nvml, const struct gs_identity *identity, struct gs_reading *reading)
{
    if (!*identity->pci_address && !gs_identity_has_uuid(identity))
        return gs_reading_remark(reading, "the driver gives neither the device's PCI address nor its UUID");
    nvml->started = load(nvml, reading) && gs_nvml_check(nvml, nvml->Init_v2(), "start", reading);
    if (!nvml->started)
        return false;
    int status = gs_identity_has_uuid(identity) ? find_by_uuid(nvml, identity) : GS_NVML_NOT_SUPPORTED;
    if (status && *identity->pci_address)
        status = GS_NVML_CALL(nvml, DeviceGetHandleByPciBusId_v2, identity->pci_address, &nvml->device);
    return gs_nvml_check(nvml, status, "reach the device", reading);
}

void gs_nvml_close(struct gs_nvml *nvml)
{
    if (nvml->started)
        nvml->Shutdown();
}
