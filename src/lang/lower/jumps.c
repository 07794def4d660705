/* GLSL has no goto. One that leads to a label in a list of statements around it becomes a flag:
 * what lies between is skipped while the flag is set. A jump into a block is left as it is.
 * Its switch is also stricter than C's. */
#include "lang/lower/passes.h"

enum {
    MOST_LABELS = 1000 /* in a function, whose statements are all searched for each */
};

typedef struct {
    kr_compiler *compiler;
    kr_function *function;
    const char *label;
    kr_symbol *flag;
} jump;

static bool holds_jump(const jump *j, const kr_stmt *stmt)
{
    const kr_stmt *const lists[] = {stmt->body, stmt->otherwise};
    for (size_t i = 0; i < KR_COUNT(lists); i++) {
        for (const kr_stmt *inner = lists[i]; inner; inner = inner->next) {
            if (holds_jump(j, inner)) {
                return true;
            }
        }
    }
    return stmt->kind == KR_STMT_GOTO && kr_same(stmt->label, j->label);
}

static kr_expr *flag_of(const jump *j)
{
    return kr_expr_symbol(j->compiler, j->flag, j->flag->place);
}

static kr_stmt *set_flag(const jump *j, bool value, kr_stmt *next)
{
    kr_expr *truth = kr_expr_integer(j->compiler, j->flag->type, value, j->flag->place);
    kr_stmt *stmt = kr_stmt_new(j->compiler, KR_STMT_EXPRESSION, truth->place,
                                kr_assign(j->compiler, NULL, flag_of(j), truth));
    stmt->next = next;
    return stmt;
}

/* Declarations that are put in a block must still be seen after it. */
static void hoist_declarations(kr_compiler *compiler, kr_stmt **link)
{
    while (*link) {
        kr_stmt *stmt = *link;
        kr_symbol *symbol = stmt->symbol;
        if (symbol) {
            symbol->is_temporary = true;
            symbol->value = NULL;
            symbol->type = kr_qualified(compiler, kr_unqualified(compiler, symbol->type),
                                        symbol->type->qualifiers & ~(unsigned)KR_CONST);
            if (!stmt->value) {
                *link = stmt->next;
                continue;
            }
            stmt->kind = KR_STMT_EXPRESSION;
            stmt->symbol = NULL;
            stmt->value = kr_expr_pair(compiler, KR_EXPR_ASSIGN, symbol->type, NULL,
                                       kr_expr_symbol(compiler, symbol, stmt->place), stmt->value);
        }
        link = &stmt->next;
    }
}

/* Has the jumps in a list leave it. Inside a loop or a switch they can break. */
static void leave(const jump *j, kr_stmt *list, bool can_break, bool keeps_names)
{
    kr_compiler *compiler = j->compiler;
    kr_stmt *stmt = list;
    while (stmt) {
        kr_stmt *rest = stmt->next;
        if (!holds_jump(j, stmt)) {
            stmt = rest;
            continue;
        }
        bool is_goto = stmt->kind == KR_STMT_GOTO;
        bool takes_break = kr_is_loop(stmt) || stmt->kind == KR_STMT_SWITCH;
        kr_descend(compiler, stmt->place);
        leave(j, stmt->body, can_break || takes_break, false);
        leave(j, stmt->otherwise, can_break, false);
        if (is_goto) {
            *stmt = *set_flag(j, true, rest);
        }
        if (can_break && (is_goto || takes_break)) {
            kr_stmt *out = kr_stmt_new(compiler, KR_STMT_BREAK, stmt->place, NULL);
            stmt->next = is_goto ? out : kr_stmt_new(compiler, KR_STMT_IF, stmt->place, flag_of(j));
            stmt->next->body = is_goto ? NULL : out;
            stmt->next->next = rest;
        } else if (!can_break && rest) {
            stmt->next =
                kr_stmt_new(compiler, KR_STMT_IF, stmt->place, kr_unary(compiler, "!", flag_of(j)));
            stmt->next->body = rest;
            if (keeps_names) {
                hoist_declarations(compiler, &stmt->next->body);
            }
            leave(j, stmt->next->body, false, keeps_names);
            rest = NULL;
        }
        kr_ascend(compiler);
        stmt = rest;
    }
}

/* Whether a break or a continue in the list belongs to a statement around it. */
static bool breaks_out(const kr_stmt *list, bool in_switch)
{
    for (const kr_stmt *stmt = list; stmt; stmt = stmt->next) {
        if (stmt->kind == KR_STMT_CONTINUE || (stmt->kind == KR_STMT_BREAK && !in_switch) ||
            (!kr_is_loop(stmt) &&
             (breaks_out(stmt->body, in_switch || stmt->kind == KR_STMT_SWITCH) ||
              breaks_out(stmt->otherwise, in_switch)))) {
            return true;
        }
    }
    return false;
}

/* The jumps to `*label` from before it in the list that starts at `link`. */
static void lower_forward(const jump *j, kr_stmt **link, kr_stmt *label)
{
    while (*link != label && !holds_jump(j, *link)) {
        link = &(*link)->next;
    }
    if (*link == label) {
        return;
    }
    kr_stmt **end = link;
    while (*end != label) {
        end = &(*end)->next;
    }
    *end = NULL;
    leave(j, *link, false, true);
    *link = set_flag(j, false, *link);
    *kr_end_of(link) = label;
}

/* Those from after it make a loop. */
static void lower_backward(const jump *j, kr_stmt *label)
{
    kr_stmt *last = NULL;
    for (kr_stmt *stmt = label->next; stmt; stmt = stmt->next) {
        last = holds_jump(j, stmt) ? stmt : last;
    }
    if (!last) {
        return;
    }
    kr_stmt *rest = last->next;
    last->next = NULL;
    if (breaks_out(label->next, false)) {
        kr_refuse(j->compiler, label->place, "a goto back over a break or a continue");
    }
    kr_stmt *loop = kr_stmt_new(j->compiler, KR_STMT_DO, label->place, flag_of(j));
    loop->body = set_flag(j, false, label->next);
    hoist_declarations(j->compiler, &loop->body);
    leave(j, loop->body, false, false);
    loop->next = rest;
    label->next = loop;
}

/* A jump that is left has no label to go to, and the emitter refuses it. */
static void lower_list(kr_compiler *compiler, kr_function *function, kr_stmt **list,
                       size_t *label_count)
{
    for (kr_stmt *label = *list; label;) {
        if (label->kind != KR_STMT_LABEL) {
            label = label->next;
            continue;
        }
        if (++*label_count > MOST_LABELS) {
            kr_refuse(compiler, label->place, "more than %d labels in a function", MOST_LABELS);
        }
        const char *name = kr_arena_format(&compiler->arena, "to_%s", label->label);
        jump j = {compiler, function, label->label,
                  kr_symbol_new(compiler, name, kr_scalar_type(KR_BOOL), label->place)};
        j.flag->is_temporary = true;
        kr_add_variable(compiler, function, j.flag);
        lower_forward(&j, list, label);
        lower_backward(&j, label);
        kr_stmt **link = list;
        while (*link != label) {
            link = &(*link)->next;
        }
        label = label->next;
        *link = label;
    }
    for (kr_stmt *stmt = *list; stmt; stmt = stmt->next) {
        kr_descend(compiler, stmt->place);
        lower_list(compiler, function, &stmt->body, label_count);
        lower_list(compiler, function, &stmt->otherwise, label_count);
        kr_ascend(compiler);
    }
}

/* The switch is then on the number of the case that matches. */
static void number_cases(kr_lowering *lowering, kr_stmt *choice)
{
    kr_compiler *compiler = lowering->compiler;
    const kr_type *type = kr_scalar_type(KR_INT);
    kr_expr *steps = NULL;
    const kr_expr *value = kr_keep(lowering, choice->value, &steps);
    kr_expr *number = kr_expr_zero(compiler, type, choice->place);
    uint64_t count = 0;
    for (kr_stmt *stmt = choice->body; stmt; stmt = stmt->next) {
        if (stmt->kind == KR_STMT_CASE && stmt->value) {
            kr_expr *matches =
                kr_binary(compiler, "==", kr_expr_copy(compiler, value), stmt->value);
            stmt->value = kr_expr_integer(compiler, type, ++count, stmt->place);
            number = kr_conditional(compiler, matches, kr_expr_copy(compiler, stmt->value), number);
        }
    }
    choice->value = kr_after(compiler, steps, number);
}

static void lower_switch(void *context, kr_stmt *stmt)
{
    kr_lowering *lowering = context;
    if (stmt->kind != KR_STMT_SWITCH) {
        return;
    }
    if (stmt->body && stmt->body->symbol) {
        hoist_declarations(lowering->compiler, &stmt->body);
    }
    if (kr_is_long(stmt->value->type)) {
        number_cases(lowering, stmt);
    }
}

void kr_lower_jumps(kr_lowering *lowering, kr_function *function)
{
    lowering->function = function;
    kr_visit(&(kr_visitor){.statement = lower_switch, .context = lowering}, function->body);
    lower_list(lowering->compiler, function, &function->body, &(size_t){0});
}
