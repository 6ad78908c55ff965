#ifndef GS_DEMANGLE_H
#define GS_DEMANGLE_H

#include "core/text.h"

/* A C++ symbol as its author would write it, without parameter types; any other name as it is. Interned like
 * a name. */
const struct gs_text *gs_demangle(const char *symbol);

#endif
