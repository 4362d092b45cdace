/* Whether a launch that reached only part of a buffer is at fault. */
#ifndef CUWHY_DIAGNOSIS_UNCOVERED_H
#define CUWHY_DIAGNOSIS_UNCOVERED_H

#include "cuwhy/diagnosis/evidence.h"

typedef enum {
    GAP_IS_NONE, /* worth telling of */
    GAP_MAY_BE_MEANT,
    GAP_IS_DOUBTFUL, /* it is a fault, unless a launch that cuwhy did not see covers it */
    GAP_IS_FAULT,
} GapMeaning;

/* `partial` is a FAULT_PARTLY_WRITTEN, whose access says whether it is about reads or writes. */
GapMeaning uncovered_judge(const Evidence *evidence, const Fault *partial);

#endif
