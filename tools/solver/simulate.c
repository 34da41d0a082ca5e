#include "tools/solver/arithmetic.h"
#include "tools/solver/simulator.h"

enum {
    MOST_VISITS = 20000,
    MOST_STEPS = 1000000,
    SOME_ADDRESS = 0x1000
};

static const IrType edge_type = {32, IR_UNSIGNED};

Script *script_new(guint64 seed)
{
    Script script = {seed, g_array_new(false, false, sizeof(Setting)),
                     g_array_new(false, false, sizeof(guint))};
    return g_memdup2(&script, sizeof script);
}

Script *script_copy(const Script *script)
{
    Script copy = {script->seed, g_array_copy(script->settings), g_array_copy(script->guide)};
    return g_memdup2(&copy, sizeof copy);
}

void script_free(Script *script)
{
    g_array_unref(script->settings);
    g_array_unref(script->guide);
    g_free(script);
}

Simulator *simulator_new(const Body *body)
{
    Simulator *simulator = g_new(Simulator, 1);
    *simulator = (Simulator){
        .body = body,
        .constants = g_array_new(false, false, sizeof(guint64)),
        .trace = {.visits = g_array_new(false, false, sizeof(guint)),
                  .edges = g_array_new(false, false, sizeof(guint)),
                  .hits = g_array_new(false, false, sizeof(Hit)),
                  .choices = g_array_new(false, false, sizeof(Choice)),
                  .hints = g_array_new(false, false, sizeof(Hint)),
                  .surprises = g_array_new(false, false, sizeof(guint))},
        .variables = zeroed(body->variables->len, sizeof *simulator->variables),
        .visit_counts = zeroed(body->blocks->len, sizeof *simulator->visit_counts),
        .set_in = ZEROED(guint64, body->instructions->len + body->variables->len),
        .states = ZEROED(ProbeState, body->state_count),
        .heap = heap_new(),
    };
    EACH_ELEMENT (const IrInstruction, each, body->instructions)
        if (each->opcode < IR_LOAD &&
            (each->left.kind == IR_CONSTANT || each->right.kind == IR_CONSTANT))
            g_array_append_vals(
                simulator->constants,
                &(each->right.kind == IR_CONSTANT ? &each->right : &each->left)->number, 1);
    return simulator;
}

void simulator_free(Simulator *simulator)
{
    Trace *trace = &simulator->trace;
    GArray *arrays[] = {simulator->constants, simulator->heap, trace->visits, trace->edges,
                        trace->hits,          trace->choices,  trace->hints,  trace->surprises};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    g_free(simulator->variables);
    g_free(simulator->visit_counts);
    g_free(simulator->set_in);
    g_free(simulator->states);
    g_free(simulator);
}

guint64 likely_value(const Simulator *simulator, IrType type, guint64 random)
{
    const GArray *constants = simulator->constants;
    guint kind = random % 16;
    random /= 16;
    if (ir_is_pointer(type))
        return kind < 2 && type.kind == IR_POINTER ? 0
                                                   : fit(type, SOME_ADDRESS * (1 + random % 4096));
    if (kind < 7)
        return kind < 5 ? 0 : fit(type, 1);
    if (kind < 10 || (kind < 15 && constants->len == 0))
        return fit(type, random % 12 - (ir_is_signed(type) ? 2 : 0));
    if (kind < 15)
        return fit(type,
                   g_array_index(constants, guint64, random / 3 % constants->len) + random % 3 - 1);
    return fit(type, random % 2 ? random % 512 - 256 : random >> random / 2 % 60);
}

static guint64 chosen_value(const Simulator *simulator, ChoiceKey key, IrType type,
                            const guint64 *usual)
{
    const Script *script = simulator->script;
    for (guint i = script->settings->len;
         simulator->set_in[key.subject] == simulator->run && i-- > 0;) {
        const Setting *setting = &g_array_index(script->settings, Setting, i);
        if (setting->key.subject == key.subject && setting->key.occurrence == key.occurrence &&
            (setting->value || type.kind != IR_REFERENCE))
            return fit(type, setting->value);
    }
    /* A loop may wait for the change, and some runs have to find what lies behind one. */
    if (usual && key.occurrence < 2 && script->seed % 2 == 0)
        return fit(type, *usual);
    if (script->seed == 0)
        return ir_is_pointer(type) ? fit(type, SOME_ADDRESS) : 0;
    guint64 state = script->seed ^ ((guint64)key.subject << 32 | key.occurrence);
    return likely_value(simulator, type, next_random(&state));
}

static Datum add_choice(Simulator *simulator, ChoiceKey key, IrType type, bool is_input,
                        const guint64 *usual)
{
    Choice choice = {key,
                     type,
                     chosen_value(simulator, key, type, usual),
                     MAX(simulator->trace.visits->len, 1) - 1,
                     is_input,
                     .parent = -1};
    g_array_append_val(simulator->trace.choices, choice);
    if (usual && choice.value != fit(type, *usual))
        g_array_append_val(simulator->trace.surprises, choice.visit);
    return (Datum){choice.value, (int)simulator->trace.choices->len - 1, is_input};
}

Datum choose(Simulator *simulator, const IrInstruction *instruction, IrType type,
             const guint64 *usual)
{
    ChoiceKey key = {(guint32)(instruction - INSTRUCTION(simulator->body, 0)),
                     simulator->visit_counts[simulator->block].count - 1};
    return add_choice(simulator, key, type, false, usual);
}

static void assign(Simulator *simulator, int64_t variable, Datum value)
{
    simulator->variables[variable].run = simulator->run;
    simulator->variables[variable].datum = value;
}

static void start_variable(Simulator *simulator, IrOperand variable, bool is_input)
{
    ChoiceKey key = {simulator->body->instructions->len + (guint32)variable.number, 0};
    assign(simulator, variable.number, add_choice(simulator, key, variable.type, is_input, NULL));
}

static Datum value_of(Simulator *simulator, IrOperand operand)
{
    if (operand.kind == IR_VARIABLE) {
        if (simulator->variables[operand.number].run != simulator->run)
            start_variable(simulator, operand, false);
        return simulator->variables[operand.number].datum;
    }
    if (operand.kind == IR_CONSTANT)
        return (Datum){fit(operand.type, (guint64)operand.number), NO_SOURCE, true};
    if (operand.kind == IR_UNKNOWN)
        return (Datum){.source = NO_SOURCE};
    Datum address = object_address((int)operand.number);
    address.is_exact = !(OBJECT(simulator->body, operand.number)->traits & IR_NULLABLE);
    return address;
}

static void add_hint(Simulator *simulator, Datum from, guint64 to)
{
    Hint hint = {(guint)from.source, to - from.bits, simulator->trace.visits->len - 1};
    if (from.source >= 0)
        g_array_append_val(simulator->trace.hints, hint);
}

/* A test can make a pointer null or not, but has no say in its number. */
static bool ignores_addresses(const IrInstruction *operation, Datum left, Datum right)
{
    IrOpcode opcode = operation->opcode;
    bool from_pointer = ir_is_pointer(operation->left.type);
    if (ir_is_pointer(operation->target.type))
        return opcode == IR_COPY ? from_pointer || left.bits == 0
                                 : opcode == IR_ADD && from_pointer && left.bits != 0;
    if (!from_pointer && !ir_is_pointer(operation->right.type))
        return true;
    if (opcode == IR_EQUAL || opcode == IR_UNEQUAL)
        return left.bits == 0 || right.bits == 0 || left.source == right.source;
    return (opcode == IR_SUBTRACT || is_comparison(opcode)) && left.source == right.source;
}

static bool operate(Simulator *simulator, const IrInstruction *operation)
{
    if (operation->left.kind == IR_UNKNOWN ||
        (ir_has_right(operation->opcode) && operation->right.kind == IR_UNKNOWN)) {
        assign(simulator, operation->target.number,
               choose(simulator, operation, operation->target.type, NULL));
        return true;
    }
    Datum left = value_of(simulator, operation->left);
    Datum right = ir_has_right(operation->opcode) ? value_of(simulator, operation->right)
                                                  : (Datum){0, NO_SOURCE, true};
    Datum result = {.source = left.source != NO_SOURCE ? left.source : right.source,
                    .is_exact = left.is_exact && right.is_exact &&
                                ignores_addresses(operation, left, right)};
    if (is_comparison(operation->opcode)) {
        add_hint(simulator, left, right.bits);
        add_hint(simulator, right, left.bits);
    }
    bool is_defined = compute(operation, left.bits, right.bits, &result.bits);
    assign(simulator, operation->target.number, result);
    return is_defined;
}

static void run_probe(Simulator *simulator, const IrInstruction *probe)
{
    guint visit = simulator->trace.visits->len - 1;
    int read = probe->opcode == IR_COPY_STATE ? probe->number : probe->state;
    ProbeState state = {0, visit, simulator->run};
    if (read >= 0 && probe->opcode != IR_SET_STATE && simulator->states[read].run == state.run)
        state = simulator->states[read];
    if (probe->opcode <= IR_MARK)
        g_array_append_vals(simulator->trace.hits,
                            &(Hit){probe_cell(probe, state.value), visit, state.since}, 1);
    else
        simulator->states[probe->state] =
            (ProbeState){probe_result(simulator->body, probe, state.value), state.since, state.run};
}

/* False at undefined behaviour. */
static bool execute(Simulator *simulator, const IrInstruction *each)
{
    if (each->opcode < IR_LOAD)
        return operate(simulator, each);
    if (ir_is_probe(each->opcode)) {
        run_probe(simulator, each);
        return true;
    }
    Datum left = value_of(simulator, each->left), right = value_of(simulator, each->right);
    if (each->opcode == IR_LOAD)
        assign(simulator, each->target.number, heap_load(simulator, each, left));
    else if (each->opcode == IR_STORE)
        heap_store(simulator, each, left, right,
                   each->right.kind == IR_UNKNOWN ? 0 : each->right.type.bits);
    else if (each->opcode == IR_CLOBBER)
        heap_clobber(simulator);
    else if (each->opcode == IR_INDEX)
        return left.bits <= right.bits;
    return each->opcode != IR_DEREFERENCE || left.bits != 0;
}

static guint find_label(Simulator *simulator, const IrInstruction *end, Datum tested)
{
    const IrEdge *edges = EDGE(simulator->body, end->first_edge);
    guint64 state = simulator->run;
    add_hint(simulator, tested, (guint64)edges[next_random(&state) % (guint)end->edge_count].low);
    for (int i = 1; i < end->edge_count; i++)
        if (has_label(end->left.type, tested.bits, &edges[i]))
            return (guint)i;
    return 0;
}

/* Its position among those of the block. Clears `is_exact` if the inputs do not settle it. */
static guint choose_edge(Simulator *simulator, const IrInstruction *end, bool *is_exact)
{
    if (end->opcode == IR_GOTO)
        return 0;
    if (end->left.kind != IR_UNKNOWN) {
        Datum tested = value_of(simulator, end->left);
        *is_exact &= tested.is_exact;
        return end->opcode == IR_IF ? tested.bits == 0 : find_label(simulator, end, tested);
    }
    Datum chosen = choose(simulator, end, edge_type, NULL);
    add_hint(simulator, chosen, chosen.bits + 1);
    guint position = chosen.bits % (guint)end->edge_count;
    if (end->opcode == IR_MAY_THROW && chosen.bits != 1)
        return 0;
    *is_exact = false;
    return position;
}

static void start_run(Simulator *simulator, const Script *script)
{
    const Body *body = simulator->body;
    Trace *trace = &simulator->trace;
    trace->visits->len = trace->edges->len = trace->hits->len = 0;
    trace->choices->len = trace->hints->len = trace->surprises->len = simulator->heap->len = 0;
    trace->exact = trace->steps = simulator->block = simulator->input_count = 0;
    trace->is_forced = simulator->is_clobbered = simulator->has_members = false;
    simulator->script = script;
    simulator->run++;
    EACH_ELEMENT (const Setting, setting, script->settings)
        if (setting->key.subject < body->instructions->len + body->variables->len)
            simulator->set_in[setting->key.subject] = simulator->run;
    EACH_ELEMENT (const IrParameter, parameter, body->parameters)
        if (parameter->value.kind == IR_VARIABLE)
            start_variable(simulator, parameter->value, true);
}

/* While the guide lasts, a run goes on past undefined behaviour. False if it ends there. */
static bool run_block(Simulator *simulator)
{
    Trace *trace = &simulator->trace;
    const IrBlock *block = BLOCK(simulator->body, simulator->block);
    if (simulator->visit_counts[simulator->block].run != simulator->run)
        simulator->visit_counts[simulator->block].count = 0;
    simulator->visit_counts[simulator->block].run = simulator->run;
    simulator->visit_counts[simulator->block].count++;
    g_array_append_val(trace->visits, simulator->block);
    trace->steps += block->last - block->first + 1;
    for (guint at = block->first; at < block->last; at++) {
        if (execute(simulator, INSTRUCTION(simulator->body, at)))
            continue;
        if (!simulator->script->guide->len || trace->edges->len > simulator->script->guide->len)
            return false;
        trace->is_forced = true;
    }
    return true;
}

static RunEnd run_blocks(Simulator *simulator)
{
    Trace *trace = &simulator->trace;
    const GArray *guide = simulator->script->guide;
    for (bool is_exact = simulator->body->is_complete;
         trace->visits->len < MOST_VISITS && trace->steps < MOST_STEPS;) {
        /* A call, or a store that is not followed, may crash on members that no input has set. */
        is_exact &= !(simulator->has_members && simulator->is_clobbered);
        trace->exact += is_exact && !trace->is_forced;
        const IrInstruction *end = block_end(simulator->body, simulator->block);
        if (!run_block(simulator) || end->opcode == IR_UNREACHABLE)
            return RUN_UNDEFINED;
        if (end->edge_count == 0)
            return end->opcode == IR_RETURN ? RUN_RETURNED : RUN_STOPPED;
        guint edge = (guint)end->first_edge + choose_edge(simulator, end, &is_exact);
        guint guided =
            trace->edges->len < guide->len ? g_array_index(guide, guint, trace->edges->len) : edge;
        if (guided != edge && guided - (guint)end->first_edge < (guint)end->edge_count) {
            edge = guided;
            is_exact = false;
            trace->is_forced |= end->left.kind != IR_UNKNOWN;
        }
        g_array_append_val(trace->edges, edge);
        simulator->block = (guint)EDGE(simulator->body, edge)->target;
    }
    trace->edges->len--;
    return RUN_CUT;
}

const Trace *simulate(Simulator *simulator, const Script *script)
{
    start_run(simulator, script);
    simulator->trace.end = run_blocks(simulator);
    return &simulator->trace;
}
