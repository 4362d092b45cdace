/* Tells from the source whether the host waits for a flag, or only looks at it once. A run cannot
 * show that, since the kernel has always ended before the first look. */
#include "cuwhy/diagnosis/polling.h"

#include "cuwhy/read/scanner.h"

#include <string.h>

static Span next(const char *text, size_t at)
{
    return scanner_next(LANGUAGE_C, text, at);
}

/* Where what starts at `at` ends: with the closing bracket that is given, or with a semicolon. */
static size_t end_of(const char *text, size_t at, char bracket)
{
    int depth = 0;
    Span token = next(text, at);
    for (; token.end > token.start; token = next(text, token.end)) {
        depth += scanner_nesting(text, token);
        if (depth <= 0 && (text[token.start] == bracket || text[token.start] == ';'))
            break;
    }
    return token.end;
}

/* The innermost loop that reaches into a line and does not count its rounds. It may be empty. */
static Span open_loop_at(const char *text, Span line)
{
    Span found = {0, 0};
    for (Span token = {0, 0}; scanner_step(LANGUAGE_C, text, (Span){0, line.end}, &token);) {
        const bool is_do = scanner_is(text, token, "do");
        if (!is_do && !scanner_is(text, token, "while") &&
            !(scanner_is(text, token, "for") &&
              text[next(text, next(text, token.end).end).start] == ';'))
            continue;
        const size_t body = end_of(text, token.end, is_do ? '}' : ')');
        const size_t end = end_of(text, body, '}');
        /* The while that closes a do is no loop of its own. */
        if (end > line.start && (end != found.end || text[found.start] != 'd'))
            found = (Span){token.start, end};
    }
    return found;
}

static Span span_of(SourceLine line)
{
    const char *start = source_line_start(line);
    const size_t at = *start ? (size_t)(start - line.file->text.data) : 0;
    return (Span){at, at + strcspn(start, "\n")};
}

static bool holds_call(const Evidence *evidence, const SourceFile *file, Span loop, StackId stack)
{
    for (int i = 0; i < USER_FRAMES; i++) {
        const SourceLine call = evidence_line(evidence, evidence->stacks[stack].frames[i]);
        const Span span = call.file == file ? span_of(call) : (Span){0, 0};
        if (span.start >= loop.start && span.start < loop.end)
            return true;
    }
    return false;
}

static bool uses_atomic(const char *text, Span line)
{
    static const char *const words[] = {"wait(", "__sync_", "__atomic_", "fetch_", "exchange"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (memmem(text + line.start, line.end - line.start, words[i], strlen(words[i])))
            return true;
    return false;
}

bool polling_waits_at(const Evidence *evidence, StackId access, StackId launch)
{
    for (int i = 0; i < USER_FRAMES; i++) {
        const SourceLine line = evidence_line(evidence, evidence->stacks[access].frames[i]);
        if (!line.file)
            break;
        const char *text = text_string(&line.file->text);
        const Span span = span_of(line);
        const Span loop = open_loop_at(text, span);
        if (uses_atomic(text, span) || (loop.end && !holds_call(evidence, line.file, loop, launch)))
            return true;
    }
    return false;
}
