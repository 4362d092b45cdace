/* selftest: holds the rules to the GPU in front of them. */
#include "cuwhy/commands/options.h"

#include "cuwhy/files/files.h"
#include "cuwhy/gpu/errors.h"
#include "cuwhy/health/probes.h"
#include "cuwhy/report/json.h"
#include "cuwhy/session/output.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { KERNEL_POOL = 100, SHOWN_LIMIT = 200, LOSS_LIMIT = 3 };

#define CSV_HEADER                                                                                 \
    "grid_x,grid_y,grid_z,block_x,block_y,block_z,regs,static_smem,launch_bounds,params,stack,"    \
    "dyn_smem,smem_optin,cluster_x,nonportable,cooperative,predicted,error,agrees\n"

typedef struct {
    Session *session;
    Gpu gpu;
    FILE *csv;
    long planned, launches, refused, uncertain, disagreements;
    int losses;
    json_t *lines;
} Selftest;

static const char *name_of(int64_t code)
{
    return code == ERROR_NONE_REPORTED ? "notCompiled"
           : error_find(code)          ? error_find(code)->name
                                       : "another error";
}

static void write_row(FILE *csv, const Experiment *experiment, const char *answer)
{
    const Launch *launch = &experiment->launch;
    const Int128 values[] = {launch->config.grid[0],
                             launch->config.grid[1],
                             launch->config.grid[2],
                             launch->config.block[0],
                             launch->config.block[1],
                             launch->config.block[2],
                             experiment->outcome.kernel.regs,
                             launch->kernel.static_smem,
                             launch->kernel.bounds,
                             launch->kernel.params,
                             launch->kernel.stack,
                             launch->config.smem,
                             launch_has(launch, SET_OPTIN) ? launch->kernel.optin : -1,
                             launch_has(launch, SET_CLUSTER) ? launch->config.cluster[0] : 0,
                             launch->kernel.nonportable,
                             launch->config.coop};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        fprintf(csv, "%s,", number_text(values[i]).s);
    fprintf(csv, "%s,%s,%d\n", name_of(experiment->predicted), answer, experiment->as_predicted);
}

static void report(Selftest *test, const Experiment *experiment, const char *answer)
{
    Text line = {0};
    text_format(&line, "run empty gpu=%s %s  # predicted %s, got %s", test->gpu.id,
                launch_text(&experiment->typed, launch_shown(&experiment->typed)).s,
                name_of(experiment->predicted), answer);
    json_array_append_new(test->lines, codec_string(line.data));
    output_line(test->session, "reset\n%s", line.data);
    text_free(&line);
}

static bool goes_on(const Selftest *test)
{
    return !test->session->interrupted && test->losses < LOSS_LIMIT;
}

static void attempt(Selftest *test, Launch launch)
{
    Session *session = test->session;
    Experiment experiment;
    Label doing;
    const Outcome *outcome = &experiment.outcome;
    util_format(doing.s, sizeof doing.s, "launch %ld of %ld", test->launches + 1, test->planned);
    experiment_prepare(&experiment, SAMPLE_EMPTY, &test->gpu, &launch);
    experiment.trial.longest_ms = 2; /* a longer one is validated by capture */
    session_run(session, &experiment, doing.s);
    if (session->interrupted)
        return;
    const bool lost = outcome->stage > STAGE_FINISHED || outcome->stage == STAGE_UNUSABLE;
    const char *answer =
        lost ? codec_stage_name((Stage)outcome->stage)
             : name_of(outcome->stage == STAGE_NOT_COMPILED ? ERROR_NONE_REPORTED : outcome->error);
    /* Where a verdict says that it is not certain, either answer bears it out. */
    const bool excused = !lost && !experiment.as_predicted && experiment.verdict.doubt &&
                         outcome->resident_clusters == 0;
    test->launches++;
    test->losses += lost;
    test->refused += outcome->stage == STAGE_REFUSED || outcome->stage == STAGE_NOT_COMPILED;
    test->uncertain += excused;
    if (test->csv)
        write_row(test->csv, &experiment, answer);
    if ((lost || !experiment.as_predicted) && !excused && test->disagreements++ < SHOWN_LIMIT)
        report(test, &experiment, answer);
}

static void run_all(Selftest *test, long random_launches, uint32_t seed)
{
    Launch probes[PROBE_LIMIT];
    const int count = probes_at_limits(&test->gpu, true, probes);
    RandomState rng = probes_seed(seed);
    Launch kernel = launch_default();
    test->planned = count + random_launches;
    for (int i = 0; i < count && goes_on(test); i++)
        attempt(test, probes[i]);
    /* Compiling is what takes time, so each kernel has its launches together. */
    for (long i = 0; i < random_launches && goes_on(test); i++) {
        if (i % (long)number_max(number_divide_up(random_launches, KERNEL_POOL), 10) == 0)
            kernel = probes_random_kernel(&rng, &test->gpu);
        attempt(test, probes_random_launch(&rng, &test->gpu, &kernel));
    }
}

static void write_conclusion(Doc *doc, const Selftest *test, bool ok, int64_t seed, double seconds)
{
    doc_text(doc, ok ? STYLE_GOOD : STYLE_BAD,
             ok                               ? "PASSED"
             : test->launches < test->planned ? "STOPPED"
                                              : "FAILED");
    doc_put(doc, STYLE_PLAIN,
            " on %s: %s in %ld launches, of which CUDA refused %ld; seed %s, %s\n", test->gpu.name,
            number_of(test->disagreements, "disagreement").s, test->launches, test->refused,
            number_text(seed).s, number_duration(seconds).s);
    if (test->uncertain)
        doc_remark(doc, "note",
                   "%ld more were refused where the rules say that they are not certain",
                   test->uncertain);
    if (test->disagreements > SHOWN_LIMIT)
        doc_remark(doc, "note", "only the first %d are shown; csv=FILE saves all", SHOWN_LIMIT);
}

static json_t *json_of(const Selftest *test, bool ok, int64_t seed, double seconds)
{
    return json_pack("{ss so sb sI sI sI sI sI sf sO}", "command", "selftest", "gpu",
                     report_json_gpu(&test->gpu), "ok", ok, "launches", (json_int_t)test->launches,
                     "refused", (json_int_t)test->refused, "uncertain", (json_int_t)test->uncertain,
                     "disagreements", (json_int_t)test->disagreements, "seed", (json_int_t)seed,
                     "seconds", seconds, "lines", test->lines);
}

Status command_selftest(Call *call)
{
    enum { GPU, LAUNCHES, SEED, CSV };
    Option options[] = {{"gpu", 0, 0, 0, NULL},
                        {"launches", 0, 100000000, 10000, NULL},
                        {"seed", 0, UINT32_MAX, 1, NULL},
                        {"csv", 0, 0, 0, NULL}};
    Selftest test = {.session = call->session};
    if (!options_read(call, options, COUNT_OF(options), 0))
        return STATUS_NOT_UNDERSTOOD;
    const Status status = options_device(call, &options[GPU], &test.gpu);
    if (status != STATUS_FINE)
        return status;
    if (options[CSV].text && !files_may_replace(options[CSV].text, CSV_HEADER, &call->problem))
        return STATUS_NOT_UNDERSTOOD;
    char *rows = NULL;
    size_t length = 0;
    test.csv = options[CSV].text ? open_memstream(&rows, &length) : NULL;
    if (test.csv)
        fputs(CSV_HEADER, test.csv);
    const double start = util_now();
    test.lines = json_array();
    run_all(&test, (long)options[LAUNCHES].number, (uint32_t)options[SEED].number);
    const bool ok = test.disagreements == 0 && test.launches == test.planned;
    const double seconds = util_now() - start;
    SHOW(call->session,
         write_conclusion(&call->session->doc, &test, ok, options[SEED].number, seconds),
         json_of(&test, ok, options[SEED].number, seconds));
    json_decref(test.lines);
    if (test.csv)
        fclose(test.csv);
    const bool is_saved =
        !options[CSV].text ||
        files_write(options[CSV].text, CSV_HEADER, &(Text){rows, length, length}, &call->problem);
    free(rows);
    if (!is_saved)
        return STATUS_NOT_UNDERSTOOD;
    return ok ? STATUS_FINE : STATUS_FOUND;
}
