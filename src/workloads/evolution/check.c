/* Rounding may flip a selection, after which two right lanes part for good. So the check follows
 * the lane: it breeds every generation again, holds the cost that the lane recorded for each trial
 * against the true one, and selects by the lane's costs. Breeding is exact in either precision, so
 * the lane must end with the very same members. */
#include <math.h>
#include <stdlib.h>

#include "workloads/evolution/evolution.h"
#include "workloads/philox.h"

enum {
    COORDINATE_COST = 16,
    PARTNERS = 3
};

typedef struct {
    const kr_evolution *evolution;
    const kr_buffers *buffers;
    uint32_t generation;
    const char *members;
    char *next;
    double *costs;
} replay;

static uint32_t scale_to(uint32_t random, uint32_t count)
{
    return (uint32_t)((uint64_t)random * count >> 32);
}

/* Each draw picks one of the members that are left, counting on from this one. */
static void choose_partners(const kr_evolution *evolution, kr_philox_block random, uint32_t member,
                            uint64_t starts[PARTNERS])
{
    uint32_t taken[PARTNERS]; /* rising */
    for (uint32_t i = 0; i < PARTNERS; i++) {
        uint32_t offset = scale_to(random.words[i], evolution->population - 1 - i);
        uint32_t place = 0;
        for (; place < i && taken[place] <= offset; place++) {
            offset++;
        }
        for (uint32_t later = i; later > place; later--) {
            taken[later] = taken[later - 1];
        }
        taken[place] = offset;
        starts[i] = (uint64_t)((member + 1 + offset) % evolution->population) * evolution->stride;
    }
}

/* A float's sum or product, made in double and then rounded, is the correctly rounded one. */
static inline double rounded(double value, bool is_double)
{
    return is_double ? value : (float)value;
}

/* What a member's first random block chooses. */
typedef struct {
    uint64_t starts[PARTNERS];
    uint32_t forced;
} choice;

/* Also starts to fetch the partners, which lie anywhere in memory. */
static choice choose(const replay *run, uint32_t member)
{
    const kr_evolution *evolution = run->evolution;
    kr_philox_block random =
        kr_philox((kr_philox_block){{member, run->generation}}, evolution->key);
    choice chosen = {.forced = scale_to(random.words[PARTNERS], evolution->dimensions)};
    choose_partners(evolution, random, member, chosen.starts);
    size_t size_bytes = evolution->precision->size_bytes;
    for (size_t i = 0; i < PARTNERS; i++) {
        __builtin_prefetch(run->members + chosen.starts[i] * size_bytes);
        __builtin_prefetch(run->members + (chosen.starts[i] + evolution->stride) * size_bytes - 1);
    }
    return chosen;
}

static inline __attribute__((always_inline)) void make_trial(const replay *run, uint32_t member,
                                                             choice chosen, bool is_double,
                                                             double *restrict trial)
{
    const kr_evolution *evolution = run->evolution;
    const void *members = run->members;
    uint64_t own = (uint64_t)member * evolution->stride;
    for (uint32_t vector = 0; vector < evolution->stride / KR_EVOLUTION_VECTOR; vector++) {
        kr_philox_block random =
            kr_philox((kr_philox_block){{member, run->generation, vector + 1}}, evolution->key);
        for (uint32_t k = 0; k < KR_EVOLUTION_VECTOR; k++) {
            uint32_t i = KR_EVOLUTION_VECTOR * vector + k;
            double parent = kr_real_at(members, own + i, is_double);
            double a = kr_real_at(members, chosen.starts[0] + i, is_double);
            double b = kr_real_at(members, chosen.starts[1] + i, is_double);
            double c = kr_real_at(members, chosen.starts[2] + i, is_double);
            double step = rounded(evolution->weight * rounded(b - c, is_double), is_double);
            double mutant = rounded(a + step, is_double);
            double halfway = rounded(parent + copysign(evolution->bound, mutant), is_double) / 2;
            bool crosses = (random.words[k] / 2 < evolution->crossover) | (i == chosen.forced);
            const double choices[] = {parent, mutant, halfway};
            trial[i] = choices[crosses << (fabs(mutant) > evolution->bound)];
        }
    }
}

static void breed_members(const void *shared, kr_part part, kr_check *check)
{
    const replay *run = shared;
    const kr_evolution *evolution = run->evolution;
    bool is_double = evolution->precision->is_double;
    size_t row_bytes = evolution->stride * evolution->precision->size_bytes;
    double *trial = kr_allocate(evolution->stride, sizeof *trial);
    choice following = choose(run, (uint32_t)part.start);
    for (uint64_t member = part.start; member < part.end && !check->wrong; member++) {
        choice chosen = following;
        following = choose(run, (uint32_t)member + 1);
        if (is_double) {
            make_trial(run, (uint32_t)member, chosen, true, trial);
        } else {
            make_trial(run, (uint32_t)member, chosen, false, trial);
        }
        uint64_t index = (uint64_t)run->generation * evolution->population + member;
        double cost = kr_real_at(run->buffers->outputs[KR_EVOLUTION_TRIAL_COSTS], index, is_double);
        kr_check_value(check, (kr_place){"trial_costs", index, 0}, cost,
                       kr_evolution_cost(evolution, trial));
        char *row = run->next + member * row_bytes;
        if (cost <= run->costs[member]) {
            run->costs[member] = cost;
            for (uint32_t i = 0; i < evolution->stride; i++) {
                kr_real_put(row, i, is_double, trial[i]);
            }
        } else {
            memcpy(row, run->members + member * row_bytes, row_bytes);
        }
    }
    free(trial);
}

static void compare_members(const void *shared, kr_part part, kr_check *check)
{
    const replay *run = shared;
    void *const *outputs = run->buffers->outputs;
    uint32_t stride = run->evolution->stride;
    bool is_double = run->evolution->precision->is_double;
    for (uint64_t member = part.start; member < part.end && !check->wrong; member++) {
        kr_check_value(check, (kr_place){"costs", member, 0},
                       kr_real_at(outputs[KR_EVOLUTION_COSTS], member, is_double),
                       (kr_expected){.value = run->costs[member]});
        for (uint64_t i = member * stride; i < (member + 1) * stride; i++) {
            double found = kr_real_at(outputs[KR_EVOLUTION_MEMBERS], i, is_double);
            double value = kr_real_at(run->members, i, is_double);
            if (found != value) {
                kr_check_value(check, (kr_place){"members", i, 0}, found,
                               (kr_expected){.value = value});
            }
        }
    }
}

uint32_t kr_evolution_best(const kr_evolution *evolution, const kr_buffers *buffers)
{
    const void *costs = buffers->outputs[KR_EVOLUTION_COSTS];
    bool is_double = evolution->precision->is_double;
    uint32_t best = 0;
    for (uint32_t member = 1; member < evolution->population; member++) {
        if (kr_real_at(costs, member, is_double) < kr_real_at(costs, best, is_double)) {
            best = member;
        }
    }
    return best;
}

/* Two generations, and the costs. */
uint64_t kr_evolution_check_bytes(const kr_evolution *evolution)
{
    uint64_t row_bytes = evolution->stride * evolution->precision->size_bytes;
    return evolution->population * (2 * row_bytes + sizeof(double));
}

void kr_evolution_check(const kr_evolution *evolution, const kr_buffers *buffers, kr_check *check)
{
    uint64_t population = evolution->population;
    bool is_double = evolution->precision->is_double;
    uint64_t size_bytes = population * evolution->stride * evolution->precision->size_bytes;
    char *room = kr_check_allocate(check, kr_evolution_check_bytes(evolution), 1);
    if (!room) {
        return;
    }
    replay run = {evolution, buffers, .members = buffers->inputs[KR_EVOLUTION_MEMBERS],
                  .costs = (double *)(room + 2 * size_bytes)};
    for (uint64_t member = 0; member < population; member++) {
        run.costs[member] = kr_real_at(buffers->inputs[KR_EVOLUTION_COSTS], member, is_double);
    }
    for (; run.generation < evolution->generations && !check->wrong; run.generation++) {
        run.next = room + run.generation % 2 * size_bytes;
        kr_check_in_parts(population, COORDINATE_COST * evolution->stride, breed_members, &run,
                          check);
        run.members = run.next;
    }
    if (!check->wrong) {
        kr_check_in_parts(population, evolution->stride, compare_members, &run, check);
    }
    if (!check->wrong) {
        double best = run.costs[kr_evolution_best(evolution, buffers)];
        kr_check_add_figure(check, (kr_figure){"best", KR_FIGURE_REAL, best});
    }
    free(room);
}
