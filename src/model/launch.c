/* Defines the table of settings, and reads, edits and prints a launch through it. */
#include "cuwhy/model/launch.h"

#include <string.h>
#include <strings.h>

static const char *const switches[] = {"off", "on", NULL};
static const char *const indexes[] = {"direct", "stride", NULL};
static const char *const types[] = {"int", "unsigned", "size_t", NULL};

#define AT(field) offsetof(Launch, field)
#define ANY INT64_MIN /* CUDA would be handed it, so the rules judge it */

const Setting setting_table[SETTING_COUNT] = {
    [SET_GRID] = {"grid", KIND_AXES, AT(config.grid), ANY, NULL, "64,64",
                  "blocks on one to three axes"},
    [SET_BLOCK] = {"block", KIND_AXES, AT(config.block), ANY, NULL, "32,8",
                   "threads per block on one to three axes"},
    [SET_SMEM] = {"smem", KIND_NUMBER, AT(config.smem), ANY, NULL, "16K", "dynamic shared memory"},
    [SET_OPTIN] = {"optin", KIND_NUMBER, AT(kernel.optin), ANY, NULL, "96K",
                   "the dynamic shared memory opted in to"},
    [SET_STATIC] = {"static", KIND_NUMBER, AT(kernel.static_smem), 0, NULL, "4096",
                    "the kernel's static shared memory"},
    [SET_REGS] = {"regs", KIND_NUMBER, AT(kernel.regs), 0, NULL, "64", "registers per thread"},
    [SET_BOUNDS] = {"bounds", KIND_NUMBER, AT(kernel.bounds), 0, NULL, "256",
                    "the first argument of __launch_bounds__"},
    [SET_PARAMS] = {"params", KIND_NUMBER, AT(kernel.params), 0, NULL, "128", "bytes of arguments"},
    [SET_STACK] = {"stack", KIND_NUMBER, AT(kernel.stack), 0, NULL, "1K",
                   "local memory per thread"},
    [SET_ARCH] = {"arch", KIND_ARCH, AT(kernel.arch), 0, NULL, "sm_80,compute_90",
                  "what the code was built for"},
    [SET_CLUSTER] = {"cluster", KIND_AXES, AT(config.cluster), ANY, NULL, "2,2",
                     "blocks per cluster on one to three axes"},
    [SET_NONPORTABLE] = {"nonportable", KIND_FLAG, AT(kernel.nonportable), 0, switches, "on",
                         "opt in to clusters of more than 8"},
    [SET_COOP] = {"coop", KIND_FLAG, AT(config.coop), 0, switches, "on", "a cooperative launch"},
    [SET_SIZE] = {"size", KIND_AXES, AT(data.size), 1, NULL, "514,514",
                  "the data's extent in elements"},
    [SET_PITCH] = {"pitch", KIND_NUMBER, AT(data.pitch), 1, NULL, "1024",
                   "elements from one row to the next"},
    [SET_INDEX] = {"index", KIND_CHOICE, AT(data.index), 0, indexes, "stride",
                   "one element per thread (direct), or a loop"},
    [SET_GUARD] = {"guard", KIND_FLAG, AT(data.guard), 0, switches, "off",
                   "the kernel tests its coordinates against size"},
    [SET_INDEXTYPE] = {"indextype", KIND_CHOICE, AT(data.indextype), 0, types, "size_t",
                       "the index is an int, unsigned or size_t"},
    [SET_FOLD] = {"fold", KIND_NUMBER, AT(data.fold), 1, NULL, "256",
                  "z layers that grid.y carries"},
    [SET_GHOST] = {"ghost", KIND_AXES, AT(data.ghost), 0, NULL, "1",
                   "cells left untouched at both ends of each axis"},
    [SET_DROPZ] = {"dropz", KIND_FLAG, AT(data.dropz), 0, switches, "on",
                   "a wrapper passes on only grid.x and grid.y"},
    [SET_WIDE] = {"wide", KIND_FLAG, AT(run.wide), 0, switches, "on",
                  "for run: a thread takes 16 bytes, and loops"},
    [SET_FENCE] = {"fence", KIND_FLAG, AT(run.fence), 0, switches, "off",
                   "for run: the data ends at an unmapped page"},
    [SET_TIMEOUT] = {"timeout", KIND_SECONDS, AT(run.timeout_ms), 1, NULL, "30",
                     "for run: seconds allowed"},
};

static const Launch defaults = {
    .config = {.grid = {1, 1, 1}, .block = {1, 1, 1}, .cluster = {1, 1, 1}},
    .data = {.size = {1, 1, 1}, .fold = 1, .guard = true},
    .run = {.timeout_ms = 5000, .fence = true},
};

SettingId setting_find(const char *key, size_t length)
{
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        const char *known = setting_table[id].key;
        if (strncasecmp(known, key, length) == 0 && known[length] == '\0')
            return id;
    }
    return SETTING_COUNT;
}

Launch launch_default(void)
{
    return defaults;
}

bool launch_has(const Launch *launch, SettingId id)
{
    return launch->given & SETTING_BIT(id);
}

const Int128 *launch_value(const Launch *launch, SettingId id)
{
    return (const Int128 *)((const char *)launch + setting_table[id].offset);
}

Int128 *launch_edit(Launch *launch, SettingId id)
{
    launch->given |= SETTING_BIT(id);
    launch->flags.comma &= ~SETTING_BIT(id);
    launch->flags.wrapped &= ~SETTING_BIT(id);
    launch->flags.floated &= ~SETTING_BIT(id);
    launch->flags.odd_warps &= ~SETTING_BIT(id);
    launch->flags.partial &= ~SETTING_BIT(id);
    return (Int128 *)((char *)launch + setting_table[id].offset);
}

void launch_set(Launch *launch, SettingId id, Int128 value)
{
    *launch_edit(launch, id) = value;
}

void launch_set_axes(Launch *launch, SettingId id, const Int128 axes[3])
{
    memmove(launch_edit(launch, id), axes, 3 * sizeof axes[0]);
}

void launch_take(Launch *launch, const Launch *from, SettingSet mask)
{
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        if (!(mask & SETTING_BIT(id)))
            continue;
        if (setting_table[id].kind == KIND_ARCH)
            launch->kernel.arch = from->kernel.arch;
        else if (setting_table[id].kind == KIND_AXES)
            launch_set_axes(launch, id, launch_value(from, id));
        else
            launch_set(launch, id, *launch_value(from, id));
    }
    launch->given = (launch->given & ~mask) | (from->given & mask);
    launch->flags.comma |= from->flags.comma & mask;
    launch->flags.wrapped |= from->flags.wrapped & mask;
    launch->flags.floated |= from->flags.floated & mask;
    launch->flags.odd_warps |= from->flags.odd_warps & mask;
    launch->flags.partial |= from->flags.partial & mask;
    for (SettingId id = SET_GRID; id <= SET_BLOCK; id++)
        if (mask & SETTING_BIT(id))
            memmove(launch->flags.meant[id], from->flags.meant[id], sizeof from->flags.meant[id]);
}

void launch_unset(Launch *launch, SettingId id)
{
    launch_take(launch, &defaults, SETTING_BIT(id));
}

Int128 launch_pitch(const Launch *launch)
{
    return launch_has(launch, SET_PITCH) ? launch->data.pitch : launch->data.size[0];
}

Int128 launch_ghost(const Launch *launch, int axis)
{
    if (launch->data.ghost[1] != GHOST_LIKE_X)
        return launch->data.ghost[axis];
    return launch_has(launch, SET_SIZE) && launch->data.size[axis] == 1 ? 0 : launch->data.ghost[0];
}

const char *launch_conflict(const Launch *launch)
{
    if (!launch_has(launch, SET_SIZE))
        return NULL;
    if (launch_pitch(launch) < launch->data.size[0])
        return "pitch is less than the x of size, so the rows would overlap";
    if (number_product((Int128[3]){launch_pitch(launch), launch->data.size[1],
                                   launch->data.size[2]}) >= INT128_LIMIT)
        return "size is beyond what cuwhy counts, which is 2^124 elements";
    return NULL;
}

SettingSet launch_shown(const Launch *launch)
{
    return launch->given | SETTING_BIT(SET_GRID) | SETTING_BIT(SET_BLOCK);
}

static int axes_to_write(const Int128 axes[3], SettingId id, int marked)
{
    if (id == SET_GHOST)
        return axes[1] == GHOST_LIKE_X ? 1 : 2 + (axes[2] != 0);
    int count = 3;
    while (count > 1 && axes[count - 1] == 1 && count - 1 != marked)
        count--;
    return count;
}

/* Returns the span of the whole value, or of the axis `marked`. */
static Span write_value(Text *text, const Launch *launch, SettingId id, int marked)
{
    const Setting *setting = &setting_table[id];
    Span span = {text->length, 0};
    if (setting->kind == KIND_ARCH) {
        for (int i = 0; i < launch->kernel.arch.count; i++)
            text_format(text, "%s%s", i ? "," : "", arch_text(&launch->kernel.arch.items[i]).s);
    } else if (setting->kind == KIND_AXES) {
        const Int128 *axes = launch_value(launch, id);
        for (int axis = 0; axis < axes_to_write(axes, id, marked); axis++) {
            text_add(text, axis ? "," : "");
            const size_t start = text->length;
            text_add(text, number_text(axes[axis]).s);
            if (axis == marked)
                span = (Span){start, text->length};
        }
    } else if (setting->kind == KIND_SECONDS) {
        text_format(text, "%.10g", (double)*launch_value(launch, id) / 1000);
    } else if (setting->choices) {
        text_add(text, setting->choices[(int)*launch_value(launch, id)]);
    } else {
        text_add(text, number_text(*launch_value(launch, id)).s);
    }
    return span.end ? span : (Span){span.start, text->length};
}

/* As text, with what is implied spelled out. */
static void write_meaning(Text *text, const Launch *launch, SettingId id)
{
    text_cut(text, 0);
    if (id == SET_PITCH)
        text_add(text, number_text(launch_pitch(launch)).s);
    else if (id == SET_GHOST)
        text_add(text, number_point((Int128[3]){launch_ghost(launch, 0), launch_ghost(launch, 1),
                                                launch_ghost(launch, 2)})
                           .s);
    else if (id == SET_OPTIN || id == SET_SIZE ? launch_has(launch, id) : true)
        write_value(text, launch, id, ALL_AXES);
}

SettingId launch_difference(const Launch *a, const Launch *b, SettingSet mask)
{
    Text first = {0};
    Text second = {0};
    SettingId id = 0;
    for (; id < SETTING_COUNT; id++) {
        if (!(mask & SETTING_BIT(id)))
            continue;
        write_meaning(&first, a, id);
        write_meaning(&second, b, id);
        if (strcmp(text_string(&first), text_string(&second)) != 0)
            break;
    }
    text_free(&first);
    text_free(&second);
    return id;
}

Span launch_write(Text *text, const Launch *launch, SettingSet mask, Part part)
{
    Span found = {0, 0};
    const size_t start = text->length;
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        if (!(mask & SETTING_BIT(id)))
            continue;
        text_add(text, text->length > start ? " " : "");
        text_add(text, setting_table[id].key);
        text_add(text, "=");
        const Span span = write_value(text, launch, id, id == part.setting ? part.axis : ALL_AXES);
        if (id == part.setting)
            found = span;
    }
    return found;
}

LaunchText launch_text(const Launch *launch, SettingSet mask)
{
    Text text = {0};
    LaunchText copy;
    launch_write(&text, launch, mask, NO_PART);
    util_copy(copy.s, sizeof copy.s, text_string(&text));
    text_free(&text);
    return copy;
}
