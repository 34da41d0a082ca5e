/* Making one function of its copies.
 *
 * Two records are the same requirement if they agree in their key and in their rank among the
 * records with that key: all the code from one macro has one place, so the key alone is not enough.
 * Parts are united in order, and each leaves a map from the copy's indexes to the united ones, with
 * which the references of later parts are rewritten before their keys are taken.
 *
 * Code that is dead in one copy starts a segment and a node there, which another copy may not have:
 *
 *     Policy::complain();     one copy: [complain] [dead: x = 0]      another: [complain, x = 0]
 *     x = 0;
 *
 * So a statement leaves a dead segment or node for a better one, and one that all have left goes.
 */
#include <string.h>

#include "plugin/common/digest.h"
#include "tools/data/units/stops.h"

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
    const End *end = (const End *)site;
    switch (part) {
    case PART_CALLS:
        return (Key){site->place, .text = ((const Call *)site)->callee};
    case PART_ENDS:
        return (Key){site->place, end->name, end->id + end->kind,
                     (uint32_t)(end->key ^ end->key >> 32) +
                         (uint32_t)(end->detail ^ end->detail >> 31)};
    case PART_TRUTH_TABLES:
        return (Key){.text = table->form, .first = table->decision};
    case PART_OPERANDS:
        return (Key){.first = ((const Operand *)site)->table};
    case PART_EVALUATIONS:
        return (Key){.text = evaluation->values, .first = evaluation->table};
    case PART_ANOMALIES:
        return (Key){site->place, .text = anomaly->text, .first = anomaly->kind};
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
    {PART_STEPS, PART_NODES, offsetof(Step, node)},
    {PART_PATHS, PART_STEPS, offsetof(Path, step)},
};

static void rewrite_references(Site *site, Part part, guint *const *maps)
{
    for (size_t i = 0; i < G_N_ELEMENTS(references); i++)
        if (references[i].from == part)
            remap(G_STRUCT_MEMBER_P(site, references[i].offset), maps[references[i].to]);
    Step *step = (Step *)site;
    if (part == PART_STEPS && step->before > 0)
        step->before = 1 + maps[PART_STEPS][step->before - 1];
    Path *path = (Path *)site;
    if (part == PART_PATHS && path->kind == PATH_DU)
        remap(&path->pair, maps[PART_PAIRS]);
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
    for (int value = 0; part == PART_TRUTH_TABLES && value < 2; value++)
        ((TruthTable *)into)->unreachable[value] &= ((const TruthTable *)site)->unreachable[value];
    for (int value = 0; part == PART_CONDITIONS && value < 2; value++) {
        Condition *sum = (Condition *)into;
        const Condition *condition = (const Condition *)site;
        add_value(sets, &sum->outcomes[value], condition->outcomes[value]);
        if (!condition->infeasible[value])
            sum->infeasible[value] = NULL;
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

static bool is_dead(const Function *function, Part part, guint index)
{
    return function_site(function, part, index)->traits & TRAIT_DEAD;
}

/* Chooses between two nodes or segments of a statement. Of two dead ones, the later has less code
 * that may be live elsewhere. `heirs` gets what each was left for. */
static void choose_holder(const Function *function, Part part, uint32_t *own, uint32_t other,
                          guint *heirs)
{
    if (*own == other)
        return;
    bool moves = is_dead(function, part, *own) &&
                 (!is_dead(function, part, other) ||
                  place_compare(&function_site(function, part, *own)->place,
                                &function_site(function, part, other)->place) < 0);
    uint32_t left = moves ? *own : other;
    *own = moves ? other : *own;
    if (is_dead(function, part, left))
        heirs[left] = *own;
}

static void unite_part(Function *into, Function *copy, Part part, guint *const *maps,
                       guint *const *heirs)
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
            if (part == PART_STATEMENTS) {
                Statement *own = RECORD(into, part, Statement, match->index);
                const Statement *other = (const Statement *)site;
                choose_holder(into, PART_NODES, &own->node, other->node, heirs[PART_NODES]);
                choose_holder(into, PART_BLOCKS, &own->segment, other->segment, heirs[PART_BLOCKS]);
            }
        } else {
            maps[part][i] = into->parts[part].len;
            function_add(into, part, site);
        }
    }
}

static guint *identity_map(guint count)
{
    guint *map = g_new(guint, count);
    for (guint i = 0; i < count; i++)
        map[i] = i;
    return map;
}

/* The edges out of code that is live elsewhere are those that it has there. */
static bool is_obsolete(const Function *function, Part part, guint index, guint *const *heirs)
{
    if (part == PART_NODES || part == PART_BLOCKS)
        return heirs[part][index] != index;
    const Edge *edge = RECORD(function, part, Edge, index);
    Part ends = part == PART_EDGES ? PART_NODES : PART_BLOCKS;
    return is_obsolete(function, ends, edge->from, heirs) ||
           is_obsolete(function, ends, edge->to, heirs) ||
           (edge->site.traits & TRAIT_DEAD && !is_dead(function, ends, edge->from));
}

/* Gives the new index of each record that stays. */
static guint *remove_obsolete(Function *function, Part part, guint *const *heirs)
{
    guint *map = g_new(guint, function->parts[part].len);
    guint kept = 0;
    for (guint i = 0; i < function->parts[part].len; i++)
        if (!is_obsolete(function, part, i, heirs))
            function_move(function, part, i, map[i] = kept++);
    for (guint i = 0; part <= PART_BLOCKS && i < function->parts[part].len; i++)
        map[i] = map[heirs[part][i]];
    function->parts[part].len = kept;
    return map;
}

static bool has_dead(const Function *function, Part part)
{
    for (guint i = 0; i < function->parts[part].len; i++)
        if (is_dead(function, part, i))
            return true;
    return false;
}

static void drop_abandoned(Function *function, guint *const *heirs)
{
    if (!has_dead(function, PART_BLOCKS) && !has_dead(function, PART_EDGES))
        return;
    EACH_RECORD (const Statement, statement, function, PART_STATEMENTS) {
        heirs[PART_NODES][statement->node] = statement->node;
        heirs[PART_BLOCKS][statement->segment] = statement->segment;
    }
    guint *maps[PART_COUNT] = {[PART_EDGES] = remove_obsolete(function, PART_EDGES, heirs)};
    maps[PART_TRANSFERS] = remove_obsolete(function, PART_TRANSFERS, heirs);
    maps[PART_NODES] = remove_obsolete(function, PART_NODES, heirs);
    maps[PART_BLOCKS] = remove_obsolete(function, PART_BLOCKS, heirs);
    for (size_t i = 0; i < G_N_ELEMENTS(references); i++)
        for (guint j = 0; maps[references[i].to] && j < function->parts[references[i].from].len;
             j++)
            remap(G_STRUCT_MEMBER_P(function_site(function, references[i].from, j),
                                    references[i].offset),
                  maps[references[i].to]);
    stops_renumber(function, maps[PART_NODES]);
    for (Part part = 0; part < PART_COUNT; part++)
        g_free(maps[part]);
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

static void add_copies(Function *into, const Function *copy)
{
    if (!into->copies)
        into->copies = g_ptr_array_new();
    EACH (void, each, copy->copies)
        if (!g_ptr_array_find(into->copies, each, NULL))
            g_ptr_array_add(into->copies, each);
}

static void add_text_digest(Function *into, uint64_t digest)
{
    EACH_ELEMENT (const uint64_t, known, into->text_digests)
        if (*known == digest)
            return;
    g_array_append_val(into->text_digests, digest);
}

static void add_head(Function *into, const Function *copy)
{
    EACH_ELEMENT (const uint64_t, digest, copy->text_digests)
        add_text_digest(into, *digest);
    if (copy->copies)
        add_copies(into, copy);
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
    into->programs = test_set_union(into->test_sets, into->programs, copy->programs);
    into->emitted |= copy->emitted;
    into->defined |= copy->defined;
    into->lower_bounds |= copy->lower_bounds;
    into->traits |=
        copy->traits & (FUNCTION_LOOPS | FUNCTION_TOO_MANY_PATHS | FUNCTION_UNTRACEABLE |
                        FUNCTION_NOT_COMPILED | FUNCTION_TAKEN | FUNCTION_CALLED_ELSEWHERE);
}

void function_unite(Function *into, Function *copy)
{
    guint *maps[PART_COUNT];
    for (Part part = 0; part < PART_COUNT; part++)
        maps[part] = g_new(guint, copy->parts[part].len);
    guint *heirs[PART_BLOCKS + 1];
    for (Part part = 0; part <= PART_BLOCKS; part++)
        heirs[part] = identity_map(into->parts[part].len + copy->parts[part].len);
    for (Part part = 0; part < PART_COUNT; part++)
        unite_part(into, copy, part, maps, heirs);
    stops_move(into, copy, maps[PART_NODES]);
    drop_abandoned(into, heirs);
    for (Part part = 0; part < PART_COUNT; part++)
        g_free(maps[part]);
    for (Part part = 0; part <= PART_BLOCKS; part++)
        g_free(heirs[part]);

    add_head(into, copy);
    if (place_compare(&copy->site.place, &into->site.place) < 0)
        into->site.place = copy->site.place;
    function_free(copy);
}

bool function_same_code(const Function *function, const Function *copy)
{
    for (Part part = 0; part < PART_ENDS; part++)
        if (function->parts[part].len != copy->parts[part].len)
            return false;
    return function->digest != 0 && function->digest == copy->digest;
}

/* The ends of the same code come in the same order, but have other ids at another place. */
static void add_moved_ends(Function *into, const Function *copy)
{
    if (into->parts[PART_ENDS].len < copy->parts[PART_ENDS].len)
        into->measures &= ~MEASURE_PROGRAM;
    for (guint i = 0; into->measures & MEASURE_PROGRAM && i < copy->parts[PART_ENDS].len; i++) {
        End end = *RECORD(copy, PART_ENDS, End, i);
        end.site = RECORD(into, PART_ENDS, End, i)->site;
        end.rank = RECORD(into, PART_ENDS, End, i)->rank;
        function_add(into, PART_ENDS, &end);
    }
}

void function_add_moved(Function *into, Function *copy)
{
    for (Part part = 0; part < PART_ENDS; part++)
        for (guint i = 0; i < copy->parts[part].len; i++)
            add_up(function_site(into, part, i), function_site(copy, part, i), part,
                   into->test_sets);
    add_moved_ends(into, copy);
    stops_move(into, copy, NULL);
    add_head(into, copy);
    function_free(copy);
}
