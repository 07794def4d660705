/* Vectors. OpenCL works on them whole, and CUDA and the host by components. */
#include <string.h>

#include "random/generator.h"

typedef struct {
    const char *whole; /* at the level of a postfix expression */
    const char *components[4];
} vector;

static vector draw_vector(generator *g, type of, int depth);

static const char *component_list(generator *g, vector value, type of)
{
    const char *list = value.components[0];
    for (int i = 1; i < of.width; i++) {
        list = TEXT("%s, %s", list, value.components[i]);
    }
    return list;
}

static const char *made(generator *g, vector value, type of)
{
    return TEXT("make_%s(%s)", type_name(g, of), component_list(g, value, of));
}

static vector from_scalars(generator *g, type of)
{
    vector result = {0};
    bool splat = one_in(g, 4);
    for (int i = 0; i < of.width; i++) {
        result.components[i] = splat && i > 0 ? result.components[0]
                                              : initialiser(g, (type){SCALAR, of.scalar, 0}, "");
    }
    result.whole = TEXT("((%s)(%s))", type_name(g, of),
                        splat ? result.components[0] : component_list(g, result, of));
    return result;
}

static vector named(generator *g, const char *name, type of)
{
    vector result = {.whole = name};
    for (int i = 0; i < of.width; i++) {
        result.components[i] = TEXT("%s.%c", name, "xyzw"[i]);
    }
    return result;
}

static vector swizzled(generator *g, type of, int depth)
{
    type source = one_in(g, 2) ? of : (type){VECTOR, of.scalar, 2 + draw(g, 3)};
    vector from = draw_vector(g, source, depth);
    bool numbered = one_in(g, 3);
    vector result = {.whole = TEXT("%s.%s", from.whole, numbered ? "s" : "")};
    for (int i = 0; i < of.width; i++) {
        int taken = draw(g, source.width);
        result.whole = TEXT("%s%c", result.whole, (numbered ? "0123" : "xyzw")[taken]);
        result.components[i] = from.components[taken];
    }
    return result;
}

/* An integer becomes a float only once it is small, and a float becomes only an int or long. */
static vector converted(generator *g, type of, int depth)
{
    type source = {VECTOR, g->vector_types[draw(g, 2)].scalar, of.width};
    source.scalar =
        is_real(source.scalar) && of.scalar != INT && of.scalar != LONG ? SHORT : source.scalar;
    vector from = draw_vector(g, source, depth);
    const char *reduction =
        is_real(of.scalar) ? TEXT(" %% (%s)100", scalars[source.scalar].name) : "";
    const char *scaling = is_real(of.scalar) ? " * 0.25f - 1.5f" : "";
    vector result = {
        .whole = TEXT("(convert_%s(%s%s)%s)", type_name(g, of), from.whole, reduction, scaling)};
    for (int i = 0; i < of.width; i++) {
        result.components[i] =
            TEXT("((%s)(%s%s)%s)", scalars[of.scalar].name, from.components[i], reduction, scaling);
    }
    return result;
}

/* Components are not promoted, and a shift's count is taken modulo their size. */
static vector combined(generator *g, vector left, const char *sign, vector right, type of)
{
    range all = scalars[of.scalar].stored;
    const char *name = scalars[of.scalar].name;
    vector result = {.whole = TEXT("(%s %s %s)", left.whole, sign, right.whole)};
    for (int i = 0; i < of.width; i++) {
        const char *second = strchr("<>", *sign) ? TEXT("(%s & %d)", right.components[i],
                                                        all.bits + all.negative - 1)
                                                 : right.components[i];
        result.components[i] =
            TEXT("(%s)(%s%s %s %s)", name, of.scalar == USHORT ? "(unsigned)" : "",
                 left.components[i], sign, second);
    }
    return result;
}

static const char *draw_sign(generator *g, type of)
{
    return draw_word(g, scalars[of.scalar].stored.negative ? "& | ^ >>" : "+ - * ^ << >>");
}

static vector divided(generator *g, vector left, type of)
{
    int divisor = 2 + draw(g, 20);
    divisor = one_in(g, 2) ? -divisor : divisor;
    vector right = {.whole = TEXT("(%s)%d", scalars[of.scalar].name, divisor)};
    for (int i = 0; i < of.width; i++) {
        right.components[i] = right.whole;
    }
    return combined(g, left, draw_word(g, "/ %"), right, of);
}

/* A comparison of vectors gives -1 for true, which is what ?: and select look for. */
static vector compared(generator *g, type of, int depth)
{
    vector a = draw_vector(g, of, depth);
    vector b = draw_vector(g, of, depth);
    const char *sign = draw_word(g, "< > <= >= == !=");
    const char *test = TEXT("%s %s %s", a.whole, sign, b.whole);
    bool as_mask = !is_real(of.scalar) && one_in(g, 2);
    vector result = {.whole = as_mask        ? TEXT("as_%s(%s)", type_name(g, of), test)
                              : one_in(g, 2) ? TEXT("(%s ? %s : %s)", test, a.whole, b.whole)
                                             : TEXT("select(%s, %s, %s)", b.whole, a.whole, test)};
    for (int i = 0; i < of.width; i++) {
        result.components[i] = TEXT(
            "(%s)(%s %s %s ? %s : %s)", scalars[of.scalar].name, a.components[i], sign,
            b.components[i], as_mask ? "-1" : a.components[i], as_mask ? "0" : b.components[i]);
    }
    return result;
}

static vector draw_vector(generator *g, type of, int depth)
{
    if (depth == 0) {
        const object *found = one_in(g, 5) ? NULL : find_object(g, (wish){&of, .space = ANY_SPACE});
        return found ? named(g, place(g, found, 0), of) : from_scalars(g, of);
    }
    switch (draw(g, is_real(of.scalar) ? 3 : 7)) {
    case 0:
        return swizzled(g, of, depth - 1);
    case 1:
        return converted(g, of, depth - 1);
    case 2:
        return compared(g, of, depth - 1);
    case 3:
        return divided(g, draw_vector(g, of, depth - 1), of);
    default: {
        vector left = draw_vector(g, of, depth - 1);
        vector right = draw_vector(g, of, depth - 1);
        return combined(g, left, draw_sign(g, of), right, of);
    }
    }
}

const char *vector_expression(generator *g, type of)
{
    g->accesses.read = UINT64_MAX; /* CUDA's spelling repeats operands, so they have no effects */
    vector value = draw_vector(g, of, draw(g, 2));
    return TEXT(EITHER("%s", "%s"), value.whole, made(g, value, of));
}

void vector_statement(generator *g)
{
    type of = g->vector_types[draw(g, 2)];
    const object *target = find_object(g, (wish){&of, .to_write = true, .space = ANY_SPACE});
    if (!target) {
        declare_variable(g, of, "");
        return;
    }
    g->accesses.read = UINT64_MAX;
    const char *name = place(g, target, 1);
    vector old = named(g, name, of);
    vector value = draw_vector(g, of, 1 + draw(g, 2));
    if (g->is_cpp && !is_real(of.scalar) && one_in(g, 2)) {
        line(g, "%s ^= %s & %s;", name, made(g, value, of), vector_expression(g, of));
    } else if (one_in(g, 3)) {
        type pair = {VECTOR, of.scalar, 2};
        vector parts = draw_vector(g, pair, 1);
        int first = draw(g, of.width);
        int second = (first + 1 + draw(g, of.width - 1)) % of.width;
        old.components[first] = parts.components[0];
        old.components[second] = parts.components[1];
        line(g, EITHER("%s.%c%c = %s;", "%s = %s;"), name, "xyzw"[first], "xyzw"[second],
             parts.whole, name, made(g, old, of));
    } else if (!is_real(of.scalar) && one_in(g, 2)) {
        const char *sign = draw_sign(g, of);
        line(g, EITHER("%s %s= %s;", "%s = %s;"), name, sign, value.whole, name,
             made(g, combined(g, old, sign, value, of), of));
    } else {
        line(g, "%s = " EITHER("%s", "%s") ";", name, value.whole, made(g, value, of));
    }
}

/* As CUDA's programs give themselves. The two types differ. */
void define_vector_operators(generator *g)
{
    for (size_t i = 0; i < KR_COUNT(g->vector_types); i++) {
        type of = g->vector_types[i];
        if (is_real(of.scalar)) {
            continue;
        }
        const char *name = type_name(g, of);
        vector a = named(g, "a", of);
        vector b = named(g, "b", of);
        line(g, PART_START "__device__ %s operator&(%s a, const %s &b) { return %s; }" PART_END,
             name, name, name, made(g, combined(g, a, "&", b, of), of));
        line(g, PART_START "__device__ void operator^=(%s &a, %s b) { a = %s; }" PART_END, name,
             name, made(g, combined(g, a, "^", b, of), of));
    }
}
