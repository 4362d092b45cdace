/*
 * Keeps values under keys, one file for each. A file gets its name by a rename once it is whole, so
 * nothing is locked, and a checksum catches what a crash of the machine leaves. Its time says when
 * it was last used.
 */
#include "cuwhy/process/cache_folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* The key and the value follow it. */
typedef struct {
    uint64_t key_length, checksum;
} Head;

typedef struct {
    char s[48];
} FileName;

typedef struct {
    FileName name;
    double used_at, bytes;
} StoredFile;

uint64_t cache_hash(uint64_t hash, const void *bytes, size_t size)
{
    const unsigned char *at = bytes;
    hash += size;
    for (size_t done = 0; done < size; done += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, at + done, size - done < sizeof word ? size - done : sizeof word);
        hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
        hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15U;
        hash ^= hash >> 29;
    }
    return hash;
}

void cache_read(int fd, size_t most, Text *text)
{
    char bytes[1 << 16];
    const size_t piece = most < sizeof bytes ? most : sizeof bytes;
    ssize_t length;
    for (size_t done = 0; done < most && (length = pread(fd, bytes, piece, (off_t)done)) > 0;
         done += (size_t)length)
        text_add_bytes(text, bytes, (size_t)length);
}

void cache_read_path(const char *path, size_t most, Text *text)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    cache_read(fd, most, text);
    close(fd);
}

static double byte_limit(void)
{
    enum { USUAL_MB = 256 };
    const char *text = getenv("CUWHY_CACHE_MB");
    char *end = NULL;
    const double chosen = text ? strtod(text, &end) : 0;
    return (text && end != text && !*end && chosen >= 0 ? chosen : USUAL_MB) * 1e6;
}

int cache_folder_open(void)
{
    const char *cache = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    const bool is_chosen = cache && *cache == '/';
    Text path = {0};
    struct stat about;
    if (byte_limit() == 0 || !(is_chosen || (home && *home == '/')))
        return -1;
    text_format(&path, "%s%s/cuwhy/compiled/", is_chosen ? cache : home,
                is_chosen ? "" : "/.cache");
    /* Under sudo, the home may be another user's, who could not remove what is made there. */
    bool is_own = false;
    for (char *slash = path.data; (slash = strchr(slash + 1, '/')) != NULL; *slash = '/') {
        *slash = '\0';
        if (is_own)
            mkdir(path.data, S_IRWXU);
        is_own =
            stat(path.data, &about) == 0 && (about.st_uid == geteuid() || about.st_mode & S_IWOTH);
    }
    const int folder = open(path.data, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    text_free(&path);
    /* It holds programs that will be run. */
    if (folder >= 0 && fstat(folder, &about) == 0 && about.st_uid == geteuid() &&
        !(about.st_mode & (S_IRWXG | S_IRWXO)))
        return folder;
    close(folder);
    return -1;
}

static FileName name_of(const Text *key)
{
    FileName name;
    util_format(name.s, sizeof name.s, "%016" PRIx64, cache_hash(0, key->data, key->length));
    return name;
}

bool cache_folder_get(int folder, const Text *key, Text *value)
{
    const int fd = openat(folder, name_of(key).s, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
    const size_t start = sizeof(Head) + key->length;
    Head head = {0};
    text_cut(value, 0);
    cache_read(fd, SIZE_MAX, value);
    const char *bytes = text_string(value);
    if (value->length >= start)
        memcpy(&head, bytes, sizeof head);
    const bool is_whole = head.key_length == key->length &&
                          memcmp(bytes + sizeof head, key->data, key->length) == 0 &&
                          cache_hash(0, bytes + start, value->length - start) == head.checksum;
    text_shift(value, is_whole ? start : value->length);
    if (is_whole)
        futimens(fd, NULL);
    close(fd);
    return is_whole;
}

static int compare_newest_first(const void *first, const void *second)
{
    const double a = ((const StoredFile *)first)->used_at;
    const double b = ((const StoredFile *)second)->used_at;
    return (a < b) - (a > b);
}

/* The draft of a copy that was killed goes the same way in time. */
static void evict(int folder)
{
    DIR *listing = fdopendir(openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    StoredFile *files = NULL;
    size_t count = 0;
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing)) != NULL;) {
        struct stat about;
        if (fstatat(folder, entry->d_name, &about, AT_SYMLINK_NOFOLLOW) != 0 ||
            !S_ISREG(about.st_mode))
            continue;
        StoredFile file = {.used_at =
                               (double)about.st_mtim.tv_sec + (double)about.st_mtim.tv_nsec / 1e9,
                           .bytes = (double)about.st_size};
        util_copy(file.name.s, sizeof file.name.s, entry->d_name);
        APPEND(files, count, file);
    }
    closedir(listing);
    if (files)
        qsort(files, count, sizeof *files, compare_newest_first);
    double room = byte_limit();
    for (size_t i = 0; i < count; i++) {
        room -= files[i].bytes;
        if (room < 0)
            unlinkat(folder, files[i].name.s, 0);
    }
    free(files);
}

static bool write_all(int fd, const void *bytes, size_t size)
{
    return write(fd, bytes, size) == (ssize_t)size;
}

void cache_folder_put(int folder, const Text *key, const Text *value)
{
    const Head head = {key->length, cache_hash(0, value->data, value->length)};
    const FileName name = name_of(key);
    FileName draft;
    util_format(draft.s, sizeof draft.s, "%s.%d", name.s, (int)getpid());
    if ((double)(sizeof head + key->length + value->length) > byte_limit())
        return;
    const int fd =
        openat(folder, draft.s, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd < 0)
        return;
    const bool is_written = write_all(fd, &head, sizeof head) &&
                            write_all(fd, key->data, key->length) &&
                            write_all(fd, text_string(value), value->length);
    if (close(fd) != 0 || !is_written || renameat(folder, draft.s, folder, name.s) != 0)
        unlinkat(folder, draft.s, 0);
    evict(folder);
}
