/* The source files under some paths, and the headers that they include. */
#ifndef CUWHY_FILES_PROJECT_H
#define CUWHY_FILES_PROJECT_H

#include "cuwhy/base/problem.h"
#include "cuwhy/base/text.h"
#include "cuwhy/read/code/source.h"

enum { PROJECT_FILE_LIMIT = 64 << 20 };

typedef struct {
    char *path, *real_path;
    Text text; /* empty until it is loaded */
    bool is_listed, is_included;
} ProjectFile;

/* A zeroed project is empty. */
typedef struct {
    ProjectFile **listed; /* what the paths hold, each once, in order */
    size_t count;
    void *by_real_path;         /* a tree for tsearch(), which owns every file */
    ProjectFile **by_name;      /* the listed ones, sorted by the last part of their paths */
    const ProjectFile *current; /* whose includes are looked for */
} Project;

/* Lists a file, or each source file in a folder. Hidden folders and links to folders are passed
 * over. */
bool project_add(Project *project, const char *path, Problem *problem);
/* Reads its text, and for a notebook its code. */
bool project_load(ProjectFile *file, Problem *problem);
/* As Source.find_header, with a Project for `context`. */
bool project_find_header(void *context, const char *from, const char *name, Header *header);
void project_free(Project *project);

#endif
