/* The walk over one copy of a decision in an initializer (initializers.h). It takes in no more than
 * the test, which is a plain truth that slots can go around, whatever the initializer makes:
 *
 *     (entry slot, saved = test with the slots of its conditions, exit slot, saved) ? a : b
 */
#include "plugin/cxx/initializers.h"

#include "plugin/cxx/walker.h"
#include "plugin/gcc/language.h"
#include "plugin/slots/slots.h"
#include "plugin/slots/wrappers.h"
#include "plugin/source/options.h"
#include "plugin/tree/text_digest.h"

namespace
{

const char in_module[] = "it goes into the compiled interface of a module";

tree *test_of(tree *choice)
{
    return TREE_CODE(*choice) == COND_EXPR ? &COND_EXPR_COND(*choice) : choice;
}

tree adopt_slot(tree *where, int *descend, void *index)
{
    *descend = !is_guest(*where);
    if (is_slot(*where))
        *where = as_guest_slot(*where, *static_cast<int *>(index));
    return NULL_TREE;
}

class GuestWalker : public CxxWalker
{
  public:
    using CxxWalker::CxxWalker;

    /* Gives the guest's index in the unit. ABSENT, with nothing changed, if the choice is settled
     * or no decision. */
    int measure()
    {
        tree original = *code;
        if (TREE_CODE(original) == COND_EXPR)
            mark_ternary(code);
        else
            mark_logic(code);
        tree *test = TREE_CODE(original) == COND_EXPR ? test_of(code) : code;
        if (marked_decisions.empty() || TREE_CODE(*test) == INTEGER_CST) {
            *code = original;
            return ABSENT;
        }
        definition.describe(&flow);
        flow.text_digest = digest_of_text(function, flow, *body);
        int entry = new_bb(true);
        reachable[0] = true;
        flow.exit_bb = new_bb(true);
        add_block(BLOCK_ENTRY, flow.place, entry, false);
        enter(follow(entry, ARC_SURE, false));
        tree type = TREE_TYPE(*test_of(&original));
        value(test);
        flow.brace_bb = here;
        leave();
        slot_after(test, flow.exit_bb, true);
        *test = sequence(slot(entry), fold_convert(type, *test));
        int number = unit_add_function(&unit, &flow);
        unit.functions.at[number].exit_slot = ABSENT;
        cp_walk_tree_without_duplicates(&TREE_OPERAND(*test, 1), adopt_slot, &number);
        TREE_OPERAND(*test, 0) = as_guest_slot(TREE_OPERAND(*test, 0), number);
        return number;
    }

    /* Whether the tokens have a decision there that the walk should have taken. */
    bool has_missed() const
    {
        bool is_logical = is_short_circuit(*code);
        int at = token_at(EXPR_LOCATION(*code));
        bool is_fold = false;
        EACH (own, syntax->tokens)
            is_fold |= own->kind == TOKEN_ELLIPSIS;
        bool is_exact = is_logical && at != ABSENT &&
                        (token(at).kind == TOKEN_AND || token(at).kind == TOKEN_OR);
        return marked_decisions.empty() && !is_fold && (is_exact || is_unexplained(*code));
    }

  private:
    /* The definitions of what it reads are in other functions. */
    int root_path(tree) override
    {
        return ABSENT;
    }
};

int measure_guest(tree host, tree *choice)
{
    location_t location = EXPR_LOCATION(*choice);
    const Definition &definition = *initializer_at(location);
    Arena arena = {};
    Body body;
    int number = ABSENT;
    read_tokens(&body, &arena, definition, {});
    body.parse();
    if (body.measurable) {
        choose_counter_mode();
        expect_wrappers(&body.syntax);
        StatementIndex index(body);
        GuestWalker walker(host, choice, definition, &body, &index);
        number = walker.measure();
        if (number == ABSENT && walker.has_missed())
            give_up_guest(location, "a branch here is in no decision");
    } else {
        give_up_guest(location, "its tokens could not be read");
    }
    arena_free(&arena);
    return number;
}

/* Each node above a guest has to tell that it has side effects now. */
class GuestFinder
{
  public:
    explicit GuestFinder(tree host) : host(host)
    {
    }

    /* Gives whether the code has a guest. */
    bool search(tree *where)
    {
        tree node = *where;
        if (!node || is_unevaluated_operand(node) || is_guest(node))
            return false;
        if (const bool *known = searched.get(node))
            return *known;
        searched.put(node, false);
        bool found = false;
        if (is_choice(node) && !is_guest(TREE_OPERAND(node, 0)) &&
            initializer_at(EXPR_LOCATION(node)))
            found = search_choice(where);
        else
            found = search_operands(where);
        if (found && (EXPR_P(*where) || TREE_CODE(*where) == CONSTRUCTOR)) {
            note_effects(*where);
            TREE_CONSTANT(*where) = 0;
        }
        searched.put(*where, found);
        return found;
    }

  private:
    tree host;
    hash_map<tree, bool> searched;

    bool search_operands(tree *where)
    {
        struct Step {
            GuestFinder *finder;
            tree parent;
            bool found;
        } step = {this, *where, false};
        auto visit = [](tree *operand, int *descend, void *data) {
            auto *own = static_cast<Step *>(data);
            *descend = std::exchange(own->parent, NULL_TREE) != NULL_TREE;
            if (!*descend)
                own->found |= own->finder->search(operand);
            return NULL_TREE;
        };
        cp_walk_tree(where, visit, &step, nullptr);
        return step.found;
    }

    /* A decision inside a condition is a guest of its own, and so is one in an arm. */
    bool search_conditions(tree *where)
    {
        bool opposite;
        if (is_short_circuit(*where)) {
            bool in_left = search_conditions(&TREE_OPERAND(*where, 0));
            return search_conditions(&TREE_OPERAND(*where, 1)) || in_left;
        }
        if (TREE_CODE(*where) == CALL_EXPR && truth_operand(*where, &opposite))
            return search_conditions(&CALL_EXPR_ARG(*where, 0));
        return truth_operand(*where, &opposite) ? search_conditions(&TREE_OPERAND(*where, 0))
                                                : search(where);
    }

    bool search_choice(tree *where)
    {
        bool is_ternary = TREE_CODE(*where) == COND_EXPR;
        tree constant = constant_value(*test_of(where));
        if (constant)
            return is_ternary && search(&TREE_OPERAND(*where, integer_zerop(constant) ? 2 : 1));
        bool found = search_conditions(test_of(where));
        for (int arm = 1; is_ternary && arm <= 2; arm++)
            found |= search(&TREE_OPERAND(*where, arm));
        int number = measure_guest(host, where);
        if (number == ABSENT)
            return (is_ternary && search(test_of(where))) || found;
        note_code_of(host, number);
        return true;
    }
};

tree copy_expression(tree *where, int *, void *)
{
    if (TREE_CODE(*where) == STATEMENT_LIST)
        return *where;
    if (EXPR_P(*where) || TREE_CODE(*where) == CONSTRUCTOR)
        unshare_top(where);
    return NULL_TREE;
}

tree find_run_time_name(tree *where, int *descend, void *)
{
    tree node = *where;
    *descend = !is_unevaluated_operand(node);
    bool found = VAR_P(node) ? is_global_var(node) && !decl_constant_var_p(node)
                             : TREE_CODE(node) == FUNCTION_DECL && !fndecl_built_in_p(node) &&
                                   !DECL_DECLARED_CONSTEXPR_P(node);
    return found ? node : NULL_TREE;
}

tree find_call(tree *where, int *, void *)
{
    return TREE_CODE(*where) == CALL_EXPR ? *where : NULL_TREE;
}

void add_head(location_t location, unsigned traits, const char *reason)
{
    add_function_head([&](Flow *flow) {
        initializer_at(location)->describe(flow);
        flow->traits |= traits;
        flow->unmeasured = {reason, flow->place};
    });
}

} // namespace

bool is_settled(tree choice)
{
    return constant_value(*test_of(&choice));
}

/* The variants of a constructor are copies of its finished code. */
void instrument_guests(tree host, tree *code)
{
    if (DECL_IMMEDIATE_FUNCTION_P(host) || DECL_CLONED_FUNCTION_P(host))
        return;
    unfold_decisions(code);
    locate_defaults(code);
    expand_arrays(code);
    audit_guests(host, code);
    if (!has_initializers())
        return;
    for (tree choice : choices_in(*code))
        if (!initializer_at(EXPR_LOCATION(choice))) {
            continue;
        } else if (is_shared_by_module(host)) {
            give_up_guest(EXPR_LOCATION(choice), in_module);
        } else {
            GuestFinder(host).search(code);
            clear_fold_cache(); /* it has what was folded for warnings, without the guests */
            return;
        }
}

/* One that the compiler could evaluate may be meant for it alone. Any other is untested code, and a
 * copy that is thrown away gives its requirements. */
void list_guest(tree choice, bool is_pattern)
{
    static tree no_function;
    tree test = *test_of(&choice);
    if (is_pattern ? is_rvalue_constant_expression(test) &&
                         !cp_walk_tree_without_duplicates(&test, find_call, nullptr)
                   : is_settled(choice))
        return;
    if (modules_p() && declares_interface()) {
        give_up_guest(EXPR_LOCATION(choice), in_module);
        return;
    }
    if (is_pattern || !cp_walk_tree_without_duplicates(&test, find_run_time_name, nullptr) ||
        walk_tree(&choice, copy_expression, nullptr, nullptr)) {
        add_head(EXPR_LOCATION(choice), FUNCTION_NOT_COMPILED, nullptr);
        return;
    }
    if (!no_function) {
        no_function = build_fn_decl("", build_function_type_list(void_type_node, NULL_TREE));
        adopt_function(no_function);
        keep_tree(&no_function);
    }
    GuestFinder(no_function).search(&choice);
}

void give_up_guest(location_t location, const char *reason)
{
    add_head(location, 0, reason);
}
