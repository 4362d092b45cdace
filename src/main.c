/* cuwhy: reads the options, and hands the session to the front end that they ask for. */
#include "cuwhy/base/nearest.h"
#include "cuwhy/commands/dispatch.h"
#include "cuwhy/commands/script.h"
#include "cuwhy/device/program.h"
#include "cuwhy/ui/plain.h"
#include "cuwhy/ui/screen.h"
#include "cuwhy/ui/signals.h"
#include "cuwhy/ui/stream.h"

#include <ctype.h>
#include <getopt.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *gpu;
    bool json, plain, help, version;
    ColorChoice color;
    char **lines, **words, **program;
    int line_count, word_count;
    Problem problem;
} Options;

static const char usage[] =
    "usage: cuwhy [OPTION]... [-e LINE]... [COMMAND [WORD]...]\n"
    "Explains CUDA launch configurations, and tries them. With no command it opens\n"
    "its full-screen interface, or reads commands from a pipe.\n\n"
    "  --gpu NAME          the target: a device's number, a profile or a file\n"
    "  --json              one JSON object a line for each result\n"
    "  --plain             a line-by-line prompt instead of the full screen\n"
    "  --color=WHEN        auto, always or never\n"
    "  -e LINE             run LINE first; may be repeated\n"
    "  --help, --version\n\n"
    "Exit status: 0 fine, 1 a fault was found, 2 not understood, 3 no usable GPU.\n\n";

static const struct option known_options[] = {
    {"gpu", required_argument, NULL, 'g'},
    {"json", no_argument, NULL, 'j'},
    {"plain", no_argument, NULL, 'p'},
    {"color", required_argument, NULL, 'c'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'V'},
    {0},
};

static void read_color(Options *options, const char *word)
{
    static const char *const choices[] = {"auto", "always", "never"};
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        if (strcmp(word, choices[i]) == 0) {
            options->color = (ColorChoice)i;
            return;
        }
    }
    problem_set(&options->problem, NOWHERE, "--color is auto, always or never");
}

static bool is_tracing(const Options *options)
{
    return options->word_count > 0 && strcasecmp(options->words[0], "trace") == 0;
}

static void refuse_option(Options *options, const char *word)
{
    Nearest nearest = {.word = word + strspn(word, "-")};
    for (const struct option *option = known_options; option->name; option++)
        nearest_offer(&nearest, option->name);
    problem_set(&options->problem, NOWHERE, "there is no option %s", word);
    problem_hint(&options->problem,
                 nearest.name ? "did you mean --%s?" : "--%s lists them; a setting is KEY=VALUE",
                 nearest.name ? nearest.name : "help");
    if (is_tracing(options))
        problem_hint(&options->problem, "put -- before the program, and its options are its own");
}

static void read_options(Options *options, int count, char **arguments)
{
    options->lines = util_resize(NULL, (size_t)count * sizeof(char *));
    options->words = util_resize(NULL, (size_t)count * sizeof(char *));
    while (optind < count) {
        char *word = arguments[optind];
        /* In "grid 32 -1" the last word is a number. */
        if (word[0] == '-' && isdigit((unsigned char)word[1])) {
            options->words[options->word_count++] = arguments[optind++];
            continue;
        }
        if (strcmp(word, "--") == 0 && is_tracing(options)) {
            options->words[options->word_count++] = word;
            options->program = arguments + optind + 1;
            return;
        }
        const int option = getopt_long(count, arguments, "-:e:h", known_options, NULL);
        if (option == -1)
            break;
        options->json |= option == 'j';
        options->plain |= option == 'p';
        options->help |= option == 'h';
        options->version |= option == 'V';
        if (option == 1)
            options->words[options->word_count++] = optarg;
        else if (option == 'e')
            options->lines[options->line_count++] = optarg;
        else if (option == 'g')
            options->gpu = optarg;
        else if (option == 'c')
            read_color(options, optarg);
        else if (option == ':')
            problem_set(&options->problem, NOWHERE, "%s needs a value", word);
        else if (option == '?')
            refuse_option(options, word);
    }
    while (optind < count)
        options->words[options->word_count++] = arguments[optind++];
}

static void converse(Session *session, const Options *options)
{
    const char *term = getenv("TERM");
    const bool fits_screen = !options->plain && !options->json && isatty(STDOUT_FILENO) && term &&
                             strcmp(term, "dumb") != 0;
    if (!fits_screen || !screen_run(session, stream_has_color(options->color, STDOUT_FILENO)))
        plain_run(session);
    session->status = STATUS_FINE;
}

static void serve(Session *session, const Options *options)
{
    if (options->problem.message[0]) {
        session_complain(session, &options->problem, "");
        session->status = STATUS_NOT_UNDERSTOOD;
    } else if (options->version) {
        doc_text(&session->doc, STYLE_PLAIN, "cuwhy " CUWHY_VERSION "\n");
        session_show_prose(session, "version");
    } else if (options->help) {
        doc_text(&session->doc, STYLE_PLAIN, usage);
        session_show_prose(session, "help");
        dispatch_line(session, "help");
    } else if (options->gpu && dispatch_gpu(session, options->gpu) != STATUS_FINE) {
        return;
    } else if (options->line_count + options->word_count > 0) {
        for (int i = 0; i < options->line_count && session->wish != WISH_QUIT; i++)
            script_run_text(session, options->lines[i]);
        if (options->word_count > 0 && session->wish != WISH_QUIT)
            dispatch_arguments(session, options->words, options->word_count, options->program);
    } else if (isatty(STDIN_FILENO)) {
        converse(session, options);
    } else {
        script_run_file(session, STDIN_FILENO, NULL);
    }
}

int main(int count, char **arguments)
{
    Options options = {0};
    Session session;
    /* Only the character set: numbers are printed the same everywhere, so they can be typed back.
     */
    setlocale(LC_CTYPE, "");
    program_note_signals();
    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    read_options(&options, count, arguments);
    session_start(&session, options.json);
    stream_attach(&session, options.color);
    serve(&session, &options);
    const bool written = stream_finish();
    session_end(&session);
    free(options.lines);
    free(options.words);
    if (signals_ending())
        signals_obey(signals_ending());
    return written || session.status > STATUS_NOT_UNDERSTOOD ? (int)session.status
                                                             : STATUS_NOT_UNDERSTOOD;
}
