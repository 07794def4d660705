/* Memory whose size a file chooses. */
#ifndef KR_FORMATS_CONTENTS_H
#define KR_FORMATS_CONTENTS_H

#include "base/error.h"

/* Zeroed memory, to release with free. More than the machine has free is KR_BAD_INPUT. */
kr_status kr_allocate_contents(uint64_t size_bytes, void **memory, kr_error *error);

#endif
