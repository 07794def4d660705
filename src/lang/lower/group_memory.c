/* Group memory whose size is chosen at the launch. */
#include "lang/lower/passes.h"

void kr_size_group_memory(kr_lowering *lowering)
{
    (void)lowering;
}
