/* Draws a program's types, globals and functions. */
#include "generate.h"

#include "../../dice.h"

enum {
    OUTER_STRUCTS = 2,
    SIGNATURES = 4,
    FUNCTIONS = 9,
};

int below(struct generator *generator, guint limit)
{
    return (int)roll(&generator->dice, limit);
}

bool chance(struct generator *generator, int percent)
{
    return below(generator, 100) < percent;
}

void *pick(struct generator *generator, const GPtrArray *choices)
{
    return choices->len ? choices->pdata[below(generator, choices->len)] : NULL;
}

const struct function *pick_function(struct generator *generator, int file, const struct type *type)
{
    g_autoptr(GPtrArray) choices = g_ptr_array_new();
    EACH (struct function, function, generator->program->functions)
        if (function_index > 0 && (!function->is_static || function->place.file == file) &&
            (!type || function->type == type))
            g_ptr_array_add(choices, function);
    return pick(generator, choices);
}

/* The first structure is small, and is nested in the others. */
static const struct type *inner_struct(const struct generator *generator)
{
    return generator->program->structs->pdata[0];
}

static const struct type *pick_struct(struct generator *generator)
{
    return pick(generator, generator->program->structs);
}

/* The first signature is that of `run`, which nothing calls. */
static const struct type *pick_signature(struct generator *generator)
{
    const GPtrArray *signatures = generator->program->signatures;
    return signatures->pdata[1 + below(generator, signatures->len - 1)];
}

static const struct type *draw_parameter_type(struct generator *generator)
{
    int kind = below(generator, 12);
    bool is_const = chance(generator, 15);
    if (kind < 4)
        return pointer_to(pick_struct(generator), is_const);
    if (kind == 4)
        return pointer_to(&int_type, is_const);
    if (kind == 5 && generator->program->signatures->len > 1)
        return pick_signature(generator);
    if (kind == 6 && generator->has_copies)
        return inner_struct(generator);
    return pick(generator, generator->integers);
}

static void draw_signature(struct generator *generator)
{
    const struct type *parameters[MOST_PARAMETERS + 1] = {0};
    int count = chance(generator, 25) ? MOST_PARAMETERS - below(generator, 3) : below(generator, 4);
    for (int i = 0; i < count; i++)
        parameters[i] = draw_parameter_type(generator);
    const struct type *result = pick(generator, generator->integers);
    if (chance(generator, 20))
        result = &void_type;
    else if (generator->has_copies && chance(generator, 20))
        result = inner_struct(generator);
    signature(generator->program, result, parameters);
}

static const struct type *draw_member_type(struct generator *generator, const struct type *owner)
{
    const struct type *inner = inner_struct(generator);
    int bits = 3 + below(generator, 9);
    switch (below(generator, owner == inner ? 6 : 12)) {
    case 0:
    case 1:
        return bit_field(bits, chance(generator, 50));
    case 6:
    case 7:
        return inner;
    case 8:
        return array_of(chance(generator, 30) ? inner : pick(generator, generator->integers));
    case 9:
    case 10:
        return pick_signature(generator);
    case 11:
        return pointer_to(pick_struct(generator), false);
    default:
        return pick(generator, generator->integers);
    }
}

static void draw_types(struct generator *generator)
{
    struct program *program = generator->program;
    for (int i = 0; i <= OUTER_STRUCTS; i++)
        new_struct(program, g_strdup_printf("s%d", i));
    while (program->signatures->len <= SIGNATURES)
        draw_signature(generator);
    EACH (struct type, type, program->structs) {
        for (int i = 0, count = (type_index ? 4 : 2) + below(generator, 3); i < count; i++) {
            const struct type *member_type = draw_member_type(generator, type);
            struct member *member = add_member(type, g_strdup_printf("m%d", i), member_type);
            member->is_write_only = chance(generator, 12);
        }
    }
}

/* Each signature has a public function. Static ones in different files share names. */
static void draw_functions(struct generator *generator)
{
    int statics[FILES] = {0};
    for (int i = 1; i <= FUNCTIONS; i++) {
        int file = below(generator, FILES);
        bool is_static = i > SIGNATURES && chance(generator, 50);
        char *name = g_strdup_printf(is_static ? "h%d" : "f%d", is_static ? statics[file]++ : i);
        const struct type *type =
            i <= SIGNATURES ? generator->program->signatures->pdata[i] : pick_signature(generator);
        struct function *function = new_function(generator->program, name, type);
        function->is_static = is_static;
        function->place.file = file;
    }
}

static struct expression *draw_initializer(struct generator *generator, const struct type *type,
                                           int file)
{
    if (type->kind == TYPE_FUNCTION)
        return function_name(pick_function(generator, file, type));
    if (type->kind == TYPE_INTEGER)
        return constant(below(generator, 4));
    if (type->kind != TYPE_ARRAY || type->target->kind == TYPE_STRUCT)
        return NULL;
    struct expression *list = new_expression(EXPRESSION_LIST, type, NULL, NULL);
    for (int i = 0; i < ARRAY_LENGTH; i++)
        g_ptr_array_add(list->operands, draw_initializer(generator, type->target, file));
    return list;
}

static const struct type *draw_static_type(struct generator *generator)
{
    switch (below(generator, 10)) {
    case 0:
        return array_of(chance(generator, 30) ? inner_struct(generator) : &int_type);
    case 1:
    case 2:
        return pick_struct(generator);
    case 3:
        return pick_signature(generator);
    case 4:
        return array_of(pick_signature(generator));
    default:
        return pick(generator, generator->integers);
    }
}

static void add_static(struct generator *generator, GPtrArray *scope, const char *name,
                       enum storage storage, int file)
{
    const struct type *type = draw_static_type(generator);
    struct variable *variable = new_variable(scope, name, type, storage);
    variable->place.file = file;
    if (type->kind != TYPE_INTEGER || chance(generator, 60))
        variable->initializer = draw_initializer(generator, type, file);
}

static void draw_globals(struct generator *generator)
{
    GPtrArray *globals = generator->program->globals;
    EACH (const struct type, type, generator->program->structs) {
        struct variable *pointer = new_variable(globals, g_strdup_printf("heap%u", type_index),
                                                pointer_to(type, false), STORAGE_PUBLIC);
        pointer->place.file = below(generator, FILES);
    }
    for (int i = 0; i < 5; i++)
        add_static(generator, globals, g_strdup_printf("g%d", i), STORAGE_PUBLIC,
                   below(generator, FILES));
    for (int file = 0; file < FILES; file++)
        add_static(generator, globals, "hidden", STORAGE_FILE_STATIC, file);
}

static struct variable *declare(struct generator *generator, const char *name,
                                const struct type *type, struct expression *value)
{
    struct function *function = generator->function;
    struct variable *variable = new_variable(function->variables, name, type, STORAGE_LOCAL);
    append_declaration(function->body, variable, value);
    g_ptr_array_add(generator->visible, variable);
    begin_expression(generator);
    return variable;
}

static void declare_struct(struct generator *generator, const char *name, const struct type *type)
{
    declare(generator, name, type, new_expression(EXPRESSION_LIST, type, constant(0), NULL));
}

static void draw_locals(struct generator *generator)
{
    const struct function *function = generator->function;
    const struct type *type = pick(generator, generator->integers);
    declare(generator, "x", &int_type,
            chance(generator, 50) ? call(helper(HELPER_INPUT), NULL) : draw_integer(generator));
    declare(generator, "y", type, draw_integer(generator));
    struct variable *counter = declare(generator, "i", &int_type, constant(0));
    counter->is_fixed = true;
    generator->counter = counter;
    if (function->type->target->kind == TYPE_STRUCT)
        declare_struct(generator, "s", function->type->target);
    else if (chance(generator, 30))
        declare_struct(generator, "s", pick_struct(generator));
    if (chance(generator, 40)) {
        type = pointer_to(pick_struct(generator), false);
        declare(generator, "p", type, draw_global_pointer(generator, type));
    }
    if (chance(generator, 25)) {
        type = pick_signature(generator);
        declare(generator, "callback", type, draw_value(generator, type));
    }
    generator->owned = NULL;
    if (chance(generator, 35)) {
        type = pick_struct(generator);
        struct variable *owned =
            declare(generator, "own", pointer_to(type, false), allocation(type));
        owned->is_fixed = true;
        generator->owned = owned;
    }
}

static void begin_function(struct generator *generator, struct function *function, int size)
{
    int file = function->place.file;
    generator->function = function;
    generator->budget = size;
    if (chance(generator, 30))
        add_static(generator, function->variables, "kept", STORAGE_LOCAL_STATIC, file);
    generator->visible = g_ptr_array_copy(function->variables, NULL, NULL);
    EACH (struct variable, global, generator->program->globals)
        if (global->storage == STORAGE_PUBLIC || global->place.file == file)
            g_ptr_array_add(generator->visible, global);
    begin_expression(generator);
}

static void draw_body(struct generator *generator, struct function *function, int size)
{
    begin_function(generator, function, size);
    draw_locals(generator);
    while (generator->budget > 0)
        draw_statement(generator, function->body);
    if (function->type->target != &void_type)
        draw_return(generator, function->body);
}

/* Fills the global pointers, and then calls functions, so that most of them run. */
static void draw_run(struct generator *generator, struct function *run)
{
    begin_function(generator, run, 0);
    EACH (const struct variable, global, generator->program->globals)
        if (global->type->kind == TYPE_POINTER)
            append_expression(run->body,
                              assign(variable_name(global), allocation(global->type->target)));
    draw_locals(generator);
    for (int i = 0; i < FUNCTIONS; i++) {
        const struct function *callee = pick_function(generator, run->place.file, NULL);
        begin_expression(generator);
        struct expression *made = draw_call(generator, function_name(callee));
        append_expression(run->body, call(helper(HELPER_REFUEL), NULL));
        if (made)
            use_call(generator, run->body, made);
    }
    draw_return(generator, run->body);
}

struct program *generate_program(int seed, int size)
{
    static const struct type *const integers[] = {&char_type, &short_type, &int_type, &int_type,
                                                  &long_type};
    struct program *program = new_program();
    struct generator generator = {.dice = (uint64_t)seed, .program = program};
    generator.named = g_ptr_array_new();
    generator.integers = g_ptr_array_new();
    for (gsize i = 0; i < G_N_ELEMENTS(integers); i++)
        g_ptr_array_add(generator.integers, (void *)integers[i]);
    generator.has_copies = chance(&generator, 65);
    const struct type *parameters[] = {&int_type, NULL};
    struct function *run = new_function(program, "run", signature(program, &int_type, parameters));
    draw_types(&generator);
    draw_functions(&generator);
    draw_globals(&generator);
    draw_run(&generator, run);
    for (guint i = 1; i < program->functions->len; i++)
        draw_body(&generator, program->functions->pdata[i], size);
    return program;
}
