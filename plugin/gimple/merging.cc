/* Hits wait until a statement comes at which the process may stop (faults.h), or a join. All that
 * have gathered by then are made at once (core/shares.h). So a fault or a call finds all that came
 * before it counted, and nothing is counted before it has run.
 *
 *     hit 1; if (a) { hit 2; if (b) { hit 3; f(); } else hit 4; } else hit 5;
 *
 *            if (a) {        if (b) { hit 1+2+3; f(); } else hit 1+2+4; } else hit 1+5;
 *
 * A hit that follows a statement which may fault waits longer, for the next call or the end of its
 * block, and so do all after it. That saves a counter for each access to memory, and GCC may have
 * moved that statement's store down to a later one. After a fault, these hits are lost.
 *
 *     hit 1; p->a = 0; hit 2; p->b = 0; hit 3; f();       hit 1; p->a = p->b = 0; hit 2+3; f();
 *
 * This happens when the function has been optimized. Under -flto that is done without the plugin,
 * so then it happens after the early inlining, as it does before gcov's or a sanitizer's pass.
 */
#include "plugin/gimple/merging.h"

#include "plugin/core/target.h"
#include "plugin/gcc/passes.h"
#include "plugin/gimple/bare.h"
#include "plugin/gimple/faults.h"
#include "plugin/gimple/hooks.h"
#include "plugin/gimple/note.h"
#include "plugin/gimple/peeling.h"
#include "plugin/gimple/placeholders.h"
#include "plugin/gimple/states.h"
#include "plugin/gimple/tail_calls.h"

#include <cfganal.h>
#include <cgraph.h>
#include <tree-cfg.h>
#include <tree-into-ssa.h>

namespace
{

/* Hits that wait across a branch are repeated on each side, in the code and in the table. */
const size_t most_hits_across = 48;
const size_t most_states_across = is_bare_metal ? 0 : 2;

typedef std::vector<CodeHit> Hits;

/* The hits of a block up to a statement that may stop, or with no `end` up to the block's. */
struct Run {
    Hits hits;
    gimple *end = nullptr;
    bool may_fault = false;    /* a statement in it may, though rarely */
    bool is_liftable = true;   /* none of its hits must follow such a statement */
    std::vector<tree> results; /* that must have been computed when its hits are made */
};

/* GCC expands an operation whose result has one use in the same block only at that use. This
 * follows the results that would take a trap with them. */
class LateResults
{
  public:
    void pass(gimple *statement)
    {
        auto *assignment = dyn_cast<gassign *>(statement);
        bool traps = assignment && may_trap(assignment);
        tree operand;
        ssa_op_iter at;
        FOR_EACH_SSA_TREE_OPERAND(operand, statement, at, SSA_OP_USE)
        traps |= versions.erase(SSA_NAME_VERSION(operand)) > 0;
        tree result = traps && assignment ? gimple_assign_lhs(assignment) : NULL_TREE;
        use_operand_p use;
        gimple *user;
        if (result && TREE_CODE(result) == SSA_NAME && single_imm_use(result, &use, &user) &&
            gimple_bb(user) == gimple_bb(statement) && gimple_code(user) != GIMPLE_PHI)
            versions.insert(SSA_NAME_VERSION(result));
    }

    std::vector<tree> all() const
    {
        std::vector<tree> names;
        for (unsigned version : versions)
            names.push_back(ssa_name(version));
        return names;
    }

  private:
    std::set<unsigned> versions;
};

/* Across an abnormal edge a name must not live longer than it did. */
bool is_pinned(const CodeHit &hit)
{
    return hit.state && SSA_NAME_OCCURS_IN_ABNORMAL_PHI(hit.state);
}

/* Whether the join sets the hit's state to a constant for each way there. */
bool is_picked(const CodeHit &hit, basic_block block)
{
    gphi *join = join_of(hit.state);
    bool picks = join && gimple_bb(join) == block && !is_pinned(hit);
    for (unsigned i = 0; picks && i < gimple_phi_num_args(join); i++)
        picks = TREE_CODE(gimple_phi_arg_def(join, i)) == INTEGER_CST;
    return picks;
}

class Merger
{
  public:
    void run();

  private:
    std::vector<basic_block> order;
    std::vector<std::vector<Run>> runs; /* by block */
    std::vector<gimple *> placeholders;
    States states;
    HitBase base;

    std::vector<Run> &runs_of(basic_block block)
    {
        return runs[size_t(block->index)];
    }
    void read_block(basic_block block, FaultFinder *finder);
    bool ends_with_hits(basic_block block);
    bool leads_to_hits(basic_block block);
    void lift_from_join(basic_block block);
    std::vector<tree> sources_of(const Hits &hits);
    bool passes_on(basic_block block, const Hits &hits);
    gimple_seq statements_for(const Run &run);
    void write_block(basic_block block);
};

void Merger::read_block(basic_block block, FaultFinder *finder)
{
    std::vector<Run> &own = runs_of(block);
    own.emplace_back();
    Hits waiting;
    LateResults results;
    auto end_run = [&](gimple *end, bool takes_all) {
        Run &run = own.back();
        if (takes_all && !waiting.empty()) {
            run.hits.insert(run.hits.end(), waiting.begin(), waiting.end());
            run.is_liftable &= !run.may_fault;
            waiting.clear();
        }
        run.end = end;
        run.results = results.all();
        if (end)
            own.emplace_back();
    };
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
        gimple *statement = gsi_stmt(at);
        if (is_placeholder(statement)) {
            bool waits = !waiting.empty() || (traits_of(statement) & SLOT_AFTER_RISK);
            Hits &hits = waits ? waiting : own.back().hits;
            size_t known = hits.size();
            append_hits(statement, &hits);
            placeholders.push_back(statement);
            own.back().is_liftable &= waits || !own.back().may_fault;
            if (std::any_of(hits.begin() + long(known), hits.end(), is_pinned))
                end_run(statement, true);
            continue;
        }
        if (is_deferred_hook(statement))
            continue;
        Stop stop = finder->classify(statement);
        own.back().may_fault |= stop == STOP_RARELY;
        if (stop >= STOP_FAULT)
            end_run(statement, stop == STOP_CALL);
        if (!is_gimple_debug(statement) && !is_ctrl_stmt(statement))
            results.pass(statement);
    }
    end_run(nullptr, true);
}

bool Merger::ends_with_hits(basic_block block)
{
    bool is_bare = runs_of(block).size() == 1 && single_pred_p(block) &&
                   single_pred(block)->index != ENTRY_BLOCK;
    return !runs_of(block).back().hits.empty() ||
           (is_bare && !runs_of(single_pred(block)).back().hits.empty());
}

/* Whether a fair share of what leaves the block comes to hits at once. */
bool Merger::leads_to_hits(basic_block block)
{
    profile_probability share = profile_probability::never();
    bool all = EDGE_COUNT(block->succs) > 0;
    for (edge out : block->succs) {
        if (out->dest->index == EXIT_BLOCK || (out->flags & EDGE_COMPLEX) ||
            !single_pred_p(out->dest))
            return false;
        if (runs_of(out->dest).front().hits.empty())
            all = false;
        else
            share += out->probability;
    }
    return all ||
           (EDGE_COUNT(block->succs) == 2 && share > profile_probability::even().apply_scale(1, 2));
}

/* The first hits after a join are free on each way there that ends with some. One whose state the
 * join picks from constants costs no more there than here, and may leave that state unneeded. */
void Merger::lift_from_join(basic_block block)
{
    Hits &first = runs_of(block).front().hits;
    if (!runs_of(block).front().is_liftable)
        return;
    unsigned busy = 0;
    for (edge in : block->preds) {
        if (in->src->index == ENTRY_BLOCK || in->src == block || !single_succ_p(in->src) ||
            (in->flags & EDGE_COMPLEX) ||
            (!gsi_end_p(gsi_last_bb(in->src)) && stmt_ends_bb_p(gsi_stmt(gsi_last_bb(in->src)))))
            return;
        busy += ends_with_hits(in->src);
    }
    bool stays = runs_of(block).size() == 1 && leads_to_hits(block);
    for (const CodeHit &hit : first)
        stays |= hit.state && !is_picked(hit, block);
    unsigned ways = EDGE_COUNT(block->preds);
    bool is_cheap =
        first.size() <= most_hits_across && (busy == ways || (!stays && 2 * busy >= ways));
    Hits kept;
    for (const CodeHit &hit : first) {
        if (hit.state ? !is_picked(hit, block) : !is_cheap) {
            kept.push_back(hit);
            continue;
        }
        for (edge in : block->preds)
            runs_of(in->src).back().hits.push_back(with_state(
                hit, hit.state ? PHI_ARG_DEF_FROM_EDGE(join_of(hit.state), in) : NULL_TREE));
    }
    first = kept;
}

std::vector<tree> Merger::sources_of(const Hits &hits)
{
    std::vector<tree> sources;
    for (const CodeHit &hit : hits) {
        tree source = hit.state ? states.source_of(hit.state).state : NULL_TREE;
        if (source && std::find(sources.begin(), sources.end(), source) == sources.end())
            sources.push_back(source);
    }
    return sources;
}

bool Merger::passes_on(basic_block block, const Hits &hits)
{
    return hits.size() <= most_hits_across && leads_to_hits(block) &&
           sources_of(hits).size() <= most_states_across;
}

gimple_seq Merger::statements_for(const Run &run)
{
    const Hits &hits = run.hits;
    Arena arena = {};
    std::vector<tree> sources = sources_of(hits);
    std::vector<Bounds> bounds(sources.size());
    HitList numbered = {};
    for (const CodeHit &hit : hits) {
        Hit own = {hit.is_flag, hit.index, ABSENT, nullptr};
        if (hit.state) {
            const States::Source &source = states.source_of(hit.state);
            own.state =
                int(std::find(sources.begin(), sources.end(), source.state) - sources.begin());
            own.values = source.values.empty() ? nullptr : source.values.data();
            bounds[size_t(own.state)] = source.bounds;
        }
        PUSH(&arena, numbered, own);
    }
    Emitter emitter(UNKNOWN_LOCATION);
    for (tree result : run.results)
        emitter.add_barrier(result);
    HitList shared = share_hits(&unit, numbered, bounds.data(), int(bounds.size()), &arena);
    EACH (hit, shared) {
        CodeHit made = {hit->is_flag, hit->index,
                        hit->state == ABSENT ? NULL_TREE : sources[size_t(hit->state)]};
        if (!base.add_hit(&emitter, made))
            emitter.add_hit(made);
    }
    arena_free(&arena);
    return emitter.statements;
}

void Merger::write_block(basic_block block)
{
    for (const Run &run : runs_of(block)) {
        if (run.hits.empty())
            continue;
        if (!run.end && passes_on(block, run.hits)) {
            for (edge out : block->succs) {
                Hits &later = runs_of(out->dest).front().hits;
                later.insert(later.end(), run.hits.begin(), run.hits.end());
            }
            continue;
        }
        gimple_stmt_iterator at = run.end ? gsi_for_stmt(run.end) : gsi_last_bb(block);
        if (run.end || (!gsi_end_p(at) && stmt_ends_bb_p(gsi_stmt(at))))
            gsi_insert_seq_before(&at, statements_for(run), GSI_SAME_STMT);
        else
            gsi_insert_seq_after(&at, statements_for(run), GSI_NEW_STMT);
    }
}

void Merger::run()
{
    free_dominance_info(CDI_DOMINATORS);
    free_dominance_info(CDI_POST_DOMINATORS);
    delete_unreachable_blocks();
    split_critical_edges();
    order = blocks_in_order();
    runs.resize(size_t(last_basic_block_for_fn(cfun)));
    calculate_dominance_info(CDI_DOMINATORS);
    FaultFinder finder(order);
    for (basic_block block : order)
        read_block(block, &finder);
    /* The second time takes up what the heads of loops have handed to their ends. */
    for (int pass = 0; pass < 2; pass++)
        for (auto block = order.rbegin(); block != order.rend(); ++block)
            if (!single_pred_p(*block))
                lift_from_join(*block);
    for (basic_block block : order)
        for (const Run &run : runs_of(block))
            for (const CodeHit &hit : run.hits)
                if (hit.state)
                    states.add(hit.state);
    states.choose_sources();
    for (basic_block block : order)
        write_block(block);
    base.define();
    for (gimple *placeholder : placeholders) {
        gimple_stmt_iterator at = gsi_for_stmt(placeholder);
        gsi_remove(&at, true);
    }
}

/* For a debugger, each hit stays where it is. */
void expand_in_place(gimple_stmt_iterator *at)
{
    Hits hits;
    append_hits(gsi_stmt(*at), &hits);
    Emitter emitter(gimple_location(gsi_stmt(*at)));
    for (const CodeHit &hit : hits)
        emitter.add_hit(hit);
    /* The last of them will get the place of what it replaces, and an asm may need another. */
    if (emitter.statements)
        gimple_set_location(gsi_stmt(*at), gimple_location(gimple_seq_last(emitter.statements)));
    gsi_replace_with_seq(at, emitter.statements, false);
}

void merge_hits()
{
    basic_block block;
    bool has_any = false;
    FOR_EACH_BB_FN(block, cfun)
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
        if (is_placeholder(gsi_stmt(at))) {
            has_any = true;
            if (!is_optimized(cfun))
                expand_in_place(&at);
        }
    if (!has_any)
        return;
    if (is_optimized(cfun))
        Merger().run();
    mark_virtual_operands_for_renaming(cfun);
    update_ssa(TODO_update_ssa_only_virtuals);
}

unsigned merge_late(function *)
{
    merge_hits();
    return 0;
}

/* The link has no twin (twin.h) to tell the warnings that probes provoke from the true ones. */
void silence_link()
{
    basic_block block;
    FOR_EACH_BB_FN(block, cfun)
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
        gimple_set_no_warning(gsi_stmt(at), true);
}

void merge_early()
{
    cgraph_node *node;
    FOR_EACH_FUNCTION_WITH_GIMPLE_BODY(node)
    if (has_placeholders() && !node->inlined_to) {
        push_cfun(DECL_STRUCT_FUNCTION(node->decl));
        keep_tail_calls();
        merge_hits();
        if (flag_generate_lto)
            silence_link();
        free_dominance_info(CDI_DOMINATORS);
        cgraph_edge::rebuild_edges();
        pop_cfun();
    }
    if (flag_generate_lto)
        finish_note();
}

} // namespace

void register_merging()
{
    register_placeholders();
    register_tail_calls();
    register_peeling();
    add_function_pass("blkflow_merge", {PASS_POS_INSERT_BEFORE, "optimized"}, merges_late,
                      merge_late);
    add_unit_pass("blkflow_merge_early", {PASS_POS_INSERT_BEFORE, "targetclone"}, merges_early,
                  merge_early);
}
