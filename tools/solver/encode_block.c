/* The terms for one copy of a block. */
#include "tools/solver/arithmetic.h"
#include "tools/solver/encoding.h"

static Term *place_of(Encoding *encoding, const Entrance *state, int64_t variable)
{
    int slot = VARIABLE(encoding->body, variable)->slot;
    return slot < 0 ? &encoding->temporaries[variable] : &state->values[slot];
}

/* Two objects may have one address, as the end of one and the start of the next do. */
static Term address_term(Encoding *encoding, IrOperand address)
{
    Terms *terms = encoding->terms;
    Term *known = &encoding->addresses[address.number];
    if (!*known) {
        *known = unknown_value(terms, address.type.bits);
        if (!(OBJECT(encoding->body, address.number)->traits & IR_NULLABLE))
            encoding->axioms =
                both(terms, encoding->axioms, negation(terms, is_zero(terms, *known)));
    }
    return converted(terms, *known, address.type, address.type.bits);
}

Term operand_term(Encoding *encoding, const Entrance *state, IrOperand operand)
{
    switch (operand.kind) {
    case IR_VARIABLE:
        return *place_of(encoding, state, operand.number);
    case IR_CONSTANT:
        return number(encoding->terms, operand.type.bits, (guint64)operand.number);
    case IR_ADDRESS:
        return address_term(encoding, operand);
    default:
        return unknown_value(encoding->terms, MAX(operand.type.bits, 1));
    }
}

/* The value if the premise is granted, and otherwise an unknown one. */
static Term guarded(Encoding *encoding, guint instruction, Premise premise, Term value)
{
    Terms *terms = encoding->terms;
    if (!encoding->options.names_premises)
        return value;
    if (!encoding->literals[instruction]) {
        encoding->literals[instruction] = premise.literal = unknown_truth(terms);
        g_array_append_val(encoding->premises, premise);
    }
    return selection(terms, encoding->literals[instruction], value,
                     unknown_value(terms, width_of(terms, value)));
}

/* A copy of a pointer has to stay the same term, or its members would be other places. */
static Term assigned(Encoding *encoding, guint at, IrOperand source, Term value)
{
    const IrInstruction *each = INSTRUCTION(encoding->body, at);
    bool is_plain = each->opcode == IR_COPY || each->opcode == IR_STORE;
    IrType type = each->opcode == IR_STORE ? source.type : each->target.type;
    if (each->line == 0 || (ir_is_pointer(type) && (!is_plain || source.kind == IR_VARIABLE)))
        return value;
    return guarded(encoding, at, (Premise){.kind = PREMISE_ASSIGNMENT, .index = at}, value);
}

static void forbid(Encoding *encoding, const Entrance *state, Term undefined)
{
    encoding->misbehaves = either(encoding->terms, encoding->misbehaves,
                                  both(encoding->terms, state->taken, undefined));
}

static Term note_choice(Encoding *encoding, guint at, Term value)
{
    g_array_append_vals(encoding->choices, &(OpenChoice){at, value}, 1);
    return value;
}

static Term computed(Encoding *encoding, guint at, const Entrance *state)
{
    Terms *terms = encoding->terms;
    const IrInstruction *each = INSTRUCTION(encoding->body, at);
    guint bits = each->target.type.bits;
    bool has_right = ir_has_right(each->opcode);
    if (each->left.kind == IR_UNKNOWN || (has_right && each->right.kind == IR_UNKNOWN))
        return note_choice(encoding, at, unknown_value(terms, bits));
    Term left = operand_term(encoding, state, each->left), undefined;
    if (each->opcode == IR_LOAD)
        return assigned(
            encoding, at, each->left,
            note_choice(encoding, at, memory_load(&encoding->memories, state->memory, each, left)));
    Term right = has_right ? operand_term(encoding, state, each->right) : NULL;
    guint64 cost = circuit_cost(terms, each, left, right);
    if (encoding->cost + cost > encoding->options.most_cost)
        return unknown_value(terms, bits);
    encoding->cost += cost;
    Term result = operation_term(terms, each, left, right, &undefined);
    forbid(encoding, state, undefined);
    if (undefined != terms->no)
        result = selection(terms, undefined, unknown_value(terms, bits), result);
    return assigned(encoding, at, each->left, result);
}

static void encode_effect(Encoding *encoding, guint at, Entrance *state)
{
    const IrType wide = {MOST_IR_BITS, IR_UNSIGNED};
    const Terms *terms = encoding->terms;
    const IrInstruction *each = INSTRUCTION(encoding->body, at);
    Term left = operand_term(encoding, state, each->left);
    Term right = each->right.kind == IR_UNKNOWN ? NULL : operand_term(encoding, state, each->right);
    if (each->opcode == IR_STORE)
        state->memory = memory_store(&encoding->memories, state->memory, each, left,
                                     right ? assigned(encoding, at, each->right, right) : NULL);
    else if (each->left.kind == IR_UNKNOWN)
        return;
    else if (each->opcode == IR_DEREFERENCE)
        forbid(encoding, state, is_zero(terms, left));
    else if (right)
        forbid(
            encoding, state,
            negation(terms, at_most(terms, wide, converted(terms, left, each->left.type, wide.bits),
                                    converted(terms, right, each->right.type, wide.bits))));
}

void encode_instructions(Encoding *encoding, guint block, Entrance *state)
{
    const IrBlock *own = BLOCK(encoding->body, block);
    for (guint at = own->first; at < own->last; at++) {
        const IrInstruction *each = INSTRUCTION(encoding->body, at);
        if (ir_has_target(each->opcode)) {
            Term value = computed(encoding, at, state);
            *place_of(encoding, state, each->target.number) = value;
        } else if (each->opcode == IR_CLOBBER) {
            state->memory = memory_clobber(&encoding->memories, state->memory);
        } else if (!ir_is_probe(each->opcode)) {
            encode_effect(encoding, at, state);
        }
    }
}

static void encode_labels(Encoding *encoding, const IrInstruction *end, Term tested, Term *taken)
{
    const Terms *terms = encoding->terms;
    IrType type = end->left.type;
    Term any = terms->no;
    for (int i = 1; i < end->edge_count; i++) {
        const IrEdge *edge = EDGE(encoding->body, end->first_edge + i);
        Term from = at_most(terms, type, number(terms, type.bits, (guint64)edge->low), tested);
        Term to = at_most(terms, type, tested, number(terms, type.bits, (guint64)edge->high));
        taken[i] = both(terms, from, to);
        any = either(terms, any, taken[i]);
    }
    taken[0] = negation(terms, any);
}

Term *encode_edges(Encoding *encoding, guint block, const Entrance *state)
{
    Terms *terms = encoding->terms;
    const IrInstruction *end = block_end(encoding->body, block);
    Term *taken = ZEROED(Term, end->edge_count);
    if (end->left.kind == IR_UNKNOWN) {
        Term rest = terms->yes;
        for (int i = 0; i < end->edge_count; i++) {
            Term chosen = i + 1 < end->edge_count ? unknown_truth(terms) : terms->yes;
            taken[i] = both(terms, rest, chosen);
            rest = both(terms, rest, negation(terms, chosen));
        }
        return taken;
    }
    Term tested = guarded(encoding, BLOCK(encoding->body, block)->last,
                          (Premise){.kind = PREMISE_TEST, .index = block},
                          operand_term(encoding, state, end->left));
    if (end->opcode == IR_SWITCH) {
        encode_labels(encoding, end, tested, taken);
    } else {
        taken[1] = is_zero(terms, tested);
        taken[0] = negation(terms, taken[1]);
    }
    return taken;
}
