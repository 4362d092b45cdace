/* Lists the sectors and the bank conflicts of each access in the source, beside the least possible,
 * and the lines on which warps diverge. */
#include "cuwhy/report/kernel.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/report/json.h"
#include "cuwhy/report/simulation.h"

static bool is_shared(const TrafficRow *row)
{
    return row->buffer.kind >= BUFFER_SHARED;
}

static const char *buffer_name(const Evidence *evidence, const TrafficRow *row)
{
    return buffer_of(evidence, &row->buffer, 1, evidence_line(evidence, row->place)).name;
}

static const char *verb_of(const TrafficRow *row)
{
    return wording_verb(&(ThreadFacts){.access = row->access});
}

void traffic_write(Doc *doc, const Evidence *evidence, const Job *job)
{
    enum { MOST_ROWS = 24, ACCESS = 8, REQUESTS = 28 };
    if (job->traffic_count == 0)
        return;
    doc_text(doc, STYLE_FAINT, "  line  access");
    doc_column(doc, REQUESTS);
    doc_text(doc, STYLE_FAINT, " requests  cost of a warp's request\n");
    for (uint32_t i = 0; i < job->traffic_count && i < MOST_ROWS; i++) {
        const TrafficRow *row = &job->traffic[i];
        const double each = row->transfers / (double)row->requests;
        const double least = row->least_transfers / (double)row->requests;
        const Style style = each >= 2 * least ? STYLE_WARN : STYLE_PLAIN;
        doc_put(doc, STYLE_PLAIN, "%6s", row->place.line ? number_text(row->place.line).s : "");
        doc_column(doc, ACCESS);
        doc_put(doc, STYLE_PLAIN, "%s %s", verb_of(row), buffer_name(evidence, row));
        doc_column(doc, REQUESTS);
        doc_put(doc, STYLE_PLAIN, "%9s  ", number_text(row->requests).s);
        if (is_shared(row))
            doc_put(doc, style, "%.3g bank conflict%s\n", each - least,
                    each - least == 1 ? "" : "s");
        else
            doc_put(doc, style, "%.3g sector%s, %s\n", each, each == 1 ? "" : "s",
                    each < least * 1.005 ? "with none wasted"
                                         : intern_format("where %.3g would do", least));
    }
    if (job->traffic_count > MOST_ROWS)
        doc_put(doc, STYLE_PLAIN, "  and %u more, which --json lists\n",
                job->traffic_count - MOST_ROWS);
}

json_t *traffic_json(const Evidence *evidence, const Job *job)
{
    json_t *list = json_array();
    for (const TrafficRow *row = job->traffic; row < job->traffic + job->traffic_count; row++) {
        const double requests = (double)row->requests;
        json_t *json =
            json_pack("{so ss ss so}", "buffer", report_json_text(buffer_name(evidence, row)),
                      "access", verb_of(row), "space", is_shared(row) ? "shared" : "global",
                      "requests", report_json_count(row->requests));
        if (is_shared(row)) {
            report_json_with(json, "bank_conflicts_per_request",
                             json_real((row->transfers - row->least_transfers) / requests));
        } else {
            report_json_with(json, "sectors_per_request", json_real(row->transfers / requests));
            report_json_with(json, "least_sectors_per_request",
                             json_real(row->least_transfers / requests));
        }
        json_array_append_new(list,
                              simulation_json_line(json, evidence_line(evidence, row->place)));
    }
    return list;
}

void divergence_write(Doc *doc, const Job *job)
{
    enum { MOST_LINES = 12, ALMOST_ALL_PERCENT = 90 };
    int count = 0;
    for (const LineActivity *line = job->activity; line < job->activity + job->activity_count;
         line++) {
        const double percent = 100 * (double)line->active / (double)line->present;
        if (percent >= ALMOST_ALL_PERCENT || ++count > MOST_LINES)
            continue;
        if (count == 1) {
            doc_text(doc, STYLE_PLAIN, "  active threads of a warp: ");
            doc_hang(doc);
        }
        doc_text(doc, STYLE_PLAIN, count > 1 ? ", " : "");
        doc_put(doc, percent < 50 ? STYLE_WARN : STYLE_PLAIN, "%.0f%% on line %u", percent,
                line->place.line);
    }
    doc_text(doc, STYLE_PLAIN,
             count > MOST_LINES ? "; --json lists the rest\n"
             : count            ? "\n"
                                : "");
}

json_t *divergence_json(const Evidence *evidence, const Job *job)
{
    json_t *list = json_array();
    for (const LineActivity *line = job->activity; line < job->activity + job->activity_count;
         line++)
        json_array_append_new(
            list, simulation_json_line(json_pack("{sf so}", "active_share",
                                                 (double)line->active / (double)line->present,
                                                 "times", report_json_count(line->turns)),
                                       evidence_line(evidence, line->place)));
    return list;
}
