#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "tests/devices/fake_device/fake.h"

const char *fake_text(const char *setting)
{
    char name[64];
    snprintf(name, sizeof name, "FAKE_DEVICE_%s", setting);
    return getenv(name);
}

double fake_number(const char *setting, double otherwise)
{
    const char *text = fake_text(setting);
    return text ? strtod(text, NULL) : otherwise;
}

bool fake_lists(const char *setting, const char *item)
{
    for (const char *at = fake_text(setting); at && *at; at += *at == ',') {
        size_t length = strcspn(at, ",");
        if (length == strlen(item) && strncmp(at, item, length) == 0)
            return true;
        at += length;
    }
    return false;
}

void fake_log(const char *format, ...)
{
    const char *path = fake_text("LOG");
    FILE *file = path ? fopen(path, "ae") : NULL;
    if (!file)
        return;
    va_list arguments;
    va_start(arguments, format);
    vfprintf(file, format, arguments);
    va_end(arguments);
    fputc('\n', file);
    fclose(file);
}

void fake_require(bool holds, const char *rule)
{
    if (holds)
        return;
    fprintf(stderr, "fake device: broken rule: %s\n", rule);
    _exit(86);
}

bool fake_enables(const VkDeviceCreateInfo *info, const char *extension)
{
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++) {
        if (strcmp(info->ppEnabledExtensionNames[i], extension) == 0)
            return true;
    }
    return false;
}

void *fake_allocate(size_t size)
{
    void *block = calloc(1, GS_MAX(size, 1));
    if (!block)
        abort();
    return block;
}

void *fake_find(const void *chain, VkStructureType type)
{
    const VkBaseInStructure *link = chain;
    while (link && link->sType != type)
        link = link->pNext;
    return (void *)link;
}

VkResult fake_enumerate(const void *items, uint32_t count, size_t size, uint32_t *room, void *out)
{
    *room = out ? GS_MIN(*room, count) : count;
    if (out)
        memcpy(out, items, *room * size);
    return *room < count ? VK_INCOMPLETE : VK_SUCCESS;
}
