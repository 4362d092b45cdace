/* Reads the indices that `map` and `thread` take, and wraps what they answer. */
#include "cuwhy/commands/pictures.h"

#include "cuwhy/commands/table.h"
#include "cuwhy/parse/expr.h"
#include "cuwhy/report/access_map.h"
#include "cuwhy/report/json.h"
#include "cuwhy/session/output.h"

json_t *pictures_json(const Call *call, const char *key, json_t *member)
{
    Judgement judgement;
    judgement_make(&judgement, &call->session->state.target.gpu, &call->session->state.launch);
    return report_json_with(report_json_check(call->command->name, &judgement), key, member);
}

static json_t *json_of_map(Session *session, const MapView *view)
{
    Text text = {0};
    map_write(&session->doc, view, session->frontend.width, MAP_ROWS);
    output_take(session, &text);
    json_t *json = json_pack("{so so}", "layer", report_json_count(view->at[2]), "text",
                             report_json_text(text.data));
    if (view->accesses)
        json_object_update_new(json, access_map_json(view->accesses));
    text_free(&text);
    return json;
}

void pictures_show_map(Call *call, const MapView *view)
{
    Session *session = call->session;
    session->request = REQUEST_MAP;
    session->map = *view;
    doc_clear(&session->picture);
    map_write(&session->picture, view, PICTURE_WIDTH, PICTURE_ROWS);
    SHOW(session, map_write(&session->doc, view, session->frontend.width, MAP_ROWS),
         pictures_json(call, "map", json_of_map(session, view)));
}

Scan pictures_scan(Call *call)
{
    return (Scan){.text = call->line.text,
                  .at = call->words[0]->span.start,
                  .end = call->words[call->count - 1]->span.end,
                  .problem = &call->problem};
}

bool pictures_read_below(Scan *scan, const char *name, const char *axis, Int128 end, Int128 *value)
{
    scan_peek(scan);
    const size_t start = scan->at;
    return expr_read(scan, value) &&
           ((*value >= 0 && *value < end) || problem_set(scan->problem, (Span){start, scan->at},
                                                         "%s%s goes from 0 to %s in this launch",
                                                         name, axis, number_text(end - 1).s));
}

bool pictures_read_index(Scan *scan, const char *name, const Int128 ends[3], Int128 index[3])
{
    const bool bracketed = scan_take(scan, "(") || scan_take(scan, "[");
    int axis = 0;
    do {
        if (!pictures_read_below(scan, name, shape_axis_name(axis), ends[axis], &index[axis]))
            return false;
    } while (++axis < 3 && scan_take(scan, ","));
    return !bracketed || scan_take(scan, ")") || scan_take(scan, "]") ||
           scan_expected(scan, "\")\"");
}

void pictures_show_nothing(Call *call, const char *reason)
{
    SHOW(call->session,
         doc_put(&call->session->doc, STYLE_PLAIN, "There is nothing to show: %s\n", reason),
         pictures_json(call, call->command->name, json_null()));
}

bool pictures_read_thread(Call *call, const Shape *shape, ThreadId *id)
{
    Scan scan = call->count ? pictures_scan(call) : (Scan){0};
    if (call->count == 0)
        call_refuse(call, -1, "expected a block and a thread here");
    else if (pictures_read_index(&scan, "blockIdx.", shape->grid, id->block) &&
             pictures_read_index(&scan, "threadIdx.", shape->block, id->thread) &&
             (!scan_peek(&scan) || scan_expected(&scan, "a setting")))
        return true;
    problem_hint(&call->problem, "give blockIdx and then threadIdx, as in thread 3,2 15,0");
    return false;
}
