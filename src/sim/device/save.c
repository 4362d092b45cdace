/*
 * Records the inputs of a launch, so that it can be run again with no host code: its arguments, and
 * its buffers as they were before it. The contents share one room. When that is full it is used
 * again, except for the first launch that went wrong.
 */
#include "cuwhy/sim/device/perform.h"

#include "cuwhy/base/number.h"
#include "cuwhy/sim/checks/footprint.h"
#include "cuwhy/sim/exec/faults.h"
#include "cuwhy/sim/memory/written.h"

#include <stdlib.h>

typedef struct {
    Region **items;
    size_t count;
    uint64_t bytes; /* that their contents need */
} RegionList;

static uint64_t data_room(const Region *region)
{
    return (uint64_t)number_round_up(region->facts.size, WORD_BYTES);
}

/* The data is followed by a bit for each written byte. */
static uint64_t room_of(const Region *region)
{
    return data_room(region) + data_room(region) / 8;
}

static bool fits(const RegionList *list)
{
    return list->count <= SAVED_LAUNCH_BUFFERS && list->bytes <= SAVED_CONTENTS_BYTES;
}

static void add_new_region(Region *region, void *context)
{
    RegionList *list = context;
    if (region->is_freed || region->facts.kind == BUFFER_INTERNAL)
        return;
    APPEND_POINTER(list->items, list->count, region);
    list->bytes += room_of(region);
}

static void add_region(RegionList *list, Region *region)
{
    for (size_t i = 0; i < list->count && i <= SAVED_LAUNCH_BUFFERS; i++)
        if (list->items[i] == region)
            return;
    add_new_region(region, list);
}

static RegionList list_arguments(Device *device, const LaunchWork *launch)
{
    RegionList list = {0};
    for (uint64_t at = 0, word; at + sizeof word <= launch->kernel->argument_bytes;
         at += sizeof word) {
        memcpy(&word, launch->arguments + at, sizeof word);
        Region *region = memory_find(&device->memory, word);
        if (region && region_holds(region, word, 0))
            add_region(&list, region);
    }
    return list;
}

/* A repair of a launch may reach buffers that the launch itself did not. */
static RegionList list_inputs(Device *device, const LaunchWork *launch, const Run *run,
                              bool may_be_repaired)
{
    RegionList list = {0};
    if (may_be_repaired)
        memory_each(&device->memory, add_new_region, &list);
    if (may_be_repaired && fits(&list))
        return list;
    free((void *)list.items);
    list = list_arguments(device, launch);
    for (size_t i = 0; run && i < footprint_list(run)->count && fits(&list); i++)
        add_region(&list, footprint_list(run)->items[i]->region);
    return list;
}

static void save_contents(Region *region, uint8_t *room)
{
    uint64_t *written = (uint64_t *)(room + data_room(region));
    region_unprotect(region);
    for (uint64_t chunk = 0; chunk * CHUNK_BYTES < region->facts.size; chunk++) {
        const ChunkState state = footprint_before(region, chunk);
        if (state.data)
            memcpy(room + chunk * CHUNK_BYTES, state.data, chunk_bytes(region, chunk));
        for (size_t i = 0; i < chunk_words(region, chunk); i++)
            written[chunk * CHUNK_WORDS + i] = (state.stored ? state.stored[i] : UINT64_MAX) &
                                               ~(state.copied ? state.copied[i] : 0);
    }
}

/* Returns false if there is none. */
static bool take_room(Recording *recording, uint64_t bytes, uint64_t *at)
{
    if (recording->saved_kept + bytes > SAVED_CONTENTS_BYTES)
        return false;
    if (recording->saved_used + bytes > SAVED_CONTENTS_BYTES) {
        recording->saved_used = recording->saved_kept;
        for (uint32_t i = 0; i < recording->launch_count && i < RECORDING_LAUNCHES; i++)
            if (recording->launches[i].saved.contents >= recording->saved_kept)
                recording->launches[i].saved.has_contents = false;
    }
    *at = atomic_fetch_add(&recording->saved_used, bytes);
    recording->saved_in_all += bytes;
    return *at + bytes <= SAVED_CONTENTS_BYTES;
}

static void save_list(Recording *recording, const RegionList *list, SavedLaunch *saved)
{
    const uint32_t first = atomic_fetch_add(&recording->saved_buffer_count, (uint32_t)list->count);
    uint64_t at = saved->contents;
    saved->first_buffer = first;
    saved->buffer_count = first + list->count <= SAVED_BUFFERS ? (uint32_t)list->count : 0;
    for (uint32_t i = 0; i < saved->buffer_count; i++) {
        Region *region = list->items[i];
        recording->saved_buffers[first + i] = (SavedBuffer){region->facts, region->address, at};
        if (saved->has_contents)
            save_contents(region, recording->saved_contents + at);
        at += room_of(region);
    }
}

void save_launch(Device *device, const LaunchWork *launch, const Run *run, SavedLaunch *saved)
{
    /* A program with very many launches is not to spend its time on this. */
    const uint64_t most_in_all = 16 * (uint64_t)SAVED_CONTENTS_BYTES;
    Recording *recording = device->setup.recording;
    const uint64_t argument_bytes = launch->kernel->argument_bytes;
    bool is_wrong = !run || !launch->is_sound;
    bool has_gap = false;
    for (int i = 0; run && i < run->fault_count; i++) {
        is_wrong |= fault_is_hazard(&run->faults[i]);
        has_gap |= run->faults[i].kind == FAULT_PARTLY_WRITTEN;
    }
    if (saved->is_wrong || !launch->kernel->definition.line)
        return;
    RegionList list = list_inputs(device, launch, run, is_wrong || has_gap);
    *saved = (SavedLaunch){.is_wrong = is_wrong};
    saved->arguments = recording_add_bytes(recording, launch->arguments, argument_bytes);
    saved->argument_bytes = saved->arguments ? (uint32_t)argument_bytes : 0;
    /* The address of a function holds only in this process. */
    saved->has_contents = recording->wants_contents && fits(&list) &&
                          !(run && run->tally.called_by_pointer) &&
                          (is_wrong || recording->saved_in_all < most_in_all) &&
                          recording->saved_buffer_count + list.count <= SAVED_BUFFERS / 2 &&
                          take_room(recording, list.bytes, &saved->contents);
    if (!saved->has_contents) {
        free((void *)list.items);
        list = list_arguments(device, launch);
    } else if (is_wrong && !recording->saved_kept) {
        recording->saved_kept = recording->saved_used;
    }
    save_list(recording, &list, saved);
    free((void *)list.items);
}
