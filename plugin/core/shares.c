/* The hits with one state become one hit in a row, which has a cell for each value. The hits with
 * no state ride along in the shortest such row, or else become one cell. */
#include "plugin/core/shares.h"

#include <stdlib.h>

#include "plugin/core/target.h"

/* Each cell of a row takes room in the table, and a counter also eight bytes in every run.
 * On bare metal a flag is only a bit, but takes a call to set. */
enum {
    LONGEST_ROW = 32,
    LONGEST_COUNTER_ROW = 6,
    LONGEST_BIT_ROW = 128,
    LONGEST_BYTE_ROW = 4
};

static int longest_row(void)
{
    return is_bare_metal ? LONGEST_BIT_ROW : LONGEST_ROW;
}

/* Then a counter is a byte that tells no more than a flag, and either can stand for the other. */
static bool has_byte_counters(const Unit *unit)
{
    return is_bare_metal && unit->counter_mode == COUNTERS_HIT;
}

int row_length(Bounds bounds)
{
    long long length = (long long)bounds.high - bounds.low + 1;
    return length < 1 || length > longest_row() ? 0 : (int)length;
}

static bool has_counter(HitList hits, int state)
{
    EACH (hit, hits)
        if (hit->state == state && !hit->is_flag)
            return true;
    return false;
}

static int find_carrier(const Unit *unit, HitList hits, const Bounds *states, int state_count)
{
    int best = ABSENT;
    int shortest =
        has_counter(hits, ABSENT) && !has_byte_counters(unit) ? LONGEST_COUNTER_ROW : longest_row();
    for (int state = 0; state < state_count; state++)
        if (row_length(states[state]) > 0 && row_length(states[state]) <= shortest) {
            shortest = row_length(states[state]);
            best = state;
        }
    return best;
}

static int *count_of(Unit *unit, bool is_flag)
{
    return is_flag ? &unit->flag_count : &unit->counter_count;
}

/* Counters come first. In order, they compress better. */
static int compare_cells(const void *first, const void *second)
{
    int a = *(const int *)first, b = *(const int *)second;
    return a % 2 != b % 2 ? a % 2 - b % 2 : (a > b) - (a < b);
}

/* A value that never comes together with a hit can point outside the arrays. */
static void add_cell(Unit *unit, bool is_flag, HitList hits, int low, int position, Arena *arena)
{
    IntList cells = {0};
    EACH (hit, hits) {
        int value = hit->state == ABSENT ? 0 : hit->values ? hit->values[position] : low + position;
        int index = value == NO_VALUE ? ABSENT : hit->index + value;
        if (index >= 0 && index < *count_of(unit, hit->is_flag))
            PUSH(arena, cells, 2 * index + hit->is_flag);
    }
    if (cells.count > 1)
        qsort(cells.at, (size_t)cells.count, sizeof *cells.at, compare_cells);
    Bytes fields = {.arena = arena};
    put_number(&fields, 2 * (uint64_t)(*count_of(unit, is_flag))++ + is_flag);
    put_list(&fields, &cells);
    unit->shares.arena = &unit->arena;
    put_record(&unit->shares, TAG_SHARE, &fields);
}

static Hit add_row(Unit *unit, HitList hits, int state, Bounds bounds, Arena *arena)
{
    bool is_flag = has_byte_counters(unit)
                       ? row_length(bounds) > LONGEST_BYTE_ROW
                       : !has_counter(hits, state) && !has_counter(hits, ABSENT);
    Hit row = {is_flag, *count_of(unit, is_flag) - bounds.low, state, NULL};
    for (int i = 0; i < row_length(bounds); i++)
        add_cell(unit, is_flag, hits, bounds.low, i, arena);
    return row;
}

HitList share_hits(Unit *unit, HitList hits, const Bounds *states, int state_count, Arena *arena)
{
    int carrier = find_carrier(unit, hits, states, state_count);
    HitList shared = {0};
    for (int state = ABSENT; state < state_count; state++) {
        HitList own = {0};
        EACH (hit, hits)
            if ((hit->state == ABSENT ? carrier : hit->state) == state)
                PUSH(arena, own, *hit);
        Bounds bounds = state == ABSENT ? (Bounds){0, 0} : states[state];
        /* New bytes lie close together, in reach of the shortest instructions. */
        bool moves = has_byte_counters(unit) && row_length(bounds) <= LONGEST_BYTE_ROW;
        bool needs_row = own.count > 1 || (own.count == 1 && (own.at[0].values || moves));
        if (needs_row && row_length(bounds) > 0)
            PUSH(arena, shared, add_row(unit, own, state, bounds, arena));
        else
            EACH (hit, own)
                PUSH(arena, shared, *hit);
    }
    return shared;
}
