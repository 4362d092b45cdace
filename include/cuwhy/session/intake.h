/* From a file, a pipe or a binary into a Paste. */
#ifndef CUWHY_SESSION_INTAKE_H
#define CUWHY_SESSION_INTAKE_H

#include "cuwhy/session/session.h"

/* `name` is a file's, or "-". `limit` is in bytes, or 0 for none. Does not call paste_finish(). */
bool intake_read(Session *session, const char *name, size_t limit, Paste *paste, Problem *problem);

#endif
