/* A Vulkan layer for tests only, which turns a software driver into devices that the test machine lacks.
 *
 * Each file is a module that fakes one trait, and lists its FAKE_DEVICE_* variables at its top. Modules stack
 * as layers do: a hook reaches the next module that has one, and at last the next layer, with FAKE_NEXT. To
 * add a trait, write a file like the others and name it in FAKE_MODULES.
 *
 * Beneath the validation layer, it has validation judge the profiler against the faked device. Traits that
 * validation would hide or reject go above it. It serves one instance and one device at a time. */
#ifndef FAKE_DEVICE_H
#define FAKE_DEVICE_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_layer.h>

#include "core/buffer.h"

/* The first is nearest the program. */
/* clang-format off */
#define FAKE_MODULES(X) \
    X(faults) X(counters) X(queries) X(buffers) X(commands) X(executables) \
    X(physical) X(handles) X(clock) X(families) X(queues)
/* clang-format on */

enum {
    FAKE_FAMILIES = 8,
    FAKE_QUEUES = 2 /* in each family */
};

struct fake_hook {
    const char *name;
    PFN_vkVoidFunction function;
};

struct fake_module {
    const char *setting;           /* that switches it on; null if it is always on */
    const struct fake_hook *hooks; /* ends with a zeroed one */
};

#define FAKE_DECLARE(name) extern const struct fake_module fake_##name;
FAKE_MODULES(FAKE_DECLARE)

#define FAKE_NAME(name) #name
/* The conditional checks the function's type. */
#define FAKE_HOOK(name, function)                                             \
    {                                                                         \
        FAKE_NAME(name), (PFN_vkVoidFunction)(1 ? (function) : (PFN_##name)0) \
    }

/* Needs THIS_MODULE to be defined. */
#define FAKE_NEXT(name) ((PFN_##name)fake_next(&THIS_MODULE, #name))
PFN_vkVoidFunction fake_next(const struct fake_module *module, const char *name);

/* Settings are named without their FAKE_DEVICE_ prefix. Null when not set. */
const char *fake_text(const char *setting);
double fake_number(const char *setting, double otherwise);
/* Whether the setting, a list with commas, has this item. */
bool fake_lists(const char *setting, const char *item);

/* Appends a line to the file that FAKE_DEVICE_LOG names. */
__attribute__((format(printf, 1, 2))) void fake_log(const char *format, ...);

/* Unless the rule holds, prints "fake device: broken rule: RULE" and ends the program with status 86. */
void fake_require(bool holds, const char *rule);

bool fake_enables(const VkDeviceCreateInfo *info, const char *extension);

/* Zeroed; ends the program when out of memory. */
void *fake_allocate(size_t size);

/* Writable, so that a module can take out what the driver lacks. It must put it back before it returns. */
void *fake_find(const void *chain, VkStructureType type);

/* Answers a call that lists things, and returns its result. */
VkResult fake_enumerate(const void *items, uint32_t count, size_t size, uint32_t *room, void *out);

#endif
