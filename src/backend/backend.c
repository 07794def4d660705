/* What several back ends need alike. */
#include "backend/backend.h"

#include <math.h>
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

void kr_explain_reset(kr_error *error)
{
    kr_error_set(error,
                 "%s. A GPU's watchdog ends work that runs for a few seconds, above all where the "
                 "GPU drives a display: give a smaller size, or use a GPU with no display. A stray "
                 "access or another program can cause a reset too",
                 error->message);
}

double kr_timer_span(const kr_timer *timer, uint64_t start, uint64_t end, double host_seconds)
{
    if (timer->bits == 0) {
        return 0;
    }
    uint64_t most_ticks = UINT64_MAX >> (64 - kr_min(timer->bits, 64));
    double seconds = (double)((end - start) & most_ticks) * timer->tick_seconds;
    double half_turn_seconds = (double)most_ticks / 2 * timer->tick_seconds;
    return fmax(seconds, host_seconds) < half_turn_seconds ? seconds : 0;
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
        kr_notes_add(&report->notes, "GLSL has no precise division or roots, which the kernel "
                                     "uses; --math fast puts the APIs on equal terms");
    } else {
        kr_notes_add(&report->notes, "GLSL leaves it to the driver whether denormals are kept");
    }
}

bool kr_is_llvmpipe(const char *name)
{
    return strstr(name, "llvmpipe") != NULL;
}
