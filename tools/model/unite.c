/* Making one function of its copies.
 *
 * Two records are the same requirement if they agree in their key and in their rank among the
 * records with that key: all the code from one macro has one place, so the key alone is not enough.
 * Parts are united in order, and each leaves a map from the copy's indexes to the united ones, with
 * which the references of later parts are rewritten before their keys are taken.
 */
#include <string.h>

#include "plugin/core/digest.h"
#include "tools/model/stops.h"

/* Has no padding, so that it can be hashed and compared as bytes. */
typedef struct {
    Place place;
    const char *text;
    uint32_t first;
    uint32_t second;
} Key;

/* A record of the united function. Those with one key form a chain in the order of their rank. */
typedef struct Candidate {
    Key key;
    guint index;
    struct Candidate *next;
} Candidate;

static Key key_of(const Site *site, Part part)
{
    const Branch *branch = (const Branch *)site;
    const Condition *condition = (const Condition *)site;
    const Edge *edge = (const Edge *)site;
    const Access *access = (const Access *)site;
    const Pair *pair = (const Pair *)site;
    const TruthTable *table = (const TruthTable *)site;
    const Evaluation *evaluation = (const Evaluation *)site;
    const Anomaly *anomaly = (const Anomaly *)site;
    const Step *step = (const Step *)site;
    const Path *path = (const Path *)site;
    switch (part) {
    case PART_CALLS:
        return (Key){site->place, .text = ((const Call *)site)->callee};
    case PART_TRUTH_TABLES:
        return (Key){.text = table->form, .first = table->decision};
    case PART_OPERANDS:
        return (Key){.first = ((const Operand *)site)->table};
    case PART_EVALUATIONS:
        return (Key){.text = evaluation->values, .first = evaluation->table};
    case PART_ANOMALIES:
        return (Key){site->place, .text = anomaly->variable, .first = anomaly->kind};
    case PART_STEPS:
        return (Key){.first = step->before, .second = step->node};
    case PART_PATHS:
        return (Key){.first = path->step, .second = path->pair * PATH_KIND_COUNT + path->kind};
    case PART_BLOCKS:
        return (Key){site->place, .first = ((const Block *)site)->kind};
    case PART_DECISIONS:
        return (Key){site->place, .first = ((const Decision *)site)->kind};
    case PART_BRANCHES:
        return (Key){.text = branch->label, .first = branch->decision};
    case PART_CONDITIONS:
        return (Key){site->place, .text = condition->text, .first = condition->decision};
    case PART_EDGES:
    case PART_TRANSFERS:
        return (Key){.text = edge->outcome, .first = edge->from, .second = edge->to};
    case PART_DEFS:
    case PART_USES:
        return (Key){site->place, .text = access->variable, .first = access->kind};
    case PART_PAIRS:
        return (Key){.text = pair->outcome, .first = pair->def, .second = pair->use};
    default:
        return (Key){.place = site->place};
    }
}

static void remap(uint32_t *index, const guint *map)
{
    *index = map[*index];
}

static void rewrite_step(Step *step, guint *const *maps)
{
    remap(&step->node, maps[PART_NODES]);
    if (step->before > 0)
        step->before = 1 + maps[PART_STEPS][step->before - 1];
}

static void rewrite_path(Path *path, guint *const *maps)
{
    remap(&path->step, maps[PART_STEPS]);
    if (path->kind == PATH_DU)
        remap(&path->pair, maps[PART_PAIRS]);
}

static const struct {
    Part from;
    Part to;
    size_t offset;
} references[] = {
    {PART_STATEMENTS, PART_NODES, offsetof(Statement, node)},
    {PART_STATEMENTS, PART_BLOCKS, offsetof(Statement, segment)},
    {PART_CALLS, PART_NODES, offsetof(Call, node)},
    {PART_BRANCHES, PART_DECISIONS, offsetof(Branch, decision)},
    {PART_CONDITIONS, PART_DECISIONS, offsetof(Condition, decision)},
    {PART_TRUTH_TABLES, PART_DECISIONS, offsetof(TruthTable, decision)},
    {PART_OPERANDS, PART_TRUTH_TABLES, offsetof(Operand, table)},
    {PART_EVALUATIONS, PART_TRUTH_TABLES, offsetof(Evaluation, table)},
    {PART_EDGES, PART_NODES, offsetof(Edge, from)},
    {PART_EDGES, PART_NODES, offsetof(Edge, to)},
    {PART_TRANSFERS, PART_BLOCKS, offsetof(Transfer, from)},
    {PART_TRANSFERS, PART_BLOCKS, offsetof(Transfer, to)},
    {PART_DEFS, PART_NODES, offsetof(Access, node)},
    {PART_USES, PART_NODES, offsetof(Access, node)},
    {PART_PAIRS, PART_DEFS, offsetof(Pair, def)},
    {PART_PAIRS, PART_USES, offsetof(Pair, use)},
};

static void rewrite_references(Site *site, Part part, guint *const *maps)
{
    for (size_t i = 0; i < G_N_ELEMENTS(references); i++)
        if (references[i].from == part)
            remap(G_STRUCT_MEMBER_P(site, references[i].offset), maps[references[i].to]);
    if (part == PART_STEPS)
        rewrite_step((Step *)site, maps);
    else if (part == PART_PATHS)
        rewrite_path((Path *)site, maps);
}

/* A record is dead, implicit or infeasible only if it is so in every copy. */
static void add_up(Site *into, const Site *site, Part part, TestSets *sets)
{
    into->count = count_add(into->count, site->count);
    into->tests = test_set_union(sets, into->tests, site->tests);
    into->traits &= site->traits;
    if (!site->infeasible)
        into->infeasible = NULL;
    for (int value = 0; part == PART_OPERANDS && value < 2; value++) {
        Operand *sum = (Operand *)into;
        const Operand *operand = (const Operand *)site;
        sum->unmasked[value] |= operand->unmasked[value];
        sum->unmasking[value] =
            test_set_union(sets, sum->unmasking[value], operand->unmasking[value]);
    }
    if (part == PART_CONDITIONS) {
        Condition *sum = (Condition *)into;
        const Condition *condition = (const Condition *)site;
        sum->true_count = count_add(sum->true_count, condition->true_count);
        sum->false_count = count_add(sum->false_count, condition->false_count);
        for (int value = 0; value < 2; value++)
            sum->tests[value] = test_set_union(sets, sum->tests[value], condition->tests[value]);
    }
}

static guint hash_key(const void *key)
{
    return (guint)digest_add(DIGEST_START, key, sizeof(Key));
}

static gboolean equal_keys(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(Key)) == 0;
}

/* Maps each key to the first candidate of its chain. */
static GHashTable *chain_candidates(const Function *function, Part part, Candidate *candidates)
{
    GHashTable *chains = g_hash_table_new(hash_key, equal_keys);
    for (guint i = function->parts[part].len; i-- > 0;) {
        Key key = key_of(function_site(function, part, i), part);
        candidates[i] = (Candidate){key, i, g_hash_table_lookup(chains, &key)};
        g_hash_table_insert(chains, &candidates[i].key, &candidates[i]);
    }
    return chains;
}

static void unite_part(Function *into, Function *copy, Part part, guint *const *maps)
{
    g_autofree Candidate *candidates = g_new(Candidate, into->parts[part].len);
    g_autoptr(GHashTable) chains = chain_candidates(into, part, candidates);
    for (guint i = 0; i < copy->parts[part].len; i++) {
        Site *site = function_site(copy, part, i);
        rewrite_references(site, part, maps);
        Key key = key_of(site, part);
        Candidate *match = g_hash_table_lookup(chains, &key);
        if (match) {
            g_hash_table_insert(chains, &match->key, match->next);
            add_up(function_site(into, part, match->index), site, part, into->test_sets);
            maps[part][i] = match->index;
        } else {
            maps[part][i] = into->parts[part].len;
            function_add(into, part, site);
        }
    }
}

static bool may_have_run(const Function *function)
{
    return function->site.count > 0 || !(function->measures & MEASURE_BLOCKS);
}

/* A template in a unit that has no instance of it. */
static bool is_only_listed(const Function *function)
{
    return (function->traits & FUNCTION_NOT_COMPILED) && function->digest == 0 &&
           !function->measures && !function->unmeasured;
}

/* What a copy did not measure is unknown for the whole, unless that copy never ran and the other
 * is the same code. */
static unsigned common_measures(const Function *a, const Function *b)
{
    bool same_tokens = a->digest == b->digest;
    unsigned measures = a->measures | b->measures;
    if (is_only_listed(a) || is_only_listed(b))
        return measures;
    if (may_have_run(a) || !same_tokens)
        measures &= a->measures;
    if (may_have_run(b) || !same_tokens)
        measures &= b->measures;
    return measures;
}

static void add_head(Function *into, const Function *copy)
{
    uint64_t digest = is_only_listed(into)                                   ? copy->digest
                      : is_only_listed(copy) || into->digest == copy->digest ? into->digest
                                                                             : 0;
    into->measures = common_measures(into, copy);
    into->digest = digest;
    if (!into->unmeasured) {
        into->unmeasured = copy->unmeasured;
        into->unmeasured_at = copy->unmeasured_at;
    }
    into->site.count = count_add(into->site.count, copy->site.count);
    into->site.tests = test_set_union(into->test_sets, into->site.tests, copy->site.tests);
    into->emitted |= copy->emitted;
    into->defined |= copy->defined;
    into->lower_bounds |= copy->lower_bounds;
    into->traits |=
        copy->traits & (FUNCTION_LOOPS | FUNCTION_TOO_MANY_PATHS | FUNCTION_UNTRACEABLE |
                        FUNCTION_NOT_COMPILED | FUNCTION_CALLED_ELSEWHERE);
}

void function_unite(Function *into, Function *copy)
{
    guint *maps[PART_COUNT];
    for (Part part = 0; part < PART_COUNT; part++)
        maps[part] = g_new(guint, copy->parts[part].len);
    for (Part part = 0; part < PART_COUNT; part++)
        unite_part(into, copy, part, maps);
    stops_move(into, copy, maps[PART_NODES]);
    for (Part part = 0; part < PART_COUNT; part++)
        g_free(maps[part]);

    add_head(into, copy);
    if (place_compare(&copy->site.place, &into->site.place) < 0)
        into->site.place = copy->site.place;
    function_free(copy);
}

bool function_same_code(const Function *function, const Function *copy)
{
    for (Part part = 0; part < PART_COUNT; part++)
        if (function->parts[part].len != copy->parts[part].len)
            return false;
    return function->digest != 0 && function->digest == copy->digest;
}

void function_add_moved(Function *into, Function *copy)
{
    for (Part part = 0; part < PART_COUNT; part++)
        for (guint i = 0; i < copy->parts[part].len; i++)
            add_up(function_site(into, part, i), function_site(copy, part, i), part,
                   into->test_sets);
    stops_move(into, copy, NULL);
    add_head(into, copy);
    function_free(copy);
}
