/* Judges a product without working all of it out again.
 *
 * Each row of C is cut into spans. A span's sum, with random weights w, must equal that row of A
 * times B w, which costs 1/SPAN of the product. This only screens: a span whose checksum is off has
 * its elements worked out one by one, as has a seeded sample of the others, and those decide. */
#include "workloads/check.h"

#include <math.h>
#include <stdlib.h>

#include "base/arena.h"
#include "workloads/dense/product.h"
#include "workloads/fill.h"

enum {
    SPAN = 64,
    SAMPLED_TERMS = 1 << 26,
    ROWS_TOGETHER = 4, /* that share one reading of B w */
    WEIGHT_SEQUENCE = 2,
    SAMPLE_SEQUENCE = 3,
};

/* Terms have random signs and sizes up to 1, so the j-th partial sum is about sqrt(j), and the k
 * roundings of a sum, which are independent, come to under 0.2 u k in the root mean square (0.3 u k
 * in double, where the reference rounds as much). Their tail is exponential. */
#define ELEMENT_ROUNDINGS 6.0

typedef struct {
    const kr_product *product;
    const kr_buffers *buffers;
    bool is_double;
    uint64_t spans; /* in a row */
    double weights[SPAN];
    double *folded;    /* B w: k values for each span */
    double *checksums; /* for each span of each row */
    double screen;     /* how far a checksum may be off */
    double sampled_share;
    kr_random sample;
} inspection;

static uint64_t span_length(const inspection *whole, uint64_t span)
{
    return kr_min(SPAN, whole->product->n - span * SPAN);
}

/* Of a span of B or C. */
static double weigh(const inspection *whole, const void *matrix, uint64_t row, uint64_t span)
{
    uint64_t first = row * whole->product->n + span * SPAN;
    uint64_t length = span_length(whole, span);
    double sum = 0;
    for (uint64_t i = 0; i < length; i++) {
        sum += whole->weights[i] * kr_real_at(matrix, first + i, whole->is_double);
    }
    return sum;
}

static void read_row_of_a(const inspection *whole, uint64_t row, double *values)
{
    const kr_product *product = whole->product;
    const void *a = whole->buffers->inputs[KR_PRODUCT_A];
    uint64_t pitch = kr_product_pitch(product);
    if (product->height == 0) {
        for (uint64_t i = 0; i < pitch; i++) {
            values[i] = kr_real_at(a, row * pitch + i, whole->is_double);
        }
        return;
    }
    uint64_t image = row / (product->height * product->width);
    for (uint64_t tap = 0; tap < KR_FILTER_TAPS; tap++) {
        /* Above the image or to its left, these wrap round to large numbers. */
        uint64_t y = row / product->width % product->height + tap / KR_FILTER_SIDE - 1;
        uint64_t x = row % product->width + tap % KR_FILTER_SIDE - 1;
        bool is_inside = y < product->height && x < product->width;
        uint64_t first = ((image * product->height + y) * product->width + x) * pitch;
        for (uint64_t i = 0; i < pitch; i++) {
            values[tap * pitch + i] = is_inside ? kr_real_at(a, first + i, whole->is_double) : 0;
        }
    }
}

static void fold_rows_of_b(void *shared, kr_part part)
{
    const inspection *whole = shared;
    for (uint64_t row = part.start; row < part.end; row++) {
        for (uint64_t span = 0; span < whole->spans; span++) {
            whole->folded[span * whole->product->k + row] =
                weigh(whole, whole->buffers->inputs[KR_PRODUCT_B], row, span);
        }
    }
}

static void predict_rows(const void *shared, kr_part part, kr_check *check)
{
    const inspection *whole = shared;
    uint64_t k = whole->product->k;
    double *rows = kr_check_allocate(check, ROWS_TOGETHER * k, sizeof *rows);
    for (uint64_t first = part.start; rows && first < part.end; first += ROWS_TOGETHER) {
        uint64_t count = kr_min(ROWS_TOGETHER, part.end - first);
        for (uint64_t i = 0; i < count; i++) {
            read_row_of_a(whole, first + i, &rows[i * k]);
        }
        for (uint64_t span = 0; span < whole->spans; span++) {
            double sums[ROWS_TOGETHER] = {0};
            for (uint64_t step = 0; step < k; step++) {
                for (uint64_t i = 0; i < ROWS_TOGETHER; i++) {
                    sums[i] += rows[i * k + step] * whole->folded[span * k + step];
                }
            }
            for (uint64_t i = 0; i < count; i++) {
                whole->checksums[(first + i) * whole->spans + span] = sums[i];
            }
        }
    }
    free(rows);
}

/* NULL leaves the check unmade. */
static double *predict_checksums(inspection whole, kr_check *check)
{
    const kr_product *product = whole.product;
    whole.checksums = kr_check_allocate(check, product->m * whole.spans, sizeof(double));
    whole.folded = kr_check_allocate(check, product->k * whole.spans, sizeof(double));
    if (!check->wrong) {
        kr_parallel_weighted(product->k, product->n, fold_rows_of_b, &whole);
        kr_check_in_parts(product->m, product->k * whole.spans, predict_rows, &whole, check);
    }
    free(whole.folded);
    if (check->wrong) {
        free(whole.checksums);
        return NULL;
    }
    return whole.checksums;
}

static void judge_elements(const inspection *whole, uint64_t row, uint64_t span,
                           const double *row_of_a, kr_check *check)
{
    const kr_product *product = whole->product;
    const void *b = whole->buffers->inputs[KR_PRODUCT_B];
    const void *c = whole->buffers->outputs[KR_PRODUCT_C];
    uint64_t length = span_length(whole, span);
    double sums[SPAN] = {0};
    double sizes[SPAN] = {0};
    for (uint64_t step = 0; step < product->k; step++) {
        uint64_t first = step * product->n + span * SPAN;
        for (uint64_t i = 0; i < length; i++) {
            double term = row_of_a[step] * kr_real_at(b, first + i, whole->is_double);
            sums[i] += term;
            sizes[i] += fabs(term);
        }
    }
    double tolerance = ELEMENT_ROUNDINGS * product->precision->roundoff * (double)product->k;
    for (uint64_t i = 0; i < length; i++) {
        kr_place place = {product->names[KR_PRODUCT_C], row * product->n + span * SPAN + i, 0};
        kr_check_value(check, place, kr_real_at(c, place.index, whole->is_double),
                       (kr_expected){sums[i], sizes[i], tolerance});
    }
}

static void judge_rows(const void *shared, kr_part part, kr_check *check)
{
    const inspection *whole = shared;
    double *row_of_a = kr_check_allocate(check, whole->product->k, sizeof *row_of_a);
    kr_random sample = kr_random_skip(whole->sample, part.start * whole->spans);
    for (uint64_t row = part.start; row < part.end; row++) {
        for (uint64_t span = 0; span < whole->spans && !check->wrong; span++) {
            uint64_t index = row * whole->spans + span;
            double found = weigh(whole, whole->buffers->outputs[KR_PRODUCT_C], row, span);
            bool is_sampled = kr_random_unit(&sample) < whole->sampled_share || index == 0;
            if (is_sampled || !(fabs(found - whole->checksums[index]) <= whole->screen)) {
                read_row_of_a(whole, row, row_of_a);
                judge_elements(whole, row, span, row_of_a, check);
            }
        }
    }
    free(row_of_a);
}

/* Weights are from 1 to 2. A right span's checksum is then within 3 u k in the root mean square,
 * and the sums that make it here add about 20 sqrt(k) roundings of a double. */
static double screen_of(const kr_product *product)
{
    double k = (double)product->k;
    return 2 * ELEMENT_ROUNDINGS * product->precision->roundoff * k + SPAN * sqrt(k) * 0x1p-53;
}

uint64_t kr_product_check_bytes(const kr_product *product)
{
    return (product->m + product->k) * kr_divide_up(product->n, SPAN) * sizeof(double);
}

static bool has_same_sizes(const kr_product *a, const kr_product *b)
{
    return a->m == b->m && a->n == b->n && a->k == b->k && a->width == b->width &&
           a->height == b->height;
}

void kr_product_check(kr_problem *problem, const kr_plan *plan, const kr_buffers *buffers,
                      kr_check *check)
{
    (void)plan;
    kr_product_state *state = problem->state;
    const kr_product product = kr_product_of(problem);
    inspection whole = {
        .product = &product,
        .buffers = buffers,
        .is_double = product.precision->is_double,
        .spans = kr_divide_up(product.n, SPAN),
        .screen = screen_of(&product),
        .sampled_share = SAMPLED_TERMS / (double)(product.m * product.n * product.k),
        .sample = kr_random_start(problem->seed, SAMPLE_SEQUENCE),
    };
    kr_fill_uniform(whole.weights, SPAN, true, 1, 2,
                    kr_random_start(problem->seed, WEIGHT_SEQUENCE));
    if (!state->checksums || !has_same_sizes(&product, &state->checked)) {
        free(state->checksums);
        state->checksums = predict_checksums(whole, check);
        state->checked = product;
    }
    whole.checksums = state->checksums;
    if (whole.checksums) {
        kr_check_in_parts(product.m, product.n + SAMPLED_TERMS / product.m, judge_rows, &whole,
                          check);
    }
}
