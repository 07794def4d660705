/* Default sizes suit the device, so two cards often run different problems. This finds one for all.
 */
#include "analysis/advise/parts.h"
#include "base/words.h"

static double size_of(const kr_bout *bout)
{
    const kr_race_result *race = bout->race;
    return race->bytes > 0 ? race->bytes : race->flops > 0 ? race->flops : race->items;
}

static bool differs_elsewhere(const kr_question *question, const kr_work *work,
                              const kr_setting *setting)
{
    bool differs = false;
    for (const kr_contest *contest = work->contests; contest < work->contests + work->contest_count;
         contest++) {
        const kr_setting *other = kr_settings_find(&contest->bouts->race->params, setting->name);
        differs |= kr_contest_counts(question, work, contest) &&
                   (!other || strcmp(other->text, setting->text) != 0);
    }
    return differs;
}

/* The card whose largest problem is the smallest gives it: every card can hold that one. */
static const kr_bout *find_fitting(const kr_question *question, const kr_work *work)
{
    const kr_bout *fitting = NULL;
    const kr_bout *largest = NULL;
    for (size_t i = 0; i < work->contest_count; i++) {
        const kr_contest *contest = &work->contests[i];
        if (kr_contest_counts(question, work, contest) && contest->passed &&
            (!largest || size_of(contest->bouts) > size_of(largest))) {
            largest = contest->bouts;
        }
        if (largest &&
            (i + 1 == work->contest_count || contest[1].bouts->card != contest->bouts->card)) {
            fitting = !fitting || size_of(largest) < size_of(fitting) ? largest : fitting;
            largest = NULL;
        }
    }
    return fitting;
}

/* Only the command that ran a job has all of its options. Those that would replace its results are
 * left out. */
static const char *command_of(const kr_results *results, kr_arena *arena)
{
    kr_text command = {0};
    kr_text_append(&command, "kernelrace");
    for (size_t i = 1; i < results->command_count; i++) {
        const char *word = results->command[i];
        if (strcmp(word, "--json") == 0 || strcmp(word, "--report") == 0) {
            i++;
        } else if (!kr_starts_with(word, "--json=") && !kr_starts_with(word, "--report=")) {
            kr_text_append(&command, " ");
            kr_append_for_shell(&command, word);
        }
    }
    kr_text_append(&command, " --json FILE");
    return kr_text_finish(&command, arena);
}

const char *kr_command_to_share(const kr_question *question, const kr_work *work, kr_arena *arena)
{
    const kr_bout *bout = find_fitting(question, work);
    if (bout && work->domain == KR_DOMAIN_NONE && bout->results->command_count > 1) {
        return command_of(bout->results, arena);
    }
    const kr_race_result *race = bout ? bout->race : NULL;
    kr_text command = {0};
    kr_text_append(&command, "kernelrace run ");
    kr_append_for_shell(&command, work->name);
    for (size_t i = 0; race && i < race->params.count; i++) {
        const kr_setting *setting = &race->params.items[i];
        if (setting->given || differs_elsewhere(question, work, setting)) {
            kr_text_append(&command, " ");
            kr_append_for_shell(&command,
                                kr_arena_format(arena, "%s=%s", setting->name, setting->text));
        }
    }
    if (question->mode != KR_MODE_MATCHED) {
        kr_text_format(&command, " --mode %s", kr_mode_names[question->mode]);
    }
    kr_text_append(&command, " --energy --json FILE");
    return kr_text_finish(&command, arena);
}
