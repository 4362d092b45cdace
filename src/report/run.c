/* Writes the result of `run` as text. A simulation says what it is before it says anything else. */
#include "cuwhy/report/run.h"

#include "cuwhy/gpu/errors.h"
#include "cuwhy/health/setup.h"
#include "cuwhy/model/rules.h"
#include "cuwhy/report/check.h"

static void write_kernel(Doc *doc, const Experiment *experiment)
{
    const Launch *launch = &experiment->launch;
    const Launch *typed = &experiment->typed;
    doc_row(doc, "launch");
    doc_text(doc, STYLE_STRONG, experiment->kernel);
    doc_put(doc, STYLE_PLAIN, " %s\n", launch_text(launch, launch_shown(launch)).s);

    SettingSet changed = 0;
    for (SettingId id = SET_STATIC; id <= SET_STACK; id++)
        if (*launch_value(typed, id) != 0 && *launch_value(launch, id) != *launch_value(typed, id))
            changed |= SETTING_BIT(id) & ~experiment->set_aside;
    const SettingSet masks[] = {changed, experiment->set_aside};
    for (size_t i = 0; i < COUNT_OF(masks); i++) {
        if (!masks[i])
            continue;
        doc_row(doc, "note");
        doc_put(doc, STYLE_PLAIN,
                i == 0 ? "the compiler did not give exactly %s\n"
                : experiment->sample == SAMPLE_EMPTY
                    ? "%s is set aside: the kernel is built for this GPU\n"
                    : "%s is set aside: this sample kernel has its own\n",
                launch_text(typed, masks[i]).s);
    }
}

static bool is_doubtful(const Experiment *experiment)
{
    return experiment->doubt && (experiment->predicts_fault || !experiment->predicted);
}

static void write_prediction(Doc *doc, const Experiment *experiment)
{
    if (experiment->laxer_compiler) {
        doc_row(doc, "note");
        doc_text(doc, STYLE_PLAIN,
                 "nvcc refuses this kernel, but the driver's own compiler built it\n");
    }
    doc_row(doc, "predicted");
    if (experiment->predicted == ERROR_NONE_REPORTED) {
        doc_text(doc, STYLE_PLAIN, "the compiler refuses the kernel\n");
        return;
    }
    if (is_doubtful(experiment)) {
        doc_put(doc, STYLE_PLAIN, "no error at launch; after that cuwhy cannot tell, since %s\n",
                experiment->doubt);
        return;
    }
    const CudaError *error = error_find(experiment->predicted);
    doc_put(doc, STYLE_PLAIN, "%s%s\n", error->code ? error->name : "no error",
            experiment->predicts_fault ? " at synchronisation"
            : error->code              ? " at launch"
                                       : "");
}

/* In CUDA's own words, where a GPU was asked. */
static void write_error(Doc *doc, const Outcome *outcome)
{
    doc_row(doc, "");
    if (outcome->error_name[0]) {
        doc_put(doc, STYLE_STRONG, "\"%s\"", outcome->error_text);
        doc_put(doc, STYLE_PLAIN, " (%s, %d)", outcome->error_name, (int)outcome->error);
    } else {
        check_write_error(doc, (int)outcome->error);
    }
    doc_text(doc, STYLE_PLAIN, "\n");
}

static void write_answer(Doc *doc, const Experiment *experiment)
{
    const Outcome *outcome = &experiment->outcome;
    Label who = {"simulated"};
    if (!experiment->simulated)
        util_format(who.s, sizeof who.s, "CUDA %s", setup_version_text(outcome->runtime).s);
    doc_row(doc, outcome->through_driver ? "driver API" : who.s);
    if (outcome->stage == STAGE_NOT_COMPILED) {
        doc_text(doc, STYLE_STRONG, "the compiler refused the kernel");
    } else if (outcome->stage == STAGE_TOO_LONG || outcome->stage == STAGE_TOO_LARGE) {
        doc_text(doc, STYLE_STRONG, "accepted but not run");
        doc_text(doc, STYLE_PLAIN, experiment->simulated ? "" : " (validated by stream capture)");
    } else {
        doc_text(doc, STYLE_STRONG,
                 outcome->stage == STAGE_REFUSED   ? "refused at launch"
                 : outcome->stage == STAGE_FAULTED ? "failed at synchronisation"
                                                   : "no error");
    }
    if (!is_doubtful(experiment) || !experiment->as_predicted) {
        doc_text(doc, STYLE_PLAIN, ", ");
        doc_text(doc, experiment->as_predicted ? STYLE_GOOD : STYLE_BAD,
                 experiment->as_predicted ? "as predicted" : "NOT as predicted");
    }
    doc_text(doc, STYLE_PLAIN, "\n");
    if (outcome->error)
        write_error(doc, outcome);
    if (outcome->optin_error) {
        doc_row(doc, "opt-in");
        check_write_error(doc, (int)outcome->optin_error);
        doc_text(doc, STYLE_PLAIN, "\n");
    }
    if (outcome->log[0]) {
        doc_row(doc, "driver log");
        doc_put(doc, STYLE_PLAIN, "%s\n", outcome->log);
    }
}

static void write_time(Doc *doc, const Experiment *experiment)
{
    const Outcome *outcome = &experiment->outcome;
    const Coverage *coverage = &experiment->verdict.coverage;
    doc_row(doc, "time");
    doc_put(doc, STYLE_PLAIN, "%s on the %s", number_duration(outcome->seconds).s,
            experiment->simulated ? "CPU, which says nothing about a GPU's speed" : "GPU");
    if (!experiment->simulated && coverage->known && outcome->seconds > 1e-4)
        doc_put(doc, STYLE_PLAIN, ", %.0f GB/s %s",
                (double)(coverage->elements - coverage->missed) *
                    (experiment->sample == SAMPLE_COPY ? 2 : 4) / outcome->seconds / 1e9,
                experiment->sample == SAMPLE_COPY ? "read and written" : "written");
    doc_text(doc, STYLE_PLAIN, "\n");
}

static void write_data(Doc *doc, const Experiment *experiment)
{
    const WriteCounts *tally = &experiment->outcome.tally;
    const char *cell = sample_table[experiment->sample].cell;
    const struct {
        Int128 count;
        const char *noun, *fate;
    } harms[] = {
        {tally->missed, cell, "never written"},
        {(Int128)tally->repeated + tally->onto_others, "write", "onto another thread's data"},
        {tally->past_end, "write", "past the end"},
        {(Int128)tally->wrong - tally->missed, cell, "with a wrong value"},
        {tally->spoiled, cell, "of ghost layer or padding changed"},
        {tally->beyond, experiment->sample == SAMPLE_COPY ? "guard byte" : "guard cell",
         "after the array silently overwritten"},
    };
    doc_row(doc, "data");
    if (experiment->verified == ANSWER_YES) {
        const Coverage *coverage = &experiment->verdict.coverage;
        doc_put(doc, STYLE_GOOD, "all %s verified",
                coverage->known ? number_of(coverage->elements, cell).s : "of it");
        doc_text(doc, STYLE_PLAIN, ", each written once");
    }
    const char *separator = "";
    for (size_t i = 0; i < COUNT_OF(harms); i++) {
        if (harms[i].count > 0) {
            doc_put(doc, STYLE_BAD, "%s%s %s", separator,
                    number_of(harms[i].count, harms[i].noun).s, harms[i].fate);
            separator = "; ";
        }
    }
    doc_text(doc, STYLE_PLAIN, "\n");
    if (experiment->counts_agree == ANSWER_UNKNOWN)
        return;
    doc_row(doc, "counted");
    doc_put(
        doc, STYLE_PLAIN, "%s missed, %s, %s past the end; ", number_of(tally->missed, "element").s,
        number_of(tally->extra_threads, "extra thread").s, number_of(tally->past_end, "write").s);
    doc_text(doc, experiment->counts_agree ? STYLE_PLAIN : STYLE_BAD,
             experiment->counts_agree ? "cuwhy predicted the same\n"
                                      : "cuwhy predicted OTHER counts\n");
}

static void write_ending(Doc *doc, const Experiment *experiment)
{
    const Outcome *outcome = &experiment->outcome;
    const Label timeout = number_duration((double)experiment->launch.run.timeout_ms / 1000);
    switch (outcome->stage) {
    case STAGE_FINISHED:
        write_time(doc, experiment);
        break;
    case STAGE_TOO_LONG:
        doc_row(doc, "time");
        doc_put(doc, STYLE_PLAIN, "an estimated %s on the %s%s, and timeout is %s\n",
                number_duration(outcome->seconds).s, experiment->simulated ? "CPU" : "GPU",
                sample_table[experiment->sample].cell ? " with its checks" : "", timeout.s);
        break;
    case STAGE_TOO_LARGE:
        doc_row(doc, "data");
        doc_text(doc, STYLE_BAD, "too large");
        doc_put(doc, STYLE_PLAIN, ": it needs %s, and %s %s; give a smaller size\n",
                number_rough_bytes(outcome->needed_bytes).s,
                number_rough_bytes(outcome->free_bytes).s,
                experiment->simulated ? "is what a simulation may take" : "is free on the GPU");
        break;
    case STAGE_TIMED_OUT:
        doc_row(doc, "stopped");
        doc_put(doc, STYLE_BAD, "still running after the timeout of %s\n", timeout.s);
        break;
    case STAGE_CANCELLED:
        doc_row(doc, "stopped");
        doc_text(doc, STYLE_BAD, "interrupted by Ctrl-C\n");
        break;
    case STAGE_LOST:
    case STAGE_UNUSABLE:
        doc_row(doc, "failed");
        doc_text(doc, STYLE_BAD, outcome->log);
        doc_text(doc, STYLE_PLAIN, "; the next run starts a new worker\n");
        break;
    default:
        break;
    }
}

void run_write(Doc *doc, const Experiment *experiment, const Gpu *real)
{
    const Verdict *verdict = &experiment->verdict;
    const Outcome *outcome = &experiment->outcome;
    if (experiment->simulated) {
        doc_text(doc, STYLE_WARN, "SIMULATED");
        doc_text(doc, STYLE_PLAIN, " on the CPU under a profile's rules; ");
        doc_put(doc, STYLE_PLAIN, real ? "gpu=0 runs it on your %s\n" : "no GPU was used%s\n",
                real ? real->name : "");
    }
    check_write_headline(doc, verdict);
    for (int i = 0; i < verdict->finding_count; i++)
        if (rule_table[verdict->findings[i].rule].severity != SEVERITY_ADVICE)
            check_write_rule_head(doc, verdict->findings[i].rule, verdict->findings[i].message);
    write_kernel(doc, experiment);
    write_prediction(doc, experiment);
    if (outcome->stage <= STAGE_FINISHED && outcome->stage != STAGE_UNUSABLE)
        write_answer(doc, experiment);
    if (outcome->counted && (outcome->stage == STAGE_FINISHED || outcome->stage == STAGE_FAULTED))
        write_data(doc, experiment);
    write_ending(doc, experiment);
}
