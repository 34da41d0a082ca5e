/* What a run that meets no change would count in the new version of a unit.
 *
 * Here a unit's counters are the cells from 0, and its flags follow them.
 */
#ifndef BLKFLOW_SELECT_CELLS_H
#define BLKFLOW_SELECT_CELLS_H

#include "tools/regression/select/pair.h"

/* The old cell adds to the new one, or sets it. */
typedef struct {
    guint64 from, to;
} CellLink;

/* 1 + the position of an argument or parameter; 0 for other ends. */
static inline uint32_t end_position(const End *end)
{
    return end->kind == END_ARGUMENT || end->kind == END_PARAMETER ? (uint32_t)end->detail + 1 : 0;
}

/* The arguments of a call share their ids, and the parameter that one is linked to tells which. */
static inline uint64_t source_key(uint32_t id, uint32_t position)
{
    return (uint64_t)position << 32 | id;
}

static inline uint64_t end_key(const End *end)
{
    return source_key(end->id, end->kind == END_ARGUMENT ? end_position(end) : 0);
}

typedef struct {
    uint64_t key; /* of an old end */
    uint32_t id;  /* of the new one */
} EndMatch;

typedef struct {
    const UnitPair *pair;
    GArray *links; /* CellLink */
    GArray *ends;  /* EndMatch */
    TestSet unfit; /* runs whose new counts do not follow from their old ones */
} CellMap;

/* For a pair that has two different units. The runs that are `affected` will not be carried over.
 */
CellMap *cell_map_new(UnitPair *pair, TestSet affected);
void cell_map_free(CellMap *map);

/* Adds to `to`. It changes `from`. */
void cell_map_apply(const CellMap *map, Counts from, Counts to);

/* A function in two versions, whose records have sets of cells for their tests: each the cells
 * that its count is made of. */
typedef struct {
    const History *history;
    CellMap *map;
    const Function *old, *new;
    const Function *recorded; /* the old one, with runs */
    GHashTable *slots;        /* as in a Walk */
    GHashTable *old_slots;    /* the other way */
    guint64 first_flag;       /* cell, of the new unit */
    TestSet runs, affected;   /* of the function; and as cell_map_new got them */
} Mapper;

/* Links each of the old cells to the new one. */
void link_cells(const Mapper *mapper, TestSet from, guint64 to);

/* records.c. These link the cells that no slot stands for. `is_linked` is by the function's new
 * counters. */
void link_loop_ends(const Mapper *mapper, bool *is_linked);
void link_flags(const Mapper *mapper);

/* ends.c. For a function whose cells have been linked, by the map's links from `first_link` on. */
void match_ends(const Mapper *mapper, guint first_link, bool is_unchanged);

#endif
