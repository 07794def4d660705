/* Statements. Every loop is short, and each function folds what it sees into its `sum`. */
#include <string.h>

#include "random/generator.h"

enum {
    EXPRESSION_DEPTH = 3,
    MOST_TURNS = 4,
    COUNTER_BITS = 3
};

static void start_expression(generator *g)
{
    g->accesses = (accesses){0};
}

/* A real is observed as a whole number, which hides the sign of a zero. */
static const char *observable(generator *g, term value)
{
    return is_real(value.type)
               ? TEXT("(%s)(%s * 64)", scalars[LONG].name, at_level(g, value, PRODUCT))
               : at_level(g, value, PRODUCT);
}

static void observe(generator *g, const char *text)
{
    line(g, "sum = sum * 31 + %s;", text);
}

void observe_objects(generator *g, size_t first)
{
    for (size_t i = first; i < g->object_count; i++) {
        const object *seen = &g->objects[i];
        if (seen->type.form != SCALAR || seen->read_only || seen->pointer) {
            continue;
        }
        bool real = is_real(seen->type.scalar);
        kr_text_append(&g->text, PART_START);
        visit_elements(g, seen, real ? "sum = sum * 31 + (int)(" : "sum = sum * 31 + ",
                       real ? " * 8)" : "");
        kr_text_append(&g->text, PART_END);
    }
}

void declare_variable(generator *g, type of, const char *lengths)
{
    start_expression(g);
    const char *name = new_name(g);
    const char *declarator = name;
    const char *pattern = name;
    for (const char *length = lengths; *length; length++) {
        declarator = TEXT("%s[%c]", declarator, *length);
        pattern = TEXT("%s[#%c]", pattern, *length);
    }
    const char *type_text = type_name(g, of);
    const char *value;
    if (*lengths || of.form != SCALAR) {
        value = initialiser(g, of, lengths);
    } else if (g->is_cpp && one_in(g, 4)) {
        type_text = "auto";
        value = cast(g, storable(g, expression(g, 2), of.scalar), of.scalar).text;
    } else {
        value = at_level(g, storable(g, expression(g, 2), of.scalar), ASSIGNMENT);
    }
    line(g, PART_START "%s %s = %s;" PART_END, type_text, declarator, value);
    add_object(g, (object){pattern, of, .storage = new_storage(g)});
}

static const char *pointer_type_for(generator *g, const object *row)
{
    bool is_const = row->read_only && row->space != CONSTANT;
    return TEXT("%s%s", is_const ? "const " : "", pointer_type_name(g, row->type, row->space));
}

static void declare_pointer(generator *g)
{
    const object *row = find_object(g, (wish){.as_row = true, .space = ANY_SPACE});
    if (!row) {
        return;
    }
    object pointer = *row;
    pointer.pointer = pointer.pattern = new_name(g);
    pointer.bias = draw(g, POINTER_REACH);
    pointer.origin = row;
    line(g, "%s%s = %s%s;", pointer_type_for(g, row), pointer.pointer, pointer_into(g, row, 2),
         pointer.bias > 0 ? TEXT(" + %d", pointer.bias) : "");
    add_object(g, pointer);
}

static void declare_reference(generator *g)
{
    const object *target = find_object(g, (wish){.to_write = true, .space = ANY_SPACE});
    if (target) {
        object reference = {new_name(g), target->type, target->space, .storage = target->storage};
        line(g, "%s &%s = %s;", type_name(g, target->type), reference.pattern, place(g, target, 2));
        add_object(g, reference);
    }
}

static void declaration(generator *g)
{
    static const char *const shapes[] = {"8", "28", "32", "232"};
    type number = {SCALAR, draw_scalar_type(g), 0};
    switch (draw(g, g->is_cpp ? 10 : 8)) {
    case 0:
        declare_variable(g, number, shapes[draw(g, KR_COUNT(shapes))]);
        break;
    case 1:
    case 2:
    case 3:
        declare_pointer(g);
        break;
    case 8:
    case 9:
        declare_reference(g);
        break;
    default:
        declare_variable(g, number, "");
    }
}

/* Moves a pointer within the row that it came from, or walks one away and back. */
static void move_pointer(generator *g)
{
    const object *moved = find_object(g, (wish){.as_row = true, .space = ANY_SPACE});
    if (!moved || !moved->pointer) {
        declare_pointer(g);
        return;
    }
    const char *name = moved->pointer;
    if (!moved->origin || one_in(g, 2)) {
        const char *step = binary(g, expression(g, 1), "&", small(g, 1)).text;
        const char *next = observable(g, load(g, moved, TEXT("(*%s++)", name)));
        line(g, "{ int n = %s; %s -= %d - n; sum = sum * 31 + %s; %s += %d - n; --%s; }", step,
             name, moved->bias, next, name, moved->bias, name);
        return;
    }
    line(g, "%s = %s + %d;", name, pointer_into(g, moved->origin, 2), moved->bias);
}

/* An update that could overflow, or lose exactness, with a statement beside it that prevents it. */
static void guarded_update(generator *g)
{
    static const scalar types[] = {INT, INT, LONG, FLOAT, DOUBLE};
    type of = {SCALAR, types[draw(g, KR_COUNT(types))], 0};
    const object *target = find_object(g, (wish){&of, .to_write = true, .space = ANY_SPACE});
    if (!target) {
        declare_variable(g, of, "");
        return;
    }
    const char *name = place(g, target, 0);
    term value = storable(g, expression(g, 2), of.scalar == DOUBLE ? DOUBLE : FLOAT);
    const char *change = one_in(g, 4) ? TEXT("%s%s", name, draw_word(g, "++ --"))
                                      : TEXT("%s %s= %s", name, draw_word(g, "+ - *"),
                                             at_level(g, value, ASSIGNMENT));
    if (is_real(of.scalar)) {
        range stored = scalars[of.scalar].stored;
        term grown = {name, POSTFIX, of.scalar, {2 * stored.bits + 1, true, 2 * stored.fraction}};
        line(g, "%s; %s = %s;", change, name, storable(g, grown, of.scalar).text);
    } else {
        line(g, "%s %%= 500; %s;", name, change);
    }
}

static void copy_record(generator *g)
{
    type of = {RECORD, VOID, draw(g, RECORD_COUNT)};
    const object *target = find_object(g, (wish){&of, .to_write = true, .space = ANY_SPACE});
    const object *source = find_object(g, (wish){&of, .space = ANY_SPACE});
    if (target && source) {
        const char *from = place(g, source, 1);
        line(g, "%s = %s;", place(g, target, 1), from);
    }
}

void return_statement(generator *g)
{
    start_expression(g);
    if (g->function->result == VOID) {
        const object *target = find_object(
            g, (wish){.to_write = true, .space = ANY_SPACE, .storage = CALLERS_STORAGE});
        term sum = whole("sum", POSTFIX, ULONG);
        if (target) {
            const char *name = place(g, target, 0);
            line(g, "%s = %s;", name, storable(g, sum, target->type.scalar).text);
        }
        line(g, "return;");
    } else {
        term sum = whole("sum % 251", PRODUCT, ULONG);
        sum.range.bits = 8;
        sum = cast(g, sum, INT);
        term result = binary(g, expression(g, 2), "+", sum);
        line(g, "return %s;", storable(g, result, g->function->result).text);
    }
}

/* The new variable has the old one's type, so that all that was known of that still holds. */
static void hide_variable(generator *g)
{
    start_expression(g);
    const object *hidden = find_object(g, (wish){.to_write = true, .space = PRIVATE});
    if (!hidden || hidden->pointer || strpbrk(hidden->pattern, "[.(>")) {
        return;
    }
    g->accesses.written = hidden->storage;
    term value = storable(g, expression(g, 1), hidden->type.scalar);
    line(g, PART_START "%s %s; %s = %s;" PART_END, type_name(g, hidden->type), hidden->pattern,
         hidden->pattern, at_level(g, value, ASSIGNMENT));
}

static void jump(generator *g)
{
    line(g, "if (%s) {", condition(g, 1).text);
    g->indent++;
    if (g->in_loop && one_in(g, 2)) {
        line(g, "continue;");
    } else if ((g->in_loop || g->in_switch) && !one_in(g, 4)) {
        line(g, "break;");
    } else if (g->function) {
        return_statement(g);
    } else { /* few items leave the kernel early, so that the rest of it is tested */
        line(g, "if (sum %% 8 == 0) { sums[item] = sum; return; }");
    }
    g->indent--;
    line(g, "}");
}

static void block(generator *g, int depth)
{
    size_t first = g->object_count;
    g->indent++;
    if (one_in(g, 3)) {
        hide_variable(g);
    }
    if (g->in_loop && one_in(g, 2)) {
        start_expression(g);
        kr_text_append(&g->text, PART_START);
        jump(g);
        kr_text_append(&g->text, PART_END);
    }
    statements(g, 1 + draw(g, 3), depth);
    observe_objects(g, first);
    g->indent--;
    g->object_count = first;
}

static void if_statement(generator *g, int depth)
{
    line(g, "if (%s) {", condition(g, 2).text);
    block(g, depth);
    if (one_in(g, 4)) {
        start_expression(g);
        line(g, "} else if (%s) {", condition(g, 2).text);
        block(g, depth);
    }
    if (one_in(g, 2)) {
        line(g, "} else {");
        block(g, depth);
    }
    line(g, "}");
}

static void switch_statement(generator *g, int depth)
{
    static const scalar types[] = {INT, INT, UINT, CHAR, USHORT, LONG, ENUM};
    scalar type = types[draw(g, KR_COUNT(types))];
    term selector = narrowed(g, cast(g, expression(g, 2), type), 2, 0);
    line(g, "switch (%s) {", selector.text);
    g->in_switch = true;
    int count = 2 + draw(g, 3);
    int default_place = draw(g, count + 1);
    int lowest = selector.range.negative ? -2 : 0;
    int first = draw(g, 4);
    for (int i = 0; i < count; i++) {
        const char *label =
            i == default_place ? "default" : TEXT("case %d", lowest + (first + i) % 4);
        if (one_in(g, 4)) {
            start_expression(g);
            line(g, "%s: %s;", label, i + 1 < count && one_in(g, 2) ? "" : update(g, 1).text);
            continue;
        }
        line(g, "%s: {", label);
        block(g, depth);
        line(g, "}%s", one_in(g, 3) ? "" : " break;");
    }
    g->in_switch = false;
    line(g, "}");
}

static void pointer_loop(generator *g, const object *row, int depth)
{
    const char *name = new_name(g);
    const char *end = new_name(g);
    const char *start = pointer_into(g, row, 1);
    line(g, "for (%s%s = %s, *%s = %s + %d; %s %s %s; %s++) {", pointer_type_for(g, row), name,
         start, end, name, MOST_TURNS, name, draw_word(g, "< !="), end, name);
    add_object(g, (object){TEXT("(*%s)", name), row->type, row->space, row->storage,
                           .read_only = row->read_only});
    add_object(g, (object){TEXT("((int)(%s - %s))", end, name),
                           {SCALAR, INT, 0},
                           .read_only = true,
                           .counter_bits = COUNTER_BITS});
    block(g, depth);
    line(g, "}");
}

static void counted_loop(generator *g, int depth)
{
    const char *name = new_name(g);
    type counter = {SCALAR, draw_integer_type(g), 0};
    const char *declared = TEXT("%s %s = 0", type_name(g, counter), name);
    int turns = 2 + draw(g, MOST_TURNS - 1);
    const char *more = one_in(g, 2) ? TEXT(" && %s", at_level(g, condition(g, 1), BIT_OR)) : "";
    start_expression(g);
    const char *step = one_in(g, 3) ? TEXT(", %s", update(g, 1).text) : "";
    add_object(g, (object){name, counter, .read_only = true, .counter_bits = COUNTER_BITS});
    switch (draw(g, 5)) {
    case 0:
        line(g, "%s; while (%s++ < %d%s) {", declared, name, turns, more);
        block(g, depth);
        line(g, "}");
        break;
    case 1:
        line(g, "%s; do {", declared);
        block(g, depth);
        line(g, "} while (++%s < %d%s);", name, turns, more);
        break;
    case 2:
        line(g, "for (%s;; %s++) {", declared, name);
        start_expression(g);
        line(g, "    %s;", update(g, 1).text);
        line(g, "    if (!(%s < %d%s)) break;", name, turns - 1, more);
        block(g, depth);
        line(g, "}");
        break;
    default:
        line(g, "for (%s; %s < %d%s; %s++%s) {", declared, name, turns, more, name, step);
        block(g, depth);
        line(g, "}");
    }
}

static void loop(generator *g, int depth)
{
    size_t object_count = g->object_count;
    bool in_loop = g->in_loop;
    bool in_switch = g->in_switch;
    g->in_loop = true;
    g->in_switch = false;
    g->repeats *= MOST_TURNS;
    const object *row =
        one_in(g, 4) ? find_object(g, (wish){.as_row = true, .space = ANY_SPACE}) : NULL;
    if (row) {
        pointer_loop(g, row, depth);
    } else {
        counted_loop(g, depth);
    }
    g->repeats /= MOST_TURNS;
    g->in_loop = in_loop;
    g->in_switch = in_switch;
    g->object_count = object_count;
}

static void simple_statement(generator *g)
{
    term result;
    switch (draw(g, 16)) {
    case 0:
    case 1:
        declaration(g);
        break;
    case 2:
        move_pointer(g);
        break;
    case 3:
        guarded_update(g);
        break;
    case 4:
        copy_record(g);
        break;
    case 5:
        vector_statement(g);
        break;
    case 6:
    case 7:
        jump(g);
        break;
    case 8:
    case 9:
        if (call(g, 1, false, &result)) {
            line(g, "%s%s;", result.type == VOID ? "" : "sum += ",
                 result.type == VOID ? result.text : observable(g, result));
        }
        break;
    case 10:
    case 11:
    case 12:
        line(g, "%s;", update(g, EXPRESSION_DEPTH - 1).text);
        break;
    default:
        observe(g, observable(g, expression(g, EXPRESSION_DEPTH)));
    }
}

void statements(generator *g, int count, int depth)
{
    for (int i = 0; i < count; i++) {
        start_expression(g);
        g->cost += g->repeats;
        kr_text_append(&g->text, PART_START);
        int kind = depth > 0 ? draw(g, 16) : -1;
        if (kind == 0 || kind == 1) {
            if_statement(g, depth - 1);
        } else if (kind == 2 || kind == 3) {
            loop(g, depth - 1);
        } else if (kind == 4 && !g->in_switch) { /* OpenGL has no continue out of two switches */
            switch_statement(g, depth - 1);
        } else {
            simple_statement(g);
        }
        kr_text_append(&g->text, PART_END);
    }
}
