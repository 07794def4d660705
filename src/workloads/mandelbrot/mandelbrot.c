/* The parameters, plan and outputs of the Mandelbrot workload. */
#include "workloads/mandelbrot/mandelbrot.h"

#include <math.h>
#include <stdlib.h>

#include "base/arena.h"
#include "workloads/division.h"
#include "workloads/imaging/frame.h"
#include "workloads/output.h"
#include "workloads/sizing.h"

extern const char kr_embedded_mandelbrot_cl[];

enum {
    N,
    PRECISION,
    MAX_ITERATIONS,
    CENTRE_X,
    CENTRE_Y,
    WIDTH,
    GROUP_WIDTH,
    GROUP_HEIGHT,
    ROWS,
    RUN,
};

enum {
    GPU_SIDE = 8192,
    CPU_SIDE = 512,
    DEFAULT_RUN = 32,
    FLOPS_PER_ITERATION = 8,
};

/* Of the pixels, that the check must hold to one count for there to be no warning. */
static const double least_pinned_share = 0.9;

static const kr_tiling default_tiling = {.group_width = 8, .group_height = 16, .rows = 4};
static const kr_number_type count_type = {KR_NUMBER_UNSIGNED, sizeof(uint32_t)};

static const kr_param params[] = {
    [N] = {"n", KR_PARAM_SIZE, .least = 1, .most = KR_MOST_SIDE,
           .help = "the side of the picture: 8192 on a GPU, 512 on a CPU"},
    [PRECISION] = {"precision", KR_PARAM_CHOICE, "float", .choices = kr_precision_names,
                   .help = "the type of an orbit"},
    [MAX_ITERATIONS] = {"max_iterations", KR_PARAM_SIZE, "1000", .least = 1,
                        .most = KR_MANDELBROT_MOST_ITERATIONS, .help = "the cap for one pixel"},
    [CENTRE_X] = {"centre_x", KR_PARAM_REAL, "-0.75", .least = -1000, .most = 1000,
                  .help = "the real part of the picture's centre"},
    [CENTRE_Y] = {"centre_y", KR_PARAM_REAL, "0", .least = -1000, .most = 1000,
                  .help = "its imaginary part"},
    [WIDTH] = {"width", KR_PARAM_REAL, "3", .least = 1e-20, .most = 1000,
               .help = "of the picture, in the complex plane"},
    [GROUP_WIDTH] = {"group_width", KR_PARAM_SIZE, .least = 1, .most = 1024, .tunable = true,
                     .help = "items across a group", .worthwhile = "4,8,16,32,64"},
    [GROUP_HEIGHT] = {"group_height", KR_PARAM_SIZE, .least = 1, .most = 64, .tunable = true,
                      .help = "items down a group", .worthwhile = "1,2,4,8,16,32"},
    [ROWS] = {"rows", KR_PARAM_SIZE, .least = 1, .most = 16, .tunable = true,
              .help = "pixels that an item makes", .worthwhile = "1,2,4,8"},
    [RUN] = {"run", KR_PARAM_SIZE, .least = 1, .most = 128, .tunable = true,
             .help = "iterations between two tests for escape", .worthwhile = "4,8,16,32,64"},
    {0},
};

static kr_view view_of(const kr_problem *problem)
{
    const kr_value *values = problem->values;
    const kr_precision *precision = kr_precision_of(&values[PRECISION]);
    return (kr_view){
        .precision = precision,
        .side = values[N].size,
        .cap = (uint32_t)values[MAX_ITERATIONS].size,
        .centre_x = kr_precision_round(precision, values[CENTRE_X].real),
        .centre_y = kr_precision_round(precision, values[CENTRE_Y].real),
        .spacing = kr_precision_round(precision, values[WIDTH].real / (double)values[N].size),
    };
}

static kr_status load(kr_problem *problem, kr_error *error)
{
    (void)error;
    problem->state = kr_allocate(1, sizeof(kr_escape_bounds));
    return KR_OK;
}

static void release(void *state)
{
    kr_escape_bounds *bounds = state;
    if (bounds) {
        free(bounds->ranges);
        free(bounds);
    }
}

static void warn_of_depth(kr_problem *problem, const kr_view *view)
{
    double largest = fmax(fabs(view->centre_x), fabs(view->centre_y));
    if (view->spacing < 2 * view->precision->roundoff * largest) {
        kr_notes_add(&problem->warnings,
                     "pixels %.2g apart are too close for %s, so neighbours get the same point; "
                     "try %sa larger width",
                     view->spacing, view->precision->name,
                     view->precision->is_double ? "" : "precision=double or ");
    }
}

static kr_status plan_rows(kr_problem *problem, const kr_envelope *envelope, kr_portion rows,
                           kr_plan *plan, kr_error *error)
{
    const kr_view view = view_of(problem);
    bool is_band = rows.count < view.side;
    bool is_double = view.precision->is_double;
    kr_tiling tiling = default_tiling;
    KR_TRY(kr_tiling_settle(&problem->values[GROUP_WIDTH], envelope, &tiling, plan, error));
    kr_plan_define(plan, "ROWS", tiling.rows);
    kr_plan_define(plan, "RUN", kr_value_settle(&problem->values[RUN], DEFAULT_RUN));
    kr_plan_define(plan, "DOUBLE", is_double);
    if (is_band) {
        kr_plan_define(plan, "BAND", 1);
    }

    const kr_frame frame = {view.side, view.side, view.side};
    kr_plan_buffer_add(plan, "counts", kr_frame_bytes(frame), KR_CHECKED);
    const kr_plan_argument arguments[] = {
        kr_pass_buffer(KR_MANDELBROT_COUNTS),
        [KR_MANDELBROT_SIDE] = kr_pass_uint(view.side),
        [KR_MANDELBROT_CAP] = kr_pass_uint(view.cap),
        [KR_MANDELBROT_CENTRE_X] = kr_pass_real(view.centre_x, is_double),
        [KR_MANDELBROT_CENTRE_Y] = kr_pass_real(view.centre_y, is_double),
        [KR_MANDELBROT_SPACING] = kr_pass_real(view.spacing, is_double),
        [KR_MANDELBROT_TOP] = kr_pass_uint(rows.first),
        [KR_MANDELBROT_BOTTOM] = kr_pass_uint(rows.first + rows.count),
    };
    const kr_frame band = {view.side, rows.count, view.side};
    kr_plan_launch_grid(plan, kr_tiling_add_kernel(tiling, "escape", plan),
                        kr_tiling_groups(tiling, band, 1), arguments,
                        is_band ? KR_COUNT(arguments) : KR_MANDELBROT_TOP);

    plan->repetition = KR_REPEATABLE;
    plan->is_iterative = true;
    plan->check_bytes = kr_frame_bytes(frame);
    plan->is_double = is_double;
    plan->flops = FLOPS_PER_ITERATION;
    return kr_plan_validate(plan, error);
}

static kr_status plan_pass(kr_problem *problem, const kr_envelope *envelope, kr_plan *plan,
                           kr_error *error)
{
    kr_side_settle(problem, N, envelope, envelope->is_cpu ? CPU_SIDE : GPU_SIDE,
                   (kr_appetite){2, sizeof(uint32_t), sizeof(uint32_t)});
    const kr_view view = view_of(problem);
    warn_of_depth(problem, &view);
    return plan_rows(problem, envelope, (kr_portion){0, view.side}, plan, error);
}

static uint64_t count_rows(const kr_problem *problem)
{
    return problem->values[N].size;
}

static kr_status plan_band(kr_problem *problem, kr_portion rows, kr_plan *plan, kr_error *error)
{
    return plan_rows(problem, &problem->envelope, rows, plan, error);
}

static kr_moves route_band(const kr_problem *problem, kr_portion rows)
{
    uint64_t row_bytes = count_rows(problem) * sizeof(uint32_t);
    uint64_t offset_bytes = rows.first * row_bytes;
    return (kr_moves){
        1,
        {{KR_MOVE_OUT, KR_MANDELBROT_COUNTS, rows.count * row_bytes, offset_bytes, offset_bytes}}};
}

/* A group's items make only the rows that there are, so it is its height that is a tile. */
static kr_grain grain_of_rows(const kr_problem *problem, kr_breadth breadth)
{
    const kr_value *values = problem->values;
    uint64_t tile = breadth.vector_bytes ? KR_MANDELBROT_BLOCK_ROWS(breadth.vector_bytes)
                                         : values[GROUP_HEIGHT].size;
    uint64_t across =
        breadth.vector_bytes ? 1 : kr_divide_up(values[N].size, values[GROUP_WIDTH].size);
    return (kr_grain){tile, (double)(tile * breadth.workers) / (double)across};
}

static double weigh_row(const kr_problem *problem, uint64_t row)
{
    const kr_view view = view_of(problem);
    return kr_mandelbrot_weigh(&view, row);
}

static const kr_division division = {
    .units = "rows",
    .count_units = count_rows,
    .plan = plan_band,
    .route = route_band,
    .grain = grain_of_rows,
    .weigh = weigh_row,
};

static void narrow(const kr_problem *problem, kr_notes *rules)
{
    uint64_t side = problem->values[N].size;
    kr_tiling_narrow((kr_frame){side, side, side}, 1, rules);
    kr_notes_add(rules, "run <= max_iterations");
}

static void check_pass(kr_problem *problem, const kr_plan *plan, const kr_buffers *buffers,
                       kr_check *check)
{
    (void)plan;
    const kr_view view = view_of(problem);
    kr_escape_bounds *bounds = problem->state;
    kr_mandelbrot_check(&view, bounds, buffers->outputs[KR_MANDELBROT_COUNTS], check);
    double pinned = (double)bounds->pinned_count / (double)(view.side * view.side);
    if (!check->is_unmade && pinned < least_pinned_share) {
        kr_notes_add(&problem->warnings,
                     "rounding can change the count of %.0f%% of these pixels, so the check holds "
                     "them only to a range%s",
                     100 * (1 - pinned), view.precision->is_double ? "" : "; try precision=double");
    }
}

static const char *const output_names[] = {"image", "counts", NULL};

static kr_status check_save(const kr_problem *problem, const char *name, const char *path,
                            kr_error *error)
{
    (void)problem;
    return kr_output_check(output_names, name, path, count_type, true, error);
}

static kr_status save(const kr_problem *problem, const kr_plan *plan, const kr_buffers *buffers,
                      const char *name, const char *path, kr_error *error)
{
    (void)plan;
    (void)name;
    const kr_view view = view_of(problem);
    const uint32_t *counts = buffers->outputs[KR_MANDELBROT_COUNTS];
    if (kr_output_is_picture(path)) {
        return kr_mandelbrot_draw(&view, counts, path, error);
    }
    return kr_output_write((kr_output){count_type, counts, view.side * view.side, view.side}, path,
                           error);
}

static void sketch_outputs(const kr_problem *problem, const kr_buffers *buffers, kr_sketch *sketch)
{
    const kr_view view = view_of(problem);
    kr_mandelbrot_sketch(&view, buffers->outputs[KR_MANDELBROT_COUNTS], sketch);
}

static void escape(const kr_host_launch *launch)
{
    KR_BEST_VARIANT(kr_mandelbrot_escape, launch)(launch);
}

static const kr_host_kernel host_kernels[] = {{"escape", escape}, {0}};

static const kr_rate rates[] = {
    {"fps", "fps", .kind = KR_RATE_PASSES},
    {"tflops", "TFLOP/s", .kind = KR_RATE_TERAFLOPS},
    {0},
};

/* The last has caps before the first run, and inside one. */
static const char *const verify[] = {
    "precision=float,double n=1,65",
    "n=37 max_iterations=3,50",
    NULL,
};

const kr_workload kr_workload_mandelbrot = {
    .name = "mandelbrot",
    .summary = "The Mandelbrot set: arithmetic, with loops of very different lengths",
    .domain = KR_DOMAIN_IMAGING,
    .math = KR_MATH_FAST,
    .params = params,
    .rates = rates,
    .source_name = "mandelbrot.cl",
    .source = kr_embedded_mandelbrot_cl,
    .host_kernels = host_kernels,
    .verify = verify,
    .load = load,
    .release = release,
    .plan = plan_pass,
    .narrow = narrow,
    .check = check_pass,
    .outputs = output_names,
    .check_save = check_save,
    .save = save,
    .sketch = sketch_outputs,
    .division = &division,
};
