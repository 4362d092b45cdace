/*
 * Keeps a temporary folder for a build. A child process waits until cuwhy closes the folder or
 * dies, and then stops the tools, which are in its process group, and removes the folder.
 */
#include "cuwhy/process/workspace.h"

#include "cuwhy/process/program.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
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
static _Noreturn void keep_folder(int fd, char *folder)
{
    enum { ATTEMPTS = 100, PAUSE_MS = 20, OPEN_FOLDERS = 16 };
    sigset_t all;
    char byte;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    const int error = setpgid(0, 0) == 0 && mkdtemp(folder) ? 0 : errno;
    send(fd, &error, sizeof error, MSG_NOSIGNAL);
    if (error)
        _exit(0);
    send(fd, folder, strlen(folder), MSG_NOSIGNAL);
    while (read(fd, &byte, 1) > 0)
        continue;
    kill(0, SIGTERM);
    /* A tool that is dying may still create a file. */
    for (int i = 0; i < ATTEMPTS && access(folder, F_OK) == 0; i++) {
        poll(NULL, 0, i ? PAUSE_MS : 0);
        nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    }
    _exit(0);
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
    workspace->cleaner = fork();
    if (workspace->cleaner == 0) {
        close(ends[1]);
        keep_folder(ends[0], folder.data);
    }
    int error = workspace->cleaner < 0 ? errno : ECHILD;
    close(ends[0]);
    workspace->cleaner_fd = ends[1];
    return (TEMP_FAILURE_RETRY(read(ends[1], &error, sizeof error)) > 0 && !error &&
            TEMP_FAILURE_RETRY(read(ends[1], folder.data, folder.length)) > 0) ||
           problem_set(problem, NOWHERE, "cannot make a folder in %s: %s", parent, strerror(error));
}

void workspace_close(Workspace *workspace)
{
    if (workspace->cleaner_fd >= 0)
        close(workspace->cleaner_fd);
    if (workspace->cleaner > 0)
        waitpid(workspace->cleaner, NULL, 0);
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

/* Returns errno. */
static int start(const Workspace *workspace, const StringList *words, int output, pid_t *pid)
{
    Text variables[2] = {0};
    text_format(&variables[0], "TMPDIR=%s", workspace->folder);
    text_add(&variables[1], "LC_ALL=C");
    char **environment = program_environment(variables, COUNT_OF(variables));
    char **arguments = util_zeroed(words->count + 1, sizeof *arguments);
    memcpy((void *)arguments, (void *)words->items, words->count * sizeof *arguments);

    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    program_start_attributes(&attributes, workspace->cleaner);
    const int error =
        posix_spawnp(pid, words->items[0], &actions, &attributes, arguments, environment);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    free((void *)arguments);
    free((void *)environment);
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        text_free(&variables[i]);
    return error;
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
    pid_t pid; /* 0 if it did not start */
    int fd;
} Tool;

static Tool start_tool(Workspace *workspace, const StringList *words, Text *output)
{
    int ends[2];
    pid_t pid = 0;
    text_cut(output, 0);
    if (workspace->cancelled || pipe2(ends, O_CLOEXEC) != 0)
        return (Tool){0, -1};
    const int error = start(workspace, words, ends[1], &pid);
    close(ends[1]);
    if (error)
        text_format(output, "cannot start %s: %s\n", words->items[0], strerror(error));
    return (Tool){error ? 0 : pid, ends[0]};
}

static bool finish_tool(Workspace *workspace, Tool tool, Text *output)
{
    int status = 1;
    if (tool.pid) {
        collect(workspace, tool.fd, output);
        if (workspace->cancelled)
            kill(tool.pid, SIGKILL);
        waitpid(tool.pid, &status, 0);
    }
    if (tool.fd >= 0)
        close(tool.fd);
    return status == 0;
}

bool workspace_run(Workspace *workspace, const StringList *words, Text *output)
{
    return finish_tool(workspace, start_tool(workspace, words, output), output);
}

bool workspace_run_beside(Workspace *workspace, const StringList *words, bool (*work)(void *),
                          void *context)
{
    Text output = {0};
    const Tool tool = start_tool(workspace, words, &output);
    const bool has_worked = work(context);
    finish_tool(workspace, tool, &output);
    text_free(&output);
    return has_worked;
}
