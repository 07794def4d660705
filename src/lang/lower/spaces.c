/* Address spaces, for a target whose pointers must name theirs. A function is copied for each
 * combination of spaces that it is given, and the types in the copy name them. */
#include "lang/lower/spaces.h"

typedef struct {
    kr_lowering *lowering;
    kr_compiler *compiler;
    kr_inference inference;
    kr_map copies;    /* by function and spaces */
    kr_map originals; /* the first copy of each function */
    size_t copy_count;
    unsigned widened_spaces; /* where some pointer is cast to a type of stricter alignment */
} copier;

/* Each of these takes the copy, whose variables stand in the original's order. */
static kr_symbol *copied_symbol(const kr_function *copy, kr_symbol *symbol)
{
    bool is_own = symbol && !symbol->is_static && symbol->kind == KR_SYMBOL_VARIABLE;
    return is_own ? copy->variables[symbol->index] : symbol;
}

static kr_expr *copy_expr(kr_compiler *compiler, const kr_function *copy, const kr_expr *original)
{
    if (!original) {
        return NULL;
    }
    kr_expr *expr = kr_expr_like(compiler, original, original->operands);
    for (size_t i = 0; i < expr->count; i++) {
        expr->operands[i] = copy_expr(compiler, copy, original->operands[i]);
    }
    if (expr->kind == KR_EXPR_SYMBOL) {
        expr->symbol = copied_symbol(copy, expr->symbol);
    }
    return expr;
}

static kr_stmt *copy_statements(kr_compiler *compiler, const kr_function *copy, const kr_stmt *list)
{
    kr_stmt *first = NULL;
    for (kr_stmt **end = &first; list; list = list->next, end = &(*end)->next) {
        kr_stmt *stmt = *end = kr_stmt_new(compiler, list->kind, list->place, NULL);
        *stmt = *list;
        stmt->symbol = copied_symbol(copy, list->symbol);
        stmt->value = copy_expr(compiler, copy, list->value);
        stmt->step = copy_expr(compiler, copy, list->step);
        stmt->start = copy_statements(compiler, copy, list->start);
        stmt->body = copy_statements(compiler, copy, list->body);
        stmt->otherwise = copy_statements(compiler, copy, list->otherwise);
    }
    return first;
}

kr_function *kr_copy_function(kr_compiler *compiler, const kr_function *original)
{
    kr_function *copy = KR_NEW(compiler, kr_function);
    *copy = *original;
    copy->variable_count = 0;
    copy->parameter_count = 0;
    for (size_t i = 0; i < original->variable_count; i++) {
        kr_symbol *symbol = kr_symbol_new(compiler, NULL, NULL, original->place);
        *symbol = *original->variables[i];
        kr_add_variable(compiler, copy, symbol);
    }
    for (size_t i = 0; i < original->parameter_count; i++) {
        kr_list_parameter(compiler, copy, copied_symbol(copy, original->parameters[i]));
    }
    copy->body = copy_statements(compiler, copy, original->body);
    return copy;
}

static kr_function *callee_for(copier *c, const kr_routed_call *call);

static void note_widening(copier *c, const kr_expr *cast)
{
    const kr_type *from = cast->operands[0]->type->element;
    const kr_type *to = cast->type->element;
    if (!from || kr_alignment_of(to) > kr_alignment_of(from)) {
        c->widened_spaces |= to->qualifiers & KR_ANY_SPACE;
    }
}

static void specialise(copier *c, kr_function *function, kr_route *const *given)
{
    kr_routing routing = kr_route_function(&c->inference, function, given);
    for (size_t i = 0; i < routing.type_count; i++) {
        const kr_typed_route *typed = &routing.types[i];
        *typed->type = kr_routed_type(&c->inference, *typed->type, typed->route);
    }
    for (size_t i = 0; i < routing.call_count; i++) {
        routing.calls[i].call->function = callee_for(c, &routing.calls[i]);
    }
    for (size_t i = 0; i < routing.cast_count; i++) {
        note_widening(c, routing.casts[i]);
    }
    c->lowering->function = function;
    kr_rewrite(function->body, kr_lower_access, c->lowering);
}

/* For the first `count` routes of a call. */
static const char *suffix_of(kr_compiler *compiler, const kr_routed_call *call, size_t count)
{
    kr_text suffix = {0};
    for (size_t i = 0; i < count; i++) {
        kr_text_append(&suffix, kr_route_suffix(compiler, call->routes[i]));
    }
    return kr_text_finish(&suffix, &compiler->arena);
}

typedef struct {
    kr_function *copy;
    const char *full_name;
} first_copy;

/* Where a function has several copies, their names tell them apart. */
static void name_copy(copier *c, const char *identity, kr_function *copy, const char *suffix)
{
    const char *full_name = kr_arena_format(&c->compiler->arena, "%s%s", copy->name, suffix);
    first_copy *first = kr_map_get(&c->originals, identity);
    if (first) {
        first->copy->name = first->full_name;
        copy->name = full_name;
        return;
    }
    first = KR_NEW(c->compiler, first_copy);
    *first = (first_copy){copy, full_name};
    kr_map_set(c->compiler, &c->originals, identity, first);
}

/* A function that takes and gives no pointer is its own only copy. */
static kr_function *callee_for(copier *c, const kr_routed_call *call)
{
    kr_compiler *compiler = c->compiler;
    kr_function *original = call->call->function;
    const char *identity = kr_address_key(compiler, original);
    const char *spaces = suffix_of(compiler, call, original->parameter_count + 1);
    const char *key = kr_arena_format(&compiler->arena, "%s%s", identity, spaces);
    kr_function *copy = kr_map_get(&c->copies, key);
    if (copy) {
        return copy;
    }
    if (spaces[0]) {
        kr_check_copies(c->lowering, ++c->copy_count, original);
    }
    copy = spaces[0] ? kr_copy_function(compiler, original) : original;
    specialise(c, copy, call->routes);
    kr_map_set(compiler, &c->copies, key, copy);
    name_copy(c, identity, copy, suffix_of(compiler, call, original->parameter_count));
    return copy;
}

static void align_for_vectors(const copier *c, kr_symbol *symbol, unsigned space)
{
    kr_type_kind kind = symbol->type->kind;
    if ((c->widened_spaces & space) &&
        (kind == KR_ARRAY || (kind == KR_RECORD && space != KR_PRIVATE))) {
        kr_align_for_vectors(symbol);
    }
}

/* Sources read arrays as wider types without asking for the alignment, which CUDA happens to give
 * and OpenCL does not. */
static void align_widened_arrays(const copier *c, kr_program *program)
{
    kr_gather(c->compiler, program);
    for (size_t i = 0; i < program->static_count; i++) {
        align_for_vectors(c, program->statics[i], KR_CONSTANT);
    }
    for (size_t i = 0; i < program->function_count; i++) {
        const kr_function *function = program->functions[i];
        for (size_t k = 0; k < function->variable_count; k++) {
            kr_symbol *symbol = function->variables[k];
            align_for_vectors(c, symbol,
                              symbol->type->qualifiers & KR_LOCAL ? KR_LOCAL : KR_PRIVATE);
        }
    }
}

/* NVIDIA's compiler joins neighbouring reads of local memory where it finds them aligned. CUDA lays
 * the first array at 0, and OpenCL behind a byte of its own, which costs a tiled product a fifth of
 * its speed. */
static void align_local_arrays(const kr_function *kernel)
{
    for (size_t i = 0; i < kernel->variable_count; i++) {
        kr_symbol *symbol = kernel->variables[i];
        if (symbol->type->kind == KR_ARRAY && (symbol->type->qualifiers & KR_LOCAL)) {
            kr_align_for_vectors(symbol);
        }
    }
}

void kr_lower_spaces(kr_lowering *lowering)
{
    kr_compiler *compiler = lowering->compiler;
    kr_program *program = lowering->program;
    copier c = {.lowering = lowering, .compiler = compiler, .inference.compiler = compiler};
    kr_hand_down_statics(lowering);
    kr_infer_spaces(&c.inference, program);
    if (c.inference.conflict) {
        kr_separate_pointers(lowering);
        c.inference = (kr_inference){.compiler = compiler};
        kr_infer_spaces(&c.inference, program);
    }
    if (c.inference.conflict) {
        kr_refuse(compiler, c.inference.conflict_place, "%s", c.inference.conflict);
    }
    kr_route_members(&c.inference);
    specialise(&c, program->kernel, NULL);
    align_local_arrays(program->kernel);
    if (c.widened_spaces) {
        align_widened_arrays(&c, program);
    }
}
