/* Group memory whose size is chosen at the launch. */
#include "lang/lower/passes.h"
#include "lang/survey.h"

void kr_size_group_memory(kr_lowering *lowering)
{
    const kr_function *kernel = lowering->program->kernel;
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        const kr_symbol *symbol = kernel->parameters[i];
        if (kr_is_local_argument(symbol)) {
            kr_refuse(lowering->compiler, symbol->place, "a kernel's __local argument ('%s')",
                      symbol->name);
        }
    }
}
