/* While a function is optimized, a call of an internal function stands in for the hits of each
 * slot. It costs the inliner nothing and touches none of the program's memory, but it is neither
 * dropped nor moved. */
#ifndef BLKFLOW_STAND_INS_H
#define BLKFLOW_STAND_INS_H

#include "plugin/gcc/emitter.h"

void register_stand_ins(const char *plugin_name);

bool wants_stand_ins(function *compiled);

gimple *build_stand_in(const std::vector<CodeHit> &hits);

bool has_stand_ins();

bool is_stand_in(const gimple *statement);

/* A state that has become a constant is part of the index. */
void append_hits(const gimple *stand_in, std::vector<CodeHit> *hits);

/* `hit` with this value, or this other name, for its state. */
CodeHit with_state(CodeHit hit, tree state);

#endif
