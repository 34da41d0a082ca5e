/* The instructions by which a probe counts on x86-64, as the text of an asm statement. */
#ifndef BLKFLOW_GIMPLE_X86_H
#define BLKFLOW_GIMPLE_X86_H

#include "plugin/gcc/gcc.h"

/* One hit of the flag or counter at `operand`, in the unit's counter mode and in either dialect.
 * `number` tells apart the hits of one statement. */
std::string x86_hit(bool is_flag, const std::string &operand, int number = 0);

/* Whether a probe can name the unit's arrays in its text, and so do without operands. */
bool x86_can_name_arrays();

/* Takes %gs out of such a text, for counters that threads share. */
std::string x86_without_segment(std::string text);

/* Whether the current function keeps floats and doubles in SSE registers. */
bool x86_has_sse_math();

#endif
