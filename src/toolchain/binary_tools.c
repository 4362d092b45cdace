/*
 * Runs cuobjdump and c++filt. A binary is handed over as an open file, so its name can never pass
 * for an option.
 */
#include "cuwhy/toolchain/binary_tools.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static int start(const char *const *arguments, int input, pid_t *pid)
{
    int ends[2];
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t signals;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawnattr_init(&attributes);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGPIPE);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    const bool started = posix_spawnp(pid, arguments[0], &actions, &attributes,
                                      (char *const *)arguments, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    close(ends[1]);
    if (!started)
        close(ends[0]);
    return started ? ends[0] : -1;
}

int cuobjdump_start(int binary, pid_t *pid)
{
    const char *arguments[] = {"cuobjdump", "-res-usage", "-elf", "/proc/self/fd/0", NULL};
    const int output = start(arguments, binary, pid);
    arguments[0] = "/usr/local/cuda/bin/cuobjdump";
    return output >= 0 ? output : start(arguments, binary, pid);
}

bool cuobjdump_finish(int output, pid_t pid, bool abandon)
{
    int status = 1;
    close(output);
    if (abandon)
        kill(pid, SIGKILL);
    waitpid(pid, &status, 0);
    return status == 0;
}

static bool is_mangled(const char *name)
{
    return name && strncmp(name, "_Z", 2) == 0 && !strpbrk(name, " \n");
}

void demangle_names(char **const *names, size_t count)
{
    const int input = memfd_create("names", MFD_CLOEXEC);
    for (size_t i = 0; i < count; i++)
        if (is_mangled(*names[i]))
            dprintf(input, "%s\n", *names[i]);
    pid_t pid;
    const bool any = lseek(input, 0, SEEK_CUR) > 0 && lseek(input, 0, SEEK_SET) == 0;
    const int output = any ? start((const char *[]){"c++filt", NULL}, input, &pid) : -1;
    close(input);
    if (output < 0)
        return;
    FILE *titles = fdopen(dup(output), "r");
    for (size_t i = 0; titles && i < count; i++) {
        char *title = NULL;
        size_t size = 0;
        if (is_mangled(*names[i]) && getline(&title, &size, titles) > 1) {
            title[strcspn(title, "\n")] = '\0';
            free(*names[i]);
            *names[i] = title;
        } else {
            free(title);
        }
    }
    if (titles)
        fclose(titles);
    cuobjdump_finish(output, pid, true);
}

void demangle_kernels(KernelList *list)
{
    char **signatures = util_resize(NULL, list->count * sizeof *signatures);
    char ***places = util_resize(NULL, list->count * sizeof *places);
    for (size_t i = 0; i < list->count; i++) {
        signatures[i] = util_duplicate(list->items[i].symbol, SIZE_MAX);
        places[i] = &signatures[i];
    }
    demangle_names(places, list->count);
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(signatures[i], list->items[i].symbol) == 0)
            free(signatures[i]);
        else
            kernel_set_signature(&list->items[i], signatures[i]);
    }
    free((void *)places);
    free((void *)signatures);
}
