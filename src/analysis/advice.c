/* What to do about a gap. A gain is named only where it was measured. */
#include "analysis/evidence.h"
#include "base/number.h"
#include "results/statistics.h"

/* From here on, what is left of a gap is worth a sentence. */
static const double notable_share = 0.25;
static const double most_of_a_gap = 0.5;

/* How a user's own build gets each math. GLSL has no such options. */
static const char *flags_for(const kr_lane_result *lane, kr_math math)
{
    switch (lane->lane.adapter->target.language) {
    case KR_LANGUAGE_CUDA:
        return math == KR_MATH_FAST ? "-prec-div=false -prec-sqrt=false -ftz=true" : NULL;
    case KR_LANGUAGE_OPENCL:
        return math == KR_MATH_FAST ? "-cl-denorms-are-zero"
                                    : "-cl-fp32-correctly-rounded-divide-sqrt";
    default:
        return NULL;
    }
}

/* How many times as fast a stage makes the slower lane. False unless that is surely a gain. */
static bool find_gain(const kr_evidence *evidence, kr_stage before, kr_stage after, kr_label *gain)
{
    if (!evidence->lanes[after][KR_SLOWER]) {
        return false;
    }
    kr_interval ratio = kr_ratio_between(evidence, evidence->lanes[before][KR_SLOWER],
                                         evidence->lanes[after][KR_SLOWER]);
    kr_format(gain->text, sizeof gain->text, "%.2f", ratio.value);
    return kr_verdict_between(ratio.low, ratio.high) == KR_VERDICT_SLOWER;
}

static void advise_on_math(const kr_evidence *evidence, kr_text *text)
{
    kr_math math = evidence->lanes[KR_EQUAL_MATH][KR_SLOWER]->manner.math;
    kr_text_format(text,
                   "The lanes follow different rules of arithmetic, so compare them with %s"
                   "--math %s",
                   evidence->race->mode == KR_MODE_STOCK ? "--mode matched " : "",
                   kr_math_names[math]);
    const char *joint = " (in your own build, give";
    for (size_t side = 0; side < KR_SIDES; side++) {
        const char *flags = flags_for(evidence->first[side], math);
        if (flags && evidence->first[side]->manner.math != math) {
            kr_text_format(text, "%s %s %s", joint, evidence->titles[side], flags);
            joint = ", and";
        }
    }
    kr_text_append(text, joint[0] == ',' ? ")." : ".");
    kr_label gain;
    if (find_gain(evidence, KR_AS_ASKED, math == KR_MATH_FAST ? KR_EQUAL_MATH : KR_FAST_MATH,
                  &gain)) {
        const char *flags = flags_for(evidence->first[KR_SLOWER], KR_MATH_FAST);
        kr_text_format(text, " If approximations will do, --math fast makes %s %s times as fast",
                       evidence->titles[KR_SLOWER], gain.text);
        kr_text_format(text, flags && math != KR_MATH_FAST ? " (%s)." : ".", flags);
    }
}

static void advise_on_shape(const kr_evidence *evidence, kr_text *text)
{
    kr_stage before = kr_has_both(evidence, KR_EQUAL_MATH) ? KR_EQUAL_MATH : KR_AS_ASKED;
    kr_label gain;
    if (evidence->shapes[KR_SLOWER] && find_gain(evidence, before, KR_BEST_SHAPE, &gain)) {
        kr_text_format(text, "Run %s with %s, which makes it %s times as fast.",
                       evidence->titles[KR_SLOWER], evidence->shapes[KR_SLOWER], gain.text);
    } else {
        kr_text_append(text,
                       "The gap depends on the launch shape, so compare them with --mode tuned.");
    }
}

static void advise_on_launch(const kr_evidence *evidence, kr_text *text)
{
    kr_label gain;
    kr_text_format(text, "%s pays more for its launches and waits, so give each launch more work",
                   evidence->titles[KR_SLOWER]);
    if (find_gain(evidence, kr_settled_stage(evidence), KR_REPLAYED, &gain)) {
        kr_text_format(text,
                       ", or record the launches once and replay them, as --mode tuned does: "
                       "that makes it %s times as fast.",
                       gain.text);
    } else {
        kr_text_append(text, ": use a larger problem, or join several kernels into one.");
    }
}

static void advise_on_compiler(const kr_evidence *evidence, kr_text *text)
{
    kr_label gain;
    kr_text_format(text,
                   "The speed follows the compiled code and not the API, so compare the two "
                   "PTX files that --keep DIR saves, and rewrite the kernel where %s's is worse.",
                   evidence->titles[KR_SLOWER]);
    if (find_gain(evidence, KR_UNSWAPPED, KR_SWAPPED, &gain)) {
        kr_text_format(text, " Loading %s's PTX makes %s %s times as fast.",
                       evidence->titles[KR_FASTER], evidence->titles[KR_SLOWER], gain.text);
    }
}

static void advise_without_cause(const kr_evidence *evidence, kr_text *text)
{
    kr_text_format(text, " Use %s for this work here, or compare the code that --keep DIR saves.",
                   evidence->titles[KR_FASTER]);
}

static void advise_on_cause(const kr_evidence *evidence, kr_cause cause, kr_text *text)
{
    const char *slower = evidence->titles[KR_SLOWER];
    const char *faster = evidence->titles[KR_FASTER];
    switch (cause) {
    case KR_CAUSE_MATH:
        advise_on_math(evidence, text);
        break;
    case KR_CAUSE_SHAPE:
        advise_on_shape(evidence, text);
        break;
    case KR_CAUSE_LAUNCH:
        advise_on_launch(evidence, text);
        break;
    case KR_CAUSE_COMPILER:
        advise_on_compiler(evidence, text);
        break;
    case KR_CAUSE_MEMORY:
        kr_text_format(text,
                       "%s gets less from the memory than %s does, even on a plain stream, so "
                       "use %s, or move fewer bytes.",
                       slower, faster, faster);
        break;
    case KR_CAUSE_RUNTIME:
        kr_text_format(text, "The same PTX runs slower under %s, so use %s for this kernel.",
                       slower, faster);
        break;
    case KR_CAUSE_TRANSFER:
        kr_text_format(text, "Use %s for such transfers, or keep the data on the device.", faster);
        break;
    case KR_CAUSE_BUILD:
        kr_text_format(text, "On %s, build each kernel once and keep it.", slower);
        break;
    case KR_CAUSES:
        kr_text_append(text, "No experiment accounts for this gap.");
        advise_without_cause(evidence, text);
        break;
    }
}

static bool is_too_noisy(const kr_explanation *explanation)
{
    bool has_large_share = false;
    for (kr_cause cause = 0; cause < KR_CAUSES; cause++) {
        has_large_share |= explanation->findings[cause].share.value >= notable_share;
    }
    return has_large_share && explanation->main_cause == KR_CAUSES;
}

/* Advice on such a cause would be taken for the cure of the whole gap. */
static bool has_only_a_small_cause(const kr_explanation *explanation)
{
    return explanation->main_cause != KR_CAUSES && explanation->unexplained.value > most_of_a_gap &&
           explanation->findings[explanation->main_cause].share.value < most_of_a_gap;
}

static void open_with_the_unexplained(const kr_evidence *evidence,
                                      const kr_explanation *explanation, kr_text *text)
{
    double left = explanation->unexplained.value;
    kr_text_format(text, "Most of the gap is unexplained (%s%s).", kr_label_share(left).text,
                   left > 1 ? ", as other steps widened it" : "");
    advise_without_cause(evidence, text);
    kr_text_format(text, " Its largest known cause, %s, is only %s of it. ",
                   kr_cause_names[explanation->main_cause],
                   kr_label_share(explanation->findings[explanation->main_cause].share.value).text);
}

static void advise_on_causes(const kr_evidence *evidence, const kr_explanation *explanation,
                             kr_text *text)
{
    advise_on_cause(evidence, explanation->main_cause, text);
    for (kr_cause cause = 0; cause < KR_CAUSES; cause++) {
        const kr_interval *share = &explanation->findings[cause].share;
        if (cause != explanation->main_cause && share->low > 0 && share->value >= notable_share) {
            kr_text_append(text, " ");
            advise_on_cause(evidence, cause, text);
        }
    }
}

static void close_with_the_unexplained(const kr_explanation *explanation, kr_text *text)
{
    double left = explanation->unexplained.value;
    if (explanation->main_cause != KR_CAUSES && explanation->unexplained.low > 0 &&
        left >= notable_share) {
        kr_text_format(text,
                       left <= 1 ? " No experiment accounts for %s of the gap."
                                 : " Other steps widened the gap, and no experiment accounts for "
                                   "what is left, which is %s of the first.",
                       kr_label_share(left).text);
    }
}

const char *kr_write_advice(const kr_evidence *evidence, const kr_explanation *explanation,
                            kr_arena *arena)
{
    if (is_too_noisy(explanation)) {
        return "The race was too noisy to be sure of any cause. Try again on a quiet machine, or "
               "with a larger --budget.";
    }
    kr_text text = {0};
    if (has_only_a_small_cause(explanation)) {
        open_with_the_unexplained(evidence, explanation, &text);
        advise_on_causes(evidence, explanation, &text);
    } else {
        advise_on_causes(evidence, explanation, &text);
        close_with_the_unexplained(explanation, &text);
    }
    return kr_text_finish(&text, arena);
}
