/* Classes. One is opened, and its members read, when something first needs them or its layout. */
#include <limits.h>

#include "lang/parse/cpp.h"

kr_class *kr_class_new(kr_parser *parser, const char *name, bool is_union, kr_place place)
{
    kr_class *owner = KR_NEW(parser->compiler, kr_class);
    *owner = (kr_class){
        .type = kr_record_type_new(parser->compiler, name, is_union, place),
        .name = name,
        .scope = kr_scope_new(parser, KR_SCOPE_CLASS, parser->scope),
        .template_depth = parser->template_depth,
        .is_plain = true,
    };
    owner->type->record->cpp = owner;
    owner->scope->owner = owner;
    return owner;
}

/* Declares the tag, and the plain name too where nothing else has it. */
static kr_class *declare_class(kr_parser *parser, const char *name, bool is_union, kr_place place)
{
    const char *key = kr_tag_key(parser->compiler, name);
    const kr_entity *known = kr_map_get(&parser->scope->entities, key);
    if (known && known->kind == KR_NAMES_TYPE) {
        return kr_class_of(known->type);
    }
    kr_class *owner = kr_class_new(parser, name, is_union, place);
    kr_declare_type(parser, key, owner->type, place);
    if (!kr_map_get(&parser->scope->entities, name)) {
        kr_declare_type(parser, name, owner->type, place);
    }
    return owner;
}

/* `struct A` where A is not being declared. */
static const kr_type *parse_tag(kr_parser *parser, bool is_union)
{
    if (kr_peek(parser, "::") || kr_is_among(parser->token[1].text, ":: <")) {
        return kr_parse_cpp_type(parser);
    }
    kr_place place = kr_here(parser);
    const char *name = kr_expect_name(parser);
    const kr_entity *known = kr_look_up(parser, kr_tag_key(parser->compiler, name));
    known = known ? known : kr_look_up(parser, name);
    if (known && known->kind == KR_NAMES_FAILURE) {
        kr_raise(parser, known->failure);
    }
    if (known && known->kind == KR_NAMES_TYPE) {
        return known->type;
    }
    const kr_type *type = kr_cuda_type(parser->compiler, name, place);
    return type ? type : declare_class(parser, name, is_union, place)->type;
}

/* Reads from the bases or the brace on, but leaves the members for later. */
static void note_definition(kr_parser *parser, kr_class *owner, kr_attributes *attributes)
{
    kr_accept(parser, "final");
    const kr_token *definition = parser->token;
    while (!kr_peek(parser, "{")) {
        if (parser->token->kind == KR_TOKEN_END || kr_peek(parser, ";")) {
            kr_expected(parser, "'{'");
        }
        parser->token++;
    }
    parser->token = kr_skip_brackets(parser->compiler, parser->token);
    kr_parse_attributes(parser, attributes);
    owner->definition = definition;
    owner->alignment_bytes = attributes->alignment_bytes;
}

const kr_type *kr_parse_class(kr_parser *parser)
{
    bool is_union = kr_token_is(parser->token++, "union");
    kr_attributes attributes = {0};
    kr_parse_attributes(parser, &attributes);
    kr_place place = kr_here(parser);
    const kr_token *last = parser->token;
    while (last->kind == KR_TOKEN_NAME && kr_token_is(last + 1, "::")) {
        last += 2;
    }
    if (last->kind == KR_TOKEN_NAME && kr_is_among(last[1].text, "{ : final")) {
        parser->token = last; /* the parser already stands in the scope that this names */
    }
    bool is_named = !kr_is_among(parser->token->text, "{ :");
    if (is_named && (parser->token->kind != KR_TOKEN_NAME ||
                     !kr_is_among(parser->token[1].text, "{ : ; final"))) {
        return parse_tag(parser, is_union);
    }
    kr_class *owner = is_named ? declare_class(parser, kr_expect_name(parser), is_union, place)
                               : kr_class_new(parser, NULL, is_union, place);
    if (!kr_peek(parser, ";")) {
        if (owner->definition) {
            kr_reject(parser->compiler, place, "'%s' is declared twice", owner->name);
        }
        note_definition(parser, owner, &attributes);
    }
    return owner->type;
}

/* What a class needs because of a member or of its base. */
static void inherit_needs(kr_class *owner, const kr_type *type)
{
    const kr_class *part = kr_class_of(kr_innermost(type));
    if (kr_is_dim3(kr_innermost(type))) {
        owner->needs_construction = true;
        owner->is_plain = false;
    } else if (part) {
        owner->needs_construction |= part->needs_construction;
        owner->has_own_copy |= part->has_own_copy;
        owner->has_own_assignment |= part->has_own_assignment;
        owner->is_plain &= part->is_plain;
    }
}

static void declare_fields(kr_parser *parser, const kr_member *member, kr_place place)
{
    if (!member->is_unnamed) {
        kr_declare(parser, (kr_entity){.kind = KR_NAMES_FIELD,
                                       .name = member->name,
                                       .type = member->type,
                                       .place = place});
        return;
    }
    for (size_t i = 0; i < member->type->record->member_count; i++) {
        declare_fields(parser, &member->type->record->members[i], place);
    }
}

/* C++ may put a member into the padding at the end of a base. A struct of C cannot. */
static void check_padding(kr_parser *parser, const kr_class *owner, const kr_declarator *field)
{
    const kr_class *base = owner->base;
    if (!base || base->is_empty || base->is_plain || owner->type->record->member_count > 1) {
        return;
    }
    const kr_record *record = base->type->record;
    const kr_member *last = &record->members[record->member_count - 1];
    uint64_t end_bytes = last->offset_bytes + kr_size_of(last->type);
    if (kr_round_up(end_bytes, kr_alignment_of(field->type)) < record->size_bytes) {
        kr_refuse(parser->compiler, field->place, "a member in the padding of its base '%s'",
                  record->name);
    }
}

void kr_add_field(kr_parser *parser, kr_class *owner, const kr_declarator *field,
                  uint32_t alignment_bytes)
{
    kr_compiler *compiler = parser->compiler;
    kr_record *record = owner->type->record;
    kr_complete(parser, field->type);
    if (kr_is_complete(field->type)) {
        check_padding(parser, owner, field);
    }

    /* A constructor assigns to what the source only initialises. */
    const kr_type *type = kr_qualified(compiler, kr_unqualified(compiler, field->type),
                                       field->type->qualifiers & (KR_VOLATILE | KR_RESTRICT));
    if (field->name) {
        kr_record_add(compiler, record, field->name, type, alignment_bytes, field->place);
    } else {
        kr_add_unnamed_member(parser, record, type);
    }
    kr_parser inside = kr_parser_at(parser, parser->token, owner->scope);
    declare_fields(&inside, &record->members[record->member_count - 1], field->place);
    inherit_needs(owner, type);
    owner->spare_bits = 0;
}

void kr_add_bit_field(kr_parser *parser, kr_class *owner, const kr_declarator *field)
{
    kr_compiler *compiler = parser->compiler;
    kr_record *record = owner->type->record;
    kr_expect(parser, ":");
    uint64_t bits = (uint64_t)kr_parse_constant(parser, "a bit-field's width");
    uint64_t unit_bits =
        kr_is_number(field->type) ? (uint64_t)CHAR_BIT * kr_size_of(field->type) : 0;
    if (!parser->reading->wants_heading || record->is_union || owner->base || bits == 0 ||
        bits > unit_bits) {
        kr_refuse(compiler, field->place, "a bit-field");
    }
    uint64_t start = (uint64_t)CHAR_BIT * record->size_bytes - owner->spare_bits;
    uint64_t end =
        (start % unit_bits + bits > unit_bits ? kr_round_up(start, unit_bits) : start) + bits;
    while ((uint64_t)CHAR_BIT * record->size_bytes < end) {
        const char *name =
            kr_arena_format(&compiler->arena, "byte_%u", (unsigned)record->size_bytes);
        kr_record_add(compiler, record, name, kr_scalar_type(KR_UCHAR), 0, field->place);
    }
    owner->spare_bits = (uint32_t)(kr_round_up(end, CHAR_BIT) - end);
    owner->alignment_bytes = (uint32_t)kr_max(owner->alignment_bytes, kr_alignment_of(field->type));
}

static void parse_base(kr_parser *parser, kr_class *owner)
{
    while (kr_is_among(parser->token->text, "public protected private")) {
        parser->token++;
    }
    kr_place place = kr_here(parser);
    if (kr_peek(parser, "virtual")) {
        kr_refuse(parser->compiler, place, "a virtual base");
    }
    const kr_type *type = kr_unqualified(parser->compiler, kr_parse_cpp_type(parser));
    if (!kr_class_of(type) || kr_peek(parser, ",")) {
        kr_refuse(parser->compiler, place, "%s",
                  kr_class_of(type) ? "a class with several bases"
                                    : "a base that is not a class of the source");
    }
    kr_complete(parser, type);
    if (!kr_is_complete(type)) {
        kr_reject(parser->compiler, place, "the base '%s' is incomplete", type->record->name);
    }
    owner->base = kr_class_of(type);
    owner->is_plain = false;
    if (!owner->base->is_empty) {
        kr_record_add(parser->compiler, owner->type->record, "base_class", type, 0, place);
        inherit_needs(owner, type);
    }
}

static void parse_member(kr_parser *parser, void *context)
{
    (void)context;
    kr_parse_cpp_declaration(parser);
}

/* A member that cannot be parsed spoils its own name. If it may hold data, it spoils the class. */
static void read_member(kr_parser *parser, kr_class *owner)
{
    const kr_failure *failure = kr_try(parser, parse_member, NULL);
    if (!failure) {
        return;
    }
    kr_shape shape = kr_scan_shape(parser);
    bool names_base = shape.is_alias && shape.name && owner->base && owner->base->name &&
                      kr_same(shape.name, owner->base->name);
    bool holds_no_data = shape.is_alias || shape.is_static || shape.is_friend ||
                         shape.first != shape.start || kr_peek(parser, "enum");
    if (names_base) {
        owner->has_constructors = owner->needs_construction = true;
        kr_declare_failure(parser, KR_CONSTRUCTOR, failure);
    } else if (shape.name && holds_no_data && !shape.is_virtual) {
        kr_declare_failure(parser, shape.name, failure);
    } else if (!owner->failure) {
        owner->failure = failure;
    }
    parser->token = shape.end > parser->token ? shape.end : parser->token + 1;
}

void kr_finish_class(kr_parser *parser, kr_class *owner)
{
    kr_record *record = owner->type->record;
    owner->is_empty = record->member_count == 0;
    if (owner->is_empty) {
        kr_record_add(parser->compiler, record, "unused", kr_scalar_type(KR_CHAR), 0,
                      record->place);
    }
    record->is_started = true;
    kr_record_finish(record, owner->alignment_bytes);
}

static void read_definition(kr_parser *parser, void *context)
{
    kr_class *owner = context;
    if (owner->name) {
        kr_declare_type(parser, owner->name, owner->type, kr_here(parser));
    }
    if (kr_accept(parser, ":")) {
        parse_base(parser, owner);
    }
    kr_expect(parser, "{");
    while (!kr_peek(parser, "}") && parser->token->kind != KR_TOKEN_END) {
        if (kr_is_among(parser->token->text, "public protected private")) {
            owner->is_plain &= kr_token_is(parser->token++, "public");
            kr_expect(parser, ":");
        } else if (!kr_accept(parser, ";")) {
            read_member(parser, owner);
        }
    }
    kr_adopt_outsiders(parser, owner);
    if (!owner->failure) {
        kr_finish_class(parser, owner);
    }
}

static void read_instance(kr_parser *parser, void *context)
{
    kr_class *owner = context;
    owner->variant =
        kr_choose_variant(parser, owner->family, owner->arguments, &owner->scope->parent);
    const kr_shape *shape = &owner->variant->shape;
    if (!shape->body) {
        kr_reject(parser->compiler, kr_here(parser), "'%s' is not defined for these arguments",
                  shape->name);
    }
    kr_count_instance(parser, shape, kr_here(parser));
    kr_parser inside =
        kr_parser_at(parser, kr_skip_attributes(parser, shape->first), owner->scope->parent);
    kr_attributes attributes = {0};
    owner->type->record->is_union = kr_token_is(inside.token++, "union");
    kr_parse_attributes(&inside, &attributes);
    inside.token =
        shape->arguments ? kr_skip_template_list(parser, shape->arguments) : shape->name_token + 1;
    note_definition(&inside, owner, &attributes);
    inside.token = owner->definition;
    inside.scope = owner->scope;
    read_definition(&inside, owner);
}

void kr_open_class(kr_parser *parser, kr_class *owner)
{
    kr_record *record = owner->type->record;
    if (owner->last_unknown > 0) {
        kr_reject(parser->compiler, kr_here(parser), "'%s' depends on a template's parameter",
                  owner->name);
    }
    if (record->is_started || (!owner->definition && !owner->family)) {
        return;
    }
    record->is_started = true;
    kr_parser inside =
        kr_parser_at(parser, owner->family ? parser->token : owner->definition, owner->scope);
    inside.template_depth = owner->template_depth;
    kr_descend(parser->compiler, kr_here(parser));
    const kr_failure *failure =
        kr_try(&inside, owner->family ? read_instance : read_definition, owner);
    kr_ascend(parser->compiler);
    owner->failure = owner->failure ? owner->failure : failure;
}

void kr_complete(kr_parser *parser, const kr_type *type)
{
    kr_class *owner = kr_class_of(kr_innermost(type));
    if (owner) {
        kr_open_class(parser, owner);
    }
    if (owner && owner->failure) {
        kr_raise(parser, owner->failure);
    }
}

int kr_distance_to_base(kr_parser *parser, const kr_type *derived, const kr_type *base)
{
    kr_class *owner = kr_class_of(derived);
    if (!owner || !kr_class_of(base)) {
        return -1;
    }
    if (derived->record != base->record && owner->last_unknown == 0) {
        kr_open_class(parser, owner);
    }
    int distance = 0;
    for (; owner && owner != kr_class_of(base); owner = owner->base) {
        distance++;
    }
    return owner ? distance : -1;
}

kr_expr *kr_base_of(kr_parser *parser, kr_expr *object, const kr_class *base)
{
    kr_compiler *compiler = parser->compiler;
    for (const kr_class *owner; (owner = kr_class_of(object->type)) != base;) {
        if (owner->base->is_empty) {
            const kr_type *type = kr_qualified(compiler, base->type, object->type->qualifiers);
            const kr_type *pointer = kr_pointer_type(compiler, type, object->place);
            return kr_dereference(compiler,
                                  kr_cast(compiler, kr_pointer_to(parser, object), pointer));
        }
        object = kr_select_member(compiler, object, &owner->type->record->members[0]);
    }
    return object;
}
