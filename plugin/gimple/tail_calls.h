/* Keeps the probes that follow a call from making it an ordinary one where GCC would have made it a
 * jump. A program may rely on that to recurse in constant space. */
#ifndef BLKFLOW_GIMPLE_TAIL_CALLS_H
#define BLKFLOW_GIMPLE_TAIL_CALLS_H

#include "plugin/gcc/gimple.h"

/* tail_calls.cc */

void register_tail_calls();

/* For the current function, while it has placeholders. */
void keep_tail_calls();

/* A call in its two forms, and the block that chooses one:
 *
 *     fork --true--> jump: [call; return]
 *          '-false-> [call; probes; return]
 */
struct TailFork {
    basic_block fork;
    basic_block jump; /* which leads to the function's start instead if the call was recursive */
    gcall *call;      /* with the probes after it */
};

/* epilogues.cc. An epilogue is all from a call to the function's return, if there is nothing in it
 * that has an effect but probes. */

struct Epilogue {
    tree returned; /* the operand of the return; may be null */
    tree value;    /* of that, as an expression of what is known just after the call */
    /* The integers from before the call on which it depends what its probes count. */
    std::vector<tree> inputs;
    std::set<int> functions; /* of the unit, whose probes it has */
    /* If its probes tell of the exit alone: copies of them that can stand before the call. */
    std::vector<gimple *> early_placeholders;
    bool has_hooks = false;
    bool ends_function = false; /* set even if it is of no use */
};

/* False if the call has none, none with probes, or one whose value depends on the way through it.
 */
bool find_epilogue(gcall *call, Epilogue *epilogue);

/* Copies the epilogue that starts at `from` into the empty block `into` and new ones. Where it
 * would return, the copy goes to `end`. */
void copy_epilogue(basic_block from, basic_block into, basic_block end);

/* Its virtual operands are left for the next update of SSA. */
gimple *copy_of(gimple *statement);
basic_block add_block_after(basic_block before, profile_count count);
void append(basic_block block, gimple_seq statements);

/* deep_calls.cc */

/* Makes the fork jump only when the recursion is deep, and has the probes made up for later. */
void jump_when_deep(const TailFork &fork, const Epilogue &epilogue);

/* musttail.cc */

/* Whether the current function has such a call. */
bool has_musttail();

/* Moves the slots that follow each `musttail` call of the current function in front of it. `exit`
 * is a slot that belongs before each return, where copies of it are put first. */
void lift_slots_over_musttail(gimple *exit);

#endif
