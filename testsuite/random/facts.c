/* What blkflow must report about a function, one fact a line and in no order.
 *
 * Each writer lists the requirements of one kind, then the totals of the criteria that count
 * them. A new criterion is one more writer here and one more clause in facts.jq. */
#include "paths.h"
#include "truth.h"

static const char *const block_names[] = {
    [BLOCK_ENTRY] = "entry",       [BLOCK_EXIT] = "exit",
    [BLOCK_DECISION] = "decision", [BLOCK_JUNCTION] = "junction",
    [BLOCK_END] = "end",           [BLOCK_SEGMENT] = "segment",
    [BLOCK_NO_ELSE] = "no-else",   [BLOCK_NO_DEFAULT] = "no-default",
    [BLOCK_HIGH_END] = "high-end", [BLOCK_DO_REPEATS] = "do-repeats",
    [BLOCK_LOW_END] = "low-end",
};

static struct tally sum(struct tally left, struct tally right)
{
    return (struct tally){left.covered + right.covered, left.total + right.total};
}

static const char *liveness(const struct step *step)
{
    return step->is_live ? "live" : "dead";
}

static void write_calls(const struct sheet *sheet)
{
    guint calls = sheet->graph->traces->len;
    fact(sheet, "calls %u", calls);
    write_total(sheet, "functions", (struct tally){calls > 0, 1});
}

static void write_lines(const struct sheet *sheet)
{
    const struct graph *graph = sheet->graph;
    struct tally lines = {0};
    int last = graph->function->body->last_token.line;
    for (int line = graph->function->place.line; line <= last; line++) {
        long largest = -1;
        for (guint i = 0; i < graph->starts->len; i++) {
            const struct start *start = graph->starts->pdata[i];
            if (start->place.line == line)
                largest = MAX(largest, start->step->count);
        }
        if (largest < 0)
            continue;
        fact(sheet, "line %d %ld", line, largest);
        count(&lines, largest > 0);
    }
    write_total(sheet, "lines", lines);
}

static void write_statements_and_calls(const struct sheet *sheet)
{
    const struct graph *graph = sheet->graph;
    struct tally statements = {0}, calls = {0};
    for (guint i = 0; i < graph->starts->len; i++) {
        const struct start *start = graph->starts->pdata[i];
        if (!start->is_condition)
            count(&statements, start->step->count > 0);
    }
    for (guint i = 0; i < graph->steps->len; i++) {
        const struct step *step = graph->steps->pdata[i];
        if (step->kind == STEP_CALL || step->kind == STEP_HELPER || step->kind == STEP_STOP)
            count(&calls, step->count > 0);
    }
    write_total(sheet, "statements", statements);
    write_total(sheet, "calls", calls);
}

static void write_condition(const struct sheet *sheet, const struct condition *condition,
                            struct tally *tally)
{
    const struct step *yes = condition->test->next->pdata[0];
    const struct step *no = condition->test->next->pdata[1];
    const struct expression *expression = condition->expression;
    fact(sheet, "condition %d:%d %s true=%ld false=%ld", expression->place.line,
         expression->place.column, expression->text, yes->count, no->count);
    count(tally, yes->count > 0);
    count(tally, no->count > 0);
}

static struct tally write_conditions(const struct sheet *sheet)
{
    struct tally conditions = {0};
    for (guint i = 0; i < sheet->graph->decisions->len; i++) {
        const struct decision *decision = sheet->graph->decisions->pdata[i];
        for (guint j = 0; j < decision->conditions->len; j++)
            write_condition(sheet, decision->conditions->pdata[j], &conditions);
    }
    write_total(sheet, "conditions", conditions);
    return conditions;
}

static int compare_texts(const void *left, const void *right)
{
    return g_strcmp0(*(char *const *)left, *(char *const *)right);
}

static void write_decision(const struct sheet *sheet, const struct decision *decision,
                           struct tally *branches)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < decision->outcomes->len; i++) {
        const struct step *outcome = decision->outcomes->pdata[i];
        g_ptr_array_add(texts, g_strdup_printf("%s=%ld", outcome->outcome, outcome->count));
        count(branches, outcome->count > 0);
    }
    g_ptr_array_sort(texts, compare_texts);
    g_ptr_array_add(texts, NULL);
    g_autofree char *outcomes = g_strjoinv(" ", (char **)texts->pdata);
    fact(sheet, "decision %s %s %s", decision->test->text, decision->kind, outcomes);
}

static void write_decisions(const struct sheet *sheet)
{
    struct tally branches = {0};
    for (guint i = 0; i < sheet->graph->decisions->len; i++)
        write_decision(sheet, sheet->graph->decisions->pdata[i], &branches);
    write_total(sheet, "branches", branches);
}

static void write_blocks(const struct sheet *sheet, struct tally conditions)
{
    struct tally visible = {0}, base = {0}, low = {0};
    for (guint i = 0; i < sheet->graph->blocks->len; i++) {
        const struct block *block = sheet->graph->blocks->pdata[i];
        if (block->only_if_live && !block->step->is_live)
            continue;
        fact(sheet, "block %d:%d %s %ld %s", block->place.line, block->place.column,
             block_names[block->kind], block->step->count, liveness(block->step));
        struct tally *invisible = block->kind == BLOCK_LOW_END ? &low : &base;
        count(block->kind <= BLOCK_SEGMENT ? &visible : invisible, block->step->count > 0);
    }
    struct tally all = sum(sum(visible, base), low);
    write_total(sheet, "sc0", visible);
    write_total(sheet, "sc1", sum(visible, base));
    write_total(sheet, "sc1+", all);
    write_total(sheet, "j-coverage", sum(all, conditions));
}

static void write_nodes(const struct sheet *sheet)
{
    struct tally nodes = {0};
    for (guint i = 0; i < sheet->graph->nodes->len; i++) {
        const struct node *node = sheet->graph->nodes->pdata[i];
        const struct step *first = node->steps->pdata[0];
        fact(sheet, "node %d %ld %s", node->number, first->count, liveness(first));
        count(&nodes, first->count > 0);
    }
    write_total(sheet, "all-nodes", nodes);
}

static void write_edges(const struct sheet *sheet)
{
    struct tally edges = {0};
    for (guint i = 0; i < sheet->graph->edges->len; i++) {
        const struct edge *edge = sheet->graph->edges->pdata[i];
        const struct step *step = edge->step;
        fact(sheet, "edge %d %d %s %ld", edge->from->number, edge->to->number,
             step->outcome ? step->outcome : "-", step->count);
        count(&edges, step->count > 0);
    }
    write_total(sheet, "all-edges", edges);
}

static struct place definition_place(const struct sheet *sheet, const struct def_use_pair *pair)
{
    const struct object *object = pair->variable->object;
    if (pair->definition->kind != STEP_ENTRY)
        return pair->definition->expression->place;
    return object->storage == STORAGE_PARAMETER ? object->place : sheet->graph->function->place;
}

static char *pair_name(const struct sheet *sheet, const struct def_use_pair *pair)
{
    struct place definition = definition_place(sheet, pair);
    struct place use = pair->use->expression->place;
    g_autofree char *name = path_name(pair->variable->object, pair->variable->member);
    return g_strdup_printf("%s %d:%d %d:%d %s", name, definition.line, definition.column, use.line,
                           use.column, pair->outcome ? pair->outcome->outcome : "-");
}

/* Writes the pairs of the definition that starts at `*position`, and moves past them. */
static void write_definition(const struct sheet *sheet, guint *position, struct tally *c_uses,
                             struct tally *p_uses)
{
    const GPtrArray *pairs = sheet->graph->pairs;
    const struct def_use_pair *first = pairs->pdata[*position];
    for (; *position < pairs->len; ++*position) {
        const struct def_use_pair *pair = pairs->pdata[*position];
        if (pair->variable != first->variable || pair->definition != first->definition)
            return;
        g_autofree char *name = pair_name(sheet, pair);
        fact(sheet, "pair %s %s", name, yes_or_no(pair->passages->len > 0));
        count(pair->outcome ? p_uses : c_uses, pair->passages->len > 0);
    }
}

static void write_pairs(const struct sheet *sheet)
{
    struct tally definitions = {0}, c_uses = {0}, p_uses = {0}, some_c = {0}, some_p = {0};
    for (guint position = 0; position < sheet->graph->pairs->len;) {
        struct tally own_c = {0}, own_p = {0};
        write_definition(sheet, &position, &own_c, &own_p);
        count(&definitions, own_c.covered + own_p.covered > 0);
        if (!own_c.total)
            count(&some_p, own_p.covered > 0);
        if (!own_p.total)
            count(&some_c, own_c.covered > 0);
        c_uses = sum(c_uses, own_c);
        p_uses = sum(p_uses, own_p);
    }
    write_total(sheet, "all-defs", definitions);
    write_total(sheet, "all-c-uses", c_uses);
    write_total(sheet, "all-p-uses", p_uses);
    write_total(sheet, "all-uses", sum(c_uses, p_uses));
    write_total(sheet, "all-c-uses-some-p-uses", sum(c_uses, some_p));
    write_total(sheet, "all-p-uses-some-c-uses", sum(p_uses, some_c));
}

static void write_path_set(const struct sheet *sheet, const char *criterion,
                           const struct path_set *set)
{
    struct tally paths = {0};
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, set->paths);
    for (void *key = NULL; g_hash_table_iter_next(&iterator, &key, NULL);) {
        const struct path *path = key;
        g_autofree char *pair = path->pair ? pair_name(sheet, path->pair) : g_strdup("-");
        fact(sheet, "%s %s %s %s", criterion, pair, path->nodes, yes_or_no(path->is_covered));
        count(&paths, path->is_covered);
    }
    write_total(sheet, criterion, paths);
}

typedef struct path_set *path_finder(const struct graph *graph, guint limit);

static void write_paths(const struct sheet *sheet, const char *criterion, path_finder *find,
                        guint limit)
{
    const struct path_set *set = limit ? find(sheet->graph, limit) : NULL;
    if (!set || is_over_limit(set))
        write_not_measured(sheet, criterion);
    else if (set->is_infinite)
        fact(sheet, "total %s infinite", criterion);
    else
        write_path_set(sheet, criterion, set);
}

void write_facts(const struct graph *graph, guint path_limit, GString *facts)
{
    const struct sheet sheet = {graph->function->name, facts, graph};
    write_calls(&sheet);
    write_lines(&sheet);
    write_statements_and_calls(&sheet);
    write_decisions(&sheet);
    write_blocks(&sheet, write_conditions(&sheet));
    write_nodes(&sheet);
    write_edges(&sheet);
    write_pairs(&sheet);
    write_truth_tables(&sheet, find_truth_tables(graph));
    write_paths(&sheet, "all-du-paths", find_du_paths, path_limit);
    write_paths(&sheet, "prime-paths", find_prime_paths, path_limit);
    write_paths(&sheet, "all-paths", find_whole_paths, path_limit);
}

void write_calls_in_order(const struct graph *graph, GString *facts)
{
    const struct sheet sheet = {graph->function->name, facts, graph};
    for (guint i = 0; i < graph->traces->len; i++) {
        const GPtrArray *trace = graph->traces->pdata[i];
        g_autoptr(GPtrArray) row = row_of(trace, 0, trace->len - 1);
        g_autofree char *nodes = spell_row(row);
        fact(&sheet, "call %s", nodes);
    }
}
