/* Functions of one name, as __attribute__((overloadable)) allows them. */
#include "lang/parse/parser.h"

typedef enum {
    EXACT,
    ADDS_CONST,
    PROMOTED,
    CONVERTED,
    SPREAD, /* a scalar over a vector */
    UNFIT,
} fit;

enum {
    SPACES = KR_GLOBAL | KR_LOCAL | KR_CONSTANT
};

static fit pointer_fit(const kr_type *from, const kr_type *to)
{
    unsigned changed = from->qualifiers ^ to->qualifiers;
    if ((changed & SPACES) || (changed & from->qualifiers & (KR_CONST | KR_VOLATILE))) {
        return UNFIT;
    }
    if (!kr_same_type(from, to)) {
        return from->kind == KR_VOID || to->kind == KR_VOID ? CONVERTED : UNFIT;
    }
    return changed & (KR_CONST | KR_VOLATILE) ? ADDS_CONST : EXACT;
}

static fit fit_of(const kr_expr *argument, const kr_type *to)
{
    const kr_type *from = argument->type;
    if (to->element) {
        return from->element          ? pointer_fit(from->element, to->element)
               : kr_is_null(argument) ? CONVERTED
                                      : UNFIT;
    }
    if (from->kind == KR_BOOL && !kr_is_lvalue(argument)) {
        from = kr_scalar_type(KR_INT); /* as C has the result of a comparison */
    }
    if (kr_same_type(from, to)) {
        return EXACT;
    }
    if (!kr_is_number(from) || !kr_is_number(to) || kr_is_vector(from)) {
        return UNFIT;
    }
    bool is_promoted = (from->kind < KR_INT && to->kind == KR_INT) ||
                       (from->kind == KR_FLOAT && to->kind == KR_DOUBLE);
    return kr_is_vector(to) ? SPREAD : is_promoted ? PROMOTED : CONVERTED;
}

bool kr_same_parameters(const kr_function *a, const kr_function *b)
{
    bool is_same = a->parameter_count == b->parameter_count;
    for (size_t i = 0; is_same && i < a->parameter_count; i++) {
        const kr_type *first = a->parameters[i]->type;
        const kr_type *second = b->parameters[i]->type;
        is_same = kr_same_type(first, second) &&
                  (!first->element || pointer_fit(first->element, second->element) == EXACT);
    }
    return is_same;
}

static fit worst_fit(const kr_function *function, kr_expr *const *arguments, size_t count)
{
    fit worst = function->parameter_count == count ? EXACT : UNFIT;
    for (size_t i = 0; worst != UNFIT && i < count; i++) {
        worst = (fit)kr_max(worst, fit_of(arguments[i], function->parameters[i]->type));
    }
    return worst;
}

static bool is_better(const kr_function *a, const kr_function *b, kr_expr *const *arguments)
{
    bool wins_one = false;
    for (size_t i = 0; i < a->parameter_count; i++) {
        fit first = fit_of(arguments[i], a->parameters[i]->type);
        fit second = fit_of(arguments[i], b->parameters[i]->type);
        if (first > second) {
            return false;
        }
        wins_one |= first < second;
    }
    return wins_one;
}

kr_function *kr_choose_opencl_overload(kr_parser *parser, const kr_entity *first,
                                       kr_expr *const *arguments, size_t count, bool must_be_exact)
{
    fit limit = must_be_exact ? ADDS_CONST : SPREAD;
    kr_function *best = NULL;
    for (const kr_entity *at = first; at; at = at->namesake) {
        if (worst_fit(at->function, arguments, count) <= limit &&
            (!best || is_better(at->function, best, arguments))) {
            best = at->function;
        }
    }
    for (const kr_entity *at = first; best && at; at = at->namesake) {
        if (at->function != best && worst_fit(at->function, arguments, count) <= limit &&
            !is_better(best, at->function, arguments)) {
            kr_reject(parser->compiler, kr_here(parser), "this call of '%s' is ambiguous",
                      first->name);
        }
    }
    return best;
}
