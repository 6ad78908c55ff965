/* The kernel's description of a DRM client. */
#include "core/sampler/fdinfo_parser.h"
#include "tests/fuzz/fuzz.h"

static void require_name(const char name[GS_FDINFO_NAME_BYTES])
{
    REQUIRE(memchr(name, '\0', GS_FDINFO_NAME_BYTES));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct gs_fdinfo info;
    bool has_driver = gs_fdinfo_parse((const char *)data, size, &info);
    REQUIRE(has_driver == (*info.driver != '\0') && info.part_count <= GS_FDINFO_PART_LIMIT);
    require_name(info.driver);
    require_name(info.pci_address);
    for (unsigned i = 0; i < info.part_count; i++) {
        require_name(info.parts[i].name);
        REQUIRE(gs_fdinfo_part(&info, info.parts[i].name) == &info.parts[i]);
    }
    return 0;
}
