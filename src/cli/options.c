#include "cli/options.h"

#include <string.h>

#include "base/names.h"
#include "base/number.h"

enum {
    RUNS = KR_COMMAND_RUN | KR_COMMAND_TUNE | KR_COMMAND_EXPLAIN | KR_COMMAND_SURVEY,
    TIMING = KR_COMMAND_SUITE | RUNS,
    RACING = TIMING | KR_COMMAND_VERIFY,
    JOBS = RUNS | KR_COMMAND_VERIFY,
    ADVISING = KR_COMMAND_ADVISE | KR_COMMAND_REPORT,
    SOURCES = JOBS | KR_COMMAND_TRANSLATE,
};

static const double longest_seconds = 1e6;

void kr_words_add(kr_words *words, const char *word, kr_arena *arena)
{
    words->items = kr_arena_grow(arena, words->items, words->count, sizeof *words->items);
    words->items[words->count++] = word;
}

static kr_words split_list(kr_invocation *call, const char *value)
{
    kr_words items = {0};
    char *rest = kr_arena_copy(&call->arena, value, strlen(value));
    while (rest) {
        kr_words_add(&items, strsep(&rest, ","), &call->arena);
    }
    return items;
}

static kr_status refuse_lanes(kr_error *error)
{
    return KR_FAIL(error, KR_BAD_INPUT, "the limit is %d lanes", KR_MAX_LANES);
}

static kr_status set_apis(kr_invocation *call, const char *value, kr_error *error)
{
    kr_words names = split_list(call, value);
    for (size_t i = 0; i < names.count; i++) {
        if (call->lanes.api_count == KR_MAX_LANES) {
            return refuse_lanes(error);
        }
        KR_TRY(kr_api_find(names.items[i], &call->lanes.apis[call->lanes.api_count++], error));
    }
    return KR_OK;
}

static kr_status set_devices(kr_invocation *call, const char *value, kr_error *error)
{
    kr_words ids = split_list(call, value);
    for (size_t i = 0; i < ids.count; i++) {
        uint64_t id = 0;
        if (strcmp(ids.items[i], "all") == 0) {
            call->lanes.all_devices = true;
        } else if (kr_parse_size(ids.items[i], &id, error) != KR_OK) {
            return KR_FAIL(error, KR_BAD_INPUT,
                           "'%s' is neither 'all' nor a number from 'kernelrace devices'",
                           ids.items[i]);
        }
        if (call->lanes.device_count == KR_MAX_LANES) {
            return refuse_lanes(error);
        }
        call->lanes.devices[call->lanes.device_count++] = id;
    }
    return KR_OK;
}

static kr_status refuse_value(const char *value, kr_error *error)
{
    return value[0] ? KR_FAIL(error, KR_BAD_INPUT, "it takes no value") : KR_OK;
}

static kr_status set_libraries(kr_invocation *call, const char *value, kr_error *error)
{
    call->lanes.with_libraries = true;
    return refuse_value(value, error);
}

static kr_status set_mode(kr_invocation *call, const char *value, kr_error *error)
{
    const char *const names[] = {kr_mode_names[KR_MODE_MATCHED], kr_mode_names[KR_MODE_STOCK],
                                 kr_mode_names[KR_MODE_TUNED], "all", NULL};
    size_t index;
    KR_TRY(kr_name_find("mode", value, names, &index, error));
    call->has_all_modes = index > KR_MODE_TUNED;
    call->race.mode = call->has_all_modes ? KR_MODE_MATCHED : (kr_mode)index;
    return KR_OK;
}

static kr_status set_math(kr_invocation *call, const char *value, kr_error *error)
{
    const char *const names[] = {kr_math_names[KR_MATH_PRECISE], kr_math_names[KR_MATH_FAST], NULL};
    size_t index;
    KR_TRY(kr_name_find("math", value, names, &index, error));
    call->race.math = (kr_math)index;
    call->race.math_chosen = true;
    return KR_OK;
}

static kr_status parse_seconds(const char *value, double *seconds, kr_error *error)
{
    KR_TRY(kr_parse_real(value, seconds, error));
    if (*seconds <= 0 || *seconds > longest_seconds) {
        return KR_FAIL(error, KR_BAD_INPUT, "the seconds must be above 0 and at most %.0f",
                       longest_seconds);
    }
    return KR_OK;
}

static kr_status set_budget(kr_invocation *call, const char *value, kr_error *error)
{
    return parse_seconds(value, &call->race.budget_seconds, error);
}

static kr_status set_tune_budget(kr_invocation *call, const char *value, kr_error *error)
{
    return parse_seconds(value, &call->tune.budget_seconds, error);
}

static kr_status set_exhaustive(kr_invocation *call, const char *value, kr_error *error)
{
    call->tune.is_exhaustive = true;
    return refuse_value(value, error);
}

static kr_status set_retune(kr_invocation *call, const char *value, kr_error *error)
{
    call->tune.reuse = KR_REUSE_NONE;
    return refuse_value(value, error);
}

static kr_status set_t4(kr_invocation *call, const char *value, kr_error *error)
{
    call->t4_path = value;
    return strcmp(value, "-") == 0 ? KR_FAIL(error, KR_BAD_INPUT, "name a file") : KR_OK;
}

static kr_status set_keep(kr_invocation *call, const char *value, kr_error *error)
{
    (void)error;
    call->keep_folder = value;
    return KR_OK;
}

static kr_status set_ranks(kr_invocation *call, const char *value, kr_error *error)
{
    (void)error;
    call->ranks = value;
    return KR_OK;
}

static kr_status set_timeout(kr_invocation *call, const char *value, kr_error *error)
{
    return parse_seconds(value, &call->race.timeout_seconds, error);
}

static kr_status set_seed(kr_invocation *call, const char *value, kr_error *error)
{
    KR_TRY(kr_parse_size(value, &call->seed, error));
    return call->seed <= INT64_MAX ? KR_OK
                                   : KR_FAIL(error, KR_BAD_INPUT, "the seed must be under 2^63");
}

static kr_status set_json(kr_invocation *call, const char *value, kr_error *error)
{
    (void)error;
    call->json_path = value;
    return KR_OK;
}

static kr_status set_energy(kr_invocation *call, const char *value, kr_error *error)
{
    call->race.measures_energy = true;
    return refuse_value(value, error);
}

static kr_status add_report(kr_invocation *call, const char *value, kr_error *error)
{
    (void)error;
    kr_words_add(&call->report_paths, value, &call->arena);
    return KR_OK;
}

static kr_status set_threshold(kr_invocation *call, const char *value, kr_error *error)
{
    (void)error;
    call->threshold = value;
    return KR_OK;
}

static kr_status add_save(kr_invocation *call, const char *value, kr_error *error)
{
    const char *equals = strchr(value, '=');
    if (equals ? equals == value || !equals[1] : !strpbrk(value, "./")) {
        return KR_FAIL(error, KR_BAD_INPUT, "'%s' is not FILE or NAME=FILE, such as bodies=end.csv",
                       value);
    }
    call->saves =
        kr_arena_grow(&call->arena, call->saves, call->race.save_count, sizeof *call->saves);
    call->saves[call->race.save_count++] =
        equals ? (kr_save){kr_arena_copy(&call->arena, value, (size_t)(equals - value)), equals + 1}
               : (kr_save){"", value};
    call->race.saves = call->saves;
    return KR_OK;
}

static kr_status set_shares(kr_invocation *call, const char *value, kr_error *error)
{
    const double largest = 1e15;
    const kr_words parts = split_list(call, value);
    double total = 0;
    if (parts.count > KR_MAX_LANES) {
        return refuse_lanes(error);
    }
    memset(call->split.weights, 0, sizeof call->split.weights);
    call->split.weight_count = parts.count;
    for (size_t i = 0; i < parts.count; i++) {
        double *weight = &call->split.weights[i];
        KR_TRY(kr_parse_real(parts.items[i], weight, error));
        if (*weight < 0 || *weight > largest) {
            return KR_FAIL(error, KR_BAD_INPUT, "each part must be from 0 to %g", largest);
        }
        total += *weight;
    }
    return total > 0 ? KR_OK : KR_FAIL(error, KR_BAD_INPUT, "some part must be above 0");
}

static kr_status set_sweep(kr_invocation *call, const char *value, kr_error *error)
{
    call->split.sweeps = true;
    return refuse_value(value, error);
}

const char *const kr_language_words[] = {[KR_LANGUAGE_OPENCL] = "opencl",
                                         [KR_LANGUAGE_CUDA] = "cuda",
                                         [KR_LANGUAGE_GLSL] = "glsl",
                                         [KR_LANGUAGE_VULKAN] = "vulkan",
                                         NULL};

static kr_status set_language(kr_invocation *call, const char *value, kr_error *error)
{
    size_t index = KR_LANGUAGE_GLSL;
    if (strcmp(value, "opengl") != 0) {
        KR_TRY(kr_name_find("language", value, kr_language_words, &index, error));
    }
    call->language = (kr_language)index;
    call->language_chosen = true;
    return KR_OK;
}

const kr_option_row kr_options[] = {
    {"--api", "LIST", KR_COMMAND_SCALE, set_apis,
     "of cuda, opencl, opengl, vulkan and openmp, which run in turn"},
    {"--api", "LIST", RACING | KR_COMMAND_SPLIT, set_apis,
     "of cuda, opencl, opengl, vulkan and openmp; twice gives two lanes"},
    {"--device", "LIST", RACING | KR_COMMAND_SCALE | KR_COMMAND_SPLIT, set_devices,
     "numbers from 'kernelrace devices', or all"},
    {"--libraries", "", RACING, set_libraries,
     "race cuBLAS, cuSPARSE, CLBlast and OpenBLAS too, in gemm, spmv and cg"},
    {"--mode", "MODE", KR_COMMAND_SCALE, set_mode,
     "matched (the same math and shape on every API) or stock"},
    {"--mode", "MODE", RACING, set_mode,
     "matched (the same math and shape on every API), stock, tuned or all"},
    {"--math", "MATH", RACING | KR_COMMAND_SCALE | KR_COMMAND_SPLIT, set_math,
     "fast or precise, in place of the workload's own"},
    {"--budget", "SECONDS", KR_COMMAND_SCALE, set_budget,
     "for sampling all the points of one problem (10); five blocks are always taken"},
    {"--budget", "SECONDS", TIMING | KR_COMMAND_SPLIT, set_budget,
     "for sampling each race; five blocks are always taken"},
    {"--timeout", "SECONDS", RACING | KR_COMMAND_DEVICES | KR_COMMAND_SCALE | KR_COMMAND_SPLIT,
     set_timeout, "for one build or batch (120)"},
    {"--seed", "N", RACING | KR_COMMAND_SCALE | KR_COMMAND_SPLIT, set_seed,
     "for the inputs and the order of turns (1)"},
    {"--json", "FILE",
     RACING | KR_COMMAND_DEVICES | KR_COMMAND_ADVISE | KR_COMMAND_COMPARE | KR_COMMAND_SCALE |
         KR_COMMAND_SPLIT,
     set_json, "write the results as JSON; - is standard output, in place of the table"},
    {"--report", "FILE", TIMING | KR_COMMAND_SCALE | KR_COMMAND_SPLIT, add_report,
     "write a report too, as 'kernelrace report -o' does"},
    {"--ranks", "LIST", KR_COMMAND_SCALE, set_ranks,
     "the counts to measure (all up to 8; else the powers of two, and all the ranks)"},
    {"--energy", "", TIMING, set_energy, "measure each lane's watts and joules too"},
    {"-o", "FILE", KR_COMMAND_REPORT, add_report,
     ".html, .md, .csv or .tex; or .svg, for a file of each chart"},
    {"--for", "LIST", ADVISING, NULL,
     "domains, workloads or jobs that matter, with weights: sparse=3,imaging"},
    {"--vendors", "LIST", ADVISING, NULL,
     "whose GPUs the code must run on, of nvidia, amd and intel"},
    {"--need", "LIST", ADVISING, NULL,
     "what the API must have, such as double, windows, debugger or pytorch"},
    {"--price", "CARD=PRICE", ADVISING, NULL,
     "rank cards by work for the money too: 'RTX 4070=599'"},
    {"--threshold", "PERCENT", KR_COMMAND_COMPARE, set_threshold,
     "the slowing that counts as a regression (5)"},
    {"--save", "NAME=FILE", (JOBS & ~KR_COMMAND_SURVEY) | KR_COMMAND_SPLIT, add_save,
     "keep a result (FILE alone: the main one); the extension picks the format"},
    {"--tune", "NAME=LIST", RUNS, NULL, "the values to try for a macro or a tunable"},
    {"--where", "CONDITION", RUNS, NULL, "try only the combinations that meet it"},
    {"--tune-budget", "SECONDS", TIMING, set_tune_budget,
     "for each lane's search (20 in tune; --budget where that is given)"},
    {"--exhaustive", "", RUNS, set_exhaustive, "try every combination, however long it takes"},
    {"--retune", "", TIMING, set_retune, "search again, whatever the cache holds"},
    {"--t4", "FILE", RUNS & ~KR_COMMAND_SURVEY, set_t4,
     "export each lane's search in the T4 results format"},
    {"--keep", "FOLDER", KR_COMMAND_EXPLAIN, set_keep, "save the kernels' sources, PTX and SPIR-V"},
    {"--share", "LIST", KR_COMMAND_SPLIT, set_shares,
     "each lane's part, such as 95,5, in place of the predicted proportion"},
    {"--sweep", "", KR_COMMAND_SPLIT, set_sweep,
     "race a range of proportions too, and hold the prediction against the best"},
    {"--to", "LANGUAGE", KR_COMMAND_TRANSLATE, set_language,
     "cuda, opencl, glsl (for OpenGL) or vulkan"},
    {"-D", "NAME[=VALUE]", SOURCES, NULL, "define a macro for a kernel file"},
    {"-I", "FOLDER", SOURCES, NULL, "look for included files there"},
    {"--global", "X[,Y[,Z]]", JOBS, NULL, "the items of the grid, rounded up to whole groups"},
    {"--groups", "X[,Y[,Z]]", JOBS, NULL, "or its groups, as in CUDA's <<<groups, local>>>"},
    {"--local", "X[,Y[,Z]]", SOURCES, NULL, "the items of a group"},
    {"--shared", "BYTES", SOURCES, NULL, "the size of CUDA's extern __shared__ array"},
    {"--image", "NAME=WORD,...", JOBS, NULL,
     "an image's type, such as uchar4,unorm, and its sampling"},
    {"--expect", "NAME=FILE", JOBS, NULL, "what a buffer must hold afterwards"},
    {"--tolerance", "RATIO", JOBS, NULL,
     "how far an answer may be off (1e-4 for a float, 0 for an int)"},
    {"--repetition", "KIND", JOBS, NULL,
     "one-shot restores the inputs for each pass; evolving and repeatable do not"},
    {"--flops", "N", JOBS, NULL, "the operations of a pass, to show TFLOP/s"},
    {"--bytes", "N", JOBS, NULL, "the bytes that a pass moves, to show GB/s"},
};

const size_t kr_option_count = KR_COUNT(kr_options);
_Static_assert(KR_COUNT(kr_options) <= KR_MOST_OPTIONS, "given_options has a bit for each row");
