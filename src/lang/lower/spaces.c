/* Address spaces, for a target whose pointers must name theirs. */
#include "lang/lower/passes.h"

void kr_lower_spaces(kr_lowering *lowering)
{
    (void)lowering;
}
