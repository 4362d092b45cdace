/* The last simulation, and what the user is looking at in it. */
#ifndef CUWHY_SESSION_INSPECTION_H
#define CUWHY_SESSION_INSPECTION_H

#include "cuwhy/debug/last_run.h"
#include "cuwhy/harness/access_map.h"
#include "cuwhy/session/state.h"

/* Its texts are interned. */
typedef struct {
    bool is_on;
    Position position;
    Position anchor;   /* where the user last went other than by changing the thread */
    bool is_start;     /* it has not moved yet */
    Position *earlier; /* that `back` returns to */
    size_t earlier_count;
    Breakpoints breakpoints;
    const char *lanes, *table; /* what is displayed, or NULL */
    const char *repeat;        /* the line that Enter stands for, or NULL */
    json_t *view;              /* of the position */
    uint64_t moves;            /* counts them, so that the screen can follow */
} Debugger;

/* A zeroed one is empty. */
typedef struct {
    LastRun run;
    uint64_t number; /* of that run, from 1 */
    /* What it was made of. */
    const LoadedCode *code;
    const Lesson *lesson; /* that it answered, or NULL */
    const char *kernel;
    Launch launch;
    int64_t names_serial;
    bool is_checked;     /* rather than only watched */
    const char *against; /* the reference that it was compared with, on data of its own; or NULL */
    AccessMap wrong;     /* of that comparison, if its watch is set */
    json_t *answers;     /* of `why`, each about a read of an earlier one; or NULL */
    Debugger debugger;
} Inspection;

/* Takes over the file, as last_run_keep() does. `diagnosis` is NULL if nothing was checked. */
void inspection_keep(Inspection *inspection, const State *state, JobFile *file, const Text *ptx,
                     const Diagnosis *diagnosis);
/* Whether the same simulation would come of the state now. */
bool inspection_is_current(const Inspection *inspection, const State *state);
/* The debugger is on only as long as the code and the launch stay. */
bool inspection_is_debugging(const Inspection *inspection, const State *state);
void inspection_free(Inspection *inspection);

#endif
