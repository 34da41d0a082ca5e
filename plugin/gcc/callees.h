/* What is known about a call from its callee's declaration. */
#ifndef BLKFLOW_GCC_CALLEES_H
#define BLKFLOW_GCC_CALLEES_H

#include "plugin/gcc/gcc.h"

/* These take a CALL_EXPR, or an AGGR_INIT_EXPR of C++, which has the same operands. */
tree *callee_address(tree call);
tree callee_of(tree call); /* null unless it is called by name */
int argument_count(tree call);
tree *argument_at(tree call, int position);

/* The name that the user would know: `__builtin___memcpy_chk` is `memcpy`. Empty for null. */
std::string plain_name(tree callee);

/* What a call does to a variable whose address it gets. */
struct Effect {
    bool reads;
    bool writes;
};

Effect effect_on_argument(tree call, int position);

/* False for built-in functions that only look at their arguments' form. */
bool evaluates_arguments(tree call);

/* False for built-in functions that come down to a few instructions. */
bool is_real_call(tree call);

/* Whether it calls __builtin_unreachable or std::unreachable. */
bool is_unreachable_call(tree call);

#endif
