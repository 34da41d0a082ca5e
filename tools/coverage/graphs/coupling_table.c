/* The coupling between components as text and as CSV. */
#include <inttypes.h>

#include "tools/coverage/graphs/coupling.h"
#include "tools/coverage/reports/summaries.h"
#include "tools/output/csv.h"
#include "tools/output/table.h"

/* A column that stays empty is left out, as is that of what no function was measured for. */
static void add_tallies(Table *table, const CouplingGraph *graph, const Tally *tallies)
{
    for (Channel channel = 0; channel < CHANNEL_COUNT; channel++)
        table_take(table, tally_is_known(&graph->between[channel])
                              ? channel_text(channel, &tallies[channel])
                              : g_strdup(""));
}

static void add_headings(Table *table)
{
    for (Channel channel = 0; channel < CHANNEL_COUNT; channel++)
        table_cells(table, channel_names[channel]);
}

static void print_between(const CouplingGraph *graph, FILE *out)
{
    Table *table = table_new("llrrrrrr");
    table_cells(table, "from,to");
    add_headings(table);
    bool has_any = false;
    EACH (const Interface, interface, graph->interfaces) {
        if (interface->from == interface->to)
            continue;
        table_cell(table, "%s", interface->from->name);
        table_cell(table, "%s", interface->to->name);
        add_tallies(table, graph, interface->tallies);
        has_any = true;
    }
    if (has_any) {
        table_cells(table, "total,");
        add_tallies(table, graph, graph->between);
    }
    fputs(has_any ? "Between components\n" : "Nothing goes from one component to another.\n", out);
    table_print(table, out);
}

static void print_within(const CouplingGraph *graph, FILE *out)
{
    g_autofree const Tally **inner = ZEROED(const Tally *, graph->components->len);
    EACH (const Interface, interface, graph->interfaces)
        if (interface->from == interface->to)
            inner[interface->from->index] = interface->tallies;
    Table *table = table_new("lrrrrrrr");
    table_cells(table, "component");
    add_headings(table);
    table_cells(table, "all stores");
    EACH (const Component, component, graph->components) {
        table_cell(table, "%s", component->name);
        add_tallies(table, graph,
                    inner[component_index] ? inner[component_index] : component->functions);
        table_take(table,
                   component->stores.total ? tally_fraction(&component->stores) : g_strdup(""));
    }
    fputs("\nWithin components\n", out);
    table_print(table, out);
}

static void print_gaps(const GArray *gaps, FILE *out)
{
    EACH_ELEMENT (const OpenRequirement, open, gaps) {
        g_autofree char *place = place_title(&open->requirement.site->place);
        g_autofree char *text = open_requirement_text(open);
        fprintf(out, "%s: %s\n", place, text);
    }
}

bool write_coupling_table(const CouplingGraph *graph, FILE *out, G_GNUC_UNUSED GError **error)
{
    print_between(graph, out);
    print_within(graph, out);
    EACH (const char, remark, graph->remarks)
        fprintf(out, "%s%s\n", remark_index ? "" : "\n", remark);
    EACH (const Interface, interface, graph->interfaces) {
        if (interface->from == interface->to || interface->gaps->len == 0)
            continue;
        fprintf(out, "\nMissing from %s to %s\n", interface->from->name, interface->to->name);
        print_gaps(interface->gaps, out);
    }
    EACH (const Component, component, graph->components) {
        if (component->unread->len > 0)
            fprintf(out, "\nStores of %s that nothing read\n", component->name);
        print_gaps(component->unread, out);
    }
    return true;
}

bool write_coupling_csv(const CouplingGraph *graph, FILE *out, G_GNUC_UNUSED GError **error)
{
    fputs("from,to", out);
    for (Channel channel = 0; channel < CHANNEL_MEMBERS; channel++)
        fprintf(out, ",%s covered,%s total", channel_names[channel], channel_names[channel]);
    fputs(",members read\r\n", out);
    EACH (const Interface, interface, graph->interfaces) {
        put_csv(interface->from->name, ",", out);
        put_csv(interface->to->name, "", out);
        for (Channel channel = 0; channel < CHANNEL_COUNT; channel++) {
            const Tally *tally = &interface->tallies[channel];
            const uint64_t figures[] = {tally->covered, tally->total};
            for (int i = 0; i < (channel == CHANNEL_MEMBERS ? 1 : 2); i++) {
                fputc(',', out);
                if (tally_is_known(tally))
                    fprintf(out, "%" PRIu64, figures[i]);
            }
        }
        fputs("\r\n", out);
    }
    return true;
}
