/* Checking a job: against what the user expects, and else against the first lane that passed. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "job/parts.h"

typedef struct {
    kr_case *c;
    kr_problem *problem;
    const kr_buffers *buffers;
    kr_check *check;
    bool has_floats;
    bool is_wrong; /* this run; the check may hold the fault of an earlier one */
    uint64_t hash;
} hearing;

void kr_forget_references(kr_case *c)
{
    for (size_t i = 0; i < c->buffer_count; i++) {
        free(c->buffers[i].reference);
        c->buffers[i].reference = NULL;
    }
}

static bool has_floats(const kr_job *job)
{
    bool found = false;
    for (size_t i = 0; i < job->script->instruction_count; i++) {
        found |= job->kernels[i].signature.rounds_to_float;
    }
    return found;
}

static kr_difference changes(const kr_data *data, const void *output, const void *input)
{
    return kr_compare_values(data, output, input, NULL, 0, false);
}

static void find_wrong(hearing *h, const char *reason)
{
    if (!h->check->wrong) {
        kr_format(h->check->reason, sizeof h->check->reason, "%s", reason);
    }
    h->check->wrong = h->is_wrong = true;
}

static void hear_buffer(hearing *h, size_t index)
{
    kr_case *c = h->c;
    kr_data *data = &c->buffers[index];
    const void *input = h->buffers->inputs[index];
    const void *found = h->buffers->outputs[index];
    const void *wanted = data->expected    ? data->expected->data
                         : data->reference ? data->reference
                                           : input;
    data->scales = data->scales ? data->scales : kr_find_scales(data, wanted, input, &c->arena);
    kr_difference difference =
        kr_compare_values(data, found, wanted, data->scales, c->tolerance, h->has_floats);
    bool against_itself = !data->expected && h->buffers->lane == c->reference_lane;
    kr_text text = {0};
    if (difference.wrong_count > 0) {
        kr_describe_difference(data, found, wanted, &difference,
                               data->expected   ? "--expect"
                               : against_itself ? "the first run"
                                                : c->reference_title,
                               &text);
    } else if (difference.changed_count > 0 && (data->has_answer || data->expected) &&
               changes(data, found, input).changed_count == 0) {
        /* A small update can hide inside the tolerance. */
        kr_text_format(&text, "it left %s as it was, and %s has it changed", data->name,
                       data->expected ? "--expect" : c->reference_title);
    }
    if (text.length > 0 && against_itself) {
        data->is_unstable = true;
        kr_notes_add(&h->problem->warnings,
                     "two runs of %s disagree, so %s has no one answer and is not checked: %s",
                     c->reference_title, data->name, text.data);
    } else {
        h->hash += difference.hash * (2 * index + 1);
        h->check->error = fmax(h->check->error, difference.error);
        if (text.length > 0) {
            find_wrong(h, text.data);
        }
    }
    kr_text_free(&text);
}

static bool adopt_buffer(hearing *h, size_t index, uint64_t size_bytes)
{
    kr_data *data = &h->c->buffers[index];
    const void *output = h->buffers->outputs[index];
    kr_difference change = changes(data, output, h->buffers->inputs[index]);
    if (change.changed_count == 0) {
        return false;
    }
    data->has_answer = change.finite_count > 0;
    if (!data->has_answer) {
        kr_notes_add(&h->problem->warnings, "the output %s is all %s, so it proves nothing",
                     data->name,
                     change.nan_count == change.changed_count ? "NaN" : "infinite or NaN");
    } else if (change.nan_count > 0) {
        kr_notes_add(&h->problem->warnings,
                     "%" PRIu64 " of the %" PRIu64 " new values of %s are NaN", change.nan_count,
                     change.changed_count, data->name);
    }
    const void *input = h->buffers->inputs[index];
    data->scales = data->scales ? data->scales : kr_find_scales(data, output, input, &h->c->arena);
    if (kr_compare_values(data, input, output, data->scales, h->c->tolerance, h->has_floats)
            .wrong_count == 0) {
        kr_notes_add(&h->problem->warnings,
                     "%s changed by less than the tolerance, so its check proves little",
                     data->name);
    }
    if (!data->expected) {
        data->reference = memcpy(kr_allocate(size_bytes, 1), output, size_bytes);
        h->check->sets_reference = true;
    }
    return true;
}

static void adopt(hearing *h, const kr_plan *plan)
{
    kr_case *c = h->c;
    c->has_reference = true;
    c->reference_lane = h->buffers->lane;
    c->reference_title = h->buffers->lane_title;
    kr_text outputs = {0};
    for (size_t i = 0; i < c->buffer_count; i++) {
        if (adopt_buffer(h, i, plan->buffers[i].size_bytes)) {
            kr_text_format(&outputs, "%s%s%s", outputs.length > 0 ? ", " : "", c->buffers[i].name,
                           c->buffers[i].expected ? " (held against --expect)" : "");
        }
    }
    if (outputs.length == 0) {
        kr_notes_add(&h->problem->warnings,
                     "no buffer changed, so the kernel may be doing no work");
    } else {
        kr_notes_add(&h->problem->notes, "the buffers that changed: %s", outputs.data);
    }
    kr_text_free(&outputs);
}

static void compare_runs(const hearing *h)
{
    kr_run_trace *last = &h->c->last_runs[h->buffers->lane];
    if (last->title && last->hash != h->hash) {
        bool matters = last->was_wrong || h->is_wrong;
        kr_notes_add(matters ? &h->problem->warnings : &h->problem->notes, "two runs of %s %s",
                     h->buffers->lane_title,
                     matters ? "disagree, as when items race for one place"
                             : "differ, but within the tolerance");
    }
    *last = (kr_run_trace){h->buffers->lane_title, h->hash, h->is_wrong};
    for (const kr_run_trace *other = h->c->last_runs;
         h->is_wrong && other < h->c->last_runs + KR_MAX_LANES; other++) {
        if (other != last && other->was_wrong && other->hash == h->hash) {
            kr_notes_add(&h->problem->warnings,
                         "%s and %s are wrong alike, so look at the reference and the source too",
                         other->title, last->title);
            break;
        }
    }
}

static kr_basis basis_of(const kr_case *c, size_t lane)
{
    kr_basis basis = KR_BY_NOTHING;
    for (const kr_data *data = c->buffers; data < c->buffers + c->buffer_count; data++) {
        if (data->expected) {
            return KR_BY_REFERENCE;
        }
        if (data->has_answer && !data->is_unstable && lane != c->reference_lane) {
            basis = KR_BY_AGREEMENT;
        }
    }
    return basis;
}

void kr_check_agreement(kr_problem *problem, const kr_plan *plan, const kr_buffers *buffers,
                        kr_check *check)
{
    kr_case *c = problem->state;
    hearing h = {c, problem, buffers, check, .has_floats = has_floats(c->job)};
    for (size_t i = 0; i < c->buffer_count; i++) {
        if (c->buffers[i].expected || (c->has_reference && !c->buffers[i].is_unstable)) {
            hear_buffer(&h, i);
        }
    }
    if (!c->has_reference && !check->wrong) {
        adopt(&h, plan);
    }
    compare_runs(&h);
    check->basis = basis_of(c, buffers->lane);
}
