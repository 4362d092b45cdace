/*
 * Keeps a temporary folder for a build. A child process waits until cuwhy closes the folder or
 * dies, and then stops the tools, which are in its process group, and removes the folder.
 */
#include "cuwhy/process/workspace.h"

#include "cuwhy/process/cache.h"

#include <ctype.h>
#include <errno.h>
#include <ftw.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

bool workspace_is_plain(const char *text, const char *also)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if (*at < 0x80 && !isalnum(*at) && !strchr("-_=+.,/:@%", *at) && !strchr(also, *at))
            return false;
    return true;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    remove(path);
    return 0;
}

/* It makes the folder itself, so that there is no moment at which nobody would remove it. */
static void keep_folder(void *context)
{
    enum { ATTEMPTS = 100, PAUSE_MS = 20, OPEN_FOLDERS = 16 };
    const Workspace *workspace = context;
    char *folder = workspace->folder;
    const int fd = STDIN_FILENO;
    sigset_t all;
    char byte;
    close(workspace->cleaner_fd);
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    const int error = getpgrp() == getpid() && mkdtemp(folder) ? 0 : errno;
    send(fd, &error, sizeof error, MSG_NOSIGNAL);
    if (error)
        return;
    send(fd, folder, strlen(folder), MSG_NOSIGNAL);
    while (read(fd, &byte, 1) > 0)
        continue;
    kill(0, SIGTERM);
    /* A tool that is dying may still create a file. */
    for (int i = 0; i < ATTEMPTS && access(folder, F_OK) == 0; i++) {
        poll(NULL, 0, i ? PAUSE_MS : 0);
        nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    }
}

bool workspace_open(Workspace *workspace, Waiter waiter, Problem *problem)
{
    /* nvcc hands its paths to a shell, and splits them at commas. */
    const char *chosen = getenv("TMPDIR");
    const char *parent =
        chosen && *chosen == '/' && workspace_is_plain(chosen, "") && !strpbrk(chosen, ",:")
            ? chosen
            : "/tmp";
    Text folder = {0};
    int ends[2];
    text_format(&folder, "%s/cuwhy-XXXXXX", parent);
    *workspace = (Workspace){folder.data, waiter, .cleaner_fd = -1};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return problem_set(problem, NOWHERE, "cannot start a process: %s", strerror(errno));
    workspace->cleaner_fd = ends[1];
    /* It keeps cuwhy's output open, so that the folder is gone when that ends. */
    int error = child_start(&workspace->cleaner,
                            &(ChildPlan){.function = keep_folder,
                                         .context = workspace,
                                         .streams = {ends[0], STDOUT_FILENO, STDERR_FILENO},
                                         .kind = CHILD_SURVIVOR});
    error = error ? error : ECHILD;
    close(ends[0]);
    return (TEMP_FAILURE_RETRY(read(ends[1], &error, sizeof error)) > 0 && !error &&
            TEMP_FAILURE_RETRY(read(ends[1], folder.data, folder.length)) > 0) ||
           problem_set(problem, NOWHERE, "cannot make a folder in %s: %s", parent, strerror(error));
}

void workspace_close(Workspace *workspace)
{
    if (workspace->folder)
        close(workspace->cleaner_fd);
    child_wait(&workspace->cleaner, NULL, INFINITY);
    child_stop(&workspace->cleaner);
    free(workspace->folder);
}

bool workspace_wait_quietly(int fd, int milliseconds, const char *doing)
{
    (void)doing;
    poll(&(struct pollfd){fd, POLLIN, 0}, 1, milliseconds);
    return true;
}

WorkspacePath workspace_path(const Workspace *workspace, const char *name)
{
    WorkspacePath path;
    util_format(path.s, sizeof path.s, "%s/%s", workspace->folder, name);
    return path;
}

bool workspace_write(const Workspace *workspace, const char *name, const char *text,
                     Problem *problem)
{
    const WorkspacePath path = workspace_path(workspace, name);
    FILE *file = fopen(path.s, "we");
    const bool written = file && fputs(text, file) >= 0;
    return (file && fclose(file) == 0 && written) ||
           problem_set(problem, NOWHERE, "cannot write %s: %s", path.s, strerror(errno));
}

static void collect(Workspace *workspace, int fd, Text *output)
{
    enum { MOMENT_MS = 100, OUTPUT_LIMIT = 256 << 20 };
    char bytes[1 << 16];
    for (ssize_t length = -1; length != 0 && !workspace->cancelled;) {
        workspace->cancelled = !workspace->waiter.wait(fd, MOMENT_MS, workspace->waiter.doing) ||
                               (workspace->deadline > 0 && util_now() > workspace->deadline);
        length =
            poll(&(struct pollfd){fd, POLLIN, 0}, 1, 0) > 0 ? read(fd, bytes, sizeof bytes) : -1;
        if (length > 0 && output->length < OUTPUT_LIMIT)
            text_add_bytes(output, bytes, (size_t)length);
    }
}

typedef struct {
    CachedRun run;
    bool is_cached;
} Tool;

/* The cache works in the child, so that a slow file system cannot block the screen. */
static void run_tool(void *context)
{
    const Tool *tool = context;
    bool succeeded = false;
    /* A limit on the size of files may spoil an entry, but not the build. */
    signal(SIGXFSZ, SIG_IGN);
    if (!tool->is_cached || !cache_run(&tool->run, &succeeded)) {
        signal(SIGXFSZ, SIG_DFL);
        const int error = child_execute(tool->run.words);
        dprintf(STDOUT_FILENO, "cannot start %s: %s\n", tool->run.words[0], strerror(error));
    }
    _exit(succeeded ? EXIT_SUCCESS : EXIT_FAILURE);
}

static Child start_tool(const Workspace *workspace, const StringList *words, const char *result,
                        bool is_cached)
{
    Child child = {0};
    if (workspace->cancelled)
        return child;
    Text variables[2] = {0};
    text_format(&variables[0], "TMPDIR=%s", workspace->folder);
    text_add(&variables[1], "LC_ALL=C");
    const char **arguments = util_zeroed(words->count + 1, sizeof *arguments);
    memcpy((void *)arguments, (void *)words->items, words->count * sizeof *arguments);
    const WorkspacePath path = workspace_path(workspace, result ? result : "");
    Tool tool = {{arguments, workspace->folder, result ? path.s : NULL}, is_cached};
    child_start(&child, &(ChildPlan){.function = run_tool,
                                     .context = &tool,
                                     .streams = {CHILD_NULL, CHILD_PIPE, CHILD_PIPE},
                                     .group = workspace->cleaner.pid,
                                     .variables = variables,
                                     .variable_count = COUNT_OF(variables)});
    free((void *)arguments);
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        text_free(&variables[i]);
    return child;
}

bool workspace_finish(Workspace *workspace, Child tool, Text *output)
{
    text_cut(output, 0);
    if (!tool.pid) {
        text_add(output, workspace->cancelled ? "" : "cannot start a process\n");
        return false;
    }
    collect(workspace, tool.fd, output);
    child_wait(&tool, NULL, workspace->cancelled ? 0 : INFINITY);
    return child_stop(&tool) == 0;
}

Child workspace_start_compiling(const Workspace *workspace, const StringList *words,
                                const char *result)
{
    return start_tool(workspace, words, result, true);
}

bool workspace_compile(Workspace *workspace, const StringList *words, const char *result,
                       Text *output)
{
    return workspace_finish(workspace, start_tool(workspace, words, result, true), output);
}

bool workspace_run(Workspace *workspace, const StringList *words, Text *output)
{
    return workspace_finish(workspace, start_tool(workspace, words, NULL, false), output);
}
