#include "plugin/gimple/bases.h"

#include "plugin/gimple/x86.h"

#include <cfghooks.h>
#include <cgraph.h>
#include <varasm.h>

namespace
{

/* Of Linux on x86-64. */
const int arch_prctl_number = 158;
const int arch_set_gs = 0x1001;

/* The program may declare a function of this name too, so ours has another in C. */
tree declare_weakly(const char *name)
{
    std::string alias = std::string("__blkflow_") + name;
    tree function =
        build_fn_decl(alias.c_str(), build_function_type_list(void_type_node, NULL_TREE));
    SET_DECL_ASSEMBLER_NAME(function, get_identifier(name));
    if (const cgraph_node *known = cgraph_node::get_for_asmname(get_identifier(name)))
        return known->decl;
    declare_weak(function);
    DECL_VISIBILITY_SPECIFIED(function) = 1;
    DECL_VISIBILITY(function) = VISIBILITY_DEFAULT;
    return function;
}

bool has_argument(const gimple *call, unsigned position, int value)
{
    return position < gimple_call_num_args(call) &&
           TREE_CODE(gimple_call_arg(call, position)) == INTEGER_CST &&
           compare_tree_int(gimple_call_arg(call, position), value) == 0;
}

[[maybe_unused]] bool sets_segment(const gimple *statement)
{
    if (const auto *code = dyn_cast<const gasm *>(statement))
        return strcasestr(gimple_asm_string(code), "wrgsbase");
    tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
    if (!callee || !DECL_NAME(callee))
        return false;
    tree name = DECL_NAME(callee);
    return id_equal(name, "__builtin_ia32_wrgsbase64") ||
           id_equal(name, "__builtin_ia32_wrgsbase32") ||
           (id_equal(name, "arch_prctl") && has_argument(statement, 0, arch_set_gs)) ||
           (id_equal(name, "syscall") && has_argument(statement, 0, arch_prctl_number) &&
            has_argument(statement, 1, arch_set_gs));
}

/* Those of -O0 and of huge functions are written already. No asm of the user's has its warnings
 * off. */
void rewrite_probes(function *compiled)
{
    basic_block block;
    FOR_EACH_BB_FN(block, compiled)
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
        if (auto *code = dyn_cast<gasm *>(gsi_stmt(at)); code && code->no_warning)
            code->string = ggc_strdup(x86_without_segment(code->string).c_str());
}

[[maybe_unused]] void give_up_segment()
{
    fprintf(stderr,
            "blkflow: %s sets %%gs, so its threads share their counters; compile the program's "
            "other files with -fplugin-arg-blkflow-counters=atomic\n",
            main_input_filename);
    cgraph_node *node;
    FOR_EACH_FUNCTION(node)
    if (function *compiled = DECL_STRUCT_FUNCTION(node->decl); compiled && compiled->cfg)
        rewrite_probes(compiled);
    unit.is_per_thread = false;
    unit.counter_mode = unit.counter_mode == COUNTERS_HIT ? COUNTERS_HIT : COUNTERS_ATOMIC;
}

} // namespace

/* The aliases are gathered once, since GCC has made them all before it lowers a function. */
bool is_resolver(tree function)
{
    static std::set<tree> names = [] {
        std::set<tree> found;
        cgraph_node *node;
        FOR_EACH_FUNCTION(node)
        if (tree ifunc = lookup_attribute("ifunc", DECL_ATTRIBUTES(node->decl)))
            found.insert(get_identifier(TREE_STRING_POINTER(TREE_VALUE(TREE_VALUE(ifunc)))));
        return found;
    }();
    return !names.empty() && names.count(DECL_ASSEMBLER_NAME(function));
}

tree call_if_present(const char *name)
{
    tree function = declare_weakly(name);
    tree address = build_fold_addr_expr(function);
    tree present = build2(NE_EXPR, boolean_type_node, address, build_zero_cst(TREE_TYPE(address)));
    return build3(COND_EXPR, void_type_node, present, build_call_expr(function, 0), NULL_TREE);
}

void respect_segment([[maybe_unused]] function *compiled)
{
#ifdef TARGET_X32
    basic_block block;
    FOR_EACH_BB_FN(block, compiled)
    for (gimple_stmt_iterator at = gsi_start_bb(block); unit.is_per_thread && !gsi_end_p(at);
         gsi_next(&at))
        if (sets_segment(gsi_stmt(at)))
            give_up_segment();
#endif
}

/* The call goes through the address that was tested, since the loader may not have come to the
 * procedure linkage table yet. */
void announce_in_resolver(function *compiled)
{
    if (!unit.is_per_thread || !flag_shlib || !is_resolver(compiled->decl))
        return;
    tree address = build_fold_addr_expr(declare_weakly(BEACON_SYMBOL));
    tree holder = create_tmp_var(TREE_TYPE(address)), callee = create_tmp_reg(TREE_TYPE(address));
    TREE_THIS_VOLATILE(holder) = TREE_SIDE_EFFECTS(holder) = 1;
    basic_block test = split_edge(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(compiled)));
    basic_block call = split_edge(single_succ_edge(test));
    basic_block join = split_edge(single_succ_edge(call));
    gimple_stmt_iterator at = gsi_start_bb(test);
    gsi_insert_after(&at, gimple_build_assign(holder, address), GSI_NEW_STMT);
    gsi_insert_after(&at, gimple_build_assign(callee, holder), GSI_NEW_STMT);
    gsi_insert_after(
        &at,
        gimple_build_cond(NE_EXPR, callee, build_zero_cst(TREE_TYPE(callee)), NULL_TREE, NULL_TREE),
        GSI_NEW_STMT);
    single_succ_edge(test)->flags = EDGE_TRUE_VALUE;
    make_edge(test, join, EDGE_FALSE_VALUE);
    at = gsi_start_bb(call);
    gcall *beacon = gimple_build_call(callee, 0);
    gimple_call_set_nothrow(beacon, true);
    gsi_insert_after(&at, beacon, GSI_NEW_STMT);
    free_dominance_info(CDI_DOMINATORS);
}
