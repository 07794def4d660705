#include "report/split.h"

#include <math.h>

#include "report/parts.h"

typedef struct {
    const kr_split_result *split;
    kr_split_findings found;
    kr_arena *arena;
    kr_plain_table table; /* in the making */
} tabulator;

static void add_cell(tabulator *state, const char *words)
{
    kr_plain_table_add(&state->table, words, state->arena);
}

static void add_seconds(tabulator *state, double seconds)
{
    add_cell(state, seconds > 0 ? kr_label_seconds(seconds).text : "");
}

/* The first `word_columns` stand to the left. */
static kr_plain_table finish_table(tabulator *state, size_t column_count, unsigned word_columns)
{
    const kr_plain_table table = {state->table.cells, column_count, (1U << word_columns) - 1};
    state->table = (kr_plain_table){0};
    return table;
}

const char *kr_split_name(const kr_split_result *split, kr_arena *arena)
{
    const kr_settings *params = &split->race.params;
    kr_text name = {0};
    kr_text_append(&name, split->race.workload);
    for (const kr_setting *item = params->items; item < params->items + params->count; item++) {
        if (item->given || strlen(item->name) == 1) {
            kr_text_format(&name, " %s=%s", item->name, item->text);
        }
    }
    return kr_text_finish(&name, arena);
}

/* "split", "CUDA alone", and so on. */
static const char *name_deal(const kr_split_result *split, const kr_deal *deal, kr_arena *arena)
{
    if (deal->kind == KR_DEAL_SPLIT || deal->kind == KR_DEAL_OTHER) {
        return deal->kind == KR_DEAL_SPLIT && split->is_forced ? "your split" : "split";
    }
    return kr_arena_format(arena, deal->kind == KR_DEAL_ALONE ? "%s alone" : "%s, no transfers",
                           kr_lane_label(&split->race, kr_deal_first_lane(split, deal)).text);
}

static const char *device_of(const tabulator *state, size_t index)
{
    const kr_race_result *race = &state->split->race;
    const kr_lane *lane = &race->lanes[index].lane;
    size_t sharers = 0;
    for (size_t i = 0; i < race->lane_count; i++) {
        sharers += race->lanes[i].lane.device == lane->device;
    }
    return !lane->device ? "none"
                         : kr_arena_format(state->arena, "%zu: %s%s", lane->device->id,
                                           lane->device->name, sharers > 1 ? ", shared" : "");
}

static kr_plain_table tabulate_lanes(tabulator *state)
{
    const kr_split_result *split = state->split;
    const char *const headings[] = {"lane", "device", "fixed cost",
                                    kr_arena_format(state->arena, "per 1,000 %s", split->unit_name),
                                    "when together"};
    const double thousand = 1000;
    for (size_t i = 0; i < KR_COUNT(headings); i++) {
        add_cell(state, headings[i]);
    }
    for (size_t i = 0; i < split->race.lane_count; i++) {
        const kr_lane_cost *cost = &split->costs[i];
        bool is_known = cost->contention > 0 && split->race.lanes[i].status == KR_LANE_OK;
        add_cell(state, kr_lane_label(&split->race, i).text);
        add_cell(state, device_of(state, i));
        add_cell(state, !is_known                 ? ""
                        : cost->fixed_seconds > 0 ? kr_label_seconds(cost->fixed_seconds).text
                                                  : "0");
        add_seconds(state, is_known * thousand * (cost->unit_seconds + cost->work_seconds));
        add_cell(state, is_known ? kr_arena_format(state->arena, "x %.2f", cost->contention) : "");
    }
    return finish_table(state, KR_COUNT(headings), 2);
}

/* Nearly all must not read as 100%. */
static const char *name_share(uint64_t units, uint64_t all, kr_arena *arena)
{
    const double nearly_all = 0.9;
    const double most_shown = 0.999;
    double share = (double)units / (double)all;
    if (units == 0 || units == all) {
        return units == 0 ? "" : "all";
    }
    return share > nearly_all ? kr_arena_format(arena, "%s (%.1f%%)", kr_label_count(units).text,
                                                100 * fmin(share, most_shown))
                              : kr_arena_format(arena, "%s (%s)", kr_label_count(units).text,
                                                kr_label_share(share).text);
}

static void add_deal(tabulator *state, const kr_deal *deal, const kr_deal *standard)
{
    const kr_split_result *split = state->split;
    add_cell(state, kr_arena_format(state->arena, "%s%s", name_deal(split, deal, state->arena),
                                    deal->is_predicted ? " *" : ""));
    for (size_t i = 0; i < split->race.lane_count; i++) {
        add_cell(state, name_share(deal->units[i], split->unit_count, state->arena));
    }
    bool is_sound = deal->status == KR_LANE_OK;
    add_seconds(state, is_sound * deal->predicted_seconds);
    add_cell(state, !is_sound           ? kr_lane_status_names[deal->status]
                    : deal->seconds > 0 ? kr_label_seconds(deal->seconds).text
                                        : "not raced");
    const kr_comparison pair = kr_deals_compare(deal, standard);
    add_cell(state, pair.ratio == 0    ? ""
                    : deal == standard ? "1"
                                       : kr_label_ratio(pair.ratio, pair.low, pair.high).text);
}

static kr_plain_table tabulate_deals(tabulator *state, const kr_deal *const *deals,
                                     const kr_deal *standard)
{
    const kr_split_result *split = state->split;
    add_cell(state, split->unit_name);
    for (size_t i = 0; i < split->race.lane_count; i++) {
        add_cell(state, kr_lane_label(&split->race, i).text);
    }
    add_cell(state, "predicted");
    add_cell(state, "measured");
    add_cell(state, standard ? kr_arena_format(state->arena, "over %s%s",
                                               name_deal(split, standard, state->arena),
                                               standard->is_predicted ? " *" : "")
                             : "");
    size_t column_count = state->table.cells.count;
    for (; *deals; deals++) {
        add_deal(state, *deals, standard);
    }
    return finish_table(state, column_count, 1);
}

const kr_deal **kr_swept_deals(const kr_split_result *split, kr_arena *arena)
{
    const kr_deal **deals =
        kr_arena_allocate(arena, split->deal_count + 1, sizeof(const kr_deal *));
    size_t lane = split->swept_lane;
    size_t count = 0;
    for (const kr_deal *deal = split->deals; deal < split->deals + split->deal_count; deal++) {
        if (deal->kind != KR_DEAL_RESIDENT && !deal->is_skipped) {
            size_t place = count++;
            for (; place > 0 && deals[place - 1]->units[lane] > deal->units[lane]; place--) {
                deals[place] = deals[place - 1];
            }
            deals[place] = deal;
        }
    }
    return deals;
}

kr_split_words kr_split_words_of(const kr_split_result *split, kr_arena *arena)
{
    tabulator state = {.split = split, .found = kr_split_findings_of(split), .arena = arena};
    const kr_deal **chief =
        kr_arena_allocate(arena, split->deal_count + 1, sizeof(const kr_deal *));
    for (size_t i = 0, count = 0; i < split->deal_count; i++) {
        if (split->deals[i].kind != KR_DEAL_OTHER || split->deals[i].is_predicted) {
            chief[count++] = &split->deals[i];
        }
    }
    kr_split_words words = {.title = kr_split_name(split, arena)};
    words.lanes = tabulate_lanes(&state);
    words.deals = tabulate_deals(&state, chief, state.found.alone);
    if (split->is_swept) {
        words.sweep = tabulate_deals(&state, kr_swept_deals(split, arena), state.found.predicted);
    }
    kr_word_split_verdict(split, &words, arena);
    return words;
}

static void write_table(const kr_plain_table *table, bool colour, kr_text *text)
{
    kr_grid grid = {0};
    kr_grid_add_table(&grid, table, (kr_table_style){0});
    kr_grid_finish(&grid, colour, text);
    kr_text_append(text, "\n");
}

void kr_report_split_remarks(const kr_split_result *split, kr_text *text)
{
    const kr_series series = {.races = &split->race, .race_count = 1};
    for (size_t i = 0; i < split->race.condition_count; i++) {
        kr_report_conditions(&series, split->race.conditions[i].device, text);
    }
    kr_report_remarks(&series, true, text);
}

static void write_split(const kr_split_result *split, bool colour, kr_text *text)
{
    kr_arena arena = {0};
    const kr_split_words words = kr_split_words_of(split, &arena);
    kr_paragraph(text, 0, "%s", words.title);
    kr_text_append(text, "\n");
    write_table(&words.lanes, colour, text);
    if (words.sweep.cells.count > 0) {
        write_table(&words.sweep, colour, text);
    }
    write_table(&words.deals, colour, text);
    kr_paragraph(text, 0, "%s", KR_SPLIT_CAPTION);
    kr_report_split_remarks(split, text);
    kr_text_append(text, "\n");
    kr_paragraph(text, 0, "%s", words.verdict);
    for (size_t i = 0; i < words.remarks.count; i++) {
        kr_paragraph(text, 2, "%s", words.remarks.items[i]);
    }
    kr_arena_free(&arena);
}

void kr_report_splits(const kr_results *results, bool colour, kr_text *text)
{
    for (size_t i = 0; i < results->split_count; i++) {
        kr_text_append(text, text->length > 0 ? "\n\n" : "");
        write_split(&results->splits[i], colour, text);
    }
}
