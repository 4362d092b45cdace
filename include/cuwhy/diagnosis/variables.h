/*
 * Finds in source text what the compiler does not record: the names of variables. Each name is
 * interned, and is NULL where the text does not make it plain.
 */
#ifndef CUWHY_DIAGNOSIS_VARIABLES_H
#define CUWHY_DIAGNOSIS_VARIABLES_H

#include "cuwhy/diagnosis/evidence.h"

/* The variable that gets what was allocated with this call stack. `where` is set to its line. */
const char *variables_allocated(const Evidence *evidence, StackId stack, SourceLine *where);

/* A parameter, counted from 0, of the kernel that is defined at or just before this line. */
const char *variables_parameter(SourceLine definition, const Kernel *kernel, size_t number);

typedef struct {
    const char *name, *type;
    bool has_rows; /* it has more than one index */
} ArrayDeclaration;

/* The declaration of an array in GPU memory, nearest before `use`. With no name, a dynamic shared
 * one. */
ArrayDeclaration variables_array(SourceLine use, const char *name);

/* The only variable on this line that was declared with no value. */
const char *variables_unset(SourceLine use);
/* As variables_allocated(), for a stream. */
const char *variables_stream(const Evidence *evidence, StackId stack, SourceLine *where);

#endif
