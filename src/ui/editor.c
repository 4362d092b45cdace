/* History is appended line by line, so a crash or a second cuwhy loses none of it. */
#include "cuwhy/ui/editor.h"

#include "cuwhy/commands/complete.h"
#include "cuwhy/session/files.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <readline/history.h>
#include <readline/readline.h>

enum { HISTORY_LINES = 2000 };

static struct {
    const Session *session;
    Text history_path, candidates;
    char *entered;
    bool ended;
} editor;

static char *next_candidate(const char *word, int index)
{
    static const char *next = "";
    (void)word;
    if (index == 0)
        next = text_string(&editor.candidates);
    const size_t length = strcspn(next, "\n");
    if (length == 0)
        return NULL;
    next += length + 1;
    return strndup(next - length - 1, length);
}

static char **complete(const char *word, int start, int end)
{
    (void)start;
    char *line = strndup(rl_line_buffer, (size_t)end);
    text_cut(&editor.candidates, 0);
    rl_attempted_completion_over =
        !line || !complete_line(editor.session, line, &editor.candidates);
    rl_completion_suppress_append = strchr(text_string(&editor.candidates), '=') != NULL;
    free(line);
    return rl_completion_matches(word, next_candidate);
}

static void load_history(void)
{
    using_history();
    stifle_history(HISTORY_LINES);
    if (!files_state_path("history", &editor.history_path))
        return;
    read_history(editor.history_path.data);
    /* Cutting the file replaces it, which could lose another cuwhy's line; so that is rare. */
    if (history_base > 4 * HISTORY_LINES)
        history_truncate_file(editor.history_path.data, HISTORY_LINES);
}

void editor_start(const Session *session)
{
    editor.session = session;
    rl_readline_name = "cuwhy";
    rl_catch_signals = rl_catch_sigwinch = rl_change_environment = 0;
    rl_attempted_completion_function = complete;
    rl_completer_word_break_characters = " =";
    rl_completer_quote_characters = "\"";
    rl_filename_quote_characters = " ";
    rl_variable_bind("completion-ignore-case", "on");
    rl_variable_bind("show-all-if-ambiguous", "on");
    load_history();
}

static void take_line(char *line)
{
    editor.entered = line;
    editor.ended = line == NULL;
    rl_callback_handler_remove();
}

void editor_listen(void)
{
    rl_callback_handler_install(EDITOR_PROMPT, take_line);
}

char *editor_read(bool *ended)
{
    editor.entered = NULL;
    rl_callback_read_char();
    *ended = editor.ended;
    return editor.entered;
}

void editor_abandon(void)
{
    rl_free_line_state();
    rl_callback_sigcleanup();
    rl_replace_line("", 0);
    rl_callback_handler_remove();
}

void editor_remember(const char *line)
{
    const HIST_ENTRY *last = history_get(history_base + history_length - 1);
    if (!line[strspn(line, " \t")] || strlen(line) > LINE_LIMIT || strpbrk(line, "\r\n") ||
        (last && strcmp(last->line, line) == 0))
        return;
    add_history(line);
    const int fd =
        open(text_string(&editor.history_path), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (fd >= 0) {
        dprintf(fd, "%s\n", line);
        close(fd);
    }
}

void editor_end(void)
{
    rl_callback_handler_remove();
    text_free(&editor.history_path);
    text_free(&editor.candidates);
}
