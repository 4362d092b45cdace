/*
 * Turns the values at a launch into a Launch, with its derivation and what went wrong on the way.
 */
#include "cuwhy/source/reader.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { DERIVATION_LIMIT = 40, TEXT_LIMIT = 120 };

Site sighting_start(Reader *reader, int kernel, const Token *where)
{
    return (Site){kernel, where, reader->use_count, .given = 0};
}

static int derive_setting(Reader *reader, SettingId id, const Value *value, size_t at, size_t end,
                          size_t first_use)
{
    const Token *first = reader_token(reader, at);
    const char *key = setting_table[id].key;
    const bool own_name = end == at + 1 && reader_is(reader, at, key);
    return reader_derive(
        reader,
        (Derived){own_name ? 0 : reader_symbol(reader, key, strlen(key)),
                  first->line,
                  {first->start, end > at ? reader_token(reader, end - 1)->end : first->start},
                  value_text(value),
                  NULL,
                  first_use,
                  reader->use_count,
                  0});
}

void sighting_set(Reader *reader, Site *site, SettingId id, Value value, size_t at, size_t end)
{
    site->values[id] = value;
    site->given |= SETTING_BIT(id);
    const size_t first_use = site->first_use;
    reader_use(reader, derive_setting(reader, id, &value, at, end, first_use));
}

void sighting_read(Reader *reader, Site *site, SettingId id, size_t at, size_t end)
{
    sighting_set(reader, site, id, eval_range(reader, at, end), at, end);
}

void sighting_attribute(Reader *reader, int kernel, SettingId id, Value value, size_t at,
                        size_t end, size_t first_use)
{
    if (reader->muted)
        return;
    const int step = derive_setting(reader, id, &value, at, end, first_use);
    Symbol *symbol = &reader->symbols[kernel];
    reader->work += 10000; /* these are large */
    if (!symbol->attributes)
        symbol->attributes = memset(util_resize(NULL, sizeof(Attributes)), 0, sizeof(Attributes));
    symbol->attributes->values[id] = value;
    symbol->attributes->steps[id] = step;
}

static int compare_steps(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

/* Every step that the launch rests on, in the order in which they were made. */
static size_t gather_steps(Reader *reader, const Site *site, int **steps)
{
    const size_t mark = reader->findings->count + 1;
    size_t count = 0;
    Derived from = {.first_use = site->first_use, .end_use = reader->use_count};
    for (size_t next = 0;; from = reader->derived[(*steps)[next++]]) {
        reader->work += (int64_t)(from.end_use - from.first_use);
        for (size_t i = from.first_use; i < from.end_use; i++) {
            if (reader->derived[reader->uses[i]].seen != mark)
                APPEND(*steps, count, reader->uses[i]);
            reader->derived[reader->uses[i]].seen = mark;
        }
        if (next == count)
            break;
    }
    if (count > 0)
        qsort(*steps, count, sizeof **steps, compare_steps);
    return count;
}

static void write_step(const Reader *reader, const Derived *derived, Text *derivation)
{
    Text line = {0};
    const char *name = reader->symbols[derived->symbol].name;
    const char *text = reader->source->text + derived->text.start;
    /* As in dim3 block(16, 16). */
    const bool constructs = derived->text.end > derived->text.start + strlen(name) &&
                            util_starts(text, name) && strchr("({", text[strlen(name)]);
    text_format(&line, constructs ? "%d\t" : "%d\t%s = ", derived->line, name);
    const size_t start = line.length;
    for (size_t at = derived->text.start;
         at < derived->text.end && line.length < start + TEXT_LIMIT; at++) {
        const char c = reader->source->text[at];
        if (!isspace((unsigned char)c) || line.data[line.length - 1] != ' ')
            text_add_bytes(&line, isspace((unsigned char)c) ? " " : &c, 1);
    }
    if (derived->value.s[0] && strcmp(line.data + start, derived->value.s) != 0)
        text_format(&line, "%s%s", line.length > start ? " = " : "", derived->value.s);
    text_add(&line, "\n");
    if (!strstr(text_string(derivation), line.data))
        text_add(derivation, line.data);
    text_free(&line);
}

static void add_missing(Sighting *sighting, const char *name, const char *why, int line)
{
    for (int i = 0; i < sighting->missing_count; i++)
        if (strcmp(sighting->missing[i].name, name) == 0)
            return;
    if (sighting->missing_count == MISSING_LIMIT)
        return;
    const int index = sighting->missing_count++;
    util_copy(sighting->missing[index].name, NAME_LENGTH, name);
    util_format(sighting->missing[index].why, sizeof sighting->missing[index].why,
                line ? "%s (line %d)" : "%s", why, line);
}

static void derive(Reader *reader, const Site *site, Sighting *sighting, bool known)
{
    int *steps = NULL;
    const size_t count = gather_steps(reader, site, &steps);
    for (size_t i = 0; i < count; i++) {
        const Derived *derived = &reader->derived[steps[i]];
        if (derived->why && !known)
            add_missing(sighting, reader->symbols[derived->symbol].name, derived->why,
                        derived->line);
        else if (!derived->why && derived->symbol && count - i <= DERIVATION_LIMIT)
            write_step(reader, derived, &sighting->derivation);
    }
    if (!known && sighting->missing_count == 0)
        add_missing(sighting, "", "its arithmetic is undefined, or gives no number", 0);
    free(steps);
}

static Wide take_number(const Reader *reader, Sighting *sighting, SettingId id, Number *number)
{
    Slips *slips = &sighting->launch.slips;
    const bool real = number->type.kind == NUMBER_REAL;
    if (real && reader->language != LANGUAGE_C && id <= SET_BLOCK) {
        const Wide whole = (Wide)number->real;
        slips->floated |= SETTING_BIT(id);
        return number_min(whole + ((double)whole < number->real), UINT64_MAX);
    }
    if (real)
        *number = value_convert(*number, TYPE_OF_PYTHON);
    if (number->exact != number->value) {
        slips->wrapped |= SETTING_BIT(id);
        text_format(
            &sighting->notes,
            "the arithmetic of %s wraps around: it gives %s, and with wider types would give %s\n",
            setting_table[id].key, number_text(number->value).s, number_text(number->exact).s);
    }
    return number_max(number_min(number->value, UINT64_MAX), INT64_MIN);
}

static void take_setting(const Reader *reader, Sighting *sighting, SettingId id, Value *value)
{
    Launch *launch = &sighting->launch;
    Wide *place = launch_edit(launch, id);
    const int count = setting_table[id].kind == KIND_AXES && value->count ? value->count : 1;
    for (int axis = 0; axis < count; axis++)
        place[axis] = take_number(reader, sighting, id, &value->at[axis]);
    if (setting_table[id].kind == KIND_FLAG)
        *place = *place != 0;
    if (*place < setting_table[id].least || (id == SET_SMEM && *place == 0))
        launch_unset(launch, id);
    if (value->comma && id <= SET_BLOCK) {
        launch->slips.comma |= SETTING_BIT(id);
        for (int axis = 0; axis < 3; axis++)
            launch->slips.meant[id][axis] =
                number_max(number_min(value->meant[axis], UINT32_MAX), 0);
    }
}

/*
 * n / block.x tells how much data there is. If it rounds down, the rules can then count what is
 * missed.
 */
static void infer_size(const Reader *reader, Sighting *sighting, const Value *grid)
{
    Launch *launch = &sighting->launch;
    Wide size[3];
    bool misses = false;
    for (int axis = 0; axis < 3; axis++) {
        const Number *number = &grid->at[axis];
        const bool by_block = number->divisor > 0 && number->divisor == launch->block[axis];
        size[axis] = by_block ? number->dividend
                              : number_times(number_max(launch->grid[axis], 1),
                                             number_max(launch->block[axis], 1));
        misses |= number->drops && by_block;
        if (number->drops)
            text_format(&sighting->notes, "grid.%c: %s / %s drops a remainder of %s%s\n",
                        'x' + axis, number_text(number->dividend).s, number_text(number->divisor).s,
                        number_text(number->dividend % number->divisor).s,
                        reader->has_stride_loop ? ", which is harmless only if the kernel loops"
                                                : "");
    }
    if (misses && !reader->has_stride_loop && number_product(size) <= INT64_MAX) {
        launch_set_axes(launch, SET_SIZE, size);
        text_add(&sighting->notes,
                 "size is taken from that division, assuming one element a thread\n");
    }
}

void sighting_finish(Reader *reader, Site *site, const char *note)
{
    const Attributes *attributes = reader->symbols[site->kernel].attributes;
    if (reader->muted)
        return;
    if (reader->findings->count == SOURCE_LAUNCH_LIMIT) {
        reader_fail(reader, "code may have %d launches", SOURCE_LAUNCH_LIMIT);
        return;
    }
    bool known = true;
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        if (attributes && attributes->steps[id]) {
            site->values[id] = attributes->values[id];
            site->given |= SETTING_BIT(id);
            reader_use(reader, attributes->steps[id]);
        }
        known &= !(site->given & SETTING_BIT(id)) || value_is_known(&site->values[id]);
    }
    Sighting sighting = {launch_default(), .line = site->where->line};
    util_copy(sighting.kernel, sizeof sighting.kernel, reader->symbols[site->kernel].name);
    derive(reader, site, &sighting, known);
    for (SettingId id = 0; id < SETTING_COUNT && known; id++)
        if (site->given & SETTING_BIT(id))
            take_setting(reader, &sighting, id, &site->values[id]);
    if (known)
        infer_size(reader, &sighting, &site->values[SET_GRID]);
    if (note)
        text_format(&sighting.notes, "%s\n", note);
    APPEND(reader->findings->launches, reader->findings->count, sighting);
}
