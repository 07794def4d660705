/* Ctrl-C, and being told to end. The first signal only sets a flag, so that the program can stop
 * its workers and keep its results. Another, a second later, ends it at once. */
#ifndef KR_BASE_INTERRUPT_H
#define KR_BASE_INTERRUPT_H

#include "base/error.h"

void kr_interrupt_catch(void);

/* The signal that came, or 0. */
int kr_interrupted(void);

/* KR_INTERRUPTED once one has come. */
kr_status kr_interrupt_check(kr_error *error);

/* Dies of that signal if there was one, so that a shell's loop stops too. */
void kr_interrupt_obey(void);

#endif
