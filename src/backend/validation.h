/* What Vulkan's validation layers and OpenGL's debug output find, when KERNELRACE_VALIDATE asks for
 * them. Findings belong to the process, and wait here until a context is reviewed. */
#ifndef KR_BACKEND_VALIDATION_H
#define KR_BACKEND_VALIDATION_H

#include "base/error.h"
#include "base/notes.h"

bool kr_validation_is_on(void);

/* Tells the reader of a lane's results that `checker` slowed it. */
void kr_validation_note(const char *checker, kr_notes *notes);

/* Takes one message, on any thread. Each goes to standard error, as a driver's own would. Only a
 * fault is a finding: advice on speed is not. */
void kr_validation_hear(const char *checker, bool is_fault, const char *message);

/* Fails with the first finding since the last call, if there was one. */
kr_status kr_validation_collect(kr_error *error);

#endif
