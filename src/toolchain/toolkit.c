/* Finds nvcc and asks it for its version, its headers and the GPUs that it knows. */
#include "cuwhy/toolchain/toolkit.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/base/mapped_file.h"
#include "cuwhy/process/helper_path.h"
#include "cuwhy/protocol/recording.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define HOW_TO_GET "make deps in cuwhy's sources gets it; it needs no GPU and no driver"

static int number_after(const char *text, const char *label)
{
    const char *at = util_after(text, label);
    return at ? (int)strtol(at, NULL, 10) : 0;
}

static bool ask(Workspace *workspace, const char *nvcc, const char *const *question, Text *answer)
{
    StringList words = {0};
    string_list_add(&words, "%s", nvcc);
    for (; *question; question++)
        string_list_add(&words, "%s", *question);
    const bool answered = workspace_compile(workspace, &words, NULL, answer);
    string_list_free(&words);
    return answered;
}

/* The major version of CUDA that it was built for, or 0 if it is not there. */
static int find_runtime(Toolkit *toolkit)
{
    MappedFile file;
    char path[PATH_MAX];
    if (!helper_path_find(STAND_IN_NAME, "CUWHY_RUNTIME", R_OK, path) ||
        !realpath(path, toolkit->runtime) || !mapped_file_open(&file, toolkit->runtime))
        return 0;
    const char *mark = memmem(file.bytes, file.size, STAND_IN_MARK, strlen(STAND_IN_MARK));
    const int version = mark ? number_after(mark, STAND_IN_MARK) : 0;
    mapped_file_close(&file);
    return version / 1000;
}

static bool names_gcc(const char *dry_run)
{
    return !strstr(dry_run, "--clang") &&
           (strstr(dry_run, "gcc -D__CUDA_ARCH") || strstr(dry_run, "g++ -D__CUDA_ARCH") ||
            strstr(dry_run, "-gnu-c++ -D__CUDA_ARCH"));
}

static bool read_dry_run(Toolkit *toolkit, Workspace *workspace, Text *answer)
{
    ask(workspace, toolkit->nvcc, (const char *[]){"--dryrun", "-x", "cu", "-c", "/dev/null", NULL},
        answer);
    const char *headers = util_after(text_string(answer), " INCLUDES=\"-I");
    char folder[PATH_MAX];
    toolkit->headers =
        headers && realpath(intern_format("%.*s", (int)strcspn(headers, "\"\n"), headers), folder)
            ? intern_format("%s/", folder)
            : "";
    toolkit->major = number_after(text_string(answer), "__CUDACC_VER_MAJOR__=");
    toolkit->minor = number_after(text_string(answer), "__CUDACC_VER_MINOR__=");
    toolkit->uses_gcc = names_gcc(text_string(answer));
    return toolkit->major > 0;
}

static bool try_nvcc(Toolkit *toolkit, Workspace *workspace, Problem *problem)
{
    Text answer = {0};
    const bool is_there =
        ask(workspace, toolkit->nvcc, (const char *[]){"--list-gpu-code", NULL}, &answer);
    toolkit->targets = intern(text_string(&answer));
    const bool works = is_there && read_dry_run(toolkit, workspace, &answer);
    if (is_there && !works) {
        problem_set(problem, NOWHERE, "nvcc does not work here: %s", text_string(&answer));
        problem_hint(problem, "it needs a C++ compiler such as g++");
    }
    text_free(&answer);
    return works;
}

/* One that fits the stand-in comes first, since a Python environment may bring another. */
bool toolkit_find_compiler(Toolkit *toolkit, Workspace *workspace, Problem *problem)
{
    const char *chosen = getenv("CUWHY_NVCC");
    const bool is_chosen = chosen && *chosen;
    const char *const places[] = {is_chosen ? chosen : "nvcc", BUILT_WITH_NVCC,
                                  "/usr/local/cuda/bin/nvcc"};
    *toolkit = (Toolkit){0};
    const int built_for = toolkit->runtime_major = find_runtime(toolkit);
    Problem broken = {0};
    for (size_t i = 0; i < (is_chosen ? 1 : COUNT_OF(places)); i++) {
        Toolkit tried = *toolkit;
        tried.nvcc = places[i];
        if (*tried.nvcc && try_nvcc(&tried, workspace, &broken) &&
            (!toolkit->nvcc || tried.major == built_for))
            *toolkit = tried;
        if (toolkit->nvcc && (toolkit->major == built_for || !built_for))
            break;
    }
    if (!toolkit->nvcc && broken.message[0]) {
        *problem = broken;
    } else if (!toolkit->nvcc) {
        problem_set(problem, NOWHERE, "simulate needs NVIDIA's compiler nvcc, and cannot find it");
        problem_hint(problem, HOW_TO_GET "%s", built_for ? "" : ". Then build cuwhy again");
    }
    return toolkit->nvcc != NULL;
}

bool toolkit_find(Toolkit *toolkit, Workspace *workspace, Problem *problem)
{
    if (!toolkit_find_compiler(toolkit, workspace, problem))
        return false;
    const int built_for = toolkit->runtime_major;
    if (!built_for) {
        problem_set(problem, NOWHERE,
                    "this cuwhy was built without nvcc, so it lacks " STAND_IN_NAME);
        problem_hint(problem, "build cuwhy again, now that nvcc is installed");
    } else if (built_for != toolkit->major) {
        problem_set(problem, NOWHERE,
                    "this cuwhy was built with CUDA %d, but nvcc is from CUDA %d.%d", built_for,
                    toolkit->major, toolkit->minor);
        problem_hint(problem, "build cuwhy again, or put nvcc %d first in PATH", built_for);
    }
    return !problem->message[0];
}

bool toolkit_knows(const Toolkit *toolkit, int cc)
{
    return strstr(toolkit->targets, intern_format("sm_%d\n", cc)) != NULL;
}

bool toolkit_is_installed(void)
{
    Workspace workspace;
    Toolkit toolkit;
    Problem problem = {0};
    const bool is_there =
        workspace_open(&workspace, (Waiter){workspace_wait_quietly, ""}, &problem) &&
        toolkit_find_compiler(&toolkit, &workspace, &problem);
    workspace_close(&workspace);
    return is_there;
}
