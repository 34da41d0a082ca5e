/* While GCC optimizes a function and looks for warnings in it, a call of an internal function
 * stands in for the hits of each slot. It costs the inliner nothing and touches none of the
 * program's memory, but it is neither dropped nor moved. */
#ifndef BLKFLOW_GIMPLE_PLACEHOLDERS_H
#define BLKFLOW_GIMPLE_PLACEHOLDERS_H

#include "plugin/gimple/emitter.h"

void register_placeholders();

/* A volatile object that exists nowhere. The caller keeps it from the collector. */
tree make_anchor(const char *name);

/* Neither -O0 nor -Og. */
bool is_optimized(function *compiled);

/* Whether GCC adds probes of its own to the unit, or reads a profile from such probes. */
bool has_instrumentation();

/* Whether placeholders last only until the early optimizations are over. */
bool merges_early();

/* Whether there are placeholders, and they last until the function is final. */
bool merges_late();

/* `traits` are the SlotTrait bits of its slot. */
gimple *build_placeholder(const std::vector<CodeHit> &hits, unsigned traits);
unsigned traits_of(const gimple *placeholder);

/* Whether any has been made in this unit. */
bool has_placeholders();

bool is_placeholder(const gimple *statement);

/* Where it keeps its states. */
std::vector<tree *> states_of(gimple *placeholder);

/* A state that has become a constant is part of the index. */
void append_hits(const gimple *placeholder, std::vector<CodeHit> *hits);

/* `hit` with this value, or this other name, for its state. */
CodeHit with_state(CodeHit hit, tree state);

#endif
