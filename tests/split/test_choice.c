/* Which lanes a split has, and which processors each keeps to. */
#include "split/relay.h"
#include "split/split.h"
#include "support/machines.h"
#include "support/system_files.h"

/* Gives the lanes as API@DEVICE, or the error. */
static const char *choose(kr_lane_choice choice, kr_status expected)
{
    static kr_error words;
    kr_machine machine = kr_test_workstation();
    kr_lanes lanes;
    assert_int_equal(kr_split_choose_lanes(&machine, &choice, &machine.arena, &lanes, &words),
                     expected);
    for (size_t i = 0; expected == KR_OK && i < lanes.count; i++) {
        kr_error_set(&words, "%s%s@%zu ", i > 0 ? words.message : "",
                     kr_apis[lanes.items[i].api].name, lanes.items[i].device->id);
    }
    kr_machine_free(&machine);
    return words.message;
}

static void each_device_gets_one_lane(void **state)
{
    (void)state;
    assert_string_equal(choose((kr_lane_choice){0}, KR_OK), "cuda@0 cuda@1 vulkan@2 openmp@3 ");
    assert_string_equal(choose((kr_lane_choice){.apis = {OPENCL}, .api_count = 1}, KR_OK),
                        "opencl@0 opencl@1 openmp@3 ");
    assert_string_equal(choose((kr_lane_choice){.apis = {OPENMP, OPENCL},
                                                .api_count = 2,
                                                .devices = {3, 1},
                                                .device_count = 2},
                               KR_OK),
                        "opencl@1 openmp@3 ");
    assert_string_equal(choose((kr_lane_choice){.devices = {0, 1}, .device_count = 2}, KR_OK),
                        "cuda@0 cuda@1 ");
}

static void named_lanes_may_share_a_device(void **state)
{
    (void)state;
    assert_string_equal(choose((kr_lane_choice){.apis = {CUDA, VULKAN},
                                                .api_count = 2,
                                                .devices = {0},
                                                .device_count = 1},
                               KR_OK),
                        "cuda@0 vulkan@0 ");
    assert_string_equal(choose((kr_lane_choice){.apis = {OPENCL, OPENMP},
                                                .api_count = 2,
                                                .devices = {3},
                                                .device_count = 1},
                               KR_OK),
                        "opencl@3 openmp@3 ");
}

static void too_few_lanes_are_refused(void **state)
{
    (void)state;
    assert_contains(choose((kr_lane_choice){.devices = {1}, .device_count = 1}, KR_UNSUPPORTED),
                    "nothing to split between");
    assert_contains(
        choose(
            (kr_lane_choice){.apis = {CUDA}, .api_count = 1, .devices = {2, 3}, .device_count = 2},
            KR_UNSUPPORTED),
        "CUDA reaches none of the chosen devices");
    assert_contains(choose((kr_lane_choice){.devices = {4}, .device_count = 1}, KR_BAD_INPUT),
                    "there is no device 4");
}

static void the_cpu_leaves_a_processor_to_the_gpus_worker(void **state)
{
    (void)state;
    kr_machine machine = kr_test_workstation();
    kr_lanes lanes;
    kr_error error;
    assert_ok(kr_split_choose_lanes(&machine, &(kr_lane_choice){0}, &machine.arena, &lanes, &error),
              &error);
    const kr_seat cpu = kr_seat_among(&lanes, kr_only(0) | kr_only(3), 3);
    const kr_seat gpu = kr_seat_among(&lanes, kr_only(0) | kr_only(3), 0);
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    assert_int_equal(gpu.threads, 1);
    assert_int_equal(cpu.threads, kr_min(kr_max(CPU_COUNT(&allowed) - 1, 1), kr_usual_threads()));
    for (size_t i = 0; i < cpu.threads && CPU_COUNT(&allowed) > 1; i++) {
        assert_int_not_equal(cpu.processors[i], gpu.processors[0]);
    }
    assert_int_equal(kr_seat_among(&lanes, kr_only(3), 3).threads, 0);
    assert_int_equal(kr_seat_among(&lanes, kr_only(0) | kr_only(1), 0).threads, 0);

    /* It is not the one that takes the card's interrupts. */
    kr_test_system_enter("root");
    kr_system_path irq;
    kr_format(irq.text, sizeof irq.text, "/sys/bus/pci/devices/%s/irq",
              lanes.items[0].device->identity.pci_address);
    kr_test_system_put(irq.text, "16\n");
    char taker[16];
    kr_format(taker, sizeof taker, "%u\n", gpu.processors[0]);
    kr_test_system_put("/proc/irq/16/effective_affinity_list", taker);
    const kr_seat moved = kr_seat_among(&lanes, kr_only(0) | kr_only(3), 0);
    const kr_seat team = kr_seat_among(&lanes, kr_only(0) | kr_only(3), 3);
    for (size_t i = 0; i < team.threads && CPU_COUNT(&allowed) > 1; i++) {
        assert_int_not_equal(moved.processors[0], gpu.processors[0]);
        assert_int_not_equal(moved.processors[0], team.processors[i]);
    }
    kr_machine_free(&machine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_device_gets_one_lane),
        cmocka_unit_test(named_lanes_may_share_a_device),
        cmocka_unit_test(too_few_lanes_are_refused),
        cmocka_unit_test(the_cpu_leaves_a_processor_to_the_gpus_worker),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
