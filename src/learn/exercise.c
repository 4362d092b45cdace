/* Puts a student's answer into a lesson's code, and takes out what would make the preprocessor read
 * a file of the teacher's. */
#include "cuwhy/learn/exercise.h"
#include "cuwhy/base/intern.h"
#include "cuwhy/model/ignore.h"

#include <ctype.h>

bool exercise_is_whole(const char *answer)
{
    return strstr(answer, "__global__") != NULL;
}

/* If `text` starts with `start`, blanks apart, it returns the rest; otherwise NULL. */
static const char *after_start(const char *text, const char *start, const char *start_end)
{
    for (; start < start_end; start++) {
        text += strspn(text, " \t");
        if (!isblank((unsigned char)*start) && *text++ != *start)
            return NULL;
    }
    return text;
}

/* What of the line behind the gap is not already at the end of the answer. */
static const char *missing_end(const char *answer, const char *behind)
{
    const char *line_end = behind + strcspn(behind, "\n");
    for (const char *end = line_end; end > behind; end--) {
        for (const char *at = answer; *at; at++) {
            const char *rest = after_start(at, behind, end);
            if (rest && !rest[strspn(rest, " \t")])
                return end;
        }
    }
    return behind;
}

/* A student may repeat what stands before the gap, from any word on, such as "i +=" or "if (". */
static const char *after_repetition(const char *answer, const char *line, const char *gap)
{
    for (const char *start = line; start < gap; start++) {
        const size_t word = line_name_length(start);
        const char *rest = word && start + word + strspn(start + word, " ") < gap
                               ? after_start(answer, start, gap)
                               : NULL;
        if (rest)
            return rest;
        start += word ? word - 1 : 0;
    }
    return NULL;
}

/* What follows the gap must not end up inside a comment, nor a semicolon stay before one. */
static bool cut_last_comment(Text *answer)
{
    for (const char *at = text_string(answer); (at = strchr(at, '/')) != NULL; at++) {
        const char *end = at[1] == '/'   ? at + strcspn(at, "\n")
                          : at[1] == '*' ? util_after(at + 2, "*/")
                                         : NULL;
        if (end && !end[strspn(end, " \t\n")]) {
            text_cut(answer, (size_t)(at - answer->data));
            return true;
        }
    }
    return false;
}

static void fill_gap(Text *source, const char *code, const char *gap, Text *answer)
{
    const char *line = gap;
    const char *behind = gap + strspn(gap, "_");
    while (line > code && line[-1] != '\n')
        line--;
    while (cut_last_comment(answer))
        continue;
    while (answer->length &&
           strchr(*behind == ')' ? " \t\n;{" : " \t\n", answer->data[answer->length - 1]))
        text_cut(answer, answer->length - 1);
    const char *rest = after_repetition(text_string(answer), line, gap);
    const bool is_whole_line = after_start(text_string(answer), line, gap) != NULL;
    text_format(source, "%.*s%s%s", (int)(gap - code), code, rest ? rest : text_string(answer),
                rest && is_whole_line ? missing_end(rest, behind) : behind);
}

/* Whether only blanks, or the end of a comment, stand before this place in its line. */
static bool starts_line(const char *text, const char *at)
{
    while (at > text && at[-1] != '\n' && !isgraph((unsigned char)at[-1]))
        at--;
    return at == text || at[-1] == '\n' || (at > text + 1 && util_starts(at - 2, "*/"));
}

/* A backslash could hide a directive, so lines are joined here. The later ones keep their numbers.
 */
static void join_lines(Text *text)
{
    Text joined = {0};
    int owed = 0;
    for (const char *at = text_string(text); *at; at++) {
        size_t end = joined.length;
        while (*at == '\n' && end && strchr(" \t\f\v", joined.data[end - 1]))
            end--;
        if (*at == '\n' && end && joined.data[end - 1] == '\\') {
            text_cut(&joined, end - 1);
            owed++;
            continue;
        }
        text_add_bytes(&joined, at, 1);
        for (; *at == '\n' && owed > 0; owed--)
            text_add(&joined, "\n");
    }
    text_free(text);
    *text = joined;
}

/* Only the compiler's own folders are searched for a name in angle brackets. */
static void confine_include(char *sign, char *name)
{
    static const char *const usual[] = {"cuda",    "cub/",    "curand",   "cooperative_",
                                        "device_", "vector_", "mma.h",    "math",
                                        "std",     "float.h", "limits.h", "assert.h"};
    const size_t length =
        strspn(name + (*name != '\0'),
               "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_+-./");
    bool is_allowed = *name == '<';
    for (size_t i = 0; i < COUNT_OF(usual) && *name == '"'; i++)
        is_allowed |= util_starts(name + 1, usual[i]);
    if (is_allowed && isalpha((unsigned char)name[1]) && !memmem(name, length + 1, "..", 2) &&
        name[1 + length] == (*name == '<' ? '>' : '"')) {
        name[0] = '<';
        name[1 + length] = '>';
    } else {
        memset(sign, ' ',
               (size_t)(name - sign) +
                   (*name == '<' || *name == '"' ? 1 + strcspn(name + 1, ">\"\n") : 0));
        sign += strspn(sign, " ");
        *sign = (char)(*sign == '>' || *sign == '"' ? ' ' : *sign);
    }
}

/* What looks like another directive may stand in a comment, and so loses only its sign. */
static void confine_directives(char *source)
{
    for (char *at = source; *at; at++) {
        const size_t sign = *at == '#' ? 1 : util_starts(at, "%:") ? 2 : 0;
        if (!sign || !starts_line(source, at))
            continue;
        char *word = at + sign + strspn(at + sign, " \t");
        const size_t length = line_name_length(word);
        const char *name = intern_format("%.*s", (int)number_min(length, 16), word);
        if (strcmp(name, "include") == 0)
            confine_include(at, word + length + strspn(word + length, " \t"));
        else if (!strstr(" define undef if ifdef ifndef elif else endif pragma error warning ",
                         intern_format(" %s ", name)))
            memset(at, ' ', sign);
    }
}

bool exercise_write_source(Text *source, const Lesson *lesson, const char *answer, Problem *problem)
{
    const char *code = text_string(&lesson->code);
    const char *gap = strstr(code, EXERCISE_GAP);
    const bool is_whole = exercise_is_whole(answer);
    Text plain = {0};
    if (strlen(answer) > EXERCISE_BYTE_LIMIT)
        return problem_set(problem, NOWHERE, "an answer may have %d KiB",
                           EXERCISE_BYTE_LIMIT >> 10);
    if (is_whole && !strchr(answer, '}'))
        return problem_set(problem, NOWHERE,
                           "a kernel has to come whole; paste it, or type learn submit FILE");
    if (!gap && !is_whole)
        return problem_set(problem, NOWHERE,
                           "this lesson takes a whole kernel; type edit to change it, or paste it");
    for (const char *at = answer; *at; at++)
        text_add_bytes(&plain, *at == '\r' ? "\n" : at, !util_starts(at, "\r\n"));
    if (is_whole)
        text_add(source, text_string(&plain));
    else
        fill_gap(source, code, gap, &plain);
    text_add(source, "\n");
    text_free(&plain);
    if (strstr(source->data, EXERCISE_GAP))
        return problem_set(problem, NOWHERE, "the gap " EXERCISE_GAP " is still to be filled");
    if (strstr(source->data, "?\?=") || strstr(source->data, "?\?/"))
        return problem_set(problem, NOWHERE, "an answer may not have the trigraphs ?\?= and ?\?/");
    join_lines(source);
    confine_directives(source->data);
    /* No comment accepts a finding here. */
    for (const char *list = source->data; (list = ignore_next_list(list)) != NULL;)
        source->data[list - source->data - 1] = '(';
    return true;
}
