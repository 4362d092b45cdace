/* Knows the target's properties by the names that CUDA and the Python frameworks give them. */
#include "cuwhy/read/code/properties.h"

#include <ctype.h>
#include <stddef.h>
#include <string.h>

#include "cuwhy/base/util.h"

#define AT(member) offsetof(Gpu, member)

/* The names are in lower case, without underscores and brackets. */
static const struct {
    const char *names;
    size_t offset;
} properties[] = {
    {" multiprocessorcount ", AT(sm_count)},
    {" maxthreadsperblock ", AT(limits.max_threads_per_block)},
    {" maxthreadspermultiprocessor ", AT(limits.max_threads_per_sm)},
    {" maxblockspermultiprocessor ", AT(limits.max_blocks_per_sm)},
    {" maxthreadsdim0 maxblockdimx ", AT(limits.max_block[0])},
    {" maxthreadsdim1 maxblockdimy ", AT(limits.max_block[1])},
    {" maxthreadsdim2 maxblockdimz ", AT(limits.max_block[2])},
    {" maxgridsize0 maxgriddimx ", AT(limits.max_grid[0])},
    {" maxgridsize1 maxgriddimy ", AT(limits.max_grid[1])},
    {" maxgridsize2 maxgriddimz ", AT(limits.max_grid[2])},
    {" sharedmemperblock maxsharedmemoryperblock ", AT(limits.smem_per_block)},
    {" sharedmemperblockoptin maxsharedmemoryperblockoptin ", AT(limits.smem_per_block_optin)},
    {" sharedmempermultiprocessor maxsharedmemorypermultiprocessor ", AT(limits.smem_per_sm)},
    {" regsperblock maxregistersperblock ", AT(limits.regs_per_block)},
    {" regspermultiprocessor maxregisterspermultiprocessor ", AT(limits.regs_per_sm)},
    {" warpsize ", 0},
    {" major computecapabilitymajor ", AT(limits.cc)},
    {" minor computecapabilityminor ", AT(limits.cc)},
};

int property_find(const char *name)
{
    static const char *const prefixes[] = {"cudaDevAttr", "CU_DEVICE_ATTRIBUTE_",
                                           "DEVICE_ATTRIBUTE_"};
    char word[48] = " ";
    size_t length = 1;
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        name += util_starts(name, prefixes[i]) ? strlen(prefixes[i]) : 0;
    for (; *name && length < sizeof word - 2; name++)
        if (isalnum((unsigned char)*name))
            word[length++] = (char)tolower((unsigned char)*name);
    word[length] = ' ';
    for (size_t i = 0; i < COUNT_OF(properties) && strchr("cmrsw", word[1]); i++)
        if (strstr(properties[i].names, word))
            return (int)i;
    return -1;
}

int64_t property_value(int property, const Gpu *gpu)
{
    int64_t value = WARP_SIZE;
    if (properties[property].offset == AT(limits.cc))
        return strstr(properties[property].names, "major") ? gpu->limits.cc / 10
                                                           : gpu->limits.cc % 10;
    if (properties[property].offset)
        memcpy(&value, (const char *)gpu + properties[property].offset, sizeof value);
    return value;
}
