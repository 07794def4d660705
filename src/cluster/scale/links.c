#include "cluster/scale/links.h"

#include "backend/irq.h"
#include "base/clock.h"
#include "cluster/mailbox.h"
#include "cluster/scale/watchdog.h"
#include "results/statistics.h"

enum {
    SHORT_BYTES = 8,
    LONG_BYTES = 4 << 20,
    BATCHES = 7
};

static const double batch_seconds = 0.001;

typedef struct {
    const kr_team *team;
    kr_buffer *buffer; /* for staging */
    void *bytes;
    int size_bytes;
    kr_status status;
    kr_error *error;
} errand;

static void ping_pong(errand *trip)
{
    const kr_team *pair = trip->team;
    for (int sender = 0; sender < 2; sender++) {
        if (pair->rank == sender) {
            MPI_Send(trip->bytes, trip->size_bytes, MPI_BYTE, !pair->rank, 0, pair->ranks);
        } else {
            MPI_Recv(trip->bytes, trip->size_bytes, MPI_BYTE, sender, 0, pair->ranks,
                     MPI_STATUS_IGNORE);
        }
    }
}

static void reduce(errand *trip)
{
    double numbers[2] = {0};
    MPI_Allreduce(MPI_IN_PLACE, numbers, KR_COUNT(numbers), MPI_DOUBLE, MPI_SUM, trip->team->ranks);
}

static void stage(errand *trip)
{
    uint64_t size_bytes = (uint64_t)trip->size_bytes;
    if (trip->status == KR_OK) {
        trip->status = kr_buffer_read_part(trip->buffer, 0, trip->bytes, size_bytes, trip->error);
    }
    if (trip->status == KR_OK) {
        trip->status = kr_buffer_write_part(trip->buffer, 0, trip->bytes, size_bytes, trip->error);
    }
}

/* The seconds of one errand: the median of batches, each by its slowest rank. The first errand,
 * which may have to connect, does not count. */
static double time_errand(void (*run)(errand *), errand *trip, int size_bytes)
{
    double seconds[BATCHES];
    trip->size_bytes = size_bytes;
    run(trip);
    for (size_t done = 0, count = 1; done < BATCHES;) {
        MPI_Barrier(trip->team->ranks);
        double start = kr_clock_seconds();
        for (size_t i = 0; i < count; i++) {
            run(trip);
        }
        double taken = kr_clock_seconds() - start;
        MPI_Allreduce(MPI_IN_PLACE, &taken, 1, MPI_DOUBLE, MPI_MAX, trip->team->ranks);
        if (taken < batch_seconds) {
            count *= 2;
            done = 0;
        } else {
            seconds[done++] = taken / (double)count;
        }
    }
    return kr_median(seconds, BATCHES);
}

/* The first two of those that join exchange messages, and then all of them reduce. */
static kr_link measure_among(const kr_berth *berth, bool joins, errand *trip)
{
    kr_link link = {0};
    kr_team team;
    kr_team pair;
    if (!kr_team_form(&berth->all, joins, &team)) {
        return link;
    }
    if (team.size > 1 && kr_team_form(&team, team.rank < 2, &pair)) {
        trip->team = &pair;
        link.latency_seconds = time_errand(ping_pong, trip, SHORT_BYTES) / 2;
        link.bytes_per_second = 2.0 * LONG_BYTES / time_errand(ping_pong, trip, LONG_BYTES);
        int machines[2];
        MPI_Allgather(&berth->occupants[berth->all.rank].machine, 1, MPI_INT, machines, 1, MPI_INT,
                      pair.ranks);
        link.is_shared_memory = machines[0] == machines[1];
        kr_team_free(&pair);
    }
    if (team.size > 1) {
        kr_team_meet(&team);
        trip->team = &team;
        link.reduction_seconds = time_errand(reduce, trip, 0);
        link.ranks = (uint32_t)team.size;
    }
    trip->team = NULL;
    kr_team_free(&team);
    return link;
}

static kr_link measure_staging(const kr_berth *berth, errand *trip)
{
    kr_link link = {0};
    kr_team alone;
    if (!kr_team_form(&berth->all, berth->all.rank == 0, &alone)) {
        return link;
    }
    trip->team = &alone;
    trip->status = kr_buffer_create(berth->context, LONG_BYTES, &trip->buffer, trip->error);
    if (trip->status == KR_OK) {
        const kr_irq_detour detour = kr_irq_step_aside(&berth->lane.device->identity);
        link.latency_seconds = time_errand(stage, trip, SHORT_BYTES);
        link.bytes_per_second = LONG_BYTES / time_errand(stage, trip, LONG_BYTES);
        kr_irq_step_back(&detour);
    }
    kr_buffer_free(trip->buffer);
    trip->team = NULL;
    kr_team_free(&alone);
    return link;
}

kr_status kr_links_measure(const kr_berth *berth, kr_scaling *scaling, kr_error *error)
{
    const kr_team *all = &berth->all;
    if (all->size == 1) {
        return KR_OK;
    }
    kr_watchdog_allow(1, "latency and bandwidth were measured");
    kr_mailbox mailbox = kr_mailbox_open(berth->context, LONG_BYTES);
    errand trip = {.bytes = mailbox.bytes, .error = error};
    scaling->within_node = measure_among(berth, all->node == 0, &trip);
    scaling->between_nodes = measure_among(berth, all->node_rank == 0, &trip);
    if (!kr_apis[berth->lane.api].runs_host_code) {
        scaling->staging = measure_staging(berth, &trip);
    }
    kr_mailbox_close(&mailbox);
    return kr_team_agree(all, trip.status, error);
}
