/* The statements that C does not have. */
#include "lang/parse/cpp.h"

static const kr_token *step_over(const kr_parser *parser, const kr_token *token)
{
    if (token->kind == KR_TOKEN_END) {
        kr_reject(parser->compiler, token->place, "the file ends inside a statement");
    }
    return kr_step_over(parser->compiler, token);
}

bool kr_header_has(const kr_parser *parser, const char *text)
{
    const kr_token *token = parser->token;
    while (token->kind != KR_TOKEN_END && !kr_is_among(token->text, ") }") &&
           !kr_token_is(token, text)) {
        token = step_over(parser, token);
    }
    return kr_token_is(token, text);
}

static kr_declarator parse_named_declarator(kr_parser *parser)
{
    kr_specifiers specifiers = kr_parse_specifiers(parser);
    kr_declarator declarator = kr_parse_declarator(parser, specifiers.type, &specifiers.attributes);
    if (!declarator.name) {
        kr_expected(parser, "a name");
    }
    return declarator;
}

kr_expr *kr_parse_declared_condition(kr_parser *parser, kr_stmt **declaration)
{
    kr_declarator declarator = parse_named_declarator(parser);
    if (!kr_peek(parser, "{")) {
        kr_expect(parser, "=");
    }
    *declaration = kr_define_with(parser, &declarator, kr_parse_assignment(parser));
    return kr_named_value(parser, kr_look_up(parser, declarator.name), declarator.place);
}

static const kr_token *skip_statement(const kr_parser *parser, const kr_token *token)
{
    token = kr_skip_attributes(parser, token);
    kr_descend(parser->compiler, token->place);
    if (kr_is_among(token->text, "if for while switch")) {
        bool is_if = kr_token_is(token++, "if");
        token = skip_statement(parser, step_over(parser, token + kr_token_is(token, "constexpr")));
        token = is_if && kr_token_is(token, "else") ? skip_statement(parser, token + 1) : token;
    } else if (kr_token_is(token, "{")) {
        token = step_over(parser, token);
    } else {
        token = kr_token_is(token, "do") ? skip_statement(parser, token + 1) : token;
        while (!kr_token_is(token, ";")) {
            token = step_over(parser, token);
        }
        token++;
    }
    kr_ascend(parser->compiler);
    return token;
}

static void become_block(kr_stmt *stmt, kr_stmt *body)
{
    *stmt =
        (kr_stmt){.kind = KR_STMT_BLOCK, .place = stmt->place, .start = stmt->start, .body = body};
}

void kr_parse_constant_branches(kr_parser *parser, kr_stmt *stmt)
{
    bool holds =
        kr_require_constant(parser, stmt->value, "the condition of 'if constexpr'")->integer;
    kr_stmt *taken = NULL;
    for (int branch = 0; branch == 0 || (branch == 1 && kr_accept(parser, "else")); branch++) {
        if (holds == (branch == 0)) {
            taken = kr_parse_nested(parser);
        } else {
            parser->token = skip_statement(parser, parser->token);
        }
    }
    become_block(stmt, taken);
}

/* What a template's arguments rule out may hold what a target refuses, such as a subscript past the
 * end, or the call that would go on for ever. */
void kr_drop_dead_branch(kr_parser *parser, kr_stmt *stmt)
{
    int64_t holds;
    if (parser->template_depth == 0 || !kr_fold_integer(parser->compiler, stmt->value, &holds)) {
        return;
    }
    if (!kr_has_labels(holds ? stmt->otherwise : stmt->body)) {
        become_block(stmt, holds ? stmt->body : stmt->otherwise);
    }
}

/* Adds a variable that the source cannot name to the start of a loop. */
static kr_expr *add_hidden(kr_parser *parser, kr_stmt *loop, const char *name, kr_expr *value)
{
    const kr_type *type = value->kind == KR_EXPR_LIST ? value->type : kr_value_type(parser, value);
    kr_symbol *symbol = kr_symbol_new(parser->compiler, name, type, value->place);
    symbol->shadows = true;
    *kr_end_of(&loop->start) = kr_define_variable(
        parser, symbol,
        value->kind == KR_EXPR_LIST ? value : kr_initial_value(parser, value, type));
    return kr_expr_symbol(parser->compiler, symbol, value->place);
}

static kr_expr *parse_listed_range(kr_parser *parser, kr_stmt *loop)
{
    kr_place place = kr_here(parser);
    size_t count;
    kr_expr **values = kr_parse_arguments(parser, &count);
    if (count == 0) {
        kr_reject(parser->compiler, place, "this list is empty");
    }
    const kr_type *element = kr_value_type(parser, values[0]);
    for (size_t i = 0; i < count; i++) {
        values[i] = kr_initial_value(parser, values[i], element);
    }
    const kr_type *type = kr_array_type(parser->compiler, element, count, place);
    return add_hidden(parser, loop, "values",
                      kr_expr_new(parser->compiler, KR_EXPR_LIST, type, place, values, count));
}

/* These two fill in the loop's header, and give the value of one turn. */
static kr_expr *count_through(kr_parser *parser, kr_stmt *loop, kr_expr *array)
{
    kr_compiler *compiler = parser->compiler;
    uint32_t length = array->type->length;
    if (length == 0) {
        kr_reject(compiler, array->place, "this array has no length to loop over");
    }
    array = kr_is_simple(array) ? array : add_hidden(parser, loop, "values", array);
    kr_expr *index = add_hidden(parser, loop, "index",
                                kr_expr_zero(compiler, kr_scalar_type(KR_INT), array->place));
    loop->value = kr_binary_with(compiler, "<", kr_expr_copy(compiler, index), length);
    loop->step = kr_step(compiler, "+", kr_expr_copy(compiler, index), true);
    return kr_index(compiler, array, index);
}

static kr_expr *iterate_through(kr_parser *parser, kr_stmt *loop, kr_expr *range)
{
    kr_compiler *compiler = parser->compiler;
    if (!kr_is_lvalue(range)) {
        range = add_hidden(parser, loop, "range", range);
    } else if (range->has_effects) {
        range = kr_dereference(compiler,
                               add_hidden(parser, loop, "range", kr_pointer_to(parser, range)));
    }
    kr_expr *at =
        add_hidden(parser, loop, "at",
                   kr_call_method(parser, kr_expr_copy(compiler, range), "begin", NULL, 0));
    kr_expr *end = add_hidden(parser, loop, "end", kr_call_method(parser, range, "end", NULL, 0));
    loop->value =
        kr_condition(parser, kr_operate_as_cpp(parser, "!=", kr_expr_copy(compiler, at), end));
    loop->step = kr_operate_as_cpp(parser, "++", kr_expr_copy(compiler, at), NULL);
    return kr_operate_as_cpp(parser, "*", at, NULL);
}

void kr_parse_range_loop(kr_parser *parser, kr_stmt *stmt)
{
    kr_declarator declarator = parse_named_declarator(parser);
    kr_expect(parser, ":");
    kr_expr *range =
        kr_peek(parser, "{") ? parse_listed_range(parser, stmt) : kr_parse_expression(parser);
    kr_expect(parser, ")");
    kr_expr *value =
        (range->type->kind == KR_ARRAY ? count_through : iterate_through)(parser, stmt, range);
    stmt->body = kr_define_with(parser, &declarator, value);
    *kr_end_of(&stmt->body) = kr_parse_loop_body(parser);
}
