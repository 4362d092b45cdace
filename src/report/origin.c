/* Writes who wrote an element and from which loads, or else why nobody did. */
#include "cuwhy/report/origin.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/report/simulation.h"

#include <string.h>

enum { MOST_ROWS = 16 };

const char *answer_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

int64_t answer_number(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

SourceLine answer_line(const LastRun *last, const json_t *object)
{
    return (SourceLine){last_run_file(last, answer_text(object, "file")),
                        (uint32_t)answer_number(object, "line")};
}

static void write_launch(Doc *doc, const LastRun *last, const json_t *origin)
{
    const json_t *launch = json_object_get(origin, "launch");
    doc_text(doc, STYLE_PLAIN, answer_text(launch, "call"));
    if (!last->file.job)
        doc_put(doc, STYLE_PLAIN, ", launch %s, at %s",
                number_text(answer_number(launch, "number")).s,
                source_line_name(answer_line(last, launch)));
}

static void write_read(Doc *doc, const json_t *read)
{
    doc_text(doc, STYLE_STRONG, answer_text(read, "element"));
    if (json_is_true(json_object_get(read, "stray")))
        doc_text(doc, STYLE_BAD, " is out of bounds");
    else
        doc_put(doc, json_is_null(json_object_get(read, "value")) ? STYLE_WARN : STYLE_PLAIN,
                " = %s", answer_text(read, "text"));
}

static void write_read_row(Doc *doc, const json_t *read)
{
    enum { ORIGIN_COLUMN = 40 };
    const json_t *stored = json_object_get(read, "stored");
    doc_put(doc, STYLE_FAINT, "%9s  ",
            answer_number(read, "line")
                ? intern_format("line %s", number_text(answer_number(read, "line")).s)
                : "");
    write_read(doc, read);
    if (stored || json_is_true(json_object_get(read, "is_index")))
        doc_column(doc, ORIGIN_COLUMN);
    doc_hang(doc);
    if (json_is_true(json_object_get(read, "is_index")))
        doc_text(doc, STYLE_PLAIN, stored ? "an index, " : "an index");
    if (stored)
        doc_put(doc, STYLE_PLAIN, "stored at line %s%s%s",
                number_text(answer_number(stored, "line")).s,
                *answer_text(stored, "from")                        ? " from "
                : json_is_true(json_object_get(stored, "constant")) ? " from no load"
                                                                    : "",
                answer_text(stored, "from"));
    doc_text(doc, STYLE_PLAIN, "\n");
}

/* A long list goes by buffer, with both of its ends, since that is where loops go wrong. */
static void write_buffer_reads(Doc *doc, const json_t *reads, const char *buffer)
{
    enum { EACH_END = 3 };
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(reads); i++)
        count += strcmp(answer_text(json_array_get(reads, i), "buffer"), buffer) == 0;
    for (size_t i = 0, at = 0; i < json_array_size(reads); i++) {
        const json_t *read = json_array_get(reads, i);
        if (strcmp(answer_text(read, "buffer"), buffer) != 0)
            continue;
        if (at < EACH_END || at + EACH_END >= count || count == 2 * EACH_END + 1)
            write_read_row(doc, read);
        else if (at == EACH_END)
            doc_put(doc, STYLE_FAINT, "%11s… and %zu more of %s\n", "",
                    count - (size_t)2 * EACH_END, buffer);
        at++;
    }
}

static void write_reads(Doc *doc, const json_t *origin, bool is_whole)
{
    const json_t *reads = json_object_get(origin, "reads");
    const size_t count = json_array_size(reads);
    json_t *buffers = json_object();
    if (count)
        doc_put(doc, STYLE_PLAIN, "  from %s%s:\n",
                json_is_true(json_object_get(origin, "complete")) ? "" : "more than ",
                number_of(count, "load").s);
    else
        doc_text(doc, STYLE_PLAIN,
                 "  from no load, but only from constants, arguments and indices\n");
    for (size_t i = 0; i < count; i++) {
        const char *buffer = answer_text(json_array_get(reads, i), "buffer");
        if (count <= MOST_ROWS || is_whole)
            write_read_row(doc, json_array_get(reads, i));
        else if (!json_object_get(buffers, buffer))
            write_buffer_reads(doc, reads, buffer);
        json_object_set_new(buffers, buffer, json_true());
    }
    json_decref(buffers);
}

static void write_values(Doc *doc, const json_t *object)
{
    const char *name;
    const json_t *value;
    int count = 0;
    json_object_foreach(json_object_get(object, "values"), name, value) doc_put(
        doc, STYLE_PLAIN, "%s%s = %s", count++ ? ", " : "  where ", name, json_string_value(value));
    doc_text(doc, STYLE_PLAIN, count ? "\n" : "");
}

static void write_writer(Doc *doc, const LastRun *last, const json_t *origin, bool is_whole)
{
    const int64_t writes = answer_number(origin, "writes");
    const bool is_update = strcmp(answer_text(origin, "access"), "update") == 0;
    doc_text(doc, STYLE_PLAIN, "  ");
    doc_hang(doc);
    doc_put(doc, STYLE_PLAIN, "%s%s by %s of ", writes > 1 ? "last " : "",
            is_update ? "updated" : "written", answer_text(origin, "who"));
    write_launch(doc, last, origin);
    if (writes > 1)
        doc_put(doc, STYLE_PLAIN, "; the launch %s it %s times", is_update ? "updated" : "wrote",
                number_text(writes).s);
    if (json_object_get(origin, "start"))
        doc_put(doc, STYLE_PLAIN, "; it started as %s, and this atomic was given %s",
                answer_text(json_object_get(origin, "start"), "text"),
                answer_text(json_object_get(origin, "operand"), "text"));
    doc_put(doc, STYLE_PLAIN, "\n  --> %s\n", source_line_name(answer_line(last, origin)));
    simulation_write_source(doc, answer_line(last, origin));
    write_values(doc, origin);
    write_reads(doc, origin, is_whole);
}

static void write_no_writer(Doc *doc, const LastRun *last, const json_t *origin)
{
    const json_t *guard = json_object_get(origin, "guard");
    doc_text(doc, STYLE_PLAIN, "  ");
    doc_hang(doc);
    doc_put(doc, STYLE_PLAIN, "%s%s\n",
            strstr(answer_text(origin, "source"), "may have") ||
                    strstr(answer_text(origin, "source"), "not kept")
                ? ""
                : "no thread wrote it: ",
            answer_text(origin, "source"));
    if (!*answer_text(origin, "cause"))
        return;
    doc_text(doc, STYLE_PLAIN, "  in ");
    write_launch(doc, last, origin);
    doc_text(doc, STYLE_PLAIN, ":\n");
    doc_remark(doc, "cause", "%s", answer_text(origin, "cause"));
    if (!guard)
        return;
    doc_put(doc, STYLE_PLAIN, "  --> %s\n", source_line_name(answer_line(last, guard)));
    simulation_write_source(doc, answer_line(last, guard));
    write_values(doc, guard);
}

static void write_offers(Doc *doc, const json_t *origin, bool is_whole)
{
    const json_t *reads = json_object_get(origin, "reads");
    const char *element = answer_text(origin, "element");
    size_t first = 0;
    while (first < json_array_size(reads) &&
           !json_object_get(json_array_get(reads, first), "moment"))
        first++;
    const char *read = answer_text(json_array_get(reads, first), "element");
    if (!json_is_integer(json_object_get(origin, "line")) && !json_object_get(origin, "guard"))
        return;
    doc_text(doc, STYLE_PLAIN, "  next: ");
    doc_hang(doc);
    if (*read) {
        doc_put(doc, STYLE_CODE, "why %s%s", read, strcmp(read, element) == 0 ? " 1" : "");
        doc_text(doc, STYLE_PLAIN, " explains a value that it read; ");
    }
    if (json_array_size(reads) > MOST_ROWS && !is_whole) {
        doc_put(doc, STYLE_CODE, "why %s all", element);
        doc_text(doc, STYLE_PLAIN, " lists every load; ");
    }
    doc_put(doc, STYLE_CODE, "debug %s", element);
    doc_text(doc, STYLE_PLAIN, " stops at this line\n");
}

void origin_write(Doc *doc, const LastRun *last, const json_t *origin, OriginForm form)
{
    const json_t *read_at = json_object_get(origin, "read_at");
    doc_put(doc, STYLE_STRONG, "%s%s%s", answer_text(origin, "element"),
            *answer_text(origin, "text") ? " = " : "", answer_text(origin, "text"));
    if (answer_number(read_at, "line"))
        doc_put(doc, STYLE_PLAIN, " when line %s read it",
                number_text(answer_number(read_at, "line")).s);
    if (form != ORIGIN_IN_REPORT)
        doc_put(doc, STYLE_PLAIN, "; simulated with %s",
                last->file.job ? last->file.evidence.contents : "the program's own data");
    doc_text(doc, STYLE_PLAIN, "\n");
    if (*answer_text(origin, "copied"))
        doc_put(doc, STYLE_PLAIN, "  %s, and before that:\n", answer_text(origin, "copied"));
    if (json_object_get(origin, "who"))
        write_writer(doc, last, origin, form == ORIGIN_WHOLE);
    else
        write_no_writer(doc, last, origin);
    write_offers(doc, origin, form == ORIGIN_WHOLE);
}

json_t *origin_json(const json_t *origin)
{
    json_t *copy = json_deep_copy(origin);
    const json_t *reads = json_object_get(copy, "reads");
    for (size_t i = 0; i < json_array_size(reads); i++)
        json_object_del(json_array_get(reads, i), "moment");
    json_object_del(copy, "followed");
    return copy;
}
