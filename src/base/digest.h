/* A quick hash of any bytes. */
#ifndef KR_BASE_DIGEST_H
#define KR_BASE_DIGEST_H

#include "base/common.h"

/* 64 bits, which a change to any one word of the bytes changes. */
uint64_t kr_digest_bytes(const void *bytes, size_t size_bytes);

#endif
