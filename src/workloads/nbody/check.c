/* Judges one step. Accelerations are held against a plain reference, for all bodies or for a
 * sample. Each body's velocity and position must then follow from the lane's own acceleration. */
#include "workloads/check.h"

#include <math.h>
#include <stdlib.h>

#include "base/arena.h"
#include "base/random.h"
#include "workloads/nbody/nbody.h"

enum {
    MOST_PAIRS = 30 * 1000 * 1000,
    LEAST_SAMPLE = 64,
    END_BODIES = 8,      /* always sampled, at each end */
    TERM_ROUNDINGS = 32, /* in one pair's term, an approximate root among them */
    SUM_SPREAD = 4,      /* roundings in a sum, for each square root of its length */
    STEP_ROUNDINGS = 4,  /* in a kick or a drift: two by the lane and two here */
};

static const char components[] = "xyzw";

typedef struct kr_nbody_reference {
    uint64_t body;
    kr_expected acceleration[3];
} reference;

/* The pull of one body on another. */
typedef struct {
    double along[3];
} term;

/* Fills `terms`, and returns what flushed denormals can take from their sum. */
static double find_terms(const kr_nbody *nbody, const void *positions, uint64_t body, term *terms)
{
    bool is_double = nbody->precision->is_double;
    double x = kr_real_at(positions, 4 * body, is_double);
    double y = kr_real_at(positions, 4 * body + 1, is_double);
    double z = kr_real_at(positions, 4 * body + 2, is_double);
    double flushed = 0;
    for (uint64_t i = 0; i < nbody->n; i++) {
        double dx = kr_real_at(positions, 4 * i, is_double) - x;
        double dy = kr_real_at(positions, 4 * i + 1, is_double) - y;
        double dz = kr_real_at(positions, 4 * i + 2, is_double) - z;
        terms[i] = (term){0};
        if (dx != 0 || dy != 0 || dz != 0) {
            double squared = dx * dx + dy * dy + dz * dz + nbody->softening_squared;
            double distance = sqrt(squared);
            double strength = kr_real_at(positions, 4 * i + 3, is_double) / distance / squared;
            terms[i] = (term){{dx * strength, dy * strength, dz * strength}};
            flushed += distance + strength + 2; /* the strength, an offset, the term, the sum */
        }
    }
    return flushed * nbody->precision->smallest;
}

/* The tolerance does not depend on the order of the sum, so it is the same for every lane and
 * launch shape. */
static kr_expected expect_sum(const kr_nbody *nbody, const term *terms, size_t axis, double flushed)
{
    kr_expected expected = {0};
    for (uint64_t i = 0; i < nbody->n; i++) {
        expected.value += terms[i].along[axis];
        expected.scale += fabs(terms[i].along[axis]);
    }
    double rounding = nbody->precision->roundoff * expected.scale;
    double absorbed = 0; /* terms so small that a sum may drop them all */
    for (uint64_t i = 0; i < nbody->n; i++) {
        double size = fabs(terms[i].along[axis]);
        if (size < 2 * rounding) {
            absorbed += size;
        }
    }
    double roundings = TERM_ROUNDINGS + SUM_SPREAD * sqrt((double)nbody->n);
    expected.tolerance = roundings * rounding + absorbed + flushed;
    expected.scale += flushed / nbody->precision->roundoff; /* so it is reported as one rounding */
    return expected;
}

/* A reference in double is no better than a lane in double, so its values are found again. */
static void refine(const kr_nbody *nbody, const double *positions, reference *one)
{
    const double *own = &positions[4 * one->body];
    long double x = 0;
    long double y = 0;
    long double z = 0;
    for (const double *other = positions; other < positions + 4 * nbody->n; other += 4) {
        long double dx = (long double)other[0] - own[0];
        long double dy = (long double)other[1] - own[1];
        long double dz = (long double)other[2] - own[2];
        long double softened = dx * dx + dy * dy + dz * dz + nbody->softening_squared;
        if (softened > 0) {
            long double strength = other[3] / (softened * sqrtl(softened));
            x += dx * strength;
            y += dy * strength;
            z += dz * strength;
        }
    }
    one->acceleration[0].value = (double)x;
    one->acceleration[1].value = (double)y;
    one->acceleration[2].value = (double)z;
}

/* The bodies at both ends, and one from each equal stretch between them. */
static uint64_t pick_body(uint64_t n, uint64_t count, uint64_t number, kr_random *random)
{
    if (count == n || number < END_BODIES) {
        return number;
    }
    if (number >= count - END_BODIES) {
        return n - (count - number);
    }
    uint64_t stretch = number - END_BODIES;
    uint64_t stretches = count - 2 * END_BODIES;
    uint64_t start = (n - 2 * END_BODIES) * stretch / stretches;
    uint64_t end = (n - 2 * END_BODIES) * (stretch + 1) / stretches;
    return END_BODIES + start + kr_random_below(random, end - start);
}

static size_t sample_size(const kr_nbody *nbody, kr_nbody_share share)
{
    uint64_t due = kr_divide_up(MOST_PAIRS / nbody->n * share.count, nbody->n);
    return kr_min(share.count, kr_max(LEAST_SAMPLE, due));
}

/* NULL leaves the check unmade. */
static reference *make_reference(const kr_nbody *nbody, kr_nbody_share share, const void *positions,
                                 kr_check *check)
{
    size_t count = sample_size(nbody, share);
    term *terms = kr_check_allocate(check, nbody->n, sizeof *terms);
    reference *sample = terms ? kr_check_allocate(check, count, sizeof *sample) : NULL;
    kr_random random = kr_random_start(nbody->seed, UINT64_MAX);
    for (size_t i = 0; sample && i < count; i++) {
        reference *one = &sample[i];
        one->body = share.first + pick_body(share.count, count, i, &random);
        double flushed = find_terms(nbody, positions, one->body, terms);
        for (size_t axis = 0; axis < 3; axis++) {
            one->acceleration[axis] = expect_sum(nbody, terms, axis, flushed);
        }
        if (nbody->precision->is_double) {
            refine(nbody, positions, one);
        }
    }
    free(terms);
    return sample;
}

static kr_expected expect_step(const kr_nbody *nbody, double start, double rate)
{
    const kr_precision *precision = nbody->precision;
    double scale = fabs(start) + fabs(rate * nbody->dt);
    double flushed = (2 + fabs(nbody->dt)) * precision->smallest;
    return (kr_expected){start + rate * nbody->dt, scale + flushed / precision->roundoff,
                         STEP_ROUNDINGS * precision->roundoff * scale + flushed};
}

static void check_motion(const kr_nbody *nbody, kr_nbody_share share, const kr_buffers *buffers,
                         uint64_t body, size_t axis, kr_check *check)
{
    bool is_double = nbody->precision->is_double;
    uint64_t at = 4 * body + axis;
    uint64_t own = at - 4 * share.first;
    double old_position = kr_real_at(buffers->inputs[KR_NBODY_POSITION], at, is_double);
    double old_velocity = kr_real_at(buffers->inputs[KR_NBODY_VELOCITY], own, is_double);
    double position = kr_real_at(buffers->outputs[KR_NBODY_POSITION], at, is_double);
    double velocity = kr_real_at(buffers->outputs[KR_NBODY_VELOCITY], own, is_double);
    double acceleration = kr_real_at(buffers->outputs[KR_NBODY_ACCELERATION], own, is_double);

    kr_place place = {"acceleration", body, components[axis]};
    bool is_mass = axis == 3;
    if (is_mass) {
        kr_check_value(check, place, acceleration, (kr_expected){0});
    } else {
        kr_check_finite(check, place, acceleration);
    }
    place.buffer = "velocity";
    kr_check_value(check, place, velocity,
                   is_mass ? (kr_expected){0} : expect_step(nbody, old_velocity, acceleration));
    place.buffer = "position";
    kr_check_value(check, place, position,
                   is_mass ? (kr_expected){old_position, old_position, 0}
                           : expect_step(nbody, old_position, velocity));
}

static void judge(const kr_nbody *nbody, kr_nbody_share share, const reference *sample,
                  size_t count, const kr_buffers *buffers, kr_check *check)
{
    for (const reference *one = sample; one < sample + count; one++) {
        for (size_t axis = 0; axis < 3; axis++) {
            double found =
                kr_real_at(buffers->outputs[KR_NBODY_ACCELERATION],
                           4 * (one->body - share.first) + axis, nbody->precision->is_double);
            kr_check_value(check, (kr_place){"acceleration", one->body, components[axis]}, found,
                           one->acceleration[axis]);
        }
    }
    for (uint64_t i = 0; i < share.count && !check->wrong; i++) {
        for (size_t axis = 0; axis < 4; axis++) {
            check_motion(nbody, share, buffers, share.first + i, axis, check);
        }
    }
}

void kr_nbody_check(kr_problem *problem, const kr_plan *plan, const kr_buffers *buffers,
                    kr_check *check)
{
    (void)plan;
    kr_nbody *nbody = problem->state;
    const kr_nbody_share whole = {0, nbody->n};
    if (!nbody->reference) {
        nbody->reference_count = sample_size(nbody, whole);
        nbody->reference = make_reference(nbody, whole, buffers->inputs[KR_NBODY_POSITION], check);
    }
    if (nbody->reference) {
        judge(nbody, whole, nbody->reference, nbody->reference_count, buffers, check);
    }
}

void kr_nbody_check_share(const kr_nbody *nbody, kr_nbody_share share, const kr_buffers *buffers,
                          kr_check *check)
{
    reference *sample = make_reference(nbody, share, buffers->inputs[KR_NBODY_POSITION], check);
    if (sample) {
        judge(nbody, share, sample, sample_size(nbody, share), buffers, check);
    }
    free(sample);
}
