/* Dominators, counters and def-use pairs of random graphs, against their definitions and against a
 * random run that executes the probes. Usage: graphs dominators|counts|pairs */
#include <string.h>

#include "plugin/common/dominators.h"
#include "plugin/core/flow.h"
#include "testsuite/dice.h"
#include "testsuite/plugin/core/expect.h"

enum {
    CASES = 2000,
    MOST_BBS = 12,
    VARIABLES = 2,
    MOST_EVENTS = 4 * MOST_BBS,
    ROOM = 1000,
    ENTRY_LINE = MOST_EVENTS /* each event is on the line that has its index */
};

static uint64_t dice = 1;

static int pick(int low, int high)
{
    return low + (int)roll(&dice, (uint64_t)high - low + 1);
}

static void add_event(Flow *flow, EventKind kind, int bb)
{
    int line = flow->events.count;
    PUSH(flow->arena, flow->events,
         (Event){kind, bb, {0, line, 1, 0}, line, pick(0, VARIABLES - 1), line, .test = ABSENT});
}

/* With only branches, each basic block is a node of its own. */
static Flow random_flow(Arena *arena, bool only_branches)
{
    Flow flow = {.arena = arena, .exit_bb = pick(3, MOST_BBS - 1)};
    for (int i = 0; i < VARIABLES; i++)
        PUSH(arena, flow.paths,
             (Path){ABSENT, ABSENT, ABSENT, "x", false, VARIABLE_PARAMETER,
                    .entry = {0, ENTRY_LINE, 1, 0}});
    for (int bb = 0; bb <= flow.exit_bb; bb++)
        add_bb(&flow, true, ABSENT);
    add_arc(&flow, 0, 1, ARC_SURE);
    for (int bb = 1; bb < flow.exit_bb; bb++) {
        int next = pick(1, flow.exit_bb);
        bool branches = only_branches || pick(0, 1);
        add_arc(&flow, bb, next, branches ? ARC_BRANCH : pick(0, 3) ? ARC_SURE : ARC_UNSURE);
        if (branches)
            add_arc(&flow, bb, next % flow.exit_bb + 1, ARC_BRANCH);
        flow.bbs.at[bb].loop_target = true;
        add_event(&flow, EVENT_CODE, bb);
        for (int left = pick(0, 3); left > 0; left--)
            add_event(&flow, pick(0, 1) ? EVENT_READ : EVENT_WRITE, bb);
    }
    find_live_bbs(&flow);
    return flow;
}

/* Marks what `from` leads to by one arc or more, past no basic block that `stops` marks. */
static void search(const Flow *flow, int from, const bool *stops, bool *reached)
{
    EACH (arc, flow->bbs.at[from].out)
        if (!reached[arc->bb]) {
            reached[arc->bb] = true;
            if (!stops[arc->bb])
                search(flow, arc->bb, stops, reached);
        }
}

static bool strictly_dominates(const Flow *flow, int upper, int lower)
{
    bool stops[MOST_BBS] = {0}, reached[MOST_BBS] = {0};
    stops[upper] = true;
    if (upper != 0)
        search(flow, 0, stops, reached);
    return upper != lower && lower != 0 && !reached[lower];
}

static int predecessor(const void *flow, int bb, int index)
{
    const ArcList *in = &((const Flow *)flow)->bbs.at[bb].in;
    return index < in->count ? in->at[index].bb : -1;
}

static int check_dominators(Flow *flow)
{
    int found[MOST_BBS], scratch[MOST_BBS];
    find_dominators(
        &(RootedGraph){flow->bbs.count, flow->order.at, flow->order.count, predecessor, flow},
        found, scratch);
    EXPECT(found[0] == 0);
    for (int bb = 1; bb < flow->bbs.count; bb++) {
        EXPECT(flow->bbs.at[bb].live == (found[bb] >= 0));
        if (found[bb] < 0)
            continue;
        EACH (other, flow->order)
            EXPECT(strictly_dominates(flow, *other, bb) ==
                   (*other == found[bb] || strictly_dominates(flow, *other, found[bb])));
    }
    return flow->order.count;
}

/* What the probes recorded, and what really happened. */
typedef struct {
    int counters[ROOM], states[ROOM];
    bool flags[ROOM];
    int visits[MOST_BBS];
    bool seen[MOST_EVENTS + 1][VARIABLES][MOST_BBS]; /* by definition, variable and use */
} Run;

static void execute(Run *run, const Op *op)
{
    int cell = op->number + (op->state == ABSENT ? 0 : run->states[op->state]);
    if (op->kind == OP_SET) {
        run->states[op->state] = op->number;
        return;
    }
    EXPECT((op->kind == OP_COUNT || op->kind == OP_MARK) && cell >= 0 && cell < ROOM);
    run->counters[cell] += op->kind == OP_COUNT;
    run->flags[cell] |= op->kind == OP_MARK;
}

/* It ends at the exit, or crashes where an arc is not sure. False if it does neither. */
static bool run_once(const Flow *flow, Run *run)
{
    int latest[VARIABLES] = {ENTRY_LINE, ENTRY_LINE};
    for (int bb = 0, steps = 0; steps < ROOM; steps++) {
        const BasicBlock *own = &flow->bbs.at[bb];
        bool is_written[VARIABLES] = {0};
        run->visits[bb]++;
        EACH (op, own->ops)
            execute(run, op);
        EACH (event, flow->events) {
            if (event->bb == bb && event->kind == EVENT_READ && !is_written[event->path])
                run->seen[latest[event->path]][event->path][bb] = true;
            if (event->bb == bb && event->kind == EVENT_WRITE) {
                latest[event->path] = event->place.line;
                is_written[event->path] = true;
            }
        }
        if (own->out.count == 0 || (own->out.at[0].kind != ARC_SURE && pick(0, 9) == 0))
            return true;
        bb = own->out.at[pick(0, own->out.count - 1)].bb;
    }
    return false;
}

static int count_of(const Flow *flow, const Run *run, Value value)
{
    int sum = value > 0 ? run->counters[value - 1] : 0;
    if (value < 0)
        EACH (term, flow->sums.at[-value - 1])
            sum += count_of(flow, run, *term);
    return sum;
}

/* Gives the number of counters that sums have saved. */
static int check_counts(Flow *flow)
{
    static Run run;
    memset(&run, 0, sizeof run);
    break_counting_cycles(flow);
    EACH (bb, flow->order)
        bb_value(flow, *bb);
    if (!run_once(flow, &run))
        return 0;
    for (int bb = 0; bb < flow->bbs.count; bb++)
        EXPECT(count_of(flow, &run, flow->bbs.at[bb].value) == run.visits[bb]);
    return flow->order.count - flow->counter_count;
}

/* Adds the pairs of a variable that the definition of Rapps and Weyuker asks for. */
static int list_pairs(const Flow *flow, int variable, Run *required)
{
    bool writes[MOST_BBS] = {true}, uses[MOST_BBS] = {0};
    int last[MOST_BBS] = {ENTRY_LINE}, count = 0;
    EACH (event, flow->events) {
        if (event->path == variable && event->kind == EVENT_READ && !writes[event->bb])
            uses[event->bb] = true;
        if (event->path == variable && event->kind == EVENT_WRITE) {
            writes[event->bb] = true;
            last[event->bb] = event->place.line;
        }
    }
    EACH (from, flow->order) {
        bool reached[MOST_BBS] = {0};
        if (writes[*from])
            search(flow, *from, writes, reached);
        for (int bb = 0; bb < flow->bbs.count; bb++)
            if (reached[bb] && uses[bb]) {
                required->seen[last[*from]][variable][bb] = true;
                count++;
            }
    }
    return count;
}

static int check_pairs(Flow *flow)
{
    static Run run, required;
    memset(&run, 0, sizeof run);
    required = run;
    find_nodes(flow);
    EXPECT(find_pairs(flow));
    EXPECT(run_once(flow, &run));
    int count = 0;
    for (int variable = 0; variable < VARIABLES; variable++)
        count += list_pairs(flow, variable, &required);
    EXPECT(flow->pairs.count == count);
    EACH (pair, flow->pairs) {
        const Access *use = &flow->uses.at[pair->use];
        int line = flow->defs.at[pair->def].place.line;
        bool is_covered = pair->proof.evidence == EVIDENCE_FLAG
                              ? run.flags[pair->proof.number]
                              : count_of(flow, &run, pair->proof.number) > 0;
        EXPECT(required.seen[line][use->variable][use->bb]);
        required.seen[line][use->variable][use->bb] = false;
        EXPECT(is_covered == run.seen[line][use->variable][use->bb]);
    }
    return count;
}

int main(int argc, char **argv)
{
    EXPECT(argc == 2);
    int (*check)(Flow *) = strcmp(argv[1], "dominators") == 0 ? check_dominators
                           : strcmp(argv[1], "counts") == 0   ? check_counts
                                                              : check_pairs;
    int checked = 0;
    for (current_case = 0; current_case < CASES; current_case++) {
        Arena arena = {0};
        Flow flow = random_flow(&arena, check == check_pairs);
        checked += check(&flow);
        arena_free(&arena);
    }
    EXPECT(checked > CASES / 2);
}
