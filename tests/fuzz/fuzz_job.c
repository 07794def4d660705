/* Job files and the words of a command line, as far as plans, candidates and filled buffers. */
#include <stdlib.h>

#include "fuzz/harness.h"
#include "job/job.h"
#include "workloads/candidate.h"

const char *const kr_fuzz_neighbours[] = {
    "tests/fuzz/arguments.cu", "examples/filter.cu",        "examples/heat.cl",
    "examples/matmul.cu",      "examples/nbody.cu",         "examples/reduce.cl",
    "examples/search.cu",      "examples/solar-system.csv", NULL};

enum {
    MOST_FILLED_BYTES = 16 * 1024
};

static kr_status plan_and_fill(kr_fuzz_input *input, kr_problem *problem)
{
    kr_plan *plan = kr_arena_allocate(&input->arena, 1, sizeof *plan);
    KR_TRY(problem->workload->plan(problem, NULL, plan, &input->error));
    KR_REQUIRE(kr_plan_validate(plan, &input->error) == KR_OK);
    void *buffers[KR_MAX_BUFFERS];
    for (size_t i = 0; i < plan->buffer_count; i++) {
        if (plan->buffers[i].size_bytes > MOST_FILLED_BYTES) {
            return KR_OK;
        }
        buffers[i] = kr_arena_allocate(&input->arena, plan->buffers[i].size_bytes, 1);
    }
    return problem->workload->fill(problem, plan, buffers, &input->error);
}

static kr_status vary(kr_fuzz_input *input, kr_problem *problem)
{
    kr_space *space = kr_arena_allocate(&input->arena, 1, sizeof *space);
    KR_TRY(kr_problem_space(problem, &(kr_wishes){0}, &input->arena, space, &input->error));
    kr_point point = {0};
    for (size_t i = 0; i < space->axis_count; i++) {
        point.at[i] = (uint16_t)kr_fuzz_choose(input, space->axes[i].count);
    }
    kr_problem *candidate = NULL;
    if (space->axis_count > 0 &&
        kr_candidate_make(problem, space, &point, &candidate, &input->error) == KR_OK) {
        plan_and_fill(input, candidate);
    }
    kr_candidate_free(candidate);
    return KR_OK;
}

/* What follows a NUL is a word of the command line. */
static kr_status load(kr_fuzz_input *input, kr_script *script, kr_job **job, kr_problems *problems)
{
    size_t length = strlen(input->file.data);
    size_t count = length < input->file.size_bytes ? 2 : 1;
    input->file.size_bytes = length;
    const char *words[] = {kr_fuzz_write(input, "input.job"), input->file.data + length + 1};
    KR_TRY(kr_script_read(words, count, &(kr_assignments){0}, script, &input->error));
    KR_TRY(kr_job_open(script, job, &input->error));
    KR_TRY(kr_job_make_problems(*job, 1, problems, &input->error));
    KR_TRY(plan_and_fill(input, problems->items));
    return vary(input, problems->items);
}

void kr_fuzz(kr_fuzz_input *input)
{
    kr_script script = {0};
    kr_job *job = NULL;
    kr_problems problems = {0};
    kr_status status = load(input, &script, &job, &problems);
    KR_REQUIRE(status == KR_OK || status == KR_BAD_INPUT || status == KR_UNSUPPORTED);
    kr_problems_free(&problems);
    kr_job_free(job);
    kr_arena_free(&script.arena);
}
