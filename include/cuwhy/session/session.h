/*
 * What lasts from one line to the next: the state, the devices, the front end and the transcript.
 */
#ifndef CUWHY_SESSION_SESSION_H
#define CUWHY_SESSION_SESSION_H

#include "cuwhy/device/devices.h"
#include "cuwhy/harness/access_map.h"
#include "cuwhy/parse/line.h"
#include "cuwhy/report/map.h"
#include "cuwhy/session/inspection.h"
#include "cuwhy/session/latest.h"
#include "cuwhy/session/state.h"
#include "cuwhy/toolchain/kernel_build.h"

/* The exit status is the highest that was met. `trace` also passes on its program's. */
typedef enum {
    STATUS_FINE,
    STATUS_FOUND,
    STATUS_NOT_UNDERSTOOD,
    STATUS_NO_GPU,
    STATUS_INCOMPLETE = STATUS_NO_GPU, /* of a simulation */
    STATUS_NOT_STARTED = 127,
} Status;

#define LESSON_IS_OPEN "a lesson is open, and this would replace its launch; learn stop leaves it"

typedef enum {
    OUTPUT_RESULT,
    OUTPUT_HEADLINE, /* a result that matters more than the one before it */
    OUTPUT_ECHO,     /* the line that is about to be answered */
    OUTPUT_PAGE,     /* a result that the full screen shows apart from the transcript */
    OUTPUT_JSON,     /* a line to write as it is */
    OUTPUT_NOTICE,   /* not a result: standard error, where there is one */
    OUTPUT_JSON_NOTICE,
} OutputKind;

/* Lending the terminal to a program. To linger is to return once the user has read its output. */
typedef enum { LOAN_START, LOAN_END_AFTER_KEY, LOAN_END } TerminalLoan;

typedef struct {
    void (*show)(const Doc *doc, OutputKind kind);
    bool (*wait)(int fd, int milliseconds, const char *doing); /* as in Waiter */
    void (*lend_terminal)(TerminalLoan step);
    bool interactive, full_screen;
    bool shows_gauges; /* beside each answer, which need not repeat them */

    int width; /* for pictures */
} Frontend;

/* What a command asks of an interactive front end. */
typedef enum {
    REQUEST_NONE,
    REQUEST_QUIT,
    REQUEST_CLEAR,
    REQUEST_PICK_GPU,
    REQUEST_MAP,
    REQUEST_FULL_HEIGHT
} UiRequest;

/* The script that is being read, if any. */
typedef struct Origin {
    const char *name; /* NULL for standard input */
    long line;
    dev_t device;
    ino_t inode;
    struct Origin *outer;
} Origin;

enum { UNDO_LIMIT = 32 };

typedef struct {
    Snapshot *items;
    int count, next;
} UndoRing;

typedef struct {
    Frontend frontend;
    bool json; /* only output.c looks at it */
    State state;
    UndoRing undo;
    Devices devices;
    CompiledKernel compiled; /* the last one, in case it is wanted again */
    AccessMap accesses;      /* of the last map of a buffer */
    Inspection inspection;
    Latest latest;
    Origin *origin;
    Text unsaved_progress;
    Text draft;        /* of `edit`, which cuwhy could not take */
    Text awaits_yes;   /* a line that asked a question, and is run again if the answer is yes */
    bool is_confirmed; /* while that happens */
    const char *permitted_file; /* interned: the last whose host code the user has started */

    Doc doc;     /* the result that is being written */
    Doc *held;   /* takes the results in text for the time being, or is NULL */
    Doc picture; /* the last map or chart */
    Doc transcript;
    bool transcript_cut;

    Status status;
    UiRequest request;
    MapView map;            /* for REQUEST_MAP */
    bool simulation_failed; /* the last line that asked for one was refused */
    bool is_last_line;      /* no command can follow the one that runs */
    bool mouse_is_off;
    bool interrupted; /* by Ctrl-C, which also ends a script */
    double polled_at;
} Session;

void session_start(Session *session, bool json);
void session_end(Session *session);

/* Runs it while the front end says what cuwhy is `doing`, and takes note of a Ctrl-C. */
void session_run(Session *session, Experiment *experiment, const char *doing);

/* Puts a question about the last simulation, within a time limit, and takes note of a Ctrl-C. */
json_t *session_ask(Session *session, Inquiry *question, void *data, size_t size, Problem *problem);
/* Keeps a simulation for why and the debugger, as inspection_keep() does, and its result. */
void session_keep_run(Session *session, const State *state, JobFile *file, const Text *ptx,
                      const Diagnosis *diagnosis);
/* NULL if there is none that is current. */
const Latest *session_latest(const Session *session);
bool session_is_debugging(const Session *session);

/* Whether its commands come from standard input, as a script. */
bool session_reads_input(const Session *session);

/* For long work to call often: it keeps the front end alive, and tells of Ctrl-C. */
bool session_is_interrupted(Session *session, const char *doing);

#endif
