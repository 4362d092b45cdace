/* Undoes what terminals, editors and web pages do to a line. */
#include "cuwhy/read/clean.h"
#include "cuwhy/base/lookalike.h"
#include "cuwhy/base/util.h"

#include <ctype.h>
#include <string.h>

/* Returns the bytes that it stands for, or 0. */
static size_t replace(Text *cleaned, const char *at)
{
    static const char *const twins[][2] = {
        {"\u2026", "..."}, {"\u00d7", "x"}, {"&lt;", "<"},   {"&gt;", ">"},  {"&amp;", "&"},
        {"&quot;", "\""},  {"&#39;", "'"},  {"&nbsp;", " "}, {"\t", "    "}, {"`", ""},
    };
    char plain;
    const size_t taken = lookalike_read(at, &plain);
    if (taken > 0) {
        text_add_bytes(cleaned, &plain, plain != '\0');
        return taken;
    }
    for (size_t i = 0; i < COUNT_OF(twins); i++) {
        if (util_starts(at, twins[i][0])) {
            text_add(cleaned, twins[i][1]);
            return strlen(twins[i][0]);
        }
    }
    if (at[0] == '\033' && at[1] == '[') {
        const size_t length = 2 + strspn(at + 2, "0123456789;?");
        return length + (at[length] != '\0');
    }
    text_add_bytes(cleaned, (unsigned char)*at < ' ' ? " " : at, 1);
    return 1;
}

static size_t prompt_length(const char *line)
{
    static const char *const prompts[] = {"$ ", "% ", "> ", "julia> ", "... ", "   ...: "};
    for (size_t i = 0; i < COUNT_OF(prompts); i++)
        if (util_starts(line, prompts[i]))
            return strlen(prompts[i]);
    if (strncmp(line, ">>> ", 4) == 0 && line[4] != '(')
        return 4;
    const size_t word = strcspn(line, " ");
    if (strncmp(line, "In [", 4) == 0 && strstr(line, "]: "))
        return (size_t)(strstr(line, "]: ") + 3 - line);
    /* user@host:~/work$ */
    return word > 2 && strchr("$#", line[word - 1]) && line[word] && memchr(line, '@', word)
               ? word + 1
               : 0;
}

void clean_line(Text *cleaned, const char *line, size_t length)
{
    const char *start = line + strspn(line, " ");
    text_set(cleaned, "");
    if (strncmp(start, "```", 3) == 0 && !strpbrk(start + 3, "<(="))
        return;
    for (const char *end = line + length; line < end;) {
        size_t plain = 0;
        while (line + plain < end && (signed char)line[plain] >= ' ' && line[plain] != '&' &&
               line[plain] != '`')
            plain++;
        text_add_bytes(cleaned, line, plain);
        line += plain;
        line += line < end ? replace(cleaned, line) : 0;
    }
    text_shift(cleaned, prompt_length(cleaned->data));
}

void clean_source(Text *cleaned, const char *text, size_t length)
{
    text_add(cleaned, "");
    for (const char *end = text + length; text < end;) {
        size_t plain = 0;
        while (text + plain < end &&
               ((signed char)text[plain] >= ' ' || text[plain] == '\n' || text[plain] == '\t'))
            plain++;
        text_add_bytes(cleaned, text, plain);
        if ((text += plain) == end)
            break;
        char twin = (char)(*text == '\r'            ? (text[1] == '\n' ? '\0' : '\n')
                           : (signed char)*text < 0 ? *text
                                                    : ' ');
        char lookalike;
        const size_t taken = lookalike_read(text, &lookalike);
        twin = (char)(taken ? lookalike : twin);
        text_add_bytes(cleaned, &twin, twin != '\0');
        text += taken ? taken : 1;
    }
}
