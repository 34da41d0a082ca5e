/* The preprocessor's tokens as the core's. */
#ifndef BLKFLOW_TOKENS_H
#define BLKFLOW_TOKENS_H

#include "plugin/gcc/gcc.h"

Token describe_token(Arena *arena, const cpp_token &token);

/* Whether the token is a typedef name in the scope that GCC's parser is in. */
bool names_type(const cpp_token &token);

/* Whether it starts code that probes must stay out of: for an accelerator, or in a transaction. */
bool forbids_probes(const cpp_token &token);

#endif
