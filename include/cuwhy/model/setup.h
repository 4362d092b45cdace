/* Why there is no usable GPU, from facts that the worker gathered. */
#ifndef CUWHY_MODEL_SETUP_H
#define CUWHY_MODEL_SETUP_H

#include "cuwhy/protocol/messages.h"

#include <stddef.h>

/* Writes one line: the cause, and the cure where there is one. */
void setup_diagnose(const SetupFacts *facts, char *reason, size_t size);

#endif
