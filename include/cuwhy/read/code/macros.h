/* The macros of C, and their expansion. */
#ifndef CUWHY_READ_CODE_MACROS_H
#define CUWHY_READ_CODE_MACROS_H

#include "cuwhy/read/code/parser.h"

typedef struct {
    const Token *name, *end; /* of its definition */
    const Token *body;
    bool has_parameters, is_expanding, is_used;
    bool has_rival; /* an earlier definition of its name differs */
    TermId step;    /* its line in a derivation */
    int region;
} Macro;

/* Start it as {parser}, with one empty macro. */
typedef struct {
    Parser *parser;
    Macro *macros;
    size_t macro_count;
    int region;
    size_t made; /* tokens that expansion has handled */
} Expander;

/* The tokens from `name` up to `end` are the rest of a #define. */
void macros_define(Expander *expander, const Token *name, const Token *end);
bool macros_is_defined(const Expander *expander, const Token *name);
/* Appends what these tokens expand to. */
void macros_expand(Expander *expander, const Token *input, const Token *end, Tokens *output);
/* The same as an expression. */
TermId macros_evaluate(Expander *expander, const Token *input, const Token *end);

#endif
