/* The ways to rewrite one expression of a launch so that it may give another value. */
#ifndef CUWHY_HARNESS_REWRITES_H
#define CUWHY_HARNESS_REWRITES_H

#include "cuwhy/base/text.h"
#include "cuwhy/model/launch.h"
#include "cuwhy/parse/line.h"
#include "cuwhy/read/scanner.h"

/* An integer argument of the launch. */
typedef struct {
    Span span;
    Int128 value;
} SizeArgument;

typedef struct {
    const char *text;
    Language language;
    SettingId id;
    Span span;  /* of the expression; it is empty, at the place for one, if there is none */
    Span block; /* the block as the launch itself names it, or empty */
    const Launch *original, *wanted;
    const SizeArgument *sizes;
    size_t size_count;
} Rewrite;

/* Those that keep most of the user's own words come first. */
typedef enum {
    REWRITE_ROUND_UP,
    REWRITE_NEW_DIVISOR,
    REWRITE_SWAP_AXES,
    REWRITE_FROM_SIZES,
    REWRITE_COUNT_BYTES,
    REWRITE_BYTES_FOR_LINE,
    REWRITE_BYTES_FOR_PLANE,
    REWRITE_NUMBERS,
    REWRITE_WAYS
} RewriteWay;

/* Writes what takes the expression's place. Returns false if this way does not apply. */
bool rewrite_write(const Rewrite *rewrite, RewriteWay way, Text *edit);
/* Writes the list with its first two items exchanged. */
bool rewrite_swap(Language language, const char *text, Span list, Text *edit);

#endif
