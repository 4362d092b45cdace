/* The user's own headers, for a kernel alone. */
#ifndef CUWHY_SESSION_HEADERS_H
#define CUWHY_SESSION_HEADERS_H

#include "cuwhy/read/code/source.h"

/* As Source.find_header, with a State for `context`. The header's texts are interned. */
bool headers_find(void *context, const char *from, const char *name, Header *header);

#endif
