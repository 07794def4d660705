/* The objects in scope, and the ways to reach them. No subscript or pointer leaves its array. */
#include <stdlib.h>
#include <string.h>

#include "random/generator.h"

const char *type_name(generator *g, type of)
{
    return of.form == RECORD   ? g->records[of.width].name
           : of.form == VECTOR ? TEXT("%s%d", scalars[of.scalar].vector_name, of.width)
                               : scalars[of.scalar].name;
}

const char *pointer_type_name(generator *g, type of, space in)
{
    static const char *const qualifiers[] = {
        [PRIVATE] = "",
        [GROUP] = EITHER("__local ", ""),
        [GLOBAL] = EITHER("global ", ""),
        [CONSTANT] = EITHER("constant ", "const "),
        [ANY_SPACE] = "",
    };
    return TEXT("%s%s *", qualifiers[in], type_name(g, of));
}

/* Two objects that get the same bit by chance are only kept further apart than they need be. */
uint64_t new_storage(generator *g)
{
    return UINT64_C(1) << g->object_count % 64;
}

void add_object(generator *g, object added)
{
    if (g->object_count == MOST_OBJECTS) {
        abort();
    }
    g->objects[g->object_count++] = added;
    object part = added;
    part.pointer = NULL;
    for (int i = 0; added.type.form == VECTOR && i < added.type.width; i++) {
        part.pattern = TEXT("%s.%c", added.pattern, "xyzw"[i]);
        part.type = (type){SCALAR, added.type.scalar, 0};
        add_object(g, part);
    }
    for (int i = 0; added.type.form == RECORD && i < MOST_MEMBERS; i++) {
        const member *field = &g->records[added.type.width].members[i];
        const char *owner = kr_starts_with(added.pattern, "(*")
                                ? TEXT("%.*s->", (int)strlen(added.pattern) - 3, added.pattern + 2)
                                : TEXT("%s.", added.pattern);
        part.pattern =
            TEXT("%s%s%s", owner, field->name, field->length ? TEXT("[#%d]", field->length) : "");
        part.type = field->type;
        add_object(g, part);
    }
}

static bool is_row(const object *candidate)
{
    return candidate->pointer || kr_has_extension(candidate->pattern, "[#8]");
}

static bool grants(const generator *g, const object *candidate, wish wanted)
{
    type own = candidate->type;
    bool right_type = !wanted.type
                          ? own.form == SCALAR
                          : own.form == wanted.type->form && own.width == wanted.type->width &&
                                own.scalar == wanted.type->scalar;
    uint64_t busy = g->accesses.written | (wanted.to_write ? g->accesses.read : 0);
    return right_type && !(candidate->storage & busy) &&
           !(wanted.to_write && candidate->read_only) && (!wanted.as_row || is_row(candidate)) &&
           (wanted.space == ANY_SPACE || wanted.space == candidate->space) &&
           (!wanted.storage || wanted.storage == candidate->storage);
}

const object *find_object(generator *g, wish wanted)
{
    const object *found = NULL;
    int weights = 0;
    for (size_t i = 0; i < g->object_count; i++) {
        const object *candidate = &g->objects[i];
        /* There are many members, and constants may be folded away. */
        int weight = strpbrk(candidate->pattern, ".>") || candidate->space == CONSTANT ? 1 : 4;
        if (grants(g, candidate, wanted) && draw(g, weights += weight) < weight) {
            found = candidate;
        }
    }
    g->accesses.read |= found ? found->storage : 0;
    return found;
}

static term index_below(generator *g, int count, int depth)
{
    if (depth <= 0 || one_in(g, 3)) {
        return small(g, draw(g, count));
    }
    term index = as_integer(g, expression(g, depth - 1));
    return binary(g, index, "&", small(g, count - 1));
}

static const char *fill_subscripts(generator *g, const char *pattern, int depth)
{
    const char *hole = strchr(pattern, '#');
    if (!hole) {
        return pattern;
    }
    term index = index_below(g, hole[1] - '0', depth);
    return TEXT("%.*s%s%s", (int)(hole - pattern), pattern, index.text,
                fill_subscripts(g, hole + 2, depth));
}

const char *place(generator *g, const object *of, int depth)
{
    if (!of->pointer) {
        return fill_subscripts(g, of->pattern, depth);
    }
    term index = index_below(g, POINTER_REACH, depth);
    if (of->bias > 0) {
        index = binary(g, cast(g, index, INT), "-", small(g, of->bias));
    }
    switch (draw(g, 4)) {
    case 0:
        return TEXT("(*%s)", of->pointer);
    case 1:
        return TEXT("(*(%s + %s))", of->pointer, at_level(g, index, PRODUCT));
    default:
        return TEXT("%s[%s]", of->pointer, index.text);
    }
}

term load(generator *g, const object *of, const char *text)
{
    term value = whole(text, POSTFIX, of->type.scalar);
    if (value.type == GENERIC) { /* its sign and size show through these, and none can overflow */
        static const char *const uses[] = {"", " / 3", " % 7", " >> 2", " > 100", " ^ sizeof(T)"};
        value.text = TEXT("(%s%s)", text, uses[draw(g, KR_COUNT(uses))]);
        return cast(g, value, draw_integer_type(g));
    }
    value.range = of->counter_bits ? (range){of->counter_bits, false, 0} : value.range;
    return value;
}

/* A pointer that reaches POINTER_REACH elements, at the level of a sum or above. */
const char *pointer_into(generator *g, const object *row, int depth)
{
    if (depth > 0 && one_in(g, 6)) {
        term choice = as_integer(g, pure_expression(g, depth - 1));
        const char *first = pointer_into(g, row, 0);
        return TEXT("(%s ? %s : %s)", at_level(g, choice, LOGICAL_OR), first,
                    pointer_into(g, row, 0));
    }
    if (row->pointer) {
        return row->bias > 0 ? TEXT("%s - %d", row->pointer, row->bias) : row->pointer;
    }
    const char *array =
        TEXT("%.*s", (int)(strrchr(row->pattern, '[') - row->pattern), row->pattern);
    array = fill_subscripts(g, array, depth);
    term index = index_below(g, POINTER_REACH, depth);
    bool has_advance =
        row->space <= GLOBAL && row->type.scalar == g->row_types[row->space] && !row->read_only;
    switch (draw(g, has_advance ? 5 : 4)) {
    case 0:
        return array;
    case 1:
        return TEXT("&%s[%s]", array, index.text);
    case 2:
        return TEXT("%s + %d - %s", array, POINTER_REACH, at_level(g, index, PRODUCT));
    case 3:
        return TEXT("%s + %s", at_level(g, index, SUM), array);
    default:
        return TEXT("advance%d(%s, %s)", row->space, array, index.text);
    }
}

/* `lengths` has a digit for each axis. A list may stop early, and leave the rest zero. */
const char *initialiser(generator *g, type of, const char *lengths)
{
    if (!*lengths && of.form == VECTOR) {
        return vector_expression(g, of);
    }
    if (!*lengths && of.form == SCALAR) {
        term value = storable(g, pure_expression(g, draw(g, 2)), of.scalar);
        return at_level(g, cast(g, value, of.scalar), ASSIGNMENT);
    }
    int count =
        *lengths ? 1 + draw(g, *lengths == '8' ? 5 : *lengths - '0') : MOST_MEMBERS - one_in(g, 4);
    const char *list = "";
    for (int i = 0; i < count; i++) {
        type inner = of;
        const char *inner_lengths = lengths + 1;
        if (!*lengths) {
            member field = g->records[of.width].members[i];
            inner = field.type;
            inner_lengths = field.length ? TEXT("%d", field.length) : "";
        }
        const char *item = initialiser(g, inner, inner_lengths);
        list = TEXT("%s%s%s", list, i > 0 ? ", " : "", item);
    }
    return TEXT("{%s}", list);
}

/* Writes loops that run `before`, an element, and `after`, for each element. */
void visit_elements(generator *g, const object *of, const char *before, const char *after)
{
    const char *loops = "";
    const char *element = of->pattern;
    for (char counter = 'i'; strchr(element, '#'); counter++) {
        const char *hole = strchr(element, '#');
        loops =
            TEXT("%sfor (int %c = 0; %c < %c; %c++) ", loops, counter, counter, hole[1], counter);
        element = TEXT("%.*s%c%s", (int)(hole - element), element, counter, hole + 2);
        g->cost += g->repeats * (hole[1] - '0');
    }
    line(g, "%s%s%s%s;", loops, before, element, after);
}
