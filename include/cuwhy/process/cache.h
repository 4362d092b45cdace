/* Runs a compiler, or repeats what it did when nothing that it depends on has changed. */
#ifndef CUWHY_PROCESS_CACHE_H
#define CUWHY_PROCESS_CACHE_H

#include <stdbool.h>

typedef struct {
    const char *const *words; /* they end with NULL */
    const char *workspace;    /* each file in it that the tool reads has to be one of the words */
    const char *result;       /* the path of the one file that it makes there, or NULL */
} CachedRun;

/*
 * Prints what the tool prints, and says whether it succeeded. It needs a process of its own.
 * Returns false, with nothing printed, if the tool has to be run without the cache.
 */
bool cache_run(const CachedRun *run, bool *succeeded);

#endif
