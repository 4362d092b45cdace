/* Tells whose each file of a class is: by the name that a learning platform's download gives it, or
 * by its folder. Any other file is a student by itself. */
#include "cuwhy/files/submissions.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/base/string_list.h"
#include "cuwhy/files/files.h"

#include <dirent.h>
#include <regex.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <time.h>

enum { MOST_DEPTH = 6, GROUPS = 8 };

/* The numbers are those of the pattern's groups, and 0 stands for none. */
static const struct {
    const char *pattern;
    int student, id, date, file;
} platforms[] = {
    /* Moodle */
    {"^(.+)_([0-9]+)_assignsubmission_[a-z]+_?(.*)$", 1, 2, 0, 3},
    /* Blackboard */
    {"^.*_([^_]+)_attempt_([0-9]{4}(-[0-9]{2}){5})_?(.*)$", 1, 1, 2, 4},
    /* Brightspace */
    {"^([0-9]+)-[0-9]+ ?- ?(.+) ?- ([A-Z][a-z]{2} [0-9]+, [0-9]{4} [0-9]{3,4} [AP]M)( - )?(.*)$", 2,
     1, 3, 5},
    /* Canvas */
    {"^([^_]*[^_0-9][^_]*)_(LATE_|late_)?([0-9]{3,})_[0-9]{3,}_(.+)$", 1, 3, 0, 4},
};

typedef struct {
    const char *student, *id, *file;
    int64_t attempt;
} Owner;

/* As in 2026-03-01-09-30-00, or in Mar 1, 2026 930 AM. */
static int64_t time_of(const char *date)
{
    struct tm time = {0};
    const char *clock =
        strptime(date, "%Y-%m-%d-%H-%M-%S", &time) ? NULL : strptime(date, "%b %d, %Y ", &time);
    const long digits =
        clock ? strtol(clock, NULL, 10) % 1200 + (strchr(clock, 'P') ? 1200 : 0) : 0;
    return *date ? timegm(&time) + digits / 100 * 3600 + digits % 100 * 60 : 0;
}

static const char *group_of(const char *name, const regmatch_t *groups, int number)
{
    regmatch_t group = number ? groups[number] : (regmatch_t){0};
    while (group.rm_eo > group.rm_so && name[group.rm_eo - 1] == ' ')
        group.rm_eo--;
    return intern_format("%.*s", (int)(group.rm_eo - group.rm_so), name + group.rm_so);
}

static Owner owner_of(const char *name)
{
    Owner owner = {"", "", name, 0};
    for (size_t i = 0; i < COUNT_OF(platforms) && !*owner.student; i++) {
        regex_t pattern;
        regmatch_t groups[GROUPS];
        if (regcomp(&pattern, platforms[i].pattern, REG_EXTENDED) != 0)
            continue;
        if (regexec(&pattern, name, GROUPS, groups, 0) == 0)
            owner = (Owner){group_of(name, groups, platforms[i].student),
                            group_of(name, groups, platforms[i].id),
                            group_of(name, groups, platforms[i].file),
                            time_of(group_of(name, groups, platforms[i].date))};
        regfree(&pattern);
    }
    return owner;
}

static int may_hold_answers(const struct dirent *entry)
{
    const char *dot = strrchr(entry->d_name, '.');
    return entry->d_name[0] != '.' && strcmp(entry->d_name, "__MACOSX") != 0 &&
           !(dot && strcasecmp(dot, ".csv") == 0);
}

/* Returns false if it is no folder. */
static bool list_folder(const char *path, StringList *paths)
{
    struct dirent **entries;
    const int count = scandir(path, &entries, may_hold_answers, versionsort);
    for (int i = 0; i < count; i++) {
        string_list_add(paths, "%s%s%s", path, path[strlen(path) - 1] == '/' ? "" : "/",
                        entries[i]->d_name);
        free(entries[i]);
    }
    if (count >= 0)
        free((void *)entries);
    return count >= 0;
}

static const char *last_part(const char *path)
{
    size_t end = strlen(path);
    while (end > 1 && path[end - 1] == '/')
        end--;
    const char *slash = memrchr(path, '/', end);
    const char *start = slash ? slash + 1 : path;
    return intern_format("%.*s", (int)(path + end - start), start);
}

/* At `depth` 0 the user has named the path, and so a link is followed. */
static void add_files(Submission *own, const char *path, const Owner *owner, int depth)
{
    struct stat about;
    StringList inner = {0};
    const bool is_link = depth > 0 && lstat(path, &about) == 0 && S_ISLNK(about.st_mode);
    if (own->count && owner->attempt > own->files[0].attempt)
        own->count = 0;
    if (own->count > SUBMISSION_FILE_LIMIT ||
        (own->count && owner->attempt < own->files[0].attempt))
        return;
    own->path = own->count || owner->attempt == 0 ? own->path : intern(path);
    if (is_link || depth > MOST_DEPTH || !list_folder(path, &inner))
        APPEND(own->files, own->count,
               ((SubmittedFile){intern(path), intern(owner->file), owner->attempt, is_link}));
    for (size_t i = 0; i < inner.count; i++)
        add_files(own, inner.items[i], &(Owner){.file = last_part(inner.items[i]), owner->attempt},
                  depth + 1);
    string_list_free(&inner);
}

static void add_to_owner(Submissions *all, const char *path, const Owner *owner, bool is_known,
                         int depth)
{
    Submission *own = is_known ? all->items : all->items + all->count;
    while (own < all->items + all->count &&
           (strcmp(own->student, owner->student) != 0 || strcmp(own->id, owner->id) != 0))
        own++;
    if (own == all->items + all->count) {
        APPEND(all->items, all->count,
               ((Submission){intern(path), owner->student, .id = owner->id}));
        own = &all->items[all->count - 1];
    }
    add_files(own, path, owner, depth);
}

static void add_path(Submissions *all, const char *path, const char *student, int depth)
{
    struct stat about;
    StringList inner = {0};
    Owner owner = owner_of(last_part(path));
    if (student)
        owner = (Owner){intern(student), "", owner.file, 0};
    const bool is_known = student || *owner.student;
    if (!is_known && depth > 0 && lstat(path, &about) == 0 && S_ISDIR(about.st_mode))
        owner.student = owner.file;
    if (is_known || depth > 0 || !list_folder(path, &inner))
        add_to_owner(all, path, &owner, is_known, depth);
    for (size_t i = 0; i < inner.count; i++)
        add_path(all, inner.items[i], NULL, 1);
    string_list_free(&inner);
}

void submissions_add(Submissions *all, const char *word, const char *student)
{
    Text path = {0};
    files_expand(&path, word);
    add_path(all, text_string(&path), student, 0);
    text_free(&path);
}

void submissions_free(Submissions *all)
{
    for (size_t i = 0; i < all->count; i++)
        free(all->items[i].files);
    free(all->items);
}
