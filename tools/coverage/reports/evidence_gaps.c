/* Gaps for the record of evidence, which must be of use without the sources. */
#include "tools/coverage/listings/excerpts.h"
#include "tools/coverage/reports/evidence.h"
#include "tools/coverage/reports/text.h"

enum {
    SOURCE_WIDTH = 90
};

void print_gaps_with_source(const GArray *gaps, FILE *out)
{
    g_autoptr(Excerpts) excerpts = excerpts_new(SOURCE_WIDTH);
    EACH_ELEMENT (const Gap, gap, gaps) {
        bool is_new_function = gap_index == 0 || gap[-1].function != gap->function;
        bool is_new_line = is_new_function || gap[-1].place.file != gap->place.file ||
                           gap[-1].place.line != gap->place.line;
        g_autofree char *title = is_new_function ? function_title(gap->function) : NULL;
        g_autofree char *source = is_new_line ? excerpt_line(excerpts, &gap->place) : NULL;
        if (title)
            fprintf(out, "\n  %s\n", title);
        if (source)
            fprintf(out, "  %6u | %s\n", gap->place.line, source);
        print_gap(gap, "           ", out);
    }
}
