/* Runs tests on real drivers, in the test's own process. */
#ifndef KR_TESTS_LANES_H
#define KR_TESTS_LANES_H

#include "backend/context.h"
#include "support/testing.h"

/* A test's `*state`. */
typedef struct {
    const kr_adapter *adapter;
    kr_context *context;
} kr_test_lane;

/* Runs the tests once on each usable adapter, and returns the number that failed. The OpenMP lane
 * takes part only if `setup` has host kernels. With KERNELRACE_REQUIRE_LANES set, as in CI, a
 * missing PoCL, llvmpipe, lavapipe or OpenMP is a failure. KERNELRACE_TEST_GPU_API keeps to the GPU
 * lanes of the APIs that it lists. */
int kr_test_on_lanes(const struct CMUnitTest *tests, size_t count, const kr_setup *setup);

/* Each of these fails the test if it cannot be done. The caller frees what it gets. */
kr_buffer *kr_test_buffer(const kr_test_lane *lane, const void *data,
                          size_t size_bytes);     /* NULL data poisons */
void kr_test_read(kr_buffer *buffer, void *data); /* also checks the guards */
void kr_test_run(const kr_test_lane *lane, const kr_command *commands, size_t count);

#endif
