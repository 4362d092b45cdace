/*
 * Decides whether text at the prompt is commands, an answer, or something to read. A mistyped
 * command must get its message, and not be mistaken for a log.
 */
#include "cuwhy/commands/prompt.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/base/nearest.h"
#include "cuwhy/commands/call.h"
#include "cuwhy/commands/debugger.h"
#include "cuwhy/commands/declarations.h"
#include "cuwhy/commands/dispatch.h"
#include "cuwhy/commands/lesson_answer.h"
#include "cuwhy/commands/question.h"
#include "cuwhy/commands/reading.h"
#include "cuwhy/commands/rephrase.h"
#include "cuwhy/commands/script.h"
#include "cuwhy/commands/table.h"
#include "cuwhy/model/fillers.h"
#include "cuwhy/model/topics.h"
#include "cuwhy/session/output.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef enum {
    LINE_IS_EMPTY,
    LINE_IS_COMMAND,
    LINE_IS_SETTINGS,
    LINE_IS_MISTYPED,
    LINE_IS_OTHER
} LineKind;

static LineKind classify_line(const Session *session, const char *text, size_t length)
{
    char line[LINE_LIMIT + 1];
    Call call;
    State state = session->state;
    util_format(line, sizeof line, "%.*s", (int)number_min(length, LINE_LIMIT), text);
    if (!line_split(&call.line, line, &call.problem))
        return LINE_IS_OTHER;
    if (call.line.count == 0)
        return LINE_IS_EMPTY;
    const char *first = call.line.words[0].text;
    /* Prose and code may start with a word such as "Next" or "print". */
    if (command_is_debuggers(first) && !session_is_debugging(session) && strpbrk(text, "\r\n"))
        return LINE_IS_OTHER;
    if (call_read(&call, NULL, &state))
        return !call.command                                              ? LINE_IS_EMPTY
               : settings_start_at(&call.line, 0) && !command_find(first) ? LINE_IS_SETTINGS
                                                                          : LINE_IS_COMMAND;
    if (command_find(first))
        return LINE_IS_MISTYPED;
    Nearest nearest = {.word = first};
    for (size_t i = 0; i < command_count; i++)
        nearest_offer(&nearest, command_table[i].name);
    const bool is_code = strstr(line, "<<") || strpbrk(line, "([:");
    return !is_code && (strchr(first, '=') || (nearest.name && nearest.distance <= 4))
               ? LINE_IS_MISTYPED
               : LINE_IS_OTHER;
}

static bool is_word(const char *text, const char *word)
{
    const size_t length = strcspn(text, " .!");
    return (length == 1 || length == strlen(word)) && strncasecmp(text, word, length) == 0 &&
           !text[length + strspn(text + length, " .!")];
}

/* Any other line than yes or no drops the question, and is run as usual. */
static bool take_answer(Session *session, const char *text)
{
    Text line = session->awaits_yes;
    const bool is_answer = line.length && (is_word(text, "yes") || is_word(text, "no"));
    session->awaits_yes = (Text){0};
    session->is_confirmed = is_answer && is_word(text, "yes");
    if (session->is_confirmed) {
        dispatch_line(session, line.data);
    } else if (is_answer) {
        output_echo(session, text);
        output_line(session, "Nothing was run");
    }
    session->is_confirmed = false;
    text_free(&line);
    return is_answer;
}

/* One line of C++ or of the user's own words, or nothing but declarations. */
static bool is_typed(const Session *session, const char *text)
{
    const size_t first = strcspn(text, "\r\n");
    const bool is_one_line = !text[first + strspn(text + first, " \r\n")];
    bool typed = true;
    for (const char *at = text; *at && typed; at += strspn(at, "\r\n")) {
        const size_t length = strcspn(at, "\r\n");
        char *copy = util_duplicate(at, length);
        Line line;
        Problem unused;
        Text meant = {0};
        State state;
        typed =
            !script_is_source_code(copy) && line_split(&line, copy, &unused) &&
            (declarations_is_code(copy)
                 ? is_one_line || !strstr(copy, "<<<")
                 : is_one_line && !topics_error(copy) && rephrase(&session->state, &line, &meant) &&
                       !(util_starts(meant.data, "explain") && strpbrk(copy, "0123456789")) &&
                       dispatch_preview(session, copy, &state));
        text_free(&meant);
        free(copy);
        at += length;
    }
    return typed;
}

void prompt_run(Session *session, const char *text)
{
    const size_t first = strspn(text, " ");
    session->interrupted = false;
    if (take_answer(session, text + first))
        return;
    if (session_is_debugging(session) &&
        (!text[first] || command_is_debuggers(debugger_expand(session, text)))) {
        const char *repeat = session->inspection.debugger.repeat;
        script_run_text(session, text[first] || !repeat ? text : repeat);
        return;
    }
    if (lesson_answer_is(&session->state, text)) {
        dispatch_line(session, text);
        return;
    }
    if (session->state.asked && isdigit((unsigned char)text[first]) && !strpbrk(text, "\r\n")) {
        Text line = {0};
        text_format(&line, "let %s=%s", session->state.asked, text + first);
        dispatch_line(session, line.data);
        text_free(&line);
        return;
    }
    if (is_typed(session, text) && !(session->state.lacks && question_is_in(session, text))) {
        script_run_text(session, text);
        return;
    }
    LineKind leading = LINE_IS_EMPTY;
    bool is_foreign = false;
    int lines = 0;
    for (const char *at = text; *at && !(is_foreign && lines > 1); at += strspn(at, "\r\n")) {
        const size_t length = strcspn(at, "\r\n");
        const LineKind kind = classify_line(session, at, length);
        leading = leading == LINE_IS_EMPTY ? kind : leading;
        is_foreign |= kind == LINE_IS_OTHER;
        lines += kind != LINE_IS_EMPTY;
        at += length;
    }
    /* A question may start with "Why" or "Help". Commands are written in small letters. */
    const bool is_script =
        leading == LINE_IS_COMMAND &&
        (lines == 1 || !is_foreign ||
         (islower((unsigned char)text[first]) &&
          !fillers_list_has(
              " why help explain ",
              intern_format("%.*s", (int)strcspn(text + first, " \r\n"), text + first))));
    if (!is_script && (is_foreign || (lines > 1 && isupper((unsigned char)text[first]))) &&
        question_is_in(session, text)) {
        dispatch_paste(session, text);
        return;
    }
    if (is_script || lines <= 1 ||
        (leading != LINE_IS_OTHER && !isupper((unsigned char)text[first]))) {
        script_run_text(session, text);
        return;
    }
    Problem problem;
    output_echo(session, "(a paste)");
    reading_refuse_empty(&problem, "that paste", text);
    output_problem(session, &problem, "");
}
