/* Compiles a lesson's own code, works out what each case should give, and checks the one against
 * the other. */
#include "cuwhy/simulation/exercise_run.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/learn/exercise.h"
#include "cuwhy/process/cache_folder.h"
#include "cuwhy/simulation/given.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { REFERENCE_SECONDS = 60, LEAST_SECONDS = 5, MOST_SLOWDOWN = 30 };

static bool refuse(const Exercise *exercise, const char *what, const char *reason, Problem *problem)
{
    return exercise->was_interrupted
               ? false
               : problem_set(problem, NOWHERE, "the %s that lesson %s gives is itself wrong: %s",
                             what, exercise->lesson->name, reason);
}

static bool compile(Exercise *exercise, Problem *problem)
{
    const Lesson *lesson = exercise->lesson;
    Signature *signature = &exercise->own.compiled.signature;
    text_add(&exercise->reference.source, text_string(&lesson->reference));
    if (!lesson->answer.length)
        text_add(&exercise->own.source, lesson->code.data);
    else if (!exercise_write_source(&exercise->own.source, lesson, lesson->answer.data, problem))
        return false;
    CompileStatus status = exercise_compile_own(exercise, problem);
    if (status == COMPILE_REFUSED)
        return refuse(exercise, lesson->answer.length ? "answer" : "code",
                      exercise_first_error(&exercise->own, problem), problem);
    if (status == COMPILE_UNABLE && strstr(problem->message, "cannot find it"))
        util_copy(problem->message, sizeof problem->message, EXERCISE_NEEDS_NVCC);
    if (status != COMPILE_DONE)
        return false;
    /* A student may use what the lesson's kernel does not. */
    for (size_t i = 0; i < signature->count; i++)
        signature->inputs[i].is_used |=
            signature->inputs[i].parameter >= 0 || !lesson->answer.length;
    if (inputs_obstacle(signature, false))
        return refuse(exercise, "code", inputs_obstacle(signature, false), problem);
    /* Its first lines name the compiler. */
    exercise->hash = cache_hash(0, exercise->own.compiled.ptx.data,
                                (size_t)(strstr(exercise->own.compiled.ptx.data, ".version") -
                                         exercise->own.compiled.ptx.data));
    status =
        lesson->reference.length ? exercise_compile_reference(exercise, problem) : COMPILE_DONE;
    return status == COMPILE_REFUSED
               ? refuse(exercise, "reference", exercise_first_error(&exercise->reference, problem),
                        problem)
               : status == COMPILE_DONE;
}

/* The file's name becomes its path. */
static bool read_file(Exercise *exercise, Npy *array, const char **name, Problem *problem)
{
    *name = **name == '/' ? *name : intern_format("%s%s", exercise->folder, *name);
    const bool is_read = given_read_file(array, *name, problem);
    if (is_read)
        exercise->hash =
            cache_hash(exercise->hash, array->data, array->count * array->scalar.bytes);
    return is_read;
}

static bool names_input(const InputValues *values, const char *name)
{
    for (size_t i = 0; i < values->count; i++)
        if (strcmp(name, intern_format("%s" LENGTH_MARK, values->items[i].input->name)) == 0)
            return true;
    return false;
}

static bool bind(Exercise *exercise, ExerciseCase *own, Problem *problem)
{
    StringList missing = {0};
    bool ok = lesson_read_case(own->written->words, &own->names, &own->launch, problem);
    for (Name *name = own->names.items; ok && name < own->names.items + own->names.count; name++) {
        Npy array = {.data = NULL};
        if (name->contents && npy_is_name(name->contents) &&
            (ok = read_file(exercise, &array, &name->contents, problem)))
            name->value = (Int128)array.count * array.scalar.bytes;
        free(array.data);
    }
    inputs_bind(&own->values, &exercise->own.compiled.signature,
                &(InputSources){&own->names, .gpu = &exercise->lesson->gpu}, &missing);
    for (size_t i = 0; i < own->values.count; i++)
        if (input_is_buffer(&own->values.items[i]) && !own->values.items[i].origin)
            string_list_add(&missing, "%s[LENGTH]", own->values.items[i].input->name);
    if (ok && missing.count)
        ok = problem_set(problem, NOWHERE, "the case %s of lesson %s lacks %s", own->written->words,
                         exercise->lesson->name, missing.items[0]);
    for (const Name *name = own->names.items; ok && name < own->names.items + own->names.count;
         name++)
        if (name->contents && !names_input(&own->values, name->name))
            ok = problem_set(problem, NOWHERE,
                             "lesson %s gives contents to %s, which its kernel does not have",
                             exercise->lesson->name, name->name);
    string_list_free(&missing);
    return ok;
}

static bool read_expected(Exercise *exercise, ExerciseCase *own, Problem *problem)
{
    const Job *job = own->file.job;
    for (const char *at = own->written->expect; *(at += strspn(at, " \n"));
         at += strcspn(at, " \n")) {
        const char *name = intern_format("%.*s", (int)strcspn(at, "= \n"), at);
        const char *file =
            intern_format("%.*s", (int)strcspn(at + strlen(name), " \n"), at + strlen(name));
        uint32_t i = 0;
        while (
            i < job->buffer_count &&
            (!job->buffers[i].saved ||
             strcmp(recording_name(own->file.evidence.recording, job->buffers[i].name), name) != 0))
            i++;
        if (i == job->buffer_count || *file++ != '=' || own->arrays[i].data)
            return problem_set(problem, NOWHERE,
                               "in lesson %s, expect takes each buffer that the kernel may write "
                               "once, as in out=out.npy, and not %s",
                               exercise->lesson->name, name);
        const BufferContents *contents = &job->buffers[i].contents;
        if (!read_file(exercise, &own->arrays[i], &file, problem) ||
            !npy_fits(&own->arrays[i], file, &contents->element, name, problem))
            return false;
        if (own->arrays[i].count * own->arrays[i].scalar.bytes != contents->size)
            return problem_set(problem, NOWHERE, "%s does not have the %s of %s", file,
                               number_of(contents->size / contents->element.bytes, "element").s,
                               name);
        own->compared |= BUFFER_BIT(i);
    }
    return true;
}

/* A plain function leaves out what only a kernel needs, such as a buffer for partial sums. */
static bool find_expected(Exercise *exercise, ExerciseCase *own, Problem *problem)
{
    const bool is_serial = exercise->lesson->reference.length;
    ExerciseRun run = {exercise, .launch = is_serial ? launch_default() : own->launch};
    own->source = exercise_source(is_serial ? &exercise->reference : &exercise->own, own);
    if (own->written->expect)
        return job_file_open(&own->file, &own->source, JOB_COMPARED, problem) &&
               read_expected(exercise, own, problem);
    const char *fault = NULL;
    if (!is_serial && exercise->lesson->chooses_launch) {
        const OwnLaunches found = exercise_find_launches(exercise, &exercise->own, own);
        run.launch = found.items[0];
        fault = found.count ? NULL : found.doubt ? found.doubt : "it has no launch with <<< >>>";
    }
    fault = fault ? fault
                  : exercise_simulate(&run, &own->source, &own->file, REFERENCE_SECONDS, problem);
    for (uint32_t i = 0; !fault && i < own->file.job->buffer_count; i++)
        own->compared |= !is_serial || own->file.job->buffers[i].was_written ? BUFFER_BIT(i) : 0;
    exercise_run_free(&run);
    if (fault && problem->message[0])
        return problem_set(problem, NOWHERE, "in lesson %s, %s", exercise->lesson->name, fault);
    return !fault || refuse(exercise, is_serial ? "reference" : "answer",
                            intern_format("with %s, %s", own->written->words, fault), problem);
}

/* The lines of the lesson's answer that no case has run so far. */
typedef struct {
    uint32_t lines[JOB_UNRUN_LINES];
    uint32_t count;
} Unrun;

static void keep_unrun(Unrun *unrun, const Job *job, bool is_first)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; is_first && i < job->unrun_count; i++)
        unrun->lines[unrun->count++] = job->unrun[i].place.line;
    for (uint32_t i = 0; i < unrun->count; i++)
        for (uint32_t k = 0; k < job->unrun_count; k++)
            if (job->unrun[k].place.line == unrun->lines[i] &&
                (!kept || unrun->lines[kept - 1] != unrun->lines[i]))
                unrun->lines[kept++] = unrun->lines[i];
    unrun->count = kept;
}

static bool try_answer(Exercise *exercise, ExerciseCase *own, Unrun *unrun, Problem *problem)
{
    ExerciseRun run = {.exercise = exercise};
    const char *miss = NULL;
    const bool ok =
        exercise_try_case(&run, &exercise->own, own, &miss, problem) &&
        (!miss || refuse(exercise, "answer",
                         intern_format("with %s, %s", own->written->words, miss), problem));
    own->is_clean = true;
    for (size_t i = 0; i < run.diagnosis.finding_count; i++)
        own->is_clean &= !run.diagnosis.findings[i].rests_on_contents;
    memcpy(own->costs, run.costs, sizeof own->costs);
    if (ok)
        keep_unrun(unrun, run.job.job, own == exercise->cases);
    exercise_run_free(&run);
    return ok;
}

bool exercise_prepare(Exercise *exercise, Problem *problem)
{
    const Lesson *lesson = exercise->lesson;
    Unrun unrun = {.count = 0};
    bool ok = compile(exercise, problem);
    exercise->cases = util_zeroed((size_t)lesson->case_count, sizeof *exercise->cases);
    for (int i = 0; ok && i < lesson->case_count; i++) {
        ExerciseCase *own = &exercise->cases[i];
        char *cost = (char *)lesson->cases[i].costs;
        own->written = &lesson->cases[i];
        own->seconds = REFERENCE_SECONDS;
        const double start = util_now();
        ok = bind(exercise, own, problem) && find_expected(exercise, own, problem) &&
             (!lesson->answer.length || try_answer(exercise, own, &unrun, problem));
        own->is_clean |= !lesson->answer.length;
        /* Where nothing has run, nothing tells how long the case takes. */
        if (lesson->answer.length || !own->written->expect)
            own->seconds = fmax(LEAST_SECONDS, ceil(MOST_SLOWDOWN * (util_now() - start)));
        else
            own->seconds = REFERENCE_SECONDS / 4.0;
        for (CostId id = COST_NONE + 1; cost && id < COST_COUNT; id++)
            own->costs[id] = strtod(cost, &cost);
        /* A course may have more cases than a process has descriptors. */
        if (own->file.fd > 0)
            close(own->file.fd);
        own->file.fd = 0;
    }
    const SourceFile answer = {.text = exercise->own.source};
    for (uint32_t i = 0; ok && i < unrun.count; i++) {
        const char *line = source_line_start((SourceLine){&answer, unrun.lines[i]});
        line += strspn(line, " \t");
        string_list_add(&exercise->warnings,
                        "no case of lesson %s runs line %u of its answer, so a student's mistake "
                        "there would pass: %.*s",
                        lesson->name, unrun.lines[i], (int)strcspn(line, "\n"), line);
    }
    return ok;
}

void exercise_free(Exercise *exercise)
{
    for (int i = 0; exercise->cases && i < exercise->lesson->case_count; i++) {
        job_file_close(&exercise->cases[i].file);
        inputs_free(&exercise->cases[i].values);
        for (size_t k = 0; k < JOB_BUFFERS; k++)
            free(exercise->cases[i].arrays[k].data);
    }
    free(exercise->cases);
    exercise_code_free(&exercise->own);
    exercise_code_free(&exercise->reference);
    string_list_free(&exercise->warnings);
}
