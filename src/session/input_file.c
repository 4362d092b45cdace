/*
 * Reads an input file a piece at a time. Input is never held whole, and the front end stays alive
 * while it comes.
 */
#include "cuwhy/session/input_file.h"

#include "cuwhy/files/files.h"
#include "cuwhy/toolchain/binary_tools.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#define REFUSE(...) problem_set(problem, NOWHERE, __VA_ARGS__)

static bool starts(const char *bytes, ssize_t length, const char *magic)
{
    return length >= (ssize_t)strlen(magic) && memcmp(bytes, magic, strlen(magic)) == 0;
}

/* An executable, object, library or cubin; an archive; or a fat binary. */
static bool is_binary(const char *bytes, ssize_t length)
{
    return starts(bytes, length, "\177ELF") || starts(bytes, length, "!<arch>\n") ||
           starts(bytes, length, "\x50\xed\x55\xba");
}

/* A log may have the odd zero byte. */
static bool is_text(const char *bytes, ssize_t length)
{
    ssize_t zeros = 0;
    for (ssize_t i = 0; i < length; i++)
        zeros += bytes[i] == '\0';
    return zeros * 4 <= length;
}

bool input_file_open(InputFile *file, Session *session, const char *name, size_t limit,
                     Problem *problem)
{
    const bool is_input = strcmp(name, "-") == 0;
    if (is_input && session->frontend.interactive)
        return REFUSE("at the prompt, just paste the text");
    if (is_input && session_reads_input(session))
        return REFUSE("standard input holds this script, so read needs a file");
    const int fd = is_input ? STDIN_FILENO : files_open(name, O_RDONLY, problem);
    char magic[8];
    *file = (InputFile){session, is_input ? "the input" : name, fd, .limit = limit};
    if (fd < 0 || limit || !is_binary(magic, pread(fd, magic, sizeof magic, 0)))
        return fd >= 0;
    file->fd = cuobjdump_start(fd, &file->cuobjdump);
    if (!is_input)
        close(fd);
    if (file->fd >= 0)
        return true;
    REFUSE("%s is a binary, and reading it takes cuobjdump, which is not installed", name);
    problem_hint(problem,
                 "it comes with the CUDA toolkit, and conda-forge has it as cuda-cuobjdump");
    return false;
}

bool input_file_next(InputFile *file, Problem *problem)
{
    Session *session = file->session;
    const char *name = file->name;
    do {
        session->interrupted |= !session->frontend.wait(file->fd, 100, "reading");
        if (session->interrupted)
            return REFUSE("reading %s was interrupted", name);
    } while (poll(&(struct pollfd){file->fd, POLLIN, 0}, 1, 0) == 0);
    const ssize_t length = read(file->fd, file->bytes, sizeof file->bytes);
    file->ended = length == 0;
    if (length <= 0)
        return length < 0 && REFUSE("cannot read %s: %s", name, strerror(errno));
    if (file->total == 0 && is_binary(file->bytes, length))
        return REFUSE("%s is a binary, which read takes only by its file name", name);
    if (file->total == 0 && !is_text(file->bytes, length))
        return REFUSE("%s is binary or UTF-16; save it as UTF-8", name);
    file->length = (size_t)length;
    file->total += file->length;
    return !file->limit || file->total <= file->limit ||
           REFUSE("%s is larger than %s, the most that such a file may be", name,
                  number_rough_bytes((double)file->limit).s);
}

bool input_file_close(InputFile *file)
{
    if (file->cuobjdump)
        cuobjdump_finish(file->fd, file->cuobjdump, !file->ended);
    else if (file->fd != STDIN_FILENO)
        close(file->fd);
    return file->ended;
}
