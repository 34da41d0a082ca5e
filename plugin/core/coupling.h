/* Finds a function's ends (ends.h) and their probes, once it has its nodes and pairs. */
#ifndef BLKFLOW_CORE_COUPLING_H
#define BLKFLOW_CORE_COUPLING_H

#include "plugin/core/flow.h"

/* Gives the Measure bits that hold for the function. */
unsigned find_ends(Flow *flow, const Sources *sources);

/* For the files that it calls on. */

/* The id of an end, by its kind, place, name and rank. */
uint32_t end_id(const Flow *flow, const End *end);
/* Gives the end the lowest rank that no other has at its place, and an id. */
void rank_end(Flow *flow, End *end);
/* Ranks the sighting's end and adds its records. Gives the id. */
uint32_t add_sighted_end(Flow *flow, const Sighting *sighting);

/* global_ends.c: END_DEFINITION and END_USE. */
void find_global_ends(Flow *flow);

/* call_ends.c: the calls have their ids by then. False if there are no ends for arguments,
 * parameters and results. */
bool find_call_ends(Flow *flow);

#endif
