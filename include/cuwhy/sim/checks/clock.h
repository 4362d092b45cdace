/*
 * A vector clock: for each agent, such as a stream or a thread, the time before which all that it
 * did is known to have happened. NULL is the clock that knows nothing.
 */
#ifndef CUWHY_SIM_CHECKS_CLOCK_H
#define CUWHY_SIM_CHECKS_CLOCK_H

#include <stdint.h>

/* Clocks share their parts and count their owners, so one thread at a time may use them. */
typedef struct Clock Clock;

/* How many agents it knows of. */
uint32_t clock_size(const Clock *clock);
/* 0 if it knows nothing of this agent. */
uint64_t clock_time(const Clock *clock, uint64_t agent);
/* Both make `*clock` know at least as much. `other` keeps its owner. */
void clock_advance(Clock **clock, uint64_t agent, uint64_t time);
void clock_join(Clock **clock, Clock *other);
/* Leaves NULL. */
void clock_free(Clock **clock);

#endif
