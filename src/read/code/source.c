/*
 * Finds the kernel launches in source code. The cells of a notebook that are files of their own are
 * read each by itself, and the rest as one Python program.
 */
#include "cuwhy/read/code/source.h"

#include <stdlib.h>

#include "cuwhy/base/refcount.h"
#include "cuwhy/base/util.h"
#include "cuwhy/read/code/c.h"
#include "cuwhy/read/code/python.h"
#include "cuwhy/read/code/sites.h"

static bool read_text(const Source *source, CodeLaunches *found, Problem *problem)
{
    Parser parser;
    parser_start(&parser, source, found, problem);
    if (source->language == LANGUAGE_C)
        preprocessor_run(&parser);
    else
        lexer_read(&parser, source->text, &(Piece){{0, strlen(source->text)}, 1}, 0,
                   &parser.tokens);
    lexer_pair_brackets(&parser);
    (source->language == LANGUAGE_C ? c_read : python_read)(&parser);
    instances_make(&parser);
    parser_free(&parser);
    return !parser.failed;
}

/* A magic such as %%writefile or %%bash makes a cell something else than part of the program. */
static const char *magic_of(const char *cell, const char *end)
{
    cell += strcspn(cell, "\n");
    cell += strspn(cell, " \n");
    return cell < end && util_starts(cell, "%%") && !util_starts(cell, "%%time") &&
                   !util_starts(cell, "%%capture") && !util_starts(cell, "%%prun")
               ? cell
               : NULL;
}

static void blank(char *text, const char *end)
{
    for (; text < end; text++)
        *text = *text == '\n' ? '\n' : ' ';
}

static bool read_notebook(const Source *source, CodeLaunches *found, Problem *problem)
{
    enum { FILE_CELL_LIMIT = 200 };
    char *python = util_duplicate(source->text, SIZE_MAX);
    Source part = *source;
    bool ok = true;
    int count = 0;
    APPEND(found->strings, found->string_count, python);
    for (char *cell = python, *end; *cell && ok; cell = end) {
        end = strstr(cell + 1, "\n" SOURCE_CELL_MARK);
        end = end ? end + 1 : cell + strlen(cell);
        const char *magic = magic_of(cell, end);
        const size_t length = (size_t)(end - cell);
        const bool is_python = magic && memmem(magic, strcspn(magic, "\n"), ".py", 3);
        if (!magic || !(is_python || memmem(cell, length, "__global__", 10) ||
                        memmem(cell, length, "<<<", 3))) {
            blank(cell, magic ? end : cell);
            continue;
        }
        if (++count > FILE_CELL_LIMIT)
            return problem_set(problem, NOWHERE, "a notebook may have %d cells that are files",
                               FILE_CELL_LIMIT);
        char *text = util_duplicate(python, (size_t)(end - python));
        blank(text, text + (magic - python) + strcspn(magic, "\n"));
        blank(cell, end);
        APPEND(found->strings, found->string_count, text);
        part.text = text;
        part.language = is_python ? LANGUAGE_PYTHON : LANGUAGE_C;
        ok = read_text(&part, found, problem);
    }
    part.text = python;
    part.language = source->language;
    return ok && read_text(&part, found, problem);
}

static int compare_spans(const void *a, const void *b)
{
    return (((const Span *)a)->start > ((const Span *)b)->start) -
           (((const Span *)a)->start < ((const Span *)b)->start);
}

static int compare_sites(const void *first, const void *second)
{
    const CodeSite *a = first;
    const CodeSite *b = second;
    const int keys[] = {a->place.file - b->place.file, a->place.line - b->place.line,
                        a->order - b->order};
    return keys[0] ? keys[0] : keys[1] ? keys[1] : keys[2];
}

bool source_read(const Source *source, CodeLaunches *found, Problem *problem)
{
    const bool is_notebook =
        source->language != LANGUAGE_C && util_starts(source->text, SOURCE_CELL_MARK);
    *found = (CodeLaunches){0};
    terms_start(&found->terms, source->names, source->since, source->watched);
    const bool ok = (is_notebook ? read_notebook : read_text)(source, found, problem);
    for (size_t i = 0; i < found->count; i++)
        found->sites[i].order = (int)i;
    if (found->count > 0)
        qsort(found->sites, found->count, sizeof *found->sites, compare_sites);
    /* A simulation shows and edits its launch in the text, so one in a header is left out. */
    while (source->wants_arguments && found->count > 0 && found->sites[found->count - 1].place.file)
        refcount_release(found->sites[--found->count].kernel);
    if (is_notebook && found->inert_count > 0)
        qsort(found->inert, found->inert_count, sizeof *found->inert, compare_spans);
    return ok;
}

void source_free(CodeLaunches *found)
{
    for (size_t i = 0; i < found->count; i++)
        refcount_release(found->sites[i].kernel);
    for (size_t i = 0; i < found->string_count; i++)
        free(found->strings[i]);
    terms_free(&found->terms);
    free((void *)found->strings);
    free(found->sites);
    free(found->headers);
    free(found->arguments);
    free(found->inert);
    string_list_free(&found->made_up);
    *found = (CodeLaunches){0};
}
