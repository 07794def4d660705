/* The sensors that are the kernel's files, under made-up roots. */
#include <sched.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backend/irq.h"
#include "backend/sensors/sensors.h"
#include "base/binding.h"
#include "base/host.h"
#include "base/processes.h"
#include "base/system_files.h"
#include "base/text.h"
#include "support/system_files.h"

#define CARD "/sys/bus/pci/devices/0000:03:00.0/"
#define ZONE "/sys/class/powercap/intel-rapl:"

enum {
    NOBODY = 65534
};

static const kr_subject gpu = {.kind = KR_DEVICE_GPU, .identity.pci_address = "0000:03:00.0"};
static const kr_subject cpu = {.kind = KR_DEVICE_CPU};

typedef struct {
    kr_facts facts;
    kr_glimpse seen;
    kr_counter counter;
    kr_status status;
    kr_error error;
} told;

static told ask(const kr_subject *subject)
{
    told all = {0};
    const kr_sensors *sensors = kr_sensors_of(subject);
    sensors->describe(subject, &all.facts);
    sensors->glimpse(subject, &all.seen);
    all.status = sensors->read_counter(subject, &all.counter, &all.error);
    return all;
}

static void an_amd_card_tells_its_power(void **state)
{
    (void)state;
    kr_test_system_enter("amd");
    kr_test_system_put(CARD "pp_dpm_sclk", "S: 19Mhz\n0: 500Mhz *\n1: 2475Mhz\n");
    kr_test_system_put(CARD "pp_dpm_mclk", "0: 96Mhz\n1: 1000Mhz *\n");
    kr_test_system_put(CARD "mem_info_vram_total", "17163091968\n");
    kr_test_system_put(CARD "hwmon/hwmon3/power1_cap", "255000000\n");
    kr_test_system_put(CARD "hwmon/hwmon3/power1_average", "212000000\n");
    kr_test_system_put(CARD "hwmon/hwmon3/freq1_input", "2300000000\n");
    kr_test_system_put(CARD "hwmon/hwmon3/temp1_input", "64000\n");
    assert_int_equal(symlink("../../bus/pci/drivers/amdgpu", kr_system_at(CARD "driver").text), 0);
    told all = ask(&gpu);
    assert_string_equal(all.facts.kernel_driver, "amdgpu");
    assert_int_equal(all.facts.memory_bytes, 17163091968);
    assert_near(all.facts.clock_hertz, 2475e6, 1);
    assert_near(all.facts.memory_clock_hertz, 1000e6, 1);
    assert_near(all.facts.power_limit_watts, 255, 1e-6);
    assert_near(all.facts.peak_bytes_per_second, 0, 0);
    assert_near(all.seen.clock_hertz, 2300e6, 1);
    assert_near(all.seen.celsius, 64, 1e-6);
    assert_false(all.seen.tells_brakes || all.seen.holds_clock);
    assert_ok(all.status, &all.error);
    assert_int_equal(all.counter.dial_count, 0);
    assert_near(all.counter.watts, 212, 1e-6);
}

static void an_intel_card_counts_its_energy(void **state)
{
    (void)state;
    kr_test_system_enter("intel");
    kr_test_system_put(CARD "drm/card1/gt_RP0_freq_mhz", "2400\n");
    kr_test_system_put(CARD "drm/card1/gt/gt0/throttle_reason_pl1", "1\n");
    kr_test_system_put(CARD "drm/card1/gt/gt0/throttle_reason_thermal", "0\n");
    kr_test_system_put(CARD "hwmon/hwmon2/power1_max", "190000000\n");
    kr_test_system_put(CARD "hwmon/hwmon2/energy1_input", "5000250000\n");
    told all = ask(&gpu);
    assert_near(all.facts.clock_hertz, 2400e6, 1);
    assert_near(all.facts.power_limit_watts, 190, 1e-6);
    assert_true(all.seen.tells_brakes && all.seen.brakes[KR_BRAKE_POWER_CAP]);
    assert_false(all.seen.brakes[KR_BRAKE_HEAT]);
    assert_ok(all.status, &all.error);
    assert_int_equal(all.counter.dial_count, 1);
    assert_near(all.counter.joules[0], 5000.25, 1e-6);

    const kr_subject neighbour = {.identity.pci_address = "0000:04:00.0"};
    assert_contains(ask(&neighbour).error.message, "no energy or power file");
    assert_contains(ask(&(kr_subject){0}).error.message, "PCI address");
}

static void put_zone(const char *zone, const char *name, const char *microjoules)
{
    const char *const files[][2] = {{"name", name},
                                    {"energy_uj", microjoules},
                                    {"max_energy_range_uj", "262143328850\n"},
                                    {"constraint_0_power_limit_uw", "125000000\n"}};
    for (size_t i = 0; i < KR_COUNT(files); i++) {
        kr_system_path path;
        kr_format(path.text, sizeof path.text, ZONE "%s/%s", zone, files[i][0]);
        kr_test_system_put(path.text, files[i][1]);
    }
}

static void only_whole_packages_are_counted(void **state)
{
    (void)state;
    kr_test_system_enter("rapl");
    assert_contains(ask(&cpu).error.message, "no RAPL counter");
    put_zone("0", "package-0\n", "1000000\n");
    put_zone("0:0", "core\n", "700000\n");
    put_zone("1", "package-1\n", "2000000\n");
    put_zone("2", "psys\n", "9000000\n");
    kr_test_system_put("/sys/class/hwmon/hwmon0/name", "nvme\n");
    kr_test_system_put("/sys/class/hwmon/hwmon0/temp1_input", "80000\n");
    kr_test_system_put("/sys/class/hwmon/hwmon1/name", "k10temp\n");
    kr_test_system_put("/sys/class/hwmon/hwmon1/temp1_input", "55500\n");
    told all = ask(&cpu);
    assert_ok(all.status, &all.error);
    assert_int_equal(all.counter.dial_count, 2);
    assert_near(all.counter.joules[0], 1, 1e-9);
    assert_near(all.counter.joules[1], 2, 1e-9);
    assert_near(all.counter.wrap_joules[1], 262143.32885, 1e-6);
    assert_near(all.facts.power_limit_watts, 250, 1e-6);
    assert_near(all.seen.celsius, 55.5, 1e-6);
}

/* Root may read anything, so it looks as another user, who is let into the scratch folder. */
static void a_locked_counter_says_what_to_do(void **state)
{
    (void)state;
    kr_test_system_enter("locked");
    put_zone("0", "package-0\n", "1000000\n");
    assert_int_equal(chmod(kr_system_at(ZONE "0/energy_uj").text, 0), 0);
    assert_int_equal(chmod(kr_test_path(""), 0711), 0);
    uid_t user = geteuid();
    if (user == 0 && seteuid(NOBODY) != 0) {
        skip();
    }
    told all = ask(&cpu);
    assert_int_equal(seteuid(user), 0);
    assert_int_equal(all.status, KR_UNAVAILABLE);
    assert_contains(all.error.message, "sudo chmod a+r");
}

/* Every processor that we may use is made a thread of one core, and the others are fully busy. */
static void load_and_cores_are_of_our_own_processors(void **state)
{
    (void)state;
    kr_test_system_enter("host");
    assert_int_equal(kr_host_describe().cores, 0);
    cpu_set_t usable;
    assert_int_equal(sched_getaffinity(0, sizeof usable, &usable), 0);
    kr_text lines = {0};
    kr_text_append(&lines, "cpu  9999 0 0 0 0 0 0 0 0 0\n");
    for (size_t i = 0; i < CPU_SETSIZE; i++) {
        kr_text_format(&lines, "cpu%zu %s\n", i,
                       CPU_ISSET(i, &usable) ? "10 1 5 70 5 2 3 4 10 0" : "100 0 0 0 0 0 0 0 0 0");
        if (CPU_ISSET(i, &usable)) {
            kr_system_path path;
            kr_format(path.text, sizeof path.text,
                      "/sys/devices/system/cpu/cpu%zu/topology/thread_siblings_list", i);
            kr_test_system_put(path.text, "0-1023\n");
        }
    }
    kr_test_system_put("/proc/stat", lines.data);
    kr_text_free(&lines);
    kr_load load = kr_load_so_far();
    assert_near(load.busy_seconds / load.all_seconds, 0.25, 1e-9);
    assert_int_equal(kr_host_describe().cores, 1);
    assert_int_equal(kr_process_parent(getpid()), getppid());
}

static int processors_beside_irq(const kr_identity *card)
{
    const cpu_set_t before = kr_usable_processors();
    const kr_irq_detour detour = kr_irq_step_aside(card);
    const cpu_set_t aside = kr_usable_processors();
    kr_irq_step_back(&detour);
    const cpu_set_t after = kr_usable_processors();
    assert_true(CPU_EQUAL(&before, &after));
    return CPU_COUNT(&aside);
}

static void a_thread_leaves_an_interrupted_processor_only_for_another(void **state)
{
    (void)state;
    kr_test_system_enter("irq");
    uint16_t usable[CPU_SETSIZE];
    size_t count = kr_list_usable_processors(usable);
    assert_int_equal(processors_beside_irq(&gpu.identity), count);
    kr_test_system_put(CARD "irq", "16\n");
    kr_test_system_put("/proc/irq/16/effective_affinity_list", "0-1023\n");
    assert_int_equal(processors_beside_irq(&gpu.identity), count);
    char first[16];
    kr_format(first, sizeof first, "%u\n", usable[0]);
    kr_test_system_put("/proc/irq/16/effective_affinity_list", first);
    assert_int_equal(processors_beside_irq(&gpu.identity), kr_max(count - 1, 1));
    assert_int_equal(processors_beside_irq(&cpu.identity), count);

    assert_int_equal(kr_irq_has_cornered(&gpu.identity), count == 1);
    kr_keep_to_processors(usable, 1);
    bool is_cornered = kr_irq_has_cornered(&gpu.identity);
    bool is_cpu_cornered = kr_irq_has_cornered(&cpu.identity);
    kr_keep_to_processors(usable, count);
    assert_true(is_cornered && !is_cpu_cornered);
}

static void the_busiest_interrupt_is_found_on_a_large_host(void **state)
{
    (void)state;
    kr_test_system_enter("large");
    kr_text counts = {0};
    for (size_t i = 0; i < 768; i++) {
        kr_text_append(&counts, i == 600 ? "900," : i == 767 ? "0\n" : "0,");
    }
    kr_test_system_put(CARD "msi_irqs/40", "msix\n");
    kr_test_system_put(CARD "msi_irqs/41", "msix\n");
    kr_test_system_put("/sys/kernel/irq/40/per_cpu_count", "12,0\n");
    kr_test_system_put("/sys/kernel/irq/41/per_cpu_count", counts.data);
    kr_test_system_put("/proc/irq/41/effective_affinity_list", "600\n");
    kr_text_free(&counts);
    const cpu_set_t found = kr_irq_processors(&gpu.identity);
    assert_true(CPU_COUNT(&found) == 1 && CPU_ISSET(600, &found));
}

int main(void)
{
    umask(022);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_amd_card_tells_its_power),
        cmocka_unit_test(an_intel_card_counts_its_energy),
        cmocka_unit_test(only_whole_packages_are_counted),
        cmocka_unit_test(a_locked_counter_says_what_to_do),
        cmocka_unit_test(load_and_cores_are_of_our_own_processors),
        cmocka_unit_test(a_thread_leaves_an_interrupted_processor_only_for_another),
        cmocka_unit_test(the_busiest_interrupt_is_found_on_a_large_host),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
