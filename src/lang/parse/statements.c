/* Statements. Each function gives a list, which may be empty. */
#include "lang/parse/parser.h"

static kr_stmt *parse_statement(kr_parser *parser);

static kr_stmt **end_of(kr_stmt **list)
{
    while (*list) {
        list = &(*list)->next;
    }
    return list;
}

static kr_stmt *last_of(kr_stmt *list)
{
    while (list && list->next) {
        list = list->next;
    }
    return list;
}

static kr_stmt *parse_until_brace(kr_parser *parser)
{
    kr_stmt *first = NULL;
    kr_stmt **end = &first;
    while (!kr_accept(parser, "}")) {
        bool follows_gap = first && parser->token->follows_blank_line;
        *end = parse_statement(parser);
        if (*end) {
            (*end)->follows_blank_line = follows_gap;
        }
        end = end_of(end);
    }
    return first;
}

/* The body of an if or a loop, without its braces. */
static kr_stmt *parse_nested(kr_parser *parser)
{
    kr_enter_scope(parser);
    kr_stmt *list = kr_accept(parser, "{") ? parse_until_brace(parser) : parse_statement(parser);
    kr_leave_scope(parser);
    return list;
}

static kr_stmt *parse_loop_body(kr_parser *parser)
{
    parser->loop_depth++;
    kr_stmt *list = parse_nested(parser);
    parser->loop_depth--;
    return list;
}

static kr_expr *parse_bracketed(kr_parser *parser)
{
    kr_expect(parser, "(");
    kr_expr *expr = kr_parse_expression(parser);
    kr_expect(parser, ")");
    return expr;
}

static kr_stmt *parse_declaration_or_expression(kr_parser *parser)
{
    kr_place place = kr_here(parser);
    if (kr_accept(parser, ";")) {
        return NULL;
    }
    if (kr_starts_type(parser, parser->token)) {
        return kr_parse_declaration(parser);
    }
    kr_expr *value = kr_parse_expression(parser);
    kr_expect(parser, ";");
    return kr_stmt_new(parser->compiler, KR_STMT_EXPRESSION, place, value);
}

static void parse_if(kr_parser *parser, kr_stmt *stmt)
{
    stmt->value = kr_truth(parser->compiler, parse_bracketed(parser));
    stmt->body = parse_nested(parser);
    stmt->otherwise = kr_accept(parser, "else") ? parse_nested(parser) : NULL;
}

static void parse_for(kr_parser *parser, kr_stmt *stmt)
{
    kr_enter_scope(parser);
    kr_expect(parser, "(");
    stmt->start = parse_declaration_or_expression(parser);
    if (!kr_peek(parser, ";")) {
        stmt->value = kr_truth(parser->compiler, kr_parse_expression(parser));
    }
    kr_expect(parser, ";");
    stmt->step = kr_peek(parser, ")") ? NULL : kr_parse_expression(parser);
    kr_expect(parser, ")");
    stmt->body = parse_loop_body(parser);
    kr_leave_scope(parser);
}

static void parse_while(kr_parser *parser, kr_stmt *stmt)
{
    stmt->value = kr_truth(parser->compiler, parse_bracketed(parser));
    stmt->body = parse_loop_body(parser);
}

static void parse_do(kr_parser *parser, kr_stmt *stmt)
{
    stmt->body = parse_loop_body(parser);
    kr_expect(parser, "while");
    stmt->value = kr_truth(parser->compiler, parse_bracketed(parser));
    kr_expect(parser, ";");
}

static void parse_switch(kr_parser *parser, kr_stmt *stmt)
{
    kr_expr *value = parse_bracketed(parser);
    if (!kr_is_integer(value->type) || kr_is_vector(value->type)) {
        kr_reject(parser->compiler, value->place, "a switch needs an integer");
    }
    const kr_type *outer_type = parser->switch_type;
    kr_map *outer_cases = parser->cases;
    parser->switch_type = kr_promoted(value->type);
    parser->cases = KR_NEW(parser->compiler, kr_map);
    stmt->value = kr_coerce(parser->compiler, value, parser->switch_type);
    stmt->body = parse_nested(parser);
    parser->switch_type = outer_type;
    parser->cases = outer_cases;
    kr_stmt *last = last_of(stmt->body);
    if (last && last->kind == KR_STMT_CASE) { /* GLSL wants a statement there */
        last->next = kr_stmt_new(parser->compiler, KR_STMT_BREAK, last->place, NULL);
    }
}

static void parse_case(kr_parser *parser, kr_stmt *stmt)
{
    kr_compiler *compiler = parser->compiler;
    if (!parser->switch_type) {
        kr_reject(compiler, stmt->place, "this label is outside any switch");
    }
    const char *key = "default";
    if (kr_token_is(parser->token - 1, "case")) {
        uint64_t value = (uint64_t)kr_parse_constant(parser, "a case");
        stmt->value = kr_expr_integer(compiler, parser->switch_type, value, stmt->place);
        key = kr_arena_format(&compiler->arena, "%lld", (long long)stmt->value->integer);
    }
    if (kr_map_get(parser->cases, key)) {
        kr_reject(compiler, stmt->place, "the switch has the case '%s' twice", key);
    }
    kr_map_set(compiler, parser->cases, key, stmt);
    kr_expect(parser, ":");
}

static void parse_break(kr_parser *parser, kr_stmt *stmt)
{
    if (parser->loop_depth == 0 && !(stmt->kind == KR_STMT_BREAK && parser->switch_type)) {
        kr_reject(parser->compiler, stmt->place, "this '%s' is outside any loop",
                  parser->token[-1].text);
    }
    kr_expect(parser, ";");
}

static void parse_return(kr_parser *parser, kr_stmt *stmt)
{
    const kr_type *result = parser->function->result;
    kr_expr *value = kr_peek(parser, ";") ? NULL : kr_parse_expression(parser);
    kr_expect(parser, ";");
    if (value && value->type->kind == KR_VOID && result->kind == KR_VOID) {
        stmt->next = kr_stmt_new(parser->compiler, KR_STMT_RETURN, stmt->place, NULL);
        stmt->kind = KR_STMT_EXPRESSION;
        stmt->value = value;
    } else if (value) {
        stmt->value = kr_coerce(parser->compiler, value, result);
    } else if (result->kind != KR_VOID) {
        kr_reject(parser->compiler, stmt->place, "this return needs a value");
    }
}

static void parse_goto(kr_parser *parser, kr_stmt *stmt)
{
    stmt->label = kr_expect_name(parser);
    kr_expect(parser, ";");
}

static void parse_block(kr_parser *parser, kr_stmt *stmt)
{
    parser->token--;
    stmt->body = parse_nested(parser);
}

static kr_stmt *parse_label(kr_parser *parser)
{
    kr_stmt *stmt = kr_stmt_new(parser->compiler, KR_STMT_LABEL, kr_here(parser), NULL);
    stmt->label = kr_expect_name(parser);
    if (kr_map_get(&parser->labels, stmt->label)) {
        kr_reject(parser->compiler, stmt->place, "the label '%s' is set twice", stmt->label);
    }
    kr_map_set(parser->compiler, &parser->labels, stmt->label, stmt);
    kr_expect(parser, ":");
    stmt->next = kr_peek(parser, "}") ? NULL : parse_statement(parser);
    return stmt;
}

static kr_stmt *parse_unhinted(kr_parser *parser)
{
    static const struct {
        const char *word;
        kr_stmt_kind kind;
        void (*parse)(kr_parser *parser, kr_stmt *stmt);
    } forms[] = {
        {"if", KR_STMT_IF, parse_if},
        {"for", KR_STMT_FOR, parse_for},
        {"while", KR_STMT_WHILE, parse_while},
        {"do", KR_STMT_DO, parse_do},
        {"switch", KR_STMT_SWITCH, parse_switch},
        {"case", KR_STMT_CASE, parse_case},
        {"default", KR_STMT_CASE, parse_case},
        {"break", KR_STMT_BREAK, parse_break},
        {"continue", KR_STMT_CONTINUE, parse_break},
        {"return", KR_STMT_RETURN, parse_return},
        {"goto", KR_STMT_GOTO, parse_goto},
        {"{", KR_STMT_BLOCK, parse_block},
    };
    kr_place place = kr_here(parser);
    for (size_t i = 0; i < KR_COUNT(forms); i++) {
        if (kr_accept(parser, forms[i].word)) {
            kr_stmt *stmt = kr_stmt_new(parser->compiler, forms[i].kind, place, NULL);
            forms[i].parse(parser, stmt);
            bool takes_next =
                stmt->kind == KR_STMT_CASE && !kr_peek(parser, "case") && !kr_peek(parser, "}");
            stmt->next = takes_next ? parse_statement(parser) : stmt->next;
            return stmt;
        }
    }
    if (parser->token->kind == KR_TOKEN_NAME && kr_token_is(parser->token + 1, ":")) {
        return parse_label(parser);
    }
    return parse_declaration_or_expression(parser);
}

static kr_stmt *parse_statement(kr_parser *parser)
{
    kr_attributes attributes = {0};
    kr_descend(parser->compiler, kr_here(parser));
    kr_parse_attributes(parser, &attributes);
    bool is_stray_hint = attributes.unroll != 0 && kr_peek(parser, "}");
    kr_stmt *stmt = is_stray_hint ? NULL : parse_unhinted(parser);
    if (stmt && stmt->kind >= KR_STMT_FOR && stmt->kind <= KR_STMT_DO) {
        stmt->unroll = attributes.unroll;
    }
    kr_ascend(parser->compiler);
    return stmt;
}

static void check_goto(void *context, kr_stmt *stmt)
{
    kr_parser *parser = context;
    if (stmt->kind == KR_STMT_GOTO && !kr_map_get(&parser->labels, stmt->label)) {
        kr_reject(parser->compiler, stmt->place, "there is no label '%s'", stmt->label);
    }
}

static bool ends_in_return(kr_stmt *list)
{
    const kr_stmt *last = last_of(list);
    if (last && last->kind == KR_STMT_IF) {
        return ends_in_return(last->body) && ends_in_return(last->otherwise);
    }
    return last && last->kind == KR_STMT_RETURN;
}

/* C may run off the end of a function whose result is not used. C++ and GLSL may not. */
static void add_last_return(kr_compiler *compiler, kr_function *function)
{
    if (function->result->kind != KR_VOID && !ends_in_return(function->body)) {
        *end_of(&function->body) =
            kr_stmt_new(compiler, KR_STMT_RETURN, function->place,
                        kr_expr_zero(compiler, function->result, function->place));
    }
}

void kr_parse_body(kr_parser *parser, kr_function *function)
{
    parser->function = function;
    parser->labels = (kr_map){0};
    kr_enter_scope(parser);
    for (size_t i = 0; i < function->parameter_count; i++) {
        kr_declare(parser, function->parameters[i]->name, function->parameters[i]);
    }
    kr_expect(parser, "{");
    function->body = parse_until_brace(parser);
    kr_leave_scope(parser);
    add_last_return(parser->compiler, function);
    kr_visit(&(kr_visitor){.statement = check_goto, .context = parser}, function->body);
}
