/*
 * Runs cuobjdump and c++filt. A binary is handed over as an open file, so its name can never pass
 * for an option.
 */
#include "cuwhy/toolchain/binary_tools.h"

#include "cuwhy/process/child.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static bool start(Child *tool, const char *const *words, int input)
{
    return child_start(tool, &(ChildPlan){words, .streams = {input, CHILD_PIPE, CHILD_NULL}}) == 0;
}

int cuobjdump_start(int binary, pid_t *pid)
{
    const char *words[] = {"cuobjdump", "-res-usage", "-elf", "/proc/self/fd/0", NULL};
    Child tool;
    if (!start(&tool, words, binary)) {
        words[0] = "/usr/local/cuda/bin/cuobjdump";
        start(&tool, words, binary);
    }
    *pid = tool.pid;
    return tool.pid ? tool.fd : -1;
}

bool cuobjdump_finish(int output, pid_t pid, bool abandon)
{
    Child tool = {.pid = pid, .fd = output};
    child_wait(&tool, NULL, abandon ? 0 : INFINITY);
    return child_stop(&tool) == 0;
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
    Child tool;
    const bool any = lseek(input, 0, SEEK_CUR) > 0 && lseek(input, 0, SEEK_SET) == 0;
    const bool runs = any && start(&tool, (const char *[]){"c++filt", NULL}, input);
    close(input);
    if (!runs)
        return;
    FILE *titles = fdopen(dup(tool.fd), "r");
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
    child_stop(&tool);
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
