/* Prints lessons, their marks, and the progress through a course. */
#ifndef CUWHY_REPORT_LESSON_H
#define CUWHY_REPORT_LESSON_H

#include "cuwhy/learn/course.h"
#include "cuwhy/learn/question.h"
#include "cuwhy/report/doc.h"

#include <jansson.h>

/* `passed` has a flag for each lesson. */
void lesson_write_list(Doc *doc, const Course *course, const bool *passed);
json_t *lesson_json_list(const Course *course, const bool *passed);
/* What stands above the list of the default course. */
void lesson_write_offer(Doc *doc, const Course *basics, const bool *passed);
/* `at_prompt` means that more lines can follow, as they cannot on the command line. */
void lesson_write(Doc *doc, const Course *course, const Lesson *lesson, const Question *question,
                  bool at_prompt);
void lesson_write_question(Doc *doc, const char *label, const Question *question);
void lesson_write_code(Doc *doc, const char *code);
/* "a launch that runs and is right, and …" */
void lesson_write_goal(Doc *doc, const Lesson *lesson);
/* NOT YET with the reason, or with NULL, PASSED, the moral and what comes next. */
void lesson_write_mark(Doc *doc, const Course *course, const Lesson *lesson, const bool *passed,
                       const char *miss);

#endif
