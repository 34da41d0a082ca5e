/* The tests to write next, at the top of the index. An entry's place opens its way in the source.
 */
#include "tools/coverage/reports/advice.h"

#include "tools/coverage/html/trail.h"

static GArray *trail_of_entry(const Advice *entry)
{
    GArray *trail = trail_new();
    const Function *function = entry->function;
    if (entry->call || entry->site == &function->site)
        trail_add(trail, function->site.place, "call %s",
                  entry->call ? entry->call : function->name);
    bool has_cause = entry->site == &function->site;
    EACH_ELEMENT (const Waypoint, waypoint, entry->waypoints) {
        g_autofree char *text = waypoint_text(waypoint);
        trail_add(trail, waypoint->site->place, "%s%s", text,
                  waypoint->site == entry->turn ? "; the nearest test turns away here" : "");
        has_cause |= place_compare(&waypoint->site->place, &entry->site->place) == 0;
    }
    Part part = function_part_of(function, entry->site);
    if (trail->len == 0 ||
        (!has_cause && entry->site->count == 0 && part != PART_BRANCHES && part != PART_PAIRS))
        trail_add(trail, entry->site->place, "%s", entry->title);
    return trail;
}

/* A line breaks between the inputs rather than within one. */
static void print_call(FILE *out, const char *call)
{
    g_auto(GStrv) parts = g_strsplit(call, ", ", -1);
    for (char **part = parts; *part; part++) {
        fputs("<span>", out);
        put_markup(out, *part, -1);
        fputs(part[1] ? ",</span> " : "</span>", out);
    }
}

static void print_fields(FILE *out, const Advice *entry)
{
    g_autoptr(GArray) fields = advice_fields(entry);
    const char *name = "";
    fputs("<dl>\n", out);
    EACH_ELEMENT (const AdviceField, field, fields) {
        if (*field->name)
            fprintf(out, "<dt>%s</dt>", name = field->name);
        fprintf(out, "<dd class=\"%s\">", name);
        if (g_str_equal(name, "call"))
            print_call(out, field->text);
        else
            put_markup(out, field->text, -1);
        fputs("</dd>\n", out);
    }
    fputs("</dl>\n", out);
}

/* The address names an open entry by the first text of its summary, so that is its rank. */
static void print_entry(const Page *page, const Advice *entry, guint rank)
{
    const Place *place = &entry->site->place;
    g_autofree char *name = g_strdup_printf("%s:%u", place->file->name, place->line);
    g_autofree char *heading = advice_heading(entry);
    g_autoptr(GArray) trail = trail_of_entry(entry);
    fprintf(page->out, "<details%s><summary><b>%u</b> <span class=\"cause\">",
            rank == 1 ? " open" : "", rank);
    put_markup(page->out, heading, -1);
    fputs("</span> <span class=\"where\">", page->out);
    html_trail_link(page, heading, trail, name);
    fprintf(page->out, "</span> <small>closes %u</small></summary>\n", entry->closes);
    print_fields(page->out, entry);
    if (has_page(page, place->file)) {
        fputs("<p>", page->out);
        html_trail_link(page, heading, trail, "Show the way in the source");
        fputs("</p>\n", page->out);
    }
    fputs("</details>\n", page->out);
}

void html_advice(const Page *page)
{
    const AdviceList *list = page->report->advice;
    if (!list || page->report->coverage->files->len == 0)
        return;
    fputs("<details open id=\"advice\"><summary>Tests to write next</summary>\n", page->out);
    if (list->entries->len == 0) {
        fputs("<p class=\"quiet\">", page->out);
        write_advice_text(list, page->out);
        fputs("</p>\n", page->out);
    }
    EACH (const Advice, entry, list->entries)
        print_entry(page, entry, entry_index + 1);
    fputs("</details>\n", page->out);
}
