/* Of all copies of an inline function F, the linker keeps the first, and the loader binds to the
 * first module's. So each copy with probes gets an alias `F.blkflow`, which no copy without probes
 * has, and a COMDAT group under that name, so that one of them is kept too:
 *
 *     plain.o    group F:          F             <- F: its address, vtables, calls from plain.o
 *     probed.o   group F.blkflow:  F, F.blkflow  <- F.blkflow: calls from probed.o
 *
 * F keeps its one address, and its statics have groups of their own. Only direct calls of a
 * function that is declared inline go to the alias, since GCC is as free to inline those. Any other
 * may be meant for a definition that replaces F. If there can be such calls, the program compares
 * the two addresses and sets a flag, which makes F "not measured".
 *
 * All this is done after the inlining, so that it changes no decision of the optimizer's. With
 * -flto the plugin is gone by then; see `clone_inline_functions`. */
#include "plugin/gcc/copies.h"

#include "plugin/gcc/gimple.h"

#include <cgraph.h>
#include <gimplify-me.h>
#include <output.h>
#include <tree-inline.h>
#include <tree-into-ssa.h>
#include <varasm.h>

#include "plugin/gcc/language.h"
#include "plugin/gcc/note.h"
#include "plugin/gcc/probes.h"

namespace
{

struct Copy {
    tree function, alias;
    int flag = ABSENT;
};

tree kept;                                       /* a list of each copy's two declarations */
std::map<unsigned, Copy> copies;                 /* by DECL_UID */
std::map<unsigned, std::set<unsigned>> to_check; /* at the entry of a function */
std::set<unsigned> to_check_at_start;

const char has_lost[] = "the linker or the loader took a copy of it that has no probes; compile "
                        "all files that use it with the plugin";

/* Just after the constructor that announces the module. */
const int check_priority = 2;

bool is_weak_by_request(tree function)
{
    return !DECL_COMDAT(function) || lookup_attribute("weak", DECL_ATTRIBUTES(function));
}

/* What replaces a weak function of the main file is another function, so that never ran indeed. */
bool may_lose(const cgraph_node *node)
{
    tree function = node->decl;
    if (!node->definition || node->inlined_to || node->ifunc_resolver || node->transparent_alias ||
        !TREE_PUBLIC(function) || DECL_EXTERNAL(function) || DECL_FUNCTION_VERSIONED(function) ||
        index_of_function(function) == ABSENT)
        return false;
    const char *file = DECL_SOURCE_FILE(function);
    return DECL_COMDAT(function) ||
           (DECL_WEAK(function) && file && strcmp(file, main_input_filename) != 0);
}

bool takes_calls_at_alias(tree function)
{
    return DECL_DECLARED_INLINE_P(function) && !is_weak_by_request(function);
}

tree alias_name(tree name)
{
    return get_identifier((std::string(IDENTIFIER_POINTER(name)) + ".blkflow").c_str());
}

/* To GCC it is another unit's. The assembler is told better at the end. */
tree declare_alias(tree function)
{
    tree name = alias_name(DECL_ASSEMBLER_NAME(function));
    tree alias = build_decl(BUILTINS_LOCATION, FUNCTION_DECL, name, TREE_TYPE(function));
    adopt_function(alias);
    SET_DECL_ASSEMBLER_NAME(alias, name);
    DECL_EXTERNAL(alias) = TREE_PUBLIC(alias) = DECL_WEAK(alias) = TREE_ADDRESSABLE(alias) = 1;
    DECL_ARTIFICIAL(alias) = DECL_IGNORED_P(alias) = DECL_VISIBILITY_SPECIFIED(alias) = 1;
    DECL_VISIBILITY(alias) = DECL_VISIBILITY(function);
    DECL_ATTRIBUTES(alias) = DECL_ATTRIBUTES(function);
    DECL_ABSTRACT_ORIGIN(alias) = DECL_ORIGIN(function);
    TREE_NOTHROW(alias) = TREE_NOTHROW(function);
    TREE_THIS_VOLATILE(alias) = TREE_THIS_VOLATILE(function);
    kept = tree_cons(function, alias, kept);
    return alias;
}

void check_in(cgraph_node *user, unsigned copy)
{
    to_check[DECL_UID((user->inlined_to ? user->inlined_to : user)->decl)].insert(copy);
}

/* Also in the users of the tables and vtables that hold it. */
void check_in_referrers(symtab_node *node, unsigned copy, std::set<symtab_node *> *seen)
{
    ipa_ref *reference;
    for (unsigned i = 0; node->iterate_referring(i, reference); i++) {
        auto *user = dyn_cast<cgraph_node *>(reference->referring);
        if (user && !user->alias)
            check_in(user, copy);
        else if (!user && seen->insert(reference->referring).second)
            check_in_referrers(reference->referring, copy, seen);
    }
}

/* A check at the start keeps the function from --gc-sections, and with it calls that may be meant
 * to stay undefined. Builds that rely on that have -ffunction-sections, so there the check is left
 * to the functions that name it. */
void plan_checks(cgraph_node *node)
{
    unsigned copy = DECL_UID(node->decl);
    bool is_direct = takes_calls_at_alias(node->decl);
    if (flag_function_sections) {
        std::set<symtab_node *> seen;
        check_in_referrers(node, copy, &seen);
        for (cgraph_edge *call = node->callers; call && !is_direct; call = call->next_caller)
            check_in(call->caller, copy);
    } else if (!is_direct || node->address_taken || node->forced_by_abi || node->force_output ||
               DECL_VIRTUAL_P(node->decl)) {
        to_check_at_start.insert(copy);
    }
}

/* What is inlined of C's `inline` or of an `extern template` is counted here, and the rest by the
 * unit that defines the function, if that has probes. */
void mark_if_external(const cgraph_node *node, FunctionTrait trait)
{
    int index = index_of_function(node->decl);
    if (index != ABSENT && DECL_EXTERNAL(node->decl) && !node->inlined_to &&
        (node->callers || node->address_taken))
        unit.functions.at[index].late_traits |= trait;
}

void on_inlining_done(void *, void *)
{
    if (flag_generate_lto || !is_active() || seen_error())
        return;
    keep_tree(&kept);
    std::set<tree> groups;
    cgraph_node *node;
    FOR_EACH_FUNCTION(node)
    {
        mark_if_external(node, FUNCTION_CALLED_ELSEWHERE);
        if (!may_lose(node))
            continue;
        copies[DECL_UID(node->decl)] = {node->decl, declare_alias(node->decl)};
        groups.insert(node->get_comdat_group());
        plan_checks(node);
    }
    symtab_node *member;
    FOR_EACH_SYMBOL(member)
    if (member->get_comdat_group() && groups.count(member->get_comdat_group()))
        member->set_comdat_group(alias_name(member->get_comdat_group()));
}

/* Null if GCC has dropped it since. */
Copy *emitted_copy(unsigned uid)
{
    auto found = copies.find(uid);
    const cgraph_node *node =
        found == copies.end() ? nullptr : cgraph_node::get(found->second.function);
    return node && node->definition && !node->inlined_to ? &found->second : nullptr;
}

/* flags[n] = &function != &alias */
tree build_check(Copy *copy)
{
    if (copy->flag == ABSENT) {
        copy->flag = unit.flag_count++;
        PUSH(&unit.arena, unit.doubts,
             Doubt{index_of_function(copy->function), copy->flag, has_lost});
    }
    tree type = TREE_TYPE(TREE_TYPE(flag_array()));
    tree flag = build4(ARRAY_REF, type, flag_array(), size_int(copy->flag), NULL_TREE, NULL_TREE);
    tree differ = build2(NE_EXPR, boolean_type_node, build_fold_addr_expr(copy->function),
                         build_fold_addr_expr(copy->alias));
    return build2(MODIFY_EXPR, type, flag, build1(NOP_EXPR, type, differ));
}

void add_checks(function *compiled, const std::set<unsigned> &uids)
{
    gimple_seq checks = nullptr;
    for (unsigned uid : uids)
        if (Copy *copy = emitted_copy(uid)) {
            tree check = build_check(copy);
            gimple_seq steps = nullptr;
            tree value = force_gimple_operand(TREE_OPERAND(check, 1), &steps, true, NULL_TREE);
            gimple_seq_add_seq(&checks, steps);
            gimple_seq_add_stmt(&checks, gimple_build_assign(TREE_OPERAND(check, 0), value));
        }
    if (checks)
        gsi_insert_seq_on_edge_immediate(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(compiled)),
                                         checks);
    mark_virtual_operands_for_renaming(compiled);
}

void call_alias(gimple *statement)
{
    tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
    const Copy *copy = callee ? emitted_copy(DECL_UID(callee)) : nullptr;
    if (!copy || !takes_calls_at_alias(callee))
        return;
    /* GCC takes a function that cannot return for pure, and the call's operands must fit. */
    TREE_READONLY(copy->alias) = TREE_READONLY(callee);
    DECL_PURE_P(copy->alias) = DECL_PURE_P(callee);
    DECL_LOOPING_CONST_OR_PURE_P(copy->alias) = DECL_LOOPING_CONST_OR_PURE_P(callee);
    TREE_THIS_VOLATILE(copy->alias) = TREE_THIS_VOLATILE(callee);
    TREE_NOTHROW(copy->alias) = TREE_NOTHROW(callee);
    gimple_call_set_fndecl(statement, copy->alias);
}

const pass_data alias_data = {
    GIMPLE_PASS, "blkflow_aliases", OPTGROUP_NONE, TV_NONE, PROP_cfg, 0, 0, 0, 0,
};

struct AliasPass : gimple_opt_pass {
    AliasPass() : gimple_opt_pass(alias_data, g)
    {
    }

    bool gate(function *) override
    {
        return !copies.empty();
    }

    unsigned execute(function *compiled) override
    {
        basic_block block;
        FOR_EACH_BB_FN(block, compiled)
        for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
            call_alias(gsi_stmt(at));
        auto checks = to_check.find(DECL_UID(compiled->decl));
        if (checks == to_check.end() || lookup_attribute("naked", DECL_ATTRIBUTES(compiled->decl)))
            return 0;
        add_checks(compiled, checks->second);
        return TODO_update_ssa_only_virtuals;
    }
};

/* The link-time optimizer would let an alias follow F to the copy that wins. So the calls go to a
 * clone, which is the unit's own. F is still there for units that have only its declaration. */
void clone_inline_functions()
{
    std::vector<cgraph_node *> chosen;
    cgraph_node *node;
    FOR_EACH_FUNCTION(node)
    {
        mark_if_external(node, FUNCTION_CALLED_ELSEWHERE);
        if (may_lose(node) && takes_calls_at_alias(node->decl) && node->has_gimple_body_p() &&
            tree_versionable_function_p(node->decl))
            chosen.push_back(node);
    }
    for (cgraph_node *original : chosen) {
        auto owned = original->collect_callers();
        const vec<cgraph_edge *> &calls = owned;
        if (calls.is_empty())
            continue;
        original->create_version_clone_with_body(calls, nullptr, nullptr, nullptr, nullptr,
                                                 "blkflow");
        original->forced_by_abi = true;
    }
}

const pass_data clone_data = {
    SIMPLE_IPA_PASS, "blkflow_clones", OPTGROUP_NONE, TV_NONE, 0, 0, 0, 0, 0,
};

struct ClonePass : simple_ipa_opt_pass {
    ClonePass() : simple_ipa_opt_pass(clone_data, g)
    {
    }

    bool gate(function *) override
    {
        return flag_generate_lto && is_active();
    }

    unsigned execute(function *) override
    {
        clone_inline_functions();
        return 0;
    }
};

void put_directive(const char *directive, tree symbol, tree value = NULL_TREE)
{
    fprintf(asm_out_file, "\t%s\t", directive);
    assemble_name(asm_out_file, IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(symbol)));
    if (value) {
        fputc(',', asm_out_file);
        assemble_name(asm_out_file, IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(value)));
    }
    fputc('\n', asm_out_file);
}

void define_alias(const Copy &copy)
{
    put_directive(".weak", copy.alias);
    put_directive(".set", copy.alias, copy.function);
    if (DECL_VISIBILITY(copy.alias) != VISIBILITY_DEFAULT)
        targetm.asm_out.assemble_visibility(copy.alias, DECL_VISIBILITY(copy.alias));
    /* This late, GCC would write the directive again in the middle of an instruction. */
    DECL_VISIBILITY(copy.alias) = VISIBILITY_DEFAULT;
}

} // namespace

void register_copies(const char *plugin_name)
{
    register_callback(plugin_name, PLUGIN_ALL_IPA_PASSES_END, on_inlining_done, nullptr);
    register_pass_info aliases = {new AliasPass, "optimized", 1, PASS_POS_INSERT_AFTER};
    register_callback(plugin_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &aliases);
    register_pass_info clones = {new ClonePass, "targetclone", 1, PASS_POS_INSERT_BEFORE};
    register_callback(plugin_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &clones);
}

void mark_external_functions()
{
    cgraph_node *node;
    FOR_EACH_FUNCTION(node)
    mark_if_external(node, FUNCTION_EXTERNAL);
}

void finish_copies()
{
    if (seen_error())
        return;
    tree checks = NULL_TREE;
    for (auto &[uid, copy] : copies) {
        if (!TREE_ASM_WRITTEN(copy.function))
            continue;
        define_alias(copy);
        if (to_check_at_start.count(uid))
            append_to_statement_list(build_check(&copy), &checks);
    }
    if (checks) {
        input_location = BUILTINS_LOCATION;
        cgraph_build_static_cdtor('I', checks, check_priority);
    }
}
