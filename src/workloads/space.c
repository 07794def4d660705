#include "workloads/space.h"

#include "base/number.h"

enum {
    MOST_POINTS_TRIED = 1000000
};

bool kr_space_allows(const kr_space *space, const kr_point *point)
{
    kr_number slots[KR_MAX_AXES] = {{0}};
    for (size_t i = 0; i < space->axis_count; i++) {
        if (space->axes[i].numbers) {
            slots[i] = space->axes[i].numbers[point->at[i]];
        }
    }
    for (size_t i = 0; i < space->rule_count; i++) {
        const kr_formula *rule = space->rules[i];
        kr_answer answer = kr_formula_evaluate(rule->terms, rule->count, slots);
        if (answer.fault || kr_number_real(answer.number) == 0) {
            return false;
        }
    }
    return true;
}

bool kr_space_has_usual(const kr_space *space)
{
    kr_point point = {{0}};
    for (size_t i = 0; i < space->axis_count; i++) {
        if (space->axes[i].usual >= space->axes[i].count) {
            return false;
        }
        point.at[i] = (uint16_t)space->axes[i].usual;
    }
    return kr_space_allows(space, &point);
}

uint64_t kr_space_count(const kr_space *space)
{
    uint64_t size = kr_space_size(space);
    if (space->rule_count == 0 || size > MOST_POINTS_TRIED) {
        return space->rule_count == 0 && size <= INT64_MAX ? size : 0;
    }
    uint64_t count = 0;
    for (uint64_t i = 0; i < size; i++) {
        kr_point point = kr_space_point(space, i);
        count += kr_space_allows(space, &point);
    }
    return count;
}

uint64_t kr_space_size(const kr_space *space)
{
    uint64_t size = 1;
    for (size_t i = 0; i < space->axis_count; i++) {
        size = kr_size_multiply(size, space->axes[i].count);
    }
    return size;
}

kr_point kr_space_point(const kr_space *space, uint64_t index)
{
    kr_point point = {{0}};
    for (size_t i = space->axis_count; i-- > 0; index /= space->axes[i].count) {
        point.at[i] = (uint16_t)(index % space->axes[i].count);
    }
    return point;
}

kr_point kr_point_random(const kr_space *space, kr_random *random)
{
    kr_point point = {{0}};
    for (size_t i = 0; i < space->axis_count; i++) {
        point.at[i] = (uint16_t)kr_random_below(random, space->axes[i].count);
    }
    return point;
}

kr_point kr_point_usual(const kr_space *space, bool falls_to_middle)
{
    kr_point point = {{0}};
    for (size_t i = 0; i < space->axis_count; i++) {
        const kr_axis *axis = &space->axes[i];
        size_t fallback = falls_to_middle ? axis->count / 2 : 0;
        point.at[i] = (uint16_t)(axis->usual < axis->count ? axis->usual : fallback);
    }
    return point;
}

kr_status kr_space_first(const kr_space *space, kr_point *point, kr_error *error)
{
    uint64_t size = kr_space_size(space);
    for (uint64_t i = 0; i < kr_min(size, MOST_POINTS_TRIED); i++) {
        *point = kr_space_point(space, i);
        if (kr_space_allows(space, point)) {
            return KR_OK;
        }
    }
    if (size <= MOST_POINTS_TRIED) {
        return KR_FAIL(error, KR_BAD_INPUT, "none of the %s combinations meets the conditions",
                       kr_label_count(size).text);
    }
    kr_random random = kr_random_start(0, 0);
    for (uint64_t i = 0; i < MOST_POINTS_TRIED; i++) {
        *point = i == 0 ? kr_point_usual(space, false) : kr_point_random(space, &random);
        if (kr_space_allows(space, point)) {
            return KR_OK;
        }
    }
    return KR_FAIL(error, KR_BAD_INPUT,
                   "none of the %s combinations that were looked at meets the conditions; shorten "
                   "the lists",
                   kr_label_count(UINT64_C(2) * MOST_POINTS_TRIED).text);
}
