/* A kernel's parameters and variables, described for a host that knows nothing of the tree. */
#ifndef KR_LANG_SIGNATURE_H
#define KR_LANG_SIGNATURE_H

#include "lang/parse/parse.h"

/* All that it points to lives in `arena`. */
kr_signature kr_signature_of(const kr_unit *unit, const kr_heading *heading, kr_arena *arena);

#endif
