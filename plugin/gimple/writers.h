/* What a call of code without probes may write, for level=program. */
#ifndef BLKFLOW_GIMPLE_WRITERS_H
#define BLKFLOW_GIMPLE_WRITERS_H

#include "plugin/gimple/emitter.h"

/* Adds the probes that follow the call and make the runtime forget the stores that it may have
 * overwritten. `id` is that of a call through a pointer that is an end, or else 0. */
void forget_after_call(Emitter *out, gcall *call, uint32_t id);

/* The probes that go before an atomic built-in function. False, with none, for any other call. */
bool probe_atomic(Emitter *out, gcall *call);

#endif
