#ifndef NAMES_EMBEDDED_H
#define NAMES_EMBEDDED_H

#include "samples/support/vk.h"

struct sample_spirv embedded_shader(void);

#endif
