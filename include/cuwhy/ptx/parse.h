/* Reads the text of a PTX module. */
#ifndef CUWHY_PTX_PARSE_H
#define CUWHY_PTX_PARSE_H

#include "cuwhy/ptx/module.h"

/* The module is to be freed whether or not this succeeds. */
bool ptx_parse(PtxModule *module, const char *text, Problem *problem);
/* Appends what stands between the quotes of a string in PTX. */
void ptx_unquote(const char *start, const char *end, Text *text);

#endif
