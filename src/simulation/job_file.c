/* Lays out a job in shared memory, and simulates it in a child, so that no crash ends cuwhy. */
#include "cuwhy/simulation/job_file.h"

#include "cuwhy/model/recorded.h"
#include "cuwhy/simulation/forecast.h"
#include "cuwhy/simulation/given.h"
#include "cuwhy/simulation/job.h"
#include "cuwhy/toolchain/debug_info.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE = 1 << 16, CODE_ROOM = 256 << 20, LAUNCH_STACK = JOB_BUFFERS + 1 };

static void *share(size_t bytes, int fd)
{
    void *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                       MAP_SHARED | MAP_NORESERVE | (fd < 0 ? MAP_ANONYMOUS : 0), fd, 0);
    return start == MAP_FAILED ? NULL : start;
}

Watch *watch_new(void)
{
    return share(sizeof(Watch), -1);
}

void watch_free(Watch *watch)
{
    if (watch)
        munmap(watch, sizeof *watch);
}

static void put_kernel(Job *job, const CompiledKernel *compiled)
{

    util_copy(job->symbol, sizeof job->symbol, compiled->kernel->symbol);
    if (job->code && compiled->image.length < CODE_ROOM)
        memcpy(job_bytes(job, job->code), text_string(&compiled->image),
               compiled->image.length + 1);
}

/* There is no program, so the stacks only hold the lines of the allocations and the launch. */
static void start_evidence(Evidence *evidence, const JobSource *source)
{
    const CompiledKernel *compiled = source->compiled;
    const NameId path = recording_add_name(evidence->recording, compiled->source_path);
    SourceFile file = {util_duplicate(compiled->source_path, SIZE_MAX),
                       util_duplicate(source->file, SIZE_MAX),
                       {0}};
    text_add(&file.text, source->text);
    APPEND(evidence->files, evidence->file_count, file);
    evidence->recording->toolkit = recording_add_name(evidence->recording, compiled->headers);
    evidence->knows_registers = compiled->knows_registers;
    byproducts_record(&compiled->byproducts, evidence, &(StringList){0});
    evidence->stacks = util_zeroed(RECORDING_STACKS, sizeof(UserStack));
    evidence->stacks[LAUNCH_STACK].frames[0] = (SourcePlace){path, (uint32_t)source->line};
    for (size_t i = 0; i < source->values->count; i++)
        if (source->values->items[i].line)
            evidence->stacks[source->values->items[i].buffer + 1].frames[0] =
                (SourcePlace){path, (uint32_t)source->values->items[i].line};
}

static const char *describe_contents(const JobFile *file, const InputValues *values, JobUse use)
{
    const Job *job = file->job;
    bool has_made_up = false;
    bool has_given = false;
    for (const JobBuffer *buffer = job->buffers; buffer < job->buffers + job->buffer_count;
         buffer++) {
        has_given |= buffer->given != 0;
        has_made_up |= !buffer->given && !(file->passed && buffer->address);
    }
    if (file->passed)
        return has_made_up ? "partly the program's data and partly made-up contents"
               : has_given ? "the program's data and the given contents"
                           : "the program's own data";
    if (has_given)
        return has_made_up ? "the given contents, and made-up ones for the rest"
                           : "the given contents";
    return values->passed && use != JOB_FOR_GPU
               ? "made-up contents, since the program's were not recorded"
               : "made-up contents";
}

static uint64_t take_room(Job *job, uint64_t bytes)
{
    const uint64_t start = (uint64_t)number_round_up(job->size, PAGE);
    job->size = start + bytes + 1;
    return start;
}

static void lay_out(Job *job, const JobSource *source, JobUse use)
{
    job->size = sizeof *job;
    job->code = use == JOB_FOR_GPU ? take_room(job, CODE_ROOM) : 0;
    job->has_roles = source->roles != NULL;
    for (uint32_t i = 0; i < job->buffer_count; i++) {
        JobBuffer *buffer = &job->buffers[i];
        const uint64_t size = buffer->contents.size;
        buffer->contents.role = source->roles ? source->roles[i] : buffer->contents.role;
        buffer->given =
            given_is_wanted(source->values, i) && size <= GIVEN_LIMIT ? take_room(job, size) : 0;
        /* No GPU holds more than this. */
        if (use != JOB_SIMULATED && !buffer->is_const && size <= 16 * ENDLESS_SIZE)
            buffer->saved = take_room(job, size);
    }
}

bool job_file_open(JobFile *file, const JobSource *source, JobUse use, Problem *problem)
{
    *file = (JobFile){.fd = memfd_create("job", MFD_CLOEXEC),
                      .evidence.recording = share(sizeof(Recording), -1)};
    const PassedLaunch *passed = source->values->passed;
    /* A GPU gets made-up contents, and its results are compared with the simulation's. */
    file->passed = passed && passed->has_contents && use != JOB_FOR_GPU ? passed : NULL;
    const char *obstacle = inputs_obstacle(&source->compiled->signature, file->passed != NULL);
    if (obstacle)
        return problem_set(problem, NOWHERE, "%s", obstacle);
    Job *job = util_aligned(1, sizeof *job, _Alignof(Job));
    if (file->evidence.recording)
        inputs_fill_job(source->values, &source->compiled->signature, job,
                        file->evidence.recording);
    lay_out(job, source, use);
    if (file->evidence.recording && file->fd >= 0 && ftruncate(file->fd, (off_t)job->size) == 0 &&
        (file->job = share(job->size, file->fd)) != NULL) {
        *file->job = *job;
        put_kernel(file->job, source->compiled);
        start_evidence(&file->evidence, source);
        file->evidence.contents = describe_contents(file, source->values, use);
    }
    free(job);
    return file->job ? given_fill(file->job, source->values, problem)
                     : problem_set(problem, NOWHERE, "cannot share memory with a child process: %s",
                                   strerror(errno));
}

void job_file_replace(JobFile *file, const JobSource *source)
{
    Job *job = file->job;
    Job *old = util_aligned(1, sizeof *job, _Alignof(Job));
    *old = *job;
    inputs_fill_job(source->values, &source->compiled->signature, job, file->evidence.recording);
    for (JobBuffer *buffer = job->buffers; buffer < job->buffers + job->buffer_count; buffer++) {
        for (const JobBuffer *same = old->buffers; same < old->buffers + old->buffer_count;
             same++) {
            if (strcmp(recording_name(file->evidence.recording, buffer->name),
                       recording_name(file->evidence.recording, same->name)) != 0)
                continue;
            buffer->contents.role = same->contents.role;
            *buffer = buffer->symbol[0] ? *buffer : *same;
        }
    }
    put_kernel(job, source->compiled);
    free(old);
}

void job_file_close(JobFile *file)
{
    if (file->is_lent)
        *file = (JobFile){.job = NULL};
    if (file->job)
        munmap(file->job, file->job->size);
    if (file->evidence.recording)
        munmap(file->evidence.recording, sizeof(Recording));
    if (file->fd > 0)
        close(file->fd);
    file->evidence.kernels = (KernelList){0};
    evidence_free(&file->evidence);
    *file = (JobFile){.job = NULL};
}

Label job_file_path(const JobFile *file)
{
    Label path;
    util_format(path.s, sizeof path.s, "/proc/%d/fd/%d", (int)getpid(), file->fd);
    return path;
}

/* After the launch itself, the child tries other contents and other grids, which takes time too. */
static void wait_for(Evidence *evidence, Child *child, const JobRun *run)
{
    enum { MOMENT_MS = 20, LEAST_TRIAL_SECONDS = 10, GRACE_SECONDS = 2 };
    Recording *recording = evidence->recording;
    const double start = util_now();
    double last = start + run->seconds +
                  (run->seconds > LEAST_TRIAL_SECONDS ? run->seconds : LEAST_TRIAL_SECONDS);
    Forecast forecast = {.seconds_left = 0};
    while (child_wait(child, NULL, 0) != CHILD_ENDED && util_now() < last + GRACE_SECONDS) {
        Text doing = {0};
        forecast_update(&forecast, recording, child->pid);
        text_format(&doing, "simulating block %s of %s", number_text(recording->blocks_done).s,
                    number_text(recording->blocks).s);
        if (forecast.seconds_left >= 1)
            text_format(&doing, "; about %s more%s", number_duration(forecast.seconds_left).s,
                        evidence->seconds + forecast.seconds_left > run->seconds
                            ? ", past the timeout"
                            : "");
        const bool goes_on = run->waiter.wait(
            child->fd, MOMENT_MS, recording->running ? doing.data : "checking what was found");
        text_free(&doing);
        last = goes_on || evidence->interrupted ? last : util_now() + 1;
        evidence->interrupted |= !goes_on;
        if (recording->running && !evidence->timed_out) {
            evidence->seconds = util_now() - start;
            evidence->seconds_left = forecast.seconds_left;
            evidence->timed_out = evidence->seconds > run->seconds;
            recording->stop |= evidence->timed_out || !goes_on;
        }
        recording->stop |= util_now() > last;
    }
    const bool has_ended = child->has_ended;
    if (child_stop(child) != 0)
        recording->halt.kind = has_ended ? HALT_OWN_CRASH : HALT_STOPPED;
}

static void simulate_in_child(void *order)
{
    job_simulate(order);
}

static void simulate(JobFile *file, const JobSource *source, const Verdict *verdict,
                     const JobRun *run)
{
    const Gpu *gpu = run->gpu;
    JobOrder order = {file->job,
                      &source->compiled->ptx,
                      file->evidence.recording,
                      gpu->limits.cc,
                      gpu->sm_count > 0 ? (uint32_t)gpu->sm_count : MADE_UP_SM_COUNT,
                      recorded_resident_limit(verdict),
                      file->passed,
                      run->watch};
    const ChildPlan plan = {
        .function = simulate_in_child, .context = &order, .streams = CHILD_NO_STREAMS};
    Child child;
    if (child_start(&child, &plan) == 0)
        wait_for(&file->evidence, &child, run);
    else
        file->evidence.recording->halt.kind = HALT_OWN_CRASH;
}

void job_file_simulate(JobFile *file, const JobSource *source, const Launch *launch,
                       const JobRun *run)
{
    static const StringList no_files;
    Evidence *evidence = &file->evidence;
    Recording *recording = evidence->recording;
    const Launch defaults = launch_default();
    Verdict verdict;
    /* The run itself shows what the settings about the data only assume. */
    file->launch = *launch;
    launch_take(&file->launch, &defaults, ALL_SETTINGS << SET_SIZE);
    verdict_judge_quietly(&verdict, run->gpu, &file->launch);
    const Shape *shape = &verdict.shape;
    LaunchFacts facts = {(uint64_t)shape->smem,
                         .symbol = recording_add_name(recording, source->compiled->kernel->symbol),
                         .stack = LAUNCH_STACK, .cluster = {(uint32_t)shape->cluster_blocks, 1, 1},
                         .coop = launch->config.coop != 0};
    for (int axis = 0; axis < 3; axis++) {
        facts.grid[axis] = (uint32_t)shape->grid[axis];
        facts.block[axis] = (uint32_t)shape->block[axis];
    }
    recording->launches[0] = (RecordedLaunch){facts, .times = 1};
    recording->launches_made = 1;
    recording->launch_count = 1;
    recording->running = facts.symbol;
    evidence->kernels = source->compiled->kernels;
    evidence->launch = &file->launch;
    evidence->was_refused = !verdict_is_legal(&verdict);
    if (!evidence->was_refused)
        simulate(file, source, &verdict, run);
    evidence->lacked_memory = file->job->lacked_memory;
    BufferFacts **buffers = NULL;
    size_t count = 0;
    for (uint32_t i = 0; i < file->job->traffic_count; i++) {
        APPEND_POINTER(buffers, count, &file->job->traffic[i].buffer);
        debug_info_load_file(evidence, file->job->traffic[i].place, &no_files);
    }
    for (uint32_t i = 0; i < file->job->activity_count; i++)
        debug_info_load_file(evidence, file->job->activity[i].place, &no_files);
    for (uint32_t i = 0; i < file->job->unrun_count; i++)
        debug_info_load_file(evidence, file->job->unrun[i].place, &no_files);
    for (uint64_t i = 0; run->watch && i < run->watch->access_count && i < WATCH_ACCESSES; i++) {
        APPEND_POINTER(buffers, count, &run->watch->accesses[i].buffer);
        debug_info_load_file(evidence, run->watch->accesses[i].thread.place, &no_files);
    }
    debug_info_complete(evidence, &no_files, buffers, count);
    free((void *)buffers);
}
