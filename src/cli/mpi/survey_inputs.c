/* Nodes may have different files under one name, and would then race different work. */
#include <sys/stat.h>

#include "base/digest.h"
#include "base/random.h"
#include "cli/mpi/survey.h"

static uint64_t mix_text(uint64_t hash, const char *text)
{
    return kr_mix(hash, kr_digest_bytes(text, strlen(text)));
}

/* A workload's file may be huge, and counts by its size. */
static uint64_t mix_problem(uint64_t hash, const kr_problem *problem)
{
    const kr_workload *workload = problem->workload;
    for (size_t i = 0; workload->params[i].name; i++) {
        const kr_value *value = &problem->values[i];
        struct stat facts;
        hash = mix_text(kr_mix(hash, value->size), value->text ? value->text : "");
        if (value->path && stat(value->path, &facts) == 0) {
            hash = kr_mix(hash, (uint64_t)facts.st_size);
        }
    }
    for (size_t i = 0; i < workload->job_source_count; i++) {
        hash = mix_text(hash, workload->job_sources[i].text);
    }
    return kr_mix(hash, workload->digest_files ? workload->digest_files(problem) : 0);
}

kr_status kr_require_same_inputs(const kr_team *team, const kr_entrant *entry, kr_error *error)
{
    uint64_t own = 0;
    for (const kr_problems *list = entry->lists; list < entry->lists + entry->list_count; list++) {
        for (size_t i = 0; i < list->count; i++) {
            own = mix_problem(own, &list->items[i]);
        }
    }
    return kr_team_require_same(team, own, "the files that it read differ from those of rank 0",
                                error);
}
