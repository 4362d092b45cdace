/* The part of a reading that shows a report of `trace` again. */
#include "cuwhy/report/trace.h"
#include "cuwhy/session/reading.h"

static const Incident *worst_of(const TraceLog *log)
{
    const Incident *worst = NULL;
    for (size_t i = 0; i < log->count; i++)
        worst = incident_is_worse(&log->incidents[i], worst) ? &log->incidents[i] : worst;
    return worst;
}

void reading_take_traced_gpu(Session *session, const TraceLog *log)
{
    const Incident *worst = worst_of(log);
    if (worst && worst->has_gpu && !session->state.gpu_chosen && !session->state.gpu_denied) {
        session->state.gpu = worst->gpu;
        session->state.has_gpu = true;
    }
}

static void show_trace_end(Reading *reading, const TraceLog *log)
{
    Problem problem;
    if (log->has_summary) {
        trace_write_summary(&reading->session->doc, &log->summary, false);
        reading_add_member(reading, "summary", trace_json_summary(&log->summary));
    } else {
        doc_text(&reading->session->doc, STYLE_PLAIN,
                 "The report ends before its summary, so more may have failed\n");
        reading_add_member(reading, "summary", json_null());
    }
    reading_show_part(reading);
    if (log->count > 0 || summary_has_failure(&log->summary))
        reading_note_status(reading, STATUS_FOUND);
    if (log->damaged) {
        problem_set(&problem, NOWHERE, "%s:%ld: this line of the trace log is damaged",
                    reading->file, log->damaged);
        session_complain(reading->session, &problem, "");
        reading_note_status(reading, STATUS_NOT_UNDERSTOOD);
    }
}

void reading_show_trace(Reading *reading, const TraceLog *log)
{
    Session *session = reading->session;
    const State *state = &session->state;
    const Incident *worst = worst_of(log);
    json_t *faults = json_array();
    for (size_t i = 0; i < log->count && !session->interrupted; i++) {
        Incident incident = log->incidents[i];
        Judgement judgement;
        launch_take(&incident.launch, &state->launch, reading->named);
        trace_judge(&judgement, &incident, state->gpu_chosen ? &state->gpu : NULL);
        trace_write_incident(&session->doc, &judgement, false);
        reading_show_part(reading);
        if (incident.kind == EVENT_FAULT) {
            json_array_append_new(faults, trace_json_event(&incident));
        } else if (session->json) {
            reading_release_held(reading);
            reading->held = trace_json_incident("read", &judgement);
        }
        if (&log->incidents[i] == worst) {
            reading->has_choice = reading->choice_is_faulty = true;
            reading->choice = incident_launch(&incident);
            reading->choice_index = 0;
        }
    }
    reading_add_member(reading, "faults", faults);
    show_trace_end(reading, log);
}
