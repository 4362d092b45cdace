/* audit: checks the launches in files and folders, and prints a line for each that can break. */
#include <string.h>

#include "cuwhy/base/util.h"
#include "cuwhy/commands/table.h"
#include "cuwhy/files/project.h"
#include "cuwhy/read/language.h"
#include "cuwhy/report/audit.h"
#include "cuwhy/session/output.h"

/* Most files of a project have no launch, and need no reading. A .cu file may call one in a header.
 */
static bool may_launch(const ProjectFile *file, Language language)
{
    static const char *const signs[][6] = {
        [LANGUAGE_C] = {"<<<", "<< <", "cudaLaunch", "cuLaunch", "KernelNode"},
        [LANGUAGE_PYTHON] = {"triton", "numba", "cuda", "cupy", "num_warps", "<<<"},
        [LANGUAGE_JULIA] = {"@cuda"},
    };
    const char *dot = strrchr(file->path, '.');
    bool found = dot && strcmp(dot, ".cu") == 0;
    for (size_t i = 0; i < COUNT_OF(signs[0]) && signs[language][i] && !found; i++)
        found = strstr(file->text.data, signs[language][i]) != NULL;
    return found;
}

static bool audit_file(Call *call, Project *project, ProjectFile *file, Audit *audit,
                       Problem *problem)
{
    const State *state = &call->session->state;
    const ReadContext context = state_read_context(state, call->edits.named);
    if (!project_load(file, problem))
        return false;
    Source source = {file->text.data,
                     .names = &state->names,
                     .since = state->names.serial,
                     .is_whole_file = true,
                     .find_header = project_find_header,
                     .context = project};
    CodeLaunches code = {0};
    Problem inner;
    language_choose(file->path, source.text, &source.language);
    project->current = file;
    const bool ok = !may_launch(file, source.language) || source_read(&source, &code, &inner) ||
                    problem_set(problem, NOWHERE, "%s: %s", file->path, inner.message);
    if (ok)
        audit_add(audit, file->path, source.text, &code, &context, &state->names);
    audit->files += ok;
    source_free(&code);
    if (!file->is_included)
        text_free(&file->text);
    return ok;
}

Status command_audit(Call *call)
{
    Session *session = call->session;
    const Gpu *gpu = &session->state.target.gpu;
    Project project = {0};
    Audit audit = {0};
    Problem problem;
    bool is_whole = true;
    if (call->count == 0)
        return call_refuse(call, -1, "expected files or folders here; . is the current folder");
    for (int word = 0; word < call->count;) {
        Text path = {0};
        word = call_take_word(call, word, &path);
        if (!project_add(&project, text_string(&path), &problem)) {
            output_problem(session, &problem, "");
            is_whole = false;
        }
        text_free(&path);
    }
    for (size_t i = 0; i < project.count && !session_is_interrupted(session, "auditing"); i++) {
        if (!audit_file(call, &project, project.listed[i], &audit, &problem)) {
            output_problem(session, &problem, "");
            is_whole = false;
        }
    }
    audit_finish(&audit);
    for (size_t i = 0; i < audit.count; i++)
        SHOW(session, audit_write_finding(&session->doc, &audit.entries[i]),
             audit_json_finding(&audit.entries[i]));
    if (session->interrupted)
        problem_set(&call->problem, NOWHERE, "the audit was interrupted");
    else if (is_whole || audit.files > 0)
        SHOW(session, audit_write_summary(&session->doc, &audit, gpu),
             audit_json_summary(&audit, gpu));
    const Status status = !is_whole || session->interrupted ? STATUS_NOT_UNDERSTOOD
                          : audit.errors                    ? STATUS_FOUND
                                                            : STATUS_FINE;
    session->state.launch = call->before;
    session->request = REQUEST_FULL_HEIGHT;
    audit_free(&audit);
    project_free(&project);
    return status;
}
