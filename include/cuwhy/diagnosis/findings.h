/* Turns the faults of a simulation into findings. */
#ifndef CUWHY_DIAGNOSIS_FINDINGS_H
#define CUWHY_DIAGNOSIS_FINDINGS_H

#include "cuwhy/diagnosis/wording.h"

/* The caller frees the array. Those that a comment accepts are only counted, in `ignored`. */
RunFinding *findings_of(const Evidence *evidence, size_t *count, size_t *ignored);

#endif
