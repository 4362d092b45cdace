/* Writes marks for other programs: CSV, JUnit XML, and Gradescope's results file. */
#include "cuwhy/report/grades.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/protocol/codec.h"

#include <ctype.h>
#include <stdlib.h>

/* A spreadsheet takes what does not start with a letter for a formula, a number or a date, unless
 * an apostrophe comes first. */
static void write_cell(Text *csv, const char *text)
{
    json_t *valid = codec_string(text);
    const unsigned char *at = (const unsigned char *)json_string_value(valid);
    const bool is_wide_sign = at[0] == 0xef && at[1] == 0xbc;
    text_add(csv, !*at || isalpha(*at) || (*at >= 0xc3 && !is_wide_sign) ? "\"" : "\"'");
    for (; *at; at++) {
        text_add(csv, *at == '"' ? "\"" : "");
        text_add_bytes(csv, *at < ' ' || *at == 0x7f ? " " : (const char *)at, 1);
    }
    text_add(csv, "\"");
    json_decref(valid);
}

/* An id is imported as it stands, unless a spreadsheet would drop its zeros or its last digits. */
static void write_id(Text *csv, const char *id)
{
    enum { EXACT_DIGITS = 15 };
    if (*id != '0' && strlen(id) <= EXACT_DIGITS && !id[strspn(id, "0123456789")])
        text_add(csv, id);
    else
        write_cell(csv, id);
}

void grades_write_csv(Text *csv, const Grades *grades)
{
    const Course *course = grades->course;
    text_add(csv, GRADES_CSV_TITLE);
    for (const Lesson *lesson = course->lessons; lesson < course->lessons + course->count; lesson++)
        text_format(csv, ",%s,%s answer,%s reason", lesson->name, lesson->name, lesson->name);
    text_add(csv, ",id,points,max points");
    for (int i = 0; i < course->count; i++)
        text_format(csv, ",%s points", course->lessons[i].name);
    for (const GradeRow *row = grades->rows; row < grades->rows + grades->count; row++) {
        text_add(csv, "\r\n");
        write_cell(csv, grade_row_student(row));
        text_add(csv, ",");
        write_cell(csv, row->file);
        text_format(csv, ",%d,%d,", grade_row_passes(row, course), course->count);
        write_cell(csv, row->problem);
        for (const LessonGrade *grade = row->grades; grade < row->grades + course->count; grade++) {
            text_format(csv, ",%s%s,", grades_result_name(grade->result),
                        grade->result == GRADE_PASSED && grade->saw_answer ? "-after-answer" : "");
            write_cell(csv, grade->answer);
            text_add(csv, ",");
            write_cell(csv, grade_reason(grade));
        }
        text_add(csv, ",");
        write_id(csv, row->id);
        text_format(csv, ",%.10g,%.10g", grade_row_points(row, course),
                    grade_row_points(NULL, course));
        for (int i = 0; i < course->count; i++)
            text_format(csv, ",%.10g", grade_points(&row->grades[i], &course->lessons[i]));
    }
    text_add(csv, "\r\n");
}

/* An answer that is missing may be so for a problem with the files. */
static const char *miss_of(const GradeRow *row, int lesson, int part)
{
    return row->grades[lesson].result == GRADE_UNANSWERED && row->problem[0]
               ? row->problem
               : grade_miss(&row->grades[lesson], part);
}

/* XML has no way to write a control character, U+FFFE or U+FFFF. */
static void write_attribute(Text *xml, const char *name, const char *value)
{
    json_t *valid = codec_string(value);
    text_format(xml, " %s=\"", name);
    for (const char *at = json_string_value(valid); *at; at++) {
        const bool is_no_character =
            util_starts(at, "\xef\xbf\xbe") || util_starts(at, "\xef\xbf\xbf");
        if (strchr("<>&\"'", *at))
            text_format(xml, "&#%d;", *at);
        else
            text_add_bytes(xml, (unsigned char)*at < ' ' || is_no_character ? " " : at, 1);
        at += is_no_character ? 2 : 0;
    }
    text_add(xml, "\"");
    json_decref(valid);
}

static void write_test_case(Text *xml, const Course *course, const GradeRow *row, int index,
                            int part)
{
    const Lesson *lesson = &course->lessons[index];
    const char *miss = miss_of(row, index, part);
    text_add(xml, "    <testcase");
    write_attribute(xml, "classname", intern_format("%s.%s", grade_row_student(row), lesson->name));
    write_attribute(xml, "name", lesson_part_name(lesson, part));
    text_add(xml, miss ? ">\n" : "/>\n");
    if (!miss)
        return;
    text_add(xml, row->grades[index].result == GRADE_UNJUDGED ? "      <error" : "      <failure");
    write_attribute(xml, "type", grades_result_name(row->grades[index].result));
    write_attribute(xml, "message", miss);
    text_add(xml, "/>\n    </testcase>\n");
}

static void write_suite(Text *xml, const Course *course, const GradeRow *row)
{
    Text cases = {0};
    int tests = 0;
    int misses[2] = {0, 0};
    for (int i = 0; i < course->count; i++)
        for (int part = 0; part < lesson_part_count(&course->lessons[i]); part++, tests++) {
            write_test_case(&cases, course, row, i, part);
            misses[row->grades[i].result == GRADE_UNJUDGED] += miss_of(row, i, part) != NULL;
        }
    text_add(xml, "  <testsuite");
    write_attribute(xml, "name", grade_row_student(row));
    text_format(xml,
                " tests=\"%d\" failures=\"%d\" errors=\"%d\" skipped=\"0\">\n    <properties>\n"
                "      <property name=\"points\" value=\"%.10g\"/>\n"
                "      <property name=\"max_points\" value=\"%.10g\"/>\n    </properties>\n%s  "
                "</testsuite>\n",
                tests, misses[0], misses[1], grade_row_points(row, course),
                grade_row_points(NULL, course), text_string(&cases));
    text_free(&cases);
}

void grades_write_junit(Text *xml, const Grades *grades)
{
    text_add(xml, "<testsuites");
    write_attribute(xml, "name", grades->course->name);
    text_add(xml, ">\n");
    for (size_t i = 0; i < grades->count; i++)
        write_suite(xml, grades->course, &grades->rows[i]);
    text_add(xml, "</testsuites>\n");
}

static json_t *gradescope_test(const Course *course, const GradeRow *row, int index, int part)
{
    const Lesson *lesson = &course->lessons[index];
    const char *miss = miss_of(row, index, part);
    const double most = lesson_part_points(lesson, part);
    return json_pack(
        "{so ss ss sf sf ss so ss ss}", "name",
        codec_string(intern_format("%s: %s", lesson->name, lesson_part_name(lesson, part))),
        "name_format", "text", "number", intern_format("%d.%d", index + 1, part + 1), "score",
        miss ? 0 : most, "max_score", most, "status", miss ? "failed" : "passed", "output",
        codec_string(miss ? miss : ""), "output_format", "text", "visibility",
        lesson_part_is_hidden(lesson, part) ? "after_published" : "visible");
}

void grades_write_gradescope(Text *file, const Grades *grades)
{
    const Course *course = grades->course;
    json_t *tests = json_array();
    for (int i = 0; i < course->count; i++)
        for (int part = 0; part < lesson_part_count(&course->lessons[i]); part++)
            json_array_append_new(tests, gradescope_test(course, grades->rows, i, part));
    json_t *json =
        json_pack("{s{so} so ss so}", "extra_data", "course", codec_string(course->name), "output",
                  codec_string(grades->rows->problem), "output_format", "text", "tests", tests);
    char *line = json_dumps(json, JSON_COMPACT | JSON_REAL_PRECISION(10));
    text_format(file, "%s\n", line ? line : "");
    free(line);
    json_decref(json);
}
