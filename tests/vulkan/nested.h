#ifndef VULKAN_NESTED_H
#define VULKAN_NESTED_H

#include "tests/vulkan/scenario.h"

/* fixture_init, with nested command buffers if the headers and the device have them. Returns whether so. */
bool nested_init(struct fixture *fixture);

#endif
