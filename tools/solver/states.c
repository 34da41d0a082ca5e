/* A track is one state at the start of one block. The search goes backwards from the probes that
 * read a state, so there are tracks only where it is live; then the values flow forwards. */
#include "tools/solver/states.h"

#include "tools/base/sort.h"

enum {
    MOST_WORK = 20000000,
    /* Of a track: as many as a look-up can give. In damaged code, a loop may add for ever. */
    MOST_VALUES = 1 << 16
};

typedef struct Track {
    guint64 key;
    guint block;
    int state;
    GArray *values;   /* int, ascending */
    GPtrArray *heirs; /* Track: those in later blocks that get their values from it */
} Track;

typedef struct {
    Track *track;
    int value;
} Arrival;

struct States {
    const Body *body;
    Pool *pool;
    GHashTable *tracks;
    GPtrArray *found; /* Track, in that order */
    GArray *pending;  /* Arrival */
    GArray *sites;    /* ProbeSite, by their cells */
    guint64 work;
};

static bool changes(const IrInstruction *each, int state)
{
    return ir_is_probe(each->opcode) && each->opcode > IR_MARK && each->state == state;
}

/* The state at the start of the block from which this one has its value before the instruction, or
 * -1 if the block sets it. */
static int origin_of(const Body *body, guint block, guint instruction, int state)
{
    for (guint at = instruction; state >= 0 && at-- > BLOCK(body, block)->first;) {
        const IrInstruction *each = INSTRUCTION(body, at);
        if (changes(each, state) && each->opcode == IR_SET_STATE)
            state = -1;
        else if (changes(each, state) && each->opcode == IR_COPY_STATE)
            state = each->number;
    }
    return state;
}

/* That value, if the origin has `start`. */
static int value_before(const Body *body, guint block, guint instruction, int state, int start)
{
    for (guint at = instruction; at-- > BLOCK(body, block)->first;) {
        const IrInstruction *each = INSTRUCTION(body, at);
        if (!changes(each, state))
            continue;
        if (each->opcode != IR_SET_STATE)
            start = value_before(body, block, at,
                                 each->opcode == IR_COPY_STATE ? each->number : state, start);
        return probe_result(body, each, start);
    }
    return start;
}

static guint64 track_key(guint block, int state)
{
    return (guint64)block << 32 | ((guint32)state + block * 0x9e3779b9U);
}

static Track *find_track(const States *states, guint block, int state)
{
    return g_hash_table_lookup(states->tracks, &(guint64){track_key(block, state)});
}

static Track *need_track(States *states, guint block, int state)
{
    Track *track = find_track(states, block, state);
    if (!track) {
        track = POOL_MAKE(states->pool, Track, track_key(block, state), block, state,
                          pool_array(states->pool, sizeof(int)), pool_list(states->pool));
        g_hash_table_insert(states->tracks, &track->key, track);
        g_ptr_array_add(states->found, track);
        states->work += 10;
    }
    return track;
}

/* How many of the ascending values are less. */
static guint position_of(const GArray *values, int value)
{
    guint low = 0;
    for (guint high = values->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(values, int, middle) < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool has_value(const GArray *values, int value)
{
    guint at = position_of(values, value);
    return at < values->len && g_array_index(values, int, at) == value;
}

/* What it takes to follow a state through the block. */
static guint work_in(const Body *body, guint block)
{
    return 1 + (BLOCK(body, block)->last - BLOCK(body, block)->first) / 16;
}

static void arrive(States *states, Track *track, guint from, int start)
{
    int value =
        value_before(states->body, from, BLOCK(states->body, from)->last, track->state, start);
    states->work += work_in(states->body, from);
    if (has_value(track->values, value))
        return;
    if (track->values->len == MOST_VALUES) {
        states->work += MOST_WORK;
        return;
    }
    g_array_insert_val(track->values, position_of(track->values, value), value);
    g_array_append_vals(states->pending, &(Arrival){track, value}, 1);
}

static void link_track(States *states, Track *track)
{
    const Body *body = states->body;
    EACH_ELEMENT (const guint, edge, BLOCK(body, track->block)->sources) {
        guint from = g_array_index(body->edge_sources, guint, *edge);
        int origin = origin_of(body, from, BLOCK(body, from)->last, track->state);
        states->work += work_in(body, from);
        if (origin < 0)
            arrive(states, track, from, 0);
        else
            g_ptr_array_add(need_track(states, from, origin)->heirs, track);
    }
}

/* Before the values have flowed, this only makes the tracks. */
static void add_sites(States *states, guint block, guint instruction)
{
    const Body *body = states->body;
    const IrInstruction *probe = INSTRUCTION(body, instruction);
    int origin = origin_of(body, block, instruction, probe->state);
    const GArray *starts = origin < 0 ? NULL : need_track(states, block, origin)->values;
    guint count = starts ? starts->len : 1;
    states->work += (count + 1ULL) * work_in(body, block);
    for (guint i = 0; i < count && states->work < MOST_WORK; i++) {
        int start = starts ? g_array_index(starts, int, i) : 0;
        int value =
            probe->state < 0 ? 0 : value_before(body, block, instruction, probe->state, start);
        ProbeSite site = {probe_cell(probe, value), block, instruction, value};
        g_array_append_val(states->sites, site);
    }
}

static void find_sites(States *states)
{
    const Body *body = states->body;
    states->sites->len = 0;
    EACH_ELEMENT (const IrBlock, block, body->blocks)
        for (guint at = block->first; at < block->last && states->work < MOST_WORK; at++)
            if (INSTRUCTION(body, at)->opcode == IR_COUNT ||
                INSTRUCTION(body, at)->opcode == IR_MARK)
                add_sites(states, block_index, at);
}

static int compare_sites(const void *a, const void *b)
{
    return COMPARE(((const ProbeSite *)a)->cell, ((const ProbeSite *)b)->cell);
}

States *states_new(const Body *body)
{
    Pool *pool = pool_new();
    States *states = POOL_MAKE(
        pool, States, body, pool, pool_table(pool, g_int64_hash, g_int64_equal), pool_list(pool),
        pool_array(pool, sizeof(Arrival)), .sites = pool_array(pool, sizeof(ProbeSite)));
    find_sites(states);
    for (guint i = 0; i < states->found->len && states->work < MOST_WORK; i++)
        link_track(states, states->found->pdata[i]);
    while (states->pending->len > 0 && states->work < MOST_WORK) {
        Arrival arrival = g_array_index(states->pending, Arrival, --states->pending->len);
        EACH (Track, heir, arrival.track->heirs)
            arrive(states, heir, arrival.track->block, arrival.value);
    }
    find_sites(states);
    if (states->work >= MOST_WORK) {
        pool_free(pool);
        return NULL;
    }
    g_array_sort(states->sites, compare_sites);
    return states;
}

void states_free(States *states)
{
    pool_free(states->pool);
}

const ProbeSite *sites_of(const States *states, Cell cell, guint *count)
{
    guint first = COUNT_BELOW(states->sites, ProbeSite, cell, cell);
    *count = COUNT_BELOW(states->sites, ProbeSite, cell, cell + 1ULL) - first;
    return *count ? &g_array_index(states->sites, ProbeSite, first) : NULL;
}

bool demand_before(const States *states, guint block, guint instruction, Demand demand,
                   Demand *earlier)
{
    const Body *body = states->body;
    *earlier = (Demand){-1, NULL};
    if (demand.state < 0)
        return true;
    int origin = origin_of(body, block, instruction, demand.state);
    if (origin < 0)
        return has_value(demand.values, value_before(body, block, instruction, demand.state, 0));
    const GArray *possible = find_track(states, block, origin)->values;
    g_autoptr(GArray) fitting = g_array_new(false, false, sizeof(int));
    EACH_ELEMENT (const int, start, possible)
        if (has_value(demand.values, value_before(body, block, instruction, demand.state, *start)))
            g_array_append_val(fitting, *start);
    guint count = fitting->len;
    if (count > 0 && count < possible->len)
        *earlier = (Demand){origin, g_steal_pointer(&fitting)};
    return count > 0;
}
