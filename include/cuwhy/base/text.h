/* A string that grows. A zeroed Text is empty and ready to use. */
#ifndef CUWHY_BASE_TEXT_H
#define CUWHY_BASE_TEXT_H

#include "cuwhy/base/util.h"

#include <stdarg.h>
#include <stddef.h>

typedef struct {
    char *data;
    size_t length, capacity;
} Text;

/* The bytes of some string from `start` up to, but not including, `end`. */
typedef struct {
    size_t start, end;
} Span;

const char *text_string(const Text *text);
void text_add(Text *text, const char *string);
/* Replaces all of it. `string` must lie outside it. */
void text_set(Text *text, const char *string);
void text_add_bytes(Text *text, const char *bytes, size_t length);
void text_repeat(Text *text, const char *string, int times);
void text_format(Text *text, const char *format, ...) PRINTF_LIKE(2);
void text_vformat(Text *text, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/* Keeps only the first `length` bytes. */
void text_cut(Text *text, size_t length);

/* Removes the first `length` bytes. */
void text_shift(Text *text, size_t length);

void text_free(Text *text);

#endif
