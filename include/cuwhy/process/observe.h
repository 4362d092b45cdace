/* Runs a tool, and tells which files it and its children look for. */
#ifndef CUWHY_PROCESS_OBSERVE_H
#define CUWHY_PROCESS_OBSERVE_H

#include <stdbool.h>

typedef struct {
    const char *const *words; /* they end with NULL */
    int output;               /* for all that it prints */
    /* Is called before the tool looks, whether or not the file is there. A relative path starts in
     * the caller's working folder. `lists` says that a folder's names are read. */
    void (*on_path)(void *context, const char *path, bool lists);
    void *context;
} Observer;

typedef enum {
    OBSERVED_ALL,
    OBSERVED_PART, /* it left work to a server or a container, or a signal killed a part of it */
    OBSERVED_HINDERED, /* it cannot be observed here, or may have failed because it was */
} Observed;

/* The caller must have no other child, and has to exit soon: that ends what the tool left running.
 */
Observed observe_run(const Observer *observer, bool *succeeded);

#endif
