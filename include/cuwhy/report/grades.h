/* The marks of a class as a table, as JSON and for a gradebook. */
#ifndef CUWHY_REPORT_GRADES_H
#define CUWHY_REPORT_GRADES_H

#include "cuwhy/learn/grades.h"
#include "cuwhy/report/doc.h"

#include <jansson.h>

void grades_write(Doc *doc, const Grades *grades);
json_t *grades_json(const Grades *grades);
/* As scripts know it, such as "not-judged". */
const char *grades_result_name(GradeResult result);

/* gradebook.c. Each kind of file starts with its title. */
#define GRADES_CSV_TITLE "student,file,passed,lessons,problem"
#define GRADES_JUNIT_TITLE "<testsuites name="
#define GRADES_GRADESCOPE_TITLE "{\"extra_data\":{\""

void grades_write_csv(Text *csv, const Grades *grades);
void grades_write_junit(Text *xml, const Grades *grades);
/* Of the first student. */
void grades_write_gradescope(Text *file, const Grades *grades);

#endif
