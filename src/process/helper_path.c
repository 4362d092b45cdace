/*
 * Finds a program or library that was built with cuwhy. It looks relative to the executable, so
 * that a build tree and any prefix both work, and can be moved.
 */
#include "cuwhy/process/helper_path.h"

#include "cuwhy/base/util.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool helper_path_find(const char *name, const char *variable, int use, char path[PATH_MAX])
{
    static const char *const places[] = {"", "../libexec/cuwhy/"};
    const char *chosen = getenv(variable);
    if (chosen && *chosen) {
        /* A bare name would be looked for in PATH, or among the system's libraries. */
        util_format(path, PATH_MAX, "%s%s", strchr(chosen, '/') ? "" : "./", chosen);
        return access(path, use) == 0;
    }
    char *end = realpath("/proc/self/exe", path) ? strrchr(path, '/') + 1 : NULL;
    for (size_t i = 0; end && i < COUNT_OF(places); i++) {
        util_format(end, (size_t)(path + PATH_MAX - end), "%s%s", places[i], name);
        if (access(path, use) == 0)
            return true;
    }
    return false;
}
