/* Tells which parts of its headers a file needs, so that a header which many files share is read
 * whole only once. */
#ifndef CUWHY_READ_HEADER_INDEX_H
#define CUWHY_READ_HEADER_INDEX_H

#include "cuwhy/read/code/source.h"

typedef struct HeaderIndex HeaderIndex;

/* The names of all headers. A zeroed one is empty. */
typedef struct {
    struct IndexedName **slots;
    size_t slot_count, count;
    uint32_t round; /* one for each file */
} HeaderNames;

/* `text` must outlive it. */
HeaderIndex *header_index_new(HeaderNames *names, const char *text);
void header_index_free(HeaderIndex *index);
void header_names_free(HeaderNames *names);

/* Adds the names that a text includes in quotes, under any condition. */
void header_list_includes(const char *text, StringList *includes);

/* Finds what this text needs of these headers. */
void header_index_select(HeaderNames *names, const char *text, HeaderIndex *const *headers,
                         size_t count);
/* Gives the header those pieces, unless it was not among them or is to be read whole. */
void header_index_apply(const HeaderNames *names, const HeaderIndex *index, Header *header);

#endif
