#include "workloads/check.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/number.h"
#include "base/text.h"
#include "formats/contents.h"

/* Only the first failure counts. */
static void adopt_failure(kr_check *check, const kr_check *failed)
{
    if (failed->wrong && !check->wrong) {
        check->wrong = true;
        check->is_unmade = failed->is_unmade;
        check->basis = failed->is_unmade ? KR_BY_NOTHING : check->basis;
        memcpy(check->reason, failed->reason, sizeof check->reason);
    }
}

static void give_up(kr_check *check, const char *cause)
{
    kr_check unmade = {.wrong = true, .is_unmade = true};
    kr_format(unmade.reason, sizeof unmade.reason,
              "its outputs could not be checked, through no fault of its own: %s", cause);
    adopt_failure(check, &unmade);
}

void *kr_check_allocate(kr_check *check, uint64_t count, uint64_t item_bytes)
{
    uint64_t size_bytes = kr_size_multiply(count, item_bytes);
    void *memory;
    kr_error cause;
    if (kr_allocate_contents(size_bytes, &memory, &cause) != KR_OK) {
        kr_error_set(&cause, "the host has too little memory for %s more",
                     kr_label_bytes(size_bytes).text);
        give_up(check, cause.message);
    }
    return memory;
}

static void fail(kr_check *check, kr_place place, const char *complaint)
{
    if (!check->wrong) {
        const char component[] = {place.component ? '.' : '\0', place.component, '\0'};
        kr_format(check->reason, sizeof check->reason, "%s[%" PRIu64 "]%s %s", place.buffer,
                  place.index, component, complaint);
    }
    check->wrong = true;
}

static void blame_reference(kr_check *check, kr_place place)
{
    kr_check cause = {0};
    fail(&cause, place, "has no finite value in the reference");
    give_up(check, cause.reason);
}

void kr_check_value(kr_check *check, kr_place place, double found, kr_expected expected)
{
    double difference = fabs(found - expected.value);
    if (isfinite(difference) && expected.scale > 0 && difference > check->error * expected.scale) {
        check->error = difference / expected.scale;
    }
    if (!isfinite(expected.value)) {
        blame_reference(check, place);
    } else if (!isfinite(found) || !(difference <= expected.tolerance)) {
        int digits = found == (float)found ? 9 : 17;
        char complaint[KR_NOTE_BYTES];
        kr_format(complaint, sizeof complaint, "is %.*g, and should be %.*g within %.2g", digits,
                  found, digits, expected.value, expected.tolerance);
        fail(check, place, complaint);
    }
}

void kr_check_finite(kr_check *check, kr_place place, double found)
{
    if (!isfinite(found)) {
        fail(check, place, isnan(found) ? "is NaN, or was never written" : "is infinite");
    }
}

typedef struct {
    void (*judge)(const void *shared, kr_part part, kr_check *check);
    const void *shared;
    kr_check parts[KR_MAX_PARTS];
} inspection;

static void inspect(void *shared, kr_part part)
{
    inspection *whole = shared;
    whole->judge(whole->shared, part, &whole->parts[part.index]);
}

void kr_check_in_parts(uint64_t count, uint64_t cost,
                       void (*judge)(const void *shared, kr_part part, kr_check *check),
                       const void *shared, kr_check *check)
{
    inspection whole = {.judge = judge, .shared = shared};
    kr_parallel_weighted(count, cost, inspect, &whole);
    for (const kr_check *part = whole.parts; part < whole.parts + KR_MAX_PARTS; part++) {
        check->error = fmax(check->error, part->error);
        adopt_failure(check, part);
    }
}

void kr_check_add_figure(kr_check *check, kr_figure figure)
{
    if (check->figure_count < KR_MAX_FIGURES) {
        check->figures[check->figure_count++] = figure;
    }
}
