/* What would change the answer. */
#include "report/recommendation_parts.h"

enum {
    MOST_TOLD = 6 /* of one kind, before those with the same answer are told together */
};

static const char *word_answer(kr_writer *writer, const kr_decision *decision)
{
    const char *front = kr_listed_apis(writer, decision, KR_API_IN_FRONT);
    return kr_arena_format(writer->arena,
                           decision->outcome == KR_OUTCOME_TIE       ? "%s tie"
                           : decision->outcome == KR_OUTCOME_UNCLEAR ? "%s cannot be told apart"
                                                                     : "choose %s",
                           front);
}

/* The new leader against the old one, or if that is no longer its rival, against the runner-up. */
static const char *word_margin(kr_writer *writer, const kr_decision *decision)
{
    size_t rival = writer->advice->decision.leader;
    if (rival == KR_NO_API || decision->standings[rival].state != KR_API_BEHIND) {
        rival = decision->runner_up;
    }
    if (kr_choice_of(decision) == KR_NO_API || rival == KR_NO_API ||
        decision->pairs[decision->leader][rival].workload_count == 0) {
        return "";
    }
    return kr_arena_format(
        writer->arena, ", which %s",
        kr_time_against(writer, &decision->pairs[decision->leader][rival], kr_apis[rival].title));
}

static void tell(kr_writer *writer, const kr_alternative *other, const char *subjects,
                 const char *margin)
{
    static const struct {
        const char *before;
        const char *after;
    } conditions[] = {
        [KR_IF_EVERY_VENDOR] = {"If the code must run on every vendor's GPUs", ""},
        [KR_IF_NO_NEEDS] = {"Without --vendors and --need", ""},
        [KR_IF_FAILURES_PASS] = {"If the work that an API failed does not matter", ""},
        [KR_IF_ONLY_WORK] = {"For ", " alone"},
        [KR_IF_ONLY_CARD] = {"On ", " alone"},
        [KR_IF_MODE] = {"In ", " mode"},
        [KR_IF_UNDISTURBED] = {"Without the races that are in doubt", ""},
    };
    const char *extent =
        other->supposition == KR_IF_MODE
            ? kr_arena_format(writer->arena, ", over %s",
                              kr_label_counted(other->decision.workload_count, "workload").text)
            : "";
    kr_say(writer, KR_PASSAGE_ITEM, "%s%s%s%s: %s%s.", conditions[other->supposition].before,
           subjects, conditions[other->supposition].after, extent,
           word_answer(writer, &other->decision), margin);
}

static bool have_one_answer(const kr_decision *a, const kr_decision *b)
{
    return a->outcome == b->outcome &&
           kr_apis_in(a, KR_API_IN_FRONT) == kr_apis_in(b, KR_API_IN_FRONT);
}

/* That more APIs join a tie in some part of the work sets none of those in it apart. */
static bool only_widens_tie(const kr_advice *advice, const kr_alternative *other)
{
    const kr_api_set front = kr_apis_in(&advice->decision, KR_API_IN_FRONT);
    return advice->decision.outcome == KR_OUTCOME_TIE && other->supposition == KR_IF_ONLY_WORK &&
           (kr_apis_in(&other->decision, KR_API_IN_FRONT) & front) == front;
}

/* Those of one supposition. A choice is told by itself with its margin, while they are few. */
static void tell_all(kr_writer *writer, const kr_alternative *others, size_t count)
{
    bool *is_told = kr_arena_allocate(writer->arena, count, sizeof *is_told);
    size_t choice_count = 0;
    for (size_t i = 0; i < count; i++) {
        choice_count += kr_choice_of(&others[i].decision) != KR_NO_API;
        is_told[i] = only_widens_tie(writer->advice, &others[i]);
    }
    for (size_t i = 0; i < count; i++) {
        const kr_decision *decision = &others[i].decision;
        bool is_alone = others->supposition == KR_IF_MODE ||
                        (choice_count <= MOST_TOLD && kr_choice_of(decision) != KR_NO_API);
        kr_strings subjects = {0};
        for (size_t like = i; !(like == i && is_told[i]) && like < (is_alone ? i + 1 : count);
             like++) {
            if (have_one_answer(decision, &others[like].decision)) {
                kr_strings_add(&subjects, others[like].subject ? others[like].subject : "",
                               writer->arena);
                is_told[like] = true;
            }
        }
        if (subjects.count > 0) {
            tell(writer, &others[i], kr_listed(writer, subjects, "or"),
                 subjects.count == 1 ? word_margin(writer, decision) : "");
        }
    }
}

void kr_write_changes(kr_writer *writer)
{
    const kr_advice *advice = writer->advice;
    const kr_alternative *others = advice->alternatives;
    if (advice->decision.workload_count == 0) {
        return;
    }
    for (size_t first = 0, end = 1; end <= advice->alternative_count; end++) {
        if (end == advice->alternative_count ||
            others[end].supposition != others[first].supposition) {
            tell_all(writer, &others[first], end - first);
            first = end;
        }
    }
    if (writer->section->passage_count == 0) {
        kr_say(writer, KR_PASSAGE_ITEM,
               "No other vendor, domain, card or mode in these results clearly changes it.");
    }
    for (size_t i = 0; i < advice->library_lead_count; i++) {
        const kr_library_lead *lead = &advice->library_leads[i];
        const char *own = kr_arena_format(writer->arena, "our kernel on %s",
                                          kr_apis[advice->decision.leader].title);
        kr_say(writer, KR_PASSAGE_ITEM, "If a library will do for %s: %s, on %s, %s.",
               lead->workload, lead->library, kr_apis[lead->api].title,
               kr_time_against(writer, &lead->speed, own));
    }
    if (!advice->has_mode[KR_MODE_TUNED]) {
        kr_say(writer, KR_PASSAGE_ITEM,
               "Tuning was not measured, and may change the order: --mode tuned measures it.");
    }
}
