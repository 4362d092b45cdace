/*
 * Tells which files a tool looks for. A seccomp filter stops the tool and all its descendants at
 * each system call that takes a path, and ptrace() reads the path.
 *
 * A compiler's own list of dependencies would not do for a cache. It names neither the places where
 * a header was looked for in vain, nor libraries, nor the programs that a wrapper runs.
 */
#include "cuwhy/process/observe.h"

#include "cuwhy/process/child.h"

#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

/* Where a call's first three arguments are among the registers. On a processor that is not named
 * here, every call counts as foreign. */
#ifdef __x86_64__
enum { OWN_ARCH = (int)AUDIT_ARCH_X86_64, FIRST_ARGUMENT = 14, ARGUMENT_STEP = -1 };
#else
enum { OWN_ARCH = (int)AUDIT_ARCH_AARCH64, FIRST_ARGUMENT = 0, ARGUMENT_STEP = 1 };
#endif

/* The C library's headers may be older than the kernel. These are the same on all processors. */
enum { CALL_OPENAT2 = 437, CALL_FACCESSAT2 = 439 };

typedef enum { LOOKS, OPENS, EXECUTES, CONNECTS, CHANGES_ROOT, TRACES } Action;

typedef struct {
    unsigned number;
    Action action;
    bool has_folder; /* a descriptor comes before the path */
} SystemCall;

static const SystemCall calls[] = {
    {SYS_openat, OPENS, true},         {SYS_newfstatat, LOOKS, true},
    {SYS_statx, LOOKS, true},          {SYS_readlinkat, LOOKS, true},
    {SYS_faccessat, LOOKS, true},      {CALL_FACCESSAT2, LOOKS, true},
    {CALL_OPENAT2, LOOKS, true},       {SYS_chdir, LOOKS, false},
    {SYS_execve, EXECUTES, false},     {SYS_execveat, EXECUTES, true},
    {SYS_connect, CONNECTS, false},    {SYS_mount, CHANGES_ROOT, false},
    {SYS_chroot, CHANGES_ROOT, false}, {SYS_setns, CHANGES_ROOT, false},
    {SYS_ptrace, TRACES, false},
#ifdef __x86_64__
    {SYS_open, OPENS, false},          {SYS_stat, LOOKS, false},
    {SYS_lstat, LOOKS, false},         {SYS_access, LOOKS, false},
    {SYS_readlink, LOOKS, false},
#endif
};

enum { FOREIGN_CALL = COUNT_OF(calls) };

typedef struct {
    const Observer *observer;
    char working_folder[PATH_MAX];
    Observed observed;
    bool has_begun;
} Observing;

/* Each stop carries the call's place in the table. */
static bool install_filter(void)
{
    enum { FIRST_CHECKS = 9 };
    struct sock_filter code[FIRST_CHECKS + 2 * COUNT_OF(calls) + 1] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (unsigned)OWN_ARCH, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRACE | FOREIGN_CALL),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        /* This is how the C library does fstat(), and each stop costs time. */
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_newfstatat, 0, 4),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[3])),
        BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, AT_EMPTY_PATH, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))};
    struct sock_filter *next = code + FIRST_CHECKS;
    for (unsigned i = 0; i < COUNT_OF(calls); i++) {
        *next++ = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, calls[i].number, 0, 1);
        *next++ = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRACE | i);
    }
    *next = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    return prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0 &&
           prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER,
                 &(struct sock_fprog){COUNT_OF(code), code}) == 0;
}

/* The C library's ptrace() wants its numbers as pointers. */
static long trace(int request, pid_t pid, unsigned long address, unsigned long data)
{
    return syscall(SYS_ptrace, (long)request, (long)pid, address, data);
}

static void become_observed(void *context)
{
    const Observing *observing = context;
    if (trace(PTRACE_TRACEME, 0, 0, 0) == 0 && raise(SIGSTOP) == 0 && install_filter())
        child_execute(observing->observer->words);
    _exit(1);
}

static void lower(Observing *observing, Observed observed)
{
    observing->observed = observed > observing->observed ? observed : observing->observed;
}

/* A read may not go past the page in which the string ends, and most strings are short. */
static bool read_string(pid_t pid, unsigned long address, char text[PATH_MAX])
{
    enum { PIECE = 256 };
    for (size_t length = 0; length + PIECE <= PATH_MAX;) {
        const size_t size = PIECE - (address + length) % PIECE;
        const unsigned long remote[] = {address + length, size}; /* as a struct iovec */
        if (syscall(SYS_process_vm_readv, (long)pid, &(struct iovec){text + length, size}, 1L,
                    remote, 1L, 0L) <= 0)
            return false;
        if (memchr(text + length, '\0', size))
            return true;
        length += size;
    }
    return false;
}

/* Makes a relative path start in the observer's working folder, or else at the root. */
static bool anchor(const Observing *observing, pid_t pid, int folder_fd, char path[PATH_MAX])
{
    char link[64];
    char folder[PATH_MAX];
    if (folder_fd == AT_FDCWD)
        util_format(link, sizeof link, "/proc/%d/cwd", (int)pid);
    else
        util_format(link, sizeof link, "/proc/%d/fd/%d", (int)pid, folder_fd);
    const ssize_t length = readlink(link, folder, sizeof folder);
    if (length <= 0 || (size_t)length + strlen(path) + 2 > sizeof folder)
        return false;
    folder[length] = '\0';
    if (strcmp(folder, observing->working_folder) != 0) {
        util_format(folder + length, sizeof folder - (size_t)length, "/%s", path);
        util_copy(path, PATH_MAX, folder);
    }
    return true;
}

static void on_path(Observing *observing, pid_t pid, const SystemCall *call,
                    const unsigned long *arguments)
{
    const unsigned long flags = call->action == OPENS ? arguments[call->has_folder + 1] : 0;
    const int folder_fd = call->has_folder ? (int)arguments[0] : AT_FDCWD;
    char path[PATH_MAX];
    struct stat about;
    if ((flags & O_ACCMODE) == O_WRONLY || !arguments[call->has_folder])
        return;
    if (!read_string(pid, arguments[call->has_folder], path) ||
        (*path && *path != '/' && !anchor(observing, pid, folder_fd, path))) {
        lower(observing, OBSERVED_PART);
        return;
    }
    /* An observed program gains no rights. */
    if (call->action == EXECUTES && stat(path, &about) == 0 && about.st_mode & (S_ISUID | S_ISGID))
        lower(observing, OBSERVED_HINDERED);
    if (*path)
        observing->observer->on_path(observing->observer->context, path, flags & O_DIRECTORY);
}

/* Even a shell asks a server for the user's name. */
static bool is_name_service(pid_t pid, unsigned long address)
{
    char path[PATH_MAX];
    return read_string(pid, address + offsetof(struct sockaddr_un, sun_path), path) &&
           (strstr(path, "/nscd/") || strstr(path, "/sss/"));
}

static void on_call(Observing *observing, pid_t pid)
{
    unsigned long index = FOREIGN_CALL;
    unsigned long registers[64];
    struct iovec room = {registers, sizeof registers};
    if (ptrace(PTRACE_GETEVENTMSG, pid, NULL, &index) != 0 || index >= FOREIGN_CALL ||
        trace(PTRACE_GETREGSET, pid, NT_PRSTATUS, (unsigned long)&room) != 0) {
        lower(observing, OBSERVED_PART);
        return;
    }
    const unsigned long arguments[] = {registers[FIRST_ARGUMENT],
                                       registers[FIRST_ARGUMENT + ARGUMENT_STEP],
                                       registers[FIRST_ARGUMENT + 2 * ARGUMENT_STEP]};
    const Action action = calls[index].action;
    if (action == TRACES)
        lower(observing, OBSERVED_HINDERED);
    else if (action == CHANGES_ROOT || (action == CONNECTS && !is_name_service(pid, arguments[1])))
        lower(observing, OBSERVED_PART);
    else if (action != CONNECTS)
        on_path(observing, pid, &calls[index], arguments);
}

static void on_stop(Observing *observing, pid_t pid, int status)
{
    enum {
        OPTIONS = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                  PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL
    };
    const int event = status >> 16;
    /* Every process starts with this signal, which is not meant for it. */
    const bool is_start = !event && WSTOPSIG(status) == SIGSTOP;
    if (is_start && !observing->has_begun)
        trace(PTRACE_SETOPTIONS, pid, 0, OPTIONS);
    observing->has_begun |= event == PTRACE_EVENT_EXEC;
    if (event == PTRACE_EVENT_SECCOMP)
        on_call(observing, pid);
    trace(PTRACE_CONT, pid, 0, event || is_start ? 0 : (unsigned long)WSTOPSIG(status));
}

Observed observe_run(const Observer *observer, bool *succeeded)
{
    Observing observing = {observer, .observed = OBSERVED_ALL};
    const ChildPlan plan = {.function = become_observed,
                            .context = &observing,
                            .streams = {CHILD_NULL, observer->output, observer->output},
                            .group = getpgrp()};
    Child tool;
    *succeeded = false;
    if (!getcwd(observing.working_folder, PATH_MAX) || child_start(&tool, &plan) != 0)
        return OBSERVED_HINDERED;
    /* child_wait() would not do: each of the tool's descendants stops and ends here too. */
    for (pid_t pid; !tool.has_ended && (pid = waitpid(-1, &tool.status, __WALL)) > 0;) {
        if (WIFSTOPPED(tool.status))
            on_stop(&observing, pid, tool.status);
        else if (WIFSIGNALED(tool.status) && WTERMSIG(tool.status) != SIGPIPE)
            lower(&observing, OBSERVED_PART);
        tool.has_ended = pid == tool.pid && !WIFSTOPPED(tool.status);
    }
    *succeeded = child_stop(&tool) == 0;
    return observing.has_begun ? observing.observed : OBSERVED_HINDERED;
}
