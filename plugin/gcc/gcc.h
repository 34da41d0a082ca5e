/* GCC's headers, in the order that they need, then the core's. */
#ifndef BLKFLOW_GCC_GCC_H
#define BLKFLOW_GCC_GCC_H

#define INCLUDE_ALGORITHM
#define INCLUDE_MAP
#define INCLUDE_SET
#define INCLUDE_STRING
#define INCLUDE_VECTOR
#include <deque>
#include <functional>
#include <optional>
#include <tuple>
#include <unordered_map>
#include <utility>

#include <gcc-plugin.h>

#include <tree.h>

#include <stringpool.h>

#ifdef FRONT_END_HEADER
#include FRONT_END_HEADER
#endif

#include <attribs.h>
#include <bversion.h>
#include <c-family/c-common.h>
#include <c-family/c-pragma.h>
#include <calls.h>
#include <diagnostic-core.h>
#include <fold-const.h>
#include <target.h>
#include <tree-iterator.h>

extern "C" {
#include "plugin/common/digest.h"
#include "plugin/core/shares.h"
#include "plugin/core/spelling.h"
#include "plugin/core/syntax.h"
#include "plugin/core/unit.h"
}

#if BUILDING_GCC_MAJOR < 12
inline void suppress_warning(tree node)
{
    TREE_NO_WARNING(node) = 1;
}
#define BUILT_IN_DYNAMIC_OBJECT_SIZE BUILT_IN_OBJECT_SIZE
#endif

/* The translation unit that is being compiled. */
extern Unit unit;

/* Adds a function without code to it. `describe` gets a `Flow *` to fill in. */
template <typename Describe> void add_function_head(Describe describe)
{
    Arena arena = {};
    Flow flow = {};
    flow.arena = &arena;
    describe(&flow);
    unit_add_function(&unit, &flow);
    arena_free(&arena);
}

/* Keeps GCC's collector from freeing what `root` points at. */
void keep_tree(tree *root);

#endif
