/*
 * Opens, reads and replaces the files that users name. A tilde is expanded here, since the prompt
 * has no shell to do it.
 */
#include "cuwhy/files/files.h"

#include "cuwhy/base/number.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool refuse(const char *verb, const char *name, Problem *problem)
{
    return problem_set(problem, NOWHERE, "cannot %s %s: %s", verb, name, strerror(errno));
}

void files_expand(Text *path, const char *name)
{
    const char *home = strncmp(name, "~/", 2) == 0 ? getenv("HOME") : NULL;
    text_format(path, "%s%s", home ? home : "", name + (home != NULL));
}

int files_open(const char *name, int flags, Problem *problem)
{
    Text path = {0};
    files_expand(&path, name);
    const int fd = open(text_string(&path), flags | O_CLOEXEC | O_NOCTTY, 0666);
    if (fd < 0)
        refuse((flags & O_ACCMODE) == O_RDONLY ? "read" : "write", name, problem);
    text_free(&path);
    return fd;
}

bool files_may_replace(const char *name, const char *title, Problem *problem)
{
    Text path = {0};
    struct stat about;
    char start[16];
    files_expand(&path, name);
    const bool exists = stat(text_string(&path), &about) == 0;
    const bool may_write = access(exists        ? path.data
                                  : path.length ? dirname(path.data)
                                                : "",
                                  W_OK) == 0;
    text_free(&path);
    errno = exists && S_ISDIR(about.st_mode) ? EISDIR : errno;
    if (!may_write || (exists && S_ISDIR(about.st_mode)))
        return refuse("write", name, problem);
    if (!exists || !S_ISREG(about.st_mode) || about.st_size == 0)
        return true;
    const int fd = files_open(name, O_RDONLY, problem);
    const bool is_own = fd >= 0 && read(fd, start, sizeof start) == sizeof start &&
                        strncmp(start, title, sizeof start) == 0;
    if (fd >= 0)
        close(fd);
    return is_own || problem_set(problem, NOWHERE,
                                 "%s exists and holds something else, so it is left alone", name);
}

static bool write_all(int fd, const char *bytes, size_t length)
{
    for (ssize_t written; length > 0; bytes += written, length -= (size_t)written)
        if ((written = TEMP_FAILURE_RETRY(write(fd, bytes, length))) <= 0)
            return false;
    return true;
}

/* No signal comes between the making of the draft and its renaming, so none is left behind. */
static int replace_through_draft(const char *path, mode_t mode, const char *bytes, size_t length)
{
    Text draft = {0};
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    text_format(&draft, "%s.XXXXXX", path);
    int fd = mkostemp(draft.data, O_CLOEXEC);
    if (fd >= 0 && (fchmod(fd, mode) != 0 || !write_all(fd, bytes, length) || fsync(fd) != 0 ||
                    rename(draft.data, path) != 0)) {
        const int cause = errno;
        unlink(draft.data);
        close(fd);
        fd = -1;
        errno = cause;
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    text_free(&draft);
    return fd;
}

int files_replace(const char *name, const char *bytes, size_t length, Problem *problem)
{
    Text path = {0};
    struct stat about;
    char real[PATH_MAX];
    const mode_t mask = umask(0);
    int fd;
    umask(mask);
    files_expand(&path, name);
    const bool exists = stat(text_string(&path), &about) == 0;
    if (exists && (!S_ISREG(about.st_mode) || util_starts(path.data, "/dev/std") ||
                   util_starts(path.data, "/dev/fd/"))) {
        fd = open(path.data, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY);
        if (fd >= 0 && !write_all(fd, bytes, length)) {
            close(fd);
            fd = -1;
        }
    } else {
        fd = replace_through_draft(exists && realpath(path.data, real) ? real : text_string(&path),
                                   exists ? about.st_mode & 0777 : 0666 & ~mask, bytes, length);
    }
    if (fd < 0)
        refuse("write", name, problem);
    text_free(&path);
    return fd;
}

bool files_write(const char *name, const char *title, const Text *text, Problem *problem)
{
    const int fd = files_may_replace(name, title, problem)
                       ? files_replace(name, text_string(text), text->length, problem)
                       : -1;
    return fd >= 0 && (close(fd) == 0 || refuse("write", name, problem));
}

bool files_read(const char *name, size_t limit, Text *text, Problem *problem)
{
    const int fd = strcmp(name, "-") == 0 ? dup(STDIN_FILENO) : files_open(name, O_RDONLY, problem);
    if (fd < 0)
        return false;
    char bytes[16384];
    ssize_t length = 0;
    while (text->length <= limit && (length = read(fd, bytes, sizeof bytes)) > 0)
        text_add_bytes(text, bytes, (size_t)length);
    if (length < 0)
        refuse("read", name, problem);
    else if (length > 0)
        problem_set(problem, NOWHERE, "%s is larger than %s, the most that such a file may be",
                    name, number_rough_bytes((double)limit).s);
    close(fd);
    return length == 0;
}
