/*
 * Keeps with each region the work that has touched it, for as long as later work can still be
 * unordered with that. Once a conflict is reported, the two count as ordered, as if the missing
 * call had been made; so one missing call gives one finding.
 */
#include "cuwhy/sim/device/uses.h"

#include <stdlib.h>

static void use_free(Use *use)
{
    byte_runs_free(&use->bytes);
    clock_free(&use->clock);
}

const Use *uses_find_conflict(const Region *region, const Use *use, const Clock *clock,
                              ByteOverlap *overlap)
{
    for (size_t i = region->uses.count; i-- > 0;) {
        const Use *old = &region->uses.items[i];
        if (!byte_runs_meet(&old->bytes, &use->bytes) || use_is_before(old, clock))
            continue;
        *overlap = byte_runs_compare(&old->bytes, &use->bytes);
        if (overlap->conflicts)
            return old;
    }
    return NULL;
}

static bool is_same_mistake(const Fault *old, const Fault *new)
{
    const StackId stacks[] = {new->works[0].stack, new->works[1].stack};
    const bool same_sides =
        (old->works[1].kind == WORK_HOST_ACCESS) == (new->works[1].kind == WORK_HOST_ACCESS);
    return old->kind == new->kind &&
           ((old->buffer.serial == new->buffer.serial &&
             old->buffer.allocated == new->buffer.allocated &&same_sides) ||
            (old->works[0].stack == stacks[0] && old->works[1].stack == stacks[1]) ||
            (old->works[0].stack == stacks[1] && old->works[1].stack == stacks[0]));
}

static void report(Device *device, const Region *region, const Use *const uses[2],
                   const ByteOverlap *overlap)
{
    Recording *recording = device->setup.recording;
    Fault fault = {FAULT_MISSING_SYNC,
                   .launch = uses[1]->launch ? uses[1]->launch : uses[0]->launch,
                   .stack = uses[1]->facts.stack,
                   .buffer = region->facts,
                   .offset = (int64_t)overlap->offset,
                   .count = 1,
                   .works = {uses[0]->facts, uses[1]->facts},
                   .was_revealed = use_is_before(uses[0], device->streams.revealed)};
    for (uint32_t i = 0; i < recording->fault_count && i < RECORDING_FAULTS; i++)
        if (is_same_mistake(&recording->faults[i], &fault) &&
            recording->faults[i].was_revealed <= fault.was_revealed)
            return;
    for (int i = 0; i < 2; i++) {
        fault.works[i].writes = overlap->writes[i];
        fault.works[i].call = recording_add_name(recording, uses[i]->call ? uses[i]->call : "");
    }
    recording_add_fault(recording, &fault);
}

/* A kernel can hand its results over while it runs, with a fence and a flag. */
static bool is_handed_over(const Use *old, const Use *use)
{
    const Footprints *flags = use->footprints;
    if (use->facts.kind == WORK_HOST_ACCESS)
        return old->signalled_host;
    for (size_t i = 0; old->fenced && flags && i < flags->count; i++) {
        const Uses *others = &flags->items[i]->region->uses;
        for (const Use *other = others->items; other && other < others->items + others->count;
             other++)
            if (other->clock == old->clock &&
                byte_runs_compare(&other->bytes, &flags->items[i]->runs).share_signals)
                return true;
    }
    return false;
}

static void check(Device *device, const Work *work, const Region *region, const Use *use)
{
    Clock **clock = work->stream ? &work->stream->clock : &work->thread->clock;
    ByteOverlap overlap;
    for (const Use *old; (old = uses_find_conflict(region, use, *clock, &overlap)) != NULL;) {
        if (!is_handed_over(old, use))
            report(device, region, (const Use *const[]){old, use}, &overlap);
        if (work->stream)
            streams_enqueue(&device->streams, work->stream, work->thread, old->clock);
        else if (device->host_functions_running)
            clock_join(clock, old->clock);
        else
            streams_wait(&device->streams, work->thread, old->clock);
    }
}

/* All later work is submitted by one of these threads, or by one that they start. */
static bool is_known_to_all(const Device *device, const Use *use)
{
    for (size_t i = 0; i < device->streams.thread_count; i++)
        if (!use_is_before(use, device->streams.threads[i]->clock))
            return false;
    return !device->host_functions_running;
}

/* Makes room. The later of the two passes for the earlier, which can hide a fault but adds none. */
static void join_oldest(Uses *uses)
{
    for (Use *first = uses->items; first < uses->items + uses->count; first++) {
        for (Use *next = first + 1; next < uses->items + uses->count; next++) {
            if (next->facts.stream.number != first->facts.stream.number ||
                next->facts.stack != first->facts.stack)
                continue;
            const ByteRuns both = byte_runs_union(&first->bytes, &next->bytes);
            byte_runs_free(&first->bytes);
            first->bytes = both;
            use_free(next);
            memmove(next, next + 1, (size_t)(uses->items + --uses->count - next) * sizeof *next);
            return;
        }
    }
}

static void keep(Device *device, Region *region, const Use *use)
{
    enum { USUAL_LIMIT = 1024 };
    Uses *uses = &region->uses;
    size_t kept = 0;
    for (size_t i = 0; i < uses->count; i++) {
        Use *old = &uses->items[i];
        if (is_known_to_all(device, old) ||
            (byte_runs_meet(&old->bytes, &use->bytes) && use_is_before(old, use->clock) &&
             byte_runs_compare(&old->bytes, &use->bytes).second_covers))
            use_free(old);
        else if (kept++ != i)
            uses->items[kept - 1] = *old;
    }
    uses->count = kept;
    if (kept >= USUAL_LIMIT)
        join_oldest(uses);
    APPEND(uses->items, uses->count, *use);
    if (region_is_hosts_too(region) && !uses->is_listed) {
        uses->is_listed = true;
        APPEND_POINTER(device->host_regions, device->host_region_count, region);
    }
}

void uses_add(Device *device, const Work *work, Region *region, Use use)
{
    use.facts = (WorkFacts){work->kind, .launch = use.launch, .stack = work->stack,
                            .thread = work->thread->number, .has_stream = work->stream != NULL};
    use.call = work->call;
    if (work->stream)
        use.facts.stream = work->stream->facts;
    check(device, work, region, &use);
    if (!work->stream || !use.bytes.count) {
        byte_runs_free(&use.bytes);
        return;
    }
    use.footprints = NULL;
    use.time = work->stream->time;
    clock_join(&use.clock, work->stream->clock);
    keep(device, region, &use);
}

void uses_drop(Device *device, Region *region)
{
    region_unprotect(region);
    for (size_t i = 0; i < region->uses.count; i++)
        use_free(&region->uses.items[i]);
    for (size_t i = 0; region->uses.is_listed && i < device->host_region_count; i++)
        if (device->host_regions[i] == region)
            device->host_regions[i] = device->host_regions[--device->host_region_count];
    free(region->uses.items);
    free(region->uses.page_access);
    region->uses = (Uses){0};
}
