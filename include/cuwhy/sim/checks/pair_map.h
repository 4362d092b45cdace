/* A hash table from two numbers to a pointer. A zeroed PairMap is empty. */
#ifndef CUWHY_SIM_CHECKS_PAIR_MAP_H
#define CUWHY_SIM_CHECKS_PAIR_MAP_H

#include "cuwhy/sim/memory/pages.h"

typedef struct {
    uint64_t group, index;
    void *value;
} PairEntry;

/* `entries` has them in the order in which they were added. */
typedef struct {
    PairEntry *entries;
    size_t count, mask;
    Pages slots; /* each the number of an entry from 1, or 0 */
} PairMap;

/* The slot that has this key, or the empty one where it would go. Eight neighbouring indices get
 * neighbouring slots, since they are mostly used together. */
static inline uint32_t *pair_map_slot(const PairMap *map, uint64_t group, uint64_t index)
{
    uint32_t *slots = map->slots.start;
    size_t at =
        (size_t)((group + (index >> 3)) * UINT64_C(0x9e3779b97f4a7c15) >> 32 << 3 | (index & 7));
    for (;; at += 9) {
        uint32_t *slot = &slots[at & map->mask];
        if (!*slot ||
            (map->entries[*slot - 1].index == index && map->entries[*slot - 1].group == group))
            return slot;
    }
}

/* NULL if there is none. */
static inline void *pair_map_find(const PairMap *map, uint64_t group, uint64_t index)
{
    const uint32_t number = map->count ? *pair_map_slot(map, group, index) : 0;
    return number ? map->entries[number - 1].value : NULL;
}

/* The place of the key's value, which is NULL if it is new. It holds until the next call. */
void **pair_map_place(PairMap *map, uint64_t group, uint64_t index);
void pair_map_empty(PairMap *map);
void pair_map_free(PairMap *map);

#endif
