/* An array in NumPy's .npy format. */
#ifndef CUWHY_VALUES_NPY_H
#define CUWHY_VALUES_NPY_H

#include "cuwhy/base/problem.h"
#include "cuwhy/protocol/contents.h"

enum { NPY_LIMIT = 256 << 20 };

typedef struct {
    Scalar scalar; /* a complex number counts as two */
    uint64_t count;
    uint64_t width; /* the length of its last axis, if it has several; or 0 */
    uint8_t *data;  /* in this machine's order of bytes, and row by row */
} Npy;

/* `bytes` are those of the file `name`. The caller frees the data either way. */
bool npy_parse(Npy *npy, const char *name, const Text *bytes, Problem *problem);
/* Whether it holds whole elements of this layout, which the buffer `buffer` has. */
bool npy_fits(const Npy *npy, const char *name, const ElementLayout *layout, const char *buffer,
              Problem *problem);
/* Appends the file of a flat array. */
void npy_write(Text *file, const Npy *npy);
/* Whether a word names such a file. */
bool npy_is_name(const char *word);

#endif
