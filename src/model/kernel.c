/* Takes the names of kernels apart, compares them, and chooses among a kernel's builds. */
#include "cuwhy/model/kernel.h"

#include "cuwhy/base/refcount.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define ANONYMOUS "(anonymous namespace)"

/* Returns what follows the bracket that closes the one at `at`. `items` may be NULL. */
static const char *read_list(const char *at, StringList *items)
{
    const char *start = at + 1;
    for (int depth = 0; *at; at++) {
        depth += (strchr("<([{", *at) != NULL) - (strchr(">)]}", *at) != NULL);
        if (depth > 1 || (depth == 1 && *at != ','))
            continue;
        const char *end = at;
        start += strspn(start, " ");
        while (end > start && end[-1] == ' ')
            end--;
        if (items && end > start)
            string_list_add(items, "%.*s", (int)(end - start), start);
        start = at + 1;
        if (depth <= 0)
            return start;
    }
    return at;
}

/* "void ns::tile<4>(float*, int)", or any part of that which has the name. */
static void read_signature(Kernel *kernel, const char *text)
{
    const char *name = text;
    const char *arguments = NULL;
    const char *at = text;
    while (*at && (*at != '(' || util_starts(at, ANONYMOUS))) {
        const bool opens = *at == '<' || *at == '(';
        name = *at == ' ' ? at + 1 : name;
        arguments = *at == '<' ? at : NULL;
        at = opens ? read_list(at, NULL) : at + 1;
    }
    kernel->name = util_duplicate(name, (size_t)((arguments ? arguments : at) - name));
    if (arguments)
        read_list(arguments, &kernel->template_arguments);
    kernel->has_parameters = *at == '(';
    if (kernel->has_parameters)
        read_list(at, &kernel->parameters);
}

/* The "ns::tile" of _ZN2ns4tileILi4EEEvPfi. The rest takes a demangler. */
static bool read_mangled_name(Kernel *kernel, const char *symbol)
{
    if (!util_starts(symbol, "_Z"))
        return false;
    const bool nested = symbol[2] == 'N';
    const char *at = symbol + 2 + nested;
    Text name = {0};
    while (isdigit((unsigned char)*(at += *at == 'L')) && (nested || name.length == 0)) {
        char *part;
        const size_t stated = strtoul(at, &part, 10);
        const size_t length = strnlen(part, stated);
        text_format(&name, "%s%.*s", name.length ? "::" : "", (int)length, part);
        at = part + length;
    }
    kernel->name = name.data ? util_duplicate(name.data, name.length) : NULL;
    text_free(&name);
    return kernel->name != NULL;
}

Kernel kernel_make(const char *symbol, size_t length)
{
    Kernel kernel = {.symbol = util_duplicate(symbol, length)};
    if (!read_mangled_name(&kernel, kernel.symbol))
        read_signature(&kernel, kernel.symbol);
    return kernel;
}

static void destroy(void *kernel)
{
    kernel_free(kernel);
}

Kernel *kernel_new(const char *symbol, size_t length)
{
    const Kernel kernel = kernel_make(symbol, length);
    return refcount_new(&kernel, sizeof kernel, destroy);
}

static void free_name(Kernel *kernel)
{
    free(kernel->signature);
    free(kernel->name);
    string_list_free(&kernel->template_arguments);
    string_list_free(&kernel->parameters);
}

void kernel_set_signature(Kernel *kernel, char *signature)
{
    free_name(kernel);
    kernel->signature = signature;
    /* Numba puts its module before a kernel's name, and long tags after it. */
    char *tags = strstr(signature, "[abi:v");
    const char *list = tags ? strstr(tags, "](") : NULL;
    if (list) {
        const char *module = memrchr(signature, ':', (size_t)(tags - signature));
        memmove(tags, list + 1, strlen(list + 1) + 1);
        if (module)
            memmove(signature, module + 1, strlen(module + 1) + 1);
    }
    read_signature(kernel, signature);
}

const char *kernel_title(const Kernel *kernel)
{
    return kernel->signature ? kernel->signature : kernel->symbol;
}

const char *kernel_bare_name(const Kernel *kernel)
{
    const char *last = strrchr(kernel->name, ':');
    return last ? last + 1 : kernel->name;
}

/* Skips what a demangler and source code spell differently: qualifiers, casts and spaces. */
static const char *skip_spelling(const char *at)
{
    static const char *const ignored[] = {" const", " volatile", " restrict", " ",
                                          (ANONYMOUS "::")};
    for (size_t i = 0; i < COUNT_OF(ignored); i++)
        if (util_starts(at, ignored[i]))
            return skip_spelling(at + strlen(ignored[i]));
    return at;
}

static bool are_alike(const char *a, const char *b)
{
    for (; *(a = skip_spelling(a)) == *(b = skip_spelling(b)); a++, b++)
        if (!*a)
            return true;
    return false;
}

/* A demangler writes 4 as 4u or (Mode)4, and 1 as true. */
static bool item_fits(const char *item, const char *partial)
{
    const size_t length = strlen(partial);
    if (strspn(partial, "-0123456789") < length)
        return strcmp(partial, KERNEL_ANY) == 0 || are_alike(item, partial);
    item = strcmp(item, "true") == 0    ? "1"
           : strcmp(item, "false") == 0 ? "0"
           : strchr(item, ')')          ? strrchr(item, ')') + 1
                                        : item;
    return strncmp(item, partial, length) == 0 && !item[length + strspn(item + length, "ul")];
}

static bool list_fits(const StringList *list, const StringList *partial)
{
    bool fits = partial->count <= list->count;
    for (size_t i = 0; fits && i < partial->count; i++)
        fits = item_fits(list->items[i], partial->items[i]);
    return fits;
}

static bool name_fits(const char *name, const char *partial)
{
    if (util_starts(partial, "::"))
        return are_alike(name + (util_starts(name, "::") ? 2 : 0), partial + 2);
    const size_t length = strlen(partial);
    const size_t whole = strlen(name);
    return length > 0 && length <= whole && strcmp(name + whole - length, partial) == 0 &&
           (length == whole || name[whole - length - 1] == ':');
}

bool kernel_fits(const Kernel *kernel, const Kernel *partial)
{
    /* A mangled symbol leaves nothing out, even where its lists were not read. */
    if (util_starts(partial->symbol, "_Z"))
        return strcmp(kernel->symbol, partial->symbol) == 0;
    if (!name_fits(kernel->name, partial->name))
        return false;
    return !kernel->has_parameters ||
           (list_fits(&kernel->template_arguments, &partial->template_arguments) &&
            (!partial->has_parameters || (kernel->parameters.count == partial->parameters.count &&
                                          list_fits(&kernel->parameters, &partial->parameters))));
}

const KernelBuild *kernel_build_for(const Kernel *kernel, const Gpu *gpu)
{
    ArchList built = {0};
    const KernelBuild *newest = kernel->builds;
    for (const KernelBuild *build = kernel->builds;
         build && build < kernel->builds + kernel->build_count; build++) {
        built.items[built.count++] = build->arch;
        newest = build->arch.cc > newest->arch.cc ? build : newest;
    }
    const Arch *image = arch_choose(&built, gpu->limits.cc);
    return image ? &kernel->builds[image - built.items] : newest;
}

size_t kernel_pointee_length(const char *type)
{
    static const char *const qualifiers[] = {" volatile", " const"};
    const char *end = strrchr(type, '*');
    if (!end || strpbrk(end, ">)"))
        return 0;
    for (size_t i = 0; i < COUNT_OF(qualifiers); i++) {
        const size_t length = strlen(qualifiers[i]);
        end -=
            (size_t)(end - type) > length && util_starts(end - length, qualifiers[i]) ? length : 0;
    }
    return (size_t)(end - type);
}

void kernel_free(Kernel *kernel)
{
    free_name(kernel);
    free(kernel->symbol);
    free(kernel->builds);
}
