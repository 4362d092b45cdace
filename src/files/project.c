/*
 * Lists and loads the files of an audit. A quoted include is looked for beside the file that has
 * it, and then among the listed files, where the one that shares most of its path is taken.
 */
#include "cuwhy/files/project.h"

#include <errno.h>
#include <fts.h>
#include <limits.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cuwhy/base/intern.h"
#include "cuwhy/base/util.h"
#include "cuwhy/files/files.h"
#include "cuwhy/read/clean.h"
#include "cuwhy/read/language.h"
#include "cuwhy/read/notebook.h"

static int compare_real_paths(const void *a, const void *b)
{
    return strcmp(((const ProjectFile *)a)->real_path, ((const ProjectFile *)b)->real_path);
}

/* NULL if there is no such file. */
static ProjectFile *file_at(Project *project, const char *path)
{
    const ProjectFile key = {.real_path = realpath(path, NULL)};
    if (!key.real_path)
        return NULL;
    ProjectFile *const *known = tfind(&key, &project->by_real_path, compare_real_paths);
    if (known) {
        free(key.real_path);
        return *known;
    }
    ProjectFile *file = util_zeroed(1, sizeof *file);
    *file = (ProjectFile){util_duplicate(path, SIZE_MAX), .real_path = key.real_path};
    tsearch(file, &project->by_real_path, compare_real_paths);
    return file;
}

static int compare_entries(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

bool project_add(Project *project, const char *path, Problem *problem)
{
    Text expanded = {0};
    bool ok = true;
    files_expand(&expanded, path);
    FTS *walk = fts_open((char *const[]){expanded.data, NULL},
                         FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, compare_entries);
    if (!walk)
        ok = problem_set(problem, NOWHERE, "cannot read %s: %s", path, strerror(errno));
    for (FTSENT *entry; walk && (entry = fts_read(walk)) != NULL;) {
        const bool is_named = entry->fts_level == 0;
        const char *shown =
            entry->fts_path + (util_starts(entry->fts_path, "./") && entry->fts_path[2] ? 2 : 0);
        struct stat status;
        if (entry->fts_info == FTS_D && !is_named && entry->fts_name[0] == '.')
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_NS ||
                 entry->fts_info == FTS_ERR || (is_named && entry->fts_info == FTS_SLNONE))
            ok = problem_set(problem, NOWHERE, "cannot read %s: %s", shown,
                             strerror(entry->fts_errno ? entry->fts_errno : ENOENT));
        else if (is_named && entry->fts_info == FTS_DEFAULT)
            ok = problem_set(problem, NOWHERE, "%s is neither a file nor a folder", shown);
        if (!(is_named || language_is_source_name(entry->fts_name)) ||
            stat(entry->fts_path, &status) != 0 || !S_ISREG(status.st_mode))
            continue;
        ProjectFile *file = file_at(project, shown);
        if (file && !file->is_listed) {
            file->is_listed = true;
            APPEND_POINTER(project->listed, project->count, file);
        }
    }
    if (walk)
        fts_close(walk);
    text_free(&expanded);
    return ok;
}

static bool take_notebook(ProjectFile *file, Problem *problem)
{
    json_error_t error;
    json_t *json = json_loads(file->text.data, 0, &error);
    Text code = {0};
    Text outputs = {0};
    const bool ok = notebook_read(json, &code, &outputs) ||
                    problem_set(problem, NOWHERE, "%s is no notebook: %s", file->path,
                                json ? "it has no cells" : error.text);
    text_cut(&file->text, 0);
    clean_source(&file->text, text_string(&code), code.length);
    text_free(&code);
    text_free(&outputs);
    json_decref(json);
    return ok;
}

bool project_load(ProjectFile *file, Problem *problem)
{
    Text raw = {0};
    if (file->text.data)
        return true;
    bool ok = files_read(file->real_path, PROJECT_FILE_LIMIT, &raw, problem);
    if (ok && raw.length > 0 && memchr(raw.data, '\0', (size_t)number_min(raw.length, 256)))
        ok = problem_set(problem, NOWHERE, "%s is binary or UTF-16; save it as UTF-8", file->path);
    if (ok)
        clean_source(&file->text, text_string(&raw), raw.length);
    text_free(&raw);
    const char *dot = strrchr(file->path, '.');
    return ok && (!dot || strcasecmp(dot, ".ipynb") != 0 || take_notebook(file, problem));
}

static const char *last_part(const char *path)
{
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(last_part((*(ProjectFile *const *)a)->path),
                  last_part((*(ProjectFile *const *)b)->path));
}

/* The folders that two paths share. */
static size_t shared_folders(const char *a, const char *b)
{
    size_t count = 0;
    for (; *a && *a == *b; a++, b++)
        count += *a == '/';
    return count;
}

static ProjectFile *find_listed(Project *project, const char *name)
{
    ProjectFile *best = NULL;
    size_t most = 0;
    size_t low = 0;
    if (!project->by_name) {
        project->by_name = memcpy(util_resize(NULL, project->count * sizeof(void *)),
                                  (void *)project->listed, project->count * sizeof(void *));
        qsort((void *)project->by_name, project->count, sizeof(void *), compare_names);
    }
    for (size_t high = project->count; low < high;) {
        const size_t middle = (low + high) / 2;
        const bool is_before =
            strcmp(last_part(project->by_name[middle]->path), last_part(name)) < 0;
        *(is_before ? &low : &high) = middle + is_before;
    }
    for (; low < project->count &&
           strcmp(last_part(project->by_name[low]->path), last_part(name)) == 0;
         low++) {
        const char *path = project->by_name[low]->real_path;
        const size_t shared = shared_folders(path, project->current->real_path);
        const size_t start = strlen(path) > strlen(name) ? strlen(path) - strlen(name) : 0;
        if (start == 0 || path[start - 1] != '/' || strcmp(path + start, name) != 0 ||
            shared < most)
            continue;
        best = shared > most ? project->by_name[low] : NULL;
        most = shared;
    }
    return best;
}

static ProjectFile *find_included(Project *project, const char *from, const char *name)
{
    Problem problem;
    Text beside = {0};
    struct stat status;
    text_format(&beside, "%.*s%s", name[0] == '/' ? 0 : (int)(last_part(from) - from), from, name);
    ProjectFile *file = stat(beside.data, &status) == 0 && S_ISREG(status.st_mode)
                            ? file_at(project, beside.data)
                            : find_listed(project, name);
    text_free(&beside);
    if (!file || !project_load(file, &problem))
        return NULL;
    file->is_included = true;
    return file;
}

bool project_find_header(void *context, const char *from, const char *name, Header *header)
{
    Project *project = context;
    const ProjectFile *file = find_included(project, from ? from : project->current->path, name);
    if (file) {
        *header = (Header){.path = file->path, .text = file->text.data};
        header_index_apply(&project->names, file->index, header);
    }
    return file != NULL;
}

void project_choose(Project *project, const ProjectFile *file)
{
    const ProjectFile **found = NULL;
    HeaderIndex **indexes = NULL;
    size_t count = 0;
    StringList own = {0};
    project->current = file;
    header_list_includes(file->text.data, &own);
    for (size_t i = 0; i <= count; i++) {
        const StringList *includes = i ? &found[i - 1]->includes : &own;
        for (size_t k = 0; k < includes->count; k++) {
            ProjectFile *header =
                find_included(project, (i ? found[i - 1] : file)->path, includes->items[k]);
            size_t index_count = count;
            if (!header || header == file || header->includer == file)
                continue;
            if (!header->index) {
                header->index = header_index_new(&project->names, header->text.data);
                header_list_includes(header->text.data, &header->includes);
            }
            header->includer = file;
            APPEND_POINTER(found, count, header);
            APPEND_POINTER(indexes, index_count, header->index);
        }
    }
    header_index_select(&project->names, file->text.data, indexes, count);
    string_list_free(&own);
    free((void *)found);
    free((void *)indexes);
}

const char *project_find_above(const char *path, const char *name)
{
    char folder[PATH_MAX];
    if (!realpath(path, folder))
        return NULL;
    for (char *end = folder + strlen(folder); end; end = strrchr(folder, '/')) {
        *end = '\0';
        const char *found = intern_format("%s/%s", folder, name);
        if (access(found, F_OK) == 0)
            return found;
    }
    return NULL;
}

const char *project_relative_path(const char *path)
{
    char real[PATH_MAX];
    char here[PATH_MAX];
    if (!realpath(path, real) || !realpath(".", here))
        return intern(path);
    const char *start = intern_format("%s/", here[1] ? here : "");
    return intern(real + (util_starts(real, start) ? strlen(start) : 0));
}

static void free_file(void *object)
{
    ProjectFile *file = object;
    free(file->path);
    free(file->real_path);
    text_free(&file->text);
    header_index_free(file->index);
    string_list_free(&file->includes);
    free(file);
}

void project_free(Project *project)
{
    tdestroy(project->by_real_path, free_file);
    free((void *)project->listed);
    free((void *)project->by_name);
    header_names_free(&project->names);
}
