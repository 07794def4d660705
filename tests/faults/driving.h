/* Runs the program of driven/driven.h. */
#ifndef KR_TESTS_DRIVING_H
#define KR_TESTS_DRIVING_H

#include "cli/program.h"

/* It lives until the next run. */
typedef struct {
    kr_outcome outcome;
    json_t *results;
} kr_driven;

/* On the simulated machine, with the stand-ins for NVIDIA's libraries, and with more words for
 * `env`. It fails the test if a process or a file other than the tuning cache is left. */
kr_driven kr_drive_simulated(const char *variables, const char *arguments);

/* On PoCL, or the driver that OCL_ICD_VENDORS names among the variables, and no other. */
kr_driven kr_drive_opencl(const char *variables, const char *arguments);

/* Whether KERNELRACE_TEST_WHOLE asks for more than CI has time for. */
bool kr_test_is_whole(void);

#endif
