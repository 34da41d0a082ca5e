/* A check names its function, and so keeps it from --gc-sections and from the link-time optimizer,
 * and with it calls that may be meant to stay undefined. So where the build asks for dead code to
 * be removed, the check lies in the functions that name it anyway. Only what other units may use
 * unseen, and the linker or the loader may still replace, is checked at the start there too. */
#include "plugin/gimple/copy_checks.h"

#include <gimplify-me.h>
#include <tree-into-ssa.h>

#include "plugin/core/target.h"
#include "plugin/gimple/note.h"
#include "plugin/slots/slots.h"

namespace
{

struct Check {
    tree function, aliases[2];
    int flag;
};

std::vector<Check> checks;
std::map<unsigned, std::set<size_t>> at_entry; /* by the DECL_UID of the function that has them */
std::set<size_t> at_start;

const char has_lost[] = "the linker or the loader took a copy of it that has no probes; compile "
                        "all files that use it with the plugin";

/* Just after the constructor that announces the module. */
const int check_priority = 2;

/* The functions that name a function: themselves, or through aliases, tables, vtables, and such
 * functions as an implicit constructor, which could lose at the link with their checks. */
struct Users {
    std::set<cgraph_node *> functions;
    bool are_unseen = false;

    Users(cgraph_node *node, bool with_callers)
    {
        add_users_of(node, with_callers);
    }

  private:
    std::set<symtab_node *> seen;

    void add(cgraph_node *user)
    {
        user = user->inlined_to ? user->inlined_to : user;
        if (DECL_COMDAT(user->decl) && TREE_PUBLIC(user->decl) &&
            index_of_function(user->decl) == ABSENT)
            add_users_of(user, true);
        else
            functions.insert(user);
    }

    void add_users_of(symtab_node *named, bool with_callers)
    {
        if (!seen.insert(named).second)
            return;
        tree declared = named->decl;
        are_unseen |= DECL_PRESERVE_P(declared) || named->forced_by_abi ||
                      (TREE_PUBLIC(declared) && !DECL_COMDAT(declared) && !DECL_EXTERNAL(declared));
        auto *function = dyn_cast<cgraph_node *>(named);
        if (function && with_callers)
            for (cgraph_edge *call = function->callers; call; call = call->next_caller)
                add(call->caller);
        ipa_ref *reference;
        for (unsigned i = 0; named->iterate_referring(i, reference); i++) {
            auto *user = dyn_cast<cgraph_node *>(reference->referring);
            if (user && !user->alias)
                add(user);
            else
                add_users_of(reference->referring, with_callers);
        }
    }
};

/* The optimizers take two symbols for two addresses, unless one has been through memory. */
tree hidden_address(tree function)
{
    tree type = build_qualified_type(ptr_type_node, TYPE_QUAL_VOLATILE);
    tree holder = create_tmp_var_raw(type);
    TREE_THIS_VOLATILE(holder) = TREE_SIDE_EFFECTS(holder) = 1;
    tree address = fold_convert(ptr_type_node, build_fold_addr_expr(function));
    return build1(NOP_EXPR, ptr_type_node,
                  build4(TARGET_EXPR, type, holder, address, NULL_TREE, NULL_TREE));
}

/* flags[n] |= (&function != &aliases[0]) & (&function != &aliases[1]) */
tree build_check(Check *check)
{
    if (check->flag == ABSENT) {
        /* On bare metal a flag is a bit, and this takes a whole byte of them. */
        check->flag = is_bare_metal ? ROUND_UP(unit.flag_count, 8) : unit.flag_count;
        unit.flag_count = check->flag + (is_bare_metal ? 8 : 1);
        PUSH(&unit.arena, unit.doubts,
             Doubt{index_of_function(check->function), check->flag, has_lost});
    }
    tree type = TREE_TYPE(TREE_TYPE(flag_array()));
    int byte = is_bare_metal ? (check->flag / 8) ^ (BYTES_BIG_ENDIAN ? 3 : 0) : check->flag;
    auto flag = [&] {
        return build4(ARRAY_REF, type, flag_array(), size_int(byte), NULL_TREE, NULL_TREE);
    };
    auto differs = [&](tree alias) {
        tree address = fold_convert(ptr_type_node, build_fold_addr_expr(alias));
        return build1(NOP_EXPR, type,
                      build2(NE_EXPR, boolean_type_node, hidden_address(check->function), address));
    };
    tree is_lost =
        build2(BIT_AND_EXPR, type, differs(check->aliases[0]), differs(check->aliases[1]));
    return build2(MODIFY_EXPR, type, flag(), build2(BIT_IOR_EXPR, type, flag(), is_lost));
}

/* False if GCC has dropped it since the check was planned. */
bool is_emitted(tree function)
{
    if (symtab->state == FINISHED)
        return TREE_ASM_WRITTEN(function);
    const cgraph_node *node = cgraph_node::get(function);
    return node && node->definition && !node->inlined_to;
}

} // namespace

bool has_unseen_users(cgraph_node *node, bool calls_are_safe)
{
    return Users(node, !calls_are_safe).are_unseen;
}

void plan_checks(cgraph_node *node, const tree aliases[2], bool calls_are_safe, bool wins_link)
{
    Users users(node, !calls_are_safe);
    size_t check = checks.size();
    checks.push_back({node->decl, {aliases[0], aliases[1]}, ABSENT});
    bool is_preemptible = flag_shlib && DECL_VISIBILITY(node->decl) == VISIBILITY_DEFAULT;
    if (wins_link && !is_preemptible)
        return;
    bool is_needed_anyway = users.are_unseen || wins_link;
    if (!is_needed_anyway && (flag_function_sections || flag_generate_lto)) {
        for (cgraph_node *user : users.functions)
            at_entry[DECL_UID(user->decl)].insert(check);
    } else if (is_needed_anyway || !users.functions.empty() || DECL_VIRTUAL_P(node->decl)) {
        at_start.insert(check);
    }
}

bool add_entry_checks()
{
    auto planned = at_entry.find(DECL_UID(cfun->decl));
    if (planned == at_entry.end() || lookup_attribute("naked", DECL_ATTRIBUTES(cfun->decl)))
        return false;
    gimple_seq all = nullptr;
    for (size_t index : planned->second)
        if (is_emitted(checks[index].function)) {
            tree check = build_check(&checks[index]);
            gimple_seq steps = nullptr;
            tree value = force_gimple_operand(TREE_OPERAND(check, 1), &steps, true, NULL_TREE);
            gimple_seq_add_seq(&all, steps);
            gimple_seq_add_stmt(&all, gimple_build_assign(TREE_OPERAND(check, 0), value));
        }
    at_entry.erase(planned);
    if (!all)
        return false;
    gsi_insert_seq_on_edge_immediate(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun)), all);
    mark_virtual_operands_for_renaming(cfun);
    return true;
}

void add_start_checks()
{
    tree all = NULL_TREE;
    for (size_t index : at_start)
        if (is_emitted(checks[index].function))
            append_to_statement_list(build_check(&checks[index]), &all);
    at_start.clear();
    if (all) {
        input_location = BUILTINS_LOCATION;
        cgraph_build_static_cdtor('I', all, check_priority);
    }
}
