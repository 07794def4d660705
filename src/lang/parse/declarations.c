/* Declarators, and the variables, typedefs and functions that they declare. */
#include "lang/parse/parser.h"

static unsigned parse_qualifiers(kr_parser *parser, kr_attributes *attributes)
{
    unsigned qualifiers = 0;
    kr_parse_attributes(parser, attributes);
    while (kr_qualifier_of(parser, parser->token->text)) {
        qualifiers |= kr_qualifier_of(parser, parser->token++->text);
        kr_parse_attributes(parser, attributes);
    }
    return qualifiers;
}

static const kr_type *parse_dimensions(kr_parser *parser, const kr_type *element)
{
    kr_place place = kr_here(parser);
    if (!kr_accept(parser, "[")) {
        return element;
    }
    kr_descend(parser->compiler, place);
    parse_qualifiers(parser, &(kr_attributes){0});
    int64_t length = 0;
    if (!kr_peek(parser, "]")) {
        length = kr_parse_constant(parser, "an array's length");
        if (length <= 0) {
            kr_reject(parser->compiler, place, "an array's length must be positive");
        }
    }
    kr_expect(parser, "]");
    element = parse_dimensions(parser, element);
    kr_ascend(parser->compiler);
    return kr_array_type(parser->compiler, element, (uint64_t)length, place);
}

static kr_function *parse_parameters(kr_parser *parser, const kr_declarator *declarator)
{
    kr_compiler *compiler = parser->compiler;
    kr_function *function = KR_NEW(compiler, kr_function);
    *function = (kr_function){.name = declarator->name,
                              .place = declarator->place,
                              .result = kr_unqualified(compiler, declarator->type)};
    parser->token += kr_peek(parser, "void") && kr_token_is(parser->token + 1, ")");
    for (bool more = !kr_peek(parser, ")"); more; more = kr_accept(parser, ",")) {
        kr_specifiers specifiers = kr_parse_specifiers(parser);
        kr_declarator given = kr_parse_declarator(parser, specifiers.type, &specifiers.attributes);
        if (given.type->kind == KR_ARRAY) {
            given.type = kr_pointer_type(compiler, given.type->element, given.place);
        }
        if (given.function || !kr_is_complete(given.type)) {
            kr_reject(compiler, given.place, "a parameter cannot have this type");
        }
        const char *name = given.name ? given.name
                                      : kr_arena_format(&compiler->arena, "unnamed_%zu",
                                                        function->parameter_count + 1);
        kr_add_parameter(compiler, function, name, given.type)->place = given.place;
    }
    kr_expect(parser, ")");
    return function;
}

kr_declarator kr_parse_declarator(kr_parser *parser, const kr_type *type, kr_attributes *attributes)
{
    kr_compiler *compiler = parser->compiler;
    kr_descend(compiler, kr_here(parser));
    while (kr_accept(parser, "*")) {
        type = kr_pointer_type(compiler, type, kr_here(parser));
        type = kr_qualified(compiler, type, parse_qualifiers(parser, attributes));
    }
    kr_declarator declarator = {.place = kr_here(parser)};
    if (kr_peek(parser, "(")) {
        /* In (*rows)[4], what follows the brackets applies first. */
        const kr_token *inside = parser->token + 1;
        parser->token = kr_skip_brackets(compiler, parser->token);
        if (kr_peek(parser, "(")) {
            kr_reject(compiler, declarator.place, "OpenCL C has no function pointers");
        }
        type = parse_dimensions(parser, type);
        const kr_token *end = parser->token;
        parser->token = inside;
        declarator = kr_parse_declarator(parser, type, attributes);
        kr_expect(parser, ")");
        parser->token = end;
    } else {
        if (parser->token->kind == KR_TOKEN_NAME && !kr_peek(parser, "__attribute__")) {
            declarator.name = kr_expect_name(parser);
        }
        declarator.type = parse_dimensions(parser, type);
        if (declarator.name && kr_accept(parser, "(")) {
            declarator.function = parse_parameters(parser, &declarator);
        }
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

/* A definition takes the place of the prototypes before it. Its body is parsed later. */
static void declare_function(kr_parser *parser, const kr_specifiers *specifiers,
                             kr_function *function)
{
    kr_compiler *compiler = parser->compiler;
    if (parser->scope > 0) {
        return;
    }
    function->is_kernel = specifiers->is_kernel;
    function->is_defined = kr_peek(parser, "{");
    if (function->result->kind == KR_ARRAY ||
        (function->is_defined && function->result->record && !kr_is_complete(function->result))) {
        kr_reject(compiler, function->place, "a function cannot return this type");
    }
    memcpy(function->required_size, specifiers->attributes.required_size,
           sizeof function->required_size);
    kr_symbol *symbol = kr_look_up_here(parser, function->name);
    if (!symbol || symbol->kind != KR_SYMBOL_FUNCTION) {
        symbol = kr_symbol_new(compiler, function->name, function->result, function->place);
        symbol->kind = KR_SYMBOL_FUNCTION;
        symbol->function = function;
        kr_declare(parser, function->name, symbol);
    } else if (function->is_defined && symbol->function->is_defined) {
        kr_refuse(compiler, function->place, "two functions named '%s'", function->name);
    } else if (function->is_defined) {
        symbol->function = function;
    }
    if (function->is_defined) {
        KR_APPEND(compiler, kr_pending_body, parser->bodies, parser->body_count,
                  ((kr_pending_body){function, parser->token}));
    }
}

static void declare_typedef(kr_parser *parser, const kr_declarator *declarator,
                            const kr_attributes *attributes)
{
    kr_record *record = declarator->type->record;
    if (attributes->alignment_bytes > kr_alignment_of(declarator->type)) {
        kr_refuse(parser->compiler, declarator->place, "a typedef that changes alignment");
    }
    if (record && !record->name) {
        record->name = declarator->name;
    }
    kr_symbol *symbol =
        kr_symbol_new(parser->compiler, declarator->name, declarator->type, declarator->place);
    symbol->kind = KR_SYMBOL_TYPEDEF;
    kr_declare(parser, declarator->name, symbol);
    record = declarator->type->element ? declarator->type->element->record : record;
    if (record && record->name && !record->is_started) {
        kr_parse_mentions(parser, kr_tag_key(parser->compiler, record->name));
    }
}

static void check_variable(kr_parser *parser, const kr_symbol *symbol, const kr_expr *initialiser)
{
    kr_compiler *compiler = parser->compiler;
    unsigned qualifiers = symbol->type->qualifiers;
    if (!kr_is_complete(symbol->type)) {
        kr_reject(compiler, symbol->place, "'%s' has an incomplete type", symbol->name);
    }
    if (symbol->is_static && (!(qualifiers & KR_CONST) || !initialiser)) {
        kr_reject(compiler, symbol->place,
                  "'%s' outlives a call, so it must be __constant and have a value", symbol->name);
    }
    if (symbol->is_static && kr_innermost(symbol->type)->kind == KR_POINTER) {
        kr_refuse(compiler, symbol->place, "a __constant pointer variable");
    }
    if (symbol->is_static && !symbol->value) {
        kr_reject(compiler, symbol->place, "the value of '%s' is not a constant", symbol->name);
    }
    if (qualifiers & KR_GLOBAL) {
        kr_reject(compiler, symbol->place, "a variable cannot be __global");
    }
    if ((qualifiers & KR_LOCAL) && (initialiser || symbol->is_static)) {
        kr_reject(compiler, symbol->place, "a __local variable cannot have an initialiser");
    }
}

static void declare_cuda_static(kr_parser *parser, const kr_specifiers *specifiers,
                                const kr_declarator *declarator)
{
    kr_compiler *compiler = parser->compiler;
    unsigned space = specifiers->space;
    kr_symbol *symbol =
        kr_symbol_new(compiler, declarator->name, declarator->type, declarator->place);
    symbol->is_static = true;
    symbol->alignment_bytes = specifiers->attributes.alignment_bytes;
    kr_declare(parser, symbol->name, symbol);
    if (kr_accept(parser, "=")) {
        kr_expr *initialiser = kr_parse_initialiser(parser, symbol->type);
        symbol->type = symbol->type->kind == KR_ARRAY ? initialiser->type : symbol->type;
        symbol->value = kr_fold(compiler, initialiser);
        if (!symbol->value) {
            kr_reject(compiler, symbol->place, "the value of '%s' is not a constant", symbol->name);
        }
    }
    bool is_constant = symbol->value && (symbol->type->qualifiers & KR_CONST);
    if (!is_constant && !space) {
        kr_reject(compiler, symbol->place, "'%s' is a variable of the host", symbol->name);
    }
    space = is_constant || space == KR_CONSTANT ? KR_CONSTANT | KR_CONST : space;
    symbol->type = kr_qualified(compiler, symbol->type, space);
    symbol->is_module_variable = !is_constant && space != KR_LOCAL;
    if (space == KR_LOCAL && specifiers->is_extern) {
        symbol->is_extern_shared = true;
        parser->extern_shared = parser->extern_shared ? parser->extern_shared : symbol;
    }
}

/* Gives the statement that declares it, or NULL for a constant that lives at file scope. */
static kr_stmt *declare_variable(kr_parser *parser, const kr_specifiers *specifiers,
                                 const kr_declarator *declarator)
{
    kr_compiler *compiler = parser->compiler;
    kr_symbol *symbol =
        kr_symbol_new(compiler, declarator->name, declarator->type, declarator->place);
    symbol->is_static =
        parser->scope == 0 || specifiers->is_static || (symbol->type->qualifiers & KR_CONSTANT);
    symbol->alignment_bytes = specifiers->attributes.alignment_bytes;
    kr_declare(parser, symbol->name, symbol);
    kr_expr *initialiser = NULL;
    if (kr_accept(parser, "=")) {
        initialiser = kr_parse_initialiser(parser, symbol->type);
        symbol->type = symbol->type->kind == KR_ARRAY ? initialiser->type : symbol->type;
        bool is_constant = (symbol->type->qualifiers & (KR_CONST | KR_VOLATILE)) == KR_CONST;
        symbol->value = is_constant ? kr_fold(compiler, initialiser) : NULL;
    }
    check_variable(parser, symbol, initialiser);
    if (symbol->is_static) {
        return NULL;
    }
    if (!initialiser && (symbol->type->qualifiers & (KR_CONST | KR_LOCAL)) == KR_CONST) {
        initialiser = kr_expr_zero(compiler, symbol->type, symbol->place); /* C++ insists */
    }
    kr_add_variable(compiler, parser->function, symbol);
    kr_stmt *stmt = kr_stmt_new(compiler, KR_STMT_DECLARATION, symbol->place, initialiser);
    stmt->symbol = symbol;
    return stmt;
}

kr_stmt *kr_parse_declaration(kr_parser *parser)
{
    const kr_specifiers shared = kr_parse_specifiers(parser);
    kr_stmt *first = NULL;
    kr_stmt **end = &first;
    for (bool more = !kr_peek(parser, ";"); more; more = kr_accept(parser, ",")) {
        kr_specifiers own = shared;
        kr_declarator declarator = kr_parse_declarator(parser, own.type, &own.attributes);
        if (!declarator.name) {
            kr_expected(parser, "a name");
        }
        if (declarator.function) {
            declare_function(parser, &own, declarator.function);
            if (declarator.function->is_defined) {
                return NULL;
            }
        } else if (own.is_typedef) {
            declare_typedef(parser, &declarator, &own.attributes);
        } else if (parser->is_cuda && (own.space || own.is_static || parser->scope == 0)) {
            declare_cuda_static(parser, &own, &declarator);
        } else if (!own.is_extern || kr_peek(parser, "=")) {
            *end = declare_variable(parser, &own, &declarator);
            end = *end ? &(*end)->next : end;
        }
    }
    kr_expect(parser, ";");
    return first;
}
