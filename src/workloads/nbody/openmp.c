/* The N-body step for a CPU, built for each instruction set and precision (see simd.h).
 *
 * A thread owns a block of bodies, one in each element of a few vectors, and the others pass by one
 * at a time. A pair then takes 14 vector instructions and an estimate of the reciprocal root. */
#include "workloads/nbody/nbody.h"
#include "workloads/simd.h"

enum {
    VECTORS = 2, /* in flight together, to hide each other's latency */
    BLOCK = VECTORS * WIDTH,
    TILE = 2048, /* terms summed apart from the total, which keeps a long sum's rounding small */
};

typedef struct {
    real at[3];
    real w;
} real4;

typedef struct {
    reals at[3][VECTORS];
} block;

typedef struct {
    const real4 *position;
    real4 *next_position;
    real4 *velocity;
    real4 *acceleration;
    size_t n;
    real dt;
    real softening_squared;
    bool estimate;
    bool bare;
} step;

/* An estimate y of 1/r is put right in the cube: 1/r^3 = y^3 (r^2 y^2 - 5/3) (-3/2), to second
 * order. The last factor is applied once, to the total. */
static const real correction_offset = (real)(-5.0 / 3);
static const real correction_factor = (real)-1.5;

/* The first half of a pair's work, up to the slow reciprocal root. */
typedef struct {
    block offset;
    reals squared[VECTORS];
    reals inverse[VECTORS];
    real mass;
} approach;

SPECIALISED approach measure(const block *own, const real4 *other, reals softening_squared,
                             bool estimate, bool bare)
{
    approach pair = {.mass = other->w};
    UNROLLED
    for (size_t v = 0; v < VECTORS; v++) {
        reals squared = softening_squared;
        UNROLLED
        for (size_t axis = 0; axis < 3; axis++) {
            reals d = pair.offset.at[axis][v] = other->at[axis] - own->at[axis][v];
            squared = multiply_add(d, d, squared);
        }
        reals inverse = estimate ? estimate_reciprocal_root(squared) : 1 / square_root(squared);
        pair.inverse[v] = bare ? where_greater(squared, softening_squared, inverse) : inverse;
        pair.squared[v] = squared;
    }
    return pair;
}

SPECIALISED void add_pull(block *sum, const approach *pair, bool estimate)
{
    UNROLLED
    for (size_t v = 0; v < VECTORS; v++) {
        reals inverse_squared = pair->inverse[v] * pair->inverse[v];
        reals strength = pair->mass * pair->inverse[v] * inverse_squared;
        if (estimate) {
            strength *=
                multiply_add(pair->squared[v], inverse_squared, broadcast(correction_offset));
        }
        UNROLLED
        for (size_t axis = 0; axis < 3; axis++) {
            sum->at[axis][v] = multiply_add(pair->offset.at[axis][v], strength, sum->at[axis][v]);
        }
    }
}

/* With registers to spare, the next pair is begun while this one's root is on its way. */
SPECIALISED block sum_tile(const block *own, const real4 *other, const real4 *end,
                           reals softening_squared, bool estimate, bool bare)
{
    block sum = {0};
    if (VECTOR_BYTES < 64) {
        for (; other < end; other++) {
            approach pair = measure(own, other, softening_squared, estimate, bare);
            add_pull(&sum, &pair, estimate);
        }
        return sum;
    }
    approach pair = measure(own, other, softening_squared, estimate, bare);
#pragma GCC unroll 4
    while (++other < end) {
        approach next = measure(own, other, softening_squared, estimate, bare);
        add_pull(&sum, &pair, estimate);
        pair = next;
    }
    add_pull(&sum, &pair, estimate);
    return sum;
}

SPECIALISED block sum_pulls(const step *work, const block *own, bool estimate, bool bare)
{
    reals softening_squared = broadcast(work->softening_squared);
    block total = {0};
    for (size_t start = 0; start < work->n; start += TILE) {
        const real4 *end = &work->position[kr_min(start + TILE, work->n)];
        block sum = sum_tile(own, &work->position[start], end, softening_squared, estimate, bare);
        UNROLLED
        for (size_t axis = 0; axis < 3; axis++) {
            UNROLLED
            for (size_t v = 0; v < VECTORS; v++) {
                total.at[axis][v] += sum.at[axis][v];
            }
        }
    }
    return total;
}

static void advance_block(const step *work, size_t first)
{
    size_t count = kr_min(BLOCK, work->n - first);
    block own;
    for (size_t i = 0; i < BLOCK; i++) {
        for (size_t axis = 0; axis < 3; axis++) {
            own.at[axis][i / WIDTH][i % WIDTH] =
                work->position[first + kr_min(i, count - 1)].at[axis];
        }
    }
    block total;
    if (work->estimate) {
        total = work->bare ? sum_pulls(work, &own, true, true) : sum_pulls(work, &own, true, false);
    } else {
        total = sum_pulls(work, &own, false, work->bare);
    }
    for (size_t i = 0; i < count; i++) {
        real4 position = work->position[first + i];
        real4 velocity = work->velocity[first + i];
        real4 acceleration = {0};
        for (size_t axis = 0; axis < 3; axis++) {
            real pull = total.at[axis][i / WIDTH][i % WIDTH];
            acceleration.at[axis] = work->estimate ? pull * correction_factor : pull;
            velocity.at[axis] += acceleration.at[axis] * work->dt;
            position.at[axis] += velocity.at[axis] * work->dt;
        }
        work->acceleration[first + i] = acceleration;
        work->velocity[first + i] = velocity;
        work->next_position[first + i] = position;
    }
}

void VARIANT(kr_nbody_advance)(const kr_host_launch *launch)
{
    const step work = {
        .position = launch->buffers[KR_NBODY_POSITION],
        .next_position = launch->buffers[KR_NBODY_NEXT_POSITION],
        .velocity = launch->buffers[KR_NBODY_VELOCITY],
        .acceleration = launch->buffers[KR_NBODY_ACCELERATION],
        .n = launch->scalars[KR_NBODY_COUNT].as_uint,
        .dt = real_argument(launch, KR_NBODY_DT),
        .softening_squared = real_argument(launch, KR_NBODY_SOFTENING_SQUARED),
        .estimate = HAS_ESTIMATE && launch->math != KR_MATH_PRECISE,
        .bare = kr_host_macro(launch, "BARE"),
    };
    /* Dynamic, since cores may differ in speed or be shared. */
#pragma omp parallel for schedule(dynamic) if (work.n > BLOCK)
    for (size_t first = 0; first < work.n; first += BLOCK) {
        advance_block(&work, first);
    }
}
