#include "base/binding.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "base/system_files.h"
#include "base/text.h"

cpu_set_t kr_usable_processors(void)
{
    cpu_set_t usable;
    CPU_ZERO(&usable);
    sched_getaffinity(0, sizeof usable, &usable);
    return usable;
}

size_t kr_list_usable_processors(uint16_t numbers[CPU_SETSIZE])
{
    const cpu_set_t usable = kr_usable_processors();
    size_t count = 0;
    for (size_t i = 0; i < CPU_SETSIZE; i++) {
        if (CPU_ISSET(i, &usable)) {
            numbers[count++] = (uint16_t)i;
        }
    }
    return count;
}

void kr_keep_to_processors(const uint16_t *numbers, size_t count)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    for (size_t i = 0; i < count; i++) {
        CPU_SET(numbers[i], &set);
    }
    sched_setaffinity(0, sizeof set, &set);
}

/* Gives the length of the list, which may be more than a set holds. */
static uint32_t read_list(const char *path, cpu_set_t *listed)
{
    char list[KR_SYSTEM_TEXT_BYTES];
    kr_system_read(path, list);
    CPU_ZERO(listed);
    uint32_t count = 0;
    for (char *at = list; isdigit((unsigned char)*at); at += *at == ',') {
        unsigned long first = strtoul(at, &at, 10);
        unsigned long last = *at == '-' ? strtoul(at + 1, &at, 10) : first;
        count += (uint32_t)(last - first + 1);
        for (unsigned long i = first; i <= last && i < CPU_SETSIZE; i++) {
            CPU_SET(i, listed);
        }
    }
    return count;
}

cpu_set_t kr_processors_listed(const char *path)
{
    cpu_set_t listed;
    read_list(path, &listed);
    return listed;
}

uint32_t kr_online_processors(void)
{
    return read_list(kr_system_at("/sys/devices/system/cpu/online").text, &(cpu_set_t){0});
}

static double ration_of(double quota, double period)
{
    return quota > 0 && period > 0 ? quota / period : INFINITY;
}

/* The tightest from our group up. The file holds "QUOTA PERIOD", or "max PERIOD". */
static double unified_ration(void)
{
    char groups[KR_SYSTEM_TEXT_BYTES];
    kr_system_read(kr_system_at("/proc/self/cgroup").text, groups);
    char *group = strstr(groups, "0::");
    double tightest = INFINITY;
    for (char *end = group ? group + strcspn(group, "\n") : NULL; end; end = strrchr(group, '/')) {
        *end = '\0';
        char limit[KR_SYSTEM_TEXT_BYTES];
        char *period;
        kr_system_read(kr_system_at("/sys/fs/cgroup%s/cpu.max", group + strlen("0::")).text, limit);
        double quota = strtod(limit, &period);
        tightest = fmin(tightest, ration_of(quota, strtod(period, NULL)));
    }
    return tightest;
}

static double legacy_ration(void)
{
    const kr_system_path folder = kr_system_at("/sys/fs/cgroup/cpu");
    return ration_of(kr_system_number(kr_system_within(&folder, "cpu.cfs_quota_us").text),
                     kr_system_number(kr_system_within(&folder, "cpu.cfs_period_us").text));
}

uint32_t kr_granted_processors(const kr_host *host)
{
    return (uint32_t)fmin(host->processors, ceil(fmin(unified_ration(), legacy_ration())));
}
