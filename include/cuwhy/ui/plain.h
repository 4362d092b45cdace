/* The line-by-line prompt, for screen readers and transcripts. It prints through the stream. */
#ifndef CUWHY_UI_PLAIN_H
#define CUWHY_UI_PLAIN_H

#include "cuwhy/session/session.h"

void plain_run(Session *session);

#endif
