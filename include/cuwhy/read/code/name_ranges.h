/* The ranges that a project declares for names, as in "heads <= 256". */
#ifndef CUWHY_READ_CODE_NAME_RANGES_H
#define CUWHY_READ_CODE_NAME_RANGES_H

#include "cuwhy/base/number.h"
#include "cuwhy/base/problem.h"

typedef struct {
    const char *pattern; /* interned; a star stands for any text */
    Int128 least, most;
} NameRange;

/* A zeroed one is empty. */
typedef struct NameRanges {
    NameRange *items;
    size_t count;
} NameRanges;

/* Adds a range for each line. A problem starts with the number of its line. */
bool name_ranges_read(NameRanges *ranges, const char *text, Problem *problem);
/* It also fits the last member of a name, such as the heads of params.heads. */
bool name_range_fits(const NameRange *range, const char *name);

#endif
