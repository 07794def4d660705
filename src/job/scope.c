/* What the names in a job's formulas stand for: open slots, the job's own names, the sizes of its
 * buffers, and the macros of its sources, in that order. */
#include <inttypes.h>
#include <math.h>
#include <unistd.h>

#include "job/parts.h"

typedef struct {
    kr_case *c;
    const kr_slots *slots;
} scope;

kr_status kr_store_or_refuse(kr_number_type type, kr_number number, void *bytes, kr_error *error)
{
    if (kr_number_store(type, number, bytes)) {
        return KR_OK;
    }
    double value = kr_number_real(number);
    bool is_fraction = type.kind != KR_NUMBER_REAL && value != trunc(value);
    return KR_FAIL(error, KR_BAD_INPUT, "%.17g %s the type %s", value,
                   is_fraction ? "is not whole, and so does not fit" : "does not fit",
                   kr_number_type_name(type));
}

/* The type of the first number that takes its value from that name, or NULL. */
static const kr_number_type *type_taking(const kr_job *job, const char *name)
{
    for (const kr_launched *kernel = job->kernels; kernel < job->kernels + KR_MAX_STEPS; kernel++) {
        for (size_t i = 0; i < kernel->signature.input_count; i++) {
            const kr_input *input = &kernel->signature.inputs[i];
            if (kr_is_named(input->name, name) && kr_is_plain(&input->element)) {
                return &input->element.fields[0].type;
            }
        }
    }
    return NULL;
}

static bool is_unfinished(const kr_case *c, const char *name)
{
    for (size_t i = 0; i < c->unfinished_count; i++) {
        if (kr_is_named(c->unfinished[i], name)) {
            return true;
        }
    }
    return false;
}

static kr_status evaluate(kr_case *c, const char *text, bool is_for_real, kr_answer *value,
                          kr_error *error)
{
    kr_formula formula;
    KR_TRY(kr_read_formula(c, text, NULL, &formula, error));
    *value = kr_formula_evaluate(formula.terms, formula.count, NULL);
    return kr_answer_check(value, is_for_real, error);
}

/* A name has the kind of its parameter, so that with an `int n`, n=1e6 is a whole number. */
static kr_status define(kr_case *c, const char *name, const char *text, kr_answer *value,
                        kr_error *error)
{
    const kr_assignment *known = kr_assignment_find(&c->known, name);
    if (known) {
        *value = c->values[known - c->known.items];
        return KR_OK;
    }
    if (is_unfinished(c, name)) {
        return KR_FAIL(error, KR_BAD_INPUT, "'%s' depends on itself", name);
    }
    if (c->unfinished_count == KR_MAX_NAME_DEPTH) {
        return KR_FAIL(error, KR_BAD_INPUT, "names depend on names more than %d deep",
                       KR_MAX_NAME_DEPTH);
    }
    const kr_number_type *type = type_taking(c->job, name);
    bool is_real = type && type->kind == KR_NUMBER_REAL;
    c->unfinished[c->unfinished_count++] = name;
    kr_status status = evaluate(c, text, is_real, value, error);
    c->unfinished_count--;
    KR_TRY(status);
    if (is_real) {
        value->number = kr_real(kr_number_real(value->number));
    } else if (type) {
        uint64_t bytes = 0;
        KR_TRY(kr_store_or_refuse(*type, value->number, &bytes, error));
        *value = (kr_answer){.number = kr_number_load(*type, &bytes)};
    }
    value->dropped_remainder &= c->macro_depth == 0;
    c->values = kr_arena_grow(&c->arena, c->values, c->known.count, sizeof *value);
    c->values[c->known.count] = *value;
    kr_assignments_add(&c->known, (kr_assignment){.name = kr_arena_format(&c->arena, "%s", name)},
                       &c->arena);
    return KR_OK;
}

kr_status kr_value_of(kr_case *c, const kr_assignment *assignment, kr_answer *value,
                      kr_error *error)
{
    return define(c, assignment->name, assignment->value, value, error) == KR_OK
               ? KR_OK
               : kr_blame(assignment, error);
}

/* len(x), rows(x) or columns(x). */
static kr_status answer(kr_case *c, const char *question, kr_number *number, kr_error *error)
{
    const char *opening = strchr(question, '(');
    const char *name = kr_arena_copy(&c->arena, opening + 1, strlen(opening) - 2);
    kr_data *buffer = kr_buffer_named(c, name);
    if (!buffer) {
        return KR_FAIL(error, KR_BAD_INPUT, "'%s' is no buffer that a kernel takes", name);
    }
    KR_TRY(kr_data_read(c, &c->given, buffer, error));
    if (question[0] != 'l' && buffer->columns == 0) {
        return KR_FAIL(error, KR_BAD_INPUT, "'%s' has no rows and columns, only len(%s)", name,
                       name);
    }
    *number = kr_whole((int64_t)(question[0] == 'l'   ? buffer->count
                                 : question[0] == 'c' ? buffer->columns
                                                      : buffer->count / buffer->columns));
    return KR_OK;
}

/* "FILE:LINE" where a source declares the name, or NULL. */
static const char *find_declaration(kr_case *c, const char *name)
{
    for (size_t i = 0; i < c->job->source_count; i++) {
        kr_name_use use;
        kr_error ignored;
        if (kr_study_name(&c->job->sources[i], name, &c->arena, &use, &ignored) == KR_OK &&
            use.declaration) {
            return use.declaration;
        }
    }
    return NULL;
}

static kr_status refuse_name(const scope *in, const char *name, kr_error *error)
{
    if (access(name, F_OK) == 0 && strchr(name, '.')) {
        return KR_FAIL(error, KR_BAD_INPUT, "a file is written with @, as in @%s", name);
    }
    const char *random = in->slots ? in->slots->names[KR_SLOT_RANDOM] : NULL;
    if (random && kr_is_named(random, "rand")) {
        return KR_FAIL(
            error, KR_BAD_INPUT,
            "'%s' has no value. A buffer is zero[n], rand[n], rand(lo,hi)[n], iota[n], "
            "(FORMULA)[n], {1,2,3} or @FILE, and a formula's names are given as NAME=VALUE",
            name);
    }
    const char *declaration = find_declaration(in->c, name);
    if (declaration) {
        return KR_FAIL(
            error, KR_BAD_INPUT,
            "'%s' has no value. It is declared at %s, but a formula reads only a source's "
            "macros; repeat its value as %s=VALUE",
            name, declaration, name);
    }
    return KR_FAIL(error, KR_BAD_INPUT, "'%s' has no value; give it one, as in %s=1024", name,
                   name);
}

static kr_status resolve_elsewhere(const scope *in, const char *name, kr_answer *value,
                                   kr_error *error)
{
    kr_case *c = in->c;
    const char *body = kr_assignment_find(&c->known, name) ? "" : NULL;
    KR_TRY(body ? KR_OK : kr_job_macro(c->job, name, &body, error));
    if (body) {
        c->macro_depth++;
        kr_status status = define(c, name, body, value, error);
        c->macro_depth--;
        if (status != KR_OK) {
            kr_error_add_context(error, "the macro %s is '%.100s'", name, body + strspn(body, " "));
        }
        return status;
    }
    if (kr_is_named(name, "pi") || kr_is_named(name, "inf")) {
        value->number = kr_real(kr_is_named(name, "pi") ? M_PI : INFINITY);
    } else if (kr_is_named(name, "true") || kr_is_named(name, "false")) {
        value->number = kr_whole(kr_is_named(name, "true"));
    } else {
        return refuse_name(in, name, error);
    }
    return KR_OK;
}

static kr_status resolve(void *context, const char *name, kr_term *term, kr_error *error)
{
    const scope *in = context;
    for (uint32_t slot = KR_MAX_LOOP_DEPTH; in->slots && slot-- > 0;) {
        if (in->slots->names[slot] && kr_is_named(in->slots->names[slot], name)) {
            *term = (kr_term){.kind = KR_TERM_SLOT, .index = slot};
            return KR_OK;
        }
    }
    if (strchr(name, '(')) {
        return answer(in->c, name, &term->number, error);
    }
    const kr_assignment *given = kr_assignment_find(&in->c->given, name);
    const kr_data *buffer = kr_buffer_named(in->c, name);
    if (buffer && buffer->input->element_count != 1) {
        return KR_FAIL(error, KR_BAD_INPUT, "'%s' is a buffer; its length is len(%s)", name, name);
    }
    kr_answer value = {0};
    KR_TRY(given ? kr_value_of(in->c, given, &value, error)
                 : resolve_elsewhere(in, name, &value, error));
    *term = (kr_term){.number = value.number, .dropped_remainder = value.dropped_remainder};
    return KR_OK;
}

kr_status kr_resolve_in_case(void *c, const char *name, kr_term *term, kr_error *error)
{
    return resolve(&(scope){c, NULL}, name, term, error);
}

kr_status kr_read_formula(kr_case *c, const char *text, const kr_slots *slots, kr_formula *formula,
                          kr_error *error)
{
    if (c->macro_depth == 0 && strchr(text, '^')) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "^ could be read two ways; write 1<<20, pow(a,b) or xor(a,b)");
    }
    scope in = {c, slots};
    return kr_formula_parse(text, &(kr_resolver){resolve, &in}, formula, error);
}

kr_status kr_work_out(kr_case *c, const char *text, bool is_for_real, kr_number *number,
                      kr_error *error)
{
    kr_answer value;
    KR_TRY(evaluate(c, text, is_for_real, &value, error));
    *number = value.number;
    return KR_OK;
}

kr_status kr_work_out_count(kr_case *c, const char *text, uint64_t least, uint64_t most,
                            uint64_t *count, kr_error *error)
{
    kr_number number;
    KR_TRY(kr_work_out(c, text, false, &number, error));
    if (!kr_number_store((kr_number_type){KR_NUMBER_UNSIGNED, sizeof *count}, number, count) ||
        *count < least || *count > most) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "%.17g is not a whole number from %" PRIu64 " to %" PRIu64,
                       kr_number_real(number), least, most);
    }
    return KR_OK;
}
