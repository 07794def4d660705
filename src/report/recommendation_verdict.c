/* The verdict: the choice, the runner-up, the price of portability, and the gravest doubts. */
#include "report/recommendation_parts.h"

static const char *word_choice(kr_writer *writer)
{
    static const char *const terms[] = {[KR_MODE_MATCHED] = "",
                                        [KR_MODE_STOCK] = ", out of the box",
                                        [KR_MODE_TUNED] = ", with each API tuned by itself"};
    const kr_decision *decision = &writer->advice->decision;
    const char *front = kr_listed_apis(writer, decision, KR_API_IN_FRONT);
    const char *mode = terms[decision->mode];
    bool some_are_out =
        kr_apis_in(decision, KR_API_MISSES_A_NEED) || kr_apis_in(decision, KR_API_FAILS_WORK);
    bool some_are_uncompared = kr_apis_in(decision, KR_API_UNCOMPARED);
    switch (decision->outcome) {
    case KR_OUTCOME_UNRIVALLED:
        return kr_arena_format(
            writer->arena,
            some_are_out || some_are_uncompared
                ? "No API can be chosen: too little of the work compares %s with "
                  "another that would do."
                : "Only %s was measured, so there is nothing to choose between.",
            front);
    case KR_OUTCOME_ONLY_FIT:
        return kr_arena_format(
            writer->arena, "Choose %s: of the measured APIs, it alone %s.", front,
            !kr_apis_in(decision, KR_API_FAILS_WORK)      ? "meets your needs"
            : !kr_apis_in(decision, KR_API_MISSES_A_NEED) ? "fails none of the work"
                                                          : "meets your needs and fails no work");
    case KR_OUTCOME_FASTEST:
        return kr_arena_format(writer->arena, "Choose %s: it is the fastest %s%s.", front,
                               some_are_out          ? "of those that qualify"
                               : some_are_uncompared ? "of those that were compared"
                                                     : "here",
                               mode);
    default:
        return kr_arena_format(
            writer->arena, "%s %s%s, so speed does not decide.", front,
            decision->outcome == KR_OUTCOME_TIE ? "tie" : "cannot be told apart here", mode);
    }
}

const char *kr_write_headline(kr_writer *writer)
{
    switch (writer->advice->decision.outcome) {
    case KR_OUTCOME_NO_GPU:
        if (writer->advice->has_scalings && !writer->advice->has_times) {
            return "These results are of scaling and hold no races, so they give no advice on an "
                   "API; 'kernelrace report' shows them.";
        }
        if (writer->advice->has_splits && !writer->advice->has_times) {
            return "These results are of splits among devices, so they give no advice on an API; "
                   "'kernelrace report' shows them.";
        }
        return writer->advice->has_times
                   ? "These times are from the CPU alone, so they give no advice about GPUs."
                   : "These results hold no times, so they give no advice.";
    case KR_OUTCOME_NO_WORK:
        return "None of the work that counts was timed on a GPU, so there is no advice.";
    case KR_OUTCOME_NO_API:
        return "No measured API can be recommended: each misses a need or fails some of the work.";
    default:
        return word_choice(writer);
    }
}

static void tell_rival(kr_writer *writer, size_t api, const char *opening, kr_text *text)
{
    const kr_decision *decision = &writer->advice->decision;
    const kr_mean_ratio *time = &decision->pairs[api][decision->leader];
    kr_text_format(text, "%s %s", opening,
                   kr_time_against(writer, time, kr_apis[decision->leader].title));
    if (time->workload_count < decision->workload_count) {
        kr_text_format(text, ", over the %s that they share",
                       kr_label_counted(time->workload_count, "workload").text);
    }
    kr_text_append(text, ". ");
}

/* Those level with the leader, and then the best of the rest. */
static void tell_rivals(kr_writer *writer, kr_text *text)
{
    const kr_decision *decision = &writer->advice->decision;
    size_t next = kr_choice_of(decision) == KR_NO_API ? KR_NO_API : decision->runner_up;
    const bool has_runner_up = next != KR_NO_API;
    for (size_t api = 0; decision->runner_up != KR_NO_API && api < kr_api_count; api++) {
        const kr_api_state state = decision->standings[api].state;
        if (state == KR_API_IN_FRONT && api != decision->leader) {
            tell_rival(writer, api, kr_apis[api].title, text);
        } else if (state == KR_API_BEHIND && !has_runner_up &&
                   (next == KR_NO_API || decision->pairs[api][decision->leader].ratio <
                                             decision->pairs[next][decision->leader].ratio)) {
            next = api;
        }
    }
    if (next != KR_NO_API) {
        tell_rival(writer, next,
                   kr_arena_format(writer->arena, "%s is %s, which",
                                   has_runner_up ? "The runner-up" : "Next", kr_apis[next].title),
                   text);
    }
}

static void write_grounds(kr_writer *writer)
{
    const kr_advice *advice = writer->advice;
    const kr_decision *decision = &advice->decision;
    kr_text text = {0};
    tell_rivals(writer, &text);
    kr_text_format(&text, "This rests on %s on %s, in %s mode.",
                   kr_label_counted(decision->workload_count, "workload").text,
                   kr_listed(writer, (kr_strings){advice->cards, advice->card_count}, "and"),
                   kr_mode_names[decision->mode]);
    if (decision->leader != KR_NO_API) {
        const kr_caveat *first;
        const kr_strings cards =
            kr_caveat_subjects(writer, KR_CAVEAT_NOT_ON_CARD, decision->leader, &first);
        if (first) {
            kr_text_format(&text,
                           " The comparisons with %s leave out %s, where it was not measured.",
                           kr_apis[decision->leader].title, kr_listed(writer, cards, "and"));
        }
    }
    kr_say(writer, KR_PASSAGE_PARAGRAPH, "%s%s", kr_text_finish(&text, writer->arena),
           decision->outcome == KR_OUTCOME_UNCLEAR
               ? " A larger --budget or a quieter machine may settle it."
               : "");
}

static void write_portability(kr_writer *writer)
{
    const kr_advice *advice = writer->advice;
    const kr_portability *price = &advice->portability;
    if (price->portable == KR_NO_API) {
        return;
    }
    const kr_topics further =
        KR_VENDOR_TOPICS & ~kr_topics_supported(&advice->facts, price->bound, KR_SUPPORT_YES);
    static const char *const openings[] = {[KR_VERDICT_TIE] = "Portability costs under 2%",
                                           [KR_VERDICT_FASTER] = "Portability costs nothing",
                                           [KR_VERDICT_SLOWER] = "The price of portability",
                                           [KR_VERDICT_UNCLEAR] =
                                               "The price of portability is unclear"};
    const kr_standing *standings = advice->decision.standings;
    const bool is_told =
        standings[price->portable].state == KR_API_IN_FRONT &&
        standings[price->bound].state == KR_API_IN_FRONT &&
        (advice->decision.leader == price->portable || advice->decision.leader == price->bound);
    kr_say(writer, KR_PASSAGE_PARAGRAPH, "%s on %s's GPUs: %s also runs on %s%s%s.",
           openings[price->cost.verdict],
           kr_listed_topics(writer, KR_VENDOR_TOPICS & ~further, "and"),
           kr_apis[price->portable].title, kr_listed_topics(writer, further, "and"),
           is_told ? "" : ", and ",
           is_told ? "" : kr_time_against(writer, &price->cost, kr_apis[price->bound].title));
}

/* A bit for each API in front that has the best support there, or none if no other is known to
 * have less. */
static kr_api_set best_placed(const kr_advice *advice, kr_topic topic)
{
    kr_api_set apis[KR_SUPPORT_YES + 1] = {0};
    for (size_t api = 0; api < kr_api_count; api++) {
        if (advice->decision.standings[api].state == KR_API_IN_FRONT) {
            apis[advice->facts.of[api][topic].support] |= 1U << api;
        }
    }
    if (apis[KR_SUPPORT_YES]) {
        return apis[KR_SUPPORT_PARTLY] || apis[KR_SUPPORT_NO] ? apis[KR_SUPPORT_YES] : 0;
    }
    return apis[KR_SUPPORT_NO] ? apis[KR_SUPPORT_PARTLY] : 0;
}

static void write_deciding_facts(kr_writer *writer)
{
    kr_text text = {0};
    for (kr_api_set apis = 1; apis < 1U << kr_api_count; apis++) {
        kr_topics topics = 0;
        for (kr_topic topic = 0; topic < KR_TOPIC_COUNT; topic++) {
            /* The drivers tell of double precision better. */
            bool counts = topic != KR_TOPIC_DOUBLE && best_placed(writer->advice, topic) == apis;
            topics |= (kr_topics)counts << topic;
        }
        if (topics) {
            kr_text_format(&text, "%s%s for %s", text.length > 0 ? "; " : "",
                           kr_listed_titles(writer, apis), kr_listed_topics(writer, topics, "and"));
        }
    }
    if (text.length > 0) {
        kr_say(writer, KR_PASSAGE_PARAGRAPH, "By support, which is not measured, prefer %s.",
               kr_text_finish(&text, writer->arena));
    }
}

static void write_partial_support(kr_writer *writer, size_t api)
{
    for (kr_topic topic = KR_TOPIC_DOUBLE + 1; topic < KR_TOPIC_COUNT; topic++) {
        const kr_api_fact *fact = &writer->advice->facts.of[api][topic];
        if (kr_topics_have(writer->advice->needs.topics, topic) &&
            fact->support == KR_SUPPORT_PARTLY) {
            kr_say(writer, KR_PASSAGE_ITEM, "%s meets the need for %s only in part (%s).",
                   kr_apis[api].title, kr_topic_title(topic), fact->detail);
        }
    }
}

static void write_standing(kr_writer *writer, size_t api)
{
    const kr_standing *standing = &writer->advice->decision.standings[api];
    const char *title = kr_apis[api].title;
    const kr_caveat *first;
    if (standing->state == KR_API_MISSES_A_NEED) {
        const kr_topics partly =
            kr_topics_supported(&writer->advice->facts, api, KR_SUPPORT_PARTLY) &
            ~(1U << KR_TOPIC_DOUBLE);
        kr_say(writer, KR_PASSAGE_ITEM, "%s is out: it does not %smeet the need for %s.", title,
               standing->unmet & partly ? "fully " : "",
               kr_listed_topics(writer, standing->unmet, "or"));
    } else if (standing->state == KR_API_FAILS_WORK) {
        kr_say(writer, KR_PASSAGE_ITEM, "%s is out: it did not pass %s.", title,
               kr_listed(writer, kr_caveat_subjects(writer, KR_CAVEAT_FAILED, api, &first), "or"));
    } else if (standing->state == KR_API_UNCOMPARED) {
        kr_say(writer, KR_PASSAGE_ITEM,
               "%s is not placed: it met %s on equal terms in under half of the work.", title,
               kr_apis[writer->advice->decision.leader].title);
    } else if (standing->state == KR_API_IN_FRONT) {
        const kr_strings failed = kr_caveat_subjects(writer, KR_CAVEAT_FAILED, api, &first);
        if (first) {
            kr_say(writer, KR_PASSAGE_ITEM,
                   "%s did not always pass %s, though that does not bar it.", title,
                   kr_listed(writer, failed, "or"));
        }
        write_partial_support(writer, api);
    }
}

static void write_doubts(kr_writer *writer)
{
    const kr_advice *advice = writer->advice;
    const kr_caveat *first;
    kr_strings subjects =
        kr_caveat_subjects(writer, KR_CAVEAT_VENDOR_UNMEASURED, KR_NO_API, &first);
    if (first) {
        kr_say(writer, KR_PASSAGE_ITEM,
               "This work was never measured on a GPU from %s, where the order may differ.",
               kr_listed(writer, subjects, "or"));
    }
    subjects = kr_caveat_subjects(writer, KR_CAVEAT_CPU_ONLY, KR_NO_API, &first);
    if (first) {
        kr_say(writer, KR_PASSAGE_ITEM,
               "The races of %s ran only on a CPU, and have no part in this advice.",
               kr_listed(writer, subjects, "and"));
    }
    subjects = kr_caveat_subjects(writer, KR_CAVEAT_DISTURBED, KR_NO_API, &first);
    if (first) {
        kr_say(writer, KR_PASSAGE_ITEM,
               "The figures for %s are in doubt (%s), and they count here.",
               kr_listed(writer, subjects, "and"), first->detail);
    }
    subjects = kr_caveat_subjects(writer, KR_CAVEAT_SINGLE_PRECISION, KR_NO_API, &first);
    if (first) {
        kr_say(writer, KR_PASSAGE_ITEM,
               "You need double precision, but the times of %s are not of double arithmetic.",
               kr_listed(writer, subjects, "and"));
    }
    for (size_t i = 0; i < advice->caveat_count; i++) {
        const kr_caveat *caveat = &advice->caveats[i];
        if (caveat->kind == KR_CAVEAT_WORK_UNMEASURED) {
            kr_say(
                writer, KR_PASSAGE_PARAGRAPH,
                "'%s' is left out: it has no time in %s mode on a GPU that counts. To measure it:",
                caveat->subject, kr_mode_names[advice->decision.mode]);
            kr_say(writer, KR_PASSAGE_COMMAND, "%s", caveat->detail);
        }
    }
}

void kr_write_verdict(kr_writer *writer)
{
    const kr_decision *decision = &writer->advice->decision;
    if (decision->outcome == KR_OUTCOME_NO_GPU) {
        kr_say(writer, KR_PASSAGE_PARAGRAPH,
               "On a machine with a GPU, this measures enough for advice:");
        kr_say(writer, KR_PASSAGE_COMMAND, "kernelrace --json results.json");
        return;
    }
    if (decision->workload_count > 0) {
        write_grounds(writer);
        write_portability(writer);
    }
    if (decision->outcome == KR_OUTCOME_TIE || decision->outcome == KR_OUTCOME_UNCLEAR) {
        write_deciding_facts(writer);
    }
    kr_write_best_cards(writer);
    for (size_t api = 0; api < kr_api_count; api++) {
        write_standing(writer, api);
    }
    write_doubts(writer);
}
