/* The command line. Only this folder prints or exits. */
#ifndef KR_CLI_CLI_H
#define KR_CLI_CLI_H

#include "workloads/workload.h"

/* The whole program, for a list of workloads that ends in NULL. Gives the exit code. */
int kr_cli_main(int argument_count, char **arguments, const kr_workload *const *workloads);

#endif
