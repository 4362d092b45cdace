/* The courses that come with cuwhy. */
#ifndef CUWHY_LEARN_BUILTIN_H
#define CUWHY_LEARN_BUILTIN_H

#include "cuwhy/learn/course.h"

/* The first is the default. */
typedef enum {
    COURSE_FAILURES,
    COURSE_BASICS,
    COURSE_PATTERNS,
    COURSE_BUILTIN_COUNT
} BuiltinCourse;

/* By the word that opens it. COURSE_BUILTIN_COUNT if there is none. */
BuiltinCourse builtin_course_find(const char *word);
/* The one that has a lesson of this name, or likewise none. */
BuiltinCourse builtin_course_of_lesson(const char *name);
/* It is to be freed. */
Course builtin_course(BuiltinCourse id);

#endif
