/* A lesson, and whether a launch passes it. */
#ifndef CUWHY_LEARN_LESSON_H
#define CUWHY_LEARN_LESSON_H

#include "cuwhy/base/string_list.h"
#include "cuwhy/learn/goal.h"
#include "cuwhy/parse/names.h"

enum { GOAL_LIMIT = 8, HINT_LIMIT = 8, CASE_LIMIT = 16, PART_LIMIT = CASE_LIMIT + GOAL_LIMIT };

/* The student repairs a launch, predicts a value, or writes code. */
typedef enum { LESSON_LAUNCH, LESSON_QUESTION, LESSON_CODE } LessonKind;

/* Another way to write the kernel, under which a launch may pass instead. */
typedef struct {
    Launch settings;
    SettingSet named;  /* 0 if there is none */
    const char *words; /* interned */
} Variant;

/* Its texts are interned. */
typedef struct {
    const char *words;  /* the numbers for a question, or what code is tried with */
    const char *expect; /* files of expected results, or a question's hidden value; or NULL */
    const char *costs;  /* of the lesson's kernel, where a handout lacks that; or NULL */
    bool is_hidden;
    double points;
} LessonCase;

/* Its prose is in the form that doc_story() takes. */
typedef struct {
    char name[48];
    LessonKind kind;
    Text title, story, moral, answer, hints[HINT_LIMIT];
    int hint_count;
    Gpu gpu;
    Launch start;
    SettingSet locked; /* a SETTING_BIT for each */
    bool gpu_locked;
    Goal goals[GOAL_LIMIT]; /* beyond a right result, which every lesson asks */
    int goal_count;
    Variant variant;
    Text ask, working; /* of a question, whose answer is an expression */
    Text code, reference;
    bool chooses_launch; /* the student does */
    LessonCase cases[CASE_LIMIT];
    int case_count;
    double points; /* of a lesson without code */
} Lesson;

/* The settings that keep their values; none if `lesson` is NULL. */
SettingSet lesson_locks(const Lesson *lesson);

/*
 * Whether this leaves the lesson's locks alone. `lesson` may be NULL, and so may `gpu` for the
 * default.
 */
bool lesson_allows(const Lesson *lesson, const Launch *launch, Problem *problem);
bool lesson_allows_gpu(const Lesson *lesson, const Gpu *gpu, Problem *problem);

/* Gives a launch the settings of the lesson's variant, if it is sound only with those. Returns
 * whether it did. */
bool lesson_take_variant(const Lesson *lesson, const Gpu *gpu, Launch *launch);
/* Why a launch does not pass, interned; or NULL. */
const char *lesson_miss(const Lesson *lesson, const Gpu *gpu, const Launch *launch);
/* Appends the settings that turn the start into this launch. */
void lesson_write_answer(Text *text, const Lesson *lesson, const Gpu *gpu, const Launch *launch);

/* What can earn points: the cases and then the goals of code, or else the whole lesson. */
int lesson_part_count(const Lesson *lesson);
double lesson_part_points(const Lesson *lesson, int part);
/* So is a goal beside a hidden case, since it tells whether that is right. */
bool lesson_part_is_hidden(const Lesson *lesson, int part);
/* Such as "case 2 with n=100 grid=4", interned. */
const char *lesson_part_name(const Lesson *lesson, int part);

/* Reads words such as "n=1000 x[n]=i y=y.npy out[n] grid=4 block=256". A file's length is left as
 * 0. */
bool lesson_read_case(const char *text, Names *names, Launch *launch, Problem *problem);

void lesson_free(Lesson *lesson);

#endif
