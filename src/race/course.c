#include "race/course.h"

#include <stdlib.h>
#include <string.h>

#include "race/fit.h"
#include "race/worker/inspect.h"
#include "race/worker/order.h"
#include "workloads/native.h"

static const kr_problem *origin_of(const kr_problem *problem)
{
    return problem->origin ? problem->origin : problem;
}

static bool takes_same_inputs(const kr_course *a, const kr_course *b)
{
    bool is_one_problem = a->recipe.problem == b->recipe.problem;
    bool same = origin_of(a->recipe.problem) == origin_of(b->recipe.problem);
    for (size_t i = 0; same && i < KR_MAX_BUFFERS; i++) {
        const kr_plan_buffer *first = &a->plan.buffers[i];
        const kr_plan_buffer *second = &b->plan.buffers[i];
        if ((first->role | second->role) & KR_FILLED) {
            same = (first->role & second->role & KR_FILLED) &&
                   first->size_bytes == second->size_bytes &&
                   (is_one_problem || !((first->role | second->role) & KR_SHAPED));
        }
    }
    return same;
}

kr_source kr_source_of(const kr_workload *workload)
{
    return (kr_source){.path = workload->source_name,
                       .text = workload->source,
                       .size_bytes = strlen(workload->source)};
}

static void write_order(kr_course *course, const kr_native *native)
{
    const kr_recipe *recipe = &course->recipe;
    const kr_workload *workload = recipe->problem->workload;
    kr_arena arena = {0};
    kr_substitute substitutes[KR_MAX_KERNELS] = {{0}};
    for (size_t k = 0; k < course->plan.kernel_count; k++) {
        substitutes[k].port = native ? kr_native_port(native, &course->plan, k, &arena) : NULL;
        substitutes[k].loan = recipe->loans ? recipe->loans[k] : (kr_loan){0};
    }
    if (workload->job_sources) {
        kr_order_write(&course->plan, workload->job_sources, workload->job_source_count,
                       recipe->problem->envelope.cuda_architecture, substitutes, &course->order);
    } else {
        const kr_source source = kr_source_of(workload);
        kr_order_write(&course->plan, &source, 1, 0, substitutes, &course->order);
    }
    kr_arena_free(&arena);
}

static kr_status add_course(kr_courses *courses, const kr_recipe *recipe, const kr_native *native,
                            kr_error *error)
{
    kr_course *course = courses->items[courses->count++] = kr_allocate(1, sizeof *course);
    const kr_course *own = courses->items[0];
    course->recipe = *recipe;
    KR_TRY(kr_problem_plan(recipe->problem, &course->plan, error));
    course->plan.is_recorded |= recipe->manner.is_recorded;
    write_order(course, native);
    course->has_own_inputs = course == own || !takes_same_inputs(course, own);
    course->layout = course == own ? kr_layout_of(&course->plan, course->order.length)
                                   : kr_layout_beside(&course->plan, course->order.length,
                                                      &own->plan, &own->layout,
                                                      course->has_own_inputs, courses->total_bytes);
    courses->total_bytes = course->layout.total_bytes;
    return KR_OK;
}

static kr_status find_course(kr_courses *courses, const kr_recipe *recipe, const kr_lane *lane,
                             kr_course **found, kr_error *error)
{
    const kr_native *native = recipe->manner.is_native
                                  ? kr_native_for(recipe->problem->workload, &lane->adapter->target)
                                  : NULL;

    /* A native variant differs from one API to the next. */
    for (size_t i = 0; i < courses->count && !native; i++) {
        if (kr_recipe_same(&courses->items[i]->recipe, recipe)) {
            *found = courses->items[i];
            return KR_OK;
        }
    }
    KR_TRY(add_course(courses, recipe, native, error));
    *found = courses->items[courses->count - 1];
    return KR_OK;
}

kr_status kr_courses_plan(const kr_lanes *lanes, kr_problem *problem,
                          const kr_race_options *options, kr_courses *courses, kr_error *error)
{
    const kr_recipe usual = {problem, kr_usual_manner(problem, options), NULL};
    KR_TRY(add_course(courses, &usual, NULL, error));
    for (size_t i = 0; i < kr_race_lane_count(lanes, options); i++) {
        const kr_recipe *recipe = options->recipes ? &options->recipes[i] : &usual;
        KR_TRY(find_course(courses, recipe, &lanes->items[i], &courses->of_lane[i], error));
    }
    uint64_t end_bytes = courses->total_bytes;
    courses->total_bytes = kr_size_add(end_bytes, options->inspects ? KR_INSPECTION_BYTES : 0);
    for (size_t i = 0; i < courses->count; i++) {
        courses->items[i]->layout.inspection = end_bytes;
        courses->items[i]->layout.total_bytes = courses->total_bytes;
    }
    return KR_OK;
}

void kr_courses_lay_out(kr_courses *courses, char *shared)
{
    for (size_t c = 0; c < courses->count; c++) {
        kr_course *course = courses->items[c];
        const kr_layout *layout = &course->layout;
        memcpy(shared + layout->order, course->order.data, course->order.length);
        for (size_t i = 0; i < course->plan.buffer_count; i++) {
            course->inputs[i] = layout->inputs[i] ? shared + layout->inputs[i] : NULL;
            course->outputs[i] = layout->outputs[i] ? shared + layout->outputs[i] : NULL;
        }
    }
}

kr_status kr_courses_fill(kr_courses *courses, kr_lane_set lanes, kr_error *error)
{
    for (size_t c = 0; c < courses->count; c++) {
        kr_course *course = courses->items[c];
        kr_problem *problem = course->recipe.problem;
        bool is_taken = false;
        for (size_t i = 0; i < KR_MAX_LANES; i++) {
            const kr_course *taken = lanes & kr_only(i) ? courses->of_lane[i] : NULL;
            is_taken |= taken && course == (taken->has_own_inputs ? taken : courses->items[0]);
        }
        if (is_taken && problem->workload->fill) {
            KR_TRY(problem->workload->fill(problem, &course->plan, course->inputs, error));
        }
    }
    return KR_OK;
}

void kr_courses_free(kr_courses *courses)
{
    for (size_t i = 0; i < courses->count; i++) {
        kr_text_free(&courses->items[i]->order);
        free(courses->items[i]);
    }
}
