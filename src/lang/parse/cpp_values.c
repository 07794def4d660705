/* What names and keywords stand for in an expression, and members. */
#include "lang/parse/cpp.h"

typedef struct {
    kr_expr expr;
    kr_parser parser; /* at the brace */
} braced_list;

bool kr_is_braced(const kr_expr *expr)
{
    return expr->kind == KR_EXPR_LIST && expr->type->kind == KR_VOID;
}

static kr_expr *skip_braced(kr_parser *parser)
{
    braced_list *list = KR_NEW(parser->compiler, braced_list);
    *list = (braced_list){
        {.kind = KR_EXPR_LIST, .type = kr_scalar_type(KR_VOID), .place = kr_here(parser)}, *parser};
    parser->token = kr_skip_brackets(parser->compiler, parser->token);
    return &list->expr;
}

kr_expr *kr_read_braced(const kr_expr *braced, const kr_type *type)
{
    kr_parser there = ((const braced_list *)braced)->parser;
    there.in_angles = false;
    return kr_parse_initialiser(&there, type);
}

kr_expr *kr_object_at_hand(kr_parser *parser, const kr_class *owner)
{
    kr_compiler *compiler = parser->compiler;
    kr_expr *object = parser->self ? kr_expr_copy(compiler, parser->self) : NULL;
    if (object && kr_class_of(object->type)->is_closure && kr_class_of(object->type) != owner) {
        object = kr_member_named(compiler, object, KR_CAPTURED_OBJECT);
        object = object ? kr_referent(parser, object) : NULL;
    }
    return object && (!owner || kr_distance_to_base(parser, object->type, owner->type) >= 0)
               ? object
               : NULL;
}

static kr_expr *field_of(kr_parser *parser, kr_expr *object, const kr_entity *field)
{
    kr_complete(parser, object->type);
    object = kr_base_of(parser, object, field->home->owner);
    return kr_referent(parser, kr_member_named(parser->compiler, object, field->name));
}

kr_expr *kr_named_value(kr_parser *parser, const kr_entity *entity, kr_place place)
{
    kr_compiler *compiler = parser->compiler;
    const kr_symbol *symbol = entity->symbol;
    kr_expr *value = entity->value;
    if (entity->kind == KR_NAMES_FIELD) {
        kr_expr *object = kr_object_at_hand(parser, entity->home->owner);
        if (!object && !parser->is_unevaluated) {
            kr_reject(compiler, place, "the member '%s' needs an object", entity->name);
        }
        value = object ? field_of(parser, object, entity)
                       : kr_referent(parser, kr_expr_symbol(compiler,
                                                            kr_symbol_new(compiler, entity->name,
                                                                          entity->type, place),
                                                            place));
    } else if (symbol && !symbol->is_static && entity->home->function != parser->function &&
               !parser->is_unevaluated) {
        if (!symbol->value || value->kind != KR_EXPR_SYMBOL) {
            kr_reject(compiler, place, "'%s' belongs to another function", entity->name);
        }
        value = symbol->value;
    }
    value = kr_expr_copy(compiler, value);
    value->place = place;
    if (kr_class_of(value->type)) {
        kr_open_class(parser, kr_class_of(value->type));
    }
    return value;
}

static kr_expr *parse_cast(kr_parser *parser)
{
    const char *word = parser->token++->text;
    kr_expect(parser, "<");
    const kr_type *type = kr_parse_type_name(parser);
    kr_close_angle(parser);
    kr_expect(parser, "(");
    kr_expr *value = kr_parse_expression(parser);
    kr_expect(parser, ")");
    if (kr_same(word, "reinterpret_cast")) {
        return kr_reinterpret(parser, value, type);
    }
    bool makes_temporary =
        type->reference && !type->element->record && !kr_same_type(type->element, value->type);
    return makes_temporary ? kr_initial_value(parser, value, type->element)
                           : kr_convert_as_cpp(parser, value, type, true);
}

/* T(a, b) and T{a, b}. With one value in brackets it is a cast. */
static kr_expr *parse_typed_value(kr_parser *parser, const kr_type *type)
{
    if (!kr_is_among(parser->token->text, "( {")) {
        kr_expected(parser, "'(' after a type,");
    }
    return kr_referent(parser, kr_parse_construction(parser, type));
}

static kr_expr *parse_this(kr_parser *parser)
{
    kr_expr *object = kr_object_at_hand(parser, NULL);
    if (!object) {
        kr_reject(parser->compiler, kr_here(parser), "there is no 'this' here");
    }
    parser->token++;
    return kr_pointer_to(parser, object);
}

static kr_expr *parse_keyword(kr_parser *parser)
{
    kr_compiler *compiler = parser->compiler;
    kr_place place = kr_here(parser);
    const char *word = parser->token->text;
    if (kr_is_among(word, "asm __asm __asm__")) {
        kr_refuse(compiler, place, "inline PTX (%s)", word);
    }
    if (kr_is_among(word, "new delete throw try typeid dynamic_cast")) {
        kr_refuse(compiler, place, "'%s'", word);
    }
    if (kr_is_among(word, "static_cast const_cast reinterpret_cast")) {
        return parse_cast(parser);
    }
    if (kr_same(word, "this")) {
        return parse_this(parser);
    }
    if (kr_is_type_word(parser, word)) {
        return parse_typed_value(parser, kr_parse_specifiers(parser).type);
    }
    if (!kr_is_among(word, "true false nullptr")) {
        kr_expected(parser, "a value");
    }
    parser->token++;
    const kr_type *type = word[0] == 'n' ? kr_pointer_type(compiler, kr_scalar_type(KR_VOID), place)
                                         : kr_scalar_type(KR_BOOL);
    return kr_expr_integer(compiler, type, word[0] == 't', place);
}

static kr_expr *name_of_function(kr_parser *parser, kr_place place)
{
    const char *name = parser->function->cpp->overload->shape.name;
    const kr_token tokens[] = {
        {.text = kr_quote(parser->compiler, name), .place = place, .kind = KR_TOKEN_STRING},
        {.text = "", .place = place, .kind = KR_TOKEN_END}};
    kr_parser there = kr_parser_at(parser, tokens, parser->scope);
    return kr_parse_primary(&there);
}

static kr_expr *parse_library_value(kr_parser *parser, const kr_name *name)
{
    kr_compiler *compiler = parser->compiler;
    if (parser->function && parser->function->cpp &&
        kr_is_among(name->text, "__func__ __FUNCTION__")) {
        return name_of_function(parser, name->place);
    }
    kr_expr *whole = kr_cuda_value(compiler, name->text, NULL, name->place);
    if (whole && whole->type->record && kr_accept(parser, ".")) {
        return kr_cuda_value(compiler, name->text, kr_expect_name(parser), name->place);
    }
    if (!whole && !kr_is_among(parser->token->text, "( < <<<") &&
        !kr_cuda_has_function(name->text)) {
        kr_stop_at_unknown(parser, name, "is not declared");
    }
    return whole ? whole : kr_parse_call(parser, name, NULL);
}

kr_expr *kr_parse_cpp_value(kr_parser *parser)
{
    const char *word = parser->token->text;
    if (kr_is_among(word, "[ {")) {
        return word[0] == '[' ? kr_parse_lambda(parser) : skip_braced(parser);
    }
    if (kr_is_keyword(parser, word) && !kr_is_among(word, "typename decltype operator")) {
        return parse_keyword(parser);
    }
    kr_name name = kr_parse_name(parser, NULL);
    if (!name.entity) {
        return parse_library_value(parser, &name);
    }
    switch (name.entity->kind) {
    case KR_NAMES_TYPE:
        return parse_typed_value(parser, name.entity->type);
    case KR_NAMES_OVERLOADS:
        return kr_is_among(parser->token->text, "( <<<") ? kr_parse_call(parser, &name, NULL)
                                                         : kr_proxy_for(parser, &name);
    case KR_NAMES_TEMPLATE:
        if (parser->in_angles && kr_is_among(parser->token->text, ", > >>")) {
            return kr_proxy_for(parser, &name);
        }
        kr_refuse(parser->compiler, name.place, "the template '%s' without its arguments",
                  name.text);
    default:
        return kr_named_value(parser, name.entity, name.place);
    }
}

/* Of a vector, or of one of the library's structs. NULL when it has none of that name. */
static kr_expr *component_of(kr_compiler *compiler, kr_expr *base, const char *name)
{
    const char *letter = name[1] ? NULL : memchr("xyzw", name[0], base->type->width);
    if (letter && kr_is_vector(base->type)) {
        uint8_t lane = (uint8_t)strcspn("xyzw", name);
        return kr_swizzle(compiler, base, &lane, 1);
    }
    return kr_member_named(compiler, base, name);
}

kr_expr *kr_parse_cpp_member(kr_parser *parser, kr_expr *base)
{
    kr_compiler *compiler = parser->compiler;
    kr_class *owner = kr_class_of(base->type);
    kr_complete(parser, base->type);
    kr_name name = {.place = kr_here(parser)};
    kr_expr *member = NULL;
    if (owner) {
        name = kr_parse_name(parser, owner);
    } else {
        name.text = kr_expect_name(parser);
        member = component_of(compiler, base, name.text);
    }
    const kr_entity *entity = name.entity;
    if (entity && entity->kind == KR_NAMES_OVERLOADS) {
        return kr_parse_call(parser, &name, base);
    }
    if (entity && entity->kind == KR_NAMES_FIELD &&
        kr_distance_to_base(parser, base->type, entity->home->owner->type) >= 0) {
        member = field_of(parser, base, entity);
    } else if (entity && entity->kind == KR_NAMES_VALUE) {
        member = kr_named_value(parser, entity, name.place);
        member = base->has_effects ? kr_binary(compiler, ",", base, member) : member;
    }
    if (!member) {
        kr_reject(compiler, name.place, "'%s' has no member '%s'",
                  kr_type_name(compiler, base->type), name.text);
    }
    return member;
}
