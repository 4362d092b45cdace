/* Marks a student's code by simulating it in each case of its lesson. */
#ifndef CUWHY_SIMULATION_EXERCISE_RUN_H
#define CUWHY_SIMULATION_EXERCISE_RUN_H

#include "cuwhy/diagnosis/diagnosis.h"
#include "cuwhy/harness/access_map.h"
#include "cuwhy/learn/course.h"
#include "cuwhy/simulation/comparison.h"

#define EXERCISE_NEEDS_NVCC "code is marked with NVIDIA's compiler nvcc, which is not installed"

/* The code of a teacher or of a student. A zeroed one is empty. */
typedef struct {
    Text source;
    Text messages; /* the compiler's, if it failed */
    CompiledKernel compiled;
    CompiledKernel typed; /* a copy of that with the lesson's parameters, which is not freed */
} ExerciseCode;

/* A case with what it should give. */
typedef struct {
    const LessonCase *written;
    Names names;
    Launch launch;
    InputValues values;
    JobSource source; /* of the lesson's reference, or else of its answer */
    JobFile file;     /* likewise; it has only the inputs if the case expects files */
    BufferSet compared;
    Npy arrays[JOB_BUFFERS]; /* for the buffers that are expected to equal a file */
    double costs[COST_COUNT];
    double seconds; /* that an answer may take */
    bool is_clean;  /* the lesson's answer has no fault that rests on the data */
} ExerciseCase;

/* A lesson that is ready for answers. Set the first three members, and zero the rest. */
typedef struct {
    const Lesson *lesson;
    const char *folder; /* of its data */
    Waiter waiter;
    ExerciseCode own; /* its answer, or else only the head of its kernel */
    ExerciseCode reference;
    ExerciseCase *cases;
    StringList warnings;  /* for its author */
    uint64_t hash;        /* of its data and its compiler */
    const char *obstacle; /* why it could not be made ready, or NULL */
    bool was_interrupted;
} Exercise;

/* exercise_prepare.c. It is to be freed either way. */
bool exercise_prepare(Exercise *exercise, Problem *problem);
void exercise_free(Exercise *exercise);

/* Set up to the first three members, and zero the rest. It points into itself. */
typedef struct {
    Exercise *exercise;
    bool is_for_student;            /* it stops at the first miss, and keeps what explains that */
    LastBuild *last_build;          /* of the same student, or NULL */
    const char *misses[PART_LIMIT]; /* why each part earns nothing, interned; or NULL */
    const char *miss;               /* the first of them */
    bool is_undecided;              /* a miss says only that the launch cannot be computed */
    const char *failed_case;        /* of that, or NULL */
    ExerciseCode code;
    /* Of the last case that ran. */
    const ExerciseCase *last;
    Launch launch;
    JobSource source;
    JobFile job;
    Diagnosis diagnosis;
    const RunFinding *finding; /* or NULL */
    uint32_t buffer;           /* that is worth a map */
    double costs[COST_COUNT];  /* of all cases */
} ExerciseRun;

/* exercise_run.c. Returns false, with the problem set, if nothing can be said of the student's
 * code. */
bool exercise_run(ExerciseRun *run, const char *answer, Problem *problem);
/* Runs this code in one case, and sets `miss`. */
bool exercise_try_case(ExerciseRun *run, const ExerciseCode *code, const ExerciseCase *own,
                       const char **miss, Problem *problem);
/* Runs it, and returns why that is no right run, or NULL. A failure sets the problem too. */
const char *exercise_simulate(ExerciseRun *run, const JobSource *source, JobFile *job,
                              double seconds, Problem *problem);
/* What the student's kernel did to that buffer in that case. The map's watch is to be freed. */
bool exercise_map(ExerciseRun *run, AccessMap *map);
void exercise_run_free(ExerciseRun *run);

/* exercise_code.c. The source has to be written first. */
CompileStatus exercise_compile_own(Exercise *exercise, Problem *problem);
CompileStatus exercise_compile_reference(Exercise *exercise, Problem *problem);
CompileStatus exercise_compile_answer(Exercise *exercise, ExerciseCode *code, LastBuild *last,
                                      Problem *problem);
/* The compiler's first error, or else the problem. */
const char *exercise_first_error(const ExerciseCode *code, const Problem *problem);
const char *exercise_kernel_name(const Exercise *exercise);
/* Whether a text defines the lesson's kernel. */
bool exercise_is_answered_in(const Exercise *exercise, const char *text);
enum { MOST_OWN_LAUNCHES = 4 };

/* What the code's own host functions would launch in a case, with the most threads first. */
typedef struct {
    Launch items[MOST_OWN_LAUNCHES];
    int lines[MOST_OWN_LAUNCHES];
    int count;
    const char *doubt; /* why a further one cannot be computed, interned; or NULL */
} OwnLaunches;

OwnLaunches exercise_find_launches(const Exercise *exercise, const ExerciseCode *code,
                                   const ExerciseCase *own);
JobSource exercise_source(const ExerciseCode *code, const ExerciseCase *own);
void exercise_code_free(ExerciseCode *code);

#endif
