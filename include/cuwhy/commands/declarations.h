/* CUDA C++ that is typed a line at a time. Its declarations are remembered for later lines. */
#ifndef CUWHY_COMMANDS_DECLARATIONS_H
#define CUWHY_COMMANDS_DECLARATIONS_H

#include "cuwhy/base/problem.h"
#include "cuwhy/base/text.h"
#include "cuwhy/session/state.h"

/* Whether a line is a declaration or has a launch. */
bool declarations_is_code(const char *line);

typedef struct {
    Text source;   /* if the line has a launch: all that the reader needs to judge it */
    Text settings; /* what the line plainly says about the launch, as a line; or empty */
    Text values;   /* of what it declared, in words */
    bool is_bare;  /* its launch names no kernel */
} TypedCode;

/* Remembers the line's declarations in `state`. `code` is to be freed either way. */
bool declarations_read(State *state, const char *line, TypedCode *code, Problem *problem);
void declarations_free(TypedCode *code);

#endif
