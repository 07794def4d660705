/* The CUDA back end's objects, shared by its files. */
#ifndef KR_BACKEND_CUDA_LANE_H
#define KR_BACKEND_CUDA_LANE_H

#include "backend/cuda/module.h"

typedef struct {
    CUdevice device;
    CUcontext context;
    CUstream stream;
    CUevent start;
    CUevent end;
    kr_nvrtc nvrtc;
    kr_math math;
    kr_cuda_module *modules;
} kr_cuda_lane;

typedef struct {
    kr_cuda_module *module;
    CUfunction function;
    uint32_t shared_bytes;
} kr_cuda_kernel;

typedef struct {
    int architecture; /* sm_61 is 61 */
    int driver;       /* 12.4 is 12040 */
} kr_cuda_versions;

/* describe.c */
kr_status kr_cuda_enumerate(const kr_visibility *visibility, kr_adapters *adapters,
                            kr_error *error);
kr_status kr_cuda_ask_versions(CUdevice device, kr_cuda_versions *versions, kr_error *error);

/* function.c */
kr_status kr_cuda_build(void *handle, const kr_build *order, void **kernel, kr_build_report *report,
                        kr_error *error);
void kr_cuda_free_kernel(void *handle, void *kernel);
kr_status kr_cuda_inspect(void *handle, const kr_build *order, void *kernel, kr_arena *arena,
                          kr_inspection *inspection, kr_error *error);

#endif
