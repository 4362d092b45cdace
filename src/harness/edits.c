/*
 * Changes a launch in the user's text, and checks each edit by reading the text again. A setting is
 * changed where it is defined, unless that would change more than the launch.
 */
#include "cuwhy/harness/edits.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/harness/rewrites.h"
#include "cuwhy/model/shape.h"
#include "cuwhy/read/embedded_code.h"

#define SHOWN_SETTINGS (SETTING_BIT(SET_GRID) | SETTING_BIT(SET_BLOCK) | SETTING_BIT(SET_SMEM))

enum { MOST_SIZES = 16 };

typedef struct {
    const WrittenLaunch *written;
    const DeviceCode *code;
    const char *kernel;
    size_t index; /* of the launch among those of the text; an edit may move its column */
    Launch original;
    const Launch *wanted;
    bool *is_literal;
} Editing;

/* One reading of a version of the text. It points into itself. */
typedef struct {
    CodeLaunches code;
    const CodeSite *site; /* NULL if it is gone */
    Evaluator evaluator;
    LaunchSite computed;
} Version;

static void version_read(Version *version, const Editing *editing, const char *text)
{
    Source source = editing->written->source;
    Problem unused;
    source.text = text;
    const bool is_read = source_read(&source, &version->code, &unused);
    version->site = is_read && editing->index < version->code.count
                        ? &version->code.sites[editing->index]
                        : NULL;
    version->evaluator =
        (Evaluator){&version->code.terms, editing->written->gpu, .names = source.names};
    version->computed.status = SITE_UNREADABLE;
    if (version->site)
        code_launch_compute(&version->evaluator, version->site, &version->computed);
}

static void version_free(Version *version)
{
    evaluator_free(&version->evaluator);
    source_free(&version->code);
}

static size_t index_of(const WrittenLaunch *written)
{
    CodeLaunches code;
    Problem unused;
    source_read(&written->source, &code, &unused);
    const size_t index = code_launch_find(&code, written->key);
    source_free(&code);
    return index;
}

WrittenLaunch edits_follow(const WrittenLaunch *written, const char *changed)
{
    const Editing editing = {written, .index = index_of(written)};
    WrittenLaunch followed = *written;
    Version version;
    version_read(&version, &editing, changed);
    followed.source.text = changed;
    followed.key = version.site ? code_launch_key(&version.code, editing.index) : (SiteKey){0};
    version_free(&version);
    return followed;
}

static bool gives(const Editing *editing, const char *text, SettingSet settings)
{
    Version version;
    version_read(&version, editing, text);
    const bool is_same =
        version.computed.status == SITE_KNOWN &&
        launch_difference(&version.computed.launch, editing->wanted, settings) == SETTING_COUNT;
    version_free(&version);
    return is_same;
}

/* Its end is 0 if it lies in another file. */
static Span span_of(const char *text, Excerpt excerpt)
{
    const bool is_within =
        text && excerpt.text >= text && excerpt.text + excerpt.length <= text + strlen(text);
    const size_t start = is_within ? (size_t)(excerpt.text - text) : 0;
    return (Span){start, is_within ? start + excerpt.length : 0};
}

/* The expression that gives a setting its value: in the launch itself, or behind up to `depth`
 * names that the kernel does not use. */
static Excerpt find_expression(const Editing *editing, const Version *version, SettingId id,
                               int depth)
{
    const Terms *terms = &version->code.terms;
    const CodeSite *site = version->site;
    Excerpt found = {0};
    if (!site->settings[id] && site->configuration.length)
        return (Excerpt){site->configuration.text + site->configuration.length, 0};
    for (TermId term = site->settings[id]; term; term = terms->items[term].operands[0]) {
        const Variable *variable = term_variable_of(terms, term);
        if (found.text && (depth == 0 || line_name_length(found.text) != found.length ||
                           device_code_uses(editing->code, editing->kernel,
                                            intern_format("%.*s", (int)found.length, found.text))))
            break;
        if (variable && variable->source.length && !variable->file) {
            depth -= found.text != NULL;
            found = variable->source;
        } else if (terms->items[term].kind != TERM_CONVERT) {
            break;
        }
    }
    return found;
}

/* Replaces a part of the text, if it then gives these settings. */
static bool try_edit(const Editing *editing, Text *text, Span span, const Text *edit,
                     SettingSet settings)
{
    Text edited = {0};
    text_format(&edited, "%.*s%s%s", (int)span.start, text->data, text_string(edit),
                text->data + span.end);
    const bool works = gives(editing, edited.data, settings);
    text_free(works ? text : &edited);
    *text = works ? edited : *text;
    return works;
}

/* The length of an array, or else the value. */
static Number argument_size(Version *version, int number, bool *is_array)
{
    const Terms *terms = &version->code.terms;
    const TermId value = version->code.arguments[version->site->first_argument + number].value;
    const Term *core = &terms->items[term_core(terms, value)];
    *is_array = core->kind == TERM_ARRAY;
    return evaluator_value(&version->evaluator, *is_array ? core->operands[ARRAY_ITEMS] : value);
}

/* Returns how many there are. Only a plain name is sure to bind as tightly as a number. */
static size_t list_sizes(Version *version, const char *text, SizeArgument sizes[MOST_SIZES])
{
    size_t count = 0;
    for (int i = 0; i < version->site->argument_count && count < MOST_SIZES; i++) {
        bool is_array;
        const Number number = argument_size(version, i, &is_array);
        const Span span =
            span_of(text, version->code.arguments[version->site->first_argument + i].source);
        if (!is_array && number.type.kind == NUMBER_INTEGER && number.value > 0 &&
            span.end > span.start && line_name_length(text + span.start) == span.end - span.start)
            sizes[count++] = (SizeArgument){span, number.value};
    }
    return count;
}

static bool edit_setting(const Editing *editing, SettingId id, int depth, Text *text)
{
    Version version;
    Rewrite rewrite = {text->data, editing->written->source.language, id,
                       .original = &editing->original, .wanted = editing->wanted};
    SizeArgument sizes[MOST_SIZES];
    bool works = false;
    version_read(&version, editing, text->data);
    if (version.site) {
        rewrite.span = span_of(text->data, find_expression(editing, &version, id, depth));
        const Span configuration = span_of(text->data, version.site->configuration);
        rewrite.block = configuration.end
                            ? scanner_item(LANGUAGE_C, text->data, configuration, 1)
                            : span_of(text->data, find_expression(editing, &version, SET_BLOCK, 0));
        rewrite.sizes = sizes;
        rewrite.size_count = list_sizes(&version, text->data, sizes);
    }
    version_free(&version);
    for (RewriteWay way = 0; way < REWRITE_WAYS && rewrite.span.end && !works; way++) {
        Text edit = {0};
        works = rewrite_write(&rewrite, way, &edit) &&
                try_edit(editing, text, rewrite.span, &edit, SETTING_BIT(id));
        *editing->is_literal |= works && way == REWRITE_NUMBERS && id == SET_GRID;
        text_free(&edit);
    }
    return works;
}

/* Whether a length is the same multiple of the blocks, or of the threads, in both launches. An
 * array with an element for each thread is no share of the blocks: it holds the data itself. */
static bool is_share_of_launch(const Editing *editing, Int128 old, Int128 now)
{
    const Shape before = shape_of(&editing->original);
    const Shape after = shape_of(editing->wanted);
    return (old < number_times(before.blocks, before.threads) &&
            number_times(old, after.blocks) == number_times(now, before.blocks)) ||
           number_times(old, number_times(after.blocks, after.threads)) ==
               number_times(now, number_times(before.blocks, before.threads));
}

static bool keeps_data(const Editing *editing, const char *changed)
{
    Version before;
    Version after;
    version_read(&before, editing, editing->written->source.text);
    version_read(&after, editing, changed);
    bool keeps =
        before.site && after.site && before.site->argument_count == after.site->argument_count;
    for (int i = 0; keeps && i < before.site->argument_count; i++) {
        bool is_array;
        const Number old = argument_size(&before, i, &is_array);
        const Number now = argument_size(&after, i, &is_array);
        keeps = value_is_known(old) == value_is_known(now) &&
                (!value_is_known(old) || value_as_real(old) == value_as_real(now) ||
                 (is_array && is_share_of_launch(editing, old.value, now.value)));
    }
    version_free(&before);
    version_free(&after);
    return keeps;
}

static size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

static bool swap_grid_and_block(const Editing *editing, Span configuration, Text *text)
{
    Text edit = {0};
    const bool works = configuration.end &&
                       rewrite_swap(LANGUAGE_C, text->data, configuration, &edit) &&
                       try_edit(editing, text, configuration, &edit, SHOWN_SETTINGS);
    text_free(&edit);
    return works;
}

static bool edit_settings(const Editing *editing, int block_depth, int depth, Text *text)
{
    /* The others may follow the block by themselves. */
    static const SettingId order[] = {SET_BLOCK, SET_GRID, SET_SMEM};
    const char *original = editing->written->source.text;
    *editing->is_literal = false;
    text_set(text, original);
    for (size_t i = 0; i < COUNT_OF(order); i++)
        if (!gives(editing, text->data, SETTING_BIT(order[i])) &&
            !edit_setting(editing, order[i], order[i] == SET_BLOCK ? block_depth : depth, text))
            return false;
    return count_lines(text->data) == count_lines(original) &&
           gives(editing, text->data, SHOWN_SETTINGS) && keeps_data(editing, text->data);
}

bool edits_make(const WrittenLaunch *written, const DeviceCode *code, const char *kernel,
                const Launch *wanted, Text *changed, bool *is_literal)
{
    enum { DEEPEST = 8 };
    Editing editing = {
        written, code, kernel, index_of(written), .wanted = wanted, .is_literal = is_literal};
    *is_literal = false;
    Version version;
    version_read(&version, &editing, written->source.text);
    const bool is_known = version.computed.status == SITE_KNOWN;
    const Span configuration =
        is_known ? span_of(written->source.text, version.site->configuration) : (Span){0};
    editing.original = is_known ? version.computed.launch : *wanted;
    version_free(&version);
    text_add(changed, written->source.text);
    return is_known &&
           (launch_difference(&editing.original, wanted, SHOWN_SETTINGS) == SETTING_COUNT ||
            swap_grid_and_block(&editing, configuration, changed) ||
            edit_settings(&editing, DEEPEST, DEEPEST, changed) ||
            edit_settings(&editing, 1, DEEPEST, changed) ||
            edit_settings(&editing, 0, DEEPEST, changed) || edit_settings(&editing, 0, 0, changed));
}

bool edits_set_constant(const DeviceCode *code, const char *name, Int128 value, Text *changed)
{
    const char *text = code->original;
    Span span = embedded_code_constant(text, name);
    const Item *item = device_code_declaration(code, name);
    if (item && strcmp(code->text.data, text) == 0)
        span = scanner_next(LANGUAGE_C, text, item->value.start);
    const size_t digits = strspn(text + span.start, "0123456789");
    if (!span.end || digits == 0 || text[span.start + digits] == '\'' ||
        (item && !strchr(";\n/", text[span.end + strspn(text + span.end, " \t")])))
        return false;
    text_format(changed, "%.*s%s%s", (int)span.start, text, number_text(value).s,
                text + span.start + digits);
    return true;
}
