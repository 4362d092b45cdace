/* sweep: answers "which block shape should I use?" by measuring. */
#include "cuwhy/commands/options.h"

#include "cuwhy/model/shapes.h"
#include "cuwhy/report/gauges.h"
#include "cuwhy/report/json.h"
#include "cuwhy/report/run.h"

#include <stdlib.h>
#include <string.h>

enum { REPEATS = 9 };

typedef struct {
    const char *mapping;  /* or the name of a library call */
    const Launch *launch; /* NULL for one */
    double gbps;
    int occupancy;
    bool verified;
} Row;

typedef struct {
    Session *session;
    Gpu gpu;
    Kernel kernel;
    Launch data;
    Row rows[SHAPE_LIMIT + 2];
    int count, skipped;
    bool failed;
    double bytes, l2_bytes;
} Sweep;

static int by_speed(const void *a, const void *b)
{
    return (((const Row *)a)->gbps < ((const Row *)b)->gbps) -
           (((const Row *)a)->gbps > ((const Row *)b)->gbps);
}

static void add_library_rows(Sweep *sweep, const Experiment *experiment, double moved)
{
    const Outcome *outcome = &experiment->outcome;
    const bool copies = sweep->kernel == KERNEL_COPY;
    /* A flat call covers padding and ghosts too, and is credited with them. */
    sweep->bytes = (double)coverage_array_cells(&experiment->launch) * (copies ? 2 : 4);
    sweep->l2_bytes = (double)outcome->l2_bytes;
    if (outcome->flat_seconds > 0)
        sweep->rows[sweep->count++] = (Row){copies ? "cudaMemcpy" : "cudaMemset",
                                            .gbps = sweep->bytes / outcome->flat_seconds / 1e9};
    if (outcome->pitched_seconds > 0)
        sweep->rows[sweep->count++] =
            (Row){"cudaMemcpy3D", .gbps = moved / outcome->pitched_seconds / 1e9};
}

/* Returns false if there is no point in going on. */
static bool measure(Sweep *sweep, const Candidate *candidate, const char *doing)
{
    Session *session = sweep->session;
    Experiment experiment;
    const Outcome *outcome = &experiment.outcome;
    experiment_prepare(&experiment, sweep->kernel, &sweep->gpu, &candidate->launch);
    experiment.trial.repeats = REPEATS;
    experiment.trial.library = sweep->bytes <= 0;
    devices_conduct(&session->devices, &experiment, &(Waiter){session->frontend.wait, doing});
    session->interrupted |= outcome->stage == STAGE_CANCELLED;
    if (outcome->stage == STAGE_TOO_LONG || outcome->stage == STAGE_TIMED_OUT ||
        session->interrupted) {
        sweep->skipped++;
        return !session->interrupted;
    }
    if (outcome->stage != STAGE_FINISHED) {
        sweep->failed = true;
        run_write(&session->doc, &experiment, NULL);
        return false;
    }
    Demand demand = verdict_demand(&experiment.verdict);
    demand.regs = (int64_t)number_max(number_min(outcome->kernel.regs, 255), 0);
    const Occupancy occupancy = occupancy_of(&sweep->gpu.limits, demand);
    const double moved =
        (double)experiment.verdict.coverage.elements * (sweep->kernel == KERNEL_COPY ? 2 : 4);
    const bool verified = experiment.verified == ANSWER_YES;
    sweep->failed |= !verified;
    sweep->rows[sweep->count++] =
        (Row){candidate->mapping, &candidate->launch,
              verified && outcome->seconds > 0 ? moved / outcome->seconds / 1e9 : 0,
              occupancy_percent(&occupancy), verified};
    if (experiment.trial.library)
        add_library_rows(sweep, &experiment, moved);
    return true;
}

static void write_line(Text *line, const Sweep *sweep, const Launch *launch)
{
    text_format(line, "run %s gpu=%s ", kernel_table[sweep->kernel].name, sweep->gpu.id);
    launch_write(line, launch, launch->given, NO_PART);
    /* Each row is a whole launch, whatever the one before left behind. */
    text_add(line,
             launch_has(launch, SET_INDEX) || sweep->kernel == KERNEL_LOOP ? "" : " index=direct");
    text_add(line, launch->wide ? "" : " wide=off");
}

static json_t *write_row(Doc *doc, const Sweep *sweep, const Row *row)
{
    const double best = sweep->rows[0].gbps;
    Text text = {0};
    doc_put(doc, row->launch && !row->verified ? STYLE_BAD : STYLE_STRONG,
            row->launch && !row->verified ? "WRONG " : "%5.0f ", row->gbps);
    gauges_write_bar(doc, row->launch ? STYLE_CODE : STYLE_WARN, best > 0 ? row->gbps / best : 0,
                     10);
    doc_put(doc, row->launch ? STYLE_PLAIN : STYLE_WARN, " %s", row->mapping);
    if (!row->launch) {
        doc_text(doc, STYLE_PLAIN, "\n");
        return json_pack("{ss sf}", "name", row->mapping, "gbps", row->gbps);
    }
    launch_write(&text, row->launch, SETTING_BIT(SET_GRID) | SETTING_BIT(SET_BLOCK), NO_PART);
    doc_column(doc, 31);
    doc_put(doc, STYLE_PLAIN, "%3d%% ", row->occupancy);
    doc_hang(doc);
    doc_put(doc, STYLE_PLAIN, "%s\n", text.data);
    text_cut(&text, 0);
    write_line(&text, sweep, row->launch);
    json_t *json = json_pack("{ss sf si sb so ss}", "mapping", row->mapping, "gbps", row->gbps,
                             "occupancy", row->occupancy, "verified", row->verified, "launch",
                             report_json_launch(row->launch), "run", text.data);
    text_free(&text);
    return json;
}

static void show(Sweep *sweep)
{
    Doc *doc = &sweep->session->doc;
    json_t *rows = json_array();
    json_t *library = json_array();
    const Launch *best = NULL;
    const bool cached = sweep->count > 0 && sweep->bytes <= sweep->l2_bytes;
    qsort(sweep->rows, (size_t)sweep->count, sizeof(Row), by_speed);
    if (sweep->count > 0) {
        doc_put(doc, STYLE_STRONG, "%s of %s on %s", kernel_table[sweep->kernel].name,
                number_shape(sweep->data.size).s, sweep->gpu.name);
        doc_put(doc, STYLE_PLAIN, "; median of %d\n", REPEATS);
        doc_put(doc, STYLE_FAINT, " GB/s %-11s%-11s%s\n",
                sweep->kernel == KERNEL_COPY ? "in and out" : "written", "mapping",
                "occupancy and launch");
    }
    for (const Row *row = sweep->rows; row < sweep->rows + sweep->count; row++) {
        json_array_append_new(row->launch ? rows : library, write_row(doc, sweep, row));
        best = !best && row->verified ? row->launch : best;
    }
    if (cached)
        doc_remark(doc, "note",
                   "the data fits in the L2 cache of %s, so this is not the speed of memory",
                   number_rough_bytes(sweep->l2_bytes).s);
    if (sweep->skipped)
        doc_remark(doc, "note",
                   sweep->session->interrupted ? "Ctrl-C stopped it%.0s"
                                               : "%s would outlast the timeout",
                   number_of(sweep->skipped, "shape").s);
    if (best) {
        Text line = {0};
        write_line(&line, sweep, best);
        doc_remark(doc, "best", "%s", line.data);
        doc_remark(doc, "note",
                   "for another row, a z walk is index=stride, and 16 bytes is wide=on");
        text_free(&line);
    }
    session_show_either(sweep->session,
                        json_pack("{ss so ss sb sb si so so}", "command", "sweep", "gpu",
                                  report_json_gpu(&sweep->gpu), "kernel",
                                  kernel_table[sweep->kernel].name, "ok", !sweep->failed && best,
                                  "fits_l2", cached, "skipped", sweep->skipped, "rows", rows,
                                  "library", library));
    sweep->failed |= !best;
}

Status command_sweep(Call *call)
{
    Session *session = call->session;
    Sweep sweep = {session,
                   .kernel = call->count ? kernel_find(call->words[0]->text) : KERNEL_COUNT,
                   .data = session->state.launch};
    if (sweep.kernel != KERNEL_COPY && sweep.kernel != KERNEL_LOOP)
        return call_refuse(call, call->count ? 0 : -1, "sweep takes copy3D or loopTest");
    if (!launch_has(&sweep.data, SET_SIZE))
        return call_refuse(call, -1, "sweep needs the size of the data, such as size=512,512,512");
    const Option named = {.text = call->edits.gpu[0] ? call->edits.gpu : NULL};
    const Status status = options_device(call, &named, &sweep.gpu);
    if (status != STATUS_FINE)
        return status;
    Candidate candidates[SHAPE_LIMIT];
    const int count = shapes_list(&sweep.gpu, sweep.kernel, &sweep.data, candidates);
    /* From the last, so that the library calls are timed beside the fastest kernels. */
    for (int i = count - 1; i >= 0; i--) {
        Label doing;
        util_format(doing.s, sizeof doing.s, "measuring shape %d of %d", count - i, count);
        if (!measure(&sweep, &candidates[i], doing.s))
            break;
    }
    session->wish = WISH_ROOM;
    show(&sweep);
    return sweep.failed || session->interrupted ? STATUS_FOUND : STATUS_FINE;
}
