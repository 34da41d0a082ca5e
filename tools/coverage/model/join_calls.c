/* Calls and the functions that they can reach, with the pairs of their arguments and results. */
#include "tools/coverage/model/joining.h"

/* A function at one of its keys. */
typedef struct {
    GArray *endpoints; /* of which the first is its own */
    TestSet programs;  /* in which it can be reached so */
} Callee;

typedef struct {
    Joiner *joiner;
    GHashTable *callees; /* Callee, by key */
    /* For one caller. */
    GHashTable *reached; /* by the id of a call: the endpoints of the functions that it can reach */
} Calls;

static void list_callees(Calls *calls)
{
    Joiner *joiner = calls->joiner;
    GHashTable *taken = programs_by_key(joiner, offsetof(UnitFacts, taken));
    EACH (GArray, endpoints, joiner->endpoints) {
        const Endpoint *own = (const Endpoint *)endpoints->data;
        if (endpoints->len == 0 || own->records->kind >= END_CALL)
            continue;
        EACH_END (end, own) {
            TestSet programs = own->programs;
            if (end->kind == END_POINTED)
                programs = test_set_intersection(
                    joiner->coverage->test_sets, programs,
                    GPOINTER_TO_UINT(g_hash_table_lookup(taken, JOIN_KEY(end->detail))));
            if (programs)
                add_to_group(joiner, calls->callees, end->key,
                             POOL_MAKE(joiner->pool, Callee, endpoints, programs));
        }
    }
}

static bool is_linked_to_results(const Endpoint *call)
{
    EACH_END (end, call)
        if (end->detail & CALL_USES_RESULT)
            return true;
    return false;
}

static void couple_callee(Joiner *joiner, const Endpoint *call, GArray *callee)
{
    if (call->records->detail & (CALL_POINTER | CALL_VIRTUAL))
        couple(joiner, COUPLING_TARGET, (Endpoint *)callee->data, call);
    if (!is_linked_to_results(call))
        return;
    EACH_ELEMENT (Endpoint, result, callee)
        if (result->records->kind == END_RESULT && can_meet(joiner, result, call))
            couple(joiner, COUPLING_RESULT, result, call);
}

static void follow_call(Calls *calls, const Endpoint *call)
{
    Joiner *joiner = calls->joiner;
    g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    EACH_END (end, call) {
        const GPtrArray *callees = g_hash_table_lookup(calls->callees, JOIN_KEY(end->key));
        for (guint i = 0; callees && i < callees->len; i++) {
            const Callee *callee = callees->pdata[i];
            if (!share_program(joiner, callee->programs, call->programs) ||
                !can_meet(joiner, (const Endpoint *)callee->endpoints->data, call) ||
                !g_hash_table_add(met, callee->endpoints))
                continue;
            g_ptr_array_add(reached, callee->endpoints);
            couple_callee(joiner, call, callee->endpoints);
        }
        g_hash_table_insert(calls->reached, JOIN_KEY(end->id), g_ptr_array_ref(reached));
    }
}

/* One definition may come to one use by several calls, and is one pair all the same. */
static void follow_argument(Calls *calls, Endpoint *argument)
{
    Joiner *joiner = calls->joiner;
    g_autoptr(GHashTable) pairs = g_hash_table_new(NULL, NULL); /* 1 + its index, by use */
    EACH_END (end, argument) {
        const GPtrArray *reached = g_hash_table_lookup(calls->reached, JOIN_KEY(end->key));
        for (guint i = 0; reached && i < reached->len; i++) {
            EACH_ELEMENT (const Endpoint, use, (GArray *)reached->pdata[i]) {
                if (use->records->kind > END_PARAMETER)
                    break;
                if (use->records->kind != END_PARAMETER || use->records->detail != end->detail ||
                    !can_meet(joiner, argument, use))
                    continue;
                guint number = GPOINTER_TO_UINT(g_hash_table_lookup(pairs, use));
                if (!number)
                    number = 1 + add_coupling(joiner, COUPLING_ARGUMENT, argument, use);
                g_hash_table_insert(pairs, (void *)use, GUINT_TO_POINTER(number));
                credit_coupling(joiner, number - 1, argument, end->id, use);
            }
        }
    }
}

void join_calls(Joiner *joiner)
{
    g_autoptr(GHashTable) reached =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    Calls calls = {joiner, pool_table(joiner->pool, NULL, NULL), reached};
    list_callees(&calls);
    EACH (GArray, endpoints, joiner->endpoints) {
        g_hash_table_remove_all(reached);
        EACH_ELEMENT (Endpoint, point, endpoints) {
            if (point->records->kind == END_CALL)
                follow_call(&calls, point);
            else if (point->records->kind == END_ARGUMENT)
                follow_argument(&calls, point);
        }
    }
}
