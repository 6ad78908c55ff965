/* Which hardware lies behind a Vulkan or OpenCL device. What the driver does not say stays zero. */
#ifndef GS_IDENTITY_H
#define GS_IDENTITY_H

#include <sys/types.h>

#include "core/text.h"

#define GS_VENDOR_NVIDIA 0x10de
#define GS_UUID_BYTES 16
#define GS_PCI_ADDRESS_BYTES 40

struct gs_identity {
    bool is_cpu;
    uint32_t vendor_id;
    uint8_t uuid[GS_UUID_BYTES];
    char pci_address[GS_PCI_ADDRESS_BYTES]; /* as the kernel writes it: 0000:03:00.0 */
    dev_t drm_nodes[2];                     /* primary and render */
};

void gs_identity_set_pci(struct gs_identity *identity, uint32_t domain, uint32_t bus, uint32_t device,
                         uint32_t function);
bool gs_identity_has_uuid(const struct gs_identity *identity);
bool gs_identity_has_node(const struct gs_identity *identity, dev_t node);
/* All CPU devices are the same one: the process. */
bool gs_identity_same(const struct gs_identity *a, const struct gs_identity *b);
/* "cpu", or the best that is known of the PCI address, DRM node and UUID. Interned; null if nothing is known.
 */
const struct gs_text *gs_identity_name(const struct gs_identity *identity);

struct gs_uuid_text {
    char text[2 * GS_UUID_BYTES + 5];
};

struct gs_uuid_text gs_identity_uuid(const struct gs_identity *identity);

#endif
