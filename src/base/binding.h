/* Which of its machine's processors this process may use, and how much of them. */
#ifndef KR_BASE_BINDING_H
#define KR_BASE_BINDING_H

#include <sched.h>

#include "base/host.h"

/* Those that this thread may run on; none if that cannot be told. */
cpu_set_t kr_usable_processors(void);

/* The same as a rising list. Gives its length. */
size_t kr_list_usable_processors(uint16_t numbers[CPU_SETSIZE]);

/* Keeps this thread, and those that it starts from now on, to the processors. */
void kr_keep_to_processors(const uint16_t *numbers, size_t count);

/* Those in one of the kernel's files, as "0-3,8,10-11"; none if it cannot be read. */
cpu_set_t kr_processors_listed(const char *path);

/* All that the machine has, whoever may use them; or 0. */
uint32_t kr_online_processors(void);

/* The host's usable processors, or fewer where a control group rations their time. */
uint32_t kr_granted_processors(const kr_host *host);

#endif
