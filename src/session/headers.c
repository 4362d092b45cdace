/* Finds a quoted include of the loaded code as nvcc would: beside the file that has it, or else in
 * a folder that the flags name with -I. */
#include "cuwhy/session/headers.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/files/files.h"
#include "cuwhy/read/clean.h"
#include "cuwhy/session/state.h"
#include "cuwhy/toolchain/nvcc_flags.h"

#include <sys/stat.h>

static bool load(const char *folder, size_t length, const char *name, Header *header)
{
    Text path = {0};
    Text raw = {0};
    Text cleaned = {0};
    Problem unused;
    struct stat status;
    files_expand(&path, name[0] == '/' || length == 0
                            ? name
                            : intern_format("%.*s/%s", (int)length, folder, name));
    const bool is_read = path.length && stat(path.data, &status) == 0 && S_ISREG(status.st_mode) &&
                         strcmp(path.data, "-") != 0 &&
                         files_read(path.data, SOURCE_BYTE_LIMIT, &raw, &unused);
    if (is_read) {
        clean_source(&cleaned, text_string(&raw), raw.length);
        *header = (Header){.path = intern(path.data), intern(text_string(&cleaned))};
    }
    text_free(&path);
    text_free(&raw);
    text_free(&cleaned);
    return is_read;
}

bool headers_find(void *context, const char *from, const char *name, Header *header)
{
    const State *state = context;
    const char *file = from ? from : state->loaded.code->file;
    const char *slash = strrchr(file, '/');
    if (strcmp(file, PASTED) != 0 && strcmp(file, TYPED) != 0 &&
        load(file, slash ? (size_t)(slash - file) + (slash == file) : 0, name, header))
        return true;
    NvccFlags flags = {0};
    Problem unused;
    bool is_found = false;
    nvcc_flags_read(&flags, state->nvcc_flags ? state->nvcc_flags : "", NOWHERE, &unused);
    for (size_t i = 0; i < flags.folders.count && !is_found; i++)
        is_found = load(flags.folders.items[i], strlen(flags.folders.items[i]), name, header);
    nvcc_flags_free(&flags);
    return is_found;
}
