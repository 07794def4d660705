#include "support/lanes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static kr_test_lane current;

static int hand_over_lane(void **state)
{
    *state = &current;
    return 0;
}

static int run_on(const kr_adapter *adapter, const struct CMUnitTest *tests, size_t count,
                  const kr_setup *setup)
{
    printf("== %s: %s (%s)\n", kr_apis[adapter->api].title, adapter->name, adapter->driver);
    fflush(stdout);
    kr_notes notes = {0};
    kr_error error;
    current.adapter = adapter;
    if (kr_context_open(adapter, setup, &current.context, &notes, &error) != KR_OK) {
        print_error("%s\n", error.message);
        return 1;
    }
    int failed =
        _cmocka_run_group_tests(kr_apis[adapter->api].name, tests, count, hand_over_lane, NULL);
    kr_context_close(current.context);
    if (kr_context_review(NULL, KR_OK, &error) != KR_OK) {
        print_error("%s\n", error.message);
        failed++;
    }
    return failed;
}

static bool is_chosen(const kr_adapter *adapter)
{
    const char *api = getenv("KERNELRACE_TEST_GPU_API");
    return !api || (adapter->kind != KR_DEVICE_CPU && strstr(api, kr_apis[adapter->api].name));
}

int kr_test_on_lanes(const struct CMUnitTest *tests, size_t count, const kr_setup *setup)
{
    static kr_adapters adapters;
    int failed = 0;
    for (size_t api = 0; api < kr_api_count; api++) {
        if (kr_apis[api].runs_host_code && !setup->host_kernels) {
            continue;
        }
        kr_error error = {"it has no driver for the CPU"};
        bool on_cpu = false;
        kr_api_enumerate(api, &(kr_visibility){0}, &adapters, &error);
        for (size_t i = 0; i < adapters.count; i++) {
            if (!adapters.items[i].problem[0] && is_chosen(&adapters.items[i])) {
                on_cpu |= adapters.items[i].kind == KR_DEVICE_CPU;
                failed += run_on(&adapters.items[i], tests, count, setup);
            }
        }
        if (!on_cpu && strcmp(kr_apis[api].name, "cuda") != 0 &&
            getenv("KERNELRACE_REQUIRE_LANES")) {
            print_error("%s is required: %s\n", kr_apis[api].title, error.message);
            failed++;
        }
    }
    return failed;
}

kr_buffer *kr_test_buffer(const kr_test_lane *lane, const void *data, size_t size_bytes)
{
    kr_buffer *buffer;
    kr_error error;
    assert_ok(kr_buffer_create(lane->context, size_bytes, &buffer, &error), &error);
    assert_ok(data ? kr_buffer_write(buffer, data, &error) : kr_buffer_poison(buffer, &error),
              &error);
    return buffer;
}

void kr_test_read(kr_buffer *buffer, void *data)
{
    kr_stray_write stray;
    kr_error error;
    assert_ok(kr_buffer_read(buffer, data, &error), &error);
    assert_ok(kr_buffer_check_guards(buffer, &stray, &error), &error);
    assert_false(stray.found);
}

void kr_test_run(const kr_test_lane *lane, const kr_command *commands, size_t count)
{
    kr_batch *batch;
    kr_error error;
    assert_ok(kr_batch_prepare(lane->context, commands, count, &batch, &error), &error);
    assert_ok(kr_batch_run(batch, count, NULL, &error), &error);
    kr_batch_free(batch);
}
