/* Finds the lessons of a course, and frees it. */
#include "cuwhy/learn/course.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

const Lesson *course_find(const Course *course, const char *word)
{
    for (int i = 0; i < course->count; i++)
        if (strcasecmp(word, course->lessons[i].name) == 0 ||
            strcmp(word, number_text(i + 1).s) == 0)
            return &course->lessons[i];
    return NULL;
}

int course_number(const Course *course, const Lesson *lesson)
{
    return (int)(lesson - course->lessons) + 1;
}

int course_count_passed(const Course *course, const bool *passed)
{
    int count = 0;
    for (int i = 0; i < course->count; i++)
        count += passed[i];
    return count;
}

void course_free(Course *course)
{
    for (int i = 0; i < course->count; i++)
        lesson_free(&course->lessons[i]);
    free(course->lessons);
    text_free(&course->text);
    free(course->fields);
    *course = (Course){0};
}
