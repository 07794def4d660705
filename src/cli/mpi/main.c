/* kernelrace-mpi: a program of its own, so that kernelrace starts where there is no MPI. */
#include <string.h>

#include "base/digest.h"
#include "base/random.h"
#include "cli/console.h"
#include "cli/manual/manual.h"
#include "cli/mpi/commands.h"

static const kr_command_row commands[] = {
    {.name = "", .words = ""},
    {"survey", KR_COMMAND_SURVEY, kr_command_survey, "[WORK [NAME=VALUE]...]",
     "race every device of every node, and flag those unlike their peers"},
    {"scale", KR_COMMAND_SCALE, kr_command_scale, "nbody|cg [NAME=VALUE]...",
     "measure how one problem scales from one rank to all"},
};

static const kr_program program = {
    .name = "kernelrace-mpi",
    .summary = "check the nodes of a cluster, and measure scaling over them",
    .purpose = "kernelrace-mpi checks the nodes of a cluster, and measures how a problem scales "
               "over them.\nStart it with mpirun or srun.",
    .examples = "  mpirun -n 8 kernelrace-mpi survey --json cluster.json\n"
                "  mpirun -n 8 kernelrace-mpi scale cg --report scaling.html\n",
    .commands = commands,
    .command_count = KR_COUNT(commands),
};

/* Ranks that were told different things would wait for each other for ever. */
static kr_status require_same_words(const kr_team *team, const kr_words *words, kr_error *error)
{
    uint64_t digest = 0;
    for (size_t i = 0; i < words->count; i++) {
        digest = kr_mix(digest, kr_digest_bytes(words->items[i], strlen(words->items[i])));
    }
    return kr_team_require_same(team, digest, "its arguments are not those of rank 0", error);
}

static kr_status dispatch(kr_invocation *call, kr_exit *code, kr_error *error)
{
    const kr_team *world = kr_world();
    const kr_command_row *chosen;
    kr_text answer = {0};
    kr_status status = kr_command_choose(&program, call, &chosen, &answer, error);
    status = kr_team_agree(world, status, error);
    if (status == KR_OK) {
        status = require_same_words(world, &call->command, error);
    }
    if (status == KR_OK && chosen) {
        status = chosen->run(call, code, error);
    } else if (status == KR_OK && world->rank == 0) {
        status = kr_print(&answer, error);
    }
    kr_text_free(&answer);
    return kr_team_agree(world, status, error);
}

/* Launchers tell of each rank that ends with a code, so only the first does. */
int main(int argument_count, char **arguments)
{
    if (kr_program_serves_or_begins(argument_count, arguments, kr_workloads)) {
        return KR_EXIT_OK;
    }
    if (kr_is_manual_asked(argument_count, arguments)) { /* by a build, where MPI may not start */
        return (int)kr_print_manual(&program, argument_count, arguments, kr_workloads);
    }
    kr_scale_prepare_process(arguments);
    kr_world_start(&argument_count, &arguments);
    bool speaks = kr_world()->rank == 0;
    kr_invocation call = kr_invocation_of(&program, argument_count, arguments, kr_workloads);
    kr_exit code = KR_EXIT_OK;
    kr_error error;
    kr_status status = dispatch(&call, &code, &error);
    kr_arena_free(&call.arena);
    kr_warn_of_mishaps();
    if (status != KR_OK && speaks) {
        kr_complain(error.message);
        code = kr_exit_code_of_failure(status);
    }
    kr_world_end();
    kr_program_end();
    return speaks ? (int)code : KR_EXIT_OK;
}
