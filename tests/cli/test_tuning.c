/* `tune` on a real driver. No winner here depends on a time: each search has one right candidate,
 * or none that is asked about. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cli/program.h"

static const char kernel[] = "#include \"factor.h\"\n"
                             "__kernel void scale(__global const int *x, __global int *y)\n"
                             "{\n"
                             "    int i = get_global_id(0);\n"
                             "#if WAY == 1\n"
                             "    y[i] = x[i];\n"
                             "#elif WAY == 2\n"
                             "#error no such way\n"
                             "#elif WAY == 3\n"
                             "    y[i + (1L << 40)] = 1;\n"
                             "#elif WAY == 4\n"
                             "    y[i] = y[i + 4] = FACTOR * x[i];\n"
                             "#else\n"
                             "    y[i] = FACTOR * x[i];\n"
                             "#endif\n"
                             "}\n";

static kr_outcome outcome;

static json_t *command(const char *verb, const char *words, int expected_code)
{
    const char *device = kr_test_on_cpu();
    outcome = kr_test_command(KERNELRACE " %s %s 'x={1,2,3,4}' 'y=zero[4]' --global 4 --local 4 "
                                         "--api opencl --budget 0.05 %s %s --json -",
                              verb, kr_test_path("scale.cl"), words, device);
    if (outcome.code != expected_code) {
        fail_msg("exit %d: %s%s", outcome.code, outcome.err, outcome.out);
    }
    return expected_code == 2 ? NULL : kr_json_at(kr_json_parse(outcome.out), "races");
}

static int set_up(void **state)
{
    (void)state;
    kr_test_write("scale.cl", kernel);
    kr_test_write("factor.h", "#define FACTOR 3\n");
    setenv("POCL_CACHE_DIR", kr_test_path("pocl"), 1);
    return setenv("XDG_CACHE_HOME", kr_test_path("cache"), 1);
}

static const char *value_for_way(json_t *trials, const char *config, double way, const char *field)
{
    size_t i;
    json_t *trial;
    json_array_foreach(trials, i, trial)
    {
        if (json_number_value(json_object_get(kr_json_at(trial, config), "WAY")) == way) {
            return kr_json_text(trial, field);
        }
    }
    return "not tried";
}

/* The first in the list is the default, and is wrong. */
static void only_a_candidate_that_passes_can_win(void **state)
{
    (void)state;
    char words[1000];
    kr_format(words, sizeof words, "--tune WAY=1,2,3,4,5,6 --where 'WAY<6' --expect y=%s --t4 %s",
              kr_test_write("y.csv", "3\n6\n9\n12\n"), kr_test_path("t4.json"));
    json_t *races = command("tune", words, 0);
    assert_string_equal(kr_json_text(races, "0/mode"), "tuned");
    assert_string_equal(kr_json_text(races, "0/lanes/0/checked"), "reference");
    assert_near(kr_json_number(races, "0/lanes/0/config/WAY"), 5, 0);
    assert_true(json_array_size(kr_json_at(races, "0/lanes/0/samples")) >= 5);
    json_t *tuning = kr_json_at(races, "0/lanes/0/tuning");
    assert_true(json_is_true(kr_json_at(tuning, "exhaustive")));
    assert_true(json_is_null(kr_json_at(tuning, "gain")));

    static const char *const ours[] = {"wrong", "unbuilt", "failed",
                                       "wrong", "passed",  "not tried"};
    static const char *const in_t4[] = {"correctness", "compile", "runtime",
                                        "correctness", "correct", "not tried"};
    for (size_t i = 0; i < KR_COUNT(ours); i++) {
        assert_string_equal(
            value_for_way(kr_json_at(tuning, "trials"), "config", (double)i + 1, "outcome"),
            ours[i]);
    }
    json_t *results = kr_json_at(kr_json_load(kr_test_path("t4.json")), "results");
    for (size_t i = 0; i < KR_COUNT(in_t4); i++) {
        assert_string_equal(value_for_way(results, "configuration", (double)i + 1, "invalidity"),
                            in_t4[i]);
    }
}

static void with_no_default_that_passes_nothing_counts_as_checked(void **state)
{
    (void)state;
    json_t *race = kr_json_at(command("tune", "--tune WAY=4,5", 0), "0");
    assert_near(kr_json_number(race, "lanes/0/config/WAY"), 5, 0);
    assert_string_equal(kr_json_text(race, "lanes/0/checked"), "none");
    assert_contains(outcome.err, "the default passed on no lane");
}

static void a_default_that_a_condition_bars_cannot_win(void **state)
{
    (void)state;
    json_t *races =
        command("tune", "-DWAY=6 --tune WAY=5,6 --where '(WAY<<1 != 12) == 1 && WAY>=0'", 0);
    assert_near(kr_json_number(races, "0/lanes/0/config/WAY"), 5, 0);
    assert_near(kr_json_number(races, "0/lanes/0/tuning/combinations"), 1, 0);
    assert_true(kr_json_number(races, "0/lanes/0/tuning/gain") > 0);
}

static bool comes_from_cache(const char *words)
{
    char all[200];
    kr_format(all, sizeof all, "--mode tuned --math precise --tune WAY=5,1 %s", words);
    json_t *lane = kr_json_at(command("run", all, 0), "0/lanes/0");
    assert_near(kr_json_number(lane, "config/WAY"), 5, 0);
    assert_string_equal(kr_json_text(lane, "math"), "precise");
    assert_string_equal(kr_json_text(lane, "checked"), "none");
    assert_string_equal(value_for_way(kr_json_at(lane, "tuning/trials"), "config", 1, "outcome"),
                        "wrong");
    return json_is_true(kr_json_at(lane, "tuning/cached"));
}

static void the_cache_follows_the_preprocessed_source(void **state)
{
    (void)state;
    assert_false(comes_from_cache(""));
    kr_test_write("factor.h", "/* a comment */\n#define FACTOR 3\n");
    assert_true(comes_from_cache(""));
    kr_test_write("factor.h", "#define FACTOR 4\n");
    assert_false(comes_from_cache(""));

    glob_t entries;
    assert_int_equal(glob(kr_test_path("cache/kernelrace/tuning/*.json"), 0, NULL, &entries), 0);
    for (size_t i = 0; i < entries.gl_pathc; i++) {
        kr_test_write(strstr(entries.gl_pathv[i], "cache/kernelrace/tuning"),
                      "{\"format\": 1, \"k");
    }
    globfree(&entries);
    assert_false(comes_from_cache(""));
    assert_contains(outcome.err, "OpenCL was tuned again");
    kr_test_write("factor.h", "#define FACTOR 3\n");
}

static void all_modes_stand_side_by_side(void **state)
{
    (void)state;
    const char *device = kr_test_on_cpu();
    outcome = kr_test_command(KERNELRACE " run reduce n=1000,2000 --mode all --api openmp "
                                         "--tune group=64,128 --budget 0.02 %s --json %s",
                              device, kr_test_path("all.json"));
    assert_int_equal(outcome.code, 0);
    const char *table = strstr(outcome.out, "reduce in each mode, in GB/s:");
    assert_non_null(table);
    assert_contains(table, "n=2000  stock");
    assert_contains(strstr(table, "n=2000"), "  tuned");
    json_t *results = kr_json_load(kr_test_path("all.json"));
    static const char *const modes[] = {"stock", "matched", "tuned"};
    assert_int_equal(json_array_size(kr_json_at(results, "summaries")), KR_COUNT(modes));
    for (size_t i = 0; i < 2 * KR_COUNT(modes); i++) {
        json_t *race = json_array_get(kr_json_at(results, "races"), i);
        assert_string_equal(kr_json_text(race, "mode"), modes[i / 2]);
        assert_int_equal(json_is_null(kr_json_at(race, "lanes/0/tuning")), i < 4);
    }
}

static void mistakes_are_refused_before_any_race(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"tune nbody --mode stock", "tune goes with --mode tuned or all"},
        {"run nbody --mode matched --tune group=64", "--tune goes with --mode tuned or all"},
        {"verify nbody --mode tuned", "verify times nothing"},
        {"run nbody --mode all --tune grop=64", "'grop' is not a tunable of nbody"},
        {"tune nbody --tune group=64,128 --where 'group>500'", "none of the 2 combinations"},
        {"tune nbody --where '32<group<=128'", "comparisons do not chain"},
        {"tune nbody --t4 /no/such/folder/t4.json", "/no/such/folder"},
        {"explain nbody --keep /dev/null/code", "--keep: /dev/null/code"},
        {"run nbody --keep code", "does not take --keep"},
    };
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        outcome = kr_test_command(KERNELRACE " %s --api openmp", cases[i][0]);
        assert_contains(outcome.err, cases[i][1]);
        assert_lacks(outcome.err, "[1/");
        assert_int_equal(outcome.code, 2);
    }
}

static void one_api_twice_has_no_gap_and_its_code_is_kept(void **state)
{
    (void)state;
    char words[1000];
    kr_format(words, sizeof words, "-DWAY=5 --api opencl --keep %s", kr_test_path("new/code"));
    json_t *race = kr_json_at(command("explain", words, 0), "0");
    assert_int_equal(json_array_size(kr_json_at(race, "explanations")), 1);
    assert_string_equal(kr_json_text(race, "explanations/0/advice"), "no gap to explain");
    assert_string_equal(kr_json_text(race, "lanes/1/kernels/0/name"), "scale");
    outcome = kr_test_command("cat %s", kr_test_path("new/code/scale.opencl-2.cl"));
    assert_contains(outcome.out, "#define WAY 5");

    const char *kept =
        kr_test_write("new/code/k.opencl.cl", "__kernel void k(__global int *y) { y[0] = A; }");
    outcome = kr_test_command(
        KERNELRACE " explain %s -DA=1 'y=zero[1]' --global 1 --api opencl --budget 0.05 --keep %s",
        kept, kr_test_path("new/code"));
    assert_contains(outcome.out, "as it was, since it is a source of this race");
    assert_lacks(kr_test_command("cat %s", kept).out, "#define");
}

/* Looking ahead at the search, which would tune the macro, must leave no trace. */
static void an_explained_race_records_what_a_plain_one_does(void **state)
{
    (void)state;
    const char *source = kr_test_write(
        "group.cl",
        "#define GROUP 2\n__kernel void k(__global int *y) { y[get_global_id(0)] = 1; }");
    outcome = kr_test_command(KERNELRACE " explain %s 'y=zero[4]' --global 4 --local GROUP "
                                         "--api opencl --budget 0.05 %s --json -",
                              source, kr_test_on_cpu());
    json_t *config = kr_json_at(kr_json_parse(outcome.out), "races/0/config");
    assert_string_equal(kr_json_text(config, "kernel"), "k");
    assert_string_equal(kr_json_text(config, "local"), "2,1,1");
    assert_int_equal(json_object_size(config), 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_candidate_that_passes_can_win),
        cmocka_unit_test(with_no_default_that_passes_nothing_counts_as_checked),
        cmocka_unit_test(a_default_that_a_condition_bars_cannot_win),
        cmocka_unit_test(the_cache_follows_the_preprocessed_source),
        cmocka_unit_test(all_modes_stand_side_by_side),
        cmocka_unit_test(mistakes_are_refused_before_any_race),
        cmocka_unit_test(one_api_twice_has_no_gap_and_its_code_is_kept),
        cmocka_unit_test(an_explained_race_records_what_a_plain_one_does),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
