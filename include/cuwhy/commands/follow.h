/* Brings the launch up to date after a name has changed. */
#ifndef CUWHY_COMMANDS_FOLLOW_H
#define CUWHY_COMMANDS_FOLLOW_H

#include "cuwhy/session/state.h"

/* A setting follows the code from `as_read` to `now`, unless something else has changed it. */
void follow_merge(Launch *launch, const Launch *as_read, const Launch *now);
/* Reads the loaded code again. Returns false, perhaps with no problem, if the launch is not known
 * now. */
bool follow_code(State *state, Problem *problem);
/* The settings that were typed in terms of names. */
bool follow_formulas(State *state, Problem *problem);

#endif
