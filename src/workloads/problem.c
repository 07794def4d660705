#include "workloads/problem.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/names.h"
#include "base/number.h"

/* The values that one word gives to one parameter. */
typedef struct {
    size_t param;
    kr_value *values;
    size_t count;
} sweep;

typedef struct {
    sweep items[KR_MAX_PARAMS];
    size_t count;
} sweeps;

kr_status kr_workload_find(const kr_workload *const *workloads, const char *name,
                           const kr_workload **workload, kr_error *error)
{
    size_t count = 0;
    while (workloads[count]) {
        count++;
    }
    const char **names = kr_allocate(count + 1, sizeof *names);
    for (size_t i = 0; i < count; i++) {
        names[i] = workloads[i]->name;
    }
    size_t index = 0;
    kr_status status = kr_name_find("workload", name, names, &index, error);
    free(names);
    *workload = status == KR_OK ? workloads[index] : NULL;
    return status;
}

kr_status kr_param_find(const kr_workload *workload, const char *name, size_t *index,
                        kr_error *error)
{
    const char *names[KR_MAX_PARAMS + 1] = {0};
    for (size_t i = 0; workload->params[i].name; i++) {
        names[i] = workload->params[i].name;
    }
    return kr_name_find("parameter", name, names, index, error);
}

static kr_status check_range(const kr_param *param, const char *text, double number,
                             kr_error *error)
{
    if (number >= param->least && number <= param->most) {
        return KR_OK;
    }
    bool low = number < param->least;
    double limit = low ? param->least : param->most;
    kr_label label;
    if (param->kind == KR_PARAM_SIZE) {
        label = kr_label_count((uint64_t)limit);
    } else {
        kr_format(label.text, sizeof label.text, "%g", limit);
    }
    return KR_FAIL(error, KR_BAD_INPUT, "'%.80s' is out of range: the %s is %s", text,
                   low ? "least" : "most", label.text);
}

kr_status kr_value_parse(const kr_param *param, const char *text, kr_value *value, kr_error *error)
{
    *value = (kr_value){.set = true};
    if (text[0] == '\0') {
        return KR_FAIL(error, KR_BAD_INPUT, "a value is missing");
    }
    switch (param->kind) {
    case KR_PARAM_SIZE:
        KR_TRY(kr_parse_size(text, &value->size, error));
        KR_TRY(check_range(param, text, (double)value->size, error));
        return param->power_of_two && (value->size & (value->size - 1)) != 0
                   ? KR_FAIL(error, KR_BAD_INPUT, "'%.80s' is not a power of two", text)
                   : KR_OK;
    case KR_PARAM_REAL:
        KR_TRY(kr_parse_real(text, &value->real, error));
        return check_range(param, text, value->real, error);
    case KR_PARAM_CHOICE:
        return kr_name_find(param->name, text, param->choices, &value->choice, error);
    case KR_PARAM_FILE:
        value->path = text;
        break;
    case KR_PARAM_TEXT:
        value->text = text;
        break;
    }
    return KR_OK;
}

/* Refuses a list such as 1,024 or 0,01, which was surely meant as one number. */
static kr_status check_commas(const char *list, kr_error *error)
{
    for (const char *comma = strchr(list, ','); comma; comma = strchr(comma + 1, ',')) {
        if (comma[1] == '0' && isdigit((unsigned char)comma[2])) {
            return KR_FAIL(error, KR_BAD_INPUT,
                           "an item starts with a zero. Commas separate the values of a sweep, so "
                           "write one number as 1024 or 0.01");
        }
    }
    return KR_OK;
}

static kr_status too_many(kr_error *error)
{
    return KR_FAIL(error, KR_BAD_INPUT, "the lists make more than %s problems",
                   kr_label_count(KR_MAX_PROBLEMS).text);
}

static kr_status parse_list(const kr_param *param, char *list, kr_arena *arena, sweep *into,
                            kr_error *error)
{
    if (param->kind == KR_PARAM_SIZE || param->kind == KR_PARAM_REAL) {
        KR_TRY(check_commas(list, error));
    }
    bool one_file = param->kind == KR_PARAM_FILE && access(list, F_OK) == 0;
    while (list) {
        if (into->count == KR_MAX_PROBLEMS) {
            return too_many(error);
        }
        into->values = kr_arena_grow(arena, into->values, into->count, sizeof *into->values);
        kr_value *value = &into->values[into->count++];
        KR_TRY(kr_value_parse(param, strsep(&list, one_file ? "" : ","), value, error));
        value->given = true;
    }
    return KR_OK;
}

static kr_status refuse_word(const kr_workload *workload, const char *word, kr_error *error)
{
    for (const kr_param *param = workload->params; param->name; param++) {
        if (param->kind == KR_PARAM_FILE && access(word, F_OK) == 0) {
            return KR_FAIL(error, KR_BAD_INPUT, "write a file as a parameter, such as %s=%s",
                           param->name, word);
        }
    }
    return KR_FAIL(error, KR_BAD_INPUT,
                   "write a parameter as NAME=VALUE, or NAME=VALUE,VALUE with no blanks");
}

static kr_status parse_word(const kr_workload *workload, const char *word, kr_arena *arena,
                            sweeps *all, kr_error *error)
{
    char *list = kr_arena_copy(arena, word, strlen(word));
    const char *name = strsep(&list, "=");
    if (!list || name[0] == '\0') {
        return refuse_word(workload, word, error);
    }
    sweep made = {0};
    KR_TRY(kr_param_find(workload, name, &made.param, error));
    for (size_t i = 0; i < all->count; i++) {
        if (all->items[i].param == made.param) {
            return KR_FAIL(error, KR_BAD_INPUT,
                           "%s is given twice; to sweep it, put commas between its values", name);
        }
    }
    KR_TRY(parse_list(&workload->params[made.param], list, arena, &made, error));
    all->items[all->count++] = made;
    return KR_OK;
}

static kr_status set_fallbacks(kr_problem *problem, kr_error *error)
{
    const kr_param *params = problem->workload->params;
    for (size_t i = 0; params[i].name; i++) {
        if (params[i].fallback) {
            KR_TRY(kr_value_parse(&params[i], params[i].fallback, &problem->values[i], error));
        }
    }
    return KR_OK;
}

static void choose_values(const sweeps *all, size_t combination, kr_problem *problem)
{
    for (size_t i = all->count; i-- > 0;) {
        const sweep *one = &all->items[i];
        problem->values[one->param] = one->values[combination % one->count];
        combination /= one->count;
    }
}

kr_status kr_check_sweep(const char *list, size_t problem_count, kr_error *error)
{
    KR_TRY(check_commas(list, error));
    return problem_count > KR_MAX_PROBLEMS ? too_many(error) : KR_OK;
}

kr_status kr_problems_parse(const kr_workload *workload, const char *const *words,
                            size_t word_count, uint64_t seed, kr_problems *problems,
                            kr_error *error)
{
    *problems = (kr_problems){0};
    sweeps all = {0};
    size_t count = 1;
    for (size_t i = 0; i < word_count; i++) {
        if (parse_word(workload, words[i], &problems->arena, &all, error) != KR_OK) {
            kr_error_add_context(error, "%.200s", words[i]);
            return KR_BAD_INPUT;
        }
        count *= all.items[i].count;
        if (count > KR_MAX_PROBLEMS) {
            return too_many(error);
        }
    }
    problems->items = kr_arena_allocate(&problems->arena, count, sizeof *problems->items);
    for (size_t i = 0; i < count; i++) {
        kr_problem *problem = &problems->items[problems->count++];
        problem->workload = workload;
        problem->seed = seed;
        KR_TRY(set_fallbacks(problem, error));
        choose_values(&all, i, problem);
        if (workload->load) {
            KR_TRY(workload->load(problem, error));
        }
    }
    return KR_OK;
}

kr_status kr_problems_parse_line(const kr_workload *workload, const char *line, uint64_t seed,
                                 kr_problems *problems, kr_error *error)
{
    kr_arena arena = {0};
    const char **words = NULL;
    size_t count = 0;
    for (char *rest = kr_arena_copy(&arena, line, strlen(line)); rest;) {
        const char *word = strsep(&rest, " ");
        if (word[0] != '\0') {
            words = kr_arena_grow(&arena, words, count, sizeof *words);
            words[count++] = word;
        }
    }
    kr_status status = kr_problems_parse(workload, words, count, seed, problems, error);
    kr_arena_free(&arena);
    return status;
}

void kr_problems_free(kr_problems *problems)
{
    if (!problems) {
        return;
    }
    for (size_t i = 0; i < problems->count; i++) {
        const kr_problem *problem = &problems->items[i];
        if (problem->state && problem->workload->release) {
            problem->workload->release(problem->state);
        }
    }
    kr_arena_free(&problems->arena);
    *problems = (kr_problems){0};
}

void kr_value_describe(const kr_param *param, const kr_value *value, kr_text *text)
{
    switch (param->kind) {
    case KR_PARAM_SIZE:
        kr_text_format(text, "%" PRIu64, value->size);
        break;
    case KR_PARAM_REAL:
        kr_text_append(text, kr_label_exact(value->real).text);
        break;
    case KR_PARAM_CHOICE:
        kr_text_append(text, param->choices[value->choice]);
        break;
    case KR_PARAM_FILE:
        kr_text_append(text, value->path);
        break;
    case KR_PARAM_TEXT:
        kr_text_append(text, value->text);
        break;
    }
}
