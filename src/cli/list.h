/* How a workload's parameter is told, in `kernelrace list`, the man page and the completions. */
#ifndef KR_CLI_LIST_H
#define KR_CLI_LIST_H

#include "workloads/workload.h"

/* Such as "n=N" or "precision=float|double". */
const char *kr_param_form(const kr_param *param, kr_arena *arena);

/* What it does, and its default. */
const char *kr_param_help(const kr_param *param, kr_arena *arena);

#endif
