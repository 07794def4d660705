/* The tables of `compare`. What matters most comes last, where a terminal leaves it in sight. */
#include "report/changes.h"

#include <math.h>

#include "base/words.h"
#include "report/grid.h"
#include "report/markup.h"

enum {
    MOST_LISTED = 40, /* rows of a list that is no part of the verdict */
    MOST_NAMED = 3,   /* workloads in a sentence */
    MOST_DEVICES_IN_FULL = 32,
};

static void describe_given(const kr_settings *settings, bool only_given, kr_text *text)
{
    for (size_t i = 0; i < settings->count; i++) {
        if (settings->items[i].given || !only_given) {
            kr_text_format(text, " %s=%s", settings->items[i].name, settings->items[i].text);
        }
    }
}

/* As it was asked for; or `in_full`, with the defaults that may be why it has no partner. */
static const char *name_race(const kr_race_result *race, bool in_full, kr_arena *arena)
{
    kr_text text = {0};
    kr_text_append(&text, race->workload);
    describe_given(&race->params, !in_full, &text);
    describe_given(&race->config, true, &text);
    if (race->mode != KR_MODE_MATCHED) {
        kr_text_format(&text, " (%s)", kr_mode_names[race->mode]);
    }
    return kr_text_finish(&text, arena);
}

static kr_label name_lane(const kr_outing *outing)
{
    return kr_lane_label(outing->race, (size_t)(outing->lane - outing->race->lanes));
}

static kr_label label_shift(const kr_shift *shift)
{
    return kr_label_ratio(shift->ratio, shift->low, shift->high);
}

static kr_label label_threshold(const kr_changes *changes)
{
    kr_label label;
    kr_format(label.text, sizeof label.text, "%g%%", 100 * changes->threshold);
    return label;
}

static void add_judgement(kr_grid *grid, kr_fate fate, const kr_shift *shift)
{
    kr_grid_add_figure(grid, label_shift(shift).text);
    kr_grid_add_figure(grid, kr_arena_format(&grid->arena, "%.2f", shift->alarm));
    kr_grid_add(
        grid, (kr_cell){.text = kr_fate_names[fate], .left = true, .bold = fate == KR_FATE_SLOWER});
}

static void add_timed_row(kr_grid *grid, const kr_change *change, bool names_race)
{
    const kr_outing *after = &change->outings[KR_NEW];
    kr_grid_start_row(grid);
    kr_grid_add_words(grid, names_race ? name_race(after->race, false, &grid->arena) : "");
    kr_grid_add_words(grid, name_lane(after).text);
    kr_grid_add_figure(grid, kr_label_seconds(change->outings[KR_OLD].lane->seconds).text);
    kr_grid_add_figure(grid, kr_label_seconds(after->lane->seconds).text);
    add_judgement(grid, change->fate, &change->time);
    if (change->iterations[KR_OLD] != change->iterations[KR_NEW]) {
        kr_grid_start_row(grid);
        kr_grid_add_words(grid, "");
        kr_grid_add_words(grid, "  iterations");
        kr_grid_add_figure(grid, kr_label_count(change->iterations[KR_OLD]).text);
        kr_grid_add_figure(grid, kr_label_count(change->iterations[KR_NEW]).text);
        kr_grid_add_figure(grid, label_shift(&change->equal_work).text);
        kr_grid_add(grid, (kr_cell){.text = "for each one", .left = true, .joined = 1});
    }
}

static const kr_device *device_of(const kr_change *change)
{
    return kr_change_latest(change)->lane->lane.device;
}

static void add_means(kr_grid *grid, const kr_changes *changes, const kr_device *device)
{
    for (const kr_mean_change *mean = changes->means; mean < changes->means + changes->mean_count;
         mean++) {
        if (device_of(mean->first) == device) {
            kr_grid_start_row(grid);
            kr_grid_add_words(grid,
                              kr_arena_format(&grid->arena, "mean of %zu races", mean->race_count));
            kr_grid_add(grid, (kr_cell){.text = name_lane(kr_change_latest(mean->first)).text,
                                        .left = true,
                                        .joined = 2});
            add_judgement(grid, mean->fate, &mean->time);
        }
    }
}

static void start_table(kr_grid *grid, const kr_device *device)
{
    static const char *const headings[] = {"old", "new", "new/old (95%)", "alarm"};
    kr_grid_start_row(grid);
    kr_grid_add(grid, (kr_cell){.text = kr_device_title(device, &grid->arena),
                                .left = true,
                                .bold = true,
                                .joined = 1});
    for (size_t i = 0; i < KR_COUNT(headings); i++) {
        kr_grid_add_figure(grid, headings[i]);
    }
}

static void report_device(const kr_changes *changes, const kr_device *device, bool colour,
                          kr_text *text)
{
    kr_grid grid = {0};
    const kr_race_result *last = NULL;
    for (const kr_change *change = changes->items; change < changes->items + changes->count;
         change++) {
        if (change->time.ratio > 0 && device_of(change) == device) {
            if (!last) {
                start_table(&grid, device);
            }
            add_timed_row(&grid, change, change->outings[KR_NEW].race != last);
            last = change->outings[KR_NEW].race;
        }
    }
    if (last) {
        add_means(&grid, changes, device);
        kr_grid_finish(&grid, colour, text);
        kr_text_append(text, "\n");
    }
}

/* As a survey may. */
static bool has_many_devices(const kr_changes *changes)
{
    return changes->results[KR_NEW]->machine->device_count > MOST_DEVICES_IN_FULL;
}

static bool has_slowed(const kr_changes *changes, const kr_device *device)
{
    bool has = false;
    for (size_t i = 0; i < changes->count; i++) {
        has |= changes->items[i].fate == KR_FATE_SLOWER && device_of(&changes->items[i]) == device;
    }
    for (size_t i = 0; i < changes->mean_count; i++) {
        has |= changes->means[i].fate == KR_FATE_SLOWER &&
               device_of(changes->means[i].first) == device;
    }
    return has;
}

static void end_list(size_t count, size_t most, kr_text *text)
{
    if (count > most) {
        kr_text_format(text, "  and %s more, which --json lists\n",
                       kr_label_count(count - most).text);
    }
    kr_text_append(text, "\n");
}

static void report_differences(const kr_changes *changes, kr_text *text)
{
    if (changes->difference_count == 0) {
        kr_text_append(text, "The files record no difference between the set-ups.\n\n");
        return;
    }
    kr_text_append(text, "What differs:\n");
    kr_grid grid = {0};
    for (size_t i = 0; i < kr_min(changes->difference_count, MOST_LISTED); i++) {
        const kr_difference *difference = &changes->differences[i];
        kr_grid_start_row(&grid);
        kr_grid_add_words(&grid, kr_arena_format(&grid.arena, "  %s", difference->what));
        kr_grid_add_words(&grid,
                          kr_arena_format(&grid.arena, "%s  ->  %s", difference->values[KR_OLD],
                                          difference->values[KR_NEW]));
    }
    kr_grid_finish(&grid, false, text);
    end_list(changes->difference_count, MOST_LISTED, text);
}

static void describe_outcome(const kr_change *change, kr_text *line)
{
    const kr_lane_result *lane = kr_change_latest(change)->lane;
    if (change->fate == KR_FATE_SLOWER) {
        kr_text_format(line, ": %s times as long", label_shift(&change->time).text);
    } else if (lane->status != KR_LANE_OK) {
        kr_text_format(line, ": %s", kr_lane_status_names[lane->status]);
    }
    if (change->reason && change->reason[0]) {
        kr_text_format(line, ": %.*s", (int)strcspn(change->reason, "\n"), change->reason);
    }
}

/* A line of its own, whatever the words hold. */
static void add_line(kr_grid *grid, const char *words)
{
    kr_grid_start_row(grid);
    kr_grid_add_words(grid, words);
}

static bool has_nothing_to_tell(const kr_change *change)
{
    return (change->fate == KR_FATE_ONLY_OLD || change->fate == KR_FATE_ONLY_NEW) &&
           kr_change_latest(change)->lane->status == KR_LANE_OK &&
           !(change->reason && change->reason[0]);
}

/* Neighbours that passed in one race on one device, and matched nothing. */
static bool share_a_line(const kr_change *first, const kr_change *second)
{
    return has_nothing_to_tell(first) && has_nothing_to_tell(second) &&
           kr_change_latest(first)->race == kr_change_latest(second)->race &&
           device_of(first) == device_of(second);
}

static void report_fate(const kr_changes *changes, kr_fate fate, const char *heading, kr_text *text)
{
    if (changes->counts[fate] == 0) {
        return;
    }
    size_t most = kr_fate_is_regression(fate) ? changes->count : MOST_LISTED;
    size_t listed = 0;
    kr_grid grid = {0};
    for (size_t i = 0; i < changes->count && listed < most; i++) {
        const kr_change *change = &changes->items[i];
        const kr_outing *outing = kr_change_latest(change);
        if (change->fate == fate) {
            bool is_alone = fate == KR_FATE_ONLY_OLD || fate == KR_FATE_ONLY_NEW;
            kr_text line = {0};
            kr_text_format(&line, "  %s, %s", name_race(outing->race, is_alone, &grid.arena),
                           name_lane(outing).text);
            for (listed++; i + 1 < changes->count && share_a_line(change, &changes->items[i + 1]);
                 listed++) {
                kr_text_format(&line, ", %s",
                               name_lane(kr_change_latest(&changes->items[++i])).text);
            }
            kr_text_format(&line, " on %s", kr_device_title(device_of(change), &grid.arena));
            describe_outcome(change, &line);
            add_line(&grid, line.data);
            kr_text_free(&line);
        }
    }
    kr_text_format(text, "%s:\n", heading);
    kr_grid_finish(&grid, false, text);
    end_list(changes->counts[fate], listed, text);
}

static void describe_regression(const kr_changes *changes, kr_text *text)
{
    size_t lost = changes->counts[KR_FATE_BROKEN] + changes->counts[KR_FATE_GONE];
    size_t slower = changes->counts[KR_FATE_SLOWER];
    kr_text_append(text, "Regression: ");
    if (lost > 0) {
        kr_text_format(text, "%zu lane%s that passed no longer do%s%s", lost,
                       kr_plural(lost, "", "s"), lost == 1 ? "es" : "",
                       slower > 0 ? ", and " : ".");
    }
    if (slower > 0) {
        kr_text_format(text, "%zu lane%s slower by more than %s and by more than noise.", slower,
                       slower == 1 ? " is" : "s are", label_threshold(changes).text);
    } else if (lost == 0) {
        kr_text_format(
            text, "a mean is slower by more than %s and by more than noise, though no one lane is.",
            label_threshold(changes).text);
    }
}

/* For each device apart, so that a noisy CPU casts no doubt on the GPU beside it. */
static void describe_doubt(const kr_changes *changes, const kr_device *device, kr_text *text)
{
    size_t timed = 0;
    size_t unclear = 0;
    double highest = 0;
    kr_text workloads = {0};
    const char *last = "";
    size_t named = 0;
    for (const kr_change *change = changes->items; change < changes->items + changes->count;
         change++) {
        if (change->time.ratio == 0 || device_of(change) != device) {
            continue;
        }
        timed++;
        if (change->fate == KR_FATE_UNCLEAR) {
            const char *workload = change->outings[KR_NEW].race->workload;
            unclear++;
            highest = fmax(highest, change->time.ratio);
            if (strcmp(workload, last) != 0 && named++ <= MOST_NAMED) {
                kr_text_format(&workloads, "%s%s", named > 1 ? ", " : "",
                               named > MOST_NAMED ? "..." : workload);
            }
            last = workload;
        }
    }
    if (unclear > 0) {
        kr_arena arena = {0};
        kr_text_format(text,
                       "\nOn %s, noise could hide a slowing of %s in %zu of %zu lane%s (%s), whose "
                       "highest ratio is %.2f.",
                       kr_plain_line(kr_device_title(device, &arena), &arena),
                       label_threshold(changes).text, unclear, timed, kr_plural(timed, "", "s"),
                       kr_plain_line(kr_text_string(&workloads), &arena), highest);
        kr_arena_free(&arena);
    }
    kr_text_free(&workloads);
}

void kr_describe_verdict(const kr_changes *changes, kr_text *text)
{
    const size_t *counts = changes->counts;
    kr_fate verdict = kr_changes_verdict(changes);
    size_t unclear = counts[KR_FATE_UNCLEAR];
    size_t timed =
        counts[KR_FATE_SLOWER] + unclear + counts[KR_FATE_STEADY] + counts[KR_FATE_FASTER];
    if (kr_fate_is_regression(verdict)) {
        describe_regression(changes, text);
    } else if (verdict == KR_FATE_STEADY) {
        kr_text_format(text, "No regression: of %zu lane%s, none is slower by more than %s.", timed,
                       kr_plural(timed, "", "s"), label_threshold(changes).text);
    } else {
        kr_text_append(text, unclear == timed ? "Too noisy to tell." : "No regression was found.");
    }
    const kr_machine *machine = changes->results[KR_NEW]->machine;
    for (size_t i = 0; i < machine->device_count && !has_many_devices(changes); i++) {
        describe_doubt(changes, &machine->devices[i], text);
    }
    if (has_many_devices(changes) && unclear > 0) {
        kr_text_format(text, "\nNoise could hide a slowing of %s in %zu of %zu lane%s.",
                       label_threshold(changes).text, unclear, timed, kr_plural(timed, "", "s"));
    }
    if (changes->disturbed_count > 0) {
        kr_text_format(text, "\n%zu lane%s disturbed in one run or both, and so in doubt.",
                       changes->disturbed_count, changes->disturbed_count == 1 ? " was" : "s were");
    }
    size_t left = counts[KR_FATE_ONLY_OLD];
    if (left > 0) {
        kr_text_format(text, "\n%zu old lane%s matched nothing%s.", left, kr_plural(left, "", "s"),
                       changes->results[KR_NEW]->complete ? ""
                                                          : ", and the new run was interrupted");
    }
}

static void report_key(const kr_changes *changes, kr_text *text)
{
    if (changes->overall.ratio == 0) {
        return;
    }
    kr_text_append(text, "A ratio past its alarm is a regression. Intervals and alarms allow for "
                         "the drift between runs.\n");
    if (changes->counts[KR_FATE_UNCLEAR] > 0) {
        kr_text_append(text, "For unclear lanes, try a quieter machine, a larger problem or "
                             "--budget, or a larger --threshold.\n");
    }
    kr_text_append(text, "\n");
}

void kr_report_changes(const kr_changes *changes, bool colour, kr_text *text)
{
    kr_grid files = {0};
    for (kr_age age = KR_OLD; age < KR_AGES; age++) {
        add_line(&files, age == KR_OLD ? "old" : "new");
        kr_grid_add_words(&files, changes->results[age]->path);
        kr_grid_add_words(&files, changes->results[age]->started);
    }
    kr_grid_finish(&files, false, text);
    kr_text_append(text, "\n");
    const kr_machine *machine = changes->results[KR_NEW]->machine;
    for (size_t i = 0; i < machine->device_count; i++) {
        if (!has_many_devices(changes) || has_slowed(changes, &machine->devices[i])) {
            report_device(changes, &machine->devices[i], colour, text);
        }
    }
    kr_text_append(text, has_many_devices(changes)
                             ? "Of so many devices, only those that became slower have tables.\n"
                             : "");
    report_key(changes, text);
    report_differences(changes, text);
    report_fate(changes, KR_FATE_ONLY_OLD, "Only in the old run", text);
    report_fate(changes, KR_FATE_ONLY_NEW, "Only in the new run", text);
    report_fate(changes, KR_FATE_UNTIMED, "Passed in both, but not timed in both", text);
    report_fate(changes, KR_FATE_FAILING, "Passed in neither", text);
    report_fate(changes, KR_FATE_MENDED, "Passes now, and did not", text);
    report_fate(changes, KR_FATE_SLOWER, "Slower", text);
    report_fate(changes, KR_FATE_GONE, "Passed, and is gone", text);
    report_fate(changes, KR_FATE_BROKEN, "Passed, and now does not", text);
    kr_describe_verdict(changes, text);
    kr_text_append(text, "\n");
}
