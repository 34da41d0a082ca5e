/* Constructors of the syntax tree. Objects get their cells here, as they are made. */
#include "program.h"

struct program *new_program(void)
{
    struct program *program = g_new0(struct program, 1);
    program->globals = g_ptr_array_new();
    program->functions = g_ptr_array_new();
    return program;
}

int object_cells(const struct object *object)
{
    if (object->type == TYPE_ARRAY)
        return ARRAY_LENGTH;
    return object->type == TYPE_STRUCT ? MEMBERS : 1;
}

bool is_in_frame(const struct object *object)
{
    return object->storage == STORAGE_PARAMETER || object->storage == STORAGE_LOCAL;
}

static struct object *allocate(struct object model, int *cells)
{
    model.address = *cells;
    *cells += object_cells(&model);
    return g_memdup2(&model, sizeof model);
}

struct object *new_global(struct program *program, const char *name, enum type type)
{
    struct object model = {
        .name = name,
        .type = type,
        .storage = STORAGE_GLOBAL,
        .number = (int)program->globals->len,
    };
    struct object *object = allocate(model, &program->static_cells);
    g_ptr_array_add(program->globals, object);
    return object;
}

struct function *new_function(struct program *program, const char *name, bool has_value)
{
    struct function *function = g_new0(struct function, 1);
    function->name = name;
    function->has_value = has_value;
    function->parameters = g_ptr_array_new();
    function->body = new_block();
    function->objects = (int)program->globals->len;
    g_ptr_array_add(program->functions, function);
    return function;
}

struct object *new_object(struct program *program, struct function *function, const char *name,
                          enum type type, enum storage storage)
{
    struct object model = {
        .name = name, .type = type, .storage = storage, .number = function->objects++};
    struct object *object =
        allocate(model, is_in_frame(&model) ? &function->frame_cells : &program->static_cells);
    if (storage == STORAGE_PARAMETER)
        g_ptr_array_add(function->parameters, object);
    return object;
}

void add_operand(struct expression *expression, struct expression *operand)
{
    g_assert(expression->count < MAX_OPERANDS);
    expression->operands[expression->count++] = operand;
}

struct expression *new_expression(enum expression_kind kind, struct expression *first,
                                  struct expression *second)
{
    struct expression *expression = g_new0(struct expression, 1);
    expression->kind = kind;
    expression->member = WHOLE;
    if (first)
        add_operand(expression, first);
    if (second)
        add_operand(expression, second);
    return expression;
}

struct expression *constant(int value)
{
    struct expression *expression = new_expression(EXPRESSION_CONSTANT, NULL, NULL);
    expression->value = value;
    return expression;
}

struct expression *reference(struct object *object)
{
    struct expression *expression = new_expression(EXPRESSION_REFERENCE, NULL, NULL);
    expression->object = object;
    return expression;
}

struct expression *binary(struct expression *left, enum operation operation,
                          struct expression *right)
{
    struct expression *expression = new_expression(EXPRESSION_BINARY, left, right);
    expression->operation = operation;
    return expression;
}

struct expression *assign(struct expression *target, enum operation operation,
                          struct expression *value)
{
    struct expression *expression = new_expression(EXPRESSION_ASSIGN, target, value);
    expression->operation = operation;
    return expression;
}

struct expression *increment(enum expression_kind kind, struct expression *target,
                             enum operation operation)
{
    struct expression *expression = new_expression(kind, target, NULL);
    expression->operation = operation;
    return expression;
}

struct expression *helper_call(enum helper helper, struct expression *first,
                               struct expression *second)
{
    struct expression *expression = new_expression(EXPRESSION_HELPER, first, second);
    expression->helper = helper;
    return expression;
}

bool is_logical(const struct expression *expression)
{
    while (expression->kind == EXPRESSION_NOT)
        expression = expression->operands[0];
    return expression->kind == EXPRESSION_AND || expression->kind == EXPRESSION_OR;
}

char *path_name(const struct object *object, int member)
{
    if (member == WHOLE)
        return g_strdup(object->name);
    return g_strdup_printf("%s%s%c", object->name, object->type == TYPE_POINTER ? "->" : ".",
                           'f' + member);
}

struct statement *new_statement(enum statement_kind kind, struct expression *expression)
{
    struct statement *statement = g_new0(struct statement, 1);
    statement->kind = kind;
    statement->expression = expression;
    return statement;
}

struct statement *controlled(enum statement_kind kind, struct expression *test,
                             struct statement *body)
{
    struct statement *statement = new_statement(kind, test);
    statement->body = body;
    return statement;
}

struct statement *declaration(struct object *object, struct expression *initializer)
{
    struct statement *statement = new_statement(STATEMENT_DECLARATION, initializer);
    statement->declared = reference(object);
    return statement;
}

struct statement *new_block(void)
{
    struct statement *block = new_statement(STATEMENT_BLOCK, NULL);
    block->items = g_ptr_array_new();
    return block;
}

void append(struct statement *block, struct statement *item)
{
    g_ptr_array_add(block->items, item);
}

void append_expression(struct statement *block, struct expression *expression)
{
    append(block, new_statement(STATEMENT_EXPRESSION, expression));
}
