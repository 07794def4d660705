/* A lambda is a class, with a member for each capture and its body as operator(). */
#include "lang/parse/cpp.h"

typedef struct {
    kr_class *closure;
    kr_expr **values;
    size_t count;
    const char *fallback; /* "=", "&", or NULL when all captures are listed */
} capture_list;

const char *kr_auto_key(const kr_parser *parser, const kr_token *token)
{
    return kr_arena_format(&parser->compiler->arena, "auto %s",
                           kr_address_key(parser->compiler, token));
}

static void capture(kr_parser *parser, capture_list *captures, const char *name, kr_expr *value,
                    bool is_reference)
{
    if (kr_record_member(captures->closure->type->record, name)) {
        return;
    }
    if (!is_reference && value->type->kind == KR_ARRAY) {
        kr_refuse(parser->compiler, value->place, "capturing the array '%s' by value", name);
    }
    const kr_type *type =
        is_reference ? kr_reference_type(parser, kr_plain_type(parser, value->type), KR_TO_LVALUE)
                     : kr_value_type(parser, value);
    kr_add_field(parser, captures->closure, &(kr_declarator){name, value->place, type}, 0);
    KR_APPEND(parser->compiler, kr_expr *, captures->values, captures->count,
              kr_initial_value(parser, value, type));
}

/* Captures what the name stands for, unless the body can reach that as it is. */
static void capture_name(kr_parser *parser, capture_list *captures, const kr_token *name,
                         bool is_reference)
{
    const kr_entity *entity = kr_token_is(name, "this") ? NULL : kr_look_up(parser, name->text);
    const kr_class *owner = entity && entity->home ? entity->home->owner : NULL;
    const kr_symbol *symbol = entity ? entity->symbol : NULL;
    bool is_member =
        owner && (entity->kind == KR_NAMES_FIELD || entity->kind == KR_NAMES_OVERLOADS);
    if (is_member && owner->is_closure
            ? entity->kind == KR_NAMES_FIELD
            : symbol && !symbol->is_static && !(symbol->value && kr_is_number(symbol->type))) {
        kr_expr *value = kr_named_value(parser, entity, name->place);
        bool never_changes = symbol && !symbol->type->reference &&
                             kr_cv_of(symbol->type) == KR_CONST && !value->type->record &&
                             value->type->kind != KR_ARRAY;
        capture(parser, captures, name->text, value, is_reference && !never_changes);
    } else if ((is_member || kr_token_is(name, "this")) && kr_object_at_hand(parser, NULL)) {
        capture(parser, captures, KR_CAPTURED_OBJECT, kr_object_at_hand(parser, NULL), true);
    }
}

static void parse_captures(kr_parser *parser, capture_list *captures)
{
    kr_expect(parser, "[");
    for (bool more = !kr_peek(parser, "]"); more; more = kr_accept(parser, ",")) {
        if (kr_is_among(parser->token->text, "= &") && kr_is_among(parser->token[1].text, ", ]")) {
            captures->fallback = parser->token++->text;
            continue;
        }
        if (kr_peek(parser, "*")) {
            kr_refuse(parser->compiler, kr_here(parser), "capturing *this");
        }
        bool is_reference = kr_accept(parser, "&");
        const kr_token *name = parser->token;
        if (!kr_accept(parser, "this")) {
            kr_expect_name(parser);
        }
        if (kr_accept(parser, "=")) {
            capture(parser, captures, name->text, kr_parse_assignment(parser), is_reference);
        } else {
            capture_name(parser, captures, name, is_reference);
        }
    }
    kr_expect(parser, "]");
}

/* Reads from after the captures to the end. Each `auto` among the parameters is a template's. */
static kr_shape scan_lambda(kr_parser *parser, const kr_token *start)
{
    kr_compiler *compiler = parser->compiler;
    kr_shape shape = {.start = start,
                      .name_token = start,
                      .name = "operator()",
                      .is_const = true,
                      .is_on_device = true,
                      .is_constexpr = true};
    while (!kr_peek(parser, "{")) {
        if (parser->token->kind == KR_TOKEN_END || kr_peek(parser, ";")) {
            kr_expected(parser, "a lambda's body");
        }
        if (kr_peek(parser, "<") && !shape.parameters) {
            parser->token = kr_scan_heading(parser, parser->token - 1, &shape.heading);
        }
        shape.parameters =
            !shape.parameters && kr_peek(parser, "(") ? parser->token : shape.parameters;
        shape.result = kr_peek(parser, "->") && !shape.result ? parser->token + 1 : shape.result;
        shape.is_const &= !kr_peek(parser, "mutable");
        parser->token =
            kr_peek(parser, "(") ? kr_skip_brackets(compiler, parser->token) : parser->token + 1;
    }
    const kr_token *end = shape.parameters ? kr_skip_brackets(compiler, shape.parameters) : NULL;
    for (const kr_token *token = shape.parameters; token && token < end; token++) {
        if (kr_token_is(token, "auto")) {
            KR_APPEND(compiler, kr_template_parameter, shape.heading.items, shape.heading.count,
                      (kr_template_parameter){.name = kr_auto_key(parser, token)});
        }
    }
    shape.is_template = shape.heading.count > 0;
    shape.body = parser->token;
    shape.end = parser->token = kr_skip_brackets(compiler, parser->token);
    return shape;
}

/* The body is not parsed yet, so this goes by its names. To capture too much does no harm. */
static void capture_what_is_named(kr_parser *parser, capture_list *captures, const kr_shape *shape)
{
    kr_map parameters = {0};
    for (const kr_token *token = shape->parameters; token && token < shape->body; token++) {
        if (token->kind == KR_TOKEN_NAME && kr_is_among(token[1].text, ", )") &&
            !kr_is_among(token[-1].text, "= ( , <")) {
            kr_map_set(parser->compiler, &parameters, token->text, captures);
        }
    }
    for (const kr_token *token = shape->body; token < shape->end; token++) {
        if (token->kind == KR_TOKEN_NAME && !kr_is_among(token[-1].text, ". -> ::") &&
            !kr_map_get(&parameters, token->text)) {
            capture_name(parser, captures, token, captures->fallback[0] == '&');
        }
    }
}

kr_expr *kr_parse_lambda(kr_parser *parser)
{
    const kr_token *start = parser->token;
    kr_class *closure = kr_class_new(parser, NULL, false, start->place);
    closure->is_closure = true;
    closure->type->record->name = "lambda";
    capture_list captures = {.closure = closure};
    parse_captures(parser, &captures);
    kr_shape shape = scan_lambda(parser, start);
    if (captures.fallback) {
        capture_what_is_named(parser, &captures, &shape);
    }
    kr_finish_class(parser, closure);
    kr_parser inside = kr_parser_at(parser, start, closure->scope);
    kr_add_overload(&inside, &shape, shape.name);
    return kr_expr_new(parser->compiler, KR_EXPR_LIST, closure->type, start->place, captures.values,
                       captures.count);
}
