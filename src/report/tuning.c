/* What each lane of a tuned race chose, and how it was found. */
#include "report/parts.h"

/* With its values of the tuned names, some of which the user may not have chosen. */
static void write_default(const kr_race_result *race, const kr_tuning *tuning, kr_text *line)
{
    kr_text_append(line, "the default shape");
    for (size_t i = 0; tuning->trial_count > 0 && i < tuning->trials->choice.count; i++) {
        const kr_setting *own =
            kr_settings_find(&race->config, tuning->trials->choice.items[i].name);
        if (own) {
            kr_text_format(line, " %s=%s", own->name, own->text);
        }
    }
}

static void write_choice(const kr_race_result *race, const kr_tuning *tuning, kr_text *line)
{
    if (tuning->winner.count > 0) {
        kr_settings_describe(&tuning->winner, line);
    } else {
        write_default(race, tuning, line);
    }
    kr_text_append(line, tuning->manner.is_native ? ", native variant" : "");
    kr_text_append(line, tuning->manner.is_recorded ? ", replayed" : "");
    if (tuning->manner.math != race->math) {
        kr_text_format(line, ", %s math", kr_math_names[tuning->manner.math]);
    }
    if (tuning->gain > 0) {
        kr_text_format(line, ": %s times as fast as the default%s",
                       kr_label_ratio(tuning->gain, tuning->gain_low, tuning->gain_high).text,
                       tuning->bars_default ? ", which is outside the lists or conditions" : "");
    } else {
        kr_text_append(line, tuning->winner.count > 0 ? ": the default does not pass"
                                                      : ": nothing surely beat it");
    }
}

static void write_search(const kr_tuning *tuning, kr_text *line)
{
    if (tuning->trial_count == 0) {
        kr_text_append(line, "there was no shape to choose");
    } else {
        kr_text_format(line, "%s of %s tried in %.1f s", kr_label_count(tuning->trial_count).text,
                       tuning->point_count > 0 ? kr_label_count(tuning->point_count).text
                                               : "very many",
                       tuning->spent_seconds);
    }
    const char *joint = ": ";
    for (kr_trial_outcome outcome = 0; kr_trial_outcome_names[outcome]; outcome++) {
        if (kr_count_trials(tuning, outcome) > 0) {
            kr_text_format(line, "%s%s %s", joint,
                           kr_label_count(kr_count_trials(tuning, outcome)).text,
                           kr_trial_outcome_names[outcome]);
            joint = ", ";
        }
    }
    kr_text_append(line, tuning->is_cached ? " (from the cache; --retune searches again)" : "");
}

/* The first of each kind. A refusal is common and harmless, unless nothing else came. */
static void write_failures(const kr_tuning *tuning, kr_text *text)
{
    unsigned said = 1U << KR_TRIAL_PASSED;
    said |= kr_count_trials(tuning, KR_TRIAL_PASSED) > 1 ? 1U << KR_TRIAL_REFUSED : 0;
    for (const kr_trial *trial = tuning->trials; trial < tuning->trials + tuning->trial_count;
         trial++) {
        if (!(said & 1U << trial->outcome)) {
            kr_text choice = {0};
            kr_settings_describe(&trial->choice, &choice);
            kr_text_format(&choice, ": %s: %s", kr_trial_outcome_names[trial->outcome],
                           trial->reason);
            kr_wrap(text, "", 4, choice.data);
            kr_text_free(&choice);
        }
        said |= 1U << trial->outcome;
    }
}

static void write_lane(const kr_race_result *race, size_t lane, kr_text *text)
{
    const kr_tuning *tuning = race->lanes[lane].tuning;
    kr_text line = {0};
    if (race->lanes[lane].status == KR_LANE_OK) {
        write_choice(race, tuning, &line);
    } else {
        kr_text_append(&line, kr_lane_status_names[race->lanes[lane].status]);
    }
    kr_paragraph(text, 2, "%s: %s", kr_lane_label(race, lane).text, line.data);
    kr_text_free(&line);
    write_search(tuning, &line);
    kr_paragraph(text, 4, "%s", line.data);
    kr_text_free(&line);
    write_failures(tuning, text);
}

void kr_report_tuning(const kr_series *series, kr_text *text)
{
    for (const kr_race_result *race = series->races;
         race < series->races + series->race_count && race->mode == KR_MODE_TUNED; race++) {
        kr_text name = {0};
        if (series->race_count > 1) {
            kr_text_append(&name, " for ");
            kr_describe_race(series, race, &name);
        }
        kr_paragraph(text, 0, "Tuned%s:", kr_text_string(&name));
        kr_text_free(&name);
        for (size_t i = 0; i < race->lane_count; i++) {
            if (race->lanes[i].tuning) {
                write_lane(race, i, text);
            }
        }
        kr_text_append(text, "\n");
    }
}
