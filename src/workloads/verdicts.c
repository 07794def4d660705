#include "workloads/verdicts.h"

#include "base/digest.h"
#include "base/parallel.h"
#include "base/random.h"

typedef struct {
    const char *bytes;
    uint64_t parts[KR_MAX_PARTS];
} digestion;

static void digest_part(void *shared, kr_part part)
{
    digestion *whole = shared;
    whole->parts[part.index] = kr_digest_bytes(whole->bytes + part.start, part.end - part.start);
}

static uint64_t digest_buffer(const void *bytes, uint64_t size_bytes)
{
    digestion whole = {.bytes = bytes};
    kr_parallel_weighted(size_bytes, 1, digest_part, &whole);
    return kr_digest_bytes(whole.parts, sizeof whole.parts);
}

static uint64_t digest_buffers(const kr_plan *plan, const kr_buffers *buffers)
{
    uint64_t digest = 0;
    for (size_t i = 0; i < plan->buffer_count; i++) {
        const kr_plan_buffer *buffer = &plan->buffers[i];
        if (buffer->role & KR_FILLED) {
            digest = kr_mix(digest, digest_buffer(buffers->inputs[i], buffer->size_bytes));
        }
        if (buffer->role & KR_CHECKED) {
            digest = kr_mix(digest, digest_buffer(buffers->outputs[i], buffer->size_bytes));
        }
    }
    return digest;
}

void kr_verdict_of(kr_verdicts *verdicts, kr_judge *judge, kr_problem *problem, const kr_plan *plan,
                   const kr_buffers *buffers, kr_check *check)
{
    uint64_t digest = digest_buffers(plan, buffers);
    for (size_t i = 0; i < kr_min(verdicts->count, KR_KEPT_VERDICTS); i++) {
        if (verdicts->digests[i] == digest) {
            *check = verdicts->checks[i];
            return;
        }
    }
    judge(problem, plan, buffers, check);
    if (!check->wrong) {
        size_t place = verdicts->count++ % KR_KEPT_VERDICTS;
        verdicts->digests[place] = digest;
        verdicts->checks[place] = *check;
    }
}
