/* Finding the machine's devices. Each API is asked in a worker, so a broken driver hides no other.
 */
#ifndef KR_RACE_SURVEY_H
#define KR_RACE_SURVEY_H

#include "results/machine.h"

/* Fails only if interrupted. The caller ends the machine with kr_machine_free either way. */
kr_status kr_survey(double timeout_seconds, kr_machine *machine, kr_error *error);

#endif
