/* Expressions. What one part writes, no part that is unsequenced with it reads or writes. */
#include "random/generator.h"

static term leaf(generator *g, int depth)
{
    const object *found = one_in(g, 6) ? NULL : find_object(g, (wish){.space = ANY_SPACE});
    return found ? load(g, found, place(g, found, depth)) : literal(g, draw_scalar_type(g));
}

/* An operand that a sequence point sets apart from those made since `before`. */
static term sequenced(generator *g, accesses before, int depth)
{
    accesses earlier = g->accesses;
    g->accesses = before;
    term result = one_in(g, 3) ? update(g, depth) : expression(g, depth);
    g->accesses.read |= earlier.read;
    g->accesses.written |= earlier.written;
    return result;
}

static term in_sequence(generator *g, int depth)
{
    accesses before = g->accesses;
    const char *sign = draw_word(g, "&& || ? ? ,");
    term first = *sign == ',' || one_in(g, 4) ? update(g, depth) : condition(g, depth);
    term second = sequenced(g, before, depth);
    return *sign == '?' ? conditional(g, first, second, sequenced(g, before, depth))
                        : binary(g, first, sign, second);
}

static term operation(generator *g, const char *signs, int depth)
{
    term left = expression(g, depth);
    term right = expression(g, draw(g, depth + 1));
    bool reals = is_real(left.type) || is_real(right.type);
    const char *sign = draw_word(g, reals && *signs == '+' ? "+ - * + - * %" : signs);
    return binary(g, left, sign, right);
}

term condition(generator *g, int depth)
{
    switch (draw(g, 4)) {
    case 0:
        return expression(g, depth);
    case 1: {
        term bits = expression(g, depth);
        return binary(g, bits, "&", small(g, 1 << draw(g, 4)));
    }
    default:
        return operation(g, "< > <= >= < > == !=", depth > 0 ? depth - 1 : 0);
    }
}

/* An assignment or increment that is defined whatever its target holds. */
term update(generator *g, int depth)
{
    const object *target = find_object(g, (wish){.to_write = true, .space = ANY_SPACE});
    if (!target) {
        return leaf(g, depth);
    }
    scalar type = target->type.scalar;
    const char *text = place(g, target, depth);
    bool wraps = type >= CHAR && type <= ULONG && type != INT && type != LONG;
    term result;
    if (wraps && one_in(g, 3)) {
        const char *sign = draw_word(g, "++ --");
        result = one_in(g, 2) ? whole(TEXT("%s%s", sign, text), PREFIX, type)
                              : whole(TEXT("%s%s", text, sign), POSTFIX, type);
    } else {
        const char *sign =
            type > ULONG || one_in(g, 3) ? "" : draw_word(g, "+ - * / % << >> & | ^");
        term value = expression(g, depth);
        if (*sign) {
            term old = whole(text, POSTFIX, type);
            value = as_integer(g, value);
            make_safe(g, &old, sign, &value);
            sign = old.text == text ? sign : "^";
        } else {
            value = storable(g, value, type);
        }
        result =
            whole(TEXT("%s %s= %s", text, sign, at_level(g, value, ASSIGNMENT)), ASSIGNMENT, type);
    }
    g->accesses.written |= target->storage;
    return type == GENERIC ? cast(g, result, INT) : result;
}

term expression(generator *g, int depth)
{
    if (depth <= 0) {
        return leaf(g, 0);
    }
    term result;
    switch (draw(g, 16)) {
    case 0:
        return leaf(g, depth);
    case 1:
        result = expression(g, depth - 1);
        return unary(g, draw_word(g, "- - ~ ! +"), result);
    case 2:
    case 3:
        result = expression(g, depth - 1);
        return cast(g, result, draw_scalar_type(g));
    case 4:
    case 5:
        return in_sequence(g, depth - 1);
    case 6:
        return update(g, depth - 1);
    case 7:
        return condition(g, depth - 1);
    case 8:
        result = expression(g, depth - 1);
        return library_call(g, result, expression(g, depth - 1));
    case 9:
    case 10:
        return call(g, depth - 1, true, &result) ? result : leaf(g, depth);
    default:
        return operation(g, "+ - * / % + - * / % << >> & | ^", depth - 1);
    }
}

/* With everything taken as read, nothing more can be written in this full expression. */
term pure_expression(generator *g, int depth)
{
    g->accesses.read = UINT64_MAX;
    return expression(g, depth);
}
