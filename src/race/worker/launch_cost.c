/* What a launch costs by itself. It sets how long a sample must be, and tells when a pass is bound
 * by its launches. */
#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "race/worker/executor.h"

extern const char kr_embedded_empty_cl[];

enum {
    TRIES = 5,
    CHAIN = 200
};

static kr_status shortest_run(kr_batch *batch, uint64_t launches, double *seconds, kr_error *error)
{
    *seconds = INFINITY;
    for (int i = 0; i < TRIES; i++) {
        double start = kr_clock_seconds();
        KR_TRY(kr_batch_run(batch, launches, NULL, error));
        *seconds = fmin(*seconds, (kr_clock_seconds() - start) / (double)launches);
    }
    return KR_OK;
}

static kr_status measure(kr_context *context, const kr_source *source, kr_command *command,
                         kr_batch **batch, kr_reply *reply, kr_error *error)
{
    const kr_kernel_request request = {.source = source, .name = KR_EMPTY_KERNEL};
    KR_TRY(kr_kernel_build(context, &request, &command->kernel, &reply->report, error));
    KR_TRY(kr_buffer_create(context, sizeof(uint32_t), &command->arguments[0].buffer, error));
    KR_TRY(kr_batch_prepare(context, command, 1, batch, error));
    KR_TRY(shortest_run(*batch, CHAIN, &reply->seconds, error));
    return shortest_run(*batch, 1, &reply->round_trip_seconds, error);
}

kr_status kr_measure_launch_cost(kr_context *context, kr_reply *reply, kr_error *error)
{
    const kr_source source = {.path = "empty.cl",
                              .text = kr_embedded_empty_cl,
                              .size_bytes = strlen(kr_embedded_empty_cl)};
    kr_command command = {.argument_count = 2, .arguments[1].size_bytes = sizeof(uint32_t)};
    kr_batch *batch = NULL;
    kr_status status = measure(context, &source, &command, &batch, reply, error);
    kr_batch_free(batch);
    kr_buffer_free(command.arguments[0].buffer);
    kr_kernel_free(command.kernel);
    return status;
}
