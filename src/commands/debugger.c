/* debug, and the commands that move the debugger: next, step, finish, back, continue and thread. */
#include "cuwhy/commands/debugger.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/commands/lesson_answer.h"
#include "cuwhy/commands/pictures.h"
#include "cuwhy/commands/table.h"
#include "cuwhy/commands/user_kernel.h"
#include "cuwhy/commands/why_value.h"
#include "cuwhy/model/fillers.h"
#include "cuwhy/report/cells.h"
#include "cuwhy/report/debugger.h"
#include "cuwhy/report/json.h"
#include "cuwhy/report/origin.h"
#include "cuwhy/session/output.h"

#include <stdlib.h>
#include <string.h>

const char *debugger_expand(const Session *session, const char *text)
{
    const bool is_on = session_is_debugging(session);
    static const char *const forms[][2] = {{"n", "next"},
                                           {"s", "step"},
                                           {"c", "continue"},
                                           {"cont", "continue"},
                                           {"b", "break"},
                                           {"p", "print"},
                                           {"l", "list"},
                                           {"d", "delete"},
                                           {"bt", "info stack"},
                                           {"where", "info stack"},
                                           {"r", "run"},
                                           {"fin", "finish"},
                                           {"backtrace", "info stack"},
                                           {"reverse-next", "back"},
                                           {"i", "info"},
                                           {"p/x", "print /x"},
                                           {"print/x", "print /x"},
                                           {"undisplay", "display none"},
                                           {"cuda thread", "thread"}};
    const char *word = text + strspn(text, " ");
    for (size_t i = 0; i < COUNT_OF(forms) && strlen(text) <= LINE_LIMIT; i++) {
        const char *rest = util_starts(word, forms[i][0]) ? word + strlen(forms[i][0]) : "=";
        const bool is_print = util_starts(forms[i][1], "print");
        /* In a lesson, i < n is an answer. */
        if (strchr(" ", *rest) && !strspn(rest + strspn(rest, " "), is_print ? "=" : "=<>+-*/%") &&
            (is_on || (is_print && !session->state.lesson)))
            return intern_format("%s%s", forms[i][1], rest);
    }
    return text;
}

bool debugger_is_needed(Call *call)
{
    call->is_no_step = true;
    if (session_is_debugging(call->session))
        return true;
    problem_set(&call->problem, NOWHERE, "%s is a command of the debugger, which is not running",
                call->command->name);
    problem_hint(&call->problem, call->session->inspection.run.file.evidence.recording
                                     ? "debug starts it"
                                     : "start it as in debug blur.cu");
    return false;
}

Motion debugger_motion(const Session *session, MotionKind kind)
{
    const Debugger *debugger = &session->inspection.debugger;
    return (Motion){
        kind,
        debugger->position,
        .anchor = debugger->anchor,
        &debugger->breakpoints,
        debugger->is_start ? SEARCH_FROM_POSITION : SEARCH_AFTER_POSITION,
        {.lanes = {debugger->lanes, 0}, {debugger->table, 0}, session->frontend.full_screen}};
}

bool debugger_move(Call *call, Motion *motion)
{
    Debugger *debugger = &call->session->inspection.debugger;
    json_t *view = session_ask(call->session, motion_make, motion, sizeof *motion, &call->problem);
    if (!view)
        return false;
    json_decref(debugger->view);
    debugger->view = view;
    debugger->position = motion->position;
    if (motion->kind == MOVE_NOWHERE)
        return true;
    debugger->anchor = motion->kind == MOVE_TO_THREAD ? debugger->anchor : motion->position;
    debugger->is_start = motion->kind == MOVE_TO_START;
    debugger->moves++;
    return true;
}

static void write_cells(Doc *doc, const CellGrid *grid)
{
    cells_write_title(doc, grid);
    doc_text(doc, STYLE_PLAIN, grid->rows < grid->all_rows ? "; only some rows are shown\n" : "\n");
    cells_write(doc, grid);
}

/* The full screen has panes for the displays. */
static void write_view(Session *session, bool names_launch)
{
    enum { MOST_ROWS = 32 };
    const Inspection *inspection = &session->inspection;
    const json_t *view = inspection->debugger.view;
    const json_t *lanes = json_object_get(view, "lanes");
    const json_t *table = json_object_get(view, "table");
    const int width = session->frontend.width;
    debugger_write_stop(&session->doc, &inspection->run, view, names_launch);
    if (session->frontend.full_screen)
        return;
    if (lanes && inspection->debugger.position.kind == AT_STATEMENT)
        write_cells(&session->doc,
                    (const CellGrid[]){cells_of_lanes(lanes, true, width, MOST_ROWS, 0)});
    if (table)
        write_cells(&session->doc, (const CellGrid[]){cells_of_table(table, width, MOST_ROWS, 0)});
}

void debugger_show(Call *call, bool names_launch)
{
    Session *session = call->session;
    SHOW(session, write_view(session, names_launch),
         report_json_with(json_deep_copy(session->inspection.debugger.view), "command",
                          json_string(call->command->name)));
}

Wanted debugger_words(const Call *call, int first)
{
    return (Wanted){
        intern_format("%.*s", (int)call->words[call->count - 1]->span.end, call->line.text),
        call->words[first]->span.start};
}

static Status start(Call *call, Motion *motion, const char *reason)
{
    Session *session = call->session;
    Debugger *debugger = &session->inspection.debugger;
    if (!debugger_move(call, motion))
        return STATUS_INCOMPLETE;
    debugger->is_on = true;
    debugger->earlier_count = 0;
    for (int i = 0; i < debugger->breakpoints.count; i++)
        debugger->breakpoints.items[i].is_new = true;
    session->request = REQUEST_NONE;
    const LastRun *last = &session->inspection.run;
    SHOW_AS(session, OUTPUT_HEADLINE,
            doc_put(&session->doc, STYLE_PLAIN, "Debugging a simulation with %s%s%s\n",
                    last->file.job ? last->file.evidence.contents : "the program's own data",
                    reason ? ", at the " : "", reason ? reason : ""),
            NULL);
    debugger_show(call, true);
    return STATUS_FINE;
}

static Status start_at_element(Call *call, Span element)
{
    OriginRequest request;
    const json_t *origin = why_value_ask(call, element, &request);
    if (!origin)
        return STATUS_NOT_UNDERSTOOD;
    if (!request.has_writer && !request.has_guard) {
        problem_set(&call->problem, element, "no thread wrote %s, so there is nowhere to stop",
                    answer_text(origin, "element"));
        return STATUS_NOT_UNDERSTOOD;
    }
    Motion motion =
        debugger_motion(call->session, request.has_writer ? MOVE_TO_ACCESS : MOVE_TO_POSITION);
    motion.access = request.writer;
    motion.position = request.guard;
    return start(call, &motion,
                 intern_format(request.has_writer ? "write of %s" : "guard that leaves out %s",
                               answer_text(origin, "element")));
}

/* The last run serves, unless the line or an edit asks for another. */
static bool needs_new_run(Call *call)
{
    Session *session = call->session;
    if (call->count || call->edits.named || !session->inspection.is_checked)
        return true;
    if (session->state.lesson)
        return !inspection_is_current(&session->inspection, &session->state);
    const LoadedCode *code = session->state.loaded.code;
    if (code && user_text_has_file(code) && session->state.simulated.name) {
        Snapshot before;
        snapshot_take(&before, &session->state);
        user_text_refresh(call);
        const bool is_edited = session->state.loaded.code != code;
        snapshot_end(&before, &session->state, true);
        if (is_edited)
            return true;
    }
    return !inspection_is_current(&session->inspection, &session->state);
}

Status command_debug(Call *call)
{
    Session *session = call->session;
    Inspection *inspection = &session->inspection;
    const Span element =
        call->count && !strchr(call->words[0]->text, '/') ? why_value_element(call) : NOWHERE;
    Status status = STATUS_FINE;
    if (call->count == 1 && fillers_list_has(" off stop ", call->words[0]->text) &&
        !user_text_defines(&session->state, call->words[0]->text)) {
        inspection->debugger.is_on = false;
        output_line(session, "The debugger is off; debug starts it again");
        return STATUS_FINE;
    }
    if (element.end && element.start == call->words[0]->span.start)
        return start_at_element(call, element);
    if (needs_new_run(call)) {
        const uint64_t runs = inspection->number;
        session->is_last_line = false;
        const Lesson *lesson = session->state.lesson;
        status = lesson && lesson->kind == LESSON_CODE && !call->count ? lesson_answer_again(call)
                                                                       : command_simulate(call);
        if (call->problem.message[0] || inspection->number == runs || session->interrupted)
            return status;
    }
    Motion motion =
        debugger_motion(session, inspection->run.has_hazard ? MOVE_TO_ACCESS : MOVE_TO_START);
    motion.access = inspection->run.hazard;
    if (inspection->run.has_guard)
        motion = (Motion){MOVE_TO_POSITION, inspection->run.guard, .views = motion.views};
    /* The simulation stands even if there is nothing to debug. */
    if (start(call, &motion, inspection->run.hazard_text) == STATUS_FINE)
        return status;
    output_problem(session, &call->problem, call->line.text);
    call->problem.message[0] = '\0';
    return status == STATUS_FINE ? STATUS_INCOMPLETE : status;
}

static Status move_along(Call *call, MotionKind kind)
{
    enum { MOST_TIMES = 1000 };
    Session *session = call->session;
    Debugger *debugger = &session->inspection.debugger;
    char *end = NULL;
    const long times = call->count ? strtol(call->words[0]->text, &end, 10) : 1;
    if (!debugger_is_needed(call))
        return STATUS_NOT_UNDERSTOOD;
    if (end && (*end || times < 1 || times > MOST_TIMES))
        return call_refuse(call, 0, "%s takes a number of times, from 1 to %d", call->command->name,
                           MOST_TIMES);
    const uint32_t step = debugger->position.step;
    for (long i = 0; i < times; i++) {
        const Position before = debugger->position;
        const bool returns = kind == MOVE_BACK && debugger->earlier_count > 0;
        Motion motion = debugger_motion(session, returns ? MOVE_TO_POSITION : kind);
        motion.from =
            strcmp(call->command->name, "run") == 0 ? SEARCH_FROM_FIRST_LAUNCH : motion.from;
        motion.position = returns ? debugger->earlier[debugger->earlier_count - 1] : before;
        if (!debugger_move(call, &motion))
            return STATUS_INCOMPLETE;
        debugger->earlier_count = kind == MOVE_CONTINUE && motion.position.kind == AT_STATEMENT
                                      ? 0
                                      : debugger->earlier_count - returns;
        if (kind != MOVE_BACK && (kind != MOVE_CONTINUE || motion.position.kind != AT_STATEMENT) &&
            (before.kind == AT_STATEMENT || before.kind != motion.position.kind))
            APPEND(debugger->earlier, debugger->earlier_count, before);
        for (int k = 0; kind == MOVE_CONTINUE && k < debugger->breakpoints.count; k++)
            debugger->breakpoints.items[k].is_new &=
                debugger->breakpoints.items[k].number !=
                    answer_number(json_object_get(debugger->view, "stop"), "breakpoint") &&
                motion.position.kind == AT_STATEMENT;
    }
    debugger->repeat = kind == MOVE_CONTINUE ? "continue" : intern(call->line.text);
    debugger_show(call, debugger->position.step != step);
    return STATUS_FINE;
}

Status command_next(Call *call)
{
    return move_along(call, MOVE_NEXT);
}

Status command_step(Call *call)
{
    return move_along(call, MOVE_STEP);
}

Status command_finish(Call *call)
{
    return move_along(call, MOVE_FINISH);
}

Status command_back(Call *call)
{
    return move_along(call, MOVE_BACK);
}

Status command_continue(Call *call)
{
    return move_along(call, MOVE_CONTINUE);
}

/* "3 7" is a block and a thread, "7" a thread of this block, and "+1" or "-1" counts on. */
static bool read_thread(Call *call, const LaunchFacts *facts, Position *position)
{
    Shape shape = {.blocks = (Int128)facts->grid[0] * facts->grid[1] * facts->grid[2],
                   .threads = (Int128)facts->block[0] * facts->block[1] * facts->block[2]};
    const char *first = call->words[0]->text;
    const bool is_alone = call->count == 1;
    ThreadId id = {0};
    for (int axis = 0; axis < 3; axis++) {
        shape.grid[axis] = facts->grid[axis];
        shape.block[axis] = facts->block[axis];
    }
    if (is_alone && (*first == '+' || *first == '-')) {
        const Int128 all = shape.blocks * shape.threads;
        const Int128 number =
            ((position->block * shape.threads + position->thread + strtoll(first, NULL, 10)) % all +
             all) %
            all;
        position->block = (uint64_t)(number / shape.threads);
        position->thread = (uint32_t)(number % shape.threads);
        return true;
    }
    Scan scan = pictures_scan(call);
    if (!(is_alone ? pictures_read_index(&scan, "threadIdx.", shape.block, id.thread) &&
                         (!scan_peek(&scan) || scan_expected(&scan, "the end of the line"))
                   : pictures_read_thread(call, &shape, &id)))
        return false;
    position->block =
        is_alone
            ? position->block
            : (uint64_t)((id.block[2] * shape.grid[1] + id.block[1]) * shape.grid[0] + id.block[0]);
    position->thread =
        (uint32_t)((id.thread[2] * shape.block[1] + id.thread[1]) * shape.block[0] + id.thread[0]);
    return true;
}

Status debugger_thread(Call *call)
{
    Inspection *inspection = &call->session->inspection;
    Motion motion = debugger_motion(call->session, MOVE_TO_THREAD);
    call->is_no_step = true;
    if (call->count &&
        !read_thread(call, &last_run_launch(&inspection->run, motion.position.step)->facts,
                     &motion.position))
        return STATUS_NOT_UNDERSTOOD;
    if (call->count && !debugger_move(call, &motion))
        return STATUS_INCOMPLETE;
    inspection->debugger.earlier_count = call->count ? 0 : inspection->debugger.earlier_count;
    inspection->debugger.repeat = intern(call->line.text);
    debugger_show(call, !call->count);
    return STATUS_FINE;
}
