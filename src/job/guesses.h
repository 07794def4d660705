/* Guesses at the words that a kernel still needs, for a command that the user then corrects. All
 * text lives in the arena, or as long as the signature. */
#ifndef KR_JOB_GUESSES_H
#define KR_JOB_GUESSES_H

#include "lang/lang.h"

typedef struct {
    const char *length; /* of each buffer */
    const char *global;
    const char *local;
} kr_likely_sizes;

kr_likely_sizes kr_guess_sizes(const kr_source *source, const kr_signature *signature,
                               kr_arena *arena);

/* As "rand[n]". */
const char *kr_guess_value(const kr_input *input, const char *length, kr_arena *arena);

/* The first `kernel<<<...>>>` of the source's host code, as "FILE:LINE: text", or NULL. */
const char *kr_find_host_launch(const kr_source *source, const char *kernel, kr_arena *arena);

#endif
