/* A library that holds its shader the way C++ engines do: as a mangled symbol with a suffix. */
#include "tests/names/embedded.h"

#define tally_comp _ZN7shadersL15reduce_f32_dataE
#include "tally.comp.h"

__attribute__((visibility("default"))) struct sample_spirv embedded_shader(void)
{
    return SAMPLE_SPIRV(tally_comp);
}
