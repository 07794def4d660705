/* How the figures were made, and the commands that make them again. */
#include "base/words.h"
#include "report/pages/sections.h"

static const struct {
    const char *title;
    const char *text;
} rules[] = {
    {"Same work",
     "A lane is one API, through one driver, on one device. Every lane of a race gets the same "
     "seeded input. The APIs run one kernel source, ported to each; OpenMP runs hand-written C."},
    {"Right before fast",
     "Each lane's answer is checked before and after it is timed, against a plain reference, or "
     "for a user's kernel against another lane. A wrong lane gets no figure."},
    {"One clock",
     "Times are the host's, from the first launch to the end of the wait. Builds and transfers are "
     "outside them, unless they are the work. The lanes take turns in shuffled rounds, and while "
     "one is timed the others are stopped."},
    {"How sure", "A race is sampled in 5 to 40 blocks. Each gives one mean log ratio for each pair "
                 "of lanes, and Student's t over the blocks gives the 95% interval. A tie is an "
                 "interval within ±2%. Means "
                 "over races are geometric, and their intervals cover the measurement, not the "
                 "choice of work."},
};

static const struct {
    const char *title;
    const char *text;
} modes[] = {
    [KR_MODE_MATCHED] = {"Matched mode",
                         "The source, the launch shape and the math are held equal, "
                         "so that a gap on one device belongs to the APIs."},
    [KR_MODE_STOCK] = {"Stock mode", "Each API keeps its default compiler options, so the math may "
                                     "differ. It shows what one gets out of the box."},
    [KR_MODE_TUNED] = {"Tuned mode", "Only the problem and the tolerance are held equal. Each lane "
                                     "runs the best shape that its own search found."},
};

/* A file may name any program, and a reader is to paste only ours. */
static void tell_command(const char *const *words, size_t count, kr_page *page)
{
    if (count == 0 || !words[0] ||
        (strcmp(words[0], "kernelrace") != 0 && strcmp(words[0], "kernelrace-mpi") != 0)) {
        kr_page_add(page, KR_BLOCK_NOTE, NULL, "It records no command of kernelrace.");
        return;
    }
    kr_text line = {0};
    for (size_t i = 0; i < count; i++) {
        kr_text_append(&line, i > 0 ? " " : "");
        kr_append_for_shell(&line, words[i] ? words[i] : "");
    }
    kr_page_add(page, KR_BLOCK_CODE, NULL, "%s", kr_text_string(&line));
    kr_text_free(&line);
}

static const char *or_unknown(const char *text)
{
    return text[0] ? text : "unknown";
}

static void tell_run(const kr_results *run, kr_page *page)
{
    const kr_host *host = &run->machine->host;
    kr_page_add(page, KR_BLOCK_PARAGRAPH, run->path, "Version: %s. Started: %s. Host: %s (%s; %s).",
                or_unknown(run->version ? run->version : KR_VERSION), or_unknown(run->started),
                or_unknown(host->name), or_unknown(host->processor), or_unknown(host->system));
    tell_command(run->command, run->command_count, page);
}

static void tell_rules(const kr_sheets *sheets, kr_page *page)
{
    bool has_mode[KR_COUNT(modes)] = {0};
    size_t timed_count = 0;
    size_t kept_count = 0;
    for (const kr_sheet *sheet = sheets->items; sheet < sheets->items + sheets->count; sheet++) {
        has_mode[sheet->series.races->mode] |= sheet->is_timed;
        for (size_t i = 0; sheet->is_timed && i < sheet->series.race_count; i++) {
            timed_count++;
            kept_count += !sheet->series.races[i].fresh_workers;
        }
    }
    for (size_t i = 0; i < KR_COUNT(rules); i++) {
        kr_page_add(page, KR_BLOCK_PARAGRAPH, rules[i].title, "%s", rules[i].text);
    }
    if (kept_count > 0) {
        kr_page_add(page, KR_BLOCK_PARAGRAPH, "Kept processes",
                    "In %zu of %zu races each lane kept its process from block to block, so the "
                    "intervals leave out what differs between processes, and may be too narrow.",
                    kept_count, timed_count);
    }
    for (size_t i = 0; i < KR_COUNT(modes); i++) {
        if (has_mode[i]) {
            kr_page_add(page, KR_BLOCK_PARAGRAPH, modes[i].title, "%s", modes[i].text);
        }
    }
}

void kr_tell_method(const kr_report_subject *subject, const kr_sheets *sheets, kr_page *page)
{
    if (sheets->is_timed) {
        tell_rules(sheets, page);
    }
    kr_page_add(page, KR_BLOCK_SUBHEADING, NULL, "To repeat it");
    for (size_t i = 0; i < subject->runs->count; i++) {
        tell_run(&subject->runs->items[i], page);
    }
    if (subject->command) {
        kr_page_add(page, KR_BLOCK_PARAGRAPH, NULL,
                    "This report was then made by kernelrace %s:", KR_VERSION);
        tell_command(subject->command, subject->command_count, page);
    }
}
