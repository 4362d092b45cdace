/* What is entered at an interactive prompt: commands, an answer, or pasted text. */
#ifndef CUWHY_COMMANDS_PROMPT_H
#define CUWHY_COMMANDS_PROMPT_H

#include "cuwhy/session/session.h"

void prompt_run(Session *session, const char *text);

#endif
