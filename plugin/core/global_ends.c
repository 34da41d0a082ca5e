/* Which accesses to globals are ends: a use that the entry or a call can reach with no definition
 * in between, and a definition that can reach a call or the exit.
 *
 * A use sees only the latest definition of any of its bits. So a value passes along a path only for
 * the parts that lie in a "window": a run of bits that nothing on the path defines. Below, the
 * first definition can reach a use of s.b, s.c or s.d in another function, but none of s.a or of s.
 *
 *     s = t;          | a | b | c | d |
 *     s.a = 1;            |-----------|
 *     return;
 *
 * The two searches are one, forwards and backwards: windows spread from the function's border and
 * from each call, where the whole variable is one, and each definition cuts its bits out of them.
 */
#include <stdlib.h>
#include <string.h>

#include "plugin/core/coupling.h"
#include "rt/format/coupling.h"

typedef struct {
    uint32_t first, end;
} Window;

/* In order, and none inside another. Those of different paths may overlap. */
typedef LIST(Window) Windows;

typedef struct {
    Flow *flow;
    IntList *by_bb;   /* the calls, definitions and uses in each, as sightings */
    Windows *open;    /* by basic block: where it begins, in the direction of the search */
    bool *is_pending; /* likewise: those have changed since it was last passed */
    Windows *found;   /* by sighting: those that make it an end */
    Windows now, spare;
    uint64_t key;
    bool is_forward;
} Search;

static const Window whole_variable = {0, UINT32_MAX};

static Window bits_of(const End *end)
{
    uint64_t first = end->detail >> 32, last = first + (uint32_t)end->detail;
    return (Window){(uint32_t)first, last < UINT32_MAX ? (uint32_t)last : UINT32_MAX};
}

static int compare_windows(const void *a, const void *b)
{
    const Window *left = a, *right = b;
    if (left->first != right->first)
        return left->first < right->first ? -1 : 1;
    return (left->end < right->end) - (left->end > right->end);
}

static void normalize(Windows *windows)
{
    if (windows->count < 2)
        return;
    qsort(windows->at, (size_t)windows->count, sizeof(Window), compare_windows);
    int kept = 1;
    for (int i = 1; i < windows->count; i++)
        if (windows->at[i].end > windows->at[kept - 1].end)
            windows->at[kept++] = windows->at[i];
    windows->count = kept;
}

static void copy_windows(Search *search, Windows *to, const Windows *from)
{
    to->count = 0;
    EACH (window, *from)
        PUSH(search->flow->arena, *to, *window);
}

static void cut_out(Search *search, Window bits)
{
    Arena *arena = search->flow->arena;
    copy_windows(search, &search->spare, &search->now);
    search->now.count = 0;
    EACH (window, search->spare) {
        Window below = {window->first, window->end < bits.first ? window->end : bits.first};
        Window above = {window->first > bits.end ? window->first : bits.end, window->end};
        if (below.first < below.end)
            PUSH(arena, search->now, below);
        if (above.first < above.end)
            PUSH(arena, search->now, above);
    }
    normalize(&search->now);
}

/* A use must lie in a window. A definition need only touch one, since a part of it may be used. */
static void keep_windows(Search *search, int index, Window bits)
{
    EACH (window, search->now)
        if (search->is_forward ? window->first <= bits.first && bits.end <= window->end
                               : window->first < bits.end && bits.first < window->end)
            PUSH(search->flow->arena, search->found[index], *window);
}

/* Leaves in `now` the windows at the far end of the basic block. */
static void pass_through(Search *search, int bb, bool keeps)
{
    const IntList *list = &search->by_bb[bb];
    copy_windows(search, &search->now, &search->open[bb]);
    for (int i = 0; i < list->count; i++) {
        int index = list->at[search->is_forward ? i : list->count - 1 - i];
        const End *end = &search->flow->coupling.sightings.at[index].end;
        if (end->kind == END_CALL) {
            search->now.count = 0;
            PUSH(search->flow->arena, search->now, whole_variable);
        } else if (end->key == search->key) {
            if (keeps && search->is_forward == (end->kind == END_USE))
                keep_windows(search, index, bits_of(end));
            if (end->kind == END_DEFINITION)
                cut_out(search, bits_of(end));
        }
    }
}

/* Adds `now` to the windows, and tells whether that changed them. */
static bool widen(Search *search, Windows *windows)
{
    Windows *sum = &search->spare;
    copy_windows(search, sum, windows);
    EACH (window, search->now)
        PUSH(search->flow->arena, *sum, *window);
    normalize(sum);
    if (sum->count == windows->count &&
        (sum->count == 0 || memcmp(sum->at, windows->at, (size_t)sum->count * sizeof(Window)) == 0))
        return false;
    copy_windows(search, windows, sum);
    return true;
}

/* Tells whether that changed the windows of another basic block. */
static bool pass_on(Search *search, int bb)
{
    const Flow *flow = search->flow;
    bool has_changed = false;
    if (!search->is_pending[bb])
        return false;
    search->is_pending[bb] = false;
    pass_through(search, bb, false);
    const ArcList *arcs = search->is_forward ? &flow->bbs.at[bb].out : &flow->bbs.at[bb].in;
    EACH (arc, *arcs)
        if (widen(search, &search->open[arc->bb]))
            has_changed = search->is_pending[arc->bb] = true;
    return has_changed;
}

static void spread(Search *search, bool is_forward)
{
    const Flow *flow = search->flow;
    search->is_forward = is_forward;
    for (int i = 0; i < flow->bbs.count; i++) {
        search->open[i].count = 0;
        search->is_pending[i] = true;
        if (i == (is_forward ? 0 : flow->exit_bb))
            PUSH(flow->arena, search->open[i], whole_variable);
    }
    /* In this order a join is passed once all its arms have been, so only loops need more sweeps.
     */
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (int i = 0; i < flow->order.count; i++)
            has_changed |=
                pass_on(search, flow->order.at[is_forward ? i : flow->order.count - 1 - i]);
    }
    EACH (bb, flow->order)
        pass_through(search, *bb, true);
}

typedef struct {
    const Sighting *sighting;
    int index;
    int position;     /* among the entries, which within a node are in the order of execution */
    int calls_before; /* in its node */
} Entry;

typedef LIST(Entry) Entries;

static int compare_parts(const End *a, const End *b)
{
    const uint64_t left[] = {a->key, a->kind, a->detail}, right[] = {b->key, b->kind, b->detail};
    for (size_t i = 0; i < sizeof left / sizeof *left; i++)
        if (left[i] != right[i])
            return left[i] < right[i] ? -1 : 1;
    return 0;
}

static int compare_entries(const void *a, const void *b)
{
    const Entry *left = a, *right = b;
    int order = compare_parts(&left->sighting->end, &right->sighting->end);
    return order ? order : left->position - right->position;
}

static bool is_p_use(const Flow *flow, const Sighting *use)
{
    return use->test != ABSENT && flow->tests.at[use->test].exits.count > 0;
}

/* The reads in one condition are one use, and so are the others of a node up to a call. */
static bool is_same_end(const Flow *flow, const Entry *earlier, const Entry *later)
{
    const Sighting *a = earlier->sighting, *b = later->sighting;
    if (a->origin && a->origin == b->origin)
        return true;
    if (a->end.kind != END_USE || is_p_use(flow, a) != is_p_use(flow, b))
        return false;
    if (is_p_use(flow, a))
        return flow->tests.at[a->test].first_outcome == flow->tests.at[b->test].first_outcome;
    return flow->bbs.at[a->end.bb].node == flow->bbs.at[b->end.bb].node &&
           earlier->calls_before == later->calls_before;
}

static uint32_t earlier_id(const Flow *flow, const Entry *first, const Entry *own)
{
    enum {
        FARTHEST = 100
    };
    for (const Entry *other = own; other > first && own - other < FARTHEST;)
        if (other--, flow->coupling.ids[other->index] && is_same_end(flow, other, own))
            return flow->coupling.ids[other->index];
    return 0;
}

/* Each is a further record of the definition, with the complement of its key. */
static void add_windows(Flow *flow, uint32_t id, const Windows *windows)
{
    int index = flow->coupling.ends.count - 1;
    while (flow->coupling.ends.at[index].id != id)
        index--;
    while (index > 0 && flow->coupling.ends.at[index - 1].id == id)
        index--;
    End record = flow->coupling.ends.at[index];
    record.key = ~record.key;
    EACH (window, *windows) {
        record.detail = bit_range(window->first, window->end - window->first);
        PUSH(flow->arena, flow->coupling.ends, record);
    }
}

/* A definition that is no end still hides the earlier ones from other threads. */
static void add_ends_of_part(const Search *search, const Entry *first, const Entry *end)
{
    Flow *flow = search->flow;
    for (const Entry *entry = first; entry < end; entry++) {
        End own = entry->sighting->end;
        uint32_t *id = &flow->coupling.ids[entry->index];
        const Windows *windows = &search->found[entry->index];
        if (windows->count > 0) {
            *id = earlier_id(flow, first, entry);
            *id = *id ? *id : add_sighted_end(flow, entry->sighting);
            if (own.kind == END_DEFINITION)
                add_windows(flow, *id, windows);
        } else if (own.kind == END_DEFINITION) {
            own.rank = ABSENT;
            *id = end_id(flow, &own);
        }
    }
}

/* A node may go on across a jump, so the order of the source will not do. */
static Entries list_entries(const Search *search)
{
    Flow *flow = search->flow;
    Entries entries = {0};
    int *calls = arena_alloc(flow->arena, (size_t)(flow->nodes.count + 1) * sizeof(int));
    EACH (bb, flow->order) {
        int *in_node = &calls[flow->bbs.at[*bb].node - ABSENT];
        EACH (index, search->by_bb[*bb]) {
            const Sighting *sighting = &flow->coupling.sightings.at[*index];
            if (sighting->end.kind == END_CALL)
                ++*in_node;
            else
                PUSH(flow->arena, entries, (Entry){sighting, *index, entries.count, *in_node});
        }
    }
    return entries;
}

void find_global_ends(Flow *flow)
{
    const Coupling *coupling = &flow->coupling;
    Search search = {flow,
                     .by_bb = arena_alloc(flow->arena, (size_t)flow->bbs.count * sizeof(IntList))};
    for (int i = 0; i < coupling->sightings.count; i++) {
        const End *end = &coupling->sightings.at[i].end;
        if (end->kind == END_CALL || end->kind == END_DEFINITION || end->kind == END_USE)
            PUSH(flow->arena, search.by_bb[end->bb], i);
    }
    Entries entries = list_entries(&search);
    if (entries.count == 0)
        return;
    search.open = arena_alloc(flow->arena, (size_t)flow->bbs.count * sizeof(Windows));
    search.is_pending = arena_alloc(flow->arena, (size_t)flow->bbs.count * sizeof(bool));
    search.found = arena_alloc(flow->arena, (size_t)coupling->sightings.count * sizeof(Windows));
    qsort(entries.at, (size_t)entries.count, sizeof(Entry), compare_entries);
    for (int first = 0, end = 0; first < entries.count; first = end) {
        while (end < entries.count &&
               compare_parts(&entries.at[first].sighting->end, &entries.at[end].sighting->end) == 0)
            end++;
        const End *part = &entries.at[first].sighting->end;
        const End *before = first > 0 ? &entries.at[first - 1].sighting->end : NULL;
        search.key = part->key;
        if (!before || before->key != part->key || before->kind != part->kind)
            spread(&search, part->kind == END_USE);
        add_ends_of_part(&search, &entries.at[first], &entries.at[end]);
    }
}
