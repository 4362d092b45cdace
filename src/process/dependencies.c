/*
 * Records the state of each path that a tool looks at, also that nothing is there, and checks the
 * records later. A state is taken before the tool reads the file, so an edit during a compilation
 * shows as a change. It is a hash of the inode, size and times, and no program can set the time of
 * the last change. Only a file that is so new that a further edit might get the same time has its
 * contents hashed too.
 *
 * A record is a string: a letter for its depth, the state in hexadecimal, a blank and the path.
 */
#include "cuwhy/process/dependencies.h"

#include "cuwhy/process/cache_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <search.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

typedef enum { DEPTH_STATUS = 's', DEPTH_CONTENTS = 'c' } Depth;

static bool is_within(const char *path, const char *folder)
{
    return path && folder && *folder && util_starts(path, folder) &&
           (path[strlen(folder)] == '/' || !path[strlen(folder)] || !folder[1]);
}

/* Each use of the cache is a process of its own, which stays in one folder. */
static const char *working_folder(void)
{
    static char folder[PATH_MAX];
    return *folder || getcwd(folder, sizeof folder) ? folder : "";
}

/* A network file system may answer from memory unless it is told not to. */
static struct statx status_of(const char *path)
{
    struct statx about;
    return statx(AT_FDCWD, path, AT_STATX_FORCE_SYNC, STATX_BASIC_STATS, &about) == 0
               ? about
               : (struct statx){0};
}

static uint64_t hash_contents(const char *path)
{
    Text contents = {0};
    cache_read_path(path, SIZE_MAX, &contents);
    uint64_t hash = cache_hash(0, contents.data, contents.length);
    text_free(&contents);
    DIR *listing = opendir(path);
    for (const struct dirent *entry; listing && (entry = readdir(listing)) != NULL;)
        hash += cache_hash(0, entry->d_name, strlen(entry->d_name));
    if (listing)
        closedir(listing);
    return hash;
}

static uint64_t state_of(const char *path, const struct statx *about, Depth depth)
{
    /* A folder's times change with every file in it, and those have records of their own. */
    const struct statx file = S_ISREG(about->stx_mode) ? *about : (struct statx){0};
    const uint64_t facts[] = {
        about->stx_mode,        about->stx_ino,
        file.stx_size,          (uint64_t)file.stx_mtime.tv_sec,
        file.stx_mtime.tv_nsec, (uint64_t)file.stx_ctime.tv_sec,
        file.stx_ctime.tv_nsec, depth == DEPTH_CONTENTS ? hash_contents(path) : 0};
    uint64_t state = cache_hash(0, facts, sizeof facts);
    /* A path below one of these may have been made from it, and line tables make a relative path
     * whole. So such a record holds only as long as that folder keeps its role. */
    const char *const places[] = {working_folder(), getenv("PWD"), getenv("HOME")};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (is_within(path, places[i]) || (i == 0 && *path != '/' && file.stx_mode))
            state = cache_hash(state, places[i], strlen(places[i]));
    return state;
}

static bool matters(const Dependencies *dependencies, const char *path, bool lists)
{
    struct stat about;
    /* Only a link or ".." leads out of the workspace. */
    if (is_within(path, dependencies->workspace))
        return strstr(path, "/../") || (lstat(path, &about) == 0 && S_ISLNK(about.st_mode));
    if ((is_within(path, "/proc") && !strstr(path, "/cwd/")) || is_within(path, "/sys") ||
        (is_within(path, "/dev") && !is_within(path, "/dev/shm")))
        return false;
    /* Tools look at the folders on the way to these, just to learn where they are. */
    return lists || !(strcmp(path, ".") == 0 || is_within(dependencies->workspace, path) ||
                      is_within(working_folder(), path) || is_within(getenv("PWD"), path));
}

bool dependencies_mention_clock(const char *text, size_t size)
{
    static const char *const macros[] = {"__DATE__", "__TIME__", "__TIMESTAMP__"};
    for (size_t i = 0; i < COUNT_OF(macros); i++)
        if (memmem(text, size, macros[i], strlen(macros[i])))
            return true;
    return false;
}

/* The compiler itself has those names too, but it is no text. */
static bool is_source_with_clock(const char *path)
{
    enum { START = 64 };
    Text text = {0};
    cache_read_path(path, START, &text);
    if (strlen(text_string(&text)) == START)
        cache_read_path(path, SIZE_MAX, &text);
    const bool found = dependencies_mention_clock(text_string(&text), text.length);
    text_free(&text);
    return found;
}

static int compare_records(const void *first, const void *second)
{
    return strcmp(first, second);
}

/* A path that changes between two looks gets two records, which can never both hold. */
void dependencies_add(void *context, const char *path, bool lists)
{
    enum { COARSEST_CLOCK_SECONDS = 3 };
    Dependencies *dependencies = context;
    if (!matters(dependencies, path, lists))
        return;
    const struct statx about = status_of(path);
    const bool is_absent = errno == ENOENT || errno == ENOTDIR || errno == EACCES;
    dependencies->is_incomplete |= about.stx_mode ? S_ISFIFO(about.stx_mode) : !is_absent;
    const bool is_file = S_ISREG(about.stx_mode);
    const bool is_new = is_file && about.stx_ctime.tv_sec + COARSEST_CLOCK_SECONDS >= time(NULL);
    const Depth depth =
        is_new || (lists && S_ISDIR(about.stx_mode)) ? DEPTH_CONTENTS : DEPTH_STATUS;
    char record[PATH_MAX + 32];
    util_format(record, sizeof record, "%c%" PRIx64 " %s", depth, state_of(path, &about, depth),
                path);
    if (tfind(record, &dependencies->seen, compare_records))
        return;
    tsearch(util_duplicate(record, SIZE_MAX), &dependencies->seen, compare_records);
    text_add_bytes(&dependencies->records, record, strlen(record) + 1);
    dependencies->is_incomplete |= is_file && is_source_with_clock(path);
}

bool dependencies_hold(const char *records, size_t size)
{
    for (const char *record = records; record < records + size; record += strlen(record) + 1) {
        char *blank;
        const uint64_t state = strtoull(record + 1, &blank, 16);
        const struct statx about = status_of(blank + 1);
        if (state != state_of(blank + 1, &about, (Depth)*record))
            return false;
    }
    return true;
}

void dependencies_free(Dependencies *dependencies)
{
    tdestroy(dependencies->seen, free);
    text_free(&dependencies->records);
}
