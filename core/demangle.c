#include "core/demangle.h"

#include <stdlib.h>
#include <string.h>

/* From libiberty, whose header clashes with the C library's. */
char *cplus_demangle_v3(const char *mangled, int options);

const struct gs_text *gs_demangle(const char *symbol)
{
    /* SYCL names a kernel by the symbol for its type's name. */
    static const char type_name[] = "typeinfo name for ";
    char *demangled = cplus_demangle_v3(symbol, 0);
    const char *name = demangled ? demangled : symbol;
    if (demangled && strncmp(name, type_name, strlen(type_name)) == 0)
        name += strlen(type_name);
    const struct gs_text *text = gs_intern_name(name);
    free(demangled);
    return text;
}
