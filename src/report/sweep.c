/* Writes the ranked rows of `sweep`. A sample's speed is in GB/s. What the user's kernel moves is
 * not known, so it gets a time and a gain. */
#include "cuwhy/report/sweep.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/report/gauges.h"
#include "cuwhy/report/json.h"
#include "cuwhy/report/run.h"

/* Each row is a whole launch, whatever the one before left behind. */
static const char *run_line(const Sweep *sweep, const Launch *launch)
{
    return intern_format(
        "run %s gpu=%s %s%s%s", sweep->kernel, sweep->gpu.id, launch_text(launch, launch->given).s,
        launch_has(launch, SET_INDEX) || sweep->sample == SAMPLE_LOOP ? "" : " index=direct",
        launch->run.wide ? "" : " wide=off");
}

static const char *settings_of(const Sweep *sweep, const SweepRow *row)
{
    const LaunchText shape =
        launch_text(&row->launch, SETTING_BIT(SET_GRID) | SETTING_BIT(SET_BLOCK) |
                                      (row->launch.config.smem ? SETTING_BIT(SET_SMEM) : 0));
    return sweep->define && !row->is_original
               ? intern_format("%s=%s %s", sweep->define, number_text(row->value).s, shape.s)
               : intern(shape.s);
}

static void write_row(Doc *doc, const Sweep *sweep, const SweepRow *row)
{
    static const char *const words[] = {
        [ROW_WRONG] = "WRONG", [ROW_HANGS] = "HANGS", [ROW_REFUSED] = "NOT RUN"};
    const bool is_library = row->kind == ROW_LIBRARY;
    if (row->kind != ROW_TIMED && !is_library) {
        doc_put(doc, row->kind == ROW_REFUSED ? STYLE_WARN : STYLE_BAD, "%*s ",
                row->mapping ? 5 : 9, words[row->kind]);
    } else if (row->mapping) {
        doc_put(doc, STYLE_STRONG, "%5.0f ", row->speed);
    } else {
        doc_put(doc, STYLE_STRONG, "%9.1f", row->seconds * 1e6);
        doc_put(doc, STYLE_PLAIN, " %5.0f%% %5.2f× ",
                100 * (row->slowest - row->fastest) / row->seconds, row->speed);
    }
    if (!row->reason)
        gauges_write_bar(doc, is_library ? STYLE_WARN : STYLE_CODE,
                         row->speed > 0 ? row->speed / sweep->rows[0].speed : 0,
                         row->mapping ? 10 : 8);
    if (row->mapping)
        doc_put(doc, is_library ? STYLE_WARN : STYLE_PLAIN, " %s%s", row->mapping,
                is_library ? "\n" : "");
    if (is_library)
        return;
    if (!row->reason) {
        doc_column(doc, row->mapping ? 31 : 0);
        doc_put(doc, STYLE_PLAIN, "%3d%% ", row->occupancy);
    }
    doc_hang(doc);
    doc_put(doc, STYLE_PLAIN, "%s%s%s\n", settings_of(sweep, row),
            row->is_original ? " (original)"
            : row->reason    ? ": "
                             : "",
            row->reason ? row->reason : "");
}

static void write_rows(Doc *doc, const Sweep *sweep)
{
    for (const SweepRow *row = sweep->rows; row < sweep->rows + sweep->count; row++)
        write_row(doc, sweep, row);
    if (sweep->interrupted)
        doc_remark(doc, "note", "Ctrl-C stopped it");
}

void sweep_write_sample(Doc *doc, const Sweep *sweep, const Launch *data)
{
    const SweepRow *best = sweep_best(sweep);
    if (sweep->failure)
        run_write(doc, sweep->failure, NULL);
    if (sweep->count > 0) {
        doc_put(doc, STYLE_STRONG, "%s of %s on %s", sweep->kernel, number_shape(data->data.size).s,
                sweep->gpu.name);
        doc_put(doc, STYLE_PLAIN, "; median of %d\n", SWEEP_REPEATS);
        if (best)
            doc_remark(doc, "best", "%s", run_line(sweep, &best->launch));
        doc_put(doc, STYLE_FAINT, " GB/s %-11s%-14s%s\n",
                sweep->sample == SAMPLE_COPY ? "in and out" : "written", "mapping",
                "occupancy, launch");
    }
    write_rows(doc, sweep);
    if (sweep_is_cached(sweep))
        doc_remark(doc, "note",
                   "the data fits in the L2 cache of %s, so this is not the speed of memory",
                   number_rough_bytes(sweep->l2_bytes).s);
    if (sweep->skipped && !sweep->interrupted)
        doc_remark(doc, "note", "%s would outlast the timeout",
                   number_of(sweep->skipped, "shape").s);
    if (best)
        doc_remark(doc, "note",
                   "for another row, a z walk is index=stride, and 16 bytes is wide=on");
}

void sweep_write_own(Doc *doc, const Sweep *sweep, const InputValues *values)
{
    const SweepRow *best = sweep_best(sweep);
    doc_put(doc, STYLE_STRONG, "%s on %s", sweep->kernel, sweep->gpu.name);
    doc_put(doc, STYLE_PLAIN, "; median of up to %d launches\n  given: ", SWEEP_REPEATS);
    doc_hang(doc);
    inputs_write(doc, values);
    if (sweep->obstacle) {
        doc_put(doc, STYLE_BAD, "NOT SWEPT: ");
        doc_hang(doc);
        doc_put(doc, STYLE_PLAIN, "%s\n", sweep->obstacle);
        doc_remark(doc, "help", "simulate looks for the fault");
        return;
    }
    if (best)
        doc_remark(doc, "best", "%s, %.2f × as fast as the original", settings_of(sweep, best),
                   best->speed);
    else
        doc_remark(doc, "best", "the original; nothing else is clearly faster");
    doc_text(doc, STYLE_FAINT, "       µs spread   gain     occupancy launch\n");
    write_rows(doc, sweep);
    doc_remark(doc, "note",
               "each started from the same made-up data, and had to give the original's results: "
               "integers exactly, and the rest within " CONTENTS_TOLERANCE);
    if (sweep->has_hazard)
        doc_remark(doc, "note", "the original launch has a fault of its own, which simulate shows");
}

static json_t *json_of_row(const Sweep *sweep, const SweepRow *row)
{
    static const char *const kinds[] = {"timed", "wrong", "hangs", "not-run"};
    if (row->kind == ROW_LIBRARY)
        return json_pack("{ss sf}", "name", row->mapping, "gbps", row->speed);
    json_t *json =
        json_pack("{ss sb sb so so}", "result", kinds[row->kind], "verified",
                  row->kind == ROW_TIMED, "original", row->is_original, "launch",
                  report_json_launch(&row->launch), "reason", report_json_text(row->reason));
    if (sweep->define)
        report_json_with(json, "value",
                         row->is_original ? json_null() : report_json_count(row->value));
    if (!row->reason)
        json_object_update_new(
            json, row->mapping
                      ? json_pack("{ss sf si ss}", "mapping", row->mapping, "gbps", row->speed,
                                  "occupancy", row->occupancy, "run", run_line(sweep, &row->launch))
                      : json_pack("{sf sf sf sf si}", "seconds", row->seconds, "fastest",
                                  row->fastest, "slowest", row->slowest, "gain", row->speed,
                                  "occupancy", row->occupancy));
    return json;
}

json_t *sweep_json(const Sweep *sweep, const InputValues *values)
{
    json_t *rows = json_array();
    json_t *library = values ? NULL : json_array();
    for (const SweepRow *row = sweep->rows; row < sweep->rows + sweep->count; row++)
        json_array_append_new(row->kind == ROW_LIBRARY ? library : rows, json_of_row(sweep, row));
    json_t *json = json_pack(
        "{ss so so sb so}", "command", "sweep", "gpu", report_json_gpu(&sweep->gpu), "kernel",
        report_json_text(sweep->kernel), "ok", sweep_passed(sweep), "rows", rows);
    json_object_update_new(
        json, values
                  ? json_pack("{so so so}", "define", report_json_text(sweep->define), "obstacle",
                              report_json_text(sweep->obstacle), "arguments", inputs_json(values))
                  : json_pack("{sb si so}", "fits_l2", sweep_is_cached(sweep), "skipped",
                              sweep->skipped, "library", library));
    return json;
}
