#include "cluster/mpi.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "support/processes.h"

enum {
    LONGEST_SECONDS = 240,
    LEAVING_TRIES = 1000,
    LEAVING_MICROSECONDS = 10000
};

/* As variables, which other launchers ignore. Those of PRTE are for Open MPI 5. */
static const char *const settings[][2] = {
    {"OMPI_ALLOW_RUN_AS_ROOT", "1"},
    {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
    {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
    {"PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"},
    {"OMPI_MCA_hwloc_base_binding_policy", "none"},
    {"PRTE_MCA_hwloc_default_binding_policy", "none"},
    {"OMPI_MCA_mpi_yield_when_idle", "1"},
    {"OMPI_MCA_pml", "ob1"},
    {"OMPI_MCA_btl", "self,vader"},
    {"OMPI_MCA_orte_execute_quiet", "1"},
    {"OMPI_MCA_odls_base_sigkill_timeout", "0"}, /* or each failing job takes two seconds more */
    {"HWLOC_COMPONENTS", "-opencl,-gl"},         /* or the launcher loads the drivers */
};

static const char *or_nothing(const char *text)
{
    return text ? text : "";
}

pid_t kr_test_start_nodes(const kr_test_node *nodes, const char *format, ...)
{
    char arguments[2048];
    va_list values;
    va_start(values, format);
    vsnprintf(arguments, sizeof arguments, format, values);
    va_end(values);
    for (size_t i = 0; i < KR_COUNT(settings); i++) {
        setenv(settings[i][0], settings[i][1], 0);
    }
    /* Launchers that share a folder may remove it under each other. */
    setenv("OMPI_MCA_orte_tmpdir_base", kr_test_path("launcher"), 1);
    kr_text line = {0};
    for (const kr_test_node *node = nodes; node->ranks > 0; node++) {
        kr_text_format(&line, "%s -n %d env KERNELRACE_HOST_NAME='%s' %s %s %s %s",
                       node > nodes ? " :" : "", node->ranks, or_nothing(node->name),
                       or_nothing(node->before), node->program ? node->program : KERNELRACE_MPI,
                       arguments, or_nothing(node->after));
    }
    pid_t pid = kr_test_start("timeout --foreground --kill-after 10 %d " MPIEXEC "%s </dev/null",
                              LONGEST_SECONDS, kr_text_string(&line));
    kr_text_free(&line);
    return pid;
}

kr_outcome kr_test_finish_job(pid_t pid)
{
    siginfo_t end;
    assert_int_equal(waitid(P_PID, (id_t)pid, &end, WEXITED | WNOWAIT), 0);
    for (int i = 0; i < LEAVING_TRIES && kr_test_children_of(getpid()).count > 0; i++) {
        usleep(LEAVING_MICROSECONDS);
    }
    return kr_test_finish(pid);
}

size_t kr_test_count_of(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++) {
        count++;
    }
    return count;
}
