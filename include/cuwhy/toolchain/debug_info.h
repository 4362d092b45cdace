/* Completes the evidence of a simulation with lines, names and source files. */
#ifndef CUWHY_TOOLCHAIN_DEBUG_INFO_H
#define CUWHY_TOOLCHAIN_DEBUG_INFO_H

#include "cuwhy/diagnosis/evidence.h"
#include "cuwhy/process/workspace.h"

/* `files` are the program's, as the user named them. */
void debug_info_gather(Evidence *evidence, Workspace *workspace, const StringList *files);

/* The part of that which needs no program. It also gives the `others` their plain names. */
void debug_info_complete(Evidence *evidence, const StringList *files, BufferFacts *const *others,
                         size_t count);
void debug_info_load_file(Evidence *evidence, SourcePlace place, const StringList *files);

#endif
