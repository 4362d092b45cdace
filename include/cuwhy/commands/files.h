/* Files as users name them. */
#ifndef CUWHY_COMMANDS_FILES_H
#define CUWHY_COMMANDS_FILES_H

#include "cuwhy/parse/line.h"

/* Like open(2), but "~/" is the home folder, and a failure is a problem that names the file. */
int files_open(const char *name, int flags, Problem *problem);

/* The path of a file in cuwhy's XDG state folder, which is created. False if there is no home. */
bool files_state_path(const char *name, Text *path);

/* Appends a whole file of at most `limit` bytes. */
bool files_read(const char *name, size_t limit, Text *text, Problem *problem);

#endif
