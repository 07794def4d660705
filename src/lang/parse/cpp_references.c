/* Settling references, once all bodies are parsed.
 *
 * A reference is a pointer. But where a function changes nothing outside itself, it cannot tell a
 * small object from a copy, and it takes the copy: such a port reads better, and every target can
 * say it. */
#include "lang/parse/cpp.h"

enum {
    LARGEST_COPY_BYTES = 64
};

typedef enum {
    AS_DECLARED,
    BY_VALUE,
    NOT_AT_ALL,
} passing;

typedef struct {
    bool is_pure;
    size_t count; /* of the parameters as declared */
    passing *passings;
} verdict;

typedef struct {
    size_t mentions;
    size_t reads; /* the mentions that are only followed, and whose address is not taken again */
} usage;

typedef struct {
    kr_parser *parser;
    kr_compiler *compiler;
    verdict *verdicts; /* by a function's `visit` */
    kr_function *function;
    usage *usages; /* by a variable's index */
} settler;

static bool is_empty(const kr_type *type)
{
    return kr_class_of(type) && kr_class_of(type)->is_empty;
}

/* All that must still happen of a value that nothing uses; NULL for nothing. */
static kr_expr *effects_of(kr_expr *expr)
{
    if (!expr->has_effects) {
        return NULL;
    }
    bool is_wrapper = expr->kind == KR_EXPR_ADDRESS || expr->kind == KR_EXPR_DEREFERENCE ||
                      expr->kind == KR_EXPR_MEMBER ||
                      (expr->kind == KR_EXPR_CONVERT && expr->type->element);
    return is_wrapper ? effects_of(expr->operands[0]) : expr;
}

static kr_expr *value_behind(const settler *s, kr_expr *pointer)
{
    const kr_type *type = pointer->type->element;
    if (is_empty(type)) {
        return kr_after(
            s->compiler, effects_of(pointer),
            kr_expr_zero(s->compiler, kr_unqualified(s->compiler, type), pointer->place));
    }
    if (kr_is_operator(pointer, ",")) {
        return kr_after(s->compiler, pointer->operands[0], value_behind(s, pointer->operands[1]));
    }
    bool is_direct =
        pointer->kind == KR_EXPR_ADDRESS && kr_same_type(pointer->operands[0]->type, type);
    return is_direct ? pointer->operands[0] : kr_dereference(s->compiler, pointer);
}

/* A reference would see what the other arguments do to its object. A copy must be made after that.
 */
static bool must_wait_for_arguments(const verdict *callee, const kr_expr *call)
{
    size_t effect_count = 0;
    for (size_t i = 0; i < call->count; i++) {
        effect_count += call->operands[i]->has_effects;
    }
    bool must_wait = false;
    for (size_t i = 0; i < call->count; i++) {
        const kr_expr *given = call->operands[i];
        bool is_temporary = given->kind == KR_EXPR_ADDRESS && !kr_is_lvalue(given->operands[0]);
        must_wait |=
            callee->passings[i] == BY_VALUE && !is_temporary && effect_count > given->has_effects;
    }
    return must_wait;
}

/* Has a call hand over what its function now takes. */
static kr_expr *adapt_call(void *context, kr_expr *expr, bool is_discarded)
{
    const settler *s = context;
    kr_recount_effects(expr);
    if (is_discarded && expr->kind == KR_EXPR_DEREFERENCE && expr->has_effects) {
        return effects_of(expr);
    }
    if (expr->kind != KR_EXPR_CALL) {
        return expr;
    }
    const verdict *callee = &s->verdicts[expr->function->visit];
    kr_expr **arguments = kr_expr_array(s->compiler, expr->count);
    size_t count = 0;
    kr_expr *steps = NULL;
    bool must_wait = must_wait_for_arguments(callee, expr);
    for (size_t i = 0; i < callee->count; i++) {
        kr_expr *given = expr->operands[i];
        given = must_wait ? kr_without_effects(s->parser, given, &steps) : given;
        if (callee->passings[i] != NOT_AT_ALL) {
            arguments[count++] = callee->passings[i] == BY_VALUE ? value_behind(s, given) : given;
        } else if (effects_of(given)) {
            steps = kr_after(s->compiler, steps, effects_of(given));
        }
    }
    kr_expr *call = kr_expr_call(s->compiler, expr->function, arguments, expr->place);
    call->type = expr->type;
    call->has_effects = !callee->is_pure;
    kr_recount_effects(call);
    return kr_after(s->compiler, steps, call);
}

static kr_symbol *followed_reference(const kr_expr *expr)
{
    const kr_expr *pointer = expr->kind == KR_EXPR_DEREFERENCE ? expr->operands[0] : NULL;
    return pointer && pointer->kind == KR_EXPR_SYMBOL && !pointer->symbol->is_static
               ? pointer->symbol
               : NULL;
}

static void survey(void *context, kr_expr *expr)
{
    const settler *s = context;
    bool *is_pure = &s->verdicts[s->function->visit].is_pure;
    if (kr_is_update(expr)) {
        const kr_symbol *root = kr_root_of(expr->operands[0]);
        *is_pure &= root && !root->is_static;
    } else if (expr->kind == KR_EXPR_CALL) {
        *is_pure &= s->verdicts[expr->function->visit].is_pure;
    } else if (expr->kind == KR_EXPR_BUILTIN || expr->kind == KR_EXPR_NATIVE) {
        *is_pure &= !expr->has_effects;
    }
    *is_pure &= !(expr->type->qualifiers & KR_VOLATILE);

    if (expr->kind == KR_EXPR_SYMBOL && !expr->symbol->is_static) {
        s->usages[expr->symbol->index].mentions++;
    } else if (followed_reference(expr)) {
        s->usages[followed_reference(expr)->index].reads++;
    } else if (expr->kind == KR_EXPR_ADDRESS || expr->kind == KR_EXPR_DECAY) {
        const kr_symbol *reference = followed_reference(*kr_whole_of(&expr->operands[0]));
        if (reference) {
            s->usages[reference->index].mentions++;
        }
    }
}

/* A copy of an array that is subscripted by a variable cannot stay in registers. */
static bool holds_array(const kr_type *type)
{
    bool holds = type->kind == KR_ARRAY;
    for (size_t i = 0; type->record && i < type->record->member_count; i++) {
        holds |= holds_array(type->record->members[i].type);
    }
    return holds;
}

static passing passing_of(const settler *s, const kr_symbol *parameter)
{
    const usage *used = &s->usages[parameter->index];
    const kr_type *type = parameter->type->element;
    if (!parameter->type->reference || used->mentions == 0) {
        return parameter->type->reference ? NOT_AT_ALL : AS_DECLARED;
    }
    bool is_small = kr_is_complete(type) && kr_size_of(type) <= LARGEST_COPY_BYTES &&
                    !holds_array(type) && !kr_holds_union(type);
    bool cannot_tell = s->verdicts[s->function->visit].is_pure || is_empty(type);
    return used->reads == used->mentions && is_small && cannot_tell ? BY_VALUE : AS_DECLARED;
}

static kr_expr *read_copy(void *context, kr_expr *expr, bool is_discarded)
{
    (void)is_discarded;
    kr_symbol *symbol = followed_reference(expr);
    return symbol && symbol->origin == symbol
               ? kr_expr_symbol(((settler *)context)->compiler, symbol, expr->place)
               : expr;
}

static void remove_variable(kr_function *function, const kr_symbol *symbol)
{
    function->variable_count--;
    for (size_t i = symbol->index; i < function->variable_count; i++) {
        function->variables[i] = function->variables[i + 1];
        function->variables[i]->index = i;
    }
}

static void settle_parameters(settler *s)
{
    kr_function *function = s->function;
    verdict *own = &s->verdicts[function->visit];
    s->usages = kr_arena_allocate(&s->compiler->arena, function->variable_count, sizeof(usage));
    *own = (verdict){
        true, function->parameter_count,
        kr_arena_allocate(&s->compiler->arena, function->parameter_count, sizeof(passing))};
    kr_visit(&(kr_visitor){.expression = survey, .context = s}, function->body);
    bool has_copies = false;
    for (size_t i = 0; i < own->count; i++) {
        kr_symbol *parameter = function->parameters[i];
        own->passings[i] = passing_of(s, parameter);
        if (own->passings[i] == BY_VALUE) {
            parameter->type = kr_unqualified(s->compiler, parameter->type->element);
            parameter->origin = parameter; /* marks it for read_copy */
            has_copies = true;
        }
    }
    if (has_copies) {
        kr_rewrite(function->body, read_copy, s);
    }
    function->parameter_count = 0;
    for (size_t i = 0; i < own->count; i++) {
        kr_symbol *parameter = function->parameters[i];
        parameter->origin = NULL;
        if (own->passings[i] == NOT_AT_ALL) {
            remove_variable(function, parameter);
        } else {
            function->parameters[function->parameter_count++] = parameter;
        }
    }
}

void kr_settle_references(kr_parser *parser, kr_function **functions, size_t count)
{
    settler s = {.parser = parser, .compiler = parser->compiler};
    s.verdicts = kr_arena_allocate(&s.compiler->arena, count, sizeof(verdict));
    for (size_t i = 0; i < count; i++) {
        parser->function = s.function = functions[i];
        s.function->visit = (unsigned)i;
        kr_rewrite(s.function->body, adapt_call, &s);
        settle_parameters(&s);
        kr_rewrite(s.function->body, kr_place_temporaries, parser);
    }
    for (size_t i = 0; i < count; i++) {
        functions[i]->visit = 0;
    }
}
