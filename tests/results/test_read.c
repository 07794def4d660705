/* The reader of results files: what it keeps, what it passes over, and what it refuses. */
#include <jansson.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/random.h"
#include "report/terminal.h"
#include "results/json.h"
#include "results/read.h"
#include "results/round_trip.h"
#include "support/testing.h"

/* Each release's format stays here as it was written. */
static const char schema_1[] = "tests/results/schema_1.json";

/* Only the fields that another program needs to write. */
static const char plain[] =
    "{\"schema\": 1,\n"
    " \"devices\": [{\"id\": 0, \"name\": \"Card\", \"kind\": \"gpu\"}],\n"
    " \"races\": [{\"workload\": \"nbody\", \"params\": {\"n\": 4096, \"dt\": 0.01},\n"
    "  \"flops\": 4e9, \"lanes\": [\n"
    "   {\"api\": \"cuda\", \"device\": 0, \"status\": \"ok\", \"seconds\": 0.001},\n"
    "   {\"api\": \"opencl\", \"device\": 0, \"status\": \"ok\", \"seconds\": 0.002,\n"
    "    \"samples\": [0.002, 0.0021], \"blocks\": [0, 1]}],\n"
    "  \"comparisons\": [{\"a\": 1, \"b\": 0, \"matched\": true,\n"
    "   \"ratio\": 2, \"low\": 1.6, \"high\": 2.5}]}]}\n";

static const char *write_changed(const char *from, const char *to)
{
    const char *at = strstr(plain, from);
    assert_non_null(at);
    kr_text text = {0};
    kr_text_format(&text, "%.*s%s%s", (int)(at - plain), plain, to, at + strlen(from));
    const char *path = kr_test_write("r.json", text.data);
    kr_text_free(&text);
    return path;
}

static kr_results read_well(const char *path)
{
    kr_results results;
    kr_error error;
    assert_ok(kr_results_read(path, &results, &error), &error);
    return results;
}

static void assert_refused(const char *path, const char *words)
{
    kr_results results;
    kr_error error;
    assert_int_equal(kr_results_read(path, &results, &error), KR_BAD_INPUT);
    assert_contains(error.message, words);
    kr_arena_free(&results.arena);
}

static void the_first_format_opens_whole(void **state)
{
    (void)state;
    kr_test_assert_opens_whole(schema_1);
}

static void a_plain_file_needs_few_fields(void **state)
{
    (void)state;
    kr_results results = read_well(kr_test_write("r.json", plain));
    const kr_race_result *race = results.races;
    assert_string_equal(race->params.items[1].text, "0.01");
    assert_int_equal(race->comparisons.items->a, 0);
    assert_near(race->comparisons.items->low, 0.4, 1e-12);
    assert_int_equal(race->comparisons.items->verdict, KR_VERDICT_FASTER);
    assert_near(results.summaries->comparisons.items->high, 0.625, 1e-12);
    kr_text text = {0};
    kr_report_races(&results, false, false, &text);
    assert_contains(text.data, "CUDA is 2.0 times as fast as OpenCL (95% interval 1.6 to 2.5)");
    assert_contains(text.data, "4.00");
    kr_text_free(&text);
    kr_arena_free(&results.arena);
}

static void unknown_fields_and_other_spellings_change_nothing(void **state)
{
    (void)state;
    static const char *const changes[][2] = {
        {"{", "{"},
        {"{", "\xEF\xBB\xBF{\r\n"},
        {"\"schema\"", "\"later\": {\"schema\": [9]}, \"schema\""},
        {"\"api\"", "\"mood\": [1, null], \"api\""},
        {"\"dt\"", "\"later\": {}, \"dt\""},
        {"\"flops\"", "\"domain\": \"later\", \"flops\""},
        {"\"a\": 1", "\"a\": 1.0"},
    };
    kr_text texts[KR_COUNT(changes)] = {{0}};
    for (size_t i = 0; i < KR_COUNT(changes); i++) {
        kr_results results = read_well(write_changed(changes[i][0], changes[i][1]));
        kr_results_to_json(&results, &texts[i]);
        assert_string_equal(texts[i].data, texts[0].data);
        kr_arena_free(&results.arena);
    }
    for (size_t i = 0; i < KR_COUNT(changes); i++) {
        kr_text_free(&texts[i]);
    }
}

static void a_lane_that_failed_has_no_speed_whatever_the_file_says(void **state)
{
    (void)state;
    kr_results results = read_well(write_changed("\"ok\"", "\"wrong\""));
    assert_true(results.races->lanes[0].seconds == 0);
    assert_int_equal(results.races->comparisons.count, 0);
    kr_arena_free(&results.arena);
}

static void damage_is_refused_with_its_line_and_cause(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"1,", "2,", "r.json:1: schema is 2, which a later release wrote"},
        {"\"schema\": 1,", "", "r.json:1: this is JSON, but no results file"},
        {"2.5}]}]}", "2.", "r.json:9: "},
        {"}]}]}\n", "", "r.json:9: the file is cut short"},
        {"\"ok\",", "\"ok\", \"status\": \"wrong\",", "r.json:5: this is not sound JSON"},
        {"\"id\": 0", "\"id\": 3", "r.json:2: devices[0] must have the id 0"},
        {"\"workload\": \"nbody\",", "", "r.json:3: races[0].workload is missing"},
        {"0.001", "\"soon\"", "r.json:5: races[0].lanes[0].seconds must be a number"},
        {"0.001", "-1", "r.json:5: races[0].lanes[0].seconds must be 0, or"},
        {"0.0021", "0", "r.json:7: races[0].lanes[1].samples[1] must be above 0"},
        {"[0, 1]", "[0]", "r.json:7: races[0].lanes[1].blocks must have one item for each"},
        {"\"opencl\"", "\"metal\"",
         "r.json:6: races[0].lanes[1].api is 'metal', and must be cuda,"},
        {"\"device\": 0", "\"device\": 1", "r.json:5: races[0].lanes[0].device is not among"},
        {"\"a\": 1", "\"a\": 2", "r.json:8: races[0].comparisons[0].a is 2, and can be at most 1"},
        {"1.6", "2.1", "r.json:8: races[0].comparisons[0] has a ratio that does not lie between"},
        {"\"flops\"",
         "\"picture\": {\"width\": 1, \"height\": 1, \"png_base64\": \"iVBORw0KGg\\\">\"}, "
         "\"flops\"",
         "r.json:4: races[0].picture must be a PNG in base64"},
    };
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        assert_refused(write_changed(cases[i][0], cases[i][1]), cases[i][2]);
    }
    assert_refused(kr_test_write("r.json", ""), "r.json:1: the file is empty");
    assert_refused(kr_test_write("r.json", "[1]"), "no results file");
    assert_refused(kr_test_path("none.json"), "none.json");
}

/* No text is sound, which would be the cause if Jansson saw it first. */
static void what_passes_a_limit_is_refused_before_it_is_parsed(void **state)
{
    (void)state;
    static const struct {
        const char *start;
        size_t most;
        const char *words;
    } cases[] = {
        {"{\"races\": [", KR_MOST_RACES, ":2: the file passes the limit of 50,000 \"races\""},
        {"{\"x\": \"\\\"[\", \"devices\": [", KR_MOST_DEVICES, "16,384 \"devices\""},
        {"{\"races\": [{\"lanes\": [{}]}, {\"lanes\": [", KR_MOST_LANES_IN_ALL - 1, "250,000"},
        {"{\"x\": {\"races\": [", 5000000 - 3, "5,000,000 lists and objects"},
    };
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        kr_text text = {0};
        kr_text_append(&text, cases[i].start);
        for (size_t k = 0; k < cases[i].most; k++) {
            kr_text_append(&text, "{}");
        }
        assert_refused(kr_test_write("r.json", text.data), "not sound JSON");
        kr_text_append(&text, "\n{}");
        assert_refused(kr_test_write("r.json", text.data), cases[i].words);
        kr_text_free(&text);
    }
}

static void a_count_past_64_bits_stays_what_it_is(void **state)
{
    (void)state;
    const char *path = write_changed(
        "\"comparisons\"", "\"explanations\": [{\"a\": 1, \"b\": 0, \"gap\": true, \"ratio\": 2,"
                           " \"crossover_passes\": 1e30}], \"comparisons\"");
    kr_results results = read_well(path);
    kr_text text = {0};
    kr_report_races(&results, false, false, &text);
    kr_results_to_json(&results, &text);
    assert_contains(text.data, "1.00e+30");
    assert_contains(text.data, "\"crossover_passes\": 1e30");
    kr_text_free(&text);
    kr_arena_free(&results.arena);
}

static void races_with_other_libraries_are_summed_up_apart(void **state)
{
    (void)state;
    kr_results results = read_well(write_changed(
        "\"races\": [",
        "\"races\": [{\"workload\": \"nbody\", \"lanes\": ["
        "{\"api\": \"cuda\", \"device\": 0, \"status\": \"ok\"},"
        "{\"api\": \"opencl\", \"device\": 0, \"status\": \"ok\"},"
        "{\"api\": \"cuda\", \"device\": 0, \"status\": \"ok\", \"library\": \"cuBLAS\"}]},"));
    assert_int_equal(results.summaries[0].race_count, 1);
    assert_int_equal(results.summaries[1].race_count, 1);
    kr_arena_free(&results.arena);
}

static void a_file_does_not_count_twice(void **state)
{
    (void)state;
    const char *const paths[] = {schema_1, "tests/../tests/results/schema_1.json"};
    kr_runs runs;
    kr_error error;
    assert_int_equal(kr_runs_read(paths, 2, &runs, &error), KR_BAD_INPUT);
    assert_contains(error.message, "named twice");
    kr_runs_free(&runs);
}

/* Puts something else in the place of one value, anywhere below this one. */
static void spoil(json_t *value, kr_random *random)
{
    static const char *const others[] = {"null", "0",  "1",  "3",    "1e30",   "1e-30",     "-1",
                                         "true", "[]", "{}", "\"\"", "\"ok\"", "\"cuBLAS\""};
    size_t count = json_is_array(value) ? json_array_size(value) : json_object_size(value);
    size_t place = kr_random_below(random, count);
    void *member = json_object_iter(value);
    for (size_t i = 0; member && i < place; i++) {
        member = json_object_iter_next(value, member);
    }
    json_t *inner = member ? json_object_iter_value(member) : json_array_get(value, place);
    if (json_array_size(inner) + json_object_size(inner) > 0 && kr_random_below(random, 8) > 0) {
        spoil(inner, random);
        return;
    }
    json_t *other =
        json_loads(others[kr_random_below(random, KR_COUNT(others))], JSON_DECODE_ANY, NULL);
    if (member) {
        json_object_iter_set_new(value, member, other);
    } else {
        json_array_set_new(value, place, other);
    }
}

static void a_spoilt_file_is_refused_or_can_be_shown(void **state)
{
    (void)state;
    json_t *sound = json_load_file(schema_1, 0, NULL);
    kr_random random = kr_random_start(1, 0);
    size_t counts[2] = {0};
    for (size_t i = 0; i < 200; i++) {
        json_t *root = json_deep_copy(sound);
        json_t *race = json_array_get(json_object_get(root, "races"),
                                      i % json_array_size(json_object_get(root, "races")));
        spoil(i % 4 == 0 ? root : i % 4 == 1 ? race : json_object_get(race, "lanes"), &random);
        json_dump_file(root, kr_test_path("r.json"), JSON_COMPACT);
        kr_results results;
        kr_error error;
        kr_text text = {0};
        bool is_read = kr_results_read(kr_test_path("r.json"), &results, &error) == KR_OK;
        if (is_read) {
            kr_report_races(&results, false, false, &text);
            kr_report_devices(results.machine, &text);
            kr_results_to_json(&results, &text);
        } else {
            assert_contains(error.message, "r.json:1: ");
        }
        counts[is_read]++;
        kr_text_free(&text);
        kr_arena_free(&results.arena);
        json_decref(root);
    }
    assert_true(counts[false] > 20 && counts[true] > 20);
    json_decref(sound);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_format_opens_whole),
        cmocka_unit_test(a_plain_file_needs_few_fields),
        cmocka_unit_test(unknown_fields_and_other_spellings_change_nothing),
        cmocka_unit_test(a_lane_that_failed_has_no_speed_whatever_the_file_says),
        cmocka_unit_test(damage_is_refused_with_its_line_and_cause),
        cmocka_unit_test(what_passes_a_limit_is_refused_before_it_is_parsed),
        cmocka_unit_test(a_count_past_64_bits_stays_what_it_is),
        cmocka_unit_test(races_with_other_libraries_are_summed_up_apart),
        cmocka_unit_test(a_file_does_not_count_twice),
        cmocka_unit_test(a_spoilt_file_is_refused_or_can_be_shown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
