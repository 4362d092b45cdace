/* The source code of a lesson in which the student writes code. */
#ifndef CUWHY_LEARN_EXERCISE_H
#define CUWHY_LEARN_EXERCISE_H

#include "cuwhy/learn/lesson.h"

/* Where the student's text goes in a lesson's code. */
#define EXERCISE_GAP "____"

enum { EXERCISE_BYTE_LIMIT = 256 << 10 };

/* An answer is the whole code if it defines a kernel. Otherwise it fills the gap. */
bool exercise_is_whole(const char *answer);
/* Appends the code with this answer. It includes only standard headers. */
bool exercise_write_source(Text *source, const Lesson *lesson, const char *answer,
                           Problem *problem);

typedef struct {
    const char *name, *text;
} SourceText;

/* Appends one of a student's files, with the others that it includes in their places. */
void exercise_join_headers(Text *joined, const SourceText *files, size_t count, size_t index);
/* A line of such a text as its author counts it: "line 7", or "line 7 of util.cuh". It is interned.
 */
const char *exercise_line_name(const char *source, long line);

#endif
