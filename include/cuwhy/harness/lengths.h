/* Whether the numbers of a launch explain the lengths that its buffers need. */
#ifndef CUWHY_HARNESS_LENGTHS_H
#define CUWHY_HARNESS_LENGTHS_H

#include "cuwhy/base/number.h"
#include "cuwhy/protocol/job.h"

/* The most telling comes first. */
typedef enum { SIZE_ARGUMENT, SIZE_CONSTANT, SIZE_HINT } SizeKind;

/* A number that may be a size of the data. */
typedef struct {
    SizeKind kind;
    const char *name; /* interned */
    Int128 value;
    bool is_unused; /* an argument that the kernel ignores */
} Size;

enum { SIZE_LIMIT = 40 };

typedef struct {
    int count;
    Size items[SIZE_LIMIT];
} Sizes;

/* It leaves out a value that is there already, or is too small to be a size. */
void sizes_add(Sizes *sizes, Size size);

typedef enum {
    LENGTH_EXACT,
    LENGTH_WITHIN,
    LENGTH_OF_TABLE, /* made-up values decide it */
    LENGTH_BEYOND,   /* nothing explains it */
} LengthVerdict;

/* Of one buffer, in elements. */
typedef struct {
    Int128 first, reach; /* the first that was touched, and the one after the last */
    uint32_t element_bytes;
    bool is_known, is_written, is_indexed, holds_indices;

    LengthVerdict verdict;
    const char *name; /* of what it was compared with, as in "w * h"; or NULL */
    Int128 value;     /* of that */
} Length;

typedef struct {
    Sizes sizes; /* the arguments and the named constants */
    Int128 grid[3], block[3];
    int count;
    Length items[JOB_BUFFERS];
} Lengths;

/* Gives each its verdict. `numbers` are the hints in the kernel's text. */
void lengths_judge(Lengths *lengths, const Sizes *numbers);

/* Whether this is a product of arguments and named constants. */
bool lengths_are_product(const Sizes *sizes, Int128 length);

#endif
