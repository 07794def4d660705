/* Pointers that lead into two spaces only in form: a variable that is used for one and then for
 * another, a choice between two lvalues, and a reference that is returned only to be read. */
#include "lang/lower/spaces.h"

/* An assignment to a whole variable starts a new one, which lasts to the end of its list. That is
 * right in the list that declares the variable, and anywhere if nothing uses it outside such
 * stretches. A first round, which changes nothing, finds out which are so used. */
typedef struct {
    kr_symbol *current;
    const kr_stmt *home; /* the list that declares `current` */
    bool is_fresh;       /* `current` is the original, and has no value yet */
    bool is_used_fresh;
} slot;

typedef struct {
    kr_compiler *compiler;
    kr_function *function;
    slot *slots;
    size_t slot_count;
    bool is_trial;
} splitter;

static slot *slot_of(const splitter *s, const kr_symbol *symbol)
{
    bool is_candidate = symbol->type->kind == KR_POINTER && !symbol->is_static &&
                        !symbol->is_addressed && !symbol->is_temporary &&
                        !(symbol->type->qualifiers & KR_LOCAL) && symbol->index < s->slot_count;
    return is_candidate ? &s->slots[symbol->index] : NULL;
}

static void rename_use(void *context, kr_expr *expr)
{
    const splitter *s = context;
    slot *found = expr->kind == KR_EXPR_SYMBOL ? slot_of(s, expr->symbol) : NULL;
    if (found) {
        found->is_used_fresh |= found->is_fresh;
        expr->symbol = found->current ? found->current : expr->symbol;
    }
}

/* The variable's slot, if `stmt` starts a new one. */
static slot *slot_started_by(const splitter *s, const kr_stmt *stmt, const kr_stmt *list)
{
    const kr_expr *value = stmt->value;
    if (stmt->kind != KR_STMT_EXPRESSION || value->kind != KR_EXPR_ASSIGN || value->op ||
        value->operands[0]->kind != KR_EXPR_SYMBOL) {
        return NULL;
    }
    slot *found = slot_of(s, value->operands[0]->symbol);
    bool is_unused = found && found->is_fresh && (s->is_trial || !found->is_used_fresh);
    return is_unused || (found && found->home == list) ? found : NULL;
}

static void start_variable(splitter *s, kr_stmt *stmt, slot *started)
{
    const kr_symbol *old = stmt->value->operands[0]->symbol;
    started->current = kr_symbol_new(s->compiler, old->name, old->type, stmt->place);
    started->current->shadows = true;
    kr_add_variable(s->compiler, s->function, started->current);
    stmt->kind = KR_STMT_DECLARATION;
    stmt->symbol = started->current;
    stmt->value = stmt->value->operands[1];
}

typedef struct {
    slot *changed;
    slot before;
} change;

static void split_list(splitter *s, kr_stmt *list)
{
    const kr_visitor renamer = {.expression = rename_use, .context = s};
    change *changes = NULL;
    size_t change_count = 0;
    for (kr_stmt *stmt = list; stmt; stmt = stmt->next) {
        slot *started = slot_started_by(s, stmt, list);
        if (started) {
            kr_visit_expr(&renamer, stmt->value->operands[1]);
            if (started->home != list) {
                KR_APPEND(s->compiler, change, changes, change_count,
                          ((change){started, *started}));
            }
            started->home = list;
            started->is_fresh = false;
            if (!s->is_trial) {
                start_variable(s, stmt, started);
            }
            continue;
        }
        kr_visit(&renamer, stmt->start);
        kr_visit_expr(&renamer, stmt->value);
        kr_visit_expr(&renamer, stmt->step);
        split_list(s, stmt->body);
        split_list(s, stmt->otherwise);
        slot *declared = stmt->symbol ? slot_of(s, stmt->symbol) : NULL;
        if (declared) {
            declared->home = list;
            declared->is_fresh = !stmt->value || kr_is_null(stmt->value);
        }
    }
    for (size_t i = 0; i < change_count; i++) {
        *changes[i].changed = changes[i].before;
    }
}

static void split_variables(kr_compiler *compiler, kr_function *function)
{
    bool has_jumps = kr_has_labels(function->body);
    splitter s = {
        .compiler = compiler,
        .function = function,
        .slots = kr_arena_allocate(&compiler->arena, function->variable_count, sizeof(slot)),
        .slot_count = function->variable_count,
    };
    for (int round = 0; round < 2 && !has_jumps; round++) {
        s.is_trial = round == 0;
        for (size_t i = 0; i < function->parameter_count; i++) {
            s.slots[function->parameters[i]->index].home = function->body;
        }
        split_list(&s, function->body);
    }
}

static bool is_read_through(const kr_expr *expr, kr_expr_kind kind)
{
    return expr->kind == KR_EXPR_DEREFERENCE && expr->operands[0]->kind == kind;
}

static kr_expr *target_of(kr_compiler *compiler, kr_expr *pointer)
{
    while (pointer->kind == KR_EXPR_CONVERT &&
           kr_same_type(pointer->type, pointer->operands[0]->type)) {
        pointer = pointer->operands[0];
    }
    return pointer->kind == KR_EXPR_ADDRESS ? pointer->operands[0]
                                            : kr_dereference(compiler, pointer);
}

static kr_expr *choice_of(kr_compiler *compiler, kr_expr *condition, kr_expr *first,
                          kr_expr *second)
{
    return kr_expr_new(compiler, KR_EXPR_CONDITIONAL, kr_unqualified(compiler, first->type),
                       condition->place, (kr_expr *[]){condition, first, second}, 3);
}

/* The value that `pointer` leads to. *(c ? p : q) is read as c ? *p : *q. */
static kr_expr *value_at(kr_compiler *compiler, kr_expr *pointer)
{
    kr_expr *target = target_of(compiler, pointer);
    if (!is_read_through(target, KR_EXPR_CONDITIONAL)) {
        return target;
    }
    kr_expr *const *parts = target->operands[0]->operands;
    return choice_of(compiler, parts[0], value_at(compiler, parts[1]),
                     value_at(compiler, parts[2]));
}

/* Likewise a store is made in each branch. */
static kr_expr *store_at(kr_compiler *compiler, const kr_expr *store, kr_expr *target)
{
    if (is_read_through(target, KR_EXPR_CONDITIONAL)) {
        kr_expr *const *parts = target->operands[0]->operands;
        return choice_of(compiler, parts[0],
                         store_at(compiler, store, target_of(compiler, parts[1])),
                         store_at(compiler, store, target_of(compiler, parts[2])));
    }
    kr_expr *value = store->count > 1 ? kr_expr_copy(compiler, store->operands[1]) : NULL;
    return kr_expr_like(compiler, store, (kr_expr *[]){target, value});
}

typedef struct {
    kr_lowering *lowering;
    kr_map readers; /* by function: a copy that returns what its result leads to */
} separator;

static void separate_function(separator *s, kr_function *function);

static void return_value(void *compiler, kr_stmt *stmt)
{
    if (stmt->kind == KR_STMT_RETURN && stmt->value) {
        stmt->value = value_at(compiler, stmt->value);
    }
}

static kr_expr *call_reader(separator *s, const kr_expr *call)
{
    kr_compiler *compiler = s->lowering->compiler;
    uintptr_t key = (uintptr_t)call->function;
    kr_function *reader = kr_map_get_at(&s->readers, key);
    if (!reader) {
        reader = kr_copy_function(compiler, call->function);
        reader->result = kr_unqualified(compiler, reader->result->element);
        kr_visit(&(kr_visitor){.statement = return_value, .context = compiler}, reader->body);
        kr_map_set_at(compiler, &s->readers, key, reader);
        separate_function(s, reader);
    }
    return kr_expr_call(compiler, reader, call->operands, call->place);
}

/* `is_read` tells that only the value of `expr` is wanted, and not its place. */
static kr_expr *separate(separator *s, kr_expr *expr, bool is_read)
{
    kr_compiler *compiler = s->lowering->compiler;
    bool is_store = kr_is_update(expr);
    is_read &= expr->type->kind != KR_ARRAY;
    if (is_store) {
        expr = store_at(compiler, expr, expr->operands[0]);
    } else if (is_read && is_read_through(expr, KR_EXPR_CONDITIONAL)) {
        expr = value_at(compiler, expr->operands[0]);
    } else if (is_read && is_read_through(expr, KR_EXPR_CALL)) {
        expr = call_reader(s, expr->operands[0]);
    }
    bool is_part = expr->kind == KR_EXPR_MEMBER || expr->kind == KR_EXPR_SWIZZLE;
    bool needs_place = kr_is_update(expr) || expr->kind == KR_EXPR_ADDRESS ||
                       expr->kind == KR_EXPR_NATIVE || (is_part && !is_read);
    for (size_t i = 0; i < expr->count; i++) {
        expr->operands[i] = separate(s, expr->operands[i], i > 0 || !needs_place);
    }
    return expr;
}

static void separate_statement(void *context, kr_stmt *stmt)
{
    stmt->value = stmt->value ? separate(context, stmt->value, true) : NULL;
    stmt->step = stmt->step ? separate(context, stmt->step, true) : NULL;
}

static void separate_function(separator *s, kr_function *function)
{
    kr_visit(&(kr_visitor){.statement = separate_statement, .context = s}, function->body);
}

void kr_separate_pointers(kr_lowering *lowering)
{
    separator s = {.lowering = lowering};
    kr_program *program = lowering->program;
    for (size_t i = 0; i < program->function_count; i++) {
        split_variables(lowering->compiler, program->functions[i]);
        separate_function(&s, program->functions[i]);
    }
    kr_gather(lowering->compiler, program);
}
