/* Zeroed memory that costs nothing until it is touched. A zeroed Pages holds none. */
#ifndef CUWHY_SIM_MEMORY_PAGES_H
#define CUWHY_SIM_MEMORY_PAGES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    void *start;
    size_t bytes;
    bool is_mapped;
} Pages;

/* Allocates them unless that is done. It ends the program if there is no room. */
void *pages_need(Pages *pages, size_t bytes) __attribute__((returns_nonnull));
/* Maps them at an address, or with 0 anywhere. Returns whether that was possible. */
bool pages_map(Pages *pages, uint64_t address, size_t bytes);
void pages_free(Pages *pages);

/* Hands out zeroed memory, all of which is given back at once. A zeroed Arena is empty. */
typedef struct {
    Pages *parts;
    size_t count, at, used;
    bool is_reused;
} Arena;

void *arena_take(Arena *arena, size_t bytes) __attribute__((returns_nonnull));
/* It keeps the memory, to hand it out again. */
void arena_empty(Arena *arena);
void arena_free(Arena *arena);

#endif
