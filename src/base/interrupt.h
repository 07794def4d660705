/* Ctrl-C, and being told to end. The first signal only sets a flag, so that the program can stop
 * its workers and keep its results. A second one ends it at once. */
#ifndef KR_BASE_INTERRUPT_H
#define KR_BASE_INTERRUPT_H

void kr_interrupt_catch(void);

/* The signal that came, or 0. */
int kr_interrupted(void);

#endif
