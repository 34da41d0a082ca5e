/* Keys: digests by which all units know the same function, variable, type or member. */
#ifndef BLKFLOW_SOURCE_KEYS_H
#define BLKFLOW_SOURCE_KEYS_H

#include "plugin/gcc/gcc.h"

uint64_t key_with(uint64_t key, const std::string &text);

/* Of a function or variable. The instances of a function template share one. */
uint64_t key_of_name(tree declaration);

/* Equal for the types that are compatible, typedefs aside. `this` is no part of a method's. */
uint64_t key_of_type(tree type);

/* Of the structure's or union's definition. The instances of a class template share one. */
uint64_t key_of_record(tree type);
uint64_t key_of_member(tree field);

#endif
