/*     1. tank.c:23:9: in clamp: 'amount > 9' was never true
 *        closes   14 requirements, including 1 of lines, 1 of branches, 2 of all-uses
 *        call     clamp(10)
 *        way      23: 'amount > 9' true
 *        nearest  test 'small', at 23:9: 'amount > 9' is never true
 */
#include <string.h>

#include "tools/base/text.h"
#include "tools/coverage/reports/advice.h"

char *advice_heading(const Advice *entry)
{
    g_autoptr(GString) heading = g_string_new(NULL);
    if (entry->site != &entry->function->site)
        g_string_printf(heading, "in %s: ", entry->function->name);
    g_string_append(heading, entry->title);
    append_expansion(heading, entry->site);
    return text_to_line(heading->str, -1);
}

/* Empties the text. */
static void add_field(GArray *fields, const char *name, GString *text)
{
    if (text->len > 0)
        g_array_append_vals(fields, &(AdviceField){name, text_to_line(text->str, -1)}, 1);
    g_string_truncate(text, 0);
}

static GString *spell_gain(const Advice *entry, GString *out)
{
    const Criterion *usual[] = {
        CRITERION_LINES,         CRITERION_BRANCHES,        CRITERION_MCDC,
        CRITERION_ALL_USES,      CRITERION_ALL_DU_PATHS,    CRITERION_CALL_TARGETS,
        CRITERION_ALL_CALL_USES, CRITERION_ALL_GLOBAL_USES, CRITERION_ALL_MEMBER_DEFS};
    if (entry->closes == 0)
        g_string_append(out, "nothing alone, since MC/DC takes two tests");
    else
        g_string_printf(out, "%s%u requirement%s", entry->is_complete ? "" : "at least ",
                        entry->closes, plural(entry->closes));
    guint named = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(usual); i++) {
        guint share = entry->by_criterion[usual[i] - criteria];
        if (share > 0 && share == entry->closes && named == 0) {
            g_string_append_printf(out, " of %s", usual[i]->name);
            break;
        }
        if (share > 0)
            g_string_append_printf(out, ", %s%u of %s", named++ ? "" : "including ", share,
                                   usual[i]->name);
    }
    if (entry->behind > entry->closes)
        g_string_append_printf(out, "; %u wait for this", entry->behind);
    return out;
}

/* Of a chain of macros, the innermost is enough to follow the way by. */
static void add_way(GArray *fields, const Advice *entry, GString *line)
{
    EACH_ELEMENT (const Waypoint, waypoint, entry->waypoints) {
        g_autofree char *text = waypoint_text(waypoint);
        const Place *place = &waypoint->site->place;
        append_place(line, &(Place){place->file, place->line, 0}, &entry->site->place);
        g_string_append_printf(line, ": %s", text);
        const char *macro = g_quark_to_string(waypoint->site->macro);
        if (macro)
            g_string_append_printf(line, " (in macro %.*s)", (int)strcspn(macro, ","), macro);
        add_field(fields, waypoint_index == 0 ? "way" : "", line);
    }
    if (entry->variants->len > 0) {
        g_autofree char *names = names_in_short(entry->variants);
        g_string_printf(line, "the same definition and use, with %s", names);
        add_field(fields, "then", line);
    }
}

static void add_nearest(GArray *fields, const Advice *entry, GString *line)
{
    EACH (const Function, caller, entry->callers) {
        g_string_append_printf(line, "%s%s at ", line->len ? ", " : "", caller->name);
        append_place(line, &((const Site *)entry->call_sites->pdata[caller_index])->place,
                     &entry->site->place);
    }
    add_field(fields, "callers", line);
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
    add_field(fields, "nearest", line);
}

static void clear_field(void *field)
{
    g_free(((AdviceField *)field)->text);
}

GArray *advice_fields(const Advice *entry)
{
    GArray *fields = g_array_new(false, false, sizeof(AdviceField));
    g_array_set_clear_func(fields, clear_field);
    g_autoptr(GString) line = g_string_new(NULL);
    add_field(fields, "closes", spell_gain(entry, line));
    if (entry->call)
        add_field(fields, "call", g_string_assign(line, entry->call));
    if (entry->is_unsure || entry->stops)
        add_field(fields, "note",
                  g_string_assign(line, entry->stops
                                            ? "this call does not return"
                                            : "the solver cannot tell whether this is possible"));
    add_way(fields, entry, line);
    add_nearest(fields, entry, line);
    return fields;
}

void write_advice_text(const AdviceList *list, FILE *out)
{
    EACH (const Advice, entry, list->entries) {
        g_autoptr(GString) place = g_string_new(NULL);
        append_place(place, &entry->site->place, &(Place){0});
        g_autofree char *heading = advice_heading(entry);
        fprintf(out, "%s%u. %s: %s\n", entry_index ? "\n" : "", entry_index + 1, place->str,
                heading);
        g_autoptr(GArray) fields = advice_fields(entry);
        EACH_ELEMENT (const AdviceField, field, fields)
            fprintf(out, "   %-8s %s\n", field->name, field->text);
    }
    if (list->entries->len == 0)
        fputs("No test is left to write: what is measured is covered, excused or out of reach.\n",
              out);
}
