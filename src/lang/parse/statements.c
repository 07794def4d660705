/* Statements. Each function gives a list, which may be empty. */
#include "lang/parse/cpp.h"

static kr_stmt *parse_statement(kr_parser *parser);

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
        end = kr_end_of(end);
    }
    return first;
}

/* The body of an if or a loop, without its braces. */
kr_stmt *kr_parse_nested(kr_parser *parser)
{
    kr_enter_scope(parser);
    kr_stmt *list = kr_accept(parser, "{") ? parse_until_brace(parser) : parse_statement(parser);
    kr_leave_scope(parser);
    return list;
}

kr_stmt *kr_parse_loop_body(kr_parser *parser)
{
    parser->loop_depth++;
    kr_stmt *list = kr_parse_nested(parser);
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
    if (parser->grammar->starts_type(parser, parser->token)) {
        return parser->grammar->parse_declaration(parser);
    }
    if (kr_peek(parser, "(") && kr_token_is(parser->token + 1, "{") &&
        kr_token_is(kr_skip_brackets(parser->compiler, parser->token), ";")) {
        parser->token++; /* a statement expression whose value is not used is a block */
        kr_stmt *block = kr_stmt_new(parser->compiler, KR_STMT_BLOCK, place, NULL);
        block->body = kr_parse_nested(parser);
        kr_expect(parser, ")");
        kr_expect(parser, ";");
        return block;
    }
    kr_expr *value = kr_parse_expression(parser);
    kr_expect(parser, ";");
    return kr_stmt_new(parser->compiler, KR_STMT_EXPRESSION, place, value);
}

/* Reads the brackets of an if, a switch or a while, in a scope of its own. What C++ declares in
 * them goes to the statement's `start`. */
static kr_expr *parse_header(kr_parser *parser, kr_stmt *stmt)
{
    kr_expect(parser, "(");
    kr_enter_scope(parser);
    bool is_cpp = parser->grammar->is_cpp;
    if (is_cpp && kr_header_has(parser, ";")) {
        stmt->start = parse_declaration_or_expression(parser);
    }
    kr_expr *value = is_cpp && parser->grammar->starts_type(parser, parser->token)
                         ? kr_parse_declared_condition(parser, kr_end_of(&stmt->start))
                         : kr_parse_expression(parser);
    kr_expect(parser, ")");
    return value;
}

/* Leaves that scope, and makes the statement a block if it declared anything. */
static void close_header(kr_parser *parser, kr_stmt *stmt)
{
    kr_leave_scope(parser);
    kr_stmt *start = stmt->start;
    if (start) {
        kr_stmt *inner = kr_stmt_new(parser->compiler, stmt->kind, stmt->place, NULL);
        *inner = *stmt;
        inner->start = NULL;
        *kr_end_of(&start) = inner;
        *stmt = (kr_stmt){.kind = KR_STMT_BLOCK, .place = stmt->place, .body = start};
    }
}

static void parse_if(kr_parser *parser, kr_stmt *stmt)
{
    bool is_constexpr = parser->grammar->is_cpp && kr_accept(parser, "constexpr");
    stmt->value = kr_condition(parser, parse_header(parser, stmt));
    if (is_constexpr) {
        kr_parse_constant_branches(parser, stmt);
    } else {
        stmt->body = kr_parse_nested(parser);
        stmt->otherwise = kr_accept(parser, "else") ? kr_parse_nested(parser) : NULL;
        kr_drop_dead_branch(parser, stmt);
    }
    close_header(parser, stmt);
}

static void parse_for(kr_parser *parser, kr_stmt *stmt)
{
    kr_enter_scope(parser);
    kr_expect(parser, "(");
    if (parser->grammar->is_cpp && !kr_header_has(parser, ";") && kr_header_has(parser, ":")) {
        kr_parse_range_loop(parser, stmt);
        kr_leave_scope(parser);
        return;
    }
    stmt->start = parse_declaration_or_expression(parser);
    if (!kr_peek(parser, ";")) {
        stmt->value = kr_condition(parser, kr_parse_expression(parser));
    }
    kr_expect(parser, ";");
    stmt->step = kr_peek(parser, ")") ? NULL : kr_parse_expression(parser);
    kr_expect(parser, ")");
    stmt->body = kr_parse_loop_body(parser);
    kr_leave_scope(parser);
}

static void parse_while(kr_parser *parser, kr_stmt *stmt)
{
    kr_compiler *compiler = parser->compiler;
    stmt->value = kr_condition(parser, parse_header(parser, stmt));
    stmt->body = kr_parse_loop_body(parser);
    kr_leave_scope(parser);
    if (stmt->start) { /* the variable is made afresh for each turn */
        kr_stmt *test =
            kr_stmt_new(compiler, KR_STMT_IF, stmt->place, kr_unary(compiler, "!", stmt->value));
        test->body = kr_stmt_new(compiler, KR_STMT_BREAK, stmt->place, NULL);
        test->next = stmt->body;
        *kr_end_of(&stmt->start) = test;
        stmt->body = stmt->start;
        stmt->start = NULL;
        stmt->value = kr_expr_integer(compiler, stmt->value->type, true, stmt->place);
    }
}

static void parse_do(kr_parser *parser, kr_stmt *stmt)
{
    stmt->body = kr_parse_loop_body(parser);
    kr_expect(parser, "while");
    stmt->value = kr_condition(parser, parse_bracketed(parser));
    kr_expect(parser, ";");
}

static void parse_switch(kr_parser *parser, kr_stmt *stmt)
{
    kr_expr *value = parse_header(parser, stmt);
    value = kr_class_of(value->type) ? kr_as_built_in(parser, value) : value;
    if (!kr_is_integer(value->type) || kr_is_vector(value->type)) {
        kr_reject(parser->compiler, value->place, "a switch needs an integer");
    }
    const kr_type *outer_type = parser->switch_type;
    kr_map *outer_cases = parser->cases;
    parser->switch_type = kr_promoted(value->type);
    parser->cases = KR_NEW(parser->compiler, kr_map);
    stmt->value = kr_coerce(parser->compiler, value, parser->switch_type);
    stmt->body = kr_parse_nested(parser);
    parser->switch_type = outer_type;
    parser->cases = outer_cases;
    kr_stmt *last = last_of(stmt->body);
    if (last && last->kind == KR_STMT_CASE) { /* GLSL wants a statement there */
        last->next = kr_stmt_new(parser->compiler, KR_STMT_BREAK, last->place, NULL);
    }
    close_header(parser, stmt);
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
    kr_expr *value = kr_peek(parser, ";") ? NULL : kr_parse_expression(parser);
    kr_expect(parser, ";");
    value = parser->grammar->is_cpp ? kr_returned_value(parser, value) : value;
    const kr_type *result = parser->function->result;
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
    stmt->body = kr_parse_nested(parser);
}

static kr_stmt *parse_label(kr_parser *parser)
{
    kr_stmt *stmt = kr_stmt_new(parser->compiler, KR_STMT_LABEL, kr_here(parser), NULL);
    stmt->label = kr_expect_name(parser);
    if (kr_map_get(parser->labels, stmt->label)) {
        kr_reject(parser->compiler, stmt->place, "the label '%s' is set twice", stmt->label);
    }
    kr_map_set(parser->compiler, parser->labels, stmt->label, stmt);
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
    const kr_token *first = parser->token;
    kr_parse_attributes(parser, &attributes);
    parser->token = attributes.alignment_bytes > 0 ? first : parser->token; /* a declaration's */
    bool is_stray_hint = attributes.unroll != 0 && kr_peek(parser, "}");
    kr_stmt *stmt = is_stray_hint ? NULL : parse_unhinted(parser);
    if (stmt && kr_is_loop(stmt)) {
        stmt->unroll = attributes.unroll;
    }
    if (stmt && stmt->kind == KR_STMT_BLOCK && !stmt->body && parser->template_depth > 0) {
        stmt = NULL; /* all that is left of an if */
    }
    kr_ascend(parser->compiler);
    return stmt;
}

static void check_goto(void *context, kr_stmt *stmt)
{
    kr_parser *parser = context;
    if (stmt->kind == KR_STMT_GOTO && !kr_map_get(parser->labels, stmt->label)) {
        kr_reject(parser->compiler, stmt->place, "there is no label '%s'", stmt->label);
    }
}

static bool ends_in_return(kr_stmt *list)
{
    const kr_stmt *last = last_of(list);
    if (last && last->kind == KR_STMT_IF) {
        return ends_in_return(last->body) && ends_in_return(last->otherwise);
    }
    return last && (last->kind == KR_STMT_BLOCK ? ends_in_return(last->body)
                                                : last->kind == KR_STMT_RETURN);
}

/* C may run off the end of a function whose result is not used. C++ and GLSL may not. */
static void add_last_return(kr_compiler *compiler, kr_function *function)
{
    if (function->result->kind != KR_VOID && !ends_in_return(function->body)) {
        *kr_end_of(&function->body) =
            kr_stmt_new(compiler, KR_STMT_RETURN, function->place,
                        kr_expr_zero(compiler, function->result, function->place));
    }
}

void kr_parse_body(kr_parser *parser)
{
    kr_function *function = parser->function;
    parser->labels = KR_NEW(parser->compiler, kr_map);
    kr_expect(parser, "{");
    kr_stmt *list = parse_until_brace(parser);
    *kr_end_of(&function->body) = list;
    if (parser->grammar->is_cpp) {
        kr_close_function(parser);
    }
    add_last_return(parser->compiler, function);
    kr_visit(&(kr_visitor){.statement = check_goto, .context = parser}, function->body);
}
