/* The bodies seen along z, as dots of light that add up. Heavy ones are large. Fast ones are warm,
 * and so is a sun that holds most of the mass. */
#include <math.h>
#include <stdlib.h>

#include "base/arena.h"
#include "base/groups.h"
#include "base/number.h"
#include "formats/image.h"
#include "workloads/nbody/nbody.h"

enum {
    SIDE = 1024,
    CHANNELS = 3,
    GLOW_WIDTHS = 6,    /* how far a dot reaches */
    MOST_FRAMED = 2048, /* of the bodies, that choose what a sketch shows */
};

static const double background[CHANNELS] = {0.02, 0.024, 0.05};
static const double slow_colour[CHANNELS] = {0.15, 0.4, 1};
static const double fast_colour[CHANNELS] = {1, 0.5, 0.13};

typedef struct {
    double centre[2];
    double half_side;
    double fast_speed;
    double heaviest;
    double total_mass;
    double dot_width;  /* in pixels, of the heaviest body */
    double brightness; /* at the middle of a dot */
} view;

static const double *row_of(const kr_table *bodies, size_t index)
{
    return &bodies->values[index * KR_BODY_COLUMNS];
}

static double speed_of(const double *row)
{
    return hypot(hypot(row[KR_BODY_VX], row[KR_BODY_VX + 1]), row[KR_BODY_VX + 2]);
}

/* Sorts the values. */
static double quantile(double *values, size_t count, double share)
{
    kr_sort_reals(values, count);
    return values[(size_t)ceil(share * (double)(count - 1))];
}

/* Frames every body, unless a few that stray would shrink the rest to a speck. */
static void frame(const kr_table *bodies, double *scratch, view *seen)
{
    size_t n = bodies->row_count;
    for (size_t axis = 0; axis < 2; axis++) {
        for (size_t i = 0; i < n; i++) {
            scratch[i] = row_of(bodies, i)[KR_BODY_X + axis];
        }
        double upper = quantile(scratch, n, 0.6);
        seen->centre[axis] = upper / 2 + scratch[(size_t)(0.4 * (double)(n - 1))] / 2;
    }
    for (size_t i = 0; i < n; i++) {
        const double *at = &row_of(bodies, i)[KR_BODY_X];
        scratch[i] = fmax(fabs(at[0] - seen->centre[0]), fabs(at[1] - seen->centre[1]));
    }
    double most = quantile(scratch, n, 0.9);
    double all = scratch[n - 1];
    double half_side = most == 0 || all < 3 * most ? 1.1 * all : 1.4 * most;
    seen->half_side = half_side > 0 ? half_side : 1;
}

static view choose_view(const kr_table *bodies)
{
    size_t n = bodies->row_count;
    double *scratch = kr_allocate(n, sizeof *scratch);
    view seen = {
        .dot_width = fmin(5, fmax(0.6, 6 * pow((double)n, -0.2))),
        .brightness = fmin(9, 130 / pow((double)n, 0.4)),
    };
    frame(bodies, scratch, &seen);
    for (size_t i = 0; i < n; i++) {
        scratch[i] = speed_of(row_of(bodies, i));
        seen.heaviest = fmax(seen.heaviest, row_of(bodies, i)[KR_BODY_MASS]);
        seen.total_mass += row_of(bodies, i)[KR_BODY_MASS];
    }
    seen.fast_speed = quantile(scratch, n, 0.85);
    free(scratch);
    return seen;
}

static void add_dot(const view *seen, const double *row, float *light)
{
    double x = (1 + (row[KR_BODY_X] - seen->centre[0]) / seen->half_side) * SIDE / 2;
    double y = (1 - (row[KR_BODY_X + 1] - seen->centre[1]) / seen->half_side) * SIDE / 2;
    if (!(x >= 0 && x < SIDE && y >= 0 && y < SIDE)) {
        return;
    }
    /* Masses span many powers of ten, and even a body with none must show. */
    double weight = seen->heaviest > 0 ? pow(row[KR_BODY_MASS] / seen->heaviest, 0.125) : 1;
    double width = fmax(0.6, seen->dot_width * (0.25 + 0.75 * weight));
    double warmth = seen->fast_speed > 0 ? fmin(1, speed_of(row) / seen->fast_speed) : 0;
    if (row[KR_BODY_MASS] > seen->total_mass / 2) {
        warmth = 1;
    }
    double reach = GLOW_WIDTHS * width;
    for (size_t v = (size_t)fmax(0, y - reach); v < (size_t)fmin(SIDE, y + reach + 1); v++) {
        for (size_t u = (size_t)fmax(0, x - reach); u < (size_t)fmin(SIDE, x + reach + 1); u++) {
            double dx = ((double)u + 0.5 - x) / width;
            double dy = ((double)v + 0.5 - y) / width;
            double spread = 1 + (dx * dx + dy * dy) / 3;
            double glow = seen->brightness / (spread * spread * spread * spread);
            for (size_t c = 0; c < CHANNELS; c++) {
                double colour =
                    slow_colour[c] + warmth * warmth * (fast_colour[c] - slow_colour[c]);
                light[(v * SIDE + u) * CHANNELS + c] += (float)(glow * colour);
            }
        }
    }
}

kr_status kr_nbody_draw(const kr_table *bodies, const char *path, kr_error *error)
{
    size_t count = (size_t)SIDE * SIDE * CHANNELS;
    float *light = kr_allocate(count, sizeof *light);
    view seen = choose_view(bodies);
    for (size_t i = 0; i < bodies->row_count; i++) {
        add_dot(&seen, row_of(bodies, i), light);
    }
    kr_image image = {SIDE, SIDE, kr_allocate(count, 1)};
    for (size_t i = 0; i < count; i++) {
        double dark = background[i % CHANNELS];
        double exposed = pow(light[i] / (1.0 + light[i]), 0.8);
        image.pixels[i] = (uint8_t)lround(UINT8_MAX * (dark + (1 - dark) * exposed));
    }
    kr_status status = kr_image_write_png(path, &image, error);
    free(image.pixels);
    free(light);
    return status;
}

static view frame_sample(const kr_nbody *nbody, const void *positions)
{
    size_t count = kr_min(nbody->n, MOST_FRAMED);
    const kr_table sample = {count, KR_BODY_COLUMNS,
                             kr_allocate(count * KR_BODY_COLUMNS, sizeof(double))};
    for (size_t i = 0; i < count; i++) {
        for (size_t axis = 0; axis < 2; axis++) {
            sample.values[i * KR_BODY_COLUMNS + KR_BODY_X + axis] = kr_real_at(
                positions, 4 * (i * nbody->n / count) + axis, nbody->precision->is_double);
        }
    }
    double *scratch = kr_allocate(count, sizeof *scratch);
    view seen = {0};
    frame(&sample, scratch, &seen);
    free(scratch);
    free(sample.values);
    return seen;
}

/* The number of bodies in each pixel. */
void kr_nbody_sketch(const kr_problem *problem, const kr_buffers *buffers, kr_sketch *sketch)
{
    const kr_nbody *nbody = problem->state;
    const void *positions = buffers->outputs[KR_NBODY_POSITION];
    bool is_double = nbody->precision->is_double;
    const view seen = frame_sample(nbody, positions);
    const kr_patch whole = kr_sketch_fit(sketch, KR_SKETCH_SIDE, KR_SKETCH_SIDE);
    for (uint64_t i = 0; i < nbody->n; i++) {
        double right = (kr_real_at(positions, 4 * i, is_double) - seen.centre[0]) / seen.half_side;
        double up = (kr_real_at(positions, 4 * i + 1, is_double) - seen.centre[1]) / seen.half_side;
        double x = (1 + right) * KR_SKETCH_SIDE / 2;
        double y = (1 - up) * KR_SKETCH_SIDE / 2;
        if (x >= 0 && x < KR_SKETCH_SIDE && y >= 0 && y < KR_SKETCH_SIDE) {
            sketch->tones[(size_t)y][(size_t)x]++;
        }
    }
    kr_sketch_stretch(sketch, whole, 0.4);
    sketch->palette = KR_PALETTE_HEAT;
    kr_format(sketch->caption, sizeof sketch->caption,
              "%s bod%s after one step, seen along z and lighter where they crowd",
              kr_label_count(nbody->n).text, nbody->n == 1 ? "y" : "ies");
}
