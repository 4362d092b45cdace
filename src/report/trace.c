/*
 * Writes the report of `trace` as text. The headlines and the rows under them are a format, which
 * read/logs/trace_log.c reads back.
 */
#include "cuwhy/report/trace.h"

#include "cuwhy/gpu/errors.h"
#include "cuwhy/gpu/profiles.h"
#include "cuwhy/report/check.h"
#include "cuwhy/report/explain.h"

#include <string.h>

enum { NAME_ROOM = 240, ROW_ROOM = 42, ROWS_SHOWN = 10 };

/* "at::fill<…>": no type, arguments or template arguments. */
static void shorten(Text *text, const char *name)
{
    static const char anonymous[] = "(anonymous namespace)::";
    int depth = 0;
    for (name += strncmp(name, "void ", 5) ? 0 : 5; *name; name++) {
        while (util_starts(name, anonymous))
            name += strlen(anonymous);
        if (!*name || (*name == '(' && depth == 0))
            break;
        if (depth == 0)
            text_add_bytes(text, name, 1);
        depth += (*name == '<') - (*name == '>' && depth > 0);
        if (*name == '>' && depth == 0)
            text_add(text, "…>");
    }
}

/* `room` is 0 for no limit. The end of a name says more than its namespaces. */
static void write_name(Doc *doc, const char *name, size_t room)
{
    Text text = {0};
    name = name ? name : TRACE_NO_NAME;
    if (room && strlen(name) > room)
        shorten(&text, name);
    name = text.length ? text.data : name;
    for (const char *scope; room && strlen(name) > room && (scope = strstr(name, "::"));)
        name = scope + 2;
    const bool cut = room && strlen(name) > room;
    doc_bytes(doc, STYLE_STRONG, name, cut ? room - 1 : strlen(name));
    doc_text(doc, STYLE_PLAIN, cut ? "…\n" : "\n");
    text_free(&text);
}

static void write_headline(Doc *doc, Style style, const char *text)
{
    doc_text(doc, STYLE_STRONG, TRACE_MARK);
    doc_hang(doc);
    doc_text(doc, style, text);
}

static void write_circumstances(Doc *doc, const Incident *incident)
{
    const Gpu *gpu = &incident->gpu;
    if (incident->has_gpu) {
        doc_row(doc, "device");
        doc_put(doc, STYLE_PLAIN, "%s (CC %s", gpu->name, gpu_cc_text(gpu->limits.cc).s);
        doc_put(doc, STYLE_PLAIN, gpu->sm_count == UNKNOWN ? ")\n" : ", %s)\n",
                number_of(gpu->sm_count, "SM").s);
    }
    /* An excerpt of a log may lack these. */
    if (incident->call && *incident->call) {
        doc_row(doc, "call");
        doc_put(doc, STYLE_PLAIN, "%s in process %d\n", incident->call, incident->process);
    }
    if (incident->error != ERROR_SUCCESS) {
        doc_row(doc, "answer");
        check_write_error(doc, incident->error);
        doc_text(doc, STYLE_PLAIN, "\n");
    }
}

static void write_suspects(Doc *doc, const Incident *incident, size_t room)
{
    for (int i = 0; i < incident->suspect_count; i++) {
        const Suspect *suspect = &incident->suspects[i];
        doc_row(doc, incident->guilty ? "guilty" : "suspect");
        write_name(doc, suspect->kernel, room);
        if (!suspect->launch.given && suspect->times == 1)
            continue;
        doc_row(doc, "  with");
        doc_text(doc, STYLE_PLAIN, launch_text(&suspect->launch, suspect->launch.given).s);
        doc_put(doc, STYLE_PLAIN, suspect->times > 1 ? " (%s times)\n" : "\n",
                number_text(suspect->times).s);
    }
    if (incident->error == ERROR_MPS_CLIENT_TERMINATED || incident->error == ERROR_EXTERNAL_DEVICE)
        doc_remark(doc, "note",
                   "this error comes from outside the program's kernels, which may all be sound");
    else if (incident->suspect_count == 0)
        doc_remark(doc, "note", "no launch was seen before it");
    else if (!incident->guilty)
        doc_remark(doc, "note",
                   "these are the last launches, the latest first, and only suspects; trace sync "
                   "names the guilty one");
    if (error_find(incident->error))
        doc_remark(doc, "help", "explain %d gives the likely causes", incident->error);
}

static void write_explanation(Doc *doc, const JudgedIncident *judged)
{
    const Verdict *verdict = &judged->judgement.verdict;
    const CudaError *error = error_find(judged->incident->error);
    if (judged->has_verdict && (judged->elsewhere || !verdict_is_legal(verdict))) {
        check_write(doc, verdict, &judged->judgement.repair);
    } else if (judged->has_verdict && judged->incident->kind == EVENT_OPTIN &&
               verdict_has(verdict, RULE_OPTIN_REFUSED)) {
        check_write_findings(doc, verdict);
    } else {
        doc_text(doc, STYLE_PLAIN,
                 judged->has_verdict
                     ? "This is within every limit that cuwhy knows, so the cause lies elsewhere.\n"
                     : "Its device is not known, so it cannot be judged.\n");
        if (error && error->code != ERROR_SUCCESS)
            explain_write_error(doc, error,
                                judged->has_verdict ? verdict->gpu->limits.cc : DEFAULT_CC);
    }
}

void trace_write_incident(Doc *doc, const JudgedIncident *judged, bool whole)
{
    const Incident *incident = judged->incident;
    write_headline(doc, STYLE_BAD, event_table[incident->kind].headline);
    doc_text(doc, STYLE_PLAIN, "\n");
    if (incident->kind != EVENT_FAULT) {
        doc_row(doc, "kernel");
        write_name(doc, incident->kernel, whole ? 0 : NAME_ROOM);
        doc_row(doc, "launch");
        doc_put(doc, STYLE_PLAIN, "%s\n", launch_text(&incident->launch, incident->launch.given).s);
    }
    write_circumstances(doc, incident);
    if (incident->kind == EVENT_FAULT)
        write_suspects(doc, incident, whole ? 0 : NAME_ROOM / 2);
    else
        write_explanation(doc, judged);
    doc_text(doc, STYLE_PLAIN, "\n");
}

void trace_write_obstacle(Doc *doc, const char *obstacle, bool watched_some)
{
    write_headline(doc, STYLE_WARN, watched_some ? TRACE_PARTLY : TRACE_UNSEEN);
    doc_put(doc, STYLE_PLAIN, "%s\n", obstacle);
}

static void write_kernel(Doc *doc, const KernelCount *kernel, bool whole)
{
    Label near = number_text(kernel->near_limit);
    if (kernel->tallest)
        util_format(near.s, sizeof near.s, "%s (%s)", number_text(kernel->near_limit).s,
                    number_text(kernel->tallest).s);
    doc_put(doc, STYLE_PLAIN, "  %9s", number_text(kernel->launches).s);
    Label refused;
    util_format(refused.s, sizeof refused.s, kernel->refused_optins ? "%s+%s" : "%s",
                number_text(kernel->refusals).s, number_text(kernel->refused_optins).s);
    doc_put(doc, kernel->refusals || kernel->refused_optins ? STYLE_BAD : STYLE_PLAIN, " %8s",
            refused.s);
    doc_put(doc, kernel->near_limit ? STYLE_WARN : STYLE_PLAIN, " %12s  ", near.s);
    doc_hang(doc);
    write_name(doc, kernel->name, whole ? 0 : ROW_ROOM);
}

static void write_table(Doc *doc, const Summary *summary, bool whole)
{
    size_t shown = 0;
    doc_put(doc, STYLE_FAINT, "  %9s %8s %12s  kernel\n", "launches", "refused", "near limit");
    for (const KernelCount *kernel = summary->kernels;
         shown < summary->count && (whole || shown < ROWS_SHOWN || shown + 1 == summary->count ||
                                    kernel->refusals || kernel->near_limit);
         shown++)
        write_kernel(doc, kernel++, whole);
    if (shown == summary->count)
        return;
    Label name = number_of(summary->count - shown, "other kernel");
    KernelCount rest = summary_total(summary, shown);
    rest.name = name.s;
    write_kernel(doc, &rest, whole);
}

void trace_write_summary(Doc *doc, const Summary *summary, bool whole)
{
    const KernelCount total = summary_total(summary, 0);
    if (summary->obstacle)
        trace_write_obstacle(doc, summary->obstacle, summary->watched);
    if (!summary->watched)
        return;
    write_headline(doc, STYLE_PLAIN, TRACE_SUMMARY);
    doc_put(doc, STYLE_PLAIN, "%s launch%s", number_text(total.launches).s,
            total.launches == 1 ? "" : "es");
    if (total.refusals)
        doc_put(doc, STYLE_BAD, "; %s refused", number_text(total.refusals).s);
    else
        doc_text(doc, STYLE_GOOD, total.launches ? "; none refused" : "");
    if (total.refused_optins)
        doc_put(doc, STYLE_BAD, "; %s refused", number_of(total.refused_optins, "opt-in").s);
    if (summary->faults)
        doc_put(doc, STYLE_BAD, "; %s", number_of(summary->faults, "fault").s);
    doc_text(doc, STYLE_PLAIN, "\n");
    if (summary->count > 0)
        write_table(doc, summary, whole);
    if (total.refused_optins)
        doc_remark(doc, "note", "a number after + counts refused opt-ins");
    if (total.near_limit)
        doc_remark(doc, "note",
                   "near the limit means a grid.y or grid.z above half of %d, with the largest in "
                   "brackets; twice the batch would be refused",
                   TRACE_GRID_LIMIT);
    if (summary->crowded)
        doc_remark(doc, "note", TRACE_CROWDED " %d different refusals were listed",
                   LEDGER_REFUSALS);
}
