/* KEY=VALUE words that belong to one command, and are no settings of the launch. */
#ifndef CUWHY_COMMANDS_OPTIONS_H
#define CUWHY_COMMANDS_OPTIONS_H

#include "cuwhy/commands/table.h"

typedef struct {
    const char *key;
    int64_t least, most; /* both 0 for text */
    int64_t number;
    const char *text; /* NULL unless it was given */
} Option;

/*
 * Takes these out of the call's words, and refuses any other KEY=VALUE or more than `most_words`.
 */
bool options_read(Call *call, Option *options, size_t count, int most_words);

/* The device that `gpu` names, else the target if it is one, else device 0. Never a profile. */
Status options_device(Call *call, const Option *gpu, Gpu *device);

#endif
