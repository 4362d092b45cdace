/* The two outside programs that reading uses. Neither goes through a shell. */
#ifndef CUWHY_SESSION_TOOLS_H
#define CUWHY_SESSION_TOOLS_H

#include "cuwhy/paste/kernels.h"

#include <sys/types.h>

/*
 * Starts cuobjdump on a binary. Returns the descriptor of its output, or -1 if it is not installed.
 */
int tools_start_cuobjdump(int binary, pid_t *pid);

/* Closes that descriptor, ends the program, and returns whether it had succeeded. */
bool tools_finish(int output, pid_t pid, bool abandon);

/*
 * Replaces each allocated name by its readable form, where c++filt is installed. One may be NULL.
 */
void tools_demangle(char **const *names, size_t count);

/* Gives the kernels their titles so. */
void tools_entitle(KernelList *list);

#endif
