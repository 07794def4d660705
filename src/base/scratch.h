/* The user's folder for caches, and temporary folders that go however the program ends. */
#ifndef KR_BASE_SCRATCH_H
#define KR_BASE_SCRATCH_H

#include <limits.h>
#include <sys/types.h>

#include "base/error.h"

/* XDG_CACHE_HOME, or .cache in HOME. It need not exist. Fails where the environment names none. */
kr_status kr_cache_home(char folder[PATH_MAX], kr_error *error);

/* A zeroed one is no folder. */
typedef struct {
    char folder[PATH_MAX];
    pid_t sweeper; /* a process that removes the folder if we die first, or 0 */
    int lifeline;  /* the pipe whose closing tells it so */
} kr_scratch;

/* Makes a folder in `parent` whose name starts with `stem`. False if that cannot be done. */
bool kr_scratch_create(const char *parent, const char *stem, kr_scratch *scratch);

/* Removes the folder, if there is one, with all that is in it. */
void kr_scratch_remove(kr_scratch *scratch);

#endif
