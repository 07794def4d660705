/* Each gap of a race: its causes with their shares, and then what to do. */
#include <math.h>

#include "report/parts.h"

enum {
    DETAIL_COLUMN = 37
};

/* The interval is rounded outwards. */
static kr_label label_share(const kr_interval *share)
{
    const double dust = 1e-6;
    kr_label label;
    kr_format(label.text, sizeof label.text,
              share->low < share->high - dust ? "%4.0f%% (%.0f to %.0f%%)" : "%4.0f%%",
              round(100 * share->value) + 0.0, floor(100 * share->low) + 0.0,
              ceil(100 * share->high) + 0.0);
    return label;
}

static void write_row(const char *name, const char *share, const char *detail, kr_text *text)
{
    char start[KR_NOTE_BYTES];
    kr_format(start, sizeof start, "  %-11s %s", name, share);
    kr_wrap(text, start, DETAIL_COLUMN, detail);
}

static void write_gap(const kr_race_result *race, const kr_explanation *explanation, kr_text *text)
{
    const kr_label slower = kr_lane_label(race, explanation->lanes[KR_SLOWER]);
    const kr_label faster = kr_lane_label(race, explanation->lanes[KR_FASTER]);
    const kr_interval *ratio = &explanation->ratio;
    kr_text_append(text, "\n");
    kr_paragraph(text, 0, "%s takes %s times as long as %s%s. Shares of that gap:", slower.text,
                 kr_label_ratio(ratio->value, ratio->low, ratio->high).text, faster.text,
                 race->is_iterative ? ", for each iteration" : "");
    for (kr_cause cause = 0; cause < KR_CAUSES; cause++) {
        const kr_finding *finding = &explanation->findings[cause];
        const kr_label share = !finding->was_run     ? (kr_label){"not run"}
                               : finding->is_outside ? (kr_label){"    -"}
                                                     : label_share(&finding->share);
        write_row(kr_cause_names[cause], share.text, finding->detail, text);
    }
    write_row("unexplained", label_share(&explanation->unexplained).text, "", text);
    if (explanation->crossover_passes > 0) {
        kr_paragraph(
            text, 2,
            "With a first build and the transfers, %s wins a run of up to about %s passes.",
            slower.text, kr_label_rough(explanation->crossover_passes).text);
    }
    if (explanation->kept_workers) {
        kr_paragraph(text, 2,
                     "These intervals may be too narrow; a larger --budget would renew the "
                     "workers for each block.");
    }
    kr_wrap(text, "  What to do:", strlen("  What to do: "), explanation->advice);
}

static void write_borrowing(const kr_race_result *race, const kr_borrowing *borrowing,
                            kr_text *text)
{
    const kr_label lane = kr_lane_label(race, borrowing->lane);
    const kr_label lender = kr_lane_label(race, borrowing->lender);
    const kr_interval *ratio = &borrowing->ratio;
    if (borrowing->failure) {
        kr_paragraph(text, 0,
                     "%s has no port of the kernel, and no figure on %s's PTX either (%s).",
                     lane.text, lender.text, borrowing->failure);
    } else {
        kr_paragraph(
            text, 0,
            "%s has no port of the kernel. On %s's PTX, which leaves its own compiler out, "
            "it takes %s: %s times as long as %s.",
            lane.text, lender.text, kr_label_seconds(borrowing->seconds).text,
            kr_label_ratio(ratio->value, ratio->low, ratio->high).text, lender.text);
    }
}

/* Pairs with no gap take a line each and come first, so that the advice is the last thing on the
 * screen. */
static void write_race(const kr_race_result *race, bool colour, kr_text *text)
{
    const kr_explanation *end = race->explanations + race->explanation_count;
    kr_report_kernels(race, colour, text);
    kr_text lines = {0};
    for (size_t i = 0; i < race->borrowing_count; i++) {
        write_borrowing(race, &race->borrowings[i], &lines);
    }
    for (const kr_explanation *pair = race->explanations; pair < end; pair++) {
        if (pair->no_gap) {
            size_t first = kr_min(pair->lanes[KR_SLOWER], pair->lanes[KR_FASTER]);
            size_t second = kr_max(pair->lanes[KR_SLOWER], pair->lanes[KR_FASTER]);
            kr_paragraph(
                &lines, 0,
                pair->has_failed
                    ? "%s and %s: a lane failed when it ran again, so its figure is in doubt (%s)."
                    : "%s and %s: no gap to explain; %s.",
                kr_lane_label(race, first).text, kr_lane_label(race, second).text, pair->no_gap);
        }
    }
    if (race->explanation_count == 0 && race->borrowing_count == 0) {
        kr_paragraph(&lines, 0,
                     "There is no gap to explain: that takes two lanes that pass, with one "
                     "program on one device.");
    }
    kr_text_format(text, "%s%s", lines.length > 0 ? "\n" : "", kr_text_string(&lines));
    kr_text_free(&lines);
    for (const kr_explanation *pair = race->explanations; pair < end; pair++) {
        if (!pair->no_gap) {
            write_gap(race, pair, text);
        }
    }
}

void kr_report_explanations(const kr_series *series, bool colour, kr_text *text)
{
    for (const kr_race_result *race = series->races;
         race < series->races + series->race_count && race->is_explained; race++) {
        if (series->race_count > 1) {
            kr_text name = {0};
            kr_describe_race(series, race, &name);
            kr_text_append(text, "\n");
            kr_paragraph(text, 0, "For %s:", name.data);
            kr_text_free(&name);
        }
        write_race(race, colour, text);
    }
}
