/* The source files under some paths, and the headers that they include. */
#ifndef CUWHY_FILES_PROJECT_H
#define CUWHY_FILES_PROJECT_H

#include "cuwhy/base/problem.h"
#include "cuwhy/base/text.h"
#include "cuwhy/read/header_index.h"

enum { PROJECT_FILE_LIMIT = 64 << 20 };

typedef struct {
    char *path, *real_path;
    Text text; /* empty until it is loaded */
    bool is_listed, is_included;
    HeaderIndex *index;   /* once it is included */
    StringList includes;  /* likewise */
    const void *includer; /* the last file that it was gathered for */
} ProjectFile;

/* A zeroed project is empty. */
typedef struct {
    ProjectFile **listed; /* what the paths hold, each once, in order */
    size_t count;
    void *by_real_path;         /* a tree for tsearch(), which owns every file */
    ProjectFile **by_name;      /* the listed ones, sorted by the last part of their paths */
    const ProjectFile *current; /* whose includes are looked for */
    HeaderNames names;
} Project;

/* Lists a file, or each source file in a folder. Hidden folders and links to folders are passed
 * over. */
bool project_add(Project *project, const char *path, Problem *problem);
/* Reads its text, and for a notebook its code. */
bool project_load(ProjectFile *file, Problem *problem);
/* Makes this the current file, which is loaded, and works out what it needs of its headers. */
void project_choose(Project *project, const ProjectFile *file);
/* As Source.find_header, with a Project for `context`. */
bool project_find_header(void *context, const char *from, const char *name, Header *header);
void project_free(Project *project);

/* Each of these is interned. */
/* A file of this name in the folder of `path`, or in the nearest above it that has one; or NULL. */
const char *project_find_above(const char *path, const char *name);
/* From the current folder if it lies within that, and otherwise from the root. */
const char *project_relative_path(const char *path);

#endif
