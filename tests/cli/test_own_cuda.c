/* What only CUDA's own lane can run. With no such lane these are skipped. */
#include <string.h>

#include "cli/program.h"

/* `wanted` is the CSV that the buffer y must hold. */
static void assert_runs(const char *source, const char *words, const char *wanted,
                        const char *refusal)
{
    kr_outcome outcome =
        kr_test_command(KERNELRACE " verify %s:k %s --expect y=%s --json -",
                        kr_test_write("own.cu", source), words, kr_test_write("y.csv", wanted));
    if (outcome.code == 2) {
        fail_msg("%s", outcome.err);
    }
    json_t *lanes = kr_json_at(kr_json_parse(outcome.out), "races/0/lanes");
    if (kr_test_lane_counts(json_array_get(lanes, 1))) {
        assert_string_equal(kr_json_text(lanes, "1/status"), "unsupported");
        assert_contains(kr_json_text(lanes, "1/reason"), refusal);
    }
    if (strcmp(kr_json_text(lanes, "0/status"), "unavailable") == 0) {
        skip();
    }
    if (strcmp(kr_json_text(lanes, "0/status"), "ok") != 0) {
        fail_msg("%s", kr_json_text(lanes, "0/reason"));
    }
    assert_string_equal(kr_json_text(lanes, "0/checked"), "reference");
}

static void textures_are_read(void **state)
{
    (void)state;
    assert_runs("__global__ void k(cudaTextureObject_t row, cudaTextureObject_t sheet,\n"
                "                  cudaTextureObject_t block, float *y) {\n"
                "  y[0] = tex1Dfetch<unsigned char>(row, 5);\n"
                "  y[1] = tex2D<float2>(sheet, 1.0f, 1.5f).y;\n"
                "  y[2] = tex3D<int>(block, 1, 2, 9); }",
                "'row=iota[8]' 'sheet=iota[2][3]' 'block=iota[2][3][4]' 'y=zero[3]' "
                "--image sheet=linear --groups 1 --local 1",
                "5\n3.5\n21\n", "own.cu:1:19: cannot translate a texture");
}

static void a_surface_is_written(void **state)
{
    (void)state;
    assert_runs("__global__ void k(cudaSurfaceObject_t y) { surf2Dwrite(2.5f, y, 4, 1); }",
                "'y=zero[2][2]' --groups 1 --local 1", "0\n0\n0\n2.5\n", "surface");
}

static void a_kernel_launches_another(void **state)
{
    (void)state;
    assert_runs("__global__ void child(int *y) { y[threadIdx.x] = 7 + threadIdx.x; }\n"
                "__global__ void k(int *y) { child<<<1, 2>>>(y); }",
                "'y=zero[2]' --groups 1 --local 1", "7\n8\n", "own.cu:2:");
}

static void inline_ptx_has_much_shared_memory(void **state)
{
    (void)state;
    assert_runs("__global__ void k(int *y) { extern __shared__ int s[]; int lane;\n"
                "  asm(\"mov.u32 %0, %%laneid;\" : \"=r\"(lane));\n"
                "  s[14000 + lane] = 3 + lane; __syncthreads(); y[lane] = s[14001 - lane]; }",
                "'y=zero[2]' --groups 1 --local 2 --shared 60Ki", "4\n3\n",
                "own.cu:2:3: cannot translate inline PTX");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(textures_are_read),
        cmocka_unit_test(a_surface_is_written),
        cmocka_unit_test(a_kernel_launches_another),
        cmocka_unit_test(inline_ptx_has_much_shared_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
