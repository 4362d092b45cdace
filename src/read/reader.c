/*
 * Splits text into lines, and offers each to the readers of logs. The first megabytes are also
 * kept, to be read as code at the end.
 */
#include "cuwhy/read/reader.h"

#include <stdlib.h>
#include <string.h>

#include "cuwhy/base/intern.h"
#include "cuwhy/base/util.h"
#include "cuwhy/gpu/profile_json.h"
#include "cuwhy/read/clean.h"
#include "cuwhy/read/embedded_code.h"
#include "cuwhy/read/gutter.h"
#include "cuwhy/read/language.h"
#include "cuwhy/read/notebook.h"
#include "cuwhy/read/prose.h"
#include "cuwhy/read/recover.h"

/* A text this long, of which so little looks like code, is a log. */
enum { LOG_LINES = 50, LOG_LINES_FOR_ONE_OF_CODE = 10, QUOTED_LIMIT = 1 << 16 };

static void flatten(Reader *reader)
{
    text_cut(&reader->flat, 0);
    text_cut(&reader->low, 0);
    text_add_bytes(&reader->flat, reader->cleaned.data, reader->cleaned.length);
    text_add_bytes(&reader->low, reader->cleaned.data, reader->cleaned.length);
    size_t used = 0;
    char before = ' ';
    for (const char *at = reader->cleaned.data; *at; before = *at++) {
        reader->flat.data[used] = *at;
        reader->low.data[used] = (char)(*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at);
        used += *at != ' ' || before != ' ';
    }
    used -= used > 0 && before == ' ';
    reader->flat.data[used] = reader->low.data[used] = '\0';
}

static void keep_as_source(Reader *reader, const LogLine *line, bool is_output)
{
    const size_t length = strlen(line->flat);
    const bool has_launch = !is_output && strstr(line->low, "<<<") && strstr(line->low, ">>>(");
    reader->code_lines += !is_output && length > 0 &&
                          (strchr(";{}", line->flat[length - 1]) || line->flat[0] == '#' ||
                           strstr(line->flat, "; //"));
    reader->has_chevrons |= has_launch;
    if (has_launch && reader->quoted.length < QUOTED_LIMIT)
        text_format(&reader->quoted, "%c%ld\n%s;\n", SOURCE_LINE_MARK, line->number, line->flat);
    reader->source_cut |= reader->source.length + reader->cleaned.length >= SOURCE_BYTE_LIMIT;
    if (!reader->source_cut && is_output)
        text_repeat(&reader->source, " ", (int)reader->cleaned.length);
    else if (!reader->source_cut)
        text_add(&reader->source, reader->cleaned.data);
}

static void read_line(Reader *reader, const char *raw, size_t length, bool unfinished)
{
    if (!reader->compiler.kernels.complete &&
        trace_log_read_json(&reader->trace, raw, unfinished, reader->line_count + 1))
        return;
    clean_line(&reader->cleaned, raw, length);
    flatten(reader);
    const LogLine line = {reader->cleaned.data,   reader->flat.data,     reader->low.data,
                          reader->line_count + 1, reader->source.length, unfinished};
    /* What cuobjdump says of a binary is about its kernels, whatever their names and strings hold.
     */
    if (reader->compiler.kernels.complete) {
        compiler_read_line(&reader->compiler, line.flat);
        return;
    }
    if (trace_log_read_text(&reader->trace, line.flat, line.number))
        return;
    logged_errors_read(&reader->errors, &line);
    const bool is_output = sanitizer_read(&reader->sanitizer, &line) ||
                           compiler_read_line(&reader->compiler, line.flat) ||
                           device_query_read(&reader->query, &line) ||
                           logged_launches_read(&reader->logged, &line);
    keep_as_source(reader, &line, is_output || reader->in_outputs);
}

static void end_line(Reader *reader)
{
    reader->line_count++;
    if (!reader->source_cut && !reader->compiler.kernels.complete)
        text_add(&reader->source, "\n");
}

static void read_lines(Reader *reader, Text *text)
{
    for (char *line = text->data, *end; line && line < text->data + text->length; line = end + 1) {
        end = line + strcspn(line, "\n");
        *end = '\0';
        read_line(reader, line, (size_t)(end - line), false);
        end_line(reader);
    }
    text_free(text);
}

/* A notebook is read as its cells, a trace's object as one line, and all else as it came. */
static void end_json(Reader *reader)
{
    Text block = reader->json.text;
    Text code = {0};
    Text outputs = {0};
    json_error_t error;
    json_t *json = reader->json.has_key
                       ? json_loads(strchr(block.data, '{'), JSON_DISABLE_EOF_CHECK, &error)
                       : NULL;
    const char *command = json_string_value(json_object_get(json, "command"));
    if (!json && reader->json.has_key &&
        (strstr(block.data, "\"cell_type\"") || strstr(block.data, "\"cells\"")))
        reader->refusal =
            block.length >= JSON_BLOCK_LIMIT
                ? "a notebook may have 64 MiB"
                : intern_format("this notebook is damaged at line %d: %s", error.line, error.text);
    reader->json = (JsonBlock){0};
    if (notebook_read(json, &code, &outputs)) {
        text_cut(&block, 0);
        read_lines(reader, &code);
        reader->in_outputs = true;
        read_lines(reader, &outputs);
        reader->in_outputs = false;
    } else if (command && strcmp(command, "trace") == 0) {
        const size_t length = block.length;
        for (size_t i = 0; i + 1 < length; i++) {
            text_add(&block, block.data[i] == '\n' ? "\n" : "");
            block.data[i] = (char)(block.data[i] == '\n' ? ' ' : block.data[i]);
        }
    }
    json_decref(json);
    read_lines(reader, &block);
}

static void take_pending(Reader *reader, bool ends_line, bool unfinished)
{
    const char *raw = text_string(&reader->pending);
    if (reader->json.text.length > 0 || (!reader->in_line && json_block_starts(raw))) {
        if (!json_block_add(&reader->json, raw, strlen(raw), ends_line))
            end_json(reader);
    } else {
        read_line(reader, raw, reader->pending.length, unfinished);
        if (ends_line)
            end_line(reader);
    }
    reader->in_line = !ends_line;
    text_cut(&reader->pending, 0);
}

static void drop_batch(Reader *reader)
{
    logged_launches_drop(&reader->logged, reader->batch);
    reader->batch = 0;
}

size_t reader_feed(Reader *reader, const char *bytes, size_t length)
{
    const char *end = bytes + length;
    drop_batch(reader);
    while (bytes < end && !reader->batch) {
        const size_t room =
            (size_t)number_min(end - bytes, READ_LINE_LIMIT - reader->pending.length);
        size_t taken = 0;
        while (taken < room && bytes[taken] != '\n' && bytes[taken] != '\r')
            taken++;
        text_add_bytes(&reader->pending, bytes, taken);
        bytes += taken;
        reader->after_cr &= taken == 0;
        if (taken < room) {
            if (*bytes == '\r' || !reader->after_cr)
                take_pending(reader, true, false);
            reader->after_cr = *bytes++ == '\r';
        } else if (reader->pending.length == READ_LINE_LIMIT) {
            take_pending(reader, false, true);
        }
        reader->batch = reader->logged.count > READ_BATCH_SIZE ? READ_BATCH_SIZE : 0;
    }
    return length - (size_t)(end - bytes);
}

static bool is_inert(const CodeLaunches *code, size_t offset)
{
    size_t low = 0;
    for (size_t high = code->inert_count; low < high;) {
        const size_t middle = (low + high) / 2;
        *(code->inert[middle].end <= offset ? &low : &high) =
            middle + (code->inert[middle].end <= offset);
    }
    return low < code->inert_count && code->inert[low].start <= offset;
}

static bool repeats_code(const Reader *reader, const LaunchSite *logged)
{
    const Term *terms = reader->code.terms.items;
    for (size_t i = 0; i < reader->code.count; i++) {
        const CodeSite *code = &reader->code.sites[i];
        bool is_same = true;
        for (int axis = 0; axis < 3; axis++)
            is_same &= terms[code->grid[axis]].integer == logged->launch.config.grid[axis] &&
                       terms[code->block[axis]].integer == logged->launch.config.block[axis];
        if (is_same || code->place.line == logged->line)
            return true;
    }
    return false;
}

/*
 * In code, `grid = (4, 1, 1)` is a statement, and a comment or a string tells of nothing that ran.
 */
static void drop_what_is_code(Reader *reader, const char *name, bool plainly_code)
{
    const bool is_code = plainly_code || reader->code.count > 0;
    size_t kept = 0;
    for (LoggedLaunch *logged = reader->logged.items;
         logged && logged < reader->logged.items + reader->logged.count; logged++) {
        const char *text = text_string(&reader->source);
        const char *line = text + number_min(logged->offset, reader->source.length);
        while (line > text && line[-1] != '\n')
            line--;
        const size_t length = strcspn(line, "\n");
        const bool statement = memchr(line, ';', length) || memmem(line, length, " = ", 3) ||
                               memmem(line, length, "dim3", 4) ||
                               (plainly_code && reader->language == LANGUAGE_PYTHON && length > 0 &&
                                line[length - 1] == ')' && strcspn(line, "(") < strcspn(line, "="));
        if (is_code && (is_inert(&reader->code, logged->offset) ||
                        (logged->loose && (statement || repeats_code(reader, &logged->site)))))
            site_free(&logged->site);
        else
            reader->logged.items[kept++] = *logged;
    }
    reader->logged.count = kept;

    int errors = 0;
    for (int i = 0; i < reader->errors.count; i++) {
        const char *text = text_string(&reader->source);
        const LoggedError *error = &reader->errors.items[i];
        for (long line = 1; line < error->line && strchr(text, '\n'); line++)
            text = strchr(text, '\n') + 1;
        const bool is_quoted = prose_is_line(text) && !language_is_source_name(name);
        reader->errors.items[errors] = *error;
        errors += !is_code || is_quoted || !is_inert(&reader->code, error->offset);
    }
    reader->errors.count = errors;
}

static void drop_repeated_errors(LoggedErrors *errors)
{
    int kept = 0;
    for (int i = 0; i < errors->count; i++) {
        bool is_new = true;
        for (int j = 0; j < kept; j++)
            is_new &= errors->items[j].error != errors->items[i].error;
        errors->items[kept] = errors->items[i];
        kept += is_new;
    }
    errors->count = kept;
}

/* A saved `limits --json`, perhaps with a prompt or a fence around it. */
static void read_profile(Reader *reader)
{
    const char *text = text_string(&reader->source);
    const char *start = strchr(text, '{');
    if (!start || reader->query.gpus.count > 0 || !strstr(start, "\"limits\":") ||
        !strstr(start, "\"cc\""))
        return;
    LoggedGpu seen = {0};
    Problem problem;
    if (!profile_from_text(start, &seen.gpu, &problem))
        seen.problem = intern(problem.message);
    APPEND(reader->query.gpus.items, reader->query.gpus.count, seen);
}

static bool is_log(const Reader *reader, const char *name)
{
    return !language_is_source_name(name) && reader->line_count >= LOG_LINES &&
           reader->code_lines * LOG_LINES_FOR_ONE_OF_CODE < reader->line_count &&
           (reader->source_cut || reader->language == LANGUAGE_C);
}

static bool is_python(const char *name, const char *text)
{
    Language language;
    return language_choose(name, text, &language) && language != LANGUAGE_C;
}

/* Python that hands its launches to a compiler too, as PyTorch's load_inline does, is read for that
 * C++ alone, if its kernels are to run. */
static void take_embedded_launches(Reader *reader)
{
    const char *python = reader->source.data;
    Text code = {0};
    if ((reader->guesses || reader->lets_override) && reader->language == LANGUAGE_PYTHON &&
        !strstr(python, "cupy") && !strstr(python, "pycuda") && embedded_code_find(python, &code) &&
        strstr(code.data, "<<<")) {
        text_add(&reader->whole, reader->whole.length ? "" : python);
        text_set(&reader->source, code.data);
        reader->language = LANGUAGE_C;
    }
    text_free(&code);
}

bool reader_finish(Reader *reader, const char *name, const Names *names, Problem *problem)
{
    drop_batch(reader);
    if (reader->pending.length > 0)
        take_pending(reader, true, true);
    if (reader->json.text.length > 0)
        end_json(reader);
    trace_log_read_json(&reader->trace, "", false, reader->line_count);
    sanitizer_finish(&reader->sanitizer);
    if (reader->trace.refusal || reader->refusal)
        return problem_set(problem, NOWHERE, "%s",
                           reader->refusal ? reader->refusal : reader->trace.refusal);
    device_query_finish(&reader->query);
    read_profile(reader);
    text_add(&reader->source, "");
    gutter_remove_patch(reader->source.data);
    gutter_remove(reader->source.data);
    recover_spelling(&reader->source);
    text_add(&reader->whole, reader->guesses ? reader->source.data : "");
    if (reader->guesses && !is_python(name, reader->source.data))
        reader->has_lost_lines = recover_structure(&reader->source, &reader->guessed);
    const bool plainly_code =
        language_choose(name, reader->source.data, &reader->language) && !is_log(reader, name);
    if (reader->source_cut && !is_log(reader, name) &&
        (reader->has_chevrons || language_is_source_name(name)))
        return problem_set(problem, NOWHERE, "code may have %d MiB", SOURCE_BYTE_LIMIT >> 20);
    if (reader->source_cut) {
        text_set(&reader->source, text_string(&reader->quoted));
        reader->language = LANGUAGE_C;
    }
    take_embedded_launches(reader);
    const Source source = {reader->source.data, reader->language, names,
                           .since = names && !reader->lets_override ? names->serial : 0};
    /* A log that only resembles code is not held to the limits of code. */
    const bool ok = (reader->query.gpus.count > 0 && !plainly_code) ||
                    source_read(&source, &reader->code, problem) || !plainly_code;
    if (!reader->source_cut && !is_log(reader, name))
        drop_what_is_code(reader, name, plainly_code);
    drop_repeated_errors(&reader->errors);
    if (ok)
        problem->message[0] = '\0';
    return ok;
}

bool reader_is_empty(const Reader *reader)
{
    return !(reader->logged.count || reader->errors.count || reader->query.gpus.count ||
             reader->compiler.kernels.count || reader->code.count || reader->code.first_kernel ||
             reader->trace.seen || reader->sanitizer.seen);
}

void reader_free(Reader *reader)
{
    logged_launches_free(&reader->logged);
    device_query_free(&reader->query);
    compiler_free(&reader->compiler);
    trace_log_free(&reader->trace);
    sanitizer_free(&reader->sanitizer);
    source_free(&reader->code);
    string_list_free(&reader->guessed);
    Text *const texts[] = {&reader->source,  &reader->quoted, &reader->json.text, &reader->pending,
                           &reader->cleaned, &reader->flat,   &reader->low,       &reader->whole};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        text_free(texts[i]);
}
