/* doctor merge: one table from the records of a whole cluster. */
#include "cuwhy/commands/table.h"

#include "cuwhy/commands/files.h"
#include "cuwhy/model/fleet.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    Fleet fleet;
    long records, damaged, ranks;
    int expected, failed, marked;
} Merger;

static void copy_member(char *to, size_t size, const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    util_copy(to, size, text ? text : "");
}

/* Its first failure, or else its first warning. */
static char *problem_of(const json_t *object)
{
    const json_t *problems = json_object_get(object, "problems");
    const json_t *chosen = json_array_get(problems, 0);
    for (size_t i = json_array_size(problems); i-- > 0;) {
        const char *severity =
            json_string_value(json_object_get(json_array_get(problems, i), "severity"));
        chosen =
            severity && strcmp(severity, "failure") == 0 ? json_array_get(problems, i) : chosen;
    }
    const char *message = json_string_value(json_object_get(chosen, "message"));
    return message ? util_duplicate(message, SIZE_MAX) : NULL;
}

static bool take_record(Merger *merger, const json_t *record)
{
    const json_t *gpus = json_object_get(record, "gpus");
    if (!json_is_string(json_object_get(record, "host")) ||
        !json_is_boolean(json_object_get(record, "ok")))
        return false;
    FleetHost host = {.ok = json_is_true(json_object_get(record, "ok")),
                      .problem = problem_of(record)};
    copy_member(host.name, sizeof host.name, record, "host");
    copy_member(host.driver, sizeof host.driver, record, "driver");
    APPEND(merger->fleet.hosts, merger->fleet.host_count, host);
    for (size_t i = 0; i < json_array_size(gpus); i++) {
        const json_t *gpu = json_array_get(gpus, i);
        FleetCard card = {.device =
                              (int)(json_integer_value(json_object_get(gpu, "device")) & 0xffff),
                          .ok = json_is_true(json_object_get(gpu, "ok")),
                          .gbps = json_number_value(json_object_get(gpu, "gbps")),
                          .problem = problem_of(gpu)};
        util_copy(card.host, sizeof card.host, host.name);
        copy_member(card.uuid, sizeof card.uuid, gpu, "uuid");
        copy_member(card.name, sizeof card.name, gpu, "name");
        APPEND(merger->fleet.cards, merger->fleet.card_count, card);
    }
    merger->ranks =
        (long)number_max(merger->ranks, json_integer_value(json_object_get(record, "ranks")));
    return true;
}

/* A launcher may put a tag before each line, and remarks of its own between them. */
static void read_records(Merger *merger, const Text *text)
{
    for (const char *line = text_string(text), *end; line < text_string(text) + text->length;
         line = end + 1) {
        end = line + strcspn(line, "\r\n");
        const char *start = memchr(line, '{', (size_t)(end - line));
        if (!start || start[1] != '"')
            continue;
        json_t *record = json_loadb(start, (size_t)(end - start), 0, NULL);
        *(take_record(merger, record) ? &merger->records : &merger->damaged) += 1;
        json_decref(record);
    }
}

static void write_mark(Doc *doc, json_t *marks, Style style, const Text *mark)
{
    doc_put(doc, style, "    %s\n", mark->data);
    json_array_append_new(marks, codec_string(mark->data));
}

static json_t *write_marks(Doc *doc, const Fleet *fleet, const FleetHost *host)
{
    json_t *marks = json_array();
    Text mark = {0};
    if (host->problem) {
        text_add(&mark, host->problem);
        write_mark(doc, marks, host->ok ? STYLE_WARN : STYLE_BAD, &mark);
    }
    if (host->odd_driver) {
        text_cut(&mark, 0);
        text_format(&mark, "odd driver: most hosts have %s", fleet->usual_driver);
        write_mark(doc, marks, STYLE_WARN, &mark);
    }
    for (size_t i = 0; fleet->cards && i < host->card_count; i++) {
        const FleetCard *card = &fleet->cards[host->first_card + i];
        if (card->ok && !card->problem && !fleet_is_slow(card))
            continue;
        text_cut(&mark, 0);
        text_format(&mark, "GPU %d (%s): ", card->device, card->uuid[0] ? card->uuid : card->name);
        if (card->ok && fleet_is_slow(card))
            text_format(&mark, "slow, %.0f GB/s where its like make %.0f", card->gbps,
                        card->median);
        else
            text_add(&mark, card->problem ? card->problem : "failed");
        write_mark(doc, marks, card->ok ? STYLE_WARN : STYLE_BAD, &mark);
    }
    text_free(&mark);
    return marks;
}

static json_t *write_host(Doc *doc, Merger *merger, const FleetHost *host)
{
    const FleetCard *cards = host->card_count ? &merger->fleet.cards[host->first_card] : NULL;
    double slowest = 0;
    for (size_t i = 0; i < host->card_count; i++)
        slowest = cards[i].gbps > 0 && (slowest <= 0 || cards[i].gbps < slowest) ? cards[i].gbps
                                                                                 : slowest;
    doc_text(doc, host->ok ? STYLE_GOOD : STYLE_BAD, host->ok ? "ok" : "FAILED");
    doc_column(doc, 8);
    doc_text(doc, STYLE_STRONG, host->name);
    doc_column(doc, 26);
    doc_text(doc, STYLE_PLAIN, host->driver[0] ? host->driver : "none");
    doc_column(doc, 38);
    doc_put(doc, STYLE_PLAIN, slowest > 0 ? "%.0f" : "-", slowest);
    doc_column(doc, 45);
    doc_put(doc, STYLE_PLAIN, "%zu%s%s\n", host->card_count, cards ? " × " : "",
            cards ? cards->name : "");
    json_t *marks = write_marks(doc, &merger->fleet, host);
    merger->failed += !host->ok;
    merger->marked += host->ok && json_array_size(marks) > 0;
    return json_pack("{so sb so sb sI sI so}", "host", codec_string(host->name), "ok", host->ok,
                     "driver", host->driver[0] ? codec_string(host->driver) : json_null(),
                     "odd_driver", host->odd_driver, "gpus", (json_int_t)host->card_count, "slow",
                     (json_int_t)host->slow_count, "marks", marks);
}

static Status show(Session *session, Merger *merger)
{
    const Fleet *fleet = &merger->fleet;
    Doc *doc = &session->doc;
    json_t *hosts = json_array();
    doc_put(doc, STYLE_FAINT, "%-8s%-18s%-12s%-7s%s\n", "", "host", "driver", "GB/s", "GPUs");
    for (size_t i = 0; i < fleet->host_count; i++)
        json_array_append_new(hosts, write_host(doc, merger, &fleet->hosts[i]));
    const long silent = (long)number_max(merger->expected - (Wide)fleet->host_count, 0);
    const long silent_ranks = (long)number_max(merger->ranks - merger->records, 0);
    const bool ok = !merger->failed && !silent && !silent_ranks && !merger->damaged;
    doc_text(doc, ok ? STYLE_GOOD : STYLE_BAD, ok ? "PASSED" : "FAILED");
    doc_put(doc, STYLE_PLAIN, ": %s with %s; %d failed, %d with warnings",
            number_of(fleet->host_count, "host").s, number_of(fleet->card_count, "GPU").s,
            merger->failed, merger->marked);
    if (silent)
        doc_put(doc, STYLE_BAD, "; %s of %d silent", number_of(silent, "host").s, merger->expected);
    if (silent_ranks)
        doc_put(doc, STYLE_BAD, "; %s of %ld silent", number_of(silent_ranks, "rank").s,
                merger->ranks);
    if (merger->damaged)
        doc_put(doc, STYLE_BAD, "; %s unreadable", number_of(merger->damaged, "record").s);
    doc_text(doc, STYLE_PLAIN, "\n");
    json_t *json = json_pack("{ss sb sI si sI sI sI so}", "command", "doctor merge", "ok", ok,
                             "records", (json_int_t)merger->records, "failed", merger->failed,
                             "silent", (json_int_t)silent, "silent_ranks", (json_int_t)silent_ranks,
                             "unreadable", (json_int_t)merger->damaged, "hosts", hosts);
    session_show_either(session, json);
    return ok ? STATUS_FINE : STATUS_FOUND;
}

Status doctor_merge(Call *call, int expected)
{
    enum { BYTE_LIMIT = 1 << 29 };
    Session *session = call->session;
    if (call->count < 2)
        return call_refuse(call, -1, "expected a file of records here, or - for standard input");
    const char *name = call->words[1]->text;
    if (strcmp(name, "-") == 0 && session->frontend.interactive)
        return call_refuse(call, 1, "at the prompt, doctor merge needs a file");
    Merger merger = {.expected = expected};
    Text text = {0};
    Status status = STATUS_NOT_UNDERSTOOD;
    if (files_read(name, BYTE_LIMIT, &text, &call->problem)) {
        read_records(&merger, &text);
        fleet_merge(&merger.fleet);
        status = merger.records > 0 || (expected > 0 && !merger.damaged)
                     ? show(session, &merger)
                     : call_refuse(call, 1, "this holds no record of doctor --json");
    }
    text_free(&text);
    fleet_free(&merger.fleet);
    return status;
}
