/* Makes the built-in profile of a compute capability or of a card. */
#include "cuwhy/gpu/profiles.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/base/util.h"

bool profile_of_capability(int cc, Gpu *gpu)
{
    *gpu = (Gpu){"", "", .source = GPU_BUILTIN, .sm_count = UNKNOWN, .memory = UNKNOWN};
    for (size_t i = 0; i < capability_count; i++) {
        if (capability_table[i].cc == cc) {
            gpu->limits = capability_table[i];
            gpu->id = intern_format("sm_%d", cc);
            gpu->name = intern_format("%s sm_%d", gpu->limits.family, cc);
            return true;
        }
    }
    gpu->limits.cc = cc;
    for (size_t i = 0; i < limit_count; i++)
        if (limit_table[i].kind < LIMIT_TEXT)
            limit_set_number(gpu, &limit_table[i], UNKNOWN);
        else
            limit_set_text(gpu, &limit_table[i], "");
    gpu->stated = 0;
    return false;
}

void profile_of_card(const Card *card, Gpu *gpu)
{
    profile_of_capability(card->cc, gpu);
    gpu->name = card->name;
    gpu->id = card->alias;
    gpu->sm_count = card->sm_count;
    gpu->memory = (int64_t)(card->memory_gib * 1024) << 20;
}
