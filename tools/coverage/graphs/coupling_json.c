/* The coupling between components as JSON; doc/graphs.md lists the keys. */
#include "tools/base/text.h"
#include "tools/coverage/graphs/coupling.h"
#include "tools/coverage/reports/json_values.h"

static void put_tallies(json_object *object, const Tally *tallies)
{
    for (Channel channel = 0; channel < CHANNEL_MEMBERS; channel++)
        put(object, channel_names[channel], new_tally(&tallies[channel]));
    const Tally *members = &tallies[CHANNEL_MEMBERS];
    put(object, "members_read",
        tally_is_known(members) ? json_object_new_uint64(members->covered) : NULL);
}

static void put_gaps(json_object *object, const CouplingGraph *graph, const GArray *gaps)
{
    json_object *list = graph->options.lists_gaps ? put_list(object, "missing") : NULL;
    EACH_ELEMENT (const OpenRequirement, open, gaps) {
        json_object *gap = append_object(list);
        g_autofree char *text = open_requirement_text(open);
        put_text(gap, "kind", channel_names[open->channel]);
        put_place(gap, &open->requirement.site->place, NULL);
        put_text(gap, "function", open->function->name);
        put_text(gap, "message", text);
        put_text(gap, "infeasible", open->requirement.infeasible);
    }
}

bool write_coupling_json(const CouplingGraph *graph, FILE *out, G_GNUC_UNUSED GError **error)
{
    json_object *top = new_result();
    put_text(top, "kind", "coupling");
    json_object *list = put_list(top, "components");
    EACH (const Component, component, graph->components) {
        json_object *object = append_object(list);
        put_text(object, "name", component->name);
        json_object *files = put_list(object, "files");
        EACH (const SourceFile, file, component->files) {
            g_autofree char *path = text_to_utf8(file->path, -1);
            append_text(files, path);
        }
        put(object, "stores", new_tally(&component->stores));
        put_gaps(object, graph, component->unread);
    }
    list = put_list(top, "interfaces");
    EACH (const Interface, interface, graph->interfaces) {
        json_object *object = append_object(list);
        put_text(object, "from", interface->from->name);
        put_text(object, "to", interface->to->name);
        put_tallies(object, interface->tallies);
        put_gaps(object, graph, interface->gaps);
    }
    put_tallies(put(top, "between", json_object_new_object()), graph->between);
    put_texts(top, "remarks", graph->remarks);
    print_result(top, out);
    return true;
}
