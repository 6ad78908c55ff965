#include "icd_shim/driver.h"

#include <stdlib.h>

#include "core/buffer.h"

#define NO_SLOT SIZE_MAX

typedef void any_function(void);

static const struct entry_point {
    const char *name;
    size_t next_offset, table_offset;
    any_function *hook;
} entry_points[] = {
#define ENTRY(name, table_offset, hook) {#name, offsetof(struct gs_cl_next, name), table_offset, hook},
#define HOOK(name) ENTRY(name, offsetof(cl_icd_dispatch, name), (any_function *)gs_##name)
#define EXTENSION_HOOK(name) ENTRY(name, NO_SLOT, (any_function *)gs_##name)
#define UNHOOKED(name) ENTRY(name, offsetof(cl_icd_dispatch, name), NULL)
    GS_CL_HOOKS(HOOK) GS_CL_EXTENSION_HOOKS(EXTENSION_HOOK) GS_CL_UNHOOKED(UNHOOKED)};

static struct gs_cl_driver *_Atomic drivers;

static void *read_slot(const void *table, size_t offset)
{
    void *address;
    memcpy(&address, (const char *)table + offset, sizeof address);
    return address;
}

static void write_slot(void *table, size_t offset, void *address)
{
    memcpy((char *)table + offset, &address, sizeof address);
}

struct gs_cl_driver *gs_cl_driver_add(cl_platform_id platform, const cl_icd_dispatch *table,
                                      size_t table_size, gs_cl_icd2_get_address *get_address)
{
    struct gs_cl_driver *driver = calloc(1, sizeof *driver);
    if (!driver)
        return NULL;
    for (size_t i = 0; i < GS_COUNT(entry_points); i++) {
        const struct entry_point *entry = &entry_points[i];
        if (get_address && entry->table_offset != NO_SLOT)
            write_slot(&driver->next, entry->next_offset, get_address(platform, entry->name));
        else if (entry->table_offset < table_size)
            write_slot(&driver->next, entry->next_offset, read_slot(table, entry->table_offset));
    }
    driver->platform = platform;
    driver->older = drivers;
    drivers = driver;
    return driver;
}

void gs_cl_driver_limit(struct gs_cl_driver *driver, const cl_icd_dispatch *table, size_t table_size)
{
    for (size_t i = 0; i < GS_COUNT(entry_points); i++) {
        const struct entry_point *entry = &entry_points[i];
        if (!entry->hook && (entry->table_offset >= table_size || !read_slot(table, entry->table_offset)))
            write_slot(&driver->next, entry->next_offset, NULL);
    }
}

const struct gs_cl_driver *gs_cl_drivers(void)
{
    return drivers;
}

const struct gs_cl_driver *gs_cl_driver_find(cl_platform_id platform)
{
    const struct gs_cl_driver *driver = drivers;
    while (driver && driver->platform != platform)
        driver = driver->older;
    return driver;
}

bool gs_cl_has_suffix(cl_platform_id platform, cl_api_clGetPlatformInfo get_info, const char *name)
{
    char suffix[64] = "";
    get_info(platform, CL_PLATFORM_ICD_SUFFIX_KHR, sizeof suffix - 1, suffix, NULL);
    return strlen(name) >= strlen(suffix) && strcmp(name + strlen(name) - strlen(suffix), suffix) == 0;
}

void gs_cl_driver_hook_table(const struct gs_cl_driver *driver, cl_icd_dispatch *table, size_t table_size)
{
    for (size_t i = 0; i < GS_COUNT(entry_points); i++) {
        const struct entry_point *entry = &entry_points[i];
        if (entry->hook && entry->table_offset < table_size && read_slot(table, entry->table_offset) &&
            read_slot(&driver->next, entry->next_offset))
            write_slot(table, entry->table_offset, GS_CL_CAST(void *, entry->hook));
    }
}

static bool owns(const struct gs_cl_driver *driver, const struct gs_cl_object *object)
{
    const void *dispatch_data = gs_cl_dispatch_data(driver->platform);
    if (dispatch_data)
        return gs_cl_dispatch_data(object) == dispatch_data;
    return object->table == ((const struct gs_cl_object *)driver->platform)->table;
}

static struct gs_cl_driver *driver_of(const void *handle)
{
    struct gs_cl_driver *driver = drivers;
    while (driver->older && handle && !owns(driver, handle))
        driver = driver->older;
    return driver;
}

const struct gs_cl_next *gs_cl_next(const void *handle)
{
    return &driver_of(handle)->next;
}

const struct gs_cl_next *gs_cl_next_with(const void *handle, size_t offset)
{
    struct gs_cl_driver *driver = driver_of(handle);
    for (struct gs_cl_driver *other = drivers; !read_slot(&driver->next, offset); other = other->older)
        driver = other;
    return &driver->next;
}

void *gs_cl_hook_address(cl_platform_id platform, const char *name, void *address)
{
    for (size_t i = 0; address && name && i < GS_COUNT(entry_points); i++) {
        const struct entry_point *entry = &entry_points[i];
        if (!entry->hook || strcmp(entry->name, name) != 0)
            continue;
        struct gs_cl_next *next = &driver_of(platform)->next;
        void *hook = GS_CL_CAST(void *, entry->hook);
        /* A driver may answer from its own table, which holds the hook by now. */
        if (address != hook && !read_slot(next, entry->next_offset))
            write_slot(next, entry->next_offset, address);
        return hook;
    }
    return address;
}

void *CL_API_CALL gs_clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name)
{
    void *address = gs_cl_next(platform)->clGetExtensionFunctionAddressForPlatform(platform, name);
    return gs_cl_hook_address(platform, name, address);
}
