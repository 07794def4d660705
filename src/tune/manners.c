/* A search's first race: the default, by itself and with each change of manner. */
#include "base/clock.h"
#include "tune/parts.h"
#include "workloads/native.h"

/* A change of manner is taken into the trials if it saves this much. The finals look again. */
static const double worthwhile_saving = 0.03;

/* Other math is another build, and is worth the time of some trials only if it saves the default
 * this much. */
static const double promising_saving = 0.01;

static size_t list_changes(const kr_hunt *hunt, kr_recipe *recipes)
{
    const kr_tuner *tuner = hunt->tuner;
    const kr_workload *workload = tuner->problem->workload;
    const kr_recipe usual = {tuner->problem, hunt->usual, NULL};
    size_t count = 0;

    /* An overhead is the cost of one manner, and host code has but one. */
    if (tuner->tune->keeps_manner || workload->domain == KR_DOMAIN_OVERHEAD ||
        kr_apis[hunt->lane->api].runs_host_code) {
        return 0;
    }
    recipes[count] = usual;
    recipes[count++].manner.is_recorded = true;
    for (kr_math math = KR_MATH_FAST; math <= KR_MATH_STOCK && !tuner->options->math_chosen;
         math++) {
        if (math != hunt->usual.math) {
            recipes[count] = usual;
            recipes[count++].manner.math = math;
        }
    }
    if (kr_native_for(workload, &hunt->lane->adapter->target)) {
        recipes[count] = usual;
        recipes[count++].manner.is_native = true;
    }
    return count;
}

kr_status kr_try_manners(kr_hunt *hunt, kr_error *error)
{
    kr_recipe recipes[1 + KR_COUNT(hunt->changes)] = {{hunt->tuner->problem, hunt->usual, NULL}};
    size_t count = 1 + list_changes(hunt, recipes + 1);
    kr_manner *manner = &hunt->tuning->trial_manner;
    kr_results scratch = {0};
    kr_status status = kr_hunt_try(hunt, recipes, count, &scratch, error);
    double usual_cost = status == KR_OK ? kr_cost_of(scratch.races, 0) : 0;
    hunt->default_passes = usual_cost > 0;
    hunt->default_seconds = kr_clock_seconds() - hunt->start_seconds;
    hunt->leading_seconds = kr_default_competes(hunt) ? scratch.races->lanes->seconds : 0;
    double math_cost = usual_cost;
    *manner = hunt->usual;
    for (size_t i = 1; i < count && hunt->default_passes; i++) {
        double cost = kr_cost_of(scratch.races, i);
        bool changes_math = recipes[i].manner.math != hunt->usual.math;
        if (cost > 0) {
            hunt->changes[hunt->change_count++] = (kr_change){
                recipes[i].manner, !changes_math || cost < (1 - promising_saving) * usual_cost};
        }
        if (cost > 0 && cost < (1 - worthwhile_saving) * usual_cost) {
            if (changes_math && cost < (1 - worthwhile_saving) * math_cost) {
                manner->math = recipes[i].manner.math;
                math_cost = cost;
            }
            manner->is_recorded |= recipes[i].manner.is_recorded;
            manner->is_native |= recipes[i].manner.is_native;
        }
    }
    kr_arena_free(&scratch.arena);
    return status;
}
