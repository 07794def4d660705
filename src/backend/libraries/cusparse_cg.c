/* Making the solver, and starting and restarting its loop by the rules in plan/routine.h. */
#include <stdlib.h>

#include "backend/libraries/cg_solver.h"

enum {
    VECTORS = KR_CG_SLOTS + 2,
    TRIAL_ITERATIONS = 32,
};

uint64_t kr_cg_bytes(uint64_t rows)
{
    return VECTORS * kr_round_up(rows, KR_CG_HEIGHT) * sizeof(double) + sizeof(kr_cg_scalars);
}

static kr_status allocate(kr_cg_solver *cg, kr_error *error)
{
    size_t pitch = (size_t)cg->pitch;
    void *memory;
    kr_status status =
        kr_nvidia_allocate(cg->stream, kr_cg_bytes((uint64_t)cg->rows), &memory, error);
    cg->directions = memory;
    if (status != KR_OK) {
        kr_error_add_context(error, "the %d vectors of the solver", VECTORS);
        return status;
    }
    cg->q = cg->directions + KR_CG_SLOTS * pitch;
    cg->r = cg->q + pitch;
    cg->z = cg->system.inverse_diagonal ? cg->q : cg->r;
    cg->scalars = (kr_cg_scalars *)(cg->r + pitch);

    KR_TRY(KR_CUDA(error, cuMemHostAlloc, &memory, sizeof *cg->seen, 0));
    cg->seen = memory;
    *cg->seen = (kr_cg_scalars){.minus_one = -1, .one = 1};
    KR_TRY(KR_CUDA(error, cuMemcpyHtoDAsync_v2, (uintptr_t)cg->scalars, cg->seen, sizeof *cg->seen,
                   cg->stream));
    return KR_CUDA(error, cuEventCreate, &cg->weighed, KR_CU_EVENT_DISABLE_TIMING);
}

static kr_status keep_faster_loop(kr_cg_solver *cg, kr_error *error)
{
    uint64_t most_iterations = cg->system.matrix.routine->most_iterations;
    cg->most_iterations = kr_min(most_iterations, TRIAL_ITERATIONS);
    kr_cg_solver rivals[] = {*cg, *cg};
    rivals[0].loop = kr_cg_divide_on_host;
    rivals[1].loop = kr_cg_divide_on_device;
    size_t faster;
    KR_TRY(kr_nvidia_choose(cg->system.matrix.queue, kr_cg_solve, (void *[]){rivals, rivals + 1}, 1,
                            &faster, error));
    cg->loop = rivals[faster].loop;
    cg->most_iterations = most_iterations;
    return KR_OK;
}

kr_status kr_cg_prepare(const kr_cg_system *system, kr_cg_solver **solver, kr_error *error)
{
    kr_cg_solver *cg = *solver = kr_allocate(1, sizeof *cg);
    *cg = (kr_cg_solver){
        .system = *system,
        .stream = system->matrix.queue->stream,
        .rows = (int)system->matrix.routine->rows,
        .pitch = (int)kr_round_up(system->matrix.routine->rows, KR_CG_HEIGHT),
    };
    KR_TRY(allocate(cg, error));
    KR_TRY(KR_CUBLAS(error, cublasSetPointerMode_v2, system->cublas, KR_CUBLAS_DEVICE_SCALARS));
    KR_TRY(kr_cusparse_prepare(&system->matrix, cg->directions, cg->q, &cg->product, error));
    return keep_faster_loop(cg, error);
}

void kr_cg_free(kr_cg_solver *solver)
{
    if (!solver) {
        return;
    }
    if (solver->weighed) {
        KR_CUDA_CALL(cuEventDestroy_v2, solver->weighed);
    }
    if (solver->seen) {
        KR_CUDA_CALL(cuMemFreeHost, solver->seen);
    }
    kr_cusparse_free(&solver->product);
    kr_nvidia_free(solver->directions);
    free(solver);
}

static kr_status iterate_and_restart(kr_cg_solver *cg, kr_error *error)
{
    const double *squares = &cg->seen->squares[KR_CG_START];
    KR_TRY(kr_cg_find_residual(cg, true, error));
    double tolerance = cg->system.matrix.routine->tolerance;
    double goal = cg->aim = tolerance * tolerance * *squares;
    cg->ceiling = KR_SOLVE_MOST_GROWTH * *squares;
    cg->outcome = (kr_solve_outcome){0};
    for (int restarts = 0; !(*squares <= goal); restarts++) {
        double squares_before = *squares;
        cg->aim *= cg->outcome.state == KR_SOLVE_CONVERGED ? KR_SOLVE_TIGHTENING : 1;
        cg->outcome.state = KR_SOLVE_RUNNING;
        KR_TRY(cg->loop(cg, error));
        KR_TRY(kr_cg_find_residual(cg, false, error));
        if (!(*squares < squares_before) || restarts == KR_SOLVE_MOST_RESTARTS ||
            kr_cg_iterations_left(cg) == 0) {
            break;
        }
    }
    cg->outcome.state = *squares <= goal ? KR_SOLVE_CONVERGED : cg->outcome.state;
    return KR_OK;
}

kr_status kr_cg_solve(void *solver, kr_error *error)
{
    kr_cg_solver *cg = solver;
    KR_TRY(kr_nvidia_clear(cg->stream, cg->system.x, (size_t)cg->rows * sizeof(double), error));
    KR_TRY(iterate_and_restart(cg, error));
    return KR_CUDA(error, cuMemcpyHtoDAsync_v2, (uintptr_t)cg->system.outcome, &cg->outcome,
                   sizeof cg->outcome, cg->stream);
}
