/* Which constexpr functions only the compiler runs.
 *
 * That GCC emits no code for one does not tell, since it also drops callers that nothing uses, and
 * more of them when it optimizes. So the references between all functions are followed here.
 */
#include "plugin/cxx/cxx.h"

#include "plugin/cxx/initializers.h"
#include "plugin/gcc/language.h"

namespace
{

/* A list of the unit's constexpr functions, each with its index there. */
tree constexpr_functions;

/* By DECL_UID: the constexpr functions that each such function names, and that any other does. */
std::map<unsigned, std::vector<unsigned>> named_by;
std::vector<unsigned> named_at_run_time;

/* The variants of a constructor or destructor are one function. */
unsigned identity(tree function)
{
    return DECL_UID(DECL_ORIGIN(function));
}

bool is_used(tree function)
{
    return LAMBDA_FUNCTION_P(function) ? DECL_ODR_USED(function) : TREE_USED(function);
}

tree note_name(tree *where, int *descend, void *names)
{
    tree node = *where;
    if (TREE_CODE(node) == FUNCTION_DECL && DECL_LANG_SPECIFIC(node) &&
        DECL_DECLARED_CONSTEXPR_P(node))
        static_cast<std::vector<unsigned> *>(names)->push_back(identity(node));
    if (TREE_CODE(node) == IF_STMT && IF_COND(node) && TREE_CODE(IF_COND(node)) == INTEGER_CST) {
        *descend = 0;
        tree *arm = integer_zerop(IF_COND(node)) ? &ELSE_CLAUSE(node) : &THEN_CLAUSE(node);
        cp_walk_tree_without_duplicates(arm, note_name, names);
    }
    return NULL_TREE;
}

#if BUILDING_GCC_MAJOR >= 14
/* Given a whole function, GCC 14 would go into the compiler's arm of `if consteval` too. */
tree evaluate_call(tree *where, int *descend, void *)
{
    tree node = *where;
    *descend = 0;
    if (TREE_CODE(node) == IF_STMT && IF_STMT_CONSTEVAL_P(node))
        evaluate_immediate_calls(&ELSE_CLAUSE(node));
    else if (TREE_CODE(node) == CALL_EXPR || TREE_CODE(node) == AGGR_INIT_EXPR)
        cp_fold_immediate(where, mce_unknown);
    else
        *descend = !is_unevaluated_operand(node) && TREE_CODE(node) != LAMBDA_EXPR;
    return NULL_TREE;
}
#endif

} // namespace

void start_constexpr()
{
    keep_tree(&constexpr_functions);
}

/* Up to GCC 13 the parser does this. A call that cannot be evaluated may make the function itself
 * `consteval`; if not, GCC finds it again and gives its error. */
void evaluate_immediate_calls([[maybe_unused]] tree *code)
{
#if BUILDING_GCC_MAJOR >= 14
    cp_walk_tree_without_duplicates(code, evaluate_call, nullptr);
#endif
}

void note_references(tree function, tree *code, int index)
{
    if (DECL_IMMEDIATE_FUNCTION_P(function))
        return;
    bool is_constexpr = DECL_DECLARED_CONSTEXPR_P(function);
    cp_walk_tree_without_duplicates(
        code, note_name, is_constexpr ? &named_by[identity(function)] : &named_at_run_time);
    if (index != ABSENT)
        note_code_of(function, index);
}

void note_code_of(tree function, int index)
{
    if (DECL_DECLARED_CONSTEXPR_P(function))
        constexpr_functions = tree_cons(function, size_int(index), constexpr_functions);
}

/* GCC gives a lambda a conversion to a pointer, which is no use of it. TREE_USED has to stay, since
 * GCC emits code by it. */
void note_conversion(tree function)
{
    if (DECL_LANG_SPECIFIC(function) && DECL_CONV_FN_P(function) &&
        LAMBDA_TYPE_P(DECL_CONTEXT(function)) && !DECL_TEMPLATE_INFO(function))
        DECL_ODR_USED(lambda_function(DECL_CONTEXT(function))) = 0;
}

/* One that nothing uses at all is untested code like any other. */
void mark_compile_time_functions()
{
    std::vector<unsigned> &pending = named_at_run_time;
    for (tree item = constexpr_functions; item; item = TREE_CHAIN(item))
        if (unit.functions.at[tree_to_shwi(TREE_VALUE(item))].first_counter != ABSENT ||
            !is_used(TREE_PURPOSE(item)))
            pending.push_back(identity(TREE_PURPOSE(item)));
    std::set<unsigned> can_run;
    while (!pending.empty()) {
        unsigned next = pending.back();
        pending.pop_back();
        if (can_run.insert(next).second)
            pending.insert(pending.end(), named_by[next].begin(), named_by[next].end());
    }
    for (tree item = constexpr_functions; item; item = TREE_CHAIN(item))
        if (!can_run.count(identity(TREE_PURPOSE(item))))
            unit.functions.at[tree_to_shwi(TREE_VALUE(item))].late_traits = FUNCTION_NOT_COMPILED;
}
