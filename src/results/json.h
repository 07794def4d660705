/* The results file. */
#ifndef KR_RESULTS_JSON_H
#define KR_RESULTS_JSON_H

#include "results/results.h"

enum {
    KR_RESULTS_SCHEMA = 1
};

void kr_results_to_json(const kr_results *results, kr_text *text);

#endif
