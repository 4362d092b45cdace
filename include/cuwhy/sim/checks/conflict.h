/* Judges two accesses to one place, of which at least one writes. */
#ifndef CUWHY_SIM_CHECKS_CONFLICT_H
#define CUWHY_SIM_CHECKS_CONFLICT_H

#include "cuwhy/sim/checks/ordering.h"

/* Whether it is meant for talking to other threads: atomic, or volatile and used as a flag. */
static inline bool access_is_signal(const MemoryAccess *access, const Region *region)
{
    if (access->is_scoped || access->guards_atomic)
        return true;
    /* Volatile shared data is the old way to reduce within a warp, which is no longer safe. */
    return access->is_volatile && !access->is_update &&
           (access->kind == ACCESS_STORE || access->is_only_tested || region_is_global(region));
}

static inline const MemoryAccess *record_access(const SimEvent *event, Record record)
{
    return &event->worker->sites[record & RECORD_SITE]->instruction->access;
}

/* Some bytes that one lane of an event touches, and that have one history. */
typedef struct {
    unsigned lane;
    uint64_t offset, bytes;
    Record reads[2]; /* of them, for a store */
} Cell;

/* Whether the lane stores the value that is already there, and so counts as a read. */
bool conflict_changes_nothing(const SimEvent *event, const Cell *cell);
/*
 * Reports a race between the cell's lane and an earlier record, if there is one. Returns true if
 * the two are unordered stores of the same value.
 */
bool conflict_judge(const SimEvent *event, const Cell *cell, Record record);

#endif
