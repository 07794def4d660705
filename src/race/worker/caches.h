/* Where the drivers keep their caches, when that is not the user's own place.
 *
 * A race that times builds gives them a folder of their own. It starts empty, and the user's caches
 * are neither read nor filled. The parent owns the folder, since a worker may be killed. */
#ifndef KR_RACE_WORKER_CACHES_H
#define KR_RACE_WORKER_CACHES_H

#include "base/scratch.h"

/* A zeroed one stands for the user's own caches. */
typedef kr_scratch kr_caches;

/* Makes the folder beside the user's caches, so that it is on the same disk, or else among the
 * temporary files. */
kr_status kr_caches_create(kr_caches *caches, kr_error *error);

/* Points this process's drivers at the folder, if there is one. None may be loaded yet. */
void kr_caches_adopt(const kr_caches *caches);

/* Removes the folder, if there is one, with all that is in it. */
void kr_caches_remove(kr_caches *caches);

/* Drivers vanish, fail or crash where the user's caches are missing, read-only or full. Then this
 * gives those of this process and its workers a temporary folder, and gives true with a remark. */
bool kr_caches_shelter(kr_error *remark);
void kr_caches_end_shelter(void);

#endif
