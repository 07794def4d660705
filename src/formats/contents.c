#include "formats/contents.h"

#include <stdlib.h>

#include "base/host.h"
#include "base/number.h"

kr_status kr_allocate_contents(uint64_t size_bytes, void **memory, kr_error *error)
{
    uint64_t free_bytes = size_bytes > KR_MIB ? kr_host_free_bytes() : 0; /* 0 is unknown */
    *memory = free_bytes == 0 || size_bytes <= free_bytes ? calloc(kr_max(size_bytes, 1), 1) : NULL;
    if (!*memory) {
        return KR_FAIL(error, KR_BAD_INPUT, "its contents need %s, too much for the free memory",
                       kr_label_bytes(size_bytes).text);
    }
    return KR_OK;
}
