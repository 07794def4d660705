/* Facts, conditions and energy, from the simulated card to the table and the file. */
#include <stdlib.h>

#include "simulated/simulation.h"
#include "support/system_files.h"

#define METERED "card: watts 300"
#define RUN "run " KERNEL_JOB BOTH " --budget 0.5"

static void assert_energy(json_t *race, size_t lane, double pass_seconds)
{
    json_t *energy = kr_json_at(json_array_get(kr_json_at(race, "lanes"), lane), "energy");
    assert_string_equal(kr_json_text(energy, "counter"), "NVML");
    assert_near(kr_json_number(energy, "watts"), 300, 12);
    assert_near(kr_json_number(energy, "joules"), 300 * pass_seconds, 12 * pass_seconds);
    assert_near(kr_json_number(energy, "work_per_joule") * kr_json_number(energy, "joules"), 1,
                1e-9);
}

/* It has 16 units of compute capability 7.5 at 1,500 MHz, and 128 bits at 5,000 MHz. */
static void devices_shows_facts_and_what_is_unknown(void **state)
{
    (void)state;
    const char *words = kr_simulate(METERED, "devices").words;
    assert_contains(words, "CUDA cores 1,024");
    assert_contains(words, "clock 1,500 MHz");
    assert_contains(words, "float, in theory 3.07 TFLOP/s");
    assert_contains(words, "double, in theory 0.0960 TFLOP/s");
    assert_contains(words, "bandwidth, in theory 160 GB/s");
    assert_contains(words, "power limit 450 W kernel driver nvidia 999.1");
    assert_contains(words, "CUDA yes yes yes yes 64 GiB 48 KiB 1,024 OpenCL no yes no no 16 GiB");
    assert_contains(kr_simulate("", "devices").words, "power limit unknown kernel driver unknown");
}

static void a_card_with_a_watchdog_is_said_to_have_one(void **state)
{
    (void)state;
    assert_lacks(kr_simulate("", RUN).words, "watchdog");
    setenv("KR_STAND_IN_WATCHDOG", "1", 1);
    const char *words = kr_simulate("", RUN).words;
    unsetenv("KR_STAND_IN_WATCHDOG");
    assert_contains(words, "CUDA: the GPU has a watchdog");
}

static void each_lane_gets_its_own_energy(void **state)
{
    (void)state;
    kr_simulated run = kr_simulate(METERED "; runtime=opencl: time 2", RUN " --energy");
    assert_energy(run.race, 0, 1e-3);
    assert_energy(run.race, 1, 2e-3);
    assert_contains(run.words, "Energy CUDA OpenCL watts");
    assert_contains(run.words, "mJ a pass");
    assert_contains(run.words, "passes/J");
    assert_lacks(run.words, "as long as when it was timed");
}

/* A restore takes about as long as a pass, at the idle power. */
static void restoring_is_taken_off(void **state)
{
    (void)state;
    static const char job[] =
        "run tests/simulated/kernel.cu 'in=rand[1024]' 'out=zero[%d]' --global 1024 "
        "--api cuda --budget 0.5 --repetition one-shot --energy";
    kr_simulated run = kr_simulate(METERED, job, 250 * 1000);
    assert_near(kr_json_number(run.race, "lanes/0/energy/restoring_share"), 0.5, 0.03);
    assert_energy(run.race, 0, 1e-3);
    assert_contains(run.words, "restoring the inputs between passes is taken off");

    run = kr_simulate(METERED, job, 1000 * 1000);
    assert_contains(run.words, "No energy reading on device 0: restoring its inputs takes");
}

static void lanes_in_turn_and_tuned_are_metered(void **state)
{
    (void)state;
    kr_simulated run = kr_simulate(METERED "; card: MiB 8", RUN " --energy");
    assert_contains(run.words, "open one at a time");
    assert_energy(run.race, 0, 1e-3);
    assert_energy(run.race, 1, 1e-3);

    run = kr_simulate(METERED, "run " KERNEL_JOB " --api cuda --budget 0.5 --mode tuned --energy");
    assert_energy(run.race, 0, 1e-3);
}

static void a_missing_counter_is_said_so(void **state)
{
    (void)state;
    kr_simulated run = kr_simulate("", RUN " --energy");
    assert_contains(run.words, "No energy reading on device 0: NVML did not start");
    assert_contains(kr_json_text(run.race, "lanes/1/energy/reason"), "Driver Not Loaded");
    assert_true(json_is_null(kr_json_at(run.race, "lanes/1/energy/watts")));
    assert_int_equal(json_array_size(kr_json_at(run.race, "conditions")), 0);
}

static void only_a_doubtful_run_is_flagged(void **state)
{
    (void)state;
    const struct {
        const char *plants;
        const char *throttling;
        const char *disturbance;
    } cases[] = {
        {METERED "; card: reasons 3", "none", NULL}, /* idle, and set on purpose */
        {METERED "; card: reasons 4", "power cap", NULL},
        {METERED "; card: reasons 32", "heat", "the device was slowed by heat"},
    };
    for (size_t i = 0; i < KR_COUNT(cases); i++) {
        kr_simulated run = kr_simulate(cases[i].plants, RUN);
        json_t *seen = kr_json_at(run.race, "conditions/0");
        assert_near(kr_json_number(seen, "most_clock_mhz"), 1400, 0);
        assert_string_equal(kr_json_text(seen, "throttling"), cases[i].throttling);
        assert_contains(run.words, "Conditions of Simulated GPU: 1,400 MHz; throttling:");
        assert_contains(run.words, cases[i].throttling);
        assert_true(json_is_null(kr_json_at(run.race, "lanes/0/energy")));
        if (cases[i].disturbance) {
            assert_string_equal(kr_json_text(seen, "disturbance"), cases[i].disturbance);
            assert_contains(run.words, cases[i].disturbance);
        } else {
            assert_true(json_is_null(kr_json_at(seen, "disturbance")));
            assert_lacks(run.words, "Disturbed");
        }
    }
    kr_simulated run =
        kr_simulate(METERED "; card: shared", "run " KERNEL_JOB " --api cuda --budget 0.5");
    assert_near(kr_json_number(run.race, "conditions/0/other_processes"), 1, 0);
    assert_contains(run.words, "Disturbed: the figures of device 0 are in doubt: another process");
    run = kr_simulate(METERED "; card: lingers", "run " KERNEL_JOB " --api cuda --budget 0.5");
    assert_lacks(run.words, "Disturbed");
}

static void a_sensor_that_fails_costs_only_its_readings(void **state)
{
    (void)state;
    kr_simulated run = kr_simulate(METERED "; sensors: crash", RUN " --energy");
    assert_near(kr_json_number(run.race, "lanes/0/seconds"), 1e-3, 2e-5);
    assert_contains(run.words, "the conditions are not all known: while reading the sensors");
    assert_contains(kr_json_text(run.race, "lanes/0/energy/reason"), "signal 9");

    run = kr_simulate(METERED "; sensors: hang", RUN);
    assert_near(kr_json_number(run.race, "lanes/1/seconds"), 1e-3, 2e-5);
    assert_contains(run.words, "while reading the sensors: no answer within");
}

/* The card's second interrupt is the busy one. Only CUDA tells the card's address. */
static void timed_threads_keep_off_the_cards_interrupts(void **state)
{
    (void)state;
    static const char plant[] = "kernel=work: interrupts 3";
    assert_true(kr_json_number(kr_simulate(plant, RUN).race, "lanes/0/seconds") > 2e-3);

    kr_test_system_enter("root");
    kr_test_system_put("/sys/bus/pci/devices/0000:3b:00.0/msi_irqs/40", "msix\n");
    kr_test_system_put("/sys/bus/pci/devices/0000:3b:00.0/msi_irqs/41", "msix\n");
    kr_test_system_put("/sys/kernel/irq/40/per_cpu_count", "12,0,0,0\n");
    kr_test_system_put("/sys/kernel/irq/41/per_cpu_count", "7,0,0,900\n");
    kr_test_system_put("/proc/irq/40/effective_affinity_list", "0\n");
    kr_test_system_put("/proc/irq/41/effective_affinity_list", "3\n");
    kr_simulated run = kr_simulate(plant, RUN);
    unsetenv("KERNELRACE_SYSTEM_ROOT");
    assert_near(kr_json_number(run.race, "lanes/0/seconds"), 1e-3, 2e-5);
    assert_near(kr_json_number(run.race, "lanes/1/seconds"), 1e-3, 2e-5);
    assert_lacks(run.words, "interrupts");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(devices_shows_facts_and_what_is_unknown),
        cmocka_unit_test(a_card_with_a_watchdog_is_said_to_have_one),
        cmocka_unit_test(each_lane_gets_its_own_energy),
        cmocka_unit_test(restoring_is_taken_off),
        cmocka_unit_test(lanes_in_turn_and_tuned_are_metered),
        cmocka_unit_test(a_missing_counter_is_said_so),
        cmocka_unit_test(only_a_doubtful_run_is_flagged),
        cmocka_unit_test(a_sensor_that_fails_costs_only_its_readings),
        cmocka_unit_test(timed_threads_keep_off_the_cards_interrupts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
