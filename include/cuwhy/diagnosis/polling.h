/* Tells a host that waits for a kernel's flag from one that forgot to wait. */
#ifndef CUWHY_DIAGNOSIS_POLLING_H
#define CUWHY_DIAGNOSIS_POLLING_H

#include "cuwhy/diagnosis/evidence.h"

/* Whether the host's access is atomic, or stands in a loop that can go on for ever, and that lacks
 * the launch. */
bool polling_waits_at(const Evidence *evidence, StackId access, StackId launch);

#endif
