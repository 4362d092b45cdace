/* What each field of a course's text means. */
#ifndef CUWHY_LEARN_FIELDS_H
#define CUWHY_LEARN_FIELDS_H

#include "cuwhy/learn/course.h"

/* A course that is being read. */
typedef struct {
    Course *course;
    Problem *problem;
    long line; /* that a problem is about */
    long lesson_line, answer_line;
    bool has_start;
} Draft;

bool fields_take(Draft *draft, const char *key, const char *value);

/* Checks the last lesson. */
bool fields_finish(Draft *draft);

#endif
