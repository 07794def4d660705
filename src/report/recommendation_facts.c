/* The facts that are not measured, and their sources. */
#include <ctype.h>

#include "report/recommendation_parts.h"

static bool is_for_gpus(size_t api)
{
    return !kr_apis[api].runs_host_code;
}

/* "Debugger", from "a debugger". A name keeps its own letters. */
static const char *heading_of(kr_writer *writer, kr_topic topic)
{
    const char *title = kr_topic_title(topic);
    char *heading =
        kr_arena_format(writer->arena, "%s", title + (kr_starts_with(title, "a ") ? 2 : 0));
    if (topic != KR_TOPIC_MACOS) {
        heading[0] = (char)toupper((unsigned char)heading[0]);
    }
    return heading;
}

static void write_table(kr_writer *writer)
{
    kr_plain_table table = {.word_columns = UINT64_MAX};
    kr_plain_table_add(&table, "support for", writer->arena);
    for (size_t api = 0; api < kr_api_count; api++) {
        if (is_for_gpus(api)) {
            kr_plain_table_add(&table, kr_apis[api].title, writer->arena);
        }
    }
    table.column_count = table.cells.count;
    for (kr_topic topic = 0; topic < KR_TOPIC_LEARNING; topic++) {
        kr_plain_table_add(&table, heading_of(writer, topic), writer->arena);
        for (size_t api = 0; api < kr_api_count; api++) {
            const char *support = kr_support_name(writer->advice->facts.of[api][topic].support);
            if (is_for_gpus(api)) {
                kr_plain_table_add(&table, support ? support : "unknown", writer->arena);
            }
        }
    }
    kr_add_table(writer, table);
}

void kr_write_facts(kr_writer *writer)
{
    if (writer->advice->decision.outcome == KR_OUTCOME_NO_GPU) {
        return;
    }
    kr_say(writer, KR_PASSAGE_PARAGRAPH,
           "These are model-labelled from published sources. They can rule an API out, but have no "
           "part in any figure. HIP, SYCL and Metal are not raced, and so not judged.");
    write_table(writer);
    for (kr_topic topic = 0; topic < KR_TOPIC_COUNT; topic++) {
        kr_text details = {0};
        for (size_t api = 0; api < kr_api_count; api++) {
            const char *detail = writer->advice->facts.of[api][topic].detail;
            if (detail) {
                kr_text_format(&details, " %s: %s.", kr_apis[api].title, detail);
            }
        }
        if (details.length > 0) {
            kr_say(writer, KR_PASSAGE_ITEM, "%s.%s", heading_of(writer, topic),
                   kr_text_finish(&details, writer->arena));
        }
    }
}

/* Each address once for each API, with all the topics that rest on it. */
void kr_write_sources(kr_writer *writer)
{
    for (size_t api = 0;
         writer->advice->decision.outcome != KR_OUTCOME_NO_GPU && api < kr_api_count; api++) {
        const kr_api_fact *facts = writer->advice->facts.of[api];
        kr_topics told = 0;
        for (kr_topic topic = 0; topic < KR_TOPIC_COUNT; topic++) {
            if (!facts[topic].source || kr_topics_have(told, topic)) {
                continue;
            }
            kr_topics alike = 0;
            for (kr_topic other = topic; other < KR_TOPIC_COUNT; other++) {
                bool is_alike =
                    facts[other].source && strcmp(facts[other].source, facts[topic].source) == 0;
                alike |= (kr_topics)is_alike << other;
            }
            told |= alike;
            kr_say(writer, KR_PASSAGE_ITEM, "%s, for %s: %s", kr_apis[api].title,
                   kr_listed_topics(writer, alike, "and"), facts[topic].source);
        }
    }
}
