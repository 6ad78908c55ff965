/* Why a Vulkan command has no time. docs/vulkan.md explains each. */
#ifndef LAYER_REASONS_H
#define LAYER_REASONS_H

#include "core/text.h"

#define REASONS(X)                                                                                \
    X(NO_MEMORY, "out of memory")                                                                 \
    X(NO_TIMESTAMPS, "the queue family has no timestamps")                                        \
    X(NO_RESET, "the queue family cannot reset queries, and the device lacks hostQueryReset")     \
    X(NO_COPY, "secondary or simultaneous-use buffer on a queue family that cannot copy queries") \
    X(PROTECTED, "protected command buffer")                                                      \
    X(DEVICE_GROUP, "device group")                                                               \
    X(SEVERAL_QUEUES, "simultaneous-use buffer that may run on several queues at once")           \
    X(REPEATS_IN_PASS, "simultaneous-use buffer that may repeat inside a render pass")            \
    X(REPEATED_NESTED, "simultaneous-use secondary with no place to save its times")              \
    X(PER_TILE, "per-tile execution")                                                             \
    X(NO_PLACE, "suspended or resumed pass with no place for a timestamp")                        \
    X(OVERTAKEN, "submitted again before its results could be read")                              \
    X(NOT_CHOSEN, "included only by a label from outside its command buffer")                     \
    X(DEVICE_LOST, "device lost")                                                                 \
    X(DESTROYED, "still pending when the device was destroyed")

#define REASON_CONSTANT(name, text) REASON_##name,
enum reason {
    REASON_NONE,
    REASONS(REASON_CONSTANT) REASON_COUNT
};

/* Null for REASON_NONE. */
const struct gs_text *reason_text(enum reason reason);

#endif
