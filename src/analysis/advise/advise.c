#include "analysis/advise/parts.h"
#include "results/speeds.h"

kr_status kr_advise(const kr_runs *runs, const kr_needs *needs, kr_advice *advice, kr_error *error)
{
    *advice = (kr_advice){.needs = *needs};
    kr_ledger ledger;
    kr_question question = {&ledger, .facts = &advice->facts};
    KR_TRY(kr_api_facts_load(&advice->facts, &advice->arena, error));
    KR_TRY(kr_ledger_make(runs, &ledger, &advice->arena, error));
    KR_TRY(kr_question_pose(runs, needs, &question, &advice->arena, error));
    for (size_t i = 0; i < runs->count; i++) {
        advice->has_times |= kr_is_timed(&runs->items[i]);
        advice->has_scalings |= runs->items[i].scaling_count > 0;
        advice->has_splits |= runs->items[i].split_count > 0;
    }
    kr_decide(&question, &advice->decision);
    advice->portability = kr_portability_of(&question, &advice->decision);
    kr_find_alternatives(&question, advice);
    kr_find_caveats(&question, runs, advice);
    return kr_rank_cards(&question, advice, error);
}

void kr_advice_free(kr_advice *advice)
{
    if (advice) {
        kr_arena_free(&advice->arena);
    }
}
