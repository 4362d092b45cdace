/* The function keys and paging keys of the full-screen interface. */
#ifndef CUWHY_UI_KEYS_H
#define CUWHY_UI_KEYS_H

#include "cuwhy/report/doc.h"

#include <stdbool.h>

typedef struct {
    const char *capability; /* its name in terminfo */
    const char *name, *label;
    const char *line; /* the command that it stands for, or NULL */
    bool uses_typed;  /* it acts on the launch that is being typed */
    int pages;
} Key;

/* Call it before readline reads the user's inputrc, which then has the last word. */
void keys_bind(void);

/* The key that was just pressed, once; otherwise NULL. */
const Key *keys_take(void);

/* The bar at the bottom, with as many keys as fit. */
void keys_write_bar(Doc *doc, int width);

#endif
