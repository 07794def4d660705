/* Telling C++'s declarations apart, `using` and static_assert, and the grammar. */
#include "lang/parse/cpp.h"

void kr_declare_failure(kr_parser *parser, const char *name, const kr_failure *failure)
{
    if (!kr_map_get(&parser->scope->entities, name)) {
        kr_declare(parser, (kr_entity){.kind = KR_NAMES_FAILURE, .name = name, .failure = failure});
    }
}

/* Reads a namespace's name. NULL for one that the source does not have. */
static kr_scope *parse_namespace(kr_parser *parser)
{
    const kr_token *first = parser->token;
    while (parser->token->kind == KR_TOKEN_NAME || kr_peek(parser, "::")) {
        parser->token++;
    }
    kr_scope *space = kr_find_namespace(parser, first, parser->token);
    if (!space && !kr_token_is(parser->token - 1, "std")) {
        parser->reading->cpp->foreign_space = parser->token[-1].text;
    }
    kr_expect(parser, ";");
    return space;
}

static void parse_namespace_alias(kr_parser *parser)
{
    kr_entity alias = {.kind = KR_NAMES_NAMESPACE, .place = kr_here(parser)};
    alias.name = kr_arena_format(&parser->compiler->arena, "namespace %s", kr_expect_name(parser));
    kr_expect(parser, "=");
    const char *foreign = parser->reading->cpp->foreign_space;
    alias.space = parse_namespace(parser);
    parser->reading->cpp->foreign_space = foreign;
    if (alias.space && !kr_map_get(&parser->scope->entities, alias.name)) {
        kr_declare(parser, alias);
    }
}

/* `using a::b` gives the scope at hand what a has. */
static void parse_borrowing(kr_parser *parser)
{
    kr_name name = kr_parse_name(parser, NULL);
    kr_entity *here = kr_map_get(&parser->scope->entities, name.text);
    const kr_class *source = name.qualifier ? name.qualifier->owner : NULL;
    if (source && parser->scope->owner && source->name && kr_same(source->name, name.text)) {
        kr_refuse(parser->compiler, name.place, "inherited constructors");
    }
    if (!name.entity && !kr_cuda_has_function(name.text)) {
        kr_stop_at_unknown(parser, &name, "is not declared");
    }
    if (name.entity && name.entity->kind == KR_NAMES_OVERLOADS) {
        here = here ? here
                    : kr_declare(parser, (kr_entity){.kind = KR_NAMES_OVERLOADS,
                                                     .name = name.text,
                                                     .place = name.place});
        for (size_t i = 0; here != name.entity && i < name.entity->overload_count; i++) {
            KR_APPEND(parser->compiler, kr_overload *, here->overloads, here->overload_count,
                      name.entity->overloads[i]);
        }
    } else if (name.entity && !here) {
        kr_map_set(parser->compiler, &parser->scope->entities, name.text, name.entity);
    }
}

static void parse_using(kr_parser *parser)
{
    kr_scope *scope = parser->scope;
    if (kr_accept(parser, "namespace")) {
        kr_scope *space = parse_namespace(parser);
        if (space) {
            KR_APPEND(parser->compiler, kr_scope *, scope->used, scope->used_count, space);
        }
        return;
    }
    if (parser->token->kind == KR_TOKEN_NAME && kr_token_is(parser->token + 1, "=")) {
        kr_declarator alias = {.place = kr_here(parser)};
        alias.name = kr_expect_name(parser);
        parser->token++;
        alias.type = kr_parse_type_name(parser);
        kr_declare_typedef(parser, &alias, &(kr_attributes){0});
    } else {
        parse_borrowing(parser);
    }
    kr_expect(parser, ";");
}

static void evaluate_assertion(kr_parser *parser, void *holds)
{
    kr_expr *condition = kr_condition(parser, kr_parse_conditional(parser));
    *(bool *)holds = kr_require_constant(parser, condition, "an assertion")->integer;
}

/* One that leans on what no port can say is passed over: it adds nothing to the kernel. */
static void parse_assertion(kr_parser *parser)
{
    kr_place place = parser->token[-1].place;
    kr_expect(parser, "(");
    const kr_token *end = kr_skip_brackets(parser->compiler, parser->token - 1);
    bool holds = true;
    const kr_failure *failure = kr_try(parser, evaluate_assertion, &holds);
    if (failure && failure->status != KR_UNSUPPORTED) {
        kr_raise(parser, failure);
    }
    if (!holds) {
        bool has_message = kr_accept(parser, ",");
        kr_reject(parser->compiler, place, "this static_assert fails%s%s", has_message ? ": " : "",
                  has_message ? parser->token->text : "");
    }
    parser->token = end;
    kr_expect(parser, ";");
}

/* The members of an unnamed union are the block's own names. */
static kr_stmt *define_unnamed_union(kr_parser *parser, const kr_type *type)
{
    kr_compiler *compiler = parser->compiler;
    kr_complete(parser, type);
    kr_symbol *symbol = kr_symbol_new(compiler, "unnamed", type, kr_here(parser));
    symbol->shadows = true;
    for (size_t i = 0; i < type->record->member_count; i++) {
        const kr_member *member = &type->record->members[i];
        kr_expr *whole = kr_expr_symbol(compiler, symbol, symbol->place);
        kr_declare(parser, (kr_entity){.name = member->name,
                                       .place = symbol->place,
                                       .type = member->type,
                                       .value = kr_select_member(compiler, whole, member),
                                       .symbol = symbol});
    }
    return kr_define_variable(parser, symbol, NULL);
}

/* auto [a, b] = pair; */
static kr_stmt *define_parts(kr_parser *parser, const kr_type *type)
{
    kr_compiler *compiler = parser->compiler;
    kr_declarator declarator = {.type = kr_parse_pointers(parser, type, &(kr_attributes){0}),
                                .place = kr_here(parser)};
    const kr_token *names = parser->token + 1;
    parser->token = kr_skip_brackets(compiler, parser->token);
    size_t count = (size_t)(parser->token - names) / 2;
    kr_expect(parser, "=");
    declarator.name = kr_arena_format(&compiler->arena, "parts of %s", names->text);
    kr_stmt *stmt = kr_define_with(parser, &declarator, kr_parse_assignment(parser));
    stmt->symbol->name = "parts";
    stmt->symbol->shadows = true;
    kr_expr *whole = kr_look_up(parser, declarator.name)->value;
    if (whole->type->kind == KR_POINTER || count < 2 || count != kr_part_count(whole->type)) {
        kr_refuse(compiler, declarator.place, "this structured binding");
    }
    for (size_t i = 0; i < count; i++) {
        kr_expr *part = kr_referent(parser, kr_select_part(compiler, whole, i));
        kr_declare(parser, (kr_entity){.name = names[2 * i].text,
                                       .place = declarator.place,
                                       .type = part->type,
                                       .value = part,
                                       .symbol = stmt->symbol});
    }
    kr_expect(parser, ";");
    return stmt;
}

static kr_stmt *parse_simple_declaration(kr_parser *parser)
{
    kr_specifiers specifiers = kr_parse_specifiers(parser);
    if (parser->function && kr_has_auto(parser, specifiers.type) &&
        kr_token_is(parser->token + kr_is_among(parser->token->text, "& &&"), "[")) {
        return define_parts(parser, specifiers.type);
    }
    const kr_record *record = specifiers.type->record;
    bool is_unnamed = record && !record->name && kr_peek(parser, ";");
    if (is_unnamed && parser->scope->owner) {
        kr_add_field(parser, parser->scope->owner,
                     &(kr_declarator){.type = specifiers.type, .place = record->place}, 0);
    } else if (is_unnamed && (specifiers.space || !parser->function)) {
        kr_refuse(parser->compiler, record->place, "a union with no name, in static memory,");
    }
    kr_stmt *list = is_unnamed && !parser->scope->owner
                        ? define_unnamed_union(parser, specifiers.type)
                        : kr_parse_declarators(parser, &specifiers);
    kr_expect(parser, ";");
    return list;
}

/* Functions and templates are only noted here. Tells whether it was one. */
static bool note_declaration(kr_parser *parser)
{
    kr_shape shape = kr_scan_shape(parser);
    if (shape.parameters) {
        kr_add_overload(parser, &shape, shape.name);
    } else if (shape.first != shape.start && !shape.is_friend) {
        kr_declare_template(parser, &shape);
    } else if (!shape.is_friend) {
        return false;
    }
    parser->token = shape.end;
    return true;
}

kr_stmt *kr_parse_cpp_declaration(kr_parser *parser)
{
    if (kr_accept(parser, "using")) {
        parse_using(parser);
    } else if (kr_accept(parser, "namespace")) {
        parse_namespace_alias(parser);
    } else if (kr_accept(parser, "static_assert")) {
        parse_assertion(parser);
    } else if (parser->scope->kind == KR_SCOPE_BLOCK || !note_declaration(parser)) {
        return parse_simple_declaration(parser);
    }
    return NULL;
}

const kr_grammar kr_cpp_grammar = {
    .is_cpp = true,
    .find = kr_find,
    .starts_type = kr_starts_cpp_type,
    .parse_named_type = kr_parse_cpp_type,
    .parse_declaration = kr_parse_cpp_declaration,
    .define = kr_define_cpp,
    .parse_named_value = kr_parse_cpp_value,
    .parse_member = kr_parse_cpp_member,
    .operate = kr_operate_as_cpp,
    .choose = kr_choose_as_cpp,
    .convert = kr_convert_as_cpp,
    .evaluate = kr_require_constant,
    .complete = kr_complete,
};
