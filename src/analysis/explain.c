/* Which pairs of a race have a gap, and what is done for the race as a whole. */
#include <stdlib.h>

#include "analysis/inquiry.h"

static const char *why_no_gap(const kr_race_result *race, const kr_comparison *pair)
{
    if (kr_lane_same(&race->lanes[pair->a].lane, &race->lanes[pair->b].lane)) {
        return "they are one API on one driver, and differ only by noise";
    }
    return pair->verdict == KR_VERDICT_TIE       ? "they tie"
           : pair->verdict == KR_VERDICT_UNCLEAR ? "the race showed no sure difference"
                                                 : NULL;
}

/* One for each pair that runs one program on one device. */
static void list_pairs(kr_inquiry *inquiry)
{
    kr_race_result *race = inquiry->race;
    const kr_comparisons *pairs = kr_comparisons_of_equal_work(race);
    race->explanations = kr_arena_allocate(inquiry->records, pairs->count, sizeof(kr_explanation));
    for (const kr_comparison *pair = pairs->items; pair < pairs->items + pairs->count; pair++) {
        if (pair->scope != KR_SCOPE_API) {
            continue;
        }
        kr_explanation *explanation = &race->explanations[race->explanation_count++];
        explanation->lanes[KR_SLOWER] = pair->ratio > 1 ? pair->a : pair->b;
        explanation->lanes[KR_FASTER] = pair->ratio > 1 ? pair->b : pair->a;
        explanation->no_gap = why_no_gap(race, pair);
        explanation->main_cause = KR_CAUSES;
        inquiry->asked |= explanation->no_gap ? 0 : kr_only(pair->a) | kr_only(pair->b);
    }
}

static kr_status inspect(kr_inquiry *inquiry, kr_error *error)
{
    kr_lineup lineup = {0};
    for (size_t i = 0; i < kr_own_lane_count(inquiry->race); i++) {
        const kr_lane_result *lane = &inquiry->race->lanes[i];
        if (lane->was_built && !kr_apis[lane->lane.api].runs_host_code) {
            kr_lineup_add(&lineup, i, &inquiry->recipes[i]);
        }
    }
    const kr_race_result *race = NULL;
    KR_TRY(lineup.count > 0 ? kr_lineup_race(inquiry, &lineup, KR_TO_INSPECT,
                                             "inspecting the kernels", &race, error)
                            : KR_OK);
    for (size_t i = 0; i < lineup.count; i++) {
        kr_lane_result *lane = &inquiry->race->lanes[lineup.lanes[i]];
        lane->kernels = race->lanes[i].kernels;
        lane->kernel_count = race->lanes[i].kernel_count;
        if (race->lanes[i].status != KR_LANE_OK) {
            kr_notes_add(&lane->report.notes, "its kernels could not be inspected: %s",
                         race->lanes[i].reason);
        }
    }
    return KR_OK;
}

/* The results keep the drivers' facts, and not the code. */
static void keep_facts(kr_race_result *race, kr_arena *records)
{
    for (kr_lane_result *lane = race->lanes; lane < race->lanes + race->lane_count; lane++) {
        kr_inspected *kernels = kr_arena_allocate(records, lane->kernel_count, sizeof *kernels);
        for (size_t k = 0; k < lane->kernel_count; k++) {
            kernels[k].name = kr_arena_format(records, "%s", lane->kernels[k].name);
            kernels[k].inspection.facts = lane->kernels[k].inspection.facts;
        }
        lane->kernels = kernels;
    }
}

static kr_status borrow(kr_inquiry *inquiry, size_t lane, size_t lender, const kr_loan *loans,
                        kr_error *error)
{
    kr_race_result *race = inquiry->race;
    kr_lineup lineup = {0};
    kr_recipe recipe = inquiry->recipes[lender];
    kr_lineup_add(&lineup, lender, &recipe);
    recipe.loans = loans;
    recipe.manner.is_recorded = recipe.manner.is_native = false;
    kr_lineup_add(&lineup, lane, &recipe);
    const kr_race_result *again;
    KR_TRY(kr_lineup_race(inquiry, &lineup, KR_TO_TIME, "racing borrowed PTX", &again, error));
    kr_borrowing borrowing = {lane, lender, .seconds = again->lanes[1].seconds};
    kr_comparison pair;
    if (kr_comparisons_find(&again->comparisons, 1, 0, &pair)) {
        borrowing.ratio = (kr_interval){pair.ratio, pair.low, pair.high};
    } else {
        borrowing.seconds = 0;
        borrowing.failure = kr_describe_failure(&again->lanes[again->lanes[1].status != KR_LANE_OK],
                                                inquiry->records);
    }
    race->borrowings =
        kr_arena_grow(inquiry->records, race->borrowings, race->borrowing_count, sizeof borrowing);
    race->borrowings[race->borrowing_count++] = borrowing;
    return KR_OK;
}

/* NVIDIA's OpenCL can run CUDA's PTX of a kernel that has no port. */
static kr_status lend_to_unported(kr_inquiry *inquiry, kr_error *error)
{
    const kr_race_result *race = inquiry->race;
    for (size_t i = 0; i < kr_own_lane_count(race); i++) {
        const kr_lane_result *lane = &race->lanes[i];
        bool may_borrow = lane->status == KR_LANE_UNSUPPORTED && !lane->was_built &&
                          lane->lane.adapter->target.has_inline_ptx;
        for (size_t j = 0; may_borrow && j < race->lane_count; j++) {
            const kr_lane_result *lender = &race->lanes[j];
            const kr_loan *loans = kr_loans_of(lender, &inquiry->arena);
            if (loans && lender->status == KR_LANE_OK && lender->lane.device == lane->lane.device) {
                KR_TRY(borrow(inquiry, i, j, loans, error));
                may_borrow = false;
            }
        }
    }
    return KR_OK;
}

/* Where this fails or is interrupted, only the pairs that it finished stay. */
static kr_status explain_pairs(kr_inquiry *inquiry, kr_error *error)
{
    kr_race_result *race = inquiry->race;
    list_pairs(inquiry);
    size_t count = race->explanation_count;
    for (race->explanation_count = 0; race->explanation_count < count; race->explanation_count++) {
        kr_explanation *explanation = &race->explanations[race->explanation_count];
        kr_evidence evidence;
        if (!explanation->no_gap) {
            KR_TRY(kr_gather_evidence(inquiry, explanation, &evidence, error));
            kr_conclude(&evidence, explanation, inquiry->records);
        }
        if (explanation->no_gap) {
            explanation->no_gap = kr_arena_format(inquiry->records, "%s", explanation->no_gap);
        }
    }
    return KR_OK;
}

static kr_status inquire(kr_inquiry *inquiry, size_t number, kr_error *error)
{
    const kr_explain_options *options = inquiry->options;
    inquiry->tune = *options->tune;
    inquiry->tune.keeps_manner = true;
    inquiry->tune.wishes.frees_given = true;
    KR_TRY(kr_tuner_open(inquiry->problem, options->race, &inquiry->tune, inquiry->records,
                         &inquiry->tuner, error));
    KR_TRY(inspect(inquiry, error));
    kr_error cause; /* code that cannot be kept does not cost the explanation */
    kr_status kept = options->keep_folder ? kr_keep_code(inquiry, number, &cause) : KR_OK;
    KR_TRY(explain_pairs(inquiry, error));
    KR_TRY(lend_to_unported(inquiry, error));
    inquiry->race->is_explained = true;
    return kept == KR_OK ? KR_OK : KR_FAIL(error, kept, "%s", cause.message);
}

kr_status kr_explain_race(kr_problem *problem, const kr_recipe *recipes,
                          const kr_explain_options *options, kr_results *results, kr_error *error)
{
    kr_inquiry *inquiry = kr_allocate(1, sizeof *inquiry);
    kr_race_result *race = &results->races[results->race_count - 1];
    *inquiry = (kr_inquiry){
        .problem = problem, .options = options, .race = race, .records = &results->arena};
    for (size_t i = 0; i < race->lane_count; i++) {
        inquiry->recipes[i] =
            recipes ? recipes[i]
                    : (kr_recipe){problem, kr_usual_manner(problem, options->race), NULL};
    }
    problem->keeps_reference = true;
    kr_status status = inquire(inquiry, results->race_count, error);
    race->is_explained |= race->explanation_count > 0;
    problem->keeps_reference = false;
    keep_facts(race, &results->arena);
    kr_notes_merge(&race->warnings, &problem->warnings);
    kr_tuner_free(inquiry->tuner);
    kr_arena_free(&inquiry->arena);
    free(inquiry);
    return status;
}
