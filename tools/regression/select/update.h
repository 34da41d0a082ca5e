/* Bringing the database up to date: the runs of the selected tests are made anew, and those that no
 * change can affect are carried over to the new build. */
#ifndef BLKFLOW_SELECT_UPDATE_H
#define BLKFLOW_SELECT_UPDATE_H

#include "tools/regression/select/repeats.h"

typedef struct {
    const Builds *builds;
    GHashTable *maps;      /* CellMap, by UnitPair */
    GHashTable *link_maps; /* LinkMap, by Program */
    GHashTable
        *link_map_of; /* the same, by each Run that has links and whose program has changed */
    TestSet stuck;    /* the runs that are affected, or cannot be carried over */
} Carrier;

/* Adds to the selection the tests that no change affects, but whose runs cannot be carried over. */
Carrier *carrier_new(const Builds *builds, const Impact *impact, Selection *selection);
void carrier_free(Carrier *carrier);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Carrier, carrier_free)

/* `repeats`, of Repeat, may be empty. `carried` gets the number of runs that went to a new build.
 */
bool update_database(const Carrier *carrier, const Selection *selection, const GPtrArray *repeats,
                     const Database *after, guint *carried, GError **error);

#endif
