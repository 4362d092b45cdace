/* Marks what one student has handed in. */
#ifndef CUWHY_COMMANDS_ANSWER_FILE_H
#define CUWHY_COMMANDS_ANSWER_FILE_H

#include "cuwhy/files/submissions.h"
#include "cuwhy/learn/grades.h"
#include "cuwhy/simulation/exercise_run.h"

enum { ANSWER_FILE_BYTE_LIMIT = 1 << 20, MOST_CODE_ANSWERS = 5 };

/* Set the first three members, and zero the rest. The row is filled in as the work goes on. */
typedef struct {
    const Course *course;
    Exercise *exercises; /* one for each lesson */
    GradeRow *row;
    const char *code[COURSE_LESSON_LIMIT][MOST_CODE_ANSWERS]; /* interned; the newest first */
    LastBuild last_build;
} Marking;

/* answer_file.c. It marks the launches and the values, and keeps the code. */
void answer_file_take(Marking *marking, const char *text);
void answer_file_keep_code(Marking *marking, int lesson, const char *code);
/* Whether a text has a line that only a file of answers would have. */
bool answer_file_is(const char *text);

/* submission.c */
void submission_mark(Marking *marking, const Submission *submission);

#endif
