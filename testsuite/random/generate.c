/* Random statements, functions and programs.
 *
 * Every function takes (int n, int a, int b, struct pair *p). Recursion counts n down, and loops
 * and backward jumps have counters, so most calls end soon. The interpreter drops the others.
 *
 * No call has two arguments that draw random numbers, since the order of those draws, and with it
 * a seed's program, would depend on the compiler. */
#include "generate.h"
#include "effects.h"

enum {
    MAX_NESTING = 4,
    COUNTERS = 3, /* one for each depth of loop */
    LOWEST_CASE = -1,
    HIGHEST_CASE = 4,
};

struct cases {
    unsigned taken; /* a bit for each value, and the last for the default */
};

/* The state of one function in the making. */
struct writer {
    struct generator *generator;
    int budget, nesting, loops;
    struct cases *cases; /* of the innermost switch */
    struct object *counters[COUNTERS], *jumps;
    int labels, placed_labels; /* those between the two are targets of forward jumps */
};

static void add_statement(struct writer *writer, struct statement *block);
static struct statement *random_compound(struct writer *writer);

static struct statement *effect(struct expression *expression)
{
    return new_statement(STATEMENT_EXPRESSION, expression);
}

static struct statement *effects(struct generator *generator, struct expression *first)
{
    if (!try_feature(generator, FEATURE_COMMA, 12))
        return effect(first);
    return effect(new_expression(EXPRESSION_COMMA, first, random_effect(generator)));
}

static struct statement *numbered(enum statement_kind kind, int value)
{
    struct statement *statement = new_statement(kind, NULL);
    statement->value = value;
    return statement;
}

static bool has_room(const struct writer *writer)
{
    return writer->generator->function->objects < MAX_OBJECTS;
}

static struct object *new_named(struct writer *writer, char letter, enum type type,
                                enum storage storage)
{
    struct function *function = writer->generator->function;
    return new_object(writer->generator->program, function,
                      g_strdup_printf("%c%d", letter, function->objects), type, storage);
}

static struct statement *declare(struct writer *writer, struct object *object,
                                 struct expression *initializer)
{
    g_ptr_array_add(writer->generator->visible, object);
    return declaration(object, initializer);
}

/* A variable without an initializer gets a value on one path at least. */
static void add_declaration(struct writer *writer, struct statement *block)
{
    struct generator *generator = writer->generator;
    struct expression *value = random_value(generator, 2);
    struct object *object = new_named(writer, 'v', TYPE_INT, STORAGE_LOCAL);
    if (!try_feature(generator, FEATURE_UNSET, 40)) {
        append(block, declare(writer, object, value));
        return;
    }
    struct statement *setter = effect(assign(reference(object), OPERATION_NONE, value));
    if (chance(generator, 50))
        setter = controlled(STATEMENT_IF, random_test(generator, 1), setter);
    append(block, declare(writer, object, NULL));
    append(block, setter);
}

static struct statement *random_return(struct generator *generator)
{
    return new_statement(STATEMENT_RETURN,
                         generator->function->has_value ? random_value(generator, 2) : NULL);
}

static struct statement *random_jump(struct writer *writer)
{
    struct generator *generator = writer->generator;
    if (writer->loops && chance(generator, 35))
        return new_statement(STATEMENT_CONTINUE, NULL);
    if ((writer->loops || writer->cases) && chance(generator, 60))
        return new_statement(STATEMENT_BREAK, NULL);
    if (try_feature(generator, FEATURE_GOTO, 60)) {
        if (writer->placed_labels == writer->labels || chance(generator, 50))
            writer->labels++;
        return numbered(STATEMENT_GOTO, writer->labels - 1);
    }
    if (try_feature(generator, FEATURE_STOP, 40))
        return new_statement(STATEMENT_STOP, NULL);
    return random_return(generator);
}

static struct expression *counts_below(struct object *counter, int limit)
{
    return binary(increment(EXPRESSION_POSTFIX, reference(counter), OPERATION_ADD), OPERATION_LESS,
                  constant(limit));
}

static struct statement *backward_jump(struct writer *writer)
{
    int label = between(writer->generator, 0, writer->placed_labels - 1);
    struct expression *test = counts_below(writer->jumps, between(writer->generator, 1, 3));
    return controlled(STATEMENT_IF, test, numbered(STATEMENT_GOTO, label));
}

static void add_label(struct writer *writer, struct statement *block)
{
    append(block, numbered(STATEMENT_LABEL, writer->placed_labels++));
    writer->labels = MAX(writer->labels, writer->placed_labels);
}

static void add_case(struct writer *writer, struct statement *block)
{
    int value = between(writer->generator, LOWEST_CASE, HIGHEST_CASE + 2);
    value = MIN(value, HIGHEST_CASE + 1);
    unsigned bit = 1U << (value - LOWEST_CASE);
    if (!(writer->cases->taken & bit))
        append(block, numbered(value > HIGHEST_CASE ? STATEMENT_DEFAULT : STATEMENT_CASE, value));
    writer->cases->taken |= bit;
}

static void add_labels(struct writer *writer, struct statement *block)
{
    struct generator *generator = writer->generator;
    bool is_awaited = writer->placed_labels < writer->labels;
    if ((!writer->nesting || try_feature(generator, FEATURE_JUMP_IN, 60)) &&
        try_feature(generator, FEATURE_GOTO, is_awaited ? 40 : 8))
        add_label(writer, block);
    if (writer->cases && try_feature(generator, FEATURE_JUMP_IN, 6))
        add_case(writer, block);
}

static void add_statements(struct writer *writer, struct statement *block, int count)
{
    for (int i = 0; i < count && (i == 0 || writer->budget > 0); i++) {
        add_labels(writer, block);
        add_statement(writer, block);
    }
}

/* The hidden variable is out of sight from the new one's initializer on. */
static void add_shadow(struct writer *writer, struct statement *block)
{
    struct generator *generator = writer->generator;
    struct object *hidden = pick_object(generator, TYPE_INT);
    if (hidden->is_counter)
        return;
    g_ptr_array_remove(generator->visible, hidden);
    struct object *object = new_named(writer, 'v', TYPE_INT, STORAGE_LOCAL);
    object->name = hidden->name;
    append(block, declare(writer, object, random_value(generator, 1)));
}

static struct statement *random_block(struct writer *writer, int jump_percent)
{
    struct generator *generator = writer->generator;
    struct statement *block = new_block();
    GPtrArray *outer = generator->visible;
    generator->visible = g_ptr_array_copy(outer, NULL, NULL);
    if (has_room(writer) && try_feature(generator, FEATURE_SHADOW, 10))
        add_shadow(writer, block);
    writer->nesting++;
    add_statements(writer, block, chance(generator, 5) ? 0 : between(generator, 1, 3));
    if (chance(generator, jump_percent))
        append(block, random_jump(writer));
    writer->nesting--;
    generator->visible = outer;
    return block;
}

/* A block, or a statement that cannot capture an else. */
static struct statement *random_body(struct writer *writer, int jump_percent)
{
    struct generator *generator = writer->generator;
    if (chance(generator, 65))
        return random_block(writer, jump_percent);
    struct statement *body = new_statement(STATEMENT_EMPTY, NULL);
    if (chance(generator, 2 * jump_percent))
        body = random_jump(writer);
    else if (chance(generator, 90))
        body = effect(random_effect(generator));
    body->shares_line = try_feature(generator, FEATURE_LAYOUT, 40);
    return body;
}

/* Any statement, for a place that no else follows. */
static struct statement *open_body(struct writer *writer, int jump_percent)
{
    if (writer->budget <= 0 || writer->nesting >= MAX_NESTING || chance(writer->generator, 88))
        return random_body(writer, jump_percent);
    writer->budget--;
    writer->nesting++;
    struct statement *body = random_compound(writer);
    writer->nesting--;
    return body;
}

static struct statement *random_if(struct writer *writer)
{
    struct generator *generator = writer->generator;
    struct expression *test = try_feature(generator, FEATURE_CONSTANT, 8)
                                  ? constant(between(generator, 0, 1))
                                  : random_test(generator, 3);
    if (chance(generator, 60))
        return controlled(STATEMENT_IF, test, open_body(writer, 25));
    struct statement *statement = controlled(STATEMENT_IF, test, random_body(writer, 18));
    if (chance(generator, 25)) {
        statement->otherwise = random_if(writer);
        statement->otherwise->shares_line = true;
    } else {
        statement->otherwise = open_body(writer, 8);
    }
    return statement;
}

static struct expression *maybe_narrow(struct generator *generator, struct expression *test)
{
    if (chance(generator, 65))
        return test;
    return new_expression(EXPRESSION_AND, test, random_test(generator, 1));
}

static struct expression *random_limit(struct generator *generator)
{
    return chance(generator, 50) ? constant(between(generator, 1, 3)) : reference(generator->depth);
}

static struct statement *loop_body(struct writer *writer, bool needs_braces)
{
    writer->loops++;
    struct statement *body = needs_braces ? random_block(writer, 5) : open_body(writer, 5);
    writer->loops--;
    return body;
}

static struct statement *reset(struct object *counter)
{
    return effect(assign(reference(counter), OPERATION_NONE, constant(0)));
}

static struct statement *random_for(struct writer *writer, struct object *counter)
{
    struct generator *generator = writer->generator;
    int visible = (int)generator->visible->len;
    struct statement *loop = new_statement(STATEMENT_FOR, NULL);
    if (has_room(writer) && chance(generator, 40)) {
        counter = new_named(writer, 'j', TYPE_INT, STORAGE_LOCAL);
        counter->is_counter = true;
        loop->first_clause = declare(writer, counter, constant(0));
    } else if (chance(generator, 85)) {
        loop->first_clause = reset(counter);
    }
    struct expression *test = binary(reference(counter), OPERATION_LESS, random_limit(generator));
    loop->expression = maybe_narrow(generator, test);
    loop->expression->starts_line = try_feature(generator, FEATURE_LAYOUT, 20);
    loop->third_clause =
        effects(generator, increment(EXPRESSION_POSTFIX, reference(counter), OPERATION_ADD));
    loop->third_clause->expression->starts_line = loop->expression->starts_line;
    loop->body = loop_body(writer, false);
    g_ptr_array_set_size(generator->visible, visible);
    return loop;
}

/* while (1), do ... while (1) or for (;;), left by a break. */
static struct statement *endless_loop(struct writer *writer, struct object *counter)
{
    struct generator *generator = writer->generator;
    enum statement_kind kind = between(generator, STATEMENT_WHILE, STATEMENT_FOR);
    struct expression *test =
        new_expression(EXPRESSION_NOT, counts_below(counter, between(generator, 1, 3)), NULL);
    struct statement *body = loop_body(writer, true);
    g_ptr_array_insert(body->items, chance(generator, 70) ? 0 : -1,
                       controlled(STATEMENT_IF, test, new_statement(STATEMENT_BREAK, NULL)));
    return controlled(kind, kind == STATEMENT_FOR ? NULL : constant(1), body);
}

static struct statement *random_while_or_do(struct writer *writer, struct object *counter)
{
    struct generator *generator = writer->generator;
    if (try_feature(generator, FEATURE_CONSTANT, 20))
        return endless_loop(writer, counter);
    enum statement_kind kind = chance(generator, 55) ? STATEMENT_WHILE : STATEMENT_DO;
    if (try_feature(generator, FEATURE_CONSTANT, kind == STATEMENT_DO ? 25 : 4))
        return controlled(kind, constant(0), loop_body(writer, true));
    struct expression *count = increment(EXPRESSION_POSTFIX, reference(counter), OPERATION_ADD);
    struct expression *test =
        maybe_narrow(generator, binary(count, OPERATION_LESS, random_limit(generator)));
    return controlled(kind, test, loop_body(writer, false));
}

static struct statement *random_loop(struct writer *writer)
{
    struct object *counter = writer->counters[writer->loops];
    return chance(writer->generator, 35) ? random_for(writer, counter)
                                         : random_while_or_do(writer, counter);
}

static struct expression *random_selector(struct generator *generator)
{
    if (try_feature(generator, FEATURE_CONSTANT, 6))
        return constant(between(generator, 0, 2));
    struct expression *term = random_term(generator, 1);
    return chance(generator, 50) ? term : binary(term, OPERATION_REMAINDER, constant(5));
}

static struct statement *random_switch(struct writer *writer, struct expression *selector)
{
    struct generator *generator = writer->generator;
    struct statement *body = new_block();
    struct cases cases = {0}, *outer = writer->cases;
    int visible = (int)generator->visible->len;
    writer->cases = &cases;
    writer->nesting++;
    if (try_feature(generator, FEATURE_DEAD, 10))
        append_expression(body, random_effect(generator));
    for (int groups = between(generator, 1, 4); groups > 0; groups--) {
        add_case(writer, body);
        add_statements(writer, body, between(generator, 0, 2));
        if (chance(generator, 55))
            append(body, new_statement(STATEMENT_BREAK, NULL));
        g_ptr_array_set_size(generator->visible, visible);
    }
    writer->nesting--;
    writer->cases = outer;
    return controlled(STATEMENT_SWITCH, selector, body);
}

/* A call of any function, this one included, with a smaller n. */
static struct statement *random_recursion(struct generator *generator)
{
    const GPtrArray *functions = generator->program->functions;
    struct function *callee =
        chance(generator, 60) ? generator->function
                              : functions->pdata[between(generator, 0, (int)functions->len - 1)];
    struct expression *less = binary(reference(generator->depth), OPERATION_SUBTRACT, constant(2));
    struct expression *call = random_call(generator, callee, less);
    bool returns = callee->has_value && generator->function->has_value && chance(generator, 30);
    return controlled(STATEMENT_IF,
                      binary(reference(generator->depth), OPERATION_GREATER, constant(1)),
                      new_statement(returns ? STATEMENT_RETURN : STATEMENT_EXPRESSION, call));
}

static struct statement *random_compound(struct writer *writer)
{
    struct generator *generator = writer->generator;
    if (writer->loops < COUNTERS && chance(generator, 35))
        return random_loop(writer);
    if (chance(generator, 18))
        return random_switch(writer, random_selector(generator));
    return chance(generator, 5) ? random_block(writer, 0) : random_if(writer);
}

static void add_compound(struct writer *writer, struct statement *block)
{
    struct statement *statement = random_compound(writer);
    bool counts_on = statement->kind == STATEMENT_WHILE || statement->kind == STATEMENT_DO;
    if (counts_on && chance(writer->generator, 70))
        append(block, reset(writer->counters[writer->loops]));
    append(block, statement);
}

/* A loop that tests the flag, at its head or in its body, and then may change it. */
static struct statement *flag_loop(struct writer *writer, const struct flag *flag)
{
    struct generator *generator = writer->generator;
    struct expression *test = counts_below(writer->counters[writer->loops], 3);
    struct expression *check = flag_test(generator, flag);
    struct statement *body = new_block();
    if (chance(generator, 50))
        test = new_expression(EXPRESSION_AND, check, test);
    else
        append(body, controlled(STATEMENT_IF, check, effect(random_effect(generator))));
    append(body, disturb_flag(generator, flag));
    return controlled(chance(generator, 70) ? STATEMENT_WHILE : STATEMENT_DO, test, body);
}

static struct statement *flag_user(struct writer *writer, const struct flag *flag)
{
    struct generator *generator = writer->generator;
    if (writer->loops < COUNTERS && chance(generator, 20))
        return flag_loop(writer, flag);
    if (chance(generator, 25))
        return random_switch(writer, flag_value(flag));
    struct expression *test = maybe_narrow(generator, flag_test(generator, flag));
    struct statement *statement = controlled(STATEMENT_IF, test, random_body(writer, 15));
    if (chance(generator, 30))
        statement->otherwise = random_body(writer, 8);
    return statement;
}

static void add_flag_and_user(struct writer *writer, struct statement *block)
{
    struct generator *generator = writer->generator;
    struct flag flag = add_flag(generator, block);
    if (chance(generator, 20))
        add_statements(writer, block, 1);
    if (chance(generator, 55))
        append(block, disturb_flag(generator, &flag));
    append(block, flag_user(writer, &flag));
}

static void add_statement(struct writer *writer, struct statement *block)
{
    struct generator *generator = writer->generator;
    writer->budget--;
    bool can_nest = writer->budget > 0 && writer->nesting < MAX_NESTING;
    if (can_nest && try_feature(generator, FEATURE_FLAG, 15)) {
        add_flag_and_user(writer, block);
    } else if (can_nest && chance(generator, 55)) {
        add_compound(writer, block);
    } else if (has_room(writer) && chance(generator, 12)) {
        add_declaration(writer, block);
    } else if (writer->placed_labels && chance(generator, 15)) {
        append(block, backward_jump(writer));
    } else if (chance(generator, 7)) {
        append(block, random_recursion(generator));
    } else if (try_feature(generator, FEATURE_DEAD, writer->nesting ? 8 : 2)) {
        append(block, random_jump(writer));
    } else {
        struct statement *statement = effects(generator, random_effect(generator));
        statement->shares_line = try_feature(generator, FEATURE_LAYOUT, 10);
        append(block, statement);
    }
}

static struct object *add_counter(struct writer *writer, char letter)
{
    struct object *counter = new_named(writer, letter, TYPE_INT, STORAGE_LOCAL);
    counter->is_counter = true;
    append(writer->generator->function->body, declaration(counter, constant(0)));
    return counter;
}

static void add_aggregate(struct writer *writer, char letter, enum type type)
{
    struct object *object = new_named(writer, letter, type, STORAGE_LOCAL);
    struct expression *list = random_list(writer->generator, object_cells(object));
    append(writer->generator->function->body, declare(writer, object, list));
}

/* Structs live as long as the call, so p never dangles. */
static void add_locals(struct writer *writer)
{
    struct generator *generator = writer->generator;
    struct statement *body = generator->function->body;
    for (int i = 0; i < COUNTERS; i++)
        writer->counters[i] = add_counter(writer, 'i');
    writer->jumps = add_counter(writer, 'k');
    g_ptr_array_add(generator->visible, writer->counters[0]);
    if (try_feature(generator, FEATURE_STATIC, 40))
        append(body, declare(writer, new_named(writer, 'c', TYPE_INT, STORAGE_STATIC), NULL));
    if (try_feature(generator, FEATURE_ARRAY, 60))
        add_aggregate(writer, 'r', TYPE_ARRAY);
    if (try_feature(generator, FEATURE_MEMBER, 70))
        add_aggregate(writer, 's', TYPE_STRUCT);
    add_declaration(writer, body);
}

static struct object *add_parameter(struct generator *generator, const char *name, enum type type)
{
    struct object *object =
        new_object(generator->program, generator->function, name, type, STORAGE_PARAMETER);
    if (type == TYPE_INT || try_feature(generator, FEATURE_MEMBER, 100))
        g_ptr_array_add(generator->visible, object);
    return object;
}

static void write_function(struct generator *generator, struct function *function, int size)
{
    struct writer writer = {.generator = generator, .budget = between(generator, size / 2, size)};
    generator->function = function;
    generator->visible = g_ptr_array_copy(generator->program->globals, NULL, NULL);
    generator->depth = add_parameter(generator, "n", TYPE_INT);
    generator->depth->is_counter = true;
    add_parameter(generator, "a", TYPE_INT);
    add_parameter(generator, "b", TYPE_INT);
    generator->pointer = add_parameter(generator, "p", TYPE_POINTER);
    add_locals(&writer);
    add_statements(&writer, function->body, G_MAXINT);
    while (writer.placed_labels < writer.labels)
        add_label(&writer, function->body);
    if (function->has_value || chance(generator, 20))
        append(function->body, random_return(generator));
    g_ptr_array_add(generator->callees, function);
}

static void add_globals(struct generator *generator)
{
    if (!try_feature(generator, FEATURE_STATIC, 100))
        return;
    new_global(generator->program, "total", TYPE_INT);
    if (try_feature(generator, FEATURE_ARRAY, 50))
        new_global(generator->program, "table", TYPE_ARRAY);
    if (try_feature(generator, FEATURE_MEMBER, 50))
        new_global(generator->program, "both", TYPE_STRUCT);
}

struct program *generate_program(GRand *random, unsigned features, int size)
{
    struct generator generator = {
        .random = random,
        .features = features,
        .program = new_program(),
        .callees = g_ptr_array_new(),
    };
    add_globals(&generator);
    int count = between(&generator, 2, 4);
    for (int i = 0; i < count; i++) {
        struct function *function =
            new_function(generator.program, g_strdup_printf("f%d", i), chance(&generator, 70));
        function->is_entry = i == count - 1 || chance(&generator, 80);
    }
    for (int i = 0; i < count; i++)
        write_function(&generator, generator.program->functions->pdata[i], size);
    return generator.program;
}
