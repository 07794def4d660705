/* Vectors of 8 and 16 are parsed as any others, and then become structs of quarters: vectors of
 * four. First stores are made plain, then operations are done by quarters, and last the types
 * change. An operation's result is a list of quarters, which the next one takes apart again. */
#include "lang/parse/parser.h"
#include "lang/tree/builtins.h"

enum {
    QUARTER = KR_MAX_WIDTH,
    MOST_QUARTERS = KR_MAX_SOURCE_WIDTH / QUARTER
};

typedef struct {
    kr_compiler *compiler;
    kr_function *function;
    const kr_type *records[KR_DOUBLE + 1][MOST_QUARTERS + 1];
} splitter;

static unsigned quarter_count(const kr_type *type)
{
    return type->width / QUARTER;
}

static const kr_type *quarter_type(const kr_type *type)
{
    return kr_vector_type(type->kind, QUARTER);
}

/* It is aligned only as a quarter is. A struct that holds it keeps OpenCL's offsets itself. */
static const kr_type *record_for(splitter *s, const kr_type *wide, kr_place place)
{
    static const char *const names[MOST_QUARTERS] = {"s0123", "s4567", "s89ab", "scdef"};
    kr_compiler *compiler = s->compiler;
    const kr_type **known = &s->records[wide->kind][quarter_count(wide)];
    if (!*known) {
        const char *name =
            kr_arena_format(&compiler->arena, "wide_%s", kr_type_name(compiler, wide));
        *known = kr_record_type_new(compiler, name, false, place);
        for (unsigned i = 0; i < quarter_count(wide); i++) {
            kr_record_add(compiler, (*known)->record, names[i], quarter_type(wide), 0, place);
        }
        kr_record_finish((*known)->record, 0);
    }
    return *known;
}

/* ---- Stores ---- */

static bool stays_in_a_quarter(const uint8_t *lanes, unsigned count)
{
    for (unsigned i = 1; i < count; i++) {
        if (lanes[i] / QUARTER != lanes[0] / QUARTER) {
            return false;
        }
    }
    return true;
}

/* CUDA cannot copy a volatile struct whole, so such a vector goes by its quarters. */
static bool is_volatile_wide(const kr_expr *expr)
{
    return kr_is_wide(expr->type) && (expr->type->qualifiers & KR_VOLATILE);
}

static kr_expr *plainly_read(kr_compiler *compiler, kr_expr *value)
{
    return value && is_volatile_wide(value) ? kr_slice(compiler, value, 0, value->type->width)
                                            : value;
}

static void read_plainly(void *compiler, kr_stmt *stmt)
{
    stmt->value = plainly_read(compiler, stmt->value);
}

static kr_expr *store_scattered(splitter *s, kr_expr *target, kr_expr *value, kr_expr **steps)
{
    kr_compiler *compiler = s->compiler;
    value = kr_keep_in(compiler, s->function, value, steps);
    unsigned width = target->type->width;
    for (unsigned i = 0, count; i < width; i += count) {
        bool is_whole = i + QUARTER <= width && (target->kind != KR_EXPR_SWIZZLE ||
                                                 stays_in_a_quarter(target->lanes + i, QUARTER));
        count = is_whole ? QUARTER : 1;
        *steps = kr_after(compiler, *steps,
                          kr_assign(compiler, NULL, kr_slice(compiler, target, i, count),
                                    kr_slice(compiler, value, i, count)));
    }
    return value;
}

static kr_expr *simplify_store(void *context, kr_expr *expr, bool is_discarded)
{
    splitter *s = context;
    kr_compiler *compiler = s->compiler;
    bool copies = expr->kind == KR_EXPR_ASSIGN || expr->kind == KR_EXPR_CALL;
    for (size_t i = expr->kind == KR_EXPR_ASSIGN; copies && i < expr->count; i++) {
        expr->operands[i] = plainly_read(compiler, expr->operands[i]);
    }
    if (!kr_is_update(expr)) {
        return expr;
    }
    kr_expr *target = expr->operands[0];
    bool is_scattered =
        target->kind == KR_EXPR_SWIZZLE && !stays_in_a_quarter(target->lanes, target->type->width);
    is_scattered |= is_volatile_wide(target);
    if (!is_scattered && !(expr->op && kr_is_wide(expr->type))) {
        return expr;
    }
    kr_expr *steps = NULL;
    kr_remove_effects(compiler, s->function, target, &steps);
    bool gives_old_value = expr->is_postfix && !is_discarded;
    kr_expr *old = kr_expr_copy(compiler, target);
    old = gives_old_value ? kr_keep_in(compiler, s->function, old, &steps) : old;
    kr_expr *value = expr->kind == KR_EXPR_STEP ? kr_binary_with(compiler, expr->op, old, 1)
                     : expr->op ? kr_binary(compiler, expr->op, old, expr->operands[1])
                                : expr->operands[1];
    if (is_scattered) {
        value = store_scattered(s, target, value, &steps);
        steps = is_discarded ? steps : kr_after(compiler, steps, value);
    } else {
        steps = kr_after(compiler, steps, kr_assign(compiler, NULL, target, value));
    }
    return gives_old_value ? kr_after(compiler, steps, kr_expr_copy(compiler, old)) : steps;
}

/* ---- Operations. Each adds to `steps` what must be done first. ---- */

static kr_expr *without_commas(const splitter *s, kr_expr *expr, kr_expr **steps)
{
    for (; kr_is_operator(expr, ","); expr = expr->operands[1]) {
        *steps = kr_after(s->compiler, *steps, expr->operands[0]);
    }
    return expr;
}

static kr_expr *repeatable(const splitter *s, kr_expr *expr, kr_expr **steps)
{
    return kr_repeatable(s->compiler, s->function, without_commas(s, expr, steps), steps);
}

/* A vector of four or fewer is its own only quarter. */
static kr_expr *quarter_of(splitter *s, const kr_expr *vector, unsigned index)
{
    if (!kr_is_wide(vector->type)) {
        return kr_expr_copy(s->compiler, vector);
    }
    if (vector->kind == KR_EXPR_LIST) {
        return vector->operands[index];
    }
    return kr_select_member(s->compiler, kr_expr_copy(s->compiler, vector),
                            &record_for(s, vector->type, vector->place)->record->members[index]);
}

/* What each quarter may be taken from, once. */
static kr_expr *opened(const splitter *s, kr_expr *expr, kr_expr **steps)
{
    expr = without_commas(s, expr, steps);
    bool is_open = expr->kind == KR_EXPR_LIST && kr_is_wide(expr->type);
    return is_open ? expr : repeatable(s, expr, steps);
}

static kr_expr *list_of(const splitter *s, const kr_type *type, kr_expr **parts, size_t count)
{
    return count == 1 ? parts[0]
                      : kr_expr_new(s->compiler, KR_EXPR_LIST, kr_unqualified(s->compiler, type),
                                    parts[0]->place, parts, count);
}

/* Up to four components of a vector that is repeatable, or else that is read only here. */
static kr_expr *pick(splitter *s, const kr_expr *vector, const uint8_t *lanes, unsigned count)
{
    if (!stays_in_a_quarter(lanes, count)) {
        kr_expr **components = kr_expr_array(s->compiler, count);
        for (unsigned i = 0; i < count; i++) {
            components[i] = pick(s, vector, lanes + i, 1);
        }
        return list_of(s, kr_vector_type(vector->type->kind, count), components, count);
    }
    kr_expr *quarter = quarter_of(s, vector, lanes[0] / QUARTER);
    uint8_t inner[QUARTER];
    bool is_whole = count == quarter->type->width;
    for (unsigned i = 0; i < count; i++) {
        inner[i] = lanes[i] % QUARTER;
        is_whole &= inner[i] == i;
    }
    return is_whole ? quarter : kr_swizzle(s->compiler, quarter, inner, count);
}

static kr_expr *pick_run(splitter *s, const kr_expr *vector, unsigned first, unsigned count)
{
    uint8_t lanes[KR_MAX_SOURCE_WIDTH] = {0};
    for (unsigned i = 0; i < count; i++) {
        lanes[i] = (uint8_t)(first + i);
    }
    return pick(s, vector, lanes, count);
}

static kr_expr *split_swizzle(splitter *s, const kr_expr *expr, kr_expr **steps)
{
    kr_expr *vector = expr->operands[0];
    unsigned width = expr->type->width;
    if (width > QUARTER || !stays_in_a_quarter(expr->lanes, width) || !kr_is_lvalue(vector)) {
        vector = repeatable(s, vector, steps);
    }
    kr_expr **quarters = kr_expr_array(s->compiler, MOST_QUARTERS);
    size_t count = 0;
    for (unsigned i = 0; i < width; i += QUARTER) {
        quarters[count++] = pick(s, vector, expr->lanes + i, (unsigned)kr_min(width, QUARTER));
    }
    return list_of(s, expr->type, quarters, count);
}

/* `pieces` fill a wide vector, and none of them lies across two quarters. */
static kr_expr *join(const splitter *s, const kr_type *type, kr_expr **pieces)
{
    kr_expr **quarters = kr_expr_array(s->compiler, MOST_QUARTERS);
    for (unsigned i = 0; i < quarter_count(type); i++) {
        size_t count = 0;
        for (unsigned width = 0; width < QUARTER; count++) {
            width += pieces[count]->type->width;
        }
        quarters[i] = list_of(s, quarter_type(type), pieces, count);
        pieces += count;
    }
    return list_of(s, type, quarters, quarter_count(type));
}

static kr_expr *split_list(splitter *s, const kr_expr *list, kr_expr **steps)
{
    kr_expr **pieces = kr_expr_array(s->compiler, list->type->width);
    size_t count = 0;
    unsigned lane = 0;
    for (size_t i = 0; i < list->count; i++) {
        kr_expr *part = list->operands[i];
        unsigned width = part->type->width;
        if (lane % QUARTER + width <= QUARTER) {
            pieces[count++] = part->has_effects ? repeatable(s, part, steps) : part;
        } else {
            bool is_aligned = lane % QUARTER == 0;
            part = is_aligned ? opened(s, part, steps) : repeatable(s, part, steps);
            unsigned run = is_aligned ? QUARTER : 1;
            for (unsigned k = 0; k < width; k += run) {
                pieces[count++] = pick_run(s, part, k, run);
            }
        }
        lane += width;
    }
    return join(s, list->type, pieces);
}

/* A reinterpretation that changes the count of components goes by way of 32-bit words. */
static kr_expr *split_regrouping(splitter *s, const kr_expr *bitcast, kr_expr **steps)
{
    kr_compiler *compiler = s->compiler;
    const kr_type *word = kr_scalar_type(KR_UINT);
    const kr_type *pair = kr_vector_type(KR_UINT, 2);
    const kr_expr *from = repeatable(s, bitcast->operands[0], steps);
    unsigned word_count = kr_size_of(from->type) / kr_size_of(word);
    kr_expr **words = kr_expr_array(compiler, word_count);
    for (unsigned i = 0; i < word_count; i++) {
        unsigned run = kr_bits_of(word) / kr_bits_of(from->type);
        if (run > 0) {
            words[i] = kr_bitcast(compiler, pick_run(s, from, i * run, run), word);
        } else {
            words[i] = kr_component(compiler,
                                    kr_bitcast(compiler, pick_run(s, from, i / 2, 1), pair), i % 2);
        }
    }
    const kr_type *to = bitcast->type;
    unsigned run = kr_bits_of(word) / kr_bits_of(to);
    size_t count = run > 0 ? word_count : word_count / 2;
    for (size_t i = 0; i < count; i++) {
        kr_expr *bits = run > 0 ? words[i] : list_of(s, pair, words + 2 * i, 2);
        words[i] = kr_bitcast(compiler, bits, kr_vector_type(to->kind, run > 0 ? run : 1));
    }
    return kr_is_wide(to) ? join(s, to, words) : list_of(s, to, words, count);
}

static kr_expr *quarter_of_operand(splitter *s, const kr_expr *operand, unsigned index)
{
    kr_compiler *compiler = s->compiler;
    if (!operand->type->element || !kr_is_wide(operand->type->element)) {
        return quarter_of(s, operand, index);
    }
    kr_expr *whole = operand->kind == KR_EXPR_ADDRESS
                         ? operand->operands[0]
                         : kr_dereference(compiler, kr_expr_copy(compiler, operand));
    return kr_address(compiler, quarter_of(s, whole, index));
}

/* The operation for each quarter. That of a load or a store is at an offset of its own. */
static void fill_quarters(splitter *s, kr_expr *expr, const kr_type *wide, kr_expr **quarters,
                          kr_expr **steps)
{
    kr_compiler *compiler = s->compiler;
    /* A store of one quarter must not change what the next is made from. */
    bool stores = expr->kind == KR_EXPR_BUILTIN && strpbrk(expr->builtin->signature, "PQv");
    for (size_t i = 0; i < expr->count; i++) {
        kr_expr *operand = without_commas(s, expr->operands[i], steps);
        bool may_change = stores && !kr_is_simple(operand) && !operand->type->element;
        expr->operands[i] = may_change ? kr_keep_in(compiler, s->function, operand, steps)
                                       : opened(s, operand, steps);
    }
    bool moves = expr->kind == KR_EXPR_BUILTIN && strchr(expr->builtin->signature, 'A');
    for (unsigned k = 0; k < quarter_count(wide); k++) {
        kr_expr **operands = kr_expr_array(compiler, expr->count);
        for (size_t i = 0; i < expr->count; i++) {
            operands[i] = quarter_of_operand(s, expr->operands[i], k);
        }
        if (moves) {
            kr_expr **offset = &operands[expr->count - 2];
            *offset = kr_binary_with(compiler, "*", *offset, quarter_count(wide));
            *offset = k > 0 ? kr_binary_with(compiler, "+", *offset, k) : *offset;
        }
        if (expr->kind == KR_EXPR_BUILTIN) {
            const char *mover = expr->type->kind == KR_VOID ? "vstore4" : "vload4";
            const kr_builtin *builtin = moves ? kr_builtin_find(compiler, mover) : expr->builtin;
            quarters[k] = kr_builtin_call(compiler, builtin, operands, expr->count, expr->place);
        } else {
            expr->has_effects = false;
            quarters[k] = kr_expr_like(compiler, expr, operands);
        }
        quarters[k]->type = kr_is_wide(expr->type) ? quarter_type(expr->type) : expr->type;
    }
}

static kr_expr *split_group_copy(const splitter *s, const kr_expr *copy)
{
    kr_compiler *compiler = s->compiler;
    const kr_type *wide = copy->operation_type;
    kr_expr **operands = copy->operands;
    for (size_t i = 0; i < 2; i++) {
        const kr_type *element =
            kr_qualified(compiler, quarter_type(wide), operands[i]->type->element->qualifiers);
        operands[i] =
            kr_cast(compiler, operands[i], kr_pointer_type(compiler, element, copy->place));
    }
    operands[2] = kr_binary_with(compiler, "*", operands[2], quarter_count(wide));
    return kr_builtin_call(compiler, copy->builtin, operands, copy->count, copy->place);
}

static kr_expr *split_builtin(splitter *s, kr_expr *expr, kr_expr **steps)
{
    kr_compiler *compiler = s->compiler;
    const char *name = expr->builtin->name;
    const kr_type *wide = expr->operation_type;
    if (kr_same(name, "async_work_group_copy")) {
        return split_group_copy(s, expr);
    }
    if (expr->builtin->signature[0] == 'S' || expr->builtin->shape == KR_COLLECTIVE ||
        kr_is_among(name, "cross normalize fast_normalize")) {
        kr_refuse(compiler, expr->place, "%s of a %s", name, kr_type_name(compiler, wide));
    }
    kr_expr **quarters = kr_expr_array(s->compiler, MOST_QUARTERS);
    fill_quarters(s, expr, wide, quarters, steps);
    if (kr_is_wide(expr->type)) {
        return list_of(s, expr->type, quarters, quarter_count(wide));
    }
    kr_expr *all = quarters[0];
    for (unsigned i = 1; i < quarter_count(wide); i++) {
        all = expr->type->kind == KR_VOID
                  ? kr_after(compiler, all, quarters[i])
                  : kr_binary(compiler, kr_same(name, "any") ? "|" : "&", all, quarters[i]);
    }
    return expr->type->kind == KR_VOID ? all : kr_truth(compiler, all);
}

static kr_expr *split(splitter *s, kr_expr *expr, kr_expr **steps)
{
    bool takes_wide = expr->count > 0 && kr_is_wide(expr->operands[0]->type);
    if (expr->kind == KR_EXPR_BUILTIN) {
        return kr_is_wide(expr->operation_type) ? split_builtin(s, expr, steps) : expr;
    }
    if (!takes_wide && !kr_is_wide(expr->type)) {
        return expr;
    }
    if (expr->kind == KR_EXPR_SWIZZLE) {
        return split_swizzle(s, expr, steps);
    }
    if (expr->kind == KR_EXPR_BITCAST && !kr_is_componentwise(expr)) {
        return split_regrouping(s, expr, steps);
    }
    if (!kr_is_componentwise(expr)) {
        return expr;
    }
    if (expr->kind == KR_EXPR_LIST) {
        return split_list(s, expr, steps);
    }
    kr_expr **quarters = kr_expr_array(s->compiler, MOST_QUARTERS);
    fill_quarters(s, expr, expr->type, quarters, steps);
    return list_of(s, expr->type, quarters, quarter_count(expr->type));
}

static kr_expr *split_operation(void *context, kr_expr *expr, bool is_discarded)
{
    (void)is_discarded;
    splitter *s = context;
    for (size_t i = 0; i < expr->count; i++) {
        expr->has_effects |= expr->operands[i]->has_effects;
    }
    kr_expr *steps = NULL;
    expr = split(s, expr, &steps);
    return kr_after(s->compiler, steps, expr);
}

/* ---- Types ---- */

static const kr_type *split_type(splitter *s, const kr_type *type, kr_place place)
{
    kr_compiler *compiler = s->compiler;
    if (kr_is_wide(type)) {
        return kr_qualified(compiler, record_for(s, type, place), type->qualifiers);
    }
    kr_record *record = type->record;
    if (record && !record->is_split) {
        record->is_split = true;
        kr_descend(compiler, record->place);
        for (size_t i = 0; i < record->member_count; i++) {
            record->members[i].type = split_type(s, record->members[i].type, place);
        }
        kr_ascend(compiler);
    }
    const kr_type *element = type->element ? split_type(s, type->element, place) : NULL;
    if (element == type->element) {
        return type;
    }
    kr_type *changed = KR_NEW(compiler, kr_type);
    *changed = *type;
    changed->element = element;
    return changed;
}

static void change_type(void *context, kr_expr *expr);

static void change_symbol(splitter *s, kr_symbol *symbol)
{
    const kr_type *type = split_type(s, symbol->type, symbol->place);
    bool may_hold_wide = type != symbol->type || kr_innermost(type)->record;
    symbol->type = type;
    if (symbol->value && may_hold_wide && !symbol->is_split) {
        symbol->is_split = true;
        kr_stmt holder = {.kind = KR_STMT_DECLARATION,
                          .value = kr_expr_copy(s->compiler, symbol->value)};
        kr_rewrite(&holder, split_operation, s);
        kr_visit(&(kr_visitor){.expression = change_type, .context = s}, &holder);
        symbol->value = holder.value;
    }
}

static void change_type(void *context, kr_expr *expr)
{
    expr->type = split_type(context, expr->type, expr->place);
    if (expr->operation_type) {
        expr->operation_type = split_type(context, expr->operation_type, expr->place);
    }
    if (expr->kind == KR_EXPR_SYMBOL) {
        change_symbol(context, expr->symbol);
    }
}

void kr_split_wide_vectors(kr_parser *parser)
{
    const kr_reading *reading = parser->reading;
    splitter s = {.compiler = parser->compiler};
    for (size_t i = 0; i < reading->body_count; i++) {
        s.function = reading->bodies[i].function;
        kr_visit(&(kr_visitor){.statement = read_plainly, .context = s.compiler}, s.function->body);
        kr_rewrite(s.function->body, simplify_store, &s);
        kr_rewrite(s.function->body, split_operation, &s);
    }
    for (size_t i = 0; i < reading->body_count; i++) {
        kr_function *function = reading->bodies[i].function;
        function->result = split_type(&s, function->result, function->place);
        for (size_t k = 0; k < function->variable_count; k++) {
            change_symbol(&s, function->variables[k]);
        }
        kr_visit(&(kr_visitor){.expression = change_type, .context = &s}, function->body);
    }
}
