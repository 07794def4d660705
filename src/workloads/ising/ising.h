/* The parts of the Ising workload. ising.cl describes the lattice and its random numbers. */
#ifndef KR_WORKLOADS_ISING_H
#define KR_WORKLOADS_ISING_H

#include "workloads/values.h"
#include "workloads/variants.h"

extern const kr_workload kr_workload_ising;

enum {
    KR_ISING_LATTICE = 0, /* two of the plan's buffers */
    KR_ISING_STEP = 2,
    KR_ISING_WORD_BITS = 32,
    KR_ISING_BLOCKS = 8, /* of Philox, that give a tile all its random bits */
};

/* The launches of a sweep: two colours, and the same on an odd lattice's seam. */
static inline uint32_t kr_ising_phases(uint32_t n)
{
    return n % 2 == 0 ? 2 : 4;
}

/* A problem that has been planned. */
typedef struct {
    uint32_t n;
    uint32_t width; /* words in a row */
    uint32_t sweeps;
    uint32_t thresholds[2]; /* 2^32 times the chance of a flip that costs 4, and 8 */
    uint64_t key;
} kr_ising;

/* The right lattice for a side and a number of sweeps. It is made by the first check, and a zeroed
 * one is empty. */
typedef struct {
    uint32_t n;
    uint32_t sweeps;
    uint32_t *lattice; /* release with free */
} kr_ising_reference;

/* check.c */
void kr_ising_check(const kr_ising *ising, const kr_buffers *buffers, kr_ising_reference *reference,
                    kr_check *check);

/* Writes a byte for each site: 1 for up, and 0 for down. */
void kr_ising_unpack(const kr_ising *ising, const uint32_t *lattice, uint8_t *spins);

/* openmp_float.c */
typedef void kr_ising_loops(const kr_host_launch *launch);
KR_DECLARE_VARIANTS(kr_ising_loops, kr_ising_update);

#endif
