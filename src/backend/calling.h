/* Word of the driver call in progress, left where it can be read after a crash or during a hang.
 * Every API pays the same for it: one store before a call, and one after. */
#ifndef KR_BACKEND_CALLING_H
#define KR_BACKEND_CALLING_H

#include "base/common.h"

/* Its pointer is one of the process that writes it, where the program lies at `base`. */
typedef struct {
    const char *volatile name;
    uintptr_t base;
} kr_call_note;

extern kr_call_note *kr_call_in_progress;

/* Has this process write to `note` from now on. It may be in shared memory. */
void kr_call_note_adopt(kr_call_note *note);

/* The call that a note names, whichever process of this program wrote it. NULL if there is none, or
 * if the note has been overwritten. */
const char *kr_call_note_read(const kr_call_note *note);

static inline const char *kr_call_begin(const char *name)
{
    const char *outer = kr_call_in_progress->name;
    kr_call_in_progress->name = name;
    return outer;
}

static inline void kr_call_end(const char *const *outer)
{
    kr_call_in_progress->name = *outer;
}

/* Gives the value of `call`, which may be void, with `name` on record meanwhile. The name must be a
 * string constant of this program. */
#define KR_CALLING(name, call)                                                                     \
    __extension__({                                                                                \
        __attribute__((cleanup(kr_call_end), unused)) const char *kr_outer = kr_call_begin(name);  \
        call;                                                                                      \
    })

#endif
