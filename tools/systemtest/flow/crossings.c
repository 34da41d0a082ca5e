/* The pairs are those of all sources, since a value can come from outside a flow or leave it. */
#include "tools/systemtest/flow/crossings.h"

/* A function, with all its copies. */
typedef struct {
    const Function *function;
    const Component *owner; /* NULL if it has several, or is in none of the programs */
    bool is_owned;
    GArray *pairs; /* Crossing: those with an end in it */
} Party;

typedef struct {
    const Coupling *coupling;
    const Party *near, *far; /* the latter is NULL for the first value of a global */
} Crossing;

struct Crossings {
    Pool *pool;
    GHashTable *parties; /* by party_key */
    unsigned measures;   /* the Measure bits that all functions have */
};

static char *party_key(const Place *place, const char *name)
{
    return g_strdup_printf("%u:%u:%s\n%s", place->line, place->column, name, place->file->absolute);
}

static Party *party_at(const Crossings *crossings, const Place *place, const char *name)
{
    g_autofree char *key = name ? party_key(place, name) : NULL;
    return key ? g_hash_table_lookup(crossings->parties, key) : NULL;
}

static Party *party_of(const Crossings *crossings, const Function *function)
{
    return function ? party_at(crossings, &function->site.place, function->name) : NULL;
}

static void add_parties(Crossings *crossings, const Coverage *coverage, const Notes *notes)
{
    Pool *pool = crossings->pool;
    EACH (const Function, function, coverage->functions) {
        g_hash_table_insert(
            crossings->parties, pool_take(pool, party_key(&function->site.place, function->name)),
            POOL_MAKE(pool, Party, function, .pairs = pool_array(pool, sizeof(Crossing))));
        if (function->emitted && !(function->traits & FUNCTION_INITIALIZER))
            crossings->measures &= function->measures;
    }
    EACH (const NotedUnit, unit, notes->units) {
        for (guint i = 0; i < unit->code->definitions->len; i++) {
            const Entity *entity = &unit->entities[i];
            Party *party = party_of(crossings, entity->function);
            if (!party)
                continue;
            party->owner = !party->is_owned || party->owner == entity->owner ? entity->owner : NULL;
            party->is_owned = true;
        }
    }
}

static void add_pairs(const Crossings *crossings, const Function *function)
{
    const Party *near = party_of(crossings, function);
    EACH_RECORD (const Coupling, coupling, function, PART_COUPLINGS) {
        const Party *far =
            party_at(crossings, &coupling->far->function_place, coupling->far->function);
        if (!near || far == near || coupling->kind == COUPLING_MEMBER ||
            (!far && coupling->far->function))
            continue;
        g_array_append_vals(near->pairs, &(Crossing){coupling, near, far}, 1);
        if (far)
            g_array_append_vals(far->pairs, &(Crossing){coupling, near, far}, 1);
    }
}

static bool has_ends(const Function *function)
{
    return function && function->measures & MEASURE_PROGRAM;
}

Crossings *crossings_new(const Notes *notes, const Inputs *inputs)
{
    static const CoverageOptions options = {.needs_no_run = true};
    bool is_needed = false;
    EACH (const NotedUnit, unit, notes->units)
        EACH (const Function, function, unit->functions)
            is_needed |= has_ends(function);
    if (!is_needed)
        return NULL;
    Pool *pool = pool_new();
    g_autoptr(GError) empty = NULL;
    const Coverage *coverage =
        pool_keep(pool, coverage_new(inputs, &options, &empty), (GDestroyNotify)coverage_free);
    Crossings *crossings = POOL_MAKE(pool, Crossings, pool,
                                     pool_table(pool, g_str_hash, g_str_equal), MEASURE_PROGRAM);
    add_parties(crossings, coverage, notes);
    EACH (const Function, function, coverage->functions)
        add_pairs(crossings, function);
    return crossings;
}

void crossings_free(Crossings *crossings)
{
    pool_free(crossings->pool);
}

/* It has to be read by another component, or to have been given by one. */
static Exercised judge_variable(const Crossings *crossings, const Mention *mention,
                                const Party *user)
{
    bool writes = mention->part == PART_DEFS, has_pairs = false;
    bool is_known = (writes ? crossings->measures : user->function->measures) & MEASURE_GLOBALS;
    EACH_ELEMENT (const Crossing, pair, user->pairs) {
        const Party *other = writes ? pair->near : pair->far;
        const Coupling *coupling = pair->coupling;
        if (coupling->kind != COUPLING_GLOBAL || other == user ||
            (other && other->owner == mention->user->owner) ||
            !names_variable(coupling->name, mention->symbol->name))
            continue;
        has_pairs = true;
        if (coupling->site.count > 0 && user->owner && (!other || other->owner))
            return EXERCISED_YES;
        is_known &= coupling->site.count == 0;
    }
    return has_pairs && is_known ? EXERCISED_NO : EXERCISED_UNKNOWN;
}

/* A call that passes nothing is exercised by being made. */
static Exercised judge_call(const Party *caller, const Party *callee, Exercised by_counts)
{
    bool has_pairs = false;
    EACH_ELEMENT (const Crossing, pair, caller->pairs) {
        CouplingKind kind = pair->coupling->kind;
        if (!(kind == COUPLING_ARGUMENT && pair->near == callee) &&
            !(kind == COUPLING_RESULT && pair->far == callee))
            continue;
        has_pairs = true;
        if (pair->coupling->site.count > 0)
            return caller->owner ? EXERCISED_YES : EXERCISED_UNKNOWN;
    }
    if (!(caller->function->measures & callee->function->measures & MEASURE_CALL_USES))
        return EXERCISED_UNKNOWN;
    return has_pairs ? EXERCISED_NO : by_counts;
}

static bool is_called_from(const Party *callee, const Component *component)
{
    EACH_ELEMENT (const Crossing, pair, callee->pairs)
        if (pair->coupling->kind == COUPLING_TARGET && pair->coupling->site.count > 0 &&
            pair->far == callee && pair->near->owner == component)
            return true;
    return false;
}

Exercised mention_was_crossed(const Crossings *crossings, const Mention *mention,
                              ConnectionKind kind, Exercised by_counts)
{
    if (!crossings || by_counts == EXERCISED_NO)
        return by_counts;
    const Party *user = party_of(crossings, mention->user->function);
    const Party *target = party_of(crossings, mention->target->function);
    if (kind == CONNECTION_VARIABLE && user && has_ends(mention->user->function))
        return judge_variable(crossings, mention, user);
    if (!target || !has_ends(mention->target->function))
        return by_counts;
    if (by_counts == EXERCISED_UNKNOWN)
        return is_called_from(target, mention->user->owner) ? EXERCISED_YES : by_counts;
    return user && has_ends(mention->user->function) ? judge_call(user, target, by_counts)
                                                     : by_counts;
}

bool indirect_call_was_made(const Crossings *crossings, const Connection *connection)
{
    const Port *end = connection->ends[PORT_IN];
    GHashTableIter walk;
    g_hash_table_iter_init(&walk, crossings->parties);
    for (void *value; g_hash_table_iter_next(&walk, NULL, &value);) {
        const Party *party = value;
        g_autofree char *name =
            party->owner == end->owner ? port_name_of(party->function->name) : NULL;
        if (g_strcmp0(name, end->name) == 0 &&
            is_called_from(party, connection->ends[PORT_OUT]->owner))
            return true;
    }
    return false;
}
