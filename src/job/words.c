/* Where a case's tuned names stand in its formulas. */
#include <ctype.h>

#include "base/words.h"
#include "job/tuning.h"

const char *kr_next_name(const char **at, kr_arena *arena)
{
    while (**at) {
        const char *start = *at;
        while (kr_is_in_name(**at)) {
            ++*at;
        }
        if (*at == start) {
            ++*at;
        } else if (!isdigit((unsigned char)*start)) {
            return kr_arena_copy(arena, start, (size_t)(*at - start));
        }
    }
    return NULL;
}

bool kr_is_tuned(const kr_case *c, const char *name)
{
    for (size_t i = 0; i < c->tuned_count; i++) {
        if (kr_is_named(c->tuned[i], name)) {
            return true;
        }
    }
    return false;
}

const char *kr_tuned_value(kr_case *c, const char *name)
{
    const kr_assignment *chosen = kr_assignment_find(&c->job->chosen, name);
    const char *body = chosen ? chosen->value : NULL;
    kr_error ignored;
    if (!body && (kr_job_macro(c->job, name, &body, &ignored) != KR_OK || !body)) {
        return "";
    }
    return body + strspn(body, " ");
}

typedef struct {
    const kr_case *c;
    bool doubts_macros;
    bool is_seen[KR_MAX_ASSIGNMENTS + KR_MAX_AXES]; /* among the case's names */
    kr_arena arena;
} search;

/* We do not follow macros, so any that is more than one number may hold a tuned one. */
static bool is_doubtful_macro(search *s, const char *name)
{
    const kr_job *job = s->c->job;
    for (size_t i = 0; i < job->source_count; i++) {
        kr_name_use use;
        kr_error ignored;
        if (kr_study_name(&job->sources[i], name, &s->arena, &use, &ignored) != KR_OK ||
            use.has_names || use.definition_count > 1) {
            return true;
        }
    }
    return false;
}

static bool finds_tuned(search *s, const char *text, bool at_first_hand)
{
    const kr_assignments *given = &s->c->given;
    for (const char *name; text[0] != '@' && (name = kr_next_name(&text, &s->arena));) {
        const kr_assignment *own = kr_assignment_find(given, name);
        bool is_found = false;
        if (kr_is_tuned(s->c, name)) {
            is_found = at_first_hand;
        } else if (!own) {
            is_found = s->doubts_macros && is_doubtful_macro(s, name);
        } else if (!s->is_seen[own - given->items]) {
            s->is_seen[own - given->items] = true;
            is_found = finds_tuned(s, own->value, true);
        }
        if (is_found) {
            return true;
        }
    }
    return false;
}

static bool look_for_tuned(const kr_case *c, const char *text, bool is_for_hidden)
{
    search s = {.c = c, .doubts_macros = is_for_hidden};
    bool is_found = c->tuned_count > 0 && finds_tuned(&s, text, !is_for_hidden);
    kr_arena_free(&s.arena);
    return is_found;
}

bool kr_follows_tuned(const kr_case *c, const char *text)
{
    return look_for_tuned(c, text, false);
}

bool kr_hides_tuned(const kr_case *c, const char *text)
{
    return look_for_tuned(c, text, true);
}

bool kr_length_follows_tuned(const kr_case *c, const kr_data *data)
{
    const kr_assignment *given = kr_assignment_find(&c->given, data->name);
    return given && given->value[0] != '@' &&
           kr_follows_tuned(c, given->value + strcspn(given->value, "["));
}
