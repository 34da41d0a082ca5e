/* The arguments are an anchor, the first and the number of its hits in `all_hits`, the traits of
 * its slot, and the states.
 *
 * The anchor is a volatile object that exists nowhere. Without it GCC would find a function that
 * has only placeholders free of side effects, and drop calls of it.
 *
 * GCC moves no load out of a loop that has a call. So once the inlining is over, each becomes an
 * asm with the same operands but the anchor. */
#include "plugin/gimple/placeholders.h"

#include "plugin/gcc/passes.h"

namespace
{

enum Argument {
    ANCHOR,
    FIRST_HIT,
    HIT_COUNT,
    TRAITS,
    STATES
};

const internal_fn carrier = IFN_LAUNDER;
const char asm_text[] = ".error \"a stand-in of blkflow is left\"";

/* The `state` of each is its argument. */
std::vector<Hit> all_hits;

tree anchor()
{
    static tree object;
    if (!object) {
        object = make_anchor("__blkflow_anchor");
        keep_tree(&object);
    }
    return object;
}

tree argument(const gimple *placeholder, unsigned position)
{
    const auto *late = dyn_cast<const gasm *>(placeholder);
    return late ? TREE_VALUE(gimple_asm_input_op(late, position - FIRST_HIT))
                : gimple_call_arg(placeholder, position);
}

gasm *as_asm(const gimple *call)
{
    vec<tree, va_gc> *inputs = nullptr;
    for (unsigned i = FIRST_HIT; i < gimple_call_num_args(call); i++)
        vec_safe_push(inputs, asm_operand("X", gimple_call_arg(call, i)));
    gasm *made = gimple_build_asm_vec(asm_text, inputs, nullptr, nullptr, nullptr);
    gimple_asm_set_volatile(made, true);
    return made;
}

unsigned turn_into_asm(function *compiled)
{
    basic_block block;
    FOR_EACH_BB_FN(block, compiled)
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
        if (is_placeholder(gsi_stmt(at)))
            gsi_replace(&at, as_asm(gsi_stmt(at)), false);
    return 0;
}

} // namespace

tree make_anchor(const char *name)
{
    tree type = build_array_type_nelts(char_type_node, 1);
    tree object = build_decl(BUILTINS_LOCATION, VAR_DECL, get_identifier(name), type);
    SET_DECL_ASSEMBLER_NAME(object, DECL_NAME(object));
    DECL_EXTERNAL(object) = TREE_PUBLIC(object) = 1;
    DECL_ARTIFICIAL(object) = DECL_IGNORED_P(object) = 1;
    TREE_THIS_VOLATILE(object) = TREE_SIDE_EFFECTS(object) = 1;
    return object;
}

void register_placeholders()
{
    add_function_pass("blkflow_asm", {PASS_POS_INSERT_BEFORE, "laddress"}, nullptr, turn_into_asm);
}

/* gcov would end a block at each placeholder, and a sanitizer would check its anchor. */
bool has_instrumentation()
{
    return profile_arc_flag || flag_branch_probabilities ||
           (flag_sanitize & (SANITIZE_THREAD | SANITIZE_ADDRESS | SANITIZE_HWADDRESS));
}

bool merges_early()
{
    return flag_generate_lto || has_instrumentation();
}

bool merges_late()
{
    return has_placeholders() && !merges_early();
}

bool is_optimized(function *compiled)
{
    return opt_for_fn(compiled->decl, optimize) && !opt_for_fn(compiled->decl, optimize_debug);
}

gimple *build_placeholder(const std::vector<CodeHit> &hits, unsigned traits)
{
    auto_vec<tree> arguments;
    arguments.safe_push(anchor());
    arguments.safe_push(size_int(all_hits.size()));
    arguments.safe_push(size_int(hits.size()));
    arguments.safe_push(size_int(traits));
    for (const CodeHit &hit : hits) {
        all_hits.push_back(
            {hit.is_flag, hit.index, hit.state ? int(arguments.length()) : ABSENT, nullptr});
        if (hit.state)
            arguments.safe_push(hit.state);
    }
    return gimple_build_call_internal_vec(carrier, arguments);
}

unsigned traits_of(const gimple *placeholder)
{
    return unsigned(tree_to_uhwi(argument(placeholder, TRAITS)));
}

bool has_placeholders()
{
    return !all_hits.empty();
}

bool is_placeholder(const gimple *statement)
{
    if (const auto *late = dyn_cast<const gasm *>(statement))
        return strcmp(gimple_asm_string(late), asm_text) == 0;
    return gimple_call_internal_p(statement, carrier) &&
           gimple_call_num_args(statement) >= STATES &&
           gimple_call_arg(statement, ANCHOR) == anchor();
}

std::vector<tree *> states_of(gimple *placeholder)
{
    std::vector<tree *> states;
    if (auto *late = dyn_cast<gasm *>(placeholder))
        for (unsigned i = STATES - FIRST_HIT; i < gimple_asm_ninputs(late); i++)
            states.push_back(&TREE_VALUE(gimple_asm_input_op(late, i)));
    else
        for (unsigned i = STATES; i < gimple_call_num_args(placeholder); i++)
            states.push_back(gimple_call_arg_ptr(placeholder, i));
    return states;
}

CodeHit with_state(CodeHit hit, tree state)
{
    if (state && TREE_CODE(state) == INTEGER_CST)
        return {hit.is_flag, hit.index + int(tree_to_shwi(state)), NULL_TREE};
    return {hit.is_flag, hit.index, state};
}

void append_hits(const gimple *placeholder, std::vector<CodeHit> *hits)
{
    size_t first = tree_to_uhwi(argument(placeholder, FIRST_HIT));
    for (size_t i = 0; i < tree_to_uhwi(argument(placeholder, HIT_COUNT)); i++) {
        const Hit &hit = all_hits[first + i];
        tree state = hit.state == ABSENT ? NULL_TREE : argument(placeholder, unsigned(hit.state));
        hits->push_back(with_state({hit.is_flag, hit.index, NULL_TREE}, state));
    }
}
