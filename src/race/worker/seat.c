#include "race/worker/seat.h"

#include <stdlib.h>
#ifdef _OPENMP
#include <omp.h>
#endif

#include "base/arena.h"
#include "base/binding.h"

uint32_t kr_usual_threads(void)
{
#ifdef _OPENMP
    return (uint32_t)omp_get_max_threads();
#else
    return 1;
#endif
}

/* A thread that is left out of the team would spin for some milliseconds, on another's seat. */
static void size_team(uint32_t threads)
{
#if defined(_OPENMP) && (_OPENMP >= 201811 || __GNUC__ >= 9)
    omp_pause_resource_all(omp_pause_soft);
#endif
#ifdef _OPENMP
    omp_set_num_threads((int)threads);
#else
    (void)threads;
#endif
}

static void trade_place(cpu_set_t *place)
{
    const cpu_set_t before = kr_usable_processors();
    sched_setaffinity(0, sizeof *place, place);
    *place = before;
}

/* Each thread moves to its place in the list, and leaves there the one that it had. */
static void trade_places(const kr_former_seat *former)
{
#ifdef _OPENMP
    if (former->team > 0) {
#pragma omp parallel
        trade_place(&former->places[omp_get_thread_num()]);
        return;
    }
#endif
    trade_place(former->places);
}

kr_former_seat kr_seat_take(const kr_seat *seat, bool is_team)
{
    kr_former_seat former = {.threads = seat->threads};
    if (seat->threads == 0) {
        return former;
    }
    former.places = kr_allocate(seat->threads, sizeof *former.places);
    for (size_t i = 0; i < seat->threads; i++) {
        CPU_SET(seat->processors[i], &former.places[i]);
    }
    if (is_team) {
        former.team = kr_usual_threads();
        size_team(seat->threads);
    }
    trade_places(&former);
    return former;
}

void kr_seat_leave(kr_former_seat *former)
{
    if (former->threads > 0) {
        trade_places(former);
    }
    if (former->team > 0) {
        size_team(former->team);
    }
    free(former->places);
    *former = (kr_former_seat){0};
}

void kr_seat_team(const uint16_t *processors, size_t count, uint32_t threads, bool pins)
{
#ifdef _OPENMP
    omp_set_dynamic(false);
    omp_set_num_threads((int)threads);
#pragma omp parallel
    if (pins) {
        /* Spread out, so that few threads get a core each. */
        kr_keep_to_processors(&processors[(size_t)omp_get_thread_num() * count / threads], 1);
    } else {
        kr_keep_to_processors(processors, count);
    }
#else
    (void)processors;
    (void)count;
    (void)threads;
    (void)pins;
#endif
}
