/* Integers wide enough for any launch, and the ways in which cuwhy prints them. */
#ifndef CUWHY_BASE_NUMBER_H
#define CUWHY_BASE_NUMBER_H

#include <stdint.h>

/* A legal launch holds up to 2^73 threads, so counts take 128 bits. */
__extension__ typedef __int128 Wide;
__extension__ typedef unsigned __int128 UnsignedWide;

/* Where number_times() stops. It leaves room to add a few such values. */
#define WIDE_LIMIT ((Wide)1 << 124)

/* A short string returned by value, so that it can be an argument: number_text(n).s */
typedef struct {
    char s[80];
} Label;

static inline Wide number_min(Wide a, Wide b)
{
    return a < b ? a : b;
}

static inline Wide number_max(Wide a, Wide b)
{
    return a > b ? a : b;
}

/* These four take values that are not negative. A product stops at WIDE_LIMIT. */
Wide number_times(Wide a, Wide b);
Wide number_product(const Wide axes[3]);
Wide number_divide_up(Wide value, Wide divisor);
Wide number_round_up(Wide value, Wide unit);

Wide number_signed_times(Wide a, Wide b);

/* "1234". Never with separators, so that it can be typed back. */
Label number_text(Wide value);

/* "1 block", "2 blocks". */
Label number_of(Wide count, const char *noun);

/* "32 × 16 × 1". */
Label number_axes(const Wide axes[3]);

/* "32 × 16": without the axes at the end that are 1. */
Label number_shape(const Wide axes[3]);

/* "(32, 0, 0)". */
Label number_point(const Wide axes[3]);

/* Exact: "48 KiB" or "49153 bytes". */
Label number_bytes(Wide bytes);

/* Rounded: "79.2 GiB". */
Label number_rough_bytes(double bytes);

/* Rounded: "9.1 µs", "10 minutes", "175 years". */
Label number_duration(double seconds);

#endif
