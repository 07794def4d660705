/* The parser's footing: tokens, scopes, and parsing the file's declarations on demand. */
#include "lang/parse/parser.h"

kr_place kr_here(const kr_parser *parser)
{
    return parser->instance ? parser->instance->place : parser->token->place;
}

bool kr_peek(const kr_parser *parser, const char *text)
{
    return kr_token_is(parser->token, text);
}

bool kr_accept(kr_parser *parser, const char *text)
{
    bool found = kr_peek(parser, text);
    parser->token += found;
    return found;
}

void kr_expected(const kr_parser *parser, const char *what)
{
    if (parser->token->kind == KR_TOKEN_END) {
        kr_reject(parser->compiler, kr_here(parser), "expected %s before the file's end", what);
    }
    kr_reject(parser->compiler, kr_here(parser), "expected %s before '%.80s'", what,
              parser->token->text);
}

void kr_expect(kr_parser *parser, const char *text)
{
    if (!kr_accept(parser, text)) {
        kr_expected(parser, kr_arena_format(&parser->compiler->arena, "'%s'", text));
    }
}

const char *kr_expect_name(kr_parser *parser)
{
    if (parser->token->kind != KR_TOKEN_NAME || kr_is_keyword(parser, parser->token->text)) {
        kr_expected(parser, "a name");
    }
    return parser->token++->text;
}

void kr_enter_scope(kr_parser *parser)
{
    parser->scope++;
}

void kr_leave_scope(kr_parser *parser)
{
    for (; parser->latest && parser->latest->scope == parser->scope;
         parser->latest = parser->latest->previous) {
        kr_map_set(parser->compiler, &parser->locals, parser->latest->name, parser->latest->hidden);
    }
    parser->scope--;
}

kr_symbol *kr_look_up_here(kr_parser *parser, const char *name)
{
    if (parser->scope == 0) {
        return kr_map_get(&parser->globals, name);
    }
    const kr_declared *local = kr_map_get(&parser->locals, name);
    return local && local->scope == parser->scope ? local->symbol : NULL;
}

void kr_declare(kr_parser *parser, const char *name, kr_symbol *symbol)
{
    const kr_symbol *earlier = kr_look_up_here(parser, name);
    if (earlier && !(earlier->kind == KR_SYMBOL_TYPEDEF && symbol->kind == KR_SYMBOL_TYPEDEF &&
                     kr_same_type(earlier->type, symbol->type))) {
        kr_reject(parser->compiler, symbol->place, "'%s' is declared twice", name);
    }
    if (parser->scope == 0) {
        kr_map_set(parser->compiler, &parser->globals, name, symbol);
        return;
    }
    kr_declared *declared = KR_NEW(parser->compiler, kr_declared);
    *declared = (kr_declared){kr_map_get(&parser->locals, name), parser->latest, name, symbol,
                              parser->scope};
    symbol->shadows = declared->hidden != NULL;
    parser->latest = declared;
    kr_map_set(parser->compiler, &parser->locals, name, declared);
}

/* Parses a declaration of the file, in the middle of whatever named it. */
static void parse_at_file_scope(kr_parser *parser, size_t declaration)
{
    const kr_token *token = parser->token;
    unsigned scope = parser->scope;
    kr_descend(parser->compiler, kr_here(parser));
    parser->is_parsed[declaration] = true;
    parser->token = &parser->unit->tokens.items[parser->unit->declarations[declaration].first];
    parser->scope = 0;
    kr_parse_declaration(parser);
    parser->token = token;
    parser->scope = scope;
    kr_ascend(parser->compiler);
}

void kr_parse_mentions(kr_parser *parser, const char *name)
{
    for (const kr_mention *mention = kr_map_get(&parser->unit->mentions, name); mention;
         mention = mention->earlier) {
        if (!parser->is_parsed[mention->declaration] &&
            !parser->unit->declarations[mention->declaration].is_host_function) {
            parse_at_file_scope(parser, mention->declaration);
        }
    }
}

kr_symbol *kr_look_up(kr_parser *parser, const char *name)
{
    const kr_declared *local = parser->scope > 0 ? kr_map_get(&parser->locals, name) : NULL;
    if (local) {
        return local->symbol;
    }
    if (!kr_map_get(&parser->globals, name)) {
        kr_parse_mentions(parser, name);
    }
    return kr_map_get(&parser->globals, name);
}

static kr_function *parse_signature(kr_parser *parser, const char *name)
{
    parser->token = parser->unit->tokens.items;
    parser->is_parsed =
        kr_arena_allocate(&parser->compiler->arena, parser->unit->declaration_count, sizeof(bool));
    const kr_symbol *symbol = kr_look_up(parser, name);
    if (!symbol || !symbol->function || !symbol->function->is_defined) {
        kr_reject(parser->compiler, symbol ? symbol->place : kr_here(parser),
                  "'%s' is not a function", name);
    }
    return symbol->function;
}

static kr_function *parse_function(kr_parser *parser, const char *name)
{
    kr_function *function = parse_signature(parser, name);
    for (size_t i = 0; parser->is_cuda && i < function->parameter_count; i++) {
        kr_symbol *parameter = function->parameters[i];
        const kr_type *type = parameter->type;
        if (type->kind == KR_POINTER) {
            kr_compiler *compiler = parser->compiler;
            parameter->type = kr_qualified(
                compiler,
                kr_pointer_type(compiler, kr_qualified(compiler, type->element, KR_GLOBAL),
                                parameter->place),
                type->qualifiers);
        }
    }
    /* Each body may add more to the list. */
    for (size_t i = 0; i < parser->body_count; i++) {
        parser->token = parser->bodies[i].body;
        kr_parse_body(parser, parser->bodies[i].function);
    }
    return function;
}

kr_function *kr_parse_kernel(kr_unit *unit, const char *name)
{
    return parse_function(&(kr_parser){.compiler = unit->compiler,
                                       .unit = unit,
                                       .is_cuda = unit->language == KR_LANGUAGE_CUDA},
                          name);
}

kr_heading kr_parse_heading(kr_unit *unit, const char *name)
{
    kr_parser parser = {
        .compiler = unit->compiler, .unit = unit, .is_cuda = unit->language == KR_LANGUAGE_CUDA};
    kr_heading heading = {.kernel = parse_signature(&parser, name)};
    const bool *is_reached =
        parser.is_cuda ? kr_unit_reach(unit, (const char *[]){name, NULL}) : NULL;
    for (size_t i = 0; is_reached && i < unit->declaration_count; i++) {
        const kr_declaration *declaration = &unit->declarations[i];
        if (is_reached[i] && declaration->is_module_variable && !parser.is_parsed[i]) {
            parse_at_file_scope(&parser, i);
        }
        for (size_t k = declaration->first; is_reached[i] && k < declaration->end; k++) {
            const kr_token *token = &unit->tokens.items[k];
            kr_symbol *symbol =
                declaration->is_module_variable ? kr_map_get(&parser.globals, token->text) : NULL;
            if (symbol && symbol->is_module_variable && !symbol->visit++) {
                KR_APPEND(unit->compiler, kr_symbol *, heading.variables, heading.variable_count,
                          symbol);
            }
            heading.uses_extern_shared |=
                kr_token_is(token, "extern") && kr_token_is(token + 1, "__shared__");
        }
    }
    return heading;
}

kr_function *kr_parse_generic(kr_unit *unit, const char *name, const kr_instance *instance)
{
    if (!kr_map_get(&unit->mentions, name)) {
        return NULL;
    }
    kr_compiler *compiler = unit->compiler;
    kr_parser parser = {.compiler = compiler, .unit = unit, .instance = instance};
    for (size_t i = 0; i < instance->binding_count; i++) {
        const kr_binding *binding = &instance->bindings[i];
        kr_symbol *symbol = kr_symbol_new(compiler, binding->name, binding->type, instance->place);
        symbol->kind = binding->value ? KR_SYMBOL_ENUMERATOR : KR_SYMBOL_TYPEDEF;
        symbol->value = binding->value;
        kr_declare(&parser, binding->name, symbol);
    }
    kr_function *first = parse_function(&parser, name);
    for (size_t i = 0; i < parser.body_count; i++) {
        kr_function *function = parser.bodies[i].function;
        function->name =
            kr_arena_format(&compiler->arena, "%s_%s", function->name, instance->suffix);
        function->is_generated = true;
    }
    return first;
}
