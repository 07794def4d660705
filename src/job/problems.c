/* A job as a workload, with a problem for each combination of its swept values. */
#include <stdlib.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/names.h"
#include "base/random.h"
#include "job/tuning.h"

static const kr_assignment *option_of(const kr_case *c, const char *name)
{
    return kr_assignment_find(&c->job->script->options, name);
}

/* Leaves `amount` as it is where the option is not given. */
static kr_status read_amount(kr_case *c, const char *name, double *amount, kr_error *error)
{
    const kr_assignment *option = option_of(c, name);
    kr_number number;
    if (!option) {
        return KR_OK;
    }
    if (kr_work_out(c, option->value, kr_is_named(name, "--tolerance"), &number, error) != KR_OK) {
        return kr_blame(option, error);
    }
    *amount = kr_number_real(number);
    if (!(*amount >= 0 && *amount < 1e30)) {
        kr_error_set(error, "it must be from 0 to 1e30");
        return kr_blame(option, error);
    }
    return KR_OK;
}

static kr_status choose_repetition(const kr_case *c, kr_plan *plan, kr_error *error)
{
    const kr_assignment *option = option_of(c, "--repetition");
    size_t chosen = kr_judge_repetition(c, plan);
    if (option &&
        kr_name_find("repetition", option->value, kr_repetition_names, &chosen, error) != KR_OK) {
        return kr_blame(option, error);
    }
    plan->repetition = (kr_repetition)chosen;
    if (option && plan->repetition != KR_ONE_SHOT && kr_plan_waits_on_flags(plan)) {
        kr_error_set(error, "a job that repeats while a flag is set is one-shot");
        return kr_blame(option, error);
    }
    return KR_OK;
}

/* For the roof: a job that keeps doubles is taken to compute in them. */
static bool holds_doubles(const kr_case *c)
{
    bool does = false;
    for (const kr_data *data = c->buffers; data < c->buffers + c->buffer_count; data++) {
        for (size_t i = 0; i < data->input->element.field_count; i++) {
            does |= kr_number_type_same(data->input->element.fields[i].type,
                                        (kr_number_type){KR_NUMBER_REAL, sizeof(double)});
        }
    }
    return does;
}

static kr_status make_plan(kr_case *c, kr_plan *plan, kr_error *error)
{
    KR_TRY(kr_plan_steps(c, plan, error));
    KR_TRY(read_amount(c, "--flops", &plan->flops, error));
    KR_TRY(read_amount(c, "--bytes", &plan->bytes, error));
    plan->is_double = holds_doubles(c);
    return choose_repetition(c, plan, error);
}

static kr_status plan_problem(kr_problem *problem, const kr_envelope *envelope, kr_plan *plan,
                              kr_error *error)
{
    (void)envelope;
    kr_case *c = problem->state;
    c->problem = problem;
    return make_plan(c, plan, error);
}

static kr_status fill(kr_problem *problem, const kr_plan *plan, void *const *inputs,
                      kr_error *error)
{
    (void)plan;
    kr_case *c = problem->state;
    kr_begin_race(problem);
    for (size_t i = 0; i < c->buffer_count; i++) {
        KR_TRY(kr_data_fill(&c->buffers[i], problem, inputs[i], error));
    }
    return KR_OK;
}

static kr_status check_save(const kr_problem *problem, const char *name, const char *path,
                            kr_error *error)
{
    kr_data *buffer;
    KR_TRY(kr_find_buffer(problem->state, name, &buffer, error));
    return kr_array_check_format(path, &buffer->input->element,
                                 &(kr_array){NULL, buffer->count, buffer->columns}, error);
}

static uint64_t digest_files(const kr_problem *problem)
{
    const kr_case *c = problem->state;
    uint64_t digest = 0;
    for (const kr_data *data = c->buffers; data < c->buffers + c->buffer_count; data++) {
        for (const kr_filling *filling = data->fillings;
             filling < data->fillings + data->filling_count; filling++) {
            if (filling->kind == KR_FILL_FILE) {
                size_t size_bytes = filling->array->count * filling->array_element.size_bytes;
                digest = kr_mix(digest, kr_digest_bytes(filling->array->data, size_bytes));
            }
        }
    }
    return digest;
}

static uint64_t passes_to_save(const kr_problem *problem)
{
    (void)problem;
    return 1;
}

static kr_status save(const kr_problem *problem, const kr_plan *plan, const kr_buffers *buffers,
                      const char *name, const char *path, kr_error *error)
{
    (void)plan;
    kr_case *c = problem->state;
    const kr_data *buffer = kr_buffer_named(c, name);
    const kr_array array = {buffers->outputs[buffer - c->buffers], buffer->count, buffer->columns};
    return kr_array_write(path, &buffer->input->element, &array, error);
}

static void release(void *state)
{
    kr_case *c = state;
    kr_job *root = c->job->root;
    root->racing = root->racing == c ? NULL : root->racing;
    if (c->origin->reference.maker == c) {
        c->origin->reference.maker = NULL;
    }
    kr_forget_reference(c);
    kr_job_free(c->job == root ? NULL : c->job);
    kr_arena_free(&c->arena);
    free(c);
}

static const kr_rate *rates_of(kr_case *c, const kr_plan *plan)
{
    kr_rate *rates = kr_arena_allocate(&c->arena, 4, sizeof *rates);
    size_t count = 0;
    rates[count++] = (kr_rate){"milliseconds", "ms", .kind = KR_RATE_MILLISECONDS};
    if (plan->flops > 0) {
        rates[count++] = (kr_rate){"tflops", "TFLOP/s", .kind = KR_RATE_TERAFLOPS};
    }
    if (plan->bytes > 0) {
        rates[count] = (kr_rate){"gbps", "GB/s", .kind = KR_RATE_GIGABYTES};
    }
    return rates;
}

/* Plans it once, so that every fault but those of the inputs' values shows before any race. */
static kr_status load(kr_case *c, kr_plan *plan, kr_error *error)
{
    const kr_script *script = c->job->script;
    uint32_t largest_groups[KR_MAX_KERNELS][3];
    uint32_t step;
    KR_TRY(kr_gather_buffers(c, error));
    KR_TRY(read_amount(c, "--tolerance", &c->tolerance, error));
    KR_TRY(make_plan(c, plan, error));
    if (kr_plan_validate(plan, error) != KR_OK) {
        kr_error_add_context(error, "%s", script->name);
        return KR_BAD_INPUT;
    }
    if (kr_plan_survey(plan, largest_groups, &step, error) != KR_OK) {
        return kr_blame(&script->instructions[step].line, error);
    }
    c->flops = plan->flops;
    kr_mark_given_data(c, plan);
    kr_record_settings(c);
    c->workload.rates = rates_of(c, plan);
    return KR_OK;
}

kr_status kr_case_load(kr_case *c, kr_error *error)
{
    kr_notes_merge(&c->problem->notes, &c->job->notes);
    kr_plan *plan = kr_allocate(1, sizeof *plan);
    kr_status status = load(c, plan, error);
    free(plan);
    return status;
}

kr_case *kr_case_new(kr_job *job, kr_problem *problem)
{
    kr_case *c = problem->state = kr_allocate(1, sizeof *c);
    c->job = job;
    c->origin = problem->origin ? problem->origin->state : c;
    c->home = c->problem = problem;
    c->given = job->script->given;
    c->tolerance = -1;
    c->workload = (kr_workload){
        .name = job->script->name,
        .math = KR_MATH_PRECISE,
        .job_sources = job->sources,
        .job_source_count = job->source_count,
        .find_space = kr_find_job_space,
        .vary = kr_vary_job,
        .digest_files = digest_files,
        .release = release,
        .plan = plan_problem,
        .fill = fill,
        .check = kr_check_agreement,
        .check_save = check_save,
        .passes_to_save = passes_to_save,
        .save = save,
    };
    problem->workload = &c->workload;
    return c;
}

typedef struct {
    const char **values;
    size_t count;
} sweep;

static kr_status read_sweeps(const kr_job *job, sweep *sweeps, size_t *count, kr_error *error)
{
    const kr_assignments *given = &job->script->given;
    for (size_t i = 0; i < given->count; i++) {
        const kr_assignment *item = &given->items[i];
        sweeps[i].values = kr_split_outside_brackets(item->value, item->value[0] == '@' ? "" : ",",
                                                     job->arena, &sweeps[i].count);
        *count *= sweeps[i].count;
        if (sweeps[i].count > 1 && kr_tuned_find(job, item->name)) {
            kr_error_set(error, "a name cannot be both swept and tuned");
            return kr_blame(item, error);
        }
        if (sweeps[i].count > 1 && kr_check_sweep(item->value, *count, error) != KR_OK) {
            return kr_blame(item, error);
        }
    }
    return KR_OK;
}

static kr_status make_problem(kr_job *job, const kr_assignments *given, kr_problem *problem,
                              kr_error *error)
{
    if (job->lists.axis_count > 0) {
        KR_TRY(kr_make_default(job, given, problem, error));
    } else {
        kr_case *c = kr_case_new(job, problem);
        c->given = *given;
        KR_TRY(kr_case_load(c, error));
    }
    /* So that a faulty condition shows before any race. */
    kr_case *c = problem->state;
    return kr_job_is_tuned(job) ? kr_find_job_space(problem, NULL, &c->arena, &(kr_space){0}, error)
                                : KR_OK;
}

kr_status kr_job_make_problems(kr_job *job, uint64_t seed, kr_problems *problems, kr_error *error)
{
    const kr_assignments *given = &job->script->given;
    sweep sweeps[KR_MAX_ASSIGNMENTS];
    size_t count = 1;
    *problems = (kr_problems){0};
    KR_TRY(read_sweeps(job, sweeps, &count, error));
    problems->items = kr_arena_allocate(&problems->arena, count, sizeof *problems->items);
    while (problems->count < count) {
        size_t combination = problems->count++;
        kr_problem *problem = &problems->items[combination];
        problem->seed = seed;
        const kr_assignments values = {
            kr_arena_allocate(&problems->arena, given->count, sizeof(kr_assignment)), given->count};
        for (size_t i = given->count; i-- > 0; combination /= sweeps[i].count) {
            values.items[i] = given->items[i];
            values.items[i].value = sweeps[i].values[combination % sweeps[i].count];
        }
        KR_TRY(make_problem(job, &values, problem, error));
    }
    return KR_OK;
}
