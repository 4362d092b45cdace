/* Allocates simulated memory and its shadows, so that what is never touched takes no room. */
#include "cuwhy/sim/memory/pages.h"

#include "cuwhy/base/util.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { LEAST_MAPPED = 256 << 10, LEAST_HUGE = 2 << 20, MOST_HUGE = 512 << 20 };

bool pages_map(Pages *pages, uint64_t address, size_t bytes)
{
    void *wanted;
    memcpy(&wanted, &address, sizeof wanted);
    void *start = mmap(
        wanted, bytes, PROT_READ | PROT_WRITE,
        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (address ? MAP_FIXED_NOREPLACE : 0), -1, 0);
    if (start == MAP_FAILED)
        return false;
    /* Huge pages save most page faults, but would be wasted on a vast buffer that is barely used.
     */
    if (bytes >= LEAST_HUGE && bytes <= MOST_HUGE)
        madvise(start, bytes, MADV_HUGEPAGE);
    *pages = (Pages){start, bytes, true};
    return true;
}

void *pages_need(Pages *pages, size_t bytes)
{
    if (!pages->start && (bytes < LEAST_MAPPED || !pages_map(pages, 0, bytes)))
        *pages = (Pages){util_zeroed(bytes + 1, 1), bytes, false};
    return pages->start;
}

void pages_free(Pages *pages)
{
    if (pages->is_mapped)
        munmap(pages->start, pages->bytes);
    else
        free(pages->start);
    *pages = (Pages){0};
}

void *arena_take(Arena *arena, size_t bytes)
{
    enum { FIRST = 16 << 10, LARGEST = 4 << 20, UNIT = 16 };
    bytes = (bytes + UNIT - 1) / UNIT * UNIT;
    while (arena->at < arena->count && arena->used + bytes > arena->parts[arena->at].bytes) {
        arena->at++;
        arena->used = 0;
    }
    if (arena->at == arena->count) {
        const size_t size = arena->count < 4 ? (size_t)FIRST << 2 * arena->count : LARGEST;
        APPEND(arena->parts, arena->count, (Pages){0});
        pages_need(&arena->parts[arena->at], size > bytes ? size : bytes);
    }
    void *start = (char *)arena->parts[arena->at].start + arena->used;
    arena->used += bytes;
    return arena->is_reused ? memset(start, 0, bytes) : start;
}

void arena_empty(Arena *arena)
{
    arena->at = arena->used = 0;
    arena->is_reused = true;
}

void arena_free(Arena *arena)
{
    for (size_t i = 0; i < arena->count; i++)
        pages_free(&arena->parts[i]);
    free(arena->parts);
    *arena = (Arena){0};
}
