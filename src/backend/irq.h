/* Keeping a timed thread off the processor that takes its card's interrupts.
 *
 * NVIDIA's Vulkan raises one at each fence, though it is polled. A thread that the scheduler leaves
 * on that processor is held up by the handler, and its round trip takes three times as long. */
#ifndef KR_BACKEND_IRQ_H
#define KR_BACKEND_IRQ_H

#include <sched.h>

#include "backend/adapter.h"

/* Those that take the card's busiest interrupt; none where the kernel does not tell. */
cpu_set_t kr_irq_processors(const kr_identity *card);

/* Where this thread could run before; nowhere if it was left as it was. */
typedef struct {
    cpu_set_t processors;
} kr_irq_detour;

/* It does nothing if the thread has no other processor. */
kr_irq_detour kr_irq_step_aside(const kr_identity *card);
void kr_irq_step_back(const kr_irq_detour *detour);

/* Whether this thread has one processor, and that is among them. */
bool kr_irq_has_cornered(const kr_identity *card);

#define KR_IRQ_CORNERED                                                                            \
    "has one processor, which also takes the card's interrupts, and that can lengthen each wait"

#endif
