/* Answers to the lessons that ask for a value or for code. */
#ifndef CUWHY_COMMANDS_LESSON_ANSWER_H
#define CUWHY_COMMANDS_LESSON_ANSWER_H

#include "cuwhy/commands/call.h"
#include "cuwhy/learn/question.h"
#include "cuwhy/simulation/exercise_run.h"

/* Whether this text, which may have several lines, is an answer to the open lesson and no command.
 */
bool lesson_answer_is(const State *state, const char *text);
Status lesson_answer(Call *call, const char *text);
/* Lets the student change the kernel in an editor, and marks it. */
Status lesson_answer_edit(Call *call);
/* Marks the last try once more, or else the lesson's code as it stands. */
Status lesson_answer_again(Call *call);

/* The order of `learn` that a line of one word, such as hint, stands for; or NULL. */
const char *lesson_answer_bare_order(const State *state, const Line *line);

/* What the open lesson, which has to be a question, asks now. */
Question lesson_answer_question(const Session *session);

/* learn.c */
/* A built-in course by its word, or else a teacher's file. */
bool learn_read_course(Course *course, const char *word, Problem *problem);

/* The line that lists a course: the first, unless one is open or the second has been started. */
const char *learn_opening_line(const Session *session);

/* Makes a lesson with code ready, and shows its warnings if `is_for_author`. It is to be freed
 * either way. */
bool lesson_answer_prepare(Call *call, const Course *course, const Lesson *lesson,
                           Exercise *exercise, bool is_for_author);

/* handout.c */
Status handout_write(Call *call, const char *folder);

#endif
