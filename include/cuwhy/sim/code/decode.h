/* Decodes PTX functions for the executor. What is not supported is refused only when it is reached.
 */
#ifndef CUWHY_SIM_CODE_DECODE_H
#define CUWHY_SIM_CODE_DECODE_H

#include "cuwhy/sim/code/modules.h"

/* Decodes this function, and all others that are referred to and not yet decoded. */
void decode_function(Function *function);

#endif
