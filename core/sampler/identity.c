#include "core/sampler/identity.h"

#include <stdio.h>
#include <string.h>
#include <sys/sysmacros.h>

void gs_identity_set_pci(struct gs_identity *identity, uint32_t domain, uint32_t bus, uint32_t device,
                         uint32_t function)
{
    snprintf(identity->pci_address, sizeof identity->pci_address, "%04x:%02x:%02x.%x", domain, bus, device,
             function);
}

bool gs_identity_has_uuid(const struct gs_identity *identity)
{
    static const uint8_t none[GS_UUID_BYTES];
    return memcmp(identity->uuid, none, sizeof none) != 0;
}

bool gs_identity_has_node(const struct gs_identity *identity, dev_t node)
{
    return node && (node == identity->drm_nodes[0] || node == identity->drm_nodes[1]);
}

/* The UUID comes last: two drivers may give one device different ones, and some give one to a whole model. */
bool gs_identity_same(const struct gs_identity *a, const struct gs_identity *b)
{
    if (a->is_cpu || b->is_cpu)
        return a->is_cpu && b->is_cpu;
    if (*a->pci_address && *b->pci_address)
        return strcmp(a->pci_address, b->pci_address) == 0;
    if ((a->drm_nodes[0] || a->drm_nodes[1]) && (b->drm_nodes[0] || b->drm_nodes[1]))
        return gs_identity_has_node(a, b->drm_nodes[0]) || gs_identity_has_node(a, b->drm_nodes[1]);
    return gs_identity_has_uuid(a) && memcmp(a->uuid, b->uuid, sizeof a->uuid) == 0;
}

struct gs_uuid_text gs_identity_uuid(const struct gs_identity *identity)
{
    struct gs_uuid_text uuid;
    char *at = uuid.text;
    for (int i = 0; i < GS_UUID_BYTES; i++) {
        if (i == 4 || i == 6 || i == 8 || i == 10)
            *at++ = '-';
        at += snprintf(at, 3, "%02x", identity->uuid[i]);
    }
    return uuid;
}

const struct gs_text *gs_identity_name(const struct gs_identity *identity)
{
    if (identity->is_cpu || *identity->pci_address)
        return gs_intern_name(identity->is_cpu ? "cpu" : identity->pci_address);
    dev_t node = identity->drm_nodes[1] ? identity->drm_nodes[1] : identity->drm_nodes[0];
    if (!node)
        return gs_identity_has_uuid(identity) ? gs_intern_name(gs_identity_uuid(identity).text) : NULL;
    char name[32];
    snprintf(name, sizeof name, "drm:%u:%u", major(node), minor(node));
    return gs_intern_name(name);
}
