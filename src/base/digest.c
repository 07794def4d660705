#include "base/digest.h"

#include <string.h>

#include "base/random.h"

enum {
    CHAINS = 8, /* that are mixed side by side, so that none waits for the multiplier */
};

uint64_t kr_digest_bytes(const void *bytes, size_t size_bytes)
{
    uint64_t chains[CHAINS] = {0};
    uint64_t words[CHAINS];
    size_t whole_bytes = size_bytes - size_bytes % sizeof words;
    for (size_t start = 0; start < whole_bytes; start += sizeof words) {
        memcpy(words, (const char *)bytes + start, sizeof words);
#pragma GCC unroll 8
        for (size_t i = 0; i < CHAINS; i++) {
            chains[i] = kr_mix(chains[i], words[i]);
        }
    }
    uint64_t rest[CHAINS] = {0};
    memcpy(rest, (const char *)bytes + whole_bytes, size_bytes - whole_bytes);
    uint64_t digest = size_bytes;
    for (size_t i = 0; i < CHAINS; i++) {
        digest = kr_mix(digest, kr_mix(chains[i], rest[i]));
    }
    return digest;
}
