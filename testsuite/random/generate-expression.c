/* Random expressions.
 *
 * Two things are kept out. One is dependence on the order of evaluation: an operand is drawn again
 * until it is independent of its siblings. The other is what the C front end folds away, such as
 * `a - a` or `(a & 1) == 2`: a variable occurs once in a piece of arithmetic, unless a call hides
 * it, and only terms, whose range the compiler cannot know, are compared. */
#include "effects.h"
#include "generate.h"

enum {
    ATTEMPTS = 6,
};

int between(struct generator *generator, int low, int high)
{
    return g_rand_int_range(generator->random, low, high + 1);
}

bool chance(struct generator *generator, int percent)
{
    return between(generator, 1, 100) <= percent;
}

bool try_feature(struct generator *generator, enum feature feature, int percent)
{
    return generator->features >> feature & 1 && chance(generator, percent);
}

static void *pick(struct generator *generator, const GPtrArray *items)
{
    return items->len ? items->pdata[between(generator, 0, (int)items->len - 1)] : NULL;
}

struct object *pick_object(struct generator *generator, enum type type)
{
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    for (guint i = 0; i < generator->visible->len; i++)
        if (((struct object *)generator->visible->pdata[i])->type == type)
            g_ptr_array_add(candidates, generator->visible->pdata[i]);
    return pick(generator, candidates);
}

static struct expression *maybe_break_line(struct generator *generator, struct expression *operand)
{
    operand->starts_line = try_feature(generator, FEATURE_LAYOUT, 10);
    return operand;
}

static struct expression *positive_constant(struct generator *generator)
{
    if (chance(generator, 95))
        return constant(between(generator, 1, 5));
    struct expression *size = constant(sizeof(int));
    size->object = pick_object(generator, TYPE_INT);
    return size;
}

static struct expression *random_index(struct generator *generator)
{
    if (chance(generator, 40))
        return constant(between(generator, 0, ARRAY_LENGTH - 1));
    return binary(reference(pick_object(generator, TYPE_INT)), OPERATION_AND,
                  constant(ARRAY_LENGTH - 1));
}

/* A reference to an int. */
static struct expression *random_path(struct generator *generator)
{
    struct object *object = pick(generator, generator->visible);
    struct expression *path = reference(object);
    if (object->type == TYPE_ARRAY)
        add_operand(path, random_index(generator));
    else if (object->type != TYPE_INT)
        path->member = between(generator, 0, MEMBERS - 1);
    return path;
}

struct expression *random_target(struct generator *generator)
{
    struct expression *path = random_path(generator);
    return path->object->is_counter ? random_target(generator) : path;
}

static bool fit(struct generator *generator, struct effects left, struct effects right)
{
    return are_independent(left, right, generator->features >> FEATURE_STOP & 1);
}

/* The second operand of arithmetic or a comparison. */
static struct expression *term_beside(struct generator *generator, const struct expression *left,
                                      int depth)
{
    struct effects taken = effects_of(left);
    for (int i = 0; i < ATTEMPTS && chance(generator, 70); i++) {
        struct expression *term = random_term(generator, depth);
        struct effects effects = effects_of(term);
        if (fit(generator, taken, effects) && !(taken.bare & effects.bare))
            return maybe_break_line(generator, term);
    }
    return positive_constant(generator);
}

static bool fits_list(struct generator *generator, const struct expression *list,
                      const struct expression *operand)
{
    for (int i = 0; i < list->count; i++)
        if (!fit(generator, effects_of(list->operands[i]), effects_of(operand)))
            return false;
    return true;
}

/* One more argument or initializer. */
static void add_value(struct generator *generator, struct expression *list, int depth)
{
    for (int i = 0; i < ATTEMPTS; i++) {
        struct expression *value = try_feature(generator, FEATURE_NESTED, 60)
                                       ? random_value(generator, depth)
                                       : random_term(generator, depth);
        if (fits_list(generator, list, value)) {
            add_operand(list, maybe_break_line(generator, value));
            return;
        }
    }
    add_operand(list, positive_constant(generator));
}

struct expression *random_list(struct generator *generator, int length)
{
    struct expression *list = new_expression(EXPRESSION_LIST, NULL, NULL);
    while (list->count < length)
        add_value(generator, list, 0);
    return list;
}

struct expression *random_call(struct generator *generator, struct function *callee,
                               struct expression *depth)
{
    struct object *pair = chance(generator, 50) ? pick_object(generator, TYPE_STRUCT) : NULL;
    struct expression *last = pair ? new_expression(EXPRESSION_ADDRESS, reference(pair), NULL)
                                   : reference(generator->pointer);
    struct expression *call = new_expression(EXPRESSION_CALL, depth, last);
    call->callee = callee;
    add_value(generator, call, 1);
    add_value(generator, call, 0);
    call->operands[1] = call->operands[3];
    call->operands[3] = last;
    return call;
}

static struct expression *random_helper_call(struct generator *generator, int depth)
{
    struct expression *call = helper_call(HELPER_MIX, NULL, NULL);
    if (try_feature(generator, FEATURE_ADDRESS, 60)) {
        struct expression *path = random_target(generator);
        if (path->count && chance(generator, 60))
            path = reference(path->object);
        call->helper = between(generator, HELPER_PEEK, HELPER_FILL);
        add_operand(call, new_expression(EXPRESSION_ADDRESS, path, NULL));
    } else {
        add_value(generator, call, depth);
    }
    add_value(generator, call, depth);
    return call;
}

static struct expression *random_increment(struct generator *generator)
{
    enum expression_kind kind = chance(generator, 30) ? EXPRESSION_PREFIX : EXPRESSION_POSTFIX;
    enum operation operation = chance(generator, 60) ? OPERATION_ADD : OPERATION_SUBTRACT;
    return increment(kind, random_target(generator), operation);
}

static bool can_assign(struct generator *generator, const struct expression *target,
                       enum operation operation, const struct expression *value)
{
    struct effects effects = effects_of(value);
    if (operation == OPERATION_NONE)
        return fit(generator, effects_of_locating(target), effects) &&
               !(effects.stores & storage_of(target));
    struct effects old = effects_of(target);
    return fit(generator, old, effects) && !(old.bare & effects.bare) &&
           (value->kind != EXPRESSION_CONSTANT || value->value);
}

typedef struct expression *maker(struct generator *generator, int depth);

static struct expression *random_assignment(struct generator *generator, maker *make, int depth)
{
    static const enum operation compound[] = {OPERATION_ADD, OPERATION_SUBTRACT, OPERATION_XOR};
    for (;;) {
        struct expression *target = random_target(generator);
        struct expression *value = maybe_break_line(generator, make(generator, depth));
        enum operation operation =
            chance(generator, 70) ? OPERATION_NONE : compound[between(generator, 0, 2)];
        if (can_assign(generator, target, operation, value))
            return assign(target, operation, value);
    }
}

static struct expression *ternary(struct expression *test, struct expression *yes,
                                  struct expression *no)
{
    struct expression *expression = new_expression(EXPRESSION_TERNARY, test, yes);
    add_operand(expression, no);
    return expression;
}

/* Arms that share no object cannot be equal, and in a condition each use is one read. Nor do they
 * repeat the test's operands, as in `a == b ? a : b`, which is just `b`. */
static struct expression *random_ternary(struct generator *generator, maker *make, int depth)
{
    for (;;) {
        struct expression *test = random_test(generator, depth);
        struct expression *yes = maybe_break_line(generator, make(generator, depth));
        struct expression *no = maybe_break_line(generator, make(generator, depth));
        struct effects first = effects_of(yes), second = effects_of(no);
        bool is_selection = effects_of(test).bare & (first.bare | second.bare) && !is_logical(test);
        if ((first.reads || second.reads) && !read_same_object(first, second) && !is_selection)
            return ternary(test, yes, no);
    }
}

static struct expression *random_arithmetic(struct generator *generator, int depth)
{
    static const enum operation operations[] = {OPERATION_ADD,      OPERATION_ADD,
                                                OPERATION_SUBTRACT, OPERATION_SUBTRACT,
                                                OPERATION_XOR,      OPERATION_MULTIPLY};
    struct expression *left = random_term(generator, depth);
    struct expression *right = term_beside(generator, left, depth);
    enum operation operation = operations[between(generator, 0, G_N_ELEMENTS(operations) - 1)];
    if (operation == OPERATION_MULTIPLY && right->kind == EXPRESSION_CONSTANT)
        return binary(left, OPERATION_REMAINDER, constant(between(generator, 3, 7)));
    return binary(left, operation, right);
}

struct expression *random_term(struct generator *generator, int depth)
{
    if (depth <= 0 || chance(generator, 35))
        return random_path(generator);
    if (try_feature(generator, FEATURE_EFFECT, 12))
        return chance(generator, 60) ? random_increment(generator)
                                     : random_assignment(generator, random_term, depth - 1);
    if (try_feature(generator, FEATURE_NESTED, 6))
        return random_ternary(generator, random_term, depth - 1);
    struct function *callee = chance(generator, 10) ? pick(generator, generator->callees) : NULL;
    if (callee && callee->has_value)
        return random_call(generator, callee, reference(generator->depth));
    if (chance(generator, 30))
        return random_helper_call(generator, depth - 1);
    return random_arithmetic(generator, depth - 1);
}

static struct expression *random_comparison(struct generator *generator, int depth)
{
    struct expression *left = random_term(generator, depth);
    struct expression *right = term_beside(generator, left, depth);
    enum operation operation = between(generator, OPERATION_LESS, OPERATION_UNEQUAL);
    if (right->kind == EXPRESSION_CONSTANT && chance(generator, 15))
        return binary(right, operation, left);
    return binary(left, operation, right);
}

static struct expression *negation(struct expression *operand)
{
    return new_expression(EXPRESSION_NOT, operand, NULL);
}

static struct expression *random_condition(struct generator *generator)
{
    if (chance(generator, 65))
        return random_comparison(generator, 1);
    int mask = between(generator, 1, 3);
    if (chance(generator, 30))
        return binary(random_path(generator), OPERATION_AND, constant(mask));
    return random_term(generator, 1);
}

static struct expression *random_logic(struct generator *generator, struct expression *right,
                                       int depth)
{
    struct expression *left = random_test(generator, depth);
    enum expression_kind kind = chance(generator, 50) ? EXPRESSION_AND : EXPRESSION_OR;
    return new_expression(kind, left, maybe_break_line(generator, right));
}

struct expression *random_test(struct generator *generator, int depth)
{
    struct expression *test =
        depth > 0 && chance(generator, 40)
            ? random_logic(generator, random_test(generator, depth - 1), depth - 1)
            : random_condition(generator);
    while (chance(generator, 15))
        test = negation(test);
    test->has_spare_parentheses = try_feature(generator, FEATURE_LAYOUT, 10);
    return test;
}

static struct expression *random_extreme(struct generator *generator)
{
    struct object *left = pick_object(generator, TYPE_INT);
    struct object *right = left;
    while (right == left)
        right = pick_object(generator, TYPE_INT);
    enum operation order = between(generator, OPERATION_LESS, OPERATION_GREATER_EQUAL);
    return ternary(binary(reference(left), order, reference(right)), reference(left),
                   reference(right));
}

static struct expression *random_idiom(struct generator *generator)
{
    int bit = between(generator, 0, 1);
    switch (between(generator, 0, 3)) {
    case 0:
        return random_extreme(generator);
    case 1:
        return ternary(random_test(generator, 1), constant(bit), constant(!bit));
    case 2:
        return binary(random_comparison(generator, 0), OPERATION_ADD, constant(1 + bit));
    default: {
        struct object *twice = pick_object(generator, TYPE_INT);
        return binary(reference(twice), OPERATION_ADD, reference(twice));
    }
    }
}

struct expression *random_value(struct generator *generator, int depth)
{
    if (chance(generator, 12))
        return constant(between(generator, -1, 4));
    if (try_feature(generator, FEATURE_IDIOM, 6))
        return random_idiom(generator);
    if (depth > 0 && try_feature(generator, FEATURE_VALUE, 12))
        return random_ternary(generator, random_value, depth - 1);
    if (depth > 0 && try_feature(generator, FEATURE_VALUE, 15))
        return random_test(generator, depth);
    return random_term(generator, depth);
}

/* s = t or p = &s; NULL if there is no struct. */
static struct expression *random_struct_assignment(struct generator *generator)
{
    struct object *source = pick_object(generator, TYPE_STRUCT);
    struct object *target = pick_object(generator, TYPE_STRUCT);
    if (!source)
        return NULL;
    if (source != target)
        return assign(reference(target), OPERATION_NONE, reference(source));
    return assign(reference(generator->pointer), OPERATION_NONE,
                  new_expression(EXPRESSION_ADDRESS, reference(source), NULL));
}

struct expression *random_effect(struct generator *generator)
{
    struct expression *whole = chance(generator, 5) ? random_struct_assignment(generator) : NULL;
    if (whole)
        return whole;
    struct function *callee = chance(generator, 8) ? pick(generator, generator->callees) : NULL;
    if (callee)
        return random_call(generator, callee, reference(generator->depth));
    if (try_feature(generator, FEATURE_VALUE, 3))
        return random_logic(generator, random_helper_call(generator, 1), 1);
    if (try_feature(generator, FEATURE_VALUE, 3))
        return random_ternary(generator, random_helper_call, 1);
    if (chance(generator, 8))
        return random_helper_call(generator, 1);
    if (chance(generator, 15))
        return random_increment(generator);
    return random_assignment(generator, random_value, 2);
}
