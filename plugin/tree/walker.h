/* The walk over a parsed function, in the order in which GCC will evaluate it. It builds the
 * model (core/flow.h) and leaves slots in the tree; each walk_*.cc has one kind of construct.
 *
 * GCC shares subtrees, so an expression is copied before anything in it is replaced. That is why
 * the walk takes the place that holds a tree, not the tree.
 */
#ifndef BLKFLOW_TREE_WALKER_H
#define BLKFLOW_TREE_WALKER_H

#include "plugin/gcc/callees.h"
#include "plugin/gcc/operators.h"
#include "plugin/source/body.h"

/* Adds an outermost function, and those nested in it, to the unit. */
void instrument_function(tree function, Body *body);

/* The statements of a body, by the locations under which GCC's trees name them. Locations are
 * unique unless GCC has run out of columns; then they are handed out in order. */
class StatementIndex
{
  public:
    explicit StatementIndex(const Body &body);
    int take_start(location_t location);
    int take_control(location_t location, StatementKind kind);
    /* The one case label there, or null. */
    const Range *find_case(location_t location) const;

  private:
    std::map<std::pair<location_t, int>, std::deque<int>> waiting;
    std::set<std::pair<int, int>> taken;
    std::map<location_t, const Range *> cases;
    int take(location_t location, int kind);
};

/* The basic blocks that a test leads to; ABSENT for a way that it cannot go. */
struct Exits {
    int yes;
    int no;
};

class Walker
{
  public:
    Walker(tree function, Body *body, StatementIndex *index, Walker *outer);
    virtual ~Walker();
    /* Gives the function's index in the unit. */
    int run();

  protected:
    struct Switch;

    /* The state of the walk where a stretch of code starts that may turn out to be none of the
     * user's. */
    struct Stretch {
        int bb;
        int first_bb;
        int visible;
        int unsure;
        int lowest_target;
    };

    /* Restores what the walk knows of its surroundings when it leaves a part of the tree. */
    class Scope
    {
      public:
        explicit Scope(Walker *walker)
            : walker(walker), region(walker->region), arm(walker->current_arm),
              certain(walker->certain)
        {
        }
        ~Scope()
        {
            walker->region = region;
            walker->current_arm = arm;
            walker->certain = certain;
        }

      private:
        Walker *walker;
        int region;
        int arm;
        bool certain;
    };

    /* The variable that an lvalue is, or is an element of. */
    struct Reference {
        int path;
        bool exact; /* so members lead on from it */
        Argument argument = {};
        /* Where the tree has all of it, and the variable that it is a part of; each may be null. */
        tree *whole = nullptr, *root = nullptr;
        uint64_t first_bit = 0, bit_count = 0; /* of the path in that variable, if that is not 0 */
    };

    /* An argument on its way to a call. */
    struct Handover {
        int position;
        int event; /* as a Passing has it */
    };

    tree function;
    Body *body;
    Syntax *syntax;
    StatementIndex *index;
    Walker *outer;
    Arena arena = {};
    Flow flow = {};

    int here = ABSENT; /* the basic block being filled */

    std::vector<bool> reachable; /* by basic block; errs on the side of yes */
    int loop = ABSENT;
    int break_target = ABSENT;
    int continue_target = ABSENT;
    Switch *current_switch = nullptr;
    int cleanups = 0; /* around this code */
    bool counts_each_statement;
    bool return_may_fault = false; /* the one being walked */

    bool names_unreachable = false;

    int region = ABSENT;
    int segment = ABSENT;    /* the block that the next statement would join */
    int segment_bb = ABSENT; /* where its last statement began */
    int segment_arm = ABSENT;
    int current_arm =
        ABSENT; /* the first basic block of the innermost code that a branch may skip */
    int decision = ABSENT;
    int condition_position = 0; /* of the next one in that decision */
    int test = ABSENT;
    bool certain = true;
    bool in_copy = false; /* of a decision that has been seen before */

    int visible = 0; /* branches, jumps and labels of the user's so far */
    int unsure = 0;  /* arcs so far that make counts differ */
    int lowest_target = INT_MAX;
    int simple_statements = 0; /* so far, the user's or not */

    std::set<tree> visited;
    std::set<int> begun;
    std::set<int> found_controls, found_decisions; /* of the syntax, as `begun` is */
    std::set<int> vacant;                          /* statements that rightly have no code */
    std::vector<tree> ruled_out;                   /* code that never runs, and is not walked */
    std::set<int> placed_slots;
    std::set<int> taken_callees; /* tokens */
    std::set<int> whole_arms;    /* decisions whose value goes straight to that of a ?: */
    std::set<uint64_t> origins;
    std::map<tree, int> labels;
    std::map<tree, int> roots;
    std::map<int, int> arm_regions;
    std::map<uint64_t, int> decision_copies, call_copies;
    std::vector<int> computed_gotos;
    std::vector<tree> named_labels;
    std::map<int, tree> path_types;
    std::map<tree, std::vector<Handover>> handovers; /* by call */
    std::set<int> taken_members;                     /* tokens */
    std::set<uint64_t> loaded_members;               /* keys */
    tree discarded = NULL_TREE;                      /* the latest temporary that nothing takes */

    /* What only C++ needs (../cxx/walker.h). */
    bool unsettled = false;           /* a call may have failed to return since `here` began */
    std::map<int, Exits> inner_tests; /* by loop: its test, where that stands in its body */
    virtual void describe_function();
    virtual void mark_test(tree *, const SyntaxStatement *)
    {
    }
    /* True if the loop has code before its test, which then has the slot of `here`. */
    virtual bool prepare_test(tree, const SyntaxStatement *)
    {
        return false;
    }
    virtual void note_exceptions(tree)
    {
    }
    virtual void settle_arm(tree *)
    {
    }
    virtual void whole_body();
    virtual tree *whole_code();
    /* Whether a slot can go after the expression. */
    virtual bool can_follow(tree *where, bool used) const;
    virtual std::vector<int> argument_order(tree call);
    virtual Effect argument_effect(tree call, int position);

    /* walker.cc: basic blocks and slots */
    const Token &token(int at) const;
    int new_bb(bool slotted);
    void connect(int from, int to, ArcKind kind);
    int follow(int from, ArcKind kind, bool slotted);
    int join(int first, int second);
    void enter(int bb);
    void jump(int target);
    void end_path();
    tree slot(int bb);
    void check_slots(int number) const;
    void audit(int number);
    int list_unmeasured();
    void slot_before(tree *where, int bb);
    void slot_after(tree *where, int bb, bool used);
    Stretch open_stretch();
    void close_stretch(const Stretch &stretch);
    void add_event(EventKind kind, Place place, int path);
    void add_code(Place place, int last_line);
    int add_block(BlockKind kind, int at, int bb);
    void add_block(BlockKind kind, Place place, int bb, bool optional);

    /* walk_statements.cc */
    const SyntaxStatement *syntax_statement(int number) const;
    virtual void statement(tree *where);
    void statement_list(tree list);
    void control_statement(tree *where);
    void simple_statement(tree *where);
    bool comes_from(int bb, int start) const;

    void begin(int number);
    const SyntaxStatement *begin_control(tree node, StatementKind kind);
    virtual void declaration(tree decl);
    void if_statement(tree node, const SyntaxStatement *own, bool has_dead_code = true);
    void arm(tree *where, int from, int junction, int last);
    void loop_statement(tree *where);
    void loop_test(tree *where, const SyntaxStatement *own, Exits *exits);
    void add_loop_blocks(const SyntaxStatement *own, int head, Exits exits);
    void try_finally(tree *where);
    void directive(tree *where);
    void directives(tree *where);

    /* walk_jumps.cc */
    int label_bb(tree label);
    void label(tree *where);
    void goto_statement(tree node);
    virtual void return_statement(tree node);
    void leave();
    void asm_statement(tree *where);
    void switch_statement(tree *where);
    int statements_seen() const;
    void fallthrough(tree *where);
    void check_way_to_label(tree label);
    void case_label(tree *where);
    void dispatch(tree node, Switch *cases, const SyntaxStatement *own, Fork *fork);
    void add_case_outcome(tree label, int bb, const SyntaxStatement *own);
    void connect_computed_gotos();

    /* walk_decisions.cc */
    virtual Exits branch(tree *where, bool negated);
    Exits short_circuit(tree *where, bool negated);
    Exits leaf(tree *where, bool negated);
    Exits split(tree *where, bool negated);
    void refine_landing(tree test, Exits exits);
    Exits marked_decision(tree *where, int number, bool negated);
    Exits marked_condition(tree *where, int number, bool negated);
    int add_decision(DecisionKind kind, Range range, int start);
    void settle_decision(int number, const SyntaxDecision &own, Exits exits);
    int add_outcome(const char *label, Place place);
    void take_outcome(int outcome, int bb);
    int tested_value(tree *where);
    void enter_arm(int bb);
    void logic_value(tree *where, bool used);
    void conditional_value(tree *where, bool used);
    int arm_value(tree *where, int bb, bool has_other);
    void join_values(int first, int second, bool used, int first_decision);

    /* walk_expressions.cc */
    virtual void value(tree *where, bool used = true);
    virtual void compound_value(tree *where, bool used);
    void statements_value(tree *where);
    virtual void operands(tree *where);
    void call(tree *where, bool used);
    virtual void assignment(tree *where, bool used);
    std::vector<Reference> call_operands(tree call);
    void finish_call(tree *where, tree call, bool used, const std::vector<Reference> &written);
    virtual Reference argument(tree *where);

    /* walk_calls.cc */
    int arguments_after(int name) const;
    bool ends_call(int at, tree call) const;
    /* `find_arguments` gives ABSENT for a token that does not fit, and else its parenthesis or
     * itself. */
    int take_callee(tree call, const std::function<int(int)> &find_arguments);
    int take_name(tree call, tree name);
    /* These give the token of the call if the user wrote it, and otherwise ABSENT. */
    int add_call(tree callee, const char *name, int at);
    virtual int add_call_site(tree call);

    /* walk_coupling.cc: level=program, as are the next two files. */
    virtual void start_coupling();
    Sighting &sight(EndKind kind, int at, const char *name, uint64_t key, uint64_t detail);
    void sight_other_code();
    int passed_read(tree value, bool by_reference, int events_before) const;
    void sight_argument(tree call, int position, tree value, int events_before);
    Place argument_place(int at, int position) const;
    virtual bool describe_callee(tree call, bool is_written, Sighting *sighting);
    void sight_call(tree call, int at, bool used);
    void sight_result(tree value, int events_before);

    /* walk_globals.cc */
    void sight_global(Reference reference, EndKind kind, Role role);

    /* walk_members.cc */
    int member_token(tree field, bool stores);
    void note_loaded(tree type);
    void sight_member(Reference reference, EndKind kind);

    /* walk_variables.cc */
    virtual int root_path(tree decl);
    int path_of(tree decl, bool outside);
    Reference lvalue(tree *where);
    Reference object(tree *where, bool *through);
    virtual Reference pointee(tree *where, bool *arrow);
    std::vector<const char *> names_of(int path) const;
    int find_names(Reference reference, Role role, const std::vector<const char *> &names);
    virtual int mention(Reference reference, Role role);
    Place place_or_region(int at) const;
    void read(Reference reference, Role role = ROLE_READ);
    void write(Reference reference, Role role);
    void note_alias(Reference reference);

    /* walk_formulas.cc */
    Formula *new_formula(FormulaKind kind, tree type);
    const Formula *variable_formula(tree node, int offset);
    const Formula *operation_formula(tree node);
    const Formula *formula(tree node);
    void note_value(tree target, tree source, bool steps);
    Fork *add_fork(tree tested, const char *text, Place place);
    void note_test(tree tested, const char *text, Place place, Exits exits);
    void note_case(Fork *fork, tree label, int bb);
};

/* Replaces the expression by a copy of its own, and gives that. */
tree unshare_top(tree *where);

/* The operand that has the same truth as `node`, or the opposite; null if there is none. */
tree truth_operand(tree node, bool *opposite);

/* Whether the expression is made of wrappers, with &&, || and ! between them. */
bool is_logic(tree node);

/* Whether it is the test of a ?: of the user's. */
bool is_ternary_test(tree node);

/* Whether a COND_EXPR is a statement. */
bool is_if(tree node);

/* GCC compares a bit-field with a constant by masking the bytes around it. This names the field
 * again in such a BIT_AND_EXPR, and leaves any other alone. */
void unfold_bit_field(tree *where);

/* For walk_tree. */
tree find_label(tree *where, int *, void *);

/* Tells GCC that there is a slot in the tree, which it must not drop. */
void note_effects(tree node);

/* `first`, then `second`, whose value it has. */
tree sequence(tree first, tree second);

#endif
