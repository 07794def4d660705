/* The test functions as textbooks write them. Each has the minimum 0.
 *
 * Beside its value each gives a scale: the size of its terms, plus what a relative change in an
 * argument is multiplied by on its way to the result. */
#include <math.h>
#include <pthread.h>

#include "workloads/evolution/evolution.h"

enum {
    TERM_ROUNDINGS = 32, /* in one term, by the lane and here, with a GPU's approximations */
    STEPS = 1024,        /* in a turn of the table of cosines */
    WHOLE_TURNS = 256    /* more than any angle has */
};

static double step_cosines[STEPS];

static void tabulate(void)
{
    for (size_t i = 0; i < STEPS; i++) {
        step_cosines[i] = (double)cosl(2 * M_PIl * (long double)i / STEPS);
    }
}

/* cos(2 pi turns), from the step before it in the table by the sum of two angles. The C library's
 * would take most of a check's time. */
static inline double cosine(double turns)
{
    int64_t step = (int64_t)((turns + WHOLE_TURNS) * STEPS);
    double rest = 2 * M_PI / STEPS * (turns * STEPS - (double)(step - WHOLE_TURNS * STEPS));
    double square = rest * rest;
    return step_cosines[step & (STEPS - 1)] * (1 - square * (0.5 - square * (1.0 / 24))) +
           step_cosines[(step + STEPS / 4) & (STEPS - 1)] * rest *
               (1 - square * (1.0 / 6 - square * (1.0 / 120)));
}

typedef struct {
    double value;
    double scale;
} sum;

static sum sphere(const double *x, uint32_t dimensions)
{
    double squares = 0;
    for (uint32_t i = 0; i < dimensions; i++) {
        squares += x[i] * x[i];
    }
    return (sum){squares, squares};
}

static sum rosenbrock(const double *x, uint32_t dimensions, double roundoff)
{
    sum total = {0};
    for (uint32_t i = 0; i + 1 < dimensions; i++) {
        double square = x[i] * x[i];
        double valley = x[i + 1] - square;
        double term = 100 * valley * valley + (1 - x[i]) * (1 - x[i]);
        total.value += term;
        total.scale += term + 200 * (fabs(valley) + roundoff * square) * square;
    }
    return total;
}

static sum cosines(const double *x, uint32_t dimensions)
{
    sum total = {0};
    for (uint32_t i = 0; i < dimensions; i++) {
        total.value += cosine(x[i]);
        total.scale += 1 + 2 * M_PI * fabs(x[i]);
    }
    return total;
}

static sum rastrigin(const double *x, uint32_t dimensions)
{
    double squares = sphere(x, dimensions).value;
    sum waves = cosines(x, dimensions);
    return (sum){squares + 10 * (dimensions - waves.value), squares + 10 * waves.scale};
}

static sum ackley(const double *x, uint32_t dimensions)
{
    double radius = sqrt(sphere(x, dimensions).value / dimensions);
    sum waves = cosines(x, dimensions);
    return (sum){20 - 20 * exp(-0.2 * radius) + (M_E - exp(waves.value / dimensions)),
                 20 + M_E * waves.scale / dimensions};
}

static sum griewank(const double *x, uint32_t dimensions)
{
    double bowl = sphere(x, dimensions).value / 4000;
    double product = 1;
    double angles = 0;
    for (uint32_t i = 0; i < dimensions; i++) {
        double angle = x[i] / sqrt(i + 1.0);
        product *= cosine(angle * (0.5 / M_PI));
        angles += fabs(angle);
    }
    return (sum){bowl + (1 - product), bowl + 2 + angles};
}

static sum schwefel(const double *x, uint32_t dimensions)
{
    sum total = {0};
    for (uint32_t i = 0; i < dimensions; i++) {
        double angle = sqrt(fabs(x[i]));
        total.value += KR_SCHWEFEL_PEAK - x[i] * cosine(angle * (0.5 / M_PI) - 0.25);
        total.scale += KR_SCHWEFEL_PEAK + fabs(x[i]) * (1 + angle);
    }
    return total;
}

static sum evaluate(const kr_evolution *evolution, const double *point)
{
    switch (evolution->function) {
    case KR_ROSENBROCK:
        return rosenbrock(point, evolution->dimensions, evolution->precision->roundoff);
    case KR_RASTRIGIN:
        return rastrigin(point, evolution->dimensions);
    case KR_ACKLEY:
        return ackley(point, evolution->dimensions);
    case KR_GRIEWANK:
        return griewank(point, evolution->dimensions);
    case KR_SCHWEFEL:
        return schwefel(point, evolution->dimensions);
    default:
        return sphere(point, evolution->dimensions);
    }
}

/* Adding the terms in any order takes a rounding for each, and each may be flushed to zero. */
kr_expected kr_evolution_cost(const kr_evolution *evolution, const double *point)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, tabulate);
    const kr_precision *precision = evolution->precision;
    sum cost = evaluate(evolution, point);
    double scale = cost.scale + precision->smallest / precision->roundoff;
    double roundings = TERM_ROUNDINGS + evolution->dimensions;
    return (kr_expected){cost.value, scale, roundings * precision->roundoff * scale};
}
