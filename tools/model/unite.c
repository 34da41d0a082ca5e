/* Making one function of its copies.
 *
 * Two records are the same requirement if they agree in their key and in their rank among the
 * records with that key: all the code from one macro has one place, so the key alone is not enough.
 * Parts are united in order, and each leaves a map from the copy's indexes to the united ones, with
 * which the references of later parts are rewritten before their keys are taken.
 */
#include <string.h>

#include "plugin/core/digest.h"
#include "tools/model/function.h"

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
    switch (part) {
    case PART_BLOCKS:
        return (Key){site->place, .first = ((const Block *)site)->kind};
    case PART_DECISIONS:
        return (Key){site->place, .first = ((const Decision *)site)->kind};
    case PART_BRANCHES:
        return (Key){.text = branch->label, .first = branch->decision};
    case PART_CONDITIONS:
        return (Key){site->place, .text = condition->text, .first = condition->decision};
    case PART_EDGES:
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

static void rewrite_references(Site *site, Part part, guint *const *maps)
{
    if (part == PART_BRANCHES) {
        remap(&((Branch *)site)->decision, maps[PART_DECISIONS]);
    } else if (part == PART_CONDITIONS) {
        remap(&((Condition *)site)->decision, maps[PART_DECISIONS]);
    } else if (part == PART_EDGES) {
        remap(&((Edge *)site)->from, maps[PART_NODES]);
        remap(&((Edge *)site)->to, maps[PART_NODES]);
    } else if (part == PART_PAIRS) {
        remap(&((Pair *)site)->def, maps[PART_DEFS]);
        remap(&((Pair *)site)->use, maps[PART_USES]);
    }
}

/* A record is dead, or implicit, only if it is so in every copy. */
static void add_record(Site *into, const Site *site, Part part)
{
    into->count = count_add(into->count, site->count);
    into->traits &= site->traits;
    if (part == PART_CONDITIONS) {
        Condition *sum = (Condition *)into;
        const Condition *condition = (const Condition *)site;
        sum->true_count = count_add(sum->true_count, condition->true_count);
        sum->false_count = count_add(sum->false_count, condition->false_count);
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
    for (guint i = function->parts[part]->len; i-- > 0;) {
        Key key = key_of(function_site(function, part, i), part);
        candidates[i] = (Candidate){key, i, g_hash_table_lookup(chains, &key)};
        g_hash_table_insert(chains, &candidates[i].key, &candidates[i]);
    }
    return chains;
}

static void unite_part(Function *into, Function *copy, Part part, guint *const *maps)
{
    g_autofree Candidate *candidates = g_new(Candidate, into->parts[part]->len);
    g_autoptr(GHashTable) chains = chain_candidates(into, part, candidates);
    for (guint i = 0; i < copy->parts[part]->len; i++) {
        Site *site = function_site(copy, part, i);
        rewrite_references(site, part, maps);
        Key key = key_of(site, part);
        Candidate *match = g_hash_table_lookup(chains, &key);
        if (match) {
            g_hash_table_insert(chains, &match->key, match->next);
            add_record(function_site(into, part, match->index), site, part);
            maps[part][i] = match->index;
        } else {
            maps[part][i] = into->parts[part]->len;
            g_array_append_vals(into->parts[part], site, 1);
        }
    }
}

static bool may_have_run(const Function *function)
{
    return function->site.count > 0 || !(function->measures & MEASURE_BLOCKS);
}

/* What a copy did not measure is unknown for the whole, unless that copy never ran and the other
 * is the same code. */
static unsigned common_measures(const Function *a, const Function *b)
{
    bool same_tokens = a->digest == b->digest;
    unsigned measures = a->measures | b->measures;
    if (may_have_run(a) || !same_tokens)
        measures &= a->measures;
    if (may_have_run(b) || !same_tokens)
        measures &= b->measures;
    return measures;
}

static void add_head(Function *into, const Function *copy)
{
    into->measures = common_measures(into, copy);
    into->site.count = count_add(into->site.count, copy->site.count);
    into->lower_bounds |= copy->lower_bounds;
    if (into->digest != copy->digest)
        into->digest = 0;
}

void function_unite(Function *into, Function *copy)
{
    guint *maps[PART_COUNT];
    for (Part part = 0; part < PART_COUNT; part++)
        maps[part] = g_new(guint, copy->parts[part]->len);
    for (Part part = 0; part < PART_COUNT; part++)
        unite_part(into, copy, part, maps);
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
        if (function->parts[part]->len != copy->parts[part]->len)
            return false;
    return function->digest != 0 && function->digest == copy->digest;
}

void function_add_moved(Function *into, Function *copy)
{
    for (Part part = 0; part < PART_COUNT; part++)
        for (guint i = 0; i < copy->parts[part]->len; i++)
            add_record(function_site(into, part, i), function_site(copy, part, i), part);
    add_head(into, copy);
    function_free(copy);
}
