/* The threads of this process that help to run blocks. */
#ifndef CUWHY_SIM_EXEC_POOL_H
#define CUWHY_SIM_EXEC_POOL_H

#include <stdbool.h>

/* Whether this thread is one of them. */
bool pool_is_helper(void);

/* The cores that this process may use. */
unsigned pool_cores(void);

/*
 * Calls `work` with the number 0, and meanwhile with other numbers below `count` on other threads.
 * A thread that is not ready by the time that the first call returns is left out.
 */
void pool_run(unsigned count, void (*work)(void *context, unsigned number), void *context);

#endif
