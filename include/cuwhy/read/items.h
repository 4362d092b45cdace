/* Finds the declarations and directives of CUDA C++ in a text that may be mostly prose. */
#ifndef CUWHY_READ_ITEMS_H
#define CUWHY_READ_ITEMS_H

#include "cuwhy/base/string_list.h"
#include "cuwhy/base/text.h"

typedef enum {
    ITEM_INCLUDE,
    ITEM_DEFINE,
    ITEM_FRAME, /* what only surrounds others: a conditional directive, or the brace of a namespace
                 */
    ITEM_TYPE_OR_VALUE,
    ITEM_HOST_FUNCTION,
    ITEM_DEVICE_FUNCTION,
    ITEM_KERNEL,
} ItemKind;

typedef struct {
    ItemKind kind;
    Span span;
    int line, last_line;
    StringList names; /* that it declares; none if it may matter without being named */
    Span value;       /* of a macro or a single constant, or empty */
    size_t head_end;  /* where its body starts, or 0 if it has none */
    bool is_template;
} Item;

typedef struct {
    Item *items;
    size_t count;
} Items;

Items items_find(const char *text);
void items_free(Items *items);

#endif
