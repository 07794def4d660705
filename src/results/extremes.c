#include "results/extremes.h"

#include <math.h>
#include <string.h>

void kr_extremes_take_in(kr_conditions *worst, const kr_conditions *seen)
{
    if (seen->least_clock_hertz > 0 &&
        (worst->least_clock_hertz == 0 || seen->least_clock_hertz < worst->least_clock_hertz)) {
        worst->least_clock_hertz = seen->least_clock_hertz;
    }
    worst->most_clock_hertz = fmax(worst->most_clock_hertz, seen->most_clock_hertz);
    worst->memory_clock_hertz = fmax(worst->memory_clock_hertz, seen->memory_clock_hertz);
    worst->most_celsius = fmax(worst->most_celsius, seen->most_celsius);
    if (seen->other_processes > worst->other_processes) {
        worst->other_processes = seen->other_processes;
    }
    if (seen->throttling && (!worst->throttling || strcmp(worst->throttling, "none") == 0)) {
        worst->throttling = seen->throttling;
    }
    worst->disturbance = worst->disturbance ? worst->disturbance : seen->disturbance;
}
