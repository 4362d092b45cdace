/* Reads the lines that `ptxas -v`, `cuobjdump -res-usage` and `cuobjdump -elf` print. */
#include "cuwhy/read/logs/compiler.h"

#include <ctype.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

static int64_t number_at(const char *at, int base)
{
    return at ? (int64_t)number_max(number_min(strtoll(at, NULL, base), INT32_MAX), 0) : 0;
}

/* The 4096 of "4096 bytes smem", and the 2064 of the old "2064+16 bytes smem". */
static int64_t number_before(const char *line, const char *label)
{
    const char *at = strstr(line, label);
    while (at && at > line && (isdigit((unsigned char)at[-1]) || at[-1] == '+'))
        at--;
    return number_at(at, 10);
}

static Arch arch_at(const char *at)
{
    char *end;
    const long cc = strtol(at, &end, 10);
    return cc < 10 || cc > 999
               ? (Arch){0}
               : (Arch){(int16_t)cc, false, (char)(*end == 'a' || *end == 'f' ? *end : '\0')};
}

static KernelBuild *current_build(CompilerOutput *output)
{
    if (output->current == 0)
        return NULL;
    Kernel *kernel = &output->kernels.items[output->current - 1];
    for (KernelBuild *build = kernel->builds; build && build < kernel->builds + kernel->build_count;
         build++)
        if (build->arch.cc == output->arch.cc && build->arch.suffix == output->arch.suffix)
            return build;
    if (kernel->build_count == KERNEL_BUILD_LIMIT)
        return NULL;
    kernel->builds = util_resize(kernel->builds, (kernel->build_count + 1) * sizeof(KernelBuild));
    kernel->builds[kernel->build_count] = (KernelBuild){.arch = output->arch};
    return &kernel->builds[kernel->build_count++];
}

typedef struct {
    const char *symbol;
    size_t length, number;
} Entry;

static int compare_entries(const void *first, const void *second)
{
    const Entry *a = first;
    const Entry *b = second;
    return a->length != b->length ? (a->length > b->length) - (a->length < b->length)
                                  : memcmp(a->symbol, b->symbol, a->length);
}

static void choose(CompilerOutput *output, const char *name, const char *stops)
{
    const Entry key = {name, strcspn(name, stops), 0};
    Entry *const *found = tfind(&key, &output->by_symbol, compare_entries);
    output->in_other_function = false;
    output->current = found ? (*found)->number : 0;
    output->kernels.cut |= !found && output->kernels.count == KERNEL_LIST_LIMIT;
    if (found || output->kernels.cut)
        return;
    APPEND(output->kernels.items, output->kernels.count, kernel_make(name, key.length));
    output->current = output->kernels.count;
    Entry *entry = util_resize(NULL, sizeof *entry);
    *entry =
        (Entry){output->kernels.items[output->current - 1].symbol, key.length, output->current};
    tsearch(entry, &output->by_symbol, compare_entries);
    current_build(output);
}

static void read_usage(CompilerOutput *output, const char *line)
{
    /* People often paste this line alone. */
    if (output->current == 0 || output->used)
        choose(output, "kernel", "");
    KernelBuild *build = current_build(output);
    output->used = true;
    if (!build)
        return;
    const bool dumped = strstr(line, "REG:") != NULL;
    build->regs = number_at(util_after(line, dumped ? "REG:" : "Used "), 10);
    build->shared =
        dumped ? number_at(util_after(line, "SHARED:"), 10) : number_before(line, " bytes smem");
    build->shared_has_reserve = dumped;
    const int64_t stack =
        dumped
            ? number_at(util_after(line, "STACK:"), 10) + number_at(util_after(line, "LOCAL:"), 10)
            : number_before(line, " bytes cumulative stack") + number_before(line, " bytes lmem");
    build->stack = (int64_t)number_max(build->stack, stack);
}

static bool read_ptxas(CompilerOutput *output, const char *line)
{
    const char *entry = util_after(line, "ntry function '");
    const char *properties = util_after(line, "Function properties for ");
    if (entry) {
        const char *arch = util_after(entry, "for 'sm_");
        const char *excess = util_after(entry, "too much shared data (");
        if (!arch && !excess && !strstr(line, "Compiling"))
            return true;
        output->arch = arch ? arch_at(arch) : output->arch;
        choose(output, entry, "'");
        output->used = false;
        KernelBuild *build = current_build(output);
        if (build && excess)
            *build = (KernelBuild){build->arch, .shared = number_at(excess, 0), .refused = true};
    } else if (properties) {
        output->in_other_function =
            output->current == 0 ||
            strcmp(output->kernels.items[output->current - 1].symbol, properties) != 0;
    } else if (strstr(line, " bytes stack frame")) {
        KernelBuild *build = output->in_other_function ? NULL : current_build(output);
        if (build) {
            build->stack = number_before(line, " bytes stack frame");
            build->spill_stores = number_before(line, " bytes spill stores");
            build->spill_loads = number_before(line, " bytes spill loads");
        }
    } else if (strstr(line, "Used ") && strstr(line, " registers") &&
               isdigit((unsigned char)*util_after(line, "Used "))) {
        read_usage(output, line);
    } else {
        return false;
    }
    return true;
}

static void read_attribute(CompilerOutput *output, const char *values)
{
    KernelBuild *build = current_build(output);
    int64_t axes[3];
    for (int axis = 0; axis < 3; axis++) {
        char *end;
        axes[axis] = (int64_t)number_max(number_min(strtoll(values, &end, 0), UINT16_MAX), 1);
        values = end;
    }
    if (build && output->attribute == 'T')
        build->bounds = axes[0] * axes[1] * axes[2];
    else if (build)
        memcpy(build->cluster, axes, sizeof axes);
    output->attribute = '\0';
}

static void note_ptx(CompilerOutput *output, Arch arch)
{
    arch.ptx = true;
    for (int i = 0; i < output->kernels.ptx.count; i++)
        if (output->kernels.ptx.items[i].cc == arch.cc &&
            output->kernels.ptx.items[i].suffix == arch.suffix)
            return;
    if (arch.cc && output->kernels.ptx.count < ARCH_LIMIT)
        output->kernels.ptx.items[output->kernels.ptx.count++] = arch;
}

static bool read_cuobjdump(CompilerOutput *output, const char *line)
{
    const size_t length = strlen(line);
    if (util_starts(line, "Fatbin ")) {
        output->in_ptx = strstr(line, "elf code") == NULL;
    } else if (util_starts(line, "arch = sm_") && output->in_ptx) {
        note_ptx(output, arch_at(util_after(line, "sm_")));
    } else if (util_starts(line, "arch = sm_") ||
               util_starts(line, "Tool Command Line Arguments: -arch sm_")) {
        output->arch = arch_at(util_after(line, "sm_"));
    } else if (util_starts(line, "64") && strstr(line, ", sm=")) {
        const Arch arch = arch_at(util_after(line, ", sm="));
        output->arch = arch.cc == output->arch.cc ? output->arch : arch;
    } else if (util_starts(line, "Function ") && line[length - 1] == ':' &&
               strchr(line, ' ') == strrchr(line, ' ')) {
        choose(output, line + strlen("Function "), ":");
        output->used = false;
    } else if (util_starts(line, "REG:")) {
        read_usage(output, line);
    } else if (util_starts(line, ".nv.info.")) {
        text_set(&output->section, line + strlen(".nv.info."));
    } else if (util_starts(line, "Attribute: EIATTR_")) {
        output->attribute = (char)(strstr(line, "_MAX_THREADS")       ? 'T'
                                   : strstr(line, "_CTA_PER_CLUSTER") ? 'C'
                                                                      : '\0');
    } else if (output->attribute && output->section.length && util_starts(line, "Value: ")) {
        choose(output, output->section.data, "");
        read_attribute(output, line + strlen("Value: "));
    } else {
        return false;
    }
    return true;
}

bool compiler_read_line(CompilerOutput *output, const char *line)
{
    /* A build system may put its own words before ptxas's. */
    return read_cuobjdump(output, line) ||
           ((strstr(line, "unction ") || strstr(line, " bytes ") || strstr(line, " registers")) &&
            !strchr(line, '"') && !util_starts(line, "//") && read_ptxas(output, line)) ||
           util_starts(line, "ptxas ");
}

void compiler_free(CompilerOutput *output)
{
    kernel_list_free(&output->kernels);
    tdestroy(output->by_symbol, free);
    text_free(&output->section);
}
