/* OpenCL C's variables and functions, parsed on demand, and its grammar. */
#include "lang/parse/parser.h"

static kr_function *parse_parameters(kr_parser *parser, const kr_declarator *declarator)
{
    kr_compiler *compiler = parser->compiler;
    kr_function *function = KR_NEW(compiler, kr_function);
    *function = (kr_function){.name = declarator->name,
                              .place = declarator->place,
                              .result = kr_unqualified(compiler, declarator->type)};
    parser->token += kr_peek(parser, "void") && kr_token_is(parser->token + 1, ")");
    for (bool more = !kr_peek(parser, ")"); more; more = kr_accept(parser, ",")) {
        const kr_symbol *given = kr_parse_parameter(parser, function->parameter_count);
        if (!kr_is_complete(given->type)) {
            kr_reject(compiler, given->place, "a parameter cannot have this type");
        }
        kr_add_parameter(compiler, function, given->name, given->type)->place = given->place;
    }
    kr_expect(parser, ")");
    return function;
}

/* A definition takes the place of the prototypes before it. Its body is parsed later. */
static void declare_function(kr_parser *parser, const kr_specifiers *specifiers,
                             kr_function *function)
{
    kr_compiler *compiler = parser->compiler;
    if (parser->scope->parent) {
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
    kr_entity *entity = kr_map_get(&parser->scope->entities, function->name);
    kr_entity fresh = {.kind = KR_NAMES_FUNCTION,
                       .name = function->name,
                       .place = function->place,
                       .function = function,
                       .is_overloadable = specifiers->attributes.is_overloadable};
    while (entity && entity->namesake && !kr_same_parameters(entity->function, function)) {
        entity = entity->namesake;
    }
    if (!entity || entity->kind != KR_NAMES_FUNCTION) {
        kr_declare(parser, fresh);
    } else if ((fresh.is_overloadable || entity->is_overloadable) &&
               !kr_same_parameters(entity->function, function)) {
        entity->namesake = KR_NEW(compiler, kr_entity);
        *entity->namesake = fresh;
    } else if (function->is_defined && entity->function->is_defined) {
        kr_refuse(compiler, function->place, "two functions named '%s'", function->name);
    } else if (function->is_defined) {
        entity->function = function;
    }
    if (function->is_defined) {
        KR_APPEND(compiler, kr_pending_body, parser->reading->bodies, parser->reading->body_count,
                  ((kr_pending_body){function, parser->token}));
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

/* Gives the statement that declares it, or NULL for a constant that lives at file scope. */
static kr_stmt *declare_variable(kr_parser *parser, const kr_specifiers *specifiers,
                                 const kr_declarator *declarator)
{
    kr_compiler *compiler = parser->compiler;
    kr_symbol *symbol =
        kr_symbol_new(compiler, declarator->name, declarator->type, declarator->place);
    symbol->is_static =
        !parser->scope->parent || specifiers->is_static || (symbol->type->qualifiers & KR_CONSTANT);
    symbol->alignment_bytes = specifiers->attributes.alignment_bytes;
    kr_entity *entity = kr_declare_symbol(parser, symbol);
    kr_expr *initialiser = NULL;
    if (kr_accept(parser, "=")) {
        initialiser = kr_parse_initialiser(parser, symbol->type);
        symbol->type = symbol->type->kind == KR_ARRAY ? initialiser->type : symbol->type;
        entity->value->type = symbol->type;
        bool is_constant = (symbol->type->qualifiers & (KR_CONST | KR_VOLATILE)) == KR_CONST;
        symbol->value = is_constant ? kr_fold(compiler, initialiser) : NULL;
    }
    check_variable(parser, symbol, initialiser);
    return symbol->is_static ? NULL : kr_define_variable(parser, symbol, initialiser);
}

static kr_stmt *define(kr_parser *parser, const kr_specifiers *specifiers,
                       const kr_declarator *declarator)
{
    if (kr_accept(parser, "(")) {
        kr_specifiers own = *specifiers;
        kr_function *function = parse_parameters(parser, declarator);
        kr_parse_attributes(parser, &own.attributes);
        declare_function(parser, &own, function);
        return NULL;
    }
    bool is_elsewhere = specifiers->is_extern && !kr_peek(parser, "=");
    return is_elsewhere ? NULL : declare_variable(parser, specifiers, declarator);
}

static kr_stmt *parse_declaration(kr_parser *parser)
{
    kr_specifiers specifiers = kr_parse_specifiers(parser);
    kr_stmt *list = kr_parse_declarators(parser, &specifiers);
    if (parser->scope->parent || !kr_peek(parser, "{")) {
        kr_expect(parser, ";");
    }
    return list;
}

void kr_parse_mentions(kr_parser *parser, const char *name)
{
    const kr_unit *unit = parser->unit;
    for (const kr_mention *mention = kr_map_get(&unit->mentions, name); mention;
         mention = mention->earlier) {
        if (!parser->reading->is_parsed[mention->declaration]) {
            parser->reading->is_parsed[mention->declaration] = true;
            size_t first = unit->declarations[mention->declaration].first;
            kr_parser there =
                kr_parser_at(parser, &unit->tokens.items[first], &parser->reading->file);
            kr_descend(parser->compiler, kr_here(parser));
            parse_declaration(&there);
            kr_ascend(parser->compiler);
        }
    }
}

static kr_entity *find(kr_parser *parser, kr_scope *scope, const char *name)
{
    if (!scope->parent && !kr_map_get(&scope->entities, name)) {
        kr_parse_mentions(parser, name);
    }
    return kr_map_get(&scope->entities, name);
}

kr_function *kr_parse_opencl_function(kr_parser *parser, const char *name)
{
    const kr_entity *entity = kr_look_up(parser, name);
    if (!entity || !entity->function || !entity->function->is_defined) {
        kr_reject(parser->compiler, entity ? entity->place : kr_here(parser),
                  "'%s' is not a function", name);
    }
    /* Each body may add more to the list. */
    kr_reading *reading = parser->reading;
    for (size_t i = 0; i < reading->body_count && !reading->wants_heading; i++) {
        kr_parser inside = kr_parser_at(parser, reading->bodies[i].body, &reading->file);
        inside.function = reading->bodies[i].function;
        kr_enter_scope(&inside);
        for (size_t k = 0; k < inside.function->parameter_count; k++) {
            kr_declare_symbol(&inside, inside.function->parameters[k]);
        }
        kr_parse_body(&inside);
    }
    if (reading->has_wide_vectors && !reading->wants_heading) {
        kr_split_wide_vectors(parser);
    }
    return entity->function;
}

static kr_expr *choose(kr_parser *parser, kr_expr *condition, kr_expr *first, kr_expr *second)
{
    return kr_conditional(parser->compiler, condition, first, second);
}

static kr_expr *convert(kr_parser *parser, kr_expr *expr, const kr_type *type, bool is_explicit)
{
    const kr_type *from = expr->type->element;
    const kr_type *to = type->element;
    if (from && to && to->record && to->record->is_packed && !kr_is_null(expr) &&
        kr_alignment_of(from) < kr_alignment_of(to)) {
        kr_refuse(parser->compiler, expr->place, "a packed struct that may not be aligned");
    }
    return (is_explicit ? kr_cast : kr_coerce)(parser->compiler, expr, type);
}

static kr_expr *evaluate(kr_parser *parser, kr_expr *expr, const char *what)
{
    kr_expr *value = kr_fold(parser->compiler, expr);
    if (!value) {
        kr_reject(parser->compiler, expr->place, "%s must be a constant integer", what);
    }
    return value;
}

/* A struct is parsed whole where it is met. */
static void complete(kr_parser *parser, const kr_type *type)
{
    (void)parser;
    (void)type;
}

const kr_grammar kr_opencl_grammar = {
    .find = find,
    .starts_type = kr_starts_opencl_type,
    .parse_named_type = kr_parse_opencl_type,
    .parse_declaration = parse_declaration,
    .define = define,
    .parse_named_value = kr_parse_opencl_value,
    .parse_member = kr_parse_opencl_member,
    .operate = kr_operate_as_opencl,
    .choose = choose,
    .convert = convert,
    .evaluate = evaluate,
    .complete = complete,
};
