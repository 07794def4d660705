/* kernelrace with a gemm whose OpenMP kernel has the fault that FAULT names. With FAULT_TICKET, it
 * befalls only the worker that gets to remove that file. With FAULTY_FROM_ROW, it befalls only a
 * portion that begins there, and only once the contest has begun: the rehearsals before that follow
 * the clock, and may deal any portion. With FAULT_LEAP, a worker that hangs makes that file, and
 * the parent's clock then leaps as if it had been suspended while it waited. */
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/cli.h"
#include "workloads/dense/product.h"
#include "workloads/division.h"

enum {
    MARK_ARGUMENT = 9 /* after the kernel's own */
};

static bool has_checked;

/* In the place of the real one: a clock that hardly moves while the host stalls, so that only a
 * hang runs into a short --timeout. Whoever waits for a worker looks five times a second. */
double kr_clock_seconds(void)
{
    const double longest_step_seconds = 0.25;
    const double least_wait_seconds = 0.1;
    const double leap_seconds = 1000;
    static _Thread_local double last_seconds;
    static _Thread_local double shown_seconds;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    double seconds = (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
    shown_seconds += fmin(seconds - last_seconds, longest_step_seconds);
    const char *leap = getenv("FAULT_LEAP");
    if (leap && has_checked && seconds - last_seconds > least_wait_seconds && unlink(leap) == 0) {
        shown_seconds += leap_seconds;
    }
    last_seconds = seconds;
    return shown_seconds;
}

static void check(kr_problem *problem, const kr_plan *plan, const kr_buffers *buffers,
                  kr_check *found)
{
    has_checked = true;
    kr_workload_gemm.check(problem, plan, buffers, found);
}

static kr_status plan_rows(kr_problem *problem, kr_portion rows, kr_plan *plan, kr_error *error)
{
    KR_TRY(kr_workload_gemm.division->plan(problem, rows, plan, error));
    const char *first = getenv("FAULTY_FROM_ROW");
    bool is_marked = has_checked && first && strtoul(first, NULL, 10) == rows.first;
    kr_step *launch = &plan->steps[0];
    launch->arguments[launch->argument_count++] = kr_pass_uint(is_marked);
    return KR_OK;
}

static void multiply(const kr_host_launch *launch)
{
    const char *fault = getenv("FAULT");
    const char *ticket = getenv("FAULT_TICKET");
    float *c = launch->buffers[KR_PRODUCT_C];
    if (!fault || (getenv("FAULTY_FROM_ROW") && !launch->scalars[MARK_ARGUMENT].as_uint) ||
        (ticket && unlink(ticket) != 0)) {
        fault = "";
    }
    if (strcmp(fault, "idle") != 0) {
        kr_product_host_kernels[0].run(launch);
    }
    if (strcmp(fault, "wrong") == 0) {
        c[0] += 1;
    } else if (strcmp(fault, "stray") == 0) {
        c[-1] = 0;
    } else if (strcmp(fault, "crash") == 0) {
        raise(SIGKILL);
    } else if (strcmp(fault, "hang") == 0) {
        const char *leap = getenv("FAULT_LEAP");
        if (leap) {
            close(creat(leap, S_IRWXU));
        }
        pause();
    }
}

int main(int argument_count, char **arguments)
{
    const kr_host_kernel kernels[] = {{"multiply", multiply}, kr_product_host_kernels[1], {0}};
    kr_division division = *kr_workload_gemm.division;
    division.plan = plan_rows;
    kr_workload gemm = kr_workload_gemm;
    gemm.check = check;
    gemm.division = &division;
    gemm.host_kernels = kernels;
    return kr_cli_main(argument_count, arguments, (const kr_workload *[]){&gemm, NULL});
}
