/* SPDX-License-Identifier: MIT */
/* Setting a boundary between inner tests, for the process itself and for `blkflow mark` alike.
 * All steps are taken in this order. None calls malloc. */
#ifndef BLKFLOW_COMMON_BOUNDARY_H
#define BLKFLOW_COMMON_BOUNDARY_H

#include "rt/common/store.h"
#include "rt/format/note.h"

typedef struct {
    Store *store;
    Key run;
    RunHeader *header;   /* mapped from its slot */
    ByteView test;       /* that begins; empty if none does */
    TestVerdict verdict; /* of the one that ends */
    /* From the header, by boundary_is_needed. */
    uint64_t previous;
    uint32_t part_count;
} Transition;

/* Puts the name of the inner test that a run is in after the boundary at `offset`, or at its start
 * for 0, in the place of what `test` held. It is empty if there is none. */
Problem boundary_test(const Store *store, const RunHeader *header, uint64_t offset, Scratch *test);

/* Whether another process set it. */
bool boundary_is_marked(const Store *store, uint64_t offset);

/* Whether a test begins or ends at the transition, so that it needs a boundary. */
bool boundary_is_needed(Transition *transition);

/* Begins the record, in the place of what `record` held. This and the next fail only for want of
 * memory. */
bool boundary_start(Scratch *record, const Transition *transition, uint32_t traits,
                    int64_t time_ns);

/* Adds how the `size` bytes of a part differ from `known`, which then gets their values. Unless the
 * boundary is relative, `known` must be all zeros. */
bool boundary_add_sample(Scratch *record, uint32_t part, const uint64_t *words, uint64_t *known,
                         size_t size);

/* Gives the record's offset. */
Problem boundary_append(const Transition *transition, Scratch *record, uint64_t *offset);

/* Resets the flags of one unit that the sample has taken, and its counters if they only tell of a
 * hit. `known` is reset with them. */
void boundary_clear(uint64_t *words, uint64_t *known, const NoteHeader *unit,
                    const Placement *place);

/* The same for a table of links, which is the pages of a module with no units. */
void boundary_clear_links(uint64_t *words, uint64_t *known, size_t size);
/* For the cache before such tables, which needs no sample. It comes after all of them, or a thread
 * could fill it again from a word that is about to go. */
void boundary_clear_cache(uint64_t *words, size_t size);

/* From here on the boundary holds. False if another has come first; then start over. */
bool boundary_commit(const Transition *transition, uint64_t offset);

#endif
