/* Splits the text of a course into its fields. course_fields.c says what each one means. */
#include "cuwhy/learn/course_text.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/learn/course_fields.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct {
    CourseDraft draft;
    Label key;
    Text value;
    long key_line;
    bool new_paragraph;
} FieldSplitter;

static bool end_field(FieldSplitter *splitter)
{
    if (!splitter->key.s[0])
        return true;
    splitter->draft.line = splitter->key_line;
    const bool ok = fields_take(&splitter->draft, splitter->key.s, text_string(&splitter->value));
    text_cut(&splitter->value, 0);
    return ok;
}

/* A web page's non-breaking space is a blank too. */
static size_t blank_length(const char *at)
{
    return *at == ' ' || *at == '\t' ? 1 : strncmp(at, "\u00a0", 2) == 0 ? 2 : 0;
}

static const char *skip_blanks(const char *at)
{
    while (blank_length(at))
        at += blank_length(at);
    return at;
}

/* Lines join into a paragraph, but one that starts with a bar is code, and stays a line. */
static void add_text(FieldSplitter *splitter, const char *at, const char *end)
{
    const bool code = *at == '|';
    if (at >= end)
        return;
    if (splitter->value.length > 0)
        text_add(&splitter->value, splitter->new_paragraph || code ? "\n" : " ");
    text_add(&splitter->value, code && at[1] != ' ' ? " " : "");
    text_add_bytes(&splitter->value, at + code, (size_t)(end - at) - code);
    splitter->new_paragraph = code;
}

static bool read_line(FieldSplitter *splitter, const char *line, const char *end, long number)
{
    const char *start = skip_blanks(line);
    while (end > start && isspace((unsigned char)end[-1]))
        end--;
    if (start >= end || *line == '#') {
        splitter->new_paragraph |= start >= end;
        return true;
    }
    if ((start > line || *start == '|') && splitter->key.s[0]) {
        add_text(splitter, start, end);
        return true;
    }
    if (!end_field(splitter))
        return false;
    const size_t length = line_name_length(start);
    const char *colon = skip_blanks(start + length);
    splitter->draft.line = splitter->key_line = number;
    if (length == 0 || *colon != ':') {
        problem_set(splitter->draft.problem, NOWHERE, "expected a field, such as \"lesson: NAME\"");
        problem_hint(splitter->draft.problem, "a line that continues a field is indented");
        return false;
    }
    util_format(splitter->key.s, sizeof splitter->key.s, "%.*s", (int)length, start);
    Course *course = splitter->draft.course;
    APPEND(course->fields, course->field_count,
           ((CourseField){intern(splitter->key.s), (size_t)(line - course->text.data)}));
    add_text(splitter, skip_blanks(colon + 1), end);
    return true;
}

bool course_read(Course *course, const char *name, const char *text, size_t length,
                 Problem *problem)
{
    *course = (Course){0};
    if (strlen(text) < length)
        return problem_set(problem, NOWHERE, "it is binary or UTF-16; save it as UTF-8");
    course->name = intern(name);
    FieldSplitter splitter = {.draft = {course_check_lesson, .course = course, .problem = problem}};
    bool ok = true;
    text += strncmp(text, "\ufeff", 3) == 0 ? 3 : 0;
    course->folder = "";
    text_add(&course->text, text);
    text = text_string(&course->text);
    for (long number = 1; ok && *text; number++) {
        const char *end = text + strcspn(text, "\r\n");
        ok = read_line(&splitter, text, end, number);
        text = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
    }
    ok = ok && end_field(&splitter) && course_check_lesson(&splitter.draft);
    text_free(&splitter.value);
    if (!ok) {
        const Problem inner = *problem;
        util_format(problem->message, sizeof problem->message, "line %ld: %s", splitter.draft.line,
                    inner.message);
        course_free(course);
    }
    return ok;
}
