/* Stores to members through pointers, and the loads that may read them, for level=program. */
#include "plugin/tree/walker.h"

#include "plugin/gcc/language.h"
#include "plugin/slots/taps.h"
#include "plugin/source/keys.h"

namespace
{

/* An access, taken apart. */
struct Lvalue {
    tree *base;                /* a variable, `*p`, or some other value */
    std::vector<tree> members; /* the user's, innermost first */
    tree in_union = NULL_TREE; /* the outermost union on the way */
};

Lvalue take_apart(tree *where)
{
    Lvalue parts;
    for (; handled_component_p(*where) && !location_wrapper_p(*where);
         where = &TREE_OPERAND(*where, 0)) {
        if (TREE_CODE(*where) != COMPONENT_REF)
            continue;
        tree field = TREE_OPERAND(*where, 1);
        if (DECL_NAME(field) && !DECL_ARTIFICIAL(field))
            parts.members.push_back(field);
        if (TREE_CODE(DECL_CONTEXT(field)) == UNION_TYPE)
            parts.in_union = DECL_CONTEXT(field);
    }
    parts.base = where;
    return parts;
}

std::string name_of(tree field)
{
    tree type = DECL_CONTEXT(field);
    tree tag = tag_of(type).empty() ? NULL_TREE : TYPE_IDENTIFIER(type);
    std::string owner = tag ? IDENTIFIER_POINTER(tag) : "";
    return owner + (owner.empty() ? "" : ".") + IDENTIFIER_POINTER(DECL_NAME(field));
}

bool is_narrow(tree type)
{
    return !AGGREGATE_TYPE_P(type) && int_size_in_bytes(type) < 8;
}

/* Whether ++ or -- stands before the chain of members and subscripts that ends in this name. */
bool follows_step(const Token *name, const Token *tokens)
{
    for (int first = int(name - tokens); first > 0;) {
        const Token &before = tokens[first - 1];
        bool closes = before.kind == TOKEN_CLOSE_PAREN || before.kind == TOKEN_CLOSE_BRACKET;
        bool wants_operand =
            tokens[first].kind == TOKEN_MEMBER || tokens[first].kind == TOKEN_OPEN_BRACKET;
        if (wants_operand && closes && before.partner != ABSENT)
            first = before.partner;
        else if (wants_operand || before.kind == TOKEN_MEMBER || before.kind == TOKEN_OPEN_PAREN)
            first--;
        else
            return before.kind == TOKEN_STEP;
    }
    return false;
}

bool is_stored_to(const Token *name, const Token *tokens)
{
    const Token *after = name + 1;
    while (after->kind == TOKEN_CLOSE_PAREN || after->kind == TOKEN_OPEN_BRACKET)
        after = after->kind == TOKEN_OPEN_BRACKET && after->partner != ABSENT
                    ? &tokens[after->partner + 1]
                    : after + 1;
    return after->kind == TOKEN_ASSIGN || after->kind == TOKEN_UPDATE ||
           after->kind == TOKEN_STEP || (after->kind != TOKEN_MEMBER && follows_step(name, tokens));
}

/* The bit-field of the object that has just these bits, or null. */
tree bit_field_at(tree object, HOST_WIDE_INT first, HOST_WIDE_INT count)
{
    if (!RECORD_OR_UNION_TYPE_P(TREE_TYPE(object)))
        return NULL_TREE;
    for (tree field = TYPE_FIELDS(TREE_TYPE(object)); field; field = DECL_CHAIN(field)) {
        if (TREE_CODE(field) != FIELD_DECL || !tree_fits_shwi_p(bit_position(field)) ||
            !tree_fits_shwi_p(DECL_SIZE(field)))
            continue;
        HOST_WIDE_INT start = int_bit_position(field), size = tree_to_shwi(DECL_SIZE(field));
        if (first < start || first + count > start + size)
            continue;
        tree member = build3(COMPONENT_REF, TREE_TYPE(field), object, field, NULL_TREE);
        if (first == start && count == size && INTEGRAL_TYPE_P(TREE_TYPE(field)))
            return member;
        if (tree inner = bit_field_at(member, first - start, count))
            return inner;
    }
    return NULL_TREE;
}

} // namespace

void unfold_bit_field(tree *where)
{
    tree bytes = TREE_OPERAND(*where, 0), mask = TREE_OPERAND(*where, 1), type = TREE_TYPE(*where);
    if (TREE_CODE(bytes) != BIT_FIELD_REF || !tree_fits_uhwi_p(mask) || integer_zerop(mask) ||
        REF_REVERSE_STORAGE_ORDER(bytes))
        return;
    int shift = ctz_hwi(tree_to_uhwi(mask)), count = popcount_hwi(tree_to_uhwi(mask));
    HOST_WIDE_INT size = tree_to_shwi(TREE_OPERAND(bytes, 1));
    tree member = bit_field_at(TREE_OPERAND(bytes, 0),
                               tree_to_shwi(TREE_OPERAND(bytes, 2)) +
                                   (BYTES_BIG_ENDIAN ? size - shift - count : shift),
                               count);
    if (!member || floor_log2(tree_to_uhwi(mask)) != shift + count - 1)
        return;
    tree bits = build2(LSHIFT_EXPR, type, build1(NOP_EXPR, type, member),
                       build_int_cst(integer_type_node, shift));
    *where = build2_loc(EXPR_LOCATION(*where), BIT_AND_EXPR, type, bits, mask);
}

/* Each store takes a token of its own. Of those that have the member's name, the ones that lie
 * directly in the region come first, then those that fit the access. */
int Walker::member_token(tree field, bool stores)
{
    int best = ABSENT, best_rank = 0;
    for (int around = region; around != ABSENT && best == ABSENT;
         around = syntax->regions.at[around].parent) {
        Range range = syntax->regions.at[around].range;
        for (int at = range.first; at < range.end; at++) {
            const Token &name = token(at);
            if (name.kind != TOKEN_NAME || name.unevaluated ||
                !id_equal(DECL_NAME(field), name.text))
                continue;
            bool is_taken = taken_members.count(2 * at + stores);
            int rank = 1 + 8 * (name.region == region) +
                       4 * (at > 0 && token(at - 1).kind == TOKEN_MEMBER) +
                       2 * (is_stored_to(&name, syntax->tokens.at) == stores) + !is_taken;
            if (rank > best_rank) {
                best = at;
                best_rank = rank;
            }
        }
        if (stores)
            break;
    }
    taken_members.insert(2 * best + stores);
    return best;
}

/* A load of a structure is one of all its members. */
void Walker::note_loaded(tree type)
{
    type = strip_array_types(type);
    if (!RECORD_OR_UNION_TYPE_P(type) || !loaded_members.insert(key_of_record(type)).second)
        return;
    for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field)) {
        if (TREE_CODE(field) != FIELD_DECL)
            continue;
        if (DECL_NAME(field) && loaded_members.insert(key_of_member(field)).second)
            PUSH(&arena, flow.coupling.loaded, key_of_member(field));
        note_loaded(TREE_TYPE(field));
    }
}

void Walker::sight_member(Reference reference, EndKind kind)
{
    if (!flow.coupling.is_wanted || !reference.whole)
        return;
    tree type = TREE_TYPE(*reference.whole);
    if (!type || int_size_in_bytes(type) <= 0 || is_empty_type(type))
        return;
    Lvalue parts = take_apart(reference.whole);
    tree variable = tapped_variable(*parts.base);
    bool stores = kind == END_STORE, is_pointed_at = !variable && INDIRECT_REF_P(*parts.base);
    for (tree field : parts.members)
        if (!stores && loaded_members.insert(key_of_member(field)).second)
            PUSH(&arena, flow.coupling.loaded, key_of_member(field));
    if (!stores)
        note_loaded(type);

    bool may_be_stored_to =
        variable && TREE_CODE(variable) != RESULT_DECL &&
        (TREE_ADDRESSABLE(variable) || is_global_var(variable)) &&
        !DECL_HAS_VALUE_EXPR_P(variable) && !(VAR_P(variable) && DECL_HARD_REGISTER(variable)) &&
        !TREE_READONLY(variable) && RECORD_OR_UNION_TYPE_P(strip_array_types(TREE_TYPE(variable)));
    tree field = parts.members.empty() ? NULL_TREE : parts.members.front();
    if (stores ? !is_pointed_at || !field : !is_pointed_at && !may_be_stored_to)
        return;
    int at = field ? member_token(field, stores) : ABSENT;
    if (stores && (at == ABSENT || token(at).system))
        return;
    uint64_t own = field ? key_of_member(field) : 0;
    Sighting &sighting =
        sight(kind, at, field ? arena_format(&arena, "%s", name_of(field).c_str()) : "",
              parts.in_union ? key_of_record(parts.in_union) : own,
              (is_narrow(type) && field ? MEMBER_NARROW : 0) |
                  (stores && !parts.in_union ? MEMBER_NAMED : 0));
    if (stores && parts.in_union)
        PUSH(&arena, sighting.more_keys, own);
    sighting.tap = tap_object(parts.base, {kind, 0, 0, false});
}
