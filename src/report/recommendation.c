/* Puts a recommendation together, and lays it out for a terminal. */
#include "report/grid.h"
#include "report/markup.h"
#include "report/recommendation_parts.h"

kr_recommendation kr_recommendation_of(const kr_advice *advice, kr_arena *arena)
{
    static const struct {
        const char *heading;
        void (*write)(kr_writer *writer);
    } sections[KR_SECTION_COUNT] = {
        [KR_SECTION_VERDICT] = {"Verdict", kr_write_verdict},
        [KR_SECTION_SPEED] = {"Measured speed", kr_write_speed},
        [KR_SECTION_CHANGES] = {"What would change the answer", kr_write_changes},
        [KR_SECTION_CARDS] = {"Cards", kr_write_cards},
        [KR_SECTION_FACTS] = {"Facts that are not measured", kr_write_facts},
        [KR_SECTION_SOURCES] = {"Sources of those facts", kr_write_sources},
    };
    kr_writer writer = {advice, .arena = arena};
    kr_recommendation words = {.headline = kr_write_headline(&writer)};
    for (size_t i = 0; i < KR_SECTION_COUNT; i++) {
        words.sections[i].heading = sections[i].heading;
        writer.section = &words.sections[i];
        sections[i].write(&writer);
    }
    return words;
}

static void lay_out_table(const kr_plain_table *table, bool colour, kr_text *text)
{
    kr_grid grid = {0};
    kr_grid_add_table(&grid, table,
                      (kr_table_style){.is_indented = true, .has_bold_headings = true});
    kr_grid_finish(&grid, colour, text);
}

static void lay_out_command(const char *command, kr_text *text)
{
    kr_arena arena = {0};
    kr_text_format(text, "    %s\n", kr_plain_line(command, &arena));
    kr_arena_free(&arena);
}

static void lay_out_section(const kr_section *section, bool colour, kr_text *text)
{
    for (size_t i = 0; i < section->passage_count; i++) {
        const kr_passage *passage = &section->passages[i];
        if (i > 0 && (passage->kind == KR_PASSAGE_TABLE || passage[-1].kind == KR_PASSAGE_TABLE)) {
            kr_text_append(text, "\n");
        }
        switch (passage->kind) {
        case KR_PASSAGE_PARAGRAPH:
            kr_wrap(text, "", 2, passage->text);
            break;
        case KR_PASSAGE_ITEM:
            kr_wrap(text, "  -", 4, passage->text);
            break;
        case KR_PASSAGE_COMMAND:
            lay_out_command(passage->text, text);
            break;
        case KR_PASSAGE_TABLE:
            lay_out_table(&passage->table, colour, text);
            break;
        }
    }
}

static void lay_out_heading(const char *start, const char *heading, bool colour, kr_text *text)
{
    kr_text_format(text, colour ? "\033[1m%s%s\033[0m\n" : "%s%s\n", start, heading);
}

void kr_report_recommendation(const kr_advice *advice, bool is_brief, bool colour, kr_text *text)
{
    kr_arena arena = {0};
    const kr_recommendation words = kr_recommendation_of(advice, &arena);
    const bool has_gpu = advice->decision.outcome != KR_OUTCOME_NO_GPU;
    lay_out_heading(is_brief ? "Advice: " : "", words.headline, colour, text);
    if (has_gpu || !is_brief) {
        lay_out_section(&words.sections[KR_SECTION_VERDICT], colour, text);
    }
    for (size_t i = KR_SECTION_VERDICT + 1; !is_brief && i < KR_SECTION_SOURCES; i++) {
        if (words.sections[i].passage_count > 0) {
            kr_text_append(text, "\n");
            lay_out_heading("", words.sections[i].heading, colour, text);
            lay_out_section(&words.sections[i], colour, text);
        }
    }
    if (has_gpu) {
        kr_wrap(
            text, "", 2,
            is_brief
                ? "For your own work and needs, add --json FILE and run 'kernelrace advise FILE'."
                : "The source of each fact is in --json, and in 'kernelrace report'.");
    }
    kr_arena_free(&arena);
}
