/* Runs a student's kernel in each case of its lesson, and compares what it leaves and what it
 * costs. */
#include "cuwhy/simulation/exercise_run.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/learn/exercise.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_TIMEOUTS = 2, MAP_ROWS = 4 };

static bool simulate(ExerciseRun *run, const JobSource *source, JobFile *job, JobRun how,
                     Problem *problem)
{
    if (!job_file_open(job, source, JOB_COMPARED, problem))
        return false;
    job->job->results = RESULTS_SAVE;
    job->job->is_exercise = true;
    job_file_simulate(job, source, &run->launch, &how);
    run->exercise->was_interrupted |= job->evidence.interrupted;
    return !run->exercise->was_interrupted ||
           problem_set(problem, NOWHERE, "the simulation was stopped");
}

static JobRun within(const ExerciseRun *run, double seconds, Watch *watch)
{
    return (JobRun){&run->exercise->lesson->gpu, seconds, watch, run->exercise->waiter};
}

static const char *explain_refusal(const Gpu *gpu, const Launch *launch)
{
    Verdict verdict;
    verdict_judge(&verdict, gpu, launch);
    return intern_format("the launch is refused: %s", verdict.findings[0].message);
}

const char *exercise_simulate(ExerciseRun *run, const JobSource *source, JobFile *job,
                              double seconds, Problem *problem)
{
    const Gpu *gpu = &run->exercise->lesson->gpu;
    if (!simulate(run, source, job, within(run, seconds, NULL), problem))
        return intern(problem->message);
    diagnosis_free(&run->diagnosis);
    diagnosis_make(&run->diagnosis, &job->evidence, gpu);
    run->finding = diagnosis_first_hazard(&run->diagnosis);
    return run->finding ? run->finding->message
           : job->evidence.timed_out
               ? intern_format("the kernel had not ended after %.0f s", seconds)
           : job->evidence.was_refused ? explain_refusal(gpu, &job->launch)
           : !job->job->has_results    ? run->diagnosis.ending
                                       : NULL;
}

static void add_costs(double costs[COST_COUNT], const Job *job)
{
    costs[COST_BUSY_WARPS] += (double)job->busy_warps;
    for (const TrafficRow *row = job->traffic; row < job->traffic + job->traffic_count; row++) {
        const bool is_global = row->buffer.kind < BUFFER_SHARED;
        costs[COST_REQUESTS] += is_global ? (double)row->requests : 0;
        costs[COST_SECTORS] += is_global ? row->transfers : 0;
        costs[COST_SHARED_READS] +=
            !is_global && row->access == ACCESS_LOAD ? (double)row->requests : 0;
    }
}

static const char *describe(ExerciseRun *run, const Mismatch *mismatch)
{
    const Difference difference = mismatch->difference;
    const ElementLayout *layout = &mismatch->contents.element;
    const JobBuffer *buffer = &run->job.job->buffers[mismatch->buffer];
    const char *name = recording_name(run->job.evidence.recording, buffer->name);
    uint8_t *element = util_resize(NULL, layout->bytes);
    comparison_start_of(run->job.job, mismatch->buffer, difference.first, element);
    const double start = scalar_load(layout->scalars, element + layout->scalars->offset);
    free(element);
    run->buffer = mismatch->buffer;
    return intern_format("%s of %s %s wrong; %s[%s] is %g, and should be %g (it started as %s%g)",
                         number_of(difference.count, "element").s, name,
                         difference.count == 1 ? "is" : "are", name,
                         number_text(difference.first).s, difference.found, difference.expected,
                         buffer->given ? "" : "a made-up ", start);
}

static const char *compare(ExerciseRun *run, const ExerciseCase *own)
{
    JobFile expected = own->file;
    const JobRun how = within(run, own->seconds, NULL);
    const char *miss = NULL;
    for (uint32_t i = 0; i < run->job.job->buffer_count && !miss; i++) {
        const Expectation expectation =
            own->written->expect
                ? (Expectation){.array = &own->arrays[i], own->compared & BUFFER_BIT(i)}
                : (Expectation){{&own->source, &expected}, NULL, i ? 0 : own->compared};
        if (!expectation.buffers)
            continue;
        const Mismatch mismatch =
            comparison_make(&(Outputs){&run->source, &run->job}, &expectation, &how);
        miss = mismatch.difference.count ? describe(run, &mismatch) : NULL;
        free(mismatch.wrong);
    }
    run->exercise->was_interrupted |= run->job.evidence.interrupted;
    return miss;
}

/* The one that a fault concerns, or else the first that should change. */
static uint32_t telling_buffer(const ExerciseRun *run, const ExerciseCase *own)
{
    const Recording *recording = run->job.evidence.recording;
    const Job *expected = own->file.job;
    const BufferFacts *guilty =
        run->finding && recording->fault_count ? &recording->faults[0].buffer : NULL;
    uint32_t written = 0;
    while (written + 1 < expected->buffer_count && !expected->buffers[written].was_written &&
           !own->arrays[written].data)
        written++;
    return guilty && guilty->allocated >= 1 && guilty->allocated <= expected->buffer_count
               ? guilty->allocated - 1
               : written;
}

/* Where each thread is to have its own element, the usual advice to use an atomic would mislead. */
static const char *explain_shared_element(ExerciseRun *run, const char *fault)
{
    const RunFinding *finding = run->finding;
    const char *answer = text_string(&run->exercise->lesson->answer);
    if (!finding || finding->rule != RULE_RACE || !*answer || strstr(answer, "atomic") ||
        strstr(answer, "__sync") || strstr(run->source.text, "__shared__"))
        return fault;
    run->finding = NULL;
    return intern_format("several threads take the same element; %s",
                         finding->remarks[REMARK_FIRST]);
}

/* A fault that needs particular values still counts if the lesson's own kernel has none. */
static const RunFinding *first_doubted(const Diagnosis *diagnosis)
{
    for (size_t i = 0; i < diagnosis->finding_count; i++)
        if (diagnosis->findings[i].rests_on_contents)
            return &diagnosis->findings[i];
    return NULL;
}

static bool try_launch(ExerciseRun *run, const Launch *launch, const char **miss, Problem *problem)
{
    const ExerciseCase *own = run->last;
    job_file_close(&run->job);
    run->launch = *launch;
    const char *fault = exercise_simulate(run, &run->source, &run->job, own->seconds, problem);
    if (problem->message[0])
        return false;
    if (!run->finding && own->is_clean && first_doubted(&run->diagnosis)) {
        run->finding = first_doubted(&run->diagnosis);
        fault = run->finding->message;
    }
    run->buffer = telling_buffer(run, own);
    *miss = fault ? explain_shared_element(run, fault) : compare(run, own);
    if (*miss && run->finding && run->finding->line.file && !run->is_for_student)
        *miss = intern_format(
            "on %s, %s%s%s", exercise_line_name(run->source.text, run->finding->line.line), *miss,
            run->finding->remarks[REMARK_CAUSE] ? "; " : "",
            run->finding->remarks[REMARK_CAUSE] ? run->finding->remarks[REMARK_CAUSE] : "");
    return true;
}

/* A file may also launch its kernel to warm up, or for a small test. So one right launch is enough,
 * and otherwise the largest is told. */
static bool try_own_launches(ExerciseRun *run, const ExerciseCode *code, const char **miss,
                             Problem *problem)
{
    const OwnLaunches found = exercise_find_launches(run->exercise, code, run->last);
    *miss = intern_format(
        "the file has no launch of %s with <<< >>>, and this lesson leaves that to you",
        exercise_kernel_name(run->exercise));
    /* The largest comes again at the end, so that its run is the one to look into. */
    for (int i = 0; i < found.count + (found.count > 1) && *miss; i++)
        if (!try_launch(run, &found.items[i % found.count], miss, problem))
            return false;
    if (*miss && found.count)
        *miss = intern_format(
            "launched with %s as on %s, %s",
            launch_text(found.items, SETTING_BIT(SET_GRID) | SETTING_BIT(SET_BLOCK)).s,
            exercise_line_name(code->source.data, found.lines[0]), *miss);
    run->is_undecided |= *miss && found.doubt;
    if (*miss && found.doubt)
        *miss = found.count ? intern_format("%s; and %s", *miss, found.doubt) : found.doubt;
    return true;
}

bool exercise_try_case(ExerciseRun *run, const ExerciseCode *code, const ExerciseCase *own,
                       const char **miss, Problem *problem)
{
    const bool is_own = run->exercise->lesson->chooses_launch;
    job_file_close(&run->job);
    run->last = own;
    run->finding = NULL;
    run->source = exercise_source(code, own);
    if (!(is_own ? try_own_launches(run, code, miss, problem)
                 : try_launch(run, &own->launch, miss, problem)))
        return false;
    if (*miss && !is_own && !own->launch.config.smem && strstr(*miss, "<<<"))
        *miss = intern_format(
            "%s; this lesson makes the launch itself, with no dynamic shared memory", *miss);
    if (run->job.job)
        add_costs(run->costs, run->job.job);
    return true;
}

static void judge_goals(ExerciseRun *run)
{
    const Lesson *lesson = run->exercise->lesson;
    const bool is_right = !run->miss;
    for (int i = 0; i < lesson->goal_count; i++) {
        const Goal *goal = &lesson->goals[i];
        const char **miss = &run->misses[lesson->case_count + i];
        double own = 0;
        for (int k = 0; k < lesson->case_count; k++)
            own += run->exercise->cases[k].costs[goal->measure->cost];
        const Int128 percent = llround(100 * run->costs[goal->measure->cost] / fmax(own, 1));
        *miss = !is_right                    ? "a goal counts only when every case is right"
                : goal_is_met(goal, percent) ? NULL
                                             : goal_miss(goal, percent);
        run->miss = run->miss ? run->miss : *miss;
    }
}

bool exercise_run(ExerciseRun *run, const char *answer, Problem *problem)
{
    const Lesson *lesson = run->exercise->lesson;
    Problem inner = {0};
    const CompileStatus status =
        exercise_write_source(&run->code.source, lesson, answer, &inner)
            ? exercise_compile_answer(run->exercise, &run->code, run->last_build, &inner)
            : COMPILE_REFUSED;
    if (status > COMPILE_REFUSED) {
        *problem = inner;
        return false;
    }
    run->miss = status == COMPILE_REFUSED ? exercise_first_error(&run->code, &inner) : NULL;
    for (int i = 0; i < lesson_part_count(lesson); i++)
        run->misses[i] = run->miss;
    for (int i = 0, timeouts = 0;
         status == COMPILE_DONE && i < lesson->case_count && !(run->miss && run->is_for_student);
         i++) {
        run->misses[i] = "it was not tried, since the kernel did not end in earlier cases";
        if (timeouts < MOST_TIMEOUTS &&
            !exercise_try_case(run, &run->code, &run->exercise->cases[i], &run->misses[i], problem))
            return false;
        timeouts += run->job.evidence.timed_out;
        run->failed_case = !run->miss && run->misses[i] ? lesson->cases[i].words : run->failed_case;
        run->miss = run->miss ? run->miss : run->misses[i];
    }
    if (status == COMPILE_DONE)
        judge_goals(run);
    return true;
}

bool exercise_map(ExerciseRun *run, AccessMap *map)
{
    JobFile job = {.job = NULL};
    Problem unused;
    const InputValue *value = run->last->values.items;
    const InputValue *end = value + run->last->values.count;
    while (value < end && !(input_is_buffer(value) && value->buffer == run->buffer))
        value++;
    const Recording *recording = run->job.evidence.recording;
    const bool is_elsewhere = !recording || (run->finding && recording->fault_count &&
                                             recording->faults[0].buffer.kind >= BUFFER_SHARED);
    *map = (AccessMap){.watch = value < end && !is_elsewhere && !run->job.evidence.timed_out &&
                                        !run->job.evidence.was_refused
                                    ? watch_new()
                                    : NULL};
    if (!map->watch)
        return false;
    map->watch->buffer = run->buffer;
    map->name = value->input->name;
    map->contents = run->job.evidence.contents;
    map->length = (int64_t)(value->bytes / value->input->element.bytes);
    const bool has_run =
        simulate(run, &run->source, &job, within(run, run->last->seconds, map->watch), &unused);
    map->is_partial = has_run && !job.evidence.recording->launches[0].finished;
    access_map_lay_out(map, 0, MAP_ROWS);
    job_file_close(&job);
    return has_run;
}

void exercise_run_free(ExerciseRun *run)
{
    diagnosis_free(&run->diagnosis);
    job_file_close(&run->job);
    exercise_code_free(&run->code);
}
