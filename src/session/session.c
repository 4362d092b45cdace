/* Starts and ends a session. */
#include "cuwhy/session/session.h"

#include "cuwhy/base/util.h"
#include "cuwhy/simulation/job_file.h"

#include <math.h>
#include <stdlib.h>

void session_start(Session *session, bool json)
{
    *session = (Session){.json = json, .state.launch = launch_default()};
}

void session_end(Session *session)
{
    devices_free(&session->devices);
    compiled_kernel_free(&session->compiled);

    watch_free(session->accesses.watch);
    inspection_free(&session->inspection);
    latest_free(&session->latest);
    text_free(&session->draft);
    state_free(&session->state);
    for (int i = 1; i <= session->undo.count; i++)
        state_free(&session->undo.items[(session->undo.next + UNDO_LIMIT - i) % UNDO_LIMIT].state);
    free(session->undo.items);
    doc_free(&session->picture);
    text_free(&session->unsaved_progress);
    text_free(&session->awaits_yes);
    doc_free(&session->doc);
    doc_free(&session->transcript);
}

void session_run(Session *session, Experiment *experiment, const char *doing)
{
    devices_run(&session->devices, experiment, &(Waiter){session->frontend.wait, doing});
    session->interrupted |= experiment->outcome.stage == STAGE_CANCELLED;
}

json_t *session_ask(Session *session, Inquiry *question, void *data, size_t size, Problem *problem)
{
    enum { LEAST_SECONDS = 60 };
    Patience patience = {{session->frontend.wait, "running the launch again"},
                         fmax(LEAST_SECONDS, (double)session->state.launch.run.timeout_ms / 1000),
                         false};
    json_t *answer =
        last_run_ask(&session->inspection.run, question, data, size, &patience, problem);
    session->interrupted |= patience.was_interrupted;
    return answer;
}

void session_keep_run(Session *session, const State *state, JobFile *file, const Text *ptx,
                      const Diagnosis *diagnosis)
{
    latest_keep_diagnosis(&session->latest, state, diagnosis);
    inspection_keep(&session->inspection, state, file, ptx, diagnosis);
}

const Latest *session_latest(const Session *session)
{
    return latest_if_current(&session->latest, &session->state);
}

bool session_is_debugging(const Session *session)
{
    return inspection_is_debugging(&session->inspection, &session->state);
}

bool session_reads_input(const Session *session)
{
    const Origin *outermost = session->origin;
    while (outermost && outermost->outer)
        outermost = outermost->outer;
    return outermost && !outermost->name;
}

bool session_is_interrupted(Session *session, const char *doing)
{
    const double now = util_now();
    if (now - session->polled_at > 0.05) {
        session->polled_at = now;
        session->interrupted |= !session->frontend.wait(-1, 0, doing);
    }
    return session->interrupted;
}
