/* Compiles in the texts of the built-in courses, and reads them. */
#include "cuwhy/learn/builtin.h"

#include "cuwhy/learn/course_text.h"

#include <ctype.h>
#include <strings.h>

INCLUDE_TEXT(failures_text, "src/learn/failures.txt");
INCLUDE_TEXT(basics_text, "src/learn/basics.txt");
INCLUDE_TEXT(patterns_text, "src/learn/patterns.txt");

BuiltinCourse builtin_course_find(const char *word)
{
    return strcasecmp(word, "basics") == 0     ? COURSE_BASICS
           : strcasecmp(word, "patterns") == 0 ? COURSE_PATTERNS
           : strcasecmp(word, "builtin") == 0 || strcasecmp(word, "cuwhy") == 0
               ? COURSE_FAILURES
               : COURSE_BUILTIN_COUNT;
}

BuiltinCourse builtin_course_of_lesson(const char *name)
{
    for (BuiltinCourse id = 0; id < COURSE_BUILTIN_COUNT && isalpha((unsigned char)*name); id++) {
        Course course = builtin_course(id);
        const bool has_it = course_find(&course, name) != NULL;
        course_free(&course);
        if (has_it)
            return id;
    }
    return COURSE_BUILTIN_COUNT;
}

Course builtin_course(BuiltinCourse id)
{
    const char *text = id == COURSE_BASICS     ? basics_text
                       : id == COURSE_PATTERNS ? patterns_text
                                               : failures_text;
    Course course;
    Problem unused;
    course_read(&course, "", text, strlen(text), &unused);
    return course;
}
