/* A function that counts but has no ends may define, pass or load anything. So what other functions
 * share with it is not known either. Code that the filters leave out raises no such doubt, since it
 * would be in no pair. */
#include "tools/coverage/model/joining.h"

/* Sets of programs, each of the code that has no ends. */
typedef struct {
    Joiner *joiner;
    TestSet any, without_pairs; /* the second has that with no MEASURE_CALL_USES too */
    TestSet calling_pointers;
    GPtrArray *samples;           /* a Function of each set of programs */
    GHashTable *defined, *called; /* by a function's name */
    GHashTable *private_globals;  /* a set of keys */
    GHashTable *taken;            /* likewise */
} Blind;

static void note_blind(Blind *blind, const Function *function)
{
    TestSets *sets = blind->joiner->coverage->test_sets;
    if (function->measures & MEASURE_CALL_USES || function->uncoupled || !function->emitted ||
        !function->site.place.file->selected || function->traits & FUNCTION_INITIALIZER)
        return;
    if (!(function->measures & MEASURE_PROGRAM))
        blind->any = test_set_union(sets, blind->any, function->programs);
    if (test_set_union(sets, blind->without_pairs, function->programs) != blind->without_pairs)
        g_ptr_array_add(blind->samples, (void *)function);
    blind->without_pairs = test_set_union(sets, blind->without_pairs, function->programs);
    add_to_programs(blind->joiner, blind->defined, (uintptr_t)function->name, function->programs);
    EACH_RECORD (const Call, call, function, PART_CALLS) {
        add_to_programs(blind->joiner, blind->called, (uintptr_t)call->callee, function->programs);
        if (!*call->callee)
            blind->calling_pointers =
                test_set_union(sets, blind->calling_pointers, function->programs);
    }
}

static bool has(const Blind *blind, GHashTable *table, const char *name, const Function *function)
{
    return share_program(blind->joiner, function->programs,
                         GPOINTER_TO_UINT(g_hash_table_lookup(table, name)));
}

static bool may_be_called(const Blind *blind, const Endpoint *own)
{
    const Function *function = own->function;
    bool is_pointed_at = !(function->traits & FUNCTION_STATIC);
    EACH_END (end, own)
        is_pointed_at |=
            end->kind == END_FUNCTION && g_hash_table_contains(blind->taken, JOIN_KEY(end->key));
    return has(blind, blind->called, function->name, function) ||
           (is_pointed_at &&
            share_program(blind->joiner, function->programs, blind->calling_pointers));
}

/* The Measure bits that depend on such code by way of this end. */
static unsigned measures_in_doubt(const Blind *blind, const Endpoint *own, const Endpoint *point)
{
    const End *end = point->records;
    bool is_indirect = end->detail & (CALL_POINTER | CALL_VIRTUAL);
    switch (end->kind) {
    case END_CALL:
        return (is_indirect ? MEASURE_TARGETS : 0) |
               (end->detail & CALL_USES_RESULT &&
                        (is_indirect || has(blind, blind->defined, end->name, own->function))
                    ? MEASURE_CALL_USES
                    : 0);
    case END_PARAMETER:
        return may_be_called(blind, own) ? MEASURE_CALL_USES : 0;
    case END_USE:
        return g_hash_table_contains(blind->private_globals, JOIN_KEY(end->key)) ? 0
                                                                                 : MEASURE_GLOBALS;
    case END_STORE:
        return MEASURE_MEMBERS;
    default:
        return 0;
    }
}

static const char *reason_for(const Blind *blind, TestSet programs)
{
    const Function *other = NULL;
    EACH (const Function, sample, blind->samples)
        other = !other && share_program(blind->joiner, sample->programs, programs) ? sample : other;
    g_assert(other);
    g_autofree char *reason =
        g_strdup_printf("it may share values with code that is not measured at level=program, such "
                        "as '%s' in %s; compile that "
                        "at this level too, or leave it out with --exclude or --only-run",
                        other->name, other->site.place.file->name);
    return g_string_chunk_insert_const(blind->joiner->coverage->texts, reason);
}

void doubt_lower_levels(Joiner *joiner)
{
    Pool *pool = joiner->pool;
    Blind blind = {joiner,
                   .samples = pool_list(pool),
                   pool_table(pool, NULL, NULL),
                   pool_table(pool, NULL, NULL),
                   pool_table(pool, NULL, NULL),
                   pool_table(pool, NULL, NULL)};
    EACH (const Function, function, joiner->coverage->functions)
        note_blind(&blind, function);
    EACH_ELEMENT (const ReadUnit, unit, joiner->units) {
        EACH_ELEMENT (const Global, global, unit->facts.globals)
            if (!global->is_public)
                g_hash_table_add(blind.private_globals, JOIN_KEY(global->key));
        EACH_ELEMENT (const uint64_t, key, unit->facts.taken)
            g_hash_table_add(blind.taken, JOIN_KEY(*key));
    }
    EACH (GArray, endpoints, joiner->endpoints) {
        const Endpoint *own = (const Endpoint *)endpoints->data;
        if (endpoints->len == 0 || !share_program(joiner, own->programs, blind.without_pairs))
            continue;
        unsigned doubted =
            share_program(joiner, own->programs, blind.any) ? MEASURE_PROGRAM : MEASURE_CALL_USES;
        unsigned measures = 0;
        EACH_ELEMENT (const Endpoint, point, endpoints)
            measures |= doubted & measures_in_doubt(&blind, own, point);
        if (measures)
            uncouple(own->function, measures, reason_for(&blind, own->programs));
    }
}
