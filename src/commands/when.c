/* when: the value of a name at which a launch first breaks. */
#include <stdlib.h>

#include "cuwhy/commands/table.h"
#include "cuwhy/commands/threshold.h"
#include "cuwhy/protocol/codec.h"
#include "cuwhy/report/check.h"
#include "cuwhy/report/json.h"
#include "cuwhy/session/output.h"

static void write_side(Doc *doc, const Gpu *gpu, const char *name, Int128 value,
                       const Launch *launch)
{
    Verdict verdict;
    verdict_judge(&verdict, gpu, launch);
    doc_put(doc, STYLE_PLAIN, "  %s = %s: ", name, number_text(value).s);
    doc_hang(doc);
    doc_text(doc, check_style(&verdict), check_word(&verdict));
    doc_put(doc, STYLE_PLAIN, ", %s\n", launch_text(launch, launch_shown(launch)).s);
    if (!verdict_is_sound(&verdict))
        check_write_rule_head(doc, verdict.findings[0].rule, verdict.findings[0].message);
}

static void write_answer(Doc *doc, const Gpu *gpu, const char *name, const Threshold *found)
{
    if (!found->is_used) {
        doc_put(doc, STYLE_STRONG, "No launch uses %s, so its value changes nothing\n", name);
        return;
    }
    if (!found->breaks)
        doc_put(doc, STYLE_STRONG, "No %s from %s to %s breaks %s", name,
                number_text(found->start).s, number_text(found->end - 1).s,
                found->count > 1 ? "the launches that use it" : "the launch");
    else
        doc_put(doc, STYLE_STRONG, "The launch%s%s %s at %s = %s", found->place ? " of " : "",
                found->place ? found->place : "",
                found->end == found->start ? "is already wrong" : "first breaks", name,
                number_text(found->end).s);
    doc_put(doc, STYLE_PLAIN, " on %s (%s)\n", gpu->name, gpu_source_text(gpu));
    if (found->has_before && !found->open && (found->breaks || found->count == 1))
        write_side(doc, gpu, name, found->end - 1, &found->before);
    if (found->breaks)
        write_side(doc, gpu, name, found->end, &found->at);
    if (found->end > found->tried)
        doc_remark(doc, "note", "each value up to %s was tried, and the rest by halving",
                   number_text(found->tried).s);
    if (found->open)
        doc_remark(doc, "not certain",
                   "what rests on another unknown value was taken as 1, in %zu of the launches; "
                   "launches lists them",
                   found->open);
    if (found->wrong)
        doc_remark(doc, "note",
                   "%zu of the launches %s wrong already, and left out; launches lists them",
                   found->wrong, found->wrong > 1 ? "are" : "is");
}

static json_t *json_of_answer(const State *state, const char *name, const Threshold *found)
{
    Judgement judgement;
    judgement_make(&judgement, &state->target.gpu, found->breaks ? &found->at : &state->launch);
    return report_json_with(
        report_json_check("when", &judgement), "when",
        json_pack("{so so so sb sb so}", "name", codec_string(name), "first_bad",
                  found->breaks ? report_json_count(found->end) : json_null(), "last_good",
                  found->end > found->start ? report_json_count(found->end - 1) : json_null(),
                  "used", found->is_used, "certain", found->open == 0, "place",
                  report_json_text(found->breaks ? found->place : NULL)));
}

Status command_when(Call *call)
{
    Session *session = call->session;
    Threshold found;
    if (call->count == 0)
        return call_refuse(call, -1, "expected a name here, such as one from let");
    const char *name = call->words[0]->text;
    const bool ok = threshold_find(session, name, &found, &call->problem);
    if (ok)
        SHOW(session, write_answer(&session->doc, &session->state.target.gpu, name, &found),
             json_of_answer(&session->state, name, &found));
    else if (!session->interrupted)
        problem_hint(&call->problem,
                     "first let %s=1, and use it in a setting such as grid=1,1,%s*6", name, name);
    free(found.place);
    return ok ? STATUS_FINE : STATUS_NOT_UNDERSTOOD;
}
