/* Runs a syntax tree with tagged values.
 *
 * Memory is made of cells, one for each scalar, and is never reused. A cell is tagged with the
 * store that wrote it, and a variable keeps the list of all its definitions so far. */
#include "../support.h"
#include "events.h"
#include "library.h"
#include "variables.h"

struct value {
    long number;
    struct cell *cells; /* what a pointer leads to, or a copy of a structure */
    const struct function *function;
};

struct cell {
    struct value value;
    const struct expression *store; /* the member, if a store wrote the value */
};

struct definition {
    const struct expression *lvalue; /* NULL for the value that the variable began with */
    const struct place *place;
    const struct cell *left; /* a copy of the whole variable */
};

struct instance {
    struct cell *cells;
    GArray *definitions;
    const struct place *argument; /* of a parameter: its last definition in the caller */
};

struct machine {
    GHashTable *events;
    GHashTable *statics; /* instances, by variable */
};

struct frame {
    struct machine *machine;
    GHashTable *locals;
    struct value result;
    const struct place *result_definition;
};

enum outcome {
    OUTCOME_NEXT,
    OUTCOME_BREAK,
    OUTCOME_CONTINUE,
    OUTCOME_RETURN,
};

static const struct place nowhere;

static struct value evaluate(struct frame *frame, const struct expression *expression);
static enum outcome execute(struct frame *frame, const struct statement *statement);

static struct value number(long value)
{
    return (struct value){.number = value};
}

static bool is_true(struct frame *frame, const struct expression *test)
{
    struct value value = evaluate(frame, test);
    return value.number || value.cells || value.function;
}

/* Wraps around, as GCC does. */
static struct value convert(struct value value, const struct type *type)
{
    if (type->kind != TYPE_INTEGER || type == &long_type)
        return value;
    long range = 1L << type->bits, low = value.number & (range - 1);
    return number(type->is_unsigned || low < range / 2 ? low : low - range);
}

static void write_value(struct cell *cells, const struct type *type, struct value value,
                        const struct expression *store)
{
    if (type->kind != TYPE_STRUCT && type->kind != TYPE_ARRAY)
        *cells = (struct cell){convert(value, type), store};
    else
        for (int i = 0; i < type->cells; i++)
            cells[i] = (struct cell){value.cells ? value.cells[i].value : number(0), store};
}

static void add_definition(struct instance *instance, const struct variable *variable,
                           const struct expression *lvalue)
{
    struct definition definition = {
        lvalue, lvalue ? &root_of(lvalue)->place : &variable->place,
        g_memdup2(instance->cells, variable->type->cells * sizeof(struct cell))};
    g_array_append_val(instance->definitions, definition);
}

static struct instance *instance_of(struct frame *frame, const struct variable *variable)
{
    GHashTable *scope = is_in_frame(variable) ? frame->locals : frame->machine->statics;
    struct instance *instance = g_hash_table_lookup(scope, variable);
    if (instance)
        return instance;
    instance = g_new0(struct instance, 1);
    instance->cells = g_new0(struct cell, variable->type->cells);
    instance->definitions = g_array_new(false, false, sizeof(struct definition));
    g_hash_table_insert(scope, (void *)variable, instance);
    const struct expression *initializer = variable->initializer;
    if (initializer && initializer->kind != EXPRESSION_LIST)
        instance->cells->value = evaluate(frame, initializer);
    else if (initializer)
        EACH (const struct expression, element, initializer->operands)
            instance->cells[element_index].value = evaluate(frame, element);
    add_definition(instance, variable, NULL);
    return instance;
}

static struct cell *locate(struct frame *frame, const struct expression *lvalue)
{
    if (lvalue->kind == EXPRESSION_VARIABLE)
        return instance_of(frame, lvalue->variable)->cells;
    if (lvalue->kind == EXPRESSION_INDIRECT)
        return evaluate(frame, operand(lvalue, 0)).cells;
    struct cell *whole = locate(frame, operand(lvalue, 0));
    g_assert(whole);
    if (lvalue->kind == EXPRESSION_MEMBER)
        return whole + lvalue->member->offset;
    return whole + evaluate(frame, operand(lvalue, 1)).number * lvalue->type->cells;
}

static void define(struct frame *frame, const struct expression *lvalue)
{
    if (!lvalue || !root_of(lvalue))
        return;
    struct instance *instance = instance_of(frame, root_of(lvalue)->variable);
    add_definition(instance, root_of(lvalue)->variable, lvalue);
    instance->argument = NULL;
}

static const struct definition *latest_definition(struct frame *frame,
                                                  const struct expression *lvalue)
{
    const GArray *all = instance_of(frame, root_of(lvalue)->variable)->definitions;
    const struct definition *latest = &g_array_index(all, struct definition, all->len - 1);
    while (latest->lvalue && !defines(latest->lvalue, lvalue))
        latest--;
    return latest;
}

/* Of an argument or a returned value. */
static const struct place *last_definition(struct frame *frame, const struct expression *value)
{
    if (!plain_variable(value))
        return &value->start;
    while (value->kind == EXPRESSION_CAST)
        value = operand(value, 0);
    return latest_definition(frame, value)->place;
}

static bool is_same_value(struct value one, struct value other)
{
    return one.number == other.number && one.cells == other.cells && one.function == other.function;
}

static void use(struct frame *frame, const struct expression *lvalue, const struct cell *cells)
{
    const struct expression *root = lvalue ? root_of(lvalue) : NULL;
    if (!root)
        return;
    GHashTable *events = frame->machine->events;
    const struct instance *instance = instance_of(frame, root->variable);
    if (instance->argument)
        note_event(events, EVENT_ARGUMENT, root->place, *instance->argument);
    if (is_in_frame(root->variable))
        return;
    g_assert(cells);
    /* A write through a pointer may have changed a scalar since. */
    const struct definition *latest = latest_definition(frame, lvalue);
    enum type_kind kind = variable_part(lvalue)->type->kind;
    if (kind == TYPE_ARRAY || kind == TYPE_STRUCT ||
        is_same_value(cells->value, latest->left[cells - instance->cells].value))
        note_event(events, EVENT_GLOBAL, root->place, *latest->place);
}

static struct value load(struct frame *frame, const struct expression *lvalue,
                         const struct cell *cells)
{
    const struct type *type = lvalue->type;
    use(frame, lvalue, cells);
    for (int i = 0; i < type->cells; i++)
        if (cells[i].store)
            note_event(frame->machine->events, EVENT_LOAD, lvalue->start, cells[i].store->place);
    if (type->kind != TYPE_STRUCT)
        return cells->value;
    return (struct value){.cells = g_memdup2(cells, type->cells * sizeof *cells)};
}

static long compute(long left, char operation, long right)
{
    /* The generator keeps numbers small, so that no operation overflows an int. */
    g_assert(ABS(left) < G_MAXINT / 2 && ABS(right) < G_MAXINT / 2);
    switch (operation) {
    case '+':
        return left + right;
    case '-':
        return left - right;
    case '/':
    case '%':
        g_assert(right > 0);
        return operation == '/' ? left / right : left % right;
    case '^':
        return left ^ right;
    case '&':
        return left & right;
    case '<':
        return left < right;
    case '>':
        return left > right;
    case '=':
        return left == right;
    default:
        g_assert(operation == '!');
        return left != right;
    }
}

static struct value evaluate_assignment(struct frame *frame, const struct expression *assignment)
{
    const struct expression *target = operand(assignment, 0);
    struct cell *cells = locate(frame, target);
    struct value value = number(1);
    if (assignment->kind == EXPRESSION_ASSIGN)
        value = evaluate(frame, operand(assignment, 1));
    if (assignment->operation)
        value =
            number(compute(load(frame, target, cells).number, assignment->operation, value.number));
    write_value(cells, target->type, value, stored_member(target));
    define(frame, target);
    return convert(value, target->type);
}

/* Calls `bump` or `fill`. */
static struct value update(int (*function)(int *, int), const struct value *arguments)
{
    int cell = (int)arguments[0].cells->value.number;
    int result = function(&cell, (int)arguments[1].number);
    *arguments[0].cells = (struct cell){number(cell), NULL};
    return number(result);
}

/* Code without probes reads no tag and leaves none. A size is a number of cells. */
static struct value call_helper(enum helper helper, const struct value *arguments)
{
    struct cell *cells = arguments[0].cells;
    switch (helper) {
    case HELPER_INPUT:
        return number(input());
    case HELPER_SPEND:
        return number(spend());
    case HELPER_PEEK:
        return number(peek(&(int){(int)cells->value.number}, (int)arguments[1].number));
    case HELPER_BUMP:
        return update(bump, arguments);
    case HELPER_FILL:
        return update(fill, arguments);
    case HELPER_MALLOC:
    case HELPER_CALLOC:
        return (struct value){.cells =
                                  g_new0(struct cell, arguments[helper == HELPER_CALLOC].number)};
    case HELPER_OBSERVE:
        observe(arguments[0].number);
        break;
    case HELPER_REFUEL:
        refuel();
        break;
    case HELPER_WIPE:
    case HELPER_MEMSET:
        for (long i = 0; i < arguments[helper == HELPER_WIPE ? 1 : 2].number; i++)
            cells[i] = (struct cell){0};
        break;
    case HELPER_MEMMOVE:
        for (long i = 0; i < arguments[2].number; i++)
            cells[i] = (struct cell){arguments[1].cells[i].value, NULL};
        break;
    default:
        break;
    }
    return number(0);
}

/* `call` is NULL if the caller is runner.c. */
static struct value call_function(struct frame *caller, const struct expression *call,
                                  const struct function *function, const struct value *arguments)
{
    struct frame frame = {.machine = caller->machine, .locals = g_hash_table_new(NULL, NULL)};
    EACH (const struct type, type, function->type->parameters) {
        struct instance *parameter = instance_of(&frame, function->variables->pdata[type_index]);
        write_value(parameter->cells, type, arguments[type_index], NULL);
        if (call)
            parameter->argument = last_definition(caller, operand(call, type_index + 1));
    }
    execute(&frame, function->body);
    g_hash_table_unref(frame.locals);
    if (call && frame.result_definition)
        note_event(frame.machine->events, EVENT_RESULT, call->place, *frame.result_definition);
    return convert(frame.result, function->type->target);
}

static struct value evaluate_call(struct frame *frame, const struct expression *call)
{
    guint count = call->operands->len;
    struct value values[1 + MOST_PARAMETERS] = {0};
    g_assert(count <= G_N_ELEMENTS(values));
    for (guint i = 0; i < count; i++) {
        values[i] = evaluate(frame, operand(call, i));
        use(frame, used_by_address(call, i), values[i].cells);
    }
    const struct function *function = values[0].function;
    g_assert(function);
    note_event(frame->machine->events, EVENT_CALL, call->place, nowhere);
    note_event(frame->machine->events, EVENT_TARGET, call->place, function->place);
    struct value result = function->helper ? call_helper(function->helper, values + 1)
                                           : call_function(frame, call, function, values + 1);
    for (guint i = 1; i < count; i++)
        define(frame, defined_by_address(call, i));
    return result;
}

static struct value evaluate_binary(struct frame *frame, const struct expression *expression)
{
    long left = evaluate(frame, operand(expression, 0)).number;
    long right = evaluate(frame, operand(expression, 1)).number;
    return number(compute(left, expression->operation, right));
}

static struct value evaluate(struct frame *frame, const struct expression *expression)
{
    switch (expression->kind) {
    case EXPRESSION_CONSTANT:
    case EXPRESSION_LIST: /* of a local, and so {0} */
        return number(expression->value);
    case EXPRESSION_SIZE:
        return number(expression->type->cells);
    case EXPRESSION_FUNCTION:
        return (struct value){.function = expression->function};
    case EXPRESSION_ADDRESS:
        return (struct value){.cells = locate(frame, operand(expression, 0))};
    case EXPRESSION_CAST:
        return convert(evaluate(frame, operand(expression, 0)), expression->type);
    case EXPRESSION_BINARY:
        return evaluate_binary(frame, expression);
    case EXPRESSION_AND:
        return number(is_true(frame, operand(expression, 0)) &&
                      is_true(frame, operand(expression, 1)));
    case EXPRESSION_OR:
        return number(is_true(frame, operand(expression, 0)) ||
                      is_true(frame, operand(expression, 1)));
    case EXPRESSION_TERNARY:
        return evaluate(frame, operand(expression, is_true(frame, operand(expression, 0)) ? 1 : 2));
    case EXPRESSION_ASSIGN:
    case EXPRESSION_PREFIX:
    case EXPRESSION_POSTFIX:
        return evaluate_assignment(frame, expression);
    case EXPRESSION_CALL:
        return evaluate_call(frame, expression);
    default:
        return load(frame, expression, locate(frame, expression));
    }
}

static enum outcome execute_loop(struct frame *frame, const struct statement *loop)
{
    bool skips_test = loop->kind == STATEMENT_DO;
    execute(frame, loop->first_clause);
    for (; skips_test || is_true(frame, loop->expression); skips_test = false) {
        enum outcome outcome = execute(frame, loop->body);
        if (outcome == OUTCOME_RETURN)
            return outcome;
        if (outcome == OUTCOME_BREAK)
            break;
        execute(frame, loop->third_clause);
    }
    return OUTCOME_NEXT;
}

static enum outcome execute_block(struct frame *frame, const struct statement *block)
{
    EACH (const struct statement, item, block->items) {
        enum outcome outcome = execute(frame, item);
        if (outcome != OUTCOME_NEXT)
            return outcome;
    }
    return OUTCOME_NEXT;
}

/* The statement may be NULL. */
static enum outcome execute(struct frame *frame, const struct statement *statement)
{
    if (!statement)
        return OUTCOME_NEXT;
    const struct expression *expression = statement->expression;
    note_event(frame->machine->events, EVENT_STATEMENT, statement->place, nowhere);
    switch (statement->kind) {
    case STATEMENT_BLOCK:
        return execute_block(frame, statement);
    case STATEMENT_EXPRESSION:
    case STATEMENT_DECLARATION:
        evaluate(frame, expression);
        return OUTCOME_NEXT;
    case STATEMENT_RETURN:
        if (expression) {
            frame->result = evaluate(frame, expression);
            frame->result_definition = last_definition(frame, expression);
        }
        return OUTCOME_RETURN;
    case STATEMENT_BREAK:
        return OUTCOME_BREAK;
    case STATEMENT_CONTINUE:
        return OUTCOME_CONTINUE;
    case STATEMENT_IF:
        return execute(frame, is_true(frame, expression) ? statement->body : statement->otherwise);
    default:
        return execute_loop(frame, statement);
    }
}

char *run_program(const struct program *program, const int *numbers, int count, GHashTable *events)
{
    struct machine machine = {.events = events, .statics = g_hash_table_new(NULL, NULL)};
    struct frame runner = {.machine = &machine};
    start_run(numbers, count);
    struct value first = number(input());
    long result = call_function(&runner, NULL, program->functions->pdata[0], &first).number;
    return g_strdup_printf("%ld %u\n", result, checksum());
}
