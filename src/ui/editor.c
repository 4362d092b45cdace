/*
 * Sets up readline, with completion and history. History is appended line by line, so a crash or a
 * second cuwhy loses none of it.
 */
#include "cuwhy/ui/editor.h"

#include "cuwhy/commands/complete.h"
#include "cuwhy/files/state_files.h"
#include "cuwhy/ui/signals.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <readline/history.h>
#include <readline/readline.h>

#define PASTE_START "\033[200~"
#define PASTE_END "\033[201~"

enum { HISTORY_LINES = 2000, HISTORY_BYTES = 256 << 10, REPEAT_LIMIT = 200 };

static struct {
    const Session *session;
    Text candidates;
    char *entered;
    bool ended, in_paste;
    Text given;       /* bytes that another view has read for the prompt */
    const char *owed; /* bytes to give readline before any more are read */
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

static bool is_worth_keeping(const char *line)
{
    const HIST_ENTRY *last = history_get(history_base + history_length - 1);
    return line[strspn(line, " \t")] && strlen(line) <= LINE_LIMIT && !strpbrk(line, "\r\n") &&
           !(last && strcmp(last->line, line) == 0);
}

static void load_history(void)
{
    Text lines = {0};
    char *rest = NULL;
    using_history();
    stifle_history(HISTORY_LINES);
    state_file_shorten("history", HISTORY_BYTES);
    state_file_read("history", HISTORY_BYTES, &lines);
    for (const char *line = strtok_r(lines.data, "\r\n", &rest); line;
         line = strtok_r(NULL, "\r\n", &rest))
        if (is_worth_keeping(line))
            add_history(line);
    text_free(&lines);
}

/*
 * Readline waits for the rest of a key's sequence or of a paste. That may never come, since Ctrl-C
 * throws away what the terminal holds, so a signal ends the wait.
 */
static int await_byte(void)
{
    struct pollfd input = {STDIN_FILENO, POLLIN, 0};
    unsigned char byte;

    while (poll(&input, 1, 0) == 0) {
        if (signals_ending() || signals_came(SIGINT) || signals_came(SIGTSTP))
            return EOF;
        signals_poll(&input, 1, -1);
    }
    return read(STDIN_FILENO, &byte, 1) == 1 ? byte : EOF;
}

bool editor_has_input(void)
{
    return editor.given.length > 0;
}

static int take_given(void)
{
    const unsigned char byte = (unsigned char)editor.given.data[0];
    text_shift(&editor.given, 1);
    return byte;
}

/* Readline reads beyond its buffer if a paste has no end, so one that is cut short is given one. */
static int next_byte(FILE *unused)
{
    static char last[sizeof PASTE_START];
    (void)unused;
    int byte = editor_has_input()            ? take_given()
               : editor.owed && *editor.owed ? (unsigned char)*editor.owed++
                                             : await_byte();
    if (byte == EOF && editor.in_paste) {
        editor.owed = PASTE_END;
        byte = (unsigned char)*editor.owed++;
    }
    memmove(last, last + 1, sizeof last - 2);
    last[sizeof last - 2] = (char)byte;
    editor.in_paste |= strcmp(last, PASTE_START) == 0;
    return byte;
}

void editor_start(const Session *session)
{
    editor.session = session;
    rl_readline_name = "cuwhy";
    rl_catch_signals = rl_catch_sigwinch = rl_change_environment = 0;
    rl_getc_function = next_byte;
    rl_attempted_completion_function = complete;
    rl_completer_word_break_characters = " =";
    rl_completer_quote_characters = "\"";
    rl_filename_quote_characters = " ";
    rl_variable_bind("completion-ignore-case", "on");
    rl_variable_bind("show-all-if-ambiguous", "on");
    /* Or a stray Esc before Enter would switch to vi mode, unseen. */
    rl_bind_key_in_map('\r', rl_newline, emacs_meta_keymap);
    rl_bind_key_in_map('\n', rl_newline, emacs_meta_keymap);
    rl_bind_keyseq_in_map(PASTE_START, rl_bracketed_paste_begin, vi_movement_keymap);
    /* Or the rest of an unknown key would be typed, which during a search can crash version 8.2. */
    rl_bind_keyseq_in_map("\033[", rl_skip_csi_sequence, emacs_standard_keymap);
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

static void keep_readline_safe(void)
{
    /* Esc before a number makes it a count, by which a key could be repeated a million times. */
    rl_numeric_arg = rl_numeric_arg > REPEAT_LIMIT ? REPEAT_LIMIT : rl_numeric_arg;
    /* After a search, version 8.2 can free the undo list of an edited entry twice. */
    for (HIST_ENTRY *const *entry = history_list(); entry && *entry; entry++)
        (*entry)->data = NULL;
}

char *editor_read(bool *ended)
{
    editor.entered = NULL;
    rl_callback_read_char();
    keep_readline_safe();
    editor.in_paste = false;
    editor.owed = NULL;
    *ended = editor.ended;
    return editor.entered;
}

void editor_type(const char *bytes)
{
    text_add(&editor.given, bytes);
}

bool editor_drop_lone_escape(void)
{
    enum { EMACS_MODE = 1, PATIENCE_MILLISECONDS = 100 };
    const bool is_lone =
        rl_editing_mode == EMACS_MODE && !editor_has_input() && RL_ISSTATE(RL_STATE_MULTIKEY) &&
        rl_key_sequence_length == 1 && rl_executing_keyseq[0] == '\033' &&
        poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, PATIENCE_MILLISECONDS) == 0;
    if (is_lone)
        rl_callback_sigcleanup();
    return is_lone;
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
    Text entry = {0};
    Problem unimportant;
    if (!is_worth_keeping(line))
        return;
    add_history(line);
    text_format(&entry, "%s\n", line);
    state_file_add("history", "", entry.data, &unimportant);
    text_free(&entry);
}

void editor_end(void)
{
    rl_callback_handler_remove();

    text_free(&editor.candidates);
    text_free(&editor.given);
}
