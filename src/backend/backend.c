/* What several back ends need alike. */
#include "backend/backend.h"

#include <string.h>

kr_adapter *kr_adapters_add(kr_adapters *adapters, uint32_t index)
{
    if (adapters->count == KR_MAX_ADAPTERS) {
        return NULL;
    }
    kr_adapter *adapter = &adapters->items[adapters->count++];
    *adapter = (kr_adapter){.index = index};
    return adapter;
}

void kr_pack_scalars(const kr_bound_command *command, unsigned char *block)
{
    for (size_t i = 0; i < command->argument_count; i++) {
        const kr_bound_argument *argument = &command->arguments[i];
        if (argument->value) {
            memcpy(block + argument->offset_bytes, argument->value, argument->size_bytes);
        }
    }
}

void kr_report_glsl_math(kr_math math, const kr_translation *translation, kr_build_report *report)
{
    if (math != KR_MATH_PRECISE) {
        return;
    }
    if (translation->uses & (KR_USES_FLOAT_DIVIDE | KR_USES_FLOAT_ROOT)) {
        report->breaks_contract = true;
        kr_notes_add(&report->notes,
                     "GLSL has no precise division or roots, which the kernel uses");
    } else {
        kr_notes_add(&report->notes, "GLSL leaves it to the driver whether denormals are kept");
    }
}

bool kr_is_llvmpipe(const char *name)
{
    return strstr(name, "llvmpipe") != NULL;
}
