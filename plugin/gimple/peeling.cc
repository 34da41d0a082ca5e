#include "plugin/gimple/peeling.h"

#include "plugin/gcc/passes.h"
#include "plugin/gimple/placeholders.h"
#include "plugin/gimple/states.h"

#include <cfghooks.h>
#include <cfgloop.h>
#include <cfgloopmanip.h>
#include <predict.h>
#include <tree-into-ssa.h>
#include <tree-ssa-loop-manip.h>

#if BUILDING_GCC_MAJOR < 12
#define gimple_duplicate_loop_body_to_header_edge gimple_duplicate_loop_to_header_edge
#endif

namespace
{

/* Each copy costs the compiler time, and the table room. */
const int most_statements = 200;
const int most_loops = 64; /* in one function */

bool tells_first_pass(tree state, const class loop *loop)
{
    gphi *join = join_of(state);
    return join && gimple_bb(join) == loop->header &&
           TREE_CODE(PHI_ARG_DEF_FROM_EDGE(join, loop_latch_edge(loop))) == INTEGER_CST;
}

/* Beside a call, a probe more or less is not noticed. The target of a computed goto has no copy. */
bool stands_in_the_way(basic_block block, const gimple *statement)
{
    return has_abnormal_or_eh_outgoing_edge_p(block) || gimple_code(statement) == GIMPLE_ASM ||
           (is_gimple_call(statement) && gimple_vdef(statement));
}

bool is_worth_peeling(class loop *loop)
{
    if (!optimize_loop_for_speed_p(loop) || int(loop->num_nodes) > most_statements)
        return false;
    basic_block *blocks = get_loop_body(loop);
    int statements = 0;
    bool gains = false, can_be = true;
    for (unsigned i = 0; can_be && i < loop->num_nodes; i++)
        for (gimple_stmt_iterator at = gsi_start_nondebug_bb(blocks[i]); !gsi_end_p(at);
             gsi_next_nondebug(&at)) {
            gimple *statement = gsi_stmt(at);
            if (is_placeholder(statement)) {
                for (const tree *state : states_of(statement))
                    gains |= tells_first_pass(*state, loop);
            } else {
                can_be &= !stands_in_the_way(blocks[i], statement);
                statements++;
            }
        }
    free(blocks);
    return gains && can_be && statements <= most_statements && can_duplicate_loop_p(loop);
}

/* Inner loops come first, so their copies count against the limit of those around them. */
void peel_loops(class loop *outer, int *peeled)
{
    std::vector<class loop *> loops;
    for (class loop *loop = outer->inner; loop; loop = loop->next)
        loops.push_back(loop);
    for (class loop *loop : loops) {
        peel_loops(loop, peeled);
        if (*peeled == most_loops || !is_worth_peeling(loop))
            continue;
        if ((*peeled)++ == 0)
            rewrite_into_loop_closed_ssa(nullptr, TODO_update_ssa);
        auto_sbitmap no_exits(2);
        bitmap_clear(no_exits);
        initialize_original_copy_tables();
        gimple_duplicate_loop_body_to_header_edge(loop, loop_preheader_edge(loop), 1, no_exits,
                                                  nullptr, nullptr, DLTHE_FLAG_UPDATE_FREQ);
        free_original_copy_tables();
        update_ssa(TODO_update_ssa);
    }
}

unsigned peel(function *compiled)
{
    if (number_of_loops(compiled) <= 1)
        return 0;
    int peeled = 0;
    loop_optimizer_init(LOOPS_NORMAL | LOOPS_HAVE_RECORDED_EXITS);
    peel_loops(current_loops->tree_root, &peeled);
    loop_optimizer_finalize();
    return TODO_cleanup_cfg;
}

} // namespace

void register_peeling()
{
    add_function_pass("blkflow_peel", {PASS_POS_INSERT_BEFORE, "slsr"}, merges_late, peel);
}
