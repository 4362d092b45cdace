/* The open course and lesson: starting one, marking answers, and remembering passes. */
#ifndef CUWHY_SESSION_CLASSROOM_H
#define CUWHY_SESSION_CLASSROOM_H

#include "cuwhy/model/verdict.h"
#include "cuwhy/session/session.h"

/* With NULL it leaves the open lesson. */
void classroom_open(Session *session, const Lesson *lesson);

/* Marks a verdict against the open lesson, if there is one, and shows the mark. */
void classroom_mark(Session *session, const Verdict *verdict);

/* Appends the progress log: what is on disk, and what could not be put there. */
void classroom_read_progress(const Session *session, Text *log);

/* Records a pass, or with NULL that the course starts over. */
void classroom_record(Session *session, const Lesson *lesson);

/* "a legal launch that …, with …" */
void classroom_write_goal(Doc *doc, const Lesson *lesson);

#endif
