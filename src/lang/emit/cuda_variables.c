/* What C++ and CUDA ask of a program's variables, and OpenCL C does not. */
#include "lang/emit/cuda.h"

static void find_goto(void *context, kr_stmt *stmt)
{
    *(bool *)context |= stmt->kind == KR_STMT_GOTO;
}

/* Whether a jump may come from before a statement of the list. */
static bool is_passed(const kr_stmt *list, const kr_stmt *passed)
{
    bool is_found = false;
    for (const kr_stmt *stmt = list; stmt != passed; stmt = stmt->next) {
        kr_stmt alone = *stmt;
        alone.next = NULL;
        kr_visit(&(kr_visitor){.statement = find_goto, .context = &is_found}, &alone);
        is_found |= stmt->kind == KR_STMT_CASE;
    }
    return is_found;
}

/* C++ lets no jump pass the initialisation of a struct, so it is assigned afterwards. */
void kr_cuda_split_initialisations(kr_compiler *compiler, kr_stmt *list)
{
    const kr_stmt *last_label = NULL;
    for (kr_stmt *stmt = list; stmt; stmt = stmt->next) {
        last_label = stmt->kind == KR_STMT_LABEL || stmt->kind == KR_STMT_CASE ? stmt : last_label;
        kr_cuda_split_initialisations(compiler, stmt->body);
        kr_cuda_split_initialisations(compiler, stmt->otherwise);
    }
    for (kr_stmt *stmt = list; last_label && stmt != last_label; stmt = stmt->next) {
        kr_symbol *symbol = stmt->symbol;
        const kr_type *element = symbol && stmt->value ? kr_innermost(symbol->type) : NULL;
        if (!element || !(element->record || kr_is_vector(element))) {
            continue;
        }
        if (symbol->type->kind == KR_ARRAY) {
            if (is_passed(list, stmt)) {
                kr_refuse(compiler, stmt->place, "a jump past the initialiser of '%s'",
                          symbol->name);
            }
            continue;
        }
        symbol->type = kr_unqualified(compiler, symbol->type);
        kr_stmt *assignment = kr_stmt_new(
            compiler, KR_STMT_EXPRESSION, stmt->place,
            kr_assign(compiler, NULL, kr_expr_symbol(compiler, symbol, stmt->place), stmt->value));
        assignment->next = stmt->next;
        stmt->next = assignment;
        stmt->value = NULL;
    }
}

/* Nothing writes __constant memory during a launch. Told so, CUDA reads it by its read-only cache.
 */
void kr_cuda_restrict_constants(kr_compiler *compiler, const kr_function *kernel)
{
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        kr_symbol *parameter = kernel->parameters[i];
        if (parameter->type->element && (parameter->type->element->qualifiers & KR_CONSTANT)) {
            parameter->type = kr_qualified(compiler, parameter->type, KR_RESTRICT);
        }
    }
}

static void find_widening(void *context, kr_expr *expr)
{
    const kr_type *from = expr->kind == KR_EXPR_CONVERT ? expr->operands[0]->type->element : NULL;
    const kr_type *to = expr->type->element;
    *(bool *)context |=
        from && to && !(to->qualifiers & KR_GLOBAL) && kr_alignment_of(to) > kr_alignment_of(from);
}

static void align_arrays(kr_symbol *const *symbols, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (symbols[i]->type->kind == KR_ARRAY) {
            kr_align_for_vectors(symbols[i]);
        }
    }
}

/* A kernel that reads an array as vectors has had luck with its alignment, which a port may not. */
void kr_cuda_align_widened_arrays(const kr_program *program)
{
    bool widens = false;
    for (size_t i = 0; i < program->function_count; i++) {
        kr_visit(&(kr_visitor){.expression = find_widening, .context = &widens},
                 program->functions[i]->body);
    }
    for (size_t i = 0; widens && i < program->function_count; i++) {
        align_arrays(program->functions[i]->variables, program->functions[i]->variable_count);
    }
    align_arrays(program->statics, widens ? program->static_count : 0);
}
