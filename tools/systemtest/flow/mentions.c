/* What a function does with a symbol that it names, and whether a run did that.
 *
 * Calls have records and counts of their own. A global has definitions and uses only in a function
 * that assigns it; elsewhere the evidence is the vertex of code that names it.
 */
#include <string.h>

#include "tools/coverage/changes/graph_walk.h"
#include "tools/systemtest/flow/crossings.h"

guint count_calls(const Mention *mention, const Function *function, uint64_t *count)
{
    const Function *target = mention->target->function;
    const char *symbol = target ? target->symbol : mention->symbol->name;
    guint places = 0;
    for (guint i = 0; function && i < function->parts[PART_CALLS].len; i++) {
        const Call *call = RECORD(function, PART_CALLS, Call, i);
        if (g_str_equal(call->callee, symbol)) {
            *count = count_add(*count, call->site.count);
            places++;
        }
    }
    return places;
}

bool names_variable(const char *access, const char *variable)
{
    if (!g_str_has_prefix(access, variable))
        return false;
    char next = access[strlen(variable)];
    return next == '\0' || next == '.' || next == '-';
}

static bool is_access(const Function *function, Part part, guint index, const char *name)
{
    const Access *access = RECORD(function, part, Access, index);
    return access->variable_kind >= VARIABLE_OUTSIDE && !(access->site.traits & TRAIT_IMPLICIT) &&
           names_variable(access->variable, name);
}

static bool has_access(const Function *function, Part part, const char *name)
{
    for (guint i = 0; i < function->parts[part].len; i++)
        if (is_access(function, part, i, name))
            return true;
    return false;
}

static bool tells_accesses(const Function *function)
{
    return function && function->measures & MEASURE_PAIRS;
}

bool may_access(const Mention *mention, Part part)
{
    const Function *function = mention->user->function;
    const char *name = mention->symbol->name;
    return !tells_accesses(function) || has_access(function, part, name) ||
           (part == PART_USES && !has_access(function, PART_DEFS, name));
}

typedef struct {
    const Notes *notes;
    GHashTable *counted;   /* CountedUnit, by StoredUnit */
    GHashTable *functions; /* from a NotedUnit to its functions with their counts */
    TestSets *sets;
    const Crossings *crossings;
} Evidences;

/* NULL if it has no probes. */
static Function *counted_function(const Evidences *evidences, const Entity *entity)
{
    if (!entity->function || !(entity->function->measures & MEASURE_BLOCKS))
        return NULL;
    GPtrArray *functions = g_hash_table_lookup(evidences->functions, entity->unit);
    if (!functions) {
        const CountedUnit *counted = g_hash_table_lookup(evidences->counted, entity->unit->stored);
        functions = notes_functions(evidences->notes, entity->unit->stored,
                                    counted ? counted->counts : (Counts){0});
        g_hash_table_insert(evidences->functions, (void *)entity->unit, functions);
    }
    return functions->pdata[entity->definition->function];
}

/* All runs are taken as one test. */
static Walk *walk_function(const Evidences *evidences, const Entity *entity, Function *function)
{
    TestSet all = test_set_between(evidences->sets, 0, 1);
    for (guint i = 0; i < function->layout->slots->len; i++) {
        Value *value = &g_array_index(function->layout->slots, Slot, i).value;
        value->tests = value->count ? all : 0;
    }
    Probes probes = {evidences->sets, function->layout, function->site.count ? all : 0};
    return walk_new((Side){entity->unit->code, entity->definition}, NULL, probes);
}

static bool anchors_access(const Mention *mention, const Function *function, const Vertex *vertex)
{
    const GArray *anchors = function->layout->anchors[mention->part];
    for (guint i = 0; i < anchors->len; i++)
        if (g_array_index(anchors, guint32, i) == vertex->slot &&
            is_access(function, mention->part, i, mention->symbol->name))
            return true;
    return false;
}

static bool names_symbol(const Mention *mention, const Vertex *vertex)
{
    for (guint i = 0; i < vertex->names.count; i++)
        if (name_at(mention->user->unit->code, vertex->names, i) == mention->symbol)
            return true;
    return false;
}

static bool was_reached(const Evidences *evidences, const Mention *mention, Function *function)
{
    const Definition *definition = mention->user->definition;
    bool by_access = has_access(function, mention->part, mention->symbol->name);
    Walk *walk = walk_function(evidences, mention->user, function);
    bool reached = false;
    for (guint i = 0; !reached && i < definition->vertices.count; i++) {
        const Vertex *vertex = vertex_at(mention->user->unit->code, definition, i);
        reached = walk->reach[i] && (by_access ? anchors_access(mention, function, vertex)
                                               : names_symbol(mention, vertex));
    }
    walk_free(walk);
    return reached;
}

/* An address can be used anywhere, once the code that takes it has run. */
static Exercised judge(const Evidences *evidences, const Mention *mention, uint64_t *count)
{
    Function *function = counted_function(evidences, mention->user);
    const Function *target = counted_function(evidences, mention->target);
    unsigned traits = mention->target->definition->symbol->traits;
    uint64_t before = *count;
    if (count_calls(mention, function, count))
        return *count > before ? EXERCISED_YES : EXERCISED_NO;
    if ((target && target->site.count == 0) ||
        (function && function->layout && !was_reached(evidences, mention, function)))
        return EXERCISED_NO;
    bool is_plain = traits & SYMBOL_DATA && function && function->layout &&
                    (!(traits & SYMBOL_WRITABLE) || tells_accesses(function));
    return is_plain ? EXERCISED_YES : EXERCISED_UNKNOWN;
}

/* A unit that several programs hold is mentioned for each. */
static Traffic measure_connection(const Evidences *evidences, const Connection *connection)
{
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    Traffic traffic = {EXERCISED_NO, 0};
    EACH_ELEMENT (const Mention, mention, connection->mentions) {
        const Function *target = mention->target->function;
        const void *key[] = {mention->user, target ? target->symbol : (void *)mention->symbol};
        uint64_t repeated = 0;
        bool is_new = g_hash_table_add(seen, g_bytes_new(key, sizeof key));
        Exercised state = judge(evidences, mention, is_new ? &traffic.count : &repeated);
        state = mention_was_crossed(evidences->crossings, mention, connection->kind, state);
        traffic.state = MAX(traffic.state, state);
    }
    return traffic;
}

void measure_mentions(const Notes *notes, const Flow *flow, const GPtrArray *counted,
                      const Crossings *crossings, Traffic *traffic)
{
    g_autoptr(GHashTable) units = unit_table_new(NULL);
    g_autoptr(GHashTable) functions =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    Evidences evidences = {notes, units, functions, test_sets_new(), crossings};
    EACH (CountedUnit, unit, counted)
        g_hash_table_insert(units, (void *)unit->unit, unit);
    for (guint i = 0; i < flow->connections->len; i++) {
        const Connection *connection = flow->connections->pdata[i];
        if (connection->mentions)
            traffic[i] = measure_connection(&evidences, connection);
        else if (crossings && indirect_call_was_made(crossings, connection))
            traffic[i].state = EXERCISED_YES;
    }
    test_sets_free(evidences.sets);
}
