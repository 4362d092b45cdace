/* Judges and shows all that was found in some text, and keeps what later commands need. */
#ifndef CUWHY_COMMANDS_READING_H
#define CUWHY_COMMANDS_READING_H

#include "cuwhy/commands/session.h"

typedef struct {
    Session *session;
    const char *file;
    uint32_t named; /* settings of the command, which hold for each launch */
    Status status;
    Problem *problem;

    json_t *held; /* the last launch's object, which also carries what is no launch */
    bool silent;  /* `let` prints nothing as JSON */
    bool has_choice, choice_is_faulty, shown_any;
    Launch choice;       /* the first faulty launch, or else the last; it becomes the current one */
    size_t choice_index; /* among the launches of the code, from 1; 0 if it is from a log */
} Reading;

/* Readies `paste` to be fed. */
void reading_start(Reading *reading, Paste *paste);

/* After paste_finish(). Takes the source and the kernels out of `paste`. */
Status reading_finish(Reading *reading, Paste *paste);

/* Shows the launches of the kept code again, as the names now are. */
Status reading_repeat(Session *session, Problem *problem);

/* For text that was pasted at a prompt. Returns false, having shown nothing, if it holds nothing.
 */
bool reading_try_text(Session *session, const char *text);

void reading_refuse_empty(Problem *problem, const char *file);

#endif
