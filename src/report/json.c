/* Writes GPUs, launches, verdicts and runs as JSON. What is unknown is null, never a guess. */
#include "cuwhy/report/json.h"

#include "cuwhy/gpu/errors.h"
#include "cuwhy/gpu/profiles.h"
#include "cuwhy/model/rules.h"
#include "cuwhy/protocol/codec.h"
#include "cuwhy/report/check.h"

#include <stdlib.h>

static void set(json_t *object, const char *key, json_t *value)
{
    json_object_set_new_nocheck(object, key, value);
}

json_t *report_json_text(const char *text)
{
    return text && *text ? codec_string(text) : json_null();
}

json_t *report_json_number(int64_t number)
{
    return number <= UNKNOWN ? json_null() : json_integer(number);
}

json_t *report_json_count(Int128 count)
{
    return count > INT64_MAX ? json_string(number_text(count).s) : json_integer((json_int_t)count);
}

json_t *report_json_axes(const Int128 axes[3])
{
    json_t *list = json_array();
    for (int axis = 0; axis < 3; axis++)
        json_array_append_new(list, report_json_count(axes[axis]));
    return list;
}

json_t *report_json_gpu(const Gpu *gpu)
{
    static const char *const sources[] = {"builtin", "detected", "file"};
    json_t *json = json_object();
    set(json, "name", codec_string(gpu->name));
    set(json, "cc", json_string(gpu_cc_text(gpu->limits.cc).s));
    set(json, "source", json_string(sources[gpu->source]));
    if (gpu->source == GPU_DETECTED)
        set(json, "device", json_integer(gpu->device));
    if (gpu->memory != UNKNOWN && gpu->source != GPU_BUILTIN)
        set(json, "memory", json_integer(gpu->memory));
    return json;
}

static json_t *setting_value(const Launch *launch, SettingId id)
{
    const Int128 *value = launch_value(launch, id);
    if (id == SET_GHOST)
        return report_json_axes(
            (Int128[3]){launch_ghost(launch, 0), launch_ghost(launch, 1), launch_ghost(launch, 2)});
    switch (setting_table[id].kind) {
    case KIND_AXES:
        return report_json_axes(value);
    case KIND_FLAG:
        return json_boolean(*value);
    case KIND_CHOICE:
        return json_string(setting_table[id].choices[(int)*value]);
    case KIND_SECONDS:
        return *value % 1000 ? json_real((double)*value / 1000) : report_json_count(*value / 1000);
    case KIND_ARCH: {
        json_t *list = json_array();
        for (int i = 0; i < launch->kernel.arch.count; i++)
            json_array_append_new(list, json_string(arch_text(&launch->kernel.arch.items[i]).s));
        return list;
    }
    default:
        return report_json_count(*value);
    }
}

json_t *report_json_launch(const Launch *launch)
{
    json_t *json = json_object();
    for (SettingId id = 0; id < SETTING_COUNT; id++)
        if (launch_shown(launch) & SETTING_BIT(id))
            set(json, setting_table[id].key, setting_value(launch, id));
    return json;
}

static json_t *limit_value(const Gpu *gpu, const LimitInfo *limit)
{
    if (limit->kind < LIMIT_TEXT)
        return report_json_number(limit_number(gpu, limit));
    const char *text = limit_text(gpu, limit);
    if (limit->kind == LIMIT_TEXT || !*text)
        return report_json_text(text);
    json_t *list = json_array();
    for (char *end;; text = end) {
        const long long number = strtoll(text, &end, 10);
        if (end == text)
            return list;
        json_array_append_new(list, json_integer(number));
    }
}

json_t *report_json_limit_values(const Gpu *gpu)
{
    json_t *limits = json_pack("{ss}", "cc", gpu_cc_text(gpu->limits.cc).s);
    for (const LimitInfo *limit = limit_table; limit < limit_table + limit_count; limit++)
        set(limits, limit->key, limit_value(gpu, limit));
    return limits;
}

json_t *report_json_limits(const Gpu *gpu)
{
    json_t *identity = report_json_gpu(gpu);
    if (gpu->memory != UNKNOWN)
        set(identity, "memory", json_integer(gpu->memory));
    json_t *borrowed = json_array();
    for (const LimitInfo *limit = limit_table; limit < limit_table + limit_count; limit++)
        if (limit_is_borrowed(gpu, limit))
            json_array_append_new(borrowed, json_string(limit->key));
    return json_pack("{ss si so so so}", "command", "limits", "format", PROFILE_FORMAT, "gpu",
                     identity, "limits", report_json_limit_values(gpu), "from_table", borrowed);
}

static json_t *error_name(int code, bool driver)
{
    const CudaError *error = error_find(code);
    return error ? report_json_text(driver ? error->driver_name : error->name) : json_null();
}

static json_t *errors(const Verdict *verdict)
{
    json_t *json = json_object();
    set(json, "cuda12", error_name(verdict_error(verdict, API_CUDA12), false));
    set(json, "cuda13", error_name(verdict_error(verdict, API_CUDA13), false));
    set(json, "driver", error_name(verdict_error(verdict, API_DRIVER), true));
    return json;
}

static json_t *findings(const Verdict *verdict)
{
    json_t *list = json_array();
    for (const Finding *finding = verdict->findings;
         finding < verdict->findings + verdict->finding_count; finding++) {
        const Rule *rule = &rule_table[finding->rule];
        json_t *json = json_object();
        set(json, "rule", json_string(rule->name));
        set(json, "severity", json_string(rule_severity_name(rule->severity)));
        set(json, "message", codec_string(finding->message));
        json_array_append_new(list, json);
    }
    return list;
}

static json_t *occupancy(const Verdict *verdict)
{
    const Occupancy *of = &verdict->occupancy;
    if (!verdict_is_legal(verdict))
        return json_null();
    json_t *json = json_object();
    set(json, "blocks_per_sm", report_json_number(of->known ? of->blocks : UNKNOWN));
    set(json, "percent", report_json_number(of->known ? occupancy_percent(of) : UNKNOWN));
    set(json, "limited_by",
        report_json_text(of->known ? occupancy_resource_name(of->limiter) : NULL));
    return json;
}

static json_t *coverage(const Coverage *of)
{
    if (!of->known)
        return json_null();
    json_t *json = json_object();
    set(json, "elements", report_json_count(of->elements));
    set(json, "missed", report_json_count(of->missed));
    set(json, "extra_threads", report_json_count(of->extra_threads));
    set(json, "past_end", report_json_count(of->past_end));
    return json;
}

json_t *report_json_with(json_t *object, const char *key, json_t *value)
{
    set(object, key, value);
    return object;
}

static json_t *line_of(const Gpu *gpu, const Launch *launch)
{
    Text line = {0};
    check_line(&line, gpu, launch);
    json_t *json = codec_string(line.data);
    text_free(&line);
    return json;
}

void report_json_repair(json_t *object, const Gpu *gpu, const Launch *before, const Launch *after)
{
    set(object, "fix", line_of(gpu, after));
    set(object, "was", report_json_launch(before));
}

json_t *report_json_check(const char *command, const Judgement *judgement)
{
    const Verdict *verdict = &judgement->verdict;
    const Repair *repair = &judgement->repair;
    json_t *json = json_object();
    set(json, "command", json_string(command));
    set(json, "gpu", report_json_gpu(verdict->gpu));
    set(json, "launch", report_json_launch(verdict->launch));
    set(json, "verdict", json_string(verdict_is_legal(verdict) ? "legal" : "invalid"));
    if (verdict->doubt)
        set(json, "certain", json_false());
    set(json, "cuda_error", errors(verdict));
    set(json, "findings", findings(verdict));
    set(json, "max_block_threads", json_integer(verdict->max_block_threads));
    set(json, "occupancy", occupancy(verdict));
    set(json, "coverage", coverage(&verdict->coverage));
    set(json, "fix",
        repair->found && !verdict_is_sound(verdict) ? line_of(verdict->gpu, &repair->launch)
                                                    : json_null());
    return json;
}

static json_t *answer(Answer value)
{
    return value == ANSWER_UNKNOWN ? json_null() : json_boolean(value);
}

static json_t *measured(const Experiment *experiment)
{
    const WriteCounts *tally = &experiment->outcome.tally;
    if (!experiment->outcome.counted || !experiment_ran(experiment))
        return json_null();
    json_t *json = json_object();
    set(json, "missed", report_json_count(tally->missed));
    set(json, "extra_threads", report_json_count(tally->extra_threads));
    set(json, "past_end", report_json_count(tally->past_end));
    set(json, "written_again", report_json_count((Int128)tally->repeated + tally->onto_others));
    set(json, "agrees", answer(experiment->counts_agree));
    return json;
}

static json_t *reported_error(const Experiment *experiment)
{
    const Outcome *outcome = &experiment->outcome;
    if (outcome->stage > STAGE_FINISHED ||
        (outcome->stage == STAGE_NOT_COMPILED && experiment->simulated))
        return json_null();
    return outcome->error_name[0] ? codec_string(outcome->error_name)
                                  : error_name((int)outcome->error, false);
}

json_t *report_json_run(const Experiment *experiment)
{
    const Outcome *outcome = &experiment->outcome;
    const bool only_validated = outcome->stage == STAGE_TOO_LONG ||
                                outcome->stage == STAGE_TOO_LARGE ||
                                outcome->stage == STAGE_UNUSABLE;
    json_t *json = json_object();
    set(json, "kernel", codec_string(experiment->kernel));
    set(json, "ran_on",
        report_json_text(only_validated          ? NULL
                         : experiment->simulated ? "cpu"
                                                 : "gpu"));
    set(json, "simulated", json_boolean(experiment->simulated));
    set(json, "stage", json_string(codec_stage_name((Stage)outcome->stage)));
    set(json, "predicted", error_name(experiment->predicted, false));
    set(json, "error", reported_error(experiment));
    set(json, "verified", answer(experiment->verified));
    set(json, "as_predicted", json_boolean(experiment->as_predicted));
    set(json, "seconds",
        outcome->stage == STAGE_FINISHED ? json_real(outcome->seconds) : json_null());
    set(json, "measured", measured(experiment));
    set(json, "log", report_json_text(outcome->log));
    return json;
}
