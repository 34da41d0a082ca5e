#include "tools/solver/body.h"

#include "tools/base/text.h"

enum {
    MOST_STATES = 1 << 22,
    MOST_STATE_STEPS = 10000 /* in one block, so that following a state needs little stack */
};

typedef struct {
    Body *body;
    Cursor code, names;
    GArray *temporaries, *named; /* guint: variables */
    int last_numbers[IR_OPCODE_COUNT];
    guint state_steps;
} Decoder;

static int64_t read_signed(Cursor *in)
{
    uint64_t folded = cursor_number(in);
    return (int64_t)(folded >> 1 ^ -(folded & 1));
}

static int64_t read_within(Cursor *in, int64_t limit)
{
    int64_t number = read_signed(in);
    cursor_require(in, number > -limit && number < limit);
    return in->failed ? 0 : number;
}

static const char *read_name(Decoder *decoder)
{
    Cursor bytes = cursor_bytes(&decoder->names);
    return bytes.left ? pool_take(decoder->body->pool,
                                  text_to_line((const char *)bytes.next, (gssize)bytes.left))
                      : "";
}

static IrType read_type(Cursor *in, bool needs_bits)
{
    uint32_t code = cursor_below(in, 8 * (8 + MOST_IR_BITS + 1)), size = code / 8;
    cursor_require(in, code % 8 < IR_KIND_COUNT && (size > 0 || !needs_bits));
    return (IrType){size > 8 ? size - 8 : 8 * size, code % 8};
}

static int take_object(Decoder *decoder, uint32_t number)
{
    GArray *objects = decoder->body->objects;
    if (number == objects->len) {
        IrObject object = {.traits = cursor_below(&decoder->code, UINT32_MAX)};
        object.name = read_name(decoder);
        g_array_append_val(objects, object);
    }
    return (int)number;
}

static IrOperand new_variable(Decoder *decoder, bool is_named)
{
    GArray *variables = decoder->body->variables;
    IrVariable variable = {.type = read_type(&decoder->code, true), .slot = -1};
    variable.name = is_named ? read_name(decoder) : NULL;
    g_array_append_val(is_named ? decoder->named : decoder->temporaries, variables->len);
    g_array_append_val(variables, variable);
    return (IrOperand){IR_VARIABLE, variable.type, variables->len - 1};
}

static IrOperand known_variable(Decoder *decoder, uint32_t code)
{
    const GArray *list = code % 2 ? decoder->named : decoder->temporaries;
    cursor_require(&decoder->code, code / 2 < list->len);
    if (decoder->code.failed)
        return (IrOperand){0};
    guint index = g_array_index(list, guint, code % 2 ? code / 2 : list->len - 1 - code / 2);
    return (IrOperand){IR_VARIABLE, VARIABLE(decoder->body, index)->type, index};
}

static IrOperand read_operand(Decoder *decoder)
{
    Cursor *in = &decoder->code;
    uint32_t code = cursor_below(in, UINT32_MAX);
    if (code >= IR_CODE_VARIABLE)
        return known_variable(decoder, code - IR_CODE_VARIABLE);
    if (code >= IR_CODE_NEW_TEMPORARY)
        return new_variable(decoder, code == IR_CODE_NEW_NAMED);
    IrOperand operand = {.type = read_type(in, code != IR_CODE_UNKNOWN)};
    if (code == IR_CODE_CONSTANT)
        return (IrOperand){IR_CONSTANT, operand.type, read_signed(in)};
    if (code == IR_CODE_ADDRESS)
        return (IrOperand){IR_ADDRESS, operand.type,
                           take_object(decoder, cursor_below(in, decoder->body->objects->len + 1))};
    return operand;
}

static void read_place(Decoder *decoder, IrInstruction *access)
{
    const int64_t farthest = INT64_C(1) << 56;
    Cursor *in = &decoder->code;
    uint32_t object = cursor_below(in, decoder->body->objects->len + 2);
    access->object = object ? take_object(decoder, object - 1) : -1;
    access->left = read_operand(decoder);
    access->offset = read_within(in, farthest);
    access->size = (int64_t)cursor_number(in);
    cursor_require(in, access->size >= 0 && access->size < farthest);
    access->member = read_name(decoder);
}

static void read_probe(Decoder *decoder, IrInstruction *probe)
{
    Cursor *in = &decoder->code;
    guint states = decoder->body->state_count;
    int *last = &decoder->last_numbers[probe->opcode];
    probe->state = (int)cursor_below(in, states + 1) - 1;
    int64_t number = *last + read_within(in, INT32_MAX);
    cursor_require(in, number > -INT32_MAX / 2 && number < INT32_MAX / 2 &&
                           (probe->state >= 0 || probe->opcode <= IR_MARK) &&
                           (probe->opcode != IR_ADD_TO_STATE || number >= 0) &&
                           (probe->opcode != IR_COPY_STATE || (number >= 0 && number < states)));
    probe->number = *last = (int)number;
    decoder->state_steps += probe->opcode > IR_SET_STATE;
    cursor_require(in, decoder->state_steps <= MOST_STATE_STEPS);
}

static bool fits_edges(IrOpcode opcode, int count)
{
    return opcode >= IR_RETURN ? count == 0
           : opcode == IR_GOTO ? count == 1
           : opcode == IR_IF   ? count == 2
                               : count > 0;
}

static void read_edges(Decoder *decoder, IrInstruction *end)
{
    Cursor *in = &decoder->code;
    Body *body = decoder->body;
    guint block = body->blocks->len;
    uint64_t high = 0;
    decoder->state_steps = 0;
    end->first_edge = (int)body->edges->len;
    end->edge_count = (int)cursor_below(in, INT32_MAX);
    cursor_require(in, fits_edges(end->opcode, end->edge_count));
    for (int i = 0; i < end->edge_count && !in->failed; i++) {
        IrEdge edge = {.target = (int)(block + 1 + read_within(in, INT32_MAX / 2))};
        if (end->opcode == IR_SWITCH && i > 0) {
            edge.low = (int64_t)(high + (uint64_t)read_signed(in));
            edge.high = (int64_t)(high = (uint64_t)edge.low + cursor_number(in));
        }
        g_array_append_val(body->edges, edge);
        g_array_append_val(body->edge_sources, block);
    }
    IrBlock made = {block ? BLOCK(body, block - 1)->last + 1 : 0, body->instructions->len,
                    pool_array(body->pool, sizeof(guint))};
    g_array_append_val(body->blocks, made);
}

static void read_instruction(Decoder *decoder)
{
    Cursor *in = &decoder->code;
    IrOpcode opcode = cursor_below(in, IR_OPCODE_COUNT);
    IrInstruction made = {.opcode = opcode, .object = -1};
    if (ir_has_target(opcode)) {
        made.target = read_operand(decoder);
        cursor_require(in, made.target.kind == IR_VARIABLE);
    }
    if (ir_has_place(opcode))
        read_place(decoder, &made);
    else if (ir_has_left(opcode))
        made.left = read_operand(decoder);
    if (ir_has_right(opcode))
        made.right = read_operand(decoder);
    if (!in->failed && (opcode == IR_STORE || (ir_has_target(opcode) &&
                                               VARIABLE(decoder->body, made.target.number)->name)))
        made.line = (int)cursor_below(&decoder->names, INT32_MAX);
    if (ir_is_probe(opcode))
        read_probe(decoder, &made);
    if (opcode >= IR_GOTO)
        read_edges(decoder, &made);
    g_array_append_val(decoder->body->instructions, made);
}

static void read_parameter(Decoder *decoder)
{
    Body *body = decoder->body;
    IrParameter made = {.value = read_operand(decoder),
                        .enumerators = pool_array(body->pool, sizeof(IrEnumerator))};
    made.name = made.value.kind == IR_VARIABLE  ? VARIABLE(body, made.value.number)->name
                : made.value.kind == IR_ADDRESS ? OBJECT(body, made.value.number)->name
                                                : read_name(decoder);
    cursor_require(&decoder->code, made.name != NULL);
    Cursor *in = &decoder->names;
    for (uint64_t left = cursor_number(in); left > 0 && !in->failed; left--) {
        IrEnumerator enumerator = {.name = read_name(decoder)};
        enumerator.value = read_signed(in);
        g_array_append_val(made.enumerators, enumerator);
    }
    g_array_append_val(body->parameters, made);
}

/* Nothing leads back to the entry. */
static bool link_blocks(Body *body)
{
    guint count = body->blocks->len;
    if (count == 0 || BLOCK(body, count - 1)->last + 1 != body->instructions->len)
        return false;
    for (guint i = 0; i < body->edges->len; i++) {
        int target = EDGE(body, i)->target;
        if (target <= 0 || (guint)target >= count)
            return false;
        g_array_append_val(BLOCK(body, target)->sources, i);
    }
    return true;
}

/* Most temporaries are written and read within one block, and need no place in a merge. */
static void give_slots(Body *body)
{
    g_autofree guint *written_in = ZEROED(guint, body->variables->len);
    guint block = 1;
    EACH_ELEMENT (const IrInstruction, each, body->instructions) {
        const IrOperand *reads[] = {&each->left, &each->right};
        for (size_t i = 0; i < G_N_ELEMENTS(reads); i++)
            if (reads[i]->kind == IR_VARIABLE && written_in[reads[i]->number] != block &&
                VARIABLE(body, reads[i]->number)->slot < 0)
                VARIABLE(body, reads[i]->number)->slot = (int)body->slot_count++;
        if (ir_has_target(each->opcode))
            written_in[each->target.number] = block;
        block += each->opcode >= IR_GOTO;
    }
}

static Body *body_new(void)
{
    Pool *pool = pool_new();
    return POOL_MAKE(pool, Body, .pool = pool, .lookups = pool_array(pool, sizeof(int)),
                     .variables = pool_array(pool, sizeof(IrVariable)),
                     .objects = pool_array(pool, sizeof(IrObject)),
                     .parameters = pool_array(pool, sizeof(IrParameter)),
                     .instructions = pool_array(pool, sizeof(IrInstruction)),
                     .edges = pool_array(pool, sizeof(IrEdge)),
                     .edge_sources = pool_array(pool, sizeof(guint)),
                     .blocks = pool_array(pool, sizeof(IrBlock)));
}

Body *body_read(ByteView code, ByteView names)
{
    g_autoptr(Body) body = body_new();
    Decoder decoder = {body, cursor_over(code), cursor_over(names),
                       .temporaries = pool_array(body->pool, sizeof(guint)),
                       .named = pool_array(body->pool, sizeof(guint))};
    Cursor *in = &decoder.code;
    body->is_complete = cursor_number(in) == 0;
    body->state_count = cursor_below(in, MOST_STATES);
    for (uint64_t left = cursor_number(in); left > 0 && !in->failed; left--)
        g_array_append_vals(body->lookups, &(int){(int)cursor_below(in, UINT16_MAX + 1)}, 1);
    for (uint64_t left = cursor_number(in); left > 0 && !in->failed; left--)
        read_parameter(&decoder);
    while (in->left > 0)
        read_instruction(&decoder);
    if (in->failed || decoder.names.failed || !link_blocks(body))
        return NULL;
    give_slots(body);
    return g_steal_pointer(&body);
}

void body_free(Body *body)
{
    pool_free(body->pool);
}

int probe_result(const Body *body, const IrInstruction *probe, int value)
{
    guint sum = (guint)value + (guint)probe->number;
    switch (probe->opcode) {
    case IR_SET_STATE:
        return probe->number;
    case IR_ADD_TO_STATE:
        return (int)sum;
    case IR_LOOK_UP:
        return sum < body->lookups->len ? g_array_index(body->lookups, int, sum) : 0;
    default:
        return value;
    }
}
