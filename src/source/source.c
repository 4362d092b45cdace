/* Two passes: the first only learns which globals are ever set again. */
#include "cuwhy/source/reader.h"

#include <stdlib.h>
#include <string.h>

static void release(Reader *reader)
{
    for (size_t i = 0; i < reader->symbol_count; i++) {
        free(reader->symbols[i].name);
        free(reader->symbols[i].attributes);
    }
    free(reader->symbols);
    free(reader->slots);
    free(reader->tokens.items);
    free(reader->region_parents);
    free(reader->bindings);
    free(reader->assigned);
    free(reader->derived);
    free(reader->uses);
}

bool source_read(const Source *source, Findings *findings, Problem *problem)
{
    Reader reader = {source, findings, problem, .language = source->language};
    *findings = (Findings){0};
    /* In each of these, index 0 means "none". */
    APPEND(reader.symbols, reader.symbol_count, (Symbol){0});
    APPEND(reader.bindings, reader.binding_count, (Binding){0});
    APPEND(reader.derived, reader.derived_count, (Derived){0});
    APPEND(reader.region_parents, reader.region_count, 0);
    reader.has_stride_loop = strstr(source->text, "gridDim") || strstr(source->text, "gridsize") ||
                             strstr(source->text, "num_programs");

    lexer_read(&reader, &reader.tokens);
    if (source->language == LANGUAGE_C)
        macros_expand(&reader);
    lexer_pair_brackets(&reader);
    for (reader.muted = 1; reader.muted >= 0; reader.muted--) {
        (source->language == LANGUAGE_C ? c_statements : python_statements)(&reader, 0,
                                                                            reader.tokens.count);
        scope_drop_to(&reader, 1);
        reader.assigned_count = 0;
    }
    release(&reader);
    return !reader.failed;
}

void sighting_free(Sighting *sighting)
{
    text_free(&sighting->derivation);
    text_free(&sighting->notes);
}

void source_free(Findings *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        sighting_free(&findings->launches[i]);
    free(findings->launches);
    free(findings->inert);
    *findings = (Findings){0};
}
