/* The pairs of globals: each use with each definition of a part that overlaps it, unless the
 * defining function always hides that from the use. */
#include "rt/format/coupling.h"
#include "tools/coverage/model/joining.h"

#define TOO_MANY "it uses a global that has more pairs than the limit of 4 million"

/* The ends of one variable, as GPtrArrays of Endpoint by bit_range. */
typedef struct {
    GHashTable *definitions;
    GPtrArray *ranges;    /* of those, in the order in which they came */
    GHashTable *reaching; /* by the range of a use: the definitions that overlap it */
    guint64 pair_count;
} Variable;

typedef struct {
    Joiner *joiner;
    GHashTable *variables; /* by key */
} Globals;

static Variable *variable_of(Globals *globals, uint64_t key)
{
    Pool *pool = globals->joiner->pool;
    Variable *variable = g_hash_table_lookup(globals->variables, JOIN_KEY(key));
    if (!variable) {
        variable = POOL_MAKE(pool, Variable, pool_table(pool, NULL, NULL), pool_list(pool),
                             pool_table(pool, NULL, NULL), 0);
        g_hash_table_insert(globals->variables, JOIN_KEY(key), variable);
    }
    return variable;
}

static void add_definition(Globals *globals, const End *end, Endpoint *point)
{
    Variable *variable = variable_of(globals, end->key);
    if (!g_hash_table_contains(variable->definitions, JOIN_KEY(end->detail)))
        g_ptr_array_add(variable->ranges, JOIN_KEY(end->detail));
    add_to_group(globals->joiner, variable->definitions, end->detail, point);
}

/* A variable of a header may be defined in many units, and has one first value all the same. */
static void add_first_values(Globals *globals)
{
    Joiner *joiner = globals->joiner;
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH_ELEMENT (const ReadUnit, unit, joiner->units) {
        EACH_ELEMENT (const Global, global, unit->facts.globals) {
            char *identity =
                g_strdup_printf("%p:%u:%u:%s", (void *)global->place.file, global->place.line,
                                global->place.column, global->name);
            End *end =
                POOL_MAKE(joiner->pool, End, {.place = global->place}, END_DEFINITION,
                          INITIAL_SOURCE, 0, global->name, global->key, bit_range(0, UINT32_MAX));
            Endpoint *point = g_hash_table_lookup(known, identity);
            if (!point)
                point = POOL_MAKE(joiner->pool, Endpoint, NULL, end, 1, 0, NULL);
            g_hash_table_insert(known, identity, point);
            point->programs =
                test_set_union(joiner->coverage->test_sets, point->programs, unit->programs);
            add_definition(globals, end, point);
        }
    }
}

static uint64_t end_of(uint64_t range)
{
    return MIN((range >> 32) + (uint32_t)range, UINT32_MAX);
}

static bool overlap(uint64_t a, uint64_t b)
{
    return a >> 32 < end_of(b) && b >> 32 < end_of(a);
}

/* Whether the use lies in a window of the definition (plugin/core/global_ends.c). */
static bool is_seen_by(const Endpoint *definition, const End *use)
{
    EACH_END (window, definition)
        if (window->key == ~use->key && window->detail >> 32 <= use->detail >> 32 &&
            end_of(use->detail) <= end_of(window->detail))
            return true;
    return !definition->function;
}

static const GPtrArray *definitions_for(Globals *globals, const End *use)
{
    Variable *variable = variable_of(globals, use->key);
    GPtrArray *all = g_hash_table_lookup(variable->reaching, JOIN_KEY(use->detail));
    if (all)
        return all;
    g_hash_table_insert(variable->reaching, JOIN_KEY(use->detail),
                        all = pool_list(globals->joiner->pool));
    EACH (void, range, variable->ranges) {
        if (!overlap(GPOINTER_TO_SIZE(range), use->detail))
            continue;
        const GPtrArray *definitions = g_hash_table_lookup(variable->definitions, range);
        EACH (Endpoint, definition, definitions)
            if (is_seen_by(definition, use))
                g_ptr_array_add(all, definition);
    }
    return all;
}

static void count_pairs(Globals *globals, Endpoint *use)
{
    EACH_END (end, use)
        variable_of(globals, end->key)->pair_count += definitions_for(globals, end)->len;
}

/* The copies of a function in several units or instances may each have their own variable. */
static void couple_use(Globals *globals, Endpoint *use)
{
    g_autoptr(GHashTable) met = use->count > 1 ? g_hash_table_new(NULL, NULL) : NULL;
    EACH_END (end, use) {
        if (variable_of(globals, end->key)->pair_count > MOST_PAIRS_OF_GLOBAL) {
            uncouple(use->function, MEASURE_GLOBALS, TOO_MANY);
            return;
        }
        const GPtrArray *definitions = definitions_for(globals, end);
        EACH (Endpoint, definition, definitions)
            if (can_meet(globals->joiner, definition, use) &&
                (!met || g_hash_table_add(met, definition)))
                couple(globals->joiner, COUPLING_GLOBAL, definition, use);
    }
}

static void list_definition(Globals *globals, Endpoint *definition)
{
    EACH_END (end, definition)
        add_definition(globals, end, definition);
}

static void visit(Globals *globals, EndKind kind, void (*act)(Globals *globals, Endpoint *point))
{
    EACH (GArray, endpoints, globals->joiner->endpoints)
        EACH_ELEMENT (Endpoint, point, endpoints)
            if (point->records->kind == kind)
                act(globals, point);
}

void join_globals(Joiner *joiner)
{
    Globals globals = {joiner, pool_table(joiner->pool, NULL, NULL)};
    add_first_values(&globals);
    visit(&globals, END_DEFINITION, list_definition);
    visit(&globals, END_USE, count_pairs);
    visit(&globals, END_USE, couple_use);
}
