/* A private temporary folder, and the build tools that work in it. */
#ifndef CUWHY_PROCESS_WORKSPACE_H
#define CUWHY_PROCESS_WORKSPACE_H

#include "cuwhy/base/problem.h"
#include "cuwhy/base/string_list.h"
#include "cuwhy/base/text.h"
#include "cuwhy/process/child.h"

#include <limits.h>

/* A zeroed one is closed. */
typedef struct {
    char *folder;
    Waiter waiter;
    bool cancelled;  /* by the user; then no further tool is started */
    double deadline; /* on the clock of util_now(), or 0; passing it cancels too */
    Child cleaner;
    int cleaner_fd; /* closing it tells the cleaner to start */
} Workspace;

/* The folder is removed and its tools are stopped when it is closed, or however cuwhy ends. */
bool workspace_open(Workspace *workspace, Waiter waiter, Problem *problem);
void workspace_close(Workspace *workspace);

/* A Waiter's function that shows nothing and never gives up. */
bool workspace_wait_quietly(int fd, int milliseconds, const char *doing);

/* The path of a file in it. */
typedef struct {
    char s[PATH_MAX];
} WorkspacePath;
WorkspacePath workspace_path(const Workspace *workspace, const char *name);
bool workspace_write(const Workspace *workspace, const char *name, const char *text,
                     Problem *problem);

/* Runs a tool in the C locale, and replaces `output` by what it prints. Returns whether it
 * succeeded. */
bool workspace_run(Workspace *workspace, const StringList *words, Text *output);

/*
 * The same through the cache of compilations. `result` names the one file that the tool makes in
 * the workspace, or is NULL. Each file there that it reads has to be one of the words.
 */
bool workspace_compile(Workspace *workspace, const StringList *words, const char *result,
                       Text *output);

/* Its two halves, between which other tools may run. */
Child workspace_start_compiling(const Workspace *workspace, const StringList *words,
                                const char *result);
bool workspace_finish(Workspace *workspace, Child tool, Text *output);

/* Whether no shell would give any character of this text a meaning. `also` is allowed too. */
bool workspace_is_plain(const char *text, const char *also);

#endif
