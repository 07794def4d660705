/* Bayesian optimisation. After the usual point and a scattered sample, each point is the one that
 * promises most to a model of the times so far, among a few hundred that are drawn near the fastest
 * and at random. Its promise counts for less the nearer it is to one that failed. */
#include "tune/search.h"

#include <math.h>
#include <stdlib.h>

#include "tune/search_ledger.h"
#include "tune/search_model.h"

enum {
    SAMPLE_POINTS = 12,
    SCATTERED_TO_NEAR = 3, /* points of the sample, for each that is near the best so far */
    LEADERS = 8,           /* the fastest points, near which others are looked for */
    RANDOM_DRAWS = 60,
    LEADER_DRAWS = 150,
    REFINING_DRAWS = 90,
    FIT_STEPS = 4, /* for each new time */
    FAILURES_KEPT = 256,
    FEAR_OF_FAILURE = 8, /* the power to which trust falls */
    STRIDES_IN_AN_AXIS = 16,

    /* A search that gets further is trying everything, and the order no longer repays the model. */
    MOST_MODELLED_TIMES = 256,
    MOST_MODELLED_FAILURES = 2000,
};

struct kr_search {
    const kr_space *space;
    kr_arena arena;
    kr_random random;
    kr_ledger ledger;
    kr_model *model;
    kr_timed_point timed[KR_MOST_TIMED]; /* the fastest first */
    size_t timed_count;
    size_t pass_count;   /* with those that `timed` had no room for */
    size_t fitted_count; /* of passes, when the model was last fitted */
    kr_point awaited[KR_MOST_AWAITED];
    size_t awaited_count;
    kr_point failures[FAILURES_KEPT]; /* the latest */
    size_t failure_count;
};

kr_search *kr_search_create(const kr_space *space, uint64_t seed)
{
    kr_search *search = kr_allocate(1, sizeof *search);
    search->space = space;
    search->random = kr_random_start(seed, 1);
    search->ledger = kr_ledger_open(space, seed);
    search->model = kr_model_create(space, &search->arena);
    return search;
}

void kr_search_free(kr_search *search)
{
    if (search) {
        kr_ledger_close(&search->ledger);
        kr_arena_free(&search->arena);
        free(search);
    }
}

/* ---- Neighbourhoods ---- */

/* One of the fastest points, and most often the fastest of all. */
static kr_point draw_leader(kr_search *search)
{
    if (search->timed_count == 0) {
        return kr_point_usual(search->space, true);
    }
    double share = kr_random_unit(&search->random);
    double count = (double)kr_min(search->timed_count, LEADERS);
    return search->timed[(size_t)(share * share * count)].point;
}

/* Half the time more than one axis moves, as coupled axes are only better when they move together.
 */
static kr_point draw_neighbour(kr_search *search, kr_point point)
{
    kr_random *random = &search->random;
    for (bool moves = search->space->axis_count > 0; moves; moves = kr_random_below(random, 2)) {
        size_t axis = kr_random_below(random, search->space->axis_count);
        size_t count = search->space->axes[axis].count;
        size_t stride = 1 + kr_random_below(random, kr_divide_up(count, STRIDES_IN_AN_AXIS));
        size_t anywhere = kr_random_below(random, count);
        const size_t places[] = {point.at[axis] - stride, point.at[axis] + stride, anywhere};
        size_t place = places[kr_random_below(random, KR_COUNT(places))];
        point.at[axis] = (uint16_t)(place < count ? place : anywhere);
    }
    return point;
}

static double distance(const kr_space *space, const kr_point *a, const kr_point *b)
{
    double sum = 0;
    for (size_t i = 0; i < space->axis_count; i++) {
        sum += abs(a->at[i] - b->at[i]) / (double)space->axes[i].count;
    }
    return sum;
}

/* From 0 at a point that failed, to 1 at a point that passed. */
static double trust(const kr_search *search, const kr_point *point)
{
    double to_pass = INFINITY;
    double to_failure = INFINITY;
    for (size_t i = 0; i < search->timed_count; i++) {
        to_pass = fmin(to_pass, distance(search->space, point, &search->timed[i].point));
    }
    for (size_t i = 0; i < kr_min(search->failure_count, FAILURES_KEPT); i++) {
        to_failure = fmin(to_failure, distance(search->space, point, &search->failures[i]));
    }
    return pow(1 + to_pass / to_failure, -FEAR_OF_FAILURE);
}

/* ---- Choosing ---- */

typedef struct {
    kr_point point;
    double worth; /* negative until one is found */
} choice;

static void choose_near(kr_search *search, choice *best)
{
    kr_point leader = draw_leader(search);
    for (size_t i = 0; i < LEADER_DRAWS && best->worth < 0; i++) {
        kr_point point = i == 0 ? leader : draw_neighbour(search, leader);
        if (kr_ledger_is_open(&search->ledger, &point)) {
            *best = (choice){point, 0};
        }
    }
}

static void consider(const kr_search *search, kr_point point, choice *best)
{
    if (!kr_ledger_is_open(&search->ledger, &point)) {
        return;
    }
    double worth = kr_model_promise(search->model, &point);
    if (worth > best->worth) {
        worth *= trust(search, &point);
    }
    if (worth > best->worth) {
        *best = (choice){point, worth};
    }
}

static void choose_by_model(kr_search *search, choice *best)
{
    size_t news = kr_min(search->pass_count - search->fitted_count, KR_MOST_AWAITED);
    if (news > 0) {
        kr_model_fit(search->model, search->timed, search->timed_count, FIT_STEPS * news,
                     &search->random);
        search->fitted_count = search->pass_count;
    }
    kr_model_await(search->model, search->awaited, search->awaited_count);
    for (size_t i = 0; i < RANDOM_DRAWS; i++) {
        consider(search, kr_point_random(search->space, &search->random), best);
    }
    for (size_t i = 0; i < LEADER_DRAWS; i++) {
        consider(search, draw_neighbour(search, draw_leader(search)), best);
    }
    for (size_t i = 0; i < REFINING_DRAWS; i++) {
        consider(search, draw_neighbour(search, best->point), best);
    }
}

static bool is_modelling(const kr_search *search)
{
    return search->pass_count >= 2 && search->pass_count + search->awaited_count >= SAMPLE_POINTS &&
           search->pass_count < MOST_MODELLED_TIMES &&
           search->failure_count < MOST_MODELLED_FAILURES;
}

bool kr_search_ask(kr_search *search, kr_point *point)
{
    kr_ledger *ledger = &search->ledger;
    if (ledger->is_complete) {
        return false;
    }
    choice best = {ledger->next, -1};
    if (is_modelling(search)) {
        choose_by_model(search, &best);
    } else if (ledger->given_count % (SCATTERED_TO_NEAR + 1) == 0 || !ledger->has_next) {
        choose_near(search, &best);
    }
    if (best.worth < 0 && !ledger->has_next) {
        return false;
    }
    *point = best.point;
    kr_ledger_give(ledger, point);
    if (search->awaited_count < KR_MOST_AWAITED) {
        search->awaited[search->awaited_count++] = *point;
    }
    return true;
}

/* ---- Learning ---- */

static void record_time(kr_search *search, const kr_point *point, double seconds)
{
    kr_timed_point *timed = search->timed;
    if (search->timed_count == KR_MOST_TIMED) {
        /* Not always the slowest goes, or the model would forget where not to look. */
        size_t gone = KR_MOST_TIMED - 1 - kr_random_below(&search->random, KR_MOST_TIMED / 2);
        search->timed_count--;
        memmove(timed + gone, timed + gone + 1, (search->timed_count - gone) * sizeof *timed);
    }
    size_t place = search->timed_count++;
    for (; place > 0 && timed[place - 1].seconds > seconds; place--) {
        timed[place] = timed[place - 1];
    }
    timed[place] = (kr_timed_point){*point, seconds};
    search->pass_count++;
}

void kr_search_tell(kr_search *search, const kr_point *point, double seconds)
{
    for (size_t i = 0; i < search->awaited_count; i++) {
        if (kr_point_same(&search->awaited[i], point)) {
            search->awaited[i] = search->awaited[--search->awaited_count];
        }
    }
    if (seconds > 0 && isfinite(seconds)) {
        record_time(search, point, seconds);
    } else {
        search->failures[search->failure_count++ % FAILURES_KEPT] = *point;
    }
}

bool kr_search_is_complete(const kr_search *search)
{
    return search->ledger.is_complete;
}
