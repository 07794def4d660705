#include "cluster/scale/processors.h"

#include <stdlib.h>

#include "base/system_files.h"

/* A core goes by the first of its threads. */
static size_t core_of(size_t processor)
{
    char threads[KR_SYSTEM_TEXT_BYTES];
    const kr_system_path path =
        kr_system_at("/sys/devices/system/cpu/cpu%zu/topology/thread_siblings_list", processor);
    return kr_system_read(path.text, threads) == 0 ? strtoul(threads, NULL, 10) % CPU_SETSIZE
                                                   : processor;
}

static void add(kr_processors *list, size_t number, bool starts_core)
{
    list->cores[list->count] = (uint16_t)(kr_processors_core_count(list) - !starts_core);
    list->numbers[list->count++] = (uint16_t)number;
}

kr_processors kr_processors_in(const cpu_set_t *set)
{
    size_t cores[CPU_SETSIZE];
    for (size_t i = 0; i < CPU_SETSIZE; i++) {
        cores[i] = CPU_ISSET(i, set) ? core_of(i) : SIZE_MAX;
    }
    kr_processors list = {0};
    for (size_t core = 0; core < CPU_SETSIZE; core++) {
        size_t before = list.count;
        for (size_t i = 0; i < CPU_SETSIZE; i++) {
            if (cores[i] == core) {
                add(&list, i, list.count == before);
            }
        }
    }
    return list;
}

size_t kr_processors_core_count(const kr_processors *processors)
{
    return processors->count > 0 ? processors->cores[processors->count - 1] + 1U : 0;
}

kr_processors kr_processors_part(const kr_processors *whole, size_t sharer, size_t sharers)
{
    size_t core_count = kr_processors_core_count(whole);
    bool by_core = core_count >= sharers;
    size_t units = kr_max(1, by_core ? core_count : whole->count);
    size_t each = kr_max(1, units / kr_max(1, sharers));
    kr_processors part = {0};
    for (size_t i = 0; i < whole->count; i++) {
        if ((by_core ? whole->cores[i] : i) / each == sharer % units) {
            add(&part, whole->numbers[i],
                part.count == 0 || whole->cores[i] != whole->cores[i - 1]);
        }
    }
    return part;
}
