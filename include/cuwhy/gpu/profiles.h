/* The built-in profiles: one for each compute capability, and named cards on top of them. */
#ifndef CUWHY_GPU_PROFILES_H
#define CUWHY_GPU_PROFILES_H

#include "cuwhy/gpu/gpu.h"

#define DEFAULT_PROFILE "h100"
enum { DEFAULT_CC = 90 };

/* The version of the JSON in which a profile is saved. */
enum { PROFILE_FORMAT = 1 };

typedef struct {
    const char *name, *alias;
    int cc, sm_count;  /* the second may be UNKNOWN */
    double memory_gib; /* at most */
    bool is_usual;     /* a short name that fits several cards means this one */
} Card;

/* Both are sorted by compute capability. */
extern const Limits capability_table[];
extern const size_t capability_count;
extern const Card card_table[];
extern const size_t card_count;

/* Returns false, with every limit unknown, for a capability that has no row. */
bool profile_of_capability(int cc, Gpu *gpu);

void profile_of_card(const Card *card, Gpu *gpu);

/* Whether every word and number of `query` is in the card's name or alias. */
bool profile_card_fits(const Card *card, const char *query);

enum { PROFILE_MATCH_LIMIT = 8 };

typedef struct {
    size_t count; /* cards that the name fits; only the first few are kept */
    const Card *cards[PROFILE_MATCH_LIMIT];
    const char *nearest; /* an alias to suggest when none fits, or NULL */
    const char *family;  /* if it names an architecture with several capabilities; or NULL */
    bool is_by_series;   /* it was found, but only its compute capability is known */
} ProfileMatches;

/* Finds the one profile that a name means. Otherwise `matches` says what it might mean. */
bool profile_find(const char *name, Gpu *gpu, ProfileMatches *matches);

#endif
