/* What each field of a course's text means. */
#ifndef CUWHY_LEARN_COURSE_FIELDS_H
#define CUWHY_LEARN_COURSE_FIELDS_H

#include "cuwhy/learn/course.h"

/* A course that is being read. */
typedef struct CourseDraft {
    bool (*finish)(struct CourseDraft *draft); /* checks the last lesson */
    Course *course;
    Problem *problem;
    long line; /* that a problem is about */
    long lesson_line, answer_line;
    bool has_start, has_loose_points;
    enum { AFTER_OTHER, AFTER_CASE, AFTER_GOAL } after; /* what points would be for */
} CourseDraft;

bool fields_take(CourseDraft *draft, const char *key, const char *value);

/* Applies a line of settings. */
bool fields_read_launch(CourseDraft *draft, const char *text, Launch *launch, Gpu *gpu);

#define REFUSE(draft, ...) problem_set((draft)->problem, NOWHERE, __VA_ARGS__)

/* course_checks.c */
bool course_check_lesson(CourseDraft *draft);

#endif
