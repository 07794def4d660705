/* Times our port of each example beside a direct port from bench/ports/, on every GPU lane. Both
 * run in one process on the same buffers, in alternating turns, and their answers must agree.
 *
 * Run it from the repository's root. Its arguments are the examples to take, if not all, and
 * `cpu` for the CPU's lanes too, at small sizes. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "job/job.h"
#include "race/worker/passes.h"
#include "results/statistics.h"

enum {
    ROUNDS = 15,
    OURS = 0,
    DIRECT = 1
};

static const double sample_seconds = 0.02;

typedef struct {
    const char *name;
    const char *sizes[2]; /* for a GPU and for a CPU */
    const char *words;
} example;

static const example examples[] = {
    {"nbody",
     {"n=64Ki", "n=1000"},
     "examples/nbody.cu softening=0.01 bodies=rand[n] accelerations=zero[n] --global=n "
     "--local=256"},
    {"matmul",
     {"n=2048", "n=100"},
     "examples/matmul.cu:matmul<float,16> a,b=rand(-1,1)[n*n] c=zero[n*n] --global=n,n "
     "--local=16,16"},
    {"reduce",
     {"n=128Mi", "n=100k"},
     "examples/reduce.cl -DSINGLE in=rand[n] out=zero[1024] scratch=local[256] --groups=1024 "
     "--local=256"},
    {"heat", {"n=4096", "n=64"}, "examples/heat.job"},
    {"search", {"n=8Mi", "n=1000"}, "examples/search.job"},
};

typedef struct {
    kr_script script;
    kr_job *job;
    kr_problems problems;
    kr_plan plan;
    void *inputs[KR_MAX_BUFFERS];
    void *outputs[KR_MAX_BUFFERS];
    kr_buffer *buffers[KR_MAX_BUFFERS];
    kr_kernel *kernels[2];
    kr_passes passes[2];
} trial;

static kr_error error;

static void must(kr_status status)
{
    if (status != KR_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
}

static void make_inputs(const example *e, bool on_cpu, trial *t)
{
    kr_arena *arena = &t->script.arena;
    size_t count;
    const char **words = kr_split_outside_brackets(
        kr_arena_format(arena, "%s %s", e->words, e->sizes[on_cpu]), " ", arena, &count);
    kr_assignments options = {0};
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (words[i][0] == '-') {
            kr_assignments_add(&options, kr_split_option(words[i], arena), arena);
        } else {
            words[kept++] = words[i];
        }
    }
    must(kr_script_read(words, kept, &options, &t->script, &error));
    must(kr_job_open(&t->script, &t->job, &error));
    must(kr_job_make_problems(t->job, 1, &t->problems, &error));
    kr_problem *problem = t->problems.items;
    must(problem->workload->plan(problem, NULL, &t->plan, &error));
    for (size_t i = 0; i < t->plan.buffer_count; i++) {
        t->inputs[i] = kr_arena_allocate(arena, t->plan.buffers[i].size_bytes, 1);
        t->outputs[i] = kr_arena_allocate(arena, t->plan.buffers[i].size_bytes, 1);
    }
    must(problem->workload->fill(problem, &t->plan, t->inputs, &error));
}

static void build(kr_context *context, const char *direct_port, trial *t)
{
    uint32_t local_bytes[KR_MAX_ARGUMENTS];
    kr_plan_local_bytes(&t->plan, 0, local_bytes);
    kr_kernel_request request = {.source = t->problems.items->workload->job_sources,
                                 .name = t->plan.kernels[0].name,
                                 .local_argument_bytes = local_bytes};
    memcpy(request.local_size, t->plan.kernels[0].local_size, sizeof request.local_size);
    for (size_t i = 0; i < t->plan.buffer_count; i++) {
        must(kr_buffer_create(context, t->plan.buffers[i].size_bytes, &t->buffers[i], &error));
    }
    for (int side = OURS; side <= DIRECT; side++) {
        request.written_port = side == DIRECT ? direct_port : NULL;
        must(kr_kernel_build(context, &request, &t->kernels[side], &(kr_build_report){0}, &error));
        t->passes[side] = (kr_passes){.context = context,
                                      .plan = &t->plan,
                                      .kernels = &t->kernels[side],
                                      .buffers = t->buffers};
        must(kr_passes_prepare(&t->passes[side], &error));
    }
}

/* Gives the seconds of one pass. */
static double run(trial *t, int side, bool restores_all, uint64_t count)
{
    for (size_t i = 0; i < t->plan.buffer_count; i++) {
        if (restores_all ||
            (t->plan.repetition == KR_ONE_SHOT && !(t->plan.buffers[i].role & KR_UNCHANGED))) {
            must(kr_buffer_write(t->buffers[i], t->inputs[i], &error));
        }
    }
    kr_tally tally = {0};
    must(kr_passes_run(&t->passes[side], count, false, &tally, &error));
    return tally.seconds / (double)count;
}

static void check(trial *t, int side)
{
    run(t, side, true, 1);
    for (size_t i = 0; i < t->plan.buffer_count; i++) {
        must(kr_buffer_read(t->buffers[t->passes[side].storage[i]], t->outputs[i], &error));
    }
    kr_check verdict = {0};
    const kr_buffers buffers = {t->inputs, t->outputs, (size_t)side, "our port"};
    t->problems.items->workload->check(t->problems.items, &t->plan, &buffers, &verdict);
    must(verdict.wrong ? KR_FAIL(&error, KR_FAILED, "%s", verdict.reason) : KR_OK);
}

static void compare(const kr_adapter *adapter, kr_context *context, const example *e, trial *t)
{
    static const char *const extensions[] = {"cl", "cu", "comp", "comp"};
    kr_file direct_port;
    const char *path = kr_arena_format(&t->script.arena, "bench/ports/%s.%s", e->name,
                                       extensions[adapter->target.language]);
    must(kr_file_read(path, KR_MAX_SOURCE_BYTES, &direct_port, &error));
    build(context, direct_port.data, t);
    check(t, OURS);
    check(t, DIRECT);
    uint64_t count = t->plan.repetition == KR_ONE_SHOT
                         ? 1
                         : 1 + (uint64_t)(sample_seconds / run(t, OURS, false, 1));
    double seconds[2][ROUNDS];
    double ratios[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        for (int turn = 0; turn < 2; turn++) {
            seconds[(round + turn) % 2][round] = run(t, (round + turn) % 2, false, count);
        }
        ratios[round] = seconds[OURS][round] / seconds[DIRECT][round];
    }
    printf("%-7s %-7s ours %8.4f ms, direct %8.4f ms, ratio %.3f  %s\n", e->name,
           kr_apis[adapter->api].title, 1e3 * kr_median(seconds[OURS], ROUNDS),
           1e3 * kr_median(seconds[DIRECT], ROUNDS), kr_median(ratios, ROUNDS), adapter->name);
    free(direct_port.data);
}

static void end_trial(trial *t)
{
    for (int side = OURS; side <= DIRECT; side++) {
        kr_passes_free(&t->passes[side]);
        kr_kernel_free(t->kernels[side]);
    }
    for (size_t i = 0; i < KR_MAX_BUFFERS; i++) {
        kr_buffer_free(t->buffers[i]);
    }
    kr_problems_free(&t->problems);
    kr_job_free(t->job);
    kr_arena_free(&t->script.arena);
    free(t);
}

static bool is_named(char **words, const char *name)
{
    while (*words && strcmp(*words, name) != 0) {
        words++;
    }
    return *words != NULL;
}

static kr_context *compare_all(const kr_adapter *adapter, char **wanted)
{
    kr_context *context;
    must(kr_context_open(adapter, &(kr_setup){.math = KR_MATH_PRECISE}, &context, &(kr_notes){0},
                         &error));
    for (const example *e = examples; e < examples + KR_COUNT(examples); e++) {
        if (wanted && !is_named(wanted, e->name)) {
            continue;
        }
        trial *t = kr_allocate(1, sizeof *t);
        make_inputs(e, adapter->kind == KR_DEVICE_CPU, t);
        if (t->problems.items->workload->job_sources->language != adapter->target.language) {
            compare(adapter, context, e, t);
        }
        end_trial(t);
    }
    return context;
}

int main(int argument_count, char **arguments)
{
    bool takes_cpu = is_named(arguments + 1, "cpu");
    char **wanted = argument_count > 1 + takes_cpu ? arguments + 1 : NULL;
    setvbuf(stdout, NULL, _IOLBF, 0);
    static kr_adapters adapters;
    kr_context *first = NULL; /* CUDA's stays open, since NVIDIA lowers the clocks without one */
    for (size_t api = 0; api < kr_api_count; api++) {
        if (kr_apis[api].runs_host_code ||
            kr_api_enumerate(api, &(kr_visibility){0}, &adapters, &error) != KR_OK) {
            continue;
        }
        for (const kr_adapter *adapter = adapters.items; adapter < adapters.items + adapters.count;
             adapter++) {
            if (!adapter->problem[0] && (adapter->kind != KR_DEVICE_CPU || takes_cpu)) {
                kr_context *context = compare_all(adapter, wanted);
                kr_context_close(first ? context : NULL);
                first = first ? first : context;
            }
        }
    }
    kr_context_close(first);
    return 0;
}
