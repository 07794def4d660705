/* Whether the first step stays inside the range of its precision. Past it, a right kernel would
 * give wrong numbers, and the lane would be blamed for the data. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "base/arena.h"
#include "workloads/nbody/nbody.h"

enum {
    MARGIN = 16
};

/* Its square and the reciprocal of that are floats, with room for the bodies to spread. */
static const double moderate_distance = 1e12;

/* Upper bounds on the bodies. */
typedef struct {
    double coordinate;
    double span; /* the distance between two */
    double speed;
    double mass;
    double total_mass;
} bounds;

/* A body, and its place along a line that no lattice is likely to be square to. */
typedef struct {
    double along;
    double position[3];
    size_t index;
} projection;

/* The largest value that is safe to work with. Its reciprocal is safe too. */
static double largest(const kr_nbody *nbody)
{
    return 1 / nbody->precision->smallest / MARGIN;
}

/* The smallest value that loses no digit when denormals are flushed. */
static double least(const kr_nbody *nbody)
{
    return MARGIN * nbody->precision->smallest / nbody->precision->roundoff;
}

static bounds bound_sphere(const kr_nbody *nbody)
{
    double reach = 2 * KR_PLUMMER_RADIUS + KR_PLUMMER_SPEED * fabs(nbody->dt);
    return (bounds){reach, reach, 2 * KR_PLUMMER_SPEED, .mass = 1, .total_mass = 1};
}

static bounds bound_table(const kr_nbody *nbody)
{
    kr_body_source source = kr_body_source_open(nbody);
    bounds found = {0};
    double low[3] = {INFINITY, INFINITY, INFINITY};
    double high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (uint64_t i = 0; i < nbody->n; i++) {
        kr_body body = kr_body_at(&source, i);
        for (size_t axis = 0; axis < 3; axis++) {
            double ahead = body.position[axis] + body.velocity[axis] * nbody->dt / 2;
            low[axis] = fmin(low[axis], ahead);
            high[axis] = fmax(high[axis], ahead);
            found.coordinate = fmax(found.coordinate, fmax(fabs(ahead), fabs(body.position[axis])));
            found.speed = fmax(found.speed, fabs(body.velocity[axis]));
        }
        found.mass = fmax(found.mass, body.mass);
        found.total_mass += body.mass;
    }
    found.span = hypot(hypot(high[0] - low[0], high[1] - low[1]), high[2] - low[2]);
    return found;
}

static kr_status check_bounds(const kr_nbody *nbody, bounds found, double softening,
                              kr_error *error)
{
    double most = largest(nbody);
    double reach = hypot(found.span, softening);
    if (nbody->dt == 0 || fabs(nbody->dt) > most) {
        return KR_FAIL(error, KR_BAD_INPUT, "dt is too %s", nbody->dt == 0 ? "small" : "large");
    }
    if (found.total_mass > most) {
        return KR_FAIL(error, KR_BAD_INPUT, "a total mass of %.3g is too large", found.total_mass);
    }
    if (found.speed > most) {
        return KR_FAIL(error, KR_BAD_INPUT, "a speed of %.3g is too large", found.speed);
    }
    double farthest = found.coordinate + found.speed * fabs(nbody->dt);
    if (farthest > most) {
        return KR_FAIL(error, KR_BAD_INPUT, "a coordinate of %.3g is too large", farthest);
    }
    if (reach > sqrt(most)) {
        return KR_FAIL(error, KR_BAD_INPUT, "the square of a %s of %.3g is too large",
                       softening > found.span ? "softening" : "distance", reach);
    }
    double pull = found.mass / reach / reach; /* of the heaviest body, from the farthest off */
    if (found.mass > 0 && (pull < least(nbody) || fmin(found.mass, pull / reach) < 1 / most)) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "the pull of a mass of %.3g at a distance of %.3g is too small", found.mass,
                       reach);
    }
    return KR_OK;
}

static int compare_projections(const void *first, const void *second)
{
    const projection *a = first;
    const projection *b = second;
    if (a->along != b->along) {
        return a->along < b->along ? -1 : 1;
    }
    return (a->index > b->index) - (a->index < b->index);
}

static projection *project(const kr_nbody *nbody)
{
    kr_body_source source = kr_body_source_open(nbody);
    projection *line = kr_allocate(nbody->n, sizeof *line);
    for (size_t i = 0; i < nbody->n; i++) {
        kr_body body = kr_body_staggered(nbody, kr_body_at(&source, i));
        const double *at = body.position;
        double along = (at[0] + at[1] * M_SQRT1_2 + at[2] * M_LN2) / 2;
        line[i] = (projection){along, {at[0], at[1], at[2]}, i};
    }
    qsort(line, nbody->n, sizeof *line, compare_projections);
    return line;
}

static double distance(const projection *a, const projection *b)
{
    return hypot(hypot(a->position[0] - b->position[0], a->position[1] - b->position[1]),
                 a->position[2] - b->position[2]);
}

/* Bodies in the very same place are allowed: they do not pull on each other. */
static kr_status check_pairs(const kr_nbody *nbody, const projection *line, double closest,
                             kr_error *error)
{
    for (size_t i = 0; i < nbody->n; i++) {
        double end = line[i].along + closest + 4 * DBL_EPSILON * fabs(line[i].along);
        for (size_t j = i + 1; j < nbody->n && line[j].along <= end; j++) {
            double apart = distance(&line[i], &line[j]);
            if (apart == 0) {
                break; /* its twin will look at the rest */
            }
            if (apart < closest) {
                return KR_FAIL(error, KR_BAD_INPUT,
                               "bodies %zu and %zu are %.3g apart, which without a softening of "
                               "%.2g is too close",
                               (size_t)kr_min(line[i].index, line[j].index) + 1,
                               (size_t)kr_max(line[i].index, line[j].index) + 1, apart,
                               2 * closest);
            }
        }
    }
    return KR_OK;
}

static kr_status check_closeness(kr_nbody *nbody, bounds found, double softening, kr_error *error)
{
    double overflowing = cbrt(found.mass) / cbrt(largest(nbody));
    nbody->bare = softening < fmax(overflowing, 1 / sqrt(largest(nbody)));

    /* A pair that is closer than this may overflow its pull, the kick or the drift. */
    double flinging = sqrt(found.total_mass) / sqrt(largest(nbody)) * fmax(1, fabs(nbody->dt));
    double closest = fmax(fmax(overflowing, flinging), sqrt(least(nbody)));
    if (softening >= closest || !nbody->path) {
        return KR_OK;
    }
    projection *line = project(nbody);
    kr_status status = check_pairs(nbody, line, closest, error);
    free(line);
    return status;
}

kr_status kr_nbody_check_range(kr_nbody *nbody, double softening, kr_error *error)
{
    bounds found = nbody->path ? bound_table(nbody) : bound_sphere(nbody);
    nbody->moderate =
        softening >= 1 / moderate_distance && hypot(found.span, softening) <= moderate_distance;
    kr_error cause;
    if (check_bounds(nbody, found, softening, &cause) == KR_OK &&
        check_closeness(nbody, found, softening, &cause) == KR_OK) {
        return KR_OK;
    }
    kr_error_set(error, "%s for %s: use %sother units", cause.message, nbody->precision->name,
                 nbody->precision->is_double ? "" : "precision=double, or ");
    if (nbody->path) {
        kr_error_add_context(error, "%s", nbody->path);
    }
    return KR_BAD_INPUT;
}
