/*
 * Lists a binary's kernels with cuobjdump, and demangles their names with c++filt. Neither goes
 * through a shell.
 */
#ifndef CUWHY_TOOLCHAIN_BINARY_TOOLS_H
#define CUWHY_TOOLCHAIN_BINARY_TOOLS_H

#include "cuwhy/model/kernel_list.h"

#include <sys/types.h>

/*
 * Starts cuobjdump on a binary. Returns the descriptor of its output, or -1 if it is not installed.
 */
int cuobjdump_start(int binary, pid_t *pid);

/* Closes that descriptor, ends the program, and returns whether it had succeeded. */
bool cuobjdump_finish(int output, pid_t pid, bool abandon);

/*
 * Replaces each allocated name by its readable form, where c++filt is installed. One may be NULL.
 */
void demangle_names(char **const *names, size_t count);

/* Gives the kernels their signatures in that way. */
void demangle_kernels(KernelList *list);

#endif
