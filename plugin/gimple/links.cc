#include "plugin/gimple/links.h"

#include <cgraph.h>

#include "plugin/core/target.h"
#include "plugin/gcc/language.h"
#include "plugin/gimple/hooks.h"
#include "plugin/source/keys.h"
#include "plugin/source/shared.h"

namespace
{

/* A body that is only there to be inlined has none of its own. */
bool has_address(tree function)
{
    if (lookup_attribute("always_inline", DECL_ATTRIBUTES(function)) || !TREE_PUBLIC(function))
        return is_address_taken(function) || cgraph_node::get(function)->address_taken ||
               DECL_VIRTUAL_P(function);
    return !DECL_EXTERNAL(function) || DECL_COMDAT(function);
}

/* Which of a call's two words has the choice at this position, and where. */
std::pair<int, uint64_t> place_of_choice(uint32_t position)
{
    return position < FIRST_CHOICES
               ? std::pair(int(CALL_STATE), uint64_t(32 + position * CHOICE_BITS))
               : std::pair(int(CHOICES_STATE), uint64_t(position - FIRST_CHOICES) * CHOICE_BITS);
}

} // namespace

uint32_t name_digest(tree function)
{
    return uint32_t(key_of_name(DECL_ORIGIN(function)) >> 32) | 1;
}

tree LinkFiller::state(int index)
{
    tree &variable = states[size_t(index)];
    if (!variable) {
        variable = create_tmp_var(uint64_type_node, "blkflow");
        TREE_THIS_VOLATILE(variable) = TREE_SIDE_EFFECTS(variable) = function.volatile_states;
        suppress_warning(variable);
    }
    return variable;
}

tree LinkFiller::read(int index)
{
    return index == ABSENT ? word_constant(0)
                           : out->compute(uint64_type_node, VAR_DECL, state(index));
}

void LinkFiller::set(int index, tree value)
{
    out->add(gimple_build_assign(state(index), value));
}

tree LinkFiller::combine(tree_code code, tree word, tree other)
{
    return out->compute(uint64_type_node, code, word, other);
}

void LinkFiller::enter(const LinkOp &op)
{
    tree own = cfun->decl, address = word_constant(0);
    if (function.may_be_pointed_at && has_address(own)) {
        address = word_of(out, build_fold_addr_expr(own));
        for (tree thunk : thunks_of(own))
            if (cgraph_node::get(thunk) && cgraph_node::get(thunk)->definition)
                call_hook(out, HOOK_THUNK, {word_of(out, build_fold_addr_expr(thunk)), address});
    }
    /* On bare metal, an interrupt may reuse the place of a call that has been taken. */
    EACH (other, function.link_slots[0])
        if (is_bare_metal && other->kind == LINK_CHOICES)
            set(other->state, call_hook(out, HOOK_CHOICES, {}));
    set(op.state, call_hook(out, HOOK_ENTER, {address, word_constant(op.number)}));
}

void LinkFiller::take(const LinkOp &op)
{
    tree source = read(CALL_STATE);
    if (op.number >= FIRST_CHOICES && op.number < MOST_CHOICES) {
        auto [word, shift] = place_of_choice(op.number);
        tree choice = combine(BIT_AND_EXPR, combine(RSHIFT_EXPR, read(word), word_constant(shift)),
                              word_constant((1 << CHOICE_BITS) - 1));
        source = combine(PLUS_EXPR, source, choice);
    }
    set(op.state, source);
}

void LinkFiller::call(const LinkOp &op)
{
    tree words[] = {word_constant(op.number), word_constant(0)};
    for (const LinkOp &choice : std::exchange(choices, {})) {
        auto [word, shift] = place_of_choice(choice.number);
        tree number = combine(MIN_EXPR, read(choice.state), word_constant((1 << CHOICE_BITS) - 1));
        words[word] =
            combine(BIT_IOR_EXPR, combine(LSHIFT_EXPR, number, word_constant(shift)), words[word]);
    }
    call_hook(out, HOOK_CALL,
              {words[CALL_STATE], words[CHOICES_STATE], word_constant(uint64_t(op.other))});
}

/* A caller that has the body at hand, and calls it by name, does not ask whether it has probes. */
void LinkFiller::leave(const LinkOp &op)
{
    tree own = cfun->decl;
    if (op.state != ABSENT)
        call_hook(out, HOOK_LINK, {read(op.state), read(CALL_STATE)});
    if (op.number && (TREE_PUBLIC(own) || has_address(own)))
        call_hook(out, HOOK_LEAVE, {read(CALL_STATE), word_constant(name_digest(own))});
}

void LinkFiller::emit(const LinkOp &op)
{
    switch (op.kind) {
    case LINK_ENTER:
        enter(op);
        break;
    case LINK_CHOICES:
        if (!is_bare_metal)
            set(op.state, call_hook(out, HOOK_CHOICES, {}));
        break;
    case LINK_TAKE:
        take(op);
        break;
    case LINK_SET:
        set(op.state, word_constant(op.number));
        break;
    case LINK_ADD:
        set(op.state, combine(PLUS_EXPR, read(op.other), word_constant(op.number)));
        break;
    case LINK_USE:
        if (op.other < FIRST_CHOICES)
            call_hook(
                out, HOOK_PASS,
                {read(op.state), word_constant(uint64_t(op.other)), word_constant(op.number)});
        else
            call_hook(out, HOOK_LINK, {read(op.state), word_constant(op.number)});
        break;
    case LINK_CHOOSE:
        choices.push_back(op);
        break;
    case LINK_CALL:
        call(op);
        break;
    case LINK_LEAVE:
        leave(op);
        break;
    }
}

void LinkFiller::add_probes(Emitter *emitter, int slot)
{
    out = emitter;
    if (function.link_slots)
        EACH (op, function.link_slots[slot])
            emit(*op);
}
