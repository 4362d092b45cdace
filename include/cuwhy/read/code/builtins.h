/* The literals, constants and functions that launch arithmetic uses without defining them. */
#ifndef CUWHY_READ_CODE_BUILTINS_H
#define CUWHY_READ_CODE_BUILTINS_H

#include "cuwhy/read/code/parser.h"

/* Each returns 0 for what it does not know. */
TermId builtin_literal(Parser *parser, const Token *token);
/* A standard constant or a property of the device. */
TermId builtin_constant(Parser *parser, TokenRange name);
/* `name` is the last token of the function's name, and `open` its bracket. */
bool builtin_is_function(Parser *parser, size_t name);
TermId builtin_call(Parser *parser, size_t name, const TermId *arguments, int count,
                    bool to_integer);
/* A property by the name of its attribute, such as cudaDevAttrMaxGridDimY. */
TermId builtin_attribute(Parser *parser, const char *name);
/* sizeof for what stands between these brackets. */
TermId builtin_size_of(Parser *parser, TokenRange operand);

#endif
