/* A space's axes and rules, from the words of --tune and --where. */
#include <ctype.h>

#include "base/words.h"
#include "workloads/space.h"

enum {
    MOST_DEPTH = 32 /* of the brackets in a value */
};

static bool is_a_name(const char *text)
{
    bool is = text[0] != '\0' && !isdigit((unsigned char)text[0]);
    for (; *text; text++) {
        is &= kr_is_in_name(*text);
    }
    return is;
}

/* Whether the < at `at` opens a template's arguments, as in pair<int,int>, and is no operator. */
static bool opens_template(const char *at)
{
    if (at[1] == '<' || at[1] == '=') {
        return false;
    }
    int depth = 0;
    do {
        depth += (*at == '<') - (*at == '>');
    } while (*++at && depth > 0);
    return depth == 0 && strchr(",>:*&)", at[strspn(at, " ")]);
}

/* Where a value that starts `text` ends: at `closer`, or with '\0' for that at a comma too. NULL if
 * a bracket or a quote in it has no partner. */
static const char *find_end(const char *text, char closer, int depth)
{
    static const char openers[] = "([{\"'<";
    static const char closers[] = ")]}\"'>";
    bool is_quoted = closer == '"' || closer == '\'';
    const char *at = text;
    for (; *at && *at != closer && (closer || *at != ','); at++) {
        const char *opener = strchr(openers, *at);
        bool follows_name = at > text && kr_is_in_name(at[-1]);
        if (is_quoted) {
            at += at[0] == '\\' && at[1];
        } else if (opener && (*at != '<' || (follows_name && opens_template(at)))) {
            at = depth < MOST_DEPTH ? find_end(at + 1, closers[opener - openers], depth + 1) : NULL;
        } else if (strchr(")]}", *at)) {
            at = NULL;
        }
        if (!at) {
            return NULL;
        }
    }
    return *at || !closer ? at : NULL;
}

static kr_status read_values(const char *list, kr_arena *arena, kr_axis *axis, kr_error *error)
{
    const char **values = NULL;
    for (bool has_more = true; has_more;) {
        const char *end = find_end(list, '\0', 0);
        if (!end) {
            return KR_FAIL(error, KR_BAD_INPUT,
                           "the brackets and quotes of '%.80s' must pair up, at most %d deep", list,
                           MOST_DEPTH);
        }
        const char *value = kr_trimmed(list, (size_t)(end - list), arena);
        has_more = *end == ',';
        list = end + has_more;
        if (!value[0]) {
            return KR_FAIL(error, KR_BAD_INPUT, "a value is missing");
        }
        if (strpbrk(value, "\r\n")) {
            return KR_FAIL(error, KR_BAD_INPUT, "a value runs over two lines");
        }
        if (axis->count == KR_MAX_AXIS_VALUES) {
            return KR_FAIL(error, KR_BAD_INPUT, "a name has at most %s values",
                           kr_label_count(KR_MAX_AXIS_VALUES).text);
        }
        for (size_t i = 0; i < axis->count; i++) {
            if (strcmp(values[i], value) == 0) {
                return KR_FAIL(error, KR_BAD_INPUT, "'%.80s' is in the list twice", value);
            }
        }
        axis->values = values = kr_arena_grow(arena, values, axis->count, sizeof *values);
        values[axis->count++] = value;
    }
    return KR_OK;
}

kr_status kr_space_add_list(kr_space *space, const char *list, kr_arena *arena, kr_error *error)
{
    size_t length = strcspn(list, "=");
    kr_axis axis = {.name = kr_trimmed(list, length, arena)};
    if (!list[length] || !is_a_name(axis.name)) {
        return KR_FAIL(error, KR_BAD_INPUT, "write a name and its values, as in BLOCK=64,128,256");
    }
    for (size_t i = 0; i < space->axis_count; i++) {
        if (strcmp(space->axes[i].name, axis.name) == 0) {
            return KR_FAIL(error, KR_BAD_INPUT, "%.80s has a list already", axis.name);
        }
    }
    if (space->axis_count == KR_MAX_AXES) {
        return KR_FAIL(error, KR_BAD_INPUT, "at most %d names can be tuned", KR_MAX_AXES);
    }
    KR_TRY(read_values(list + length + 1, arena, &axis, error));
    axis.usual = axis.count;
    space->axes[space->axis_count++] = axis;
    return KR_OK;
}

static kr_status refuse_name(void *context, const char *name, kr_term *term, kr_error *error)
{
    (void)context;
    (void)term;
    return KR_FAIL(error, KR_BAD_INPUT, "'%.80s' is not among the names that are tuned", name);
}

static bool read_number(const char *text, kr_number *number)
{
    kr_formula formula;
    kr_error ignored;
    if (kr_formula_parse(text, &(kr_resolver){refuse_name, NULL}, &formula, &ignored) != KR_OK) {
        return false;
    }
    kr_answer answer = kr_formula_evaluate(formula.terms, formula.count, NULL);
    *number = answer.number;
    return !answer.fault;
}

typedef struct {
    kr_space *space;
    const kr_resolver *others;
    kr_arena *arena;
} scope;

static kr_status read_numbers(kr_axis *axis, kr_arena *arena, kr_error *error)
{
    kr_number *numbers = kr_arena_allocate(arena, axis->count, sizeof *numbers);
    for (size_t i = 0; i < axis->count; i++) {
        if (!read_number(axis->values[i], &numbers[i])) {
            return KR_FAIL(error, KR_BAD_INPUT, "%s can be '%.80s', which is no number", axis->name,
                           axis->values[i]);
        }
    }
    axis->numbers = numbers;
    return KR_OK;
}

static kr_status resolve(void *context, const char *name, kr_term *term, kr_error *error)
{
    const scope *in = context;
    for (uint32_t slot = 0; slot < in->space->axis_count; slot++) {
        kr_axis *axis = &in->space->axes[slot];
        if (strcmp(axis->name, name) == 0) {
            *term = (kr_term){.kind = KR_TERM_SLOT, .index = slot};
            return axis->numbers ? KR_OK : read_numbers(axis, in->arena, error);
        }
    }
    return in->others ? in->others->resolve(in->others->context, name, term, error)
                      : refuse_name(NULL, name, term, error);
}

/* Whether two comparisons meet with nothing between them, as in 1<x<3. */
static bool chains_comparisons(const char *text)
{
    uint64_t has_compared = 0; /* a bit for each open bracket, the innermost lowest */
    for (const char *at = text; *at; at++) {
        bool is_pair = at[1] == at[0] && strchr("<>&|=", *at);
        bool compares =
            *at == '=' || (*at == '!' && at[1] == '=') || (strchr("<>", *at) && !is_pair);
        if (compares && (has_compared & 1)) {
            return true;
        }
        if (*at == '(' || *at == ')') {
            has_compared = *at == '(' ? has_compared << 1 : has_compared >> 1;
        } else if (compares || strchr("&|?:,", *at)) {
            has_compared = (has_compared & ~UINT64_C(1)) | compares;
        }
        at += is_pair || (compares && at[1] == '=');
    }
    return false;
}

kr_status kr_space_add_rule(kr_space *space, const char *text, const kr_resolver *others,
                            kr_arena *arena, kr_error *error)
{
    if (space->rule_count == KR_MAX_RULES) {
        return KR_FAIL(error, KR_BAD_INPUT, "there can be %d conditions; join them with &&",
                       KR_MAX_RULES);
    }
    kr_formula *rule = kr_arena_allocate(arena, 1, sizeof *rule);
    scope in = {space, others, arena};
    KR_TRY(kr_formula_parse(text, &(kr_resolver){resolve, &in}, rule, error));
    if (chains_comparisons(text)) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "comparisons do not chain as in Python; write 1<X && X<3 for 1<X<3");
    }
    space->rules[space->rule_count] = rule;
    space->rule_texts[space->rule_count++] = kr_arena_copy(arena, text, strlen(text));
    return KR_OK;
}
