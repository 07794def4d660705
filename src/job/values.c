/* Holding one buffer against another, number by number.
 *
 * A difference is measured against the wanted value, or against the usual magnitude of its field
 * where that is larger, since a sum that cancels keeps the error of its terms. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/parallel.h"
#include "base/random.h"
#include "job/parts.h"

enum {
    MOST_SCALES = 256, /* further fields share them */
    LOWEST_EXPONENT = -1074,
    EXPONENTS = 2098,
    REMEMBERED = 4096, /* values, so that one that recurs counts once */
};

/* Each is some hundreds of roundings, or for a half ten. */
static const double half_tolerance = 1e-2;
static const double float_tolerance = 1e-4;
static const double double_tolerance = 1e-10;

typedef struct {
    const kr_element *element;
    const unsigned char *found;
    const unsigned char *wanted;
    const double *scales;
    double tolerance;
    bool has_floats;
    kr_difference parts[KR_MAX_PARTS];
} comparison;

static double tolerance_of(const comparison *c, kr_number_type type)
{
    if (c->tolerance >= 0 || type.kind != KR_NUMBER_REAL) {
        return fmax(c->tolerance, 0);
    }
    if (type.size_bytes == sizeof(double) && !c->has_floats) {
        return double_tolerance;
    }
    return type.size_bytes < sizeof(float) ? half_tolerance : float_tolerance;
}

/* Of two numbers whose bits differ. */
static double error_of(kr_number found, kr_number wanted, double usual)
{
    double a = kr_number_real(found);
    double b = kr_number_real(wanted);
    if (found.kind == KR_NUMBER_REAL && (a == b || (isnan(a) && isnan(b)))) {
        return 0;
    }
    double difference = found.kind == KR_NUMBER_REAL ? fabs(a - b) : fmax(1, fabs(a - b));
    return isfinite(difference) ? difference / fmax(fabs(b), usual) : INFINITY;
}

static void compare_number(const comparison *c, uint64_t index, size_t place, kr_difference *so_far)
{
    const kr_field *field = &c->element->fields[place];
    uint64_t offset_bytes = index * c->element->size_bytes + field->offset_bytes;
    if (memcmp(c->found + offset_bytes, c->wanted + offset_bytes, field->type.size_bytes) == 0) {
        return;
    }
    kr_number found = kr_number_load(field->type, c->found + offset_bytes);
    so_far->changed_count++;
    so_far->nan_count += isnan(kr_number_real(found)) != 0;
    so_far->finite_count += isfinite(kr_number_real(found)) != 0;
    if (!c->scales) {
        return;
    }
    double error = error_of(found, kr_number_load(field->type, c->wanted + offset_bytes),
                            c->scales[place % MOST_SCALES]);
    so_far->hash += kr_random_bits(&(kr_random){found.as_unsigned + offset_bytes * KR_RANDOM_STEP});
    so_far->error = isfinite(error) && error > so_far->error ? error : so_far->error;
    if (error > tolerance_of(c, field->type) && so_far->wrong_count++ == 0) {
        so_far->first_wrong = index * c->element->field_count + place;
    }
}

static void compare_part(void *shared, kr_part part)
{
    comparison *c = shared;
    uint64_t size_bytes = c->element->size_bytes;
    if (memcmp(c->found + part.start * size_bytes, c->wanted + part.start * size_bytes,
               (part.end - part.start) * size_bytes) == 0) {
        return;
    }
    kr_difference difference = {0};
    for (uint64_t index = part.start; index < part.end; index++) {
        for (size_t place = 0; place < c->element->field_count; place++) {
            compare_number(c, index, place, &difference);
        }
    }
    c->parts[part.index] = difference;
}

kr_difference kr_compare_values(const kr_data *data, const void *found, const void *wanted,
                                const double *scales, double tolerance, bool has_floats)
{
    comparison c = {&data->input->element, found, wanted, scales, tolerance, has_floats, {{0}}};
    kr_parallel(data->count, compare_part, &c);
    kr_difference all = {0};
    for (const kr_difference *part = c.parts; part < c.parts + KR_MAX_PARTS; part++) {
        all.first_wrong = all.wrong_count == 0 ? part->first_wrong : all.first_wrong;
        all.changed_count += part->changed_count;
        all.wrong_count += part->wrong_count;
        all.nan_count += part->nan_count;
        all.finite_count += part->finite_count;
        all.hash += part->hash;
        all.error = fmax(all.error, part->error);
    }
    return all;
}

/* The power of two at or below the median. */
static double median_of(const uint64_t *counts)
{
    uint64_t total = 0;
    for (int i = 0; i < EXPONENTS; i++) {
        total += counts[i];
    }
    uint64_t seen = 0;
    for (int i = 0; i < EXPONENTS && total > 0; i++) {
        seen += counts[i];
        if (2 * seen >= total) {
            return ldexp(1, i + LOWEST_EXPONENT);
        }
    }
    return 0;
}

/* A marker such as 1e30 may fill most of a buffer, and must not make the rest look negligible. */
static bool is_news(double value, size_t place, uint64_t seen[REMEMBERED])
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    uint64_t hash = kr_random_bits(&(kr_random){bits + place * KR_RANDOM_STEP});
    bool is_seen = seen[hash % REMEMBERED] == hash;
    seen[hash % REMEMBERED] = hash;
    return !is_seen;
}

double *kr_find_scales(const kr_data *data, const void *output, const void *input, kr_arena *arena)
{
    const kr_element *element = &data->input->element;
    size_t count = kr_min(element->field_count, MOST_SCALES);
    uint64_t *counts = kr_allocate(count * EXPONENTS, sizeof *counts);
    uint64_t seen[REMEMBERED] = {0};
    for (uint64_t index = 0; output != input && index < data->count; index++) {
        for (size_t place = 0; place < element->field_count; place++) {
            const kr_field *field = &element->fields[place];
            uint64_t offset_bytes = index * element->size_bytes + field->offset_bytes;
            const char *bytes = (const char *)output + offset_bytes;
            double value = kr_number_real(kr_number_load(field->type, bytes));
            if (value != 0 && isfinite(value) &&
                memcmp(bytes, (const char *)input + offset_bytes, field->type.size_bytes) != 0) {
                counts[place % MOST_SCALES * EXPONENTS +
                       (size_t)(ilogb(value) - LOWEST_EXPONENT)] += is_news(value, place, seen);
            }
        }
    }
    double *scales = kr_arena_allocate(arena, count, sizeof *scales);
    for (size_t i = 0; i < count; i++) {
        scales[i] = median_of(&counts[i * EXPONENTS]);
    }
    free(counts);
    return scales;
}

static void write_number(const kr_field *field, const char *element, kr_text *text)
{
    kr_number number = kr_number_load(field->type, element + field->offset_bytes);
    if (number.kind == KR_NUMBER_REAL) {
        kr_text_format(text, "%.*g", field->type.size_bytes == sizeof(double) ? 17 : 9,
                       number.as_real);
    } else if (number.kind == KR_NUMBER_SIGNED) {
        kr_text_format(text, "%" PRId64, number.as_signed);
    } else {
        kr_text_format(text, "%" PRIu64, number.as_unsigned);
    }
}

void kr_describe_difference(const kr_data *data, const void *found, const void *wanted,
                            const kr_difference *difference, const char *whose, kr_text *text)
{
    const kr_element *element = &data->input->element;
    uint64_t index = difference->first_wrong / element->field_count;
    const kr_field *field = &element->fields[difference->first_wrong % element->field_count];
    kr_text_format(text, "%s[%" PRIu64 "]%s%s is ", data->name, index, field->name[0] ? "." : "",
                   field->name);
    write_number(field, (const char *)found + index * element->size_bytes, text);
    kr_text_format(text, ", and %s has ", whose);
    write_number(field, (const char *)wanted + index * element->size_bytes, text);
    kr_text_format(text, "; %" PRIu64 " of %" PRIu64 " values differ", difference->wrong_count,
                   data->count * element->field_count);
}
