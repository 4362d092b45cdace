/*
 * Each line goes to the readers of logs. The first megabytes are also kept, to be read as code at
 * the end.
 */
#include "cuwhy/paste/paste.h"

#include "cuwhy/parse/profile.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

size_t paste_offset(const PasteLine *line, const char *at)
{
    size_t offset = strspn(line->text, " ");
    for (const char *low = line->low; low < at && line->text[offset]; low++)
        offset += *low == ' ' ? strspn(line->text + offset, " ") : 1;
    return line->offset + offset;
}

static void flatten(Paste *paste)
{
    text_cut(&paste->flat, 0);
    text_cut(&paste->low, 0);
    text_add_bytes(&paste->flat, paste->cleaned.data, paste->cleaned.length);
    text_add_bytes(&paste->low, paste->cleaned.data, paste->cleaned.length);
    size_t used = 0;
    char before = ' ';
    for (const char *at = paste->cleaned.data; *at; before = *at++) {
        paste->flat.data[used] = *at;
        paste->low.data[used] = (char)(*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at);
        used += *at != ' ' || before != ' ';
    }
    used -= used > 0 && before == ' ';
    paste->flat.data[used] = paste->low.data[used] = '\0';
}

static void read_line(Paste *paste, bool unfinished)
{
    if (!paste->kernels.complete && trace_log_read_json(&paste->trace, text_string(&paste->pending),
                                                        unfinished, paste->line_count + 1)) {
        text_cut(&paste->pending, 0);
        return;
    }
    clean_line(&paste->cleaned, text_string(&paste->pending), paste->pending.length);
    text_cut(&paste->pending, 0);
    flatten(paste);
    const PasteLine line = {paste->cleaned.data,   paste->flat.data,     paste->low.data,
                            paste->line_count + 1, paste->source.length, unfinished};
    /*
     * What cuobjdump says of a binary is about its kernels, whatever their names and strings hold.
     */
    if (paste->kernels.complete) {
        kernels_read_line(&paste->kernels, line.flat, line.number);
        return;
    }
    if (trace_log_read_text(&paste->trace, line.flat, line.number))
        return;
    logs_read_errors(paste, &line);
    const bool is_output = kernels_read_line(&paste->kernels, line.flat, line.number) ||
                           device_query_read(paste, &line) || logs_read_launch(paste, &line);
    paste->has_chevrons |= !is_output && strstr(line.low, "<<<") && strstr(line.low, ">>>(");
    paste->source_cut |= paste->source.length + paste->cleaned.length >= SOURCE_BYTE_LIMIT;
    if (paste->source_cut)
        return;
    clean_hide_line_number(paste->cleaned.data);
    if (is_output)
        text_repeat(&paste->source, " ", (int)paste->cleaned.length);
    else
        text_add(&paste->source, paste->cleaned.data);
}

static void end_line(Paste *paste, bool unfinished)
{
    read_line(paste, unfinished);
    paste->line_count++;
    if (!paste->source_cut && !paste->kernels.complete)
        text_add(&paste->source, "\n");
}

void paste_feed(Paste *paste, const char *bytes, size_t length)
{
    for (const char *end = bytes + length; bytes < end;) {
        const size_t room =
            (size_t)number_min(end - bytes, PASTE_LINE_LIMIT - paste->pending.length);
        size_t taken = 0;
        while (taken < room && bytes[taken] != '\n' && bytes[taken] != '\r')
            taken++;
        text_add_bytes(&paste->pending, bytes, taken);
        bytes += taken;
        paste->after_cr &= taken == 0;
        if (taken < room) {
            if (*bytes == '\r' || !paste->after_cr)
                end_line(paste, false);
            paste->after_cr = *bytes++ == '\r';
        } else if (paste->pending.length == PASTE_LINE_LIMIT) {
            read_line(paste, true);
        }
    }
}

static bool ends_with_any(const char *name, const char *endings)
{
    const char *dot = name ? strrchr(name, '.') : NULL;
    Label ending;
    util_format(ending.s, sizeof ending.s, " %s ", dot ? dot + 1 : "/");
    return strcasestr(endings, ending.s);
}

static bool starts_a_line(const char *text, const char *word)
{
    for (const char *at = text; (at = strstr(at, word)) != NULL; at++)
        if (at == text || at[-1] == '\n')
            return true;
    return false;
}

/* Returns whether the text is plainly code. */
static bool choose_language(Paste *paste, const char *name)
{
    const char *text = text_string(&paste->source);
    const bool c_file = ends_with_any(name, " cu cuh c cc cpp cxx h hpp ");
    const bool python = ends_with_any(name, " py ") || starts_a_line(text, "import ") ||
                        starts_a_line(text, "def ");
    const bool c = strstr(text, "<<<") || strstr(text, "<< <") || strstr(text, "dim3 ") ||
                   strstr(text, "__global__") || strstr(text, "#include") ||
                   (strstr(text, "Launch") && strstr(text, "Kernel(") && strchr(text, ';'));
    /* Python may hold CUDA C++ in a string, as CuPy's and PyCUDA's does. */
    const bool embeds =
        strstr(text, "RawKernel") || strstr(text, "SourceModule") || strstr(text, "RawModule");
    const bool julia = ends_with_any(name, " jl ") || strstr(text, "@cuda ");
    paste->language = c_file                    ? LANGUAGE_C
                      : julia                   ? LANGUAGE_JULIA
                      : c && !python && !embeds ? LANGUAGE_C
                                                : LANGUAGE_PYTHON;
    return c_file || python || c || julia;
}

static bool is_inert(const Findings *code, size_t offset)
{
    size_t low = 0;
    for (size_t high = code->inert_count; low < high;) {
        const size_t middle = (low + high) / 2;
        *(code->inert[middle].end <= offset ? &low : &high) =
            middle + (code->inert[middle].end <= offset);
    }
    return low < code->inert_count && code->inert[low].start <= offset;
}

static bool repeats_code(const Paste *paste, const Sighting *logged)
{
    for (const Sighting *code = paste->code.launches;
         code && code < paste->code.launches + paste->code.count; code++)
        if (code->line == logged->line ||
            launch_difference(&code->launch, &logged->launch,
                              SETTING_BIT(SET_GRID) | SETTING_BIT(SET_BLOCK)) == SETTING_COUNT)
            return true;
    return false;
}

/*
 * In code, `grid = (4, 1, 1)` is a statement, and a comment or a string tells of nothing that ran.
 */
static void drop_what_is_code(Paste *paste, bool plainly_code)
{
    const bool is_code = plainly_code || paste->code.count > 0;
    size_t kept = 0;
    for (Logged *logged = paste->logged; logged && logged < paste->logged + paste->logged_count;
         logged++) {
        const char *text = text_string(&paste->source);
        const char *line = text + number_min(logged->offset, paste->source.length);
        while (line > text && line[-1] != '\n')
            line--;
        const size_t length = strcspn(line, "\n");
        const bool statement = memchr(line, ';', length) || memmem(line, length, " = ", 3) ||
                               memmem(line, length, "dim3", 4);
        if (is_code && (is_inert(&paste->code, logged->offset) ||
                        (logged->loose && (statement || repeats_code(paste, &logged->sighting)))))
            sighting_free(&logged->sighting);
        else
            paste->logged[kept++] = *logged;
    }
    paste->logged_count = kept;

    int errors = 0;
    for (int i = 0; i < paste->error_count; i++) {
        bool keeps = !is_code || !is_inert(&paste->code, paste->errors[i].offset);
        for (int j = 0; j < errors; j++)
            keeps &= paste->errors[j].error != paste->errors[i].error;
        paste->errors[errors] = paste->errors[i];
        errors += keeps;
    }
    paste->error_count = errors;
}

/* A saved `limits --json`, perhaps with a prompt or a fence around it. */
static void read_profile(Paste *paste)
{
    const char *text = text_string(&paste->source);
    const char *start = strchr(text, '{');
    if (!start || paste->gpu_count > 0 || !strstr(start, "\"limits\":") || !strstr(start, "\"cc\""))
        return;
    SeenGpu seen = {0};
    Problem problem;
    if (!profile_from_text(start, &seen.gpu, &problem))
        util_copy(seen.problem, sizeof seen.problem, problem.message);
    APPEND(paste->gpus, paste->gpu_count, seen);
}

bool paste_finish(Paste *paste, const char *name, const Names *names, Problem *problem)
{
    if (paste->pending.length > 0)
        end_line(paste, true);
    trace_log_read_json(&paste->trace, "", false, paste->line_count);
    if (paste->trace.refusal)
        return problem_set(problem, NOWHERE, "%s", paste->trace.refusal);
    device_query_finish(paste);
    read_profile(paste);
    const bool plainly_code = choose_language(paste, name);
    bool ok = true;
    if (paste->source_cut) {
        ok = !(paste->has_chevrons || ends_with_any(name, " cu cuh c cc cpp cxx h hpp py jl ")) ||
             problem_set(problem, NOWHERE, "code may have %d MiB", SOURCE_BYTE_LIMIT >> 20);
        text_cut(&paste->source, 0);
    } else if (paste->gpu_count == 0 || plainly_code) {
        const Source source = {text_string(&paste->source), paste->language, names,
                               names ? names->serial : 0, NULL};
        /* A log that only resembles code is not held to the limits of code. */
        ok = source_read(&source, &paste->code, problem) || !plainly_code;
    }
    drop_what_is_code(paste, plainly_code && !paste->source_cut);
    if (ok)
        problem->message[0] = '\0';
    return ok;
}

bool paste_is_empty(const Paste *paste)
{
    return !(paste->logged_count || paste->error_count || paste->gpu_count ||
             paste->kernels.count || paste->code.count || paste->trace.seen);
}

void paste_free(Paste *paste)
{
    for (size_t i = 0; i < paste->logged_count; i++)
        sighting_free(&paste->logged[i].sighting);
    free(paste->logged);
    free(paste->gpus);
    kernels_free(&paste->kernels);
    trace_log_free(&paste->trace);
    source_free(&paste->code);
    Text *const texts[] = {&paste->source, &paste->pending, &paste->cleaned, &paste->flat,
                           &paste->low};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        text_free(texts[i]);
}
