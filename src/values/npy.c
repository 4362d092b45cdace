/*
 * Reads the .npy format: a magic string, a version, the length of a header, the header as a Python
 * dictionary with the keys descr, fortran_order and shape, and then the numbers.
 */
#include "cuwhy/values/npy.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/base/number.h"
#include "cuwhy/base/util.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MAGIC "\x93NUMPY"

enum { MOST_AXES = 64 };

typedef struct {
    uint64_t axes[MOST_AXES];
    int axis_count;
    bool is_fortran, is_swapped;
    uint32_t parts; /* of a complex number */
} Header;

bool npy_is_name(const char *word)
{
    const char *dot = strrchr(word, '.');
    return dot && (strcasecmp(dot, ".npy") == 0 || strcasecmp(dot, ".npz") == 0);
}

static const char *value_of(const char *header, const char *key)
{
    const char *value = util_after(header, key);
    return value ? value + strspn(value, "'\": ") : "";
}

static bool read_type(Npy *npy, Header *header, const char *type)
{
    static const ScalarKind kinds[] = {SCALAR_SIGNED, SCALAR_UNSIGNED, SCALAR_BOOL, SCALAR_FLOAT,
                                       SCALAR_FLOAT};
    header->is_swapped = *type == '>';
    type += strspn(type, "<>|=");
    const size_t kind = strcspn("iubfc", (char[]){*type, '\0'});
    if (kind == COUNT_OF(kinds))
        return false;
    header->parts = *type == 'c' ? 2 : 1;
    const unsigned long bytes = strtoul(type + 1, NULL, 10) / header->parts;
    npy->scalar = (Scalar){kinds[kind], (uint32_t)bytes, 0, 1};
    return bytes == 2 || bytes == 4 || bytes == 8 || (bytes == 1 && kinds[kind] != SCALAR_FLOAT);
}

static bool read_shape(Header *header, const char *shape)
{
    if (*shape++ != '(')
        return false;
    while (shape += strspn(shape, " ,L"),
           isdigit((unsigned char)*shape) && header->axis_count < MOST_AXES) {
        char *end;
        header->axes[header->axis_count++] = strtoull(shape, &end, 10);
        shape = end;
    }
    return *shape == ')';
}

/* Where the item with this number in the order of rows lies in the order of columns. */
static uint64_t fortran_index(const Header *header, uint64_t item)
{
    uint64_t index = 0;
    for (int axis = header->axis_count; axis-- > 0; item /= header->axes[axis])
        index = index * header->axes[axis] + item % header->axes[axis];
    return index;
}

static void take_numbers(Npy *npy, const Header *header, const char *stored)
{
    const size_t bytes = npy->scalar.bytes;
    npy->data = util_resize(NULL, npy->count * bytes + 1);
    memcpy(npy->data, stored, npy->count * bytes);
    for (uint64_t i = 0; i < npy->count && (header->is_fortran || header->is_swapped); i++) {
        const uint64_t from =
            header->is_fortran
                ? fortran_index(header, i / header->parts) * header->parts + i % header->parts
                : i;
        for (size_t k = 0; k < bytes; k++)
            npy->data[i * bytes + k] =
                (uint8_t)stored[from * bytes + (header->is_swapped ? bytes - 1 - k : k)];
    }
}

bool npy_parse(Npy *npy, const char *name, const Text *bytes, Problem *problem)
{
    enum { VERSION_AT = 6, LENGTH_AT = 8, LEAST_BYTES = 12 };
    Header header = {.axis_count = 0};
    uint32_t length = 0;
    *npy = (Npy){.data = NULL};
    if (bytes->length < LEAST_BYTES || !util_starts(bytes->data, MAGIC)) {
        problem_set(problem, NOWHERE, "%s is not in NumPy's .npy format", name);
        problem_hint(problem, "numpy.save writes one array in that format");
        return false;
    }
    const size_t start = LENGTH_AT + (bytes->data[VERSION_AT] == 1 ? 2 : 4);
    memcpy(&length, bytes->data + LENGTH_AT, start - LENGTH_AT);
    char *text = util_duplicate(bytes->data + start, length);
    const bool has_shape =
        start + length <= bytes->length && read_shape(&header, value_of(text, "shape"));
    const bool has_type = read_type(npy, &header, value_of(text, "descr"));
    header.is_fortran = util_starts(value_of(text, "fortran_order"), "True");
    free(text);
    if (!has_shape || !has_type)
        return problem_set(problem, NOWHERE,
                           has_shape ? "%s holds no plain numbers of up to 8 bytes"
                                     : "the header of %s is damaged",
                           name);
    Int128 count = header.parts;
    for (int axis = 0; axis < header.axis_count; axis++)
        count = number_times(count, header.axes[axis]);
    const size_t stored = bytes->length - start - length;
    if (number_times(count, npy->scalar.bytes) != (Int128)stored)
        return problem_set(problem, NOWHERE, "%s has %s of data, and its header promises %s", name,
                           number_of(stored, "byte").s,
                           number_text(number_times(count, npy->scalar.bytes)).s);
    npy->count = (uint64_t)count;
    npy->width = header.axis_count > 1 ? header.axes[header.axis_count - 1] : 0;
    take_numbers(npy, &header, bytes->data + start + length);
    return true;
}

void npy_write(Text *file, const Npy *npy)
{
    enum { HEADER_BYTES = 118 }; /* so that the numbers start at a multiple of 64 */
    const char *header =
        intern_format("{'descr': '<%c%u', 'fortran_order': False, 'shape': (%s,), }",
                      "iubfuu"[npy->scalar.kind], npy -> scalar.bytes, number_text(npy->count).s);
    text_add(file, MAGIC);
    text_add_bytes(file, (const char[]){1, 0, HEADER_BYTES, 0}, 4);
    text_format(file, "%-*s\n", HEADER_BYTES - 1, header);
    text_add_bytes(file, (const char *)npy->data, npy->count * npy->scalar.bytes);
}

static const char *dtype_of(const Scalar *scalar)
{
    static const char *const kinds[] = {"int", "uint", "bool", "float", "bfloat", "uint"};
    return scalar->kind == SCALAR_BOOL
               ? "bool"
               : intern_format("%s%u", kinds[scalar->kind], 8 * scalar->bytes);
}

bool npy_fits(const Npy *npy, const char *name, const ElementLayout *layout, const char *buffer,
              Problem *problem)
{
    for (const Scalar *own = layout->scalars; own < layout->scalars + layout->count; own++) {
        /* NumPy has no bfloat16, so its bits are saved as integers. */
        if (own->bytes == npy->scalar.bytes &&
            (own->kind == SCALAR_FLOAT) == (npy->scalar.kind == SCALAR_FLOAT))
            continue;
        problem_set(problem, NOWHERE, "%s holds %s, but %s holds %s", name, dtype_of(&npy->scalar),
                    buffer, dtype_of(own));
        if (own == layout->scalars && own->kind != SCALAR_BFLOAT)
            problem_hint(problem, "save the array with .astype(numpy.%s)", dtype_of(own));
        return false;
    }
    return npy->count * npy->scalar.bytes % layout->bytes == 0 ||
           problem_set(problem, NOWHERE, "%s has %s, which do not make whole elements of %s", name,
                       number_of(npy->count, "number").s, buffer);
}
