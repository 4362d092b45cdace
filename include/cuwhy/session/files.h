/* Files as users name them. */
#ifndef CUWHY_SESSION_FILES_H
#define CUWHY_SESSION_FILES_H

#include "cuwhy/parse/line.h"

#include <stdio.h>

/* Appends a name, in which "~/" is the home folder. */
void files_expand(Text *path, const char *name);

/* Like open(2) on such a name. A failure is a problem that names the file. */
int files_open(const char *name, int flags, Problem *problem);

/*
 * Opens a file to be written from its start, unless it holds something that does not begin with
 * `title`. What was there stays until it is overwritten, so a full disk does not leave it empty.
 */
int files_replace(const char *name, const char *title, Problem *problem);

/* Cuts off the rest of what was there. Returns whether all was written. */
bool files_close_replaced(FILE *file);

/* Appends a whole file of at most `limit` bytes. "-" is standard input. */
bool files_read(const char *name, size_t limit, Text *text, Problem *problem);

#endif
