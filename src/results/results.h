/* The results record, from which every output is made. docs/results.md describes each field.
 * What it points to lives in its arena, except the machine and the command. */
#ifndef KR_RESULTS_RESULTS_H
#define KR_RESULTS_RESULTS_H

#include "backend/inspection.h"
#include "backend/libraries/libraries.h"
#include "base/number.h"
#include "results/explanation.h"
#include "results/machine.h"
#include "results/readings.h"
#include "results/tuning.h"
#include "workloads/workload.h"

/* The least standard deviation, between separate runs, of the logarithm of a GPU kernel's time. */
#define KR_LEAST_DRIFT 0.01

typedef enum {
    KR_MODE_MATCHED,
    KR_MODE_STOCK,
    KR_MODE_TUNED,
} kr_mode;

typedef enum {
    KR_LANE_OK,
    KR_LANE_WRONG,
    KR_LANE_DIVERGED,
    KR_LANE_UNSUPPORTED,
    KR_LANE_UNAVAILABLE,
    KR_LANE_CRASHED,
    KR_LANE_TIMEOUT,
    KR_LANE_ERROR,
} kr_lane_status;

typedef enum {
    KR_VERDICT_TIE,
    KR_VERDICT_FASTER,
    KR_VERDICT_SLOWER,
    KR_VERDICT_UNCLEAR,
} kr_verdict;

/* What a pair of lanes compares. */
typedef enum {
    KR_SCOPE_API,      /* one program on one device */
    KR_SCOPE_PROGRAM,  /* different programs on one device */
    KR_SCOPE_HARDWARE, /* different devices */
} kr_scope;

/* The names in files and on the command line, by value. Each list ends in NULL. */
extern const char *const kr_mode_names[];
extern const char *const kr_math_names[];
extern const char *const kr_lane_status_names[];
extern const char *const kr_basis_names[];
extern const char *const kr_verdict_names[];
extern const char *const kr_scope_names[];
extern const char *const kr_rate_kind_names[];

/* One API, through one driver, on one device; or an API that was wanted and is absent. */
typedef struct {
    size_t api;
    const kr_device *device;          /* NULL if absent */
    const kr_adapter *adapter;        /* likewise */
    const char *absence;              /* the reason */
    bool required;                    /* it was named with --api */
    const kr_vendor_library *library; /* that runs in the place of our own code, or NULL */
} kr_lane;

typedef struct {
    const char *name;
    kr_inspection inspection;
} kr_inspected;

/* Times are of one pass unless their comment says otherwise. 0 is not measured. */
typedef struct {
    kr_lane lane;
    kr_lane_status status;
    const char *reason;
    kr_basis checked;
    kr_settings config; /* its tunables */
    kr_manner manner;
    const kr_energy *energy;       /* NULL unless it was asked for */
    const kr_tuning *tuning;       /* in tuned mode; else NULL */
    const kr_tuning *shape_search; /* the first that an explanation made; no results file has it */
    uint64_t turns;                /* of the loops that wait on a flag */
    uint32_t turns_of[KR_MAX_STEPS]; /* each of those, by its step */
    uint64_t iterations;
    size_t figure_count;
    kr_figure figures[KR_MAX_FIGURES];
    double error;
    double seconds;
    double device_seconds;
    double build_seconds;    /* of all the kernels */
    double upload_seconds;   /* of all the inputs */
    double download_seconds; /* of all the outputs */
    double launch_seconds;   /* of one empty kernel in a chain of them */
    double overhead_seconds; /* of the launches and waits, as empty kernels foretell it */
    double first_seconds;    /* of the first pass, in which some drivers finish a build */
    bool launch_bound;
    uint64_t sample_passes;
    double *samples;
    size_t *blocks; /* of each sample */
    size_t sample_count;
    double *host_seconds; /* beyond the device's own time, in each of the first blocks */
    size_t timer_count;   /* of those */
    bool failed_to_open;  /* at first, or with a fresh worker */
    bool was_built;
    kr_build_report report;      /* its notes are the lane's */
    const kr_inspected *kernels; /* where they were inspected */
    size_t kernel_count;
} kr_lane_result;

/* NULL where it was not searched. */
static inline const kr_tuning *kr_search_of(const kr_lane_result *lane)
{
    return lane->tuning ? lane->tuning : lane->shape_search;
}

/* The time of lane a over the time of lane b, with a 95% interval. */
typedef struct {
    size_t a;
    size_t b;
    kr_scope scope;
    bool matched;
    const char *mismatch; /* why a pair of one program on one device is not matched */
    bool launch_bound;
    double ratio;
    double low;
    double high;
    double log_error; /* the standard error of log(ratio) */
    double freedom;   /* its degrees of freedom */
    kr_verdict verdict;

    /* In a summary, of the races that the mean is over; or of the workloads, if it has several. */
    size_t race_count;
    size_t launch_bound_count;
    double least_ratio;
    double most_ratio;
} kr_comparison;

typedef struct {
    kr_comparison *items;
    size_t count;
} kr_comparisons;

/* A small view of what a workload made. */
typedef struct {
    const char *caption;
    const char *png_base64; /* nothing but that alphabet; NULL where there is no picture */
    uint32_t width;
    uint32_t height;
} kr_thumbnail;

typedef struct {
    const char *workload;
    const char *source_digest; /* of a job's kernels; else NULL */
    kr_domain domain;
    kr_settings params;
    kr_settings config;
    kr_mode mode;
    kr_math math;
    uint64_t seed;
    double flops; /* these five are the plan's */
    double bytes;
    double items;
    bool is_iterative;
    bool is_double;
    const kr_rate *rates;
    size_t rate_count;
    bool capped;
    bool in_turn;       /* the lanes could not be open together */
    bool fresh_workers; /* for each block */
    kr_repetition repetition;
    const kr_lane_result *reference; /* the lane that a job's others were held against, or NULL */
    kr_notes notes;
    kr_notes warnings;
    kr_lane_result *lanes; /* libraries come last */
    size_t lane_count;
    kr_comparisons comparisons;
    kr_comparisons iteration_comparisons; /* of the time for each iteration */
    kr_conditions *conditions;            /* of each device that told any */
    size_t condition_count;
    kr_thumbnail picture;
    bool is_explained;
    kr_explanation *explanations;
    size_t explanation_count;
    kr_borrowing *borrowings;
    size_t borrowing_count;
} kr_race_result;

/* Geometric means over neighbouring races that have the same lanes. */
typedef struct {
    const char *workload; /* NULL where they are of several workloads */
    size_t first_race;
    size_t race_count;
    size_t part_count; /* the races, or the workloads, that the means could be over */
    bool omits_overhead;
    kr_comparisons comparisons;
    kr_comparisons iteration_comparisons;
} kr_summary;

typedef enum {
    KR_ROOF_MEMORY,
    KR_ROOF_FLOAT,
    KR_ROOF_DOUBLE,
    KR_ROOF_KINDS
} kr_roof_kind;

/* The bytes or operations that a device was measured to manage in a second. 0 is unknown. */
typedef struct {
    double rates[KR_ROOF_KINDS];
} kr_roof;

/* In the order of their gravity. */
typedef enum {
    KR_FLAG_WRONG,
    KR_FLAG_FAILED,
    KR_FLAG_LACKING,
    KR_FLAG_SLOW,
    KR_FLAG_BOUND, /* the launcher's fault, and not the node's */
    KR_FLAG_KINDS
} kr_flag_kind;

extern const char *const kr_flag_names[];

/* What is amiss with a device or a node, beside its peers. */
typedef struct {
    kr_flag_kind kind;
    const char *host;
    const kr_device *device; /* NULL where it is the node's */
    const char *reason;
} kr_flag;

typedef struct {
    kr_flag *items;
    size_t count;
} kr_flags;

typedef struct {
    const char *path;    /* that it was read from, or NULL */
    const char *version; /* of the tool that wrote it; NULL is this one */
    const char *const *command;
    size_t command_count;
    char started[32]; /* UTC, as in RFC 3339 */
    double budget_seconds;
    bool complete; /* no race is still to come */
    const kr_machine *machine;
    kr_roof *roofs; /* by device, or NULL */
    kr_race_result *races;
    size_t race_count;
    struct kr_split_result *splits; /* split.h */
    size_t split_count;
    kr_summary *summaries;
    size_t summary_count;
    struct kr_scaling *scalings; /* scaling.h */
    size_t scaling_count;
    kr_flags flags; /* of a survey, for scripts; reports find them afresh */
    kr_arena arena;
} kr_results;

/* The results of several commands, perhaps on several machines. */
typedef struct {
    kr_results *items;
    size_t count;
} kr_runs;

static inline bool kr_results_are_empty(const kr_results *results)
{
    return results->race_count + results->split_count + results->scaling_count == 0;
}

/* The lanes that are not libraries. */
size_t kr_own_lane_count(const kr_race_result *race);

/* "OpenCL", or the name of its library. */
const char *kr_lane_title(const kr_lane *lane);

/* "OpenCL", or "OpenCL #2" where the race has several lanes of it. */
kr_label kr_lane_label(const kr_race_result *race, size_t lane);

/* The same in a file's name: "opencl", or "opencl-2". */
kr_label kr_lane_file_label(const kr_race_result *race, size_t lane);

/* Libraries never do: even one library may choose different code for each driver. */
bool kr_lanes_run_one_program(const kr_lane *a, const kr_lane *b);
bool kr_lane_same(const kr_lane *a, const kr_lane *b);
kr_scope kr_scope_of(const kr_lane *a, const kr_lane *b);

/* What the sensors told of a device during the race, or NULL. */
const kr_conditions *kr_conditions_on(const kr_race_result *race, const kr_device *device);

/* Why its figures are in doubt, by the conditions on its devices; or NULL. */
const char *kr_race_disturbance(const kr_race_result *race);

/* Whether the status makes the whole run a failure. */
bool kr_lane_status_fails(kr_lane_status status);

void kr_comparisons_add(kr_comparisons *comparisons, const kr_comparison *pair, kr_arena *arena);

/* A solver's lanes may take different numbers of iterations, so for it these are of one. */
const kr_comparisons *kr_comparisons_of_equal_work(const kr_race_result *race);

/* The same pair the other way round. */
kr_comparison kr_comparison_turned(const kr_comparison *pair);

/* The comparison of two lanes, turned so that `a` comes first. False if there is none. */
bool kr_comparisons_find(const kr_comparisons *comparisons, size_t a, size_t b,
                         kr_comparison *found);

#endif
