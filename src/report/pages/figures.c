/* The tables of a sheet: a row for each race, and a column for each lane. */
#include <math.h>

#include "report/pages/sections.h"
#include "results/speeds.h"

/* A table in the making, and the marks that its caption will have to explain. */
typedef struct {
    kr_page *page;
    kr_page_table table;
    bool has_ratios;
    bool has_unmatched;
    bool has_doubtful;
} draft;

static draft start_table(const kr_sheet *sheet, kr_page *page)
{
    draft made = {.page = page, .table.column_count = 1 + sheet->column_count};
    kr_page_add_cell(page, &made.table, (kr_page_cell){.text = "Race"});
    for (size_t i = 0; i < sheet->column_count; i++) {
        kr_page_add_cell(page, &made.table, (kr_page_cell){.text = sheet->columns[i].label.text});
    }
    return made;
}

static void start_row(draft *made, const kr_race_result *race, const char *name, const char *unit)
{
    bool is_doubtful = kr_race_is_in_doubt(race);
    made->has_doubtful |= is_doubtful;
    kr_page_add_cell(made->page, &made->table,
                     (kr_page_cell){.text = name,
                                    .detail = kr_arena_format(made->page->arena, "%s%s", unit,
                                                              is_doubtful ? " †" : "")});
}

static void finish_table(const draft *made, const kr_sheet *sheet, const char *what,
                         const char *caption)
{
    kr_page *page = made->page;
    const char *title = kr_arena_format(page->arena, "%s on %s, in %s mode", what, sheet->devices,
                                        kr_mode_names[sheet->series.races->mode]);
    kr_page_add(page, KR_BLOCK_TABLE, title, "%s%s%s%s%s", caption,
                made->has_ratios
                    ? " Under a figure is its time over that of the fastest lane of our own code, "
                      "with the 95% interval: a mean over blocks, which need not be the ratio of "
                      "the medians. Bold marks that lane, and any that was not shown to be slower."
                    : "",
                made->has_doubtful ? " † Disturbed, or with a warning." : "",
                made->has_unmatched
                    ? " ‡ No verdict on the APIs: the program, the device or the math differs."
                    : "",
                sheet->series.results->complete ? "" : " The run was cut short.")
        ->table = made->table;
}

static const char *why_no_figure(const kr_lane_result *lane)
{
    return lane ? kr_lane_status_names[lane->status] : "–";
}

/* A solver's ratios are for each iteration only where its figures are. */
static bool counts_iterations(const kr_race_result *race)
{
    return race->is_iterative && race->rates->kind != KR_RATE_PASSES &&
           race->rates->kind != KR_RATE_MILLISECONDS;
}

static size_t find_fastest(const kr_race_result *race)
{
    size_t fastest = 0;
    double least_seconds = INFINITY;
    for (size_t i = 0; i < kr_own_lane_count(race); i++) {
        const kr_lane_result *lane = &race->lanes[i];
        double seconds =
            lane->seconds / (counts_iterations(race) ? kr_work_multiple(race, lane) : 1);
        if (seconds > 0 && seconds < least_seconds) {
            least_seconds = seconds;
            fastest = i;
        }
    }
    return fastest;
}

/* The interval is rounded outwards. */
static kr_label label_ratio(const kr_comparison *pair, bool is_unmatched)
{
    int decimals = pair->ratio < 0.1 ? 3 : pair->ratio < 10 ? 2 : pair->ratio < 100;
    double scale = pow(10, decimals);
    kr_label label;
    kr_format(label.text, sizeof label.text, "%.*f%s (%.*f–%.*f)", decimals, pair->ratio,
              is_unmatched ? "‡" : "", decimals, floor(pair->low * scale) / scale, decimals,
              ceil(pair->high * scale) / scale);
    return label;
}

static void add_speed(draft *made, const kr_race_result *race, const kr_lane_result *lane,
                      size_t fastest)
{
    const kr_comparisons *pairs =
        counts_iterations(race) ? kr_comparisons_of_equal_work(race) : &race->comparisons;
    size_t index = (size_t)(lane - race->lanes);
    const kr_label figure = kr_label_rate(race->rates, race, lane);
    kr_label ratio = {""};
    bool is_strong = index == fastest && pairs->count > 0;
    kr_comparison pair;
    if (kr_comparisons_find(pairs, index, fastest, &pair)) {
        bool is_unmatched =
            pair.scope != KR_SCOPE_API || (race->mode == KR_MODE_MATCHED && !pair.matched);
        ratio = label_ratio(&pair, is_unmatched);
        is_strong = pair.verdict != KR_VERDICT_SLOWER;
        made->has_ratios = true;
        made->has_unmatched |= is_unmatched;
    }
    kr_page_add_cell(made->page, &made->table, (kr_page_cell){figure.text, ratio.text, is_strong});
}

static void add_speeds(draft *made, const kr_sheet *sheet, size_t row)
{
    const kr_race_result *race = &sheet->series.races[row];
    size_t fastest = find_fastest(race);
    start_row(made, race, sheet->names[row], sheet->is_timed ? race->rates->heading : "");
    for (size_t i = 0; i < sheet->column_count; i++) {
        const kr_lane_result *lane = kr_lane_in_column(race, &sheet->columns[i]);
        if (lane && lane->seconds > 0) {
            add_speed(made, race, lane, fastest);
        } else {
            kr_page_add_cell(made->page, &made->table, (kr_page_cell){.text = why_no_figure(lane)});
        }
    }
}

static bool has_software(const kr_sheet *sheet)
{
    bool has = false;
    for (size_t i = 0; i < sheet->column_count; i++) {
        const kr_lane *lane = sheet->columns[i].lane;
        has |= !lane->library && kr_adapter_is_software(lane->adapter);
    }
    return has;
}

void kr_tell_speeds(const kr_sheet *sheet, kr_page *page)
{
    if (sheet->column_count == 0) {
        return;
    }
    draft made = start_table(sheet, page);
    for (int is_overhead = 0; is_overhead <= 1; is_overhead++) {
        for (size_t row = 0; row < sheet->series.race_count; row++) {
            if ((sheet->series.races[row].domain == KR_DOMAIN_OVERHEAD) == is_overhead) {
                add_speeds(&made, sheet, row);
            }
        }
    }
    if (!sheet->is_timed) {
        finish_table(&made, sheet, "Checks", "Nothing was timed.");
        return;
    }
    finish_table(&made, sheet, "Speed",
                 has_software(sheet) ? "The median of each lane's samples. Software drivers on the "
                                       "CPU say nothing about GPUs."
                                     : "The median of each lane's samples.");
}

/* The unit of its work a joule, or NULL where no lane has a reading. */
static const char *survey_energy(const kr_race_result *race, kr_mentions *counters)
{
    const char *unit = NULL;
    for (const kr_lane_result *lane = race->lanes; lane < race->lanes + race->lane_count; lane++) {
        const kr_work_a_joule work = kr_work_a_joule_of(race, lane);
        if (work.unit) {
            unit = work.unit;
            const char *counter = lane->energy->counter ? lane->energy->counter : "its sensor";
            kr_mentions_add(counters, lane->energy->is_sampled ? "samples of the power" : counter);
        }
    }
    return unit;
}

static void add_energy(draft *made, const kr_race_result *race, const kr_lane_result *lane)
{
    kr_page_cell cell = {.text = lane && lane->seconds > 0 ? "unknown" : why_no_figure(lane)};
    const kr_work_a_joule work = lane ? kr_work_a_joule_of(race, lane) : (kr_work_a_joule){0};
    const kr_label figure = kr_label_figure(work.value);
    if (work.unit) {
        double joules = lane->energy->joules;
        cell.text = figure.text;
        cell.detail = kr_arena_format(
            made->page->arena, "%s W, %s %s", kr_label_figure(lane->energy->watts).text,
            kr_label_figure(joules < 1 ? 1e3 * joules : joules).text, joules < 1 ? "mJ" : "J");
    }
    kr_page_add_cell(made->page, &made->table, cell);
}

void kr_tell_energy(const kr_sheet *sheet, kr_page *page)
{
    kr_mentions counters = {0};
    draft made = start_table(sheet, page);
    for (size_t row = 0; row < sheet->series.race_count; row++) {
        const kr_race_result *race = &sheet->series.races[row];
        const char *unit = survey_energy(race, &counters);
        if (unit) {
            start_row(&made, race, sheet->names[row], unit);
        }
        for (size_t i = 0; unit && i < sheet->column_count; i++) {
            add_energy(&made, race, kr_lane_in_column(race, &sheet->columns[i]));
        }
    }
    if (counters.count > 0) {
        finish_table(&made, sheet, "Work a joule",
                     kr_arena_format(page->arena,
                                     "Under a figure are the power and the energy of one pass, for "
                                     "the whole device with its idle power, as %s told them.",
                                     kr_mentions_join(&counters, page->arena)));
    }
}
