#include "lang/survey.h"

#include "lang/tree/builtins.h"

static inline void survey_type(kr_survey *survey, const kr_type *type, kr_place place)
{
    type = kr_base_type(type);
    if (type->kind == KR_DOUBLE && !survey->first_double.path) {
        survey->uses |= KR_USES_DOUBLE;
        survey->first_double = place;
    }
    if (kr_is_long(type) && !survey->first_long.path) {
        survey->first_long = place;
    }
}

static void survey_statement(void *context, kr_stmt *stmt)
{
    kr_survey *survey = context;
    if (kr_is_loop(stmt) || stmt->kind == KR_STMT_GOTO) {
        survey->uses |= KR_USES_LOOPS;
    }
}

static void survey_expression(void *context, kr_expr *expr)
{
    kr_survey *survey = context;
    survey_type(survey, expr->type, expr->place);
    const char *name = expr->kind == KR_EXPR_BUILTIN ? expr->builtin->name : expr->op;
    if (!name || (expr->operation_type ? expr->operation_type : expr->type)->kind != KR_FLOAT) {
        return;
    }
    if (kr_is_among(name, "/ native_divide native_recip")) {
        survey->uses |= KR_USES_FLOAT_DIVIDE;
    }
    if (kr_is_among(name, "sqrt rsqrt native_sqrt native_rsqrt hypot length distance "
                          "normalize fast_length fast_distance fast_normalize")) {
        survey->uses |= KR_USES_FLOAT_ROOT;
    }
}

kr_survey kr_survey_program(const kr_program *program)
{
    kr_survey survey = {0};
    for (size_t i = 0; i < program->function_count; i++) {
        const kr_function *function = program->functions[i];
        for (size_t k = 0; k < function->variable_count; k++) {
            survey_type(&survey, function->variables[k]->type, function->variables[k]->place);
        }
        kr_visit(&(kr_visitor){survey_statement, survey_expression, &survey}, function->body);
    }
    for (size_t i = 0; i < program->record_count; i++) {
        const kr_record *record = program->records[i];
        for (size_t k = 0; k < record->member_count; k++) {
            survey_type(&survey, record->members[k].type, record->place);
        }
    }
    return survey;
}

bool kr_has_loops(const kr_program *program)
{
    kr_survey survey = {0};
    for (size_t i = 0; i < program->function_count && !survey.uses; i++) {
        kr_visit(&(kr_visitor){.statement = survey_statement, .context = &survey},
                 program->functions[i]->body);
    }
    return survey.uses & KR_USES_LOOPS;
}

bool kr_is_local_argument(const kr_symbol *parameter)
{
    return parameter->type->kind == KR_POINTER && (parameter->type->element->qualifiers & KR_LOCAL);
}

typedef struct {
    bool is_widened;
    uint64_t bytes;
} tally;

static void count_variable(tally *total, const kr_symbol *symbol)
{
    const kr_type *type = symbol->type;
    if (type->qualifiers & KR_LOCAL) {
        uint32_t alignment = (total->is_widened ? kr_widened_alignment_of : kr_alignment_of)(type);
        total->bytes = kr_round_up(total->bytes, alignment) +
                       (total->is_widened ? kr_widened_size_of : kr_size_of)(type);
    }
}

static void count_declaration(void *context, kr_stmt *stmt)
{
    if (stmt->symbol) {
        count_variable(context, stmt->symbol);
    }
}

uint64_t kr_group_bytes(const kr_compiler *compiler, const kr_program *program,
                        const kr_entry *entry)
{
    tally total = {.is_widened = kr_is_glsl(compiler->target)};
    for (size_t i = 0; i < program->function_count; i++) {
        kr_visit(&(kr_visitor){.statement = count_declaration, .context = &total},
                 program->functions[i]->body);
    }
    for (size_t i = 0; i < program->static_count; i++) {
        const kr_symbol *symbol = program->statics[i];
        count_variable(&total, symbol);
        total.bytes += symbol->is_extern_shared && !symbol->type->length ? entry->shared_bytes : 0;
    }
    for (size_t i = 0; i < program->kernel->parameter_count; i++) {
        if (!kr_is_local_argument(program->kernel->parameters[i])) {
            continue;
        }
        if (compiler->language == KR_LANGUAGE_CUDA) {
            total.bytes += entry->shared_bytes;
        } else if (entry->local_argument_bytes) {
            total.bytes += entry->local_argument_bytes[i];
        }
    }
    return total.bytes;
}

typedef struct {
    kr_compiler *compiler;
    kr_parameter *parameters;
    size_t count;
    size_t buffer_count;
    uint32_t scalar_bytes;
} layout;

static void add(layout *list, const char *name, kr_parameter_kind kind, uint32_t size_bytes)
{
    KR_APPEND(list->compiler, kr_parameter, list->parameters, list->count,
              ((kr_parameter){.name = name, .kind = kind, .size_bytes = size_bytes}));
    list->buffer_count += kind == KR_TAKES_BUFFER || kind == KR_TAKES_VARIABLE;
}

static void add_argument(layout *list, const kr_symbol *symbol)
{
    kr_compiler *compiler = list->compiler;
    const kr_type *type = symbol->type;
    bool is_opencl = compiler->language == KR_LANGUAGE_OPENCL;
    if (type->kind == KR_POINTER) {
        if (is_opencl && !(type->element->qualifiers & (KR_GLOBAL | KR_CONSTANT | KR_LOCAL))) {
            kr_reject(compiler, symbol->place,
                      "'%s' must point to __global, __constant or __local memory", symbol->name);
        }
        add(list, symbol->name, kr_is_local_argument(symbol) ? KR_TAKES_LOCAL : KR_TAKES_BUFFER,
            kr_size_of(type->element));
        return;
    }
    if (is_opencl && (type->kind == KR_BOOL || type->is_address)) {
        kr_reject(compiler, symbol->place, "a kernel's argument cannot be a bool or a size_t");
    }
    /* GLSL's block holds nothing narrower than a word. */
    uint64_t alignment_bytes = kr_max(kr_alignment_of(type), sizeof(uint32_t));
    uint32_t offset_bytes = (uint32_t)kr_round_up(list->scalar_bytes, alignment_bytes);
    list->scalar_bytes = offset_bytes + (uint32_t)kr_round_up(kr_size_of(type), sizeof(uint32_t));
    add(list, symbol->name, KR_TAKES_SCALAR, kr_size_of(type));
    list->parameters[list->count - 1].offset_bytes = offset_bytes;
}

static void add_statics(layout *list, const kr_program *program)
{
    const kr_symbol *shared = NULL;
    for (size_t i = 0; i < program->static_count; i++) {
        const kr_symbol *symbol = program->statics[i];
        shared = symbol->is_extern_shared ? symbol : shared;
        if (symbol->is_module_variable) {
            add(list, symbol->name, KR_TAKES_VARIABLE, kr_size_of(kr_innermost(symbol->type)));
        }
    }
    if (shared && list->compiler->target->language == KR_LANGUAGE_OPENCL) {
        add(list, shared->name, KR_TAKES_SHARED, kr_size_of(shared->type->element));
    }
}

typedef struct {
    const kr_symbol *symbol;
    bool is_found;
} search;

static void find_symbol(void *context, kr_expr *expr)
{
    search *s = context;
    s->is_found |= expr->kind == KR_EXPR_SYMBOL && expr->symbol == s->symbol;
}

/* Where the device has too few bindings, the last buffers that are never used get none. */
static void unbind_unused(layout *list, const kr_function *kernel, size_t own_count)
{
    uint32_t most = list->compiler->target->max_buffers;
    for (size_t i = own_count; i-- > 0 && most > 0 && list->buffer_count > most;) {
        search s = {.symbol = kernel->parameters[i]};
        kr_visit(&(kr_visitor){.expression = find_symbol, .context = &s}, kernel->body);
        list->parameters[i].is_unbound = list->parameters[i].kind == KR_TAKES_BUFFER && !s.is_found;
        list->buffer_count -= list->parameters[i].is_unbound;
    }
}

static void check_limits(const layout *list, kr_place place)
{
    const kr_target *target = list->compiler->target;
    if (target->max_buffers > 0 && list->buffer_count > target->max_buffers) {
        kr_refuse(list->compiler, place, "a kernel with %zu buffers (this device binds %u)",
                  list->buffer_count, target->max_buffers);
    }
    if (target->max_scalar_bytes > 0 && list->scalar_bytes > target->max_scalar_bytes) {
        kr_refuse(list->compiler, place, "a kernel with %u bytes of scalars (this device takes %u)",
                  list->scalar_bytes, target->max_scalar_bytes);
    }
}

void kr_lay_out_parameters(kr_compiler *compiler, const kr_program *program, const kr_entry *entry,
                           kr_translation *translation)
{
    const kr_function *kernel = program->kernel;
    size_t own_count = kernel->parameter_count - (kernel->takes_grid ? KR_SPLIT_GRID_SCALARS : 0);
    layout list = {.compiler = compiler};
    for (size_t i = 0; i < own_count; i++) {
        add_argument(&list, kernel->parameters[i]);
    }
    add_statics(&list, program);
    for (size_t i = own_count; i < kernel->parameter_count; i++) {
        add_argument(&list, kernel->parameters[i]);
    }
    if (entry->watch_loops) {
        add(&list, "kr_watch", KR_TAKES_BUFFER, sizeof(uint32_t));
    }
    if (compiler->target->language != compiler->language) {
        unbind_unused(&list, kernel, own_count);
        check_limits(&list, kernel->place);
    }
    translation->parameters = list.parameters;
    translation->parameter_count = list.count;
    translation->scalar_bytes = list.scalar_bytes;
    translation->local_bytes = kr_group_bytes(compiler, program, entry);
}
