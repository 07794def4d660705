#include "results/results.h"

const char *const kr_mode_names[] = {"matched", "stock", NULL};
const char *const kr_math_names[] = {"precise", "fast", "stock", NULL};
const char *const kr_lane_status_names[] = {"ok",      "wrong",   "unsupported", "unavailable",
                                            "crashed", "timeout", "error",       NULL};
const char *const kr_basis_names[] = {"reference", "agreement", "none", NULL};
const char *const kr_verdict_names[] = {"tie", "faster", "slower", "unclear", NULL};
const char *const kr_scope_names[] = {"api", "program", "hardware", NULL};

double kr_metric_of(const kr_metric *metric, double seconds)
{
    return metric->is_time ? metric->amount * seconds : metric->amount / seconds;
}

bool kr_lane_same(const kr_lane *a, const kr_lane *b)
{
    return a->api == b->api && a->adapter == b->adapter;
}

bool kr_lane_status_fails(kr_lane_status status)
{
    return status != KR_LANE_OK && status != KR_LANE_UNSUPPORTED && status != KR_LANE_UNAVAILABLE;
}

static kr_comparison turned(const kr_comparison *pair)
{
    kr_comparison other = *pair;
    other.a = pair->b;
    other.b = pair->a;
    other.ratio = 1 / pair->ratio;
    other.low = 1 / pair->high;
    other.high = 1 / pair->low;
    other.least_ratio = 1 / pair->most_ratio;
    other.most_ratio = 1 / pair->least_ratio;
    if (pair->verdict == KR_VERDICT_FASTER || pair->verdict == KR_VERDICT_SLOWER) {
        other.verdict = pair->verdict == KR_VERDICT_FASTER ? KR_VERDICT_SLOWER : KR_VERDICT_FASTER;
    }
    return other;
}

bool kr_comparisons_find(const kr_comparisons *comparisons, size_t a, size_t b,
                         kr_comparison *found)
{
    for (size_t i = 0; i < comparisons->count; i++) {
        const kr_comparison *pair = &comparisons->items[i];
        if (pair->a == kr_min(a, b) && pair->b == kr_max(a, b)) {
            *found = a < b ? *pair : turned(pair);
            return true;
        }
    }
    return false;
}
