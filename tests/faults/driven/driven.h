/* kernelrace, linked so that a test stands between it and the libraries of CUDA and OpenCL. Every
 * function that it looks up in one of them is replaced by one gate, so none can be missed.
 *
 *   KR_FAULTS      "NAME PATH FAULT ...". A fault is error, crash or hang. A path is a hash of the
 *                  calls that led there, or 0 for any.
 *   KR_CALL_LOG    a file that gets "loads NAME 0" for each function that is looked up, and "fails
 *                  NAME PATH" for each fault. That is "fails-listing" while devices are listed, and
 *                  "fails-aside" while a buffer is freed or a kernel inspected.
 *   KR_NOTE_PATHS  adds "calls NAME PATH" to that, for each path that is taken
 *   KR_DISGUISE    a row of disguises.c, as which the drivers then pass.
 */
#ifndef KR_TESTS_DRIVEN_H
#define KR_TESTS_DRIVEN_H

#include "base/common.h"

/* Never returns. The parent's wait for this process runs out at once, and no other wait does. */
void hang(void);

/* Past the gate. */
void *__real_dlsym(void *library, const char *name); /* NOLINT(bugprone-reserved-identifier) */

typedef void function(void);

/* What stands for a driver's function under the disguise; NULL where that lacks it. */
function *disguise(const char *name, function *real);

#endif
