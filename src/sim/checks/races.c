/*
 * The check for races. It decides which accesses need a record, and shadow.c compares those.
 *
 * Most reads are of memory that nothing writes meanwhile, and they need none. A read is taken to be
 * of that kind until a write proves otherwise, and then the launch is made again.
 *
 * Parallel blocks keep their records to themselves, and are compared by their footprints.
 */
#include "cuwhy/sim/checks/conflict.h"
#include "cuwhy/sim/checks/footprint.h"
#include "cuwhy/sim/checks/shadow.h"

#include <stdlib.h>

/* One half of an asynchronous copy, by the lanes of a warp that have not yet waited for it. */
typedef struct {
    SimEvent event;
    uint64_t offsets[LANE_COUNT];
    uint32_t groups[LANE_COUNT];
    uint32_t barriers[LANE_COUNT]; /* in shared memory that they end with, or 0 */
    uint64_t attached_at[LANE_COUNT];
} PendingCopy;

typedef struct {
    uint32_t committed[LANE_COUNT];
    PendingCopy *items;
    size_t count;
} PendingCopies;

/* For a shared array, all that counts is what happened since the last barrier. */
static bool shared_needs_record(const SimEvent *event)
{
    enum { WIDEST_CELL_BITS = 5 };
    SharedRegion *region = (SharedRegion *)event->region;
    if (!region->cells) {
        region->cells = util_zeroed(1, sizeof *region->cells);
        region->cells->cells =
            (Cells){(uint32_t)region->region.facts.size, WIDEST_CELL_BITS, {NULL}};
    }
    SharedCells *shared = region->cells;
    const uint64_t barrier = order_of_block(event->block)->barrier;
    if (event->instruction->access.kind != ACCESS_LOAD) {
        if (shared->unrecorded_read_at == barrier)
            footprint_learn_update(event->run, event->region);
        return true;
    }
    if (shared->used_at[ROW_WRITE] == barrier || shared->used_at[ROW_SIGNALS] == barrier ||
        shared->copies_pending || footprint_expects_update(event->run, event->region))
        return true;
    shared->unrecorded_read_at = barrier;
    return false;
}

static PendingCopies *copies_of(const Warp *warp)
{
    void **own = &warp->block->checks[CHECK_RACES];
    if (!*own)
        *own = util_zeroed(warp->run->warp_count, sizeof(PendingCopies));
    return (PendingCopies *)*own + warp->index;
}

static void start_copy(const SimEvent *event)
{
    PendingCopies *copies = copies_of(event->warp);
    PendingCopy copy = {.event = *event};
    memcpy(copy.offsets, event->offsets, sizeof copy.offsets);
    memcpy(copy.groups, copies->committed, sizeof copy.groups);
    APPEND(copies->items, copies->count, copy);
    if (region_is_shared(event->region))
        shared_cells_of(event->region)->copies_pending++;
}

void races_on_access(SimEvent *event)
{
    const MemoryAccess *access = &event->instruction->access;
    const Region *region = event->region;
    const bool is_global = region_is_global(region);
    if (region->facts.kind == BUFFER_LOCAL || event->is_deferred)
        return;
    if ((access->is_scoped || access->is_volatile) && access_is_signal(access, region))
        ordering_signal(event);
    if (is_global ? region->footprint->is_read_only : !shared_needs_record(event))
        return;
    if (is_global && !order_of_block(event->block)->is_listed)
        ordering_list_turn(event->block);
    shadow_access(event);
    if (access->is_async)
        start_copy(event);
}

void races_on_copy_commit(SimEvent *event)
{
    PendingCopies *copies = copies_of(event->warp);
    FOR_EACH_LANE (event->lanes)
        copies->committed[lane]++;
}

static void finish_copy(PendingCopy *copy, LaneMask lanes, uint64_t time)
{
    copy->event.offsets = copy->offsets;
    shadow_finish_copy(&copy->event, lanes, time);
    copy->event.lanes &= ~lanes;
    if (region_is_shared(copy->event.region) && !copy->event.lanes)
        shared_cells_of(copy->event.region)->copies_pending--;
}

void races_on_copy_wait(SimEvent *event)
{
    PendingCopies *copies = copies_of(event->warp);
    size_t kept = 0;
    for (size_t i = 0; i < copies->count; i++) {
        PendingCopy *copy = &copies->items[i];
        LaneMask done = 0;
        FOR_EACH_LANE (copy->event.lanes & event->lanes)
            if (copies->committed[lane] - copy->groups[lane] > event->instruction->mode)
                done |= LANE_BIT(lane);
        if (done)
            finish_copy(copy, done, order_of_worker(event->worker)->now);
        if (copy->event.lanes)
            copies->items[kept++] = *copy;
    }
    copies->count = kept;
}

void races_on_copy_attach(SimEvent *event)
{
    const PendingCopies *copies = copies_of(event->warp);
    for (size_t i = 0; i < copies->count; i++) {
        PendingCopy *copy = &copies->items[i];
        FOR_EACH_LANE (copy->event.lanes & event->lanes) {
            if (copy->barriers[lane])
                continue;
            copy->barriers[lane] = (uint32_t)(event->offsets[lane] + event->instruction->offset);
            copy->attached_at[lane] = order_of_worker(event->worker)->now;
        }
    }
}

/* The copies count as made just before the arrival that orders them. */
void races_on_phase_seen(SimEvent *event)
{
    PendingCopies *all = event->block->checks[CHECK_RACES];
    for (PendingCopies *copies = all; all && copies < all + event->run->warp_count; copies++) {
        size_t kept = 0;
        for (size_t i = 0; i < copies->count; i++) {
            PendingCopy *copy = &copies->items[i];
            FOR_EACH_LANE (copy->event.lanes)
                if (copy->barriers[lane] == (uint32_t)event->offsets[0])
                    finish_copy(copy, LANE_BIT(lane), copy->attached_at[lane]);
            if (copy->event.lanes)
                copies->items[kept++] = *copy;
        }
        copies->count = kept;
    }
}

void races_on_worker_start(SimEvent *event)
{
    event->worker->checks[CHECK_RACES] = util_zeroed(1, sizeof(Shadow));
}

static void hand_over_lines(SimWorker *worker)
{
    Shadow *shadow = worker->checks[CHECK_RACES];
    for (size_t i = 0; i < shadow->lines.count && !worker->run->retry; i++) {
        const PairEntry *entry = &shadow->lines.entries[i];
        const Line *line = entry->value;
        for (unsigned word = 0; word < LINE_WORDS; word++)
            if (line->read[word] | line->written[word])
                footprint_add(worker, pointer_at(entry->group),
                              (ByteRun){entry->index * LINE_WORDS + word, 1, line->read[word],
                                        line->written[word],
                                        line->signal[word] & ~line->data[word]});
    }
}

void races_on_block_end(SimEvent *event)
{
    Shadow *shadow = event->worker->checks[CHECK_RACES];
    PendingCopies *copies = event->block->checks[CHECK_RACES];
    for (unsigned warp = 0; copies && warp < event->run->warp_count; warp++) {
        for (size_t i = 0; i < copies[warp].count; i++)
            finish_copy(&copies[warp].items[i], copies[warp].items[i].event.lanes,
                        order_of_worker(event->worker)->now);
        copies[warp].count = 0;
    }
    if (!event->run->is_parallel)
        return;
    hand_over_lines(event->worker);
    pair_map_empty(&shadow->lines);
    arena_empty(&shadow->arena);
}

void races_on_block_free(SimEvent *event)
{
    PendingCopies *copies = event->block->checks[CHECK_RACES];
    for (unsigned warp = 0; copies && warp < event->run->warp_count; warp++)
        free(copies[warp].items);
    free(copies);
    for (size_t i = 0; i < event->block->shared_count; i++) {
        SharedCells *shared = event->block->shared[i]->cells;
        if (shared)
            arena_free(&shared->arena);
        free(shared);
    }
}

void races_on_worker_end(SimEvent *event)
{
    Shadow *shadow = event->worker->checks[CHECK_RACES];
    hand_over_lines(event->worker);
    pair_map_free(&shadow->lines);
    arena_free(&shadow->arena);
    free(shadow);
}
