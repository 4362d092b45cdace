/* Judges one student's file of answers. */
#ifndef CUWHY_COMMANDS_ANSWER_FILE_H
#define CUWHY_COMMANDS_ANSWER_FILE_H

#include "cuwhy/learn/grades.h"
#include "cuwhy/toolchain/kernel_build.h"

enum { ANSWER_FILE_BYTE_LIMIT = 1 << 20 };

/* A lesson's own kernel, or why there is none. */
typedef struct {
    CompiledKernel compiled;
    const char *obstacle;
} LessonKernel;

/* `kernels` has one for each lesson. `row` starts as zeros, and is filled in as the work goes on.
 */
void answer_file_grade(const char *text, const Course *course, LessonKernel *kernels,
                       GradeRow *row);

#endif
