/* Keeps the mark for a lesson, and adds up points. */
#include "cuwhy/learn/grades.h"

#include "cuwhy/base/intern.h"

void grade_give(LessonGrade *grade, GradeResult result, const char *answer, const char *reason)
{
    if (grade->result == GRADE_PASSED)
        return;
    grade->result = result;
    grade->has_parts = false;
    util_copy(grade->answer, sizeof grade->answer, answer);
    util_copy(grade->reason, sizeof grade->reason, reason ? reason : "");
}

const char *grade_reason(const LessonGrade *grade)
{
    return grade->result == GRADE_UNANSWERED ? "the file has no answer to it" : grade->reason;
}

const char *grade_miss(const LessonGrade *grade, int part)
{
    const char *miss = grade->has_parts ? grade->misses[part] : grade_reason(grade);
    return *miss ? miss : NULL;
}

double grade_points(const LessonGrade *grade, const Lesson *lesson)
{
    double points = 0;
    for (int part = 0; part < lesson_part_count(lesson); part++)
        points += grade && grade_miss(grade, part) ? 0 : lesson_part_points(lesson, part);
    return points;
}

const char *grade_row_student(const GradeRow *row)
{
    return intern_one_line(row->student[0] ? row->student : row->file);
}

bool grade_row_has_answer(const GradeRow *row, const Course *course)
{
    for (int i = 0; i < course->count; i++)
        if (row->grades[i].result != GRADE_UNANSWERED)
            return true;
    return false;
}

int grade_row_passes(const GradeRow *row, const Course *course)
{
    int passes = 0;
    for (int i = 0; i < course->count; i++)
        passes += row->grades[i].result == GRADE_PASSED;
    return passes;
}

double grade_row_points(const GradeRow *row, const Course *course)
{
    double points = 0;
    for (int i = 0; i < course->count; i++)
        points += grade_points(row ? &row->grades[i] : NULL, &course->lessons[i]);
    return points;
}
