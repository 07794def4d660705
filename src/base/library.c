#include "base/library.h"

#include <dlfcn.h>
#include <string.h>

kr_status kr_library_load(const char *file, const kr_symbol *symbols, size_t symbol_count,
                          void *table, kr_error *error)
{
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        const char *cause = dlerror();
        if (strstr(cause, file) == cause && strstr(cause, "No such file")) {
            return KR_FAIL(error, KR_UNAVAILABLE, "%s was not found", file);
        }
        return KR_FAIL(error, KR_UNAVAILABLE, "%s did not load (%s)", file, cause);
    }
    for (size_t i = 0; i < symbol_count; i++) {
        void *function = dlsym(library, symbols[i].name);
        if (!function && !symbols[i].optional) {
            return KR_FAIL(error, KR_UNAVAILABLE, "%s is too old: it has no %s", file,
                           symbols[i].name);
        }
        memcpy((char *)table + symbols[i].offset, &function, sizeof function);
    }
    return KR_OK;
}
