/*
 * The cache of compilations. A run's key is what is known beforehand: the command, the environment,
 * and the files of the workspace that the command names. Its entry holds what it printed and made,
 * and a record of every other path that it looked at. The entry counts only while all those
 * records hold, so nothing here needs to know how a compiler finds its headers, libraries or parts.
 *
 * Each run has another workspace, whose path gets into line tables, messages and the program's
 * search path for libraries. Only workspaces with paths of one length share entries, so the old
 * path can be overwritten in place, even in a binary.
 */
#include "cuwhy/process/cache.h"

#include "cuwhy/base/mapped_file.h"
#include "cuwhy/process/cache_folder.h"
#include "cuwhy/process/dependencies.h"
#include "cuwhy/process/observe.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* It changes with the layout of an entry, or the meaning of its records. */
#define FORMAT "1"

typedef enum { PART_WORKSPACE, PART_RECORDS, PART_MESSAGES, PART_RESULT, PART_COUNT } Part;

/* The parts follow it. */
typedef struct {
    uint64_t sizes[PART_COUNT];
    uint64_t succeeded;
} EntryHead;

/* These differ between terminals, logins and jobs, and tell a compiler nothing. Any other variable
 * may, through a wrapper. The records take care of HOME and PWD. */
static bool is_incidental(const char *variable)
{
    static const char *const starts[] = {"_=",
                                         "HOME=",
                                         "PWD=",
                                         "OLDPWD=",
                                         "SHLVL=",
                                         "TMPDIR=",
                                         "PS1=",
                                         "HIST",
                                         "INPUTRC=",
                                         "TERM",
                                         "COLORTERM=",
                                         "NO_COLOR=",
                                         "COLUMNS=",
                                         "LINES=",
                                         "TMUX",
                                         "STY=",
                                         "WINDOW",
                                         "GPG_TTY=",
                                         "DISPLAY=",
                                         "WAYLAND_",
                                         "DBUS_",
                                         "XDG_",
                                         "XAUTHORITY=",
                                         "GNOME_",
                                         "KONSOLE_",
                                         "KITTY_",
                                         "VSCODE_",
                                         "WT_SESSION=",
                                         "WSL_INTEROP=",
                                         "SSH_",
                                         "KRB5CCNAME=",
                                         "SLURM_",
                                         "PBS_",
                                         "MAKEFLAGS=",
                                         "MAKELEVEL=",
                                         "MFLAGS=",
                                         "CUWHY_CACHE_MB=",
                                         "CUDA_VISIBLE_DEVICES="};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (util_starts(variable, starts[i]))
            return true;
    return false;
}

static void overwrite(char *bytes, size_t size, const char *old, const char *new, size_t length)
{
    for (char *at = bytes; (at = memmem(at, size - (size_t)(at - bytes), old, length)) != NULL;
         at += length)
        memcpy(at, new, length);
}

/* Returns false if the command or its files use the clock. */
static bool write_key(const CachedRun *run, Text *key)
{
    Text environment = {0};
    Text anywhere = {0};
    char host[HOST_NAME_MAX + 1] = "";
    /* Their order means nothing, and they may hold secrets, so only a sum of hashes is kept. */
    uint64_t sum = 0;
    for (char *const *variable = environ; *variable; variable++)
        if (!is_incidental(*variable)) {
            sum += cache_hash(0, *variable, strlen(*variable));
            text_format(&environment, "%s\n", *variable);
        }
    text_format(key, FORMAT " " CUWHY_VERSION " %llx %zu", (unsigned long long)sum,
                strlen(run->workspace));
    for (const char *const *word = run->words; *word; word++) {
        Text contents = {0};
        if (util_starts(*word, run->workspace))
            cache_read_path(*word, SIZE_MAX, &contents);
        text_format(key, "\n%zu %zu %s\n", strlen(*word), contents.length, *word);
        text_add_bytes(key, text_string(&contents), contents.length);
        text_free(&contents);
    }
    /* With -march=native the processor is an input, and a cluster's nodes share one home. */
    if (strstr(key->data, "=native") || strstr(text_string(&environment), "=native"))
        gethostname(host, sizeof host - 1);
    text_format(key, "\n%s", host);
    text_repeat(&anywhere, "\1", (int)strlen(run->workspace));
    overwrite(key->data, key->length, run->workspace, anywhere.data, anywhere.length);
    const bool uses_clock =
        dependencies_mention_clock(key->data, key->length) ||
        dependencies_mention_clock(text_string(&environment), environment.length);
    text_free(&environment);
    text_free(&anywhere);
    return !uses_clock;
}

static bool write_all(int fd, const char *bytes, size_t size)
{
    return write(fd, bytes, size) == (ssize_t)size;
}

/* The entry has passed its checksum, so it is as store() wrote it. */
static bool repeat(const CachedRun *run, Text *entry, bool *succeeded)
{
    EntryHead head;
    char *parts[PART_COUNT + 1] = {entry->data + sizeof head};
    memcpy(&head, entry->data, sizeof head);
    for (int i = 0; i < PART_COUNT; i++)
        parts[i + 1] = parts[i] + head.sizes[i];
    overwrite(parts[PART_RECORDS], (size_t)(parts[PART_COUNT] - parts[PART_RECORDS]),
              parts[PART_WORKSPACE], run->workspace, head.sizes[PART_WORKSPACE]);
    if (!dependencies_hold(parts[PART_RECORDS], head.sizes[PART_RECORDS]))
        return false;
    if (head.sizes[PART_RESULT]) {
        const int fd = open(run->result, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRWXU);
        const bool is_written = write_all(fd, parts[PART_RESULT], head.sizes[PART_RESULT]);
        if (close(fd) != 0 || !is_written)
            return false;
    }
    *succeeded =
        write_all(STDOUT_FILENO, parts[PART_MESSAGES], head.sizes[PART_MESSAGES]) && head.succeeded;
    return true;
}

/*
 * A build often fails once before it succeeds in another way, so failures are worth keeping. But a
 * full disk or a lack of memory will pass, so the compiler has to have blamed the code.
 */
static bool blames_the_code(const char *messages)
{
    static const char *const signs[] = {" detected in the compilation of ",
                                        "undefined reference to ",
                                        "; error   : ", "too much shared data"};
    bool blames = false;
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        blames |= strstr(messages, signs[i]) != NULL;
    return blames && !strstr(messages, "catastrophic");
}

static void store(const CachedRun *run, const Text *records, const Text *messages, bool succeeded,
                  Text *entry)
{
    MappedFile result = {"", 0};
    const bool has_result = run->result && mapped_file_open(&result, run->result);
    const EntryHead head = {
        {strlen(run->workspace), records->length, messages->length, result.size}, succeeded};
    const char *const parts[] = {run->workspace, text_string(records), text_string(messages),
                                 result.bytes};
    if (succeeded ? has_result || !run->result : blames_the_code(text_string(messages))) {
        text_add_bytes(entry, (const char *)&head, sizeof head);
        for (int i = 0; i < PART_COUNT; i++)
            text_add_bytes(entry, parts[i], head.sizes[i]);
    }
    mapped_file_close(&result);
}

/* Leaves `entry` empty if the run is not to be kept. */
static bool run_observed(const CachedRun *run, Text *entry, bool *succeeded)
{
    Dependencies dependencies = {.workspace = run->workspace};
    const Observer observer = {run->words, memfd_create("messages", MFD_CLOEXEC), dependencies_add,
                               &dependencies};
    /* A wrapper's programs may write side by side. */
    const Observed observed = fcntl(observer.output, F_SETFL, O_APPEND) == 0
                                  ? observe_run(&observer, succeeded)
                                  : OBSERVED_HINDERED;
    const bool counts = observed != OBSERVED_HINDERED || *succeeded;
    Text messages = {0};
    cache_read(observer.output, SIZE_MAX, &messages);
    text_cut(entry, 0);
    if (observed == OBSERVED_ALL && !dependencies.is_incomplete)
        store(run, &dependencies.records, &messages, *succeeded, entry);
    if (counts)
        write_all(STDOUT_FILENO, text_string(&messages), messages.length);
    close(observer.output);
    text_free(&messages);
    dependencies_free(&dependencies);
    return counts;
}

bool cache_run(const CachedRun *run, bool *succeeded)
{
    const int folder = cache_folder_open();
    Text key = {0};
    Text entry = {0};
    *succeeded = false;
    if (run->result)
        unlink(run->result);
    const bool may_keep = folder >= 0 && write_key(run, &key);
    bool has_run =
        may_keep && cache_folder_get(folder, &key, &entry) && repeat(run, &entry, succeeded);
    if (may_keep && !has_run) {
        has_run = run_observed(run, &entry, succeeded);
        if (entry.length)
            cache_folder_put(folder, &key, &entry);
    }
    close(folder);
    text_free(&key);
    text_free(&entry);
    return has_run;
}
