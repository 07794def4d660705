/* Whether a split is worth it, in plain words. */
#include "report/split.h"

typedef struct {
    const kr_split_result *split;
    kr_split_findings found;
    kr_split_words *words;
    kr_arena *arena;
} judge;

static void remark(judge *state, const char *words)
{
    kr_strings_add(&state->words->remarks, words, state->arena);
}

static kr_label label_of(const kr_comparison *pair)
{
    return kr_label_ratio(pair->ratio, pair->low, pair->high);
}

static kr_label lane_of(const judge *state, const kr_deal *deal)
{
    return kr_lane_label(&state->split->race, kr_deal_first_lane(state->split, deal));
}

/* A gain holds outright only if the split beats a device that keeps its data, too. */
static const char *condition_of_gain(const kr_comparison *over_resident)
{
    if (over_resident->ratio == 0 || over_resident->verdict == KR_VERDICT_FASTER) {
        return "";
    }
    return over_resident->verdict == KR_VERDICT_UNCLEAR
               ? " if the data must cross to the device and back"
               : " only if the data must cross to the device and back";
}

static const char *word_gain(const judge *state)
{
    const kr_comparison *pair = &state->found.over_alone;
    const kr_label ratio = label_of(pair);
    const kr_label lane = lane_of(state, state->found.alone);
    const char *subject = state->split->is_forced ? "your split" : "the split";
    switch (pair->verdict) {
    case KR_VERDICT_FASTER:
        return kr_arena_format(state->arena,
                               "Worth it%s: %s is %s faster than %s, the best lane alone. It takes "
                               "%s times as long.",
                               condition_of_gain(&state->found.over_resident), subject,
                               kr_label_share(1 / pair->ratio - 1).text, lane.text, ratio.text);
    case KR_VERDICT_UNCLEAR:
        return kr_arena_format(
            state->arena,
            "Not shown to be worth it: %s takes %s times as long as %s, the best "
            "lane alone. A larger --budget or a quieter machine may settle it.",
            subject, ratio.text, lane.text);
    default:
        return kr_arena_format(state->arena,
                               "Not worth it: %s takes %s times as long as %s, the best lane "
                               "alone%s.",
                               subject, ratio.text, lane.text,
                               pair->verdict == KR_VERDICT_TIE ? ", which is a tie" : "");
    }
}

static const char *word_verdict(const judge *state)
{
    const kr_split_findings *found = &state->found;
    if (!found->split) {
        return "There is no verdict, since no split passed.";
    }
    if (kr_deal_lane_count(state->split, found->split) == 1) {
        return kr_arena_format(state->arena,
                               "There is no verdict, since --share gives %s all the %s.",
                               lane_of(state, found->split).text, state->split->unit_name);
    }
    return found->over_alone.ratio > 0 ? word_gain(state)
                                       : "There is no verdict, since no lane was timed alone.";
}

static void remark_on_resident_data(judge *state)
{
    const kr_split_findings *found = &state->found;
    bool matters =
        found->over_resident.ratio > 1 || (found->over_resident.ratio > 0 && found->alone &&
                                           found->resident->seconds < found->alone->seconds);
    if (matters) {
        remark(state, kr_arena_format(
                          state->arena,
                          "If the data can stay on the device, %s alone takes %s, and the split "
                          "%s times as long.",
                          lane_of(state, found->resident).text,
                          kr_label_seconds(found->resident->seconds).text,
                          label_of(&found->over_resident).text));
    }
}

static void remark_on_prediction(judge *state)
{
    const kr_split_result *split = state->split;
    const kr_split_findings *found = &state->found;
    if (found->predicted && found->predicted->kind == KR_DEAL_ALONE && found->split &&
        !split->is_forced) {
        remark(state, kr_arena_format(state->arena,
                                      "No other lane's share was predicted to pay, so %s gets all. "
                                      "The split that was raced is the best of those that share.",
                                      lane_of(state, found->predicted).text));
    }
    if (found->over_best.ratio > 0) {
        double share = (double)found->least->units[split->swept_lane] / (double)split->unit_count;
        remark(state, kr_arena_format(
                          state->arena,
                          "The prediction takes %s times as long as the best of the sweep, "
                          "which is picked on other blocks than it is judged on. The least "
                          "time of all was %s, with %s for %s.",
                          label_of(&found->over_best).text,
                          kr_label_seconds(found->least->seconds).text, kr_label_share(share).text,
                          kr_lane_label(&split->race, split->swept_lane).text));
    }
}

/* Where a lane is to blame, the remarks on the lanes tell of it. */
static void remark_on_failures(judge *state)
{
    const kr_split_result *split = state->split;
    for (const kr_deal *deal = split->deals; deal < split->deals + split->deal_count; deal++) {
        kr_text shares = {0};
        bool is_own = deal->status != KR_LANE_OK;
        for (size_t i = 0; i < split->race.lane_count; i++) {
            is_own &= deal->units[i] == 0 || split->race.lanes[i].status == KR_LANE_OK;
            kr_text_format(&shares, "%s%s", i > 0 ? " + " : "",
                           kr_label_count(deal->units[i]).text);
        }
        if (is_own) {
            remark(state,
                   kr_arena_format(state->arena, "With %s %s: %s: %s", kr_text_string(&shares),
                                   split->unit_name, kr_lane_status_names[deal->status],
                                   deal->reason ? deal->reason : "no reason is given"));
        }
        kr_text_free(&shares);
    }
}

static void remark_on_sharing(judge *state)
{
    const kr_race_result *race = &state->split->race;
    for (size_t b = 0; b < race->lane_count; b++) {
        for (size_t a = 0; a < b; a++) {
            if (race->lanes[a].lane.device == race->lanes[b].lane.device) {
                remark(state,
                       kr_arena_format(state->arena,
                                       "%s and %s share one device, so this says nothing "
                                       "of what a second one would gain.",
                                       kr_lane_label(race, a).text, kr_lane_label(race, b).text));
                return;
            }
        }
    }
}

void kr_word_split_verdict(const kr_split_result *split, kr_split_words *words, kr_arena *arena)
{
    judge state = {split, kr_split_findings_of(split), words, arena};
    words->verdict = word_verdict(&state);
    remark_on_failures(&state);
    remark_on_resident_data(&state);
    remark_on_prediction(&state);
    remark_on_sharing(&state);
}
