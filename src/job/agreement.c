/* Checking a job: against what the user expects, and else against the first lane that passed. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "job/tuning.h"
#include "workloads/check.h"

typedef struct {
    kr_case *c;
    kr_reference *reference;
    const kr_buffers *buffers;
    kr_check *check;
    double tolerance; /* these two are the origin's, so that no tuned value loosens the check */
    bool has_floats;
    bool is_own_lane; /* the run is a later one of the reference's lane */
    bool is_wrong;    /* this run; the check may hold the fault of an earlier one */
    uint64_t hash;
} hearing;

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

static const double *own_scales(hearing *h, size_t index)
{
    kr_data *data = &h->c->buffers[index];
    const void *input = h->buffers->inputs[index];
    if (!data->scales) {
        data->scales = kr_find_scales(data, data->expected ? data->expected->data : input, input,
                                      &h->c->arena);
    }
    return data->scales;
}

/* The outcome is NULL for a buffer that is held against --expect. */
static void hear_buffer(hearing *h, size_t index, kr_outcome *outcome)
{
    const kr_data *data = &h->c->buffers[index];
    const void *input = h->buffers->inputs[index];
    const void *found = h->buffers->outputs[index];
    const void *wanted = outcome ? input : data->expected->data;
    const double *scales = own_scales(h, index);
    if (outcome && outcome->output) {
        data = &outcome->shape;
        wanted = outcome->output;
        scales = outcome->scales;
    }
    kr_difference difference =
        kr_compare_values(data, found, wanted, scales, h->tolerance, h->has_floats);
    bool against_itself = outcome && h->is_own_lane;
    const char *whose = !outcome               ? "--expect"
                        : h->c == h->c->origin ? h->reference->title
                                               : "the default";
    kr_text text = {0};
    if (difference.wrong_count > 0) {
        kr_describe_difference(data, found, wanted, &difference,
                               against_itself ? "the first run" : whose, &text);
    } else if (difference.changed_count > 0 && (!outcome || outcome->has_answer) &&
               changes(data, found, input).changed_count == 0) {
        /* A small update can hide inside the tolerance. */
        kr_text_format(&text, "it left %s as it was, and %s has it changed", data->name, whose);
    }
    if (text.length > 0 && against_itself) {
        outcome->is_unstable = true;
        kr_notes_add(&h->c->findings.warnings,
                     "two runs of %s disagree, so %s has no one answer and is not checked: %s",
                     whose, data->name, text.data);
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
    const kr_data *data = &h->c->buffers[index];
    kr_outcome *outcome = kr_outcome_add(h->reference, data);
    const void *output = h->buffers->outputs[index];
    kr_difference change = changes(data, output, h->buffers->inputs[index]);
    if (change.changed_count == 0) {
        return false;
    }
    outcome->has_answer = change.finite_count > 0;
    if (!outcome->has_answer) {
        kr_notes_add(&h->c->findings.warnings, "the output %s is all %s, so it proves nothing",
                     data->name,
                     change.nan_count == change.changed_count ? "NaN" : "infinite or NaN");
    } else if (change.nan_count > 0) {
        kr_notes_add(&h->c->findings.warnings,
                     "%" PRIu64 " of the %" PRIu64 " new values of %s are NaN", change.nan_count,
                     change.changed_count, data->name);
    }
    const void *input = h->buffers->inputs[index];
    outcome->scales = kr_find_scales(data, output, input, &h->reference->arena);
    if (kr_compare_values(data, input, output, outcome->scales, h->tolerance, h->has_floats)
            .wrong_count == 0) {
        kr_notes_add(&h->c->findings.warnings,
                     "%s changed by less than the tolerance, so its check proves little",
                     data->name);
    }
    if (!data->expected) {
        outcome->output = kr_check_allocate(h->check, size_bytes, 1);
    }
    if (outcome->output) {
        memcpy(outcome->output, output, size_bytes);
        h->check->sets_reference = true;
    }
    return true;
}

static void adopt(hearing *h, const kr_plan *plan)
{
    kr_case *c = h->c;
    h->reference->maker = c;
    h->reference->lane = h->buffers->lane;
    h->reference->title = kr_arena_format(&h->reference->arena, "%s", h->buffers->lane_title);
    kr_text outputs = {0};
    for (size_t i = 0; i < c->buffer_count; i++) {
        if (adopt_buffer(h, i, plan->buffers[i].size_bytes)) {
            kr_text_format(&outputs, "%s%s%s", outputs.length > 0 ? ", " : "", c->buffers[i].name,
                           c->buffers[i].expected ? " (held against --expect)" : "");
        }
    }
    if (h->check->is_unmade) {
        kr_forget_reference(c->origin);
        h->check->sets_reference = false;
    } else if (outputs.length == 0) {
        kr_notes_add(&h->c->findings.warnings,
                     "no buffer changed, so the kernel may be doing no work");
    } else {
        h->reference->changed = kr_arena_format(&h->reference->arena, "%s", outputs.data);
    }
    kr_text_free(&outputs);
}

static void compare_runs(const hearing *h)
{
    kr_run_trace *last = &h->c->findings.last_runs[h->buffers->lane];
    if (last->title && kr_is_named(last->title, h->buffers->lane_title) && last->hash != h->hash) {
        bool matters = last->was_wrong || h->is_wrong;
        kr_notes_add(matters ? &h->c->findings.warnings : &h->c->findings.notes,
                     "two runs of %s %s", h->buffers->lane_title,
                     matters ? "disagree, as when items race for one place"
                             : "differ, but within the tolerance");
    }
    *last = (kr_run_trace){h->buffers->lane_title, h->hash, h->is_wrong};
    for (const kr_run_trace *other = h->c->findings.last_runs;
         h->is_wrong && other < h->c->findings.last_runs + KR_MAX_LANES; other++) {
        if (other != last && other->was_wrong && other->hash == h->hash) {
            kr_notes_add(&h->c->findings.warnings,
                         "%s and %s are wrong alike, so look at the reference and the source too",
                         other->title, last->title);
            break;
        }
    }
}

/* Whether the buffer can be held against the outcome. A length that follows a tuned name, as that
 * of each group's partial sums, may come out the same by chance. */
static bool is_comparable(const hearing *h, const kr_data *data, const kr_outcome *outcome,
                          bool may_be_by_chance)
{
    return outcome && !outcome->is_unstable && kr_data_alike(data, &outcome->shape) &&
           (may_be_by_chance || !kr_length_follows_tuned(h->c, data));
}

static bool has_comparable_answer(const hearing *h, bool may_be_by_chance)
{
    bool has = false;
    for (const kr_data *data = h->c->buffers; data < h->c->buffers + h->c->buffer_count; data++) {
        const kr_outcome *outcome = kr_outcome_find(h->reference, data->name);
        has |= is_comparable(h, data, outcome, may_be_by_chance) && outcome->has_answer;
    }
    return has;
}

static void note_left_out(const hearing *h, const kr_outcome *outcome)
{
    if (outcome && outcome->output && !outcome->is_unstable) {
        kr_notes_add(&h->c->findings.notes,
                     "%s is not checked, since its length or type depends on what is tuned",
                     outcome->shape.name);
    }
}

static kr_basis hear_buffers(hearing *h)
{
    const kr_case *c = h->c;
    bool may_be_by_chance = c == c->origin || !has_comparable_answer(h, false);
    bool has_expectation = false;
    for (size_t i = 0; i < c->buffer_count; i++) {
        const kr_data *data = &c->buffers[i];
        kr_outcome *outcome = kr_outcome_find(h->reference, data->name);
        has_expectation |= data->expected != NULL;
        if (data->expected || is_comparable(h, data, outcome, may_be_by_chance)) {
            hear_buffer(h, i, data->expected ? NULL : outcome);
        } else {
            note_left_out(h, outcome);
        }
    }
    return has_expectation                                     ? KR_BY_REFERENCE
           : !h->is_own_lane && has_comparable_answer(h, true) ? KR_BY_AGREEMENT
                                                               : KR_BY_NOTHING;
}

static void explain_nothing(const hearing *h)
{
    const char *why = "the reference changed no buffer to finite values";
    for (size_t i = 0; i < h->reference->outcome_count; i++) {
        const kr_outcome *outcome = &h->reference->outcomes[i];
        if (outcome->has_answer) {
            why = outcome->is_unstable
                      ? "two runs of the reference disagreed"
                      : "its outputs have other lengths or types than the reference's";
        }
    }
    kr_notes_add(&h->c->findings.notes, "nothing confirms these tuned values, since %s", why);
}

void kr_check_agreement(kr_problem *problem, const kr_plan *plan, const kr_buffers *buffers,
                        kr_check *check)
{
    kr_case *c = problem->state;
    kr_reference *reference = &c->origin->reference;
    hearing h = {
        .c = c,
        .reference = reference,
        .buffers = buffers,
        .check = check,
        .tolerance = c->origin->tolerance,
        .has_floats = has_floats(c->origin->job),
        .is_own_lane = !kr_keeps_reference(problem) && reference->maker == c &&
                       reference->lane == buffers->lane,
    };
    kr_renew_findings(problem);
    check->basis = hear_buffers(&h);
    if (reference->title && check->basis == KR_BY_NOTHING && problem->origin && !h.is_own_lane) {
        explain_nothing(&h);
    }
    if (!reference->title && !check->wrong) {
        adopt(&h, plan);
    }
    if (reference->changed) {
        kr_notes_add(&c->findings.notes, "the buffers that changed: %s", reference->changed);
    }
    compare_runs(&h);
    kr_notes_merge(&problem->notes, &c->findings.notes);
    kr_notes_merge(&problem->warnings, &c->findings.warnings);
}
