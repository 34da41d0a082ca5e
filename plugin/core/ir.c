/* Variables and objects are numbered anew, in the order in which the written code names them. */
#include "plugin/core/ir.h"

typedef struct {
    const Ir *ir;
    Bytes code, names;
    int *variable_numbers, *object_numbers; /* plus 1 */
    int temporary_count, named_count, object_count;
    int block;
    int last_numbers[IR_OPCODE_COUNT];
} Writer;

static void put_signed(Bytes *bytes, int64_t number)
{
    put_number(bytes, (uint64_t)number << 1 ^ (number < 0 ? UINT64_MAX : 0));
}

static void put_typed(Writer *writer, IrOperandCode code, IrType type)
{
    put_number(&writer->code, code);
    put_number(&writer->code, type.kind + 8U * (type.bits % 8 ? 8U + type.bits : type.bits / 8U));
}

/* `shift` is 1 for an index?. */
static void put_object(Writer *writer, int64_t object, int shift)
{
    int *number = &writer->object_numbers[object];
    bool is_new = *number == 0;
    if (is_new)
        *number = ++writer->object_count;
    put_number(&writer->code, (uint64_t)*number - 1 + (uint64_t)shift);
    if (is_new) {
        put_number(&writer->code, writer->ir->objects.at[object].traits);
        put_text(&writer->names, writer->ir->objects.at[object].name);
    }
}

static void put_variable(Writer *writer, IrOperand operand)
{
    const char *name = writer->ir->variables.at[operand.number].name;
    int *number = &writer->variable_numbers[operand.number];
    if (*number > 0) {
        int code = name ? 2 * *number - 1 : 2 * (writer->temporary_count - *number);
        put_number(&writer->code, IR_CODE_VARIABLE + (uint64_t)code);
        return;
    }
    *number = name ? ++writer->named_count : ++writer->temporary_count;
    put_typed(writer, name ? IR_CODE_NEW_NAMED : IR_CODE_NEW_TEMPORARY, operand.type);
    if (name)
        put_text(&writer->names, name);
}

static void put_operand(Writer *writer, IrOperand operand)
{
    if (operand.kind == IR_VARIABLE) {
        put_variable(writer, operand);
    } else if (operand.kind == IR_ADDRESS) {
        put_typed(writer, IR_CODE_ADDRESS, operand.type);
        put_object(writer, operand.number, 0);
    } else if (operand.kind == IR_CONSTANT) {
        put_typed(writer, IR_CODE_CONSTANT, operand.type);
        put_signed(&writer->code, operand.number);
    } else {
        put_typed(writer, IR_CODE_UNKNOWN, operand.type);
    }
}

static void put_place(Writer *writer, const IrInstruction *access)
{
    if (access->object == ABSENT)
        put_number(&writer->code, 0);
    else
        put_object(writer, access->object, 1);
    put_operand(writer, access->left);
    put_signed(&writer->code, access->offset);
    put_number(&writer->code, (uint64_t)access->size);
    put_text(&writer->names, access->member ? access->member : "");
}

static void put_edges(Writer *writer, const IrInstruction *end)
{
    uint64_t high = 0;
    writer->block++;
    put_number(&writer->code, (uint64_t)end->edge_count);
    for (int i = 0; i < end->edge_count; i++) {
        const IrEdge *edge = &writer->ir->edges.at[end->first_edge + i];
        put_signed(&writer->code, edge->target - writer->block);
        if (end->opcode != IR_SWITCH || i == 0)
            continue;
        put_signed(&writer->code, (int64_t)((uint64_t)edge->low - high));
        high = (uint64_t)edge->high;
        put_number(&writer->code, high - (uint64_t)edge->low);
    }
}

static void put_instruction(Writer *writer, const IrInstruction *each)
{
    IrOpcode opcode = each->opcode;
    put_number(&writer->code, opcode);
    if (ir_has_target(opcode))
        put_operand(writer, each->target);
    if (ir_has_place(opcode))
        put_place(writer, each);
    else if (ir_has_left(opcode))
        put_operand(writer, each->left);
    if (ir_has_right(opcode))
        put_operand(writer, each->right);
    if (opcode == IR_STORE ||
        (ir_has_target(opcode) && writer->ir->variables.at[each->target.number].name))
        put_number(&writer->names, (uint64_t)each->line);
    if (ir_is_probe(opcode)) {
        put_number(&writer->code, (uint64_t)each->state + 1);
        put_signed(&writer->code, (int64_t)each->number - writer->last_numbers[opcode]);
        writer->last_numbers[opcode] = each->number;
    }
    if (opcode >= IR_GOTO)
        put_edges(writer, each);
}

static void put_parameter(Writer *writer, const IrParameter *parameter)
{
    put_operand(writer, parameter->value);
    if (parameter->value.kind == IR_UNKNOWN)
        put_text(&writer->names, parameter->name);
    put_number(&writer->names, (uint64_t)parameter->enumerators.count);
    EACH (enumerator, parameter->enumerators) {
        put_text(&writer->names, enumerator->name);
        put_signed(&writer->names, enumerator->value);
    }
}

static void put_sized(Bytes *out, const Bytes *bytes)
{
    put_number(out, (uint64_t)bytes->data.count);
    put_raw(out, bytes->data.at, (size_t)bytes->data.count);
}

void write_ir(const Ir *ir, const bool *kept, int function, Bytes *out)
{
    Writer writer = {
        .ir = ir,
        .code.arena = ir->arena,
        .names.arena = ir->arena,
        .variable_numbers = arena_alloc(ir->arena, (size_t)ir->variables.count * sizeof(int)),
        .object_numbers = arena_alloc(ir->arena, (size_t)ir->objects.count * sizeof(int)),
    };
    put_number(&writer.code, ir->traits);
    put_number(&writer.code, (uint64_t)ir->state_count);
    put_list(&writer.code, &ir->lookups);
    put_number(&writer.code, (uint64_t)ir->parameters.count);
    EACH (parameter, ir->parameters)
        put_parameter(&writer, parameter);
    for (int i = 0; i < ir->instructions.count; i++)
        if (kept[i])
            put_instruction(&writer, &ir->instructions.at[i]);
    put_number(out, (uint64_t)function);
    put_sized(out, &writer.code);
    put_sized(out, &writer.names);
}
