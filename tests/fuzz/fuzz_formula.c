/* Formulas, and the plain numbers of options and parameters. */
#include <math.h>

#include "base/number.h"
#include "fuzz/harness.h"
#include "plan/formula.h"

const char *const kr_fuzz_neighbours[] = {NULL};

enum {
    SLOT_COUNT = 4
};

/* A name from i to l is a slot, one that starts with n or l is a constant, and no other is known.
 */
static kr_status resolve(void *context, const char *name, kr_term *term, kr_error *error)
{
    (void)context;
    if (name[0] >= 'i' && name[0] < 'i' + SLOT_COUNT && !name[1]) {
        *term = (kr_term){.kind = KR_TERM_SLOT, .index = (uint32_t)(name[0] - 'i')};
        return KR_OK;
    }
    *term = (kr_term){.kind = KR_TERM_NUMBER, .number = kr_whole((int64_t)strlen(name))};
    return strchr("nl", name[0]) ? KR_OK : KR_FAIL(error, KR_BAD_INPUT, "unknown name");
}

static void evaluate(const kr_formula *formula, kr_error *error)
{
    const kr_number slots[][SLOT_COUNT] = {
        {kr_whole(0), kr_whole(1), kr_whole(-1), kr_whole(64)},
        {kr_whole(INT64_MIN), kr_whole(-1), kr_whole(INT64_MAX), kr_real(0.5)},
        {kr_real(-0.0), kr_real(1e308), kr_real(0x1p63), kr_real(NAN)},
    };
    for (size_t i = 0; i < KR_COUNT(slots); i++) {
        kr_answer answer = kr_formula_evaluate(formula->terms, formula->count, slots[i]);
        KR_REQUIRE((kr_answer_check(&answer, false, error) == KR_OK) == !answer.fault);
    }
}

void kr_fuzz(kr_fuzz_input *input)
{
    const char *text = input->file.data;
    kr_formula formula;
    kr_status status =
        kr_formula_parse(text, &(kr_resolver){resolve, NULL}, &formula, &input->error);
    if (kr_fuzz_is_read(input, status, "")) {
        KR_REQUIRE(formula.count > 0 && formula.count <= KR_MAX_TERMS);
        evaluate(&formula, &input->error);
    }
    double real;
    KR_REQUIRE(kr_parse_real(text, &real, &input->error) != KR_OK || isfinite(real));
}
