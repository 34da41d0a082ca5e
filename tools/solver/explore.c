/* This is a coverage-guided fuzzer. A run that hits a new cell or edge is kept, and its choices are
 * changed one at a time: mostly so that a comparison which it made comes out otherwise (Aschermann
 * et al., 2019), and first of all one that ends a block with an edge that no run has taken. */
#include "tools/solver/explore.h"

#include "tools/base/bits.h"

enum {
    CHANGES_PER_ROUND = 6,
    LEAST_PATIENCE = 120, /* runs with nothing new, */
    PATIENCE_PER_BLOCK = 6,
    LEAST_STEPS = 60000, /* and instructions in all */
    STEPS_PER_BLOCK = 3000,
    MOST_STEPS = 20000000,
    STEPS_AROUND_START = 20000,
    MOST_SETTINGS = 400
};

typedef struct {
    const Body *body;
    Simulator *simulator;
    guint cell_count;
    Bits *cells, *edges;
    GPtrArray *kept; /* Script */
    guint64 random, steps;
    guint idle_runs;
    RunTaker *take;
    void *data;
} Explorer;

static guint draw(Explorer *explorer, guint count)
{
    return (guint)(next_random(&explorer->random) % count);
}

static bool add_new(Bits *set, guint member)
{
    bool is_new = !bits_has(set, member);
    bits_add(set, member);
    return is_new;
}

/* Takes the script. */
static void try_script(Explorer *explorer, Script *script)
{
    const Trace *trace = simulate(explorer->simulator, script);
    explorer->steps += trace->steps + script->settings->len;
    bool is_new = explorer->kept->len == 0;
    if (!trace->is_forced) {
        EACH_ELEMENT (const Hit, hit, trace->hits)
            is_new |= hit->cell < explorer->cell_count && add_new(explorer->cells, hit->cell);
        EACH_ELEMENT (const guint, edge, trace->edges)
            is_new |= add_new(explorer->edges, *edge);
    }
    explorer->take(script, trace, explorer->data);
    explorer->idle_runs = is_new ? 0 : explorer->idle_runs + 1;
    if (is_new)
        g_ptr_array_add(explorer->kept, script);
    else
        script_free(script);
}

static bool has_new_edge(const Explorer *explorer, const Trace *trace, const Hint *hint)
{
    const IrInstruction *end =
        block_end(explorer->body, g_array_index(trace->visits, guint, hint->visit));
    for (int i = 0; i < end->edge_count; i++)
        if (!bits_has(explorer->edges, (guint)(end->first_edge + i)))
            return true;
    return false;
}

static const Hint *draw_hint(Explorer *explorer, const Trace *trace)
{
    const Hint *hint = NULL;
    for (guint tries = 1 + draw(explorer, 2) * 16; tries > 0; tries--) {
        hint = &g_array_index(trace->hints, Hint, draw(explorer, trace->hints->len));
        if (has_new_edge(explorer, trace, hint))
            break;
    }
    return hint;
}

static Setting draw_change(Explorer *explorer, const Trace *trace)
{
    const Hint *hint = trace->hints->len && draw(explorer, 8) ? draw_hint(explorer, trace) : NULL;
    const Choice *choice = &g_array_index(
        trace->choices, Choice, hint ? hint->choice : draw(explorer, trace->choices->len));
    guint kind = draw(explorer, 8);
    if (hint && kind < 5 && !(ir_is_pointer(choice->type) && hint->distance == 0))
        return (Setting){choice->key,
                         choice->value + hint->distance +
                             (kind < 3 || ir_is_pointer(choice->type) ? 0 : 2ULL * kind - 7)};
    if (kind == 5 && !ir_is_pointer(choice->type))
        return (Setting){choice->key, draw(explorer, 2) ? ~choice->value
                                                        : choice->value ^ 1U << draw(explorer, 8)};
    return (Setting){choice->key, likely_value(explorer->simulator, choice->type,
                                               next_random(&explorer->random))};
}

/* Recent scripts have come furthest. A guide would only stand in the way of a change. */
static void vary(Explorer *explorer)
{
    guint count = explorer->kept->len;
    const Script *base =
        explorer->kept->pdata[count - 1 - draw(explorer, 1 + draw(explorer, count))];
    const Trace *trace = simulate(explorer->simulator, base);
    explorer->steps += trace->steps;
    explorer->idle_runs++;
    if (trace->choices->len == 0 || base->settings->len > MOST_SETTINGS)
        return;
    Script *variants[CHANGES_PER_ROUND];
    for (guint i = 0; i < CHANGES_PER_ROUND; i++) {
        variants[i] = script_copy(base);
        g_array_set_size(variants[i]->guide, 0);
        for (guint changes = 1 + (i % 3 == 2); changes > 0; changes--)
            g_array_append_vals(variants[i]->settings, (Setting[]){draw_change(explorer, trace)},
                                1);
    }
    for (guint i = 0; i < CHANGES_PER_ROUND; i++)
        try_script(explorer, variants[i]);
}

void explore(const Body *body, guint cell_count, const Script *start, RunTaker *take, void *data)
{
    g_autoptr(Simulator) simulator = simulator_new(body);
    g_autofree Bits *cells = bits_new(bits_words(cell_count));
    g_autofree Bits *edges = bits_new(bits_words(body->edges->len));
    g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func((GDestroyNotify)script_free);
    Explorer explorer = {body,  simulator, cell_count,   cells,
                         edges, kept,      .take = take, .data = data};
    guint64 blocks = body->blocks->len;
    guint64 most_steps =
        start ? STEPS_AROUND_START : MIN(LEAST_STEPS + STEPS_PER_BLOCK * blocks, MOST_STEPS);
    try_script(&explorer, start ? script_copy(start) : script_new(0));
    while (explorer.steps < most_steps &&
           explorer.idle_runs < LEAST_PATIENCE + (start ? 0 : PATIENCE_PER_BLOCK * blocks)) {
        if (!start)
            try_script(&explorer, script_new(next_random(&explorer.random)));
        vary(&explorer);
    }
}
