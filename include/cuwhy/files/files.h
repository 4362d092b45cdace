/* Files as users name them. */
#ifndef CUWHY_FILES_FILES_H
#define CUWHY_FILES_FILES_H

#include "cuwhy/parse/line.h"

/* Appends a name, in which "~/" is the home folder. */
void files_expand(Text *path, const char *name);

/* Like open(2) on such a name. A failure is a problem that names the file. */
int files_open(const char *name, int flags, Problem *problem);

/* Whether this file can be written, and is new, empty, or starts with `title`. */
bool files_may_replace(const char *name, const char *title, Problem *problem);
/*
 * Replaces a file in one step, so that it is always wholly the old one or wholly the new one.
 * Returns a descriptor at its end, for the caller to close; or -1. A device or a pipe is simply
 * written to.
 */
int files_replace(const char *name, const char *bytes, size_t length, Problem *problem);
/* Both together. */
bool files_write(const char *name, const char *title, const Text *text, Problem *problem);

/* Appends a whole file of at most `limit` bytes. "-" is standard input. */
bool files_read(const char *name, size_t limit, Text *text, Problem *problem);

#endif
