/* Puts a student's own headers into the file that includes them, so that the compiler needs no
 * folder of anybody's. A comment says where each piece is from. */
#include "cuwhy/learn/exercise.h"

#include "cuwhy/base/intern.h"

#include <stdlib.h>

#define PIECE_MARK "//cuwhy-line "

/* Canvas turns util.h into util-2.h when it is handed in again. */
static bool is_named(const char *name, const char *wanted)
{
    const size_t stem = strcspn(wanted, ".");
    const char *rest = strncmp(name, wanted, stem) == 0 ? name + stem : "/";
    return strcmp(rest + (*rest == '-' ? strspn(rest, "-0123456789") : 0), wanted + stem) == 0;
}

/* The file that this line includes, or `count`. */
static size_t included_by(const char *line, const SourceText *files, size_t count)
{
    line += strspn(line, " \t");
    if (*line != '#')
        return count;
    line += 1 + strspn(line + 1, " \t");
    if (!util_starts(line, "include"))
        return count;
    line += strlen("include");
    line += strspn(line, " \t");
    if (*line != '"')
        return count;
    const char *path = intern_format("%.*s", (int)strcspn(line + 1, "\"\r\n"), line + 1);
    size_t index = 0;
    while (index < count &&
           !is_named(files[index].name, strrchr(path, '/') ? strrchr(path, '/') + 1 : path))
        index++;
    return index;
}

static void mark_piece(Text *joined, long line, const char *name)
{
    text_format(joined, "%s" PIECE_MARK "%ld %.*s\n",
                joined->length && joined->data[joined->length - 1] != '\n' ? "\n" : "", line,
                (int)strcspn(name, "\r\n\\*"), name);
}

/* Each goes in once. */
static void join(Text *joined, const SourceText *files, size_t count, size_t index, bool *is_in,
                 const char *name)
{
    long number = 1;
    is_in[index] = true;
    for (const char *at = files[index].text; *at; number++) {
        const size_t length = strcspn(at, "\n") + (strchr(at, '\n') != NULL);
        const size_t header = included_by(at, files, count);
        if (header < count && !is_in[header]) {
            mark_piece(joined, 1, files[header].name);
            join(joined, files, count, header, is_in, files[header].name);
            mark_piece(joined, number + 1, name);
        } else {
            text_add_bytes(joined, at, length);
        }
        at += length;
    }
}

void exercise_join_headers(Text *joined, const SourceText *files, size_t count, size_t index)
{
    bool *is_in = util_zeroed(count, sizeof *is_in);
    join(joined, files, count, index, is_in, "");
    free(is_in);
}

const char *exercise_line_name(const char *source, long line)
{
    char *name = "\n";
    long own = 1;
    for (; line > 1 && strchr(source, '\n'); line--, source = strchr(source, '\n') + 1)
        own = util_starts(source, PIECE_MARK)
                  ? strtol(source + strlen(PIECE_MARK), &name, 10) % EXERCISE_BYTE_LIMIT
                  : own + 1;
    const int length = (int)strcspn(name, "\n");
    return intern_format("line %ld%s%.*s", own, length > 1 ? " of" : "", length > 1 ? length : 0,
                         name);
}
