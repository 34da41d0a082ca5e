/* Once the methods of a small object are inlined, often nothing but hooks has its address. No code
 * without probes can write to it then, so its shadow needs no memory and no check of values: each
 * part of it gets a local with the id of its latest store.
 *
 *     store_8(&v.x, 1.0, 7); ... load_8(&v.x, x, 9);      becomes      id = 7; ... link(id, 9);
 *
 * GCC can then take the object itself apart too.
 */
#include "plugin/gimple/hook_folding.h"

#include "plugin/gimple/hooks.h"

#include <gimple-walk.h>
#include <tree-dfa.h>

namespace
{

const size_t most_parts = 64;

enum Action {
    LOADS,
    STORES,
    FORGETS
};

struct Probe {
    gimple *statement;
    Action action;
    int64_t first, end; /* bits of the variable */
    uint32_t id;
};

struct Local {
    bool escapes = false;
    std::vector<Probe> probes;
};

typedef std::map<unsigned, Local> Locals; /* by DECL_UID */

/* False if the statement is no probe of a fixed part of a local. */
bool read_probe(gimple *statement, Locals *locals)
{
    HookCall call(statement);
    const std::vector<tree> &given = call.arguments;
    if (call.hook < HOOK_LOAD_4 || call.hook > HOOK_FORGET_BITS || TREE_CODE(given[0]) != ADDR_EXPR)
        return false;
    poly_int64 offset;
    tree variable = get_addr_base_and_unit_offset(TREE_OPERAND(given[0], 0), &offset);
    bool has_size =
        call.hook == HOOK_LOAD_BYTES || call.hook == HOOK_STORE_BYTES || call.hook == HOOK_FORGET;
    if (!variable || !auto_var_in_fn_p(variable, cfun->decl) ||
        TREE_CODE(variable) == RESULT_DECL || !offset.is_constant() ||
        (has_size && !(tree_fits_uhwi_p(given[1]) && tree_to_uhwi(given[1]) < INT32_MAX)) ||
        (given.size() > 2 && !tree_fits_uhwi_p(given[2])) ||
        (given.size() > 3 && !tree_fits_uhwi_p(given[3])))
        return false;
    uint64_t range = given.size() > 3 ? tree_to_uhwi(given[3])
                     : has_size       ? 8 * tree_to_uhwi(given[1]) % UINT32_MAX
                     : call.hook == HOOK_LOAD_4 || call.hook == HOOK_STORE_4 ? 32
                                                                             : 64;
    bool stores = call.hook == HOOK_STORE_4 || call.hook == HOOK_STORE_8 ||
                  call.hook == HOOK_STORE_BITS || call.hook == HOOK_STORE_LONE ||
                  call.hook == HOOK_STORE_BYTES;
    int64_t first = 8 * offset.to_constant() + int64_t(range >> 32);
    (*locals)[DECL_UID(variable)].probes.push_back(
        {statement,
         call.hook >= HOOK_FORGET ? FORGETS
         : stores                 ? STORES
                                  : LOADS,
         first, first + uint32_t(range), given.size() > 2 ? uint32_t(tree_to_uhwi(given[2])) : 0});
    return true;
}

bool note_escape(gimple *, tree object, tree, void *locals)
{
    tree variable = get_base_address(object);
    if (variable && DECL_P(variable))
        (*static_cast<Locals *>(locals))[DECL_UID(variable)].escapes = true;
    return false;
}

/* A callee builds a result of a class type in its place, with probes of its own. */
void read_statement(gimple *statement, Locals *locals)
{
    if (is_gimple_debug(statement) || read_probe(statement, locals))
        return;
    walk_stmt_load_store_addr_ops(statement, locals, nullptr, nullptr, note_escape);
    tree result = is_gimple_call(statement) ? gimple_call_lhs(statement) : NULL_TREE;
    if (result && TREE_ADDRESSABLE(TREE_TYPE(result)))
        note_escape(statement, result, result, locals);
}

void rewrite(const std::vector<Probe> &probes, const std::set<int64_t> &borders)
{
    std::map<int64_t, tree> parts;
    Emitter entry(UNKNOWN_LOCATION);
    for (int64_t first : borders) {
        parts[first] = create_tmp_reg(uint64_type_node, "blkflow");
        entry.add(gimple_build_assign(parts[first], word_constant(0)));
    }
    if (entry.statements)
        gsi_insert_seq_on_edge_immediate(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun)),
                                         entry.statements);
    for (const Probe &probe : probes) {
        Emitter out(gimple_location(probe.statement));
        for (auto part = parts.lower_bound(probe.first);
             part != parts.end() && part->first < probe.end; ++part) {
            if (probe.action == LOADS)
                call_hook(&out, HOOK_LINK,
                          {part->second, word_constant(probe.id | ACCESS_NAMES_MEMBER)});
            else
                out.add(gimple_build_assign(part->second,
                                            word_constant(probe.action == STORES ? probe.id : 0)));
        }
        gimple_stmt_iterator at = gsi_for_stmt(probe.statement);
        gsi_insert_seq_before(&at, out.statements, GSI_SAME_STMT);
        remove_hook(probe.statement);
    }
}

/* Where its parts start. It has none if nothing stores to it. */
std::set<int64_t> find_borders(const std::vector<Probe> &probes)
{
    std::set<int64_t> borders, stored;
    for (const Probe &probe : probes)
        borders.insert({probe.first, probe.end});
    for (const Probe &probe : probes)
        if (probe.action == STORES)
            stored.insert(borders.find(probe.first), borders.find(probe.end));
    return stored;
}

} // namespace

bool privatize_shadows(function *compiled)
{
    Locals locals;
    basic_block block;
    FOR_EACH_BB_FN(block, compiled)
    {
        for (gimple_stmt_iterator at = gsi_start_phis(block); !gsi_end_p(at); gsi_next(&at))
            read_statement(gsi_stmt(at), &locals);
        for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
            read_statement(gsi_stmt(at), &locals);
    }
    bool any = false;
    for (const auto &[uid, local] : locals) {
        std::set<int64_t> borders =
            local.escapes ? std::set<int64_t>() : find_borders(local.probes);
        if (local.escapes || borders.size() > most_parts)
            continue;
        rewrite(local.probes, borders);
        any = true;
    }
    return any;
}
