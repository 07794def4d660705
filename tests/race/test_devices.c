/* Devices, lanes and limits, on machines that we do not have. */
#include "race/fit.h"
#include "support/machines.h"
#include "support/testing.h"

static void each_card_is_listed_once_with_its_apis(void **state)
{
    (void)state;
    kr_machine machine = kr_test_workstation();
    assert_int_equal(machine.device_count, 4);
    for (size_t card = 0; card < 2; card++) {
        assert_int_equal(machine.devices[card].adapter_count, 4);
        for (size_t api = CUDA; api <= VULKAN; api++) {
            assert_int_equal(machine.devices[card].adapters[api].api, api);
            assert_int_equal(machine.devices[card].adapters[api].identity.uuid[0], card + 1);
        }
    }
    assert_int_equal(machine.devices[0].facts.cache_bytes, 50 * KR_MIB);
    assert_string_equal(machine.devices[2].name, "Integrated");
    assert_string_equal(machine.devices[3].name, "Processor");
    assert_int_equal(machine.devices[3].adapter_count, 2);
    kr_machine_free(&machine);
}

static void an_address_joins_what_uuids_do_not(void **state)
{
    (void)state;
    const kr_adapter adapters[] = {
        kr_test_adapter(OPENCL, KR_DEVICE_GPU, "gfx1030", 0, 0x30),
        kr_test_adapter(OPENCL, KR_DEVICE_GPU, "nameless", 0, 0),
        kr_test_adapter(OPENCL, KR_DEVICE_GPU, "nameless", 0, 0),
        kr_test_adapter(OPENGL, KR_DEVICE_GPU, "radeonsi", 9, 0),
        kr_test_adapter(VULKAN, KR_DEVICE_GPU, "RADV", 9, 0x30),
        kr_test_adapter(VULKAN, KR_DEVICE_GPU, "AMDVLK", 8, 0x30),
    };
    kr_machine machine = {0};
    kr_machine_join(&machine, adapters, KR_COUNT(adapters));
    assert_int_equal(machine.device_count, 4);
    assert_int_equal(machine.devices[0].adapter_count, 4);
    assert_int_equal(machine.devices[1].adapter_count, 1);
    kr_machine_free(&machine);
}

static void twin_cards_with_one_uuid_stay_two(void **state)
{
    (void)state;
    const kr_adapter adapters[] = {
        kr_test_adapter(OPENGL, KR_DEVICE_GPU, "twin", 9, 0x30),
        kr_test_adapter(OPENGL, KR_DEVICE_GPU, "twin", 9, 0x40),
        kr_test_adapter(VULKAN, KR_DEVICE_GPU, "twin", 9, 0x40),
        kr_test_adapter(VULKAN, KR_DEVICE_GPU, "twin", 9, 0x30),
    };
    kr_machine machine = {0};
    kr_machine_join(&machine, adapters, KR_COUNT(adapters));
    assert_int_equal(machine.device_count, 3);
    assert_string_equal(machine.devices[1].adapters[1].identity.pci_address, "0000:40:00.0");
    kr_machine_free(&machine);
}

/* PoCL gives no UUID, Mesa's two software drivers share one, and llvmpipe stands in for cards. */
static void software_drivers_all_belong_to_the_cpu(void **state)
{
    (void)state;
    const kr_adapter adapters[] = {
        kr_test_adapter(OPENCL, KR_DEVICE_CPU, "PoCL", 0, 0),
        kr_test_adapter(OPENGL, KR_DEVICE_CPU, "llvmpipe", 7, 0x10),
        kr_test_adapter(OPENGL, KR_DEVICE_CPU, "llvmpipe", 7, 0),
        kr_test_adapter(VULKAN, KR_DEVICE_CPU, "lavapipe", 7, 0),
    };
    kr_machine machine = {0};
    kr_machine_join(&machine, adapters, KR_COUNT(adapters));
    assert_int_equal(machine.device_count, 1);
    assert_int_equal(machine.devices[0].adapter_count, 3);
    kr_machine_free(&machine);
}

static void cuda_visible_devices_hides_only_other_nvidia_cards(void **state)
{
    (void)state;
    const kr_identity ours = {.uuid = {1}};
    const kr_identity theirs = {.uuid = {2}};
    const kr_visibility visibility = {.restricted = true, .count = 1, .allowed = {ours}};
    assert_true(kr_visibility_allows(&visibility, KR_VENDOR_NVIDIA, &ours));
    assert_false(kr_visibility_allows(&visibility, KR_VENDOR_NVIDIA, &theirs));
    assert_false(kr_visibility_allows(&visibility, KR_VENDOR_NVIDIA, &(kr_identity){0}));
    assert_true(kr_visibility_allows(&visibility, 0x1002, &theirs));
}

static void lanes_are_the_first_gpus_and_openmp(void **state)
{
    (void)state;
    kr_machine machine = kr_test_workstation();
    kr_lanes lanes = kr_test_choose(&machine, NULL, SIZE_MAX);
    assert_int_equal(lanes.count, 5);
    for (size_t api = CUDA; api <= OPENMP; api++) {
        assert_int_equal(lanes.items[api].api, api);
        assert_int_equal(lanes.items[api].device->id, api == OPENMP ? 3 : 0);
    }
    lanes = kr_test_choose(&machine, (size_t[]){CUDA, CUDA, OPENMP, SIZE_MAX}, 1);
    assert_int_equal(lanes.count, 3);
    assert_int_equal(lanes.items[1].device->id, 1);
    assert_int_equal(lanes.items[2].device->id, 3);
    kr_machine_free(&machine);
}

static void an_api_that_misses_the_device_is_absent_with_advice(void **state)
{
    (void)state;
    kr_machine machine = kr_test_workstation();
    kr_lanes lanes = kr_test_choose(&machine, NULL, 2);
    assert_int_equal(lanes.count, 4);
    assert_null(lanes.items[OPENCL].device);
    assert_contains(lanes.items[OPENCL].absence, "intel-opencl-icd");
    assert_null(lanes.items[VULKAN].absence);

    kr_error error;
    assert_int_equal(kr_lanes_choose(&machine, &(kr_lane_choice){.devices = {4}, .device_count = 1},
                                     &machine.arena, &lanes, &error),
                     KR_BAD_INPUT);
    kr_machine_free(&machine);
}

/* AMD's OpenCL allows groups of 256 where its Vulkan allows 1,024. */
static void the_envelope_lies_inside_every_lanes_limits(void **state)
{
    (void)state;
    kr_machine machine = kr_test_workstation();
    machine.devices[0].adapters[OPENCL].limits.group_items = 256;
    machine.devices[0].adapters[OPENGL].limits.local_bytes = 32 * KR_KIB;
    machine.devices[0].adapters[VULKAN].limits.buffer_bytes = 128 * KR_MIB;
    kr_lanes lanes = kr_test_choose(&machine, NULL, SIZE_MAX);
    kr_envelope envelope = kr_envelope_of(&lanes, 64 * KR_GIB);
    assert_false(envelope.is_cpu);
    assert_int_equal(envelope.group_items, 256);
    assert_int_equal(envelope.local_bytes, 32 * KR_KIB);
    assert_int_equal(envelope.buffer_bytes, 128 * KR_MIB - 2 * KR_GUARD_BYTES);
    assert_int_equal(envelope.cache_bytes, 50 * KR_MIB);
    kr_machine_free(&machine);
}

static void an_integrated_gpu_of_unknown_size_counts_as_small(void **state)
{
    (void)state;
    kr_machine machine = kr_test_workstation();
    machine.devices[0].facts.compute_units = 0;
    kr_lanes lanes = kr_test_choose(&machine, NULL, SIZE_MAX);
    assert_int_equal(kr_envelope_of(&lanes, 64 * KR_GIB).compute_units, 0);
    machine.devices[0].kind = KR_DEVICE_INTEGRATED_GPU;
    assert_int_equal(kr_envelope_of(&lanes, 64 * KR_GIB).compute_units, 24);
    kr_machine_free(&machine);
}

static kr_plan buffers_of(size_t count, uint64_t size_bytes)
{
    kr_plan plan = {0};
    for (size_t i = 0; i < count; i++) {
        kr_plan_buffer_add(&plan, "a", size_bytes, KR_FILLED);
    }
    return plan;
}

static void assert_refused(const kr_lane *lane, kr_plan plan, uint64_t free_bytes,
                           const char *needed, const char *there)
{
    kr_layout layout = kr_layout_of(&plan, 100);
    kr_error error;
    assert_int_equal(kr_check_fit(lane, &plan, &layout, free_bytes, &error), KR_UNSUPPORTED);
    assert_contains(error.message, needed);
    assert_contains(error.message, there);
}

static void a_size_that_does_not_fit_names_both_byte_counts(void **state)
{
    (void)state;
    kr_machine machine = kr_test_workstation();
    const kr_lane lane = kr_test_choose(&machine, NULL, 0).items[CUDA];
    assert_refused(&lane, buffers_of(9, KR_GIB), 64 * KR_GIB, "9,663,750,144 bytes",
                   "8,589,934,592 bytes");
    assert_refused(&lane, buffers_of(1, 3 * KR_GIB), 64 * KR_GIB, "3,221,233,664 bytes",
                   "2,147,483,648 bytes");
    assert_refused(&lane, buffers_of(2, KR_GIB), KR_GIB, "2,147,487,744 bytes",
                   "1,073,741,824 bytes");
    assert_refused(&lane, buffers_of(2, UINT64_MAX / 2 + 9), KR_GIB, "16 EiB", "8 GiB");
    kr_machine_free(&machine);
}

static void what_a_library_and_the_check_need_is_counted(void **state)
{
    (void)state;
    kr_machine machine = kr_test_workstation();
    kr_lanes lanes = kr_test_choose(&machine, NULL, 0);
    kr_error error;
    assert_ok(kr_lanes_add_libraries(&lanes, KR_ROUTINE_CG, &error), &error);
    const kr_lane *own = &lanes.items[CUDA];
    const kr_lane *library = &lanes.items[lanes.count - 1];

    kr_plan plan = buffers_of(4, KR_GIB);
    plan.routine = (kr_routine){KR_ROUTINE_CG, .rows = 64 * KR_MIB}; /* ten vectors take 5 GiB */
    kr_layout layout = kr_layout_of(&plan, 100);
    assert_ok(kr_check_fit(own, &plan, &layout, 5 * KR_GIB, &error), &error);
    assert_refused(library, plan, 5 * KR_GIB, "9,697,", "8,589,934,592 bytes");
    plan.check_bytes = 2 * KR_GIB;
    assert_refused(own, plan, 5 * KR_GIB, "6,442,455,040 bytes", "5,368,709,120 bytes");

    plan = buffers_of(1, KR_GIB);
    plan.routine = (kr_routine){KR_ROUTINE_CG, .rows = 64 * KR_MIB};
    kr_lane_result results[] = {{.lane = *own}, {.lane = *own}};
    const kr_race_result race = {.lanes = results, .lane_count = KR_COUNT(results)};
    assert_null(kr_why_in_turn(&race, &plan, &layout, 64 * KR_GIB));
    results[1].lane = *library;
    assert_contains(kr_why_in_turn(&race, &plan, &layout, 64 * KR_GIB), "too little memory");
    kr_machine_free(&machine);
}

static void host_buffers_start_on_pages(void **state)
{
    (void)state;
    kr_plan plan = buffers_of(2, 12);
    kr_layout layout = kr_layout_of(&plan, 100);
    assert_int_equal(layout.inputs[0], 4096);
    assert_int_equal(layout.inputs[1], 8192);
}

static void lanes_that_cannot_share_a_card_go_in_turn(void **state)
{
    (void)state;
    kr_machine machine = kr_test_workstation();
    kr_lanes lanes = kr_test_choose(&machine, NULL, 0);
    kr_lane_result results[] = {
        {.lane = lanes.items[0]}, {.lane = lanes.items[1]}, {.lane = lanes.items[2]}};
    const kr_race_result race = {.lanes = results, .lane_count = KR_COUNT(results)};
    const kr_plan small = buffers_of(3, 512 * KR_MIB);
    const kr_plan large = buffers_of(2, KR_GIB);
    const kr_layout layout = kr_layout_of(&large, 100);
    assert_null(kr_why_in_turn(&race, &small, &layout, 64 * KR_GIB));
    assert_contains(kr_why_in_turn(&race, &large, &layout, 64 * KR_GIB), "too little memory");
    machine.devices[0].facts.exclusive = true;
    assert_contains(kr_why_in_turn(&race, &small, &layout, 64 * KR_GIB), "exclusive");
    kr_machine_free(&machine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_card_is_listed_once_with_its_apis),
        cmocka_unit_test(an_address_joins_what_uuids_do_not),
        cmocka_unit_test(twin_cards_with_one_uuid_stay_two),
        cmocka_unit_test(software_drivers_all_belong_to_the_cpu),
        cmocka_unit_test(cuda_visible_devices_hides_only_other_nvidia_cards),
        cmocka_unit_test(lanes_are_the_first_gpus_and_openmp),
        cmocka_unit_test(an_api_that_misses_the_device_is_absent_with_advice),
        cmocka_unit_test(the_envelope_lies_inside_every_lanes_limits),
        cmocka_unit_test(an_integrated_gpu_of_unknown_size_counts_as_small),
        cmocka_unit_test(a_size_that_does_not_fit_names_both_byte_counts),
        cmocka_unit_test(what_a_library_and_the_check_need_is_counted),
        cmocka_unit_test(host_buffers_start_on_pages),
        cmocka_unit_test(lanes_that_cannot_share_a_card_go_in_turn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
