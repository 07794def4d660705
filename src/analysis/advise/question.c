#include "analysis/advise/question.h"

#include "base/words.h"
#include "workloads/domain.h"

enum {
    MOST_NAMES_SHOWN = 12
};

/* What a word of --for stands for. With neither of the last two, it is a workload or a job. */
typedef struct {
    const char *word;
    bool is_built_in;
    bool is_all;
    kr_domain domain;
    kr_error unknown; /* where it is not built in, with the nearest name that is */
} meaning;

static meaning meaning_of(const char *word, kr_arena *arena)
{
    const kr_workload *const *named;
    meaning meant = {word, .is_all = strcmp(word, "all") == 0};
    meant.is_built_in =
        kr_workloads_select(kr_workloads, word, arena, &named, &meant.unknown) == KR_OK;
    if (meant.is_built_in && !meant.is_all && strcmp(named[0]->name, word) != 0) {
        meant.domain = named[0]->domain;
    }
    return meant;
}

static const char *last_part(const char *path)
{
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

/* A job goes by its path, or by its file's name with or without the ending. */
static bool names(const meaning *meant, const char *workload, kr_domain domain)
{
    if (meant->is_all || meant->domain != KR_DOMAIN_NONE) {
        return meant->is_all ? domain != KR_DOMAIN_OVERHEAD : domain == meant->domain;
    }
    if (strcmp(meant->word, workload) == 0) {
        return true;
    }
    const char *file = last_part(workload);
    const char *word = file == workload ? last_part(meant->word) : meant->word;
    return !meant->is_built_in && *word && kr_starts_with(file, word) &&
           strchr(".:", file[strlen(word)]);
}

static bool names_a_race(const meaning *meant, const kr_runs *runs)
{
    for (const kr_results *run = runs->items; run < runs->items + runs->count; run++) {
        for (size_t i = 0; i < run->race_count; i++) {
            if (names(meant, run->races[i].workload, run->races[i].domain)) {
                return true;
            }
        }
    }
    return false;
}

const char *kr_command_to_measure(const char *word, kr_mode mode, kr_arena *arena)
{
    kr_text command = {0};
    kr_text_append(&command, "kernelrace run ");
    kr_append_for_shell(&command, word);
    if (mode != KR_MODE_MATCHED) {
        kr_text_format(&command, " --mode %s", kr_mode_names[mode]);
    }
    kr_text_append(&command, " --json more.json");
    return kr_text_finish(&command, arena);
}

static kr_status refuse(const meaning *meant, const kr_ledger *ledger, kr_arena *arena,
                        kr_error *error)
{
    const char *command = kr_command_to_measure(meant->word, KR_MODE_MATCHED, arena);
    if (meant->is_built_in) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "--for: the results hold no race of '%s'. Measure it with: %s", meant->word,
                       command);
    }
    kr_text held = {0};
    for (size_t i = 0; i < kr_min(ledger->work_count, MOST_NAMES_SHOWN); i++) {
        kr_text_format(&held, "%s%s", i == 0 ? ", which have " : ", ", ledger->works[i].name);
    }
    kr_text_append(&held, ledger->work_count > MOST_NAMES_SHOWN ? " and more" : "");
    return KR_FAIL(
        error, KR_BAD_INPUT,
        "--for: %s It is also no job in the results%s. If it is a job's file, measure it with: %s",
        meant->unknown.message, kr_text_finish(&held, arena), command);
}

bool kr_contest_counts(const kr_question *question, const kr_work *work, const kr_contest *contest)
{
    const kr_race_result *race = contest->bouts->race;
    const kr_card *card = &question->ledger->cards[contest->bouts->card];
    bool only_double =
        kr_topics_have(question->topics, KR_TOPIC_DOUBLE) && work->has_double[question->mode];
    return race->mode == question->mode && (race->is_double || !only_double) &&
           (!question->vendors || question->vendors & card->vendor) &&
           (!question->card || question->card == card) &&
           (!question->problems || question->problems[contest->problem]);
}

kr_entrants kr_entrants_of(const kr_question *question, const kr_work *work)
{
    kr_entrants entrants = {0};
    for (size_t i = 0; i < work->contest_count; i++) {
        const kr_contest *contest = &work->contests[i];
        if (kr_contest_counts(question, work, contest)) {
            entrants.raced |= contest->raced;
            entrants.passed |= question->is_quiet ? contest->quietly : contest->passed;
        }
    }
    return entrants;
}

/* How well the races that count answer it: by the interests that they touch, and then by their
 * workloads. One in which APIs met counts for more than all those of one API alone. */
static uint64_t breadth_of(const kr_question *question)
{
    const uint64_t base = question->wanted_count + 1;
    uint64_t interests = 0;
    uint64_t breadth = 0;
    for (size_t i = 0; i < question->wanted_count; i++) {
        kr_entrants entrants = kr_entrants_of(question, question->wanted[i].work);
        interests |= entrants.raced ? question->wanted[i].interests : 0;
        breadth += __builtin_popcount(entrants.raced) > 1 ? base : entrants.raced != 0;
    }
    return breadth + (uint64_t)__builtin_popcountll(interests) * base * base;
}

static uint64_t choose_mode(kr_question *question)
{
    static const kr_mode preferred[] = {KR_MODE_MATCHED, KR_MODE_TUNED, KR_MODE_STOCK};
    kr_mode best = preferred[0];
    uint64_t best_breadth = 0;
    for (size_t i = 0; i < KR_COUNT(preferred); i++) {
        question->mode = preferred[i];
        uint64_t breadth = breadth_of(question);
        best = breadth > best_breadth ? preferred[i] : best;
        best_breadth = kr_max(best_breadth, breadth);
    }
    question->mode = best;
    return best_breadth;
}

kr_status kr_question_pose(const kr_runs *runs, const kr_needs *needs, kr_question *question,
                           kr_arena *arena, kr_error *error)
{
    static const kr_interest everything = {"all", 1};
    const kr_ledger *ledger = question->ledger;
    const kr_interest *interests = needs->interest_count > 0 ? needs->interests : &everything;
    kr_wanted *wanted = kr_arena_allocate(arena, ledger->work_count, sizeof *wanted);
    for (size_t i = 0; i < kr_max(needs->interest_count, 1); i++) {
        const meaning meant = meaning_of(interests[i].word, arena);
        if (needs->interest_count > 0 && !names_a_race(&meant, runs)) {
            return refuse(&meant, ledger, arena, error);
        }
        question->weights[i] = interests[i].weight;
        for (size_t at = 0; at < ledger->work_count; at++) {
            const kr_work *work = &ledger->works[at];
            wanted[at].interests |= (uint64_t)names(&meant, work->name, work->domain) << i;
        }
    }
    question->wanted = wanted;
    for (size_t at = 0; at < ledger->work_count; at++) {
        if (wanted[at].interests) {
            wanted[question->wanted_count++] =
                (kr_wanted){&ledger->works[at], wanted[at].interests};
        }
    }

    /* Where none of the vendors' cards ran the work, the others' are all that there is to go by. */
    question->topics = needs->topics;
    question->vendors = needs->topics & KR_VENDOR_TOPICS;
    if (choose_mode(question) == 0) {
        question->vendors = 0;
        choose_mode(question);
    }
    return KR_OK;
}
