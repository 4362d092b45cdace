/* The other two products of the build: the worker and the trace library. */
#ifndef CUWHY_DEVICE_COMPANIONS_H
#define CUWHY_DEVICE_COMPANIONS_H

#include <limits.h>
#include <stdbool.h>

/* Where the environment's `variable` says; else beside this program, or in ../libexec/cuwhy. */
bool companions_find(const char *name, const char *variable, char path[PATH_MAX]);

#endif
