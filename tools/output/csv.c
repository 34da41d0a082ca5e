#include "tools/output/csv.h"

#include <string.h>

#include "tools/base/text.h"

/* The apostrophe keeps a spreadsheet from running a name as a formula. */
void put_csv(const char *bytes, const char *ending, FILE *out)
{
    g_autofree char *line = text_to_line(bytes, -1);
    g_autoptr(GString) text = g_string_new(line);
    if (*line && strchr("=+-@\t", *line))
        g_string_prepend_c(text, '\'');
    g_string_replace(text, "\"", "\"\"", 0);
    const char *quote = strpbrk(line, ",;|\"\t ") ? "\"" : "";
    fprintf(out, "%s%s%s%s", quote, text->str, quote, ending);
}
