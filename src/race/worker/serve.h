/* The worker's side. A program that races calls this first in main(), so that it can be its own
 * worker. */
#ifndef KR_RACE_WORKER_SERVE_H
#define KR_RACE_WORKER_SERVE_H

#include "workloads/workload.h"

/* If this process was started as a worker, serves its parent to the end and gives true. */
bool kr_serve_if_worker(int argument_count, char **arguments, const kr_workload *const *workloads);

#endif
