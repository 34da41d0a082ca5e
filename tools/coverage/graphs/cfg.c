/* The control-flow graph of Ma and Sheng: its vertices are blocks, the invisible ones too. */
#include "tools/base/zeroed.h"
#include "tools/coverage/graphs/graph.h"

static const Shape shapes[BLOCK_KIND_COUNT] = {
    [BLOCK_ENTRY] = SHAPE_TERMINAL,
    [BLOCK_EXIT] = SHAPE_TERMINAL,
    [BLOCK_DECISION] = SHAPE_DECISION,
    [BLOCK_JUNCTION] = SHAPE_JUNCTION,
    [BLOCK_END] = SHAPE_END,
    [BLOCK_SEGMENT] = SHAPE_CODE,
    [BLOCK_NO_ELSE] = SHAPE_INVISIBLE,
    [BLOCK_NO_DEFAULT] = SHAPE_INVISIBLE,
    [BLOCK_HIGH_END] = SHAPE_INVISIBLE,
    [BLOCK_DO_REPEATS] = SHAPE_INVISIBLE,
    [BLOCK_LOW_END] = SHAPE_INVISIBLE,
};

static const Block *block_at(const Function *function, guint index)
{
    return RECORD(function, PART_BLOCKS, Block, index);
}

/* The table knows the test where the source is gone, or has only a macro's name. */
static char *quote_decision(const Subject *subject, const Function *function, guint index)
{
    Extent extent;
    g_autofree char *head =
        excerpt_code(subject->excerpts, &block_at(function, index)->site.place, &extent);
    for (guint i = 0; !extent.is_head && i < function->parts[PART_TRANSFERS].len; i++) {
        const Transfer *transfer = RECORD(function, PART_TRANSFERS, Transfer, i);
        if (transfer->from == index && transfer->test)
            return excerpt_text(subject->excerpts, transfer->test);
    }
    return g_steal_pointer(&head);
}

static void add_block(const Subject *subject, Graph *graph, guint index)
{
    const Function *function = graph->function;
    const Block *block = block_at(function, index);
    Vertex *vertex =
        add_vertex(graph, &block->site, block_kind_names[block->kind], shapes[block->kind]);
    if (block->kind == BLOCK_DECISION)
        add_text(vertex, quote_decision(subject, function, index));
    else if (block->kind == BLOCK_JUNCTION)
        add_text(vertex, excerpt_code(subject->excerpts, &block->site.place, &(Extent){0}));
}

/* The entry comes first, then the visible blocks as the source has them, then the others. */
static int compare_blocks(const void *a, const void *b, void *function)
{
    const Block *first = block_at(function, *(const guint *)a);
    const Block *second = block_at(function, *(const guint *)b);
    int order = (first->kind != BLOCK_ENTRY) + (first->kind > BLOCK_SEGMENT) -
                (second->kind != BLOCK_ENTRY) - (second->kind > BLOCK_SEGMENT);
    return order ? order : place_compare(&first->site.place, &second->site.place);
}

static int compare_arcs(const void *a, const void *b)
{
    const Arc *first = a, *second = b;
    return first->from != second->from ? (int)(first->from - second->from)
                                       : (int)(first->to - second->to);
}

static Graph *cfg_of(const Subject *subject, const Function *function)
{
    Graph *graph = graph_new(function, "B");
    guint count = function->parts[PART_BLOCKS].len;
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(guint));
    for (guint i = 0; i < count; i++)
        g_array_append_val(order, i);
    g_array_sort_with_data(order, compare_blocks, (void *)function);
    g_autofree guint *numbers = ZEROED(guint, count);
    for (guint i = 0; i < count; i++) {
        numbers[g_array_index(order, guint, i)] = i;
        add_block(subject, graph, g_array_index(order, guint, i));
    }
    quote_statements(subject, graph, PART_BLOCKS, numbers);
    EACH_RECORD (const Transfer, transfer, function, PART_TRANSFERS) {
        const Site *from = &block_at(function, transfer->from)->site;
        const Site *to = &block_at(function, transfer->to)->site;
        Site site = {from->place, transfer->site.count, (from->traits | to->traits) & TRAIT_DEAD,
                     .infeasible = from->infeasible ? from->infeasible : to->infeasible};
        add_arc(graph, &site, numbers[transfer->from], numbers[transfer->to], transfer);
    }
    g_array_sort(graph->arcs, compare_arcs);
    return graph;
}

void build_cfg(const Subject *subject, GPtrArray *graphs)
{
    for (guint i = 0; i < subject->functions->len; i++)
        g_ptr_array_add(graphs, cfg_of(subject, subject->functions->pdata[i]));
}
