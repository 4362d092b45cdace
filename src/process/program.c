/*
 * Starts a user's program, and passes signals on to it. It stays in cuwhy's process group, so what
 * the terminal sends reaches it directly.
 */
#include "cuwhy/process/program.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static sigset_t first_mask, not_ignored;

void program_note_signals(void)
{
    struct sigaction action;
    sigprocmask(SIG_SETMASK, NULL, &first_mask);
    sigemptyset(&not_ignored);
    for (int number = 1; number < NSIG; number++)
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&not_ignored, number);
}

char **program_environment(const Text *variables, size_t count)
{
    char **list = NULL;
    size_t length = 0;
    for (char **old = environ; *old; old++) {
        bool kept = true;
        for (size_t i = 0; i < count; i++)
            kept &= strncmp(*old, text_string(&variables[i]), strcspn(*old, "=") + 1) != 0;
        if (kept)
            APPEND(list, length, *old);
    }
    for (size_t i = 0; i < count; i++)
        if (variables[i].length > 0)
            APPEND(list, length, variables[i].data);
    APPEND(list, length, NULL);
    return list;
}

void program_start_attributes(posix_spawnattr_t *attributes, pid_t group)
{
    posix_spawnattr_init(attributes);
    posix_spawnattr_setsigmask(attributes, &first_mask);
    posix_spawnattr_setsigdefault(attributes, &not_ignored);
    posix_spawnattr_setpgroup(attributes, group);
    posix_spawnattr_setflags(attributes, (short)(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                                 (group ? POSIX_SPAWN_SETPGROUP : 0)));
}

int program_start(Program *program, char *const *words, const Text *variables, size_t count,
                  unsigned streams)
{
    static const int relayed[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGUSR1,
                                  SIGUSR2, SIGALRM, SIGTSTP, SIGCONT};
    *program = (Program){0};
    sigemptyset(&program->relayed);
    sigaddset(&program->relayed, SIGCHLD);
    for (size_t i = 0; i < COUNT_OF(relayed); i++)
        if (sigismember(&not_ignored, relayed[i]))
            sigaddset(&program->relayed, relayed[i]);
    sigprocmask(SIG_BLOCK, &program->relayed, &program->mask_before);

    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    char **environment = program_environment(variables, count);
    posix_spawn_file_actions_init(&actions);
    if (streams & PROGRAM_OUTPUT_AS_ERRORS)
        posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    if (streams & PROGRAM_WITHOUT_INPUT)
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    program_start_attributes(&attributes, 0);
    const int error =
        posix_spawnp(&program->pid, words[0], &actions, &attributes, words, environment);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    free((void *)environment);
    return error;
}

static bool take_signal(Program *program, long nanoseconds, siginfo_t *signal)
{
    if (sigtimedwait(&program->relayed, signal, &(struct timespec){0, nanoseconds}) < 0)
        return false;
    program->interrupted |= signal->si_signo == SIGINT;
    program->told_to_end |= signal->si_signo == SIGTERM || signal->si_signo == SIGHUP;
    return true;
}

/* A hang-up goes only to the leader of the session. */
static bool was_for_cuwhy_alone(const siginfo_t *signal, pid_t child)
{
    return signal->si_code <= SI_USER ? signal->si_pid != child
                                      : signal->si_signo == SIGHUP && getsid(0) == getpid();
}

bool program_runs(Program *program)
{
    enum { MOMENT_NS = 20000000, SIGNAL_BASE = 128 };
    siginfo_t signal;
    int status = 0;
    if (take_signal(program, MOMENT_NS, &signal) && signal.si_signo != SIGCHLD &&
        was_for_cuwhy_alone(&signal, program->pid))
        kill(program->pid, signal.si_signo);
    if (waitpid(program->pid, &status, WNOHANG | WUNTRACED) == 0)
        return true;
    /* Ctrl-Z stops cuwhy only once it has stopped the program, which may not let it. */
    if (WIFSTOPPED(status) && WSTOPSIG(status) == SIGTSTP)
        raise(SIGSTOP);
    program->status = WIFSIGNALED(status) ? SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status);
    program->was_killed = WIFSIGNALED(status);
    return WIFSTOPPED(status);
}

void program_release(Program *program)
{
    siginfo_t signal;
    while (take_signal(program, 0, &signal))
        continue;
    sigprocmask(SIG_SETMASK, &program->mask_before, NULL);
}
