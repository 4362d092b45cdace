/* A course: a named list of lessons. */
#ifndef CUWHY_LEARN_COURSE_H
#define CUWHY_LEARN_COURSE_H

#include "cuwhy/learn/lesson.h"
#include "cuwhy/parse/line.h"

enum { COURSE_FORMAT = 1, COURSE_LESSON_LIMIT = 200, COURSE_BYTE_LIMIT = 1 << 20 };

typedef struct {
    const char *key; /* interned */
    size_t start;    /* in the course's text; it reaches to the next one */
} CourseField;

typedef struct {
    const char *name; /* interned; under which its progress is kept */
    Lesson *lessons;
    int count;
    bool has_points;    /* of its author's */
    const char *folder; /* interned, with its last slash; where its data lies */
    Text text;
    CourseField *fields;
    size_t field_count;
} Course;

/* By number, from 1, or by name. NULL if there is none. */
const Lesson *course_find(const Course *course, const char *word);

int course_number(const Course *course, const Lesson *lesson);
int course_count_passed(const Course *course, const bool *passed);
void course_free(Course *course);

#endif
