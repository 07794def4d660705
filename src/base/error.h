/* How failure is reported: a function returns a status and fills its caller's error. The cause is
 * written first, and context is put before it on the way up. */
#ifndef KR_BASE_ERROR_H
#define KR_BASE_ERROR_H

#include "base/common.h"

typedef enum {
    KR_OK,
    KR_BAD_INPUT,   /* the user's words or file are at fault */
    KR_UNSUPPORTED, /* valid work that this target or device cannot do */
    KR_UNAVAILABLE, /* a driver or library is missing */
    KR_FAILED,      /* a driver or the system reported an error */
    KR_CRASHED,     /* a worker died */
    KR_TIMED_OUT,
    KR_INTERRUPTED,
} kr_status;

enum {
    KR_MESSAGE_BYTES = 8192
};

typedef struct {
    char message[KR_MESSAGE_BYTES];
} kr_error;

void kr_error_set(kr_error *error, const char *format, ...) KR_PRINTF(2, 3);

/* Turns the message into "CONTEXT: message". */
void kr_error_add_context(kr_error *error, const char *format, ...) KR_PRINTF(2, 3);

/* Sets the message and gives `status`. A macro, so that static analysis sees the value. */
#define KR_FAIL(error, status, ...) (kr_error_set(error, __VA_ARGS__), (status))

/* Returns from the calling function unless `call` gives KR_OK. */
#define KR_TRY(call)                                                                               \
    do {                                                                                           \
        kr_status tried = (call);                                                                  \
        if (tried != KR_OK) {                                                                      \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)

#endif
