/* A user's program, run as a shell would run it: with cuwhy's terminal, files and signals. */
#ifndef CUWHY_DEVICE_PROGRAM_H
#define CUWHY_DEVICE_PROGRAM_H

#include "cuwhy/base/text.h"

#include <signal.h>
#include <stdbool.h>

typedef struct {
    pid_t pid;
    sigset_t relayed, mask_before;
    int status;                    /* as a shell gives it */
    bool interrupted, told_to_end; /* cuwhy got SIGINT; or SIGTERM or SIGHUP */
} Program;

/* Call it before cuwhy changes any signal. Programs start with what it finds. */
void program_note_signals(void);

/*
 * `words` ends with NULL. The `variables` that are not empty join the environment. Returns errno.
 */
int program_start(Program *program, char *const *words, const Text *variables, size_t count,
                  bool with_input);

/* Passes signals on for a moment. Returns false once the program has ended. */
bool program_runs(Program *program);

/* Until this, no signal ends cuwhy. */
void program_release(Program *program);

#endif
