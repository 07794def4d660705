/* Variables: a function's own, references, constants, and those in CUDA's kinds of memory. */
#include "lang/parse/cpp.h"

kr_entity *kr_declare_variable(kr_parser *parser, kr_symbol *symbol)
{
    kr_entity *entity = kr_declare_symbol(parser, symbol);
    if (symbol->type->reference) {
        entity->value = kr_expr_wrap(parser->compiler, KR_EXPR_DEREFERENCE, symbol->type->element,
                                     entity->value);
    }
    return entity;
}

static bool is_constant(const kr_type *type)
{
    return kr_cv_of(type) == KR_CONST;
}

/* The value that follows a declarator, as a `type`; NULL when none does. */
static kr_expr *parse_value(kr_parser *parser, const kr_type *type)
{
    if (kr_peek(parser, "(")) {
        return kr_parse_construction(parser, type);
    }
    return kr_accept(parser, "=") || kr_peek(parser, "{") ? kr_parse_initialiser(parser, type)
                                                          : NULL;
}

/* The same before it is converted, for `auto` and for a reference. */
static kr_expr *parse_sole_value(kr_parser *parser, const kr_declarator *declarator)
{
    if (kr_accept(parser, "=")) {
        return kr_parse_assignment(parser);
    }
    size_t count = 0;
    kr_expr **values =
        kr_is_among(parser->token->text, "( {") ? kr_parse_arguments(parser, &count) : NULL;
    if (count != 1) {
        kr_reject(parser->compiler, declarator->place, "'%s' needs one value", declarator->name);
    }
    return values[0];
}

static kr_stmt *finish_local(kr_parser *parser, kr_symbol *symbol, kr_expr *value)
{
    if (value && is_constant(symbol->type)) {
        symbol->value = kr_evaluate(parser, value);
        value = symbol->value && value->has_effects ? kr_expr_copy(parser->compiler, symbol->value)
                                                    : value;
    }
    return kr_define_variable(parser, symbol, value);
}

kr_stmt *kr_define_with(kr_parser *parser, const kr_declarator *declarator, kr_expr *value)
{
    const kr_type *type = kr_deduce_auto(parser, declarator->type, value);
    if (!type->reference) {
        kr_complete(parser, type);
    }
    bool may_be_lvalue = type->reference && kr_same_type(value->type, type->element);
    kr_expr *lvalue = may_be_lvalue ? kr_as_lvalue(parser, value) : NULL;
    value = kr_initial_value(parser, lvalue ? lvalue : value, type);
    if (type->reference && value->kind == KR_EXPR_ADDRESS && !kr_is_lvalue(value->operands[0])) {
        type = type->element; /* the reference is the only name of a temporary */
        value = value->operands[0];
        if (value->kind == KR_EXPR_CALL && value->function->cpp &&
            value->function->cpp->returns_copy) {
            kr_refuse(parser->compiler, value->place, "a reference to the result of '%s'",
                      value->function->name);
        }
    }
    kr_symbol *symbol = kr_symbol_new(parser->compiler, declarator->name, type, declarator->place);
    kr_declare_variable(parser, symbol);
    return finish_local(parser, symbol, value);
}

static kr_stmt *define_local(kr_parser *parser, const kr_specifiers *specifiers,
                             const kr_declarator *declarator)
{
    if (declarator->type->reference || kr_has_auto(parser, declarator->type)) {
        return kr_define_with(parser, declarator, parse_sole_value(parser, declarator));
    }
    kr_complete(parser, declarator->type);
    kr_symbol *symbol =
        kr_symbol_new(parser->compiler, declarator->name, declarator->type, declarator->place);
    symbol->alignment_bytes = specifiers->attributes.alignment_bytes;
    kr_entity *entity = kr_declare_variable(parser, symbol);
    kr_expr *value = parse_value(parser, symbol->type);
    if (value && symbol->type->kind == KR_ARRAY) {
        entity->type = entity->value->type = symbol->type = value->type;
    }
    return finish_local(parser, symbol,
                        value ? value
                              : kr_default_value(parser, symbol->type, false, symbol->place));
}

/* All extern __shared__ arrays are one piece of memory. */
static void declare_extern_shared(kr_parser *parser, const kr_specifiers *specifiers,
                                  const kr_declarator *declarator)
{
    kr_compiler *compiler = parser->compiler;
    bool is_array = declarator->type->kind == KR_ARRAY;
    const kr_type *element = is_array ? declarator->type->element : declarator->type;
    element = kr_qualified(compiler, element, KR_LOCAL);
    kr_symbol *symbol = parser->reading->cpp->extern_shared;
    if (!symbol) {
        const kr_type *type = kr_array_type(compiler, element, 0, declarator->place);
        symbol = kr_symbol_new(compiler, declarator->name, type, declarator->place);
        symbol->is_static = symbol->is_extern_shared = true;
        parser->reading->cpp->extern_shared = symbol;
    }
    uint64_t alignment_bytes =
        kr_max(specifiers->attributes.alignment_bytes, kr_alignment_of(element));
    symbol->alignment_bytes = (uint32_t)kr_max(symbol->alignment_bytes, alignment_bytes);
    kr_expr *value = kr_expr_symbol(compiler, symbol, declarator->place);
    if (!kr_equal_types(symbol->type->element, element)) {
        const kr_type *pointer = kr_pointer_type(compiler, element, declarator->place);
        value = kr_retyped(parser, kr_cast(compiler, value, pointer), pointer);
    }
    kr_declare(parser, (kr_entity){.name = declarator->name,
                                   .place = declarator->place,
                                   .type = declarator->type,
                                   .value = is_array ? value : kr_dereference(compiler, value),
                                   .symbol = symbol});
}

static const char *full_name_of(const kr_parser *parser, const char *name)
{
    const kr_scope *scope = parser->scope;
    return scope->kind == KR_SCOPE_NAMESPACE && scope->parent
               ? kr_arena_format(&parser->compiler->arena, "%s::%s", scope->name, name)
               : name;
}

/* A heading lists every variable that a host could fill. */
static bool is_filled(const kr_parser *parser, const char *name)
{
    const kr_source *source = parser->unit->source;
    bool is_named = parser->reading->wants_heading;
    for (size_t i = 0; i < source->filled_variable_count; i++) {
        is_named |= kr_is_among(
            source->filled_variables[i],
            kr_arena_format(&parser->compiler->arena, "%s %s", name, full_name_of(parser, name)));
    }
    return is_named;
}

/* Gives the symbol its memory. One whose value can never change is a plain constant. */
static void place_static(kr_parser *parser, kr_symbol *symbol, unsigned space)
{
    kr_compiler *compiler = parser->compiler;
    bool is_fixed = symbol->value && (is_constant(symbol->type) ||
                                      (space == KR_CONSTANT && !is_filled(parser, symbol->name)));
    if (space == KR_LOCAL && symbol->value) {
        kr_reject(compiler, symbol->place, "a __shared__ variable cannot have an initialiser");
    }
    if (space != KR_LOCAL && !is_fixed && parser->scope->kind != KR_SCOPE_NAMESPACE) {
        kr_refuse(compiler, symbol->place, "the static variable '%s', which is no constant,",
                  symbol->name);
    }
    if (!space && !is_fixed) {
        kr_reject(compiler, symbol->place,
                  "'%s' is a variable of the host, which a kernel cannot use", symbol->name);
    }
    symbol->is_static = true;
    symbol->is_module_variable = space != KR_LOCAL && !is_fixed;
    space = is_fixed || space == KR_CONSTANT ? KR_CONSTANT | KR_CONST : space;
    symbol->type = kr_qualified(compiler, symbol->type, space);
    if (symbol->is_module_variable) {
        kr_cpp_state *state = parser->reading->cpp;
        symbol->name = full_name_of(parser, symbol->name);
        KR_APPEND(compiler, kr_symbol *, state->variables, state->variable_count, symbol);
    } else if (parser->scope->owner && parser->scope->owner->type->record->name) {
        symbol->name = kr_arena_format(&compiler->arena, "%s_%s",
                                       parser->scope->owner->type->record->name, symbol->name);
    }
}

static void declare_static(kr_parser *parser, const kr_specifiers *specifiers,
                           const kr_declarator *declarator)
{
    kr_compiler *compiler = parser->compiler;
    const kr_type *type = declarator->type;
    if (type->reference) {
        kr_refuse(compiler, declarator->place, "a reference outside a function");
    }
    kr_expr *value = NULL;
    if (kr_has_auto(parser, type)) {
        value = parse_sole_value(parser, declarator);
        type = kr_deduce_auto(parser, type, value);
        value = kr_initial_value(parser, value, type);
    } else {
        kr_complete(parser, type);
        value = parse_value(parser, type);
        type = value && type->kind == KR_ARRAY ? value->type : type;
    }
    bool is_made =
        !value && specifiers->space != KR_LOCAL && (specifiers->space || is_constant(type));
    if (is_made && !parser->scope->owner && kr_class_of(kr_innermost(type))) {
        value = kr_default_value(parser, type, !specifiers->space, declarator->place);
    }
    if (!kr_is_complete(type)) {
        kr_reject(compiler, declarator->place, "'%s' has an incomplete type", declarator->name);
    }
    kr_symbol *symbol = kr_symbol_new(compiler, declarator->name, type, declarator->place);
    symbol->alignment_bytes = specifiers->attributes.alignment_bytes;
    if (value && (specifiers->space || is_constant(type))) {
        if (kr_holds_address(type) && !kr_is_null(value)) {
            kr_refuse(compiler, declarator->place, "a pointer in the initialiser of '%s'",
                      declarator->name);
        }
        const char *what = kr_arena_format(&compiler->arena, "the value of '%s'", symbol->name);
        symbol->value = kr_require_constant(parser, value, what);
    }
    place_static(parser, symbol, specifiers->space);

    /* C++ does not know that __constant__ memory is const. */
    value = kr_expr_symbol(compiler, symbol, symbol->place);
    value->type = kr_qualified(compiler, type, symbol->type->qualifiers & ~(unsigned)KR_CONST);
    kr_declare(parser, (kr_entity){.name = declarator->name,
                                   .place = symbol->place,
                                   .type = type,
                                   .value = value,
                                   .symbol = symbol});
}

static void declare_member(kr_parser *parser, const kr_specifiers *specifiers,
                           const kr_declarator *declarator)
{
    kr_class *owner = parser->scope->owner;
    if (kr_peek(parser, ":")) {
        kr_add_bit_field(parser, owner, declarator);
        return;
    }
    kr_add_field(parser, owner, declarator, specifiers->attributes.alignment_bytes);
    if (kr_accept(parser, "=") || kr_peek(parser, "{")) {
        kr_map_set(parser->compiler, &owner->initialisers, declarator->name, (void *)parser->token);
        owner->needs_construction = true;
        owner->is_plain = false;
        const kr_tokens *all = &parser->unit->tokens;
        parser->token = kr_skip_item(parser, parser->token, all->items + all->count);
    }
}

/* A file is compiled alone, so a variable of the device that it only declares is its own. */
static bool is_defined_elsewhere(const kr_parser *parser, const kr_specifiers *specifiers,
                                 const char *name)
{
    const kr_mention *mention = kr_map_get(&parser->unit->mentions, name);
    bool is_own = specifiers->space && parser->scope->kind == KR_SCOPE_NAMESPACE && mention &&
                  !mention->earlier;
    return specifiers->is_extern && !is_own && !kr_is_among(parser->token->text, "= {");
}

kr_stmt *kr_define_cpp(kr_parser *parser, const kr_specifiers *specifiers,
                       const kr_declarator *declarator)
{
    kr_declarator own = *declarator;
    own.type = kr_qualified(parser->compiler, own.type, specifiers->is_constexpr ? KR_CONST : 0);
    bool is_prototype = kr_peek(parser, "(") && (kr_token_is(parser->token + 1, ")") ||
                                                 kr_starts_cpp_type(parser, parser->token + 1));
    if (is_prototype) {
        parser->token = kr_skip_brackets(parser->compiler, parser->token);
    } else if (specifiers->is_extern && specifiers->space == KR_LOCAL) {
        kr_complete(parser, own.type);
        declare_extern_shared(parser, specifiers, &own);
    } else if (parser->scope->owner && !specifiers->is_static) {
        declare_member(parser, specifiers, &own);
    } else if (is_defined_elsewhere(parser, specifiers, own.name)) {
        return NULL;
    } else if (parser->scope->kind != KR_SCOPE_BLOCK || specifiers->is_static ||
               specifiers->space) {
        declare_static(parser, specifiers, &own);
    } else {
        kr_stmt *stmt = define_local(parser, specifiers, &own);
        if (specifiers->is_constexpr && stmt->value && !stmt->symbol->value &&
            !kr_holds_address(stmt->symbol->type)) {
            kr_require_constant(parser, stmt->value, "a constexpr variable"); /* says why not */
        }
        return stmt;
    }
    return NULL;
}
