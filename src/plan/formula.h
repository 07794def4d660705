/* Arithmetic as users type it: C's operators on 64-bit integers and doubles, sizes such as 16Mi,
 * and a few functions. A formula is plain data, a list of terms in postfix order. */
#ifndef KR_PLAN_FORMULA_H
#define KR_PLAN_FORMULA_H

#include "base/element.h"
#include "base/error.h"

enum {
    KR_MAX_TERMS = 256
};

typedef struct {
    enum {
        KR_TERM_NUMBER,
        KR_TERM_SLOT, /* a value that is given to each evaluation */
        KR_TERM_OPERATION,
    } kind;
    uint32_t index; /* of a slot, or in kr_operations */
    kr_number number;
    bool dropped_remainder; /* as in kr_answer */
} kr_term;

typedef struct {
    uint32_t count;
    kr_term terms[KR_MAX_TERMS];
} kr_formula;

/* Says what a name stands for. A question about a buffer comes whole, as "len(x)". */
typedef struct {
    kr_status (*resolve)(void *context, const char *name, kr_term *term, kr_error *error);
    void *context;
} kr_resolver;

/* A fault is KR_BAD_INPUT, and the message gives the cause alone. */
kr_status kr_formula_parse(const char *text, const kr_resolver *resolver, kr_formula *formula,
                           kr_error *error);
bool kr_formula_has_slots(const kr_formula *formula);

typedef struct {
    kr_number number;
    const char *fault;      /* why there is no number, or NULL */
    bool dropped_remainder; /* in a division of whole numbers that the value depends on */
} kr_answer;

kr_answer kr_formula_evaluate(const kr_term *terms, size_t count, const kr_number *slots);

/* Refuses a fault; and for a real, a dropped remainder, which was surely not meant. */
kr_status kr_answer_check(const kr_answer *answer, bool is_for_real, kr_error *error);

static inline kr_number kr_whole(int64_t value)
{
    return (kr_number){KR_NUMBER_SIGNED, .as_signed = value};
}

static inline kr_number kr_real(double value)
{
    return (kr_number){KR_NUMBER_REAL, .as_real = value};
}

#endif
