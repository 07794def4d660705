/* What a worker is asked, and what it answers. Both ends are the same program, so the structs go
 * over the socket as they are. The plan, its sources and its buffers go through shared memory. */
#ifndef KR_RACE_WORKER_PROTOCOL_H
#define KR_RACE_WORKER_PROTOCOL_H

#include "backend/sensors/meter.h"
#include "race/worker/caches.h"
#include "race/worker/passes.h"

/* A worker is this program, started with this one argument and these descriptors. */
#define KR_WORKER_ARGUMENT "--worker"
enum {
    KR_WORKER_SOCKET = 3,
    KR_WORKER_MEMORY = 4,
    KR_WORKER_CALL_NOTE = 5,
    KR_WORKER_STASH = 6
};

typedef enum {
    KR_ASK_LIST,     /* the adapters of `adapter.api` */
    KR_ASK_OPEN,     /* the adapter, unless it is open already with this workload and setup */
    KR_ASK_BUILD,    /* the plan's kernels or its library, after dropping any earlier plan */
    KR_ASK_ALLOCATE, /* fresh buffers */
    KR_ASK_RESTORE,  /* write the inputs, and poison the other buffers */
    KR_ASK_WATCH,    /* KR_UNSUPPORTED if the driver cuts a loop of the plan */
    KR_ASK_RUN,      /* `passes` more; earlier runs must add up to whole periods of the plan */
    KR_ASK_FETCH,    /* the outputs of the last run, and a look at every guard */
    KR_ASK_TURN,     /* `lead_in` passes, then `passes` timed, restoring as the plan needs */
    KR_ASK_LEG,      /* the same, of a portion of the plan and in step with other workers (leg.h) */
    KR_ASK_LAUNCH_COST,
    KR_ASK_INSPECT, /* the plan's `kernel` */

    /* These two go on until one more byte arrives. Only a one-shot plan is restored meanwhile. */
    KR_ASK_KEEP_RUNNING, /* batches of `passes` */
    KR_ASK_KEEP_RESTORING,

    /* Of the sensors of `subject`. */
    KR_ASK_FACTS,
    KR_ASK_GLIMPSE,
    KR_ASK_USERS,
    KR_ASK_COUNTER, /* KR_UNAVAILABLE if it has none for energy */
    KR_ASK_POWER,   /* over `window_seconds` */
} kr_ask;

/* Where things lie in the shared memory. */
typedef struct {
    uint64_t order;      /* see order.h */
    uint64_t inspection; /* see inspect.h */
    uint64_t leg;        /* these two: see leg.h */
    uint64_t gate;
    uint64_t inputs[KR_MAX_BUFFERS];
    uint64_t outputs[KR_MAX_BUFFERS];
    uint64_t total_bytes;
} kr_layout;

typedef struct {
    kr_ask ask;
    uint64_t lead_in;
    uint64_t passes;
    bool device_timer;
    uint32_t kernel;
    kr_math math;
    bool has_stock_buffers;
    bool has_stash;
    uint32_t library; /* 1 more than its index in kr_vendor_libraries, or 0 for our kernels */
    char workload[KR_NAME_BYTES]; /* whose host kernels are wanted; "" for none */
    kr_caches caches;             /* heeded only by a fresh worker */
    kr_visibility visibility;
    kr_adapter adapter;
    kr_layout layout;
    kr_subject subject;
    double window_seconds;
} kr_request;

typedef struct {
    kr_status status;
    kr_error error;
    double seconds;      /* of what was asked; for the launch cost, of one launch in a chain */
    kr_tally tally;      /* of a run or a turn, in place of those seconds */
    double wall_seconds; /* of a turn's passes, with the restoring between them */
    uint64_t passes;     /* that those two are of, in a steady load */
    double round_trip_seconds;
    kr_stray_write stray;
    uint32_t stray_buffer;
    kr_build_report report;
    kr_adapters adapters;
    kr_facts facts;
    kr_glimpse glimpse;
    kr_users users;
    kr_power power;
} kr_reply;

#endif
