/* Reading a formula. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/names.h"
#include "base/number.h"
#include "base/text.h"
#include "plan/operations.h"

enum {
    MOST_DEPTH = 64,
    WORD_BYTES = 256
};

static const char *const questions[] = {"len", "rows", "columns"};

typedef struct {
    const char *next;
    const kr_resolver *resolver;
    kr_formula *formula;
    unsigned depth;
    kr_error *error;
} reader;

static kr_status read_choice(reader *r);

static bool accept(reader *r, const char *text)
{
    r->next += strspn(r->next, " \t");
    bool found = kr_starts_with(r->next, text);
    r->next += found ? strlen(text) : 0;
    return found;
}

static kr_status expected(const reader *r, const char *what)
{
    return r->next[0] ? KR_FAIL(r->error, KR_BAD_INPUT, "expected %s before '%.40s'", what, r->next)
                      : KR_FAIL(r->error, KR_BAD_INPUT, "expected %s at the end", what);
}

static kr_status close_bracket(reader *r)
{
    return accept(r, ")") ? KR_OK : expected(r, "')'");
}

static kr_status add_term(reader *r, kr_term term)
{
    if (r->formula->count == KR_MAX_TERMS) {
        return KR_FAIL(r->error, KR_BAD_INPUT, "it has more than %d terms", KR_MAX_TERMS);
    }
    r->formula->terms[r->formula->count++] = term;
    return KR_OK;
}

static kr_status add_operation(reader *r, const kr_operation *operation)
{
    return add_term(
        r, (kr_term){.kind = KR_TERM_OPERATION, .index = (uint32_t)(operation - kr_operations)});
}

/* Any but a binary operator. */
static const kr_operation *find_operation(const char *name)
{
    const kr_operation *operation = kr_operations;
    while (operation->name && (operation->precedence > 0 || strcmp(operation->name, name) != 0)) {
        operation++;
    }
    return operation->name ? operation : NULL;
}

/* A name, with its namespace and member; or a number, with its exponent and suffix. */
static kr_status read_word(reader *r, char word[WORD_BYTES])
{
    const char *start = r->next += strspn(r->next, " \t");
    bool is_decimal = strchr(".0123456789", *start) && tolower(start[*start != '\0']) != 'x';
    for (;; r->next++) {
        char c = *r->next;
        bool is_sign = is_decimal && (c == '+' || c == '-') && tolower(r->next[-1]) == 'e';
        if (kr_starts_with(r->next, "::")) {
            r->next++;
        } else if (!isalnum((unsigned char)c) && c != '_' && c != '.' && !is_sign) {
            break;
        }
    }
    if (r->next == start || r->next - start >= WORD_BYTES) {
        r->next = start;
        return expected(r, "a number or a name");
    }
    kr_format(word, WORD_BYTES, "%.*s", (int)(r->next - start), start);
    return KR_OK;
}

/* C's suffixes are passed over, so that a macro's value can be read. */
static kr_status read_number(char *word, kr_number *number, kr_error *error)
{
    char *end;
    errno = 0;
    *number = (kr_number){KR_NUMBER_UNSIGNED,
                          .as_unsigned = strtoull(word, &end, tolower(word[1]) == 'x' ? 16 : 10)};
    if (end[strspn(end, "uUlL")] == '\0') {
        return errno ? KR_FAIL(error, KR_BAD_INPUT, "%s does not fit 64 bits", word) : KR_OK;
    }
    if (strpbrk(word, "kKMG")) {
        return kr_parse_size(word, &number->as_unsigned, error);
    }
    char *last = word + strlen(word) - 1;
    if (tolower(*last) == 'f') {
        *last = '\0';
    }
    number->kind = KR_NUMBER_REAL;
    return kr_parse_real(word, &number->as_real, error);
}

static kr_status add_name(reader *r, const char *name)
{
    kr_term term = {0};
    kr_status status = r->resolver->resolve(r->resolver->context, name, &term, r->error);
    return status == KR_OK ? add_term(r, term) : status;
}

static kr_status refuse_function(const reader *r, const char *name)
{
    if (strcmp(name, "sizeof") == 0) {
        return KR_FAIL(r->error, KR_BAD_INPUT,
                       "there is no sizeof: a buffer's length counts elements, and bytes are "
                       "written as a number");
    }
    const char *names[WORD_BYTES] = {0};
    size_t count = KR_COUNT(questions);
    memcpy(names, questions, sizeof questions);
    for (const kr_operation *operation = find_operation("abs"); operation->name; operation++) {
        names[count++] = operation->name;
    }
    return KR_FAIL(r->error, KR_BAD_INPUT, "unknown function '%s'; did you mean '%s'?", name,
                   kr_name_nearest(name, names));
}

static kr_status read_call(reader *r, const char *name)
{
    for (size_t i = 0; i < KR_COUNT(questions); i++) {
        if (strcmp(name, questions[i]) == 0) {
            char buffer[WORD_BYTES];
            char question[2 * WORD_BYTES];
            KR_TRY(read_word(r, buffer));
            KR_TRY(close_bracket(r));
            kr_format(question, sizeof question, "%s(%s)", name, buffer);
            return add_name(r, question);
        }
    }
    const kr_operation *function = find_operation(name);
    if (!function) {
        return refuse_function(r, name);
    }
    for (size_t i = 0; i < function->operand_count; i++) {
        KR_TRY(i == 0 || accept(r, ",") ? read_choice(r) : expected(r, "','"));
    }
    KR_TRY(close_bracket(r));
    return add_operation(r, function);
}

static kr_status read_primary(reader *r)
{
    if (accept(r, "(")) {
        KR_TRY(read_choice(r));
        return close_bracket(r);
    }
    char word[WORD_BYTES];
    KR_TRY(read_word(r, word));
    if (isdigit((unsigned char)word[0]) || word[0] == '.') {
        kr_term term = {0};
        KR_TRY(read_number(word, &term.number, r->error));
        return add_term(r, term);
    }
    return accept(r, "(") ? read_call(r, word) : add_name(r, word);
}

static kr_status descend(reader *r, kr_status (*read)(reader *))
{
    if (++r->depth > MOST_DEPTH) {
        return KR_FAIL(r->error, KR_BAD_INPUT, "it is nested more than %d deep", MOST_DEPTH);
    }
    KR_TRY(read(r));
    r->depth--;
    return KR_OK;
}

static kr_status read_unary(reader *r)
{
    static const char *const prefixes[] = {"-", "!", "~", "+"};
    for (size_t i = 0; i < KR_COUNT(prefixes); i++) {
        if (accept(r, prefixes[i])) {
            const kr_operation *operation = find_operation(prefixes[i]);
            KR_TRY(descend(r, read_unary));
            return operation ? add_operation(r, operation) : KR_OK;
        }
    }
    return read_primary(r);
}

static kr_status read_binary(reader *r, int least_precedence)
{
    KR_TRY(read_unary(r));
    for (;;) {
        const char *before = r->next;
        const kr_operation *operation = kr_operations;
        while (operation->precedence > 0 && !accept(r, operation->name)) {
            operation++;
        }
        if (operation->precedence < least_precedence) {
            r->next = before;
            return KR_OK;
        }
        KR_TRY(read_binary(r, operation->precedence + 1));
        KR_TRY(add_operation(r, operation));
    }
}

static kr_status read_branches(reader *r)
{
    KR_TRY(read_binary(r, 1));
    if (!accept(r, "?")) {
        return KR_OK;
    }
    KR_TRY(read_choice(r));
    KR_TRY(accept(r, ":") ? read_choice(r) : expected(r, "':'"));
    return add_operation(r, find_operation("?"));
}

static kr_status read_choice(reader *r)
{
    return descend(r, read_branches);
}

kr_status kr_formula_parse(const char *text, const kr_resolver *resolver, kr_formula *formula,
                           kr_error *error)
{
    reader r = {.next = text, .resolver = resolver, .formula = formula, .error = error};
    formula->count = 0;
    KR_TRY(read_choice(&r));
    r.next += strspn(r.next, " \t");
    return r.next[0] ? expected(&r, "an operator") : KR_OK;
}

bool kr_formula_has_slots(const kr_formula *formula)
{
    for (size_t i = 0; i < formula->count; i++) {
        if (formula->terms[i].kind == KR_TERM_SLOT) {
            return true;
        }
    }
    return false;
}
