/* --keep: each lane's code, in files named [raceN.]KERNEL.API.EXTENSION. */
#include <ctype.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/inquiry.h"
#include "base/file.h"

enum {
    MOST_NAME_BYTES = 100
};

kr_status kr_keep_prepare(const char *folder, kr_error *error)
{
    bool is_new = access(folder, F_OK) != 0;
    kr_text probe = {0};
    kr_text_format(&probe, "%s/kernel", folder);
    bool is_ready = kr_folder_make(folder, ACCESSPERMS, error) == KR_OK &&
                    kr_file_check_writable(probe.data, error) == KR_OK;
    kr_text_free(&probe);
    if (!is_ready && is_new) {
        rmdir(folder);
    }
    if (!is_ready) {
        kr_error_add_context(error, "--keep");
    }
    return is_ready ? KR_OK : KR_BAD_INPUT;
}

static const char *extension_of(kr_code_kind kind, kr_language language)
{
    return kind == KR_CODE_PTX              ? "ptx"
           : kind == KR_CODE_SPIRV          ? "spv"
           : language == KR_LANGUAGE_CUDA   ? "cu"
           : language == KR_LANGUAGE_OPENCL ? "cl"
                                            : "comp";
}

/* A kernel's name may hold a namespace and a template's arguments. */
static void append_plainly(kr_text *path, const char *name)
{
    for (size_t i = 0; name[i] && i < MOST_NAME_BYTES; i++) {
        kr_text_repeat(path, isalnum((unsigned char)name[i]) ? name[i] : '_', 1);
    }
}

/* One kernel may be built several times, for groups of several sizes, and long names may be alike.
 * So those of a plan with several are numbered. */
static void name_file(const kr_race_result *race, size_t lane, size_t kernel, kr_text *path)
{
    const kr_lane_result *result = &race->lanes[lane];
    append_plainly(path, result->kernels[kernel].name);
    if (result->kernel_count > 1) {
        kr_text_format(path, "-%zu", kernel + 1);
    }
    kr_text_format(path, ".%s", kr_lane_file_label(race, lane).text);
}

/* A file that was kept may have been edited, and be the source of this very race. */
static kr_status keep_file(kr_inquiry *inquiry, const char *path, const kr_code *code,
                           kr_error *error)
{
    const kr_workload *workload = inquiry->problem->workload;
    for (size_t i = 0; i < workload->job_source_count; i++) {
        if (kr_file_same(path, workload->job_sources[i].path)) {
            kr_notes_add(&inquiry->race->notes,
                         "--keep left %s as it was, since it is a source of this race", path);
            return KR_OK;
        }
    }
    return kr_file_replace(path, code->bytes, code->size_bytes, error);
}

static kr_status keep_kernel(kr_inquiry *inquiry, const char *start, size_t lane, size_t kernel,
                             kr_error *error)
{
    const kr_race_result *race = inquiry->race;
    const kr_lane_result *result = &race->lanes[lane];
    kr_status status = KR_OK;
    for (kr_code_kind kind = 0; kind < KR_CODE_KINDS && status == KR_OK; kind++) {
        const kr_code *code = &result->kernels[kernel].inspection.codes[kind];
        kr_text path = {0};
        kr_text_append(&path, start);
        name_file(race, lane, kernel, &path);
        kr_text_format(&path, ".%s", extension_of(kind, result->lane.adapter->target.language));
        status = code->bytes ? keep_file(inquiry, path.data, code, error) : KR_OK;
        kr_text_free(&path);
    }
    return status;
}

kr_status kr_keep_code(kr_inquiry *inquiry, size_t number, kr_error *error)
{
    const kr_race_result *race = inquiry->race;
    const char *folder = inquiry->options->keep_folder;
    kr_text start = {0};
    kr_text_format(&start, number > 1 ? "%s/race%zu." : "%s/", folder, number);
    kr_status status = KR_OK;
    for (size_t lane = 0; lane < race->lane_count; lane++) {
        for (size_t k = 0; k < race->lanes[lane].kernel_count && status == KR_OK; k++) {
            status = keep_kernel(inquiry, start.data, lane, k, error);
        }
    }
    kr_text_free(&start);
    return status;
}
