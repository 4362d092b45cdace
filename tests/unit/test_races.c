/*
 * Generates small kernels as PTX, and compares what the simulator finds in them with a search that
 * tries every pair of accesses. Each kernel also runs on one core and on four.
 */
#include "support.h"

#include "cuwhy/sim/code/decode.h"
#include "cuwhy/sim/device/device.h"
#include "cuwhy/sim/memory/written.h"

#include <fenv.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { MOST_THREADS = 120, MOST_STEPS = 12, DATA_BYTES = 512, FLAGS_AT = 512, SOURCE_AT = 1024 };
enum { SUMS_AT = 2048, BUFFER_BYTES = 4096 };

typedef enum { LOAD, STORE, ATOMIC, COPY, COPY_WAIT, BARRIER, WARP_SYNC, HAND_OVER } StepKind;
typedef enum { NO_FENCE, BLOCK_FENCE, FULL_FENCE, IN_THE_ACCESS } Fence;

/* All threads go through the same steps. They are numbered through the whole grid. */
typedef struct {
    StepKind kind;
    int first, count; /* the threads that make an access */
    bool is_shared;
    int width, stride, offset; /* thread t uses the element (t * stride + offset) of that width */
    int tile;                  /* the lanes that meet */
    int from, to;              /* the threads of a hand-over by a flag */
    Fence fences[2];
} Step;

typedef struct {
    int blocks, threads, step_count;
    Step steps[MOST_STEPS];
} Plan;

static Step random_step(const Plan *plan, bool has_copy)
{
    const int all = plan->blocks * plan->threads;
    Step step = {(StepKind)PICK(LOAD, LOAD, LOAD, STORE, STORE, STORE, ATOMIC, BARRIER, BARRIER,
                                WARP_SYNC, HAND_OVER, has_copy ? COPY_WAIT : COPY),
                 (int)PICK(0, 0, 1, support_random(0, all - 1)),
                 (int)PICK(1, 1, 2, 8, 32, MOST_THREADS),
                 support_random(0, 1) == 1,
                 (int)PICK(4, 4, 4, 1, 8),
                 (int)PICK(1, 1, 1, 1, 0, 2),
                 (int)PICK(0, 0, 0, 1, 3, 32, 64),
                 (int)PICK(32, 32, 16, 4),
                 (int)support_random(0, all - 1),
                 (int)support_random(0, all - 1),
                 {(Fence)support_random(0, 3), (Fence)support_random(0, 3)}};
    step.width = step.kind == ATOMIC || step.kind == COPY ? 4 : step.width;
    step.is_shared |= step.kind == COPY;
    return step;
}

/* Random steps seldom hand the very data over that another thread then uses. */
static void add_chain(Plan *plan)
{
    Step access = random_step(plan, true);
    access.count = 1;
    access.stride = 0;
    for (int link = (int)support_random(1, 2); link >= 0; link--) {
        Step hand_over = random_step(plan, true);
        access.kind = (StepKind)PICK(LOAD, STORE, STORE);
        plan->steps[plan->step_count++] = access;
        hand_over.kind = HAND_OVER;
        hand_over.from = support_random(0, 3) ? access.first : hand_over.from;
        access.first = support_random(0, 3) ? hand_over.to : hand_over.from;
        if (link && support_random(0, 3) == 0)
            plan->steps[plan->step_count++] =
                (Step){(StepKind)PICK(BARRIER, WARP_SYNC), .tile = 16};
        if (link)
            plan->steps[plan->step_count++] = hand_over;
    }
}

static Plan random_plan(void)
{
    Plan plan = {(int)support_random(1, 3), .step_count = 0};
    bool has_copy = false;
    plan.threads = (int)PICK(2, 8, 32, 40, MOST_THREADS / plan.blocks);
    if (support_random(0, 2) == 0)
        add_chain(&plan);
    for (int64_t left = plan.step_count ? support_random(0, 2) : support_random(2, 8); left > 0;
         left--) {
        plan.steps[plan.step_count] = random_step(&plan, has_copy);
        has_copy |= plan.steps[plan.step_count++].kind == COPY;
    }
    return plan;
}

static void write_access(Text *ptx, const Step *step)
{
    const char *space = step->is_shared ? "shared" : "global";
    text_format(
        ptx,
        "sub.u32 %%r1, %%id, %d; setp.lt.u32 %%p, %%r1, %d; setp.ge.and.u32 %%p, %%id, %d, %%p;\n"
        "mad.lo.u32 %%r1, %%id, %d, %d; and.b32 %%r1, %%r1, %d;\n"
        "mad.wide.u32 %%a, %%r1, %d, %%%s;\n",
        step->first, step->count, step->first, step->stride, step->offset,
        DATA_BYTES / step->width - 1, step->width, space);
    if (step->kind == LOAD)
        text_format(ptx, "@%%p ld.%s.u%d %%v, [%%a]; @%%p mad.lo.u64 %%sum, %%sum, 3, %%v;\n",
                    space, 8 * step->width);
    else if (step->kind == STORE)
        text_format(ptx, "@%%p st.%s.u%d [%%a], %%own;\n", space, 8 * step->width);
    else if (step->kind == ATOMIC)
        text_format(ptx, "@%%p red.%s.add.f32 [%%a], %%real;\n", space);
    else
        text_format(ptx,
                    "mad.wide.u32 %%v, %%id, 4, %%global; @%%p cp.async.ca.shared.global [%%a], "
                    "[%%v+%d], 4;\n",
                    SOURCE_AT);
}

static void write_hand_over(Text *ptx, const Step *step, int number)
{
    static const char *const fences[] = {"", "membar.cta;", "membar.gl;", ""};
    const int flag = FLAGS_AT + 4 * number;
    text_format(
        ptx,
        "setp.ne.u32 %%p, %%id, %d; @%%p bra $set%d; %s st.%s.gpu.global.u32 [%%global+%d], 1;\n"
        "$set%d: setp.ne.u32 %%p, %%id, %d; @%%p bra $seen%d;\n"
        "$wait%d: ld.%s.gpu.global.u32 %%r1, [%%global+%d]; setp.eq.u32 %%p, %%r1, 0;\n"
        "@%%p bra $wait%d; %s\n$seen%d:\n",
        step->from, number, fences[step->fences[0]],
        step->fences[0] == IN_THE_ACCESS ? "release" : "relaxed", flag, number, step->to, number,
        number, step->fences[1] == IN_THE_ACCESS ? "acquire" : "relaxed", flag, number,
        fences[step->fences[1]], number);
}

/* A step's line is its number from 1. Each thread stores bytes that no other does. */
static void write_ptx(Text *ptx, const Plan *plan)
{
    text_add(
        ptx,
        ".version 8.0\n.target sm_80\n.address_size 64\n"
        ".visible .entry k(.param .u64 data) {\n"
        ".shared .align 8 .b8 stage[512]; .reg .pred %p; .reg .b32 %id, %r1, %r2; .reg .f32 "
        "%real;\n"
        ".reg .b64 %global, %shared, %a, %v, %own, %sum;\n.loc 1 99 0\n"
        "ld.param.u64 %global, [data]; mov.u64 %shared, stage; mov.u64 %sum, 0;\n"
        "mov.u32 %r1, %ctaid.x; mov.u32 %r2, %ntid.x; mov.u32 %id, %tid.x;\n"
        "mul.wide.u32 %a, %id, 8;\n"
        "$clear: setp.lt.u64 %p, %a, 512; add.u64 %v, %a, %shared; @%p st.shared.u64 [%v], 0;\n"
        "mad.wide.u32 %a, %r2, 8, %a; @%p bra $clear; bar.sync 0;\n"
        "mad.lo.u32 %id, %r1, %r2, %id; cvt.u64.u32 %own, %id; cvt.rn.f32.u32 %real, %id;\n"
        "sqrt.rn.f32 %real, %real; mad.lo.u64 %own, %own, 0x0101010101010101, "
        "0x0101010101010101;\n");
    for (int i = 0; i < plan->step_count; i++) {
        const Step *step = &plan->steps[i];
        text_format(ptx, ".loc 1 %d 0\n", i + 1);
        if (step->kind <= COPY)
            write_access(ptx, step);
        else if (step->kind == HAND_OVER)
            write_hand_over(ptx, step, i);
        else if (step->kind == WARP_SYNC)
            text_format(ptx,
                        "mov.u32 %%r1, %%laneid; and.b32 %%r1, %%r1, %d; shl.b32 %%r1, %u, %%r1; "
                        "bar.warp.sync %%r1;\n",
                        32 - step->tile, UINT32_MAX >> (32 - step->tile));
        else
            text_add(ptx, step->kind == BARRIER ? "bar.sync 0;\n" : "cp.async.wait_all;\n");
    }
    text_format(ptx,
                "mad.wide.u32 %%a, %%id, 8, %%global; st.global.u64 [%%a+%d], %%sum;\n}\n.file 1 "
                "\"k.cu\"\n",
                SUMS_AT);
}

/* known[s][t][u] counts the steps of thread u that come before step s of thread t. */
typedef int8_t Order[MOST_STEPS + 1][MOST_THREADS][MOST_THREADS];

static bool is_fenced(const Plan *plan, const Step *step, int side)
{
    return step->fences[side] >= FULL_FENCE ||
           (step->fences[side] == BLOCK_FENCE &&
            step->from / plan->threads == step->to / plan->threads);
}

/*
 * A hand-over that lacks a fence may still order some accesses: another step may bring the fence,
 * and only a load needs the reader's. `is_generous` takes it to order all.
 */
static bool passes_on(const Plan *plan, int number, int from, int to, bool is_generous)
{
    const Step *step = &plan->steps[number];
    const int threads = plan->threads;
    bool has_writers_fence = step->kind == HAND_OVER && is_fenced(plan, step, 0);
    if (step->kind == BARRIER || step->kind == WARP_SYNC)
        return from / threads == to / threads &&
               (step->kind == BARRIER || from % threads / step->tile == to % threads / step->tile);
    if (step->kind != HAND_OVER || from != step->from || to != step->to)
        return false;
    for (int i = 0; is_generous && i < number; i++)
        has_writers_fence |= plan->steps[i].kind == HAND_OVER;
    return has_writers_fence && (is_generous || is_fenced(plan, step, 1));
}

static void find_order(const Plan *plan, bool is_generous, Order known)
{
    const int all = plan->blocks * plan->threads;
    memset(known[0], 0, sizeof known[0]);
    for (int s = 0; s < plan->step_count; s++) {
        for (int t = 0; t < all; t++)
            known[s][t][t] = (int8_t)s;
        memcpy(known[s + 1], known[s], sizeof known[s]);
        for (int to = 0; to < all && plan->steps[s].kind >= BARRIER; to++)
            for (int from = 0; from < all; from++)
                for (int u = passes_on(plan, s, from, to, is_generous) ? 0 : all; u < all; u++)
                    if (known[s][from][u] > known[s + 1][to][u])
                        known[s + 1][to][u] = known[s][from][u];
    }
}

static int start_of(const Step *step, int thread)
{
    return (thread * step->stride + step->offset) * step->width % DATA_BYTES;
}

/* A copy counts as made at the wait that follows it. */
static int step_done(const Plan *plan, int number)
{
    int done = number;
    while (plan->steps[number].kind == COPY && done < plan->step_count &&
           plan->steps[done].kind != COPY_WAIT)
        done++;
    return done;
}

static bool is_race(const Plan *plan, Order known, const int steps[2], const int threads[2])
{
    const Step *one = &plan->steps[steps[0]];
    const Step *other = &plan->steps[steps[1]];
    for (int i = 0; i < 2; i++) {
        const Step *step = &plan->steps[steps[i]];
        if (step->kind > COPY || threads[i] < step->first ||
            threads[i] >= step->first + step->count ||
            known[steps[1 - i]][threads[1 - i]][threads[i]] > step_done(plan, steps[i]))
            return false;
    }
    return (steps[0] != steps[1] || threads[0] != threads[1]) &&
           one->is_shared == other->is_shared &&
           !(one->kind == other->kind && (one->kind == LOAD || one->kind == ATOMIC)) &&
           (!one->is_shared || threads[0] / plan->threads == threads[1] / plan->threads) &&
           start_of(one, threads[0]) < start_of(other, threads[1]) + other->width &&
           start_of(other, threads[1]) < start_of(one, threads[0]) + one->width;
}

/* A thread always stores the same value, and to store what is there already counts as a read. */
static bool may_change_nothing(const Plan *plan, int number, int thread)
{
    const Step *step = &plan->steps[number];
    for (const Step *old = plan->steps; old < step && step->kind == STORE && !step->is_shared;
         old++)
        if (old->kind == STORE && !old->is_shared && thread >= old->first &&
            thread < old->first + old->count &&
            start_of(old, thread) < start_of(step, thread) + step->width &&
            start_of(step, thread) < start_of(old, thread) + old->width)
            return true;
    return false;
}

static bool has_race(const Plan *plan, Order known)
{
    const int all = plan->blocks * plan->threads;
    for (int s = 0; s < plan->step_count; s++)
        for (int t = 0; t <= s && plan->steps[s].kind <= COPY; t++)
            for (int pair = 0; pair < all * all && plan->steps[t].kind <= COPY; pair++)
                if (is_race(plan, known, (int[]){s, t}, (int[]){pair / all, pair % all}) &&
                    !(plan->steps[t].kind == LOAD && may_change_nothing(plan, s, pair / all)) &&
                    !(plan->steps[s].kind == LOAD && may_change_nothing(plan, t, pair % all)))
                    return true;
    return false;
}

typedef struct {
    uint32_t fault_count;
    Fault faults[RUN_FAULT_LIMIT];
    bool was_parallel;
    uint8_t memory[BUFFER_BYTES];
} Outcome;

static Outcome *outcome;

static void note_outcome(const Run *run)
{
    outcome->was_parallel = run->is_parallel;
    for (int i = 0; i < run->fault_count; i++)
        if (run->faults[i].kind < FAULT_PARTLY_WRITTEN)
            outcome->faults[outcome->fault_count++] = run->faults[i];
}

static void simulate(const char *ptx, const Plan *plan, unsigned cores, Outcome *result)
{
    static Device device;
    Problem problem = {0};
    Recording *recording = mmap(NULL, sizeof *recording, PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    device_open(&device, &(DeviceSetup){recording, 90, .sm_count = 1});
    device.cores = cores;
    Program *program = program_load(&device.modules, ptx, &problem);
    if (!program)
        fail_msg("%s in\n%s", problem.message, ptx);
    Function *kernel = program_function(program, "k");
    Region *buffer = memory_allocate(&device.memory, BUFFER_DEVICE, BUFFER_BYTES);
    written_excuse(buffer);
    for (int i = 0; i < 4 * MOST_THREADS; i++)
        buffer->data[SOURCE_AT + i] = (uint8_t)(UINT8_MAX - i / 4);
    decode_function(kernel);
    *(outcome = result) = (Outcome){.fault_count = 0};
    const LaunchWork launch = {
        kernel,
        {.grid = {(uint32_t)plan->blocks, 1, 1}, {(uint32_t)plan->threads, 1, 1}},
        (const uint8_t *)&buffer->address,
        .is_sound = true,
        .is_legal = true,
        .request.resident_limit = 8,
        .inspect = note_outcome};
    device_submit(&device, &(Work){WORK_LAUNCH, device.main_thread, &device.streams.legacy,
                                   .launch = &launch});
    if (device.halt.kind)
        fail_msg("halt %u, %s, in\n%s", device.halt.kind,
                 recording_name(recording, device.halt.text), ptx);
    memcpy(result->memory, buffer->data, BUFFER_BYTES);
    device_close(&device);
    munmap(recording, sizeof *recording);
}

static bool names_a_race(const Plan *plan, Order known, const Fault *fault)
{
    const ThreadFacts *sides[] = {&fault->first, &fault->other};
    int steps[2];
    int threads[2];
    for (int i = 0; i < 2; i++) {
        steps[i] = (int)sides[i]->place.line - 1;
        threads[i] = (int)sides[i]->block[0] * plan->threads + (int)sides[i]->thread[0];
        if (steps[i] < 0 || steps[i] >= plan->step_count)
            return false;
    }
    return (fault->kind == FAULT_RACE || fault->kind == FAULT_UNFINISHED_COPY) &&
           is_race(plan, known, steps, threads);
}

TEST(the_races_are_those_that_a_search_of_all_pairs_finds)
{
    enum { KERNELS = 4000 };
    static Order strict;
    static Order generous;
    static Outcome outcomes[2];
    int racy = 0;
    int parallel = 0;
    for (int round = 0; round < KERNELS; round++) {
        const Plan plan = random_plan();
        Text ptx = {0};
        write_ptx(&ptx, &plan);
        simulate(ptx.data, &plan, 1, &outcomes[0]);
        simulate(ptx.data, &plan, 4, &outcomes[1]);
        find_order(&plan, false, strict);
        find_order(&plan, true, generous);
        const Fault *faults = outcomes[0].faults;
        const char *wrong =
            outcomes[0].fault_count == 0 && has_race(&plan, generous) ? "a race is missed"
            : outcomes[0].fault_count != outcomes[1].fault_count ||
                    memcmp(outcomes[0].memory, outcomes[1].memory, BUFFER_BYTES) != 0
                ? "the cores matter"
                : NULL;
        for (uint32_t i = 0; i < outcomes[0].fault_count; i++)
            wrong =
                !names_a_race(&plan, strict, &faults[i]) ? "a false alarm"
                : memcmp(&faults[i].first, &outcomes[1].faults[i].first, sizeof(ThreadFacts)) != 0
                    ? "the cores matter"
                    : wrong;
        if (wrong) {
            fputs(ptx.data, stderr);
            fail_msg("%s in kernel %d, with %d blocks of %d", wrong, round, plan.blocks,
                     plan.threads);
        }
        racy += outcomes[0].fault_count > 0;
        parallel += outcomes[1].was_parallel;
        text_free(&ptx);
    }
    assert_in_range(racy, KERNELS / 4, KERNELS - KERNELS / 4);
    assert_in_range(parallel, KERNELS / 10, KERNELS);
}

TEST(the_programs_floating_point_settings_change_nothing)
{
    const Plan plan = {3, 40, 1, {{ATOMIC, 0, MOST_THREADS, .width = 4}}};
    static Outcome outcomes[2];
    Text ptx = {0};
    write_ptx(&ptx, &plan);
    simulate(ptx.data, &plan, 4, &outcomes[0]);
    fesetround(FE_UPWARD);
    simulate(ptx.data, &plan, 4, &outcomes[1]);
    const int rounding = fegetround();
    fesetenv(FE_DFL_ENV);
    assert_int_equal(rounding, FE_UPWARD);
    assert_memory_equal(outcomes[0].memory, outcomes[1].memory, BUFFER_BYTES);
    text_free(&ptx);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_races_are_those_that_a_search_of_all_pairs_finds),
        cmocka_unit_test(the_programs_floating_point_settings_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
