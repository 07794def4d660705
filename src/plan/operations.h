/* The operators and functions of formulas, for the files that read and evaluate them. */
#ifndef KR_PLAN_OPERATIONS_H
#define KR_PLAN_OPERATIONS_H

#include "plan/formula.h"

typedef struct kr_operation {
    const char *name;
    unsigned operand_count;
    int precedence; /* of a binary operator, from 1 for ||; else 0 */
    kr_answer (*apply)(const struct kr_operation *operation, const kr_answer *operands);
    double (*of_real)(double);
} kr_operation;

/* Ends in a NULL name. */
extern const kr_operation kr_operations[];

#endif
