/* Shadow memory must hear of each store that may hit a member, and of each load that may read one.
 * So all of them get a probe, in the code of system headers too, and the taps only tell which are
 * ends:
 *
 *     t = tap(p, 7);                  t = p;
 *     t->size = n;         becomes    store_4(&t->size, n, id of tap 7);   t->size = n;
 *     *q = 0;                         forget(q, 4);                        *q = 0;
 */
#include "plugin/gimple/accesses.h"

#include <builtins.h>
#include <gimple-walk.h>
#include <gimplify-me.h>
#include <gimplify.h>
#include <tree-cfg.h>
#include <tree-eh.h>

#include "plugin/core/target.h"
#include "plugin/gcc/language.h"
#include "plugin/gcc/passes.h"
#include "plugin/gimple/hooks.h"
#include "plugin/gimple/writers.h"
#include "plugin/slots/slots.h"
#include "plugin/slots/taps.h"

namespace
{

bool is_object(tree operand)
{
    return operand && (DECL_P(operand) || REFERENCE_CLASS_P(operand)) && !is_gimple_reg(operand) &&
           TREE_CODE(operand) != FUNCTION_DECL && TREE_CODE(operand) != LABEL_DECL;
}

/* Whether the user's code may have stored to it as a member, through a pointer. */
bool may_be_member(tree object)
{
    tree base = get_base_address(object);
    if (is_bare_metal || !base || int_size_in_bytes(TREE_TYPE(object)) <= 0 ||
        is_empty_type(TREE_TYPE(object)) || !ADDR_SPACE_GENERIC_P(TYPE_ADDR_SPACE(TREE_TYPE(base))))
        return false;
    if (TREE_CODE(base) == MEM_REF)
        return true;
    if (TREE_CODE(base) == RESULT_DECL && DECL_BY_REFERENCE(base))
        return false;
    return (VAR_P(base) || TREE_CODE(base) == PARM_DECL || TREE_CODE(base) == RESULT_DECL) &&
           (TREE_ADDRESSABLE(base) || (is_global_var(base) && TREE_PUBLIC(base))) &&
           !(is_global_var(base) && TREE_READONLY(base)) &&
           !(VAR_P(base) && DECL_HARD_REGISTER(base)) &&
           RECORD_OR_UNION_TYPE_P(strip_array_types(TREE_TYPE(base)));
}

/* A library's own members, and GCC's, are many, and keeping them in memory for a probe is costly.
 */
bool is_private_to_others(tree object)
{
    tree field = TREE_CODE(object) == COMPONENT_REF ? TREE_OPERAND(object, 1) : NULL_TREE;
    return field && !AGGREGATE_TYPE_P(TREE_TYPE(object)) &&
           (DECL_ARTIFICIAL(field) ||
            (DECL_IN_SYSTEM_HEADER(field) && DECL_IN_SYSTEM_HEADER(cfun->decl) &&
             DECL_NAME(field) && IDENTIFIER_POINTER(DECL_NAME(field))[0] == '_'));
}

/* A probe would make a real load of one that __builtin_constant_p only looks at. */
bool is_only_inspected(const gimple *load)
{
    const gimple *next = load->next;
    while (next && gimple_assign_cast_p(next))
        next = next->next;
    return next && gimple_call_builtin_p(next, BUILT_IN_CONSTANT_P);
}

/* GCC drops a cleanup that only ends the lives of locals, and with it the need for C++'s runtime.
 */
bool only_unwinds(basic_block block)
{
    const gimple *last = gsi_stmt(gsi_last_bb(block));
    return last && gimple_code(last) == GIMPLE_RESX;
}

/* GCC turns a memcpy or memmove of a few bytes into a load and a store of this kind. */
bool is_folded_copy(tree object)
{
    return TREE_CODE(object) == MEM_REF &&
           TYPE_REF_CAN_ALIAS_ALL(TREE_TYPE(TREE_OPERAND(object, 1)));
}

/* Whether nothing but padding shares its four bytes, if it is narrow and starts them. */
bool is_lone(tree object)
{
    if (TREE_CODE(object) != COMPONENT_REF)
        return false;
    for (tree part = object; handled_component_p(part); part = TREE_OPERAND(part, 0))
        if (TREE_CODE(TREE_TYPE(TREE_OPERAND(part, 0))) == UNION_TYPE)
            return false;
    tree field = TREE_OPERAND(object, 1), record = DECL_CONTEXT(field);
    if (DECL_BIT_FIELD(field) || int_size_in_bytes(record) <= 0)
        return false;
    HOST_WIDE_INT start = int_byte_position(field), next = size_as_base(record);
    for (tree other = TYPE_FIELDS(record); other; other = DECL_CHAIN(other))
        if (TREE_CODE(other) == FIELD_DECL && int_bit_position(other) > 8 * start)
            next = std::min(next, int_byte_position(other));
    return next >= start + 4;
}

/* The ACCESS_ bits. */
uint64_t traits_of_access(tree object, HOST_WIDE_INT bits)
{
    unsigned alignment = get_object_alignment(object);
    return (contains_bitfld_component_ref_p(object) || alignment < std::min<HOST_WIDE_INT>(bits, 32)
                ? 0
                : ACCESS_IS_ALIGNED) |
           (TREE_CODE(object) == COMPONENT_REF ||
                    (TREE_CODE(object) == ARRAY_REF &&
                     TREE_CODE(TREE_OPERAND(object, 0)) == COMPONENT_REF)
                ? ACCESS_NAMES_MEMBER
                : 0) |
           ((bits == 8 || bits == 16) && alignment >= 32 && is_lone(object) ? ACCESS_IS_LONE : 0);
}

/* Where an object lies. */
struct Extent {
    tree address;            /* a pointer */
    uint64_t first, count;   /* bits from there */
    bool is_scalar, is_word; /* of up to 64 bits; of 32 or 64, and aligned */
    uint64_t traits;
};

Extent extent_of(Emitter *out, tree object)
{
    poly_int64 size, position;
    tree offset, type = TREE_TYPE(object);
    machine_mode mode;
    int is_unsigned, is_reversed, is_volatile = 0;
    tree base = get_inner_reference(object, &size, &position, &offset, &mode, &is_unsigned,
                                    &is_reversed, &is_volatile);
    HOST_WIDE_INT bit = position.to_constant(), count = size.to_constant();
    if (DECL_P(base))
        TREE_ADDRESSABLE(base) = 1;
    tree address = fold_convert(ptr_type_node, build_fold_addr_expr(unshare_expr(base)));
    if (offset)
        address = fold_build_pointer_plus(address, unshare_expr(offset));
    address = fold_build_pointer_plus_hwi(address, bit >> 3);
    gimple_seq steps = nullptr;
    address = force_gimple_operand(address, &steps, true, NULL_TREE);
    gimple_seq_add_seq_without_update(&out->statements, steps);
    bool is_scalar = !AGGREGATE_TYPE_P(type) && count <= 64 && !is_reversed &&
                     (INTEGRAL_TYPE_P(type) || POINTER_TYPE_P(type) || SCALAR_FLOAT_TYPE_P(type));
    bool is_word = is_scalar && (count == 32 || count == 64) && bit % 8 == 0 &&
                   get_object_alignment(object) >= 32;
    return {address,   uint64_t(bit & 7), uint64_t(count),
            is_scalar, is_word,           traits_of_access(object, count)};
}

tree bytes_in(const Extent &extent)
{
    return word_constant((extent.first + extent.count + 7) / 8);
}

/* `value` is null unless the extent is that of a scalar. */
void add_access(Emitter *out, bool stores, tree object, const Extent &extent, tree value,
                uint32_t id)
{
    bool is_volatile = TREE_THIS_VOLATILE(object);
    uint64_t traits = extent.traits & ~(is_volatile ? ACCESS_IS_LONE : 0);
    tree own = word_constant(id | traits | (is_volatile ? MEMBER_IS_VOLATILE : 0));
    Hook small = traits & ACCESS_IS_LONE       ? (stores ? HOOK_STORE_LONE : HOOK_LOAD_SMALL)
                 : stores                      ? HOOK_STORE_BITS
                 : handled_component_p(object) ? HOOK_LOAD_BITS
                                               : HOOK_LOAD_SMALL;
    if (!value && !is_volatile)
        call_hook(out, stores ? HOOK_STORE_BYTES : HOOK_LOAD_BYTES,
                  {extent.address, bytes_in(extent), own});
    else if (!value && stores)
        call_hook(out, HOOK_FORGET, {extent.address, bytes_in(extent), word_constant(traits)});
    else if (value && !extent.is_word)
        call_hook(
            out, small,
            {extent.address, value, own, word_constant(bit_range(extent.first, extent.count))});
    else if (value && extent.count == 32)
        call_hook(out, stores ? HOOK_STORE_4 : HOOK_LOAD_4, {extent.address, value, own});
    else if (value)
        call_hook(out, stores ? HOOK_STORE_8 : HOOK_LOAD_8, {extent.address, value, own});
}

void forget(Emitter *out, tree object)
{
    Extent extent = extent_of(out, object);
    if (extent.first == 0 && extent.count % 8 == 0)
        call_hook(out, HOOK_FORGET,
                  {extent.address, bytes_in(extent), word_constant(extent.traits)});
    else
        call_hook(out, HOOK_FORGET_BITS,
                  {extent.address, word_constant(0), word_constant(0),
                   word_constant(bit_range(extent.first, extent.count))});
}

/* C++ tests a bit-field by loading the bytes around it, and masking them in the next statement. */
void narrow_to_mask(Emitter *out, gimple *load, Extent *extent, tree *value)
{
    const gimple *next = load->next;
    if (TREE_CODE(gimple_assign_rhs1(load)) != BIT_FIELD_REF || !next || !is_gimple_assign(next) ||
        gimple_assign_rhs_code(next) != BIT_AND_EXPR ||
        gimple_assign_rhs1(next) != gimple_assign_lhs(load) ||
        !tree_fits_uhwi_p(gimple_assign_rhs2(next)) || integer_zerop(gimple_assign_rhs2(next)))
        return;
    uint64_t mask = tree_to_uhwi(gimple_assign_rhs2(next)), shift = uint64_t(ctz_hwi(mask));
    *extent = {extent->address,
               extent->first + shift,
               uint64_t(floor_log2(mask)) + 1 - shift,
               true,
               false,
               0};
    *value = out->compute(uint64_type_node, RSHIFT_EXPR, *value, word_constant(shift));
}

/* `value` is what a definition has just stored, or null. */
void add_global(Emitter *out, const Tap &tap, tree address, tree value)
{
    uint64_t id = tap.id | (tap.is_scalar ? GLOBAL_IS_SCALAR : 0) | (value ? GLOBAL_HAS_VALUE : 0);
    call_hook(out, tap.kind == END_USE ? HOOK_USE : HOOK_DEFINE,
              {unshare_expr(address), word_constant(tap.range), word_constant(id),
               value ? word_of(out, value) : word_constant(0)});
}

/* Nothing follows a call that does not return, or one that must be the last. */
void insert_after(gimple_stmt_iterator *at, gimple_seq statements)
{
    gimple *statement = gsi_stmt(*at);
    if (!statements ||
        (is_gimple_call(statement) && gimple_call_must_tail_p(as_a<gcall *>(statement))))
        return;
    if (!stmt_ends_bb_p(statement))
        gsi_insert_seq_after(at, statements, GSI_CONTINUE_LINKING);
    else if (edge onward = find_fallthru_edge(gsi_bb(*at)->succs))
        gsi_insert_seq_on_edge(onward, statements);
}

} // namespace

bool wants_access_probes(tree function)
{
    return unit.is_coupled && !flag_tm && !has_hooks_defined() &&
           !lookup_attribute("naked", DECL_ATTRIBUTES(function)) &&
           !lookup_attribute("omp declare target", DECL_ATTRIBUTES(function));
}

Accesses::Taps Accesses::taps_on(tree pointer) const
{
    auto found = pointers.find(pointer);
    return found != pointers.end()           ? found->second
           : TREE_CODE(pointer) == ADDR_EXPR ? taps_under(TREE_OPERAND(pointer, 0))
                                             : Taps();
}

Accesses::Taps Accesses::taps_under(tree object) const
{
    while (handled_component_p(object) || TREE_CODE(object) == WITH_SIZE_EXPR)
        object = TREE_OPERAND(object, 0);
    return TREE_CODE(object) == MEM_REF ? taps_on(TREE_OPERAND(object, 0)) : Taps();
}

void Accesses::mark(gimple *statement)
{
    Marks found;
    tree target = gimple_get_lhs(statement);
    auto add = [](Taps *list, const Taps &more) {
        list->insert(list->end(), more.begin(), more.end());
    };
    for (unsigned i = 0; i < gimple_num_ops(statement); i++) {
        tree operand = gimple_op(statement, i);
        if (operand && TREE_CODE(operand) == TREE_LIST)
            add(&found.called, taps_under(TREE_VALUE(operand)));
        else if (operand && i == 0 && operand == target)
            found.stored = taps_under(target);
        else if (is_object(operand))
            found.loaded[i] = taps_under(operand);
        else if (operand)
            add(&found.called, taps_on(operand));
    }
    bool is_temporary =
        target && (TREE_CODE(target) == SSA_NAME || (VAR_P(target) && DECL_ARTIFICIAL(target)));
    if (is_gimple_assign(statement) || tap_of(statement)) {
        if (tap_of(statement))
            found.own = {{tap_of(statement), gimple_call_arg(statement, 0)}};
        add(&found.called, found.own);
        if (is_temporary && POINTER_TYPE_P(TREE_TYPE(target)) && !found.called.empty())
            pointers[target] = found.called;
        found.called.clear();
    }
    if (!found.own.empty() || !found.stored.empty() || !found.called.empty() ||
        !found.loaded.empty())
        marks[statement] = std::move(found);
}

/* `t->f` becomes `s.f` again. */
void Accesses::restore_addresses(gimple *statement)
{
    static const walk_tree_fn restore = [](tree *operand, int *descends, void *data) {
        auto *known = static_cast<std::map<tree, tree> *>(data);
        tree node = *operand;
        auto found = known->find(TREE_CODE(node) == MEM_REF ? TREE_OPERAND(node, 0) : node);
        if (TREE_CODE(node) == ADDR_EXPR) {
            walk_tree(&TREE_OPERAND(node, 0), restore, data, nullptr);
            recompute_tree_invariant_for_addr_expr(node);
        } else if (found != known->end()) {
            tree variable = TREE_OPERAND(found->second, 0);
            if (TREE_CODE(node) != MEM_REF)
                *operand = unshare_expr(found->second);
            else if (integer_zerop(TREE_OPERAND(node, 1)) &&
                     TREE_THIS_VOLATILE(node) == TREE_THIS_VOLATILE(variable) &&
                     useless_type_conversion_p(TREE_TYPE(node), TREE_TYPE(variable)))
                *operand = variable;
            else
                TREE_OPERAND(node, 0) = unshare_expr(found->second);
        }
        *descends = TREE_CODE(node) != ADDR_EXPR && found == known->end() && !TYPE_P(node);
        return NULL_TREE;
    };
    for (unsigned i = 0; !addresses.empty() && i < gimple_num_ops(statement); i++)
        walk_tree(gimple_op_ptr(statement, i), restore, &addresses, nullptr);
    if (is_gimple_assign(statement) && gimple_assign_single_p(statement))
        gimple_assign_set_rhs_code(statement, TREE_CODE(gimple_assign_rhs1(statement)));
}

void Accesses::remove_tap(gimple_stmt_iterator *at)
{
    gimple *tap = gsi_stmt(*at);
    tree target = gimple_call_lhs(tap), pointer = gimple_call_arg(tap, 0);
    bool is_variable = TREE_CODE(pointer) == ADDR_EXPR && DECL_P(TREE_OPERAND(pointer, 0)) &&
                       target && TREE_CODE(target) == SSA_NAME;
    gimple *rest =
        target && !is_variable ? gimple_build_assign(target, pointer) : gimple_build_nop();
    Marks found = std::move(marks[tap]);
    marks.erase(tap);
    found.own[0].pointer = pointer;
    if (target && pointers.count(target))
        pointers[target].back().pointer = pointer;
    marks[rest] = std::move(found);
    gimple_call_set_lhs(tap, NULL_TREE);
    gsi_replace(at, rest, true);
    if (is_variable)
        addresses[target] = pointer;
}

Accesses::Accesses(function *compiled) : compiled(compiled), order(blocks_in_order())
{
    for (basic_block block : order)
        for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
            gimple *statement = gsi_stmt(at);
            if (is_gimple_debug(statement) || is_slot(statement) || !gimple_has_ops(statement))
                continue;
            mark(statement);
            restore_addresses(statement);
            if (tap_of(statement))
                remove_tap(&at);
            else if (maybe_clean_eh_stmt(statement))
                gimple_purge_dead_eh_edges(block);
        }
    for (const auto &entry : addresses)
        release_ssa_name(entry.first);
}

/* GCC reads the target of an assignment again for the value of that, which is no load of the
 * user's. */
void Accesses::probe_loads(Emitter *before, Emitter *after, gimple *statement, const Marks &found)
{
    for (const auto &[operand, taps] : found.loaded) {
        tree object = gimple_op(statement, operand);
        uint32_t id = is_private_to_others(object) || is_folded_copy(object) ? 0 : UNWRITTEN_SINK;
        for (const Tapped &tapped : taps)
            id = tapped.tap->kind == END_LOAD ? tapped.tap->id : id;
        for (const Tapped &tapped : taps)
            id = tapped.tap->kind == END_STORE && (id == UNWRITTEN_SINK || stored.count(tapped.tap))
                     ? 0
                     : id;
        if (!id || !may_be_member(object) || is_only_inspected(statement))
            continue;
        Extent extent = extent_of(before, object);
        if (!extent.is_scalar || !gimple_assign_single_p(statement) ||
            !is_gimple_reg(gimple_assign_lhs(statement))) {
            add_access(before, false, object, extent, NULL_TREE, id);
            continue;
        }
        /* The load may change the variable that holds its address. */
        extent.address = before->compute(ptr_type_node, NOP_EXPR, extent.address);
        tree value = word_of(after, gimple_assign_lhs(statement));
        narrow_to_mask(after, statement, &extent, &value);
        add_access(after, false, object, extent, value, id);
    }
}

void Accesses::probe_store(Emitter *before, Emitter *after, gimple *statement, const Marks &found)
{
    tree object = gimple_get_lhs(statement);
    if (!is_object(object))
        return;
    tree source = gimple_assign_single_p(statement) ? gimple_assign_rhs1(statement) : NULL_TREE;
    tree value = source && is_gimple_val(source) && !AGGREGATE_TYPE_P(TREE_TYPE(source))
                     ? source
                     : NULL_TREE;
    uint32_t id = 0;
    for (const Tapped &tapped : found.stored) {
        const Tap &tap = *tapped.tap;
        bool is_exact = value && tap.is_scalar &&
                        types_compatible_p(TREE_TYPE(object), TREE_TYPE(value)) &&
                        (DECL_P(object) || TREE_CODE(object) == COMPONENT_REF);
        if (tap.kind == END_DEFINITION && tap.id)
            add_global(after, tap, tapped.pointer, is_exact ? value : NULL_TREE);
        id = tap.kind == END_STORE ? tap.id : id;
        stored.insert(&tap);
    }
    if (!may_be_member(object) || (!id && is_private_to_others(object)) ||
        (gimple_clobber_p(statement) && (!DECL_P(object) || only_unwinds(gimple_bb(statement)))))
        return;
    bool is_built_in_place = is_gimple_call(statement) && TREE_ADDRESSABLE(TREE_TYPE(object));
    if (!id || is_built_in_place) {
        forget(is_gimple_call(statement) && !is_built_in_place ? after : before, object);
        return;
    }
    Extent extent = extent_of(before, object);
    if (extent.is_scalar && value)
        add_access(before, true, object, extent, word_of(before, value), id);
    else
        add_access(after, true, object, extent, NULL_TREE, id);
}

void Accesses::probe(gimple_stmt_iterator *at)
{
    static const Marks none;
    gimple *statement = gsi_stmt(*at);
    auto known = marks.find(statement);
    const Marks &found = known == marks.end() ? none : known->second;
    Emitter before(gimple_location(statement)), after(gimple_location(statement));
    for (const Tapped &tapped : found.own)
        if (tapped.tap->kind == END_USE && tapped.tap->id)
            add_global(&before, *tapped.tap, tapped.pointer, NULL_TREE);
    if (is_gimple_assign(statement) || is_gimple_call(statement) || is_a<greturn *>(statement))
        probe_loads(&before, &after, statement, found);
    uint32_t call_id = 0;
    for (const Tapped &tapped : found.called)
        if (tapped.tap->kind == END_CALL && is_gimple_call(statement) && gimple_call_fn(statement))
            call_id = tapped.tap->id;
    if (call_id)
        call_hook(&before, HOOK_AIM, {word_of(&before, gimple_call_fn(statement))});
    if (auto *call = dyn_cast<gcall *>(statement); call && !probe_atomic(&before, call))
        forget_after_call(&after, call, call_id);
    for (const Tapped &tapped : found.called)
        if (tapped.tap->kind == END_DEFINITION && tapped.tap->id)
            add_global(&after, *tapped.tap, tapped.pointer, NULL_TREE);
    probe_store(&before, &after, statement, found);
    gsi_insert_seq_before(at, before.statements, GSI_SAME_STMT);
    insert_after(at, after.statements);
}

void Accesses::add_probes()
{
    for (basic_block block : order)
        for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
            if (!is_gimple_debug(gsi_stmt(at)) && !is_slot(gsi_stmt(at)))
                probe(&at);
    /* A caller has written the structures that it passes. */
    Emitter entry(UNKNOWN_LOCATION);
    for (tree parameter = DECL_ARGUMENTS(compiled->decl); parameter;
         parameter = DECL_CHAIN(parameter))
        if (may_be_member(parameter))
            forget(&entry, parameter);
    if (entry.statements)
        gsi_insert_seq_on_edge(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(compiled)),
                               entry.statements);
    gsi_commit_edge_inserts();
}
