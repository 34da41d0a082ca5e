#include "tools/solver/query.h"

/* This logic is that of bit-vectors for Z3's incremental SAT solver, which starts the quickest. */
Query query_start(Budget *budget, Term axioms)
{
    Z3_context context = budget->terms->context;
    Query query = {budget, z3.mk_solver_for_logic(context, z3.mk_string_symbol(context, "QF_FD")),
                   NULL};
    z3.solver_inc_ref(context, query.solver);
    query_assert(&query, axioms);
    return query;
}

void query_clear(Query *query)
{
    Z3_context context = query->budget->terms->context;
    if (query->model)
        z3.model_dec_ref(context, query->model);
    z3.solver_dec_ref(context, query->solver);
}

void query_assert(Query *query, Term truth)
{
    z3.solver_assert(query->budget->terms->context, query->solver, truth);
}

Term query_literal(Query *query, Term truth)
{
    Terms *terms = query->budget->terms;
    Term literal = unknown_truth(terms);
    query_assert(query, either(terms, negation(terms, literal), truth));
    return literal;
}

static void set_limit(Query *query, guint64 steps)
{
    Z3_context context = query->budget->terms->context;
    Z3_params params = z3.mk_params(context);
    z3.params_inc_ref(context, params);
    z3.params_set_uint(context, params, z3.mk_string_symbol(context, "rlimit"),
                       (unsigned)MIN(steps, G_MAXINT));
    z3.solver_set_params(context, query->solver, params);
    z3.params_dec_ref(context, params);
}

/* The count is that of the whole context. */
static void count_steps(Query *query)
{
    Z3_context context = query->budget->terms->context;
    Z3_stats stats = z3.solver_get_statistics(context, query->solver);
    z3.stats_inc_ref(context, stats);
    for (unsigned i = 0; i < z3.stats_size(context, stats); i++)
        if (z3.stats_is_uint(context, stats, i) &&
            g_str_equal(z3.stats_get_key(context, stats, i), "rlimit count"))
            query->budget->used = z3.stats_get_uint_value(context, stats, i);
    z3.stats_dec_ref(context, stats);
}

Z3_lbool query_check(Query *query, const GPtrArray *assumed)
{
    Budget *budget = query->budget;
    Z3_context context = budget->terms->context;
    if (budget->used >= budget->limit)
        return Z3_L_UNDEF;
    set_limit(query, budget->limit - budget->used);
    Z3_lbool result =
        z3.solver_check_assumptions(context, query->solver, assumed->len, (Term *)assumed->pdata);
    if (result == Z3_L_TRUE) {
        if (query->model)
            z3.model_dec_ref(context, query->model);
        query->model = z3.solver_get_model(context, query->solver);
        z3.model_inc_ref(context, query->model);
    }
    count_steps(query);
    return result;
}

void query_keep_core(Query *query, GPtrArray *assumed)
{
    Z3_context context = query->budget->terms->context;
    Z3_ast_vector core = z3.solver_get_unsat_core(context, query->solver);
    z3.ast_vector_inc_ref(context, core);
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < z3.ast_vector_size(context, core); i++)
        g_hash_table_add(used, z3.ast_vector_get(context, core, i));
    z3.ast_vector_dec_ref(context, core);
    for (guint i = assumed->len; i-- > 0;)
        if (!g_hash_table_contains(used, assumed->pdata[i]))
            g_ptr_array_remove_index(assumed, i);
}

static Term evaluated(const Query *query, Term term)
{
    Term value = term;
    z3.model_eval(query->budget->terms->context, query->model, term, true, &value);
    return value;
}

bool query_holds(const Query *query, Term truth)
{
    return z3.get_bool_value(query->budget->terms->context, evaluated(query, truth)) == Z3_L_TRUE;
}

guint64 query_value(const Query *query, Term value)
{
    Z3_context context = query->budget->terms->context;
    uint64_t known = 0;
    value = evaluated(query, value);
    if (z3.is_numeral_ast(context, value))
        z3.get_numeral_uint64(context, value, &known);
    return known;
}
