/* What would change the answer: the question is asked again with one thing altered. */
#include "analysis/advise/parts.h"
#include "workloads/domain.h"

/* Less evidence is often unclear. That is no other answer while it has one of those in front. */
static bool is_another_answer(const kr_decision *usual, const kr_decision *other)
{
    if (other->outcome < KR_OUTCOME_ONLY_FIT) {
        return false;
    }
    if (usual->outcome < KR_OUTCOME_ONLY_FIT) {
        return true;
    }
    const kr_api_set before = kr_apis_in(usual, KR_API_IN_FRONT);
    const kr_api_set after = kr_apis_in(other, KR_API_IN_FRONT);
    return other->outcome == KR_OUTCOME_UNCLEAR ? !(before & after) : before != after;
}

static void suppose(kr_supposition supposition, const char *subject, const kr_question *question,
                    kr_advice *advice)
{
    kr_alternative other = {supposition, .subject = subject};
    kr_decide(question, &other.decision);
    if (is_another_answer(&advice->decision, &other.decision)) {
        advice->alternatives = kr_arena_grow(&advice->arena, advice->alternatives,
                                             advice->alternative_count, sizeof other);
        advice->alternatives[advice->alternative_count++] = other;
    }
}

static void suppose_other_needs(const kr_question *question, kr_advice *advice)
{
    kr_question other = *question;
    other.topics |= KR_VENDOR_TOPICS;
    suppose(KR_IF_EVERY_VENDOR, NULL, &other, advice);
    other.topics = 0;
    suppose(KR_IF_NO_NEEDS, NULL, &other, advice);
    other = *question;
    other.forgives = true;
    suppose(KR_IF_FAILURES_PASS, NULL, &other, advice);
}

static void suppose_only(const char *subject, const kr_work *works, size_t count,
                         const kr_question *question, kr_advice *advice)
{
    kr_wanted *wanted = kr_arena_allocate(&advice->arena, count, sizeof *wanted);
    for (size_t i = 0; i < count; i++) {
        wanted[i] = (kr_wanted){&works[i], 1};
    }
    kr_question other = *question;
    other.wanted = wanted;
    other.wanted_count = count;
    suppose(KR_IF_ONLY_WORK, subject, &other, advice);
}

/* Each job, each overhead, and each other domain whether it was asked for or not. Where the
 * question is of one domain alone, each of its workloads. */
static void suppose_other_work(const kr_question *question, kr_advice *advice)
{
    const kr_work *works = question->ledger->works;
    const kr_domain first_asked = question->wanted[0].work->domain;
    const kr_domain last_asked = question->wanted[question->wanted_count - 1].work->domain;
    for (size_t first = 0, end = 1; end <= question->ledger->work_count; end++) {
        const kr_domain domain = works[first].domain;
        bool is_split = domain == KR_DOMAIN_NONE || domain == KR_DOMAIN_OVERHEAD ||
                        (domain == first_asked && domain == last_asked);
        if (is_split || end == question->ledger->work_count || works[end].domain != domain) {
            suppose_only(is_split ? works[first].name : kr_domain_name(domain), &works[first],
                         end - first, question, advice);
            first = end;
        }
    }
}

static void suppose_other_races(const kr_question *question, kr_advice *advice)
{
    const kr_ledger *ledger = question->ledger;
    kr_question other = *question;
    other.vendors = 0;
    for (size_t i = 0; ledger->card_count > 1 && i < ledger->card_count; i++) {
        other.card = &ledger->cards[i];
        suppose(KR_IF_ONLY_CARD, other.card->name, &other, advice);
    }
    other = *question;
    for (other.mode = 0; other.mode <= KR_MODE_TUNED; other.mode++) {
        suppose(KR_IF_MODE, kr_mode_names[other.mode], &other, advice);
    }
    other = *question;
    other.is_quiet = true;
    suppose(KR_IF_UNDISTURBED, NULL, &other, advice);
}

typedef struct {
    const kr_vendor_library *library;
    size_t leader;
} rivalry;

static bool observe_library(const kr_bout *bout, const void *subject, kr_log_estimate *seen)
{
    const rivalry *rivals = subject;
    const kr_race_result *race = bout->race;
    const kr_lane_result *own = kr_bout_passer(bout, rivals->leader);
    for (size_t i = kr_own_lane_count(race); own && i < race->lane_count; i++) {
        const kr_lane_result *lane = &race->lanes[i];
        kr_comparison pair;
        if (lane->lane.library == rivals->library && lane->lane.device == own->lane.device &&
            kr_bout_compare(bout, lane, own, &pair)) {
            *seen = kr_log_estimate_of(&pair);
            return true;
        }
    }
    return false;
}

static bool has_libraries(const kr_work *work)
{
    bool has = false;
    for (size_t i = 0; i < work->contest_count; i++) {
        for (size_t repeat = 0; repeat < work->contests[i].bout_count; repeat++) {
            const kr_race_result *race = work->contests[i].bouts[repeat].race;
            has |= kr_own_lane_count(race) < race->lane_count;
        }
    }
    return has;
}

static void find_library_leads(const kr_question *question, const kr_wanted *wanted,
                               kr_advice *advice)
{
    kr_question alone = *question;
    alone.wanted = wanted;
    alone.wanted_count = 1;
    for (const kr_vendor_library *library = kr_vendor_libraries; library->name; library++) {
        const rivalry rivals = {library, advice->decision.leader};
        const kr_log_mean mean = kr_log_mean_of(&alone, observe_library, &rivals);
        kr_library_lead lead = {library->name, .workload = wanted->work->name,
                                .speed = kr_mean_ratio_of(&mean)};
        kr_error unknown;
        if (mean.workload_count > 0 && lead.speed.verdict == KR_VERDICT_FASTER &&
            kr_api_find(library->api, &lead.api, &unknown) == KR_OK) {
            advice->library_leads = kr_arena_grow(&advice->arena, advice->library_leads,
                                                  advice->library_lead_count, sizeof lead);
            advice->library_leads[advice->library_lead_count++] = lead;
        }
    }
}

void kr_find_alternatives(const kr_question *question, kr_advice *advice)
{
    if (advice->decision.workload_count == 0) {
        return;
    }
    suppose_other_needs(question, advice);
    suppose_other_work(question, advice);
    suppose_other_races(question, advice);
    for (size_t i = 0; advice->decision.leader != KR_NO_API && i < question->wanted_count; i++) {
        if (has_libraries(question->wanted[i].work)) {
            find_library_leads(question, &question->wanted[i], advice);
        }
    }
}
