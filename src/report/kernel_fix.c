/* Writes a repair that was checked by simulation. Unlike proposal.c, which prints a pattern of
 * code, it shows a change to the user's own lines. */
#include "cuwhy/report/kernel_fix.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/report/check.h"
#include "cuwhy/report/json.h"
#include "cuwhy/report/proposal.h"
#include "cuwhy/report/simulation.h"

#define OWN_SETTINGS                                                                               \
    (SETTING_BIT(SET_GRID) | SETTING_BIT(SET_BLOCK) | SETTING_BIT(SET_SMEM) |                      \
     SETTING_BIT(SET_OPTIN))

/* The same line of the text before and after the edit. */
typedef struct {
    const char *old, *now;
    int line;
} Change;

static int line_length(const char *line)
{
    return (int)strcspn(line, "\n");
}

static void next_line(Change *change)
{
    change->old += line_length(change->old) + (change->old[line_length(change->old)] != '\0');
    change->now += line_length(change->now) + (change->now[line_length(change->now)] != '\0');
    change->line++;
}

/* Moves on to a line that differs. Returns false at the end. */
static bool find_change(Change *change)
{
    while (*change->now && line_length(change->old) == line_length(change->now) &&
           strncmp(change->old, change->now, (size_t)line_length(change->old)) == 0)
        next_line(change);
    return *change->now;
}

static const char *call_code(const KernelFix *fix)
{
    const LaunchConfig *config = &fix->after->launch.config;
    Text code = {0};
    if (launch_difference(fix->before, &fix->after->launch, SETTING_BIT(SET_OPTIN)) !=
            SETTING_COUNT &&
        launch_has(&fix->after->launch, SET_OPTIN))
        text_format(&code,
                    "cudaFuncSetAttribute(%s, cudaFuncAttributeMaxDynamicSharedMemorySize, %s);\n",
                    fix->after->kernel, number_text(fix->after->launch.kernel.optin).s);
    if (!fix->is_in_text && !fix->is_python)
        text_format(&code, "%s<<<dim3%s, dim3%s%s%s>>>(...);\n", fix->after->kernel,
                    number_point(config->grid).s, number_point(config->block).s,
                    config->smem ? ", " : "", config->smem ? number_text(config->smem).s : "");
    const char *kept = intern(text_string(&code));
    text_free(&code);
    return kept;
}

static void write_change(Doc *doc, const KernelFix *fix)
{
    doc_text(doc, STYLE_PLAIN, "\n");
    doc_text(doc, STYLE_CODE, call_code(fix));
    for (Change change = {fix->text, fix->edited, 1}; find_change(&change); next_line(&change)) {
        doc_put(doc, STYLE_PLAIN, "  --> %s:%d\n", fix->file, change.line);
        doc_put(doc, STYLE_BAD, "- %.*s\n", line_length(change.old), change.old);
        doc_put(doc, STYLE_GOOD, "+ %.*s\n", line_length(change.now), change.now);
    }
}

void kernel_fix_write(Doc *doc, const KernelFix *fix)
{
    const Launch *after = &fix->after->launch;
    const bool is_changed = fix->steps.count > 0;
    const bool is_whole = fix->diagnosis->is_complete;
    check_write_title(
        doc,
        fix->fault || fix->lacks_sync ? STYLE_BAD
        : is_whole                    ? STYLE_GOOD
                                      : STYLE_WARN,
        fix->fault && fix->fault->rule == RULE_BAD_ARGUMENT ? "THE FAULT IS IN AN ARGUMENT"
        : fix->fault
            ? (is_changed ? "THE CODE HAS TO CHANGE TOO" : "THE FAULT IS NOT IN THE LAUNCH")
        : fix->lacks_sync ? "THE MISSING-SYNC IS IN THE HOST'S CODE"
        : is_changed      ? (is_whole ? "FIXED" : "FIXED, AS FAR AS IT RAN")
        : is_whole        ? "NO FAULT FOUND"
                          : "NO FAULT FOUND SO FAR",
        fix->diagnosis->gpu);
    proposal_write_settings(doc, is_changed ? "was" : "launch", STYLE_PLAIN, fix->before,
                            fix->before->given & OWN_SETTINGS);
    if (is_changed)
        proposal_write_settings(doc, "now", STYLE_STRONG, after, after->given & OWN_SETTINGS);
    for (size_t i = 0; i < fix->steps.count; i++) {
        proposal_start_row(doc, i ? "" : "how");
        doc_put(doc, STYLE_PLAIN, "%s\n", fix->steps.items[i]);
    }
    proposal_start_row(doc, "checked");
    doc_put(doc, STYLE_PLAIN, "by simulating %s with %s: %s\n", fix->after->kernel, fix->contents,
            fix->diagnosis->ending);
    simulation_write_uses(doc, fix->after);
    if (!fix->fault && is_whole && fix->partly_written)
        doc_put(doc, STYLE_WARN,
                "Only part of %s is written, and cuwhy cannot tell whether that is meant\n",
                fix->partly_written);
    if (!fix->fault && fix->against)
        doc_put(doc, STYLE_WARN,
                "fix repairs launches, and did not check the result; simulate against=%s does\n",
                fix->against);
    if (!fix->fault && is_changed && is_whole)
        doc_text(doc, STYLE_PLAIN,
                 launch_difference(fix->before, after, SETTING_BIT(SET_BLOCK)) == SETTING_COUNT
                     ? "The kernel stays as it is\n"
                     : "The kernel shows no fault with this block. Whether it computes the same "
                       "cannot be seen, since the old one does not run.\n");
    if (is_changed)
        write_change(doc, fix);
    if (is_changed && fix->is_literal &&
        launch_difference(fix->before, after, SETTING_BIT(SET_GRID)) != SETTING_COUNT)
        doc_remark(doc, "note",
                   "that grid suits only this size; for any size, compute (n + threads - 1) / "
                   "threads along each axis");
    if (fix->fault)
        simulation_write_finding(doc, fix->fault);
}

json_t *kernel_fix_json(const KernelFix *fix)
{
    json_t *json = report_json_with(simulation_json_launch(fix->diagnosis, fix->after), "command",
                                    json_string("fix"));
    json_t *steps = json_array();
    json_t *edits = json_array();
    for (size_t i = 0; i < fix->steps.count; i++)
        json_array_append_new(steps, report_json_text(fix->steps.items[i]));
    for (Change change = {fix->text, fix->edited, 1}; find_change(&change); next_line(&change))
        json_array_append_new(
            edits,
            json_pack(
                "{so si so so}", "file", report_json_text(fix->file), "line", change.line, "old",
                report_json_text(intern_format("%.*s", line_length(change.old), change.old)), "new",
                report_json_text(intern_format("%.*s", line_length(change.now), change.now))));
    json_object_update_new(json,
                           json_pack("{so sb ss so sb}", "steps", steps, "kernel_changes",
                                     fix->fault || fix->changes_constant, "code", call_code(fix),
                                     "edits", edits, "complete", fix->diagnosis->is_complete));
    if (fix->steps.count)
        report_json_repair(json, fix->diagnosis->gpu, fix->before, &fix->after->launch);
    return json;
}
