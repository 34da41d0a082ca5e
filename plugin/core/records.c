#include "plugin/core/records.h"

#include "plugin/common/digest.h"
#include "plugin/core/fingerprint.h"

typedef struct {
    Flow *flow;
    const Sources *sources;
    IntList *files, *expansions;
    Bytes body;
    Bytes fields;
    uint64_t shape;            /* a digest of the numbers that are no part of a place */
    IntList expansion_numbers; /* by the unit's index: index? in the function */
} Writer;

static void position(Writer *writer, int value)
{
    put_number(&writer->fields, (uint64_t)value);
}

static void number(Writer *writer, int value)
{
    writer->shape = digest_add(writer->shape, &value, sizeof value);
    position(writer, value);
}

static void text(Writer *writer, const char *value)
{
    put_text(&writer->fields, value);
}

int file_number(Arena *arena, IntList *files, int file)
{
    for (int number = 0; number < files->count; number++)
        if (files->at[number] == file)
            return number;
    return PUSH(arena, *files, file);
}

static void place(Writer *writer, Place at)
{
    position(writer, file_number(writer->flow->arena, writer->files, at.file));
    position(writer, at.line);
    position(writer, at.column);
}

static void macro(Writer *writer, Place at)
{
    int expansion = at.macro ? writer->sources->find_expansion(at.macro) : ABSENT;
    if (expansion == ABSENT) {
        position(writer, 0);
        return;
    }
    Arena *arena = writer->flow->arena;
    IntList *numbers = &writer->expansion_numbers;
    while (numbers->count <= expansion)
        PUSH(arena, *numbers, 0);
    if (numbers->at[expansion] == 0)
        numbers->at[expansion] = 1 + PUSH(arena, *writer->expansions, expansion);
    position(writer, numbers->at[expansion]);
}

static int value_number(const Writer *writer, Value count)
{
    return count >= 0 ? count : writer->flow->counter_count - count;
}

static void value(Writer *writer, Value count)
{
    number(writer, value_number(writer, count));
}

static void proof(Writer *writer, Proof shown)
{
    number(writer, shown.evidence);
    if (shown.evidence == EVIDENCE_VALUE)
        value(writer, shown.number);
    else
        number(writer, shown.number);
}

static void count_of(Writer *writer, int bb)
{
    value(writer, bb_value(writer->flow, bb));
}

static void node_of(Writer *writer, int bb)
{
    int node = writer->flow->bbs.at[bb].node;
    number(writer, node == ABSENT ? 0 : node);
}

static int traits_of(const Writer *writer, int bb)
{
    const BasicBlock *own = &writer->flow->bbs.at[bb];
    return (own->live ? 0 : TRAIT_DEAD) | (own->unreachable ? TRAIT_UNREACHABLE : 0);
}

static void end(Writer *writer, Tag tag)
{
    put_record(&writer->body, tag, &writer->fields);
}

static void write_infeasible(Writer *writer, const char *reason)
{
    if (!reason)
        return;
    text(writer, reason);
    end(writer, TAG_INFEASIBLE);
}

static void write_head(Writer *writer)
{
    Flow *flow = writer->flow;
    text(writer, flow->name);
    text(writer, flow->name);
    text(writer, flow->class_name ? flow->class_name : "");
    number(writer, (int)flow->traits);
    place(writer, flow->place);
    place(writer, flow->end);
    number(writer, flow->counter_count);
    number(writer, flow->flag_count);
    value(writer, flow->measures ? bb_value(flow, 0) : 0);
    number(writer, (int)flow->measures);
    put_number(&writer->fields, flow->digest);
    number(writer, flow->bases.count);
    EACH (base, flow->bases)
        text(writer, *base);
    position(writer, flow->rank);
    put_number(&writer->fields, flow->text_digest);
    end(writer, TAG_HEAD);

    EACH (sum, flow->sums) {
        number(writer, sum->count);
        EACH (term, *sum)
            value(writer, *term);
        end(writer, TAG_SUM);
    }
}

static void write_code(Writer *writer, const int *block_indexes)
{
    Flow *flow = writer->flow;
    EACH (node, flow->nodes) {
        place(writer, node->place);
        position(writer, node->last_line);
        count_of(writer, node->bb);
        number(writer, traits_of(writer, node->bb));
        macro(writer, node->place);
        end(writer, TAG_NODE);
    }
    EACH (statement, flow->statements) {
        place(writer, statement->place);
        count_of(writer, statement->bb);
        node_of(writer, statement->bb);
        number(writer, traits_of(writer, statement->bb));
        number(writer, block_indexes[statement->segment]);
        position(writer, statement->last_line);
        position(writer, statement_fingerprint(sources_text(writer->sources, statement->place),
                                               statement->last_line - statement->place.line));
        macro(writer, statement->place);
        end(writer, TAG_STATEMENT);
    }
    EACH (call, flow->calls) {
        text(writer, call->callee);
        place(writer, call->place);
        node_of(writer, call->bbs.at[0]);
        value(writer, total_value(flow, &call->bbs));
        int traits = TRAIT_DEAD | TRAIT_UNREACHABLE;
        EACH (bb, call->bbs)
            traits &= traits_of(writer, *bb);
        number(writer, traits | (call->is_written ? 0 : TRAIT_IMPLICIT));
        macro(writer, call->place);
        end(writer, TAG_CALL);
    }
}

static bool is_loop_end(const Block *block)
{
    return block->kind == BLOCK_HIGH_END || block->kind == BLOCK_LOW_END;
}

static Value block_value(Flow *flow, const Block *block)
{
    if (!is_loop_end(block))
        return bb_value(flow, block->bb);
    const Loop *loop = &flow->loops.at[block->loop];
    return block->kind == BLOCK_HIGH_END ? loop->high : loop->low;
}

/* Gives the index of each block's record. */
static int *write_blocks(Writer *writer)
{
    Flow *flow = writer->flow;
    int *indexes = arena_alloc(flow->arena, (size_t)flow->blocks.count * sizeof(int));
    int count = 0;
    EACH (block, flow->blocks) {
        if (!is_required(flow, block))
            continue;
        indexes[block - flow->blocks.at] = count++;
        number(writer, block->kind);
        place(writer, block->place);
        position(writer, block->last_line);
        value(writer, block_value(flow, block));
        number(writer, traits_of(writer, block->bb));
        macro(writer, block->place);
        end(writer, TAG_BLOCK);
        write_infeasible(writer, block->infeasible);
    }
    return indexes;
}

static void write_transfers(Writer *writer, const int *indexes)
{
    Flow *flow = writer->flow;
    EACH (transfer, flow->transfers) {
        const Block *from = &flow->blocks.at[transfer->from];
        const Block *to = &flow->blocks.at[transfer->to];
        number(writer, indexes[transfer->from]);
        number(writer, indexes[transfer->to]);
        number(writer, transfer->outcome + 1);
        value(writer, is_loop_end(to)     ? block_value(flow, to)
                      : is_loop_end(from) ? block_value(flow, from)
                                          : total_value(flow, &transfer->bbs));
        end(writer, TAG_TRANSFER);
    }
}

static void write_conditions(Writer *writer, int index)
{
    Flow *flow = writer->flow;
    const Decision *decision = &flow->decisions.at[index];
    for (int i = 0; i < decision->conditions.count; i++) {
        const Condition *condition = &decision->conditions.at[i];
        number(writer, index);
        place(writer, condition->place);
        text(writer, condition->text);
        value(writer, total_value(flow, &condition->starts));
        number(writer, condition->first_outcome);
        number(writer, condition->successors[0]);
        number(writer, condition->successors[1]);
        number(writer, traits_of(writer, condition->starts.at[0]));
        macro(writer, condition->place);
        end(writer, TAG_CONDITION);
    }
}

static void write_evaluations(Writer *writer, int index)
{
    const Decision *decision = &writer->flow->decisions.at[index];
    if (decision->evaluations.count > 0) {
        number(writer, index);
        number(writer, decision->evaluations.count);
        EACH (evaluation, decision->evaluations)
            proof(writer, *evaluation);
        end(writer, TAG_EVALUATIONS);
    } else if (decision->first_unmasked != ABSENT) {
        number(writer, index);
        number(writer, decision->first_unmasked);
        end(writer, TAG_UNMASKED);
    }
}

static void write_branches(Writer *writer)
{
    Flow *flow = writer->flow;
    EACH (outcome, flow->outcomes) {
        text(writer, outcome->label);
        place(writer, outcome->place);
        value(writer, total_value(flow, &outcome->bbs));
        if (are_unreachable(flow, &outcome->bbs))
            number(writer, TRAIT_UNREACHABLE);
        else
            position(writer, 0);
        macro(writer, outcome->place);
        text(writer, outcome->written ? outcome->written : "");
        end(writer, TAG_OUTCOME);
    }
    for (int i = 0; i < flow->decisions.count; i++) {
        const Decision *decision = &flow->decisions.at[i];
        number(writer, decision->kind);
        place(writer, decision->place);
        text(writer, decision->text);
        number(writer, decision->outcome_count ? decision->first_outcome : 0);
        number(writer, decision->outcome_count);
        number(writer, traits_of(writer, decision->start));
        macro(writer, decision->place);
        end(writer, TAG_DECISION);
        write_conditions(writer, i);
        write_evaluations(writer, i);
    }
    EACH (edge, flow->edges) {
        number(writer, edge->from);
        number(writer, edge->to);
        number(writer, edge->outcome + 1);
        if (edge->outcome != ABSENT)
            value(writer, total_value(flow, &flow->outcomes.at[edge->outcome].bbs));
        else
            value(writer, edge->implicit ? 0 : bb_value(flow, edge->bb));
        number(writer, traits_of(writer, edge->bb) | (edge->implicit ? TRAIT_IMPLICIT : 0));
        end(writer, TAG_EDGE);
    }
}

static void write_access(Writer *writer, Tag tag, const Access *access)
{
    number(writer, access->variable);
    place(writer, access->place);
    node_of(writer, access->bb);
    number(writer, access->detail);
    macro(writer, access->place);
    end(writer, tag);
}

static void write_data_flow(Writer *writer)
{
    Flow *flow = writer->flow;
    EACH (variable, flow->variables) {
        text(writer, variable->name);
        number(writer, variable->kind);
        end(writer, TAG_VARIABLE);
    }
    EACH (def, flow->defs)
        write_access(writer, TAG_DEF, def);
    EACH (use, flow->uses)
        write_access(writer, TAG_USE, use);
    EACH (pair, flow->pairs) {
        number(writer, pair->def);
        number(writer, pair->use);
        number(writer, pair->outcome + 1);
        proof(writer, pair->proof);
        end(writer, TAG_PAIR);
        write_infeasible(writer, pair->infeasible);
    }
    EACH (anomaly, flow->anomalies) {
        number(writer, anomaly->kind);
        number(writer, anomaly->variable);
        place(writer, anomaly->place);
        end(writer, TAG_ANOMALY);
    }
}

/* Steps are numbered anew, since those that lead to the exit or to no path are left out. */
static int write_step(Writer *writer, int step, int *numbers, int *count)
{
    if (step == ABSENT || numbers[step] != 0)
        return step == ABSENT ? 0 : numbers[step];
    const PathStep *own = &writer->flow->steps.at[step];
    number(writer, write_step(writer, own->parent, numbers, count));
    number(writer, own->node);
    end(writer, TAG_STEP);
    return numbers[step] = ++*count;
}

static void write_paths(Writer *writer)
{
    Flow *flow = writer->flow;
    int *numbers = arena_alloc(flow->arena, (size_t)flow->steps.count * sizeof(int));
    int count = 0;
    EACH (route, flow->routes) {
        int last = route->kind == PATH_WHOLE ? flow->steps.at[route->step].parent : route->step;
        int step = write_step(writer, last, numbers, &count) - 1;
        number(writer, route->kind);
        number(writer, step);
        number(writer, route->pair + 1);
        number(writer, route->first_flag);
        number(writer, route->flag_count);
        end(writer, TAG_PATH);
        write_infeasible(writer, route->infeasible);
    }
}

static void anchor(Writer *writer, int bb)
{
    const BasicBlock *bbs = writer->flow->bbs.at;
    while (!bbs[bb].slotted && bbs[bb].in.count > 0 && bbs[bb].in.at[0].bb < bb)
        bb = bbs[bb].in.at[0].bb;
    number(writer, bb);
}

/* The ends of a loop come after the block of its test. */
static void write_block_anchors(Writer *writer)
{
    Flow *flow = writer->flow;
    int count = 0, test = 0;
    EACH (block, flow->blocks)
        count += is_required(flow, block);
    number(writer, count);
    EACH (block, flow->blocks) {
        test = block->kind == BLOCK_DECISION ? block->bb : test;
        if (is_required(flow, block))
            anchor(writer, is_loop_end(block) ? test : block->bb);
    }
}

static void write_anchors(Writer *writer)
{
    Flow *flow = writer->flow;
    number(writer, flow->bbs.count);
    EACH (bb, flow->bbs)
        number(writer, bb->slotted && bb->valued ? value_number(writer, bb->value) + 1 : 0);
    write_block_anchors(writer);
    number(writer, flow->decisions.count);
    EACH (decision, flow->decisions)
        anchor(writer, decision->start);
    number(writer, flow->defs.count);
    EACH (def, flow->defs)
        anchor(writer, def->bb);
    number(writer, flow->uses.count);
    EACH (use, flow->uses)
        anchor(writer, use->bb);
    put_number(&writer->fields, writer->shape);
    end(writer, TAG_ANCHORS);
}

/* They have no part in the meaning of counters and flags. */
static void write_ends(Writer *writer)
{
    const Coupling *coupling = &writer->flow->coupling;
    EACH (own, coupling->ends) {
        position(writer, (int)own->kind);
        put_number(&writer->fields, own->id);
        place(writer, own->place);
        text(writer, own->name);
        put_number(&writer->fields, own->key);
        put_number(&writer->fields, own->detail);
        position(writer, own->rank);
        position(writer, traits_of(writer, own->bb));
        macro(writer, own->place);
        end(writer, TAG_END);
    }
    EACH (key, coupling->loaded)
        put_number(&writer->fields, *key);
    if (coupling->loaded.count > 0)
        end(writer, TAG_LOADED);
}

/* Nor have these. */
static void write_remarks(Writer *writer)
{
    EACH (own, writer->flow->bitwise) {
        place(writer, own->place);
        text(writer, own->text);
        macro(writer, own->place);
        end(writer, TAG_BITWISE);
    }
    if (writer->flow->instance) {
        text(writer, writer->flow->instance);
        end(writer, TAG_INSTANCE);
    }
}

static void write_measured(Writer *writer)
{
    const int *indexes = write_blocks(writer);
    write_code(writer, indexes);
    write_branches(writer);
    write_transfers(writer, indexes);
    write_data_flow(writer);
}

/* Sums are numbered after the counters, so a first pass, whose bytes are dropped, asks for every
 * value. The second finds the counters placed, and makes again only the sums of several copies. */
Bytes write_function(Flow *flow, const Sources *sources, IntList *files, IntList *expansions)
{
    Writer writer = {
        flow, sources, files, expansions, {.arena = flow->arena}, .fields.arena = flow->arena};
    write_head(&writer);
    write_measured(&writer);
    value_other_bbs(flow);
    writer.body.data.count = 0;
    writer.shape = DIGEST_START;
    write_measured(&writer);
    write_paths(&writer);
    write_anchors(&writer);
    write_ends(&writer);
    write_remarks(&writer);

    Bytes rest = writer.body;
    writer.body = (Bytes){.arena = flow->arena};
    write_head(&writer);
    put_raw(&writer.body, rest.data.at, (size_t)rest.data.count);
    return writer.body;
}
