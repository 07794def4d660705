/* What may be tuned in a problem: named axes of values, and rules on their combinations. Whatever
 * is wrong with a user's words is KR_BAD_INPUT, and the message gives the cause alone. */
#ifndef KR_WORKLOADS_SPACE_H
#define KR_WORKLOADS_SPACE_H

#include "base/random.h"
#include "base/text.h"
#include "plan/formula.h"

enum {
    KR_MAX_AXES = 16,
    KR_MAX_AXIS_VALUES = 1000,
    KR_MAX_RULES = 32,
};

typedef struct {
    const char *name;
    const char *const
        *values; /* as a user would type them; sizes in rising order if we chose them */
    size_t count;
    size_t usual;             /* the default's value, or `count` where that is not among them */
    const kr_number *numbers; /* of the values, once a rule names the axis; else NULL */
    const char *prefix; /* "-D" or "--", where a command gives the name a value so; else NULL */
} kr_axis;

/* A zeroed one has one point, at which nothing is chosen. What it points to lives in an arena. */
typedef struct {
    kr_axis axes[KR_MAX_AXES];
    size_t axis_count;
    const kr_formula *rules[KR_MAX_RULES]; /* their slots are the axes */
    const char *rule_texts[KR_MAX_RULES];
    size_t rule_count;
    bool is_users; /* its axes come from --tune */
} kr_space;

/* A value on each axis, by its index. */
typedef struct {
    uint16_t at[KR_MAX_AXES];
} kr_point;

/* Adds an axis from NAME=VALUE,VALUE..., where a comma in brackets or quotes is part of a value.
 * Its `usual` is left for the caller to find. */
kr_status kr_space_add_list(kr_space *space, const char *list, kr_arena *arena, kr_error *error);

/* Adds a condition, once the axes are there. Names that are no axis go to `others`, if not NULL. */
kr_status kr_space_add_rule(kr_space *space, const char *text, const kr_resolver *others,
                            kr_arena *arena, kr_error *error);

/* A rule that has no value at the point, as after a division by zero, is broken. */
bool kr_space_allows(const kr_space *space, const kr_point *point);

/* Whether the default's values are a point that the rules allow. */
bool kr_space_has_usual(const kr_space *space);

/* The number of points that the rules allow, or 0 where there are too many to look at. */
uint64_t kr_space_count(const kr_space *space);

/* The number of points, allowed or not. It saturates. */
uint64_t kr_space_size(const kr_space *space);

/* Point number `index` of those, with the last axis changing fastest. */
kr_point kr_space_point(const kr_space *space, uint64_t index);

/* The default's values. An axis that lacks its own gives its middle value, or else its first. */
kr_point kr_point_usual(const kr_space *space, bool falls_to_middle);

/* Any point, allowed or not. */
kr_point kr_point_random(const kr_space *space, kr_random *random);

/* Refuses rules that leave no point, as far as the first million points and a million scattered
 * ones can tell. */
kr_status kr_space_first(const kr_space *space, kr_point *point, kr_error *error);

#endif
