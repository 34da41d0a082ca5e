/* The arms of `if constexpr`. One that an instance discards leaves no trace in its tree, and may be
 * taken in another unit. So the table gets a head for each arm, which says whether any instance
 * here takes it, and the tools list those that none does.
 */
#include "plugin/cxx/walker.h"

#include "plugin/gcc/language.h"

namespace
{

/* By the location of the `if`, and whether the arm is its `else`: the index in the unit. */
std::map<std::pair<location_t, bool>, int> heads;

} // namespace

/* An arm that only declares, or has a `static_assert`, has nothing to test. */
bool CxxWalker::has_statement(Range range) const
{
    EACH (own, syntax->statements)
        if (own->start >= range.first && own->start < range.end && statement_counts(syntax, own))
            return true;
    return false;
}

int CxxWalker::add_arm(const SyntaxStatement *own, Range range, bool is_else)
{
    Flow head = {};
    head.arena = &arena;
    head.name = arena_format(&arena, "%s of 'if constexpr' in %s", is_else ? "else" : "arm",
                             definition.name.c_str());
    head.class_name = flow.class_name;
    head.traits = FUNCTION_ARM | FUNCTION_NOT_COMPILED;
    head.place = token(range.first).place;
    head.end = token(range.end - 1).place;
    /* All that one macro expands to has one place. */
    head.rank = token(own->start).from_macro ? int(own - syntax->statements.at) : 0;
    return unit_add_function(&unit, &head);
}

void CxxWalker::note_arms(const SyntaxStatement *own, bool holds)
{
    const Range arms[] = {{own->test.end + 1, own->body_last + 1},
                          {own->second_key + 1, own->range.end}};
    for (bool is_else : {false, true}) {
        bool is_taken = holds != is_else;
        if ((is_else && own->second_key == ABSENT) || (!is_taken && !has_statement(arms[is_else])))
            continue;
        auto [head, is_new] = heads.try_emplace({body->locations[size_t(own->start)], is_else});
        if (is_new)
            head->second = add_arm(own, arms[is_else], is_else);
        if (is_taken)
            unit.functions.at[head->second].late_traits = FUNCTION_TAKEN;
    }
}
