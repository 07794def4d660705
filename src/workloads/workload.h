/* A workload is data and a few functions. It knows no API.
 *
 * The caller makes a kr_problem (problem.h), then calls `load`, `plan`, `fill`, and `check` or
 * `save` any number of times. Buffers are host memory, indexed as in the plan. */
#ifndef KR_WORKLOADS_WORKLOAD_H
#define KR_WORKLOADS_WORKLOAD_H

#include "backend/host_kernel.h"
#include "base/notes.h"
#include "lang/lang.h"
#include "workloads/space.h"

enum {
    KR_MAX_PARAMS = 256,
    KR_MAX_LANES = 64,
    KR_MAX_FIGURES = 6
};

typedef enum {
    KR_DOMAIN_NONE, /* a job's */
    KR_DOMAIN_LIMITS,
    KR_DOMAIN_OVERHEAD,
    KR_DOMAIN_DENSE,
    KR_DOMAIN_SPARSE,
    KR_DOMAIN_GRAPHS,
    KR_DOMAIN_IMAGING,
    KR_DOMAIN_SIMULATION,
    KR_DOMAIN_OPTIMISATION,
    KR_DOMAIN_PRIMITIVES,
} kr_domain;

typedef enum {
    KR_PARAM_SIZE,
    KR_PARAM_REAL,
    KR_PARAM_CHOICE,
    KR_PARAM_FILE,
    KR_PARAM_TEXT, /* a job's, which it has read itself */
} kr_param_kind;

/* A row of a table that ends in a NULL name. The parser and `kernelrace list` both read it. */
typedef struct {
    const char *name;
    kr_param_kind kind;
    const char *fallback; /* as a user would type it; NULL leaves the choice to the workload */
    double least;         /* of a size or a real */
    double most;
    const char *const *choices; /* ending in NULL */
    bool power_of_two;
    bool tunable; /* changes the launch shape and not the problem */
    const char *help;
    const char *worthwhile;   /* of a tunable: the values that are tried, rising, as in "64,128" */
    bool worthwhile_per_unit; /* they are for each of the device's compute units */
} kr_param;

typedef struct {
    bool given; /* by the user */
    bool set;   /* given, or from the fallback, or chosen by the workload */
    uint64_t size;
    double real;
    size_t choice;
    const char *path;
    const char *text;
} kr_value;

/* What all the lanes of a race can do. The facts are those of its first device; 0 is unknown. */
typedef struct {
    bool is_cpu;
    uint32_t compute_units;
    uint64_t cache_bytes;  /* the largest last cache among the devices */
    bool cache_unknown;    /* on one of them */
    uint64_t buffer_bytes; /* the largest buffer */
    uint64_t memory_bytes; /* for all the buffers of one lane */
    uint64_t local_bytes;
    uint32_t group_items;
    uint32_t loop_turns; /* that one item may make in all its loops; 0 is no limit */

    /* Of the first CUDA lane. Every lane reads a CUDA source as that does, so all run one program.
     */
    uint32_t cuda_architecture;
} kr_envelope;

/* One workload with one value for each of its parameters. */
typedef struct kr_problem {
    const struct kr_workload *workload;
    kr_value values[KR_MAX_PARAMS]; /* in the order of the workload's table */
    uint64_t seed;
    void *state;       /* the workload's own */
    kr_notes notes;    /* for the reader of the race */
    kr_notes warnings; /* of what makes the race's figures doubtful */
    bool capped;       /* the default size had to be made smaller than it should be */

    /* That of its first race, so that its size and default shape are the same in every later one.
     */
    bool is_settled;
    kr_envelope envelope;

    const struct kr_problem *origin; /* of a candidate (candidate.h); else NULL */

    /* A job's races each find their own reference. With this, the one that it has, or the next that
     * it finds, stays: for it and all its candidates, and no later run counts as that lane's own.
     */
    bool keeps_reference;
} kr_problem;

typedef struct {
    void *const *inputs;  /* the filled buffers as `fill` left them; NULL for the others */
    void *const *outputs; /* the checked buffers, by the names that they have after the last pass */
    size_t lane;          /* that made the outputs */
    const char *lane_title;
} kr_buffers;

/* What a lane's outputs were held against. */
typedef enum {
    KR_BY_REFERENCE,
    KR_BY_AGREEMENT, /* with another lane */
    KR_BY_NOTHING,
} kr_basis;

/* Something that a lane found, such as a residual, for the table and the lane's `metrics`. */
typedef struct {
    const char *name; /* a constant */
    enum {
        KR_FIGURE_REAL,
        KR_FIGURE_WHOLE,
        KR_FIGURE_YES_OR_NO
    } kind;
    double value;
} kr_figure;

/* The outcome of a check. A zeroed one has found nothing wrong. */
typedef struct {
    bool wrong;
    bool is_unmade; /* with `wrong`: nothing passed, but only because we could not check it */
    bool diverged;  /* the lane did as it should, and the method failed; `reason` says how */
    kr_basis basis;
    bool sets_reference; /* later lanes are held against these outputs */
    double error;        /* the largest, relative to the size of the terms that made the value */
    char reason[KR_NOTE_BYTES]; /* the first wrong value: buffer, index, and both numbers */
    uint64_t iterations;        /* of an iterative plan */
    size_t figure_count;
    kr_figure figures[KR_MAX_FIGURES];
} kr_check;

/* A speed for the table and for a lane's `metrics`: a quantity of one pass over its seconds. */
typedef enum {
    KR_RATE_PASSES,
    KR_RATE_TERAFLOPS,
    KR_RATE_GIGABYTES,
    KR_RATE_MILLISECONDS, /* the time itself */
    KR_RATE_ITEMS,        /* the plan's, in a second */
    KR_RATE_ITEM_TIME,    /* the seconds for each of them */
} kr_rate_kind;

typedef struct {
    const char *name;    /* in results; NULL ends the list */
    const char *heading; /* in tables */
    kr_rate_kind kind;
    double scale; /* of the two kinds that count items: 1e-9 gives billions, 1e6 microseconds */
} kr_rate;

/* What the user says of a built-in workload's space. A job reads its own --tune and --where. */
typedef struct {
    const char *const *lists; /* each NAME=VALUE,VALUE...; with none, the axes are ours to choose */
    size_t list_count;
    const char *const *rules;
    size_t rule_count;
    bool frees_given; /* a tunable that was given a value is tuned too */
} kr_wishes;

/* See native.h. */
typedef struct {
    kr_language language;
    const char *summary; /* what it does that the common source cannot: "warp shuffles" */
    const char *text;    /* NULL ends a list */
    const char *kernel;  /* that it stands in for */
    bool needs_inline_ptx;
} kr_native;

struct kr_division;
struct kr_sketch;

typedef struct kr_workload {
    const char *name;
    const char *summary;
    kr_domain domain;
    kr_math math;
    const kr_param *params;
    const kr_rate *rates;
    const char *source_name;
    const char *source; /* OpenCL C */
    const kr_host_kernel *host_kernels;
    const kr_native *natives; /* may be NULL */

    /* A job, made from the user's own kernels, has these in place of the three above. It has no
     * reference of its own: `check` takes the first lane that passes for one, and is given each
     * lane twice. */
    const kr_source *job_sources;
    size_t job_source_count;

    /* A job's own forms of kr_problem_space and kr_candidate_make. `vary` is given a candidate with
     * only its seed, envelope and origin set. Its `state` is released if it is not the origin's. */
    kr_status (*find_space)(kr_problem *problem, const kr_wishes *wishes, kr_arena *arena,
                            kr_space *space, kr_error *error);
    kr_status (*vary)(kr_problem *problem, const kr_space *space, const kr_point *point,
                      kr_problem *candidate, kr_error *error);

    /* A job's hash of the files that fill its buffers. */
    uint64_t (*digest_files)(const kr_problem *problem);

    /* Parameters as on the command line, with spaces between them and lists for sweeps. */
    const char
        *quick; /* for the quick suite, which takes one workload from each domain; else NULL */
    const char *const
        *survey; /* for `run` with no parameters, ending in NULL; NULL is the defaults */
    const char *const *verify; /* small and awkward cases, ending in NULL */

    /* Reads files and refuses values that do not go together, as KR_BAD_INPUT. May be NULL.
     * Candidates (candidate.h) are not loaded: they share the `state`, which so must be made here
     * and hold nothing that depends on a tunable, and it is `plan` that refuses a shape. */
    kr_status (*load)(kr_problem *problem, kr_error *error);
    void (*release)(void *state);

    /* Fills a zeroed plan, and sets each value that was left to the workload. It allocates nothing
     * large, and does not refuse a size for being too large for the envelope: lanes do that. */
    kr_status (*plan)(kr_problem *problem, const kr_envelope *envelope, kr_plan *plan,
                      kr_error *error);

    /* Adds conditions, written as for --where, that a shape must meet to be worth trying on this
     * problem, which has been planned. None of them bars the default's values. May be NULL. */
    void (*narrow)(const kr_problem *problem, kr_notes *rules);

    /* The inputs start as zeros. Only a job's formulas can fail here. NULL where there is no input.
     */
    kr_status (*fill)(kr_problem *problem, const kr_plan *plan, void *const *inputs,
                      kr_error *error);

    /* Judges the outputs of one pass. */
    void (*check)(kr_problem *problem, const kr_plan *plan, const kr_buffers *buffers,
                  kr_check *check);

    /* For --save; all four are NULL where there is nothing to save. `check_save` refuses a name or
     * a file type before the problem is planned. `save` is given the outputs of `passes_to_save`
     * passes, or of one if that is NULL. */
    const char *const *outputs; /* the names, the main result first, ending in NULL */
    kr_status (*check_save)(const kr_problem *problem, const char *name, const char *path,
                            kr_error *error);
    uint64_t (*passes_to_save)(const kr_problem *problem);
    kr_status (*save)(const kr_problem *problem, const kr_plan *plan, const kr_buffers *buffers,
                      const char *name, const char *path, kr_error *error);

    /* Draws outputs that `check` has just passed, in a zeroed sketch (sketch.h). May be NULL. */
    void (*sketch)(const kr_problem *problem, const kr_buffers *buffers, struct kr_sketch *sketch);

    const struct kr_division *division; /* for `split` (division.h); may be NULL */
} kr_workload;

/* The built-in workloads, ending in NULL. */
extern const kr_workload *const kr_workloads[];

#endif
