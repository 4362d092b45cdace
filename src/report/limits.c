/*
 * Prints a GPU's limits as a table, and the lists of GPUs. The three axes of a limit share one row.
 */
#include "cuwhy/report/limits.h"

#include "cuwhy/gpu/profiles.h"
#include "cuwhy/report/json.h"

#include <string.h>

void limits_write_name(Doc *doc, Style style, const Gpu *gpu)
{
    doc_put(doc, style, "%s · CC %s", gpu->name, gpu_cc_text(gpu->limits.cc).s);
    if (gpu->sm_count != UNKNOWN)
        doc_put(doc, style, " · %s", number_of(gpu->sm_count, "SM").s);
    if (gpu->memory != UNKNOWN && gpu->source != GPU_BUILTIN)
        doc_put(doc, style, " · %s", number_rough_bytes((double)gpu->memory).s);
}

void limits_write_target(Doc *doc, const Gpu *gpu)
{
    doc_text(doc, STYLE_PLAIN, "The target is ");
    limits_write_name(doc, STYLE_STRONG, gpu);
    doc_put(doc, STYLE_PLAIN, " (%s)\n", gpu_source_text(gpu));
}

static void write_value(Doc *doc, const Gpu *gpu, const LimitInfo *limit)
{
    if (limit->kind >= LIMIT_TEXT) {
        const char *text = limit_text(gpu, limit);
        const bool current =
            strcmp(limit->key, "last_toolkit") == 0 && gpu->limits.first_toolkit[0];
        doc_text(doc, STYLE_STRONG, *text ? text : current ? "still supported" : "unknown");
        return;
    }
    const int64_t number = limit_number(gpu, limit);
    if (number == UNKNOWN)
        doc_text(doc, STYLE_STRONG, "unknown");
    else if (limit->kind == LIMIT_FLAG)
        doc_text(doc, STYLE_STRONG, number ? "yes" : "no");
    else
        doc_text(doc, STYLE_STRONG, number ? number_text(number).s : "none");
    if (limit->kind == LIMIT_BYTES && number > 0)
        doc_put(doc, STYLE_PLAIN, number % 1024 || number == 1024 ? " bytes" : " bytes (%s)",
                number_bytes(number).s);
}

void limits_write_rows(Doc *doc, const Gpu *gpu, const char *keys)
{
    bool borrowed = false;
    for (const LimitInfo *limit = limit_table; limit < limit_table + limit_count; limit++) {
        const char *axis = strchr(limit->label, '.');
        Label key;
        util_format(key.s, sizeof key.s, "%s ", limit->key);
        if (keys && !strstr(keys, key.s))
            continue;
        if (axis && axis[1] != 'x') {
            doc_text(doc, STYLE_PLAIN, " × ");
        } else {
            doc_put(doc, STYLE_PLAIN, "\n  %.*s", (int)strcspn(limit->label, "."), limit->label);
            doc_prose(doc);
            doc_column(doc, 28);
            doc_hang(doc);
        }
        write_value(doc, gpu, limit);
        doc_text(doc, STYLE_PLAIN, limit_is_borrowed(gpu, limit) ? "*" : "");
        borrowed |= limit_is_borrowed(gpu, limit);
    }
    doc_text(doc, STYLE_PLAIN, "\n");
    if (borrowed)
        doc_put(doc, STYLE_PLAIN, "  * from the built-in table for CC %s; the %s does not say\n",
                gpu_cc_text(gpu->limits.cc).s, gpu->source == GPU_FILE ? "file" : "device");
}

void limits_write(Doc *doc, const Gpu *gpu)
{
    limits_write_name(doc, STYLE_STRONG, gpu);
    if (gpu->memory != UNKNOWN && gpu->source == GPU_BUILTIN)
        doc_put(doc, STYLE_STRONG, " · up to %s", number_rough_bytes((double)gpu->memory).s);
    doc_put(doc, STYLE_PLAIN, " (%s)", gpu_source_text(gpu));
    limits_write_rows(doc, gpu, NULL);
}

/* Every built-in profile, a capability a line. */
static void write_profiles(Doc *doc)
{
    const Card *card = card_table;
    for (const Limits *row = capability_table; row < capability_table + capability_count; row++) {
        doc_prose(doc);
        doc_put(doc, STYLE_CODE, "  sm_%d", row->cc);
        doc_column(doc, 10);
        doc_text(doc, STYLE_PLAIN, row->family);
        for (const Card *first = card; card < card_table + card_count && card->cc == row->cc;
             card++) {
            if (card == first) {
                doc_column(doc, 21);
                doc_hang(doc);
            }
            doc_put(doc, STYLE_CODE, "%s%s", card == first ? "" : " ", card->alias);
        }
        doc_text(doc, STYLE_PLAIN, "\n");
    }
}

void limits_write_choice(Doc *doc, const Gpu *gpu)
{
    doc_put(doc, STYLE_CODE, "  %s", gpu->id);
    doc_column(doc, gpu->source == GPU_DETECTED ? 5 : 22);
    limits_write_name(doc, STYLE_PLAIN, gpu);
    doc_text(doc, STYLE_PLAIN, "\n");
}

void limits_write_listing(Doc *doc, const GpuListing *listing)
{
    doc_text(doc, STYLE_STRONG, listing->detected_count ? "Detected\n" : "No GPU detected");
    if (listing->detected_count == 0)
        doc_put(doc, STYLE_PLAIN, ": %s\n", listing->reason);
    for (size_t i = 0; i < listing->detected_count; i++)
        limits_write_choice(doc, &listing->detected[i]);
    doc_text(doc, STYLE_STRONG, "Built-in profiles");
    doc_text(doc, STYLE_PLAIN, " (gpu NAME chooses one)\n");
    if (!listing->filtered)
        write_profiles(doc);
    for (size_t i = 0; listing->filtered && i < listing->builtin_count; i++)
        limits_write_choice(doc, &listing->builtin[i]);
    doc_text(doc, STYLE_PLAIN, listing->builtin_count ? "" : "  none fits those words\n");
}

static json_t *json_of_choices(const Gpu *gpus, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        json_t *json = report_json_with(report_json_gpu(&gpus[i]), "id", json_string(gpus[i].id));
        json_array_append_new(
            list, report_json_with(json, "sm_count", report_json_number(gpus[i].sm_count)));
    }
    return list;
}

json_t *limits_json_listing(const GpuListing *listing)
{
    return json_pack("{ss so so so}", "command", "gpus", "detected",
                     json_of_choices(listing->detected, listing->detected_count), "reason",
                     report_json_text(listing->detected_count ? NULL : listing->reason), "builtin",
                     json_of_choices(listing->builtin, listing->builtin_count));
}
