#include "race/survey.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "race/lookout.h"

typedef struct {
    double timeout_seconds;
    kr_machine *machine;
    kr_request request;
    kr_reply reply;
    kr_worker workers[KR_MAX_APIS];
    kr_adapter adapters[KR_MAX_APIS * KR_MAX_ADAPTERS];
    size_t adapter_count;
    kr_lookout lookout;
} survey;

static void note_absence(survey *state, size_t api, const char *prefix)
{
    state->machine->absences[api] =
        kr_arena_format(&state->machine->arena, "%s%s", prefix, state->reply.error.message);
}

/* Asks the APIs from `first` to before `end`, all at once. */
static void list(survey *state, size_t first, size_t end)
{
    double sent_seconds = kr_clock_seconds();
    for (size_t api = first; api < end; api++) {
        state->request.adapter.api = api;
        if (kr_worker_start(&state->workers[api], NULL, &state->reply.error) == KR_OK) {
            kr_worker_send(&state->workers[api], &state->request);
        } else {
            note_absence(state, api, "");
        }
    }
    for (size_t api = first; api < end; api++) {
        if (!state->workers[api].pid) {
            continue;
        }
        kr_status status = kr_worker_receive(&state->workers[api], sent_seconds,
                                             state->timeout_seconds, &state->reply);
        kr_worker_dismiss(&state->workers[api]);
        if (status != KR_OK) {
            note_absence(state, api, status == KR_UNAVAILABLE ? "" : KR_LISTING_FAILED);
        }
        for (size_t i = 0; status == KR_OK && i < state->reply.adapters.count; i++) {
            state->adapters[state->adapter_count++] = state->reply.adapters.items[i];
        }
    }
}

static void add_what_sensors_know(survey *state)
{
    for (size_t i = 0; i < state->machine->device_count; i++) {
        kr_device *device = &state->machine->devices[i];
        if (kr_lookout_ask(&state->lookout, device, KR_ASK_FACTS, state->timeout_seconds) ==
            KR_OK) {
            kr_facts_fill(&device->facts, &state->lookout.reply.facts);
        }
    }
    kr_worker_end(&state->lookout.worker);
}

kr_status kr_survey(double timeout_seconds, kr_machine *machine, kr_error *error)
{
    *machine = (kr_machine){.host = kr_host_describe()};
    survey *state = kr_allocate(1, sizeof *state);
    state->timeout_seconds = timeout_seconds;
    state->machine = machine;
    state->request.ask = KR_ASK_LIST;

    /* Only CUDA, the first API, knows what this variable means. The others may have what it has. */
    size_t listed = 0;
    if (getenv("CUDA_VISIBLE_DEVICES")) {
        kr_visibility *visibility = &state->request.visibility;
        list(state, 0, ++listed);
        visibility->restricted = true;
        for (size_t i = 0; i < state->adapter_count; i++) {
            visibility->allowed[visibility->count++] = state->adapters[i].identity;
        }
    }
    list(state, listed, kr_api_count);
    kr_machine_join(machine, state->adapters, state->adapter_count);
    add_what_sensors_know(state);
    for (size_t api = 0; api < kr_api_count; api++) {
        kr_worker_end(&state->workers[api]);
    }
    free(state);
    return kr_interrupt_check(error);
}
