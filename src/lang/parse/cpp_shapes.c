/* Finding a declaration's landmarks without parsing it: its types may depend on a template's
 * parameters, or belong to the host. */
#include "lang/parse/cpp.h"

static bool ends_all(const kr_token *token)
{
    return token->kind == KR_TOKEN_END ||
           (token->kind == KR_TOKEN_PUNCTUATOR && strchr(")]};", token->text[0]));
}

/* N < 3 and A::value < 3 are taken for comparisons. */
static bool may_be_template(const kr_token *token)
{
    return token->kind == KR_TOKEN_NAME && !kr_token_is(token, "value") &&
           strpbrk(token->text, "abcdefghijklmnopqrstuvwxyz");
}

const kr_token *kr_skip_template_list(const kr_parser *parser, const kr_token *opening)
{
    const kr_token *token = kr_skip_angles(parser->compiler, opening);
    if (token) {
        return token;
    }
    token = opening + 1;
    for (int depth = 1; depth > 0; token = kr_step_over(parser->compiler, token)) {
        if (ends_all(token)) {
            kr_reject(parser->compiler, opening->place, "this '<' is never closed");
        }
        depth += kr_token_is(token, "<") && may_be_template(token - 1);
        depth -= kr_token_is(token, ">") + 2 * kr_token_is(token, ">>");
    }
    return token;
}

const kr_token *kr_skip_item(const kr_parser *parser, const kr_token *token, const kr_token *end)
{
    while (token < end && !ends_all(token) && !kr_token_is(token, ",")) {
        bool may_open = kr_token_is(token, "<") && token[-1].kind == KR_TOKEN_NAME;
        const kr_token *after = may_open ? kr_skip_angles(parser->compiler, token) : NULL;
        bool is_comparison = !after || (after > end && !kr_token_is(end, ">>"));
        token = is_comparison ? kr_step_over(parser->compiler, token) : after;
    }
    return token < end ? token : end;
}

static kr_template_parameter scan_parameter(const kr_parser *parser, const kr_token *first,
                                            const kr_token *end)
{
    const kr_token *last = first;
    while (last + 1 < end && !kr_token_is(last + 1, "=")) {
        last++;
    }
    const kr_token *fallback = last + 1 < end ? last + 2 : NULL;
    for (const kr_token *token = first; kr_token_is(last, ")") && token < last; token++) {
        if (kr_token_is(token, "(")) { /* R (*name)(A), or R name(A) */
            last = kr_is_among(token[1].text, "* &") ? token + 2 : token - 1;
        }
    }
    bool is_type = kr_is_among(first->text, "typename class") && last <= first + 1;
    bool is_named = last > first && last->kind == KR_TOKEN_NAME && !kr_token_is(last - 1, "::") &&
                    !kr_is_keyword(parser, last->text) && !kr_token_is(last + 1, ">>");
    return (kr_template_parameter){
        .name = is_named ? last->text
                         : kr_arena_format(&parser->compiler->arena, "unnamed at %u:%u %s",
                                           first->place.line, first->place.column,
                                           kr_address_key(parser->compiler, first)),
        .declaration = is_type ? NULL : first,
        .fallback = fallback,
    };
}

const kr_token *kr_scan_heading(const kr_parser *parser, const kr_token *token,
                                kr_template_parameters *heading)
{
    *heading = (kr_template_parameters){0};
    const kr_token *closing = kr_skip_template_list(parser, token + 1) - 1;
    for (token += 2; token < closing; token++) {
        const kr_token *first = token;
        token = kr_skip_item(parser, token, closing);
        heading->refused = kr_token_is(first + 1, "...") ? first + 1 : heading->refused;
        KR_APPEND(parser->compiler, kr_template_parameter, heading->items, heading->count,
                  scan_parameter(parser, first, token));
    }
    return closing + 1;
}

const char *kr_scan_operator(const kr_parser *parser, const kr_token **token)
{
    const kr_token *op = *token + 1;
    if (op->kind != KR_TOKEN_PUNCTUATOR || kr_token_is(op, "::")) {
        for (*token = op; !ends_all(*token) && !kr_token_is(*token, "(");) {
            *token = kr_step_over(parser->compiler, *token);
        }
        return kr_is_among(op->text, "new delete") ? "operator new" : KR_CONVERSION;
    }
    *token = kr_step_over(parser->compiler, op);
    const char *closing = !kr_opens(op) ? "" : (*token)[-1].text;
    return kr_arena_format(&parser->compiler->arena, "operator%s%s", op->text, closing);
}

/* Notes a word that says what kind of thing is declared, and tells whether it is one. */
static bool take_word(const kr_parser *parser, kr_shape *shape, const char *word)
{
    shape->is_alias |= kr_is_among(word, "typedef using");
    shape->is_static |= kr_same(word, "static");
    shape->is_friend |= kr_same(word, "friend");
    shape->is_explicit |= kr_same(word, "explicit");
    shape->is_virtual |= kr_same(word, "virtual");
    shape->is_constexpr |= kr_is_among(word, "constexpr consteval");
    shape->is_kernel |= kr_same(word, "__global__");
    shape->is_on_device |= kr_is_among(word, "__device__ __global__ constexpr consteval");
    return kr_is_specifier_word(parser, word) || kr_is_among(word, "using typename");
}

/* Reads a::B<T>::name<U>. The last such is the one that is declared. */
static const kr_token *scan_name(const kr_parser *parser, kr_shape *shape, const kr_token *token)
{
    shape->qualifier = token;
    token += kr_token_is(token, "::");
    for (;;) {
        token += kr_token_is(token, "template");
        bool is_destructor = kr_token_is(token, "~");
        shape->name_token = token;
        token += is_destructor;
        if (token->kind != KR_TOKEN_NAME) {
            return token;
        }
        if (kr_token_is(token, "operator")) {
            shape->name = kr_scan_operator(parser, &token);
            shape->result = kr_same(shape->name, KR_CONVERSION) ? shape->name_token + 1 : NULL;
        } else {
            shape->name = is_destructor ? KR_DESTRUCTOR : token->text;
            token++;
        }
        shape->arguments = kr_token_is(token, "<") ? token : NULL;
        token = shape->arguments ? kr_skip_template_list(parser, token) : token;
        if (!kr_token_is(token, "::")) {
            return token;
        }
        token++;
    }
}

static const kr_token *scan_tagged(const kr_parser *parser, kr_shape *shape, const kr_token *token)
{
    bool is_enum = kr_token_is(token++, "enum");
    token =
        kr_skip_attributes(parser, token + (is_enum && kr_is_among(token->text, "class struct")));
    token = token->kind == KR_TOKEN_NAME ? scan_name(parser, shape, token) : token;
    token += kr_token_is(token, "final");
    for (bool has_bases = kr_token_is(token, ":");
         has_bases && !ends_all(token) && !kr_token_is(token, "{");) {
        token = kr_step_over(parser->compiler, token);
    }
    shape->is_class = !is_enum && kr_is_among(token->text, "{ ;");
    shape->body = kr_token_is(token, "{") ? token : NULL;
    return shape->body ? kr_step_over(parser->compiler, token) : token;
}

static const kr_token *scan_function(const kr_parser *parser, kr_shape *shape,
                                     const kr_token *token)
{
    shape->parameters = token;
    shape->body = NULL;
    shape->is_class = false;
    for (token = kr_step_over(parser->compiler, token); !ends_all(token);
         token = kr_step_over(parser->compiler, token)) {
        bool is_qualifier =
            !shape->initialisers && (!shape->result || shape->result < shape->parameters);
        shape->is_const |= is_qualifier && kr_token_is(token, "const");
        shape->is_on_device |= kr_token_is(token, "__device__");
        shape->is_defaulted |= kr_token_is(token, "default");
        shape->is_deleted |= kr_token_is(token, "delete");
        if (is_qualifier && kr_token_is(token, "->")) {
            shape->result = token + 1;
        } else if (!shape->initialisers && kr_token_is(token, ":")) {
            shape->initialisers = token;
        } else if (kr_token_is(token, "{") &&
                   (!shape->initialisers || kr_is_among(token[-1].text, ") } ..."))) {
            shape->body = token;
            return kr_step_over(parser->compiler, token);
        }
    }
    return token + kr_token_is(token, ";");
}

static bool starts_parameters(const kr_token *token)
{
    return kr_token_is(token, "(") &&
           (token[1].kind == KR_TOKEN_NAME || kr_is_among(token[1].text, ") ... :: ["));
}

static const kr_token *scan_declarator(const kr_parser *parser, kr_shape *shape,
                                       const kr_token *token)
{
    for (;;) {
        token = kr_skip_attributes(parser, token);
        if (kr_is_among(token->text, "struct class union enum")) {
            token = scan_tagged(parser, shape, token);
        } else if (kr_is_among(token->text, "decltype typeof __typeof__ static_assert")) {
            token = kr_step_over(parser->compiler, token + (token[1].kind != KR_TOKEN_END));
        } else if (token->kind == KR_TOKEN_STRING || kr_is_among(token->text, "* & && ...") ||
                   (token->kind == KR_TOKEN_NAME && take_word(parser, shape, token->text)) ||
                   (kr_token_is(token, "(") && kr_is_among(token[1].text, "* &"))) {
            token++;
        } else if (token->kind == KR_TOKEN_NAME || kr_is_among(token->text, ":: ~")) {
            token = scan_name(parser, shape, token);
        } else {
            return token;
        }
    }
}

kr_shape kr_scan_shape(const kr_parser *parser)
{
    kr_shape shape = {.start = parser->token};
    const kr_token *token = parser->token;
    while (kr_token_is(token, "template") && kr_token_is(token + 1, "<")) {
        token = kr_scan_heading(parser, token, &shape.heading);
        shape.is_template = shape.heading.count > 0;
        shape.is_specialisation = !shape.is_template;
    }
    shape.first = token;
    token = scan_declarator(parser, &shape, token);
    if (shape.name && !shape.is_alias && starts_parameters(token)) {
        shape.end = scan_function(parser, &shape, token);
        return shape;
    }
    while (token->kind != KR_TOKEN_END && !kr_is_among(token->text, "; }")) {
        token = kr_step_over(parser->compiler, token);
    }
    shape.end = token + kr_token_is(token, ";");
    return shape;
}
