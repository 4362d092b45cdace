/* The marks of a class. Child processes fill in the rows, which lie in shared memory. */
#ifndef CUWHY_LEARN_GRADES_H
#define CUWHY_LEARN_GRADES_H

#include "cuwhy/learn/course.h"

enum { GRADE_TEXT = 400, REASON_TEXT = 800 };

typedef enum { GRADE_UNANSWERED, GRADE_MISSED, GRADE_UNJUDGED, GRADE_PASSED } GradeResult;

typedef struct {
    GradeResult result;
    bool saw_answer;
    char answer[GRADE_TEXT], reason[REASON_TEXT];
    bool has_parts; /* they were judged one by one, and do not just share the reason */
    char misses[PART_LIMIT][REASON_TEXT]; /* empty for each that is earned */
} LessonGrade;

typedef struct {
    const char *file, *id; /* interned by the parent */
    LessonGrade *grades;   /* one for each lesson */
    char student[GRADE_TEXT];
    char problem[GRADE_TEXT]; /* with the files, or empty */
} GradeRow;

typedef struct {
    const Course *course;
    GradeRow *rows;
    size_t count;
} Grades;

/* A pass stays. `reason` may be NULL. */
void grade_give(LessonGrade *grade, GradeResult result, const char *answer, const char *reason);
/* Why the lesson is not passed; empty if it is. */
const char *grade_reason(const LessonGrade *grade);
/* Why a part earns nothing, or NULL. */
const char *grade_miss(const LessonGrade *grade, int part);
/* With NULL, the most that the lesson gives. */
double grade_points(const LessonGrade *grade, const Lesson *lesson);

/* The student's name, or else the file's, in one line. */
const char *grade_row_student(const GradeRow *row);
bool grade_row_has_answer(const GradeRow *row, const Course *course);
int grade_row_passes(const GradeRow *row, const Course *course);
/* With NULL, the most that the course gives. */
double grade_row_points(const GradeRow *row, const Course *course);

#endif
