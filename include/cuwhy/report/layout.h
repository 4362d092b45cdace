/* Breaks a Doc into rows of a width, in characters that the locale can show. */
#ifndef CUWHY_REPORT_LAYOUT_H
#define CUWHY_REPORT_LAYOUT_H

#include "cuwhy/report/doc.h"

#include <stdbool.h>

enum { LAYOUT_UNLIMITED = 0 };

typedef enum {
    INK_NONE,
    INK_ANSI,
    INK_MARKS, /* MARK_STYLE stays, and each row starts plain */
} Ink;

/* Appends rows, each ending in a newline. */
void layout_doc(Text *rows, const Doc *doc, int width, Ink ink);

#endif
