/* The parameters, plan, inputs and check of the workload that finds the rate of multiply-adds. */
#include "workloads/peak/peak.h"

#include <math.h>

#include "workloads/check.h"
#include "workloads/fill.h"
#include "workloads/output.h"
#include "workloads/sizing.h"

extern const char kr_embedded_peak_cl[];

enum {
    N,
    PRECISION,
    TURNS,
    GROUP,
    UNROLL,
};

enum {
    STARTS,
    ENDS,
};

enum {
    GPU_UNIT_ITEMS = 4096, /* for each compute unit, in float; double has half as many */
    CPU_UNIT_ITEMS = 1024,
    ASSUMED_CPU_UNITS = 4,
    DEFAULT_GROUP = 256,
    GPU_UNROLL = 64,
    CPU_UNROLL = 8,       /* a software driver is slow to build more */
    POINT_OPERATIONS = 4, /* in a turn */
    END_ROUNDINGS = 32,   /* in placing the points, in adding them up, and in the check */
};

static const kr_param params[] = {
    [N] = {"n", KR_PARAM_SIZE, .least = 1, .most = 1 << 30,
           .help = "items, of 12 points each: enough for every compute unit"},
    [PRECISION] = {"precision", KR_PARAM_CHOICE, "float", .choices = kr_precision_names,
                   .help = "the type of the arithmetic"},
    [TURNS] = {"turns", KR_PARAM_SIZE, "4096", .least = 1, .most = 8192,
               .help = "turns of two multiply-adds that a point makes"},
    [GROUP] = {"group", KR_PARAM_SIZE, .least = 1, .most = 1024, .tunable = true,
               .help = "items in a group", .worthwhile = "32,64,128,256,512,1024"},
    [UNROLL] = {"unroll", KR_PARAM_SIZE, .least = 1, .most = 64, .tunable = true,
                .help = "turns between two tests of the loop", .worthwhile = "4,8,16,32,64"},
    {0},
};

static const kr_precision *precision_of(const kr_problem *problem)
{
    return kr_precision_of(&problem->values[PRECISION]);
}

/* Steep enough that one turn shows far above the roundings of all of them, while the points grow
 * by no more than e^10 in all. */
static double slope_of(const kr_problem *problem)
{
    const double turns = (double)problem->values[TURNS].size;
    return kr_precision_round(precision_of(problem), sqrt(20 / (turns + 100)));
}

static uint64_t default_items(const kr_envelope *envelope, bool is_double)
{
    uint64_t assumed = envelope->is_cpu ? ASSUMED_CPU_UNITS : KR_GUESSED_UNITS;
    uint64_t units = envelope->compute_units ? envelope->compute_units : assumed;
    return units * (envelope->is_cpu ? CPU_UNIT_ITEMS : GPU_UNIT_ITEMS) / (is_double ? 2 : 1);
}

static kr_status plan_pass(kr_problem *problem, const kr_envelope *envelope, kr_plan *plan,
                           kr_error *error)
{
    kr_value *values = problem->values;
    plan->is_double = precision_of(problem)->is_double;
    uint64_t item_bytes = 2 * precision_of(problem)->size_bytes;
    uint64_t n = kr_side_settle(problem, N, envelope, default_items(envelope, plan->is_double),
                                (kr_appetite){1, item_bytes, 2 * item_bytes});
    uint64_t group = kr_value_settle(&values[GROUP], kr_group_within(envelope, DEFAULT_GROUP, 0));
    uint64_t unroll = kr_value_settle(&values[UNROLL], envelope->is_cpu ? CPU_UNROLL : GPU_UNROLL);
    kr_plan_define(plan, "GROUP", group);
    kr_plan_define(plan, "UNROLL", unroll);
    kr_plan_define(plan, "DOUBLE", plan->is_double);

    kr_plan_buffer_add(plan, "starts", n * item_bytes, KR_FILLED);
    kr_plan_buffer_add(plan, "ends", n * item_bytes, KR_CHECKED);
    const kr_plan_argument arguments[] = {
        kr_pass_buffer(STARTS),
        kr_pass_buffer(ENDS),
        kr_pass_uint(n),
        kr_pass_uint(values[TURNS].size),
        kr_pass_real(slope_of(problem), plan->is_double),
    };
    kr_plan_launch(plan, kr_plan_kernel_add(plan, "spiral", group), kr_divide_up(n, group),
                   arguments, KR_COUNT(arguments));

    plan->repetition = KR_REPEATABLE;
    plan->flops = (double)(n * values[TURNS].size * KR_PEAK_POINTS * POINT_OPERATIONS);
    plan->bytes = (double)(2 * n * item_bytes);
    return kr_plan_validate(plan, error);
}

static void narrow(const kr_problem *problem, kr_notes *rules)
{
    (void)problem;
    kr_notes_add(rules, "group < 2 * n");
    kr_notes_add(rules, "unroll <= turns");
}

static kr_status fill(kr_problem *problem, const kr_plan *plan, void *const *inputs,
                      kr_error *error)
{
    (void)error;
    kr_fill_uniform(inputs[STARTS], 2 * problem->values[N].size, plan->is_double, 1, 2,
                    kr_random_start(problem->seed, 0));
    return KR_OK;
}

/* All the turns together multiply by growth * (cosine + i sine). */
typedef struct {
    const kr_buffers *buffers;
    bool is_double;
    double growth;
    double cosine;
    double sine;
    double tolerance; /* as a share of the sum of the points' lengths */
} inspection;

static void check_items(const void *shared, kr_part part, kr_check *check)
{
    const inspection *whole = shared;
    const void *starts = whole->buffers->inputs[STARTS];
    const double mean_offset = KR_PEAK_SPACING * (KR_PEAK_POINTS - 1) / 2;
    double weight = whole->growth * KR_PEAK_POINTS;
    for (uint64_t i = part.start; i < part.end && !check->wrong; i++) {
        double x = weight * (kr_real_at(starts, 2 * i, whole->is_double) + mean_offset);
        double y = weight * (kr_real_at(starts, 2 * i + 1, whole->is_double) + mean_offset);
        double length = sqrt(x * x + y * y);
        const double end[] = {x * whole->cosine - y * whole->sine,
                              x * whole->sine + y * whole->cosine};
        for (size_t axis = 0; axis < KR_COUNT(end); axis++) {
            kr_check_value(
                check, (kr_place){"ends", i, "xy"[axis]},
                kr_real_at(whole->buffers->outputs[ENDS], 2 * i + axis, whole->is_double),
                (kr_expected){end[axis], length, whole->tolerance * length});
        }
    }
}

/* By the closed form. A turn rounds each point once, and its product too where `fma` is not fused.
 * The angle here is off by as much as that product again, twice over. */
static void check_pass(kr_problem *problem, const kr_plan *plan, const kr_buffers *buffers,
                       kr_check *check)
{
    double turns = (double)problem->values[TURNS].size;
    double slope = slope_of(problem);
    const inspection whole = {
        .buffers = buffers,
        .is_double = plan->is_double,
        .growth = exp(turns / 2 * log1p(slope * slope)),
        .cosine = cos(turns * atan(slope)),
        .sine = sin(turns * atan(slope)),
        .tolerance = (turns * (1 + 3 * slope) + END_ROUNDINGS) * precision_of(problem)->roundoff,
    };
    kr_check_in_parts(problem->values[N].size, KR_PEAK_POINTS, check_items, &whole, check);
}

static const char *const outputs[] = {"ends", NULL};

static kr_status check_save(const kr_problem *problem, const char *name, const char *path,
                            kr_error *error)
{
    return kr_output_check(outputs, name, path, kr_real_type(precision_of(problem)), false, error);
}

static kr_status save(const kr_problem *problem, const kr_plan *plan, const kr_buffers *buffers,
                      const char *name, const char *path, kr_error *error)
{
    (void)plan;
    (void)name;
    const kr_output ends = {kr_real_type(precision_of(problem)), buffers->outputs[ENDS],
                            2 * problem->values[N].size, 2};
    return kr_output_write(ends, path, error);
}

static void spiral(const kr_host_launch *launch)
{
    KR_BEST_VARIANT(kr_peak_spiral, launch)(launch);
}

static const kr_host_kernel host_kernels[] = {{"spiral", spiral}, {0}};

static const kr_rate rates[] = {{"tflops", "TFLOP/s", .kind = KR_RATE_TERAFLOPS}, {0}};

/* One item and a group plus one, with turns that do and do not fill the unrolled loop. */
static const char *const verify[] = {"precision=float,double n=1,257 turns=1,4099", NULL};

const kr_workload kr_workload_peak = {
    .name = "peak",
    .summary = "The rate of multiply-adds, with no memory in the way",
    .domain = KR_DOMAIN_LIMITS,
    .math = KR_MATH_FAST,
    .params = params,
    .rates = rates,
    .source_name = "peak.cl",
    .source = kr_embedded_peak_cl,
    .host_kernels = host_kernels,
    .verify = verify,
    .plan = plan_pass,
    .narrow = narrow,
    .fill = fill,
    .check = check_pass,
    .outputs = outputs,
    .check_save = check_save,
    .save = save,
};
