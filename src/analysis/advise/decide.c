/* Which API comes first for one question. */
#include "analysis/advise/parts.h"

/* Of the weight of the work. A lead on less of it decides nothing. */
static const double least_share = 0.4999;

bool kr_pair_counts(const kr_race_result *race, const kr_comparison *pair)
{
    if (race->mode == KR_MODE_MATCHED) {
        return pair->matched;
    }

    /* The other modes match nothing on purpose, but the work must still be equal. */
    return race->iteration_comparisons.count > 0 ||
           race->lanes[pair->a].turns == race->lanes[pair->b].turns;
}

static bool observe_pair(const kr_bout *bout, const void *subject, kr_log_estimate *seen)
{
    const size_t *apis = subject;
    kr_comparison pair;
    if (!kr_bout_compare(bout, kr_bout_passer(bout, apis[0]), kr_bout_passer(bout, apis[1]),
                         &pair) ||
        !kr_pair_counts(bout->race, &pair)) {
        return false;
    }
    *seen = kr_log_estimate_of(&pair);
    return true;
}

static bool observe_pass(const kr_bout *bout, const void *api, kr_log_estimate *seen)
{
    *seen = (kr_log_estimate){0};
    return kr_bout_passer(bout, *(const size_t *)api);
}

static double share_passed(const kr_question *question, size_t api)
{
    return kr_log_mean_of(question, observe_pass, &api).share;
}

kr_topics kr_unmet_by_facts(const kr_question *question, kr_api_set rivals, size_t api)
{
    const kr_topics needed = question->topics & ~(1U << KR_TOPIC_DOUBLE);
    kr_support enough = KR_SUPPORT_PARTLY;
    for (size_t rival = 0; rival < kr_api_count; rival++) {
        if (kr_api_is_in(rivals, rival) &&
            !(needed & ~kr_topics_supported(question->facts, rival, KR_SUPPORT_YES))) {
            enough = KR_SUPPORT_YES;
        }
    }
    return needed & ~kr_topics_supported(question->facts, api, enough);
}

static bool is_portable(const kr_question *question, size_t api)
{
    return (~kr_topics_supported(question->facts, api, KR_SUPPORT_YES) & KR_VENDOR_TOPICS) == 0;
}

/* While an API that cannot run on a card at all may be chosen, what the others lack there is not
 * held against them. */
static bool is_excused(const kr_question *question, kr_api_set suited, const kr_contest *contest)
{
    const kr_topics vendor = question->ledger->cards[contest->bouts->card].vendor;
    bool is_so = false;
    for (size_t api = 0; api < kr_api_count; api++) {
        is_so |= kr_api_is_in(suited & ~contest->raced, api) && !is_portable(question, api) &&
                 !(kr_topics_supported(question->facts, api, KR_SUPPORT_YES) & vendor);
    }
    return is_so;
}

typedef struct {
    kr_api_set failed;
    kr_api_set lack_double;   /* on a card where another API has it */
    kr_api_set may_do_double; /* on some card */
} shortfalls;

static void find_shortfalls(const kr_question *question, const kr_work *work, kr_api_set suited,
                            shortfalls *found, kr_decision *decision)
{
    for (const kr_contest *contest = work->contests; contest < work->contests + work->contest_count;
         contest++) {
        if (!kr_contest_counts(question, work, contest)) {
            continue;
        }
        const kr_card *card = &question->ledger->cards[contest->bouts->card];
        found->may_do_double |= contest->raced & ~card->lacks_double;
        if ((contest->failed || card->lacks_double) && !is_excused(question, suited, contest)) {
            found->failed |= contest->failed & ~contest->lacking;
            found->lack_double |= card->has_double ? card->lacks_double : 0;
        }
        for (size_t api = 0; api < kr_api_count; api++) {
            decision->standings[api].failed_count += kr_api_is_in(contest->failed, api);
        }
    }
}

/* Settles who is in the running, and leaves those as uncompared. */
static void take_entries(const kr_question *question, kr_decision *decision)
{
    kr_api_set raced = 0;
    for (size_t i = 0; i < question->wanted_count; i++) {
        const kr_entrants entrants = kr_entrants_of(question, question->wanted[i].work);
        decision->workload_count += entrants.passed != 0;
        raced |= entrants.raced;
    }
    kr_api_set suited = raced;
    for (size_t api = 0; api < kr_api_count; api++) {
        suited &= ~((kr_api_set)(kr_unmet_by_facts(question, raced, api) != 0) << api);
    }
    shortfalls found = {0};
    for (size_t i = 0; i < question->wanted_count; i++) {
        find_shortfalls(question, question->wanted[i].work, suited, &found, decision);
    }
    for (size_t api = 0; api < kr_api_count; api++) {
        kr_standing *standing = &decision->standings[api];
        if (!kr_api_is_in(raced, api)) {
            continue;
        }
        standing->unmet = kr_unmet_by_facts(question, raced, api);
        if (kr_api_is_in(found.lack_double | ~found.may_do_double, api)) {
            standing->unmet |= question->topics & 1U << KR_TOPIC_DOUBLE;
        }
        bool is_barred = kr_api_is_in(found.failed, api) && !question->forgives;
        standing->state = standing->unmet ? KR_API_MISSES_A_NEED
                          : is_barred     ? KR_API_FAILS_WORK
                                          : KR_API_UNCOMPARED;
    }
}

static void compare_all(const kr_question *question, kr_decision *decision)
{
    for (size_t a = 0; a < kr_api_count; a++) {
        for (size_t b = a + 1;
             decision->standings[a].state != KR_API_UNMEASURED && b < kr_api_count; b++) {
            if (decision->standings[b].state == KR_API_UNMEASURED) {
                continue;
            }
            const kr_log_mean mean = kr_log_mean_of(question, observe_pair, (const size_t[]){a, b});
            kr_log_mean turned = mean;
            turned.estimate.value = -mean.estimate.value;
            turned.least = -mean.most;
            turned.most = -mean.least;
            decision->pairs[a][b] = kr_mean_ratio_of(&mean);
            decision->pairs[b][a] = kr_mean_ratio_of(&turned);
        }
    }
}

static bool is_running(const kr_decision *decision, size_t api)
{
    return decision->standings[api].state >= KR_API_UNCOMPARED;
}

static bool is_solid(const kr_mean_ratio *pair)
{
    return pair->share >= least_share;
}

static bool observe_beside_third(const kr_bout *bout, const void *apis, kr_log_estimate *seen)
{
    return kr_bout_passer(bout, ((const size_t *)apis)[2]) && observe_pair(bout, apis, seen);
}

/* Which of two comes nearer to a third. Their ratios to it may be over different work, so the races
 * that all three ran decide, if there are any. */
static bool is_ahead(const kr_question *question, const kr_decision *decision, size_t api,
                     size_t other, size_t third)
{
    const kr_log_mean mean =
        kr_log_mean_of(question, observe_beside_third, (const size_t[]){api, other, third});
    return mean.workload_count > 0
               ? mean.estimate.value < 0
               : decision->pairs[api][third].ratio < decision->pairs[other][third].ratio;
}

/* The one that the fewest rivals are ahead of, among those that have any. As pairs may share
 * different races, no single order need hold. */
static size_t find_leader(const kr_question *question, const kr_decision *decision)
{
    size_t leader = KR_NO_API;
    double best = -INFINITY;
    for (size_t api = 0; api < kr_api_count; api++) {
        if (!is_running(decision, api)) {
            continue;
        }
        double rivals = 0;
        double ahead = 0;
        for (size_t other = 0; other < kr_api_count; other++) {
            const kr_mean_ratio *pair = &decision->pairs[other][api];
            rivals += is_running(decision, other) && is_solid(pair);
            ahead += is_running(decision, other) && is_solid(pair) && pair->ratio < 1;
        }
        double rank =
            rivals > 0 ? (KR_MAX_APIS - ahead) * KR_MAX_APIS + rivals : share_passed(question, api);
        leader = rank > best ? api : leader;
        best = fmax(best, rank);
    }
    return leader;
}

static kr_advice_outcome place_behind_leader(const kr_question *question, kr_decision *decision)
{
    const size_t leader = decision->leader;
    size_t counts[KR_API_IN_FRONT + 1] = {0};
    bool all_tie = true;
    decision->standings[leader].state = KR_API_IN_FRONT;
    for (size_t api = 0; api < kr_api_count; api++) {
        const kr_mean_ratio *pair = &decision->pairs[api][leader];
        kr_api_state *state = &decision->standings[api].state;
        if (api != leader && is_running(decision, api) && is_solid(pair)) {
            *state = pair->verdict == KR_VERDICT_SLOWER ? KR_API_BEHIND : KR_API_IN_FRONT;
            all_tie &= pair->verdict == KR_VERDICT_SLOWER || pair->verdict == KR_VERDICT_TIE;
            if (decision->runner_up == KR_NO_API ||
                is_ahead(question, decision, api, decision->runner_up, leader)) {
                decision->runner_up = api;
            }
        }
        counts[*state]++;
    }
    if (counts[KR_API_IN_FRONT] > 1) {
        return all_tie ? KR_OUTCOME_TIE : KR_OUTCOME_UNCLEAR;
    }
    if (counts[KR_API_BEHIND] > 0) {
        return KR_OUTCOME_FASTEST;
    }
    bool others_are_out = counts[KR_API_UNCOMPARED] == 0 &&
                          counts[KR_API_MISSES_A_NEED] + counts[KR_API_FAILS_WORK] > 0;
    return others_are_out && share_passed(question, leader) >= least_share ? KR_OUTCOME_ONLY_FIT
                                                                           : KR_OUTCOME_UNRIVALLED;
}

void kr_decide(const kr_question *question, kr_decision *decision)
{
    *decision = (kr_decision){.mode = question->mode, .leader = KR_NO_API, .runner_up = KR_NO_API};
    take_entries(question, decision);
    if (decision->workload_count == 0) {
        decision->outcome =
            question->ledger->card_count > 0 ? KR_OUTCOME_NO_WORK : KR_OUTCOME_NO_GPU;
        return;
    }
    compare_all(question, decision);
    decision->leader = find_leader(question, decision);
    decision->outcome =
        decision->leader == KR_NO_API ? KR_OUTCOME_NO_API : place_behind_leader(question, decision);
}

size_t kr_choice_of(const kr_decision *decision)
{
    return decision->outcome == KR_OUTCOME_FASTEST || decision->outcome == KR_OUTCOME_ONLY_FIT
               ? decision->leader
               : KR_NO_API;
}

kr_api_set kr_apis_in(const kr_decision *decision, kr_api_state state)
{
    kr_api_set apis = 0;
    for (size_t api = 0; api < kr_api_count; api++) {
        apis |= (kr_api_set)(decision->standings[api].state == state) << api;
    }
    return apis;
}

kr_portability kr_portability_of(const kr_question *question, const kr_decision *decision)
{
    kr_portability best = {KR_NO_API, KR_NO_API, {0}};
    for (size_t api = 0; api < kr_api_count; api++) {
        for (size_t bound = 0; bound < kr_api_count; bound++) {
            const kr_mean_ratio *cost = &decision->pairs[api][bound];
            if (!is_running(decision, api) || decision->standings[api].failed_count > 0 ||
                !is_portable(question, api) || is_portable(question, bound) || !is_solid(cost)) {
                continue;
            }
            if (best.portable == KR_NO_API || api == decision->leader ||
                (best.portable != decision->leader &&
                 is_ahead(question, decision, api, best.portable, bound))) {
                best = (kr_portability){api, bound, *cost};
            }
        }
    }
    return best;
}
