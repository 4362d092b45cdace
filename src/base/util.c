/* Allocation, bounded strings and the clock. */
#include "cuwhy/base/util.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void *util_resize(void *memory, size_t bytes)
{
    void *resized = realloc(memory, bytes ? bytes : 1);
    if (!resized) {
        fputs("cuwhy: out of memory\n", stderr);
        exit(2);
    }
    return resized;
}

char *util_duplicate(const char *text, size_t most)
{
    const size_t size = strnlen(text, most) + 1;
    char *copy = util_resize(NULL, size);
    util_copy(copy, size, text);
    return copy;
}

void *util_grow(void *items, size_t count, size_t size)
{
    enum { LEAST = 16 };
    if (items && (count < LEAST || count & (count - 1)))
        return items;
    return util_resize(items, (count < LEAST ? LEAST : count * 2) * size);
}

void util_copy(char *buffer, size_t size, const char *text)
{
    const size_t length = strnlen(text, size - 1);
    memcpy(buffer, text, length);
    buffer[length] = '\0';
}

void util_format(char *buffer, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(buffer, size, format, arguments);
    va_end(arguments);
}

double util_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

bool util_starts(const char *text, const char *start)
{
    return (*text == *start || !*start) && strncmp(text, start, strlen(start)) == 0;
}

const char *util_after(const char *text, const char *label)
{
    const char *found = strstr(text, label);
    return found ? found + strlen(label) : NULL;
}
