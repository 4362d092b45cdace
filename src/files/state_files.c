/*
 * Reads, extends and shortens the history and the progress file. A line is added in one write, and
 * a file is shortened by replacing it, so a crash loses nothing.
 */
#include "cuwhy/files/state_files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static bool find_folder(Text *path)
{
    const char *state = getenv("XDG_STATE_HOME");
    const char *home = getenv("HOME");
    if (state && state[0] == '/')
        text_format(path, "%s/cuwhy/", state);
    else if (home && home[0])
        text_format(path, "%s/.local/state/cuwhy/", home);
    return path->length > 0;
}

static void make_folder(Text *path)
{
    for (char *slash = path->data; (slash = strchr(slash + 1, '/')) != NULL; *slash = '/') {
        *slash = '\0';
        mkdir(path->data, 0700);
    }
}

/* The lock is the folder's, since a file may be replaced while another copy waits for it. */
static int lock_folder(const Text *path)
{
    const int folder = open(path->data, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    flock(folder, LOCK_EX);
    return folder;
}

/* Without blocking, whatever has taken the file's place. */
static int open_file(const char *path, int flags)
{
    return open(path, flags | O_NONBLOCK | O_CLOEXEC | O_NOCTTY, 0600);
}

void state_file_read(const char *name, size_t limit, Text *lines)
{
    Text path = {0};
    const bool has_home = find_folder(&path);
    text_add(&path, name);
    const int fd = has_home ? open_file(path.data, O_RDONLY) : -1;
    const off_t size = lseek(fd, 0, SEEK_END);
    const bool cut = size > (off_t)limit;
    char *bytes = util_resize(NULL, limit);
    const ssize_t length = size > 0 ? pread(fd, bytes, limit, cut ? size - (off_t)limit : 0) : 0;
    ssize_t start = 0;
    /* A crash can leave zeros in a file, and the lines after them still count. */
    for (ssize_t at = 0; at < length; at++)
        bytes[at] = (char)(bytes[at] ? bytes[at] : '\n');
    while (cut && start < length && bytes[start++] != '\n')
        continue;
    text_add_bytes(lines, bytes + start, length > 0 ? (size_t)(length - start) : 0);
    free(bytes);
    close(fd);
    text_free(&path);
}

bool state_file_add(const char *name, const char *title, const char *line, Problem *problem)
{
    Text path = {0};
    if (!find_folder(&path))
        return problem_set(problem, NOWHERE, "there is no home folder");
    make_folder(&path);
    const int folder = lock_folder(&path);
    text_add(&path, name);
    const int fd = open_file(path.data, O_RDWR | O_APPEND | O_CREAT);
    const off_t size = fd < 0 ? -1 : lseek(fd, 0, SEEK_END);
    char last = '\0';
    const bool whole = size > 0 && pread(fd, &last, 1, size - 1) == 1 && last == '\n';
    const bool added = size >= 0 && dprintf(fd, "%s%s",
                                            size == 0 ? title
                                            : whole   ? ""
                                                      : "\n",
                                            line) >= 0;
    if (!added)
        problem_set(problem, NOWHERE, "cannot write %s: %s", path.data, strerror(errno));
    close(fd);
    close(folder);
    text_free(&path);
    return added;
}

void state_file_shorten(const char *name, size_t limit)
{
    Text path = {0};
    Text draft = {0};
    Text lines = {0};
    struct stat about;
    if (!find_folder(&path))
        return;
    const int folder = lock_folder(&path);
    text_add(&path, name);
    text_format(&draft, "%s.XXXXXX", path.data);
    /* Only at twice the limit, so that it is rare. */
    if (lstat(path.data, &about) == 0 && about.st_size > (off_t)(2 * limit))
        state_file_read(name, limit, &lines);
    const int fd = lines.length > 0 ? mkostemp(draft.data, O_CLOEXEC) : -1;
    if (fd >= 0 && (write(fd, lines.data, lines.length) != (ssize_t)lines.length ||
                    fsync(fd) != 0 || rename(draft.data, path.data) != 0))
        unlink(draft.data);
    close(fd);
    close(folder);
    text_free(&path);
    text_free(&draft);
    text_free(&lines);
}
