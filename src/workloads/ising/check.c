/* Runs the same Markov chain a site at a time, with a byte for each spin and no logic on words. A
 * lane must end with the very same lattice. */
#include "workloads/check.h"

#include <stdlib.h>

#include "base/text.h"
#include "workloads/ising/ising.h"
#include "workloads/philox.h"

enum {
    BITS = KR_ISING_WORD_BITS,
    TOP_BITS = 8, /* of a site's random number, which nearly always settle its flip */
    SITE_COST = 4
};

typedef struct {
    const kr_ising *ising;
    uint8_t *spins;
    uint32_t *lattice;
    uint32_t step;       /* the phases before this one */
    uint64_t limits[5];  /* a site flips below this, by how many neighbours agree with it */
    uint64_t bytes[256]; /* byte k is bit k of the index */
} chain;

static void unpack_rows(void *shared, kr_part part)
{
    const chain *state = shared;
    uint32_t n = state->ising->n;
    for (uint64_t y = part.start; y < part.end; y++) {
        const uint32_t *words = state->lattice + y * state->ising->width;
        uint8_t *row = state->spins + y * n;
        for (uint32_t x = 0; x < n; x++) {
            row[x] = words[x / BITS] >> x % BITS & 1;
        }
    }
}

static void pack_rows(void *shared, kr_part part)
{
    const chain *state = shared;
    uint32_t n = state->ising->n;
    for (uint64_t y = part.start; y < part.end; y++) {
        uint32_t *words = state->lattice + y * state->ising->width;
        const uint8_t *row = state->spins + y * n;
        for (uint32_t x = 0; x < n; x++) {
            words[x / BITS] |= (uint32_t)row[x] << x % BITS;
        }
    }
}

void kr_ising_unpack(const kr_ising *ising, const uint32_t *lattice, uint8_t *spins)
{
    chain state = {.ising = ising, .lattice = (uint32_t *)lattice};
    state.spins = spins;
    kr_parallel_weighted(ising->n, ising->n, unpack_rows, &state);
}

static kr_philox_block draw(const chain *state, uint32_t x, uint32_t y, uint32_t block)
{
    return kr_philox((kr_philox_block){{x / BITS, y / 2, state->step, block}}, state->ising->key);
}

static uint32_t draw_number(const chain *state, uint32_t x, uint32_t y)
{
    uint32_t number = 0;
    for (uint32_t block = 0; block < KR_ISING_BLOCKS; block++) {
        kr_philox_block random = draw(state, x, y, block);
        for (size_t i = 0; i < 4; i++) {
            number = 2 * number + (random.words[i] >> x % BITS & 1);
        }
    }
    return number;
}

/* The top byte of each number in the tile, eight to an element. */
static void draw_tops(const chain *state, uint32_t x, uint32_t y, uint64_t *restrict tops)
{
    const kr_philox_block blocks[TOP_BITS / 4] = {draw(state, x, y, 0), draw(state, x, y, 1)};
    for (size_t k = 0; k < BITS / 8; k++) {
        uint64_t sum = 0;
#pragma GCC unroll 8
        for (size_t i = 0; i < TOP_BITS; i++) {
            sum = 2 * sum + state->bytes[blocks[i / 4].words[i % 4] >> 8 * k & UINT8_MAX];
        }
        tops[k] = sum;
    }
}

/* Tries the sites of this phase's colour in row y, from `start` to `end` inside one tile. */
static void try_sites(const chain *state, uint32_t start, uint32_t end, uint32_t y,
                      const uint64_t *tops)
{
    uint32_t n = state->ising->n;
    uint8_t *row = state->spins + (uint64_t)y * n;
    const uint8_t *above = state->spins + (uint64_t)(y > 0 ? y - 1 : n - 1) * n;
    const uint8_t *below = state->spins + (uint64_t)(y + 1 < n ? y + 1 : 0) * n;
    for (uint32_t x = start + (start + y + state->step) % 2; x < end; x += 2) {
        int ups = above[x] + below[x] + row[x > 0 ? x - 1 : n - 1] + row[x + 1 < n ? x + 1 : 0];
        uint64_t limit = state->limits[abs(ups + 4 * row[x] - 4)];
        uint64_t number = (tops[x % BITS / 8] >> x % 8 * 8 & UINT8_MAX) << (BITS - TOP_BITS);
        if ((number ^ limit) >> (BITS - TOP_BITS) == 0) {
            number = draw_number(state, x, y);
        }
        row[x] ^= number < limit;
    }
}

/* The sites of row y that are in this phase, of either colour. */
static kr_part sites_in_phase(const chain *state, uint32_t y)
{
    uint32_t n = state->ising->n;
    uint32_t even = n - n % 2;
    bool on_seam = state->step % kr_ising_phases(n) >= 2;
    return on_seam == (y == even) ? (kr_part){.end = even} : (kr_part){.start = even, .end = n};
}

static void update_pairs(void *shared, kr_part part)
{
    const chain *state = shared;
    uint32_t n = state->ising->n;
    for (uint32_t top = 2 * (uint32_t)part.start; top < 2 * part.end; top += 2) {
        kr_part sites = sites_in_phase(state, top);
        for (uint32_t x = (uint32_t)sites.start; x < sites.end; x += BITS) {
            uint64_t tops[BITS / 8];
            draw_tops(state, x, top, tops);
            for (uint32_t y = top; y < top + 2 && y < n; y++) {
                try_sites(state, x, (uint32_t)kr_min(x + BITS, sites.end), y, tops);
            }
        }
    }
}

/* NULL leaves the check unmade. */
static uint32_t *run_chain(const kr_ising *ising, const uint32_t *start, kr_check *check)
{
    uint8_t *spins = kr_check_allocate(check, ising->n, ising->n);
    if (!spins) {
        return NULL;
    }
    kr_ising_unpack(ising, start, spins);
    const uint64_t always = UINT64_C(1) << BITS;
    chain state = {ising, spins,
                   .limits = {always, always, always, ising->thresholds[0], ising->thresholds[1]}};
    for (size_t i = 0; i < 8 * KR_COUNT(state.bytes); i++) {
        state.bytes[i / 8] |= (uint64_t)(i / 8 >> i % 8 & 1) << i % 8 * 8;
    }
    uint32_t phases = kr_ising_phases(ising->n);
    for (; state.step < phases * ising->sweeps; state.step++) {
        uint64_t sites = state.step % phases < 2 ? ising->n : BITS;
        kr_parallel_weighted(kr_divide_up(ising->n, 2), SITE_COST * sites, update_pairs, &state);
    }
    state.lattice = kr_check_allocate(check, (uint64_t)ising->n * ising->width, sizeof(uint32_t));
    if (state.lattice) {
        kr_parallel_weighted(ising->n, ising->n, pack_rows, &state);
    }
    free(state.spins);
    return state.lattice;
}

typedef struct {
    const kr_ising *ising;
    const uint32_t *lattice;
    uint64_t ups[KR_MAX_PARTS];
    uint64_t broken_bonds[KR_MAX_PARTS];
} census;

static void count_rows(void *shared, kr_part part)
{
    census *count = shared;
    uint32_t n = count->ising->n;
    uint32_t width = count->ising->width;
    uint64_t ups = 0;
    uint64_t broken = 0;
    for (uint64_t y = part.start; y < part.end; y++) {
        const uint32_t *row = count->lattice + y * width;
        const uint32_t *below = count->lattice + (y + 1) % n * width;
        for (uint32_t i = 0; i < width; i++) {
            uint32_t next =
                i + 1 < width ? row[i + 1] << (BITS - 1) : (row[0] & 1) << (n - 1) % BITS;
            ups += (uint64_t)__builtin_popcount(row[i]);
            broken += (uint64_t)__builtin_popcount(row[i] ^ below[i]) +
                      (uint64_t)__builtin_popcount(row[i] ^ (row[i] >> 1 | next));
        }
    }
    count->ups[part.index] = ups;
    count->broken_bonds[part.index] = broken;
}

static void measure(const kr_ising *ising, const uint32_t *lattice, kr_check *check)
{
    census count = {.ising = ising, .lattice = lattice};
    kr_parallel_weighted(ising->n, SITE_COST * ising->width, count_rows, &count);
    double sites = (double)ising->n * ising->n;
    double energy = -2 * sites;
    double magnetisation = -sites;
    for (size_t i = 0; i < KR_MAX_PARTS; i++) {
        energy += 2 * (double)count.broken_bonds[i];
        magnetisation += 2 * (double)count.ups[i];
    }
    kr_check_add_figure(check, (kr_figure){"energy", KR_FIGURE_REAL, energy / sites});
    kr_check_add_figure(check, (kr_figure){"magnetisation", KR_FIGURE_REAL, magnetisation / sites});
}

void kr_ising_check(const kr_ising *ising, const kr_buffers *buffers, kr_ising_reference *reference,
                    kr_check *check)
{
    if (!reference->lattice || reference->n != ising->n || reference->sweeps != ising->sweeps) {
        free(reference->lattice);
        reference->lattice = run_chain(ising, buffers->inputs[KR_ISING_LATTICE], check);
        reference->n = ising->n;
        reference->sweeps = ising->sweeps;
    }
    if (!reference->lattice) {
        return;
    }
    const uint32_t *lattice = buffers->outputs[KR_ISING_LATTICE];
    for (uint32_t i = 0; i < ising->n * ising->width; i++) {
        uint32_t differences = lattice[i] ^ reference->lattice[i];
        if (differences) {
            uint32_t bit = (uint32_t)__builtin_ctz(differences);
            check->wrong = true;
            kr_format(check->reason, sizeof check->reason,
                      "lattice: the spin in row %u, column %u should be %s", i / ising->width,
                      i % ising->width * BITS + bit, lattice[i] >> bit & 1 ? "down" : "up");
            return;
        }
    }
    measure(ising, lattice, check);
}
