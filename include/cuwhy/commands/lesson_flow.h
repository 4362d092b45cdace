/* The open course and lesson: starting one, and remembering answers and passes. */
#ifndef CUWHY_COMMANDS_LESSON_FLOW_H
#define CUWHY_COMMANDS_LESSON_FLOW_H

#include "cuwhy/learn/answers.h"
#include "cuwhy/session/session.h"

/* With NULL it leaves the open lesson. */
void lesson_flow_open(Session *session, const Lesson *lesson);
/* Takes over a course that was just read, and makes it the open one. */
void lesson_flow_use_course(Session *session, const Course *course);

/* Marks the current launch, if a lesson is open that asks for one. */
void lesson_flow_mark(Session *session);
/* Records and shows the mark for an answer to the open lesson, and closes that if `miss` is NULL.
 */
void lesson_flow_conclude(Session *session, const char *answer, const char *miss, OutputKind kind);
/* Records that cuwhy has shown an answer to the open lesson, if there is one. */
void lesson_flow_note_shown(Session *session);
void lesson_flow_reset(Session *session);

/* Sets a flag for each lesson. */
void lesson_flow_read_progress(const Session *session, const Course *course,
                               bool passed[COURSE_LESSON_LIMIT]);
Answers lesson_flow_read_answers(const Session *session);

#endif
