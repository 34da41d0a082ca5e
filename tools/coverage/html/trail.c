#include "tools/coverage/html/trail.h"

#include "tools/base/sort.h"
#include "tools/base/text.h"
#include "tools/coverage/html/arrays.h"

static void clear_step(void *step)
{
    g_free(((TrailStep *)step)->text);
}

GArray *trail_new(void)
{
    GArray *trail = g_array_new(false, false, sizeof(TrailStep));
    g_array_set_clear_func(trail, clear_step);
    return trail;
}

void trail_add(GArray *trail, Place place, const char *format, ...)
{
    g_autofree char *text = FORMAT_ARGUMENTS(format);
    TrailStep step = {place, text_to_line(text, -1)};
    g_array_append_val(trail, step);
}

/* False if no test leads from the one node to the other. */
static bool add_outcomes(GArray *trail, const Function *function, uint32_t from, uint32_t to)
{
    const Records *edges = &function->parts[PART_EDGES];
    const Edge *first = NULL;
    g_autoptr(GString) outcomes = g_string_new(NULL);
    for (guint i = COUNT_BELOW(edges, Edge, from, from); i < edges->len; i++) {
        const Edge *edge = RECORD(function, PART_EDGES, Edge, i);
        if (edge->from != from)
            break;
        if (edge->to != to || !edge->outcome)
            continue;
        g_string_append_printf(outcomes, "%s%s", first ? " or " : "", edge->written);
        first = first ? first : edge;
    }
    if (first && first->test && *first->test)
        trail_add(trail, first->site.place, "'%s' %s", first->test, outcomes->str);
    else if (first)
        trail_add(trail, first->site.place, "%s", outcomes->str);
    return first != NULL;
}

/* A node is told by the outcome with which the path leaves it, or else by where it starts. The
 * definition and the use stand for their own nodes. */
GArray *trail_of_path(const Function *function, const Path *path)
{
    GArray *trail = trail_new();
    g_autoptr(GArray) nodes = path_nodes(function, path);
    const Pair *pair =
        path->kind == PATH_DU ? RECORD(function, PART_PAIRS, Pair, path->pair) : NULL;
    const Access *def = pair ? RECORD(function, PART_DEFS, Access, pair->def) : NULL;
    if (def)
        trail_add(trail, def->site.place, "'%s' is defined%s", def->variable,
                  def->site.traits & TRAIT_IMPLICIT ? " on entry" : "");
    for (guint i = 0; i < nodes->len; i++) {
        uint32_t node = g_array_index(nodes, guint32, i);
        bool is_last = i + 1 == nodes->len, is_told = def && (i == 0 || is_last);
        if (node == 0 && !is_told)
            trail_add(trail, function->site.place, "entry");
        is_told |= node == 0;
        if (!is_last)
            is_told |= add_outcomes(trail, function, node, g_array_index(nodes, guint32, i + 1));
        if (!is_told)
            trail_add(trail, function_site(function, PART_NODES, node)->place, "is reached");
    }
    if (def)
        trail_add(trail, pair->site.place, "'%s' is used%s%s", def->variable,
                  pair->outcome ? " with the outcome " : "", pair->outcome ? pair->written : "");
    return trail;
}

void data_step(GString *json, const Page *page, const TrailStep *step, const SourceFile *implied)
{
    data_open(json);
    data_place(json, page, &step->place, implied);
    data_text(json, step->text);
    data_close(json);
}

/* As trail.js has it: the title, and the steps, each of which implies the file of the one before.
 */
static char *encode_trail(const Page *page, const char *title, const GArray *trail)
{
    g_autoptr(GString) json = g_string_new("[");
    g_autofree char *line = text_to_line(title, -1);
    const SourceFile *implied = NULL;
    data_text(json, line);
    EACH_ELEMENT (const TrailStep, step, trail) {
        data_step(json, page, step, implied);
        implied = step->place.file;
    }
    json->str[json->len - 1] = ']';
    return g_uri_escape_string(json->str, ",:", false);
}

void html_trail_link(const Page *page, const char *title, const GArray *trail, const char *text)
{
    for (guint i = 0; i < trail->len; i++) {
        const Place *place = &g_array_index(trail, TrailStep, i).place;
        if (!has_page(page, place->file))
            continue;
        g_autofree char *key = page_key(place->file);
        g_autofree char *encoded = encode_trail(page, title, trail);
        fprintf(page->out, "<a href=\"%s%s.html#L%u&amp;step=%u&amp;trail=%s\">", page->to_folder,
                key, place->line, i + 1, encoded);
        put_markup(page->out, text, -1);
        fputs("</a>", page->out);
        return;
    }
    put_markup(page->out, text, -1);
}
