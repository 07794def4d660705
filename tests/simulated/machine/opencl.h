/* The objects of the simulated OpenCL. */
#ifndef KR_TESTS_SIMULATED_OPENCL_H
#define KR_TESTS_SIMULATED_OPENCL_H

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "machine.h"

enum {
    MOST_LOG_BYTES = 256
};

/* The names of these are OpenCL's.
 * NOLINTBEGIN(bugprone-reserved-identifier) */

struct _cl_mem {
    char *bytes;
    bool is_part;
};

struct _cl_program {
    char *source; /* NULL where it came as PTX */
    char *ptx;
    module loaded;
    char log[MOST_LOG_BYTES];
};

struct _cl_kernel {
    launch work;
};

struct _cl_event {
    double start_seconds;
    double end_seconds;
};

/* NOLINTEND(bugprone-reserved-identifier) */

#endif
