#include "backend/irq.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/binding.h"
#include "base/system_files.h"

enum {
    MOST_IRQS = 64
};

/* The file has a count for each processor, with commas between. */
static uint64_t times_raised(unsigned long irq)
{
    FILE *counts = fopen(kr_system_at("/sys/kernel/irq/%lu/per_cpu_count", irq).text, "re");
    if (!counts) {
        return 0;
    }
    uint64_t sum = 0;
    char *count = NULL;
    for (size_t capacity = 0; getdelim(&count, &capacity, ',', counts) > 0;) {
        sum += strtoull(count, NULL, 10);
    }
    free(count);
    fclose(counts);
    return sum;
}

/* A card spreads several over the processors, and raises few of them. 0 is none. */
static unsigned long busiest_irq(const char *pci_address)
{
    kr_system_path names[MOST_IRQS];
    size_t count =
        kr_system_find(names, MOST_IRQS, "/sys/bus/pci/devices/%s/msi_irqs/*", pci_address);
    if (count == 0) {
        return (unsigned long)kr_system_number(
            kr_system_at("/sys/bus/pci/devices/%s/irq", pci_address).text);
    }
    unsigned long busiest = 0;
    uint64_t most = 0;
    for (size_t i = 0; i < count; i++) {
        unsigned long irq = strtoul(strrchr(names[i].text, '/') + 1, NULL, 10);
        uint64_t times = times_raised(irq);
        if (busiest == 0 || times > most) {
            busiest = irq;
            most = times;
        }
    }
    return busiest;
}

/* This is read afresh each time, since irqbalance moves it. */
cpu_set_t kr_irq_processors(const kr_identity *card)
{
    unsigned long irq = card->pci_address[0] ? busiest_irq(card->pci_address) : 0;
    if (irq == 0) {
        return (cpu_set_t){0};
    }
    return kr_processors_listed(kr_system_at("/proc/irq/%lu/effective_affinity_list", irq).text);
}

static cpu_set_t undisturbed_among(const cpu_set_t *usable, const kr_identity *card)
{
    cpu_set_t set = kr_irq_processors(card);
    CPU_AND(&set, &set, usable);
    CPU_XOR(&set, &set, usable);
    return set;
}

kr_irq_detour kr_irq_step_aside(const kr_identity *card)
{
    const cpu_set_t usable = kr_usable_processors();
    const cpu_set_t others = undisturbed_among(&usable, card);
    bool moves = CPU_COUNT(&others) > 0 && !CPU_EQUAL(&others, &usable) &&
                 sched_setaffinity(0, sizeof others, &others) == 0;
    return moves ? (kr_irq_detour){usable} : (kr_irq_detour){0};
}

void kr_irq_step_back(const kr_irq_detour *detour)
{
    if (CPU_COUNT(&detour->processors) > 0) {
        sched_setaffinity(0, sizeof detour->processors, &detour->processors);
    }
}

bool kr_irq_has_cornered(const kr_identity *card)
{
    const cpu_set_t usable = kr_usable_processors();
    const cpu_set_t others = undisturbed_among(&usable, card);
    return CPU_COUNT(&usable) == 1 && CPU_COUNT(&others) == 0;
}
