/* Runs the graphs of a program, and so decides which inputs the compiled program gets.
 *
 * Memory is an array of cells: the statics, the runner's pair, then the frames. A pointer is an
 * index. A call that reads a cell with no value, overflows, divides by zero or runs for too long
 * is rejected, so the generator need not prove that every input is safe. */
#include "graph.h"
#include "support.h"

enum {
    MEMORY_CELLS = 4096,
    STACK_CELLS = 64,
    MAX_STEPS = 20000,
};

struct memory {
    int values[MEMORY_CELLS];
    bool has_value[MEMORY_CELLS];
};

enum status {
    STATUS_RUNNING,
    STATUS_STOPPED,
    STATUS_REJECTED,
};

struct machine {
    struct memory memory;
    int pair, top; /* addresses */
    int steps;
    enum status status;
    GPtrArray *frames; /* of every call since try_call began */
};

struct frame {
    struct machine *machine;
    struct graph *graph;
    GPtrArray *trace;
    int base;
    int stack[STACK_CELLS];
    int depth;
};

static int run_function(struct machine *machine, const struct function *function,
                        const int *arguments);

static void require(struct machine *machine, bool is_fine)
{
    if (!is_fine)
        machine->status = STATUS_REJECTED;
}

static void push(struct frame *frame, int value)
{
    g_assert(frame->depth < STACK_CELLS);
    frame->stack[frame->depth++] = value;
}

/* Returns the deepest of the values. */
static const int *pop_many(struct frame *frame, int count)
{
    g_assert(frame->depth >= count);
    frame->depth -= count;
    return &frame->stack[frame->depth];
}

static int pop(struct frame *frame)
{
    return *pop_many(frame, 1);
}

static int load(struct machine *machine, int address)
{
    require(machine, machine->memory.has_value[address]);
    return machine->memory.values[address];
}

static void store(struct machine *machine, int address, int value)
{
    machine->memory.values[address] = value;
    machine->memory.has_value[address] = true;
}

static void forget(struct machine *machine, int address, int cells)
{
    for (int i = 0; i < cells; i++)
        machine->memory.has_value[address + i] = false;
}

static gint64 compute(enum operation operation, gint64 left, gint64 right)
{
    switch (operation) {
    case OPERATION_MULTIPLY:
        return left * right;
    case OPERATION_DIVIDE:
        return right ? left / right : G_MAXINT64;
    case OPERATION_REMAINDER:
        return right ? left % right : G_MAXINT64;
    case OPERATION_ADD:
        return left + right;
    case OPERATION_SUBTRACT:
        return left - right;
    case OPERATION_AND:
        return left & right;
    case OPERATION_XOR:
        return left ^ right;
    case OPERATION_LESS:
        return left < right;
    case OPERATION_LESS_EQUAL:
        return left <= right;
    case OPERATION_GREATER:
        return left > right;
    case OPERATION_GREATER_EQUAL:
        return left >= right;
    case OPERATION_EQUAL:
        return left == right;
    case OPERATION_UNEQUAL:
        return left != right;
    default:
        g_assert_not_reached();
    }
}

static void operate(struct frame *frame, enum operation operation)
{
    const int *operands = pop_many(frame, 2);
    gint64 result = compute(operation, operands[0], operands[1]);
    require(frame->machine, result > G_MININT && result <= G_MAXINT);
    push(frame, (int)result);
}

static int call_helper(struct machine *machine, enum helper helper, const int *arguments)
{
    if (helper == HELPER_MIX)
        return mix(arguments[0], arguments[1]);
    int cell = helper == HELPER_FILL ? 0 : load(machine, arguments[0]);
    if (helper == HELPER_PEEK)
        return peek(&cell, arguments[1]);
    int result = (helper == HELPER_FILL ? fill : bump)(&cell, arguments[1]);
    store(machine, arguments[0], cell);
    return result;
}

static int address_of(const struct frame *frame, const struct object *object)
{
    return object->address + (is_in_frame(object) ? frame->base : 0);
}

static void load_cells(struct frame *frame, int cells)
{
    int address = pop(frame);
    for (int i = 0; i < cells; i++)
        push(frame, load(frame->machine, address + i));
}

static void store_cells(struct frame *frame, int cells)
{
    const int *values = pop_many(frame, cells);
    int address = pop(frame);
    for (int i = 0; i < cells; i++)
        store(frame->machine, address + i, values[i]);
    push(frame, values[0]);
}

static void execute(struct frame *frame, const struct step *step)
{
    struct machine *machine = frame->machine;
    const struct expression *expression = step->expression;
    switch (step->kind) {
    case STEP_FORGET:
        forget(machine, address_of(frame, expression->object), object_cells(expression->object));
        break;
    case STEP_PUSH:
        push(frame, step->value);
        break;
    case STEP_POP:
        pop(frame);
        break;
    case STEP_DUPLICATE:
        push(frame, frame->stack[frame->depth - 1]);
        break;
    case STEP_ADDRESS:
        push(frame, address_of(frame, expression->object));
        break;
    case STEP_LOAD:
        load_cells(frame, step->value);
        break;
    case STEP_STORE:
        store_cells(frame, step->value);
        break;
    case STEP_OPERATE:
        operate(frame, step->operation);
        break;
    case STEP_HELPER:
        push(frame, call_helper(machine, expression->helper, pop_many(frame, 2)));
        break;
    case STEP_CALL:
        push(frame, run_function(machine, expression->callee, pop_many(frame, expression->count)));
        break;
    case STEP_STOP:
        machine->status = STATUS_STOPPED;
        break;
    case STEP_HELD:
        store(machine, frame->base + step->value, 1);
        break;
    default:
        break;
    }
}

static guint choose_case(const struct step *selector, int value)
{
    guint i = 0;
    while (i + 1 < selector->next->len && ((struct step *)selector->next->pdata[i])->value != value)
        i++;
    return i;
}

static struct step *successor(struct frame *frame, const struct step *step)
{
    guint way = 0;
    if (step->kind == STEP_TEST)
        way = pop(frame) == 0;
    else if (step->kind == STEP_SWITCH)
        way = choose_case(step, pop(frame));
    else if (step->kind == STEP_LOOP_END)
        way = !frame->machine->memory.has_value[frame->base + step->value];
    return step->next->pdata[way];
}

static bool is_inside(const struct scope *scope, const struct step *step)
{
    return scope->first <= step->index && step->index <= scope->last;
}

static void leave_scopes(struct frame *frame, const struct step *from, const struct step *to)
{
    for (guint i = 0; i < frame->graph->scopes->len; i++) {
        const struct scope *scope = frame->graph->scopes->pdata[i];
        if (is_inside(scope, from) && !is_inside(scope, to))
            forget(frame->machine, frame->base + scope->address, scope->cells);
    }
}

static void run_steps(struct frame *frame)
{
    struct machine *machine = frame->machine;
    struct step *step = frame->graph->steps->pdata[0];
    for (;;) {
        g_ptr_array_add(frame->trace, step);
        execute(frame, step);
        require(machine, ++machine->steps <= MAX_STEPS);
        if (step->kind == STEP_RETURN || machine->status != STATUS_RUNNING)
            return;
        struct step *next = successor(frame, step);
        leave_scopes(frame, step, next);
        step = next;
    }
}

static int run_function(struct machine *machine, const struct function *function,
                        const int *arguments)
{
    require(machine, machine->top + function->frame_cells <= MEMORY_CELLS);
    if (machine->status != STATUS_RUNNING)
        return 0;
    struct frame *frame = g_new(struct frame, 1);
    *frame = (struct frame){.machine = machine,
                            .graph = function->graph,
                            .trace = g_ptr_array_new(),
                            .base = machine->top};
    g_ptr_array_add(machine->frames, frame);
    machine->top += function->frame_cells;
    forget(machine, frame->base, function->frame_cells);
    for (guint i = 0; i < function->parameters->len; i++)
        store(machine, address_of(frame, function->parameters->pdata[i]), arguments[i]);
    run_steps(frame);
    machine->top = frame->base;
    return function->has_value && machine->status == STATUS_RUNNING ? pop(frame) : 0;
}

static void keep_traces(const struct machine *machine)
{
    for (guint i = 0; i < machine->frames->len; i++) {
        const struct frame *frame = machine->frames->pdata[i];
        g_ptr_array_add(frame->graph->traces, frame->trace);
        for (guint j = 0; j < frame->trace->len; j++)
            ((struct step *)frame->trace->pdata[j])->count++;
    }
}

struct machine *new_machine(const struct program *program)
{
    struct machine *machine = g_new0(struct machine, 1);
    machine->pair = program->static_cells;
    machine->top = machine->pair + MEMBERS;
    for (int address = 0; address < machine->top; address++)
        store(machine, address, 0);
    return machine;
}

char *try_call(struct machine *machine, const struct function *function, const int *arguments)
{
    int values[MAX_OPERANDS] = {0};
    for (guint i = 0; i < function->parameters->len; i++) {
        const struct object *parameter = function->parameters->pdata[i];
        values[i] = parameter->type == TYPE_POINTER ? machine->pair : arguments[i];
    }
    struct machine trial = *machine;
    trial.frames = g_ptr_array_new();
    int result = run_function(&trial, function, values);
    if (trial.status == STATUS_REJECTED)
        return NULL;
    keep_traces(&trial);
    machine->memory = trial.memory;
    if (trial.status == STATUS_STOPPED)
        return g_strdup("stopped\n");
    return g_strdup_printf("%d %d %d\n", result, load(machine, machine->pair),
                           load(machine, machine->pair + 1));
}
