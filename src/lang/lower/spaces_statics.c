/* OpenCL 1.2 has only constants at file scope. Each __shared__ variable moves to the top of the
 * kernel, each variable of the module and the extern __shared__ array become its arguments, and the
 * functions that use them are handed pointers. Arguments that OpenCL forbids keep their bytes. */
#include "lang/lower/spaces.h"

enum {
    MAX_CONSTANT_ARGUMENTS = 8,   /* that every device takes */
    MAX_CONSTANT_BYTES = 64 << 10 /* that every device holds */
};

/* The statics that a function is handed, after its own parameters. */
typedef struct {
    kr_symbol **statics;
    size_t count;
    kr_map stand_ins; /* the function's variable for each */
} needs;

typedef struct {
    kr_compiler *compiler;
    kr_map needs; /* by function */
    kr_function *function;
    needs *own;
    kr_stmt **prologue_end; /* in the kernel */
} handover;

static bool is_handed(const kr_symbol *symbol)
{
    return symbol->is_static && (symbol->is_module_variable || symbol->type->qualifiers & KR_LOCAL);
}

/* An array is handed over as a pointer to its first element. */
static const kr_type *pointer_to(kr_compiler *compiler, const kr_symbol *symbol)
{
    const kr_type *type = symbol->type;
    return kr_pointer_type(compiler, type->kind == KR_ARRAY ? type->element : type, symbol->place);
}

static kr_symbol *add_variable(handover *h, const char *name, const kr_type *type, kr_place place)
{
    kr_symbol *symbol = kr_symbol_new(h->compiler, name, type, place);
    symbol->shadows = true;
    kr_add_variable(h->compiler, h->function, symbol);
    return symbol;
}

static void declare_at_top(handover *h, kr_symbol *symbol, kr_expr *value)
{
    kr_stmt *stmt = kr_stmt_declaring(h->compiler, symbol, value);
    stmt->next = *h->prologue_end;
    *h->prologue_end = stmt;
    h->prologue_end = &stmt->next;
}

static kr_symbol *stand_in(handover *h, kr_symbol *symbol)
{
    kr_compiler *compiler = h->compiler;
    kr_symbol *variable = kr_map_get_at(&h->own->stand_ins, (uintptr_t)symbol);
    if (variable) {
        return variable;
    }
    bool is_declared = h->prologue_end && !symbol->is_module_variable && !symbol->is_extern_shared;
    variable = add_variable(
        h, symbol->name, is_declared ? symbol->type : pointer_to(compiler, symbol), symbol->place);
    kr_map_set_at(compiler, &h->own->stand_ins, (uintptr_t)symbol, variable);
    KR_APPEND(compiler, kr_symbol *, h->own->statics, h->own->count, symbol);
    if (is_declared) {
        variable->alignment_bytes = symbol->alignment_bytes;
        declare_at_top(h, variable, NULL);
    } else {
        variable->origin = symbol;
        kr_list_parameter(h->compiler, h->function, variable);
    }
    return variable;
}

static kr_expr *pointer_for(handover *h, kr_symbol *symbol, kr_place place)
{
    kr_symbol *variable = stand_in(h, symbol);
    kr_expr *expr = kr_expr_symbol(h->compiler, variable, place);
    if (variable->origin) {
        return expr;
    }
    return (expr->type->kind == KR_ARRAY ? kr_decay : kr_address)(h->compiler, expr);
}

static kr_expr *hand_to_callee(handover *h, kr_expr *call)
{
    kr_compiler *compiler = h->compiler;
    const needs *wanted = kr_map_get_at(&h->needs, (uintptr_t)call->function);
    if (wanted->count == 0) {
        return call;
    }
    kr_expr **arguments = kr_expr_array(compiler, call->count + wanted->count);
    for (size_t i = 0; i < call->count + wanted->count; i++) {
        arguments[i] = i < call->count
                           ? call->operands[i]
                           : pointer_for(h, wanted->statics[i - call->count], call->place);
    }
    kr_expr *handed = kr_expr_call(compiler, call->function, arguments, call->place);
    handed->has_effects = call->has_effects;
    return handed;
}

/* An array's name becomes a pointer, which its parent then meets in the array's place. */
static kr_expr *reach_static(void *context, kr_expr *expr, bool is_discarded)
{
    (void)is_discarded;
    handover *h = context;
    if (expr->kind == KR_EXPR_CALL) {
        return hand_to_callee(h, expr);
    }
    if (expr->kind == KR_EXPR_SYMBOL && is_handed(expr->symbol)) {
        kr_symbol *variable = stand_in(h, expr->symbol);
        kr_expr *use = kr_expr_symbol(h->compiler, variable, expr->place);
        return variable->origin && expr->type->kind != KR_ARRAY ? kr_dereference(h->compiler, use)
                                                                : use;
    }
    if (expr->kind != KR_EXPR_DECAY && expr->kind != KR_EXPR_ADDRESS) {
        return expr;
    }
    kr_expr *operand = expr->operands[0];
    if (operand->type->kind == KR_POINTER &&
        (expr->kind == KR_EXPR_DECAY || expr->type->element->kind == KR_ARRAY)) {
        return kr_convert(h->compiler, operand, expr->type);
    }
    bool cancels = expr->kind == KR_EXPR_ADDRESS && operand->kind == KR_EXPR_DEREFERENCE;
    return cancels ? operand->operands[0] : expr;
}

/* Puts an argument of type `carrier` in the place of a parameter, and gives that argument. */
static kr_expr *replace_argument(handover *h, kr_symbol **parameter, const kr_type *carrier)
{
    const kr_symbol *original = *parameter;
    const char *name = kr_arena_format(&h->compiler->arena, "%s_bytes", original->name);
    *parameter = add_variable(h, name, carrier, original->place);
    return kr_expr_symbol(h->compiler, *parameter, original->place);
}

static void pass_as_pointer_to(handover *h, kr_symbol **parameter, const kr_type *target)
{
    kr_compiler *compiler = h->compiler;
    kr_symbol *original = *parameter;
    target = kr_qualified(compiler, target, original->type->element->qualifiers);
    kr_expr *argument =
        replace_argument(h, parameter, kr_pointer_type(compiler, target, original->place));
    declare_at_top(h, original, kr_convert(compiler, argument, original->type));
}

static kr_type *start_record(kr_compiler *compiler, const kr_record *model, const char *suffix)
{
    const char *name =
        kr_arena_format(&compiler->arena, "%s_%s", model->name ? model->name : "unnamed", suffix);
    return kr_record_type_new(compiler, name, false, model->place);
}

/* A struct that holds pointers comes as words, and is read through a union. */
static void pass_as_words(handover *h, kr_symbol **parameter)
{
    kr_compiler *compiler = h->compiler;
    kr_symbol *original = *parameter;
    const kr_record *record = original->type->record;
    kr_place place = original->place;
    const kr_type *word = kr_scalar_type(KR_ULONG);
    const kr_type *words = start_record(compiler, record, "words");
    kr_record_add(compiler, words->record, "words",
                  kr_array_type(compiler, word, record->size_bytes / kr_size_of(word), place), 0,
                  place);
    kr_record_finish(words->record, record->alignment_bytes);
    const kr_type *both = start_record(compiler, record, "union");
    both->record->is_union = true;
    kr_record_add(compiler, both->record, "bytes", words, 0, place);
    kr_record_add(compiler, both->record, "value", kr_unqualified(compiler, original->type), 0,
                  place);
    kr_record_finish(both->record, 0);
    kr_expr *whole =
        kr_expr_wrap(compiler, KR_EXPR_LIST, both, replace_argument(h, parameter, words));
    declare_at_top(h, original, kr_select_member(compiler, whole, &both->record->members[1]));
}

/* CUDA aligns its extern __shared__ array for any vector, and OpenCL only for the argument's type.
 */
static void make_legal(handover *h, kr_symbol **parameter)
{
    const kr_symbol *origin = (*parameter)->origin;
    const kr_type *type = (*parameter)->type;
    const kr_type *vector = kr_vector_type(KR_UINT, KR_MAX_WIDTH);
    if (origin && origin->is_extern_shared) {
        bool is_wider = origin->alignment_bytes > kr_alignment_of(vector);
        vector = is_wider ? kr_vector_type(KR_ULONG, KR_MAX_WIDTH) : vector;
        if (kr_alignment_of(type->element) < kr_alignment_of(vector) ||
            kr_holds_pointer(type->element)) {
            pass_as_pointer_to(h, parameter, vector);
        }
        return;
    }
    if (!kr_holds_pointer(type->kind == KR_POINTER ? type->element : type)) {
        return;
    }
    kr_note(h->compiler, "'%s' holds pointers, for which OpenCL 1.2 gives a host no addresses",
            (*parameter)->name);
    if (type->kind == KR_RECORD) {
        pass_as_words(h, parameter);
    } else if (kr_innermost(type->element)->kind == KR_POINTER) {
        pass_as_pointer_to(h, parameter, kr_scalar_type(KR_VOID));
    }
}

/* In the order of the translation's parameters: before those of a split grid. */
static void add_arguments(handover *h, kr_symbol *const *statics, size_t count)
{
    kr_function *kernel = h->function;
    kr_symbol *grid[KR_SPLIT_GRID_SCALARS];
    size_t grid_count = kernel->takes_grid ? KR_SPLIT_GRID_SCALARS : 0;
    kernel->parameter_count -= grid_count;
    for (size_t i = 0; i < grid_count; i++) {
        grid[i] = kernel->parameters[kernel->parameter_count + i];
    }
    kr_symbol *shared = NULL;
    for (size_t i = 0; i < count; i++) {
        shared = statics[i]->is_extern_shared ? statics[i] : shared;
        if (statics[i]->is_module_variable) {
            stand_in(h, statics[i]);
        }
    }
    if (shared) {
        stand_in(h, shared);
    }
    for (size_t i = 0; i < grid_count; i++) {
        kr_list_parameter(h->compiler, h->function, grid[i]);
    }
}

/* Constants of the file count as one more __constant argument. */
static void fit_constants(kr_compiler *compiler, const kr_program *program)
{
    size_t room = MAX_CONSTANT_ARGUMENTS - 1;
    uint64_t constant_bytes = 0;
    for (size_t i = 0; i < program->static_count; i++) {
        kr_symbol *symbol = program->statics[i];
        const kr_type *type = symbol->type;
        constant_bytes += is_handed(symbol) ? 0 : kr_size_of(type);
        if (constant_bytes > MAX_CONSTANT_BYTES) {
            kr_refuse(compiler, symbol->place, "more than %d KiB of constant tables",
                      MAX_CONSTANT_BYTES >> 10);
        }
        if (!symbol->is_module_variable || !(type->qualifiers & KR_CONSTANT)) {
            continue;
        }
        if (room > 0) {
            room--;
            continue;
        }
        kr_note(compiler, "__constant__ variables after the first %d are read from global memory",
                MAX_CONSTANT_ARGUMENTS - 1);
        symbol->type = kr_qualified(compiler, kr_unqualified(compiler, type), KR_GLOBAL | KR_CONST);
    }
}

void kr_hand_down_statics(kr_lowering *lowering)
{
    kr_compiler *compiler = lowering->compiler;
    kr_program *program = lowering->program;
    fit_constants(compiler, program);

    /* Lowering has added functions since the parameters were laid out from these. */
    kr_symbol *const *statics = program->statics;
    size_t static_count = program->static_count;
    program->statics = NULL;
    kr_gather(compiler, program);

    handover h = {.compiler = compiler};
    for (size_t i = 0; i + 1 < program->function_count; i++) {
        h.function = program->functions[i];
        h.own = KR_NEW(compiler, needs);
        kr_map_set_at(compiler, &h.needs, (uintptr_t)h.function, h.own);
        kr_rewrite(h.function->body, reach_static, &h);
    }
    h.function = program->kernel;
    h.own = KR_NEW(compiler, needs);
    kr_stmt *body = h.function->body;
    h.prologue_end = &h.function->body;
    add_arguments(&h, statics, static_count);
    kr_rewrite(body, reach_static, &h);
    for (size_t i = 0; i < h.function->parameter_count; i++) {
        make_legal(&h, &h.function->parameters[i]);
    }
    if (body) {
        body->follows_blank_line = true;
    }
}
