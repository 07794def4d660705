/* One launch of a job: its grid, its arguments and its kernel. */
#include <inttypes.h>

#include "job/parts.h"

typedef struct {
    kr_case *c;
    const kr_instruction *instruction;
    const kr_launched *kernel;
    const kr_slots *counters;
    kr_plan *plan;
    kr_step *step;
    kr_grid *grid;
    kr_plan_kernel shape;
    kr_error *error;
} launch;

static const kr_assignment *option_of(const launch *l, const char *name)
{
    return kr_given_for(l->instruction, &l->c->job->script->options, name);
}

/* The list ends in NULL. */
static kr_status split_axes(const launch *l, const kr_assignment *option, const char ***axes,
                            size_t *count)
{
    *axes = kr_split_outside_brackets(option->value, ",", &l->c->arena, count);
    return *count <= 3 ? KR_OK : KR_FAIL(l->error, KR_BAD_INPUT, "it takes one to three sizes");
}

static kr_status read_local_size(launch *l, const kr_assignment *option)
{
    const char **axes;
    size_t count;
    KR_TRY(split_axes(l, option, &axes, &count));
    for (size_t axis = 0; axis < 3; axis++) {
        uint64_t size = 1;
        KR_TRY(axis < count ? kr_work_out_count(l->c, axes[axis], 1, UINT16_MAX, &size, l->error)
                            : KR_OK);
        l->shape.local_size[axis] = (uint32_t)size;
    }
    const uint32_t *required = l->kernel->signature.required_size;
    if (required[0] > 0 && memcmp(required, l->shape.local_size, sizeof l->shape.local_size) != 0) {
        return KR_FAIL(l->error, KR_BAD_INPUT, "%s requires groups of %u,%u,%u", l->kernel->name,
                       required[0], required[1], required[2]);
    }
    return KR_OK;
}

/* A kernel need not guard against a grid that was rounded up, so a size that divides it is best. */
static uint32_t fitting_size(launch *l, const char *items, uint32_t usual)
{
    uint64_t count;
    kr_error ignored;
    if (kr_work_out_count(l->c, items, 1, UINT64_MAX, &count, &ignored) != KR_OK) {
        return usual;
    }
    for (uint32_t size = usual; size >= kr_min(usual / 4, count); size--) {
        if (count % size == 0) {
            return size;
        }
    }
    return usual;
}

static kr_status choose_local_size(launch *l, const char *const *axes, size_t axis_count,
                                   bool in_items)
{
    static const uint32_t usual[][3] = {{256, 1, 1}, {16, 16, 1}, {8, 8, 4}};
    const kr_assignment *option = option_of(l, "--local");
    if (option) {
        return read_local_size(l, option) == KR_OK ? KR_OK : kr_blame(option, l->error);
    }
    uint32_t *size = l->shape.local_size;
    memcpy(size, l->kernel->signature.required_size, sizeof l->shape.local_size);
    if (size[0] > 0) {
        return KR_OK;
    }
    memcpy(size, usual[axis_count - 1], sizeof l->shape.local_size);
    for (size_t axis = 0; in_items && axis < axis_count; axis++) {
        size[axis] = fitting_size(l, axes[axis], size[axis]);
    }
    kr_notes_add(&l->c->problem->notes, "%s ran in groups of %u,%u,%u, since there was no --local",
                 l->kernel->name, size[0], size[1], size[2]);
    return KR_OK;
}

/* `per_group` is what a group counts for in the text. */
static kr_status read_axis(launch *l, size_t axis, const char *text, uint32_t per_group)
{
    kr_formula formula;
    KR_TRY(kr_read_formula(l->c, text, l->counters, &formula, l->error));
    if (kr_formula_has_slots(&formula)) {
        text =
            kr_arena_format(&l->c->arena, "int(((%s) + %u) / %u)", text, per_group - 1, per_group);
        KR_TRY(kr_read_formula(l->c, text, l->counters, &formula, l->error));
        l->step->group_formulas[axis] = kr_plan_formula_add(l->plan, &formula);
        return KR_OK;
    }
    uint64_t size;
    KR_TRY(kr_work_out_count(l->c, text, 1, (uint64_t)INT32_MAX * per_group, &size, l->error));
    l->grid->sizes[axis] = size;
    l->step->groups[axis] = (uint32_t)kr_divide_up(size, per_group);
    if (size % per_group != 0) {
        const char side = "xyz"[axis];
        kr_notes_add(&l->c->problem->notes,
                     "--global was rounded up from %" PRIu64 " to %" PRIu64
                     " in %c, for %s's whole groups of %u",
                     size, kr_round_up(size, per_group), side, l->kernel->name, per_group);
    }
    return KR_OK;
}

/* The launch's own --global or --groups, else the last of the job's. */
static kr_status find_grid(const launch *l, const kr_assignment **grid)
{
    const kr_assignments *options = &l->instruction->own;
    if (!kr_assignment_find(options, "--global") && !kr_assignment_find(options, "--groups")) {
        options = &l->c->job->script->options;
    }
    const kr_assignment *global = kr_assignment_find(options, "--global");
    const kr_assignment *groups = kr_assignment_find(options, "--groups");
    *grid = !global || (groups && groups > global) ? groups : global;
    if (global && groups && global->file == groups->file) {
        kr_error_set(l->error, "give --global or --groups, not both");
        return kr_blame(*grid, l->error);
    }
    return KR_OK;
}

static kr_status plan_grid(launch *l)
{
    const kr_assignment *grid;
    const char **axes;
    size_t count;
    KR_TRY(find_grid(l, &grid));
    if (split_axes(l, grid, &axes, &count) != KR_OK) {
        return kr_blame(grid, l->error);
    }
    bool in_items = kr_is_named(grid->name, "--global");
    KR_TRY(choose_local_size(l, axes, count, in_items));
    *l->grid = (kr_grid){.axis_count = count, .in_items = in_items};
    memcpy(l->grid->local_size, l->shape.local_size, sizeof l->shape.local_size);
    for (size_t axis = 0; axis < 3; axis++) {
        if (read_axis(l, axis, axis < count ? axes[axis] : "1",
                      in_items ? l->shape.local_size[axis] : 1) != KR_OK) {
            return kr_blame(grid, l->error);
        }
    }
    const kr_assignment *shared = option_of(l, "--shared");
    uint64_t shared_bytes = 0;
    if (shared &&
        kr_work_out_count(l->c, shared->value, 0, KR_GIB, &shared_bytes, l->error) != KR_OK) {
        return kr_blame(shared, l->error);
    }
    if (l->kernel->signature.uses_extern_shared) {
        l->shape.shared_bytes = (uint32_t)shared_bytes;
    } else if (shared_bytes > 0 && !l->c->job->script->job_file) {
        kr_notes_add(&l->c->problem->notes,
                     "--shared was left out, since %s has no extern __shared__ array",
                     l->kernel->name);
    }
    return KR_OK;
}

static kr_status pass_number(launch *l, const kr_input *input, const kr_assignment *given,
                             kr_plan_argument *argument)
{
    kr_number_type type = input->element.fields[0].type;
    *argument = (kr_plan_argument){.size_bytes = type.size_bytes, .formula_kind = type.kind};
    if (given->value[0] == '@' || strchr(given->value, '[')) {
        return KR_FAIL(l->error, KR_BAD_INPUT, "'%s' is a number, not a buffer",
                       input->declaration);
    }
    kr_formula formula;
    bool is_own = kr_assignment_find(&l->instruction->own, input->name) != NULL;
    KR_TRY(kr_read_formula(l->c, given->value, is_own ? l->counters : NULL, &formula, l->error));
    if (kr_formula_has_slots(&formula)) {
        argument->formula = kr_plan_formula_add(l->plan, &formula);
        return KR_OK;
    }
    kr_number number;
    KR_TRY(kr_work_out(l->c, given->value, type.kind == KR_NUMBER_REAL, &number, l->error));
    KR_TRY(kr_store_or_refuse(type, number, &argument->value, l->error));
    if (kr_number_real(number) != 0 &&
        kr_number_real(kr_number_load(type, &argument->value)) == 0) {
        return KR_FAIL(l->error, KR_BAD_INPUT, "it is too small for the type %s",
                       kr_number_type_name(type));
    }
    return KR_OK;
}

/* The job's words about a struct, and then the launch's own, which may name another of the job's.
 */
static kr_status pass_struct(launch *l, const kr_input *input, kr_plan_argument *argument)
{
    kr_case *c = l->c;
    const kr_element *element = &input->element;
    if (element->size_bytes > KR_MAX_SCALARS_BYTES) {
        return KR_FAIL(l->error, KR_BAD_INPUT, "'%s' has more than %d bytes", input->declaration,
                       KR_MAX_SCALARS_BYTES);
    }
    const kr_assignment *own = kr_assignment_find(&l->instruction->own, input->name);
    const char *name = own ? own->value : input->name;
    bool is_alias = own && kr_assignment_find(&c->given, name);
    kr_data data = {.name = own && !is_alias ? input->name : name, .input = input, .count = 1};
    KR_TRY(own && !is_alias ? KR_OK : kr_data_read(c, &c->given, &data, l->error));
    data.is_read = false;
    data.is_being_read = false;
    KR_TRY(kr_data_read(c, &l->instruction->own, &data, l->error));
    for (const kr_field *field = element->fields; field < element->fields + element->field_count;
         field++) {
        bool is_set = false;
        for (size_t i = 0; i < data.filling_count; i++) {
            const kr_element *part = &data.fillings[i].part;
            is_set |= field >= part->fields && field < part->fields + part->field_count;
        }
        if (!is_set) {
            kr_error_set(l->error, "%s.%s has no value; give it one, or start with %s=zero",
                         data.name, field->name, data.name);
            return kr_blame(&l->instruction->line, l->error);
        }
    }
    void *bytes = kr_arena_allocate(&c->arena, element->size_bytes, 1);
    KR_TRY(kr_data_fill(&data, c->problem, bytes, l->error));
    *argument = kr_pass_bytes(l->plan, bytes, element->size_bytes);
    return KR_OK;
}

static kr_status pass(launch *l, const kr_input *input, kr_plan_argument *argument)
{
    const kr_assignment *own = kr_assignment_find(&l->instruction->own, input->name);
    const kr_assignment *given = kr_given_for(l->instruction, &l->c->given, input->name);
    if (input->kind == KR_TAKES_LOCAL) {
        return kr_read_local(l->c, given, &input->element, &argument->local_bytes, l->error);
    }
    if (input->kind != KR_TAKES_SCALAR) {
        argument->buffer =
            (uint32_t)(kr_buffer_named(l->c, own ? own->value : input->name) - l->c->buffers);
        argument->is_variable = input->kind == KR_TAKES_VARIABLE;
        return KR_OK;
    }
    if (!kr_is_plain(&input->element) || !given) {
        return pass_struct(l, input, argument);
    }
    return pass_number(l, input, given, argument) == KR_OK ? KR_OK : kr_blame(given, l->error);
}

/* Launches share a build when they differ in nothing that a build fixes. */
static bool has_same_build(const launch *l, const kr_step *other)
{
    bool same = other->kind == KR_STEP_LAUNCH &&
                memcmp(&l->plan->kernels[other->kernel], &l->shape, sizeof l->shape) == 0;
    for (size_t i = 0; same && i < other->argument_count; i++) {
        same = other->arguments[i].local_bytes == l->step->arguments[i].local_bytes;
    }
    return same;
}

kr_status kr_plan_job_launch(kr_case *c, size_t instruction, const kr_slots *counters,
                             kr_plan *plan, kr_error *error)
{
    const kr_launched *kernel = &c->job->kernels[instruction];
    kr_step *step = kr_plan_step_add(plan, KR_STEP_LAUNCH);
    launch l = {c,
                &c->job->script->instructions[instruction],
                kernel,
                counters,
                plan,
                step,
                &c->grids[instruction],
                {.source = kernel->source},
                error};
    kr_format(l.shape.name, sizeof l.shape.name, "%s", kernel->name);
    step->argument_count = (uint32_t)kernel->signature.input_count;
    for (size_t i = 0; i < step->argument_count; i++) {
        KR_TRY(pass(&l, &kernel->signature.inputs[i], &step->arguments[i]));
    }
    KR_TRY(plan_grid(&l));
    for (const kr_step *other = plan->steps; other < step; other++) {
        if (has_same_build(&l, other)) {
            step->kernel = other->kernel;
            return KR_OK;
        }
    }
    if (plan->kernel_count == KR_MAX_KERNELS) {
        kr_error_set(error, "a job has at most %d kernels, counting each size of group",
                     KR_MAX_KERNELS);
        return kr_blame(&l.instruction->line, error);
    }
    step->kernel = kr_plan_kernel_add(plan, kernel->name, 1);
    plan->kernels[step->kernel] = l.shape;
    return KR_OK;
}
