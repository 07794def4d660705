/* From a request to a kernel that a back end has built. */
#include <stdlib.h>
#include <string.h>

#include "backend/objects.h"
#include "base/clock.h"
#include "base/number.h"

static kr_status describe_entry(const kr_limits *limits, const kr_kernel_request *request,
                                kr_kernel *kernel, kr_error *error)
{
    kr_entry *entry = &kernel->entry;
    entry->name = kr_arena_copy(&kernel->arena, request->name, strlen(request->name));
    entry->watch_loops = request->watch_loops && limits->cuts_loops;
    entry->local_argument_bytes = request->local_argument_bytes;
    entry->shared_bytes = request->shared_bytes;
    entry->companions = request->companions;
    uint64_t items = 1;
    for (size_t axis = 0; axis < 3; axis++) {
        uint32_t size = (uint32_t)kr_max(request->local_size[axis], 1);
        if (size > limits->group_size[axis]) {
            return KR_FAIL(error, KR_UNSUPPORTED,
                           "a group of %u items in %c is past the limit of %u", size, "xyz"[axis],
                           limits -> group_size[axis]);
        }
        items = kr_size_multiply(items, size);
        entry->local_size[axis] = size;
        entry->split_grid |= request->largest_groups[axis] > limits->groups[axis];
    }
    if (items > limits->group_items) {
        return KR_FAIL(error, KR_UNSUPPORTED, "a group of %s items is past the limit of %u",
                       kr_label_count(items).text, limits->group_items);
    }
    return KR_OK;
}

static kr_status translate(const kr_kernel_request *request, kr_kernel *kernel, kr_error *error)
{
    const kr_adapter *adapter = &kernel->context->adapter;
    kr_target target = adapter->target;
    target.ends_groups_early = adapter->limits.cuts_loops; /* both are llvmpipe's ways */
    KR_TRY(kr_translate(request->source, &kernel->entry, &target, &kernel->arena,
                        &kernel->translation, error));
    if (request->written_port && kernel->entry.split_grid) {
        return KR_FAIL(error, KR_UNSUPPORTED,
                       "a native variant takes no grid past the API's limit");
    }
    if (request->written_port) {
        kernel->translation.text = request->written_port;
        kernel->translation.pointer_bindings = 0;
    }
    return KR_OK;
}

static kr_status review_translation(const kr_kernel *kernel, kr_build_report *report,
                                    kr_error *error)
{
    const kr_adapter *adapter = &kernel->context->adapter;
    const kr_translation *translation = &kernel->translation;
    /* CUDA gives its own kernels more than the usual limit when it is asked to. */
    bool may_ask = !translation->is_port && kernel->entry.shared_bytes > 0 && !kernel->loan.ptx;
    if (!may_ask && translation->local_bytes > adapter->limits.local_bytes) {
        return KR_FAIL(error, KR_UNSUPPORTED, "%s needs %s of local memory, and there are %s",
                       kernel->entry.name, kr_label_exact_bytes(translation->local_bytes).text,
                       kr_label_exact_bytes(adapter->limits.local_bytes).text);
    }
    if (translation->parameter_count > KR_MAX_BOUND_ARGUMENTS) {
        return KR_FAIL(error, KR_UNSUPPORTED, "%s has more than %d parameters", kernel->entry.name,
                       KR_MAX_ARGUMENTS);
    }
    if (translation->scalar_bytes > KR_MAX_SCALARS_BYTES) {
        return KR_FAIL(error, KR_UNSUPPORTED, "the scalars of %s take more than %d bytes",
                       kernel->entry.name, KR_MAX_SCALARS_BYTES);
    }
    report->uses_loops |= (translation->uses & KR_USES_LOOPS) != 0;
    for (size_t i = 0; i < translation->note_count; i++) {
        kr_notes_add(&report->notes, "%s", translation->notes[i]);
    }
    return KR_OK;
}

kr_build kr_kernel_order(const kr_kernel *kernel, const kr_kernel_request *request)
{
    return (kr_build){
        .source = request->source,
        .entry = &kernel->entry,
        .translation = kernel->translation.text ? &kernel->translation : NULL,
        .is_timed = request->is_timed,
        .stash = request->is_timed ? KR_NO_STASH : kernel->context->stash,
        .loan = kernel->loan.ptx ? &kernel->loan : NULL,
    };
}

static kr_status build(const kr_kernel_request *request, kr_kernel *kernel, kr_build_report *report,
                       kr_error *error)
{
    const kr_context *context = kernel->context;
    memcpy(kernel->most_groups, context->adapter.limits.groups, sizeof kernel->most_groups);
    KR_TRY(describe_entry(&context->adapter.limits, request, kernel, error));
    if (request->loan) {
        KR_TRY(kr_kernel_borrow(kernel, request, error));
    } else if (!kr_apis[context->adapter.api].runs_host_code) {
        KR_TRY(translate(request, kernel, error));
    }
    KR_TRY(review_translation(kernel, report, error));
    const kr_build order = kr_kernel_order(kernel, request);
    double start = kr_clock_seconds();
    KR_TRY(context->backend->build(context->handle, &order, &kernel->handle, report, error));
    report->api_seconds += kr_clock_seconds() - start;
    return KR_OK;
}

kr_status kr_kernel_build(kr_context *context, const kr_kernel_request *request, kr_kernel **kernel,
                          kr_build_report *report, kr_error *error)
{
    *kernel = kr_allocate(1, sizeof **kernel);
    (*kernel)->context = context;
    kr_status status = build(request, *kernel, report, error);
    if (status != KR_OK) {
        kr_kernel_free(*kernel);
        *kernel = NULL;
    }
    return status;
}

void kr_kernel_free(kr_kernel *kernel)
{
    if (!kernel) {
        return;
    }
    if (kernel->handle) {
        kernel->context->backend->free_kernel(kernel->context->handle, kernel->handle);
    }
    kr_arena_free(&kernel->arena);
    free(kernel);
}
