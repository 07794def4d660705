/* What stands beside the speeds of a series: the lanes' own figures, and their shares of the roof.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "report/parts.h"
#include "results/speeds.h"

/* A figure has all its digits, so that lanes can be compared, unless only its size matters. */
static kr_label label_figure(const kr_figure *figure, bool is_rough)
{
    if (figure->kind == KR_FIGURE_YES_OR_NO) {
        return figure->value != 0 ? (kr_label){"yes"} : (kr_label){"no"};
    }
    double size = fabs(figure->value);
    bool is_whole = size < 0x1p53 && size == floor(size);
    kr_label digits;
    kr_format(digits.text, sizeof digits.text, "%.*g",
              is_whole                  ? 16
              : is_rough || size < 1e-3 ? 3
                                        : 10,
              size);
    const char *sign = figure->value < 0 ? "-" : "";
    kr_label label;
    if (isfinite(size) && !strchr(digits.text, 'e')) {
        char *fraction;
        kr_label whole = kr_label_count(strtoull(digits.text, &fraction, 10));
        kr_format(label.text, sizeof label.text, "%s%s%s", sign, whole.text, fraction);
    } else {
        kr_format(label.text, sizeof label.text, "%s%s", sign, digits.text);
    }
    return label;
}

/* In a sweep, the first row of a race names it. */
typedef struct {
    kr_grid grid;
    const kr_race_result *named;
} findings;

static void start_row(findings *table, const kr_series *series, const kr_race_result *race,
                      const char *what)
{
    kr_text where = {0};
    if (table->named != race) {
        kr_describe_race(series, race, &where);
    }
    table->named = race;
    kr_grid_start_row(&table->grid);
    if (series->race_count > 1) {
        kr_grid_add_words(&table->grid, kr_text_string(&where));
    }
    kr_grid_add_words(&table->grid, what);
    kr_text_free(&where);
}

static void add_figures(findings *table, const kr_series *series, const kr_race_result *race)
{
    const kr_lane_result *fullest = race->lanes;
    for (size_t i = 0; i < race->lane_count; i++) {
        fullest = race->lanes[i].figure_count > fullest->figure_count ? &race->lanes[i] : fullest;
    }
    for (size_t row = 0; row < fullest->figure_count; row++) {
        start_row(table, series, race, fullest->figures[row].name);
        for (const kr_lane_result *lane = race->lanes; lane < race->lanes + race->lane_count;
             lane++) {
            kr_label label =
                row < lane->figure_count
                    ? label_figure(&lane->figures[row], lane->status == KR_LANE_DIVERGED)
                    : (kr_label){"-"};
            if (kr_has_column(lane)) {
                kr_grid_add_figure(&table->grid, label.text);
            }
        }
    }
}

/* Of a job's loops that have a flag. A solver has its iterations among its figures. */
static void add_turns(findings *table, const kr_series *series, const kr_race_result *race)
{
    bool has_turns = false;
    for (size_t i = 0; i < race->lane_count; i++) {
        has_turns |= race->domain == KR_DOMAIN_NONE && race->lanes[i].turns > 0;
    }
    if (!has_turns) {
        return;
    }
    start_row(table, series, race, "turns");
    for (const kr_lane_result *lane = race->lanes; lane < race->lanes + race->lane_count; lane++) {
        if (kr_has_column(lane)) {
            kr_grid_add_figure(&table->grid,
                               lane->turns > 0 ? kr_label_count(lane->turns).text : "-");
        }
    }
}

/* Lanes of different devices may be bound by different roofs. Gives the largest share. */
static double add_shares(findings *table, const kr_series *series, const kr_race_result *race,
                         const char *bound)
{
    kr_label labels[KR_MAX_LANES];
    double largest = 0;
    for (size_t i = 0; i < race->lane_count; i++) {
        kr_roof_share roof = kr_roof_share_of(series->results, race, &race->lanes[i]);
        bool binds = roof.bound && strcmp(roof.bound, bound) == 0;
        labels[i] = binds ? kr_label_share(roof.share) : (kr_label){"-"};
        largest = binds ? fmax(largest, roof.share) : largest;
    }
    if (largest > 0) {
        start_row(table, series, race,
                  kr_arena_format(&table->grid.arena, "of the %s roof", bound));
    }
    for (size_t i = 0; largest > 0 && i < race->lane_count; i++) {
        if (kr_has_column(&race->lanes[i])) {
            kr_grid_add_figure(&table->grid, labels[i].text);
        }
    }
    return largest;
}

void kr_report_findings(const kr_series *series, bool colour, kr_text *text)
{
    const kr_race_result *first = series->races;
    findings table = {0};
    kr_grid_start_row(&table.grid);
    kr_grid_add(&table.grid, (kr_cell){.text = "", .joined = series->race_count > 1});
    kr_add_lane_headings(&table.grid, first, first->lane_count);
    double of_memory = 0;
    for (const kr_race_result *race = first; race < first + series->race_count; race++) {
        add_figures(&table, series, race);
        add_turns(&table, series, race);
        of_memory = fmax(of_memory, add_shares(&table, series, race, "memory"));
        add_shares(&table, series, race, "arithmetic");
    }
    if (!kr_grid_drop_if_bare(&table.grid)) {
        kr_grid_finish(&table.grid, colour, text);
        kr_text_format(text, "%s\n", kr_excess_remark(of_memory));
    }
}
