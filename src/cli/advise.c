/* kernelrace advise */
#include "cli/command.h"
#include "cli/console.h"
#include "cli/outputs.h"
#include "report/recommendation.h"
#include "results/read.h"

static kr_status publish(const kr_invocation *call, const kr_advice *advice, kr_error *error)
{
    kr_text table = {0};
    kr_text json = {0};
    kr_report_recommendation(advice, false, kr_wants_colour(), &table);
    if (call->json_path) {
        kr_recommendation_to_json(advice, &json);
    }
    return kr_outputs_publish(call, &table, &json, error);
}

kr_status kr_command_advise(kr_invocation *call, kr_exit *code, kr_error *error)
{
    if (call->words.count == 0) {
        return KR_FAIL(error, KR_BAD_INPUT,
                       "advise needs a results file, which 'kernelrace --json FILE' writes");
    }
    kr_needs needs;
    KR_TRY(kr_needs_read(&call->needs, &needs, &call->arena, error));
    KR_TRY(kr_outputs_check(call, error));
    kr_runs runs;
    kr_advice advice = {0};
    kr_status status = kr_runs_read(call->words.items, call->words.count, &runs, error);
    status = status == KR_OK ? kr_advise(&runs, &needs, &advice, error) : status;
    status = status == KR_OK ? publish(call, &advice, error) : status;
    kr_advice_free(&advice);
    kr_runs_free(&runs);
    *code = KR_EXIT_OK;
    return status;
}
