/* What a tuned race says of how far its winners can be trusted. */
#include "tune/parts.h"

/* With no default that passed, the first candidate to run became the reference, and nothing speaks
 * for it. */
static void disown_agreement(kr_race_result *race)
{
    for (kr_lane_result *lane = race->lanes; lane < race->lanes + race->lane_count; lane++) {
        if (lane->checked == KR_BY_AGREEMENT) {
            lane->checked = KR_BY_NOTHING;
            kr_notes_add(&race->warnings,
                         "the default passed on no lane, so the candidates were held against the "
                         "first of them that ran, which may be wrong; give --expect NAME=FILE, or "
                         "put values that work first in each list");
        }
    }
}

void kr_say_how_checked(const kr_race_result *checked, kr_race_result *race)
{
    const kr_lane_result *reference = checked ? checked->reference : NULL;
    if (!reference) {
        disown_agreement(race);
        return;
    }
    race->reference = &race->lanes[reference - checked->lanes];
    kr_notes_add(&race->notes, "the candidates were checked against the default on %s",
                 kr_lane_title(&reference->lane));
    if (reference->checked != KR_BY_NOTHING) {
        return;
    }
    kr_notes_add(&race->notes, "nothing confirms the default's answers; --expect NAME=FILE would");
    for (size_t i = 0; i < race->lane_count; i++) {
        if (kr_lane_same(&race->lanes[i].lane, &reference->lane)) {
            race->lanes[i].checked = KR_BY_NOTHING;
        }
    }
}

/* Searches from the cache may have been made under other terms than each other. */
static void compare_searches(kr_race_result *race)
{
    const kr_lane_result *end = race->lanes + race->lane_count;
    for (const kr_lane_result *lane = race->lanes; lane < end; lane++) {
        const kr_tuning *own = lane->tuning;
        for (const kr_lane_result *other = race->lanes; own && other < end; other++) {
            const kr_tuning *rival = other->tuning;
            if (rival && !own->is_exhaustive && own->trial_count > 0 &&
                (own->budget_seconds < rival->budget_seconds ||
                 (rival->is_cached && rival->is_exhaustive &&
                  rival->spent_seconds > 2 * own->spent_seconds))) {
                kr_notes_add(&race->warnings,
                             "%s had a shorter search than another lane had in the "
                             "cache; --retune makes them equal",
                             kr_lane_title(&lane->lane));
            }
        }
    }
}

static void review_search(kr_race_result *race, const kr_lane_result *lane)
{
    const size_t least_trials = 12;
    const kr_tuning *tuning = lane->tuning;
    if (!tuning || lane->status != KR_LANE_OK) {
        return;
    }
    if (!tuning->is_exhaustive && tuning->trial_count < least_trials) {
        kr_notes_add(&race->warnings,
                     "a search was cut short after a few shapes, so its lane may be "
                     "far from its best; give a larger --tune-budget");
    }
    if (lane->checked == KR_BY_AGREEMENT &&
        kr_count_trials(tuning, KR_TRIAL_WRONG) > kr_count_trials(tuning, KR_TRIAL_PASSED)) {
        kr_notes_add(&race->warnings, "most candidates disagree with the default, which may be the "
                                      "one that is wrong; --expect NAME=FILE would tell");
    }
    if (!tuning->is_cached && kr_race_disturbance(race)) {
        kr_notes_add(&race->notes, "what disturbed the race may have misled the search too; "
                                   "--retune repeats that");
    }
    if (tuning->bars_default && tuning->winner.count == 0) {
        kr_notes_add(&race->warnings,
                     "no candidate passed on %s, so it ran the default, which is "
                     "outside the lists or conditions",
                     kr_lane_title(&lane->lane));
    }
}

void kr_review_searches(kr_race_result *race)
{
    compare_searches(race);
    for (size_t i = 0; i < race->lane_count; i++) {
        review_search(race, &race->lanes[i]);
    }
}
