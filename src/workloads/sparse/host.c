/* The scalars of each kernel, decided as in its OpenCL C twin, whose arguments it has. */
#include "workloads/sparse/host.h"

#include <math.h>
#include <string.h>

#include "workloads/sparse/cg_share.h"

#define LEAST_INDEPENDENCE 1e-14

/* The arguments that every stage starts with, and the second list of parts that some have. */
enum {
    BEFORE,
    AFTER,
    GIVEN_PARTS,
    GIVEN_COUNT,
    PAIRS,
    INVERSE_DIAGONAL,
    STEP_PARTS,
};

/* The last argument of each stage that leaves parts, or that tells the host whether to go on. */
enum {
    CG_STEP_PARTS = 8,
    CG_TURN_RUNNING = 9,
    FIRST_STEP_PARTS = 11,
    SECOND_STEP_PARTS = 13,
    MINIMISE_PARTS = 16,
    SECOND_TURN_RUNNING = 9,
};

typedef struct {
    double x;
    double y;
    double z;
} sums;

static void run(kr_sparse_work work)
{
    KR_BEST_VARIANT_IN(double, kr_sparse_run)(&work);
}

/* `index` is the argument that has the parts, and the next has their number. */
static sums add_parts(const kr_host_launch *launch, size_t index)
{
    size_t width = kr_host_macro(launch, "PART_WIDTH");
    const double *part = launch->buffers[index];
    sums total = {0};
    for (uint32_t i = 0; i < launch->scalars[index + 1].as_uint; i++, part += width) {
        total.x += part[0];
        total.y += part[1];
        total.z += width > 2 ? part[2] : 0;
    }
    return total;
}

/* ---- The product ---- */

enum {
    TILE_COUNT = 1,
    PIECES_RUNNING = 5,
    PRODUCT_RUNNING = 8,
    PRODUCT_PARTS = 12,
};

/* `index` is the argument `running`, where there is one. */
static bool is_wanted(const kr_host_launch *launch, size_t index)
{
    const uint32_t *running = launch->buffers[index];
    return !running || launch->scalars[index + 1].as_uint || *running;
}

static void sum_pieces(const kr_host_launch *launch)
{
    if (is_wanted(launch, PIECES_RUNNING)) {
        run((kr_sparse_work){launch, KR_LOOP_PIECES, .length = launch->groups});
    }
}

static void multiply(const kr_host_launch *launch)
{
    run((kr_sparse_work){launch, KR_LOOP_PRODUCT, .length = launch->scalars[TILE_COUNT].as_uint});
}

static void multiply_and_dot(const kr_host_launch *launch)
{
    if (is_wanted(launch, PRODUCT_RUNNING)) {
        run((kr_sparse_work){launch, KR_LOOP_PRODUCT_AND_DOTS, launch->scalars[TILE_COUNT].as_uint,
                             .parts = launch->buffers[PRODUCT_PARTS]});
    }
}

/* ---- What the solvers share ---- */

enum {
    BEGIN_PAIRS = 1,
    BEGIN_PARTS,
};

enum {
    JUDGE_IS_FIRST,
    JUDGE_TOLERANCE,
    JUDGE_MOST_ITERATIONS,
    JUDGE_PARTS,
    JUDGE_PART_COUNT,
    JUDGE_OUTCOME,
    JUDGE_RUNNING,
};

static void begin(const kr_host_launch *launch)
{
    run((kr_sparse_work){launch, KR_LOOP_BEGIN, 2 * (uint64_t)launch->scalars[BEGIN_PAIRS].as_uint,
                         .parts = launch->buffers[BEGIN_PARTS]});
}

static bool is_running(const kr_solve_record *solve)
{
    return solve->outcome.state == KR_SOLVE_RUNNING;
}

static void judge(const kr_host_launch *launch)
{
    sums dots = add_parts(launch, JUDGE_PARTS);
    kr_solve_record *solve = launch->buffers[JUDGE_OUTCOME];
    if (launch->scalars[JUDGE_IS_FIRST].as_uint) {
        double tolerance = launch->scalars[JUDGE_TOLERANCE].as_double;
        *solve =
            (kr_solve_record){.goal = tolerance * tolerance * dots.x,
                              .aim = tolerance * tolerance * dots.x,
                              .ceiling = KR_SOLVE_MOST_GROWTH * dots.x,
                              .most_iterations = launch->scalars[JUDGE_MOST_ITERATIONS].as_uint};
    }
    if (dots.x <= solve->goal) {
        solve->outcome.state = KR_SOLVE_CONVERGED;
    } else if (dots.x < solve->residual && solve->restarts < KR_SOLVE_MOST_RESTARTS &&
               solve->outcome.iterations < solve->most_iterations) {
        solve->aim *= solve->outcome.state == KR_SOLVE_CONVERGED ? KR_SOLVE_TIGHTENING : 1;
        solve->restarts++;
        solve->outcome.state = KR_SOLVE_RUNNING;
    }
    solve->residual = dots.x;
    solve->rho = dots.y;
    *(uint32_t *)launch->buffers[JUDGE_RUNNING] = is_running(solve);
}

static kr_solve_state state_with(double scalar)
{
    return isfinite(scalar) ? KR_SOLVE_RUNNING : KR_SOLVE_BROKE_DOWN;
}

static kr_solve_state state_after(const kr_solve_record *solve, double squares, double beta)
{
    if (squares <= solve->aim) {
        return KR_SOLVE_CONVERGED;
    }
    if (!isfinite(squares) || squares > solve->ceiling) {
        return KR_SOLVE_BROKE_DOWN;
    }
    return solve->outcome.iterations >= solve->most_iterations ? KR_SOLVE_EXHAUSTED
                                                               : state_with(beta);
}

/* The stage's record, which starts as a copy of the one before. */
static kr_solve_record *next_record(const kr_host_launch *launch)
{
    kr_solve_record *solve = launch->buffers[AFTER];
    *solve = *(const kr_solve_record *)launch->buffers[BEFORE];
    return solve;
}

static void update(const kr_host_launch *launch, kr_sparse_loop loop, double first, double second,
                   double *parts)
{
    uint64_t length = 2 * (uint64_t)launch->scalars[PAIRS].as_uint;
    run((kr_sparse_work){launch, loop, length, {first, second}, parts});
}

/* Every step along a direction finds its length in the same way. Gives whether it was taken. */
static bool step(const kr_host_launch *launch, kr_sparse_loop loop, double *parts)
{
    kr_solve_record *solve = next_record(launch);
    if (is_running(solve)) {
        solve->alpha = solve->rho / add_parts(launch, GIVEN_PARTS).x;
        solve->outcome.state = state_with(solve->alpha);
    }
    if (is_running(solve)) {
        update(launch, loop, solve->alpha, 0, parts);
    }
    return is_running(solve);
}

/* ---- Conjugate gradients ---- */

static void cg_step(const kr_host_launch *launch)
{
    step(launch, KR_LOOP_CG_STEP, launch->buffers[CG_STEP_PARTS]);
}

static void cg_turn(const kr_host_launch *launch)
{
    kr_solve_record *solve = next_record(launch);
    if (is_running(solve)) {
        sums given = add_parts(launch, GIVEN_PARTS);
        double beta = given.y / solve->rho;
        solve->rho = given.y;
        solve->outcome.iterations++;
        solve->outcome.state = state_after(solve, given.x, beta);
        update(launch, KR_LOOP_CG_TURN, solve->alpha, beta, NULL);
    }
    *(uint32_t *)launch->buffers[CG_TURN_RUNNING] = is_running(solve);
}

/* ---- The mail of a share of the rows. It is too little to wake other threads for. ---- */

enum {
    POST_PARTS,
    POST_PART_COUNT,
    POST_RUNNING,
    POST_VECTOR,
    POST_WANTED,
    POST_COUNT,
    POST_MAIL,
};

enum {
    DELIVER_MAIL,
    DELIVER_COUNT,
    DELIVER_START,
    DELIVER_VECTOR,
};

static void post(const kr_host_launch *launch)
{
    const uint32_t *running = launch->buffers[POST_RUNNING];
    const double *vector = launch->buffers[POST_VECTOR];
    const uint32_t *wanted = launch->buffers[POST_WANTED];
    kr_cg_mail *mail = launch->buffers[POST_MAIL];
    sums total = add_parts(launch, POST_PARTS);
    mail->head = (kr_cg_head){{total.x, total.y}, .stopped = *running == 0};
    for (uint32_t i = 0; i < launch->scalars[POST_COUNT].as_uint; i++) {
        mail->values[i] = vector[wanted[i]];
    }
}

static void deliver(const kr_host_launch *launch)
{
    const kr_cg_mail *mail = launch->buffers[DELIVER_MAIL];
    double *vector = launch->buffers[DELIVER_VECTOR];
    memcpy(vector + launch->scalars[DELIVER_START].as_uint, mail->values,
           launch->scalars[DELIVER_COUNT].as_uint * sizeof(double));
}

/* ---- BiCGStab(2) ---- */

static void first_step(const kr_host_launch *launch)
{
    kr_solve_record *solve = launch->buffers[AFTER];
    if (step(launch, KR_LOOP_FIRST_STEP, launch->buffers[FIRST_STEP_PARTS])) {
        solve->outcome.iterations++;
    }
}

static void first_turn(const kr_host_launch *launch)
{
    kr_solve_record *solve = next_record(launch);
    if (!is_running(solve)) {
        return;
    }
    sums given = add_parts(launch, GIVEN_PARTS);
    double beta = solve->alpha * (given.x / solve->rho);
    bool is_solved = add_parts(launch, STEP_PARTS).x <= solve->aim;
    solve->rho = given.x;
    solve->outcome.state = is_solved ? KR_SOLVE_CONVERGED : state_with(beta);
    if (is_running(solve)) {
        update(launch, KR_LOOP_FIRST_TURN, beta, 0, NULL);
    }
}

static void second_step(const kr_host_launch *launch)
{
    step(launch, KR_LOOP_SECOND_STEP, launch->buffers[SECOND_STEP_PARTS]);
}

static void minimise(const kr_host_launch *launch)
{
    kr_solve_record *solve = next_record(launch);
    if (!is_running(solve)) {
        return;
    }
    sums with_r2 = add_parts(launch, GIVEN_PARTS);
    sums stepped = add_parts(launch, STEP_PARTS);
    double along = with_r2.y / stepped.z;
    double across = with_r2.z - along * with_r2.y;
    double second =
        across > LEAST_INDEPENDENCE * with_r2.z ? (with_r2.x - along * stepped.y) / across : 0;
    double first = stepped.y / stepped.z - along * second;
    solve->omega = second;
    solve->outcome.state = stepped.x <= solve->aim ? KR_SOLVE_CONVERGED : state_with(first);
    if (is_running(solve)) {
        update(launch, KR_LOOP_MINIMISE, first, second, launch->buffers[MINIMISE_PARTS]);
    }
}

static void second_turn(const kr_host_launch *launch)
{
    kr_solve_record *solve = next_record(launch);
    if (is_running(solve)) {
        sums given = add_parts(launch, GIVEN_PARTS);
        double beta = -solve->alpha * (given.y / (solve->omega * solve->rho));
        solve->rho = given.y;
        solve->outcome.state = state_after(solve, given.x, beta);
        if (is_running(solve)) {
            update(launch, KR_LOOP_SECOND_TURN, beta, 0, NULL);
        }
    }
    *(uint32_t *)launch->buffers[SECOND_TURN_RUNNING] = is_running(solve);
}

const kr_host_kernel kr_sparse_host_kernels[] = {
    {"sum_pieces", sum_pieces},
    {"multiply", multiply},
    {"multiply_and_dot", multiply_and_dot},
    {"begin", begin},
    {"judge", judge},
    {"cg_step", cg_step},
    {"cg_turn", cg_turn},
    {"post", post},
    {"deliver", deliver},
    {"first_step", first_step},
    {"first_turn", first_turn},
    {"second_step", second_step},
    {"minimise", minimise},
    {"second_turn", second_turn},
    {0},
};
