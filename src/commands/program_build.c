/* Builds a whole program as it is. If that fails and its text looks copied, it builds a cleaned
 * copy, which still gives the user's own file and lines. */
#include "cuwhy/commands/simulate_request.h"

#include "cuwhy/base/mapped_file.h"
#include "cuwhy/read/copied_program.h"
#include "cuwhy/session/output.h"

#include <string.h>
#include <unistd.h>

/* The copy lies elsewhere, so what the text includes from beside itself gets its whole path. */
static bool add_with_whole_paths(Text *copy, const char *program, const char *folder)
{
    bool has_changed = false;
    for (const char *line = program, *end; *line; line = end + (*end == '\n')) {
        const char *sign = line + strspn(line, " ");
        end = line + strcspn(line, "\n");
        const char *quote = *sign == '#' && util_starts(sign + 1 + strspn(sign + 1, " "), "include")
                                ? memchr(line, '"', (size_t)(end - line))
                                : NULL;
        Text path = {0};
        if (quote)
            text_format(&path, "%s/%.*s", folder, (int)strcspn(quote + 1, "\"\n"), quote + 1);
        if (quote && access(path.data, R_OK) == 0 && !strpbrk(folder, "\"\n\r")) {
            text_format(copy, "#include \"%s/", folder);
            line = quote + 1;
            has_changed = true;
        }
        text_format(copy, "%.*s\n", (int)(end - line), line);
        text_free(&path);
    }
    return has_changed;
}

static void add_origin(Text *copy, const char *path)
{
    text_add(copy, "#line 1 \"");
    for (; *path; path++)
        text_format(copy, "%s%c", strchr("\\\"", *path) ? "\\" : "", *path);
    text_add(copy, "\"\n");
}

/* Appends nothing if a copy would be no better. A paste finds its includes in the current folder.
 */
static void write_copy(Text *copy, const char *name, bool is_pasted, CopyChanges *all)
{
    char path[PATH_MAX];
    char folder[PATH_MAX];
    MappedFile file = {0};
    Text text = {0};
    Text program = {0};
    CopyChanges changes = {0};
    if (realpath(name, path) && realpath(is_pasted ? "." : name, folder) &&
        mapped_file_open(&file, path) && !memchr(file.bytes, '\0', file.size)) {
        *(is_pasted ? strchr(folder, '\0') : strrchr(folder, '/')) = '\0';
        text_add_bytes(&text, file.bytes, file.size);
        copied_program_find(text.data, &program, &changes);
        add_origin(copy, path);
        const bool has_includes = add_with_whole_paths(copy, text_string(&program), folder);
        if (!changes.has_plainer_signs && !changes.lost_line_numbers && !changes.lost_other_text &&
            !(is_pasted && has_includes))
            text_cut(copy, 0);
    }
    all->has_plainer_signs |= changes.has_plainer_signs;
    all->lost_line_numbers |= changes.lost_line_numbers;
    all->lost_other_text |= changes.lost_other_text;
    mapped_file_close(&file);
    text_free(&text);
    text_free(&program);
}

/* Lists each file or its copy, and returns whether there is any copy. */
static bool make_copies(StringList *files, const SimulateRequest *request,
                        const Workspace *workspace, CopyChanges *changes, Problem *problem)
{
    bool has_copy = false;
    for (size_t i = 0; i < request->files.count; i++) {
        const char *file = request->files.items[i];
        const char *dot = strrchr(file, '.');
        Text copy = {0};
        Label name;
        /* It is named like nvcc's own temporary files, so that no report takes it for the user's.
         */
        util_format(name.s, sizeof name.s, "tmpxft_copy%zu%s", i,
                    dot && strcmp(dot, ".c") == 0 ? ".c" : ".cu");
        write_copy(&copy, file, request->pasted.length && i + 1 == request->files.count, changes);
        const bool is_copied =
            copy.length && workspace_write(workspace, name.s, copy.data, problem);
        string_list_add(files, "%s", is_copied ? workspace_path(workspace, name.s).s : file);
        has_copy |= is_copied;
        text_free(&copy);
    }
    return has_copy;
}

static void tell_of(Session *session, CopyChanges changes)
{
    const char *const steps[] = {
        changes.has_plainer_signs ? "with plain spaces, quotes and signs" : NULL,
        changes.lost_line_numbers ? "without its line numbers" : NULL,
        changes.lost_other_text ? "without the text around the code" : NULL};
    Text list = {0};
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        if (steps[i])
            text_format(&list, "%s%s", list.length ? ", and " : "", steps[i]);
    if (list.length) {
        doc_put(&session->doc, STYLE_PLAIN,
                "The text does not compile as it is, so a copy was built %s.\n", list.data);
        output_notice(session);
    }
    text_free(&list);
}

bool program_build(Call *call, SimulateRequest *request, Build *build, Builder *builder)
{
    Workspace *workspace = build->workspace;
    Problem *problem = &call->problem;
    if (!simulate_request_save(request, workspace, problem))
        return false;
    if (!request->notebook && builder(build, problem))
        return true;
    StringList files = {0};
    CopyChanges changes = {0};
    bool is_built = false;
    if (!problem->message[0] && !workspace->cancelled &&
        !strstr(text_string(&build->messages), "undefined reference") &&
        make_copies(&files, request, workspace, &changes, problem)) {
        build->files = &files;
        is_built = builder(build, problem);
        build->files = &request->files;
    }
    if (is_built && !request->notebook)
        tell_of(call->session, changes);
    string_list_free(&files);
    return is_built;
}
