/* Understands a line: which command it is, its words, and the launch that its settings make. */
#ifndef CUWHY_COMMANDS_CALL_H
#define CUWHY_COMMANDS_CALL_H

#include "cuwhy/parse/settings.h"
#include "cuwhy/session/session.h"

/* One use of a command. Its settings have been applied; its other words are here. */
typedef struct {
    Session *session;
    const struct Command *command;
    Line line;
    const Word *words[WORD_LIMIT];
    int count;
    char *const *program; /* a program's arguments after --, which no line limits; or NULL */
    bool names_code;      /* its words are files, flags or a kernel of the user's */
    Edits edits;
    Launch before;
    Target target_before;
    bool is_no_step; /* for undo: it is undo itself, or its lines are steps of their own */
    Problem problem; /* filled in by a command that returns 2 or 3 */
} Call;

/* Reads `call->line` and edits `state`, but not its GPU. An empty line leaves no command. */
bool call_read(Call *call, const Lesson *lesson, State *state);

/* Appends the command's words, with a space between. Returns their span in the line. */
Span call_join(const Call *call, Text *text);

/* Appends a word as a program would get it, and returns the number of the next. */
int call_take_word(const Call *call, int word, Text *text);
/* Returns whether the word starts with a key such as "csv=", and then takes the rest, interned. */
bool call_take_value(const char *word, const char *key, const char **value);

/* Whether a word of `sweep` lists the values of a define, as in TILE=8,16. */
bool call_is_define(const Call *call, const char *word);

#define SIMULATE_FLAGS_HINT                                                                        \
    "the compiler's flags go in nvcc=\"FLAGS\", and the program's arguments after --"

/* Sets the problem at one word, or with -1 at the end of the line. Returns status 2. */
Status call_refuse(Call *call, int word, const char *format, ...) PRINTF_LIKE(3);

#endif
