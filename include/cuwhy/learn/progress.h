/*
 * Which lessons were passed. It is a log that is only ever added to, so two cuwhys at once lose
 * nothing. A line is "passed LESSON COURSE" or "reset COURSE"; any other line is passed over.
 */
#ifndef CUWHY_LEARN_PROGRESS_H
#define CUWHY_LEARN_PROGRESS_H

#include "cuwhy/learn/course.h"

#define PROGRESS_TITLE "cuwhy progress 1\n"

bool progress_has(const char *log, const Course *course, const Lesson *lesson);

/* Appends the line for a pass, or with no lesson for a reset. */
void progress_write(Text *log, const Course *course, const Lesson *lesson);

#endif
