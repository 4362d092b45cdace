/* Finds the programs and libraries that were built or installed with cuwhy. */
#ifndef CUWHY_PROCESS_HELPER_PATH_H
#define CUWHY_PROCESS_HELPER_PATH_H

#include <limits.h>
#include <stdbool.h>

/*
 * Where the environment's `variable` says; else beside this program, or in ../libexec/cuwhy.
 * Only a file that allows `use`, a mode of access(), counts.
 */
bool helper_path_find(const char *name, const char *variable, int use, char path[PATH_MAX]);

#endif
