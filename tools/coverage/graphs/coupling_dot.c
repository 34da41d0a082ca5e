/* The coupling between components in Graphviz's language. An edge is red while it has a gap, and
 * dashed if nothing has gone along it. */
#include "tools/coverage/graphs/coupling.h"
#include "tools/output/dot.h"

static void print_component(Dot *dot, const Component *component)
{
    dot_node(dot, "c%u", component->index);
    dot_label(dot);
    dot_text(dot, component->name);
    if (component->stores.total == 0)
        return;
    g_autofree char *stores = tally_fraction(&component->stores);
    dot_markup(dot, CENTRED_BREAK);
    dot_font(dot, 9, component->stores.covered < component->stores.total ? ERROR_INK : CAPTION_INK,
             "stores read %s", stores);
}

static void print_interface(Dot *dot, const Interface *interface)
{
    uint64_t covered = 0, total = 0;
    for (Channel channel = 0; channel < CHANNEL_COUNT; channel++) {
        covered += interface->tallies[channel].covered;
        total += interface->tallies[channel].total;
    }
    dot_edge(dot, g_strdup_printf("c%u", interface->from->index),
             g_strdup_printf("c%u", interface->to->index));
    dot_set(dot, "color", covered < total ? ERROR_INK : PLAIN_INK);
    dot_style(dot, covered ? "" : "style=dashed");
    dot_label(dot);
    for (Channel channel = 0; channel < CHANNEL_COUNT; channel++) {
        const Tally *tally = &interface->tallies[channel];
        if (tally->total == 0)
            continue;
        g_autofree char *text = channel_text(channel, tally);
        dot_font(dot, 10, tally->covered < tally->total ? ERROR_INK : PLAIN_INK, " %s %s ",
                 channel_names[channel], text);
        dot_markup(dot, LEFT_BREAK);
    }
}

static void draw(Dot *dot, const void *subject)
{
    const CouplingGraph *graph = subject;
    dot_graph(dot, "coupling", "shape=box fontsize=12", "fontsize=10");
    dot_style(dot, "labelloc=b");
    dot_label(dot);
    dot_font(dot, 9, CAPTION_INK,
             "covered/total; control goes from caller to callee, data from definition to use");
    EACH (const char, remark, graph->remarks) {
        dot_markup(dot, CENTRED_BREAK);
        dot_font(dot, 9, CAPTION_INK, "%s", remark);
    }
    EACH (const Component, component, graph->components)
        print_component(dot, component);
    EACH (const Interface, interface, graph->interfaces)
        if (interface->from != interface->to)
            print_interface(dot, interface);
    dot_close(dot);
}

bool write_coupling_dot(const CouplingGraph *graph, FILE *out, G_GNUC_UNUSED GError **error)
{
    dot_write(draw, graph, out);
    return true;
}

bool write_coupling_svg(const CouplingGraph *graph, FILE *out, GError **error)
{
    return dot_write_svg(draw, graph, "edges", "group files with --by or --component, or ", out,
                         error);
}
