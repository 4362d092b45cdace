/* doctor: passes only after real work was verified on every GPU. */
#include "cuwhy/commands/options.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/device/checkup.h"
#include "cuwhy/health/launcher.h"
#include "cuwhy/health/setup.h"
#include "cuwhy/protocol/ledger.h"
#include "cuwhy/report/doctor.h"
#include "cuwhy/session/output.h"

#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

typedef struct {
    Session *session;

    Devices devices; /* its own, so that it sees the machine as it is now */
    HostHealth host;
    Launcher launcher;
    bool tests_memory;
} DoctorRun;

static void check_gpus(DoctorRun *run, const Option *only)
{
    Session *session = run->session;
    for (int i = 0; i < run->devices.count && !session->interrupted; i++) {
        GpuHealth card;
        Label doing;
        if (only->text ? i != only->number
                       : !launcher_gives(&run->launcher, i, run->devices.count,
                                         run->devices.facts.has_visible ? run->devices.facts.visible
                                                                        : NULL))
            continue;
        util_format(doing.s, sizeof doing.s, "checking GPU %d of %d", i + 1, run->devices.count);
        checkup_gpu(&run->devices, &run->devices.gpus[i],
                    &(Waiter){session->frontend.wait, doing.s}, run->tests_memory, &card);
        session->interrupted |= card.checks.interrupted;

        run->host.failed += checks_worst(&card.checks) == GRADE_FAILURE;
        run->host.warned += checks_worst(&card.checks) == GRADE_WARNING;
        APPEND(run->host.cards, run->host.card_count, card);
        SHOW(session, doctor_write_gpu(&session->doc, &card), NULL);
    }
}

static void conclude(DoctorRun *run, double seconds)
{
    const SetupFacts *facts = &run->devices.facts;
    HostHealth *host = &run->host;
    host->rank = run->launcher.rank;
    host->ranks = run->launcher.ranks;
    const char *identity = intern_format("%s %ld %d", host->host, host->rank, (int)getpid());
    util_format(host->tag, sizeof host->tag, "%08x",
                (unsigned)ledger_hash(identity, strlen(identity)));
    host->driver = facts->module[0] ? facts->module : setup_library_version(facts);
    host->gpu_count = run->devices.count;
    host->seconds = seconds;
    host->ok = host->card_count > 0 && host->failed == 0 &&
               checks_worst(&host->checks) != GRADE_FAILURE && !run->session->interrupted;
    SHOW(run->session, doctor_write_conclusion(&run->session->doc, host), doctor_json(host));
}

Status command_doctor(Call *call)
{
    Session *session = call->session;
    Option options[] = {{"expect", 1, 1000000, 0, NULL}, {"gpu", 0, 99, 0, NULL}};
    const bool merges = call->count > 0 && strcasecmp(call->words[0]->text, "merge") == 0;
    bool tests_memory = false;
    for (int i = 0; i < call->count && !merges; i++)
        tests_memory |= strcasecmp(call->words[i]->text, "memory") == 0;
    if (!options_read(call, options, merges ? 1 : 2, merges ? call->count : tests_memory))
        return STATUS_NOT_UNDERSTOOD;
    session->request = REQUEST_FULL_HEIGHT;
    if (merges)
        return doctor_merge(call, (int)options[0].number);

    const double start = util_now();
    DoctorRun run = {.session = session, .launcher = launcher_read(), .tests_memory = tests_memory};
    gethostname(run.host.host, sizeof run.host.host);
    worker_stop(&session->devices.worker); /* in exclusive mode it would be in the way */
    const bool usable = checkup_setup(
        &run.devices, &(Waiter){session->frontend.wait, "looking at the driver"}, &run.host.checks);
    session->interrupted |= run.host.checks.interrupted;
    if (usable && options[0].text && run.devices.count != options[0].number)
        checks_add(&run.host.checks, "count",
                   run.devices.count < options[0].number ? GRADE_FAILURE : GRADE_WARNING,
                   "%s, where %d were expected", number_of(run.devices.count, "GPU").s,
                   (int)options[0].number)
            ->cause = "gpu-count";
    if (usable && options[1].text && options[1].number >= run.devices.count)
        checks_add(&run.host.checks, "device", GRADE_FAILURE, "there is no device %d",
                   (int)options[1].number)
            ->cause = "no-device";
    SHOW(session, doctor_write_setup(&session->doc, &run.host), NULL);
    if (usable)
        check_gpus(&run, &options[1]);
    conclude(&run, util_now() - start);
    free(run.host.cards);
    devices_free(&run.devices);
    return run.host.ok ? STATUS_FINE : run.host.card_count > 0 ? STATUS_FOUND : STATUS_NO_GPU;
}
