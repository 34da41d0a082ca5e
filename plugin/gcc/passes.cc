#include "plugin/gcc/passes.h"

#include <cfganal.h>

namespace
{

template <typename Base, typename Execute> struct Pass : Base {
    bool (*is_wanted)();
    Execute run;

    Pass(const pass_data &data, bool (*is_wanted)(), Execute run)
        : Base(data, g), is_wanted(is_wanted), run(run)
    {
    }

    bool gate(function *) override
    {
        return !is_wanted || is_wanted();
    }

    unsigned execute(function *compiled) override
    {
        return run(compiled);
    }
};

} // namespace

// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): GCC keeps the passes
void add_function_pass(const char *name, PassPlace place, bool (*gate)(),
                       unsigned (*execute)(function *), unsigned needs)
{
    const pass_data data = {GIMPLE_PASS, name, OPTGROUP_NONE, TV_NONE, needs, 0, 0, 0, 0};
    register_pass(new Pass<gimple_opt_pass, decltype(execute)>(data, gate, execute), place.side,
                  place.neighbour, 1);
}

void add_unit_pass(const char *name, PassPlace place, bool (*gate)(), void (*execute)())
{
    const pass_data data = {SIMPLE_IPA_PASS, name, OPTGROUP_NONE, TV_NONE, 0, 0, 0, 0, 0};
    auto run = [execute](function *) { return execute(), 0U; };
    register_pass(new Pass<simple_ipa_opt_pass, decltype(run)>(data, gate, run), place.side,
                  place.neighbour, 1);
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)

std::vector<basic_block> blocks_in_order()
{
    std::vector<int> numbers(size_t(n_basic_blocks_for_fn(cfun)));
    numbers.resize(size_t(pre_and_rev_post_order_compute_fn(cfun, nullptr, numbers.data(), false)));
    std::vector<basic_block> order;
    for (int number : numbers)
        order.push_back(BASIC_BLOCK_FOR_FN(cfun, unsigned(number)));
    return order;
}
