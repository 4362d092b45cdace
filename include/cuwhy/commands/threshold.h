/* Finds the value of a name at which one of the launches first breaks. */
#ifndef CUWHY_COMMANDS_THRESHOLD_H
#define CUWHY_COMMANDS_THRESHOLD_H

#include "cuwhy/session/session.h"

typedef struct {
    bool is_used; /* by some launch */
    bool breaks;
    Int128 start, end; /* the values from `start` up to, but not including, `end` are sound */
    Int128 tried;      /* each value up to this one was tried, and the rest by halving */
    Launch before, at; /* the launch that breaks, or else the current one: at end - 1 and at end */
    bool has_before;
    char *place; /* "k on line 12" if it is one of several in code; otherwise NULL. The caller frees
                    it */
    size_t count; /* the launches that use the name */
    size_t open;  /* those of them that have other unknown values */
    size_t wrong; /* and those that were left out, since they are wrong already */
} Threshold;

/* Fails if the name has no value and no launch asks for it, or after Ctrl-C. */
bool threshold_find(Session *session, const char *name, Threshold *threshold, Problem *problem);

#endif
