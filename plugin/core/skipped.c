/* A stretch between two conditional directives is compiled or skipped as a whole, so one line that
 * was read tells for all. That also covers continued lines and, in preprocessed input, those whose
 * macros left nothing. */
#include "plugin/core/skipped.h"

static bool ends_stretch(const Directive *directive)
{
    return directive->kind != DIRECTIVE_OTHER && directive->kind != DIRECTIVE_DEFINE;
}

static bool any_set(const bool *by_line, int first, int end)
{
    while (first < end && !by_line[first])
        first++;
    return first < end;
}

/* Gives the new `previous`. */
static int put_code(Bytes *fields, int previous, const bool *has_code, int first, int end)
{
    for (int line = first; line < end; line++) {
        if (!has_code[line])
            continue;
        int start = line;
        while (line + 1 < end && has_code[line + 1])
            line++;
        put_range(fields, previous, start, line);
        previous = line;
    }
    return previous;
}

void put_skipped(Bytes *fields, const Outline *outline, const int *lines_read, size_t count)
{
    bool *was_read = arena_alloc(fields->arena, (size_t)outline->line_count + 1);
    for (size_t i = 0; i < count; i++)
        if (lines_read[i] > 0 && lines_read[i] <= outline->line_count)
            was_read[lines_read[i]] = true;
    bool is_renumbered = false;
    int previous = 0;
    for (int i = 0, next; i < outline->directives.count; i = next) {
        const Directive *opener = &outline->directives.at[i];
        next = i + 1;
        while (next < outline->directives.count && !ends_stretch(&outline->directives.at[next]))
            next++;
        int first = opener->last + 1;
        int end = next < outline->directives.count ? outline->directives.at[next].first
                                                   : outline->line_count + 1;
        is_renumbered |= opener->kind == DIRECTIVE_LINE;
        if ((opener->depth > 0 || is_renumbered) && !opener->is_dead &&
            !any_set(was_read, first, end))
            previous = put_code(fields, previous, outline->has_code, first, end);
    }
}
