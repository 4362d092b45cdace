/* source, save, reset, clear and quit: the commands that every prompt has. */
#include "cuwhy/commands/table.h"

#include "cuwhy/commands/files.h"
#include "cuwhy/commands/script.h"
#include "cuwhy/report/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define TRANSCRIPT_TITLE "# cuwhy transcript"

static int open_argument(Call *call, int flags)
{
    if (call->count == 0) {
        call_refuse(call, -1, "expected the name of a file here");
        return -1;
    }
    const int fd = files_open(call->words[0]->text, flags, &call->problem);
    call->problem.span = call->words[0]->span;
    return fd;
}

Status command_source(Call *call)
{
    const int fd = open_argument(call, O_RDONLY);
    if (fd < 0)
        return STATUS_NOT_UNDERSTOOD;
    const Status status = script_run_file(call->session, fd, call->words[0]->text);
    close(fd);
    return status;
}

/* Empty, a device, or an earlier transcript. */
static bool may_replace(int fd)
{
    char start[sizeof TRANSCRIPT_TITLE] = "";
    return lseek(fd, 0, SEEK_END) <= 0 ||
           (pread(fd, start, sizeof start - 1, 0) > 0 && strcmp(start, TRANSCRIPT_TITLE) == 0);
}

Status command_save(Call *call)
{
    Session *session = call->session;
    const int fd = open_argument(call, O_RDWR | O_CREAT);
    if (fd < 0)
        return STATUS_NOT_UNDERSTOOD;
    const char *name = call->words[0]->text;
    if (!may_replace(fd)) {
        close(fd);
        return call_refuse(call, 0, "%s exists and is no transcript, so it is left alone", name);
    }
    Text text = {0};
    text_format(&text, TRANSCRIPT_TITLE "%s\n",
                session->transcript_cut ? ", without its start" : "");
    layout_doc(&text, &session->transcript, LAYOUT_UNLIMITED, INK_NONE);
    /* Written over the old one and then cut, so a full disk does not leave it empty. */
    lseek(fd, 0, SEEK_SET);
    bool written = dprintf(fd, "%s", text.data) == (int)text.length &&
                   (ftruncate(fd, (off_t)text.length) == 0 || errno == EINVAL);
    written = close(fd) == 0 && written;
    text_free(&text);
    if (!written)
        return call_refuse(call, 0, "cannot write %s: %s", name, strerror(errno));
    session_tell(session, "Saved %s to %s",
                 session->transcript_cut ? "the last megabyte or more of the transcript"
                                         : "the transcript",
                 name);
    return STATUS_FINE;
}

Status command_reset(Call *call)
{
    Launch *launch = &call->session->state.launch;
    const Launch defaults = launch_default();
    launch_take(launch, &defaults, ~(call->edits.named | lesson_locks(call->session->lesson)));
    State *state = &call->session->state;
    names_forget(&state->names, ~call->edits.named, ALL_AXES);
    state->kept = 0;
    state->followed = 0;
    call->session->shelf.asked[0] = '\0';
    if (call->session->frontend.interactive)
        session_tell(call->session, "The launch is back to its defaults");
    return STATUS_FINE;
}

Status command_clear(Call *call)
{
    call->session->wish = WISH_CLEAR;
    return STATUS_FINE;
}

Status command_quit(Call *call)
{
    call->session->wish = WISH_QUIT;
    return STATUS_FINE;
}
