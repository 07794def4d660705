/* Calls. A function is copied for each set of variables that its pointers lead into, and a private
 * variable among those is handed over by reference. */
#include "lang/lower/pointers.h"

enum {
    LARGEST_REFERENCE_BYTES = 128 /* GLSL copies a reference in and out */
};

typedef struct {
    kr_pointer *pointers; /* for each parameter */
    kr_symbol **references;
    size_t reference_count;
    kr_expr **arguments;
    size_t argument_count;
    const char *key;
} handover;

static size_t reference_index(const handover *given, const kr_symbol *root)
{
    size_t index = 0;
    while (index < given->reference_count && given->references[index] != root) {
        index++;
    }
    return index;
}

/* What tells one copy of a function from another. */
static const char *identity_of(kr_copy *copy, handover *given, kr_symbol *root)
{
    kr_compiler *compiler = copy->compiler;
    if (root->type->kind == KR_ARRAY || kr_size_of(root->type) > LARGEST_REFERENCE_BYTES) {
        kr_move_out(copy, root);
    }
    if (root->is_static || root->is_interface) {
        return kr_address_key(compiler, root);
    }
    size_t index = reference_index(given, root);
    if (index == given->reference_count) {
        KR_APPEND(compiler, kr_symbol *, given->references, given->reference_count, root);
    }
    /* While there is more to learn, each variable must learn it. */
    const void *learner = copy->pass->must_restart ? kr_origin_of(root) : NULL;
    return kr_arena_format(&compiler->arena, "%s:%s:%s:%zu", kr_type_name(compiler, root->type),
                           kr_address_key(compiler, root->type->record),
                           kr_address_key(compiler, learner), index);
}

static bool takes_tag(kr_copy *copy, const kr_symbol *parameter, kr_pointer pointer)
{
    return kr_is_tagged(copy->pass, parameter) || pointer.tag;
}

static void hand_over_pointer(kr_copy *copy, handover *given, const kr_symbol *parameter,
                              kr_pointer pointer, kr_place place)
{
    kr_compiler *compiler = copy->compiler;
    if (pointer.tag && parameter->is_written && !kr_is_tagged(copy->pass, parameter)) {
        kr_tag(copy, parameter);
    }
    kr_slot slot = {.cell = pointer.tag ? &(kr_cell){0} : NULL};
    if (kr_is_tagged(copy->pass, parameter)) {
        slot.cell = kr_cell_of(copy, parameter->is_addressed ? NULL : parameter, parameter->type);
    } else {
        for (const kr_aim *aim = pointer.aims; aim; aim = aim->next) {
            given->key = kr_arena_format(&compiler->arena, "%s %s%s", given->key,
                                         identity_of(copy, given, aim->root),
                                         aim->path ? aim->path->key : "");
        }
    }
    bool has_value = slot.cell || pointer.offset || parameter->is_written;
    if (has_value) {
        KR_APPEND(compiler, kr_expr *, given->arguments, given->argument_count,
                  kr_hold_pointer(copy, &slot, parameter, pointer, place));
    }
    given->key = kr_arena_format(&compiler->arena, "%s+%s", given->key,
                                 slot.cell   ? "tag"
                                 : has_value ? "offset"
                                             : "");
}

static handover hand_over(kr_copy *copy, const kr_expr *call)
{
    kr_compiler *compiler = copy->compiler;
    handover given = {
        .pointers = kr_arena_allocate(&compiler->arena, call->count, sizeof(kr_pointer)),
        .key = kr_address_key(compiler, call->function),
    };
    for (size_t i = 0; i < call->count; i++) {
        const kr_symbol *parameter = call->function->parameters[i];
        if (parameter->type->kind == KR_POINTER) {
            given.pointers[i] = kr_pointer_of(copy, call->operands[i]);
            hand_over_pointer(copy, &given, parameter, given.pointers[i], call->place);
        } else {
            KR_APPEND(compiler, kr_expr *, given.arguments, given.argument_count,
                      kr_copy_value(copy, call->operands[i], false));
        }
    }
    return given;
}

/* A parameter that must live at file scope is copied there. */
static void add_value_parameter(kr_copy *copy, kr_symbol *original)
{
    kr_compiler *compiler = copy->compiler;
    kr_function *function = copy->function;
    kr_symbol *symbol = kr_copy_variable(copy, original);
    if (!symbol->is_static) {
        kr_list_parameter(compiler, function, symbol);
        return;
    }
    bool is_pointer = original->type->kind == KR_POINTER;
    symbol = kr_add_parameter(compiler, function, original->name,
                              is_pointer ? kr_vector_type(KR_INT, 2) : original->type);
    kr_add_local_copy(copy, original, kr_expr_symbol(compiler, symbol, original->place));
}

static void add_pointer_parameter(kr_copy *copy, kr_symbol *original, const handover *given,
                                  kr_pointer pointer)
{
    kr_slot *slot = &copy->slots[original->index];
    if (pointer.tag && !kr_is_tagged(copy->pass, original)) {
        slot->cell = KR_NEW(copy->compiler, kr_cell);
        slot->cell->aims = pointer.aims;
    }
    if (takes_tag(copy, original, pointer)) {
        add_value_parameter(copy, original);
        return;
    }
    slot->aims = pointer.aims;
    size_t index = reference_index(given, pointer.aims ? pointer.aims->root : NULL);
    if (pointer.aims && index < given->reference_count) {
        kr_symbol *reference = copy->function->parameters[index];
        reference->name = reference->name ? reference->name : original->name;
        slot->aims = kr_aim_at(copy->compiler, reference, pointer.aims->path, NULL);
    }
    if (pointer.offset || original->is_written) {
        add_value_parameter(copy, original);
    }
}

static kr_copy *copy_callee(kr_copy *caller, const kr_function *original, const handover *given)
{
    kr_copy *copy = kr_start_copy(caller->pass, original);
    for (size_t i = 0; i < given->reference_count; i++) {
        kr_symbol *root = given->references[i];
        kr_add_parameter(copy->compiler, copy->function, NULL, root->type)->origin =
            kr_origin_of(root);
    }
    for (size_t i = 0; i < original->parameter_count; i++) {
        kr_symbol *parameter = original->parameters[i];
        if (parameter->type->kind == KR_POINTER) {
            add_pointer_parameter(copy, parameter, given, given->pointers[i]);
        } else {
            add_value_parameter(copy, parameter);
        }
    }
    kr_finish_copy(copy);
    for (size_t i = 0; i < given->reference_count; i++) {
        kr_symbol *reference = copy->function->parameters[i];
        reference->is_reference = reference->is_written;
        reference->name = reference->name ? reference->name : "unused";
    }
    caller->pass->lowering->function = caller->function;
    return copy;
}

typedef struct {
    const handover *given;
    bool is_found;
} search;

static void find_reference(void *context, kr_expr *expr)
{
    search *s = context;
    s->is_found |= expr->kind == KR_EXPR_SYMBOL &&
                   reference_index(s->given, expr->symbol) < s->given->reference_count;
}

/* References are copied in first, so an argument that may change one is worked out beforehand. */
static kr_expr *in_time(kr_copy *copy, const handover *given, kr_expr *argument)
{
    search s = {.given = given};
    if (argument->has_effects && given->reference_count > 0) {
        kr_visit_expr(&(kr_visitor){.expression = find_reference, .context = &s}, argument);
    }
    return s.is_found ? kr_keep(copy->pass->lowering, argument, &copy->steps) : argument;
}

static kr_pointer returned_pointer(kr_copy *copy, const kr_copy *callee, const handover *given,
                                   kr_expr *call)
{
    if (callee->result.cell && callee->returns_offset) {
        return kr_read_tagged(copy, callee->result.cell, call);
    }
    kr_pointer pointer = {.aims = callee->result.aims};
    for (size_t i = 0; pointer.aims && i < given->reference_count; i++) {
        if (pointer.aims->root == callee->function->parameters[i]) {
            pointer.aims =
                kr_aim_at(copy->compiler, given->references[i], pointer.aims->path, NULL);
            break;
        }
    }
    if (callee->returns_offset) {
        pointer.offset = call;
    } else {
        copy->steps = kr_after(copy->compiler, copy->steps, call);
    }
    return pointer;
}

kr_expr *kr_copy_call(kr_copy *copy, const kr_expr *call, kr_pointer *result)
{
    kr_compiler *compiler = copy->compiler;
    handover given = hand_over(copy, call);
    kr_copy *callee = kr_map_get(&copy->pass->copies, given.key);
    if (!callee) {
        callee = copy_callee(copy, call->function, &given);
        kr_map_set(compiler, &copy->pass->copies, given.key, callee);
    }
    kr_expr **arguments = kr_expr_array(compiler, given.reference_count + given.argument_count);
    for (size_t i = 0; i < given.reference_count; i++) {
        given.references[i]->is_written |= callee->function->parameters[i]->is_reference;
        arguments[i] = kr_expr_symbol(compiler, given.references[i], call->place);
    }
    for (size_t i = 0; i < given.argument_count; i++) {
        arguments[given.reference_count + i] = in_time(copy, &given, given.arguments[i]);
    }
    kr_expr *copied = kr_expr_call(compiler, callee->function, arguments, call->place);
    copied->has_effects = call->has_effects;
    if (result) {
        *result = returned_pointer(copy, callee, &given, copied);
    }
    return copied;
}
