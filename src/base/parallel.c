#include "base/parallel.h"

#include <pthread.h>
#include <string.h>

#include "base/binding.h"
#include "base/plain_locale.h"

enum {
    LEAST_PART = 1 << 20
};

typedef struct {
    void (*work)(void *shared, kr_part part);
    void *shared;
    kr_part part;
    pthread_t thread;
    bool started;
} task;

static void *carry_out(void *argument)
{
    const task *own = argument;
    kr_use_plain_locale();
    own->work(own->shared, own->part);
    return NULL;
}

void kr_parallel_weighted(uint64_t count, uint64_t cost, void (*work)(void *shared, kr_part part),
                          void *shared)
{
    const cpu_set_t cores = kr_usable_processors();
    size_t core_count = (size_t)CPU_COUNT(&cores);
    uint64_t worthwhile = kr_min(count, kr_size_multiply(count, cost) / LEAST_PART);
    size_t part_count = kr_max(1, kr_min(kr_min(core_count, KR_MAX_PARTS), worthwhile));
    uint64_t length = kr_divide_up(count, part_count);
    task tasks[KR_MAX_PARTS];
    for (size_t i = 0; i < part_count; i++) {
        tasks[i] = (task){.work = work,
                          .shared = shared,
                          .part = {i, kr_min(i * length, count), kr_min((i + 1) * length, count)}};
        tasks[i].started =
            i + 1 < part_count && pthread_create(&tasks[i].thread, NULL, carry_out, &tasks[i]) == 0;
        if (!tasks[i].started) {
            carry_out(&tasks[i]);
        }
    }
    for (size_t i = 0; i < part_count; i++) {
        if (tasks[i].started) {
            pthread_join(tasks[i].thread, NULL);
        }
    }
}

void kr_parallel(uint64_t count, void (*work)(void *shared, kr_part part), void *shared)
{
    kr_parallel_weighted(count, 1, work, shared);
}

typedef struct {
    char *bytes;
    int value;
} setting;

static void set_part(void *shared, kr_part part)
{
    const setting *wanted = shared;
    memset(wanted->bytes + part.start, wanted->value, part.end - part.start);
}

void kr_parallel_set(void *bytes, int value, size_t size_bytes)
{
    kr_parallel(size_bytes, set_part, &(setting){bytes, value});
}
