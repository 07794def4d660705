/* What the files of this folder share. */
#ifndef KR_JOB_PARTS_H
#define KR_JOB_PARTS_H

#include <string.h>

#include "formats/array.h"
#include "job/job.h"

/* The kernel of a launch. */
typedef struct {
    const char *name;
    uint32_t source;
    kr_signature signature;
} kr_launched;

/* A file of numbers, read once however many races use it. */
typedef struct kr_data_file {
    struct kr_data_file *next;
    const char *path;
    kr_element element;
    kr_array array;
    kr_notes notes;
} kr_data_file;

/* How the value of a tuned name reaches the kernels. */
typedef struct {
    const char *name;
    uint32_t macro_sources;  /* a bit for each of the root's sources that takes it as a macro */
    bool is_plain;           /* it is one of the job's own names */
    bool has_definition;     /* a source gives it a value of its own */
    const char *declaration; /* where a source has it as no macro, or NULL */
    kr_assignment option;    /* its --tune; zeroed for a macro that we offer */
} kr_tuned;

/* The *root* is the job as the user gave it. A *variant* is a job of its own, with a copy of the
 * script, in which tuned names have values. A root with --tune has its sources but no kernels. */
struct kr_job {
    struct kr_job *root; /* may be itself */
    kr_script *script;
    kr_arena *arena; /* the script's */
    kr_source sources[KR_MAX_KERNELS];
    size_t source_count;
    kr_launched kernels[KR_MAX_STEPS]; /* by instruction */
    kr_notes notes;
    kr_assignments *macros; /* that were asked for; the value is NULL where there is none */

    /* Of a variant. */
    kr_assignments chosen;

    /* Of a root. */
    kr_space lists;              /* of --tune, with no rules */
    kr_tuned tuned[KR_MAX_AXES]; /* those, or else the macros that we have offered */
    size_t tuned_count;
    kr_data_file *data_files;
    struct kr_case *racing; /* the last whose inputs were made */
};

/* How some of the numbers in a run of elements get their values. */
typedef struct {
    enum {
        KR_FILL_ZERO,
        KR_FILL_RANDOM,
        KR_FILL_FORMULA, /* of the slots below */
        KR_FILL_LIST,
        KR_FILL_FILE,
    } kind;
    kr_assignment given;
    kr_element part; /* the fields that it sets, in elements of the whole size */
    bool is_whole;
    bool has_range;
    kr_number range[2];
    kr_formula *formula;
    kr_number *list;
    size_t list_count;
    const kr_array *array;
    kr_element array_element; /* as that holds the fields */
    uint64_t count;           /* of elements, where it says; else 0 */
    uint64_t columns;
    uint64_t rows; /* of a layer, where there are three lengths */
} kr_filling;

enum {
    KR_SLOT_INDEX,
    KR_SLOT_RANDOM,
};

/* A buffer, a variable, or a struct that is passed by value. */
typedef struct {
    const char *name;
    const kr_input *input; /* the first that it is bound to */
    uint32_t source;       /* of that input */
    uint64_t count;
    uint64_t columns;
    uint64_t rows;        /* of a layer, where there are three lengths */
    kr_filling *fillings; /* that of the whole, if any, and then those of its fields */
    size_t filling_count;
    bool is_being_read;
    bool is_read;
    const kr_array *expected; /* or NULL */
    double
        *scales; /* the usual magnitude of each field there, or zeros; found by the first check */
    bool is_given_data; /* kernels read what it is filled with, and that is more than a start value
                         */
    bool is_shaped;     /* a candidate's, which is not filled as its origin's is */
} kr_data;

/* What the reference run left in a buffer. */
typedef struct {
    kr_data shape;   /* its name, element and count */
    void *output;    /* where that differs from the input, and nothing is expected; else NULL */
    double *scales;  /* the usual magnitude of each field there */
    bool has_answer; /* it was changed to something finite */
    bool is_unstable;
} kr_outcome;

/* The run that others are held against. It outlives the candidate that made it. */
typedef struct {
    const char *title;           /* of its lane; NULL while there is none */
    const struct kr_case *maker; /* NULL once no later run can count as that lane's own */
    size_t lane;
    const char *changed; /* the names of the buffers that it changed, or NULL */
    kr_outcome outcomes[KR_MAX_BUFFERS];
    size_t outcome_count;
    kr_arena arena;
} kr_reference;

typedef struct {
    const char *title; /* of its lane; NULL before the first run */
    uint64_t hash;     /* of where and how it differed from the reference */
    bool was_wrong;
} kr_run_trace;

/* What the checks of one race have seen and said. */
typedef struct {
    uint64_t race; /* the origin's `fill_count` at the time */
    kr_run_trace last_runs[KR_MAX_LANES];
    kr_notes notes;
    kr_notes warnings;
} kr_findings;

typedef struct {
    size_t axis_count;
    bool in_items;     /* it is given by --global */
    uint64_t sizes[3]; /* as given; 0 for one that follows a counter */
    uint32_t local_size[3];
} kr_grid;

enum {
    KR_MAX_NAME_DEPTH = 32
};

/* The job with one value for each name: a problem's state. */
typedef struct kr_case {
    kr_job *job;            /* its own, if that is a variant */
    struct kr_case *origin; /* of a candidate; else itself */
    const kr_problem *home; /* the problem that it was made for */
    kr_workload workload;
    kr_problem *problem; /* while it is being planned */
    kr_assignments given;
    kr_data buffers[KR_MAX_BUFFERS]; /* as in the plan */
    size_t buffer_count;
    const char *unfinished[KR_MAX_NAME_DEPTH]; /* names whose values are being worked out */
    size_t unfinished_count;
    kr_assignments known; /* the names of `values` */
    kr_answer *values;
    unsigned macro_depth;
    double tolerance; /* negative for the default */
    double flops;
    kr_grid grids[KR_MAX_STEPS];    /* by instruction */
    const char *tuned[KR_MAX_AXES]; /* the names that are recorded as its config */
    size_t tuned_count;
    kr_arena arena;

    kr_findings findings;
    kr_reference reference; /* an origin's serves its candidates too */
    uint64_t fill_count;    /* likewise */
} kr_case;

static inline bool kr_is_named(const char *name, const char *other)
{
    return strcmp(name, other) == 0;
}

/* Whether `name` is `whole` itself, or one of its members or items. */
static inline bool kr_is_part_of(const char *name, const char *whole)
{
    return kr_starts_with(name, whole) && strchr(".[", name[strlen(whole)]);
}

/* Whether it is one number, and not a vector or a struct. */
static inline bool kr_is_plain(const kr_element *element)
{
    return element->field_count == 1 && !element->fields[0].name[0];
}

/* Whether a value is written as a file, a length or a list, and so is no formula. */
static inline bool kr_is_filling(const char *value)
{
    return strpbrk(value, "@[{") != NULL;
}

/* job.c. A launch's own assignment of that name, else the job's, else NULL. */
const kr_assignment *kr_given_for(const kr_instruction *launch, const kr_assignments *given,
                                  const char *name);

/* Finds the kernels of a job whose script is set. */
kr_status kr_find_kernels(kr_job *job, kr_error *error);

/* What a macro of one of the sources stands for, or NULL. */
kr_status kr_job_macro(const kr_job *job, const char *name, const char **body, kr_error *error);

/* source.c. Adds to the job's notes each #define that a pinned macro overrides, or refuses to
 * override it. */
kr_status kr_note_overrides(kr_job *job, const kr_source *source, kr_error *error);

/* The NAME of a -D's NAME or NAME=VALUE. */
const char *kr_macro_name(const char *define, kr_arena *arena);

/* usage.c. Refuses a name that nothing takes, and then does kr_check_launches. */
kr_status kr_check_complete(const kr_job *job, kr_error *error);

/* Whether a formula, an option or a step has the name, leaving out -D, --tune and --where. */
bool kr_job_mentions(const kr_script *script, const char *name);
bool kr_job_passes(const kr_job *job, const char *name);

/* missing.c. Refuses a launch that lacks a value, and says how to complete the command. A candidate
 * is held to this alone, since it need not take all that the default does. */
kr_status kr_check_launches(const kr_job *job, kr_error *error);
void kr_write_signature(const kr_launched *kernel, kr_text *text);

/* problems.c. Gives the problem a new case of the job, which has that job's names. */
kr_case *kr_case_new(kr_job *job, kr_problem *problem);
kr_status kr_case_load(kr_case *c, kr_error *error);

/* scope.c. The names that a formula may leave open, by slot. NULL names none. */
typedef struct {
    const char *names[KR_MAX_LOOP_DEPTH];
} kr_slots;

kr_status kr_read_formula(kr_case *c, const char *text, const kr_slots *slots, kr_formula *formula,
                          kr_error *error);

/* A kr_resolver whose context is a case. */
kr_status kr_resolve_in_case(void *c, const char *name, kr_term *term, kr_error *error);

/* For a type of real, a division of whole numbers that drops a remainder is refused. */
kr_status kr_work_out(kr_case *c, const char *text, bool is_for_real, kr_number *number,
                      kr_error *error);
kr_status kr_work_out_count(kr_case *c, const char *text, uint64_t least, uint64_t most,
                            uint64_t *count, kr_error *error);

/* The value of one of the job's own names. */
kr_status kr_value_of(kr_case *c, const kr_assignment *assignment, kr_answer *value,
                      kr_error *error);
kr_status kr_store_or_refuse(kr_number_type type, kr_number number, void *bytes, kr_error *error);

/* data.c. The buffer that a name stands for, through any aliases, or NULL. */
kr_data *kr_buffer_named(kr_case *c, const char *name);
const char *kr_unalias(const kr_case *c, const char *name);

bool kr_is_same_element(const kr_element *a, const kr_element *b);
kr_element kr_element_copy(const kr_element *element, kr_arena *arena);

/* Whether two buffers hold numbers of the same types in the same places. */
bool kr_data_alike(const kr_data *a, const kr_data *b);

/* Reads what `given` says of the data, unless that is done. */
kr_status kr_data_read(kr_case *c, const kr_assignments *given, kr_data *data, kr_error *error);

/* The bytes of local[n]. */
kr_status kr_read_local(kr_case *c, const kr_assignment *assignment, const kr_element *element,
                        uint32_t *size_bytes, kr_error *error);
kr_status kr_load_array(kr_case *c, const char *path, const kr_element *element,
                        const kr_array **array, kr_error *error);

/* fill.c. The bytes start as zeros. */
kr_status kr_data_fill(const kr_data *data, kr_problem *problem, void *bytes, kr_error *error);

/* buffers.c. Finds the case's buffers, and reads what fills them and what is expected of them. */
kr_status kr_gather_buffers(kr_case *c, kr_error *error);

/* As kr_buffer_named, but suggests the nearest name. */
kr_status kr_find_buffer(kr_case *c, const char *name, kr_data **buffer, kr_error *error);

/* images.c. Gives each image of a signature its element; and describes a buffer that is one. */
kr_status kr_type_images(const kr_job *job, kr_signature *signature, kr_error *error);
kr_status kr_view_image(kr_case *c, const kr_data *data, kr_image_view *view, kr_error *error);

static inline bool kr_is_sampler(const kr_input *input)
{
    return input->image.type && kr_is_named(input->image.type, "sampler_t");
}

/* steps.c */
kr_status kr_plan_steps(kr_case *c, kr_plan *plan, kr_error *error);

/* launch.c */
kr_status kr_plan_job_launch(kr_case *c, size_t instruction, const kr_slots *counters,
                             kr_plan *plan, kr_error *error);

/* repetition.c. Also marks the buffers that no step changes. */
kr_repetition kr_judge_repetition(const kr_case *c, kr_plan *plan);

/* settings.c. Gives the problem the parameters that its results record. */
void kr_record_settings(kr_case *c);

/* agreement.c */
void kr_check_agreement(kr_problem *problem, const kr_plan *plan, const kr_buffers *buffers,
                        kr_check *check);

/* reference.c. A race begins, on the inputs of this problem. */
void kr_begin_race(kr_problem *problem);

/* Clears the case's findings, and takes them from the problem, if they are an earlier race's. */
void kr_renew_findings(kr_problem *problem);
void kr_forget_reference(kr_case *c);

/* A new outcome of the reference, with a copy of the buffer's shape. */
kr_outcome *kr_outcome_add(kr_reference *reference, const kr_data *data);

/* That of the same name, or NULL. */
kr_outcome *kr_outcome_find(kr_reference *reference, const char *name);

static inline bool kr_keeps_reference(const kr_problem *problem)
{
    return (problem->origin ? problem->origin : problem)->keeps_reference;
}

/* values.c. How a lane's output stands to the reference. */
typedef struct {
    uint64_t changed_count; /* of numbers that differ in any bit */
    uint64_t wrong_count;
    uint64_t nan_count;    /* among the changed */
    uint64_t finite_count; /* likewise */
    uint64_t first_wrong;  /* counted in numbers */
    uint64_t hash;
    double error;
} kr_difference;

/* With NULL `scales`, changes are only counted. A negative tolerance is that of each type; a double
 * then has that of a float if the job `has_floats`, since it may be made from them. */
kr_difference kr_compare_values(const kr_data *data, const void *found, const void *wanted,
                                const double *scales, double tolerance, bool has_floats);
double *kr_find_scales(const kr_data *data, const void *output, const void *input, kr_arena *arena);
void kr_describe_difference(const kr_data *data, const void *found, const void *wanted,
                            const kr_difference *difference, const char *whose, kr_text *text);

#endif
