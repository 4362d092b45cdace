/* The files that a tool looked for, and whether they are still as it found them. */
#ifndef CUWHY_PROCESS_DEPENDENCIES_H
#define CUWHY_PROCESS_DEPENDENCIES_H

#include "cuwhy/base/text.h"

/* A zeroed one with a workspace is empty. */
typedef struct {
    const char *workspace; /* the tool's temporary folder, whose own files do not count */
    Text records;
    void *seen;         /* a tree of them for tsearch() */
    bool is_incomplete; /* the result depends on more, such as the time of day */
} Dependencies;

/* As Observer.on_path, with Dependencies for `context`. */
void dependencies_add(void *context, const char *path, bool lists);

/* Whether all that these records describe is unchanged. */
bool dependencies_hold(const char *records, size_t size);

/* Whether this source code has __DATE__ or its like. */
bool dependencies_mention_clock(const char *text, size_t size);

void dependencies_free(Dependencies *dependencies);

#endif
