/* The commands of kernelrace. */
#include "cli/cli.h"

#include "cli/console.h"
#include "cli/manual/manual.h"
#include "workloads/domain.h"

static const kr_command_row commands[] = {
    {"", KR_COMMAND_SUITE, kr_command_suite, "",
     "the quick suite on every lane, ending in a verdict"},
    {"run", KR_COMMAND_RUN, kr_command_run, "WORK [NAME=VALUE]...",
     "race a workload, a domain, all, a FILE[:KERNEL] or a .job"},
    {"tune", KR_COMMAND_TUNE, kr_command_run, "WORK [NAME=VALUE]...",
     "find each lane's best shape, and race those"},
    {"explain", KR_COMMAND_EXPLAIN, kr_command_explain, "WORK [NAME=VALUE]...",
     "race, and find the cause of each gap by experiment"},
    {"split", KR_COMMAND_SPLIT, kr_command_split, "WORK [NAME=VALUE]...",
     "share nbody, gemm or mandelbrot among devices: is it worth it?"},
    {"advise", KR_COMMAND_ADVISE, kr_command_advise, "RESULTS...",
     "which API to adopt, and which card to buy"},
    {"report", KR_COMMAND_REPORT, kr_command_report, "RESULTS... [-o FILE]",
     "a page, tables or charts from results files"},
    {"compare", KR_COMMAND_COMPARE, kr_command_compare, "OLD NEW",
     "whether anything became slower"},
    {"devices", KR_COMMAND_DEVICES, kr_command_devices, "",
     "each device, its APIs, and what is missing"},
    {"list", KR_COMMAND_LIST, kr_command_list, "[WORKLOAD]...",
     "the workloads and their parameters"},
    {"verify", KR_COMMAND_VERIFY, kr_command_verify, "[WORK]...",
     "check workloads, or what run takes, with no timing"},
    {"translate", KR_COMMAND_TRANSLATE, kr_command_translate, "FILE[:KERNEL]",
     "port a CUDA or OpenCL kernel, or a workload's"},
};

static const kr_program program = {
    .name = "kernelrace",
    .summary = "race CUDA, OpenCL, OpenGL, Vulkan and OpenMP on the same work",
    .purpose = "kernelrace runs the same work on CUDA, OpenCL, OpenGL, Vulkan and OpenMP, checks "
               "the\nanswers and times them fairly.",
    .examples = "  kernelrace run nbody n=2048,4096,8192\n"
                "  kernelrace run saxpy.cu n=16Mi a=2.5 'x,y=rand[n]' --global n --local 256\n",
    .commands = commands,
    .command_count = KR_COUNT(commands),
};

kr_status kr_named_workloads(kr_invocation *call, const kr_workload *const **workloads,
                             kr_error *error)
{
    const kr_workload **named = NULL;
    size_t count = 0;
    for (size_t i = 0; i < call->words.count; i++) {
        const kr_workload *const *some;
        KR_TRY(
            kr_workloads_select(call->workloads, call->words.items[i], &call->arena, &some, error));
        for (; *some; some++) {
            named = kr_arena_grow(&call->arena, named, count, sizeof(const kr_workload *));
            named[count++] = *some;
        }
    }
    named = kr_arena_grow(&call->arena, named, count, sizeof(const kr_workload *));
    named[count] = NULL;
    *workloads = count > 0 ? named : call->workloads;
    return KR_OK;
}

static kr_status dispatch(kr_invocation *call, kr_exit *code, kr_error *error)
{
    const kr_command_row *chosen;
    kr_text answer = {0};
    KR_TRY(kr_command_choose(&program, call, &chosen, &answer, error));
    return chosen ? chosen->run(call, code, error) : kr_print(&answer, error);
}

int kr_cli_main(int argument_count, char **arguments, const kr_workload *const *workloads)
{
    if (kr_program_serves_or_begins(argument_count, arguments, workloads)) {
        return KR_EXIT_OK;
    }
    if (kr_is_manual_asked(argument_count, arguments)) {
        return (int)kr_print_manual(&program, argument_count, arguments, workloads);
    }
    kr_invocation call = kr_invocation_of(&program, argument_count, arguments, workloads);
    kr_exit code = KR_EXIT_OK;
    kr_error error;
    kr_status status = dispatch(&call, &code, &error);
    kr_arena_free(&call.arena);
    kr_warn_of_mishaps();
    if (status != KR_OK) {
        kr_complain(error.message);
        code = kr_exit_code_of_failure(status);
    }
    kr_program_end();
    return (int)code;
}
