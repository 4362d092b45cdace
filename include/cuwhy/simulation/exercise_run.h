/* Marks a student's code by simulating it beside the lesson's own. */
#ifndef CUWHY_SIMULATION_EXERCISE_RUN_H
#define CUWHY_SIMULATION_EXERCISE_RUN_H

#include "cuwhy/diagnosis/diagnosis.h"
#include "cuwhy/harness/access_map.h"
#include "cuwhy/learn/lesson.h"
#include "cuwhy/simulation/job_file.h"

#define EXERCISE_NEEDS_NVCC "code is marked with NVIDIA's compiler nvcc, which is not installed"

/* Set the first three members, and zero the rest. It points into itself. */
typedef struct {
    const Lesson *lesson;
    CompiledKernel *own; /* the lesson's kernel, which may be kept for the next answer */
    Waiter waiter;

    const char *miss; /* why the answer does not pass, interned; or NULL */
    Text messages;    /* the compiler's, if that is the reason */
    bool was_interrupted;

    /* The case that it failed in, if any. */
    const char *failed_case;
    const RunFinding *finding; /* or NULL */
    Diagnosis diagnosis;
    uint32_t buffer; /* that is worth a map */

    Text source;
    CompiledKernel compiled;
    InputValues values;
    Launch launch;
    JobFile job;
    double costs[2][COST_COUNT]; /* of the lesson's kernel and of the student's */
} ExerciseRun;

/* Each returns false, with the problem set, if nothing can be said of the student's code. */
/* Compiles the lesson's own kernel. */
bool exercise_prepare(ExerciseRun *run, Problem *problem);
bool exercise_run(ExerciseRun *run, const char *answer, Problem *problem);

/* What the student's kernel did to that buffer in that case. The map's watch is to be freed. */
bool exercise_map(ExerciseRun *run, AccessMap *map);
void exercise_free(ExerciseRun *run);

#endif
