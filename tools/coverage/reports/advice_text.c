/*     1. tank.c:23:9: in clamp: 'amount > 9' was never true
 *        closes   9 requirements (1 of lines, 1 of branches, 1 of mcdc, 1 of all-uses)
 *        call     clamp(10)
 *        way      23: 'amount > 9' true
 *        nearest  test 'small', at 23:9: 'amount > 9' is never true
 */
#include "tools/base/text.h"
#include "tools/coverage/reports/advice.h"

static void print_field(const char *name, const char *text, FILE *out)
{
    g_autofree char *line = text_to_line(text, -1);
    fprintf(out, "   %-8s %s\n", name, line);
}

char *advice_gain(const Advice *entry)
{
    const Criterion *usual[] = {CRITERION_LINES, CRITERION_BRANCHES, CRITERION_MCDC,
                                CRITERION_ALL_USES, CRITERION_ALL_DU_PATHS};
    GString *out = g_string_new(NULL);
    if (entry->closes == 0)
        g_string_append(out, "nothing yet; a second test will");
    else
        g_string_printf(out, "%s%u requirement%s", entry->is_complete ? "" : "at least ",
                        entry->closes, plural(entry->closes));
    const char *separator = " (";
    for (size_t i = 0; i < G_N_ELEMENTS(usual); i++)
        if (entry->by_criterion[usual[i] - criteria] > 0) {
            g_string_append_printf(out, "%s%u of %s", separator,
                                   entry->by_criterion[usual[i] - criteria], usual[i]->name);
            separator = ", ";
        }
    g_string_append(out, *separator == ',' ? ")" : "");
    if (entry->behind > entry->closes)
        g_string_append_printf(out, "; %u wait for this", entry->behind);
    return g_string_free(out, false);
}

static void print_way(const Advice *entry, FILE *out)
{
    EACH_ELEMENT (const Waypoint, waypoint, entry->waypoints) {
        g_autoptr(GString) line = g_string_new(NULL);
        g_autofree char *text = waypoint_text(waypoint);
        const Place *place = &waypoint->site->place;
        append_place(line, &(Place){place->file, place->line, 0}, &entry->site->place);
        g_string_append_printf(line, ": %s", text);
        append_expansion(line, waypoint->site);
        print_field(waypoint_index == 0 ? "way" : "", line->str, out);
    }
    if (entry->variants->len > 0) {
        g_autofree char *names = names_in_short(entry->variants);
        g_autofree char *line = g_strconcat("the same definition and use, with ", names, NULL);
        print_field("then", line, out);
    }
}

static void print_nearest(const Advice *entry, FILE *out)
{
    g_autoptr(GString) line = g_string_new(NULL);
    EACH (const Function, caller, entry->callers) {
        g_string_append_printf(line, "%s%s at ", line->len ? ", " : "", caller->name);
        append_place(line, &((const Site *)entry->call_sites->pdata[caller_index])->place,
                     &entry->site->place);
    }
    if (line->len > 0)
        print_field("callers", line->str, out);
    if (!entry->nearest)
        return;
    if (entry->nearest->name)
        g_string_printf(line, "test '%s'", entry->nearest->name);
    else
        g_string_assign(line, "the runs without a name");
    if (entry->turn) {
        append_place(g_string_append(line, ", at "), &entry->turn->place, &entry->site->place);
        g_string_append_printf(line, ": %s", entry->turn_text);
    }
    print_field("nearest", line->str, out);
}

static void print_entry(const Advice *entry, guint number, FILE *out)
{
    const Place *place = &entry->site->place;
    g_autoptr(GString) head = g_string_new(NULL);
    append_place(head, place, &(Place){0});
    if (entry->site != &entry->function->site)
        g_string_append_printf(head, ": in %s", entry->function->name);
    g_string_append_printf(head, ": %s", entry->title);
    append_expansion(head, entry->site);
    g_autofree char *line = text_to_line(head->str, -1);
    fprintf(out, "%s%u. %s\n", number > 1 ? "\n" : "", number, line);
    g_autofree char *gain = advice_gain(entry);
    print_field("closes", gain, out);
    if (entry->is_unsure)
        print_field("note", "the solver cannot tell whether this is possible", out);
    if (entry->call)
        print_field("call", entry->call, out);
    if (entry->stops)
        print_field("note", "this call does not return", out);
    print_way(entry, out);
    print_nearest(entry, out);
}

void write_advice_text(const AdviceList *list, FILE *out)
{
    EACH (const Advice, entry, list->entries)
        print_entry(entry, entry_index + 1, out);
    if (list->entries->len == 0)
        fputs("No test is left to write: what is measured is covered, excused or out of reach.\n",
              out);
}
