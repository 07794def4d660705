#include "cluster/spreads/rig.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/clock.h"
#include "base/host.h"
#include "base/text.h"
#include "race/course.h"
#include "race/fit.h"

void kr_rig_start(kr_rig *rig, const kr_spread_order *order, const kr_workload *workload)
{
    rig->order = *order;
    rig->problem = *order->problem;
    rig->problem.workload = workload;
    rig->problem.state = NULL;
    rig->problem.envelope = order->envelope;
    rig->executor.context = order->context;
    rig->executor.limits = order->adapter->limits;
}

void kr_rig_close(kr_rig *rig)
{
    for (size_t i = 0; i < rig->mailbox_count; i++) {
        kr_mailbox_close(&rig->mailboxes[i]);
    }
    rig->executor.context = NULL;
    kr_executor_close(&rig->executor);
    rig->problem.workload->release(rig->problem.state);
}

void kr_rig_tell_values(const kr_rig *rig)
{
    kr_problem *told = rig->order.problem;
    for (size_t i = 0; rig->problem.workload->params[i].name; i++) {
        if (!told->values[i].given && !rig->problem.values[i].given) {
            told->values[i] = rig->problem.values[i];
        }
    }
    told->capped |= rig->problem.capped;
}

void kr_rig_tell_notes(kr_rig *rig)
{
    MPI_Comm ranks = rig->order.team->ranks;
    MPI_Bcast(&rig->problem.notes, sizeof(kr_notes), MPI_BYTE, 0, ranks);
    MPI_Bcast(&rig->problem.warnings, sizeof(kr_notes), MPI_BYTE, 0, ranks);
    kr_notes_merge(&rig->order.problem->notes, &rig->problem.notes);
    kr_notes_merge(&rig->order.problem->warnings, &rig->problem.warnings);
}

kr_status kr_rig_require_memory(const kr_rig *rig, kr_status status, uint64_t host_bytes,
                                kr_error *error)
{
    const kr_team *team = rig->order.team;
    KR_TRY(kr_team_agree(team, status, error));
    uint64_t node_bytes;
    uint64_t free_bytes = kr_host_free_bytes();
    MPI_Allreduce(&host_bytes, &node_bytes, 1, MPI_UINT64_T, MPI_SUM, team->node_ranks);
    if (node_bytes > free_bytes) {
        status = KR_FAIL(error, KR_UNSUPPORTED,
                         "with the copies for checking, a node needs %s of the host's memory, and "
                         "%s are free",
                         kr_label_bytes(node_bytes).text, kr_label_bytes(free_bytes).text);
    }
    return kr_team_agree(team, status, error);
}

static kr_status check_device_fit(const kr_rig *rig, kr_error *error)
{
    const kr_adapter *adapter = rig->order.adapter;
    uint64_t needed_bytes = kr_plan_footprint(&rig->plan);
    if (adapter->facts.memory_bytes > 0 && adapter->kind != KR_DEVICE_CPU &&
        needed_bytes > adapter->facts.memory_bytes) {
        return KR_FAIL(error, KR_UNSUPPORTED, "a rank's buffers need %s, and the device has %s",
                       kr_label_exact_bytes(needed_bytes).text,
                       kr_label_exact_bytes(adapter->facts.memory_bytes).text);
    }
    return kr_check_buffer_sizes(&adapter->limits, &rig->plan, error);
}

/* The executor is a worker's, so it is given what a worker would find in the shared memory. */
static kr_status map_copies(kr_rig *rig, kr_error *error)
{
    kr_executor *executor = &rig->executor;
    char *copies = mmap(NULL, executor->layout.total_bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (copies == MAP_FAILED) {
        return KR_FAIL(error, KR_FAILED, "cannot map the inputs: %s", strerror(errno));
    }
    executor->shared = copies;
    for (size_t i = 0; i < rig->plan.buffer_count; i++) {
        unsigned role = rig->plan.buffers[i].role;
        rig->inputs[i] = role & KR_FILLED ? copies + executor->layout.inputs[i] : NULL;
        rig->outputs[i] = role & KR_CHECKED ? copies + executor->layout.outputs[i] : NULL;
    }
    return KR_OK;
}

static kr_status build(kr_rig *rig, const kr_source *more, kr_build_report *report, kr_error *error)
{
    kr_executor *executor = &rig->executor;
    const kr_workload *workload = rig->problem.workload;
    const kr_source sources[] = {
        kr_source_of(workload),
        more ? *more : (kr_source){0},
    };
    kr_text order = {0};
    kr_order_write(&rig->plan, sources, more ? 2 : 1, 0, NULL, &order);
    kr_order_read(kr_text_string(&order), &executor->arena, &executor->order);
    kr_text_free(&order);
    KR_TRY(map_copies(rig, error));
    KR_TRY(kr_executor_build_again(executor, report, error));
    executor->uses_loops = report->uses_loops;
    return kr_executor_allocate(executor, error);
}

kr_status kr_rig_build(kr_rig *rig, kr_status status, const kr_source *more, uint64_t spare_bytes,
                       kr_build_report *report, kr_error *error)
{
    kr_device_kind kind = rig->order.adapter->kind;
    bool shares_memory = kind == KR_DEVICE_CPU || kind == KR_DEVICE_INTEGRATED_GPU;
    rig->executor.layout = kr_layout_of(&rig->plan, 0);
    uint64_t device_bytes = kr_plan_footprint(&rig->plan);
    uint64_t host_bytes = rig->executor.layout.total_bytes + spare_bytes;
    rig->held_bytes += host_bytes + device_bytes;
    status = status == KR_OK ? check_device_fit(rig, error) : status;
    KR_TRY(
        kr_rig_require_memory(rig, status, host_bytes + (shares_memory ? device_bytes : 0), error));
    status = rig->plan.step_count > 0 ? build(rig, more, report, error) : KR_OK;
    return kr_team_agree(rig->order.team, status, error);
}

kr_status kr_rig_ready(kr_rig *rig, kr_error *error)
{
    KR_TRY(kr_executor_watch_loops(&rig->executor, error));
    return kr_rig_restore(rig, true, error);
}

void *kr_rig_mailbox(kr_rig *rig, uint64_t size_bytes)
{
    kr_mailbox *mailbox = &rig->mailboxes[rig->mailbox_count++];
    *mailbox = kr_mailbox_open(rig->order.context, size_bytes);
    return mailbox->bytes;
}

kr_status kr_rig_prepare(const kr_rig *rig, const kr_step *steps, size_t count, kr_batch **batch,
                         kr_error *error)
{
    kr_command *commands = kr_allocate(count, sizeof *commands);
    for (size_t i = 0; i < count; i++) {
        kr_passes_make_command(&rig->executor.passes, &steps[i], &commands[i]);
    }
    kr_status status = kr_batch_prepare(rig->order.context, commands, count, batch, error);
    free(commands);
    return status;
}

kr_status kr_rig_restore(kr_rig *rig, bool is_thorough, kr_error *error)
{
    kr_plan_storage_after(&rig->plan, 0, rig->executor.passes.storage);
    return is_thorough ? kr_executor_restore(&rig->executor, &(double){0}, error)
                       : kr_executor_reset(&rig->executor, error);
}

kr_status kr_rig_fetch(kr_rig *rig, kr_check *check, kr_error *error)
{
    kr_reply reply = {0};
    KR_TRY(kr_executor_fetch(&rig->executor, &reply, error));
    if (reply.stray.found && !check->wrong) {
        kr_error stray;
        kr_describe_stray_write(&rig->plan, &reply, &stray);
        check->wrong = true;
        kr_format(check->reason, sizeof check->reason, "%s", stray.message);
    }
    return KR_OK;
}

void kr_rig_agree_on_check(const kr_rig *rig, kr_check *check)
{
    const kr_team *team = rig->order.team;
    kr_error reason;
    kr_error_set(&reason, "%s", check->reason);
    kr_status failure = check->is_unmade ? KR_UNAVAILABLE : KR_FAILED;
    kr_status first = kr_team_agree(team, check->wrong ? failure : KR_OK, &reason);
    check->wrong = first != KR_OK;
    check->is_unmade = first == KR_UNAVAILABLE;
    kr_format(check->reason, sizeof check->reason, "%s", reason.message);
    MPI_Allreduce(MPI_IN_PLACE, &check->error, 1, MPI_DOUBLE, MPI_MAX, team->ranks);
}

void kr_lap(double *since, double *seconds)
{
    double now = kr_clock_seconds();
    *seconds += now - *since;
    *since = now;
}

kr_status kr_rig_open_alone(kr_rig *rig, kr_build_report *report, kr_error *error)
{
    kr_problem *problem = &rig->problem;
    KR_TRY(problem->workload->plan(problem, &rig->order.envelope, &rig->plan, error));
    KR_TRY(kr_rig_build(rig, KR_OK, NULL, 0, report, error));
    KR_TRY(problem->workload->fill(problem, &rig->plan, rig->inputs, error));
    return kr_rig_ready(rig, error);
}

kr_status kr_rig_run_alone(kr_rig *rig, uint64_t passes, kr_effort *effort, kr_error *error)
{
    double since = kr_clock_seconds();
    kr_status status = kr_executor_run(&rig->executor, passes, false, &(kr_tally){0}, error);
    kr_lap(&since, &effort->compute_seconds);
    return status;
}

kr_status kr_rig_check_alone(kr_rig *rig, kr_check *check, kr_error *error)
{
    KR_TRY(kr_rig_restore(rig, true, error));
    KR_TRY(kr_rig_run_alone(rig, 1, &(kr_effort){0}, error));
    KR_TRY(kr_rig_fetch(rig, check, error));
    if (!check->wrong) {
        const kr_buffers buffers = {.inputs = rig->inputs, .outputs = rig->outputs};
        rig->problem.workload->check(&rig->problem, &rig->plan, &buffers, check);
    }
    return KR_OK;
}
