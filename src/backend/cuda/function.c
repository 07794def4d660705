/* A kernel as a function of a module, and what the driver tells of it. */
#include <stdlib.h>

#include "backend/cuda/lane.h"
#include "base/number.h"

/* Past 48 KiB a kernel must ask for its shared memory. */
static kr_status allow_shared(const kr_cuda_lane *lane, const kr_cuda_kernel *kernel,
                              const char *name, kr_error *error)
{
    int fixed_bytes;
    KR_TRY(KR_CUDA(error, cuFuncGetAttribute, &fixed_bytes, KR_CU_FUNC_SHARED_SIZE_BYTES,
                   kernel->function));
    uint64_t wanted_bytes = (uint64_t)fixed_bytes + kernel->shared_bytes;
    uint32_t usual_bytes;
    uint32_t offered_bytes;
    KR_TRY(kr_cuda_ask(lane->device, KR_CU_MAX_SHARED_MEMORY_PER_BLOCK, &usual_bytes, error));
    if (wanted_bytes <= usual_bytes) {
        return KR_OK;
    }
    KR_TRY(
        kr_cuda_ask(lane->device, KR_CU_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, &offered_bytes, error));
    uint64_t most_bytes = kr_max(usual_bytes, offered_bytes);
    if (wanted_bytes > most_bytes) {
        return KR_FAIL(error, KR_UNSUPPORTED, "%s needs %s of shared memory, and there are %s",
                       name, kr_label_exact_bytes(wanted_bytes).text,
                       kr_label_exact_bytes(most_bytes).text);
    }
    return KR_CUDA(error, cuFuncSetAttribute, kernel->function,
                   KR_CU_FUNC_MAX_DYNAMIC_SHARED_SIZE_BYTES, (int)most_bytes - fixed_bytes);
}

/* Its registers or its __launch_bounds__ may allow a kernel smaller groups than the device does. */
static kr_status check_group(const kr_cuda_kernel *kernel, const kr_entry *entry, kr_error *error)
{
    int most_items;
    KR_TRY(KR_CUDA(error, cuFuncGetAttribute, &most_items, KR_CU_FUNC_MAX_THREADS_PER_BLOCK,
                   kernel->function));
    uint32_t items = entry->local_size[0] * entry->local_size[1] * entry->local_size[2];
    if (items > (uint32_t)most_items) {
        return KR_FAIL(error, KR_UNSUPPORTED,
                       "as it was built here, %s takes groups of at most %d items, not %u",
                       entry->name, most_items, items);
    }
    return KR_OK;
}

static const char *symbol_of(const kr_cuda_kernel *kernel, const kr_build *order)
{
    if (order->loan) {
        return order->loan->entry;
    }
    const char *symbol = kr_cuda_module_symbol(kernel->module, order->translation->entry);
    return symbol ? symbol : order->translation->entry;
}

kr_status kr_cuda_build(void *handle, const kr_build *order, void **kernel, kr_build_report *report,
                        kr_error *error)
{
    kr_cuda_lane *lane = handle;
    kr_cuda_kernel *built = *kernel = kr_allocate(1, sizeof *built);
    lane->nvrtc.may_cache = order->is_timed;
    KR_TRY(kr_cuda_module_hold(&lane->modules, &lane->nvrtc, order, lane->math, &built->module,
                               error));
    const char *symbol = symbol_of(built, order);
    built->shared_bytes =
        order->translation->is_port || order->loan ? 0 : order->entry->shared_bytes;
    if (!order->is_timed) {
        kr_ptx_collect(built->module->built.ptx, symbol, &report->instructions);
    }
    KR_TRY(KR_CUDA(error, cuModuleGetFunction, &built->function, built->module->handle, symbol));
    KR_TRY(allow_shared(lane, built, order->entry->name, error));
    return check_group(built, order->entry, error);
}

void kr_cuda_free_kernel(void *handle, void *kernel)
{
    kr_cuda_kernel *built = kernel;
    kr_cuda_module_release(&((kr_cuda_lane *)handle)->modules, built->module);
    free(built);
}

static int64_t ask(const kr_cuda_kernel *kernel, unsigned name)
{
    int value;
    return KR_CUDA_CALL(cuFuncGetAttribute, &value, name, kernel->function) == 0 ? value
                                                                                 : KR_UNTOLD;
}

static double occupancy_of(const kr_cuda_lane *lane, const kr_cuda_kernel *kernel,
                           const kr_entry *entry)
{
    uint32_t items = entry->local_size[0] * entry->local_size[1] * entry->local_size[2];
    uint32_t most_items = kr_cuda_attribute(lane->device, KR_CU_MAX_THREADS_PER_MULTIPROCESSOR);
    int groups;
    if (most_items == 0 || !kr_cuda.cuOccupancyMaxActiveBlocksPerMultiprocessor ||
        KR_CUDA_CALL(cuOccupancyMaxActiveBlocksPerMultiprocessor, &groups, kernel->function,
                     (int)items, kernel->shared_bytes) != 0) {
        return KR_UNTOLD;
    }
    return (double)groups * items / most_items;
}

kr_status kr_cuda_inspect(void *handle, const kr_build *order, void *kernel, kr_arena *arena,
                          kr_inspection *inspection, kr_error *error)
{
    (void)error;
    const kr_cuda_lane *lane = handle;
    const kr_cuda_kernel *built = kernel;
    kr_kernel_facts *facts = &inspection->facts;
    facts->registers = ask(built, KR_CU_FUNC_NUM_REGS);
    facts->spill_bytes = ask(built, KR_CU_FUNC_LOCAL_SIZE_BYTES);
    facts->shared_bytes = ask(built, KR_CU_FUNC_SHARED_SIZE_BYTES);
    facts->shared_bytes += facts->shared_bytes == KR_UNTOLD ? 0 : built->shared_bytes;
    facts->occupancy = occupancy_of(lane, built, order->entry);
    if (!order->loan) {
        inspection->codes[KR_CODE_SOURCE] =
            kr_code_of(kr_nvrtc_whole_text(order->translation->text, arena));
        inspection->codes[KR_CODE_PTX] =
            kr_code_of(kr_arena_format(arena, "%s", built->module->built.ptx));
        inspection->ptx_entry = kr_arena_format(arena, "%s", symbol_of(built, order));
    }
    return KR_OK;
}
