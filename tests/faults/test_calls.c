/* Fails each call of CUDA, NVRTC, OpenCL and the GPU's libraries in turn. A run with no fault tells
 * which functions kernelrace loads, and by which paths it calls them. With KERNELRACE_TEST_WHOLE
 * every path gets an error, a crash and a hang. Otherwise each function gets an error on its first
 * path, and some get the other two. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "faults/driving.h"

#define JOBS "tests/faults/jobs/"
#define BOTH " --api cuda,opencl"
#define BRIEFLY " --budget 0.01"
#define LIBRARIES_ONLY "KR_DISGUISE=libraries-only"

enum {
    MOST_CALLS = 4096,
    SAMPLING = 5, /* CI crashes one function in so many, and hangs another */
    NAME_BYTES = 64,
    LINE_BYTES = 512
};

typedef struct {
    const char *arguments;
    const char *variables;
    const char *prior_fault; /* for the calls that only describe another's failure */
} scene;

static const scene scenes[] = {
    {.arguments = "run build" BOTH BRIEFLY},
    {.arguments = "run " JOBS "copy.job" BOTH BRIEFLY},
    {.arguments = "verify launch submission=recorded launches=4" BOTH},
    {.arguments = "verify transfer size=4096" BOTH},
    {.arguments = "verify " JOBS "extras.job" BOTH},
    {.arguments = "verify " JOBS "image.job" BOTH},
    {.arguments = "explain " JOBS "copy.job" BOTH BRIEFLY},
    {"verify gemm n=8 --libraries" BOTH, .variables = LIBRARIES_ONLY},
    {"verify gemm n=8 precision=double --libraries" BOTH, .variables = LIBRARIES_ONLY},
    {"run gemm n=8 --libraries --api opencl" BRIEFLY, .variables = LIBRARIES_ONLY},
    {"verify cg grid=4 precondition=jacobi --libraries" BOTH, .variables = LIBRARIES_ONLY},
    {"verify " JOBS "copy.job" BOTH, .prior_fault = "cuLaunchKernel"},
    {"verify " JOBS "extras.job" BOTH, .prior_fault = "nvrtcCompileProgram"},
    {"verify " JOBS "copy.job" BOTH, .prior_fault = "clBuildProgram"},
    {"verify cg grid=4 --libraries" BOTH, LIBRARIES_ONLY, "cublasDdot_v2"},
    {"verify cg grid=4 --libraries" BOTH, LIBRARIES_ONLY, "cusparseSpMV"},
};

/* In the midst of work, an error may go untold only from a function with one of these in its name.
 */
static const char *const dispensable[] = {
    /* What is let go has done its work. */
    "Destroy", "Release", "Free", "Unload", "Unmap", "ClearCache",
    /* A fact that is not given stays unknown. */
    "GetAttribute", "GetDeviceInfo", "GetProperty", "ExtensionFunction",
    /* These word another call's failure, or a log. */
    "ErrorName", "ErrorString", "StatusName", "ProgramLog", "BuildInfo", NULL};

/* With an error from these, the compiler or library counts as absent. */
static const char *const starters[] = {"nvrtcVersion", "SupportedArchs", "cublasCreate",
                                       "cusparseCreate ", NULL};

typedef struct {
    char verb[NAME_BYTES];
    char name[NAME_BYTES];
    uint64_t path;
} event;

typedef struct {
    size_t count;
    event items[MOST_CALLS];
} events;

static events loaded;
static events failed;

/* The run that is being judged. */
static struct {
    const scene *scene;
    const event *call;
    const char *fault;
    bool is_in_listing;
    bool is_aside; /* from the work, so that an error costs at most a fact */
} trial;

static void require(bool holds, const char *rule, const char *evidence)
{
    if (!holds) {
        fail_msg("'%s', with KR_FAULTS='%s %" PRIu64 " %s': %s: %s", trial.scene->arguments,
                 trial.call->name, trial.call->path, trial.fault, rule, evidence);
    }
}

static bool is_among(const char *name, const char *const *parts)
{
    char word[NAME_BYTES + 1];
    kr_format(word, sizeof word, "%s ", name);
    while (*parts && !strstr(word, *parts)) {
        parts++;
    }
    return *parts != NULL;
}

static bool has(const events *list, const event *wanted, bool by_path)
{
    for (const event *item = list->items; item < list->items + list->count; item++) {
        if (strcmp(item->name, wanted->name) == 0 && (!by_path || item->path == wanted->path)) {
            return true;
        }
    }
    return false;
}

static void add(events *list, const event *item)
{
    if (!has(list, item, true)) {
        assert_true(list->count < MOST_CALLS);
        list->items[list->count++] = *item;
    }
}

/* Adds the log's lines whose verb starts so. */
static void read_log(const char *verb, events *list)
{
    FILE *log = fopen(kr_test_path("log"), "r");
    assert_non_null(log);
    for (event item; fscanf(log, "%63s %63s %" SCNu64, item.verb, item.name, &item.path) == 3;) {
        if (kr_starts_with(item.verb, verb)) {
            add(list, &item);
        }
    }
    fclose(log);
}

static kr_driven play(const scene *chosen, const char *faults, const char *more)
{
    char variables[2 * LINE_BYTES];
    const char *prior = chosen->prior_fault;
    unlink(kr_test_path("log"));
    kr_format(variables, sizeof variables, "%s %s KR_CALL_LOG='%s' KR_FAULTS='%s %s%s'", more,
              chosen->variables ? chosen->variables : "", kr_test_path("log"), faults,
              prior ? prior : "", prior ? " 0 error" : "");
    return kr_drive_simulated(variables, chosen->arguments);
}

/* ---- Judging ---- */

/* Each figure and fact is that of the sound run, or is withheld. The card's noise is 0.2%. */
static void require_nothing_false(json_t *sound, json_t *found, const char *field)
{
    const char *key;
    json_t *member;
    if (json_is_object(sound) && json_is_object(found)) {
        json_object_foreach(sound, key, member)
        {
            require_nothing_false(member, json_object_get(found, key), key);
        }
    } else if (json_is_array(sound) && json_array_size(sound) == json_array_size(found)) {
        for (size_t i = 0; i < json_array_size(sound); i++) {
            require_nothing_false(json_array_get(sound, i), json_array_get(found, i), field);
        }
    } else if (json_is_real(sound) && json_is_real(found)) {
        require(fabs(json_real_value(found) - json_real_value(sound)) <=
                    0.01 * fabs(json_real_value(sound)),
                "a false figure", field);
    } else {
        bool is_withheld = !found || json_is_null(found) ||
                           (json_is_array(found) && json_array_size(found) == 0) ||
                           (json_is_false(found) && strcmp(field, "replay") == 0) ||
                           (json_is_string(found) && strstr(json_string_value(found), "unknown"));
        require(is_withheld || json_equal(sound, found), "a false fact", field);
    }
}

static void require_same_lane(json_t *sound, json_t *lane)
{
    static const char *const fields[] = {"status",       "seconds",         "device_seconds",
                                         "instructions", "library_version", "kernels"};
    for (size_t i = 0; i < KR_COUNT(fields); i++) {
        require_nothing_false(json_object_get(sound, fields[i]), json_object_get(lane, fields[i]),
                              fields[i]);
    }
    require(json_is_null(kr_json_at(sound, "seconds")) == json_is_null(kr_json_at(lane, "seconds")),
            "a lost figure", kr_json_text(lane, "api"));
}

static bool can_be_hit(json_t *lane)
{
    const char *name = trial.call->name;
    bool is_opencls = strncasecmp(name, "cl", 2) == 0;
    bool is_a_librarys = kr_starts_with(name, "cublas") || kr_starts_with(name, "cusparse") ||
                         kr_starts_with(name, "CLBlast");
    return strcmp(kr_json_text(lane, "api"), is_opencls ? "opencl" : "cuda") == 0 &&
           (!is_a_librarys || !json_is_null(kr_json_at(lane, "library")));
}

static const char *due_status(void)
{
    if (trial.is_in_listing || (trial.fault[0] == 'e' && is_among(trial.call->name, starters))) {
        return "unavailable";
    }
    return trial.fault[0] == 'c'                           ? "crashed"
           : trial.fault[0] == 'h'                         ? "timeout"
           : strstr(trial.call->name, "ExtensionFunction") ? "unsupported"
                                                           : "error";
}

/* The call's name, with the words for this kind of fault. */
static bool tells(const char *text)
{
    char words[LINE_BYTES];
    const char *name = trial.call->name;
    if (trial.fault[0] == 'e') {
        kr_format(words, sizeof words, "%s gave ", name);
        return strstr(text, words);
    }
    kr_format(words, sizeof words, "%s in %s",
              trial.fault[0] == 'c' ? "(Segmentation fault)" : "(see --timeout)", name);
    if (strstr(text, words)) {
        return true;
    }
    kr_format(words, sizeof words, "was killed after 2 s in %s", name);
    return trial.fault[0] == 'h' && strstr(text, words);
}

/* Gives the exit code that is due, and says whether a lane was lost. */
static int judge_lanes(json_t *sound, json_t *results, bool *has_loss)
{
    json_t *lanes = kr_json_at(results, "races/0/lanes");
    json_t *sound_lanes = kr_json_at(sound, "races/0/lanes");
    bool has_failure = false;
    bool lacks_api = false;
    require(json_array_size(lanes) == json_array_size(sound_lanes), "a missing lane", "");
    for (size_t i = 0; i < json_array_size(lanes); i++) {
        json_t *lane = json_array_get(lanes, i);
        const char *status = kr_json_text(lane, "status");
        const char *reason = kr_json_text(lane, "reason");
        if (tells(reason)) {
            require(can_be_hit(lane), "another lane was lost", reason);
            require(strcmp(status, due_status()) == 0, status, reason);
            require(json_is_null(kr_json_at(lane, "seconds")), "a figure of a lane that failed",
                    reason);
            *has_loss = true;
        } else {
            require(strcmp(status, kr_json_text(json_array_get(sound_lanes, i), "status")) == 0,
                    "the call is not named", reason);
            require_same_lane(json_array_get(sound_lanes, i), lane);
        }
        has_failure |= strstr("error crashed timeout", status) != NULL;
        lacks_api |= strcmp(status, "ok") != 0 && json_is_null(kr_json_at(lane, "library"));
    }
    return has_failure ? 1 : lacks_api ? 3 : 0;
}

static void judge(json_t *sound, kr_driven run)
{
    bool has_loss = false;
    int code = judge_lanes(sound, run.results, &has_loss);
    json_t *explanation =
        json_array_get(json_object_get(kr_json_at(run.results, "races/0"), "explanations"), 0);
    code = json_is_true(json_object_get(explanation, "failed")) ? 1 : code;
    require(run.outcome.code == code, "a wrong exit code", run.outcome.err);
    require(json_is_true(kr_json_at(run.results, "complete")), "the run was cut short",
            run.outcome.err);
    if (has_loss) {
        return;
    }
    if (explanation) {
        require_nothing_false(kr_json_at(sound, "races/0/explanations/0/ratio"),
                              kr_json_at(explanation, "ratio"), "ratio");
    }
    char *text = json_dumps(run.results, 0);
    bool is_told = tells(run.outcome.err) || tells(text);
    free(text);
    bool is_dispensable = trial.is_aside || is_among(trial.call->name, dispensable);
    require(is_told || (trial.fault[0] == 'e' && is_dispensable), "it went untold",
            run.outcome.out);
    require_nothing_false(kr_json_at(sound, "devices/0"), kr_json_at(run.results, "devices/0"),
                          "devices");
}

static void fail_call(json_t *sound, const event *call)
{
    static const char *const faults[] = {"error", "crash", "hang"};
    static events dealt;
    trial.call = call;
    for (size_t i = 0; i < KR_COUNT(faults); i++) {
        if (i > 0 && !kr_test_is_whole() && strlen(call->name) % SAMPLING != i) {
            continue;
        }
        char plan[LINE_BYTES];
        trial.fault = faults[i];
        kr_format(plan, sizeof plan, "%s %" PRIu64 " %s", call->name, call->path, faults[i]);
        kr_driven run = play(trial.scene, plan, "");
        dealt.count = 0;
        read_log("fails-listing", &dealt);
        trial.is_in_listing = has(&dealt, call, true);
        read_log("fails-aside", &dealt);
        trial.is_aside = !trial.is_in_listing && has(&dealt, call, true);
        read_log("fails", &dealt);
        require(has(&dealt, call, true), "the fault was not dealt", "");
        judge(sound, run);
    }
    add(&failed, call);
}

/* ---- Tests ---- */

static void each_call_fails_in_turn(void **state)
{
    static events calls;
    trial.scene = *state;
    json_t *sound = json_incref(play(trial.scene, "", "KR_NOTE_PATHS=1").results);
    calls.count = 0;
    read_log("loads", &loaded);
    read_log("calls", &calls);
    for (const event *call = calls.items; call < calls.items + calls.count; call++) {
        if (!has(&failed, call, kr_test_is_whole())) {
            fail_call(sound, call);
        }
    }
    json_decref(sound);
}

static void no_function_that_is_loaded_was_left_out(void **state)
{
    (void)state;
    for (const event *item = loaded.items; item < loaded.items + loaded.count; item++) {
        if (!has(&failed, item, false)) {
            fail_msg("no scene calls %s", item->name);
        }
    }
    print_message("%zu functions were failed, on %zu paths\n", loaded.count, failed.count);
    assert_true(has(&loaded, &(event){.name = "cuInit"}, false) &&
                has(&loaded, &(event){.name = "clFinish"}, false));
}

int main(void)
{
    struct CMUnitTest tests[KR_COUNT(scenes) + 1] = {
        [KR_COUNT(scenes)] = cmocka_unit_test(no_function_that_is_loaded_was_left_out)};
    for (size_t i = 0; i < KR_COUNT(scenes); i++) {
        tests[i] = (struct CMUnitTest){scenes[i].arguments, each_call_fails_in_turn,
                                       .initial_state = (void *)&scenes[i]};
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
