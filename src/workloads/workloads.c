#include "workloads/nbody/nbody.h"
#include "workloads/stream/stream.h"

const kr_workload *const kr_workloads[] = {
    &kr_workload_nbody,
    &kr_workload_stream,
    NULL,
};
