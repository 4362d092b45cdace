/* Splits the text into fields. What each field means is in fields.c. */
#include "cuwhy/learn/course.h"

#include "cuwhy/learn/fields.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The assembler takes the file as it is, which C11 cannot. */
__asm__(".pushsection .rodata\n.global course_builtin_text\ncourse_builtin_text:\n"
        ".incbin \"src/learn/course.txt\"\n.byte 0\n.popsection");

const char *const course_reserved_words[] = {"list", "progress", "next",    "hint", "answer",
                                             "stop", "reset",    "builtin", NULL};

typedef struct {
    Draft draft;
    Label key;
    Text value;
    long key_line;
    bool new_paragraph;
} Reader;

static bool end_field(Reader *reader)
{
    if (!reader->key.s[0])
        return true;
    reader->draft.line = reader->key_line;
    const bool ok = fields_take(&reader->draft, reader->key.s, text_string(&reader->value));
    text_cut(&reader->value, 0);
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
static void add_text(Reader *reader, const char *at, const char *end)
{
    const bool code = *at == '|';
    if (at >= end)
        return;
    if (reader->value.length > 0)
        text_add(&reader->value, reader->new_paragraph || code ? "\n" : " ");
    text_add(&reader->value, code && at[1] != ' ' ? " " : "");
    text_add_bytes(&reader->value, at + code, (size_t)(end - at) - code);
    reader->new_paragraph = code;
}

static bool read_line(Reader *reader, const char *line, const char *end, long number)
{
    const char *start = skip_blanks(line);
    while (end > start && isspace((unsigned char)end[-1]))
        end--;
    if (start >= end || *line == '#') {
        reader->new_paragraph |= start >= end;
        return true;
    }
    if (start > line && reader->key.s[0]) {
        add_text(reader, start, end);
        return true;
    }
    if (!end_field(reader))
        return false;
    const size_t length = line_name_length(start);
    const char *colon = skip_blanks(start + length);
    reader->draft.line = reader->key_line = number;
    if (length == 0 || *colon != ':') {
        problem_set(reader->draft.problem, NOWHERE, "expected a field, such as \"lesson: NAME\"");
        problem_hint(reader->draft.problem, "a line that continues a field is indented");
        return false;
    }
    util_format(reader->key.s, sizeof reader->key.s, "%.*s", (int)length, start);
    add_text(reader, skip_blanks(colon + 1), end);
    return true;
}

bool course_read(Course *course, const char *name, const char *text, size_t length,
                 Problem *problem)
{
    *course = (Course){0};
    if (strlen(text) < length)
        return problem_set(problem, NOWHERE, "it is binary or UTF-16; save it as UTF-8");
    util_copy(course->name, sizeof course->name, name);
    Reader reader = {.draft = {.course = course, .problem = problem}};
    bool ok = true;
    text += strncmp(text, "\ufeff", 3) == 0 ? 3 : 0;
    for (long number = 1; ok && *text; number++) {
        const char *end = text + strcspn(text, "\r\n");
        ok = read_line(&reader, text, end, number);
        text = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
    }
    ok = ok && end_field(&reader) && fields_finish(&reader.draft);
    text_free(&reader.value);
    if (!ok) {
        const Problem inner = *problem;
        util_format(problem->message, sizeof problem->message, "line %ld: %s", reader.draft.line,
                    inner.message);
        course_free(course);
    }
    return ok;
}

const Lesson *course_find(const Course *course, const char *word)
{
    for (int i = 0; i < course->count; i++)
        if (strcasecmp(word, course->lessons[i].name) == 0 ||
            strcmp(word, number_text(i + 1).s) == 0)
            return &course->lessons[i];
    return NULL;
}

void course_free(Course *course)
{
    for (int i = 0; i < course->count; i++)
        lesson_free(&course->lessons[i]);
    free(course->lessons);
    *course = (Course){0};
}
