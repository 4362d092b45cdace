/* Collects the launches of a text, and completes them once all of it is read. */
#ifndef CUWHY_READ_CODE_SITES_H
#define CUWHY_READ_CODE_SITES_H

#include "cuwhy/read/code/parser.h"

/* sites.c */
/* The kernel's name starts at token `name`, and the launch itself is at `at`. */
PendingSite site_start(Parser *parser, Reference kernel, size_t name, size_t at,
                       Framework framework);
/* `source` gave the value, for the derivation. */
void site_set(Parser *parser, PendingSite *pending, SettingId id, TermId value, TokenRange source);
/* Does nothing for an empty range. */
void site_read(Parser *parser, PendingSite *pending, SettingId id, TokenRange source);
void site_note(PendingSite *pending, const char *note);
void site_add(Parser *parser, const PendingSite *pending);
/* Records a setting that a call makes for a kernel. */
void site_add_attribute(Parser *parser, Reference kernel, SettingId id, TokenRange source,
                        bool is_checked);
/* A value as a step of a derivation that is named after its setting. */
TermId site_label(Parser *parser, SettingId id, TermId value, TokenRange source);

/* kernels.c: adds what the kernel's declaration and the calls about it say. */
void kernels_complete(Parser *parser, PendingSite *pending);
/* Its kernel, named as fully as the text allows. */
const Kernel *kernels_describe(Parser *parser, const PendingSite *pending);

/* instances.c: turns the pending launches into the found ones, one for each way they are called. */
void instances_make(Parser *parser);

#endif
