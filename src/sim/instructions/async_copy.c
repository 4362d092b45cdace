/*
 * Asynchronous copies into shared memory, and the barriers in shared memory that can wait for them.
 * The bytes are copied at once. The checks are told when the thread has waited for them.
 */
#include "cuwhy/sim/instructions.h"

/* The accesses that a copy consists of. The sinks hold its words, and the last sink a byte. */
enum { PART_LOAD, PART_STORE, PART_LOAD_BYTE, PART_BARRIER, PART_COUNT };

enum { BULK_LIMIT = 1 << 20 }; /* more bytes than any block has */

/* The inputs are the two addresses, and how many bytes come from the source. The rest are zeros. */
static void execute_copy(Warp *warp, const Instruction *instruction, LaneMask lanes)
{
    const Instruction *parts = instruction->parts;
    const Register *source = warp_register(warp, instruction->inputs[1]);
    const Lanes *given = &warp_register(warp, instruction->inputs[2])->value;
    Register *words = warp->banks[BANK_TEMPORARY];
    LaneMask partial = 0;
    FOR_EACH_LANE (lanes)
        partial |= (uint32_t)given->lane[lane] < parts->access.bytes ? LANE_BIT(lane) : 0;
    access_at(warp, &parts[PART_LOAD], lanes & ~partial, source, instruction->offset, access_load);
    for (unsigned at = 0; partial && at < parts->access.bytes; at++) {
        LaneMask loading = 0;
        FOR_EACH_LANE (partial)
            loading |= (uint32_t)given->lane[lane] > at ? LANE_BIT(lane) : 0;
        if (at % 4 == 0)
            register_fill(&words[at / 4], 0, partial);
        access_at(warp, &parts[PART_LOAD_BYTE], loading, source, instruction->offset + at,
                  access_load);
        FOR_EACH_LANE (loading)
            words[at / 4].value.lane[lane] |= words[SINK_COUNT - 1].value.lane[lane] << at % 4 * 8;
    }
    access_at(warp, &parts[PART_STORE], lanes, warp_register(warp, instruction->inputs[0]),
              parts[PART_STORE].offset, access_store);
}

static void decode_parts(Decoder *decoder, unsigned words, uint64_t destination_offset)
{
    Instruction *instruction = decoder->instruction;
    instruction->parts = util_zeroed(PART_COUNT, sizeof(Instruction));
    for (int i = 0; i < PART_BARRIER; i++) {
        Instruction *part = &instruction->parts[i];
        const bool stores = i == PART_STORE;
        const unsigned elements = i == PART_LOAD_BYTE ? 1 : words;
        const unsigned each = i == PART_LOAD_BYTE ? 1 : 4;
        *part = (Instruction){.result_count = (uint8_t)(stores ? 0 : elements),
                              .input_count = (uint8_t)(stores ? 1 + elements : 1),
                              .type = each == 1 ? PTX_B8 : PTX_B32,
                              .offset = destination_offset,
                              .place = instruction->place,
                              .works_on_tiles = instruction->works_on_tiles,
                              .in_library = instruction->in_library};
        for (unsigned k = 0; k < elements; k++)
            part->results[k] = part->inputs[1 + k] =
                (Operand){BANK_TEMPORARY, each == 1 ? SINK_COUNT - 1 : k};
        part->access =
            (MemoryAccess){stores ? ACCESS_STORE : ACCESS_LOAD,
                           .space = stores ? PTX_SHARED : PTX_GLOBAL,
                           each,
                           elements,
                           each * elements,
                           .is_async = true,
                           .number = decoder->function->program->modules->access_count++};
    }
}

static void decode_copy(Decoder *decoder)
{
    const PtxOperand *size = decoder_operand(decoder, 2);
    const PtxOperand *given = decoder_operand(decoder, 3);
    decoder_ignore(decoder, "ca cg shared shared::cta global L2::64B L2::128B L2::256B");
    decoder_require(decoder, size && size->kind == PTX_INTEGER &&
                                 (size->value == 4 || size->value == 8 || size->value == 16));
    decoder_require(decoder, !given || given->kind != PTX_REGISTER ||
                                 decoder->function->source->registers[given->index] != PTX_PRED);
    if (decoder->failed || !size)
        return;
    decoder_address(decoder, 0);
    decode_parts(decoder, (unsigned)size->value / 4, decoder->instruction->offset);
    decoder_address(decoder, 1);
    decoder->operands_taken += given != NULL;
    decoder_input(decoder, given ? 3 : 2, PTX_U32);
    decoder->instruction->execute = execute_copy;
}

static void execute_commit(Warp *warp, const Instruction *instruction, LaneMask lanes)
{
    SimEvent event = warp_event(warp, instruction, lanes);
    run_notify(ON_COPY_COMMIT, &event);
}

static void execute_wait(Warp *warp, const Instruction *instruction, LaneMask lanes)
{
    SimEvent event = warp_event(warp, instruction, lanes);
    run_notify(ON_COPY_WAIT, &event);
}

static void execute_wait_all(Warp *warp, const Instruction *instruction, LaneMask lanes)
{
    execute_commit(warp, instruction, lanes);
    execute_wait(warp, instruction, lanes);
}

/* The eight bytes of a barrier, whose layout PTX leaves open. A new one is just its count. */
typedef struct {
    uint64_t expected : 20, arrived : 20, bytes_due : 23, phase : 1;
} MemoryBarrier;

static MemoryBarrier barrier_at(const void *place)
{
    MemoryBarrier barrier;
    memcpy(&barrier, place, sizeof barrier);
    return barrier;
}

/* In the order of their names in decode_mbarrier(). */
enum {
    MBARRIER_INIT,
    MBARRIER_ARRIVE,
    MBARRIER_DROP,
    MBARRIER_EXPECT,
    MBARRIER_COMPLETE,
    MBARRIER_TEST,
    MBARRIER_TRY,
    MBARRIER_INVAL
};

/* `target` says which of the first five it is. With `mode`, an arrival's operand counts bytes. */
static void change_barrier(const SimEvent *event)
{
    enum { COUNT_MASK = (1 << 20) - 1, BYTES_MASK = (1 << 23) - 1 };
    const Instruction *instruction = event->instruction;
    Register *result = warp_register(event->warp, instruction->results[0]);
    FOR_EACH_LANE (event->lanes) {
        uint8_t *place = event->region->data + event->offsets[lane];
        const unsigned operand = (unsigned)event->values[0]->value.lane[lane];
        const bool counts_bytes = instruction->mode || instruction->target >= MBARRIER_EXPECT;
        const unsigned count = counts_bytes ? instruction->mode : operand;
        MemoryBarrier barrier = barrier_at(place);
        memcpy(&result->value.lane[lane], place, sizeof barrier);
        if (counts_bytes)
            barrier.bytes_due = (barrier.bytes_due +
                                 (instruction->target == MBARRIER_COMPLETE ? -operand : operand)) &
                                BYTES_MASK;
        if (instruction->target == MBARRIER_INIT)
            barrier = (MemoryBarrier){count & COUNT_MASK, .phase = 0};
        else if (instruction->target == MBARRIER_DROP)
            barrier.expected = (barrier.expected - count) & COUNT_MASK;
        else
            barrier.arrived = (barrier.arrived + count) & COUNT_MASK;
        if ((count || counts_bytes) && barrier.arrived == barrier.expected && !barrier.bytes_due)
            barrier = (MemoryBarrier){barrier.expected, .phase = !barrier.phase};
        memcpy(place, &barrier, sizeof barrier);
    }
    result->undefined &= ~event->lanes;
    event->worker->changes++;
}

/* With `mode`, the operand is the parity of a phase; otherwise what an arrival in it returned. */
static void test_barrier(const SimEvent *event)
{
    Register *result = warp_register(event->warp, event->instruction->results[0]);
    FOR_EACH_LANE (event->lanes) {
        const uint64_t *operand = &event->values[0]->value.lane[lane];
        result->value.lane[lane] =
            barrier_at(event->region->data + event->offsets[lane]).phase !=
            (event->instruction->mode ? *operand & 1 : barrier_at(operand).phase);
        SimEvent seen = *event;
        seen.offsets = &(uint64_t){event->region->address + event->offsets[lane]};
        if (result->value.lane[lane] &&
            (lane == FIRST_LANE(event->lanes) ||
             event->offsets[lane] != event->offsets[FIRST_LANE(event->lanes)]))
            run_notify(ON_PHASE_SEEN, &seen);
    }
    result->undefined &= ~event->lanes;
    access_note_poll(event);
}

static void execute_mbarrier(Warp *warp, const Instruction *instruction, LaneMask lanes)
{
    access_perform(warp, instruction, lanes,
                   instruction->access.kind == ACCESS_LOAD ? test_barrier : change_barrier);
}

static void decode_barrier_access(Decoder *decoder, int kind, unsigned position)
{
    Instruction *instruction = decoder->instruction;
    MemoryAccess *access = &instruction->access;
    const bool is_relaxed = decoder_take(decoder, "relaxed");
    if (position)
        decoder_require(decoder, decoder_results(decoder, 0) == 1);
    else
        instruction->results[instruction->result_count++] = decoder_sink(0);
    access_decode(decoder,
                  kind == MBARRIER_INIT   ? ACCESS_STORE
                  : kind >= MBARRIER_TEST ? ACCESS_LOAD
                                          : ACCESS_ATOMIC,
                  position);
    decoder_require(decoder, access->elements == 1 && instruction->type == PTX_B64);
    access->is_scoped = access->block_scope = kind != MBARRIER_INIT;
    access->releases = access->kind == ACCESS_ATOMIC && !is_relaxed;
    access->acquires = access->kind == ACCESS_LOAD && !is_relaxed;
    instruction->target = (uint32_t)kind;
    instruction->execute = execute_mbarrier;
}

void decode_mbarrier(Decoder *decoder)
{
    const int kind = decoder_choose(
        decoder, "init arrive arrive_drop expect_tx complete_tx test_wait try_wait inval");
    const unsigned position =
        kind != MBARRIER_INIT && kind != MBARRIER_EXPECT && kind != MBARRIER_COMPLETE;
    if (kind == MBARRIER_INVAL) {
        decode_hint(decoder);
        return;
    }
    decoder_require(decoder, kind >= 0);
    decoder_ignore(decoder, "noComplete");
    decoder->instruction->mode = decoder_choose(decoder, "parity expect_tx") >= 0;
    decode_barrier_access(decoder, kind, position);
    if (decoder_operand(decoder, position + 1))
        decoder_input(decoder, position + 1, PTX_U64);
    else
        decoder_add_constant(decoder, 1);
    /* That is a limit of time, and a test may fail at any time. */
    decoder->operands_taken += kind == MBARRIER_TRY && decoder_operand(decoder, position + 2);
}

static void execute_arrival_of_copies(Warp *warp, const Instruction *instruction, LaneMask lanes)
{
    SimEvent event = warp_event(warp, instruction, lanes);
    event.offsets = warp_register(warp, instruction->inputs[0])->value.lane;
    run_notify(ON_COPY_ATTACH, &event);
    execute_mbarrier(warp, instruction, lanes);
}

/* The inputs are the two addresses, the size, and the address of the barrier. */
static void execute_bulk_copy(Warp *warp, const Instruction *instruction, LaneMask lanes)
{
    const Instruction *parts = instruction->parts;
    const Lanes *sizes = &warp_register(warp, instruction->inputs[2])->value;
    Instruction barrier = parts[PART_BARRIER];
    for (uint32_t at = 0, left = lanes; left && at < BULK_LIMIT; at += parts->access.bytes) {
        FOR_EACH_LANE (left)
            left &= (uint32_t)sizes->lane[lane] > at ? ALL_LANES : ~LANE_BIT(lane);
        access_at(warp, &parts[PART_LOAD], left, warp_register(warp, instruction->inputs[1]),
                  instruction->offset + at, access_load);
        access_at(warp, &parts[PART_STORE], left, warp_register(warp, instruction->inputs[0]),
                  parts[PART_STORE].offset + at, access_store);
    }
    barrier.inputs[0] = instruction->inputs[3];
    barrier.inputs[1] = instruction->inputs[2];
    warp_site(warp, &parts[PART_BARRIER]);
    execute_arrival_of_copies(warp, &barrier, lanes);
}

/* A block that is in no cluster is its own. */
static void decode_bulk_copy(Decoder *decoder)
{
    Instruction *instruction = decoder->instruction;
    decoder_require(decoder, decoder_choose(decoder, "shared::cluster shared::cta") >= 0 &&
                                 decoder_take(decoder, "global") &&
                                 decoder_take(decoder, "mbarrier::complete_tx::bytes"));
    decoder_address(decoder, 0);
    decode_parts(decoder, 4, instruction->offset);
    decoder_address(decoder, 1);
    const uint64_t source_offset = instruction->offset;
    decoder_input(decoder, 2, PTX_U32);
    decoder_address(decoder, 3);
    instruction->parts[PART_BARRIER] = (Instruction){
        .result_count = 1,
        .input_count = 2,
        .results = {decoder_sink(0)},
        .type = PTX_B64,
        .offset = instruction->offset,
        .target = MBARRIER_COMPLETE,
        .place = instruction->place,
        .in_library = instruction->in_library,
        .access = {ACCESS_ATOMIC, .space = PTX_SHARED, sizeof(MemoryBarrier), 1,
                   sizeof(MemoryBarrier), .is_scoped = true, .releases = true, .block_scope = true,
                   .number = decoder->function->program->modules->access_count++}};
    instruction->offset = source_offset;
    instruction->execute = execute_bulk_copy;
}

void decode_cp(Decoder *decoder)
{
    static Execute *const executes[] = {execute_commit, execute_wait, execute_wait_all,
                                        execute_arrival_of_copies};
    const PtxOperand *groups = decoder_operand(decoder, 0);
    decoder_require(decoder, decoder_take(decoder, "async"));
    const int kind = decoder_choose(decoder, "commit_group wait_group wait_all mbarrier");
    if (kind < 0) {
        (decoder_take(decoder, "bulk") ? decode_bulk_copy : decode_copy)(decoder);
        return;
    }
    if (executes[kind] == execute_wait) {
        decoder_require(decoder, groups && groups->kind == PTX_INTEGER);
        decoder->instruction->mode = groups ? (unsigned)groups->value : 0;
        decoder->operands_taken++;
    } else if (executes[kind] == execute_arrival_of_copies) {
        decoder_require(decoder, decoder_take(decoder, "arrive"));
        decode_barrier_access(decoder, MBARRIER_ARRIVE, 0);
        /* Without noinc it first raises the count that it then lowers. */
        decoder_add_constant(decoder, decoder_take(decoder, "noinc"));
    }
    decoder->instruction->execute = executes[kind];
}
