/* The bodies before the first step. Any one of them can be had alone, so a sphere needs no memory.
 *
 * The sphere is drawn by the method of Aarseth, Henon and Wielen (1974), in the standard units
 * where its mass is 1 and its energy -1/4. */
#include <math.h>

#include "base/random.h"
#include "workloads/nbody/nbody.h"

static const double scale_radius = 3 * M_PI / 16;
static const double kept_mass = 0.999; /* the rest lies beyond KR_PLUMMER_RADIUS */
static const double mass_spread = 0.5; /* unequal masses expose a kernel that takes the wrong one */

const kr_column kr_body_columns[KR_BODY_COLUMNS] = {
    {.name = "x"},
    {.name = "y"},
    {.name = "z"},
    {.name = "vx"},
    {.name = "vy"},
    {.name = "vz"},
    {.name = "mass", .alias = "m", .non_negative = true},
};

static void draw_direction(kr_random *random, double length, double vector[3])
{
    double height = 2 * kr_random_unit(random) - 1;
    double angle = 2 * M_PI * kr_random_unit(random);
    double across = sqrt(1 - height * height);
    vector[0] = length * across * cos(angle);
    vector[1] = length * across * sin(angle);
    vector[2] = length * height;
}

/* A speed as a share q of the escape speed. Its density, q^2 (1 - q^2)^3.5, stays below 0.1. */
static double draw_speed_share(kr_random *random)
{
    for (;;) {
        double share = kr_random_unit(random);
        double rest = 1 - share * share;
        if (0.1 * kr_random_unit(random) < share * share * rest * rest * rest * sqrt(rest)) {
            return share;
        }
    }
}

static kr_body draw_body(uint64_t seed, uint64_t index)
{
    kr_random random = kr_random_start(seed, index);
    double root = cbrt(kept_mass * kr_random_unit(&random));
    double radius = scale_radius * root / sqrt(1 - root * root);
    double escape_speed = sqrt(2 / hypot(radius, scale_radius));
    kr_body body = {.mass = 1 + mass_spread * (kr_random_unit(&random) - 0.5)};
    draw_direction(&random, radius, body.position);
    draw_direction(&random, escape_speed * draw_speed_share(&random), body.velocity);
    return body;
}

kr_body_source kr_body_source_open(const kr_nbody *nbody)
{
    kr_body_source source = {.nbody = nbody};
    if (nbody->path) {
        return source;
    }
    kr_body *whole = &source.whole;
    for (uint64_t i = 0; i < nbody->n; i++) {
        kr_body body = draw_body(nbody->seed, i);
        whole->mass += body.mass;
        double share = body.mass / whole->mass;
        for (size_t axis = 0; axis < 3; axis++) {
            whole->position[axis] += share * (body.position[axis] - whole->position[axis]);
            whole->velocity[axis] += share * (body.velocity[axis] - whole->velocity[axis]);
        }
    }
    return source;
}

kr_body kr_body_at(const kr_body_source *source, uint64_t index)
{
    if (source->nbody->path) {
        const double *row = &source->nbody->table.values[index * KR_BODY_COLUMNS];
        const double *x = &row[KR_BODY_X];
        const double *v = &row[KR_BODY_VX];
        return (kr_body){{x[0], x[1], x[2]}, {v[0], v[1], v[2]}, row[KR_BODY_MASS]};
    }
    kr_body body = draw_body(source->nbody->seed, index);
    for (size_t axis = 0; axis < 3; axis++) {
        body.position[axis] -= source->whole.position[axis];
        body.velocity[axis] -= source->whole.velocity[axis];
    }
    body.mass /= source->whole.mass;
    return body;
}

kr_body kr_body_staggered(const kr_nbody *nbody, kr_body body)
{
    for (size_t axis = 0; axis < 3; axis++) {
        double ahead = body.position[axis] + body.velocity[axis] * nbody->dt / 2;
        body.position[axis] = kr_precision_round(nbody->precision, ahead);
        body.velocity[axis] = kr_precision_round(nbody->precision, body.velocity[axis]);
    }
    body.mass = kr_precision_round(nbody->precision, body.mass);
    return body;
}
