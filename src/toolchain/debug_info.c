/*
 * Turns a recording's addresses into lines with addr2line and its symbols into names with c++filt,
 * and reads the source files that it mentions.
 */
#include "cuwhy/toolchain/debug_info.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/base/mapped_file.h"
#include "cuwhy/toolchain/binary_tools.h"
#include "cuwhy/toolchain/build.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *shown_name(const char *path, const StringList *files)
{
    char real[PATH_MAX];
    char other[PATH_MAX];
    if (!realpath(path, real))
        return util_duplicate(path, SIZE_MAX);
    for (size_t i = 0; i < files->count; i++)
        if (realpath(files->items[i], other) && strcmp(real, other) == 0)
            return util_duplicate(files->items[i], SIZE_MAX);
    const bool is_below =
        getcwd(other, sizeof other) && util_starts(real, other) && real[strlen(other)] == '/';
    return util_duplicate(is_below ? real + strlen(other) + 1 : real, SIZE_MAX);
}

void debug_info_load_file(Evidence *evidence, SourcePlace place, const StringList *files)
{
    enum { LARGEST_FILE = 64 << 20 };
    const char *path = recording_name(evidence->recording, place.file);
    MappedFile mapped;
    if (!*path || !place.line || evidence_line(evidence, place).file)
        return;
    SourceFile file = {util_duplicate(path, SIZE_MAX), shown_name(path, files), {0}};
    if (mapped_file_open(&mapped, path) && mapped.size <= LARGEST_FILE)
        text_add_bytes(&file.text, mapped.bytes, mapped.size);
    mapped_file_close(&mapped);
    APPEND(evidence->files, evidence->file_count, file);
}

/* A line of addr2line's, such as "/src/a.cu:12 (discriminator 1)". */
static void add_frame(Evidence *evidence, UserStack *stack, char *line, const StringList *files)
{
    char *colon = strrchr(line, ':');
    SourcePlace *frame = stack->frames;
    while (frame < stack->frames + USER_FRAMES && frame->line)
        frame++;
    if (!colon || frame == stack->frames + USER_FRAMES)
        return;
    *colon = '\0';
    const uint32_t number = (uint32_t)strtoul(colon + 1, NULL, 10);
    if (!number || line[0] != '/' || recording_is_library(evidence->recording, line))
        return;
    *frame = (SourcePlace){recording_add_name(evidence->recording, line), number};
    debug_info_load_file(evidence, *frame, files);
}

static void resolve_stacks(Evidence *evidence, Workspace *workspace, const StringList *files)
{
    const Recording *recording = evidence->recording;
    static Problem unused;
    StringList words = {0};
    Text text = {0};
    /* The address 0 stands before each stack. */
    for (StackId id = 1; id <= recording->stack_count; id++) {
        text_add(&text, "0\n");
        for (uint32_t i = 0; i < recording->stacks[id].count; i++)
            text_format(&text, "%x\n", recording->stacks[id].addresses[i]);
    }
    string_list_add(&words, "addr2line");
    string_list_add(&words, "-aie");
    string_list_add(&words, "%s", workspace_path(workspace, BUILT_PROGRAM).s);
    string_list_add(&words, "@%s", workspace_path(workspace, "addresses").s);
    const bool resolved = text.length &&
                          workspace_write(workspace, "addresses", text.data, &unused) &&
                          workspace_run(workspace, &words, &text);
    char *rest = text.data;
    StackId id = 0;
    for (char *line; resolved && (line = strsep(&rest, "\n")) != NULL;) {
        if (util_starts(line, "0x"))
            id += strtoull(line, NULL, 16) == 0;
        else if (id > 0 && id < RECORDING_STACKS)
            add_frame(evidence, &evidence->stacks[id], line, files);
    }
    string_list_free(&words);
    text_free(&text);
}

static void demangle_variables(Recording *recording, BufferFacts *const *others, size_t other_count)
{
    NameId **ids = NULL;
    size_t count = 0;
    for (size_t i = 0; i < other_count; i++)
        APPEND(ids, count, &others[i]->name);
    for (Fault *fault = recording->faults; fault < recording->faults + recording->fault_count;
         fault++) {
        APPEND(ids, count, &fault->buffer.name);
        APPEND(ids, count, &fault->also.name);
    }
    for (RecordedLaunch *launch = recording->launches;
         launch < recording->launches + recording->launch_count; launch++)
        for (uint32_t i = 0; i < launch->use_count; i++)
            APPEND(ids, count, &launch->uses[i].buffer.name);
    char **names = util_zeroed(count, sizeof *names);
    char ***places = util_zeroed(count, sizeof *places);
    for (size_t i = 0; i < count; i++) {
        names[i] = util_starts(recording_name(recording, *ids[i]), "_Z")
                       ? util_duplicate(recording_name(recording, *ids[i]), SIZE_MAX)
                       : NULL;
        places[i] = &names[i];
    }
    demangle_names(places, count);
    for (size_t i = 0; i < count; i++) {
        /* A shared array's name starts with that of its function. */
        const char *colon = names[i] ? strrchr(names[i], ':') : NULL;
        if (names[i])
            *ids[i] = recording_add_name(recording, colon ? colon + 1 : names[i]);
        free(names[i]);
    }
    free((void *)places);
    free((void *)names);
    free((void *)ids);
}

void debug_info_complete(Evidence *evidence, const StringList *files, BufferFacts *const *others,
                         size_t count)
{
    Recording *recording = evidence->recording;
    demangle_variables(recording, others, count);
    debug_info_load_file(evidence, recording->halt.place, files);
    for (uint32_t i = 0; i < recording->launch_count; i++)
        debug_info_load_file(evidence, recording->launches[i].definition, files);
    for (uint32_t i = 0; i < recording->fault_count; i++) {
        debug_info_load_file(evidence, recording->faults[i].first.place, files);
        debug_info_load_file(evidence, recording->faults[i].other.place, files);
    }
}

/* The message has "cudaMemcpy(", and then "writing 800 bytes into a region of size 400". */
static void add_warned_copy(Recording *recording, StackId stack, const char *message)
{
    const char *call = strstr(message, "cudaMemcpy");
    const char *read = util_after(message, " reading ");
    const char *bytes = read ? read : util_after(message, " writing ");
    const char *size = util_after(message, "region of size ");
    for (const Fault *old = recording->faults; old < recording->faults + recording->fault_count;
         old++)
        if (old->stack == stack && old->kind >= FAULT_COPY_PAST_END &&
            old->kind <= FAULT_COPY_POINTER)
            return;
    if (!call || !bytes || !size || recording->fault_count == RECORDING_FAULTS)
        return;
    const Fault fault = {FAULT_COPY_PAST_END, CAUSE_STACK_FRAME,
                         .buffer.size = strtoull(size, NULL, 10),
                         .bytes = strtoull(bytes, NULL, 10), .figures = {read != NULL}};
    if (fault.buffer.size && fault.bytes > fault.buffer.size)
        recording_add_call_fault(recording, fault,
                                 intern_format("%.*s", (int)strcspn(call, "_("), call), stack);
}

/* A copy of which the host's compiler has warned is a fault if it was made. */
static void add_warned_copies(const Evidence *evidence)
{
    Recording *recording = evidence->recording;
    for (StackId stack = 1; stack <= recording->stack_count; stack++)
        for (const RecordedMark *mark = recording->marks;
             (mark = recording_mark(recording, evidence->stacks[stack].frames[0], mark)) != NULL;
             mark++)
            if (mark->kind == FAULT_COPY_PAST_END)
                add_warned_copy(recording, stack, recording_name(recording, mark->text));
}

void debug_info_gather(Evidence *evidence, Workspace *workspace, const StringList *files)
{
    recording_repair(evidence->recording);
    evidence->stacks = util_zeroed(RECORDING_STACKS, sizeof(UserStack));
    resolve_stacks(evidence, workspace, files);
    add_warned_copies(evidence);
    debug_info_complete(evidence, files, NULL, 0);
}
