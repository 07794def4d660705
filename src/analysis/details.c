/* What each experiment saw, in words. */
#include "analysis/evidence.h"
#include "base/number.h"
#include "results/statistics.h"

typedef struct {
    const kr_evidence *evidence;
    const char *slower;
    const char *faster;
    kr_stage stage; /* the settled one */
    kr_text text;
} writer;

static void start_clause(writer *w)
{
    kr_text_append(&w->text, w->text.length > 0 ? "; " : "");
}

static void write_standing(writer *w, const kr_lane_result *a, const kr_lane_result *b)
{
    kr_interval ratio = kr_ratio_between(w->evidence, a, b);
    if (kr_verdict_between(ratio.low, ratio.high) == KR_VERDICT_TIE) {
        kr_text_append(&w->text, "they tie");
    } else {
        kr_text_format(&w->text, "%s takes %s times as long as %s", w->slower,
                       kr_label_ratio(ratio.value, ratio.low, ratio.high).text, w->faster);
    }
}

static void write_standing_at(writer *w, kr_stage stage)
{
    write_standing(w, w->evidence->lanes[stage][KR_SLOWER], w->evidence->lanes[stage][KR_FASTER]);
}

static void describe_math(writer *w)
{
    kr_math math = w->evidence->lanes[KR_EQUAL_MATH][KR_SLOWER]->manner.math;
    kr_text_format(&w->text, "with --math %s on both, ", kr_math_names[math]);
    write_standing_at(w, KR_EQUAL_MATH);
    if (w->evidence->math_caveat) {
        kr_text_format(&w->text, "; even so, %s", w->evidence->math_caveat);
    }
}

static void write_first_failure(writer *w, size_t side)
{
    const kr_tuning *tuning = w->evidence->tunings[side];
    for (size_t i = 0; tuning && i < tuning->trial_count; i++) {
        const kr_trial *trial = &tuning->trials[i];
        if (trial->outcome == KR_TRIAL_UNBUILT || trial->outcome == KR_TRIAL_FAILED ||
            trial->outcome == KR_TRIAL_TIMED_OUT) {
            kr_text_format(&w->text, "; a trial on %s failed: %.*s", w->evidence->titles[side],
                           (int)strcspn(trial->reason, "\n"), trial->reason);
            return;
        }
    }
}

static void describe_shape(writer *w)
{
    const kr_evidence *evidence = w->evidence;
    for (size_t side = 0; side < KR_SIDES; side++) {
        if (evidence->shapes[side]) {
            kr_text_format(&w->text, "%s %s on %s", w->text.length > 0 ? " and" : "with",
                           evidence->shapes[side], evidence->titles[side]);
        }
    }
    if (w->text.length > 0) {
        kr_text_append(&w->text, ", ");
        write_standing_at(w, KR_BEST_SHAPE);
    } else {
        kr_text_format(&w->text,
                       "no shape surely beat this one, among %zu tried on %s and %zu on %s",
                       evidence->tunings[KR_SLOWER]->trial_count, w->slower,
                       evidence->tunings[KR_FASTER]->trial_count, w->faster);
    }
    write_first_failure(w, KR_SLOWER);
    write_first_failure(w, KR_FASTER);
}

static void write_emptied(writer *w, const kr_lane_result *const emptied[KR_SIDES],
                          const kr_lane_result *const own[KR_SIDES])
{
    kr_text_format(&w->text,
                   "with empty kernels, %s's pass takes %s against %s, and %s's %s against %s",
                   w->slower, kr_label_seconds(emptied[KR_SLOWER]->seconds).text,
                   kr_label_seconds(own[KR_SLOWER]->seconds).text, w->faster,
                   kr_label_seconds(emptied[KR_FASTER]->seconds).text,
                   kr_label_seconds(own[KR_FASTER]->seconds).text);
}

static void describe_replay(writer *w)
{
    const kr_evidence *evidence = w->evidence;
    start_clause(w);
    if (kr_has_both(evidence, KR_REPLAYED)) {
        kr_text_append(&w->text, "with both replayed, ");
        write_standing_at(w, KR_REPLAYED);
        if (kr_has_bare_kernels(evidence)) {
            kr_text_append(&w->text, "; replayed and ");
            write_emptied(w, evidence->lanes[KR_EMPTY_REPLAYED], evidence->lanes[KR_REPLAYED]);
        }
        return;
    }
    for (size_t side = 0; side < KR_SIDES; side++) {
        const kr_lane_result *replayed = evidence->lanes[KR_REPLAYED][side];
        if (replayed) {
            kr_text_format(&w->text, "replayed, %s takes %s; ", evidence->titles[side],
                           kr_label_seconds(replayed->seconds).text);
        }
    }
    kr_text_format(&w->text, "replay was not compared (%s)", evidence->why_not[KR_REPLAYED]);
}

static void describe_launch(writer *w)
{
    const kr_evidence *evidence = w->evidence;
    const kr_lane_result *const *own = evidence->lanes[w->stage];
    if (kr_has_both(evidence, KR_EMPTIED)) {
        write_emptied(w, evidence->lanes[KR_EMPTIED], own);
    } else {
        kr_text_format(&w->text, "empty kernels were not run (%s)", evidence->why_not[KR_EMPTIED]);
    }
    start_clause(w);
    if (kr_has_clocks(evidence, w->stage)) {
        kr_text_format(&w->text, "the device's clock gives %s and %s",
                       kr_label_seconds(own[KR_SLOWER]->device_seconds).text,
                       kr_label_seconds(own[KR_FASTER]->device_seconds).text);
    } else {
        kr_text_format(&w->text, "%s has no clock on the device",
                       own[KR_SLOWER]->device_seconds > 0 ? w->faster : w->slower);
    }
    describe_replay(w);
}

static void describe_compiler(writer *w)
{
    const kr_evidence *evidence = w->evidence;
    for (size_t side = 0; side < KR_SIDES; side++) {
        const kr_lane_result *swapped = evidence->lanes[KR_SWAPPED][side];
        if (swapped) {
            kr_interval ratio =
                kr_ratio_between(evidence, swapped, evidence->lanes[KR_UNSWAPPED][side]);
            start_clause(w);
            kr_text_format(&w->text, "with %s's PTX, %s takes %s times as long as with its own",
                           evidence->titles[!side], evidence->titles[side],
                           kr_label_ratio(ratio.value, ratio.low, ratio.high).text);
        }
    }
    if (!kr_has_both(evidence, KR_SWAPPED)) {
        kr_text_format(&w->text, "; the other way was not run (%s)", evidence->why_not[KR_SWAPPED]);
    }
    kr_text_append(&w->text,
                   evidence->math_caveat ? "; this includes the math that still differs" : "");
}

static void describe_runtime(writer *w)
{
    const kr_lane_result *const *own = w->evidence->lanes[w->stage];
    const kr_lane_result *const *swapped = w->evidence->lanes[KR_SWAPPED];
    if (swapped[KR_SLOWER]) {
        kr_text_format(&w->text, "both on %s's PTX, ", w->faster);
        write_standing(w, swapped[KR_SLOWER], own[KR_FASTER]);
    }
    if (swapped[KR_FASTER]) {
        start_clause(w);
        kr_text_format(&w->text, "both on %s's PTX, ", w->slower);
        write_standing(w, own[KR_SLOWER], swapped[KR_FASTER]);
    }
}

static void describe_memory(writer *w)
{
    const kr_evidence *evidence = w->evidence;
    double share = kr_share_of_own_roof(evidence, KR_SLOWER);
    kr_text_format(&w->text, "%s is at %s of its own stream roof of %s GB/s, and %s at %s of %s",
                   w->slower, kr_label_share(share).text,
                   kr_label_figure(evidence->roofs[KR_SLOWER] / KR_GIGA).text, w->faster,
                   kr_label_share(kr_share_of_own_roof(evidence, KR_FASTER)).text,
                   kr_label_figure(evidence->roofs[KR_FASTER] / KR_GIGA).text);
    if (!kr_is_bound_by_memory(evidence)) {
        kr_text_append(&w->text, share > 1 ? ", so the data stays in a cache"
                                           : ", so that roof is not what binds");
    }
}

static void describe_fixed_cost(writer *w, const kr_finding *finding)
{
    if (!finding->is_outside) {
        kr_text_append(&w->text, "that is what this workload times");
        return;
    }
    kr_text_format(&w->text, "not in the timed pass; %s of a run of one pass on %s, and %s on %s",
                   kr_label_share(finding->whole_run_shares[KR_SLOWER]).text, w->slower,
                   kr_label_share(finding->whole_run_shares[KR_FASTER]).text, w->faster);
    if (finding->crossover_passes > 0) {
        kr_text_format(&w->text, "; %s pays more, and makes that up after about %s passes",
                       w->faster, kr_label_rough(finding->crossover_passes).text);
    }
}

static const char *why_not(const kr_evidence *evidence, kr_cause cause)
{
    if (evidence->timed != KR_TIMED_STEPS) {
        return evidence->timed == KR_TIMED_TRANSFERS ? "this workload times only transfers"
                                                     : "this workload times builds";
    }
    switch (cause) {
    case KR_CAUSE_MATH:
        return evidence->why_not[KR_EQUAL_MATH];
    case KR_CAUSE_SHAPE:
        return evidence->why_not[KR_BEST_SHAPE];
    case KR_CAUSE_LAUNCH:
        return evidence->why_not[KR_EMPTIED];
    case KR_CAUSE_MEMORY:
        return evidence->why_no_roofs;
    case KR_CAUSE_BUILD:
        return evidence->why_no_builds;
    default:
        return evidence->why_not[KR_SWAPPED];
    }
}

void kr_write_details(const kr_evidence *evidence, kr_explanation *explanation, kr_arena *arena)
{
    static void (*const describe[KR_CAUSES])(writer *) = {
        [KR_CAUSE_MATH] = describe_math,     [KR_CAUSE_SHAPE] = describe_shape,
        [KR_CAUSE_LAUNCH] = describe_launch, [KR_CAUSE_COMPILER] = describe_compiler,
        [KR_CAUSE_MEMORY] = describe_memory, [KR_CAUSE_RUNTIME] = describe_runtime,
    };
    for (kr_cause cause = 0; cause < KR_CAUSES; cause++) {
        kr_finding *finding = &explanation->findings[cause];
        writer w = {evidence, evidence->titles[KR_SLOWER], evidence->titles[KR_FASTER],
                    .stage = kr_settled_stage(evidence)};
        if (!finding->was_run) {
            kr_text_append(&w.text, why_not(evidence, cause));
        } else if (describe[cause]) {
            describe[cause](&w);
        } else {
            describe_fixed_cost(&w, finding);
        }
        finding->detail = kr_text_finish(&w.text, arena);
    }
}
