/* The cache's key: a line for each thing that could change a search's outcome. */
#include <inttypes.h>
#include <sys/stat.h>

#include "backend/validation.h"
#include "base/digest.h"
#include "base/random.h"
#include "race/record.h"
#include "tune/parts.h"
#include "workloads/candidate.h"
#include "workloads/native.h"

enum {
    MOST_DIGESTS = 256 /* of candidates */
};

static uint64_t mix_text(uint64_t hash, const char *text)
{
    return kr_mix(hash, kr_digest_bytes(text, strlen(text)));
}

static uint64_t mix_sources(uint64_t hash, const kr_problem *problem, const kr_target *target)
{
    const kr_workload *workload = problem->workload;
    for (size_t i = 0; i < workload->job_source_count; i++) {
        kr_source source = workload->job_sources[i];
        source.cuda_architecture = problem->envelope.cuda_architecture;
        uint64_t digest = 0;
        kr_error ignored;
        kr_source_digest(&source, target, &digest, &ignored);
        hash = kr_mix(hash, digest);
    }
    return hash;
}

static uint64_t mix_candidate(uint64_t hash, kr_tuner *tuner, const kr_point *point,
                              const kr_target *target)
{
    kr_problem *candidate = NULL;
    kr_error ignored;
    if (kr_space_allows(&tuner->space, point) &&
        kr_candidate_make(tuner->problem, &tuner->space, point, &candidate, &ignored) == KR_OK) {
        hash = mix_sources(hash, candidate, target);
    }
    kr_candidate_free(candidate);
    return hash;
}

/* A macro's value may choose among branches or included files, so the default's text is not enough.
 * A small space is read whole, and a large one at points from a fixed sequence. */
static uint64_t digest_job(kr_tuner *tuner, const kr_target *target)
{
    uint64_t size = kr_space_size(&tuner->space);
    uint64_t hash = mix_sources(0, tuner->problem, target);
    kr_random random = {0};
    for (uint64_t i = 0; tuner->space.axis_count > 0 && i < kr_min(size, MOST_DIGESTS); i++) {
        uint64_t index = size <= MOST_DIGESTS ? i : kr_random_below(&random, size);
        kr_point point = kr_space_point(&tuner->space, index);
        hash = mix_candidate(hash, tuner, &point, target);
    }
    return hash;
}

static uint64_t digest_workload(const kr_workload *workload, const kr_target *target)
{
    const kr_native *native = kr_native_for(workload, target);
    uint64_t hash = mix_text(mix_text(0, workload->name), workload->source);
    return mix_text(hash, native ? native->text : "");
}

/* A workload's files may be too large to read twice, so their sizes and times stand for them. */
static uint64_t digest_files(const kr_problem *problem)
{
    const kr_workload *workload = problem->workload;
    uint64_t hash = workload->digest_files ? workload->digest_files(problem) : 0;
    for (size_t i = 0; workload->params[i].name; i++) {
        struct stat facts;
        if (problem->values[i].path && stat(problem->values[i].path, &facts) == 0) {
            hash = kr_mix(kr_mix(hash, (uint64_t)facts.st_size), (uint64_t)facts.st_mtim.tv_sec);
            hash = kr_mix(hash, (uint64_t)facts.st_mtim.tv_nsec);
        }
    }
    return hash;
}

static void describe_problem(const kr_tuner *tuner, kr_text *key, kr_arena *arena)
{
    const kr_settings params = kr_settings_of(tuner->problem, false, arena);
    kr_text_append(key, "problem: ");
    kr_settings_describe(&params, key);
    kr_text_format(key, "\ndefault: %s\noptions: %s\nbuffers:", tuner->shape,
                   tuner->tune->job_words ? tuner->tune->job_words : "");
    for (size_t i = 0; i < tuner->plan.buffer_count; i++) {
        kr_text_format(key, " %" PRIu64, tuner->plan.buffers[i].size_bytes);
    }
    kr_text_format(key, "\nfiles: %016" PRIx64 "\n", digest_files(tuner->problem));
}

static void describe_space(const kr_space *space, kr_text *key)
{
    for (const kr_axis *axis = space->axes; axis < space->axes + space->axis_count; axis++) {
        kr_text_format(key, "tune: %s", axis->name);
        for (size_t i = 0; i < axis->count; i++) {
            kr_text_format(key, " (%s)", axis->values[i]);
        }
        kr_text_append(key, "\n");
    }
    for (size_t i = 0; i < space->rule_count; i++) {
        kr_text_format(key, "where: %s\n", space->rule_texts[i]);
    }
}

const char *kr_tuning_key(kr_tuner *tuner, const kr_lane *lane, kr_manner usual, kr_arena *arena)
{
    const kr_workload *workload = tuner->problem->workload;
    const kr_target *target = &lane->adapter->target;
    kr_text key = {0};
    kr_text_format(&key, "version: " KR_VERSION "\ndevice: %s, %u units\napi: %s\ndriver: %s\n",
                   lane->device->name, lane->device->facts.compute_units, kr_apis[lane->api].name,
                   lane->adapter->driver);
    kr_text_format(&key, "source: %016" PRIx64 "\n",
                   workload->job_sources ? digest_job(tuner, target)
                                         : digest_workload(workload, target));
    kr_text_format(&key, "math: %s%s\nmanner: %s%s\n", kr_math_names[usual.math],
                   tuner->options->math_chosen ? " only" : "",
                   tuner->tune->keeps_manner ? "kept" : "free",
                   tuner->options->mode == KR_MODE_STOCK ? ", stock" : "");
    kr_text_append(&key, kr_validation_is_on() ? "validated\n" : "");
    describe_problem(tuner, &key, arena);
    describe_space(&tuner->space, &key);
    return kr_text_finish(&key, arena);
}
