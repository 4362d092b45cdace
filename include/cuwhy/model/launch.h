/* A launch as the user described it, and the one table of its settings. */
#ifndef CUWHY_MODEL_LAUNCH_H
#define CUWHY_MODEL_LAUNCH_H

#include "cuwhy/base/number.h"
#include "cuwhy/base/text.h"
#include "cuwhy/gpu/arch.h"

#include <stdbool.h>

/* In the order in which they are printed. */
typedef enum {
    SET_GRID,
    SET_BLOCK,
    SET_SMEM,
    SET_OPTIN,
    SET_STATIC,
    SET_REGS,
    SET_BOUNDS,
    SET_PARAMS,
    SET_STACK,
    SET_ARCH,
    SET_CLUSTER,
    SET_NONPORTABLE,
    SET_COOP,
    SET_SIZE,
    SET_PITCH,
    SET_INDEX,
    SET_GUARD,
    SET_INDEXTYPE,
    SET_FOLD,
    SET_GHOST,
    SET_DROPZ,
    SET_WIDE,
    SET_FENCE,
    SET_TIMEOUT,
    SETTING_COUNT
} SettingId;

/* A set of settings, with a SETTING_BIT for each. */
typedef uint64_t SettingSet;
#define SETTING_BIT(id) ((SettingSet)1 << (id))
#define ALL_SETTINGS (~(SettingSet)0)
_Static_assert(SETTING_COUNT < 64, "a SettingSet has a bit for each setting");

enum { INDEX_DIRECT, INDEX_STRIDE };
enum { TYPE_INT, TYPE_UNSIGNED, TYPE_SIZE_T };

/* ghost.y and ghost.z hold this when one value was given for every axis. */
enum { GHOST_LIKE_X = -1 };

/* The settings whose values code computed in a doubtful way. Editing a setting clears its flags. */
typedef struct {
    SettingSet comma;     /* C's comma operator made it of `meant` */
    SettingSet wrapped;   /* its arithmetic overflowed */
    SettingSet floated;   /* it is a float in Python or Julia, and was rounded up */
    SettingSet odd_warps; /* it is 32 times a num_warps that Triton refuses */
    SettingSet partial;   /* the kernel may have more of it than the code shows */
    Int128 meant[SET_BLOCK + 1][3];
} ValueFlags;

/* What the call that launches a kernel passes to CUDA: its execution configuration. */
typedef struct {
    Int128 grid[3], block[3], cluster[3];
    Int128 smem, coop;
} LaunchConfig;

/* What the compiler and cudaFuncSetAttribute fix for a kernel, whatever the launch. */
typedef struct {
    Int128 regs, static_smem, bounds, params, stack;
    Int128 optin, nonportable;
    ArchList arch;
} KernelResources;

/* The data that the threads work on, and how a thread finds its elements. */
typedef struct {
    Int128 size[3], ghost[3], pitch, fold;
    Int128 index, indextype, guard, dropz;
} DataModel;

/* Choices that matter only when a kernel is really run. */
typedef struct {
    Int128 wide, fence, timeout_ms;
} RunOptions;

/* Values are kept as typed, which is not always what reaches the GPU: see Shape. */
typedef struct {
    SettingSet given; /* the settings that were named; the others hold their defaults */
    LaunchConfig config;
    KernelResources kernel;
    DataModel data;
    RunOptions run;
    ValueFlags flags;
} Launch;

typedef enum {
    KIND_AXES,
    KIND_NUMBER,
    KIND_FLAG,
    KIND_CHOICE,
    KIND_SECONDS,
    KIND_ARCH,
} SettingKind;

typedef struct {
    const char *key;
    SettingKind kind;
    size_t offset;
    int64_t least;              /* smaller values are not understood */
    const char *const *choices; /* for flags and choices; ends with NULL */
    const char *example, *meaning;
} Setting;

extern const Setting setting_table[SETTING_COUNT];

/* Ignores case. Returns SETTING_COUNT for an unknown key. */
SettingId setting_find(const char *key, size_t length);

/* One part of a launch: a setting, and one axis of it or all. */
enum { ALL_AXES = -1 };
typedef struct {
    SettingId setting; /* SETTING_COUNT for none */
    int axis;
} Part;

#define NO_PART ((Part){SETTING_COUNT, ALL_AXES})

Launch launch_default(void);
bool launch_has(const Launch *launch, SettingId id);

/* The value of any setting but `arch`: three numbers for KIND_AXES, otherwise one. */
const Int128 *launch_value(const Launch *launch, SettingId id);

/* Marks a setting as given and returns the place of its value. */
Int128 *launch_edit(Launch *launch, SettingId id);

void launch_set(Launch *launch, SettingId id, Int128 value);
void launch_set_axes(Launch *launch, SettingId id, const Int128 axes[3]);
void launch_unset(Launch *launch, SettingId id);

/* Takes the settings in `mask` from another launch, given or not. */
void launch_take(Launch *launch, const Launch *from, SettingSet mask);

/* The first setting in `mask` whose values differ, given or not; else SETTING_COUNT. */
SettingId launch_difference(const Launch *a, const Launch *b, SettingSet mask);

Int128 launch_pitch(const Launch *launch);

/* A single `ghost` value spares an axis that is only one cell long. */
Int128 launch_ghost(const Launch *launch, int axis);

/* Why these settings cannot stand together, or NULL. */
const char *launch_conflict(const Launch *launch);

/* Appends the settings in `mask` so that they can be typed back; returns where `part` went. */
Span launch_write(Text *text, const Launch *launch, SettingSet mask, Part part);

typedef struct {
    char s[2048]; /* room for every setting */
} LaunchText;

/* The same as a value, so that it can be an argument. */
LaunchText launch_text(const Launch *launch, SettingSet mask);

/* The settings worth showing: those given, and always the grid and the block. */
SettingSet launch_shown(const Launch *launch);

#endif
