#include "lang/signature.h"

enum {
    MOST_FIELDS = 1 << 20
};

typedef struct {
    kr_compiler *compiler;
    kr_arena *arena;
    const kr_symbol *symbol;
    kr_field *fields;
    size_t count;
} field_list;

static kr_number_type number_type(const kr_type *type)
{
    kr_number_kind kind = type->kind == KR_BOOL              ? KR_NUMBER_BOOL
                          : kr_is_real(type) || type->record ? KR_NUMBER_REAL
                          : kr_is_signed(type)               ? KR_NUMBER_SIGNED
                                                             : KR_NUMBER_UNSIGNED;
    return (kr_number_type){kind, kr_size_of(type)};
}

static bool has_parts(const kr_type *type)
{
    return kr_is_vector(type) || type->kind == KR_ARRAY || (type->record && !type->record->is_half);
}

static const char *part_name(kr_arena *arena, const char *whole, const kr_type *type, size_t index)
{
    const char *dot = whole[0] ? "." : "";
    if (type->kind == KR_ARRAY) {
        return kr_arena_format(arena, "%s[%zu]", whole, index);
    }
    if (type->record) {
        return kr_arena_format(arena, "%s%s%s", whole, dot, type->record->members[index].name);
    }
    return type->width > 4 ? kr_arena_format(arena, "%s%ss%zx", whole, dot, index)
                           : kr_arena_format(arena, "%s%s%c", whole, dot, "xyzw"[index]);
}

/* A union is taken as the first of its largest members. */
static size_t largest_member(const kr_record *record)
{
    size_t largest = 0;
    for (size_t i = 1; i < record->member_count; i++) {
        if (kr_size_of(record->members[i].type) > kr_size_of(record->members[largest].type)) {
            largest = i;
        }
    }
    return largest;
}

static void add_fields(field_list *list, const char *name, const kr_type *type,
                       uint32_t offset_bytes)
{
    const kr_symbol *symbol = list->symbol;
    if (type->kind == KR_POINTER) {
        return;
    }
    if (list->count == MOST_FIELDS) {
        kr_reject(list->compiler, symbol->place, "an element of '%s' has more than %d numbers",
                  symbol->name, MOST_FIELDS);
    }
    if (!has_parts(type)) {
        list->fields = kr_arena_grow(list->arena, list->fields, list->count, sizeof *list->fields);
        list->fields[list->count++] = (kr_field){name, number_type(type), offset_bytes};
        return;
    }
    bool is_union = type->record && type->record->is_union;
    size_t first = is_union ? largest_member(type->record) : 0;
    size_t end = is_union ? first + 1 : kr_part_count(type);
    for (size_t i = first; i < end; i++) {
        add_fields(list, part_name(list->arena, name, type, i), kr_part_type(type, i),
                   offset_bytes + kr_part_offset(type, i));
    }
}

static kr_element element_of(kr_compiler *compiler, const kr_symbol *symbol, const kr_type *type,
                             kr_arena *arena)
{
    type = type->kind == KR_VOID ? kr_scalar_type(KR_UCHAR) : kr_innermost(type);
    if (!kr_is_complete(type)) {
        kr_reject(compiler, symbol->place, "'%s' points to a type that is never defined",
                  symbol->name);
    }
    field_list list = {.compiler = compiler, .arena = arena, .symbol = symbol};
    add_fields(&list, "", type, 0);
    if (list.count == 0 && kr_holds_address(type)) {
        kr_reject(compiler, symbol->place,
                  "'%s' holds pointers, which only a host program can fill", symbol->name);
    }
    const char *name = kr_type_name(compiler, kr_unqualified(compiler, type));
    return (kr_element){kr_arena_copy(arena, name, strlen(name)), kr_size_of(type), list.fields,
                        list.count};
}

static kr_input input_of(kr_compiler *compiler, const kr_symbol *symbol, kr_arena *arena)
{
    const kr_type *type = symbol->type;
    bool is_pointer = type->kind == KR_POINTER && !symbol->is_module_variable;
    const kr_type *held = is_pointer ? type->element : type;
    kr_input input = {
        .name = kr_arena_copy(arena, symbol->name, strlen(symbol->name)),
        .kind = symbol->is_module_variable    ? KR_TAKES_VARIABLE
                : !is_pointer                 ? KR_TAKES_SCALAR
                : held->qualifiers & KR_LOCAL ? KR_TAKES_LOCAL
                                              : KR_TAKES_BUFFER,
        .element = element_of(compiler, symbol, held, arena),
        .is_read_only = (held->qualifiers & (KR_CONST | KR_CONSTANT)) != 0,
    };
    input.holds_pointer = kr_holds_pointer(held);
    input.may_read = true;
    input.may_write = !input.is_read_only;
    const char *opening = input.kind == KR_TAKES_LOCAL ? "__local "
                          : input.is_read_only         ? "const "
                                                       : "";
    const char *length = "";
    if (input.kind == KR_TAKES_VARIABLE) {
        input.element_count = kr_size_of(type) / input.element.size_bytes;
        opening = input.is_read_only ? "__constant__ " : "__device__ ";
        if (type->kind == KR_ARRAY) {
            length = kr_arena_format(arena, "[%u]", (unsigned)input.element_count);
        }
        if (symbol->value) {
            unsigned char *bytes = kr_arena_allocate(arena, kr_size_of(type), 1);
            kr_write_constant(symbol->value, bytes);
            input.initial_value = bytes;
        }
    }
    input.declaration = kr_arena_format(arena, "%s%s %s%s%s", opening, input.element.type_name,
                                        is_pointer ? "*" : "", input.name, length);
    return input;
}

/* The token after the call's opening bracket, or NULL. */
static const kr_token *read_image_call(const kr_token *token, kr_arena *arena, kr_image_use *use)
{
    const char *name = token++->text;
    if (!(kr_starts_with(name, "tex") || kr_starts_with(name, "surf") || strstr(name, "_image")) ||
        kr_starts_with(name, "get_")) {
        return NULL;
    }
    *use = (kr_image_use){use->type, kr_arena_format(arena, "%s", name), ""};
    if (kr_token_is(token, "<")) {
        bool is_unsigned = kr_token_is(++token, "unsigned");
        token += is_unsigned;
        bool has_word = token->kind == KR_TOKEN_NAME;
        use->texel =
            kr_arena_format(arena, "%s%s", is_unsigned ? "u" : "", has_word ? token->text : "int");
        token += has_word;
        token += kr_token_is(token, ">");
    }
    return kr_token_is(token, "(") ? token + 1 : NULL;
}

/* It looks from the kernel on, since others may have a parameter of the same name. */
static kr_image_use use_of(const kr_unit *unit, const kr_symbol *symbol, kr_arena *arena)
{
    kr_image_use unknown = {kr_arena_format(arena, "%s", symbol->type->element->record->name), "",
                            ""};
    for (const kr_token *token = unit->tokens.items; token->kind != KR_TOKEN_END; token++) {
        kr_image_use use = unknown;
        bool is_after = token->place.line >= symbol->place.line &&
                        kr_same(token->place.path, symbol->place.path);
        const kr_token *argument = is_after ? read_image_call(token, arena, &use) : NULL;
        if (argument && kr_token_is(argument, symbol->name)) {
            return use;
        }
    }
    return unknown;
}

kr_signature kr_signature_of(const kr_unit *unit, const kr_heading *heading, kr_arena *arena)
{
    kr_compiler *compiler = unit->compiler;
    const kr_function *kernel = heading->kernel;
    size_t count = kernel->parameter_count + heading->variable_count;
    kr_input *inputs = kr_arena_allocate(arena, count, sizeof *inputs);
    for (size_t i = 0; i < count; i++) {
        inputs[i] =
            input_of(compiler,
                     i < kernel->parameter_count ? kernel->parameters[i]
                                                 : heading->variables[i - kernel->parameter_count],
                     arena);
    }
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        const kr_type *held = kernel->parameters[i]->type->element;
        if (held && held->record && held->record->is_handle) {
            kr_input *input = &inputs[i];
            input->image = use_of(unit, kernel->parameters[i], arena);
            input->declaration = kr_arena_format(arena, "%s %s", input->image.type, input->name);
            input->may_write = !kr_is_among(input->image.type, "sampler_t cudaTextureObject_t") &&
                               !kr_starts_with(input->image.function, "read_");
        }
    }
    kr_signature signature = {inputs, count, .uses_extern_shared = heading->uses_extern_shared};
    memcpy(signature.required_size, kernel->required_size, sizeof signature.required_size);
    return signature;
}
