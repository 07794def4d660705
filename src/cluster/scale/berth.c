#include "cluster/scale/berth.h"

#include <stdlib.h>
#include <strings.h>

#include "backend/irq.h"
#include "base/binding.h"
#include "cluster/scale/watchdog.h"
#include "race/fit.h"
#include "race/share_out.h"
#include "race/worker/seat.h"

/* What a rank tells the others of its machine, so that they can share out its devices. */
typedef struct {
    int rank;
    int node;
    size_t count;
    kr_sighting offers[KR_MAX_LANES];
    size_t taken;
} claim;

size_t kr_berth_usual_api(const kr_machine *machine, const kr_lane_choice *choice)
{
    for (size_t i = 0; i < machine->device_count; i++) {
        const kr_device *device = &machine->devices[i];
        for (size_t j = 0; kr_choice_allows(choice, i) && j < device->adapter_count; j++) {
            if (!device->adapters[j].problem[0] && !kr_adapter_is_software(&device->adapters[j])) {
                return device->adapters[j].api;
            }
        }
    }
    return kr_api_count - 1;
}

kr_status kr_berth_offers(const kr_machine *machine, const kr_lane_choice *choice, size_t api,
                          kr_lanes *offers, kr_error *error)
{
    kr_lane_choice wanted = *choice;
    wanted.apis[0] = api;
    wanted.api_count = 1;
    wanted.all_devices |= choice->device_count == 0;
    kr_arena arena = {0};
    kr_lanes lanes;
    kr_status status = kr_lanes_choose(machine, &wanted, &arena, &lanes, error);
    offers->count = 0;
    for (size_t i = 0; status == KR_OK && i < lanes.count; i++) {
        const kr_lane *lane = &lanes.items[i];
        const kr_device *last = offers->count > 0 ? offers->items[offers->count - 1].device : NULL;
        if (!lane->absence &&
            (!last || (last != lane->device && last->kind == lane->device->kind))) {
            offers->items[offers->count++] = *lane;
        }
    }
    if (status == KR_OK && offers->count == 0) {
        status = KR_FAIL(error, KR_UNSUPPORTED, "%s cannot be used: %s", kr_apis[api].title,
                         lanes.items[0].absence);
    }
    kr_arena_free(&arena);
    return status;
}

/* Where one machine plays several nodes, each has a CPU of its own. */
static bool has_taken(const claim *other, const claim *own, size_t offer)
{
    const kr_sighting *seen = &own->offers[offer];
    return kr_sightings_match(&other->offers[other->taken], seen) &&
           (seen->kind != KR_DEVICE_CPU || other->node == own->node);
}

/* How many of the claims before `own` took the device, and the first rank that did. */
static int count_takers(const claim *claims, const claim *own, size_t offer, int *first)
{
    int count = 0;
    *first = own->rank;
    for (const claim *other = claims; other < own; other++) {
        if (has_taken(other, own, offer)) {
            *first = count++ == 0 ? other->rank : *first;
        }
    }
    return count;
}

/* Each rank in turn takes the device that has fewest so far, of those that it sees. */
static kr_lane share_devices(const kr_machine *seen, const kr_lanes *offers, MPI_Comm machine,
                             kr_occupant *own)
{
    int place;
    int size;
    MPI_Comm_rank(machine, &place);
    MPI_Comm_size(machine, &size);
    claim mine = {.rank = own->rank, .node = own->node, .count = offers->count};
    for (size_t i = 0; i < offers->count; i++) {
        mine.offers[i] = kr_sighting_of(seen, offers->items[i].device->id, (uint32_t)own->rank, 0);
    }
    claim *claims = kr_allocate((size_t)size, sizeof *claims);
    MPI_Allgather(&mine, sizeof mine, MPI_BYTE, claims, sizeof mine, MPI_BYTE, machine);
    for (claim *one = claims; one <= claims + place; one++) {
        for (size_t i = 0; i < one->count; i++) {
            int first;
            int takers = count_takers(claims, one, i, &first);
            if (i == 0 || takers < own->turn) {
                one->taken = i;
                own->turn = takers;
                own->device = first;
            }
        }
    }
    own->machine = claims[0].rank;
    const kr_lane lane = offers->items[claims[place].taken];
    free(claims);
    return lane;
}

static kr_team line_up(const kr_occupant *own)
{
    const kr_team *world = kr_world();
    int *turns = kr_allocate((size_t)world->node_size, sizeof *turns);
    MPI_Allgather(&own->turn, 1, MPI_INT, turns, 1, MPI_INT, world->node_ranks);
    int *nodes = kr_allocate((size_t)world->size, sizeof *nodes);
    MPI_Allgather(&world->node, 1, MPI_INT, nodes, 1, MPI_INT, world->ranks);
    int place = 0;
    for (int i = 0; i < world->size; i++) {
        place += nodes[i] < world->node;
    }
    for (int i = 0; i < world->node_size; i++) {
        place += turns[i] < own->turn || (turns[i] == own->turn && i < world->node_rank);
    }
    free(nodes);
    free(turns);
    return kr_team_reorder(world, place);
}

/* Counts the ranks of its machine that may use any of its processors: all, and those before it. */
static size_t count_sharers(const kr_team *all, const cpu_set_t *own, size_t *earlier)
{
    MPI_Comm machine;
    int place;
    int size;
    MPI_Comm_split_type(all->ranks, MPI_COMM_TYPE_SHARED, all->rank, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &place);
    MPI_Comm_size(machine, &size);
    cpu_set_t *sets = kr_allocate((size_t)size, sizeof *sets);
    MPI_Allgather(own, sizeof *own, MPI_BYTE, sets, sizeof *own, MPI_BYTE, machine);
    size_t others = 0;
    *earlier = 0;
    for (int i = 0; i < size; i++) {
        CPU_AND(&sets[i], &sets[i], own);
        others += i != place && CPU_COUNT(&sets[i]) > 0;
        *earlier += i < place && CPU_COUNT(&sets[i]) > 0;
    }
    free(sets);
    MPI_Comm_free(&machine);
    return others + 1;
}

/* As in a worker, threads are pinned unless the user has a view. OpenMP's own places cannot be
 * used, since they would put the threads of every unbound rank on the same processors. */
static void move_in(const kr_berth *berth, const kr_processors *part)
{
    const char *binding = getenv("OMP_PROC_BIND");
    bool is_free = berth->threads > part->count || (binding && strcasecmp(binding, "false") == 0);
    const kr_processors *room = is_free ? &berth->allowed : part;
    kr_keep_to_processors(room->numbers, room->count);
    if (kr_apis[berth->lane.api].runs_host_code) {
        bool pins = !is_free && (binding || getenv("OMP_PLACES") || !getenv("OMP_NUM_THREADS"));
        kr_seat_team(room->numbers, room->count, berth->threads, pins);
        return;
    }
    /* The software drivers would start a thread for every processor of the machine. */
    static const char *const counts[] = {"POCL_MAX_PTHREAD_COUNT", "POCL_CPU_MAX_CU_COUNT",
                                         "LP_NUM_THREADS"};
    for (size_t i = 0; i < KR_COUNT(counts); i++) {
        setenv(counts[i], kr_label_exact(berth->threads).text, false);
    }
}

/* Every rank gets the threads of the one with fewest, since the work is shared out evenly. */
static void share_processors(kr_berth *berth, kr_occupant *own)
{
    const cpu_set_t set = kr_usable_processors();
    berth->allowed = kr_processors_in(&set);
    size_t earlier;
    size_t sharers = count_sharers(&berth->all, &set, &earlier);
    const kr_processors part = kr_processors_part(&berth->allowed, earlier, sharers);
    const kr_host host = kr_host_describe();
    size_t granted = kr_granted_processors(&host);
    const char *given = getenv("OMP_NUM_THREADS");
    long wanted = given ? strtol(given, NULL, 10) : 0;
    uint32_t threads =
        (uint32_t)(wanted > 0 ? (size_t)wanted : kr_max(1, kr_min(part.count, granted / sharers)));
    MPI_Allreduce(MPI_IN_PLACE, &threads, 1, MPI_UINT32_T, MPI_MIN, berth->all.ranks);
    berth->threads = berth->lane.device->kind == KR_DEVICE_CPU ? threads : 0;
    own->lacks_core = earlier >= kr_processors_core_count(&berth->allowed);
    own->lacks_processor = (earlier + 1) * kr_max(1, berth->threads) > granted;
    if (berth->threads > 0) {
        move_in(berth, &part);
    }
}

static kr_status check_lane(const kr_berth *berth, const kr_occupant *own, kr_error *error)
{
    const kr_device *device = berth->lane.device;
    int is_cpu = device->kind == KR_DEVICE_CPU;
    int first_is_cpu = is_cpu;
    MPI_Bcast(&first_is_cpu, 1, MPI_INT, 0, berth->all.ranks);
    if (is_cpu != first_is_cpu) {
        return KR_FAIL(error, KR_UNSUPPORTED, "%s runs on %s here, and on %s at rank 0",
                       kr_apis[berth->lane.api].title, is_cpu ? "the CPU" : "a GPU",
                       is_cpu ? "a GPU" : "the CPU");
    }
    if (own->turn > 0 && device->facts.exclusive) {
        return KR_FAIL(error, KR_UNSUPPORTED,
                       "%s is in exclusive compute mode, and rank %d has it; start one rank for "
                       "each GPU",
                       device->name, own->device);
    }
    return KR_OK;
}

/* The slowest rank sets the time, so every rank gets the note. */
static void note_the_cornered(kr_berth *berth)
{
    int rank = kr_irq_has_cornered(&berth->lane.device->identity) ? kr_world()->rank : -1;
    MPI_Allreduce(MPI_IN_PLACE, &rank, 1, MPI_INT, MPI_MAX, berth->all.ranks);
    if (rank >= 0) {
        kr_notes_add(&berth->notes, "rank %d " KR_IRQ_CORNERED, rank);
    }
}

kr_status kr_berth_take(const kr_machine *seen, const kr_lanes *offers, const kr_setup *setup,
                        kr_berth *berth, kr_error *error)
{
    const kr_team *world = kr_world();
    kr_watchdog_allow(1, "the devices were shared out");
    kr_occupant own = {.rank = world->rank, .node = world->node};
    MPI_Comm machine;
    MPI_Comm_split_type(world->ranks, MPI_COMM_TYPE_SHARED, world->rank, MPI_INFO_NULL, &machine);
    *berth = (kr_berth){.lane = share_devices(seen, offers, machine, &own),
                        .free_bytes = kr_host_free_bytes()};
    MPI_Comm_free(&machine);
    kr_format(own.host, sizeof own.host, "%s", kr_host_describe().name);
    kr_format(own.device_name, sizeof own.device_name, "%s", berth->lane.device->name);
    kr_format(own.driver, sizeof own.driver, "%s", berth->lane.adapter->driver);
    berth->all = line_up(&own);
    share_processors(berth, &own);
    berth->occupants = kr_allocate((size_t)world->size, sizeof own);
    MPI_Allgather(&own, sizeof own, MPI_BYTE, berth->occupants, sizeof own, MPI_BYTE,
                  berth->all.ranks);
    KR_TRY(kr_team_agree(&berth->all, check_lane(berth, &own, error), error));

    kr_watchdog_allow_alone("its driver was opened");
    kr_status status =
        kr_context_open(berth->lane.adapter, setup, &berth->context, &berth->notes, error);
    kr_watchdog_allow(1, "the drivers were opened");
    note_the_cornered(berth);
    return kr_team_agree(&berth->all, status, error);
}

void kr_berth_leave(kr_berth *berth)
{
    if (berth->occupants) {
        kr_watchdog_allow_alone("its driver was closed");
        kr_context_close(berth->context);
        kr_watchdog_allow(1, "the drivers were closed");
        kr_keep_to_processors(berth->allowed.numbers, berth->allowed.count);
        kr_team_meet(&berth->all);
        kr_team_free(&berth->all);
        free(berth->occupants);
    }
    *berth = (kr_berth){0};
}

kr_envelope kr_berth_envelope(const kr_berth *berth, uint32_t ranks)
{
    const kr_occupant *own = &berth->occupants[berth->all.rank];
    uint64_t on_machine = 0;
    uint64_t on_device = 0;
    for (const kr_occupant *other = berth->occupants; other < berth->occupants + ranks; other++) {
        on_machine += other->machine == own->machine;
        on_device += other->device == own->device;
    }
    kr_device part = *berth->lane.device;
    part.facts.memory_bytes /= kr_max(1, on_device);
    part.facts.compute_units = berth->threads > 0 ? berth->threads : part.facts.compute_units;
    kr_lanes lanes = {.items = {berth->lane}, .count = 1};
    lanes.items[0].device = &part;
    kr_envelope envelope = kr_envelope_of(&lanes, berth->free_bytes / kr_max(1, on_machine));

    kr_envelope *each = kr_allocate((size_t)berth->all.size, sizeof *each);
    MPI_Allgather(&envelope, sizeof envelope, MPI_BYTE, each, sizeof envelope, MPI_BYTE,
                  berth->all.ranks);
    envelope = each[0];
    for (uint32_t i = 1; i < ranks; i++) {
        kr_envelope_share(&envelope, &each[i]);
    }
    free(each);
    return envelope;
}

void kr_berth_locate(const kr_berth *berth, kr_scaling_point *point)
{
    for (const kr_occupant *one = berth->occupants; one < berth->occupants + point->footing.ranks;
         one++) {
        bool is_first = true;
        for (const kr_occupant *other = berth->occupants; one->turn > 0 && other < one; other++) {
            is_first &= other->device != one->device;
        }
        point->footing.nodes = (uint32_t)one->node + 1;
        point->devices += is_first;
        point->shares_device |= !is_first && berth->threads == 0;
        point->is_crowded |= one->lacks_processor;
    }
}

static void warn(const kr_berth *berth, kr_notes *warnings)
{
    const kr_occupant *first = berth->occupants;
    bool is_short = false;
    bool is_unlike = false;
    for (const kr_occupant *one = first; one < first + berth->all.size; one++) {
        if (!is_short && (one->lacks_processor || one->lacks_core)) {
            is_short = true;
            kr_notes_add(warnings, "from %d ranks on, the %s of %s, so they slow each other",
                         (int)(one - first) + 1,
                         one->lacks_core ? "ranks outnumber the cores"
                                         : "threads outnumber the processors",
                         one->host);
        }
        if (!is_unlike && strcmp(one->device_name, first->device_name) != 0) {
            is_unlike = true;
            kr_notes_add(warnings,
                         "the devices are unlike (%s on %s, %s on %s), and the work is shared out "
                         "evenly, so the slowest sets the pace",
                         first->device_name, first->host, one->device_name, one->host);
        }
    }
}

void kr_berth_describe(const kr_berth *berth, kr_scaling *scaling, kr_arena *arena)
{
    scaling->api = berth->lane.api;
    scaling->is_software = kr_adapter_is_software(berth->lane.adapter);
    scaling->threads = berth->threads;
    scaling->member_count = (size_t)berth->all.size;
    scaling->members = kr_arena_allocate(arena, scaling->member_count, sizeof *scaling->members);
    for (size_t i = 0; i < scaling->member_count; i++) {
        const kr_occupant *one = &berth->occupants[i];
        scaling->members[i] = (kr_member){
            .rank = (uint32_t)one->rank,
            .host = kr_arena_format(arena, "%s", one->host),
            .device = kr_arena_format(arena, "%s", one->device_name),
            .driver = kr_arena_format(arena, "%s", one->driver),
            .device_number = (uint32_t)one->device,
        };
    }
    kr_notes_merge(&scaling->notes, &berth->notes);
    warn(berth, &scaling->warnings);
}
