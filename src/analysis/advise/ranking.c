/* Ranks the cards over the problems that all of them ran, each card by its best API. */
#include <stdlib.h>

#include "analysis/advise/parts.h"
#include "results/speeds.h"
#include "results/statistics.h"

/* Energy has no interval, and two runs of it agree within this. */
static const double energy_margin = 1.05;

/* A card, and what is known of it while it is being ranked. */
typedef struct {
    kr_ranked_card ranked;
    kr_api_set fit;                    /* the APIs that it may be ranked by */
    kr_api_set *passed;                /* each problem, by its number */
    kr_log_mean costs[KR_MERIT_KINDS]; /* the time, joules or money for the work */
} entry;

typedef struct {
    kr_question question; /* of no one card */
    entry *entries;       /* as the ledger's cards */
    size_t ranked_count;
    bool *shared; /* each problem */
    size_t shared_count;
    kr_arena *arena;
} field;

static void enter_card(field *all, size_t index)
{
    const kr_question *question = &all->question;
    const kr_card *card = &question->ledger->cards[index];
    entry *own = &all->entries[index];
    kr_api_set passed = 0;
    kr_api_set failed = 0;
    own->ranked = (kr_ranked_card){card->name, .api = KR_NO_API};
    own->passed =
        kr_arena_allocate(all->arena, question->ledger->problem_count, sizeof *own->passed);
    for (size_t i = 0; i < question->wanted_count; i++) {
        const kr_work *work = question->wanted[i].work;
        for (const kr_contest *contest = work->contests;
             contest < work->contests + work->contest_count; contest++) {
            if (contest->bouts->card == index && kr_contest_counts(question, work, contest)) {
                own->passed[contest->problem] = contest->passed;
                passed |= contest->passed;
                failed |= contest->failed;
            }
        }
    }
    kr_api_set suited =
        passed & ~(kr_topics_have(question->topics, KR_TOPIC_DOUBLE) ? card->lacks_double : 0);
    for (size_t api = 0; api < kr_api_count; api++) {
        suited &= ~((kr_api_set)(kr_unmet_by_facts(question, passed, api) != 0) << api);
    }
    own->fit = suited & ~failed;
    own->ranked.unranked = !passed     ? "it ran none of this work in this mode"
                           : !suited   ? "no API that was measured on it meets the needs"
                           : !own->fit ? "each API that meets the needs failed some work on it"
                                       : NULL;
    all->ranked_count += own->fit != 0;
}

/* Keeps the problems that one API of the card has all passed: the API that leaves the most. */
static void narrow_to(field *all, const entry *own)
{
    const size_t problem_count = all->question.ledger->problem_count;
    size_t best = 0;
    all->shared_count = 0;
    for (size_t api = 0; api < kr_api_count; api++) {
        size_t count = 0;
        for (size_t i = 0; i < problem_count; i++) {
            count += all->shared[i] && kr_api_is_in(own->passed[i] & own->fit, api);
        }
        best = count > all->shared_count ? api : best;
        all->shared_count = kr_max(all->shared_count, count);
    }
    for (size_t i = 0; i < problem_count; i++) {
        all->shared[i] &= kr_api_is_in(own->passed[i] & own->fit, best);
    }
}

static bool has_passed(const entry *own, size_t problem)
{
    return (own->passed[problem] & own->fit) != 0;
}

/* Where no problem is common to all the cards, those that lack the commonest are left out, so that
 * one with other work does not keep the rest from being ranked. */
static void leave_out_strangers(field *all)
{
    const kr_ledger *ledger = all->question.ledger;
    const entry *end = all->entries + ledger->card_count;
    size_t commonest = 0;
    size_t most_cards = 0;
    for (size_t i = 0; i < ledger->problem_count; i++) {
        size_t cards = 0;
        for (const entry *own = all->entries; own < end; own++) {
            cards += has_passed(own, i);
        }
        commonest = cards > most_cards ? i : commonest;
        most_cards = kr_max(most_cards, cards);
    }
    for (entry *own = all->entries; most_cards > 1 && own < end; own++) {
        if (own->fit && !has_passed(own, commonest)) {
            own->fit = 0;
            own->ranked.unranked = "it did not run the work of the others with their parameters, "
                                   "and default sizes adapt to the device";
            all->ranked_count--;
        }
    }
}

static field field_in(const kr_question *question, kr_mode mode, kr_arena *arena)
{
    const kr_ledger *ledger = question->ledger;
    field all = {*question, kr_arena_allocate(arena, ledger->card_count, sizeof(entry)),
                 .shared = kr_arena_allocate(arena, ledger->problem_count, sizeof(bool)),
                 .arena = arena};
    all.question.mode = mode;
    all.question.vendors = 0;
    memset(all.shared, true, ledger->problem_count);
    for (size_t card = 0; card < ledger->card_count; card++) {
        enter_card(&all, card);
    }
    leave_out_strangers(&all);
    for (const entry *own = all.entries; own < all.entries + ledger->card_count; own++) {
        for (size_t i = 0; own->fit && i < ledger->problem_count; i++) {
            all.shared[i] &= has_passed(own, i);
        }
    }
    for (size_t card = 0; all.ranked_count > 1 && card < ledger->card_count; card++) {
        if (all.entries[card].fit) {
            narrow_to(&all, &all.entries[card]);
        }
    }
    return all;
}

static bool is_better_field(const field *a, const field *b)
{
    if ((a->shared_count > 0) != (b->shared_count > 0)) {
        return a->shared_count > 0;
    }
    return a->ranked_count > b->ranked_count;
}

static double log_of_work(const kr_bout *bout, const kr_lane_result *lane)
{
    return log(fmax(1, kr_work_multiple(bout->race, lane)));
}

/* The error is that between the lane's blocks, and 0 where the file has no samples. */
static bool observe_time(const kr_bout *bout, const void *api, kr_log_estimate *seen)
{
    const kr_lane_result *lane = kr_bout_passer(bout, *(const size_t *)api);
    if (!lane) {
        return false;
    }
    double levels[KR_MOST_BLOCKS];
    for (size_t block = 0; block < KR_MOST_BLOCKS; block++) {
        levels[block] = kr_block_level(lane, block) - log(lane->seconds);
    }
    const kr_mean level = kr_mean_of(levels, KR_MOST_BLOCKS);
    *seen = (kr_log_estimate){log(lane->seconds) - log_of_work(bout, lane),
                              level.count > 1 ? level.error * level.error : 0, level.count - 1};
    return true;
}

static double joules_of(const kr_bout *bout, size_t api)
{
    const kr_lane_result *lane = kr_bout_passer(bout, api);
    return lane && lane->energy ? lane->energy->joules : 0;
}

static bool observe_joules(const kr_bout *bout, const void *subject, kr_log_estimate *seen)
{
    const size_t api = *(const size_t *)subject;
    if (joules_of(bout, api) == 0) {
        return false;
    }
    *seen =
        (kr_log_estimate){.value = log(joules_of(bout, api)) - log_of_work(bout, bout->lanes[api])};
    return true;
}

static kr_question question_of(const field *all, const entry *own, const bool *problems)
{
    kr_question question = all->question;
    question.card = &question.ledger->cards[own - all->entries];
    question.problems = problems;
    return question;
}

static void choose_api(const field *all, entry *own)
{
    const kr_question question = question_of(all, own, all->shared);
    kr_log_mean *best = &own->costs[KR_BY_SPEED];
    for (size_t i = 0; i < question.ledger->problem_count; i++) {
        own->fit &= all->shared[i] ? own->passed[i] : own->fit;
    }
    for (size_t api = 0; api < kr_api_count; api++) {
        if (!kr_api_is_in(own->fit, api)) {
            continue;
        }
        const kr_log_mean time = kr_log_mean_of(&question, observe_time, &api);
        if (best->workload_count == 0 || time.estimate.value < best->estimate.value) {
            *best = time;
            own->ranked.api = api;
        }
    }
    if (own->fit && own->ranked.price > 0) {
        own->costs[KR_BY_MONEY] = *best;
        own->costs[KR_BY_MONEY].estimate.value += log(own->ranked.price);
    }
}

/* Marks the shared problems for which the card's API has joules, and counts those in doubt. */
static bool find_metered(const field *all, const entry *own, bool *metered, kr_ranking *ranking)
{
    const kr_question question = question_of(all, own, all->shared);
    bool has_any = false;
    memset(metered, false, question.ledger->problem_count);
    for (size_t i = 0; i < question.wanted_count; i++) {
        const kr_work *work = question.wanted[i].work;
        for (const kr_contest *contest = work->contests;
             contest < work->contests + work->contest_count; contest++) {
            if (!kr_contest_counts(&question, work, contest)) {
                continue;
            }
            bool is_soundly_metered = false;
            for (size_t repeat = 0; repeat < contest->bout_count; repeat++) {
                bool has_joules = joules_of(&contest->bouts[repeat], own->ranked.api) > 0;
                metered[contest->problem] |= has_joules;
                is_soundly_metered |= has_joules && !contest->bouts[repeat].doubt;
            }
            ranking->disturbed_count += !kr_api_is_in(contest->quietly, own->ranked.api) ||
                                        metered[contest->problem] != is_soundly_metered;
            has_any |= metered[contest->problem];
        }
    }
    return has_any;
}

/* Over the problems for which every card that has any readings has one. */
static void cost_energy(field *all, kr_ranking *ranking)
{
    const kr_ledger *ledger = all->question.ledger;
    bool *metered = kr_arena_allocate(all->arena, ledger->problem_count, sizeof *metered);
    bool *common = kr_arena_allocate(all->arena, ledger->problem_count, sizeof *common);
    memcpy(common, all->shared, ledger->problem_count);
    for (const entry *own = all->entries; own < all->entries + ledger->card_count; own++) {
        bool has_any = own->fit && find_metered(all, own, metered, ranking);
        for (size_t i = 0; has_any && i < ledger->problem_count; i++) {
            common[i] &= metered[i];
        }
    }
    for (entry *own = all->entries; own < all->entries + ledger->card_count; own++) {
        if (own->fit) {
            const kr_question question = question_of(all, own, common);
            own->costs[KR_BY_ENERGY] = kr_log_mean_of(&question, observe_joules, &own->ranked.api);
        }
    }
}

/* Cards are timed in separate runs, each with a drift that its blocks cannot show. */
static kr_mean_ratio cost_ratio(const kr_log_mean *a, const kr_log_mean *b)
{
    const kr_log_estimate drifts = {0, 2 * KR_LEAST_DRIFT * KR_LEAST_DRIFT, INFINITY};
    const kr_log_estimate difference = kr_log_difference(&a->estimate, &b->estimate);
    const kr_log_mean ratio = {1, .estimate = kr_log_difference(&difference, &drifts)};
    return kr_mean_ratio_of(&ratio);
}

static entry *cheapest_unplaced(const field *all, kr_merit_kind kind)
{
    entry *best = NULL;
    for (entry *own = all->entries; own < all->entries + all->question.ledger->card_count; own++) {
        if (own->costs[kind].workload_count > 0 && own->ranked.merits[kind].place == 0 &&
            (!best || own->costs[kind].estimate.value < best->costs[kind].estimate.value)) {
            best = own;
        }
    }
    return best;
}

/* A card shares the place of those before it unless the first of them clearly beats it. Gives the
 * count of workloads; or 0, with no merits, where only one card has this cost. */
static size_t place_by(field *all, kr_merit_kind kind)
{
    entry *first = cheapest_unplaced(all, kind);
    const entry *head = first;
    size_t count = 0;
    for (entry *own = first; own; own = cheapest_unplaced(all, kind)) {
        const kr_mean_ratio behind = cost_ratio(&own->costs[kind], &head->costs[kind]);
        const kr_mean_ratio merit = cost_ratio(&first->costs[kind], &own->costs[kind]);
        bool is_beaten = kind == KR_BY_ENERGY ? behind.ratio > energy_margin
                                              : behind.verdict == KR_VERDICT_SLOWER;
        bool has_interval = own != first && own->costs[kind].estimate.variance > 0 &&
                            first->costs[kind].estimate.variance > 0 && kind != KR_BY_ENERGY;
        count++;
        head = is_beaten ? own : head;
        own->ranked.merits[kind] =
            (kr_merit){merit.ratio, has_interval ? merit.low : 0, has_interval ? merit.high : 0,
                       own == head ? count : head->ranked.merits[kind].place};
    }
    if (count == 1) {
        first->ranked.merits[kind] = (kr_merit){0};
    }
    return count > 1 ? first->costs[kind].workload_count : 0;
}

static void list_unshared(const field *all, kr_ranking *ranking, kr_arena *arena)
{
    const kr_question *question = &all->question;
    kr_question shared = *question;
    shared.problems = all->shared;
    ranking->unshared = kr_arena_allocate(arena, question->wanted_count, sizeof(const char *));
    ranking->commands = kr_arena_allocate(arena, question->wanted_count, sizeof(const char *));
    for (size_t i = 0; all->ranked_count > 1 && i < question->wanted_count; i++) {
        const kr_work *work = question->wanted[i].work;
        if (kr_entrants_of(&shared, work).passed) {
            ranking->single_precision_count += kr_topics_have(question->topics, KR_TOPIC_DOUBLE) &&
                                               !work->has_double[question->mode];
        } else if (kr_entrants_of(question, work).passed) {
            ranking->unshared[ranking->unshared_count] = work->name;
            ranking->commands[ranking->unshared_count++] =
                kr_command_to_share(question, work, arena);
        }
    }
}

static int compare_speeds(const void *first, const void *second)
{
    const kr_ranked_card *a = first;
    const kr_ranked_card *b = second;
    double lead = a->merits[KR_BY_SPEED].value - b->merits[KR_BY_SPEED].value;
    return lead != 0 ? (lead < 0) - (lead > 0) : strcmp(a->name, b->name);
}

static void rank(field *all, const double *prices, kr_ranking *ranking)
{
    for (size_t card = 0; card < ranking->card_count; card++) {
        all->entries[card].ranked.price = prices[card];
        if (all->shared_count > 0) {
            choose_api(all, &all->entries[card]);
        }
    }
    if (all->shared_count > 0) {
        cost_energy(all, ranking);
        ranking->workload_count = place_by(all, KR_BY_SPEED);
        ranking->energy_workload_count = place_by(all, KR_BY_ENERGY);
        place_by(all, KR_BY_MONEY);
    }
    for (size_t card = 0; card < ranking->card_count; card++) {
        ranking->cards[card] = all->entries[card].ranked;
    }
    qsort(ranking->cards, ranking->card_count, sizeof *ranking->cards, compare_speeds);
}

kr_status kr_rank_cards(const kr_question *question, kr_advice *advice, kr_error *error)
{
    const size_t card_count = question->ledger->card_count;
    double *prices = kr_arena_allocate(&advice->arena, card_count, sizeof *prices);
    KR_TRY(kr_match_prices(question->ledger, &advice->needs, prices, &advice->arena, error));
    if (card_count < 2) {
        return KR_OK;
    }
    kr_arena scratch = {0};
    field best = field_in(question, question->mode, &scratch);
    for (kr_mode mode = 0; mode <= KR_MODE_TUNED; mode++) {
        if (mode != question->mode && advice->has_mode[mode]) {
            const field other = field_in(question, mode, &scratch);
            best = is_better_field(&other, &best) ? other : best;
        }
    }
    advice->ranking =
        (kr_ranking){.cards = kr_arena_allocate(&advice->arena, card_count, sizeof(kr_ranked_card)),
                     .card_count = card_count,
                     .mode = best.question.mode,
                     .problem_count = best.shared_count};
    rank(&best, prices, &advice->ranking);
    list_unshared(&best, &advice->ranking, &advice->arena);
    kr_arena_free(&scratch);
    return KR_OK;
}
