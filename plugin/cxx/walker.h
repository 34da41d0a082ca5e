/* The walk (../tree/walker.h) over what C++ adds to a function's tree. */
#ifndef BLKFLOW_CXX_WALKER_H
#define BLKFLOW_CXX_WALKER_H

#include "plugin/cxx/cxx.h"

#include "plugin/tree/walker.h"

/* Fills the body with the tokens. `declared` has the places of the names of locals. */
void read_tokens(Body *body, Arena *arena, const Definition &definition,
                 const std::set<location_t> &declared);

/* Adds the function, or this instance of its template, to the unit, and gives its index. */
int instrument_definition(tree function, tree *code, const Definition &definition);

/* False if a ?: that awaits is itself tested. With slots around it GCC would await in both arms. */
bool can_measure_coroutine(tree body);

/* Turns what the walk has made of a coroutine's statements into forms that GCC can cut up. */
tree as_plain_statements(tree node);

/* Whether the test is std::is_constant_evaluated(), or its opposite. */
bool asks_if_constant(tree test);

/* The value of a test that is the same on every run, or null. A call of the user's has to run. */
tree constant_value(tree node);

/* The variable that a returned object is a copy of, or null. `value` may be null. */
tree returned_local(tree value);

/* The first member of `*this` that the code names, or null. */
tree first_member_in(tree code);

class CxxWalker : public Walker
{
  public:
    CxxWalker(tree function, tree *code, const Definition &definition, Body *body,
              StatementIndex *index);

  protected:
    /* Where an exception can go. */
    struct Catch {
        std::vector<int> handlers; /* basic blocks */
        bool takes_all;
    };

    /* What the walk does at a statement by which GCC initializes a base or member. */
    struct Construction {
        std::vector<int> before, after; /* the member initializers that begin there */
        int region = ABSENT;
    };

    tree *code;
    const Definition &definition;
    std::map<location_t, int> tokens_by_location;
    std::vector<Catch> catches;                           /* around this code, outermost first */
    std::map<int, const SyntaxStatement *> tests_to_come; /* by loop */
    std::set<int> marked_decisions;
    std::set<tree> marked_operators;
    std::set<tree> lent_arms; /* of a ?: whose address is taken */
    std::map<tree, Construction> constructions;
    tree last_static = NULL_TREE; /* the static local that was declared last */
    bool in_guard = false;        /* of its initialization */
    tree last_range = NULL_TREE;  /* of a range-for whose loop is still to come */
    tree exit_label = NULL_TREE;  /* of a coroutine */
    tree open_value = NULL_TREE;  /* one that awaits, around which a slot can still go, */
    int open_bb = ABSENT;         /* as long as the walk is in this basic block */
    tree holders = NULL_TREE;     /* the variables that keep such values, in a chain */
    tree *awaiter_initializer = nullptr;
    bool in_initializer = false;
    bool has_temporaries = false; /* whose destructors run at the end of this statement */

    /* walker.cc */
    void describe_function() override;
    void whole_body() override;
    tree *whole_code() override;
    int token_at(location_t location) const;

    /* walk_statements.cc */
    void expression_statement(tree *where);
    void block_value(tree *where);
    void statement(tree *where) override;
    void statements_until_constant_return(tree list);
    void plain_statement(tree *where);
    void begin_declaration(tree variable);
    void static_initializer(tree *where);
    void if_or_test(tree *where);
    void loop_test_in_body(tree node, const SyntaxStatement *own);
    bool prepare_test(tree node, const SyntaxStatement *own) override;
    void preparation(tree *where);
    void cleanup_statement(tree *where);
    void try_block(tree *where);
    void handler(tree node, int bb);
    void note_exceptions(tree call) override;
    void return_statement(tree node) override;

    /* walk_arms.cc */
    bool has_statement(Range range) const;
    int add_arm(const SyntaxStatement *own, Range range, bool is_else);
    void note_arms(const SyntaxStatement *own, bool holds);

    /* walk_constructors.cc */
    int initializer_in(tree statement, int count) const;
    void place_member_initializers();

    /* walk_decisions.cc */
    Exits branch(tree *where, bool negated) override;
    void mark_test(tree *where, const SyntaxStatement *own) override;
    void mark_decision(tree *where, int number, bool opposite);
    tree marked_term(tree node, int number, bool opposite);
    tree marked_operator(tree node, const Term &term, bool opposite);
    tree marked(tree node, int wrapper);
    bool may_repeat(const SyntaxDecision &own) const;
    int decision_in(tree node, DecisionKind kind) const;
    bool is_spelled(tree node, Range range) const;
    int ternary_with_test(tree test) const;
    void mark_logic(tree *where);
    void mark_ternary(tree *where);

    /* walk_expressions.cc */
    void value(tree *where, bool used = true) override;
    void compound_value(tree *where, bool used) override;
    void operands(tree *where) override;
    void opaque_call(tree node);
    void settle(tree *where, bool used);
    void assignment(tree *where, bool used) override;
    tree initializer(tree *where, tree variable);
    void initialization(tree *where, tree variable, bool used);
    std::vector<int> argument_order(tree call) override;
    Effect argument_effect(tree call, int position) override;

    /* walk_calls.cc */
    int take_operator(tree call, tree callee);
    int take_written(tree call, tree callee);
    int add_call_site(tree call) override;

    /* walk_coupling.cc */
    void start_coupling() override;
    bool describe_callee(tree call, bool is_written, Sighting *sighting) override;

    /* walk_objects.cc */
    void give_up_at(tree code, const char *reason);
    void settle_copy(tree *where);
    Reference argument(tree *where) override;
    void element(tree *where);
    void settle_arm(tree *where) override;

    /* walk_ranges.cc */
    void for_statement(tree *where);

    /* walk_awaits.cc */
    bool can_follow(tree *where, bool used) const override;
    void await(tree *where);
    bool has_await(tree node) const;
    void hold_open(tree *where);
    void settle_open();
    void coroutine_body();
    void coroutine_return(tree *where);

    /* walk_variables.cc */
    int root_path(tree decl) override;
    Reference pointee(tree *where, bool *arrow) override;
    int mention(Reference reference, Role role) override;
    void declaration(tree decl) override;
    bool define(tree variable);
};

#endif
