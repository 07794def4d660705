/* Compensated sums and rounding tricks take a term away from a sum that holds it, as in
 * (sum + x) - sum, to learn what was rounded off. A compiler that does algebra on reals would
 * cancel the term. Each such result is therefore kept in a temporary that is marked as precise. So
 * is a sum that uses one, since NVIDIA's Vulkan would cancel the term from there. */
#include "lang/lower/passes.h"

enum {
    DEEPEST_TERM = 4
};

typedef struct {
    const kr_expr *sum;
    uint64_t holder;
    uint64_t terms[2];
} stored_sum;

typedef struct {
    kr_lowering *lowering;
    stored_sum *sums;
    size_t sum_count;
    kr_map terms;      /* with their signs and holders, of each sum that the function stores */
    kr_map remainders; /* what holds the result of a sum that cancels */
} finder;

static uint64_t mixed(uint64_t key, uint64_t more)
{
    key = (key ^ (key >> 29)) * 0x9E3779B97F4A7C15 + more;
    return (key ^ (key >> 32)) * 0x9E3779B97F4A7C15;
}

/* A number that two small expressions share when they are written alike. Should others share it,
 * one more sum is precise. */
static uint64_t key_of(const kr_expr *expr, unsigned depth)
{
    if (expr->kind == KR_EXPR_CONVERT || expr->kind == KR_EXPR_SPLAT) {
        return key_of(expr->operands[0], depth);
    }
    uint64_t key = mixed(mixed(expr->kind, expr->integer), expr->op ? (uint8_t)expr->op[0] : 0);
    for (size_t i = 0; i < kr_min(expr->count, 2) && depth < DEEPEST_TERM; i++) {
        key = mixed(key, key_of(expr->operands[i], depth + 1));
    }
    return key;
}

static bool is_real_sum(const kr_expr *expr)
{
    bool is_operation = expr->kind == KR_EXPR_BINARY || expr->kind == KR_EXPR_ASSIGN;
    return is_operation && kr_is_real(expr->type) && expr->op &&
           (expr->op[0] == '+' || expr->op[0] == '-');
}

static bool is_subtracted(const kr_expr *sum, size_t index)
{
    return index == 1 && sum->op[0] == '-';
}

static uint64_t term_key(uint64_t holder, bool is_negative, uint64_t term)
{
    return mixed(mixed(holder, is_negative), term);
}

static stored_sum keys_of(const kr_expr *sum, uint64_t holder)
{
    return (stored_sum){sum, holder, {key_of(sum->operands[0], 0), key_of(sum->operands[1], 0)}};
}

static bool cancels(const finder *f, stored_sum keys)
{
    for (size_t i = 0; i < 2; i++) {
        if (kr_map_get_at(&f->terms,
                          term_key(keys.terms[i], keys.sum->op[0] == '+', keys.terms[1 - i]))) {
            return true;
        }
    }
    return false;
}

static void note_terms(finder *f, const kr_expr *holder, const kr_expr *sum)
{
    kr_compiler *compiler = f->lowering->compiler;
    stored_sum keys = keys_of(sum, key_of(holder, 0));
    for (size_t i = 0; i < 2; i++) {
        kr_map_set_at(compiler, &f->terms,
                      term_key(keys.holder, is_subtracted(sum, i), keys.terms[i]), f);
    }
    KR_APPEND(compiler, stored_sum, f->sums, f->sum_count, keys);
}

/* A struct's members may be sums too, as the quarters of a wide vector are. */
static void note_store(finder *f, kr_expr *holder, const kr_expr *value)
{
    while (kr_is_operator(value, ",")) {
        value = value->operands[1];
    }
    if (is_real_sum(value)) {
        note_terms(f, holder, value);
    }
    const kr_record *record = value->kind == KR_EXPR_LIST ? value->type->record : NULL;
    for (size_t i = 0; record && i < value->count; i++) {
        note_store(f, kr_select_member(f->lowering->compiler, holder, &record->members[i]),
                   value->operands[i]);
    }
}

static void note_declaration(void *context, kr_stmt *stmt)
{
    finder *f = context;
    if (stmt->symbol && stmt->value &&
        (kr_is_real(stmt->value->type) || stmt->value->type->record)) {
        note_store(f, kr_expr_symbol(f->lowering->compiler, stmt->symbol, stmt->place),
                   stmt->value);
    }
}

static void note_expression(void *context, kr_expr *expr)
{
    bool stores = expr->kind == KR_EXPR_ASSIGN;
    if (stores && !expr->op) {
        note_store(context, expr->operands[0], expr->operands[1]);
    } else if (is_real_sum(expr)) {
        note_terms(context, stores ? expr->operands[0] : expr, expr);
    }
}

static bool uses_remainder(const finder *f, const kr_expr *sum)
{
    for (size_t i = 0; i < 2; i++) {
        const kr_expr *term = sum->operands[i];
        const kr_expr *target = term->kind == KR_EXPR_ASSIGN ? term->operands[0] : term;
        if ((target->kind == KR_EXPR_SYMBOL && target->symbol->is_precise) ||
            kr_map_get_at(&f->remainders, key_of(term, 0))) {
            return true;
        }
    }
    return false;
}

static kr_expr *made_precise(kr_lowering *lowering, kr_expr *value)
{
    kr_expr *store = NULL;
    kr_keep(lowering, value, &store)->symbol->is_precise = true;
    return store;
}

static kr_expr *protect(void *context, kr_expr *expr, bool is_discarded)
{
    finder *f = context;
    if (!is_real_sum(expr) || !(cancels(f, keys_of(expr, 0)) || uses_remainder(f, expr))) {
        return expr;
    }
    if (expr->kind != KR_EXPR_ASSIGN) {
        return made_precise(f->lowering, expr);
    }
    expr = kr_expand_update(f->lowering, expr, is_discarded);
    kr_expr *store = kr_is_operator(expr, ",") ? expr->operands[1] : expr;
    store->operands[1] = made_precise(f->lowering, store->operands[1]);
    return expr;
}

void kr_protect_cancellations(kr_lowering *lowering, kr_function *function)
{
    finder f = {.lowering = lowering};
    lowering->function = function;
    kr_visit(&(kr_visitor){note_declaration, note_expression, &f}, function->body);

    /* Which sums cancel is known only once all the terms are. */
    for (size_t i = 0; i < f.sum_count; i++) {
        if (cancels(&f, f.sums[i])) {
            kr_map_set_at(lowering->compiler, &f.remainders, f.sums[i].holder, &f);
        }
    }
    if (f.remainders.count > 0) {
        kr_rewrite(function->body, protect, &f);
    }
}
