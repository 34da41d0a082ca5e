/* The nodes are visited in their weak topological order, and those of a loop several times. Each
 * visit takes the entrances that have gathered at its node, and leaves one at each successor.
 *
 * Where all the ways from a branch have joined again, whether a run comes there no longer depends
 * on its test, and the solver should not see that. So each branch splits a number at random among
 * its ways, and a join adds up the shares. A sum that an earlier visit had is whole again, and gets
 * that visit's term. Any other is equal by a chance of one in 2^64. */
#include "tools/solver/encoding.h"

enum {
    MOST_BOUNDED = 12 /* variables of one loop */
};

typedef struct {
    Encoding *encoding;
    GArray **waiting;   /* by node: Entrance */
    GHashTable *takens; /* from a share to its Term */
    guint64 random;
} Encoder;

static void add_entrance(Encoder *encoder, guint node, Entrance entrance)
{
    if (entrance.taken == encoder->encoding->terms->no)
        return;
    if (!encoder->waiting[node])
        encoder->waiting[node] = pool_array(encoder->encoding->pool, sizeof(Entrance));
    g_array_append_val(encoder->waiting[node], entrance);
}

/* The result has values of its own. */
static Entrance merged(Encoder *encoder, guint node)
{
    Encoding *encoding = encoder->encoding;
    const GArray *entrances = encoder->waiting[node];
    const Terms *terms = encoding->terms;
    guint slots = encoding->body->slot_count;
    Entrance state = g_array_index(entrances, Entrance, 0);
    state.values = pool_take(encoding->pool, g_memdup2(state.values, (slots + 1) * sizeof(Term)));
    for (guint i = 1; i < entrances->len; i++) {
        const Entrance *other = &g_array_index(entrances, Entrance, i);
        for (guint slot = 0; slot < slots; slot++)
            state.values[slot] =
                selection(terms, other->taken, other->values[slot], state.values[slot]);
        state.memory =
            memory_select(&encoding->memories, other->taken, other->memory, state.memory);
        state.taken = either(terms, state.taken, other->taken);
        state.share += other->share;
    }
    Term earlier = g_hash_table_lookup(encoder->takens, &state.share);
    if (earlier)
        state.taken = earlier;
    else
        g_hash_table_insert(encoder->takens,
                            pool_take(encoding->pool, g_memdup2(&state.share, sizeof state.share)),
                            state.taken);
    return state;
}

static void leave(Encoder *encoder, const RegionNode *node, Entrance state)
{
    Encoding *encoding = encoder->encoding;
    Terms *terms = encoding->terms;
    const IrInstruction *end = block_end(encoding->body, node->block);
    g_autofree Term *taken = encode_edges(encoding, node->block, &state);
    g_autofree guint *arcs_left = ZEROED(guint, end->edge_count);
    EACH_ELEMENT (const Arc, arc, node->arcs)
        arcs_left[arc->edge - (guint)end->first_edge]++;
    guint ways_left = 0;
    for (int i = 0; i < end->edge_count; i++)
        ways_left += taken[i] == terms->no ? 0 : MAX(arcs_left[i], 1);
    EACH_ELEMENT (const Arc, arc, node->arcs) {
        guint position = arc->edge - (guint)end->first_edge;
        if (taken[position] == terms->no)
            continue;
        Term chosen = --arcs_left[position] > 0 ? unknown_truth(terms) : terms->yes;
        Entrance next = {both(terms, state.taken, both(terms, taken[position], chosen)),
                         --ways_left > 0 ? next_random(&encoder->random) : state.share,
                         state.values,
                         state.memory,
                         (int)encoding->visits->len - 1,
                         arc->edge};
        state.share -= next.share;
        taken[position] = both(terms, taken[position], negation(terms, chosen));
        add_entrance(encoder, arc->node, next);
    }
}

static void visit(Encoder *encoder, guint index, Entrance state)
{
    Encoding *encoding = encoder->encoding;
    const RegionNode *node = NODE(encoding->region, index);
    Visit made = {index, g_steal_pointer(&encoder->waiting[index]),
                  .first_choice = encoding->choices->len};
    if (node->is_goal)
        encoding->reaches = either(encoding->terms, encoding->reaches, state.taken);
    encode_instructions(encoding, node->block, &state);
    made.end_choice = encoding->choices->len;
    g_array_append_val(encoding->visits, made);
    if (node->arcs->len > 0)
        leave(encoder, node, state);
}

/* Which variables the loop assigns. The caller frees the marks. */
static bool *find_changed(const Encoding *encoding, const Position *loop)
{
    const Body *body = encoding->body;
    bool *changed = ZEROED(bool, body->variables->len);
    for (guint i = 0; i < loop->loop_size; i++) {
        const IrBlock *block = BLOCK(body, NODE(encoding->region, loop[i].node)->block);
        for (guint at = block->first; at < block->last; at++)
            if (ir_has_target(INSTRUCTION(body, at)->opcode))
                changed[INSTRUCTION(body, at)->target.number] = true;
    }
    return changed;
}

/* A store whose pointer changes in the loop may have been anywhere. */
static void forget_memory(Encoding *encoding, const Position *loop, const bool *changed,
                          Entrance *state)
{
    const Body *body = encoding->body;
    bool is_clobbered = false;
    for (guint i = 0; i < loop->loop_size; i++) {
        const IrBlock *block = BLOCK(body, NODE(encoding->region, loop[i].node)->block);
        for (guint at = block->first; at < block->last; at++) {
            const IrInstruction *each = INSTRUCTION(body, at);
            is_clobbered |= each->opcode == IR_CLOBBER;
            if (each->opcode != IR_STORE)
                continue;
            bool moves = each->left.kind == IR_VARIABLE && changed[each->left.number];
            Term base = operand_term(encoding, state, moves ? (IrOperand){0} : each->left);
            state->memory = memory_store(&encoding->memories, state->memory, each, base, NULL);
        }
    }
    if (is_clobbered)
        state->memory = memory_clobber(&encoding->memories, state->memory);
}

static Term within_bound(const Encoding *encoding, const Premise *bound, const Term *first,
                         const Term *later)
{
    const IrVariable *variable = VARIABLE(encoding->body, bound->index);
    bool rises = bound->kind == PREMISE_RISING;
    return at_most(encoding->terms, variable->type, (rises ? first : later)[variable->slot],
                   (rises ? later : first)[variable->slot]);
}

static void guess_bounds(Encoding *encoding, guint variable, const Term *first, const Term *later)
{
    Terms *terms = encoding->terms;
    for (PremiseKind kind = PREMISE_RISING; kind <= PREMISE_FALLING; kind++) {
        Premise bound = {kind, variable, unknown_truth(terms), terms->no};
        encoding->axioms = both(terms, encoding->axioms,
                                either(terms, negation(terms, bound.literal),
                                       within_bound(encoding, &bound, first, later)));
        g_array_append_val(encoding->premises, bound);
    }
}

static void visit_all(Encoder *encoder, const Position *first, guint count);

static void visit_last_copy(Encoder *encoder, const Position *loop)
{
    Encoding *encoding = encoder->encoding;
    Terms *terms = encoding->terms;
    g_autofree bool *changed = find_changed(encoding, loop);
    Entrance state = merged(encoder, loop->node);
    g_autofree Term *first =
        g_memdup2(state.values, (encoding->body->slot_count + 1) * sizeof(Term));
    guint first_bound = encoding->premises->len;
    EACH_ELEMENT (const IrVariable, variable, encoding->body->variables) {
        if (!changed[variable_index] || variable->slot < 0)
            continue;
        state.values[variable->slot] = unknown_value(terms, variable->type.bits);
        if (encoding->options.guesses_bounds && variable->name && !ir_is_pointer(variable->type) &&
            encoding->premises->len < first_bound + 2 * MOST_BOUNDED)
            guess_bounds(encoding, variable_index, first, state.values);
    }
    guint end_bound = encoding->premises->len;
    forget_memory(encoding, loop, changed, &state);
    encoding->abstracts = either(terms, encoding->abstracts, state.taken);
    visit(encoder, loop->node, state);
    visit_all(encoder, loop + 1, loop->loop_size - 1);

    const GArray *returning = g_steal_pointer(&encoder->waiting[loop->node]);
    for (guint i = first_bound; returning && i < end_bound; i++) {
        Premise *bound = &g_array_index(encoding->premises, Premise, i);
        EACH_ELEMENT (const Entrance, back, returning)
            bound->broken =
                either(terms, bound->broken,
                       both(terms, back->taken,
                            negation(terms, within_bound(encoding, bound, first, back->values))));
    }
}

static void visit_node(Encoder *encoder, guint node)
{
    if (encoder->waiting[node])
        visit(encoder, node, merged(encoder, node));
}

/* A goto can enter a loop in its middle. That run has come to the head before the copies start. */
static void visit_loop(Encoder *encoder, const Position *loop)
{
    const Encoding *encoding = encoder->encoding;
    visit_all(encoder, loop + 1, loop->loop_size - 1);
    for (guint pass = 0; pass < encoding->options.unrollings && encoder->waiting[loop->node] &&
                         encoding->visits->len < encoding->options.most_visits;
         pass++) {
        visit_node(encoder, loop->node);
        visit_all(encoder, loop + 1, loop->loop_size - 1);
    }
    if (encoder->waiting[loop->node])
        visit_last_copy(encoder, loop);
}

static bool is_entered(const Encoder *encoder, const Position *loop)
{
    for (guint i = 0; i < loop->loop_size; i++)
        if (encoder->waiting[loop[i].node])
            return true;
    return false;
}

static void visit_all(Encoder *encoder, const Position *first, guint count)
{
    for (const Position *at = first; at < first + count; at += MAX(at->loop_size, 1))
        if (at->loop_size == 0)
            visit_node(encoder, at->node);
        else if (is_entered(encoder, at))
            visit_loop(encoder, at);
}

static void enter_roots(Encoder *encoder)
{
    Encoding *encoding = encoder->encoding;
    Terms *terms = encoding->terms;
    EACH_ELEMENT (const IrVariable, variable, encoding->body->variables)
        if (variable->slot >= 0)
            encoding->starts[variable->slot] = unknown_value(terms, variable->type.bits);
    Term rest = terms->yes;
    EACH_ELEMENT (const RegionNode, node, encoding->region->nodes) {
        if (!node->is_root)
            continue;
        Term chosen = encoding->region->is_whole ? terms->yes : unknown_truth(terms);
        add_entrance(encoder, node_index,
                     (Entrance){both(terms, rest, chosen), next_random(&encoder->random),
                                encoding->starts, .visit = -1});
        rest = both(terms, rest, negation(terms, chosen));
    }
    EACH_ELEMENT (const IrParameter, parameter, encoding->body->parameters)
        if (encoding->region->is_whole && parameter->value.kind == IR_VARIABLE &&
            parameter->value.type.kind == IR_REFERENCE &&
            VARIABLE(encoding->body, parameter->value.number)->slot >= 0)
            encoding->misbehaves = either(
                terms, encoding->misbehaves,
                is_zero(terms, operand_term(encoding, &(Entrance){.values = encoding->starts},
                                            parameter->value)));
}

Encoding *encode(const Body *body, const Region *region, Terms *terms, EncodingOptions options)
{
    Pool *pool = pool_new();
    Encoding *encoding = POOL_MAKE(
        pool, Encoding, pool, body, region, terms, options, .axioms = terms->yes,
        .reaches = terms->no, .abstracts = terms->no, .misbehaves = terms->no,
        .premises = pool_array(pool, sizeof(Premise)), .visits = pool_array(pool, sizeof(Visit)),
        .choices = pool_array(pool, sizeof(OpenChoice)),
        .starts = POOL_NEW(pool, Term, body->slot_count + 1),
        .memories = memories_start(body, terms, pool),
        .temporaries = POOL_NEW(pool, Term, body->variables->len),
        .addresses = POOL_NEW(pool, Term, body->objects->len),
        .literals = POOL_NEW(pool, Term, body->instructions->len));
    Encoder encoder = {encoding, POOL_NEW(pool, GArray *, region->nodes->len),
                       pool_table(pool, g_int64_hash, g_int64_equal), 0};
    g_autoptr(GArray) order = region_order(region);
    enter_roots(&encoder);
    visit_all(&encoder, (const Position *)order->data, order->len);
    return encoding;
}

void encoding_free(Encoding *encoding)
{
    pool_free(encoding->pool);
}
