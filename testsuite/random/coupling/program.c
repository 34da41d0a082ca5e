/* Making syntax trees, and the questions about them that several parts ask. */
#include "program.h"

const struct type void_type = {.kind = TYPE_VOID, .name = "void", .cells = 1};
const struct type char_type = {.kind = TYPE_INTEGER, .name = "signed char", .cells = 1, .bits = 8};
const struct type short_type = {.kind = TYPE_INTEGER, .name = "short", .cells = 1, .bits = 16};
const struct type int_type = {.kind = TYPE_INTEGER, .name = "int", .cells = 1, .bits = 32};
const struct type long_type = {.kind = TYPE_INTEGER, .name = "long", .cells = 1, .bits = 64};

const char *const file_names[FILES] = {"a.c", "b.c", "c.c"};

struct program *new_program(void)
{
    struct program *program = g_new0(struct program, 1);
    program->structs = g_ptr_array_new();
    program->signatures = g_ptr_array_new();
    program->globals = g_ptr_array_new();
    program->functions = g_ptr_array_new();
    return program;
}

static struct type *new_type(enum type_kind kind, const char *name, const struct type *target)
{
    struct type *type = g_new0(struct type, 1);
    *type = (struct type){.kind = kind, .name = name, .cells = 1, .target = target};
    type->members = g_ptr_array_new();
    type->parameters = g_ptr_array_new();
    return type;
}

struct type *new_struct(struct program *program, const char *tag)
{
    struct type *type = new_type(TYPE_STRUCT, tag, NULL);
    type->cells = 0;
    g_ptr_array_add(program->structs, type);
    return type;
}

struct member *add_member(struct type *owner, const char *name, const struct type *type)
{
    struct member *member = g_new0(struct member, 1);
    *member = (struct member){.name = name, .type = type, .owner = owner, .offset = owner->cells};
    owner->cells += type->cells;
    g_ptr_array_add(owner->members, member);
    return member;
}

const struct type *bit_field(int bits, bool is_unsigned)
{
    struct type *type = new_type(TYPE_INTEGER, is_unsigned ? "unsigned" : "signed", NULL);
    type->bits = bits;
    type->is_unsigned = is_unsigned;
    type->is_bit_field = true;
    return type;
}

const struct type *array_of(const struct type *element)
{
    struct type *type = new_type(TYPE_ARRAY, NULL, element);
    type->cells = ARRAY_LENGTH * element->cells;
    return type;
}

const struct type *pointer_to(const struct type *target, bool is_const)
{
    static GPtrArray *pointers;
    if (!pointers)
        pointers = g_ptr_array_new();
    EACH (const struct type, known, pointers)
        if (known->target == target && known->is_const == is_const)
            return known;
    char *name = g_strdup_printf("%s%s *", is_const ? "const " : "", type_name(target));
    struct type *type = new_type(TYPE_POINTER, name, target);
    type->is_const = is_const;
    g_ptr_array_add(pointers, type);
    return type;
}

static struct type *new_signature(const struct type *result, const struct type *const *parameters)
{
    struct type *type = new_type(TYPE_FUNCTION, NULL, result);
    for (; *parameters; parameters++)
        g_ptr_array_add(type->parameters, (void *)*parameters);
    return type;
}

static bool is_same_signature(const struct type *one, const struct type *other)
{
    if (one->target != other->target || one->parameters->len != other->parameters->len)
        return false;
    EACH (const struct type, parameter, one->parameters)
        if (parameter != other->parameters->pdata[parameter_index])
            return false;
    return true;
}

const struct type *signature(struct program *program, const struct type *result,
                             const struct type *const *parameters)
{
    struct type *type = new_signature(result, parameters);
    EACH (const struct type, known, program->signatures)
        if (is_same_signature(known, type)) {
            g_free(type);
            return known;
        }
    type->name = g_strdup_printf("fn%u", program->signatures->len);
    g_ptr_array_add(program->signatures, type);
    return type;
}

const char *type_name(const struct type *type)
{
    return type->kind == TYPE_STRUCT ? g_strconcat("struct ", type->name, NULL) : type->name;
}

struct variable *new_variable(GPtrArray *scope, const char *name, const struct type *type,
                              enum storage storage)
{
    struct variable *variable = g_new0(struct variable, 1);
    *variable = (struct variable){.name = name, .type = type, .storage = storage};
    g_ptr_array_add(scope, variable);
    return variable;
}

bool is_in_frame(const struct variable *variable)
{
    return variable->storage == STORAGE_PARAMETER || variable->storage == STORAGE_LOCAL;
}

struct function *new_function(struct program *program, const char *name, const struct type *type)
{
    struct function *function = g_new0(struct function, 1);
    *function = (struct function){.name = name, .type = type, .body = new_block()};
    function->variables = g_ptr_array_new();
    EACH (const struct type, parameter, type->parameters)
        new_variable(function->variables, g_strdup_printf("a%u", parameter_index), parameter,
                     STORAGE_PARAMETER);
    g_ptr_array_add(program->functions, function);
    return function;
}

struct expression *new_expression(enum expression_kind kind, const struct type *type,
                                  struct expression *first, struct expression *second)
{
    struct expression *expression = g_new0(struct expression, 1);
    *expression = (struct expression){.kind = kind, .type = type, .operands = g_ptr_array_new()};
    if (first)
        g_ptr_array_add(expression->operands, first);
    if (second)
        g_ptr_array_add(expression->operands, second);
    return expression;
}

struct expression *operand(const struct expression *expression, guint index)
{
    g_assert(index < expression->operands->len);
    return expression->operands->pdata[index];
}

struct expression *copy_expression(const struct expression *expression)
{
    struct expression *copy = g_memdup2(expression, sizeof *expression);
    copy->operands = g_ptr_array_new();
    EACH (const struct expression, part, expression->operands)
        g_ptr_array_add(copy->operands, copy_expression(part));
    return copy;
}

struct expression *constant(int value)
{
    struct expression *expression = new_expression(EXPRESSION_CONSTANT, &int_type, NULL, NULL);
    expression->value = value;
    return expression;
}

struct expression *size_of(const struct type *type)
{
    return new_expression(EXPRESSION_SIZE, type, NULL, NULL);
}

struct expression *variable_name(const struct variable *variable)
{
    struct expression *expression = new_expression(EXPRESSION_VARIABLE, variable->type, NULL, NULL);
    expression->variable = variable;
    return expression;
}

struct expression *function_name(const struct function *function)
{
    struct expression *expression = new_expression(EXPRESSION_FUNCTION, function->type, NULL, NULL);
    expression->function = function;
    return expression;
}

struct expression *indirect(struct expression *pointer)
{
    return new_expression(EXPRESSION_INDIRECT, pointer->type->target, pointer, NULL);
}

struct expression *member_of(struct expression *whole, const struct member *member)
{
    struct expression *expression = new_expression(EXPRESSION_MEMBER, member->type, whole, NULL);
    expression->member = member;
    return expression;
}

struct expression *address_of(struct expression *lvalue)
{
    const struct type *type = lvalue->type;
    return new_expression(EXPRESSION_ADDRESS,
                          pointer_to(type->kind == TYPE_ARRAY ? type->target : type, false), lvalue,
                          NULL);
}

struct expression *binary(struct expression *left, char operation, struct expression *right)
{
    struct expression *expression = new_expression(EXPRESSION_BINARY, &int_type, left, right);
    expression->operation = operation;
    return expression;
}

struct expression *assign(struct expression *target, struct expression *value)
{
    return new_expression(EXPRESSION_ASSIGN, target->type, target, value);
}

struct expression *call(struct expression *callee, ...)
{
    struct expression *made = new_expression(EXPRESSION_CALL, callee->type->target, callee, NULL);
    va_list arguments;
    va_start(arguments, callee);
    for (struct expression *argument; (argument = va_arg(arguments, struct expression *));)
        g_ptr_array_add(made->operands, argument);
    va_end(arguments);
    return made;
}

struct expression *helper(enum helper helper)
{
    static const struct type in = {.kind = TYPE_POINTER, .target = &int_type, .is_const = true};
    static const struct type in_out = {.kind = TYPE_POINTER, .target = &int_type};
    static const struct type out = {
        .kind = TYPE_POINTER, .target = &int_type, .is_write_only = true};
    static const struct {
        const char *name;
        const struct type *result, *parameters[4];
    } helpers[HELPER_COUNT] = {
        [HELPER_INPUT] = {"input", &int_type, {NULL}},
        [HELPER_OBSERVE] = {"observe", &void_type, {&long_type}},
        [HELPER_SPEND] = {"spend", &int_type, {NULL}},
        [HELPER_REFUEL] = {"refuel", &void_type, {NULL}},
        [HELPER_WIPE] = {"wipe", &void_type, {&in_out, &long_type}},
        [HELPER_PEEK] = {"peek", &int_type, {&in, &int_type}},
        [HELPER_BUMP] = {"bump", &int_type, {&in_out, &int_type}},
        [HELPER_FILL] = {"fill", &int_type, {&out, &int_type}},
        [HELPER_MALLOC] = {"malloc", &in_out, {&long_type}},
        [HELPER_CALLOC] = {"calloc", &in_out, {&long_type, &long_type}},
        [HELPER_FREE] = {"free", &void_type, {&in_out}},
        [HELPER_MEMSET] = {"memset", &void_type, {&out, &int_type, &long_type}},
        [HELPER_MEMMOVE] = {"memmove", &void_type, {&out, &in, &long_type}},
    };
    struct function *function = g_new0(struct function, 1);
    function->name = helpers[helper].name;
    function->type = new_signature(helpers[helper].result, helpers[helper].parameters);
    function->helper = helper;
    return function_name(function);
}

struct expression *allocation(const struct type *type)
{
    return call(helper(HELPER_CALLOC), constant(1), size_of(type), NULL);
}

bool is_lvalue(const struct expression *expression)
{
    return expression->kind >= EXPRESSION_VARIABLE && expression->kind <= EXPRESSION_INDIRECT;
}

const struct expression *root_of(const struct expression *lvalue)
{
    while (lvalue->kind == EXPRESSION_MEMBER || lvalue->kind == EXPRESSION_ELEMENT)
        lvalue = operand(lvalue, 0);
    return lvalue->kind == EXPRESSION_VARIABLE ? lvalue : NULL;
}

const struct variable *plain_variable(const struct expression *expression)
{
    while (expression->kind == EXPRESSION_CAST)
        expression = operand(expression, 0);
    return expression->variable && is_in_frame(expression->variable) ? expression->variable : NULL;
}

const struct type *parameter_type(const struct expression *call, guint index)
{
    return operand(call, 0)->type->parameters->pdata[index - 1];
}

struct statement *new_statement(enum statement_kind kind, struct expression *expression)
{
    struct statement *statement = g_new0(struct statement, 1);
    *statement = (struct statement){.kind = kind, .expression = expression};
    statement->items = g_ptr_array_new();
    if (kind >= STATEMENT_IF)
        statement->body = new_block();
    return statement;
}

struct statement *new_block(void)
{
    return new_statement(STATEMENT_BLOCK, NULL);
}

struct statement *append(struct statement *block, enum statement_kind kind,
                         struct expression *expression)
{
    struct statement *statement = new_statement(kind, expression);
    g_ptr_array_add(block->items, statement);
    return statement;
}

struct statement *append_expression(struct statement *block, struct expression *expression)
{
    return append(block, STATEMENT_EXPRESSION, expression);
}

struct statement *append_declaration(struct statement *block, const struct variable *variable,
                                     struct expression *value)
{
    return append(block, STATEMENT_DECLARATION, assign(variable_name(variable), value));
}
