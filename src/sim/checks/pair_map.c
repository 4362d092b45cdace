/* Adds to a hash table with open addressing, and empties it. */
#include "cuwhy/sim/checks/pair_map.h"

#include "cuwhy/base/util.h"

#include <stdlib.h>

static void grow(PairMap *map)
{
    enum { FIRST_SLOTS = 256 };
    const size_t count = map->mask ? 2 * (map->mask + 1) : FIRST_SLOTS;
    pages_free(&map->slots);
    pages_need(&map->slots, count * sizeof(uint32_t));
    map->entries = util_resize(map->entries, count / 2 * sizeof *map->entries);
    map->mask = count - 1;
    for (size_t i = 0; i < map->count; i++)
        *pair_map_slot(map, map->entries[i].group, map->entries[i].index) = (uint32_t)i + 1;
}

void **pair_map_place(PairMap *map, uint64_t group, uint64_t index)
{
    if (2 * map->count >= map->mask)
        grow(map);
    uint32_t *slot = pair_map_slot(map, group, index);
    if (!*slot) {
        map->entries[map->count++] = (PairEntry){group, index, NULL};
        *slot = (uint32_t)map->count;
    }
    return &map->entries[*slot - 1].value;
}

/* The latest goes first, so that no key's search is cut short by a gap. */
void pair_map_empty(PairMap *map)
{
    for (; map->count; map->count--) {
        const PairEntry *entry = &map->entries[map->count - 1];
        *pair_map_slot(map, entry->group, entry->index) = 0;
    }
}

void pair_map_free(PairMap *map)
{
    pages_free(&map->slots);
    free(map->entries);
    *map = (PairMap){0};
}
