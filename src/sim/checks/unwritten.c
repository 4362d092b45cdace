/*
 * Finds uses of memory that nothing wrote. To load such memory, or to copy it, is harmless and
 * common. So the value is only marked as undefined, and is reported, at the line of the load, when
 * it decides a branch or an address, or when something computed from it is stored in global memory.
 */
#include "cuwhy/sim/checks/checks.h"

#include "cuwhy/sim/memory/written.h"

#include <stdlib.h>

/* The latest time at which a site loaded something undefined. */
typedef struct UnwrittenLoad {
    Fault fault, cause;
    bool is_inherited; /* then the fault is of the load that first fetched the value */
    uint64_t block;
    unsigned warp;
    LaneMask lanes;
    uint64_t offsets[LANE_COUNT];
} UnwrittenLoad;

/* A bit for each written byte among up to eight. */
static inline uint64_t written_bits(const Region *region, uint64_t offset, unsigned bytes)
{
    return written_word(region, offset / WORD_BYTES) >> offset % WORD_BYTES & bits_below(bytes);
}

static void remember(const SimEvent *event, LaneMask lanes, unsigned element)
{
    void **own = &event->site->checks[CHECK_UNWRITTEN];
    const Region *region = event->region;
    UnwrittenLoad *load = *own = *own ? *own : arena_take(&event->worker->arena, sizeof *load);
    SimEvent part = *event;
    part.lanes = lanes;
    /* To find the cause takes a look at the whole region, so that is done once. */
    if (!fault_same_buffer(&load->cause.buffer, &region->facts) && !event->run->is_parallel) {
        load->cause = (Fault){.buffer = region->facts};
        written_find_cause(region, &load->cause);
    }
    load->fault = fault_of(&part, FAULT_UNWRITTEN_USE);
    load->block = event->block->number;
    load->warp = event->warp->index;
    load->lanes = lanes;
    FOR_EACH_LANE (lanes)
        load->offsets[lane] = event->offsets[lane] - lane * region->lane_stride +
                              (uint64_t)element * event->instruction->access.element_bytes;
    load->fault.launch = event->run->request.launch;
    load->fault.bytes = event->instruction->access.element_bytes;
    load->fault.cause = load->cause.cause;
    load->fault.figures[0] = load->cause.figures[0];
    const unsigned first = FIRST_LANE(lanes);
    const Fault *origin =
        written_origin(region, load->offsets[first] + first * region->lane_stride);
    load->is_inherited = origin != NULL;
    if (origin)
        load->fault = *origin;
}

static void check_load(SimEvent *event)
{
    const Instruction *instruction = event->instruction;
    const unsigned bytes = instruction->access.element_bytes;
    /* Libraries carry undefined values about in their own shared and local memory on purpose. */
    if (instruction->in_library && !region_is_global(event->region) &&
        instruction->access.kind == ACCESS_LOAD)
        return;
    /* A word that is partly written may be a struct with its padding, unless it is a float. */
    const uint64_t needed =
        instruction->type == PTX_F32 || instruction->type == PTX_F64 ? bits_below(bytes) : 0;
    for (unsigned i = instruction->access.elements; i-- > 0;) {
        LaneMask undefined = 0;
        FOR_EACH_LANE (event->lanes) {
            const uint64_t written =
                written_bits(event->region, event->offsets[lane] + (size_t)i * bytes, bytes);
            undefined |= !written || written < needed ? LANE_BIT(lane) : 0;
        }
        event->undefined[i] = undefined;
        if (undefined)
            remember(event, undefined, i);
    }
}

/* The fault of the load from which these lanes have their value. */
static Fault origin_of(const SimEvent *event, const Site *origin, LaneMask lanes)
{
    const UnwrittenLoad *load = origin->checks[CHECK_UNWRITTEN];
    Fault fault = load->fault;
    if (!load->is_inherited) {
        const bool is_own = load->block == event->block->number &&
                            load->warp == event->warp->index && lanes & load->lanes;
        const unsigned lane = FIRST_LANE(is_own ? lanes & load->lanes : load->lanes);
        fault.first = fault_thread(event->run, load->block, load->warp * LANE_COUNT + lane);
        fault.first.place = load->fault.first.place;
        fault.first.access = load->fault.first.access;
        fault.offset = fault.farthest = (int64_t)load->offsets[lane];
    }
    return fault;
}

static void report(const SimEvent *event, const Site *origin, LaneMask lanes)
{
    const Fault fault = origin_of(event, origin, lanes);
    fault_report(event->warp, &fault, lanes);
}

void unwritten_on_use(SimEvent *event)
{
    /* A library's own kernel works on whole tiles, and drops what it makes of their unused parts.
     */
    const Site *origin = event->values[0]->origin;
    const UnwrittenLoad *load = origin->checks[CHECK_UNWRITTEN];
    if (region_kind_is_global(load->fault.buffer.kind) ||
        frame_place(event->warp->frame, event->instruction).line)
        report(event, origin, event->lanes);
}

/* Returns the lanes whose stored bytes are to count as undefined in their turn. */
static LaneMask pass_on(const SimEvent *event, const Register *value)
{
    Region *region = event->region;
    const LaneMask lanes = value->undefined & event->lanes;
    const bool is_followed = region->facts.kind == BUFFER_DEVICE || !region_is_global(region);
    if (region_is_global(region) &&
        (value->is_computed || event->instruction->access.kind == ACCESS_ATOMIC)) {
        report(event, value->origin, lanes);
        return 0;
    }
    if (!is_followed || event->instruction->access.space == PTX_PARAM)
        return 0;
    if (region_is_global(region) && !run_in_order(event->run))
        return 0;
    WrittenBytes *written = &region->written;
    const bool is_first = !written->origin || written_is_whole(region) || !region_is_global(region);
    written->origin = written->origin ? written->origin : util_resize(NULL, sizeof(Fault));
    if (is_first)
        *written->origin = origin_of(event, value->origin, lanes);
    return lanes;
}

static void check_store(const SimEvent *event)
{
    const MemoryAccess *access = &event->instruction->access;
    Region *region = event->region;
    LaneMask unnoted = written_is_whole(region) ? 0 : event->lanes;
    if (unnoted && !event->is_contiguous && !region_is_global(region) &&
        !region->written.has_copies) {
        uint64_t *stored = region->written.stored.start;
        FOR_EACH_LANE (unnoted)
            stored[event->offsets[lane] / WORD_BYTES] |= bits_below(access->bytes)
                                                         << event->offsets[lane] % WORD_BYTES;
        unnoted = 0;
    }
    for (AccessRange range = {.left = unnoted}; access_next_range(event, &range);)
        written_set(region, range.offset, range.bytes, true);
    for (unsigned i = 0; i < access->elements; i++)
        FOR_EACH_LANE (event->values[i]->undefined & event->lanes ? pass_on(event, event->values[i])
                                                                  : 0)
            written_set(region, event->offsets[lane] + (uint64_t)i * access->element_bytes,
                        access->element_bytes, false);
}

void unwritten_on_access(SimEvent *event)
{
    const MemoryAccess *access = &event->instruction->access;
    const bool is_atomic = access->kind == ACCESS_ATOMIC;
    /* Global memory is reviewed between launches, since a launch may be undone. */
    if (event->region->written.has_gaps && access->kind == ACCESS_LOAD &&
        region_is_shared(event->region))
        written_review(event->region);
    if (!written_is_whole(event->region) && access->kind != ACCESS_STORE &&
        !(is_atomic && access->atomic == ATOMIC_EXCH))
        check_load(event);
    if (is_atomic && event->undefined[0])
        report(event, event->site, event->undefined[0]);
    if (access->kind != ACCESS_LOAD)
        check_store(event);
}
