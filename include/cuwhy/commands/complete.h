/* What Tab can put at the end of a line. */
#ifndef CUWHY_COMMANDS_COMPLETE_H
#define CUWHY_COMMANDS_COMPLETE_H

#include "cuwhy/session/session.h"

/*
 * Appends each candidate for the last word of `line`, with a newline after it. A word starts after
 * a space or "=". Returns whether file names are candidates too.
 */
bool complete_line(const Session *session, const char *line, Text *candidates);

#endif
