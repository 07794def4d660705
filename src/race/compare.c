#include "race/compare.h"

#include "results/speeds.h"
#include "results/statistics.h"

static void list_own_instructions(const kr_lane_result *lane, const kr_lane_result *other,
                                  kr_text *text)
{
    kr_text list = {0};
    if (kr_instructions_missing(&lane->report.instructions, &other->report.instructions, &list) >
        0) {
        kr_text_format(text, "%sonly %s uses %s", text->length > 0 ? "; " : "",
                       kr_apis[lane->lane.api].title, list.data);
    }
    kr_text_free(&list);
}

const char *kr_math_mismatch(const kr_lane_result *a, const kr_lane_result *b, kr_arena *arena)
{
    if (a->report.instructions.known && b->report.instructions.known) {
        kr_text text = {0};
        list_own_instructions(a, b, &text);
        list_own_instructions(b, a, &text);
        if (text.length > 0) {
            return kr_text_finish(&text, arena);
        }
    }
    if (a->manner.math == KR_MATH_STOCK || b->manner.math == KR_MATH_STOCK) {
        return "each API keeps its default compiler options";
    }
    if (a->manner.math != b->manner.math) {
        return "one has fast math, and the other precise";
    }
    const kr_lane_result *breaker = a->report.breaks_contract ? a : b;
    return breaker->report.breaks_contract
               ? kr_arena_format(arena, "%s cannot keep the math contract",
                                 kr_apis[breaker->lane.api].title)
               : NULL;
}

/* Why two lanes of one program on one device did not follow the same rules, or NULL. */
static const char *find_mismatch(kr_mode mode, const kr_lane_result *a, const kr_lane_result *b,
                                 kr_arena *arena)
{
    if (mode == KR_MODE_TUNED) {
        return "each lane is tuned by itself";
    }
    return kr_lane_same(&a->lane, &b->lane) ? NULL : kr_math_mismatch(a, b, arena);
}

static void set_mismatch(kr_comparison *pair, const char *mismatch)
{
    pair->mismatch = pair->scope == KR_SCOPE_API ? mismatch : NULL;
    pair->matched = pair->scope == KR_SCOPE_API && !mismatch;
}

static void compare_pair(kr_race_result *race, size_t a, size_t b, kr_arena *arena)
{
    const kr_lane_result *first = &race->lanes[a];
    const kr_lane_result *second = &race->lanes[b];
    kr_comparison pair = {.a = a, .b = b};
    if (first->status != KR_LANE_OK || second->status != KR_LANE_OK ||
        !kr_estimate_ratio(first, second, &pair)) {
        return;
    }
    pair.scope = kr_scope_of(&first->lane, &second->lane);
    pair.launch_bound = (pair.ratio > 1 ? first : second)->launch_bound;
    set_mismatch(&pair, find_mismatch(race->mode, first, second, arena));

    bool is_solver = kr_race_is_solver(race);
    if (is_solver && first->iterations > 0 && second->iterations > 0) {
        kr_comparison each = pair;
        kr_scale_ratio(&each, (double)second->iterations / (double)first->iterations);
        kr_comparisons_add(&race->iteration_comparisons, &each, arena);
    }
    if (is_solver && first->iterations != second->iterations) {
        set_mismatch(&pair, "they took different numbers of iterations");
    } else if (first->turns != second->turns) {
        set_mismatch(&pair, "their loops made different numbers of turns");
    }
    kr_comparisons_add(&race->comparisons, &pair, arena);
}

void kr_compare_lanes(kr_race_result *race, kr_arena *arena)
{
    for (size_t a = 0; a < race->lane_count; a++) {
        for (size_t b = a + 1; b < race->lane_count; b++) {
            compare_pair(race, a, b, arena);
        }
    }
}
