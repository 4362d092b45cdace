/* Runs one kernel on a device of its own, with made-up or recorded buffers, and notes in the job
 * what it touched. */
#include "cuwhy/simulation/job.h"

#include "cuwhy/diagnosis/examine.h"
#include "cuwhy/diagnosis/second_look.h"
#include "cuwhy/sim/checks/footprint.h"
#include "cuwhy/sim/checks/traffic.h"
#include "cuwhy/sim/checks/watcher.h"
#include "cuwhy/sim/code/decode.h"
#include "cuwhy/sim/device/device.h"
#include "cuwhy/sim/exec/faults.h"
#include "cuwhy/sim/memory/written.h"
#include "cuwhy/simulation/unrun.h"

#include <stdlib.h>
#include <sys/mman.h>

static struct {
    Job *job;
    const PassedLaunch *passed;
    Device device;
    Program *program;
    Region *regions[JOB_BUFFERS];
    Steering steering;
    MadeUp made_up;
    uint8_t arguments[JOB_ARGUMENT_BYTES];
} own;

static void keep_output(Device *device)
{
    Job *job = own.job;
    Text *printed = &device->printed;
    const size_t room = job->printed_bytes < JOB_PRINTED ? JOB_PRINTED - 1 - job->printed_bytes : 0;
    if (room)
        memcpy(job->printed + job->printed_bytes, text_string(printed),
               printed->length < room ? printed->length : room);
    job->printed_bytes += printed->length;
    text_cut(printed, 0);
}

/* Each buffer gets its old address, so that pointers inside buffers and arguments hold. */
static bool restore_buffer(const PassedBuffer *buffer)
{
    Region *region = memory_restore(&own.device.memory, &buffer->facts, buffer->address);
    if (!region || !buffer->data)
        return false;
    uint64_t *stored = region->written.stored.start;
    for (uint64_t word = 0; word * WORD_BYTES < region->facts.size; word++) {
        const uint64_t at = word * WORD_BYTES;
        stored[word] = buffer->written[word];
        if (stored[word])
            memcpy(region->data + at, buffer->data + at,
                   region->facts.size - at < WORD_BYTES ? region->facts.size - at : WORD_BYTES);
    }
    written_review(region);
    if (buffer->symbol)
        region->facts.name = recording_add_name(own.device.setup.recording, buffer->symbol);
    return true;
}

static bool make_buffer(uint32_t index)
{
    const JobBuffer *buffer = &own.job->buffers[index];
    const bool is_recorded = own.passed && buffer->address;
    Region *region = own.regions[index] =
        buffer->symbol[0] ? program_variable(own.program, buffer->symbol)
        : is_recorded     ? memory_find(&own.device.memory, buffer->address)
                      : memory_allocate(&own.device.memory, BUFFER_DEVICE, buffer->contents.size);
    if (!region)
        return false;
    if (!is_recorded) {
        region->contents = &buffer->contents;
        written_excuse(region);
    }
    region->facts.name = buffer->name;
    region->facts.type = buffer->type;
    region->facts.allocated = buffer->allocated;
    region->facts.is_endless = buffer->is_endless;
    region->facts.start = buffer->start;
    region->facts.element_bytes = buffer->contents.element.bytes;
    return true;
}

static void pass_arguments(uint8_t *room, ContentsKind contents)
{
    const Job *job = own.job;
    memcpy(room, job->arguments, sizeof job->arguments);
    for (const JobPointer *pointer = job->pointers; pointer < job->pointers + job->pointer_count;
         pointer++) {
        const uint64_t address =
            own.regions[pointer->buffer]->address + job->buffers[pointer->buffer].start;
        memcpy(room + pointer->offset, &address, sizeof address);
    }
    for (uint32_t i = 0; i < job->guess_count && contents != CONTENTS_USUAL; i++)
        scalar_store_real(&job->guesses[i], room + job->guesses[i].offset,
                          contents == CONTENTS_LARGE ? 0 : 0.375);
    for (const JobVariable *variable = job->variables;
         variable < job->variables + job->variable_count; variable++) {
        const Region *region = program_variable(own.program, variable->symbol);
        if (region)
            memcpy(region->data, room + variable->offset, variable->bytes);
    }
}

/* A __device__ variable that the kernel only reads is most likely set by the host. */
static void vary_inputs(const Run *run, ContentsKind contents)
{
    const Footprints *list = footprint_list(run);
    for (size_t i = 0; i < list->count && !own.passed; i++) {
        const Region *region = list->items[i]->region;
        const ByteCounts counts = byte_runs_count(&list->items[i]->runs);
        if (region->facts.kind <= BUFFER_CONSTANT && !region->contents && !counts.written &&
            !region->data[counts.start])
            region->data[counts.start] = 64;
    }
    pass_arguments(own.device.modules.arguments->data, contents);
}

/* The kernel's use of each made-up buffer decides what goes into it. */
static void plan_contents(const Function *kernel)
{
    Job *job = own.job;
    const Steering *steering = &own.steering;
    steering_find(&own.steering, &own.program->module, kernel->source, job);
    own.made_up =
        (MadeUp){job, steering, !own.passed || job->guess_count ? OTHER_VALUES : 0, vary_inputs};
    for (uint32_t i = 0; i < job->buffer_count; i++) {
        own.made_up.sources |= own.regions[i]->contents ? BUFFER_BIT(i) : 0;
        job->buffers[i].contents.role =
            (uint32_t)(job->is_exercise                     ? ROLE_EXERCISE
                       : steering->counters & BUFFER_BIT(i) ? ROLE_COUNTERS
                       : steering->indices & BUFFER_BIT(i)  ? ROLE_INDICES
                                                            : ROLE_DATA);
        job->buffers[i].indexed_by = steering->indexed_by[i];
    }
}

static void examine_faults(Run *run)
{
    examine_run(run);
    made_up_judge(run, &own.made_up);
}

static void examine(Run *run)
{
    examine_faults(run);
    second_look(run, examine_faults);
    if (!run->is_over && run->request.reached)
        unrun_list(own.job, run->request.kernel, run->request.reached, &own.made_up);
}

static void add_traffic(const SiteTraffic *site)
{
    Job *job = own.job;
    const AccessKind access = site->site->instruction->access.kind;
    TrafficRow *row = job->traffic;
    while (row < job->traffic + job->traffic_count &&
           !(fault_same_place(row->place, site->site->place) && row->access == access &&
             fault_same_buffer(&row->buffer, &site->buffer)))
        row++;
    if (!site->measured || row == job->traffic + JOB_TRAFFIC_ROWS)
        return;
    if (row == job->traffic + job->traffic_count)
        job->traffic[job->traffic_count++] =
            (TrafficRow){site->site->place, site->buffer, .access = access};
    const double scale = (double)site->requests / (double)site->measured;
    row->requests += site->requests;
    row->transfers += scale * (double)site->transfers;
    row->least_transfers += scale * (double)site->least_transfers;
}

static int by_parameter(const void *a, const void *b)
{
    return (int)((const BufferUse *)a)->buffer.allocated -
           (int)((const BufferUse *)b)->buffer.allocated;
}

/* What the kernel has not touched has not been made up yet. */
static void save_results(const Region *region, uint8_t *saved, uint64_t size)
{
    const ByteRuns *runs = region->footprint ? &region->footprint->runs : &(ByteRuns){0};
    contents_fill(region->contents, CONTENTS_USUAL, saved, 0, size);
    for (size_t i = 0; i < runs->count; i++) {
        const uint64_t start = runs->items[i].word * WORD_BYTES;
        const uint64_t end = start + runs->items[i].count * WORD_BYTES;
        memcpy(saved + start, region->data + start, (end < size ? end : size) - start);
    }
}

static void note_results(const Run *run)
{
    enum { MOST_SAVED = 256 << 20 };
    Job *job = own.job;
    for (size_t i = 0; i < traffic_of(run)->count; i++)
        add_traffic(&traffic_of(run)->sites[i]);
    job->has_results = job->results == RESULTS_SAVE && !run->is_over;
    for (uint32_t i = 0; i < job->buffer_count; i++) {
        JobBuffer *buffer = &job->buffers[i];
        const Region *region = own.regions[i];
        const ByteCounts counts =
            region->footprint ? byte_runs_count(&region->footprint->runs) : (ByteCounts){0};
        buffer->touched_start = counts.start;
        buffer->touched_end = counts.end;
        buffer->was_written = counts.written > 0;
        if (!job->has_results || !buffer->saved)
            continue;
        job->has_results = region->contents && job_reached_size(buffer) <= MOST_SAVED;
        if (job->has_results)
            save_results(region, job_bytes(job, buffer->saved), job_reached_size(buffer));
    }
    job->error = run->error;
    job->busy_warps = traffic_of(run)->busy_warps;
    job->lacked_memory = run->lacked_memory;
}

static Function *refuse(HaltKind kind, const char *text)
{
    own.device.halt = (Halt){kind, .text = recording_add_name(own.device.setup.recording, text)};
    return NULL;
}

static Function *load(const char *ptx)
{
    static Problem problem;
    const size_t recorded = own.passed ? own.passed->buffer_count : 0;
    for (size_t i = 0; i < recorded; i++)
        if (!restore_buffer(&own.passed->buffers[i]))
            return refuse(HALT_UNSUPPORTED, "a launch whose recording is damaged");
    own.program = program_load(&own.device.modules, ptx, &problem);
    Function *kernel = own.program ? program_function(own.program, own.job->symbol) : NULL;
    if (!kernel)
        return refuse(HALT_BAD_PTX, problem.message);
    for (size_t i = 0; i < recorded; i++)
        if (own.passed->buffers[i].symbol)
            program_adopt_variable(own.program, own.passed->buffers[i].symbol,
                                   memory_find(&own.device.memory, own.passed->buffers[i].address));
    decode_function(kernel);
    for (uint32_t i = 0; i < own.job->buffer_count; i++)
        if (!make_buffer(i))
            return refuse(HALT_UNSUPPORTED, "buffers this large");
    plan_contents(kernel);
    return kernel;
}

static RunRequest request_for(const JobOrder *order, const Function *kernel)
{
    static Watcher watcher;
    const Job *job = own.job;
    /* The reruns are processes of their own, and what they reach counts too. */
    void *reached = mmap(NULL, kernel->instruction_count, PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    RunRequest request = {.is_alone = true,
                          .reached = reached == MAP_FAILED ? NULL : reached,
                          .resident_limit = order->resident_limit};
    /* What an atomic returns depends on the blocks before, and it is to be what the program got. */
    request.keeps_order = own.passed && strstr(order->ptx, "atom.");
    for (uint32_t i = 0; i < job->number_count; i++)
        numbers_add(&request.numbers, job->numbers[i]);
    if (order->watch) {
        watcher = (Watcher){order->watch, .region = own.regions[order->watch->buffer]};
        request.watcher = &watcher;
        request.only_block = order->watch->kind == WATCH_THREAD ? order->watch->block : NULL;
    }
    return request;
}

static void launch_kernel(const JobOrder *order, Function *kernel)
{
    Recording *recording = order->recording;
    RecordedLaunch *recorded = &recording->launches[0];
    /* Parameters may share a recorded buffer, which then goes by the one that is watched. */
    if (order->watch && own.job->buffer_count && own.job->buffers[order->watch->buffer].address &&
        own.passed)
        make_buffer(order->watch->buffer);
    pass_arguments(own.arguments, CONTENTS_USUAL);
    const LaunchWork launch = {kernel,
                               recorded->facts,
                               own.arguments,
                               .is_sound = true,
                               .is_legal = true,
                               request_for(order, kernel),
                               order->watch ? NULL : note_results};
    recording->launches_made = 0;
    recording->launch_count = 0;
    device_submit(&own.device, &(Work){WORK_LAUNCH, own.device.main_thread,
                                       &own.device.streams.legacy, .launch = &launch});
    keep_output(&own.device);
    qsort(recorded->uses, recorded->use_count, sizeof(BufferUse), by_parameter);
    recorded->finished |=
        launch.request.only_block && !own.device.halt.kind && recorded->blocks_done;
}

void job_simulate(const JobOrder *order)
{
    own.job = order->job;
    own.passed = order->passed;
    device_open(&own.device, &(DeviceSetup){order->recording, order->cc, order->sm_count, examine,
                                            .pass_output = keep_output});
    Function *kernel = load(order->ptx);
    if (kernel)
        launch_kernel(order, kernel);
    order->recording->halt = own.device.halt;
}
