/* What depends on where a pointer leads, once its type says so. */
#include "lang/lower/spaces.h"

static unsigned space_of_target(const kr_expr *pointer)
{
    return pointer->type->element->qualifiers & KR_ANY_SPACE;
}

static unsigned space_of_lvalue(const kr_expr *expr)
{
    while (expr->kind == KR_EXPR_MEMBER || expr->kind == KR_EXPR_SWIZZLE ||
           expr->kind == KR_EXPR_INDEX || expr->kind == KR_EXPR_DEREFERENCE) {
        expr = expr->operands[0];
        if (expr->type->kind == KR_POINTER) {
            return space_of_target(expr);
        }
    }
    if (expr->kind != KR_EXPR_SYMBOL) {
        return KR_PRIVATE;
    }
    if (expr->symbol->is_static) {
        return KR_CONSTANT;
    }
    return expr->symbol->type->qualifiers & KR_LOCAL ? KR_LOCAL : KR_PRIVATE;
}

/* A struct with a vector's layout, as CUDA's vectors are. */
static const kr_type *parts_of(kr_lowering *lowering, const kr_type *vector, kr_place place)
{
    static const char *const names[KR_MAX_WIDTH] = {"x", "y", "z", "w"};
    kr_compiler *compiler = lowering->compiler;
    const char *name =
        kr_arena_format(&compiler->arena, "%s_parts", kr_type_name(compiler, vector));
    kr_type *type = kr_map_get(&lowering->generated, name);
    if (type) {
        return type;
    }
    type = kr_record_type_new(compiler, name, false, place);
    for (unsigned i = 0; i < vector->width; i++) {
        kr_record_add(compiler, type->record, names[i], kr_scalar_type(vector->kind), 0, place);
    }
    kr_record_finish(type->record, kr_alignment_of(vector));
    kr_map_set(compiler, &lowering->generated, name, type);
    return type;
}

/* A component of a vector, as a member of a struct that lies over it. */
static kr_expr *as_member(kr_lowering *lowering, const kr_expr *component)
{
    kr_compiler *compiler = lowering->compiler;
    kr_expr *vector = component->operands[0];
    const kr_type *parts = parts_of(lowering, vector->type, component->place);
    unsigned qualifiers = space_of_lvalue(vector) | (vector->type->qualifiers & KR_VOLATILE);
    kr_expr *address =
        vector->kind == KR_EXPR_DEREFERENCE ? vector->operands[0] : kr_address(compiler, vector);
    const kr_type *pointer =
        kr_pointer_type(compiler, kr_qualified(compiler, parts, qualifiers), component->place);
    return kr_select_member(compiler,
                            kr_dereference(compiler, kr_convert(compiler, address, pointer)),
                            &parts->record->members[component->lanes[0]]);
}

static bool is_component(const kr_expr *expr)
{
    return expr->kind == KR_EXPR_SWIZZLE && !kr_is_vector(expr->type);
}

/* OpenCL's compilers store one component by loading and storing the whole vector, which would undo
 * another thread's store to the next. */
static void lower_store(kr_lowering *lowering, kr_expr *store)
{
    unsigned space = space_of_lvalue(store->operands[0]);
    if (space == KR_CONSTANT) {
        kr_refuse(lowering->compiler, store->place, "a store to constant memory");
    }
    if (space != KR_PRIVATE && is_component(store->operands[0])) {
        store->operands[0] = as_member(lowering, store->operands[0]);
    }
}

/* An array in a struct that is only a value has no space, so the struct is stored first. */
static kr_expr *lower_decay(kr_lowering *lowering, kr_expr *decay)
{
    kr_expr **whole = &decay->operands[0];
    while ((*whole)->kind == KR_EXPR_MEMBER ||
           ((*whole)->kind == KR_EXPR_INDEX && (*whole)->operands[0]->type->kind == KR_ARRAY)) {
        whole = &(*whole)->operands[0];
    }
    kr_expr_kind kind = (*whole)->kind;
    kr_expr *steps = NULL;
    if ((*whole)->type->kind == KR_RECORD && kind != KR_EXPR_SYMBOL && kind != KR_EXPR_INDEX &&
        kind != KR_EXPR_DEREFERENCE) {
        *whole = kr_keep(lowering, *whole, &steps);
    }
    return kr_after(lowering->compiler, steps, decay);
}

/* On a GPU the first variable in these spaces lies at address 0, so null is another address. */
static bool starts_at_zero(const kr_expr *pointer)
{
    return space_of_target(pointer) & (KR_LOCAL | KR_CONSTANT);
}

static kr_expr *null_pointer(kr_compiler *compiler, const kr_expr *model)
{
    return kr_expr_integer(compiler, model->type, starts_at_zero(model) ? UINT64_MAX : 0,
                           model->place);
}

static kr_expr *compared_with_null(kr_compiler *compiler, const char *op, kr_expr *pointer)
{
    return kr_expr_pair(compiler, KR_EXPR_BINARY, kr_scalar_type(KR_BOOL), op, pointer,
                        null_pointer(compiler, pointer));
}

/* Pointers into different spaces are equal only when both are null. */
static kr_expr *lower_equality(kr_compiler *compiler, kr_expr *expr)
{
    kr_expr *const *sides = expr->operands;
    if (space_of_target(sides[0]) == space_of_target(sides[1])) {
        return expr;
    }
    kr_expr *both = kr_binary(compiler, expr->op[0] == '=' ? "&" : "|",
                              compared_with_null(compiler, expr->op, sides[0]),
                              compared_with_null(compiler, expr->op, sides[1]));
    return kr_truth(compiler, both);
}

/* Spells out the parts that a list leaves to be zero, since a null pointer may not be. */
static kr_expr *with_all_parts(kr_compiler *compiler, kr_expr *list)
{
    size_t count = kr_part_count(list->type);
    if (list->count == count || !kr_holds_address(list->type)) {
        return list;
    }
    kr_expr **parts = kr_expr_array(compiler, count);
    for (size_t i = 0; i < count; i++) {
        if (i < list->count) {
            parts[i] = list->operands[i];
            continue;
        }
        parts[i] = kr_expr_zero(compiler, kr_part_type(list->type, i), list->place);
        if (parts[i]->type->kind == KR_POINTER) {
            parts[i] = null_pointer(compiler, parts[i]);
        } else if (parts[i]->kind == KR_EXPR_LIST) {
            parts[i] = with_all_parts(compiler, parts[i]);
        }
    }
    return kr_expr_new(compiler, KR_EXPR_LIST, list->type, list->place, parts, count);
}

/* In a native's form, $s is PTX's word for the space of its first pointer. */
static void lower_native(kr_compiler *compiler, kr_expr *native)
{
    size_t first = 0;
    while (first < native->count && native->operands[first]->type->kind != KR_POINTER) {
        first++;
    }
    if (first == native->count) {
        return;
    }
    unsigned space = space_of_target(native->operands[first]);
    const char *mark = strstr(native->text, "$s");
    bool is_atomic = native->builtin && native->builtin->shape == KR_ATOMIC;
    if ((is_atomic || mark) && !(space & (KR_GLOBAL | KR_LOCAL))) {
        kr_refuse(compiler, native->place,
                  "an atomic operation on memory that is neither global nor shared");
    }
    for (; mark; mark = strstr(native->text, "$s")) {
        native->text =
            kr_arena_format(&compiler->arena, "%.*s%s%s", (int)(mark - native->text), native->text,
                            space == KR_LOCAL ? "shared" : "global", mark + strlen("$s"));
    }
}

kr_expr *kr_lower_access(void *context, kr_expr *expr, bool is_discarded)
{
    (void)is_discarded;
    kr_lowering *lowering = context;
    kr_compiler *compiler = lowering->compiler;
    bool takes_pointer = expr->count > 0 && expr->operands[0]->type->kind == KR_POINTER;
    switch (expr->kind) {
    case KR_EXPR_INTEGER:
        return expr->type->kind == KR_POINTER ? null_pointer(compiler, expr) : expr;
    case KR_EXPR_CONVERT:
        return takes_pointer && expr->type->kind == KR_BOOL
                   ? compared_with_null(compiler, "!=", expr->operands[0])
                   : expr;
    case KR_EXPR_BINARY:
        return takes_pointer && kr_is_operator(expr, "== !=") ? lower_equality(compiler, expr)
                                                              : expr;
    case KR_EXPR_MEMBER:
        expr->member = kr_record_member(expr->operands[0]->type->record, expr->member->name);
        return expr;
    case KR_EXPR_LIST:
        return with_all_parts(compiler, expr);
    case KR_EXPR_ASSIGN:
    case KR_EXPR_STEP:
        lower_store(lowering, expr);
        return expr;
    case KR_EXPR_ADDRESS:
        if (is_component(expr->operands[0])) {
            expr->operands[0] = as_member(lowering, expr->operands[0]);
        }
        return expr;
    case KR_EXPR_DECAY:
        return lower_decay(lowering, expr);
    case KR_EXPR_NATIVE:
        lower_native(compiler, expr);
        return expr;
    default:
        return expr;
    }
}
