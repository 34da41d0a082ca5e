/* all-nodes and all-edges, on the flow graph of Rapps and Weyuker. */
#include "tools/coverage/criteria/criteria.h"

static void describe_node(G_GNUC_UNUSED const Requirement *requirement,
                          G_GNUC_UNUSED const Function *function, GString *out)
{
    g_string_append(out, "node was never reached");
}

void list_nodes(const Function *function, GArray *out)
{
    require_each(out, function, PART_NODES, describe_node);
}

static void describe_edge(const Requirement *requirement, const Function *function, GString *out)
{
    const Edge *edge = (const Edge *)requirement->site;
    if (edge->outcome)
        g_string_append_printf(out, "%s ", edge->written);
    g_string_append(out, "edge to ");
    const Site *to = function_site(function, PART_NODES, edge->to);
    append_place(out, &to->place, &edge->site.place);
    append_expansion(out, to);
    g_string_append(out, " was never taken");
}

void list_edges(const Function *function, GArray *out)
{
    for (guint i = 0; i < function->parts[PART_EDGES].len; i++) {
        const Site *edge = function_site(function, PART_EDGES, i);
        if (!(edge->traits & TRAIT_IMPLICIT))
            require(out, edge, edge->count > 0, describe_edge);
    }
}
