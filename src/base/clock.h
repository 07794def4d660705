/* The one clock that every verdict uses. */
#ifndef KR_BASE_CLOCK_H
#define KR_BASE_CLOCK_H

/* The host's monotonic time, from an arbitrary start. */
double kr_clock_seconds(void);

#endif
