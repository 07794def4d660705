/* What is modelled is the cube of a point's speed as a share of the fastest's. That keeps
 * the good points apart and makes all bad ones alike, so that cliffs do not swamp the fit. The
 * constants were chosen on recorded searches of GPU kernels, and on models of others. */
#include "tune/search_model.h"

#include <math.h>

#include "base/number.h"

enum {
    MOST_ROWS = KR_MOST_TIMED + KR_MOST_AWAITED,
    SHARPNESS = 3,
    OCTAVES_IN_A_UNIT = 4,
};

static const double NOISE = 0.04;          /* as a share of the variance */
static const double LEAST_VARIANCE = 1e-9; /* for times that are all equal */
static const double WEIGHT_DOUBT = 1;      /* the deviation of a weight's logarithm */
static const double WEIGHT_STEP = 2;       /* the most that a step changes it by */

/* Only a share of the doubt counts towards a point's promise, until this many have been timed.
 * Slow builds leave time for a few dozen trials, too few to spend on far corners. */
static const double TIMES_TO_BE_CURIOUS = 64;
static const double LEAST_CURIOSITY = 0.25;

/* Two values are apart by one weight for differing at all, and by another for how far. */
enum {
    DIFFERING,
    DISTANT,
    WEIGHT_KINDS
};
static const double WEIGHTS_OF_WORDS[WEIGHT_KINDS] = {[DIFFERING] = 2.4, [DISTANT] = 8};
static const double WEIGHTS_OF_SIZES[WEIGHT_KINDS] = {[DIFFERING] = 0.24, [DISTANT] = 8};

typedef struct {
    size_t index;   /* in the space */
    double *places; /* of each value; all 0 if they have no order */
    double usual_weights[WEIGHT_KINDS];
    double weights[WEIGHT_KINDS];
} model_axis;

struct kr_model {
    model_axis axes[KR_MAX_AXES]; /* those with a choice */
    size_t axis_count;
    kr_point points[MOST_ROWS]; /* the timed, then the awaited */
    size_t timed_count;
    size_t row_count;
    double merits[KR_MOST_TIMED];        /* less their mean */
    double factor[MOST_ROWS][MOST_ROWS]; /* Cholesky's, of the points' likenesses */
    double solved[KR_MOST_TIMED];        /* the merits, divided by the factor */
    double variance;
};

static bool read_value(const char *text, double *value)
{
    kr_error ignored;
    uint64_t size = 0;
    bool is_size = kr_parse_size(text, &size, &ignored) == KR_OK;
    *value = (double)size;
    return is_size || kr_parse_real(text, value, &ignored) == KR_OK;
}

/* Numbers go by their logarithms, which makes a ratio or product of two axes a straight line. False
 * for words, and for two values, whose order tells nothing. */
static bool place_values(const kr_axis *axis, double *places)
{
    double values[KR_MAX_AXIS_VALUES];
    double least = INFINITY;
    double most = -INFINITY;
    for (size_t i = 0; i < axis->count; i++) {
        if (!read_value(axis->values[i], &values[i])) {
            return false;
        }
        least = fmin(least, values[i]);
        most = fmax(most, values[i]);
    }
    double shift = least > 0 ? 0 : 1 - least;
    double octaves = log2((most + shift) / (least + shift));
    if (axis->count <= 2 || !isnormal(octaves)) {
        return false;
    }
    for (size_t i = 0; i < axis->count; i++) {
        /* A narrow range is stretched to half a unit. */
        places[i] = log2(values[i] + shift) / fmin(OCTAVES_IN_A_UNIT, 2 * octaves);
    }
    return true;
}

kr_model *kr_model_create(const kr_space *space, kr_arena *arena)
{
    kr_model *model = kr_arena_allocate(arena, 1, sizeof *model);
    for (size_t i = 0; i < space->axis_count; i++) {
        if (space->axes[i].count > 1) {
            model->axes[model->axis_count++].index = i;
        }
    }
    for (model_axis *axis = model->axes; axis < model->axes + model->axis_count; axis++) {
        const kr_axis *values = &space->axes[axis->index];
        axis->places = kr_arena_allocate(arena, values->count, sizeof *axis->places);
        const double *usual =
            place_values(values, axis->places) ? WEIGHTS_OF_SIZES : WEIGHTS_OF_WORDS;
        for (size_t kind = 0; kind < WEIGHT_KINDS; kind++) {
            axis->usual_weights[kind] = usual[kind] / (double)model->axis_count;
            axis->weights[kind] = axis->usual_weights[kind];
        }
    }
    return model;
}

/* The likeness of a point to each of the first `count`, from 0 to 1. */
static void liken(const kr_model *model, const kr_point *point, size_t count, double *likenesses)
{
    for (size_t row = 0; row < count; row++) {
        double apart = 0;
        for (const model_axis *axis = model->axes; axis < model->axes + model->axis_count; axis++) {
            size_t a = point->at[axis->index];
            size_t b = model->points[row].at[axis->index];
            double distance = axis->places[a] - axis->places[b];
            apart +=
                axis->weights[DIFFERING] * (a != b) + axis->weights[DISTANT] * distance * distance;
        }
        likenesses[row] = 1 / (1 + apart);
    }
}

static double dot(const double *a, const double *b, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += a[i] * b[i];
    }
    return sum;
}

/* Divides a vector by the factor, and gives the square of its length then. */
static double solve(const kr_model *model, double *vector, size_t count)
{
    for (size_t row = 0; row < count; row++) {
        vector[row] =
            (vector[row] - dot(model->factor[row], vector, row)) / model->factor[row][row];
    }
    return dot(vector, vector, count);
}

static void factor_rows_from(kr_model *model, size_t first)
{
    for (size_t row = first; row < model->row_count; row++) {
        double *entries = model->factor[row];
        liken(model, &model->points[row], row, entries);
        entries[row] = sqrt(fmax(1 - solve(model, entries, row), 0) + NOISE);
    }
}

/* Fits the merits with the weights as they are, and gives the logarithm of how likely both are. */
static double fit(kr_model *model)
{
    size_t count = model->timed_count;
    factor_rows_from(model, 0);
    memcpy(model->solved, model->merits, sizeof model->solved);
    model->variance = solve(model, model->solved, count) / (double)count + LEAST_VARIANCE;
    double evidence = -log(model->variance) * (double)count / 2;
    for (size_t row = 0; row < count; row++) {
        evidence -= log(model->factor[row][row]);
    }
    for (const model_axis *axis = model->axes; axis < model->axes + model->axis_count; axis++) {
        for (size_t kind = 0; kind < WEIGHT_KINDS; kind++) {
            double surprise = log(axis->weights[kind] / axis->usual_weights[kind]) / WEIGHT_DOUBT;
            evidence -= surprise * surprise / 2;
        }
    }
    return evidence;
}

void kr_model_fit(kr_model *model, const kr_timed_point *timed, size_t count, size_t steps,
                  kr_random *random)
{
    model->timed_count = count;
    model->row_count = count;
    double mean = 0;
    for (size_t i = 0; i < count; i++) {
        model->points[i] = timed[i].point;
        model->merits[i] = pow(timed[0].seconds / timed[i].seconds, SHARPNESS);
        mean += model->merits[i] / (double)count;
    }
    for (size_t i = 0; i < count; i++) {
        model->merits[i] -= mean;
    }
    double best = fit(model);
    for (size_t step = 0; step < steps; step++) {
        model_axis *axis = &model->axes[kr_random_below(random, model->axis_count)];
        double *weight = &axis->weights[kr_random_below(random, WEIGHT_KINDS)];
        double before = *weight;
        *weight *= exp(WEIGHT_STEP * (2 * kr_random_unit(random) - 1));
        double evidence = fit(model);
        if (evidence > best) {
            best = evidence;
        } else {
            *weight = before;
        }
    }
    fit(model);
}

void kr_model_await(kr_model *model, const kr_point *points, size_t count)
{
    memcpy(model->points + model->timed_count, points, count * sizeof *points);
    model->row_count = model->timed_count + count;
    factor_rows_from(model, model->timed_count);
}

double kr_model_promise(const kr_model *model, const kr_point *point)
{
    double shares[MOST_ROWS] = {0};
    liken(model, point, model->row_count, shares);
    double unexplained = fmax(1 - solve(model, shares, model->row_count), LEAST_VARIANCE);
    double curiosity =
        fmin(1, fmax(LEAST_CURIOSITY, (double)model->timed_count / TIMES_TO_BE_CURIOUS));
    double doubt = curiosity * sqrt(model->variance * unexplained);
    double lead = (dot(shares, model->solved, model->timed_count) - model->merits[0]) / doubt;
    return doubt * (lead * erfc(-lead / M_SQRT2) / 2 + exp(-lead * lead / 2) / sqrt(2 * M_PI));
}
