/* The type of the one extern __shared__ array. */
#include "lang/parse/cpp.h"

/* How the extern __shared__ array is used. */
typedef struct {
    size_t mention_count;
    size_t cast_count; /* to pointers to `element` */
    const kr_type *element;
} shared_uses;

static bool casts_extern_shared(const kr_expr *expr)
{
    if (expr->kind != KR_EXPR_CONVERT || !expr->type->element ||
        expr->operands[0]->kind != KR_EXPR_DECAY) {
        return false;
    }
    const kr_expr *array = expr->operands[0]->operands[0];
    return array->kind == KR_EXPR_SYMBOL && array->symbol->is_extern_shared;
}

static void count_shared_use(void *context, kr_expr *expr)
{
    shared_uses *uses = context;
    uses->mention_count += expr->kind == KR_EXPR_SYMBOL && expr->symbol->is_extern_shared;
    if (casts_extern_shared(expr) && kr_is_complete(expr->type->element)) {
        uses->element = uses->element ? uses->element : expr->type->element;
        uses->cast_count += kr_same_type(uses->element, expr->type->element);
    }
}

static kr_expr *drop_shared_cast(void *context, kr_expr *expr, bool is_discarded)
{
    (void)is_discarded;
    const kr_parser *parser = context;
    if (!casts_extern_shared(expr)) {
        return expr;
    }
    kr_expr *array =
        kr_expr_symbol(parser->compiler, parser->reading->cpp->extern_shared, expr->place);
    return kr_cast(parser->compiler, array, expr->type);
}

/* Templates declare it as ints or bytes and cast it at once. Where all casts agree, it has their
 * type from the start, and no target has to reinterpret it. */
void kr_retype_extern_shared(kr_parser *parser, kr_function *const *functions, size_t count)
{
    kr_compiler *compiler = parser->compiler;
    shared_uses uses = {0};
    for (size_t i = 0; parser->reading->cpp->extern_shared && i < count; i++) {
        kr_visit(&(kr_visitor){.expression = count_shared_use, .context = &uses},
                 functions[i]->body);
    }
    if (!uses.element || uses.cast_count != uses.mention_count) {
        return;
    }
    kr_symbol *symbol = parser->reading->cpp->extern_shared;
    const kr_type *element =
        kr_qualified(compiler, kr_unqualified(compiler, uses.element), KR_LOCAL);
    symbol->type = kr_array_type(compiler, element, 0, symbol->place);
    for (size_t i = 0; i < count; i++) {
        kr_rewrite(functions[i]->body, drop_shared_cast, parser);
    }
}
