/* Judges every pixel's count against bounds that hold however a lane rounds and fuses.
 *
 * An orbit is followed in double precision as a disc that holds every orbit that a lane could have
 * made. The count is at least the iteration at which the disc first reaches past |z| = 2, and at
 * most the one at which all of it has. Squaring maps a small disc to nearly a disc, so the radius
 * grows only as a real error would, and the bounds are the same number except where orbits are
 * chaotic.
 *
 * A disc may also hold the orbits of a whole square of pixels, and so settle them together. */
#include "workloads/check.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "workloads/mandelbrot/mandelbrot.h"

enum {
    /* Of |z|² + |c|, in one iteration with nothing fused and its sums in the worst order. */
    ROUNDINGS = 4,
    LARGEST_SQUARE = 64,
    FIRST_TRAP = 32, /* one is tried at this count, and at each doubling of it */
    PIXEL_COST = 64,
    SLACK_BITS = 8,
    ANY_SLACK = (1 << SLACK_BITS) - 1,
};

_Static_assert(KR_MANDELBROT_MOST_ITERATIONS <= UINT32_MAX >> SLACK_BITS, "a range fits 32 bits");

typedef struct {
    uint32_t least;
    uint32_t most;
} range;

static uint32_t pack(range counts)
{
    return counts.least << SLACK_BITS | (uint32_t)kr_min(counts.most - counts.least, ANY_SLACK);
}

static range unpack(uint32_t packed, uint32_t cap)
{
    uint32_t least = packed >> SLACK_BITS;
    uint32_t slack = packed & ANY_SLACK;
    return (range){least, slack == ANY_SLACK ? cap : least + slack};
}

typedef struct {
    double x;
    double y;
    double radius;
} disc;

typedef struct {
    uint64_t left;
    uint64_t top;
    uint64_t side;
} square;

/* Of the lane's arithmetic and of ours. */
static double roundoff_of(const kr_view *view)
{
    return view->precision->roundoff + DBL_EPSILON / 2;
}

/* Holds the point of each of the square's pixels. */
static disc points_of(const kr_view *view, square pixels)
{
    double reach = (double)(pixels.side - 1) / 2;
    double middle = (double)(view->side - 1) / 2;
    double right = ((double)pixels.left + reach - middle) * view->spacing;
    double up = (middle - (double)pixels.top - reach) * view->spacing;
    double radius = M_SQRT2 * reach * view->spacing;
    double terms = fabs(right) + fabs(up) + fabs(view->centre_x) + fabs(view->centre_y) + radius;
    return (disc){view->centre_x + right, view->centre_y + up,
                  radius + 2 * roundoff_of(view) * terms + ROUNDINGS * view->precision->smallest};
}

static bool lies_within(disc inner, disc outer)
{
    double room = outer.radius - inner.radius;
    double x = inner.x - outer.x;
    double y = inner.y - outer.y;
    return room > 0 && x * x + y * y < room * room;
}

/* One iteration, for all the points of a disc. */
typedef struct {
    disc c; /* with room for the rounding of its own part in an iteration */
    double rounding;
} map;

static map map_of(const kr_view *view, disc c)
{
    double rounding = ROUNDINGS * roundoff_of(view);
    c.radius += rounding * (fabs(c.x) + fabs(c.y) + c.radius);
    return (map){c, rounding};
}

static double size_of(disc z)
{
    return sqrt(z.x * z.x + z.y * z.y);
}

static inline disc iterate(const map *step, disc z, double size)
{
    double farthest = size + z.radius;
    return (disc){(z.x - z.y) * (z.x + z.y) + step->c.x, 2 * z.x * z.y + step->c.y,
                  (size + farthest) * z.radius +
                      (step->rounding * farthest * farthest + step->c.radius)};
}

/* Whether a somewhat wider disc comes back inside itself, so that nothing in it ever escapes. */
static bool is_trapped(const map *step, disc z, uint32_t turns)
{
    const double widest = 0.25;
    const disc trap = {z.x, z.y, 1.1 * z.radius + 0.004};
    z = trap;
    for (uint32_t turn = 0; turn < turns; turn++) {
        double size = size_of(z);
        if (z.radius > widest || size + z.radius > 2 - trap.radius) {
            return false;
        }
        z = iterate(step, z, size);
        if (lies_within(z, trap)) {
            return true;
        }
    }
    return false;
}

/* With `only_pinned` it gives up as soon as the bounds must differ. */
static range follow(const kr_view *view, disc c, bool only_pinned)
{
    const map step = map_of(view, c);
    const double doubt = 2 * step.rounding; /* in the test for escape */
    range counts = {view->cap, view->cap};
    disc z = c;
    for (uint32_t count = 1; count < view->cap; count++) {
        double size = size_of(z);
        if (size + z.radius > 2 - doubt) {
            counts.least = count < counts.least ? count : counts.least;
            if (size - z.radius > 2 + doubt) {
                return (range){counts.least, count};
            }
            if (only_pinned || z.radius > 2) {
                break;
            }
        }
        if (count >= FIRST_TRAP && (count & (count - 1)) == 0 && is_trapped(&step, z, count / 4)) {
            break;
        }
        z = iterate(&step, z, size);
    }
    return counts;
}

typedef struct {
    const kr_view *view;
    uint32_t *ranges;
    uint64_t pinned_counts[KR_MAX_PARTS];
} survey;

/* Gives the number of pixels that it pinned. */
static uint64_t bound_square(const kr_view *view, square pixels, uint32_t *ranges)
{
    if (pixels.left >= view->side || pixels.top >= view->side) {
        return 0;
    }
    range counts = follow(view, points_of(view, pixels), pixels.side > 1);
    if (counts.least < counts.most && pixels.side > 1) {
        uint64_t half = pixels.side / 2;
        uint64_t pinned_count = 0;
        for (uint64_t i = 0; i < 4; i++) {
            const square quarter = {pixels.left + i % 2 * half, pixels.top + i / 2 * half, half};
            pinned_count += bound_square(view, quarter, ranges);
        }
        return pinned_count;
    }
    uint64_t right = kr_min(pixels.left + pixels.side, view->side);
    uint64_t bottom = kr_min(pixels.top + pixels.side, view->side);
    for (uint64_t y = pixels.top; y < bottom; y++) {
        for (uint64_t x = pixels.left; x < right; x++) {
            ranges[y * view->side + x] = pack(counts);
        }
    }
    return counts.least == counts.most ? (right - pixels.left) * (bottom - pixels.top) : 0;
}

/* The rows of squares are dealt out by a prime, since neighbours cost alike. */
static void bound_part(void *shared, kr_part part)
{
    const uint64_t prime = 1031;
    survey *whole = shared;
    const kr_view *view = whole->view;
    for (uint64_t i = part.start; i < part.end; i++) {
        uint64_t top = i * prime % kr_divide_up(view->side, LARGEST_SQUARE) * LARGEST_SQUARE;
        for (uint64_t left = 0; left < view->side; left += LARGEST_SQUARE) {
            whole->pinned_counts[part.index] +=
                bound_square(view, (square){left, top, LARGEST_SQUARE}, whole->ranges);
        }
    }
}

static void make_bounds(const kr_view *view, kr_escape_bounds *bounds, kr_check *check)
{
    free(bounds->ranges);
    *bounds = (kr_escape_bounds){0};
    survey whole = {.view = view,
                    .ranges = kr_check_allocate(check, view->side * view->side, sizeof(uint32_t))};
    if (!whole.ranges) {
        return;
    }
    kr_parallel_weighted(kr_divide_up(view->side, LARGEST_SQUARE),
                         view->side * LARGEST_SQUARE * PIXEL_COST, bound_part, &whole);
    *bounds = (kr_escape_bounds){.side = view->side, .ranges = whole.ranges};
    for (size_t i = 0; i < KR_MAX_PARTS; i++) {
        bounds->pinned_count += whole.pinned_counts[i];
    }
}

static void complain(uint64_t index, uint32_t found, range allowed, kr_check *check)
{
    check->wrong = true;
    kr_format(check->reason, sizeof check->reason,
              allowed.least == allowed.most
                  ? "counts[%" PRIu64 "] is %" PRIu32 ", and should be %" PRIu32
                  : "counts[%" PRIu64 "] is %" PRIu32 ", and should be from %" PRIu32
                    " to %" PRIu32,
              index, found, allowed.least, allowed.most);
}

typedef struct {
    uint32_t cap;
    const uint32_t *ranges;
    const uint32_t *counts;
    uint64_t *totals; /* of each part */
} inspection;

static void check_part(const void *shared, kr_part part, kr_check *check)
{
    const inspection *whole = shared;
    uint64_t total = 0;
    for (uint64_t i = part.start; i < part.end; i++) {
        range allowed = unpack(whole->ranges[i], whole->cap);
        uint32_t found = whole->counts[i];
        if (found < allowed.least || found > allowed.most) {
            complain(i, found, allowed, check);
            return;
        }
        total += found;
    }
    whole->totals[part.index] = total;
}

void kr_mandelbrot_check(const kr_view *view, kr_escape_bounds *bounds, const uint32_t *counts,
                         kr_check *check)
{
    if (bounds->side != view->side) {
        make_bounds(view, bounds, check);
    }
    if (!bounds->ranges) {
        return;
    }
    uint64_t totals[KR_MAX_PARTS] = {0};
    kr_check_in_parts(view->side * view->side, 1, check_part,
                      &(inspection){view->cap, bounds->ranges, counts, totals}, check);
    for (size_t i = 0; i < KR_MAX_PARTS; i++) {
        check->iterations += totals[i];
    }
}
