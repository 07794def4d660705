/* The order of a search: that it misses and repeats nothing, and how soon it finds the best. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/random.h"
#include "support/testing.h"
#include "tune/search.h"

static kr_arena arena;
static kr_error error;

static kr_space space_of(const char *const *lists, const char *rule)
{
    kr_space space = {0};
    for (; *lists; lists++) {
        assert_ok(kr_space_add_list(&space, *lists, &arena, &error), &error);
    }
    if (rule) {
        assert_ok(kr_space_add_rule(&space, rule, NULL, &arena, &error), &error);
    }
    return space;
}

/* Axes A, B, C... with the values from 1 to `count`. */
static kr_space cube_of(size_t axis_count, size_t count, const char *rule)
{
    const char *lists[KR_MAX_AXES + 1] = {0};
    for (size_t axis = 0; axis < axis_count; axis++) {
        kr_text list = {0};
        kr_text_format(&list, "%c=1", (int)('A' + axis));
        for (size_t value = 2; value <= count; value++) {
            kr_text_format(&list, ",%zu", value);
        }
        lists[axis] = kr_text_finish(&list, &arena);
    }
    return space_of(lists, rule);
}

static uint64_t index_of(const kr_space *space, const kr_point *point)
{
    uint64_t index = 0;
    for (size_t i = 0; i < space->axis_count; i++) {
        assert_true(point->at[i] < space->axes[i].count);
        index = index * space->axes[i].count + point->at[i];
    }
    return index;
}

/* ---- Every point, once ---- */

/* Runs a search to its end with random times, and gives a hash of its order. */
static uint64_t exhaust(const kr_space *space, uint64_t seed, size_t batch, double failing_share)
{
    uint64_t size = kr_space_size(space);
    bool *is_left = kr_arena_allocate(&arena, size, sizeof *is_left);
    size_t left_count = 0;
    for (uint64_t i = 0; i < size; i++) {
        kr_point point = kr_space_point(space, i);
        is_left[i] = kr_space_allows(space, &point);
        left_count += is_left[i];
    }
    kr_point *points = kr_arena_allocate(&arena, batch, sizeof *points);
    kr_search *search = kr_search_create(space, seed);
    uint64_t order = 0;
    while (left_count > 0) {
        size_t count = kr_min(batch, left_count);
        for (size_t i = 0; i < count; i++, left_count--) {
            assert_false(kr_search_is_complete(search));
            assert_true(kr_search_ask(search, &points[i]));
            uint64_t index = index_of(space, &points[i]);
            assert_true(is_left[index]);
            is_left[index] = false;
            order = kr_random_bits(&(kr_random){order + index});
        }
        while (count-- > 0) {
            kr_random random = kr_random_start(0, index_of(space, &points[count]));
            bool fails = kr_random_unit(&random) < failing_share;
            kr_search_tell(search, &points[count],
                           fails ? 0 : 1 + (double)kr_random_below(&random, 3));
        }
    }
    assert_true(kr_search_is_complete(search));
    assert_false(kr_search_ask(search, points));
    kr_search_free(search);
    return order;
}

static void each_allowed_point_is_given_once(void **state)
{
    (void)state;
    const kr_space spaces[] = {
        space_of((const char *[]){NULL}, NULL),
        cube_of(KR_MAX_AXES, 1, NULL),
        cube_of(1, 30, NULL),
        cube_of(2, 3, "A > 3"),
        cube_of(3, 20, "A == B && B == C"),
        space_of((const char *[]){"A=8,-1,0,0.5", "T=int,long,half", "C=1,1.0,01", "D=7", NULL},
                 "A != 0"),
        space_of((const char *[]){"A=-1e308,0,1e308", "B=1e-300,1,1e300,1Ki", "C=0,1", NULL}, NULL),
    };
    const size_t batches[] = {1, 3, 8, 25};
    for (size_t i = 0; i < KR_COUNT(spaces); i++) {
        for (size_t j = 0; j < KR_COUNT(batches); j++) {
            exhaust(&spaces[i], j, batches[j], j % 2 ? 0.4 : 0);
        }
        exhaust(&spaces[i], 0, 2, 1);
    }
}

static void a_search_of_thousands_ends_complete(void **state)
{
    (void)state;
    kr_space space = cube_of(3, 18, "A != B");
    exhaust(&space, 1, 8, 0.1);
}

static void the_seed_fixes_the_order(void **state)
{
    (void)state;
    kr_space space = cube_of(3, 4, NULL);
    uint64_t order = exhaust(&space, 1, 4, 0.2);
    assert_true(exhaust(&space, 1, 4, 0.2) == order);
    assert_true(exhaust(&space, 2, 4, 0.2) != order);
}

static kr_point first_point(const char *rule)
{
    kr_space space = cube_of(6, 10, rule);
    for (size_t i = 0; i < space.axis_count; i++) {
        space.axes[i].usual = i;
    }
    kr_search *search = kr_search_create(&space, 1);
    kr_point point;
    assert_true(kr_search_ask(search, &point));
    kr_search_free(search);
    return point;
}

static void it_starts_at_or_near_the_usual_values(void **state)
{
    (void)state;
    kr_point usual = first_point(NULL);
    kr_point near = first_point("A > 1");
    size_t kept = 0;
    for (size_t i = 0; i < 6; i++) {
        assert_int_equal(usual.at[i], i);
        kept += near.at[i] == i;
    }
    assert_in_range(kept, 3, 5);
}

static void a_huge_space_with_one_allowed_point_ends_incomplete(void **state)
{
    (void)state;
    kr_space space = cube_of(3, KR_MAX_AXIS_VALUES, "A + B + C == 3");
    kr_search *search = kr_search_create(&space, 1);
    kr_point point;
    assert_true(kr_search_ask(search, &point));
    assert_int_equal(index_of(&space, &point), 0);
    kr_search_tell(search, &point, 1);
    assert_false(kr_search_ask(search, &point));
    assert_false(kr_search_is_complete(search));
    kr_search_free(search);
}

static void the_largest_space_is_searched_on_every_axis(void **state)
{
    (void)state;
    kr_space space = cube_of(KR_MAX_AXES, KR_MAX_AXIS_VALUES, NULL);
    kr_search *search = kr_search_create(&space, 1);
    double best = INFINITY;
    for (int i = 0; i < 60; i++) {
        kr_point point;
        assert_true(kr_search_ask(search, &point));
        double seconds = 1 + (point.at[0] + point.at[KR_MAX_AXES - 1]) / 1000.0;
        kr_search_tell(search, &point, seconds);
        best = fmin(best, seconds);
    }
    assert_true(best < 1.03);
    kr_search_free(search);
}

/* ---- Models of kernels ---- */

typedef struct {
    const char *lists[8];                    /* ending in NULL */
    double (*seconds)(const double *values); /* 0 where the point fails */
} landscape;

/* The time of `groups` groups of unit work on a GPU of 132 units, with their registers, local
 * memory and threads. Too few resident threads leave a unit idle, and the last wave is part empty.
 */
static double launch(double groups, double threads, double registers, double local_bytes)
{
    double spills = 1 + fmax(registers - 255, 0) / 40;
    double padded = 32 * ceil(threads / 32);
    double resident = floor(fmin(fmin(65536 / (padded * fmin(registers, 255)), 2048 / padded),
                                 fmin(32, 228e3 / local_bytes)));
    if (threads > 1024 || local_bytes > 49152 || resident < 1) {
        return 0;
    }
    double turns = ceil(groups / 132);
    double busy = fmin(resident, turns) * padded * registers / 8192;
    return turns * spills * padded / threads * (1 + 1 / (1 + busy * busy));
}

static double product_seconds(const double *values)
{
    double tile_m = values[0];
    double tile_n = values[1];
    double tile_k = values[2];
    double item_m = values[3];
    double item_n = values[4];
    double slices = values[5];
    double threads = tile_m / item_m * tile_n / item_n;
    if (item_m >= tile_m || item_n > tile_n || threads < fmax(tile_k, tile_n / 2)) {
        return 0;
    }
    double staged = tile_k * (tile_m + tile_n);
    double registers = 24 + item_m * item_n + 2 * (item_m + item_n) + staged / threads;
    double step = 1 + 1 / item_m + 0.8 / item_n + 6 / tile_m + 6 / tile_n + 0.8 / tile_k;
    double groups = ceil(3000 / tile_m) * ceil(3000 / tile_n) * slices;
    return launch(groups, threads, registers, 8 * staged) * tile_m * tile_n * step *
           (3000 / slices + 32);
}

static double gravity_seconds(const double *values)
{
    double threads = values[0];
    double bodies = values[1];
    double unroll = values[2];
    double slices = values[3];
    double step = 1 + 0.3 / bodies + 0.4 / (unroll * bodies) + 8 / threads + unroll * bodies / 900;
    double groups = ceil(50000 / (threads * bodies)) * slices;
    return launch(groups, threads, 20 + bodies * (7 + unroll), 16 * threads) * threads * bodies *
           step * (50000 / slices + 40);
}

static const landscape product = {
    {"tile_m=16,32,64,128,256", "tile_n=16,32,64,128,256", "tile_k=4,8,16,32,64",
     "item_m=1,2,4,8,16,32", "item_n=1,2,4,8,16,32", "slices=1,2,4,8,16",
     "order=rows,columns,tiles"},
    product_seconds,
};

static const landscape gravity = {
    {"group=32,64,96,128,192,256,384,512,768,1024", "bodies=1,2,3,4,6,8,12,16",
     "unroll=1,2,4,8,16,32", "slices=1,2,4,8,16,32,64"},
    gravity_seconds,
};

enum {
    TRIALS = 80, /* a lane times 40 to 120 in its budget */
    BATCH = 4,
    RUNS = 4,
};

typedef struct {
    kr_space space;
    double *seconds; /* by index */
    double best;
} survey;

static survey survey_of(const landscape *land)
{
    survey all = {space_of(land->lists, NULL), .best = INFINITY};
    uint64_t size = kr_space_size(&all.space);
    all.seconds = kr_arena_allocate(&arena, size, sizeof *all.seconds);
    for (uint64_t i = 0; i < size; i++) {
        kr_point point = kr_space_point(&all.space, i);
        double values[KR_MAX_AXES] = {0};
        for (size_t axis = 0; axis < all.space.axis_count; axis++) {
            values[axis] = strtod(all.space.axes[axis].values[point.at[axis]], NULL);
        }
        all.seconds[i] = land->seconds(values);
        all.best = all.seconds[i] > 0 ? fmin(all.best, all.seconds[i]) : all.best;
    }
    return all;
}

/* Any point whose share of the best speed is in a range. */
static uint64_t draw_point(const survey *all, double least, double most, kr_random *random)
{
    for (;;) {
        uint64_t index = kr_random_below(random, kr_space_size(&all->space));
        double share = all->seconds[index] > 0 ? all->best / all->seconds[index] : 0;
        if (share > least && share <= most) {
            return index;
        }
    }
}

/* The share of the best speed that a search reaches. As in the tuner, failures are free and told at
 * once, and the rest are timed in batches. The noise is 2% either way. */
static double share_reached(const survey *all, kr_random *random)
{
    kr_search *search = kr_search_create(&all->space, kr_random_bits(random));
    double fastest = INFINITY;
    for (size_t timed = 0; timed < TRIALS; timed += BATCH) {
        kr_point points[BATCH];
        for (size_t count = 0; count < BATCH;) {
            assert_true(kr_search_ask(search, &points[count]));
            if (all->seconds[index_of(&all->space, &points[count])] > 0) {
                count++;
            } else {
                kr_search_tell(search, &points[count], 0);
            }
        }
        for (size_t i = 0; i < BATCH; i++) {
            double seconds = all->seconds[index_of(&all->space, &points[i])];
            kr_search_tell(search, &points[i], seconds * (0.98 + 0.04 * kr_random_unit(random)));
            fastest = fmin(fastest, seconds);
        }
    }
    kr_search_free(search);
    return all->best / fastest;
}

/* The mean share of many random searches with as many trials, from the same start. */
static double share_by_chance(const survey *all, uint64_t start, kr_random *random)
{
    const int repeats = 50;
    double sum = 0;
    for (int i = 0; i < repeats; i++) {
        double fastest = all->seconds[start];
        for (size_t timed = 1; timed < TRIALS; timed++) {
            fastest = fmin(fastest, all->seconds[draw_point(all, 0, 1, random)]);
        }
        sum += all->best / fastest;
    }
    return sum / repeats;
}

static void assert_best_is_found(const landscape *land)
{
    survey all = survey_of(land);
    const double defaults[][2] = {{0.8, 0.9}, {0, 0.3}}; /* good and poor */
    const size_t start_count = KR_COUNT(defaults);
    double mean = 0;
    for (size_t i = 0; i < start_count; i++) {
        double reached = 0;
        double by_chance = 0;
        for (uint64_t run = 0; run < RUNS; run++) {
            kr_random random = kr_random_start(run, i);
            uint64_t start = draw_point(&all, defaults[i][0], defaults[i][1], &random);
            for (size_t axis = 0; axis < all.space.axis_count; axis++) {
                all.space.axes[axis].usual = kr_space_point(&all.space, start).at[axis];
            }
            reached += share_reached(&all, &random) / RUNS;
            by_chance += share_by_chance(&all, start, &random) / RUNS;
        }
        print_message("%.3f of the best speed, and %.3f by chance\n", reached, by_chance);
        assert_true(1 - reached < (1 - by_chance) / 2);
        mean += reached / (double)start_count;
    }
    assert_true(mean >= 0.97);
}

static void it_beats_chance_on_a_matrix_product(void **state)
{
    (void)state;
    assert_best_is_found(&product);
}

static void it_beats_chance_on_gravity(void **state)
{
    (void)state;
    assert_best_is_found(&gravity);
}

/* ---- A recorded kernel ---- */

#define GROUP "tile_m * tile_n / (item_m * item_n)"

static survey read_recorded_product(void)
{
    static const char *const lists[] = {"tile_m=16,32,64,128,256",
                                        "tile_n=16,32,64,128,256",
                                        "tile_k=4,8,16,32",
                                        "item_m=4,8,16",
                                        "item_n=4,8,16",
                                        "slices=1,2,3,4,6,8,16,32,64,128,256,512,1024",
                                        NULL};
    static const char rule[] =
        "item_m < tile_m && item_m * item_n <= 128 && tile_k * (tile_m + tile_n + 4) <= 8192 "
        "&& " GROUP " >= max(32, tile_n / 2) && " GROUP " <= 1024 && "
        "(slices == 1 || slices == 2 && tile_m * tile_n == 65536)";
    survey all = {space_of(lists, rule), .best = INFINITY};
    all.seconds = kr_arena_allocate(&arena, kr_space_size(&all.space), sizeof *all.seconds);
    FILE *file = fopen("tests/tune/gemm_h200.txt", "re");
    assert_non_null(file);
    size_t count = 0;
    for (char line[200], *at; (at = fgets(line, sizeof line, file));) {
        if (line[0] == '#') {
            continue;
        }
        kr_point point = {{0}};
        for (size_t i = 0; i < all.space.axis_count; i++) {
            double value = strtod(at, &at);
            while (strtod(all.space.axes[i].values[point.at[i]], NULL) != value) {
                point.at[i]++;
            }
        }
        double seconds = all.seconds[index_of(&all.space, &point)] = strtod(at, NULL) * 1e-6;
        all.best = seconds > 0 ? fmin(all.best, seconds) : all.best;
        count += kr_space_allows(&all.space, &point);
    }
    fclose(file);
    assert_int_equal(count, kr_space_count(&all.space));
    return all;
}

/* Two of its 489 shapes have 98% of the best speed, and the default has 97%. Twenty seconds buy two
 * batches. */
static void two_batches_mostly_find_a_needle(void **state)
{
    (void)state;
    survey all = read_recorded_product();
    const uint16_t usual[] = {3, 3, 1, 1, 1, 0};
    for (size_t i = 0; i < KR_COUNT(usual); i++) {
        all.space.axes[i].usual = usual[i];
    }
    int found = 0;
    for (uint64_t seed = 1; seed <= 100; seed++) {
        kr_search *search = kr_search_create(&all.space, seed);
        bool has_found = false;
        for (int batch = 0; batch < 2; batch++) {
            kr_point points[16];
            for (size_t i = 0; i < KR_COUNT(points); i++) {
                assert_true(kr_search_ask(search, &points[i]));
            }
            for (size_t i = 0; i < KR_COUNT(points); i++) {
                double seconds = all.seconds[index_of(&all.space, &points[i])];
                kr_search_tell(search, &points[i], seconds);
                has_found |= seconds > 0 && all.best / seconds >= 0.98;
            }
        }
        kr_search_free(search);
        found += has_found;
    }
    print_message("found with %d seeds of 100\n", found);
    assert_true(found >= 55);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_allowed_point_is_given_once),
        cmocka_unit_test(a_search_of_thousands_ends_complete),
        cmocka_unit_test(the_seed_fixes_the_order),
        cmocka_unit_test(it_starts_at_or_near_the_usual_values),
        cmocka_unit_test(a_huge_space_with_one_allowed_point_ends_incomplete),
        cmocka_unit_test(the_largest_space_is_searched_on_every_axis),
        cmocka_unit_test(it_beats_chance_on_a_matrix_product),
        cmocka_unit_test(it_beats_chance_on_gravity),
        cmocka_unit_test(two_batches_mostly_find_a_needle),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    kr_arena_free(&arena);
    return failures;
}
