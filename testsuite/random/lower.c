/* Statements into steps, with a mark for each of Ma and Sheng's blocks.
 *
 * Keywords, labels and constant tests become marks alone. They are counted as blocks and lines,
 * but hold no code and so neither make nor split a data-flow node. */
#include "lower.h"

static void lower_statement(struct lowering *lowering, const struct statement *statement);

static struct block *add_block(struct lowering *lowering, enum block_kind kind, struct place place,
                               struct step *step)
{
    struct block *block = g_new0(struct block, 1);
    *block = (struct block){kind, place, step, kind == BLOCK_END || kind == BLOCK_EXIT};
    g_ptr_array_add(lowering->graph->blocks, block);
    lowering->in_segment = kind == BLOCK_SEGMENT;
    return block;
}

static struct block *lay_block(struct lowering *lowering, enum block_kind kind, struct place place)
{
    return add_block(lowering, kind, place, lay_mark(lowering));
}

/* The scope ends with the step laid down last. */
static void add_scope(struct lowering *lowering, const struct step *first, int address, int cells)
{
    struct scope scope = {first->index, (int)lowering->graph->steps->len - 1, address, cells};
    g_ptr_array_add(lowering->graph->scopes, g_memdup2(&scope, sizeof scope));
}

static void end_lifetime(struct lowering *lowering, const struct step *first,
                         const struct statement *statement)
{
    if (!statement || statement->kind != STATEMENT_DECLARATION)
        return;
    const struct object *object = statement->declared->object;
    if (is_in_frame(object))
        add_scope(lowering, first, object->address, object_cells(object));
}

static void reach(struct step *step, int first, int last, GHashTable *seen)
{
    if (step->index < first || step->index > last || !g_hash_table_add(seen, step))
        return;
    for (guint i = 0; i < step->next->len; i++)
        reach(step->next->pdata[i], first, last, seen);
}

/* Whether a path within the steps from `first` to the latest joins the two. A label that is not
 * laid down yet has the entry's index, which puts it outside. */
static bool leads_to(struct lowering *lowering, const struct step *first, struct step *from,
                     const struct step *to)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    reach(from, first->index, (int)lowering->graph->steps->len - 1, seen);
    return g_hash_table_contains(seen, to);
}

static bool is_constant(const struct expression *test)
{
    return !test || test->kind == EXPRESSION_CONSTANT;
}

static struct step *label_mark(struct lowering *lowering, int number)
{
    struct step *mark = g_hash_table_lookup(lowering->labels, &number);
    if (!mark) {
        mark = new_step(STEP_MARK);
        mark->value = number;
        g_hash_table_insert(lowering->labels, &mark->value, mark);
    }
    return mark;
}

static void begin_simple(struct lowering *lowering, const struct statement *statement)
{
    struct step *start = lay_start(lowering, statement->place);
    if (!lowering->in_segment)
        add_block(lowering, BLOCK_SEGMENT, statement->place, start);
}

static void lower_effect(struct lowering *lowering, const struct statement *statement)
{
    if (statement->declared)
        lower_assignment(lowering, statement->declared, OPERATION_NONE, statement->expression);
    else
        lower_value(lowering, statement->expression);
    lay(lowering, new_step(STEP_POP));
}

static void lower_declaration(struct lowering *lowering, const struct statement *statement)
{
    if (!is_in_frame(statement->declared->object))
        return;
    if (statement->expression) {
        begin_simple(lowering, statement);
        lower_effect(lowering, statement);
    } else {
        lay(lowering, new_step(STEP_FORGET))->expression = statement->declared;
    }
}

/* A clause of a for is a statement, but belongs to the decision node and to no segment. */
static void lower_clause(struct lowering *lowering, const struct statement *clause)
{
    if (!clause)
        return;
    lay_start(lowering, clause->place);
    lower_effect(lowering, clause);
}

static void lower_jump(struct lowering *lowering, const struct statement *statement,
                       struct step *target)
{
    begin_simple(lowering, statement);
    if (statement->expression)
        lower_value(lowering, statement->expression);
    lay_code(lowering, target ? STEP_MARK : STEP_STOP, 0);
    if (target)
        jump(lowering, target);
    lowering->tail = NULL;
    lowering->in_segment = false;
}

static void lower_block(struct lowering *lowering, const struct statement *block)
{
    struct step *first = lay_mark(lowering);
    for (guint i = 0; i < block->items->len; i++)
        lower_statement(lowering, block->items->pdata[i]);
    for (guint i = 0; i < block->items->len; i++)
        end_lifetime(lowering, first, block->items->pdata[i]);
}

static void lower_arm(struct lowering *lowering, const struct statement *arm)
{
    lower_statement(lowering, arm);
    lay_block(lowering, BLOCK_END, arm->last_token);
}

static void lower_if(struct lowering *lowering, const struct statement *statement)
{
    struct step *join = new_step(STEP_MARK);
    add_block(lowering, BLOCK_DECISION, statement->place, lay_start(lowering, statement->place));
    struct fork fork = lower_test(lowering, "if", statement->expression);
    lay(lowering, fork.yes);
    lower_arm(lowering, statement->body);
    jump(lowering, join);
    lay(lowering, fork.no);
    if (statement->otherwise) {
        lay_block(lowering, BLOCK_JUNCTION, statement->second_keyword);
        lower_arm(lowering, statement->otherwise);
    } else if (!is_constant(statement->expression)) {
        lay_block(lowering, BLOCK_NO_ELSE, statement->place);
    }
    lay(lowering, join);
}

struct loop {
    const struct statement *statement;
    struct place keyword;
    struct step *first, *test, *after;
    struct step *yes, *no;
    int held; /* the cell */
};

static struct loop begin_loop(struct lowering *lowering, const struct statement *statement)
{
    return (struct loop){
        .statement = statement,
        .keyword = statement->kind == STATEMENT_DO ? statement->second_keyword : statement->place,
        .first = lay_start(lowering, statement->place),
        .after = new_step(STEP_MARK),
        .held = lowering->graph->function->frame_cells++,
    };
}

static void lower_loop_test(struct lowering *lowering, struct loop *loop, const char *kind)
{
    const struct expression *test = loop->statement->expression;
    struct block *block = lay_block(lowering, BLOCK_DECISION, loop->keyword);
    block->only_if_live = loop->statement->kind == STATEMENT_DO && is_constant(test);
    loop->test = block->step;
    struct fork fork = lower_test(lowering, kind, test);
    loop->yes = fork.yes;
    loop->no = fork.no;
    lay(lowering, loop->yes);
    lay(lowering, new_step(STEP_HELD))->value = loop->held;
}

static void lower_loop_body(struct lowering *lowering, const struct loop *loop)
{
    struct step *outer_break = lowering->break_to;
    struct step *outer_continue = lowering->continue_to;
    lowering->break_to = loop->after;
    lowering->continue_to = new_step(STEP_MARK);
    lower_arm(lowering, loop->statement->body);
    lay(lowering, lowering->continue_to);
    lowering->break_to = outer_break;
    lowering->continue_to = outer_continue;
}

/* Whether the test has held is forgotten on every way out of the loop. */
static void end_loop(struct lowering *lowering, const struct loop *loop)
{
    bool can_repeat = leads_to(lowering, loop->first, loop->yes, loop->test);
    lay(lowering, loop->no);
    struct step *end = lay(lowering, new_step(STEP_LOOP_END));
    end->value = loop->held;
    struct step *high = lay_mark(lowering);
    jump(lowering, loop->after);
    lowering->tail = end;
    struct step *low = lay_mark(lowering);
    if (!is_constant(loop->statement->expression)) {
        if (can_repeat)
            add_block(lowering, BLOCK_HIGH_END, loop->keyword, high);
        add_block(lowering, BLOCK_LOW_END, loop->keyword, low);
    }
    add_scope(lowering, loop->first, loop->held, 1);
    end_lifetime(lowering, loop->first, loop->statement->first_clause);
    lay(lowering, loop->after);
}

static void lower_while_or_for(struct lowering *lowering, const struct statement *statement)
{
    struct loop loop = begin_loop(lowering, statement);
    lower_clause(lowering, statement->first_clause);
    lower_loop_test(lowering, &loop, statement->kind == STATEMENT_FOR ? "for" : "while");
    lower_loop_body(lowering, &loop);
    lower_clause(lowering, statement->third_clause);
    jump(lowering, loop.test);
    end_loop(lowering, &loop);
}

static void lower_do(struct lowering *lowering, const struct statement *statement)
{
    struct loop loop = begin_loop(lowering, statement);
    struct step *top = lay_block(lowering, BLOCK_JUNCTION, statement->place)->step;
    lower_loop_body(lowering, &loop);
    lower_loop_test(lowering, &loop, "do");
    if (!is_constant(statement->expression))
        lay_block(lowering, BLOCK_DO_REPEATS, loop.keyword);
    jump(lowering, top);
    end_loop(lowering, &loop);
}

/* The selector's way to a label passes an outcome mark, which falling through does not. */
static void lower_case(struct lowering *lowering, const struct statement *label)
{
    struct step *junction = new_step(STEP_MARK);
    jump(lowering, junction);
    if (label->kind == STATEMENT_DEFAULT) {
        lowering->default_mark = lay(lowering, new_outcome("default"));
    } else {
        lowering->tail = lowering->selector;
        lay(lowering, new_outcome(g_strdup_printf("case %d", label->value)))->value = label->value;
    }
    add_block(lowering, BLOCK_JUNCTION, label->place, lay(lowering, junction));
}

/* Leaves a constant selector with the one way that it takes. */
static void settle_selector(struct step *selector, int value)
{
    guint taken = 0;
    while (taken + 1 < selector->next->len &&
           ((struct step *)selector->next->pdata[taken])->value != value)
        taken++;
    selector->next->pdata[0] = selector->next->pdata[taken];
    g_ptr_array_set_size(selector->next, 1);
}

static void lay_selector(struct lowering *lowering, const struct expression *operand)
{
    lowering->selector = new_step(is_constant(operand) ? STEP_MARK : STEP_SWITCH);
    if (!is_constant(operand)) {
        lowering->selector->is_code = true;
        lowering->test = lowering->selector;
        lower_value(lowering, operand);
        lowering->test = NULL;
    }
    lay(lowering, lowering->selector);
    lowering->tail = NULL;
}

static void lower_switch(struct lowering *lowering, const struct statement *statement)
{
    struct lowering outer = *lowering;
    add_block(lowering, BLOCK_DECISION, statement->place, lay_start(lowering, statement->place));
    lay_selector(lowering, statement->expression);
    lowering->break_to = new_step(STEP_MARK);
    lowering->default_mark = NULL;
    lower_statement(lowering, statement->body);
    jump(lowering, lowering->break_to);
    if (!lowering->default_mark) {
        lowering->default_mark = lay(lowering, new_outcome("default"));
        if (!is_constant(statement->expression))
            lay_block(lowering, BLOCK_NO_DEFAULT, statement->place);
    }
    lay(lowering, lowering->break_to);
    g_ptr_array_add(lowering->selector->next, lowering->default_mark);
    if (is_constant(statement->expression))
        settle_selector(lowering->selector, statement->expression->value);
    else
        add_decision(lowering, "switch", statement->expression)->outcomes =
            lowering->selector->next;
    outer.tail = lowering->tail;
    outer.in_segment = false;
    *lowering = outer;
}

static void lower_statement(struct lowering *lowering, const struct statement *statement)
{
    switch (statement->kind) {
    case STATEMENT_EMPTY:
        break;
    case STATEMENT_EXPRESSION:
        begin_simple(lowering, statement);
        lower_effect(lowering, statement);
        break;
    case STATEMENT_DECLARATION:
        lower_declaration(lowering, statement);
        break;
    case STATEMENT_RETURN:
        lower_jump(lowering, statement, lowering->exit);
        break;
    case STATEMENT_BREAK:
        lower_jump(lowering, statement, lowering->break_to);
        break;
    case STATEMENT_CONTINUE:
        lower_jump(lowering, statement, lowering->continue_to);
        break;
    case STATEMENT_GOTO:
        lower_jump(lowering, statement, label_mark(lowering, statement->value));
        break;
    case STATEMENT_STOP:
        lower_jump(lowering, statement, NULL);
        break;
    case STATEMENT_BLOCK:
        lower_block(lowering, statement);
        break;
    case STATEMENT_IF:
        lower_if(lowering, statement);
        break;
    case STATEMENT_WHILE:
    case STATEMENT_FOR:
        lower_while_or_for(lowering, statement);
        break;
    case STATEMENT_DO:
        lower_do(lowering, statement);
        break;
    case STATEMENT_SWITCH:
        lower_switch(lowering, statement);
        break;
    case STATEMENT_LABEL:
        add_block(lowering, BLOCK_JUNCTION, statement->place,
                  lay(lowering, label_mark(lowering, statement->value)));
        break;
    case STATEMENT_CASE:
    case STATEMENT_DEFAULT:
        lower_case(lowering, statement);
        break;
    }
}

static void mark_live(struct graph *graph)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    reach(graph->steps->pdata[0], 0, (int)graph->steps->len - 1, seen);
    for (guint i = 0; i < graph->steps->len; i++) {
        struct step *step = graph->steps->pdata[i];
        step->is_live = g_hash_table_contains(seen, step);
    }
}

static struct graph *new_graph(struct function *function)
{
    struct graph *graph = g_new0(struct graph, 1);
    graph->function = function;
    GPtrArray **lists[] = {&graph->steps,  &graph->scopes, &graph->starts,
                           &graph->blocks, &graph->traces, &graph->decisions,
                           &graph->nodes,  &graph->edges,  &graph->pairs};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        *lists[i] = g_ptr_array_new();
    return graph;
}

struct graph *lower_function(struct function *function)
{
    struct lowering lowering = {
        .graph = new_graph(function),
        .exit = new_step(STEP_RETURN),
        .labels = g_hash_table_new(g_int_hash, g_int_equal),
    };
    add_block(&lowering, BLOCK_ENTRY, function->place, lay_code(&lowering, STEP_ENTRY, 0));
    lower_statement(&lowering, function->body);
    struct step *brace = lay_mark(&lowering);
    add_block(&lowering, BLOCK_EXIT, function->body->last_token, lay(&lowering, lowering.exit));
    mark_live(lowering.graph);
    brace->is_code = brace->is_live; /* it counts as a return */
    return lowering.graph;
}
