/* Copying functions without their pointers: statements, calls, and the kernel's arguments. */
#include "lang/lower/pointers.h"

enum {
    MAX_COPIES = 20000,
    MAX_ROUNDS = 16
};

static kr_symbol *copy_symbol(kr_copy *copy, kr_symbol *original)
{
    kr_compiler *compiler = copy->compiler;
    kr_symbol *symbol = kr_symbol_new(compiler, original->name, original->type, original->place);
    symbol->origin = original;
    symbol->shadows = original->shadows;
    symbol->is_temporary = original->is_temporary;
    symbol->is_precise = original->is_precise;
    if (original->type->kind == KR_POINTER) {
        symbol->name = kr_arena_format(&compiler->arena, "%s_offset", original->name);
        symbol->type = kr_scalar_type(KR_INT);
        symbol->shadows = true;
    }
    kr_add_variable(compiler, copy->function, symbol);
    copy->slots[original->index].symbol = symbol;
    return symbol;
}

/* `size_bytes` is 0 for a buffer. */
static void make_words(kr_compiler *compiler, kr_symbol *symbol, uint32_t size_bytes)
{
    unsigned qualifiers = symbol->type->qualifiers & ~(unsigned)KR_CONST;
    const kr_type *word = kr_qualified(compiler, kr_scalar_type(KR_UINT), qualifiers);
    symbol->type = kr_array_type(compiler, word, kr_divide_up(size_bytes, 4), symbol->place);
    symbol->is_packed = true;
}

static kr_stmt *copy_declaration(kr_copy *copy, const kr_stmt *stmt)
{
    kr_compiler *compiler = copy->compiler;
    kr_symbol *original = stmt->symbol;
    kr_symbol *symbol = copy_symbol(copy, original);
    kr_stmt *result = kr_stmt_new(compiler, KR_STMT_DECLARATION, stmt->place, NULL);
    result->symbol = symbol;
    if (original->type->kind == KR_POINTER) {
        if (stmt->value) {
            kr_pointer value = kr_pointer_of(copy, stmt->value);
            kr_merge_target(copy, &copy->slots[original->index].target, value, stmt->place);
            result->value = kr_offset_of(copy, value, stmt->place);
        }
        return result;
    }
    if (original->is_packed || kr_holds_union(original->type)) {
        make_words(compiler, symbol, kr_size_of(original->type));
    }
    symbol->is_static = symbol->is_packed || (symbol->type->qualifiers & KR_LOCAL);
    result->value = stmt->value ? kr_copy_value(copy, stmt->value, false) : NULL;
    return result;
}

static kr_stmt *copy_statements(kr_copy *copy, const kr_stmt *list);

static kr_stmt *copy_statement(kr_copy *copy, const kr_stmt *stmt)
{
    if (stmt->kind == KR_STMT_DECLARATION) {
        return copy_declaration(copy, stmt);
    }
    kr_stmt *result = kr_stmt_new(copy->compiler, stmt->kind, stmt->place, NULL);
    result->label = stmt->label;
    result->unroll = stmt->unroll;
    result->start = copy_statements(copy, stmt->start);
    if (stmt->kind == KR_STMT_DO) {
        result->body = copy_statements(copy, stmt->body);
    }
    if (stmt->kind == KR_STMT_RETURN && stmt->value && stmt->value->type->kind == KR_POINTER) {
        kr_pointer value = kr_pointer_of(copy, stmt->value);
        kr_merge_target(copy, &copy->returned, value, stmt->place);
        result->value = kr_offset_of(copy, value, stmt->place);
    } else if (stmt->value) {
        result->value = kr_copy_value(copy, stmt->value, stmt->kind == KR_STMT_EXPRESSION);
    }
    if (stmt->kind != KR_STMT_DO) {
        result->body = copy_statements(copy, stmt->body);
    }
    result->step = stmt->step ? kr_copy_value(copy, stmt->step, true) : NULL;
    result->otherwise = copy_statements(copy, stmt->otherwise);
    return result;
}

static kr_stmt *copy_statements(kr_copy *copy, const kr_stmt *list)
{
    kr_stmt *first = NULL;
    for (kr_stmt **end = &first; list; list = list->next, end = &(*end)->next) {
        kr_descend(copy->compiler, list->place);
        *end = copy_statement(copy, list);
        (*end)->follows_blank_line = list->follows_blank_line;
        kr_ascend(copy->compiler);
    }
    return first;
}

/* A variable that has moved to file scope leaves only its initialisation behind. */
static void drop_moved_declarations(kr_copy *copy, kr_stmt **link)
{
    kr_compiler *compiler = copy->compiler;
    while (*link) {
        kr_stmt *stmt = *link;
        kr_symbol *symbol = stmt->symbol;
        if (symbol && symbol->is_static && !stmt->value) {
            *link = stmt->next;
            continue;
        }
        if (symbol && symbol->is_static) {
            kr_expr *target = symbol->is_packed ? kr_follow(copy, (kr_pointer){.root = symbol},
                                                            symbol->origin->type, stmt->place)
                                                : kr_expr_symbol(compiler, symbol, stmt->place);
            stmt->kind = KR_STMT_EXPRESSION;
            stmt->symbol = NULL;
            stmt->value = kr_copy_initialisation(copy, target, stmt->value);
        }
        drop_moved_declarations(copy, &stmt->start);
        drop_moved_declarations(copy, &stmt->body);
        drop_moved_declarations(copy, &stmt->otherwise);
        link = &stmt->next;
    }
}

static kr_copy *start_copy(kr_pointer_pass *pass, const kr_function *original)
{
    kr_compiler *compiler = pass->lowering->compiler;
    if (++pass->copy_count > MAX_COPIES) {
        kr_refuse(compiler, original->place, "more than %d copies of functions that take pointers",
                  MAX_COPIES);
    }
    bool gives_pointer = original->result->kind == KR_POINTER;
    kr_copy *copy = KR_NEW(compiler, kr_copy);
    *copy = (kr_copy){
        .pass = pass,
        .compiler = compiler,
        .function = kr_function_new(compiler, original->name,
                                    gives_pointer ? kr_scalar_type(KR_INT) : original->result,
                                    original->place),
        .slots = kr_arena_allocate(&compiler->arena, original->variable_count, sizeof(kr_slot)),
    };
    copy->function->is_generated = original->is_generated;
    return copy;
}

/* `prologue` holds declarations that go before the body. */
static void finish_copy(kr_copy *copy, const kr_function *original, kr_stmt *prologue)
{
    kr_lowering *lowering = copy->pass->lowering;
    kr_function *outer = lowering->function;
    lowering->function = copy->function;
    for (size_t i = 0; i < original->variable_count; i++) {
        if (original->variables[i]->is_temporary) {
            copy_symbol(copy, original->variables[i]);
        }
    }
    kr_stmt **end = &prologue;
    while (*end) {
        end = &(*end)->next;
    }
    *end = copy_statements(copy, original->body);
    copy->function->body = prologue;
    if (!copy->pass->must_restart) {
        drop_moved_declarations(copy, &copy->function->body);
    }
    lowering->function = outer;
}

/* Has the body work on a variable of its own, which starts as `value`. */
static void add_local_copy(kr_copy *copy, kr_symbol *original, kr_expr *value, kr_stmt **prologue)
{
    kr_stmt *stmt = copy_declaration(copy, &(kr_stmt){.symbol = original, .place = value->place});
    stmt->symbol->shadows = true;
    stmt->value = value;
    stmt->next = *prologue;
    *prologue = stmt;
}

static void add_parameter(kr_copy *copy, kr_symbol *symbol)
{
    kr_function *function = copy->function;
    KR_APPEND(copy->compiler, kr_symbol *, function->parameters, function->parameter_count, symbol);
}

/* What a call hands over. A private variable that is pointed to goes first, by reference. */
typedef struct {
    kr_pointer *targets; /* for each parameter */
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

static void hand_over_pointer(kr_copy *copy, handover *given, kr_pointer pointer, bool has_offset,
                              kr_place place)
{
    kr_compiler *compiler = copy->compiler;
    kr_symbol *root = pointer.root;
    /* GLSL copies a reference in and out, so an array moves to file scope instead. */
    if (root && root->type->kind == KR_ARRAY && !root->is_interface) {
        root->is_static = true;
    }
    const char *identity = kr_arena_format(&compiler->arena, "%p", (void *)root);
    if (root && !root->is_static && !root->is_interface) {
        size_t index = reference_index(given, root);
        if (index == given->reference_count) {
            KR_APPEND(compiler, kr_symbol *, given->references, given->reference_count, root);
        }
        identity = kr_arena_format(&compiler->arena, "%zu:%s:%p:%u", index,
                                   kr_type_name(compiler, root->type), (void *)root->type->record,
                                   root->type->qualifiers & KR_CONST);
    }
    if (has_offset) {
        KR_APPEND(compiler, kr_expr *, given->arguments, given->argument_count,
                  kr_offset_of(copy, pointer, place));
    }
    given->key = kr_arena_format(&compiler->arena, "%s %s%s+%d", given->key, identity,
                                 pointer.path ? pointer.path->key : "", has_offset);
}

static handover hand_over(kr_copy *copy, const kr_expr *call)
{
    kr_compiler *compiler = copy->compiler;
    handover given = {
        .targets = kr_arena_allocate(&compiler->arena, call->count, sizeof(kr_pointer)),
        .key = kr_arena_format(&compiler->arena, "%p", (void *)call->function),
    };
    for (size_t i = 0; i < call->count; i++) {
        const kr_symbol *parameter = call->function->parameters[i];
        if (parameter->type->kind != KR_POINTER) {
            KR_APPEND(compiler, kr_expr *, given.arguments, given.argument_count,
                      kr_copy_value(copy, call->operands[i], false));
            continue;
        }
        given.targets[i] = kr_pointer_of(copy, call->operands[i]);
        hand_over_pointer(copy, &given, given.targets[i],
                          given.targets[i].offset || parameter->is_written, call->place);
    }
    return given;
}

static void add_pointer_parameter(kr_copy *copy, kr_symbol *original, const handover *given,
                                  kr_pointer target)
{
    size_t index = reference_index(given, target.root);
    if (index < given->reference_count) {
        target.root = copy->function->parameters[index];
        target.root->name = target.root->name ? target.root->name : original->name;
    }
    if (target.offset || original->is_written) {
        add_parameter(copy, copy_symbol(copy, original));
    }
    copy->slots[original->index].target = target;
}

static kr_copy *copy_callee(kr_pointer_pass *pass, const kr_function *original,
                            const handover *given)
{
    kr_copy *copy = start_copy(pass, original);
    kr_compiler *compiler = copy->compiler;
    for (size_t i = 0; i < given->reference_count; i++) {
        const kr_symbol *root = given->references[i];
        kr_symbol *reference = kr_add_parameter(compiler, copy->function, NULL, root->type);
        reference->origin = root->origin;
        reference->is_reference = !(root->type->qualifiers & KR_CONST);
    }
    kr_stmt *prologue = NULL;
    for (size_t i = 0; i < original->parameter_count; i++) {
        kr_symbol *parameter = original->parameters[i];
        if (parameter->type->kind == KR_POINTER) {
            add_pointer_parameter(copy, parameter, given, given->targets[i]);
            continue;
        }
        kr_symbol *symbol = copy_symbol(copy, parameter);
        add_parameter(copy, symbol);
        if (parameter->is_packed) {
            add_local_copy(copy, parameter, kr_expr_symbol(compiler, symbol, symbol->place),
                           &prologue);
        }
    }
    finish_copy(copy, original, prologue);
    return copy;
}

kr_expr *kr_copy_call(kr_copy *copy, const kr_expr *call, kr_pointer *result)
{
    kr_compiler *compiler = copy->compiler;
    handover given = hand_over(copy, call);
    kr_copy *callee = kr_map_get(&copy->pass->copies, given.key);
    if (!callee) {
        callee = copy_callee(copy->pass, call->function, &given);
        kr_map_set(compiler, &copy->pass->copies, given.key, callee);
    }
    *result = callee->returned;
    kr_expr **arguments = kr_expr_array(compiler, given.reference_count + given.argument_count);
    for (size_t i = 0; i < given.reference_count; i++) {
        arguments[i] = kr_expr_symbol(compiler, given.references[i], call->place);
        if (result->root == callee->function->parameters[i]) {
            result->root = given.references[i];
        }
    }
    for (size_t i = 0; i < given.argument_count; i++) {
        arguments[given.reference_count + i] = given.arguments[i];
    }
    kr_expr *copied = kr_expr_call(compiler, callee->function, arguments, call->place);
    copied->has_effects = call->has_effects;
    return copied;
}

static void add_buffer(kr_copy *copy, kr_symbol *original, kr_stmt **prologue)
{
    kr_compiler *compiler = copy->compiler;
    const kr_type *element =
        kr_qualified(compiler, original->type->element, original->type->qualifiers & KR_RESTRICT);
    if (kr_holds_address(element)) {
        kr_refuse(compiler, original->place, "a buffer that holds pointers or size_t");
    }
    kr_symbol *buffer = kr_add_parameter(compiler, copy->function, original->name, element);
    buffer->place = original->place;
    buffer->origin = original;
    buffer->is_interface = true;
    kr_pointer *target = &copy->slots[original->index].target;
    target->root = buffer;
    if (original->is_packed || !kr_is_std430(element)) {
        make_words(compiler, buffer, 0);
    } else {
        kr_path *path = KR_NEW(compiler, kr_path);
        path->key = "[]";
        target->path = path;
        buffer->type = kr_array_type(compiler, element, 0, original->place);
    }
    if (original->is_written) {
        add_local_copy(copy, original,
                       kr_expr_zero(compiler, kr_scalar_type(KR_INT), buffer->place), prologue);
    }
}

/* The argument block is read-only, and holds nothing narrower than a word. */
static void add_scalar(kr_copy *copy, kr_symbol *original, kr_stmt **prologue)
{
    kr_compiler *compiler = copy->compiler;
    const kr_type *type = original->type;
    if (!kr_is_number(type)) {
        kr_refuse(compiler, original->place, "a struct that is passed to a kernel by value");
    }
    if (kr_is_narrow(type) && kr_is_vector(type)) {
        kr_refuse(compiler, original->place, "a kernel's argument of type %s",
                  kr_type_name(compiler, type));
    }
    kr_symbol *scalar = copy_symbol(copy, original);
    add_parameter(copy, scalar);
    scalar->is_interface = true;
    scalar->type = kr_is_narrow(type) ? kr_scalar_type(KR_UINT) : type;
    if (kr_is_narrow(type) || original->is_written || original->is_addressed) {
        kr_expr *value = kr_expr_symbol(compiler, scalar, original->place);
        add_local_copy(copy, original, kr_convert(compiler, value, type), prologue);
    }
}

static kr_function *copy_kernel(kr_pointer_pass *pass, const kr_function *original)
{
    kr_copy *copy = start_copy(pass, original);
    kr_stmt *prologue = NULL;
    for (size_t i = 0; i < original->parameter_count; i++) {
        kr_symbol *parameter = original->parameters[i];
        (parameter->type->kind == KR_POINTER ? add_buffer : add_scalar)(copy, parameter, &prologue);
    }
    finish_copy(copy, original, prologue);
    return copy->function;
}

void kr_lower_pointers(kr_lowering *lowering)
{
    const kr_function *original = lowering->program->kernel;
    for (int round = 0; round < MAX_ROUNDS; round++) {
        kr_pointer_pass pass = {.lowering = lowering};
        lowering->program->kernel = copy_kernel(&pass, original);
        if (!pass.must_restart) {
            return;
        }
    }
    kr_refuse(lowering->compiler, original->place, "this many reinterpreted variables");
}
