/* Makes a program that was copied from a web page, a listing or a notebook fit for a compiler. */
#ifndef CUWHY_READ_COPIED_PROGRAM_H
#define CUWHY_READ_COPIED_PROGRAM_H

#include "cuwhy/base/text.h"

typedef struct {
    bool has_plainer_signs, lost_line_numbers, lost_other_text;
} CopyChanges;

/* Appends the program, with each line at the number that it has in the text, and adds to what was
 * changed. It guesses, so it is for a text that does not compile as it is. */
void copied_program_find(const char *text, Text *program, CopyChanges *changes);

#endif
