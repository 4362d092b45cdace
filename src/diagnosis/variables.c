/* Reads names off the lines that allocate or declare a buffer. It knows only the usual ways to
 * write them. */
#include "cuwhy/diagnosis/variables.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/read/scanner.h"

#include <ctype.h>

enum { LONGEST_NAME = 60, LONGEST_LIST = 8000 };

static Span line_span(const char *line)
{
    return (Span){0, strcspn(line, "\r\n")};
}

static Span after(const char *text, Span token)
{
    return scanner_next(LANGUAGE_C, text, token.end);
}

static const char *name_of(const char *text, Span span)
{
    return span.end > span.start && span.end - span.start <= LONGEST_NAME &&
                   scanner_is_name(text, span)
               ? intern_format("%.*s", (int)(span.end - span.start), text + span.start)
               : NULL;
}

/* The first token that is one of these words. It is empty if there is none. */
static Span find(const char *text, Span span, const char *words)
{
    for (Span token = {0}; scanner_step(LANGUAGE_C, text, span, &token);)
        if (scanner_is(text, token, words))
            return token;
    return (Span){0, 0};
}

static Span find_only(const char *text, Span span, const char *words)
{
    const Span first = find(text, span, words);
    return find(text, (Span){first.end, span.end}, words).end ? (Span){0, 0} : first;
}

static const char *last_name(const char *text, Span span)
{
    Span last = {0, 0};
    for (Span token = {0}; scanner_step(LANGUAGE_C, text, span, &token);)
        last = token;
    return name_of(text, last);
}

/* What follows the only ampersand, such as "a", "mesh.points" or "self->rows[i]". */
static const char *after_ampersand(const char *text, Span span)
{
    const Span sign = find_only(text, span, "&");
    const size_t start = sign.end + strspn(text + sign.end, "( \t");
    size_t end = start;
    for (Span token = {0};
         scanner_step(LANGUAGE_C, text, (Span){start, sign.end ? span.end : 0}, &token);) {
        if (token.start > end || scanner_is(text, token, "( ) , ; + *"))
            break;
        end = token.end;
    }
    return name_of(text, (Span){start, end});
}

static bool is_returned(SourceLine where, const char *name)
{
    enum { NEARBY = 12 };
    for (int i = 0; i < NEARBY; i++, where.line++) {
        const char *line = source_line_start(where);
        const Span word = find(line, line_span(line), "return");
        if (word.end && find(line, (Span){word.end, line_span(line).end}, name).end)
            return true;
        if (*line == '}')
            break;
    }
    return false;
}

/* The v of "thrust::device_vector<int> v(n);". */
static const char *container_name(const char *line)
{
    const char *type = memmem(line, line_span(line).end, "_vector<", strlen("_vector<"));
    const char *close = type ? memrchr(type, '>', strcspn(type, "(={;\r\n")) : NULL;
    return close && !memmem(close, line_span(close).end, "),", 2)
               ? name_of(close, after(close, (Span){0, 1}))
               : NULL;
}

/* The line's only call that allocates, or an empty span. */
static Span allocating_call(const char *line)
{
    Span call = {0, 0};
    for (Span token = {0}; scanner_step(LANGUAGE_C, line, line_span(line), &token);) {
        if (!util_starts(line + token.start, "cudaMalloc") &&
            !util_starts(line + token.start, "cuMemAlloc") &&
            !scanner_is(line, token, "cudaHostAlloc cudaHostRegister"))
            continue;
        if (call.end)
            return (Span){0, 0};
        call = token;
    }
    return call;
}

/* A helper hands what it made back by its result, or through a parameter. */
static const char *callers_name(const Evidence *evidence, StackId stack, bool is_result,
                                SourceLine *where)
{
    const SourceLine caller = evidence_line(evidence, evidence->stacks[stack].frames[1]);
    const char *line = source_line_start(caller);
    *where = caller.file ? caller : *where;
    if (!is_result)
        return after_ampersand(line, line_span(line));
    return find_only(line, line_span(line), ";").end
               ? last_name(line, (Span){0, find_only(line, line_span(line), "=").start})
               : NULL;
}

/* The a of "a = cuda.to_device(b)". With other calls on the line, any of them may have allocated.
 */
static const char *assigned_in_script(const char *line)
{
    const Span name = scanner_next(LANGUAGE_C, line, 0);
    const Span sign = after(line, name);
    const Span call = find(line, line_span(line), "(");
    const bool is_plain = scanner_is(line, sign, "=") && call.end &&
                          find_only(line, line_span(line), "cuda").end &&
                          find(line, (Span){0, call.start}, "cuda").end;
    return is_plain ? name_of(line, name) : NULL;
}

const char *variables_allocated(const Evidence *evidence, StackId stack, SourceLine *where)
{
    *where = evidence_stack_line(evidence, stack);
    const char *line = source_line_start(*where);
    const Span call = allocating_call(line);
    if (stack < RECORDING_STACKS && evidence->recording->stacks[stack].is_script)
        return assigned_in_script(line);
    if (!call.end)
        return container_name(line);
    const size_t open = find(line, (Span){call.end, LONGEST_LIST}, "(").end;
    const Span target = scanner_item(LANGUAGE_C, line, (Span){open, LONGEST_LIST}, 0);
    const char *name = after_ampersand(line, target);
    if (scanner_is(line, call, "cudaHostRegister"))
        return last_name(line, target);
    if (name && !is_returned(*where, name))
        return name;
    return callers_name(evidence, stack, name != NULL, where);
}

const char *variables_stream(const Evidence *evidence, StackId stack, SourceLine *where)
{
    *where = evidence_stack_line(evidence, stack);
    const char *line = source_line_start(*where);
    const char *name =
        find_only(line, line_span(line),
                  "cudaStreamCreate cudaStreamCreateWithFlags cudaStreamCreateWithPriority")
                .end
            ? after_ampersand(line, line_span(line))
            : NULL;
    if (name && is_returned(*where, name))
        name = callers_name(evidence, stack, true, where);
    /* An index would have another value elsewhere. */
    const char *index = name ? strchr(name, '[') : NULL;
    return index && !isdigit((unsigned char)index[1]) ? NULL : name;
}

/* `list` starts after the bracket. A macro or a pack in it would shift the names, so it has to have
 * `count` items. */
static const char *parameter_name(const char *list, size_t count, size_t number)
{
    Span name = {0, 0};
    size_t index = 0;
    int depth = 0;
    int words = 0; /* of the wanted item, before its default or its extent */
    bool has_ended = false;
    for (Span token = {0}; scanner_step(LANGUAGE_C, list, (Span){0, LONGEST_LIST}, &token);) {
        if (depth == 0 && list[token.start] == ')')
            return index + 1 == count && words > 1 && !scanner_is(list, name, "__restrict__")
                       ? name_of(list, name)
                       : NULL;
        has_ended |= index == number && depth == 0 && scanner_is(list, token, ", = [");
        if (index == number && !has_ended) {
            name = token;
            words++;
        }
        index += depth == 0 && list[token.start] == ',';
        depth +=
            scanner_nesting(list, token) + (list[token.start] == '<') - (list[token.start] == '>');
    }
    return NULL;
}

const char *variables_parameter(SourceLine definition, const Kernel *kernel, size_t number)
{
    enum { LINES_BEFORE = 3 };
    for (uint32_t back = 0; back <= LINES_BEFORE && back < definition.line; back++) {
        const char *line = source_line_start((SourceLine){definition.file, definition.line - back});
        const Span name = find(line, line_span(line), kernel_bare_name(kernel));
        const char *open = name.end ? strchr(line + name.end, '(') : NULL;
        if (open)
            return parameter_name(open + 1, kernel->parameters.count, number);
    }
    return NULL;
}

/* `text` starts with the word for the memory space. With no name, it looks for an empty extent. */
static void read_declaration(const char *text, const char *name, ArrayDeclaration *found)
{
    const char *type = NULL;
    Span before = {0, 0};
    bool is_first = true;
    int depth = 0;
    for (Span token = {0}; scanner_step(LANGUAGE_C, text, (Span){0, LONGEST_LIST}, &token);) {
        const char *rest = text + after(text, token).start;
        if (text[token.start] == ';' ||
            (depth == 0 && text[token.start] == '{' && text[before.start] != '='))
            return;
        if (depth == 0 && scanner_is_name(text, token) && strchr("[,;=", *rest)) {
            if (is_first)
                type =
                    find(text, (Span){0, token.start}, "long").end ? "long" : name_of(text, before);
            is_first = false;
            if (name ? scanner_is(text, token, name) : util_starts(rest, "[]"))
                *found = (ArrayDeclaration){name_of(text, token), type,
                                            *rest == '[' &&
                                                util_starts(rest + strcspn(rest, "]\n"), "][")};
        }
        depth += scanner_nesting(text, token);
        before = token;
    }
}

ArrayDeclaration variables_array(SourceLine use, const char *name)
{
    ArrayDeclaration found = {name, NULL, false};
    const char *end = source_line_start(use);
    const char *text = use.file && use.line ? text_string(&use.file->text) : end;
    for (Span token = {0}; scanner_step(LANGUAGE_C, text, (Span){0, (size_t)(end - text)}, &token);)
        if (scanner_is(text, token,
                       name ? "__shared__ __constant__ __managed__ __device__" : "__shared__"))
            read_declaration(text + token.start, name, &found);
    return found;
}

/* Whether the nearest declaration of the name before `end` gives it no value. */
static bool is_declared_unset(const char *text, size_t end, const char *name)
{
    bool is_unset = false;
    bool declares = false; /* the statement does */
    int depth = 0;
    Span before = {0, 0};
    for (Span token = {0}; scanner_step(LANGUAGE_C, text, (Span){0, end}, &token); before = token) {
        const bool follows_type =
            (scanner_is_name(text, before) && !scanner_is(text, before, "return else"));
        const bool is_declared =
            scanner_is_name(text, token) &&
            (follows_type || (declares && depth == 0 && text[before.start] == ','));
        if (is_declared && scanner_is(text, token, name))
            is_unset = depth == 0 && strchr(",;", text[after(text, token).start]);
        declares = !strchr(";{}", text[token.start]) && (declares || is_declared);
        depth += (text[token.start] == '(') - (text[token.start] == ')');
    }
    return is_unset;
}

const char *variables_unset(SourceLine use)
{
    const char *line = source_line_start(use);
    const char *text = use.file && use.line ? text_string(&use.file->text) : line;
    const char *found = NULL;
    for (Span token = {0}; scanner_step(LANGUAGE_C, line, line_span(line), &token);) {
        const char *name = name_of(line, token);
        if (!name || name == found ||
            !is_declared_unset(text, (size_t)(line - text) + token.start, name))
            continue;
        if (found)
            return NULL;
        found = name;
    }
    return found;
}
