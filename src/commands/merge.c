/* doctor merge: one table from the records of a whole cluster. */
#include "cuwhy/commands/table.h"
#include "cuwhy/files/files.h"
#include "cuwhy/read/logs/doctor_records.h"
#include "cuwhy/report/fleet.h"
#include "cuwhy/session/output.h"

#include <string.h>

static Status show(Session *session, const Fleet *fleet)
{
    SHOW(session, fleet_write(&session->doc, fleet), fleet_json(fleet));
    return fleet->ok ? STATUS_FINE : STATUS_FOUND;
}

static bool read_records(Call *call, int word, Fleet *fleet)
{
    enum { BYTE_LIMIT = 1 << 29 };
    const Session *session = call->session;
    const char *name = call->words[word]->text;
    const char *obstacle = strcmp(name, "-") != 0 ? NULL
                           : session->frontend.interactive
                               ? "at the prompt, doctor merge needs a file"
                           : session_reads_input(session)
                               ? "standard input holds this script, so doctor merge needs a file"
                               : NULL;
    Text text = {0};
    if (obstacle)
        call_refuse(call, word, "%s", obstacle);
    const bool ok = !obstacle && files_read(name, BYTE_LIMIT, &text, &call->problem);
    if (ok)
        doctor_records_read(fleet, &text);
    text_free(&text);
    return ok;
}

Status doctor_merge(Call *call, int expected)
{
    if (call->count < 2)
        return call_refuse(call, -1, "expected a file of records here, or - for standard input");
    Fleet fleet = {.expected = expected};
    Status status = STATUS_NOT_UNDERSTOOD;
    int word = 1;
    while (word < call->count && read_records(call, word, &fleet))
        word++;
    if (word == call->count) {
        fleet_merge(&fleet);
        status =
            fleet.records > 0 || (expected > 0 && !fleet.damaged)
                ? show(call->session, &fleet)
                : call_refuse(call, 1, "no line here is a whole record from cuwhy doctor --json");
    }
    fleet_free(&fleet);
    return status;
}
