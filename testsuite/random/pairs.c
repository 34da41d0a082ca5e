/* Def-use pairs by brute force, one variable at a time.
 *
 * The pairs of a definition are found by walking every path from it until the variable is defined
 * again. A pair is covered if some trace has its use, with its definition as the latest before
 * and its outcome after. */
#include "graph.h"

struct search {
    struct graph *graph;
    const struct variable *variable;
    bool *is_use; /* by step */
    guint first_pair;
};

static const struct variable *find_variable(const GPtrArray *variables, const struct object *object,
                                            int member)
{
    for (guint i = 0; i < variables->len; i++) {
        const struct variable *variable = variables->pdata[i];
        if (variable->object == object && variable->member == member)
            return variable;
    }
    return NULL;
}

static void add_variable(GPtrArray *variables, const struct object *object, int member)
{
    struct variable variable = {object, member};
    if (!find_variable(variables, object, member))
        g_ptr_array_add(variables, g_memdup2(&variable, sizeof variable));
}

/* Assigning one member leaves the others alone, so each needs definitions of its own. */
static void add_struct(GPtrArray *variables, const struct object *object)
{
    for (int member = WHOLE; member < MEMBERS; member++)
        add_variable(variables, object, member);
}

/* The parameters and whatever is assigned. A local that is never assigned has no pair. */
static GPtrArray *list_variables(const struct graph *graph)
{
    GPtrArray *variables = g_ptr_array_new();
    for (guint i = 0; i < graph->function->parameters->len; i++)
        add_variable(variables, graph->function->parameters->pdata[i], WHOLE);
    for (guint i = 0; i < graph->steps->len; i++) {
        const struct step *step = graph->steps->pdata[i];
        if (step->kind != STEP_WRITE)
            continue;
        add_variable(variables, step->expression->object, step->expression->member);
        if (step->expression->object->type == TYPE_STRUCT && step->expression->member != WHOLE)
            add_struct(variables, step->expression->object);
    }
    return variables;
}

/* Reading a member that is no variable of its own reads the struct. */
static const struct variable *variable_read(const GPtrArray *variables, const struct step *step)
{
    if (step->kind != STEP_READ)
        return NULL;
    const struct expression *path = step->expression;
    const struct variable *variable = find_variable(variables, path->object, path->member);
    if (!variable && path->object->type == TYPE_STRUCT)
        return find_variable(variables, path->object, WHOLE);
    return variable;
}

static bool overlaps(const struct expression *path, const struct variable *variable)
{
    if (path->object != variable->object)
        return false;
    return path->member == variable->member || path->member == WHOLE ||
           (variable->member == WHOLE && path->object->type == TYPE_STRUCT);
}

static bool defines(const struct step *step, const struct variable *variable)
{
    if (step->kind == STEP_ENTRY)
        return variable->object->storage != STORAGE_LOCAL;
    return step->kind == STEP_WRITE && overlaps(step->expression, variable);
}

static bool forgets(const struct step *step, const struct variable *variable)
{
    return step->kind == STEP_FORGET && overlaps(step->expression, variable);
}

bool ends_definition(const struct step *step, const struct variable *variable)
{
    return defines(step, variable) || forgets(step, variable);
}

/* A read outside conditions is a c-use unless its node has defined or c-used the variable. */
static void mark_c_uses(struct search *search, const GPtrArray *variables, const struct node *node)
{
    for (guint i = 0; i < node->steps->len; i++) {
        const struct step *step = node->steps->pdata[i];
        if (defines(step, search->variable))
            return;
        if (!step->test && variable_read(variables, step) == search->variable) {
            search->is_use[step->index] = true;
            return;
        }
    }
}

/* The first read in each condition is its p-use. */
static void mark_p_uses(struct search *search, const GPtrArray *variables)
{
    g_autoptr(GHashTable) tests = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < search->graph->steps->len; i++) {
        const struct step *step = search->graph->steps->pdata[i];
        if (step->test && variable_read(variables, step) == search->variable)
            search->is_use[i] = g_hash_table_add(tests, step->test);
    }
}

static void add_pairs(struct search *search, struct step *definition, struct step *use)
{
    guint outcomes = use->test ? use->test->next->len : 1;
    for (guint i = 0; i < outcomes; i++) {
        struct def_use_pair pair = {
            .variable = search->variable,
            .definition = definition,
            .use = use,
            .outcome = use->test ? use->test->next->pdata[i] : NULL,
            .passages = g_ptr_array_new(),
        };
        g_ptr_array_add(search->graph->pairs, g_memdup2(&pair, sizeof pair));
    }
}

static void walk(struct search *search, struct step *definition, const struct step *from,
                 bool *seen)
{
    for (guint i = 0; i < from->next->len; i++) {
        struct step *step = from->next->pdata[i];
        if (seen[step->index] || ends_definition(step, search->variable))
            continue;
        seen[step->index] = true;
        if (search->is_use[step->index])
            add_pairs(search, definition, step);
        walk(search, definition, step, seen);
    }
}

static void cover(struct search *search, struct passage passage, const struct step *outcome)
{
    const struct step *definition = passage.trace->pdata[passage.definition];
    const struct step *use = passage.trace->pdata[passage.use];
    for (guint i = search->first_pair; i < search->graph->pairs->len; i++) {
        struct def_use_pair *pair = search->graph->pairs->pdata[i];
        if (pair->definition == definition && pair->use == use && pair->outcome == outcome) {
            g_ptr_array_add(pair->passages, g_memdup2(&passage, sizeof passage));
            return;
        }
    }
    g_error("a trace covers a pair that the search did not find");
}

static void cover_p_use(struct search *search, struct passage passage)
{
    const GPtrArray *trace = passage.trace;
    guint position = passage.use;
    const struct step *use = trace->pdata[position];
    while (position < trace->len && trace->pdata[position] != use->test)
        position++;
    if (position + 1 < trace->len) /* else the call was abandoned before the test was made */
        cover(search, passage, trace->pdata[position + 1]);
}

static void replay(struct search *search, const GPtrArray *trace)
{
    int latest = -1;
    for (guint i = 0; i < trace->len; i++) {
        const struct step *step = trace->pdata[i];
        if (defines(step, search->variable))
            latest = (int)i;
        else if (forgets(step, search->variable))
            latest = -1;
        if (latest < 0 || !search->is_use[step->index])
            continue;
        struct passage passage = {trace, latest, i};
        if (step->test)
            cover_p_use(search, passage);
        else
            cover(search, passage, NULL);
    }
}

static void find_pairs_of(struct graph *graph, const GPtrArray *variables,
                          const struct variable *variable)
{
    g_assert(graph->steps->len > 0);
    bool *is_use = g_new0(bool, graph->steps->len);
    struct search search = {graph, variable, is_use, graph->pairs->len};
    for (guint i = 0; i < graph->nodes->len; i++)
        mark_c_uses(&search, variables, graph->nodes->pdata[i]);
    mark_p_uses(&search, variables);
    for (guint i = 0; i < graph->steps->len; i++) {
        struct step *step = graph->steps->pdata[i];
        if (step->is_live && defines(step, variable)) {
            bool *seen = g_new0(bool, graph->steps->len);
            walk(&search, step, step, seen);
            g_free(seen);
        }
    }
    for (guint i = 0; i < graph->traces->len; i++)
        replay(&search, graph->traces->pdata[i]);
    g_free(is_use);
}

void find_pairs(struct graph *graph)
{
    GPtrArray *variables = list_variables(graph);
    for (guint i = 0; i < variables->len; i++)
        find_pairs_of(graph, variables, variables->pdata[i]);
}
