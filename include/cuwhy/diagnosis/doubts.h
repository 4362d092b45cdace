/* The checks that could not be applied to all of a run. */
#ifndef CUWHY_DIAGNOSIS_DOUBTS_H
#define CUWHY_DIAGNOSIS_DOUBTS_H

#include "cuwhy/base/string_list.h"
#include "cuwhy/diagnosis/evidence.h"

/* A clause for each. The caller frees the list. */
StringList doubts_of(const Evidence *evidence, const Gpu *gpu);

#endif
