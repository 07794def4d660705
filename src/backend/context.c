/* Opening and closing a context. */
#include <stdlib.h>

#include "backend/objects.h"
#include "backend/validation.h"

kr_status kr_context_open(const kr_adapter *adapter, const kr_setup *setup, kr_context **context,
                          kr_notes *notes, kr_error *error)
{
    *context = NULL;
    if (adapter->problem[0]) {
        return KR_FAIL(error, KR_UNAVAILABLE, "%s", adapter->problem);
    }
    kr_context *opened = kr_allocate(1, sizeof *opened);
    opened->adapter = *adapter;
    opened->backend = kr_apis[adapter->api].backend;
    opened->stash = setup->stash;
    kr_status status =
        opened->backend->open(&opened->adapter, setup, &opened->handle, notes, error);
    if (status == KR_OK) {
        *context = opened;
    } else {
        kr_context_close(opened);
    }
    return status;
}

void kr_context_close(kr_context *context)
{
    if (context && context->handle) {
        context->backend->close(context->handle);
    }
    free(context);
}

kr_status kr_context_review(kr_context *context, kr_status status, kr_error *error)
{
    if (context && context->backend->check_reset) {
        KR_TRY(context->backend->check_reset(context->handle, error));
    }
    kr_error finding;
    if (kr_validation_collect(&finding) == KR_OK) {
        return status;
    }
    return status == KR_OK
               ? KR_FAIL(error, KR_FAILED, "%s", finding.message)
               : KR_FAIL(error, KR_FAILED, "%s; and %s", error->message, finding.message);
}

void *kr_context_native_queue(const kr_context *context, bool is_timed)
{
    return context->backend->native_queue(context->handle, is_timed);
}
