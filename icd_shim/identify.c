#include "icd_shim/identify.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PCI_FOLDER "/sys/bus/pci/devices/"

/* NVIDIA's driver answers these under cl_nv_device_attribute_query, though no header has them. */
enum {
    PCI_BUS_NV = 0x4008,
    PCI_SLOT_NV = 0x4009,
    PCI_DOMAIN_NV = 0x400a
};

struct device {
    cl_device_id handle;
    cl_api_clGetDeviceInfo get_info;
    char *extensions;
};

#define ASK(device, name, value) \
    ((device)->get_info((device)->handle, name, sizeof(value), &(value), NULL) == CL_SUCCESS)

/* Some drivers abort on a query that they do not know. */
static bool offers(const struct device *device, const char *extension)
{
    return device->extensions && strstr(device->extensions, extension);
}

/* AMD's query leaves the domain out, so the address counts only if one device of the machine has it. */
static void find_domain(struct gs_identity *identity, unsigned bus, unsigned device, unsigned function)
{
    char pattern[64];
    snprintf(pattern, sizeof pattern, PCI_FOLDER "*:%02x:%02x.%x", bus, device, function);
    glob_t found;
    if (glob(pattern, GLOB_NOSORT, NULL, &found) != 0)
        return;
    if (found.gl_pathc == 1)
        snprintf(identity->pci_address, sizeof identity->pci_address, "%s",
                 found.gl_pathv[0] + strlen(PCI_FOLDER));
    globfree(&found);
}

static void find_pci_address(const struct device *device, struct gs_identity *identity)
{
    cl_device_pci_bus_info_khr khr;
    /* cl_device_topology_amd, which only some headers have. */
    struct {
        cl_uint type;
        cl_uchar unused[17], bus, device, function;
    } amd;
    cl_uint bus, slot, domain;
    if (offers(device, "cl_khr_pci_bus_info") && ASK(device, CL_DEVICE_PCI_BUS_INFO_KHR, khr))
        gs_identity_set_pci(identity, khr.pci_domain, khr.pci_bus, khr.pci_device, khr.pci_function);
    else if (offers(device, "cl_nv_device_attribute_query") && ASK(device, PCI_BUS_NV, bus) &&
             ASK(device, PCI_SLOT_NV, slot) && ASK(device, PCI_DOMAIN_NV, domain))
        gs_identity_set_pci(identity, domain, bus, slot >> 3, slot & 7);
    else if (offers(device, "cl_amd_device_attribute_query") && ASK(device, CL_DEVICE_TOPOLOGY_AMD, amd) &&
             amd.type == CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD)
        find_domain(identity, amd.bus, amd.device, amd.function);
}

struct gs_identity gs_cl_identify(cl_device_id handle, cl_api_clGetDeviceInfo get_info)
{
    struct device device = {handle, get_info, NULL};
    struct gs_identity identity = {0};
    cl_device_type type;
    identity.is_cpu = ASK(&device, CL_DEVICE_TYPE, type) && type & CL_DEVICE_TYPE_CPU;
    size_t size = 0;
    if (identity.is_cpu || !ASK(&device, CL_DEVICE_VENDOR_ID, identity.vendor_id) ||
        get_info(handle, CL_DEVICE_EXTENSIONS, 0, NULL, &size) != CL_SUCCESS)
        return identity;
    device.extensions = calloc(size + 1, 1);
    if (device.extensions)
        get_info(handle, CL_DEVICE_EXTENSIONS, size, device.extensions, NULL);
    if (offers(&device, "cl_khr_device_uuid") && !ASK(&device, CL_DEVICE_UUID_KHR, identity.uuid))
        memset(identity.uuid, 0, sizeof identity.uuid);
    find_pci_address(&device, &identity);
    free(device.extensions);
    return identity;
}
