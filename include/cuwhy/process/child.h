/* Starts child processes, and waits for them. */
#ifndef CUWHY_PROCESS_CHILD_H
#define CUWHY_PROCESS_CHILD_H

#include <stdbool.h>
#include <sys/types.h>

/* How a front end stays alive while a worker is busy. */
typedef struct {
    /* Returns when `fd` can be read, or after `milliseconds` at most; false if the user gave up. */
    bool (*wait)(int fd, int milliseconds, const char *doing);
    const char *doing;
} Waiter;

/* After a fork: it leaves the terminal and its signals to the parent, dies with it, and has `fd` as
 * its input and output. */
void child_detach(int fd, pid_t parent);

#endif
