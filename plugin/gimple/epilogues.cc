/* Without its probes an epilogue would be optimized to a return. With them it keeps its branches:
 *
 *     return a && f();      r = f(); if (r) { hit; v = 1; } else { hit; v = 0; } hit; return v;
 *
 * So each way through it is evaluated symbolically, to see whether all return the same. */
#include "plugin/gimple/tail_calls.h"

#include "plugin/gimple/hooks.h"
#include "plugin/gimple/placeholders.h"
#include "plugin/gimple/trace.h"

#include <cfghooks.h>
#include <cfgloop.h>
#include <tree-cfg.h>

namespace
{

/* Over all ways; it also ends the search in a loop. */
const int most_steps = 300;
const int deepest_expression = 8;

bool is_step(const gimple *statement)
{
    return unit.traces && is_gimple_call(statement) &&
           gimple_call_fndecl(statement) == step_function();
}

/* Those of level=program that follow any call, or end a function. */
bool is_closing_hook(gimple *statement)
{
    Hook hook = HookCall(statement).hook;
    return hook == HOOK_LINK || hook == HOOK_LEAVE || hook == HOOK_LENT || hook == HOOK_ALLOCATED;
}

bool does_nothing(const gimple *statement)
{
    enum gimple_code code = gimple_code(statement);
    return code == GIMPLE_LABEL || code == GIMPLE_DEBUG || code == GIMPLE_PREDICT ||
           code == GIMPLE_NOP || gimple_clobber_p(statement);
}

bool copies_local(const gimple *statement)
{
    return gimple_assign_single_p(statement) &&
           auto_var_in_fn_p(gimple_assign_lhs(statement), cfun->decl) &&
           auto_var_in_fn_p(gimple_assign_rhs1(statement), cfun->decl);
}

typedef std::set<unsigned> Versions; /* of SSA names */

/* One way through an epilogue, as far as it has been followed. */
class Passage
{
  public:
    tree returned = NULL_TREE;
    std::vector<std::pair<gimple *, std::vector<tree>>> placeholders; /* each with its operands */
    bool has_steps = false, has_hooks = false;
    Versions inputs; /* what its probes and branches depend on */

    /* error_mark_node if it is not known. */
    tree value_of(tree operand) const
    {
        auto found = values.find(operand);
        return found == values.end() ? operand : found->second.expression;
    }

    bool take(gimple *statement);
    void take(edge onward);
    bool implies(tree expression, tree constant) const;

  private:
    struct Value {
        tree expression;
        int depth;
    };
    std::map<tree, Value> values;
    std::map<tree, Versions> sources; /* of those, among the names that it does not define */
    std::vector<std::pair<tree, tree>> facts; /* an expression, and the constant that it equals */

    Value look_up(tree operand) const
    {
        auto found = values.find(operand);
        return found == values.end() ? Value{operand, 0} : found->second;
    }
    Value evaluate(gimple *assignment) const;
    void add_sources(tree operand, Versions *into) const;
};

void Passage::add_sources(tree operand, Versions *into) const
{
    if (auto found = sources.find(operand); found != sources.end())
        into->insert(found->second.begin(), found->second.end());
    else if (TREE_CODE(operand) == SSA_NAME)
        into->insert(SSA_NAME_VERSION(operand));
}

Passage::Value Passage::evaluate(gimple *assignment) const
{
    const Value unknown = {error_mark_node, deepest_expression};
    Value first = look_up(gimple_assign_rhs1(assignment));
    if (gimple_assign_single_p(assignment))
        return is_gimple_val(gimple_assign_rhs1(assignment)) || copies_local(assignment) ? first
                                                                                         : unknown;
    tree other = gimple_assign_rhs2(assignment);
    Value second = other ? look_up(other) : first;
    int depth = std::max(first.depth, second.depth) + 1;
    if (depth > deepest_expression || gimple_assign_rhs3(assignment))
        return unknown;
    tree_code code = gimple_assign_rhs_code(assignment);
    tree type = TREE_TYPE(gimple_assign_lhs(assignment));
    return {other ? fold_build2(code, type, first.expression, second.expression)
                  : fold_build1(code, type, first.expression),
            depth};
}

/* False if it has an effect. */
bool Passage::take(gimple *statement)
{
    Versions read;
    tree operand;
    ssa_op_iter at;
    FOR_EACH_SSA_TREE_OPERAND(operand, statement, at, SSA_OP_USE)
    add_sources(operand, &read);
    if (is_gimple_assign(statement))
        sources[gimple_assign_lhs(statement)] = read;
    else if (gimple_code(statement) != GIMPLE_RETURN)
        inputs.insert(read.begin(), read.end());

    if (is_placeholder(statement)) {
        placeholders.push_back({statement, {}});
        for (tree *state : states_of(statement))
            placeholders.back().second.push_back(value_of(*state));
    } else if (is_step(statement)) {
        has_steps = true;
    } else if (is_closing_hook(statement)) {
        has_hooks = true;
    } else if (auto *end = dyn_cast<greturn *>(statement)) {
        returned = gimple_return_retval(end);
    } else if (is_gimple_assign(statement) && !gimple_has_volatile_ops(statement) &&
               (!gimple_vdef(statement) || copies_local(statement))) {
        values[gimple_assign_lhs(statement)] = evaluate(statement);
    } else {
        return gimple_code(statement) == GIMPLE_COND;
    }
    return true;
}

void Passage::take(edge onward)
{
    if (auto *test = safe_dyn_cast<gcond *>(gsi_stmt(gsi_last_bb(onward->src)))) {
        tree tested = value_of(gimple_cond_lhs(test)), constant = gimple_cond_rhs(test);
        tree_code code = gimple_cond_code(test);
        bool is_equal = (code == EQ_EXPR) == bool(onward->flags & EDGE_TRUE_VALUE);
        bool tells = (code == EQ_EXPR || code == NE_EXPR) && TREE_CODE(constant) == INTEGER_CST &&
                     tested != error_mark_node;
        tree type = TREE_TYPE(constant);
        if (tells && is_equal)
            facts.emplace_back(tested, constant);
        else if (tells && TREE_CODE(type) == BOOLEAN_TYPE)
            facts.emplace_back(tested, constant_boolean_node(integer_zerop(constant), type));
    }
    for (gphi_iterator at = gsi_start_phis(onward->dest); !gsi_end_p(at); gsi_next(&at)) {
        tree result = gimple_phi_result(at.phi()),
             operand = PHI_ARG_DEF_FROM_EDGE(at.phi(), onward);
        Versions read;
        add_sources(operand, &read);
        sources[result] = read;
        values[result] = look_up(operand);
    }
}

bool Passage::implies(tree expression, tree constant) const
{
    return TREE_CODE(constant) == INTEGER_CST &&
           std::any_of(facts.begin(), facts.end(), [&](const std::pair<tree, tree> &fact) {
               return operand_equal_p(fact.first, expression, 0) &&
                      tree_int_cst_equal(fact.second, constant);
           });
}

/* Adds each way from `at` to a return. False if one has an effect, or there is too much. */
bool follow(gimple_stmt_iterator at, Passage way, int *steps, std::vector<Passage> *ways)
{
    basic_block block = gsi_bb(at);
    for (; !gsi_end_p(at); gsi_next(&at))
        if (!does_nothing(gsi_stmt(at)) && (++*steps > most_steps || !way.take(gsi_stmt(at))))
            return false;
    if (++*steps > most_steps || EDGE_COUNT(block->succs) == 0)
        return false;
    for (edge out : block->succs) {
        if (out->flags & EDGE_COMPLEX)
            return false;
        if (out->dest->index == EXIT_BLOCK) {
            ways->push_back(way);
            continue;
        }
        Passage next = way;
        next.take(out);
        if (!follow(gsi_start_bb(out->dest), next, steps, ways))
            return false;
    }
    return true;
}

/* What all the ways return, or error_mark_node. A constant may be the call's result in disguise. */
tree common_value(const std::vector<Passage> &ways, tree result)
{
    tree common = ways[0].value_of(ways[0].returned);
    for (const Passage &way : ways) {
        tree own = way.value_of(way.returned);
        if (own == error_mark_node)
            return own;
        if (CONSTANT_CLASS_P(common) && !operand_equal_p(own, common, 0))
            common = CONSTANT_CLASS_P(own) && result ? result : own;
    }
    for (const Passage &way : ways) {
        tree own = way.value_of(way.returned);
        if (!operand_equal_p(own, common, 0) && !way.implies(common, own))
            return error_mark_node;
    }
    return common;
}

/* Empty unless all of them can be made before the call. */
std::vector<gimple *> early_placeholders(const Passage &way, tree result)
{
    std::vector<gimple *> copies;
    for (const auto &[placeholder, values] : way.placeholders) {
        if (!(traits_of(placeholder) & SLOT_WAY_OUT))
            return {};
        copies.push_back(copy_of(placeholder));
        std::vector<tree *> states = states_of(copies.back());
        for (size_t i = 0; i < states.size(); i++) {
            if (TREE_CODE(values[i]) != INTEGER_CST &&
                (TREE_CODE(values[i]) != SSA_NAME || values[i] == result))
                return {};
            *states[i] = values[i];
        }
    }
    return copies;
}

typedef std::map<tree, tree> Names; /* of the original, and of the copy */

tree name_in_copy(tree operand, const Names &names)
{
    auto found = names.find(operand);
    return found == names.end() ? operand : found->second;
}

void copy_statement(gimple *statement, basic_block into, Names *names)
{
    gimple *copy = copy_of(statement);
    tree result = gimple_get_lhs(statement);
    if (result && TREE_CODE(result) == SSA_NAME)
        gimple_set_lhs(copy, (*names)[result] = make_ssa_name(TREE_TYPE(result)));
    append(into, gimple_seq_alloc_with_stmt(copy));
    use_operand_p use;
    ssa_op_iter at;
    FOR_EACH_SSA_USE_OPERAND(use, copy, at, SSA_OP_USE)
    SET_USE(use, name_in_copy(USE_FROM_PTR(use), *names));
}

void copy_joins(edge onward, basic_block into, Names *names)
{
    for (gphi_iterator at = gsi_start_phis(onward->dest); !gsi_end_p(at); gsi_next(&at)) {
        tree result = gimple_phi_result(at.phi());
        if (virtual_operand_p(result))
            continue;
        tree value = name_in_copy(PHI_ARG_DEF_FROM_EDGE(at.phi(), onward), *names);
        tree name = (*names)[result] = make_ssa_name(TREE_TYPE(result));
        append(into, gimple_seq_alloc_with_stmt(gimple_build_assign(name, value)));
    }
}

/* The copy is a tree, so it needs no joins. */
void copy_from(basic_block from, basic_block into, basic_block end, Names names)
{
    for (gimple_stmt_iterator at = gsi_start_bb(from); !gsi_end_p(at); gsi_next(&at))
        if (!does_nothing(gsi_stmt(at)) && gimple_code(gsi_stmt(at)) != GIMPLE_RETURN)
            copy_statement(gsi_stmt(at), into, &names);
    for (edge out : from->succs) {
        if (out->dest->index == EXIT_BLOCK) {
            make_single_succ_edge(into, end, EDGE_FALLTHRU);
            continue;
        }
        basic_block next = add_block_after(into, into->count.apply_probability(out->probability));
        make_edge(into, next, out->flags & (EDGE_TRUE_VALUE | EDGE_FALSE_VALUE | EDGE_FALLTHRU))
            ->probability = out->probability;
        Names own = names;
        copy_joins(out, next, &own);
        copy_from(out->dest, next, end, own);
    }
}

} // namespace

bool find_epilogue(gcall *call, Epilogue *epilogue)
{
    gimple_stmt_iterator after = gsi_for_stmt(call);
    gsi_next(&after);
    int steps = 0;
    std::vector<Passage> ways;
    if (!follow(after, Passage(), &steps, &ways))
        return false;
    epilogue->ends_function = true;
    bool has_probes = false;
    Versions inputs;
    std::vector<CodeHit> hits;
    for (const Passage &way : ways) {
        for (const auto &placeholder : way.placeholders)
            append_hits(placeholder.first, &hits);
        inputs.insert(way.inputs.begin(), way.inputs.end());
        epilogue->has_hooks |= way.has_hooks;
        has_probes |= way.has_steps || way.has_hooks || !way.placeholders.empty();
        if (!way.returned != !ways[0].returned)
            return false;
    }
    for (const CodeHit &hit : hits)
        epilogue->functions.insert(unit_owner(&unit, hit.is_flag, hit.index));
    tree result = gimple_call_lhs(call);
    for (unsigned version : inputs)
        if (tree name = ssa_name(version);
            name != result && (INTEGRAL_TYPE_P(TREE_TYPE(name)) || POINTER_TYPE_P(TREE_TYPE(name))))
            epilogue->inputs.push_back(name);
    epilogue->returned = ways[0].returned;
    epilogue->value = epilogue->returned ? common_value(ways, result) : NULL_TREE;
    if (ways.size() == 1 && !ways[0].has_steps && !ways[0].has_hooks)
        epilogue->early_placeholders = early_placeholders(ways[0], result);
    return has_probes && epilogue->value != error_mark_node;
}

void copy_epilogue(basic_block from, basic_block into, basic_block end)
{
    copy_from(from, into, end, {});
}

gimple *copy_of(gimple *statement)
{
    gimple *copy = gimple_copy(statement);
    if (gimple_has_mem_ops(copy)) {
        gimple_set_vdef(copy, NULL_TREE);
        gimple_set_vuse(copy, NULL_TREE);
    }
    return copy;
}

basic_block add_block_after(basic_block before, profile_count count)
{
    basic_block block = create_empty_bb(before);
    block->count = count;
    if (current_loops)
        add_bb_to_loop(block, current_loops->tree_root);
    return block;
}

void append(basic_block block, gimple_seq statements)
{
    gimple_stmt_iterator at = gsi_last_bb(block);
    gsi_insert_seq_after(&at, statements, GSI_NEW_STMT);
}
