/* Fills the numbers of a case into a question and its working, and reads a student's value. */
#include "cuwhy/learn/question.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/parse/expr.h"
#include "cuwhy/protocol/ledger.h"

#include <ctype.h>

static bool compute(Scan scan, Int128 *value)
{
    return expr_read(&scan, value) && (!scan_peek(&scan) || scan_expected(&scan, "one number"));
}

/* Replaces each {expression} by its value. NULL if one cannot be computed. */
static const char *fill(const char *text, Scan scan)
{
    Text filled = {0};
    bool ok = true;
    scan.text = text;
    for (size_t at = 0; ok && text[at]; at++) {
        Int128 value;
        scan.at = at + 1;
        scan.end = text[at] == '{' ? scan.at + strcspn(text + scan.at, "{}\n") : at;
        if (text[at] != '{' || text[scan.end] != '}' || text[scan.at] == ' ') {
            text_add_bytes(&filled, text + at, 1);
            continue;
        }
        ok = compute(scan, &value);
        text_add(&filled, ok ? number_text(value).s : "");
        at = scan.end;
    }
    const char *kept = ok ? intern(text_string(&filled)) : NULL;
    text_free(&filled);
    return kept;
}

bool question_is_sealed(const Lesson *lesson)
{
    return !lesson->answer.length && lesson->case_count && lesson->cases[0].expect;
}

bool question_make(Question *question, const Lesson *lesson, int wrong, Problem *problem)
{
    const int count = lesson->case_count;
    const LessonCase *own = &lesson->cases[count ? wrong % count : 0];
    const bool is_sealed = question_is_sealed(lesson);
    Names names;
    Launch launch;
    const Scan scan = {
        text_string(&lesson->answer), 0, lesson->answer.length, problem, .names = &names,
        .block = launch.config.block};
    *question = (Question){.seal = is_sealed ? own->expect : NULL,
                           .was_shown = wrong > 0 && wrong >= count};
    return lesson_read_case(count ? own->words : "", &names, &launch, problem) &&
           (question->seal || compute(scan, &question->value)) &&
           (question->ask = fill(text_string(&lesson->ask), scan)) != NULL &&
           (question->working = fill(text_string(&lesson->working), scan)) != NULL;
}

const char *question_seal(const Question *question, Int128 value)
{
    const char *text = intern_format("%s %s", question->ask, number_text(value).s);
    return intern_format("%016llx", (unsigned long long)ledger_hash(text, strlen(text)));
}

const char *question_miss(const Question *question, Int128 value)
{
    if (question->seal)
        return strcmp(question->seal, question_seal(question, value)) == 0
                   ? NULL
                   : intern_format("it is not %s", number_text(value).s);
    return value == question->value
               ? NULL
               : intern_format("it is %s, and not %s", number_text(question->value).s,
                               number_text(value).s);
}

bool question_read_answer(const char *line, Int128 *value)
{
    char text[LINE_LIMIT + 1];
    Problem unused;
    util_format(text, sizeof text, "%.*s", (int)strcspn(line, "#"), line);
    for (char *at = text; (at = strchr(at, 'x')) != NULL; at++)
        if (at > text && (at[-1] == ' ' || isdigit((unsigned char)at[-1])) &&
            isdigit((unsigned char)at[1 + (at[1] == ' ')]))
            *at = '*';
    const size_t start = strrchr(text, '=') ? (size_t)(strrchr(text, '=') - text) + 1 : 0;
    Scan scan = {text, start + strcspn(text + start, "0123456789(-"), strlen(text), &unused,
                 .grouped = true};
    const size_t number_end = scan.at + strspn(text + scan.at, "0123456789");
    if (scan.at > 0 && isalpha((unsigned char)text[scan.at - 1]))
        return false;
    while (scan.end > scan.at && !isdigit((unsigned char)text[scan.end - 1]) &&
           text[scan.end - 1] != ')')
        scan.end--;
    /* As in "2 (83 / 32)". */
    scan.end = number_end > scan.at && util_starts(text + number_end, " (") ? number_end : scan.end;
    return compute(scan, value);
}
