/* Starts child processes, waits for them and stops them. */
#ifndef CUWHY_PROCESS_CHILD_H
#define CUWHY_PROCESS_CHILD_H

#include "cuwhy/base/text.h"

#include <stdbool.h>
#include <sys/types.h>

/* How a front end stays alive while a child is busy. */
typedef struct {
    /* Returns when `fd` can be read, or after `milliseconds` at most; false if the user gave up. */
    bool (*wait)(int fd, int milliseconds, const char *doing);
    const char *doing;
} Waiter;

typedef enum {
    CHILD_HELPER,   /* away from the terminal's signals, and killed when cuwhy dies */
    CHILD_SURVIVOR, /* the same, but it outlives cuwhy */
    CHILD_USERS,    /* as a shell starts it: in cuwhy's group, with the signals that cuwhy got */
} ChildKind;

/* A stream is one of the parent's descriptors, or /dev/null, or a pipe to Child.fd. */
enum { CHILD_NULL = -1, CHILD_PIPE = -2 };

typedef struct {
    int input, output, errors;
} ChildStreams;

#define CHILD_NO_STREAMS ((ChildStreams){CHILD_NULL, CHILD_NULL, CHILD_NULL})

typedef struct {
    /* Either a program and its arguments, which end with NULL, or a function. */
    const char *const *words;
    void (*function)(void *context);
    void *context;

    ChildStreams streams;
    ChildKind kind;
    pid_t group;           /* the process group that it joins; with 0 it leads a new one */
    const Text *variables; /* NAME=VALUE; those that are not empty join its environment */
    size_t variable_count;
} ChildPlan;

/* A zeroed Child has not been started. */
typedef struct {
    pid_t pid;
    int fd; /* what it writes to CHILD_PIPE; a function's can also be read once it has ended */
    bool has_ended;
    int status; /* then, as waitpid() gives it */
} Child;

/* Call it before cuwhy changes any signal. */
void child_note_signals(void);
/* Whether cuwhy was started with this signal ignored. */
bool child_ignores(int signal);

/* Returns errno, also if the program cannot be executed. */
int child_start(Child *child, const ChildPlan *plan);

/* Turns a child that runs a function into a program. Returns errno if it cannot. */
int child_execute(const char *const *words);

typedef enum { CHILD_ENDED, CHILD_LATE, CHILD_CANCELLED } ChildWait;

/* Waits until `deadline`, a time of util_now(); with 0 it only looks. `waiter` may be NULL. */
ChildWait child_wait(Child *child, const Waiter *waiter, double deadline);

/* Kills it and the group that it leads, unless it has ended, and zeroes it. Every child that was
 * started needs this. Returns its status. */
int child_stop(Child *child);

#endif
