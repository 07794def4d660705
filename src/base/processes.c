#include "base/processes.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/binding.h"
#include "base/system_files.h"
#include "base/text.h"

/* The columns of a processor's line in /proc/stat. Those after them are counted in the first two.
 */
enum {
    IDLE_COLUMN = 3,
    WAITING_COLUMN = 4,
    COLUMNS = 8
};

/* The kernel gives its own namespace of processes a fixed number. */
static const ino_t first_namespace = 0xEFFFFFFC;

pid_t kr_process_parent(pid_t process)
{
    char path[64];
    char line[KR_SYSTEM_TEXT_BYTES];
    kr_format(path, sizeof path, "/proc/%d/stat", process);
    kr_system_read(path, line);

    /* "PID (NAME) S PARENT", where the name may hold anything. */
    const char *rest = strrchr(line, ')');
    return rest && strlen(rest) > strlen(") S ") ? (pid_t)strtol(rest + strlen(") S "), NULL, 10)
                                                 : 0;
}

double kr_process_seconds(pid_t process)
{
    clockid_t clock;
    struct timespec spent;
    if (clock_getcpuclockid(process, &clock) != 0 || clock_gettime(clock, &spent) != 0) {
        return 0;
    }
    return (double)spent.tv_sec + (double)spent.tv_nsec / KR_GIGA;
}

/* "RUNNING QUEUED SLICES", in nanoseconds. */
double kr_thread_queued_seconds(void)
{
    char line[KR_SYSTEM_TEXT_BYTES];
    kr_system_read("/proc/thread-self/schedstat", line);
    const char *queued = strchr(line, ' ');
    return queued ? strtod(queued, NULL) / KR_GIGA : 0;
}

kr_residence kr_process_residence(void)
{
    kr_residence residence = {0};
    FILE *file = fopen("/proc/self/status", "re");
    if (!file) {
        return residence;
    }
    char line[KR_SYSTEM_TEXT_BYTES];
    while (fgets(line, sizeof line, file)) {
        if (kr_starts_with(line, "VmRSS:")) {
            residence.now_bytes = strtoull(line + strlen("VmRSS:"), NULL, 10) * KR_KIB;
        } else if (kr_starts_with(line, "VmHWM:")) {
            residence.peak_bytes = strtoull(line + strlen("VmHWM:"), NULL, 10) * KR_KIB;
        }
    }
    fclose(file);
    return residence;
}

bool kr_process_forget_peak(void)
{
    static const char reset_the_peak[] = "5";
    FILE *file = fopen("/proc/self/clear_refs", "we");
    if (!file) {
        return false;
    }
    bool is_written = fputs(reset_the_peak, file) >= 0;
    return fclose(file) == 0 && is_written;
}

bool kr_process_is_contained(void)
{
    struct stat space;
    return stat(kr_system_at("/proc/self/ns/pid").text, &space) != 0 ||
           space.st_ino != first_namespace;
}

kr_load kr_load_so_far(void)
{
    kr_load load = {0};
    const cpu_set_t usable = kr_usable_processors();
    FILE *file = fopen(kr_system_at("/proc/stat").text, "re");
    if (!file) {
        return load;
    }
    double tick_seconds = 1 / (double)sysconf(_SC_CLK_TCK);
    char line[KR_SYSTEM_TEXT_BYTES];
    while (fgets(line, sizeof line, file) && kr_starts_with(line, "cpu")) {
        char *at = line + strlen("cpu");
        size_t processor = isdigit((unsigned char)*at) ? strtoul(at, &at, 10) : CPU_SETSIZE;
        bool is_usable = processor < CPU_SETSIZE && CPU_ISSET(processor, &usable);
        for (size_t column = 0; is_usable && column < COLUMNS; column++) {
            double seconds = (double)strtoull(at, &at, 10) * tick_seconds;
            load.all_seconds += seconds;
            load.busy_seconds += column == IDLE_COLUMN || column == WAITING_COLUMN ? 0 : seconds;
        }
    }
    fclose(file);
    return load;
}
