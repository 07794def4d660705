/* The JSON that we read back: results, with all that is made of them, and the tuning cache. */
#include <jansson.h>

#include "fuzz/harness.h"
#include "report/changes.h"
#include "report/pages/pages.h"
#include "report/recommendation.h"
#include "report/scaling.h"
#include "report/split.h"
#include "report/terminal.h"
#include "results/json.h"
#include "results/read.h"
#include "results/speeds.h"
#include "tune/cache_entry.h"

const char *const kr_fuzz_neighbours[] = {NULL};

static void make_tables(const kr_runs *runs, bool is_brief, kr_text *text)
{
    const kr_results *results = runs->items;
    kr_report_peers(runs, true, text);
    kr_report_devices(results->machine, text);
    if (results->scaling_count > 0) {
        kr_report_scalings(results, true, text);
    } else if (results->split_count > 0) {
        kr_report_splits(results, true, text);
    } else if (kr_is_timed(results)) {
        kr_report_races(results, is_brief, true, text);
    } else if (results->race_count > 0) {
        kr_report_checks(results, text);
    }
}

static void make_reports(kr_fuzz_input *input, const kr_runs *runs, kr_text *text)
{
    static const char *const paths[] = {"r.html", "r.html", "r.md", "r.csv", "r.tex", "r/"};
    kr_advice advice;
    if (kr_advise(runs, &(kr_needs){0}, &advice, &input->error) == KR_OK) {
        kr_report_recommendation(&advice, false, true, text);
        kr_recommendation_to_json(&advice, text);
        kr_report_make(&(kr_report_subject){.runs = runs, .advice = &advice},
                       paths[kr_fuzz_choose(input, KR_COUNT(paths))], &input->arena);
    }
    kr_advice_free(&advice);
}

static void compare(kr_fuzz_input *input, const kr_results *results, kr_text *text)
{
    kr_changes changes = {0};
    if (kr_changes_find(results, results, 0.05, &changes, &input->error) == KR_OK) {
        kr_report_changes(&changes, true, text);
        kr_changes_to_json(&changes, text);
    }
    kr_arena_free(&changes.arena);
}

static void read_results(kr_fuzz_input *input, kr_text *text)
{
    kr_results results = {.path = "input"};
    const kr_runs runs = {&results, 1};
    if (kr_fuzz_is_read(input, kr_results_parse(&input->file, &results, &input->error), "input")) {
        make_tables(&runs, kr_fuzz_choose(input, 4) == 0, text);
        make_reports(input, &runs, text);
        compare(input, &results, text);
        kr_results_to_json(&results, text);
    }
    kr_arena_free(&results.arena);
}

void kr_fuzz(kr_fuzz_input *input)
{
    kr_text text = {0};
    kr_cache_entry entry;
    if (!strstr(input->file.data, "\"checksum\"")) {
        read_results(input, &text);
    } else if (kr_cache_entry_read(&input->file, &input->arena, &entry, &input->error) == KR_OK) {
        KR_REQUIRE(kr_cache_entry_write(&entry, &text, &input->error) == KR_OK);
    }
    kr_text_free(&text);
}

/* ---- Changes to bytes seldom get past Jansson, so most are made to the tree ---- */

static const char awkward_values[] =
    "[null, true, false, 0, 1, 2, 3, -1, 64, 65536, 4294967295, 9223372036854775807, 0.5, 1e-320,"
    " 1e-30, 1e-9, 1e11, 1e30, 1e308, \"\", \"\\n\", \"<\\u202e&\\\\|\", \"cuda\", \"opencl\","
    " \"gpu\", \"cpu\", \"ok\", \"wrong\", \"crashed\", \"tuned\", \"stock\", [], {}, [0], "
    "[1e308]]";

typedef struct {
    json_t *parent;
    const char *key; /* NULL in an array */
    size_t index;
    json_t *value;
} member;

/* Keeps one of the members that it meets, each as likely as another. */
typedef struct {
    kr_random *random;
    const char *key; /* that a member must have, or NULL */
    size_t met_count;
    member kept;
} lottery;

static void draw(lottery *among, member met)
{
    bool takes_part = met.parent && (!among->key || (met.key && strcmp(met.key, among->key) == 0));
    if (takes_part && kr_random_below(among->random, ++among->met_count) == 0) {
        among->kept = met;
    }
    json_t *value = met.value;
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
        draw(among, (member){value, json_object_iter_key(at), 0, json_object_iter_value(at)});
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        draw(among, (member){value, NULL, i, json_array_get(value, i)});
    }
}

static member pick(json_t *root, const char *key, kr_random *random)
{
    lottery among = {.random = random, .key = key};
    draw(&among, (member){.value = root});
    return among.kept;
}

/* Jansson's functions for objects leave an array alone, and the other way round. */
static void change_tree(json_t *root, kr_random *random)
{
    const member old = pick(root, NULL, random);
    json_t *awkward = json_loads(awkward_values, 0, NULL);
    uint64_t way = kr_random_below(random, 6);
    json_t *other = way < 3
                        ? json_array_get(awkward, kr_random_below(random, json_array_size(awkward)))
                        : pick(root, old.key, random).value;
    if (way == 5 && old.key) {
        json_object_del(old.parent, old.key);
    } else if (way == 5) {
        json_array_remove(old.parent, old.index);
    } else if (way == 4 && json_is_array(old.value)) {
        json_array_append_new(old.value, json_deep_copy(json_array_get(old.value, 0)));
    } else if (old.key) {
        json_object_set_new(old.parent, old.key, json_deep_copy(other));
    } else {
        json_array_set_new(old.parent, old.index, json_deep_copy(other));
    }
    json_decref(awkward);
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size_bytes, size_t most_bytes, unsigned seed)
{
    kr_random random = kr_random_start(seed, 0);
    json_t *root =
        kr_random_below(&random, 8) > 0 ? json_loadb((char *)bytes, size_bytes, 0, NULL) : NULL;
    if (!root) {
        return LLVMFuzzerMutate(bytes, size_bytes, most_bytes);
    }
    change_tree(root, &random);
    size_bytes = json_dumpb(root, (char *)bytes, most_bytes, JSON_COMPACT);
    json_decref(root);
    return kr_min(size_bytes, most_bytes);
}
