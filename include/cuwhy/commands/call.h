/* Understands a line: which command it is, its words, and the launch that its settings make. */
#ifndef CUWHY_COMMANDS_CALL_H
#define CUWHY_COMMANDS_CALL_H

#include "cuwhy/commands/table.h"

/* Reads `call->line` and edits `state`, but not its GPU. An empty line leaves no command. */
bool call_read(Call *call, const Lesson *lesson, State *state);

#endif
