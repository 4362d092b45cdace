/* The files of lines that cuwhy keeps in its XDG state folder. Any number of copies share them. */
#ifndef CUWHY_FILES_STATE_FILES_H
#define CUWHY_FILES_STATE_FILES_H

#include "cuwhy/base/problem.h"

/* Appends the lines in its last `limit` bytes. What is absent or cannot be read has none. */
void state_file_read(const char *name, size_t limit, Text *lines);

/* `line` and `title`, with which a new file starts, end in a newline. `title` may be empty. */
bool state_file_add(const char *name, const char *title, const char *line, Problem *problem);

/* Once it is over twice that size, drops all but the lines in its last `limit` bytes. */
void state_file_shorten(const char *name, size_t limit);

#endif
