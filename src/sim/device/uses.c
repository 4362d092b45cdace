/*
 * Keeps with each region the work that has touched it, for as long as later work can still be
 * unordered with that. Once a conflict is reported, the two count as ordered, as if the missing
 * call had been made; so one missing call gives one finding.
 */
#include "cuwhy/sim/device/uses.h"

#include <stdlib.h>

enum { USUAL_LIMIT = 1024 };

static void use_free(Use *use)
{
    byte_runs_free(&use->bytes);
    clock_free(&use->clock);
}

Use *uses_find_conflict(const Region *region, const Use *use, const Clock *clock,
                        ByteOverlap *overlap)
{
    for (size_t i = region->uses.count; i-- > 0;) {
        Use *old = &region->uses.items[i];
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
    return old->kind == new->kind && old->cause == new->cause &&
           ((new->cause != CAUSE_FLAG && old->buffer.serial == new->buffer.serial &&
             old->buffer.allocated == new->buffer.allocated &&same_sides) ||
            (old->works[0].stack == stacks[0] && old->works[1].stack == stacks[1]) ||
            (old->works[0].stack == stacks[1] && old->works[1].stack == stacks[0]));
}

static void report(Device *device, const Region *region, const Use *const uses[2],
                   const ByteOverlap *overlap, Cause cause)
{
    Recording *recording = device->setup.recording;
    Fault fault = {FAULT_MISSING_SYNC,
                   cause,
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
static bool may_be_handed_over(const Use *old, const Use *use, const ByteOverlap *overlap)
{
    const Footprints *flags = use->footprints;
    if (use->facts.kind == WORK_HOST_ACCESS)
        return old->signalled_host && (old->fenced || overlap->is_signal);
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

static Cause cause_of(const Use *old, const Use *use)
{
    if (!old->is_staged)
        return old->lacks_fence && use->facts.kind == WORK_HOST_ACCESS ? CAUSE_NO_FENCE
                                                                       : CAUSE_UNKNOWN;
    return byte_runs_count(&use->bytes).end >= byte_runs_count(&old->bytes).end ? CAUSE_STAGED_END
                                                                                : CAUSE_STAGED_PART;
}

static void forget_signals(ByteRuns *runs)
{
    for (ByteRun *run = runs->items; run < runs->items + runs->count; run++)
        *run = (ByteRun){run->word, run->count, run->read & ~run->signal,
                         run->written & ~run->signal, 0};
}

/* Several streams may set one flag. Whole arrays are equal only by the luck of a test's data. */
static bool only_repeats(const Region *region, const Use *use)
{
    const ByteCounts counts = byte_runs_count(&use->bytes);
    return use->footprints && !counts.read && counts.written <= sizeof(uint64_t) &&
           !footprint_has_changed(region);
}

static void check(Device *device, const Work *work, Region *region, const Use *use)
{
    Clock **clock = work->stream ? &work->stream->clock : &work->thread->clock;
    ByteOverlap overlap;
    for (Use *old; (old = uses_find_conflict(region, use, *clock, &overlap)) != NULL &&
                   !only_repeats(region, use);) {
        const bool has_flag = may_be_handed_over(old, use, &overlap);
        report(device, region, (const Use *const[]){old, use}, &overlap,
               has_flag ? CAUSE_FLAG : cause_of(old, use));
        /* With no fence, a flag tells nothing of the other bytes. */
        if (has_flag && !old->fenced) {
            forget_signals(&old->bytes);
            old->lacks_fence = true;
            region->uses.guarded = SIZE_MAX;
        } else if (work->stream) {
            streams_enqueue(&device->streams, work->stream, work->thread, old->clock);
        } else {
            streams_wait(&device->streams, work->thread, old->clock);
        }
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

static void absorb(Use *use, Use *other)
{
    const ByteRuns both = byte_runs_union(&use->bytes, &other->bytes);
    byte_runs_free(&use->bytes);
    use->bytes = both;
    use_free(other);
}

/* Makes room. The later of the two passes for the earlier, which can hide a fault but adds none. */
static void join_oldest(Uses *uses)
{
    for (Use *first = uses->items; first < uses->items + uses->count; first++) {
        for (Use *next = first + 1; next < uses->items + uses->count; next++) {
            if (next->facts.stream.number != first->facts.stream.number ||
                next->facts.stack != first->facts.stack)
                continue;
            absorb(first, next);
            memmove(next, next + 1, (size_t)(uses->items + --uses->count - next) * sizeof *next);
            return;
        }
    }
}

void uses_list_for_host(Region *region, void *context)
{
    Device *device = context;
    if (region_is_hosts_too(region) && !region->uses.is_listed) {
        region->uses.is_listed = true;
        APPEND_POINTER(device->host_regions, device->host_region_count, region);
    }
}

/* The accesses of a host function come one by one. */
static bool continues_last(Uses *uses, Use *use)
{
    Use *last = uses->count ? &uses->items[uses->count - 1] : NULL;
    if (!last || use->facts.kind != WORK_HOST_FUNCTION || last->facts.kind != WORK_HOST_FUNCTION ||
        last->clock != use->clock)
        return false;
    if (last->bytes.count < USUAL_LIMIT)
        absorb(last, use);
    else
        use_free(use);
    return true;
}

static void keep(Device *device, Region *region, const Use *use)
{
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
    uses_list_for_host(region, device);
}

static bool lacks_own_page(const Region *region, const Use *use)
{
    const ByteCounts counts = byte_runs_count(&use->bytes);
    uint64_t start;
    uint64_t end;
    region_own_pages(region, &start, &end);
    return end <= start || region->address + counts.end <= start ||
           region->address + counts.start >= end;
}

void uses_add(Device *device, const Work *work, Region *region, Use use)
{
    use.facts = (WorkFacts){work->kind, .launch = use.launch, .stack = work->stack,
                            .thread = work->thread->number, .has_stream = work->stream != NULL};
    use.call = work->call;
    use.is_staged = work->is_staged;
    if (work->stream)
        use.facts.stream = work->stream->facts;
    check(device, work, region, &use);
    if (!work->stream || !use.bytes.count) {
        byte_runs_free(&use.bytes);
        return;
    }
    if (!work->host_waits && region_is_hosts_too(region) && lacks_own_page(region, &use))
        device->setup.recording->unseen[UNSEEN_SMALL_BUFFER] = work->stack;
    use.footprints = NULL;
    use.time = work->stream->time;
    clock_join(&use.clock, work->stream->clock);
    if (!continues_last(&region->uses, &use))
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
