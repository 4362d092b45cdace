/* source, save, undo, reset, mouse, clear and quit: the commands that every prompt has. */
#include "cuwhy/commands/table.h"

#include "cuwhy/commands/script.h"
#include "cuwhy/files/files.h"
#include "cuwhy/report/layout.h"
#include "cuwhy/report/svg.h"
#include "cuwhy/session/output.h"
#include "cuwhy/session/undo.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define TRANSCRIPT_TITLE "# cuwhy transcript"

Status command_source(Call *call)
{
    if (call->count == 0)
        return call_refuse(call, -1, "expected the name of a file here");
    const int fd = files_open(call->words[0]->text, O_RDONLY, &call->problem);
    if (fd < 0)
        return STATUS_NOT_UNDERSTOOD;
    call->is_no_step = true;
    const Status status = script_run_file(call->session, fd, call->words[0]->text);
    close(fd);
    return status;
}

static Status save_picture(Call *call, const char *name)
{
    Session *session = call->session;
    if (!session->picture.marked.length)
        return call_refuse(call, 0, "there is no picture yet; map and occupancy each draw one");
    Text svg = {0};
    svg_write(&svg, &session->picture);
    const bool is_saved = files_write(name, SVG_TITLE, &svg, &call->problem);
    text_free(&svg);
    if (!is_saved)
        return STATUS_NOT_UNDERSTOOD;
    output_line(session, "Saved the last picture to %s", name);
    return STATUS_FINE;
}

Status command_save(Call *call)
{
    Session *session = call->session;
    if (call->count == 0)
        return call_refuse(call, -1, "expected the name of a file here");
    const char *name = call->words[0]->text;
    const char *dot = strrchr(name, '.');
    if (dot && strcasecmp(dot, ".svg") == 0)
        return save_picture(call, name);
    Text text = {0};
    text_format(&text, TRANSCRIPT_TITLE "%s\n",
                session->transcript_cut ? ", without its start" : "");
    layout_doc(&text, &session->transcript, LAYOUT_UNLIMITED, ENCODE_PLAIN);
    const bool is_saved = files_write(name, TRANSCRIPT_TITLE, &text, &call->problem);
    text_free(&text);
    if (!is_saved)
        return STATUS_NOT_UNDERSTOOD;
    output_line(session, "Saved %s to %s",
                session->transcript_cut ? "the last megabyte or more of the transcript"
                                        : "the transcript",
                name);
    return STATUS_FINE;
}

Status command_reset(Call *call)
{
    State *state = &call->session->state;
    Launch launch = launch_default();
    launch_take(&launch, &state->launch, call->edits.named | lesson_locks(state->lesson));
    state_adopt_launch(state, &launch, call->edits.named);
    state->declared = (Declarations){0};
    if (call->session->frontend.interactive)
        output_line(call->session, "The launch is back to its defaults");
    return STATUS_FINE;
}

Status command_undo(Call *call)
{
    Session *session = call->session;
    const State *state = &session->state;
    call->is_no_step = true;
    if (!undo_restore(session)) {
        output_line(session, "There is nothing to undo");
        return STATUS_FINE;
    }
    output_line(session, "Undone; the launch is %s%s%s",
                launch_text(&state->launch, launch_shown(&state->launch)).s,
                state->target.origin == TARGET_NONE ? "" : " on ",
                state->target.origin == TARGET_NONE ? "" : state->target.gpu.name);
    return STATUS_FINE;
}

Status command_mouse(Call *call)
{
    Session *session = call->session;
    const char *word = call->count ? call->words[0]->text : NULL;
    if (word && strcasecmp(word, "on") != 0 && strcasecmp(word, "off") != 0)
        return call_refuse(call, 0, "mouse takes on or off");
    if (word)
        session->mouse_is_off = strcasecmp(word, "off") == 0;
    output_line(
        session,
        session->mouse_is_off
            ? "The mouse is off, so dragging selects text; mouse on brings it back"
            : "The mouse is on. To select text, hold Shift while you drag, or type mouse off");
    return STATUS_FINE;
}

Status command_clear(Call *call)
{
    call->session->request = REQUEST_CLEAR;
    return STATUS_FINE;
}

Status command_quit(Call *call)
{
    call->session->request = REQUEST_QUIT;
    return STATUS_FINE;
}
