/* A lesson that asks for a value. Each wrong answer moves it on to its next case. */
#ifndef CUWHY_LEARN_QUESTION_H
#define CUWHY_LEARN_QUESTION_H

#include "cuwhy/learn/lesson.h"

/* Its texts are interned. */
typedef struct {
    const char *ask, *working;
    Int128 value;
    const char *seal; /* in a handout, which has only this in place of the value; or NULL */
    bool was_shown;   /* its working, after an earlier wrong answer */
} Question;

/* The question after this many wrong answers. It fails only while the course is being read. */
bool question_make(Question *question, const Lesson *lesson, int wrong, Problem *problem);
bool question_is_sealed(const Lesson *lesson);
/* What a handout has in place of this value. It is interned. */
const char *question_seal(const Question *question, Int128 value);
/* Why this value is wrong, interned; or NULL. */
const char *question_miss(const Question *question, Int128 value);

#define QUESTION_EXPECTS "expected a whole number, or a sum such as 3 * 256 + 10"

/* The one number or sum in a line such as "778", "3*256 + 10" or "warp 2". */
bool question_read_answer(const char *line, Int128 *value);

#endif
