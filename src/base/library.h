/* Shared libraries loaded at run time. They stay loaded: drivers rarely survive being unloaded. */
#ifndef KR_BASE_LIBRARY_H
#define KR_BASE_LIBRARY_H

#include "base/error.h"

/* One function pointer in a struct of entry points. */
typedef struct {
    const char *name;
    size_t offset;
    bool optional; /* left NULL when the library lacks it */
} kr_symbol;

/* The row for a field of `table` that has the function's own name. */
#define KR_SYMBOL(table, function)                                                                 \
    {                                                                                              \
#function, offsetof(table, function), false                                                \
    }
#define KR_OPTIONAL_SYMBOL(table, function)                                                        \
    {                                                                                              \
#function, offsetof(table, function), true                                                 \
    }

/* Opens `file` and fills `table`. A missing file or function is KR_UNAVAILABLE. */
kr_status kr_library_load(const char *file, const kr_symbol *symbols, size_t symbol_count,
                          void *table, kr_error *error);

#endif
