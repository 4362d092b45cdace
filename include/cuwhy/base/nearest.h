/* Finds the known name that a mistyped word is closest to. */
#ifndef CUWHY_BASE_NEAREST_H
#define CUWHY_BASE_NEAREST_H

#include <stddef.h>

/* Start with {.word = ...}, offer every name, then read `name`: NULL if none is close. */
typedef struct {
    const char *word;
    const char *name;
    size_t distance;
} Nearest;

void nearest_offer(Nearest *nearest, const char *name);

#endif
