/*
 * Starts every child process of cuwhy's, waits for it and stops it. A program is started by fork()
 * like a function, since posix_spawn() cannot make a child die with its parent.
 */
#include "cuwhy/process/child.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static sigset_t first_blocked, first_ignored;

void child_note_signals(void)
{
    struct sigaction action;
    sigprocmask(SIG_SETMASK, NULL, &first_blocked);
    for (int number = 1; number < NSIG; number++)
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            sigaddset(&first_ignored, number);
}

bool child_ignores(int signal)
{
    return sigismember(&first_ignored, signal) == 1;
}

/* execvp() would search too, but it hands a file that is no program to a shell. */
static void find_program(const char *name, char path[PATH_MAX])
{
    const char *folders = getenv("PATH");
    util_copy(path, PATH_MAX, strchr(name, '/') ? name : "");
    if (*path)
        return;
    for (const char *at = folders ? folders : "/bin:/usr/bin";; at++) {
        const int length = (int)strcspn(at, ":");
        char candidate[PATH_MAX];
        struct stat about;
        util_format(candidate, sizeof candidate, "%.*s%s%s", length, at, length ? "/" : "", name);
        if (stat(candidate, &about) == 0 && S_ISREG(about.st_mode)) {
            /* One that may not be executed is kept, so that the error says so. */
            util_copy(path, PATH_MAX, candidate);
            if (access(path, X_OK) == 0)
                return;
        }
        at += length;
        if (!*at)
            return;
    }
}

static void take_place(const ChildPlan *plan, pid_t parent)
{
    const bool is_users = plan->kind == CHILD_USERS;
    sigset_t none;
    if (!is_users)
        setpgid(0, plan->group);
    if (plan->kind == CHILD_HELPER && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() != parent)
        _exit(1);
    for (int number = 1; number < NSIG; number++)
        signal(number, is_users && child_ignores(number) ? SIG_IGN : SIG_DFL);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, is_users ? &first_blocked : &none, NULL);
}

/* All are copied first, since one stream may be wanted where another is. */
static void take_streams(ChildStreams streams, int pipe_end)
{
    const int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    int fds[] = {streams.input, streams.output, streams.errors};
    for (size_t i = 0; i < COUNT_OF(fds); i++) {
        const int fd = fds[i] == CHILD_NULL ? null : fds[i] == CHILD_PIPE ? pipe_end : fds[i];
        fds[i] = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    }
    for (size_t i = 0; i < COUNT_OF(fds); i++) {
        dup2(fds[i], (int)i);
        close(fds[i]);
    }
    close(null);
}

int child_execute(const char *const *words)
{
    char path[PATH_MAX];
    find_program(words[0], path);
    execv(path, (char *const *)words);
    return errno;
}

static _Noreturn void become(const ChildPlan *plan, int failure_fd)
{
    for (size_t i = 0; i < plan->variable_count; i++)
        if (plan->variables[i].length > 0)
            putenv(plan->variables[i].data);
    if (plan->function) {
        close(failure_fd);
        plan->function(plan->context);
        _exit(0);
    }
    const int error = child_execute(plan->words);
    _exit(write(failure_fd, &error, sizeof error) > 0 ? 127 : 1);
}

int child_start(Child *child, const ChildPlan *plan)
{
    const pid_t parent = getpid();
    const bool has_pipe = plan->function || plan->streams.output == CHILD_PIPE;
    int output[2] = {-1, -1};
    int failure[2] = {-1, -1};
    const pid_t pid = (!has_pipe || pipe2(output, O_CLOEXEC) == 0) && pipe2(failure, O_CLOEXEC) == 0
                          ? fork()
                          : -1;
    if (pid == 0) {
        close(output[0]);
        close(failure[0]);
        take_place(plan, parent);
        take_streams(plan->streams, output[1]);
        become(plan, failure[1]);
    }
    int error = pid < 0 ? errno : 0;
    close(output[1]);
    close(failure[1]);
    /* Once that pipe is closed, the child is in its group and runs what it should. */
    if (pid > 0 && TEMP_FAILURE_RETRY(read(failure[0], &error, sizeof error)) > 0)
        TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
    close(failure[0]);
    if (error)
        close(output[0]);
    *child = error ? (Child){0} : (Child){.pid = pid, .fd = output[0]};
    return error;
}

ChildWait child_wait(Child *child, const Waiter *waiter, double deadline)
{
    enum { MOMENT_MS = 20, FIRST_PAUSE_US = 50, LONGEST_PAUSE_US = 2000 };
    for (useconds_t pause = FIRST_PAUSE_US;; pause += pause < LONGEST_PAUSE_US ? pause / 2 : 0) {
        child->has_ended =
            child->has_ended || !child->pid || waitpid(child->pid, &child->status, WNOHANG) != 0;
        if (child->has_ended)
            return CHILD_ENDED;
        if (util_now() >= deadline)
            return CHILD_LATE;
        if (!waiter)
            usleep(pause);
        else if (!waiter->wait(child->fd, MOMENT_MS, waiter->doing))
            return CHILD_CANCELLED;
    }
}

int child_stop(Child *child)
{
    /* A process that is stuck in the driver cannot die. */
    enum { PATIENCE_SECONDS = 2 };
    if (!child->pid)
        return 0;
    if (!child->has_ended && kill(-child->pid, SIGKILL) != 0)
        kill(child->pid, SIGKILL);
    child_wait(child, NULL, util_now() + PATIENCE_SECONDS);
    const int status = child->has_ended ? child->status : SIGKILL;
    close(child->fd);
    *child = (Child){0};
    return status;
}
