/* The arguments are an anchor, the first and the number of its hits in `all_hits`, and the states.
 *
 * The anchor is a volatile object that exists nowhere. Without it GCC would find a function that
 * has only stand-ins free of side effects, and drop calls of it. */
#include "plugin/gcc/stand_ins.h"

namespace
{

enum Argument {
    ANCHOR,
    FIRST_HIT,
    HIT_COUNT,
    STATES
};

const internal_fn carrier = IFN_LAUNDER;

/* The `state` of each is its argument. */
std::vector<Hit> all_hits;

tree anchor()
{
    static tree object;
    if (!object) {
        tree type = build_array_type_nelts(char_type_node, 1);
        object = build_decl(BUILTINS_LOCATION, VAR_DECL, get_identifier("__blkflow_anchor"), type);
        SET_DECL_ASSEMBLER_NAME(object, DECL_NAME(object));
        DECL_EXTERNAL(object) = TREE_PUBLIC(object) = 1;
        DECL_ARTIFICIAL(object) = DECL_IGNORED_P(object) = 1;
        TREE_THIS_VOLATILE(object) = TREE_SIDE_EFFECTS(object) = 1;
        keep_tree(&object);
    }
    return object;
}

} // namespace

/* gcov, in the same program, would end a block at each; a sanitizer would check the anchor. */
bool wants_stand_ins(function *compiled)
{
    return opt_for_fn(compiled->decl, optimize) && !opt_for_fn(compiled->decl, optimize_debug) &&
           !profile_arc_flag && !flag_branch_probabilities &&
           !(flag_sanitize & (SANITIZE_ADDRESS | SANITIZE_HWADDRESS | SANITIZE_THREAD));
}

gimple *build_stand_in(const std::vector<CodeHit> &hits)
{
    auto_vec<tree> arguments;
    arguments.safe_push(anchor());
    arguments.safe_push(size_int(all_hits.size()));
    arguments.safe_push(size_int(hits.size()));
    for (const CodeHit &hit : hits) {
        all_hits.push_back(
            {hit.is_flag, hit.index, hit.state ? int(arguments.length()) : ABSENT, nullptr});
        if (hit.state)
            arguments.safe_push(hit.state);
    }
    return gimple_build_call_internal_vec(carrier, arguments);
}

bool has_stand_ins()
{
    return !all_hits.empty();
}

bool is_stand_in(const gimple *statement)
{
    return gimple_call_internal_p(statement, carrier) && gimple_call_num_args(statement) >= STATES;
}

CodeHit with_state(CodeHit hit, tree state)
{
    if (state && TREE_CODE(state) == INTEGER_CST)
        return {hit.is_flag, hit.index + int(tree_to_shwi(state)), NULL_TREE};
    return {hit.is_flag, hit.index, state};
}

void append_hits(const gimple *stand_in, std::vector<CodeHit> *hits)
{
    size_t first = tree_to_uhwi(gimple_call_arg(stand_in, FIRST_HIT));
    for (size_t i = 0; i < tree_to_uhwi(gimple_call_arg(stand_in, HIT_COUNT)); i++) {
        const Hit &hit = all_hits[first + i];
        tree state =
            hit.state == ABSENT ? NULL_TREE : gimple_call_arg(stand_in, unsigned(hit.state));
        hits->push_back(with_state({hit.is_flag, hit.index, NULL_TREE}, state));
    }
}
