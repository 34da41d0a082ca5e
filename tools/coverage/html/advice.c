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
    if (!has_cause && entry->site->count == 0 &&
        function_part_of(function, entry->site) != PART_BRANCHES &&
        function_part_of(function, entry->site) != PART_PAIRS)
        trail_add(trail, entry->site->place, "%s", entry->title);
    return trail;
}

static void print_entry(const Page *page, const Advice *entry, bool is_open)
{
    const Place *place = &entry->site->place;
    g_autofree char *name = g_strdup_printf("%s:%u", place->file->name, place->line);
    g_autofree char *heading = advice_heading(entry);
    g_autoptr(GArray) trail = trail_of_entry(entry);
    fprintf(page->out, "<li><details%s><summary>", is_open ? " open" : "");
    html_trail_link(page, heading, trail, name);
    fputc(' ', page->out);
    put_markup(page->out, heading, -1);
    fprintf(page->out, " <small>closes&nbsp;%u</small></summary>\n<dl>", entry->closes);
    g_autoptr(GArray) fields = advice_fields(entry);
    EACH_ELEMENT (const AdviceField, field, fields) {
        fprintf(page->out, "<dt>%s</dt><dd>", field->name);
        put_markup(page->out, field->text, -1);
        fputs("</dd>\n", page->out);
    }
    fputs("</dl></details></li>\n", page->out);
}

void html_advice(const Page *page)
{
    const AdviceList *list = page->report->advice;
    if (!list || list->entries->len == 0)
        return;
    fputs("<details open id=\"advice\"><summary>Tests to write next</summary>\n<ol>\n", page->out);
    EACH (const Advice, entry, list->entries)
        print_entry(page, entry, entry_index == 0);
    fputs("</ol>\n</details>\n", page->out);
}
