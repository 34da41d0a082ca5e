/* What the links of a run (rt/format/coupling.h) are in the new build of its program. */
#ifndef BLKFLOW_SELECT_LINKS_H
#define BLKFLOW_SELECT_LINKS_H

#include "tools/regression/select/impact.h"

typedef struct LinkMap LinkMap;

/* `maps` has the CellMap of each UnitPair with two different units. */
LinkMap *link_map_new(const Program *program, GHashTable *maps);
void link_map_free(LinkMap *map);

/* Turns the word of an old link into that of the new one. False if that is not known. */
bool link_map_apply(const LinkMap *map, uint64_t *word);

#endif
