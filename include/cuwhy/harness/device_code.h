/* Picks out of a text what the compiler needs for one kernel. */
#ifndef CUWHY_HARNESS_DEVICE_CODE_H
#define CUWHY_HARNESS_DEVICE_CODE_H

#include "cuwhy/model/kernel.h"
#include "cuwhy/parse/names.h"
#include "cuwhy/read/code/source.h"
#include "cuwhy/read/items.h"

typedef struct {
    Header file;
    Items items;
} DeviceHeader;

/* A text's CUDA C++. Its lines have the numbers that they have in the text. */
typedef struct {
    const char *original;
    Text text;
    Items items;
    StringList kernels; /* the names of those that it defines, or takes from its headers */
    DeviceHeader *headers;
    size_t header_count;
    bool is_ptx, has_main;
} DeviceCode;

bool device_code_is_ptx(const char *text);
/* `text` must outlive it. */
void device_code_find(DeviceCode *code, const char *text, bool is_python);
/* Adds the includes that open with one of `signs` and that `source` can find, and theirs in turn.
 */
void device_code_add_headers(DeviceCode *code, const Source *source, const char *signs);
void device_code_free(DeviceCode *code);
/* The first definition of this kernel, whose name may have namespaces and template arguments; or
 * NULL. */
const Item *device_code_kernel(const DeviceCode *code, const char *name);

/* The text in which an item stands: the code's own, or a header's. */
const char *device_code_text_of(const DeviceCode *code, const Item *item);

/* Whether a header gives this define or constant its value, and the text itself does not. */
bool device_code_is_in_header(const DeviceCode *code, const char *name);

/* What first declares this name for the device code, or NULL. */
const Item *device_code_declaration(const DeviceCode *code, const char *name);
/* Whether the text defines a function of this name that is no kernel. */
bool device_code_has_function(const DeviceCode *code, const char *name);
/* Whether the kernel is compiled with this define or constant. */
bool device_code_uses(const DeviceCode *code, const char *kernel, const char *name);
/* Whether a `let` of this name would change the code: it is a macro, a constant, or undefined. */
bool device_code_has_constant(const DeviceCode *code, const char *name);
/* Whether an undefined name is used as a number, and not as a type, a function or an array. */
bool device_code_takes_number(const DeviceCode *code, const char *name);
enum { NO_DEFINITION = -1 };
/* The number that it stands for now, 0 if it is more than a plain number, or NO_DEFINITION. */
Int128 device_code_value(const DeviceCode *code, const Names *names, const char *name);

/* How to put the source together. What the compiler says of one attempt shapes the next. */
typedef struct {
    const char *kernel;
    const char *instance; /* a statement that instantiates it, or NULL */
    /* A kernel to add at the end, or NULL. The host's functions that it names become the device's.
     */
    const char *wrapper;
    const Names *names;
    int64_t since; /* as in Source */

    bool has_all_kernels; /* and is never revised */
    bool is_wide;         /* it takes every include, and the host's functions that are named */
    bool is_reordered;    /* the kernel comes last */
    StringList defines;   /* "NAME VALUE", for names that the text lacks */
    bool *left_out;       /* for each item; or NULL */
} Recipe;

#define REFERENCE_WRAPPER "cuwhy_reference"
/* A kernel of that name, with the parameters of this one, that calls the function. It is interned.
 */
const char *device_code_wrapper(const Kernel *kernel, const char *function);

void device_code_write(const DeviceCode *code, const Recipe *recipe, Text *source);
/*
 * Changes the recipe after the compiler's messages on `file`, and lists the names that they call
 * undefined. Returns false when there is nothing more to try.
 */
bool device_code_revise(const DeviceCode *code, Recipe *recipe, const char *messages,
                        const char *file, StringList *undefined);
void recipe_free(Recipe *recipe);

#endif
