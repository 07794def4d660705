/* The order of a report, and its parts that others have put in words or drawn. */
#include "report/pages/sections.h"
#include "report/recommendation.h"
#include "results/scaling.h"
#include "results/split.h"

enum {
    MOST_OPENING_SHEETS = 3,
    MOST_PEER_ROWS = 2000
};

static void mention_lanes(const kr_race_result *race, kr_mentions *apis, kr_mentions *devices)
{
    for (size_t i = 0; i < race->lane_count; i++) {
        const kr_lane *lane = &race->lanes[i].lane;
        if (lane->device) {
            kr_mentions_add(apis, kr_apis[lane->api].title);
            kr_mentions_add(devices, lane->device->name);
        }
    }
}

static void tell_title(const kr_runs *runs, const kr_sheets *sheets, kr_page *page)
{
    kr_mentions apis = {0};
    kr_mentions devices = {0};
    size_t race_count = 0;
    for (const kr_sheet *sheet = sheets->items; sheet < sheets->items + sheets->count; sheet++) {
        race_count += sheet->series.race_count;
        for (size_t i = 0; i < sheet->column_count; i++) {
            kr_mentions_add(&apis, kr_apis[sheet->columns[i].lane->api].title);
            kr_mentions_add(&devices, sheet->columns[i].lane->device->name);
        }
    }
    kr_mentions days = {0};
    size_t scaling_count = 0;
    for (const kr_results *run = runs->items; run < runs->items + runs->count; run++) {
        for (size_t i = 0; i < run->scaling_count; i++, scaling_count++) {
            kr_mentions_add(&apis, kr_apis[run->scalings[i].api].title);
            kr_mentions_add(&devices, run->scalings[i].members->device);
        }
        for (size_t i = 0; i < run->split_count; i++, race_count++) {
            mention_lanes(&run->splits[i].race, &apis, &devices);
        }
        if (run->started[0]) {
            kr_mentions_add(&days,
                            kr_arena_copy(page->arena, run->started, strcspn(run->started, "T")));
        }
    }
    const char *title = apis.count == 0 ? "The devices"
                                        : kr_arena_format(page->arena, "%s on %s",
                                                          kr_mentions_join(&apis, page->arena),
                                                          kr_mentions_join(&devices, page->arena));
    page->title = kr_plain_line(title, page->arena);
    bool is_of_scaling = race_count == 0 && scaling_count > 0;
    page->byline = kr_plain_line(
        kr_arena_format(page->arena, "A kernelrace report on %s%s%s",
                        is_of_scaling ? "scaling" : kr_label_counted(race_count, "race").text,
                        days.count > 0 ? ", from " : "", kr_mentions_join(&days, page->arena)),
        page->arena);
}

static void tell_passages(const kr_section *section, kr_block_kind item_kind, kr_page *page)
{
    const kr_block_kind kinds[] = {[KR_PASSAGE_PARAGRAPH] = KR_BLOCK_PARAGRAPH,
                                   [KR_PASSAGE_ITEM] = item_kind,
                                   [KR_PASSAGE_COMMAND] = KR_BLOCK_CODE,
                                   [KR_PASSAGE_TABLE] = KR_BLOCK_TABLE};
    for (size_t i = 0; i < section->passage_count; i++) {
        const kr_passage *passage = &section->passages[i];
        const kr_page_table table = kr_page_table_of(page, &passage->table);
        kr_page_add(page, kinds[passage->kind], NULL, "%s", passage->text ? passage->text : "")
            ->table = table;
    }
}

static void tell_advice(const kr_recommendation *words, kr_section_id id, kr_block_kind heading,
                        kr_page *page)
{
    const kr_section *section = &words->sections[id];
    if (section->passage_count > 0) {
        kr_page_add(page, heading, NULL, "%s", section->heading);
        tell_passages(section, id == KR_SECTION_FACTS ? KR_BLOCK_NOTE : KR_BLOCK_ITEM, page);
    }
}

void kr_tell_lines(kr_text *lines, kr_block_kind outer, kr_block_kind inner, kr_page *page)
{
    char *rest = kr_text_finish(lines, page->arena);
    for (char *line = strsep(&rest, "\n"); line; line = strsep(&rest, "\n")) {
        size_t indent = strspn(line, " ");
        if (line[indent]) {
            kr_page_add(page, indent > 0 ? inner : outer, NULL, "%s", line + indent);
        }
    }
}

static void tell_pairs(const kr_sheet *sheet, kr_page *page)
{
    kr_text lines = {0};
    if (sheet->is_timed) {
        kr_report_verdict(&sheet->series, &lines);
    }
    kr_tell_lines(&lines, KR_BLOCK_PARAGRAPH, KR_BLOCK_ITEM, page);
}

typedef enum {
    WITH_ITS_KIND,
    WITH_OVERHEADS,
    IN_APPENDIX,
    NOWHERE
} chart_place;

/* Beside a GPU's, the charts of a CPU's lanes would bury those that the verdict rests on. Those of
 * a stray race say no more than its row of a table. */
static chart_place place_of(const kr_charts *charts, const kr_chart *chart)
{
    return chart->kind >= KR_CHART_WATERFALL               ? WITH_ITS_KIND
           : chart->is_slight                              ? NOWHERE
           : chart->is_of_cpu && !charts->items->is_of_cpu ? IN_APPENDIX
           : chart->is_of_overheads                        ? WITH_OVERHEADS
                                                           : WITH_ITS_KIND;
}

static void tell_chart(const kr_chart *chart, kr_page *page)
{
    kr_page_add(page, KR_BLOCK_CHART, chart->title, "%s", chart->caption)->chart = chart;
}

static void tell_charts(const kr_charts *charts, kr_chart_kind kind, kr_page *page)
{
    for (const kr_chart *chart = charts->items; chart < charts->items + charts->count; chart++) {
        if (chart->kind == kind && place_of(charts, chart) == WITH_ITS_KIND) {
            tell_chart(chart, page);
        }
    }
}

static void tell_charts_in(const kr_charts *charts, chart_place place, kr_page *page)
{
    for (const kr_chart *chart = charts->items; chart < charts->items + charts->count; chart++) {
        if (place_of(charts, chart) == place) {
            tell_chart(chart, page);
        }
    }
}

static bool is_shown(const kr_page *page, const kr_thumbnail *picture)
{
    for (size_t i = page->block_count; i-- > 0 && page->blocks[i].picture;) {
        const kr_thumbnail *other = page->blocks[i].picture;
        if (strcmp(other->caption, picture->caption) == 0 &&
            strcmp(other->png_base64, picture->png_base64) == 0) {
            return true;
        }
    }
    return false;
}

static void tell_pictures(const kr_sheet *sheet, kr_page *page)
{
    for (size_t i = 0; i < sheet->series.race_count; i++) {
        const kr_thumbnail *picture = &sheet->series.races[i].picture;
        if (picture->png_base64 && !is_shown(page, picture)) {
            kr_page_add(page, KR_BLOCK_PICTURE, sheet->names[i], "%s%s", picture->caption,
                        picture->caption[0] ? "." : "")
                ->picture = picture;
        }
    }
}

static void tell_figures(const kr_sheet *sheet, bool with_pairs, kr_page *page)
{
    kr_tell_speeds(sheet, page);
    kr_text lines = {0};
    kr_report_remarks(&sheet->series, true, &lines);
    kr_tell_lines(&lines, KR_BLOCK_NOTE, KR_BLOCK_NOTE, page);
    if (with_pairs) {
        tell_pairs(sheet, page);
    }
}

static void drop_empty_section(kr_page *page)
{
    if (page->blocks[page->block_count - 1].kind == KR_BLOCK_HEADING) {
        page->block_count--;
        page->heading_count--;
    }
}

static void start_section(const char *heading, kr_page *page)
{
    drop_empty_section(page);
    kr_page_add(page, KR_BLOCK_HEADING, NULL, "%s", heading);
}

static void tell_evidence(const kr_runs *runs, const kr_sheets *sheets, const kr_charts *charts,
                          kr_page *page)
{
    static const char *const headings[] = {[KR_CHART_MAP] = "Workloads against APIs",
                                           [KR_CHART_RATIOS] = "Ratios",
                                           [KR_CHART_SIZES] = "Speed against size",
                                           [KR_CHART_ROOFLINE] = "Roofline",
                                           [KR_CHART_SPREAD] = "Spread of samples"};
    for (kr_chart_kind kind = 0; kind < KR_COUNT(headings); kind++) {
        start_section(headings[kind], page);
        tell_charts(charts, kind, page);
    }
    start_section("Scaling", page);
    kr_tell_scalings(runs, charts, page);
    start_section("Splits among devices", page);
    kr_tell_splits(runs, charts, page);
    start_section("Overheads", page);
    tell_charts_in(charts, WITH_OVERHEADS, page);
    start_section("Causes of the gaps", page);
    tell_charts(charts, KR_CHART_WATERFALL, page);
    kr_tell_gaps(sheets, page);
    start_section("Devices", page);
    tell_charts(charts, KR_CHART_DEVICES, page);
    kr_tell_devices(runs, sheets, page);
    start_section("Energy", page);
    tell_charts(charts, KR_CHART_ENERGY, page);
    for (size_t i = 0; i < sheets->count; i++) {
        kr_tell_energy(&sheets->items[i], page);
    }
    start_section("Pictures", page);
    for (size_t i = 0; i < sheets->count; i++) {
        tell_pictures(&sheets->items[i], page);
    }
}

/* A survey's own verdict comes before that on the APIs. */
static void tell_survey(const kr_runs *runs, const kr_peers *peers, kr_page *page)
{
    page->title = kr_arena_format(page->arena, "A survey of %s",
                                  kr_label_counted(peers->host_count, "node").text);
    page->byline = kr_plain_line(
        kr_arena_format(page->arena, "A kernelrace report, from %.10s", runs->items->started),
        page->arena);
    kr_page_add(page, KR_BLOCK_HEADING, NULL, "Verdict");
    kr_tell_health(runs, peers, MOST_PEER_ROWS, page);
    start_section("Like devices", page);
    kr_tell_groups(peers, MOST_PEER_ROWS, page);
    start_section("The APIs", page);
    kr_page_add(page, KR_BLOCK_PARAGRAPH, NULL,
                "The advice rests on all the devices. The warnings, charts and tables that follow "
                "are of one from each group: that nearest to the usual times.");
}

void kr_tell_all(const kr_report_subject *subject, const kr_peers *peers, kr_page *page)
{
    const kr_sheets sheets = kr_sheets_of(subject->runs, page->arena);
    const kr_recommendation words = kr_recommendation_of(subject->advice, page->arena);
    tell_title(subject->runs, &sheets, page);

    bool has_peers = !peers->has_survey && kr_peers_matter(peers);
    if (peers->has_survey) {
        tell_survey(subject->runs, peers, page);
    } else {
        kr_page_add(page, KR_BLOCK_HEADING, NULL, "Verdict");
    }
    size_t opening_count = page->block_count;
    kr_tell_scaling_verdicts(subject->runs, sheets.count == 0, page);
    kr_tell_split_verdicts(subject->runs, sheets.count == 0 && page->block_count == opening_count,
                           page);
    bool advises = sheets.count > 0 || page->block_count == opening_count;
    if (advises) {
        kr_page_add(page, peers->has_survey ? KR_BLOCK_PARAGRAPH : KR_BLOCK_LEAD, NULL, "%s",
                    words.headline);
    }
    if (has_peers && peers->faulty_host_count > 0) {
        kr_page_add(page, KR_BLOCK_WARNING, "Like devices", "%s",
                    kr_peers_headline(peers, page->arena));
    }
    kr_tell_warnings(subject->runs, &sheets, page);
    if (advises) {
        tell_passages(&words.sections[KR_SECTION_VERDICT], KR_BLOCK_ITEM, page);
    }

    /* Where there is no advice, what the races showed is the next best verdict. */
    bool opens_with_pairs =
        subject->advice->decision.workload_count == 0 && sheets.count <= MOST_OPENING_SHEETS;
    for (size_t i = 0; opens_with_pairs && i < sheets.count; i++) {
        tell_pairs(&sheets.items[i], page);
    }
    for (kr_section_id id = KR_SECTION_SPEED; id < KR_SECTION_FACTS; id++) {
        tell_advice(&words, id, KR_BLOCK_SUBHEADING, page);
    }
    if (has_peers) {
        start_section("Like devices", page);
        kr_tell_health(subject->runs, peers, MOST_PEER_ROWS, page);
        kr_tell_groups(peers, MOST_PEER_ROWS, page);
    }

    const kr_charts charts = kr_charts_draw(subject->runs, page->arena);
    tell_evidence(subject->runs, &sheets, &charts, page);
    start_section("Full figures", page);
    for (size_t i = 0; i < sheets.count; i++) {
        tell_figures(&sheets.items[i], !opens_with_pairs, page);
    }
    drop_empty_section(page);
    tell_advice(&words, KR_SECTION_FACTS, KR_BLOCK_HEADING, page);
    start_section("Method", page);
    kr_tell_method(subject, &sheets, page);
    if (words.sections[KR_SECTION_SOURCES].passage_count > 0) {
        start_section("Sources of the facts", page);
        tell_passages(&words.sections[KR_SECTION_SOURCES], KR_BLOCK_NOTE, page);
    }
    start_section("Appendix: the CPU", page);
    tell_charts_in(&charts, IN_APPENDIX, page);
    drop_empty_section(page);
}
