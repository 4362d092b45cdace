/* Small things that every module needs: array lengths, allocation and the clock. */
#ifndef CUWHY_BASE_UTIL_H
#define CUWHY_BASE_UTIL_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_at) __attribute__((format(printf, (format_at), (format_at) + 1)))

/* Defines a string with a file's text. The assembler takes a file as it is, which C11 cannot.
 * Unless it is hidden, Arm's linker gives all texts of one file the first one's address. */
#define INCLUDE_TEXT(name, path)                                                                   \
    extern const char(name)[] __attribute__((visibility("hidden")));                               \
    __asm__(".pushsection .rodata\n" #name ":\n.incbin \"" path "\"\n.byte 0\n.popsection")

/* Like realloc, but ends the program when memory runs out. */
void *util_resize(void *memory, size_t bytes) __attribute__((returns_nonnull));

/* Like calloc, and ends the program likewise. */
void *util_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
/* The same for a type that needs more alignment than malloc gives. */
void *util_aligned(size_t count, size_t size, size_t alignment) __attribute__((returns_nonnull));
/* Like strndup, and ends the program likewise. */
char *util_duplicate(const char *text, size_t most) __attribute__((returns_nonnull));

/*
 * Makes room for one more of `count` items. It keeps no capacity: it doubles at each power of two.
 */
void *util_grow(void *items, size_t count, size_t size) __attribute__((returns_nonnull));

#define APPEND(items, count, item)                                                                 \
    ((items) = util_grow(items, count, sizeof *(items)), (items)[(count)++] = (item))

/* The same for an array of pointers to structs. */
#define APPEND_POINTER(items, count, item)                                                         \
    ((items) = util_grow((void *)(items), count, sizeof(void *)), (items)[(count)++] = (item))

/*
 * These three are for buffers that are large enough for all text within cuwhy's stated limits. Text
 * that does not fit all the same ends in "…", so that nobody takes it for the whole.
 */
void util_copy(char *buffer, size_t size, const char *text);

void util_format(char *buffer, size_t size, const char *format, ...) PRINTF_LIKE(3);
void util_vformat(char *buffer, size_t size, const char *format, va_list arguments)
    __attribute__((format(printf, 3, 0)));

/* The arguments for "%.*s%s" that show at most `most` bytes of a text, and "…" for the rest. */
#define SHORTENED(text, most) (int)(most), (text), strlen(text) > (most) ? "…" : ""

/* Seconds on a clock that never goes back. */
double util_now(void);

bool util_starts(const char *text, const char *start);

/* What follows the first `label` in `text`, or NULL. */
const char *util_after(const char *text, const char *label);

#endif
