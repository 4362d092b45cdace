/* Compiles the files of a program with -G, one at a time, for the second look. */
#ifndef CUWHY_TOOLCHAIN_DEBUG_BUILD_H
#define CUWHY_TOOLCHAIN_DEBUG_BUILD_H

#include "cuwhy/toolchain/build.h"

/* Whether the program, which has been built, has a kernel that would get that look. */
bool debug_build_is_wanted(const Build *build);
/* The child is not started for a file that has no device code. */
Child debug_build_start(const Build *build, Arch arch, const char *path);
/* Adds the PTX to the build's byproducts. */
void debug_build_finish(Build *build, Child child);

#endif
