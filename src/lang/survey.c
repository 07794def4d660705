#include "lang/survey.h"

#include "lang/tree/builtins.h"

static void survey_type(kr_survey *survey, const kr_type *type, kr_place place)
{
    while (type->element) {
        type = type->element;
    }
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
    if ((stmt->kind >= KR_STMT_FOR && stmt->kind <= KR_STMT_DO) || stmt->kind == KR_STMT_GOTO) {
        survey->uses |= KR_USES_LOOPS;
    }
    if (stmt->symbol && (stmt->symbol->type->qualifiers & KR_LOCAL)) {
        const kr_type *type = stmt->symbol->type;
        survey->local_bytes =
            kr_round_up(survey->local_bytes, kr_alignment_of(type)) + kr_size_of(type);
    }
}

static void survey_expression(void *context, kr_expr *expr)
{
    kr_survey *survey = context;
    survey_type(survey, expr->type, expr->place);
    const kr_type *type = expr->operation_type ? expr->operation_type : expr->type;
    if (type->kind != KR_FLOAT) {
        return;
    }
    const char *name = expr->kind == KR_EXPR_BUILTIN ? expr->builtin->name : expr->op;
    if (name && kr_is_among(name, "/ native_divide native_recip")) {
        survey->uses |= KR_USES_FLOAT_DIVIDE;
    }
    if (name && kr_is_among(name, "sqrt rsqrt native_sqrt native_rsqrt hypot length distance "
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
    /* Only GLSL moves __local variables to file scope. */
    for (size_t i = 0; i < program->static_count; i++) {
        const kr_type *type = program->statics[i]->type;
        if (type->qualifiers & KR_LOCAL) {
            survey.local_bytes = kr_round_up(survey.local_bytes, kr_widened_alignment_of(type)) +
                                 kr_widened_size_of(type);
        }
    }
    for (size_t i = 0; i < program->record_count; i++) {
        const kr_record *record = program->records[i];
        for (size_t k = 0; k < record->member_count; k++) {
            survey_type(&survey, record->members[k].type, record->place);
        }
    }
    return survey;
}

static kr_parameter describe(kr_compiler *compiler, const kr_symbol *symbol, uint32_t *block_bytes)
{
    const kr_type *type = symbol->type;
    if (type->kind == KR_POINTER) {
        if (type->element->qualifiers & KR_LOCAL) {
            kr_refuse(compiler, symbol->place, "a kernel's __local argument ('%s')", symbol->name);
        }
        if (!(type->element->qualifiers & (KR_GLOBAL | KR_CONSTANT))) {
            kr_reject(compiler, symbol->place, "'%s' must point to __global or __constant memory",
                      symbol->name);
        }
        return (kr_parameter){symbol->name, KR_TAKES_BUFFER, kr_size_of(type->element), 0};
    }
    if (type->kind == KR_BOOL || type->is_address) {
        kr_reject(compiler, symbol->place, "a kernel's argument cannot be a bool or a size_t");
    }
    /* GLSL's block holds nothing narrower than a word. */
    uint32_t offset_bytes = (uint32_t)kr_round_up(*block_bytes, kr_max(kr_alignment_of(type), 4));
    *block_bytes = offset_bytes + (uint32_t)kr_round_up(kr_size_of(type), 4);
    return (kr_parameter){symbol->name, KR_TAKES_SCALAR, kr_size_of(type), offset_bytes};
}

void kr_lay_out_parameters(kr_compiler *compiler, const kr_program *program, const kr_entry *entry,
                           kr_translation *translation)
{
    const kr_function *kernel = program->kernel;
    bool watches_loops = entry->watch_loops;
    const kr_target *target = compiler->target;
    size_t count = kernel->parameter_count + watches_loops;
    kr_parameter *parameters = kr_arena_allocate(&compiler->arena, count, sizeof *parameters);
    size_t buffer_count = 0;
    for (size_t i = 0; i < count; i++) {
        parameters[i] = i < kernel->parameter_count
                            ? describe(compiler, kernel->parameters[i], &translation->scalar_bytes)
                            : (kr_parameter){"kr_watch", KR_TAKES_BUFFER, sizeof(uint32_t), 0};
        buffer_count += parameters[i].kind == KR_TAKES_BUFFER;
    }
    translation->parameters = parameters;
    translation->parameter_count = count;
    if (target->max_buffers > 0 && buffer_count > target->max_buffers) {
        kr_refuse(compiler, kernel->place, "a kernel with %zu buffers (this device binds %u)",
                  buffer_count, target->max_buffers);
    }
    if (target->max_scalar_bytes > 0 && translation->scalar_bytes > target->max_scalar_bytes) {
        kr_refuse(compiler, kernel->place,
                  "a kernel with %u bytes of scalars (this device takes %u)",
                  translation->scalar_bytes, target->max_scalar_bytes);
    }
}
