/* The edges between the blocks of Ma and Sheng.
 *
 * A basic block belongs to the last block that control has passed, if that is the same on every way
 * to it. Where an arc leaves the basic blocks of a block, the block has a transfer to those that
 * come next, with the count of that arc. The two ends of a loop share a basic block, and lie side
 * by side.
 */
#include "plugin/core/flow.h"

enum {
    NOBODY = -1,
    SEVERAL = -2
};

typedef struct {
    int block;
    int outcome; /* that its test had */
} Owner;

typedef struct {
    Flow *flow;
    IntList *blocks; /* by basic block, in order; without high ends */
    int *high_end;   /* by loop: a block, or ABSENT */
    bool *is_branch; /* by outcome: it is that of a statement's decision */
    Owner *owners;   /* by basic block, at its start */
    int *searched;   /* by basic block */
    int search;
    IntList *leaving; /* by block: its transfers */
} Finder;

bool is_required(const Flow *flow, const Block *block)
{
    return (!block->optional || flow->bbs.at[block->bb].live) &&
           (block->kind != BLOCK_HIGH_END || flow->loops.at[block->loop].repeats);
}

static void sort_out(Finder *finder)
{
    const Flow *flow = finder->flow;
    for (int loop = 0; loop < flow->loops.count; loop++)
        finder->high_end[loop] = ABSENT;
    for (int i = 0; i < flow->blocks.count; i++) {
        const Block *block = &flow->blocks.at[i];
        if (is_required(flow, block) && block->kind == BLOCK_HIGH_END)
            finder->high_end[block->loop] = i;
        else if (is_required(flow, block))
            PUSH(flow->arena, finder->blocks[block->bb], i);
    }
    EACH (decision, flow->decisions)
        for (int i = 0; i < decision->outcome_count; i++)
            finder->is_branch[decision->first_outcome + i] =
                decision->kind != DECISION_TERNARY && decision->kind != DECISION_EXPRESSION;
}

static Owner owner_at_end(const Finder *finder, int bb)
{
    const IntList *blocks = &finder->blocks[bb];
    return blocks->count > 0 ? (Owner){blocks->at[blocks->count - 1], ABSENT} : finder->owners[bb];
}

static Owner owner_behind(const Finder *finder, int from, int to)
{
    Owner owner = owner_at_end(finder, from);
    int outcome = finder->flow->bbs.at[to].outcome;
    if (owner.block >= 0 && outcome != ABSENT && finder->is_branch[outcome])
        owner.outcome = outcome;
    return owner;
}

static bool are_same(Owner first, Owner second)
{
    return first.block == second.block && first.outcome == second.outcome;
}

static void find_owners(Finder *finder)
{
    const Flow *flow = finder->flow;
    IntList pending = {0};
    for (int bb = 0; bb < flow->bbs.count; bb++) {
        finder->owners[bb] = (Owner){NOBODY, ABSENT};
        if (finder->blocks[bb].count > 0)
            PUSH(flow->arena, pending, bb);
    }
    while (pending.count > 0) {
        int from = pending.at[--pending.count];
        EACH (arc, flow->bbs.at[from].out) {
            Owner *owner = &finder->owners[arc->bb];
            Owner arriving = owner_behind(finder, from, arc->bb);
            if (arc->kind == ARC_ABNORMAL || owner->block == SEVERAL || are_same(*owner, arriving))
                continue;
            *owner = owner->block == NOBODY ? arriving : (Owner){SEVERAL, ABSENT};
            PUSH(flow->arena, pending, arc->bb);
        }
    }
}

static void add_transfer(Finder *finder, Owner from, int to, int bb)
{
    Flow *flow = finder->flow;
    Transfer *transfer = NULL;
    EACH (index, finder->leaving[from.block])
        if (flow->transfers.at[*index].to == to &&
            flow->transfers.at[*index].outcome == from.outcome)
            transfer = &flow->transfers.at[*index];
    if (!transfer) {
        int index =
            PUSH(flow->arena, flow->transfers, (Transfer){from.block, to, from.outcome, {0}});
        PUSH(flow->arena, finder->leaving[from.block], index);
        transfer = &flow->transfers.at[index];
    }
    PUSH(flow->arena, transfer->bbs, bb);
}

static int high_end_beside(const Finder *finder, int index)
{
    const Block *block = &finder->flow->blocks.at[index];
    return block->kind == BLOCK_LOW_END ? finder->high_end[block->loop] : ABSENT;
}

static void add_transfers(Finder *finder, Owner from, int to, int bb)
{
    if (high_end_beside(finder, to) != ABSENT)
        add_transfer(finder, from, high_end_beside(finder, to), bb);
    if (high_end_beside(finder, from.block) != ABSENT)
        add_transfer(finder, (Owner){high_end_beside(finder, from.block), ABSENT}, to, bb);
    add_transfer(finder, from, to, bb);
}

/* `counted` is the basic block that runs when the arc to `start` is taken. */
static void lead_to_next_blocks(Finder *finder, Owner from, int start, int counted)
{
    const Flow *flow = finder->flow;
    IntList pending = {0};
    PUSH(flow->arena, pending, start);
    finder->search++;
    while (pending.count > 0) {
        int bb = pending.at[--pending.count];
        if (finder->searched[bb] == finder->search)
            continue;
        finder->searched[bb] = finder->search;
        if (finder->blocks[bb].count > 0)
            add_transfers(finder, from, finder->blocks[bb].at[0], counted);
        else
            EACH (arc, flow->bbs.at[bb].out)
                if (arc->kind != ARC_ABNORMAL)
                    PUSH(flow->arena, pending, arc->bb);
    }
}

static void leave_bb(Finder *finder, int bb)
{
    const Flow *flow = finder->flow;
    const IntList *blocks = &finder->blocks[bb];
    for (int i = 1; i < blocks->count; i++)
        add_transfers(finder, (Owner){blocks->at[i - 1], ABSENT}, blocks->at[i], bb);
    EACH (arc, flow->bbs.at[bb].out) {
        Owner owner = owner_behind(finder, bb, arc->bb);
        bool stays = finder->blocks[arc->bb].count == 0 && are_same(owner, finder->owners[arc->bb]);
        if (arc->kind == ARC_ABNORMAL || owner.block < 0 || stays)
            continue;
        bool counts_behind = arc->kind != ARC_SURE && flow->bbs.at[arc->bb].in.count == 1;
        lead_to_next_blocks(finder, owner, arc->bb, counts_behind ? arc->bb : bb);
    }
}

void find_transfers(Flow *flow)
{
    size_t bbs = (size_t)flow->bbs.count;
    Finder finder = {
        .flow = flow,
        .blocks = arena_alloc(flow->arena, bbs * sizeof(IntList)),
        .high_end = arena_alloc(flow->arena, (size_t)flow->loops.count * sizeof(int)),
        .is_branch = arena_alloc(flow->arena, (size_t)flow->outcomes.count),
        .owners = arena_alloc(flow->arena, bbs * sizeof(Owner)),
        .searched = arena_alloc(flow->arena, bbs * sizeof(int)),
        .leaving = arena_alloc(flow->arena, (size_t)flow->blocks.count * sizeof(IntList)),
    };
    sort_out(&finder);
    find_owners(&finder);
    for (int bb = 0; bb < flow->bbs.count; bb++)
        leave_bb(&finder, bb);
    /* In the order of their blocks they compress better. */
    __typeof__(flow->transfers) found = flow->transfers;
    flow->transfers = (__typeof__(found)){0};
    for (int block = 0; block < flow->blocks.count; block++)
        EACH (index, finder.leaving[block])
            PUSH(flow->arena, flow->transfers, found.at[*index]);
}
