/* Writes a row of marks for each student, and the reason for each miss. */
#include "cuwhy/report/grades.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/protocol/codec.h"
#include "cuwhy/report/json.h"

static const struct {
    const char *name, *glyph;
    Style style;
} results[] = {
    [GRADE_UNANSWERED] = {"unanswered", "·", STYLE_FAINT},
    [GRADE_MISSED] = {"missed", "✗", STYLE_BAD},
    [GRADE_UNJUDGED] = {"not-judged", "?", STYLE_WARN},
    [GRADE_PASSED] = {"passed", "✓", STYLE_GOOD},
};

const char *grades_result_name(GradeResult result)
{
    return results[result].name;
}

static void write_marks(Doc *doc, const Course *course, const GradeRow *row)
{
    for (const LessonGrade *grade = row->grades; grade < row->grades + course->count; grade++) {
        const bool is_helped = grade->result == GRADE_PASSED && grade->saw_answer;
        doc_put(doc, is_helped ? STYLE_WARN : results[grade->result].style, "  %s",
                is_helped ? "a" : results[grade->result].glyph);
    }
    doc_put(doc, STYLE_STRONG, "  %6d", grade_row_passes(row, course));
    if (course->has_points)
        doc_put(doc, STYLE_STRONG, "  %6g", grade_row_points(row, course));
    doc_put(doc, STYLE_STRONG, "  %s", grade_row_student(row));
    doc_put(doc, STYLE_PLAIN, row->student[0] ? " (%s)\n" : "%.0s\n", intern_one_line(row->file));
}

static void write_reason(Doc *doc, const char *indent, const char *subject, const char *reason)
{
    doc_put(doc, STYLE_PLAIN, "%s%s: ", indent, subject);
    doc_hang(doc);
    doc_put(doc, STYLE_PLAIN, "%s\n", intern_one_line(reason));
}

/* A reason that all parts share is told once. */
static void write_parts(Doc *doc, const char *title, const Lesson *lesson, const LessonGrade *grade)
{
    bool is_shared = grade_miss(grade, 0) != NULL;
    for (int part = 1; part < lesson_part_count(lesson) && is_shared; part++)
        is_shared =
            grade_miss(grade, part) && strcmp(grade_miss(grade, part), grade_miss(grade, 0)) == 0;
    title = intern_format("%s, %g of %g points", title, grade_points(grade, lesson),
                          grade_points(NULL, lesson));
    if (is_shared) {
        write_reason(doc, "  ", title, grade_miss(grade, 0));
        return;
    }
    doc_put(doc, STYLE_PLAIN, "  %s\n", title);
    for (int part = 0; part < lesson_part_count(lesson); part++)
        if (grade_miss(grade, part))
            write_reason(doc, "    ", lesson_part_name(lesson, part), grade_miss(grade, part));
}

static void write_reasons(Doc *doc, const Course *course, const GradeRow *row)
{
    bool has_any = row->problem[0];
    /* Where points are given, a missing answer costs some, and so it is told too. */
    const GradeResult least =
        course->has_points && grade_row_has_answer(row, course) ? GRADE_UNANSWERED : GRADE_MISSED;
    for (int i = 0; i < course->count; i++)
        has_any |= row->grades[i].result >= least && row->grades[i].result != GRADE_PASSED;
    if (has_any)
        doc_put(doc, STYLE_STRONG, "\n%s\n", grade_row_student(row));
    if (row->problem[0])
        write_reason(doc, "  ", "the file", row->problem);
    for (int i = 0; i < course->count; i++) {
        const LessonGrade *grade = &row->grades[i];
        const char *title = intern_format("%d %s", i + 1, course->lessons[i].name);
        if (grade->result < least || grade->result == GRADE_PASSED)
            continue;
        if (course->has_points && grade->result != GRADE_UNJUDGED)
            write_parts(doc, title, &course->lessons[i], grade);
        else
            write_reason(doc, "  ", title, grade->reason);
    }
}

void grades_write(Doc *doc, const Grades *grades)
{
    const Course *course = grades->course;
    size_t whole = 0;
    for (int i = 0; i < course->count; i++)
        doc_put(doc, STYLE_STRONG, "%3d", (i + 1) % 100);
    doc_put(doc, STYLE_STRONG, "  passed%s  student\n", course->has_points ? "  points" : "");
    for (size_t i = 0; i < grades->count; i++) {
        write_marks(doc, course, &grades->rows[i]);
        whole += grade_row_passes(&grades->rows[i], course) == course->count;
    }
    doc_text(doc, STYLE_PLAIN,
             "✓ passed  a passed after seeing an answer  ✗ missed  · no answer  ? not judged\n");
    for (size_t i = 0; i < grades->count; i++)
        write_reasons(doc, course, &grades->rows[i]);
    doc_put(doc, STYLE_PLAIN, "\n%zu of %s passed all %s", whole,
            number_of(grades->count, "student").s, number_of(course->count, "lesson").s);
    doc_text(doc, STYLE_PLAIN,
             course->has_points
                 ? intern_format(", which give %g points\n", grade_row_points(NULL, course))
                 : "\n");
}

static json_t *lesson_json(const Lesson *lesson, const LessonGrade *grade)
{
    json_t *parts = json_array();
    for (int part = 0; part < lesson_part_count(lesson); part++) {
        const double most = lesson_part_points(lesson, part);
        json_array_append_new(parts,
                              json_pack("{so sb sf sf so}", "name",
                                        codec_string(lesson_part_name(lesson, part)), "hidden",
                                        lesson_part_is_hidden(lesson, part), "points",
                                        grade_miss(grade, part) ? 0 : most, "max_points", most,
                                        "reason", report_json_text(grade_miss(grade, part))));
    }
    return json_pack("{ss sb ss sb so so sf sf so}", "name", lesson->name, "passed",
                     grade->result == GRADE_PASSED, "result", results[grade->result].name,
                     "saw_answer", grade->saw_answer, "answer", report_json_text(grade->answer),
                     "reason", report_json_text(grade_reason(grade)), "points",
                     grade_points(grade, lesson), "max_points", grade_points(NULL, lesson), "parts",
                     parts);
}

json_t *grades_json(const Grades *grades)
{
    const Course *course = grades->course;
    json_t *rows = json_array();
    for (const GradeRow *row = grades->rows; row < grades->rows + grades->count; row++) {
        json_t *lessons = json_array();
        for (int i = 0; i < course->count; i++)
            json_array_append_new(lessons, lesson_json(&course->lessons[i], &row->grades[i]));
        json_array_append_new(
            rows,
            json_pack("{so so si so so so sf sf}", "student", codec_string(grade_row_student(row)),
                      "file", codec_string(row->file), "passed", grade_row_passes(row, course),
                      "problem", report_json_text(row->problem), "lessons", lessons, "id",
                      report_json_text(row->id), "points", grade_row_points(row, course),
                      "max_points", grade_row_points(NULL, course)));
    }
    return json_pack("{ss so so}", "command", "grade", "course", codec_string(course->name),
                     "students", rows);
}
