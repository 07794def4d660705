/* What must hold of every workload, on devices that no test has. */
#include "workloads/trial.h"

#include "lang/lang.h"

enum {
    LEAST_STORAGE_BLOCKS = 16,
    LEAST_PUSH_BYTES = 128,
};

static const kr_envelope envelopes[] = {
    /* A small GPU, with the least of everything that desktop drivers offer. */
    {.compute_units = 3,
     .cache_unknown = true,
     .buffer_bytes = 128 * KR_MIB - 8 * KR_KIB,
     .memory_bytes = 384 * KR_MIB,
     .local_bytes = 32 * KR_KIB,
     .group_items = 256},
    /* The least groups and local memory that Vulkan allows. */
    {.cache_unknown = true,
     .buffer_bytes = 128 * KR_MIB - 8 * KR_KIB,
     .memory_bytes = 384 * KR_MIB,
     .local_bytes = 16 * KR_KIB,
     .group_items = 128},
    /* A large GPU with groups of 256. */
    {.compute_units = 104,
     .cache_bytes = 256 * KR_MIB,
     .buffer_bytes = 4 * KR_GIB - 8 * KR_KIB,
     .memory_bytes = 48 * KR_GIB,
     .local_bytes = 32 * KR_KIB,
     .group_items = 256},
};

static bool has_param(const kr_workload *workload, const char *name)
{
    const kr_param *param = workload->params;
    while (param->name && strcmp(param->name, name) != 0) {
        param++;
    }
    return param->name != NULL;
}

static void assert_within(const kr_workload *workload, const char *what, uint64_t amount,
                          uint64_t limit)
{
    if (amount > limit) {
        fail_msg("%s: %s takes %ju, and the limit is %ju", workload->name, what, (uintmax_t)amount,
                 (uintmax_t)limit);
    }
}

/* A plan in float must need no 64-bit type, since a device may have none. */
static void assert_kernels_fit(const kr_workload *workload, const kr_plan *plan,
                               const kr_envelope *envelope)
{
    const char *defines[KR_MAX_DEFINES];
    const kr_source source = kr_trial_source(workload, plan, defines);
    const kr_target target = {KR_LANGUAGE_VULKAN, .has_double = plan->is_double,
                              .has_int64 = plan->is_double, .max_buffers = LEAST_STORAGE_BLOCKS,
                              .max_scalar_bytes = LEAST_PUSH_BYTES};
    for (size_t i = 0; i < plan->kernel_count; i++) {
        const uint32_t *size = plan->kernels[i].local_size;
        const kr_entry entry = {plan->kernels[i].name, .local_size = {size[0], size[1], size[2]}};
        kr_arena arena = {0};
        kr_translation port;
        kr_error error;
        assert_ok(kr_translate(&source, &entry, &target, &arena, &port, &error), &error);
        assert_within(workload, "a group", size[0] * size[1] * size[2], envelope->group_items);
        assert_within(workload, "local memory", port.local_bytes, envelope->local_bytes);
        kr_arena_free(&arena);
    }
}

static void assert_default_fits(const kr_workload *workload, const char *line,
                                const kr_envelope *envelope)
{
    kr_trial *trial = kr_trial_plan(workload, line, envelope);
    const kr_plan *plan = &trial->plan;
    kr_error error;
    assert_ok(kr_plan_validate(plan, &error), &error);
    uint64_t total_bytes = 0;
    for (size_t i = 0; i < plan->buffer_count; i++) {
        assert_within(workload, plan->buffers[i].name, plan->buffers[i].size_bytes,
                      envelope->buffer_bytes);
        total_bytes += plan->buffers[i].size_bytes;
    }
    assert_within(workload, "the memory", total_bytes, envelope->memory_bytes);
    assert_kernels_fit(workload, plan, envelope);
    kr_trial_end(trial);
}

static void defaults_fit_a_modest_gpu(void **state)
{
    (void)state;
    for (const kr_workload *const *workload = kr_workloads; *workload; workload++) {
        for (size_t i = 0; i < KR_COUNT(envelopes); i++) {
            assert_default_fits(*workload, "", &envelopes[i]);
            if (has_param(*workload, "precision")) {
                assert_default_fits(*workload, "precision=double", &envelopes[i]);
            }
        }
    }
}

static void the_quick_lines_make_plans(void **state)
{
    (void)state;
    for (const kr_workload *const *workload = kr_workloads; *workload; workload++) {
        if ((*workload)->quick) {
            kr_trial_end(kr_trial_plan(*workload, (*workload)->quick, &kr_trial_cpu));
        }
    }
}

static void the_verify_cases_pass_on_the_host(void **state)
{
    (void)state;
    for (const kr_workload *const *workload = kr_workloads; *workload; workload++) {
        bool has_host_code = (*workload)->host_kernels->name != NULL;
        for (const char *const *line = (*workload)->verify; has_host_code && *line; line++) {
            kr_trial_assert_cases_right(*workload, *line);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defaults_fit_a_modest_gpu),
        cmocka_unit_test(the_quick_lines_make_plans),
        cmocka_unit_test(the_verify_cases_pass_on_the_host),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
