/* All-pairs gravity with softening and G = 1: one leapfrog step in one launch.
 *
 * A step is n * n pairs at the customary 20 operations each. It reads a position and a velocity for
 * each body, and writes a position, a velocity and an acceleration.
 *
 * A group owns a few bodies and walks all the others through a tile in local memory. Its items form
 * SLICES slices, each of which sees every SLICES-th body of a tile, and their sums meet at the end.
 * So even a small n gives every compute unit many items, with no second launch and no atomics.
 *
 *   GROUP      items in a group
 *   SLICES     items that share the work of one body; divides GROUP
 *   BODIES     bodies that an item holds in registers, and so uses of each load from the tile
 *   DOUBLE     1 for double precision
 *   BARE       1 when the softening is too small to keep a body's pull on itself finite
 */

#if DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
typedef double4 real4;
#define RECIPROCAL_ROOT rsqrt
#else
typedef float real;
typedef float4 real4;
#define RECIPROCAL_ROOT native_rsqrt
#endif

#define ROWS (GROUP / SLICES)
#define OWNED (ROWS * BODIES)
#define TILE (GROUP * BODIES)
#define RUN 16

/* Adds the pull of `other`, whose w is its mass, on `body`. */
static inline real4 add_pull(real4 sum, real4 body, real4 other, real softening_squared)
{
    real dx = other.x - body.x;
    real dy = other.y - body.y;
    real dz = other.z - body.z;
    real squared = fma(dz, dz, fma(dy, dy, fma(dx, dx, softening_squared)));
    real inverse = RECIPROCAL_ROOT(squared);
#if BARE
    inverse = squared > softening_squared ? inverse : (real)0;
#endif
    real strength = (other.w * inverse) * (inverse * inverse);
    sum.x = fma(dx, strength, sum.x);
    sum.y = fma(dy, strength, sum.y);
    sum.z = fma(dz, strength, sum.z);
    return sum;
}

__kernel void advance(__global const real4 *restrict position,
                      __global real4 *restrict next_position, __global real4 *restrict velocity,
                      __global real4 *restrict acceleration, uint n, real dt,
                      real softening_squared)
{
    __local real4 tile[TILE];
    uint item = get_local_id(0);
    uint row = item % ROWS;
    uint slice = item / ROWS;
    uint first = (uint)get_group_id(0) * OWNED;

    real4 body[BODIES];
    real4 sum[BODIES];
#pragma unroll
    for (uint b = 0; b < BODIES; b++) {
        body[b] = position[min(first + b * ROWS + row, n - 1)];
        sum[b] = (real4)(0);
    }

    for (uint start = 0; start < n; start += TILE) {
        /* Past the end, the tile holds massless copies of the last body. */
#pragma unroll
        for (uint b = 0; b < BODIES; b++) {
            uint index = start + b * GROUP + item;
            real4 other = position[min(index, n - 1)];
            other.w = index < n ? other.w : (real)0;
            tile[b * GROUP + item] = other;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint run = 0; run < OWNED; run += RUN) {
#pragma unroll
            for (uint k = 0; k < (OWNED < RUN ? OWNED : RUN); k++) {
                real4 other = tile[(run + k) * SLICES + slice];
#pragma unroll
                for (uint b = 0; b < BODIES; b++) {
                    sum[b] = add_pull(sum[b], body[b], other, softening_squared);
                }
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

#pragma unroll
    for (uint b = 0; b < BODIES; b++) {
        tile[slice * OWNED + b * ROWS + row] = sum[b];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint own = item; own < OWNED && first + own < n; own += GROUP) {
        real4 total = tile[own];
        for (uint s = 1; s < SLICES; s++) {
            total += tile[s * OWNED + own];
        }
        /* The w of an acceleration and of a velocity is 0, so the mass is carried along. */
        real4 speed = velocity[first + own] + total * dt;
        acceleration[first + own] = total;
        velocity[first + own] = speed;
        next_position[first + own] = position[first + own] + speed * dt;
    }
}
