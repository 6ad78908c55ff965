/* Programs that embed their shaders usually hold each in a symbol with a good name. This finds it. */
#ifndef LAYER_SYMBOLS_H
#define LAYER_SYMBOLS_H

#include "layer/spirv.h"

/* The name of the one symbol, in any loaded object, that holds this module; NULL if none or several do. It
 * reads files, and takes a lock. */
const struct gs_text *symbols_name(const struct spirv_key *key);

#endif
