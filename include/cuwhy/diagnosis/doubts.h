/* The checks that could not be applied to all of a run. */
#ifndef CUWHY_DIAGNOSIS_DOUBTS_H
#define CUWHY_DIAGNOSIS_DOUBTS_H

#include "cuwhy/diagnosis/diagnosis.h"

/* Makes the run incomplete for each of them. */
void doubts_add(Diagnosis *diagnosis);

#endif
