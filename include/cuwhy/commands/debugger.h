/* What the debugger's commands share, and what other commands need of it. */
#ifndef CUWHY_COMMANDS_DEBUGGER_H
#define CUWHY_COMMANDS_DEBUGGER_H

#include "cuwhy/commands/call.h"
#include "cuwhy/debug/motion.h"

/* Sets the problem unless the debugger is on. */
bool debugger_is_needed(Call *call);
/* A motion from where it stands, with its displays. */
Motion debugger_motion(const Session *session, MotionKind kind);
/* Makes the motion and keeps its view, or sets the problem and changes nothing. */
bool debugger_move(Call *call, Motion *motion);
/* Shows the view that was kept. */
void debugger_show(Call *call, bool names_launch);
/* All of a call's words, as an expression. */
Wanted debugger_words(const Call *call, int first);

Status debugger_thread(Call *call);

/* The line that a short form such as "n" or "p sum" stands for, interned; or else `text` itself. */
const char *debugger_expand(const Session *session, const char *text);

#endif
