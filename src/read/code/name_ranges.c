/* Reads lines such as "1 <= batch <= 4096", and matches their names. */
#include "cuwhy/read/code/name_ranges.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/parse/expr.h"

#include <ctype.h>
#include <fnmatch.h>

enum { MOST_RANGES = 1000 };

static const char *next_sign(const char *at)
{
    while (*at && !strchr("<>", *at))
        at++;
    return at;
}

static bool read_number(const char *at, const char *end, Int128 *value, Problem *problem)
{
    Scan scan = {at, 0, (size_t)(end - at), problem, .grouped = true};
    return expr_read(&scan, value) && (!scan_peek(&scan) || scan_expected(&scan, "one number"));
}

static void narrow(NameRange *range, const char *sign, Int128 value, bool is_before)
{
    const int strict = sign[1] != '=';
    if ((*sign == '<') == is_before)
        range->least = value + strict;
    else
        range->most = value - strict;
}

static bool read_range(NameRange *range, const char *line, Problem *problem)
{
    const char *sign = next_sign(line);
    Int128 value;
    *range = (NameRange){.most = INT64_MAX};
    if (!*sign)
        return problem_set(problem, NOWHERE,
                           "expected a range, such as heads <= 256 or 1 <= batch <= 4096");
    if (isdigit((unsigned char)*line)) {
        if (!read_number(line, sign, &value, problem))
            return false;
        narrow(range, sign, value, true);
        line = sign + 1 + (sign[1] == '=');
        line += strspn(line, " \t");
        sign = next_sign(line);
    }
    const size_t length = strcspn(line, " \t<>");
    range->pattern = intern_format("%.*s", (int)length, line);
    if (!length || line + length + strspn(line + length, " \t") != sign)
        return problem_set(problem, NOWHERE, "a range is about one name");
    if (*sign && !read_number(sign + 1 + (sign[1] == '='), sign + strlen(sign), &value, problem))
        return false;
    if (*sign)
        narrow(range, sign, value, false);
    return range->least <= range->most ||
           problem_set(problem, NOWHERE, "no value lies in this range");
}

bool name_ranges_read(NameRanges *ranges, const char *text, Problem *problem)
{
    for (int number = 1; *text; number++) {
        const char *line = intern_format("%.*s", (int)strcspn(text, "#\n"), text);
        NameRange range;
        Problem inner;
        line += strspn(line, " \t");
        text += strcspn(text, "\n");
        text += *text != '\0';
        if (!*line)
            continue;
        if (ranges->count == MOST_RANGES)
            return problem_set(problem, NOWHERE, "line %d: there may be %d ranges", number,
                               MOST_RANGES);
        if (!read_range(&range, line, &inner))
            return problem_set(problem, NOWHERE, "line %d: %s", number, inner.message);
        APPEND(ranges->items, ranges->count, range);
    }
    return true;
}

bool name_range_fits(const NameRange *range, const char *name)
{
    for (const char *at = name; *at; at++)
        if ((at == name || strchr(".>:", at[-1])) &&
            (strcmp(range->pattern, at) == 0 ||
             (!strpbrk(range->pattern, "[?") && fnmatch(range->pattern, at, 0) == 0)))
            return true;
    return false;
}
