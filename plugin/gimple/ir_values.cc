/* A scalar whose address is not taken is a variable of the IR. All else is memory: an object that
 * is named, or what a pointer leads to. */
#include "plugin/gimple/ir_values.h"

#include <tree-eh.h>

namespace
{

const int most_enumerators = 64;
const IrType offset_type = {MOST_IR_BITS, IR_UNSIGNED};

IrOperand unknown(IrType type)
{
    return {IR_UNKNOWN, type, 0};
}

/* In C++ it has the name of its type, if there is one, in front. */
const char *enumerator_name(Arena *arena, tree type, tree name)
{
    tree scope = c_dialect_cxx() ? TYPE_IDENTIFIER(TYPE_MAIN_VARIANT(type)) : NULL_TREE;
    return scope && !IDENTIFIER_ANON_P(scope)
               ? arena_format(arena, "%s::%s", IDENTIFIER_POINTER(scope), IDENTIFIER_POINTER(name))
               : IDENTIFIER_POINTER(name);
}

IrOpcode opcode_of(tree_code code)
{
    switch (code) {
    CASE_CONVERT:
    case NON_LVALUE_EXPR:
        return IR_COPY;
    case NEGATE_EXPR:
        return IR_NEGATE;
    case BIT_NOT_EXPR:
        return IR_COMPLEMENT;
    case PLUS_EXPR:
    case POINTER_PLUS_EXPR:
        return IR_ADD;
    case MINUS_EXPR:
    case POINTER_DIFF_EXPR:
        return IR_SUBTRACT;
    case MULT_EXPR:
        return IR_MULTIPLY;
    case TRUNC_DIV_EXPR:
    case EXACT_DIV_EXPR:
        return IR_DIVIDE;
    case TRUNC_MOD_EXPR:
        return IR_REMAINDER;
    case LSHIFT_EXPR:
        return IR_SHIFT_LEFT;
    case RSHIFT_EXPR:
        return IR_SHIFT_RIGHT;
    case BIT_AND_EXPR:
        return IR_AND;
    case BIT_IOR_EXPR:
        return IR_OR;
    case BIT_XOR_EXPR:
        return IR_XOR;
    case MIN_EXPR:
        return IR_MINIMUM;
    case MAX_EXPR:
        return IR_MAXIMUM;
    case LT_EXPR:
    case GT_EXPR:
        return IR_LESS;
    case LE_EXPR:
    case GE_EXPR:
        return IR_AT_MOST;
    case EQ_EXPR:
        return IR_EQUAL;
    case NE_EXPR:
        return IR_UNEQUAL;
    default:
        return IR_OPCODE_COUNT;
    }
}

bool is_register(tree node)
{
    return TREE_CODE(node) == SSA_NAME || (is_gimple_variable(node) && is_gimple_reg(node));
}

const char *name_of(tree node)
{
    bool is_named =
        DECL_P(node) && DECL_NAME(node) && (!DECL_ARTIFICIAL(node) || TREE_CODE(node) == PARM_DECL);
    return is_named ? IDENTIFIER_POINTER(DECL_NAME(node)) : nullptr;
}

/* It may be the same memory as an object of another name. */
bool is_alias(tree decl)
{
    return VAR_P(decl) && is_global_var(decl) &&
           (lookup_attribute("alias", DECL_ATTRIBUTES(decl)) ||
            lookup_attribute("weakref", DECL_ATTRIBUTES(decl)) ||
            (DECL_ASSEMBLER_NAME_SET_P(decl) &&
             IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME_RAW(decl))[0] == '*'));
}

/* Another module's definition can take the place of a public one. */
tree constant_value(tree node)
{
    bool is_fixed = VAR_P(node) && TREE_STATIC(node) && !TREE_PUBLIC(node) && TREE_READONLY(node) &&
                    !TREE_THIS_VOLATILE(node) && DECL_INITIAL(node);
    return is_fixed && TREE_CODE(DECL_INITIAL(node)) == INTEGER_CST ? DECL_INITIAL(node) : node;
}

unsigned object_traits(tree base)
{
    unsigned traits = flag_delete_null_pointer_checks ? 0 : IR_NULLABLE;
    if (!DECL_P(base))
        return traits;
    if (VAR_OR_FUNCTION_DECL_P(base) &&
        (DECL_WEAK(base) || lookup_attribute("weakref", DECL_ATTRIBUTES(base))))
        traits |= IR_NULLABLE;
    if (TREE_CODE(base) == PARM_DECL &&
        (INTEGRAL_TYPE_P(TREE_TYPE(base)) || SCALAR_FLOAT_TYPE_P(TREE_TYPE(base))))
        traits |= IR_NUMBER;
    if (!is_global_var(base))
        return traits |
               (TREE_ADDRESSABLE(base) || TREE_CODE(base) == RESULT_DECL ? 0 : IR_PRIVATE) |
               (TREE_CODE(base) == PARM_DECL ? IR_INPUT : 0);
    bool can_be_set = name_of(base) && !TREE_READONLY(base) && !decl_function_context(base);
    return traits | (can_be_set ? IR_INPUT : 0);
}

/* As in "head.next" or "[2].size". False if the text would not tell the place. */
bool append_member(tree reference, std::string *text)
{
    if (!handled_component_p(reference))
        return TREE_CODE(reference) != MEM_REF || integer_zerop(TREE_OPERAND(reference, 1));
    tree part = TREE_OPERAND_LENGTH(reference) > 1 ? TREE_OPERAND(reference, 1) : NULL_TREE;
    if (!append_member(TREE_OPERAND(reference, 0), text))
        return false;
    if (TREE_CODE(reference) == ARRAY_REF && tree_fits_shwi_p(part))
        *text += "[" + std::to_string(tree_to_shwi(part)) + "]";
    else if (TREE_CODE(reference) != COMPONENT_REF || (DECL_NAME(part) && DECL_ARTIFICIAL(part)))
        return false;
    else if (DECL_NAME(part))
        *text += (text->empty() ? "" : ".") + std::string(IDENTIFIER_POINTER(DECL_NAME(part)));
    return true;
}

int line_of(const gimple *statement)
{
    expanded_location at = expand_location(gimple_location(statement));
    expanded_location head = expand_location(DECL_SOURCE_LOCATION(current_function_decl));
    return at.file == head.file && at.line >= head.line ? at.line - head.line + 1 : 0;
}

} // namespace

IrType ir_type(tree type)
{
    if ((!INTEGRAL_TYPE_P(type) && !POINTER_TYPE_P(type)) || TYPE_PRECISION(type) > MOST_IR_BITS)
        return {};
    IrKind kind = TREE_CODE(type) == REFERENCE_TYPE ? IR_REFERENCE
                  : POINTER_TYPE_P(type)            ? IR_POINTER
                  : TYPE_UNSIGNED(type)             ? IR_UNSIGNED
                  : TYPE_OVERFLOW_WRAPS(type)       ? IR_WRAPPING
                                                    : IR_SIGNED;
    return {uint8_t(TYPE_PRECISION(type)), uint8_t(kind)};
}

int64_t ir_number(tree constant)
{
    return sext_hwi(HOST_WIDE_INT(TREE_INT_CST_LOW(constant)),
                    std::min<unsigned>(TYPE_PRECISION(TREE_TYPE(constant)), MOST_IR_BITS));
}

IrInstruction &ValueTranslator::add(IrOpcode opcode, IrOperand left, IrOperand right)
{
    origins.push_back({statement, NULL_TREE});
    IrInstruction made = {};
    made.opcode = opcode;
    made.left = left;
    made.right = right;
    made.object = ABSENT;
    int index = PUSH(ir->arena, ir->instructions, made);
    return ir->instructions.at[index];
}

IrOperand ValueTranslator::variable(tree node)
{
    bool is_known;
    int &number = variables.get_or_insert(node, &is_known);
    if (!is_known)
        number = PUSH(ir->arena, ir->variables, IrName{name_of(node), 0});
    IrType type = ir_type(TREE_TYPE(node));
    if (type.kind == IR_POINTER && TREE_CODE(node) == PARM_DECL && DECL_ARTIFICIAL(node))
        type.kind = IR_REFERENCE;
    return {IR_VARIABLE, type, number};
}

int ValueTranslator::object(tree base)
{
    bool is_known;
    int &number = objects.get_or_insert(base, &is_known);
    if (!is_known)
        number = PUSH(ir->arena, ir->objects,
                      IrName{name_of(base) ? name_of(base) : "", object_traits(base)});
    return number;
}

IrOperand ValueTranslator::compute(IrOpcode opcode, IrType type, IrOperand left, IrOperand right)
{
    return add(opcode, left, right).target = {IR_VARIABLE, type,
                                              PUSH(ir->arena, ir->variables, IrName{})};
}

IrOperand ValueTranslator::operation(tree_code code, tree type, tree left, tree right)
{
    IrType own = ir_type(type);
    IrOpcode opcode = code == ABS_EXPR ? IR_NEGATE : opcode_of(code);
    if (!own.bits || opcode == IR_OPCODE_COUNT)
        return unknown(own);
    IrOperand first = value(left), second = right ? value(right) : IrOperand{};
    if (!first.type.bits || (right && !second.type.bits))
        return unknown(own);
    if (code == GT_EXPR || code == GE_EXPR)
        std::swap(first, second);
    if (code == POINTER_DIFF_EXPR)
        return compute(IR_COPY, own, compute(opcode, {own.bits, IR_WRAPPING}, first, second));
    IrOperand result = compute(opcode, own, first, second);
    return code == ABS_EXPR ? compute(IR_MAXIMUM, own, first, result) : result;
}

/* The last member of a structure is often longer than its type says. */
void ValueTranslator::check_indexes(tree reference)
{
    for (; handled_component_p(reference); reference = TREE_OPERAND(reference, 0)) {
        if (TREE_CODE(reference) != ARRAY_REF || CONSTANT_CLASS_P(TREE_OPERAND(reference, 1)))
            continue;
        tree last = array_ref_up_bound(reference);
        IrOperand index = value(TREE_OPERAND(reference, 1));
        if (last && tree_fits_shwi_p(last) && tree_to_shwi(last) > 0 && index.type.bits)
            add(IR_INDEX, index, {IR_CONSTANT, offset_type, tree_to_shwi(last)});
    }
}

/* Sets the object, `left`, the offset and the size. False if it may be anywhere. */
bool ValueTranslator::find_place(tree reference, IrInstruction *place)
{
    poly_int64 size, position;
    tree bytes;
    machine_mode mode;
    int is_unsigned, is_reversed = 0, is_volatile = 0;
    tree base = get_inner_reference(reference, &size, &position, &bytes, &mode, &is_unsigned,
                                    &is_reversed, &is_volatile);
    HOST_WIDE_INT offset, bits;
    const HOST_WIDE_INT farthest = HOST_WIDE_INT_1 << 48;
    if (is_reversed || !position.is_constant(&offset) || !size.is_constant(&bits) ||
        offset < -farthest || offset > farthest || bits > farthest ||
        !ADDR_SPACE_GENERIC_P(TYPE_ADDR_SPACE(TREE_TYPE(base))))
        return false;
    place->size = std::max<HOST_WIDE_INT>(bits, 0);
    place->offset = offset;
    place->object = ABSENT;
    if (TREE_CODE(base) == MEM_REF) {
        int64_t further = ir_number(TREE_OPERAND(base, 1));
        place->left = value(TREE_OPERAND(base, 0));
        if (further < -farthest || further > farthest || !place->left.type.bits)
            return false;
        place->offset += further * BITS_PER_UNIT;
        if (bytes)
            place->left = compute(IR_ADD, place->left.type, place->left, value(bytes));
        return true;
    }
    if (is_register(base) || (!DECL_P(base) && TREE_CODE(base) != STRING_CST) || is_alias(base) ||
        (VAR_P(base) && DECL_HARD_REGISTER(base)))
        return false;
    place->object = object(base);
    place->left = bytes ? value(bytes) : IrOperand{IR_CONSTANT, offset_type, 0};
    return true;
}

IrOperand ValueTranslator::address(tree node)
{
    IrType type = ir_type(TREE_TYPE(node));
    IrInstruction place = {};
    if (!type.bits || !find_place(TREE_OPERAND(node, 0), &place) || place.offset % BITS_PER_UNIT)
        return unknown(type);
    IrOperand pointer = place.left;
    if (place.object != ABSENT) {
        pointer = {IR_ADDRESS, type, place.object};
        if (place.left.kind != IR_CONSTANT || place.left.number != 0)
            pointer = compute(IR_ADD, type, pointer, place.left);
    }
    IrOperand offset = {IR_CONSTANT, offset_type, place.offset / BITS_PER_UNIT};
    return place.offset ? compute(IR_ADD, type, pointer, offset) : pointer;
}

IrOperand ValueTranslator::load(tree reference)
{
    IrType type = ir_type(TREE_TYPE(reference));
    IrInstruction place = {};
    check_indexes(reference);
    if (TREE_THIS_VOLATILE(reference) || !find_place(reference, &place))
        return unknown(type);
    if (place.object == ABSENT && place.left.kind == IR_VARIABLE)
        add(IR_DEREFERENCE, place.left);
    if (!type.bits || type.bits > place.size)
        return unknown(type);
    place.target = compute(IR_LOAD, type, place.left);
    place.opcode = IR_LOAD;
    ir->instructions.at[ir->instructions.count - 1] = place;
    origins.back().reference = reference;
    return place.target;
}

IrOperand ValueTranslator::value(tree node)
{
    node = constant_value(node);
    tree_code code = TREE_CODE(node);
    IrType type = ir_type(TREE_TYPE(node));
    if (code == INTEGER_CST && type.bits)
        return {IR_CONSTANT, type, ir_number(node)};
    if (is_register(node))
        return type.bits ? variable(node) : unknown(type);
    if (code == ADDR_EXPR)
        return address(node);
    if (DECL_P(node) || REFERENCE_CLASS_P(node))
        return load(node);
    if (UNARY_CLASS_P(node) || BINARY_CLASS_P(node))
        return operation(code, TREE_TYPE(node), TREE_OPERAND(node, 0),
                         BINARY_CLASS_P(node) ? TREE_OPERAND(node, 1) : NULL_TREE);
    return unknown(type);
}

void ValueTranslator::store(tree reference, IrOperand source)
{
    IrInstruction place = {};
    check_indexes(reference);
    if (!find_place(reference, &place)) {
        tree base = get_base_address(reference);
        add(IR_CLOBBER);
        if (base && is_register(base))
            assign(base, unknown(ir_type(TREE_TYPE(base))));
        else if (base && DECL_P(base))
            add(IR_STORE).object = object(base);
        return;
    }
    if (place.object == ABSENT && place.left.kind == IR_VARIABLE)
        add(IR_DEREFERENCE, place.left);
    bool is_kept = source.type.bits <= place.size && !TREE_THIS_VOLATILE(reference) &&
                   source.type.bits == ir_type(TREE_TYPE(reference)).bits &&
                   !stmt_can_throw_internal(cfun, const_cast<gimple *>(statement));
    place.opcode = IR_STORE;
    place.right = is_kept ? source : IrOperand{};
    add(IR_STORE) = place;
    origins.back().reference = reference;
}

void ValueTranslator::assign(tree target, IrOperand source)
{
    if (!is_register(target))
        return store(target, source);
    IrType type = ir_type(TREE_TYPE(target));
    if (!type.bits)
        return;
    IrOperand own = variable(target);
    IrInstruction *last =
        origins.empty() ? nullptr : &ir->instructions.at[ir->instructions.count - 1];
    /* An operation of this statement can put its result straight into the target. */
    if (source.kind == IR_VARIABLE && last && origins.back().statement == statement &&
        ir_has_target(last->opcode) && last->target.number == source.number &&
        source.type.bits == own.type.bits && source.type.kind == own.type.kind)
        last->target = own;
    else
        add(IR_COPY, source.type.bits ? source : unknown(type)).target = own;
}

void ValueTranslator::add_parameter(tree parameter)
{
    tree type = TREE_TYPE(parameter);
    IrParameter made = {unknown({}), name_of(parameter) ? name_of(parameter) : "", {}};
    if (!is_register(parameter))
        made.value = {IR_ADDRESS, ir_type(ptr_type_node), object(parameter)};
    else if (ir_type(type).bits && name_of(parameter))
        made.value = variable(parameter);
    else if (SCALAR_FLOAT_TYPE_P(type))
        made.value.type.kind = IR_REAL;
    if (TREE_CODE(type) == ENUMERAL_TYPE && list_length(TYPE_VALUES(type)) <= most_enumerators)
        for (tree item = TYPE_VALUES(type); item; item = TREE_CHAIN(item)) {
            tree number = TREE_VALUE(item);
            number = TREE_CODE(number) == CONST_DECL ? DECL_INITIAL(number) : number;
            if (number && TREE_CODE(number) == INTEGER_CST)
                PUSH(ir->arena, made.enumerators,
                     IrEnumerator{enumerator_name(ir->arena, type, TREE_PURPOSE(item)),
                                  int64_t(TREE_INT_CST_LOW(number))});
        }
    PUSH(ir->arena, ir->parameters, made);
}

/* A member that has no text is "?". */
void ValueTranslator::add_names(const bool *kept)
{
    for (int i = 0; i < ir->instructions.count; i++) {
        IrInstruction &each = ir->instructions.at[i];
        const Origin &origin = origins[size_t(i)];
        bool sets = each.opcode == IR_STORE
                        ? each.right.kind != IR_UNKNOWN
                        : ir_has_target(each.opcode) && ir->variables.at[each.target.number].name;
        if (kept[i] && sets)
            each.line = line_of(origin.statement);
        std::string member;
        if (kept[i] && origin.reference && (sets || each.opcode == IR_LOAD))
            each.member = append_member(origin.reference, &member)
                              ? arena_format(ir->arena, "%s", member.c_str())
                              : "?";
    }
}
