/* Declarators, and what every declaration has in common. */
#include "lang/parse/cpp.h"

static uint64_t length_of(kr_parser *parser, kr_expr *given)
{
    const kr_expr *length = parser->grammar->evaluate(parser, given, "an array's length");
    if (length->kind != KR_EXPR_INTEGER) {
        kr_reject(parser->compiler, given->place, "an array's length must be a constant integer");
    }
    if ((int64_t)length->integer <= 0) {
        kr_reject(parser->compiler, given->place, "an array's length must be positive");
    }
    return length->integer;
}

static const kr_type *parse_dimensions(kr_parser *parser, const kr_type *element)
{
    kr_place place = kr_here(parser);
    if (kr_skip_attributes(parser, parser->token) != parser->token || !kr_accept(parser, "[")) {
        return element;
    }
    kr_descend(parser->compiler, place);
    kr_parse_qualifiers(parser, &(kr_attributes){0});
    kr_expr *given = kr_peek(parser, "]") ? NULL : kr_parse_expression(parser);
    unsigned unknown = given ? given->type->unknown : 0;
    uint64_t length = given && !unknown ? length_of(parser, given) : unknown != 0;
    kr_expect(parser, "]");
    element = parse_dimensions(parser, element);
    kr_ascend(parser->compiler);
    parser->grammar->complete(parser, element);
    kr_type *array = KR_NEW(parser->compiler, kr_type);
    *array = *kr_array_type(parser->compiler, element, length, place);
    array->unknown = unknown;
    return array;
}

const kr_type *kr_parse_pointers(kr_parser *parser, const kr_type *type, kr_attributes *attributes)
{
    kr_compiler *compiler = parser->compiler;
    while (kr_is_among(parser->token->text, parser->grammar->is_cpp ? "* & &&" : "*")) {
        kr_place place = kr_here(parser);
        const char *op = parser->token++->text;
        type = op[0] == '*' ? kr_pointer_type(compiler, type, place)
                            : kr_reference_type(parser, type, op[1] ? KR_TO_RVALUE : KR_TO_LVALUE);
        type = kr_qualified(compiler, type, kr_parse_qualifiers(parser, attributes));
    }
    return type;
}

static _Noreturn void stop_at_function_pointer(const kr_parser *parser, kr_place place)
{
    if (parser->grammar->is_cpp) {
        kr_refuse(parser->compiler, place, "a function pointer");
    }
    kr_reject(parser->compiler, place, "OpenCL C has no function pointers");
}

kr_declarator kr_parse_declarator(kr_parser *parser, const kr_type *type, kr_attributes *attributes)
{
    kr_compiler *compiler = parser->compiler;
    kr_descend(compiler, kr_here(parser));
    type = kr_parse_pointers(parser, type, attributes);
    kr_declarator declarator = {.place = kr_here(parser)};
    if (kr_peek(parser, "(")) {
        /* In (*rows)[4], what follows the brackets applies first. */
        const kr_token *inside = parser->token + 1;
        parser->token = kr_skip_brackets(compiler, parser->token);
        if (kr_peek(parser, "(")) {
            stop_at_function_pointer(parser, declarator.place);
        }
        type = parse_dimensions(parser, type);
        const kr_token *end = parser->token;
        parser->token = inside;
        declarator = kr_parse_declarator(parser, type, attributes);
        kr_expect(parser, ")");
        parser->token = end;
    } else {
        if (parser->token->kind == KR_TOKEN_NAME) {
            declarator.name = kr_expect_name(parser);
        }
        if (declarator.name && kr_peek(parser, "<") && parser->scope->kind == KR_SCOPE_TEMPLATE) {
            parser->token = kr_skip_template_list(parser, parser->token); /* of a specialisation */
        }
        declarator.type = parse_dimensions(parser, type);
    }
    kr_parse_attributes(parser, attributes);
    kr_ascend(compiler);
    return declarator;
}

const kr_type *kr_parse_type_name(kr_parser *parser)
{
    kr_specifiers specifiers = kr_parse_specifiers(parser);
    kr_declarator declarator = kr_parse_declarator(parser, specifiers.type, &specifiers.attributes);
    if (declarator.name) {
        kr_reject(parser->compiler, declarator.place, "unexpected name '%s'", declarator.name);
    }
    return declarator.type;
}

kr_symbol *kr_parse_parameter(kr_parser *parser, size_t index)
{
    kr_compiler *compiler = parser->compiler;
    kr_specifiers specifiers = kr_parse_specifiers(parser);
    kr_declarator given = kr_parse_declarator(parser, specifiers.type, &specifiers.attributes);
    if (kr_peek(parser, "(")) {
        stop_at_function_pointer(parser, given.place);
    }
    if (given.type->kind == KR_ARRAY) {
        given.type = kr_pointer_type(compiler, given.type->element, given.place);
    }
    const char *name =
        given.name ? given.name : kr_arena_format(&compiler->arena, "unnamed_%zu", index + 1);
    return kr_symbol_new(compiler, name, given.type, given.place);
}

void kr_declare_typedef(kr_parser *parser, const kr_declarator *declarator,
                        const kr_attributes *attributes)
{
    kr_record *record = declarator->type->record;
    if (kr_peek(parser, "(")) {
        stop_at_function_pointer(parser, declarator->place);
    }
    if (record && !record->name) {
        record->name = declarator->name;
        /* This is its only name, so the alignment may as well be its own. */
        if (record->is_complete && attributes->alignment_bytes > 0 &&
            record->size_bytes % attributes->alignment_bytes == 0) {
            kr_record_finish(record, attributes->alignment_bytes);
        }
    }
    if (attributes->alignment_bytes > 0) {
        parser->grammar->complete(parser, declarator->type);
    }
    if (attributes->alignment_bytes > kr_alignment_of(declarator->type)) {
        kr_refuse(parser->compiler, declarator->place, "a typedef that changes alignment");
    }
    kr_declare_type(parser, declarator->name, declarator->type, declarator->place);
    record = declarator->type->element ? declarator->type->element->record : record;
    if (record && record->name && !record->is_started && !parser->grammar->is_cpp) {
        kr_parse_mentions(parser, kr_tag_key(parser->compiler, record->name));
    }
}

kr_stmt *kr_define_variable(kr_parser *parser, kr_symbol *symbol, kr_expr *initialiser)
{
    kr_compiler *compiler = parser->compiler;
    if (!kr_is_complete(symbol->type)) {
        kr_reject(compiler, symbol->place, "'%s' has an incomplete type", symbol->name);
    }
    if (!initialiser && (symbol->type->qualifiers & (KR_CONST | KR_LOCAL)) == KR_CONST) {
        initialiser = kr_expr_zero(compiler, symbol->type, symbol->place); /* C++ insists */
    }
    kr_add_variable(compiler, parser->function, symbol);
    return kr_stmt_declaring(compiler, symbol, initialiser);
}

kr_stmt *kr_parse_declarators(kr_parser *parser, const kr_specifiers *specifiers)
{
    kr_stmt *first = NULL;
    kr_stmt **end = &first;
    for (bool more = !kr_peek(parser, ";"); more; more = kr_accept(parser, ",")) {
        kr_specifiers own = *specifiers;
        kr_declarator declarator = kr_parse_declarator(parser, own.type, &own.attributes);
        if (!declarator.name) {
            kr_expected(parser, "a name");
        }
        if (own.is_typedef) {
            kr_declare_typedef(parser, &declarator, &own.attributes);
        } else {
            *end = parser->grammar->define(parser, &own, &declarator);
            end = kr_end_of(end);
        }
    }
    return first;
}
