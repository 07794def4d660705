/* The phrases and passages that every section of a recommendation is made of. */
#include <math.h>

#include "report/recommendation_parts.h"

enum {
    MOST_LISTED = 10
};

/* From here on a gap is said as a multiple and not in percent. */
static const double large_gap = 2;

static void add_passage(kr_writer *writer, kr_passage passage)
{
    kr_section *section = writer->section;
    section->passages =
        kr_arena_grow(writer->arena, section->passages, section->passage_count, sizeof passage);
    section->passages[section->passage_count++] = passage;
}

void kr_say(kr_writer *writer, kr_passage_kind kind, const char *format, ...)
{
    kr_text text = {0};
    va_list arguments;
    va_start(arguments, format);
    kr_text_format_list(&text, format, arguments);
    va_end(arguments);
    add_passage(writer, (kr_passage){kind, .text = kr_text_finish(&text, writer->arena)});
}

void kr_add_table(kr_writer *writer, kr_plain_table table)
{
    add_passage(writer, (kr_passage){KR_PASSAGE_TABLE, .table = table});
}

const char *kr_listed(kr_writer *writer, kr_strings phrases, const char *conjunction)
{
    kr_text text = {0};
    for (size_t i = 0; i < kr_min(phrases.count, MOST_LISTED); i++) {
        bool is_last = i + 1 == kr_min(phrases.count, MOST_LISTED);
        if (i > 0) {
            kr_text_format(&text, is_last ? " %s " : ", ", conjunction);
        }
        if (is_last && phrases.count > MOST_LISTED) {
            kr_text_format(&text, "%s more", kr_label_count(phrases.count - i).text);
        } else {
            kr_text_append(&text, phrases.items[i]);
        }
    }
    return kr_text_finish(&text, writer->arena);
}

const char *kr_listed_topics(kr_writer *writer, kr_topics topics, const char *conjunction)
{
    kr_strings titles = {0};
    for (kr_topic topic = 0; topic < KR_TOPIC_COUNT; topic++) {
        if (kr_topics_have(topics, topic)) {
            kr_strings_add(&titles, kr_topic_title(topic), writer->arena);
        }
    }
    return kr_listed(writer, titles, conjunction);
}

const char *kr_listed_titles(kr_writer *writer, kr_api_set apis)
{
    kr_strings titles = {0};
    for (size_t api = 0; api < kr_api_count; api++) {
        if (kr_api_is_in(apis, api) && !kr_apis[api].runs_host_code) {
            kr_strings_add(&titles, kr_apis[api].title, writer->arena);
        }
    }
    return kr_listed(writer, titles, "and");
}

const char *kr_listed_apis(kr_writer *writer, const kr_decision *decision, kr_api_state state)
{
    return kr_listed_titles(writer, kr_apis_in(decision, state));
}

/* Two figures of the ratio at least, and a third decimal where the interval is that narrow. */
const char *kr_ratio_within(kr_writer *writer, double ratio, double low, double high)
{
    const double narrow = 0.02;
    const double most_decimals = 12;
    int decimals = (int)fmin(fmax(low > 0 && high - low < narrow ? 3 : 2, 1 - floor(log10(ratio))),
                             most_decimals);
    double scale = pow(10, decimals);
    return low > 0
               ? kr_arena_format(writer->arena, "%.*f (%.*f to %.*f)", decimals, ratio, decimals,
                                 floor(low * scale) / scale, decimals, ceil(high * scale) / scale)
               : kr_arena_format(writer->arena, "%.*f", decimals, ratio);
}

/* Intervals are rounded outwards. */
const char *kr_time_against(kr_writer *writer, const kr_mean_ratio *time, const char *other)
{
    bool is_faster = time->verdict == KR_VERDICT_FASTER;
    bool is_clear = is_faster || time->verdict == KR_VERDICT_SLOWER;
    double middle = is_faster ? 1 / time->ratio : time->ratio;
    double low = is_faster ? 1 / time->high : time->low;
    double high = is_faster ? 1 / time->low : time->high;
    bool as_multiple = is_clear && middle >= large_gap;
    if (!as_multiple) {
        middle = 100 * (middle - 1);
        low = 100 * (low - 1);
        high = 100 * (high - 1);
    }
    int decimals = high - low < 2 || fabs(middle) < 10;
    double scale = decimals ? 10 : 1;
    low = floor(low * scale) / scale + 0.0;
    high = ceil(high * scale) / scale + 0.0;
    if (!is_clear) {
        return kr_arena_format(writer->arena, "%s %s (95%% interval %+.*f to %+.*f%% in time)",
                               time->verdict == KR_VERDICT_TIE ? "ties with"
                                                               : "cannot be told from",
                               other, decimals, low, decimals, high);
    }
    const char *how = as_multiple ? (is_faster ? " times as fast as" : " times as long as")
                                  : (is_faster ? "% faster than" : "% longer than");
    return kr_arena_format(writer->arena, "%s %.*f%s %s (95%% interval %.*f to %.*f%s)",
                           is_faster ? "is" : "takes", decimals, middle, how, other, decimals, low,
                           decimals, high, as_multiple ? "" : "%");
}

const char *kr_mode_phrase(kr_mode mode)
{
    static const char *const phrases[] = {
        [KR_MODE_MATCHED] = "in matched mode, where each API runs the same source, shape and math",
        [KR_MODE_STOCK] = "in stock mode, where each API keeps its own defaults for math",
        [KR_MODE_TUNED] = "in tuned mode, where each API runs its own best shape and math"};
    return phrases[mode];
}

kr_strings kr_caveat_subjects(kr_writer *writer, kr_caveat_kind kind, size_t api,
                              const kr_caveat **first)
{
    kr_strings subjects = {0};
    *first = NULL;
    for (size_t i = 0; i < writer->advice->caveat_count; i++) {
        const kr_caveat *caveat = &writer->advice->caveats[i];
        if (caveat->kind == kind && caveat->api == api) {
            *first = *first ? *first : caveat;
            kr_strings_add(&subjects, caveat->subject, writer->arena);
        }
    }
    return subjects;
}
