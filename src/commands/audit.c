/* audit: checks the launches in files and folders, and prints a line for each that can break. */

#include <string.h>

#include "cuwhy/base/intern.h"
#include "cuwhy/base/util.h"
#include "cuwhy/commands/table.h"
#include "cuwhy/files/files.h"
#include "cuwhy/files/project.h"
#include "cuwhy/model/fillers.h"
#include "cuwhy/read/clean.h"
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
    const bool is_read = may_launch(file, source.language);
    if (is_read && source.language == LANGUAGE_C)
        project_choose(project, file);
    const bool ok = !is_read || source_read(&source, &code, &inner) ||
                    problem_set(problem, NOWHERE, "%s: %s", file->path, inner.message);
    if (ok)
        audit_add(audit, file->path, source.text, &code, &context, &state->names);
    audit->files += ok;
    source_free(&code);
    if (!file->is_included)
        text_free(&file->text);
    return ok;
}

typedef struct {
    Call *call;
    Project project;
    Audit audit;
    const char *sarif;
    json_t *baseline; /* the results of its log, or NULL */
    bool is_whole;
} Auditing;

static bool read_switch(const char *key, const char *value, bool *is_on, Problem *problem)
{
    *is_on = value && fillers_list_has(" on yes true 1 ", value);
    return !value || *is_on || fillers_list_has(" off no false 0 ", value) ||
           problem_set(problem, NOWHERE, "%s takes on or off", key);
}

static bool read_baseline(Auditing *auditing, const char *name)
{
    Problem *problem = &auditing->call->problem;
    Text text = {0};
    const bool is_read = files_read(name, PROJECT_FILE_LIMIT, &text, problem);
    const char *json = text_string(&text);
    json_t *log = json_loads(json + (util_starts(json, "\ufeff") ? 3 : 0), 0, NULL);
    auditing->baseline =
        json_incref(json_object_get(json_array_get(json_object_get(log, "runs"), 0), "results"));
    json_decref(log);
    text_free(&text);
    if (is_read && json_is_array(auditing->baseline))
        return true;
    if (is_read)
        problem_set(problem, NOWHERE, "%s is no SARIF log, or is damaged", name);
    problem_hint(problem, "the same audit with sarif=%s in place of baseline= writes one", name);
    return false;
}

static bool read_ranges(Auditing *auditing, const char *path)
{
    Problem *problem = &auditing->call->problem;
    const char *name = project_find_above(path, ".cuwhy-ranges");
    Text raw = {0};
    Text text = {0};
    Problem inner;
    bool ok = !name || files_read(name, SOURCE_BYTE_LIMIT, &raw, problem);
    clean_source(&text, text_string(&raw), raw.length);
    if (ok && !name_ranges_read(&auditing->audit.ranges, text_string(&text), &inner))
        ok = problem_set(problem, NOWHERE, "%s, %s", project_relative_path(name), inner.message);
    text_free(&raw);
    text_free(&text);
    return ok;
}

static bool read_words(Auditing *auditing, StringList *paths)
{
    Call *call = auditing->call;
    const char *baseline = NULL;
    const char *empty = NULL;
    const char *unfollowed = NULL;
    for (int at = 0; at < call->count;) {
        Text word = {0};
        at = call_take_word(call, at, &word);
        const char *text = text_string(&word);
        if (!call_take_value(text, "sarif=", &auditing->sarif) &&
            !call_take_value(text, "baseline=", &baseline) &&
            !call_take_value(text, "empty=", &empty) &&
            !call_take_value(text, "unfollowed=", &unfollowed))
            string_list_add(paths, "%s", text);
        text_free(&word);
    }
    if (paths->count == 0) {
        call_refuse(call, -1, "expected files or folders here; . is the current folder");
        return false;
    }
    return read_switch("empty", empty, &auditing->audit.wants_empty, &call->problem) &&
           read_switch("unfollowed", unfollowed, &auditing->audit.wants_unfollowed,
                       &call->problem) &&
           (!baseline || read_baseline(auditing, baseline)) &&
           (!auditing->sarif || files_may_replace(auditing->sarif, SARIF_TITLE, &call->problem)) &&
           read_ranges(auditing, paths->items[0]);
}

static void audit_paths(Auditing *auditing, const StringList *paths)
{
    Session *session = auditing->call->session;
    Project *project = &auditing->project;
    Audit *audit = &auditing->audit;
    Problem problem;
    for (size_t i = 0; i < paths->count; i++) {
        if (!project_add(project, paths->items[i], &problem)) {
            output_problem(session, &problem, "");
            auditing->is_whole = false;
        }
    }
    for (size_t i = 0; i < project->count && !session_is_interrupted(session, "auditing"); i++) {
        if (!audit_file(auditing->call, project, project->listed[i], audit, &problem)) {
            output_problem(session, &problem, "");
            auditing->is_whole = false;
        }
    }
    audit_finish(audit);
    for (size_t i = 0; i < audit->count; i++)
        audit->entries[i].project_path = project_relative_path(audit->entries[i].place.path);
    audit_count(audit, auditing->baseline);
}

static Status show(Auditing *auditing)
{
    Call *call = auditing->call;
    Session *session = call->session;
    const Gpu *gpu = &session->state.target.gpu;
    const Audit *audit = &auditing->audit;
    Text sarif = {0};
    for (const AuditEntry *entry = audit->entries; entry < audit->entries + audit->count; entry++)
        if (!entry->is_known)
            SHOW(session, audit_write_finding(&session->doc, entry), audit_json_finding(entry));
    if (session->interrupted) {
        problem_set(&call->problem, NOWHERE, "the audit was interrupted");
    } else if (auditing->is_whole || audit->files > 0) {
        SHOW(session, audit_write_summary(&session->doc, audit, gpu),
             audit_json_summary(audit, gpu));
        if (auditing->baseline && !audit->known && audit->errors + audit->warnings)
            output_line(session, "No finding is in the baseline. Its paths start at the folder "
                                 "where it was written.");
        if (auditing->sarif) {
            sarif_write(&sarif, audit, gpu, auditing->baseline, auditing->is_whole);
            files_write(auditing->sarif, SARIF_TITLE, &sarif, &call->problem);
        }
    }
    text_free(&sarif);
    session->request = REQUEST_FULL_HEIGHT;
    return !auditing->is_whole || call->problem.message[0]            ? STATUS_NOT_UNDERSTOOD
           : audit->errors || (auditing->baseline && audit->warnings) ? STATUS_FOUND
                                                                      : STATUS_FINE;
}

Status command_audit(Call *call)
{
    Auditing auditing = {call, .is_whole = true};
    StringList paths = {0};
    const bool is_read = read_words(&auditing, &paths);
    if (is_read)
        audit_paths(&auditing, &paths);
    const Status status = is_read ? show(&auditing) : STATUS_NOT_UNDERSTOOD;
    call->session->state.launch = call->before;
    string_list_free(&paths);
    json_decref(auditing.baseline);
    audit_free(&auditing.audit);
    project_free(&auditing.project);
    return status;
}
