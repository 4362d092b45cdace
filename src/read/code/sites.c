/* Records each launch, and each call that sets a kernel's attribute, as the reader comes to it. */
#include "cuwhy/read/code/sites.h"

#include "cuwhy/base/util.h"
#include "cuwhy/read/code/eval.h"

PendingSite site_start(Parser *parser, Reference kernel, size_t name, size_t at,
                       Framework framework)
{
    const Place start = parser_place(parser, name);
    const Place place = parser_place(parser, at);
    return (PendingSite){{.place = start.line == place.line ? start : place,
                          .first_line = start.line,
                          .framework = framework,
                          .path = parser->path},
                         kernel,
                         {0, -1},
                         parser->frame ? parser->frame->function : 0,
                         .token = at,
                         .own_path = parser->path};
}

TermId site_label(Parser *parser, SettingId id, TermId value, TokenRange source)
{
    const Token *first = parser_token(parser, source.at);
    const char *key = setting_table[id].key;
    if (source.end <= source.at || (source.end == source.at + 1 && token_is(first, key)))
        return value;
    return term_variable(parser->terms,
                         (Variable){key, .source = parser_excerpt(parser, source.at, source.end),
                                    .file = first->file, .line = first->line, .is_label = true},
                         value);
}

/* In Python, an unknown that is plainly a tuple is asked for axis by axis. */
static TermId as_unknown_tuple(Parser *parser, TermId value)
{
    const Terms *terms = parser->terms;
    const Variable *outer = term_variable_of(terms, value);
    const Variable *inner = term_variable_of(terms, term_core(terms, value));
    if (!inner || !outer || terms->items[value].count || terms_find_let(terms->names, outer->name))
        return value;
    const char *dot = strrchr(inner->name, '.');
    if (!strchr("(*", inner->name[0]) && !util_starts(inner->name, "tuple(") &&
        !util_starts(inner->name, "value@") && !(dot && strcmp(dot, ".shape") == 0))
        return value;
    const Variable tuple = {outer->name,
                            "is part of a tuple that was not followed",
                            .line = outer->line,
                            .type = TYPE_OF_PYTHON,
                            .origin = ORIGIN_OPAQUE,
                            .is_dim3 = true};
    return term_variable(parser->terms, tuple, 0);
}

void site_set(Parser *parser, PendingSite *pending, SettingId id, TermId value, TokenRange source)
{
    value = parser->language == LANGUAGE_PYTHON && id <= SET_BLOCK ? as_unknown_tuple(parser, value)
                                                                   : value;
    if (parser->terms->items[value].count > (setting_table[id].kind == KIND_AXES ? 3 : 0))
        pending->site.obstacle = "one of its values has too many parts";
    pending->site.settings[id] = value ? site_label(parser, id, value, source) : 0;
}

void site_read(Parser *parser, PendingSite *pending, SettingId id, TokenRange source)
{
    if (source.end > source.at)
        site_set(parser, pending, id, eval_range(parser, source.at, source.end), source);
}

void site_note(PendingSite *pending, const char *note)
{
    int count = 0;
    while (count < CODE_NOTE_LIMIT && pending->site.notes[count] &&
           pending->site.notes[count] != note)
        count++;
    if (count < CODE_NOTE_LIMIT)
        pending->site.notes[count] = note;
}

void site_add(Parser *parser, const PendingSite *pending)
{
    if (parser->pending_count == SOURCE_LAUNCH_LIMIT)
        parser_fail(parser, "code may have %d launches", SOURCE_LAUNCH_LIMIT);
    APPEND(parser->pending, parser->pending_count, *pending);
}

void site_add_attribute(Parser *parser, Reference kernel, SettingId id, TokenRange source,
                        bool is_checked)
{
    const TermId value = site_label(parser, id, eval_range(parser, source.at, source.end), source);
    Symbol *symbol = &parser->symbols[kernel.symbol];
    kernel.token = source.at;
    const Attribute attribute = {kernel,
                                 id,
                                 value,
                                 parser->path,
                                 parser->frame ? parser->frame->function : 0,
                                 symbol->attribute,
                                 is_checked};
    symbol->attribute = (int)parser->attribute_count;
    APPEND(parser->attributes, parser->attribute_count, attribute);
    parser->has_indirect_optin |=
        kernel.is_indirect && id == SET_OPTIN && parser->language == LANGUAGE_C;
    parser->has_optin |= id == SET_OPTIN && parser->language == LANGUAGE_C;
}
