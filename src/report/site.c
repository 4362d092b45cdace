/*
 * Writes the launches that `read` found. How a launch was read comes before its verdict, so that a
 * wrong reading is plain to see.
 */
#include "cuwhy/report/site.h"

#include <string.h>

#include "cuwhy/base/util.h"
#include "cuwhy/model/rules.h"
#include "cuwhy/protocol/codec.h"
#include "cuwhy/report/check.h"
#include "cuwhy/report/json.h"

static Label part_name(Part part)
{
    Label label;
    util_format(label.s, sizeof label.s, "%s%s%s", setting_table[part.setting].key,
                part.axis == ALL_AXES ? "" : ".",
                part.axis == ALL_AXES ? "" : shape_axis_name(part.axis));
    return label;
}

void site_describe_missing(Text *text, const LaunchSite *site)
{
    text_add(text, site->status == SITE_OPEN ? "" : site->reason);
    for (int i = 0; i < site->missing_count; i++) {
        const MissingValue *value = &site->missing[i];
        text_format(text, "%s%s%s%s", i ? "; " : "", value->name, value->name[0] ? " " : "",
                    value->why);
        if (value->line)
            text_format(text, " (line %d)", value->line);
    }
}

void site_describe_condition(Text *text, const Condition *condition)
{
    const Label limit = number_text(condition->limit);
    const bool is_whole = condition->part.axis == ALL_AXES;
    const char *unit = !is_whole                              ? ""
                       : condition->part.setting == SET_BLOCK ? " threads"
                                                              : " bytes";
    if (strcmp(condition->expression, part_name(condition->part).s) == 0) {
        text_format(text, "%s is unknown, and must not pass %s", condition->expression, limit.s);
        return;
    }
    if (is_whole)
        text_format(text, "%s is %s%s, which ",
                    condition->part.setting == SET_BLOCK ? "the block's size"
                                                         : "dynamic shared memory",
                    condition->expression, unit);
    else
        text_format(text, "%s is %s, which ", part_name(condition->part).s, condition->expression);
    if (condition->rule == RULE_ZERO_DIM)
        text_add(text, condition->name ? "is less than 1" : "is 0 for empty input");
    else if (condition->reach)
        text_format(text, "can reach %s and passes %s", number_text(condition->reach).s, limit.s);
    else
        text_format(text, condition->name || condition->size ? "passes %s" : "must not pass %s",
                    limit.s);
    if (!condition->name && condition->size)
        text_format(text, " when each size in it is %s", number_text(condition->size).s);
    if (condition->name && condition->ends && condition->last_bad == condition->first_bad)
        text_format(text, " at %s = %s", condition->name, number_text(condition->first_bad).s);
    else if (condition->name)
        text_format(text, " from %s = %s %s%s", condition->name,
                    number_text(condition->first_bad).s, condition->ends ? "to " : "on",
                    condition->ends ? number_text(condition->last_bad).s : "");
    text_add(text, condition->rule == RULE_SMEM_OPTIN ? ", unless the kernel opts in to more" : "");
}

json_t *site_json_condition(const Condition *condition)
{
    Text message = {0};
    site_describe_condition(&message, condition);
    json_t *json =
        json_pack("{ss ss so so}", "rule", rule_table[condition->rule].name, "setting",
                  part_name(condition->part).s, "expression", codec_string(condition->expression),
                  "limit", report_json_count(condition->limit));
    if (condition->name) {
        json_object_set_new(json, "name", codec_string(condition->name));
        json_object_set_new(json, "first_bad", report_json_count(condition->first_bad));
    }
    if (condition->ends)
        json_object_set_new(json, "last_bad", report_json_count(condition->last_bad));
    json_object_set_new(json, "message", codec_string(message.data));
    text_free(&message);
    return json;
}

void site_write_head(Doc *doc, const char *file, const SiteResult *result)
{
    const LaunchSite *site = result->site;
    doc_put(doc, STYLE_STRONG, "%s:%ld: a launch%s%s", file, site->line, site->kernel ? " of " : "",
            site_kernel_name(site));
    doc_put(doc, STYLE_PLAIN, result->times > 1 ? ", seen %s times\n" : "\n",
            number_text(result->times).s);
    for (size_t i = 0; i < site->step_count; i++) {
        doc_put(doc, STYLE_FAINT, site->steps[i].line ? "  line %d" : "  let", site->steps[i].line);
        doc_column(doc, 12);
        doc_hang(doc);
        doc_put(doc, STYLE_PLAIN, "%s\n", site->steps[i].text);
    }
    for (size_t i = 0; i < site->notes.count; i++)
        doc_remark(doc, "note", "%s", site->notes.items[i]);
    if (result->logged_limit)
        doc_remark(doc, "note", "it failed on another GPU than the target, whose limit is %s bytes",
                   number_text(result->logged_limit).s);
    if (result->kernel)
        doc_remark(doc, "note", "with the resources that the compiler gave %.*s%s",
                   SHORTENED(kernel_title(result->kernel), 200));
    else if (result->fitting > 1)
        doc_remark(doc, "note",
                   "%zu compiled kernels fit this name, so their resources were not used; kernel "
                   "lists them",
                   result->fitting);
}

static void write_conditions(Doc *doc, const LaunchSite *site)
{
    for (size_t i = 0; i < site->condition_count; i++) {
        Text message = {0};
        site_describe_condition(&message, &site->conditions[i]);
        doc_put(doc, STYLE_WARN, "condition[%s]", rule_table[site->conditions[i].rule].name);
        doc_text(doc, STYLE_PLAIN, ": ");
        doc_hang(doc);
        doc_put(doc, STYLE_STRONG, "%s\n", message.data);
        text_free(&message);
    }
    if (site->repeats_unknown)
        check_write_rule_head(doc, RULE_REPEATED_DIM,
                              "the block gives one value three times, and its axes multiply; for a "
                              "row of threads, give it once");
}

static void write_stand_ins(Doc *doc, const LaunchSite *site)
{
    Text parts = {0};
    int count = 0;
    for (SettingId id = 0; id < (SettingId)CODE_SETTING_COUNT; id++)
        for (int axis = 0; axis < 3; axis++)
            if (site->unknown & PART_BIT(id, axis))
                text_format(
                    &parts, "%s%s", count++ ? ", " : "",
                    part_name((Part){id, setting_table[id].kind == KIND_AXES ? axis : ALL_AXES}).s);
    doc_remark(doc, "note",
               "%s %s unknown, and shown below at the least; the verdict holds for any value",
               text_string(&parts), count > 1 ? "are" : "is");
    text_free(&parts);
}

void site_write(Doc *doc, const char *file, const SiteResult *result)
{
    const LaunchSite *site = result->site;
    const Launch *launch = &result->launch;
    site_write_head(doc, file, result);
    if (site->status == SITE_SKIPPED)
        doc_remark(doc, "note", "it does not run: %s", site->reason);
    if (site->status == SITE_OPEN)
        write_stand_ins(doc, site);
    if (site->extra_threads > 0 && !launch_has(launch, SET_SIZE))
        doc_remark(doc, "note",
                   "if the data has %s elements, as the division suggests, a guard must stop %s",
                   number_shape(site->implied_size).s,
                   number_of(site->extra_threads, "extra thread").s);
    if (site->is_code && launch_has(launch, SET_SIZE))
        doc_remark(
            doc, "note",
            "the kernel is assumed to use blockIdx * blockDim + threadIdx on each axis, %s, %s",
            launch->data.index == INDEX_STRIDE ? "in a stride loop" : "for one element per thread",
            launch->data.guard ? "with a guard" : "with no guard");
    check_write(doc, &result->judgement.verdict,
                site->status == SITE_OPEN ? NULL : &result->judgement.repair);
    write_conditions(doc, site);
}

void site_write_body_unseen(Doc *doc, const SiteResult *result)
{
    doc_prose(doc);
    if (result->site->is_julias)
        doc_text(doc, STYLE_PLAIN, JULIA_HINT ".\n");
    else
        doc_put(doc, STYLE_PLAIN, "The kernel's body was not examined; %s and examines it.\n",
                result->site->is_in_script
                    ? "simulate runs the whole script, with the kernel on the CPU,"
                    : "simulate runs the kernel on the CPU");
}

void site_write_open(Doc *doc, const char *file, const SiteResult *result)
{
    const Verdict *verdict = &result->judgement.verdict;
    site_write_head(doc, file, result);
    for (int i = 0; i < verdict->finding_count; i++)
        if (rule_table[verdict->findings[i].rule].severity == SEVERITY_HAZARD)
            check_write_rule_head(doc, verdict->findings[i].rule, verdict->findings[i].message);
    write_conditions(doc, result->site);
    if (result->site->condition_count == 0 && result->site->missing[0].name[0] &&
        !result->site->is_opaque &&
        !(result->site->unknown &
          ~(PART_BITS(SET_GRID) | PART_BITS(SET_BLOCK) | PART_BITS(SET_SMEM))))
        doc_put(doc, STYLE_PLAIN, "No value from 1 up was found that takes it past a limit of %s\n",
                verdict->gpu->name);
}

void site_write_skipped(Doc *doc, const char *file, const LaunchSite *site)
{
    doc_put(doc, STYLE_STRONG, "%s:%ld: ", file, site->line);
    doc_hang(doc);
    doc_put(doc, STYLE_PLAIN, "the launch of %s does not run: %s\n", site_kernel_name(site),
            site->reason);
}

static json_t *json_of_place(const char *file, const SiteResult *result)
{
    const LaunchSite *site = result->site;
    json_t *steps = json_array();
    json_t *notes = json_array();
    for (size_t i = 0; i < site->step_count; i++)
        json_array_append_new(steps, json_pack("{si so}", "line", site->steps[i].line, "text",
                                               codec_string(site->steps[i].text)));
    for (size_t i = 0; i < site->notes.count; i++)
        json_array_append_new(notes, codec_string(site->notes.items[i]));
    json_t *json =
        json_pack("{so sI so sI so so}", "file", codec_string(file), "line", (json_int_t)site->line,
                  "kernel", report_json_text(site_kernel_name(site)), "times",
                  (json_int_t)result->times, "steps", steps, "notes", notes);
    return site->status == SITE_SKIPPED
               ? report_json_with(json, "not_run", json_string(site->reason))
               : json;
}

static json_t *with_unknowns(json_t *json, const LaunchSite *site)
{
    json_t *names = json_array();
    json_t *conditions = json_array();
    for (int i = 0;
         i < site->missing_count && site->status == SITE_OPEN && site->missing[i].name[0]; i++)
        json_array_append_new(names, codec_string(site->missing[i].name));
    for (size_t i = 0; i < site->condition_count; i++)
        json_array_append_new(conditions, site_json_condition(&site->conditions[i]));
    return report_json_with(report_json_with(json, "unknown", names), "conditions", conditions);
}

static json_t *without_stand_ins(json_t *launch, const LaunchSite *site)
{
    for (SettingId id = 0; id < (SettingId)CODE_SETTING_COUNT; id++) {
        for (int axis = 0; axis < 3; axis++) {
            if (site->unknown & PART_BIT(id, axis) && id <= SET_BLOCK)
                json_array_set_new(json_object_get(launch, setting_table[id].key), (size_t)axis,
                                   json_null());
            else if (site->unknown & PART_BIT(id, axis))
                json_object_set_new(launch, setting_table[id].key, json_null());
        }
    }
    return launch;
}

json_t *site_json(const char *file, const SiteResult *result)
{
    json_t *json = report_json_with(report_json_check("read", &result->judgement), "read",
                                    json_of_place(file, result));
    without_stand_ins(json_object_get(json, "launch"), result->site);
    return result->site->status == SITE_OPEN ? with_unknowns(json, result->site) : json;
}

json_t *site_json_open(const char *file, const SiteResult *result)
{
    return with_unknowns(json_pack("{so}", "read", json_of_place(file, result)), result->site);
}

json_t *site_json_skipped(const char *file, const SiteResult *result)
{
    return json_pack("{ss so so}", "command", "read", "gpu",
                     report_json_gpu(result->judgement.verdict.gpu), "read",
                     json_of_place(file, result));
}

void site_write_row(Doc *doc, size_t number, bool is_current, const SiteResult *result)
{
    const LaunchSite *site = result->site;
    const Verdict *verdict = &result->judgement.verdict;
    Text text = {0};
    doc_put(doc, STYLE_CODE, "%c%3zu ", is_current ? '*' : ' ', number);
    doc_hang(doc);
    doc_put(doc, STYLE_STRONG, "line %ld%s%s: ", site->line, site->kernel ? ", " : "",
            site_kernel_name(site));
    if (site->status == SITE_SKIPPED) {
        text_format(&text, "does not run: %s", site->reason);
    } else if (results_has_verdict(result)) {
        doc_text(doc, check_style(verdict), check_word(verdict));
        text_add(&text, ", ");
        if (verdict_is_sound(verdict))
            launch_write(&text, &result->launch, launch_shown(&result->launch), NO_PART);
        else
            text_format(&text, "%s [%s]", verdict->findings[0].message,
                        rule_table[verdict->findings[0].rule].name);
    } else if (site->condition_count > 0) {
        site_describe_condition(&text, &site->conditions[0]);
    } else {
        text_add(&text, "not judged: ");
        site_describe_missing(&text, site);
    }
    doc_put(doc, STYLE_PLAIN, "%s\n", text.data);
    text_free(&text);
}

json_t *site_json_row(const char *file, size_t number, bool is_current, const SiteResult *result)
{
    json_t *json =
        results_has_verdict(result) ? site_json(file, result) : site_json_open(file, result);
    json_object_del(json, "command");
    json_object_del(json, "gpu");
    return report_json_with(report_json_with(json, "number", json_integer((json_int_t)number)),
                            "current", json_boolean(is_current));
}
