/* The overrides in Graphviz's language: a frame for each class, and an edge from each call to the
 * overrides that it can reach. */
#include "tools/coverage/graphs/overrides.h"
#include "tools/coverage/reports/summaries.h"
#include "tools/output/dot.h"

#define CALL_NAME "call%u"
#define OVERRIDE_NAME "f%u"

static void print_class(Dot *dot, const OverridingClass *class, guint number)
{
    g_autofree char *title = class_title(class);
    dot_subgraph(dot, "cluster%u", number);
    dot_set(dot, "color", "#cccccc");
    dot_style(dot, "fontsize=12 labelloc=t");
    dot_label(dot);
    dot_text(dot, title);
    EACH_ELEMENT (const Override, override, class->overrides) {
        bool lacks_call = false;
        EACH_ELEMENT (const Partner, call, override->calls)
            lacks_call |= call->standing == STANDING_MISSING;
        dot_node(dot, OVERRIDE_NAME, override->function->index);
        dot_style(dot, "shape=box style=filled");
        dot_set(dot, "fillcolor",
                lacks_call             ? ERROR_FILL
                : override->calls->len ? SUCCESS_FILL
                                       : "#ffffff");
        dot_label(dot);
        dot_text(dot, override->function->name);
    }
    dot_close(dot);
}

static void print_call(Dot *dot, const CouplingEnd *call)
{
    g_autofree char *place = place_title(&call->site->place);
    dot_node(dot, CALL_NAME, call->index);
    dot_label(dot);
    dot_font(dot, 9, CAPTION_INK, "%s", place);
    dot_markup(dot, CENTRED_BREAK);
    dot_text(dot, call->function);
}

static void print_edges(Dot *dot, const Override *override, GHashTable *drawn)
{
    EACH_ELEMENT (const Partner, call, override->calls) {
        if (g_hash_table_add(drawn, (void *)call->end))
            print_call(dot, call->end);
        dot_edge(dot, g_strdup_printf(CALL_NAME, call->end->index),
                 g_strdup_printf(OVERRIDE_NAME, override->function->index));
        if (call->site->count > 0)
            continue;
        const char *ink = call->standing == STANDING_MISSING ? ERROR_INK : FAINT_INK;
        dot_style(dot, "style=dashed");
        dot_set(dot, "color", ink);
        dot_label(dot);
        dot_font(dot, 9, ink, "%s", standing_word(call->standing));
    }
}

static void draw(Dot *dot, const void *subject)
{
    const Overrides *overrides = subject;
    g_autoptr(GHashTable) drawn = g_hash_table_new(NULL, NULL);
    dot_graph(dot, "overrides", TIGHT_NODES, "color=\"" PLAIN_INK "\"");
    dot_style(dot, "rankdir=LR");
    if (overrides->remark) {
        dot_label(dot);
        dot_font(dot, 9, CAPTION_INK, "%s", overrides->remark);
    }
    EACH (const OverridingClass, class, overrides->classes)
        print_class(dot, class, class_index);
    EACH (const OverridingClass, class, overrides->classes)
        EACH_ELEMENT (const Override, override, class->overrides)
            print_edges(dot, override, drawn);
    dot_close(dot);
}

bool write_overrides_dot(const Overrides *overrides, FILE *out, G_GNUC_UNUSED GError **error)
{
    dot_write(draw, overrides, out);
    return true;
}

bool write_overrides_svg(const Overrides *overrides, FILE *out, GError **error)
{
    return dot_write_svg(draw, overrides, "edges", "choose with --function or --include, or ", out,
                         error);
}
