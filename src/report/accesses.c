/* Lists the accesses of one thread, or to one element, under their source lines. It shows what a
 * simulation saw, where thread.c shows the arithmetic of a launch that was not run. */
#include "cuwhy/report/kernel.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/report/json.h"
#include "cuwhy/report/simulation.h"

static const char *place_of(const Evidence *evidence, const WatchedAccess *access)
{
    const Buffer buffer =
        buffer_of(evidence, &access->buffer, 1, evidence_line(evidence, access->thread.place));
    return access->buffer.kind
               ? buffer_place(&buffer, access->offset)
               : intern_format("the address %#llx", (unsigned long long)access->offset);
}

static const char *access_fault(const WatchedAccess *access)
{
    return access->offset % access->bytes ? ", which is misaligned" : ", which is out of bounds";
}

void accesses_write(Doc *doc, const Evidence *evidence, const Watch *watch, const char *subject)
{
    enum { MOST = 40 };
    const RecordedLaunch *launch = &evidence->recording->launches[0];
    const Wording wording = {evidence, .launch = &launch->facts};
    doc_put(doc, STYLE_STRONG, "%s: %s access%s", subject, number_text(watch->access_count).s,
            watch->access_count == 1 ? "" : "es");
    doc_put(doc, STYLE_PLAIN, "; simulated%s with %s\n",
            launch->finished ? "" : ", but not to the end,", evidence->contents);
    for (uint64_t i = 0; i < watch->access_count && i < MOST; i++) {
        const WatchedAccess *access = &watch->accesses[i];
        if (i == 0 ||
            memcmp(&access->thread.place, &access[-1].thread.place, sizeof(SourcePlace)) != 0)
            simulation_write_source(doc, evidence_line(evidence, access->thread.place));
        doc_column(doc, 8);
        if (watch->kind == WATCH_ELEMENT)
            doc_put(doc, STYLE_PLAIN, "%s ", wording_thread(&wording, &access->thread));
        doc_put(doc, STYLE_PLAIN, "%ss %s", wording_verb(&access->thread),
                place_of(evidence, access));
        if (access->buffer.element_bytes && access->bytes != access->buffer.element_bytes)
            doc_put(doc, STYLE_PLAIN, " (%s)", number_of(access->bytes, "byte").s);
        doc_text(doc, STYLE_BAD, access->is_stray ? access_fault(access) : "");
        doc_text(doc, STYLE_PLAIN, "\n");
    }
    if (watch->access_count > MOST)
        doc_put(doc, STYLE_PLAIN, "and %s more; --json lists the first %d\n",
                number_text(watch->access_count - MOST).s, WATCH_ACCESSES);
}

json_t *accesses_json(const Evidence *evidence, const Watch *watch)
{
    json_t *list = json_array();
    for (uint64_t i = 0; i < watch->access_count && i < WATCH_ACCESSES; i++) {
        const WatchedAccess *access = &watch->accesses[i];
        json_array_append_new(
            list,
            simulation_json_line(json_pack("{so so ss so si sb}", "block",
                                           simulation_json_index(access->thread.block), "thread",
                                           simulation_json_index(access->thread.thread), "access",
                                           wording_verb(&access->thread), "place",
                                           report_json_text(place_of(evidence, access)), "bytes",
                                           (int)access->bytes, "stray", access->is_stray),
                                 evidence_line(evidence, access->thread.place)));
    }
    return json_pack("{so sb so}", "count", report_json_count(watch->access_count), "complete",
                     (int)evidence->recording->launches[0].finished, "accesses", list);
}
