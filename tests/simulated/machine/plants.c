/* The causes that a test plants, read from KR_SIMULATED_PLANTS. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "machine.h"

/* What each doubling or halving away from a best value adds to the time. */
static const double cost_of_a_step = 0.1;

/* What follows `word` and `end` among the traits, or NULL. Each trait has a blank on both sides. */
static const char *after(const char *traits, const char *word, char end)
{
    char wanted[MOST_NAME_BYTES + 2];
    size_t length = (size_t)snprintf(wanted, sizeof wanted, " %s%c", word, end);
    const char *found = strstr(traits, wanted);
    return found ? found + length : NULL;
}

static bool applies(char *conditions, size_t plant, const char *traits)
{
    unsigned long most_matches = UINT32_MAX;
    for (const char *word; (word = strtok_r(NULL, " ", &conditions));) {
        const char *limit = strstr(word, "first=");
        if (limit) {
            most_matches = strtoul(limit + strlen("first="), NULL, 10);
        } else if (!after(traits, word, ' ')) {
            return false;
        }
    }
    /* A build is counted once, when it is first launched and so has a group. */
    atomic_uint *matches = &host_state()->matches[plant];
    return !after(traits, "items", '=') || (*matches)++ < most_matches;
}

static void apply(char *effect, const char *traits, fate *found)
{
    const char *verb = strtok_r(NULL, " ", &effect);
    const char *name = strcmp(verb, "best") == 0 ? strtok_r(NULL, " ", &effect) : NULL;
    double number = strtod(effect, NULL);
    if (name) {
        const char *value = after(traits, name, '=');
        double steps = value ? fabs(log2(strtod(value, NULL) / number)) : 0;
        found->time_factor *= 1 + cost_of_a_step * steps;
    } else if (strcmp(verb, "time") == 0) {
        found->time_factor *= number;
    } else if (strcmp(verb, "launch") == 0) {
        found->launch_factor *= number;
    } else if (strcmp(verb, "compile") == 0) {
        found->compile_seconds += number;
    } else if (strcmp(verb, "opens") == 0) {
        found->opening_seconds = number;
    } else if (strcmp(verb, "contexts") == 0) {
        found->most_contexts = (unsigned)number;
    } else if (strcmp(verb, "timer") == 0) {
        found->timer_seconds = number;
    } else if (strcmp(verb, "favours") == 0) {
        found->favoured_launcher = (unsigned)number;
    } else if (strcmp(verb, "MiB") == 0) {
        found->memory_bytes = number * KR_MIB;
    } else if (strcmp(verb, "serial") == 0) {
        found->serial = (int)number;
    } else if (strcmp(verb, "interrupts") == 0) {
        found->interrupted_processor = (int)number;
    } else if (strcmp(verb, "watts") == 0) {
        found->watts = number;
    } else if (strcmp(verb, "reasons") == 0) {
        found->clock_reasons = (unsigned)number;
    } else if (strcmp(verb, "shared") == 0) {
        found->is_shared = true;
    } else if (strcmp(verb, "records") == 0) {
        found->records = true;
    } else if (strcmp(verb, "lingers") == 0) {
        found->lists_the_departed = true;
    } else if (strcmp(verb, "wrong") == 0) {
        found->is_wrong = true;
    } else if (strcmp(verb, "crash") == 0) {
        found->crashes = true;
    } else if (strcmp(verb, "hang") == 0) {
        found->hangs = true;
    } else if (strcmp(verb, "reject") == 0) {
        found->is_rejected = true;
    } else {
        abort();
    }
}

fate fate_of(const char *traits)
{
    fate found = {.time_factor = 1,
                  .launch_factor = 1,
                  .interrupted_processor = -1,
                  .memory_bytes = 64.0 * KR_GIB};
    const char *given = getenv("KR_SIMULATED_PLANTS");
    char *plants = strdup(given ? given : "");
    char *rest = plants;
    for (size_t plant = 0; plant < MOST_PLANTS && rest && rest[0]; plant++) {
        char *effect = strsep(&rest, ";");
        char *conditions = strsep(&effect, ":");
        if (!effect) {
            abort();
        }
        if (applies(conditions, plant, traits)) {
            apply(effect, traits, &found);
        }
    }
    free(plants);
    return found;
}
