#include "base/host.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/binding.h"
#include "base/system_files.h"
#include "base/text.h"

enum {
    LINE_BYTES = 512,
    MOST_CACHES = 8
};

/* What follows `key` and any colon and blanks, on the first line of the file that starts with it.
 */
static bool read_field(const char *path, const char *key, char value[LINE_BYTES])
{
    FILE *file = fopen(path, "re");
    if (!file) {
        return false;
    }
    char line[LINE_BYTES];
    bool found = false;
    while (!found && fgets(line, sizeof line, file)) {
        found = kr_starts_with(line, key);
    }
    fclose(file);
    if (found) {
        const char *rest = line + strlen(key);
        rest += strspn(rest, " \t:");
        kr_format(value, LINE_BYTES, "%.*s", (int)strcspn(rest, "\n"), rest);
    }
    return found;
}

static uint64_t read_number(const char *path, const char *key)
{
    char value[LINE_BYTES];
    return read_field(path, key, value) ? strtoull(value, NULL, 10) : 0;
}

/* The tightest memory limit from our control group up, as a batch scheduler or container sets. */
static uint64_t group_limit_bytes(void)
{
    uint64_t legacy = read_number("/sys/fs/cgroup/memory/memory.limit_in_bytes", "");
    uint64_t tightest = legacy ? legacy : UINT64_MAX;
    char group[LINE_BYTES];
    if (!read_field("/proc/self/cgroup", "0::", group)) {
        return tightest;
    }
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        char path[PATH_MAX];
        kr_format(path, sizeof path, "/sys/fs/cgroup%s/memory.max", group);
        uint64_t limit = read_number(path, "");
        tightest = limit ? kr_min(tightest, limit) : tightest;
    }
    return tightest;
}

/* A chip may have many last-level caches. Each is counted at the first usable processor it serves,
 * which `seen` tells by the first processor in its list. */
static uint64_t last_cache_bytes(size_t processor, cpu_set_t *seen)
{
    for (int index = MOST_CACHES - 1; index >= 0; index--) {
        char folder[LINE_BYTES / 2];
        char path[LINE_BYTES];
        kr_format(folder, sizeof folder, "/sys/devices/system/cpu/cpu%zu/cache/index%d", processor,
                  index);
        kr_format(path, sizeof path, "%s/size", folder);
        uint64_t size_bytes = read_number(path, "") * KR_KIB;
        if (size_bytes > 0) {
            kr_format(path, sizeof path, "%s/shared_cpu_list", folder);
            size_t first = read_number(path, "");
            bool counted = CPU_ISSET(first, seen);
            CPU_SET(first, seen);
            return counted ? 0 : size_bytes;
        }
    }
    return 0;
}

/* A core is counted as a cache is. */
static void add_processor(kr_host *host, size_t processor, cpu_set_t *cores)
{
    const kr_system_path folder = kr_system_at("/sys/devices/system/cpu/cpu%zu", processor);
    char threads[KR_SYSTEM_TEXT_BYTES];
    if (kr_system_read(kr_system_within(&folder, "topology/thread_siblings_list").text, threads) ==
        0) {
        CPU_SET(strtoul(threads, NULL, 10), cores);
        host->cores = (uint32_t)CPU_COUNT(cores);
    }
    double kilohertz = kr_system_number(kr_system_within(&folder, "cpufreq/cpuinfo_max_freq").text);
    host->clock_hertz = fmax(host->clock_hertz, 1e3 * kilohertz);
}

static uint64_t physical_bytes(void)
{
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}

kr_host kr_host_describe(void)
{
    kr_host host = {.name = "unknown", .system = "unknown", .processor = "CPU"};
    struct utsname names;
    if (uname(&names) == 0) {
        const char *given = getenv("KERNELRACE_HOST_NAME");
        kr_format(host.name, sizeof host.name, "%s", given && *given ? given : names.nodename);
        kr_format(host.system, sizeof host.system, "%s %s %s", names.sysname, names.release,
                  names.machine);
    }
    char model[LINE_BYTES];
    if (read_field("/proc/cpuinfo", "model name", model)) {
        kr_format(host.processor, sizeof host.processor, "%s", model);
    }
    uint16_t usable[CPU_SETSIZE];
    cpu_set_t seen;
    cpu_set_t cores;
    CPU_ZERO(&seen);
    CPU_ZERO(&cores);
    host.processors = (uint32_t)kr_list_usable_processors(usable);
    for (size_t i = 0; i < host.processors; i++) {
        host.cache_bytes += last_cache_bytes(usable[i], &seen);
        add_processor(&host, usable[i], &cores);
    }
    host.memory_bytes = kr_min(physical_bytes(), group_limit_bytes());
    return host;
}

uint64_t kr_host_free_bytes(void)
{
    uint64_t available = read_number("/proc/meminfo", "MemAvailable") * KR_KIB;
    return kr_min(available ? available : physical_bytes(), group_limit_bytes());
}
