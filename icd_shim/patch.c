#include "icd_shim/patch.h"

#include <errno.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/buffer.h"
#include "core/io.h"

size_t gs_cl_table_size(cl_platform_id platform, cl_api_clGetPlatformInfo get_info)
{
    static const struct {
        char version[sizeof "OpenCL 1.0"];
        size_t size;
    } tables[] = {
        {"OpenCL 3.0", offsetof(cl_icd_dispatch, clSetContextDestructorCallback) + sizeof(void *)},
        {"OpenCL 2.1", offsetof(cl_icd_dispatch, clSetProgramReleaseCallback)},
        {"OpenCL 2.0", offsetof(cl_icd_dispatch, clCloneKernel)},
        {"OpenCL 1.2", offsetof(cl_icd_dispatch, clGetDeviceIDsFromD3D11KHR)},
        {"OpenCL 1.1", offsetof(cl_icd_dispatch, clCreateSubDevicesEXT)},
    };
    char version[1024] = "";
    get_info(platform, CL_PLATFORM_VERSION, sizeof version - 1, version, NULL);
    for (size_t i = 0; i < GS_COUNT(tables); i++) {
        if (strcmp(version, tables[i].version) >= 0)
            return tables[i].size;
    }
    return GS_CL_SMALLEST_TABLE;
}

struct pages {
    uintptr_t address, start, end;
};

/* A constant table lies in the part of its library that is made read-only after relocation. */
static int find_read_only_pages(struct dl_phdr_info *library, size_t size, void *context)
{
    (void)size;
    struct pages *pages = context;
    uintptr_t page_mask = ~((uintptr_t)sysconf(_SC_PAGESIZE) - 1);
    for (int i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        uintptr_t start = library->dlpi_addr + segment->p_vaddr;
        pages->start = start & page_mask;
        pages->end = (start + segment->p_memsz) & page_mask;
        if (segment->p_type == PT_GNU_RELRO && pages->start <= pages->address && pages->address < pages->end)
            return 1;
    }
    return 0;
}

void gs_cl_patch_table(const struct gs_cl_driver *driver, size_t table_size, bool untag)
{
    cl_icd_dispatch *table = ((struct gs_cl_object *)driver->platform)->table;
    struct pages pages = {.address = (uintptr_t)table};
    bool read_only = dl_iterate_phdr(find_read_only_pages, &pages);
    if (read_only && mprotect((void *)pages.start, pages.end - pages.start, PROT_READ | PROT_WRITE) != 0) {
        gs_say("cannot profile an OpenCL platform: %s", strerror(errno));
        return;
    }
    gs_cl_driver_hook_table(driver, table, table_size);
    if (untag && gs_cl_is_icd2(driver->platform)) {
        table->clGetPlatformIDs = NULL;
        table->clUnloadCompiler = NULL;
    }
    if (read_only)
        mprotect((void *)pages.start, pages.end - pages.start, PROT_READ);
}
