#include "backend/cuda/nvrtc.h"
#include "support/testing.h"

static const kr_nvrtc_abilities nvrtc_13_0 = {13000, true, 6, {75, 80, 86, 89, 90, 120}};
static const kr_nvrtc_abilities nvrtc_12_8 = {12080, true, 7, {50, 61, 75, 80, 86, 89, 90}};
static const kr_nvrtc_abilities nvrtc_11_2 = {11020, true, 5, {50, 61, 75, 80, 86}};
static const kr_nvrtc_abilities nvrtc_11_0 = {11000, false, 4, {50, 61, 75, 80}};

static void assert_fit(kr_nvrtc_fit fit, kr_nvrtc_output output, int architecture)
{
    assert_int_equal(fit.output, output);
    assert_int_equal(fit.architecture, architecture);
}

static void a_gtx_1080_ti_needs_nvrtc_12_or_11(void **state)
{
    (void)state;
    assert_int_equal(kr_nvrtc_judge(&nvrtc_13_0, 61, 13000).output, KR_NVRTC_UNFIT);
    assert_fit(kr_nvrtc_judge(&nvrtc_12_8, 61, 13000), KR_NVRTC_CUBIN, 61);
    assert_fit(kr_nvrtc_judge(&nvrtc_11_2, 61, 13000), KR_NVRTC_CUBIN, 61);
    assert_fit(kr_nvrtc_judge(&nvrtc_11_0, 61, 13000), KR_NVRTC_PTX, 61);
}

static void a_toolkit_newer_than_the_driver_loads_only_as_a_cubin(void **state)
{
    (void)state;
    assert_fit(kr_nvrtc_judge(&nvrtc_12_8, 86, 12020), KR_NVRTC_CUBIN, 86);
    assert_int_equal(kr_nvrtc_judge(&nvrtc_13_0, 86, 12020).output, KR_NVRTC_UNFIT);
}

static void a_card_newer_than_the_toolkit_takes_the_nearest_code(void **state)
{
    (void)state;
    assert_fit(kr_nvrtc_judge(&nvrtc_11_2, 89, 12020), KR_NVRTC_CUBIN, 86);
    assert_fit(kr_nvrtc_judge(&nvrtc_11_2, 90, 12020), KR_NVRTC_PTX, 86);
}

static void no_cubin_crosses_between_a_tegra_and_another_card(void **state)
{
    (void)state;
    const kr_nvrtc_abilities nvrtc_11_5 = {11050, true, 4, {75, 80, 86, 87}};
    const kr_nvrtc_abilities with_thor = {12080, true, 4, {90, 100, 101, 120}};
    assert_fit(kr_nvrtc_judge(&nvrtc_11_5, 89, 12020), KR_NVRTC_CUBIN, 86);
    assert_fit(kr_nvrtc_judge(&with_thor, 103, 13000), KR_NVRTC_CUBIN, 100);
    assert_fit(kr_nvrtc_judge(&nvrtc_11_5, 87, 12020), KR_NVRTC_CUBIN, 87);
    assert_fit(kr_nvrtc_judge(&nvrtc_11_2, 87, 12020), KR_NVRTC_PTX, 86);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gtx_1080_ti_needs_nvrtc_12_or_11),
        cmocka_unit_test(a_toolkit_newer_than_the_driver_loads_only_as_a_cubin),
        cmocka_unit_test(a_card_newer_than_the_toolkit_takes_the_nearest_code),
        cmocka_unit_test(no_cubin_crosses_between_a_tegra_and_another_card),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
