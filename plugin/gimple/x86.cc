#include "plugin/gimple/x86.h"

#include "plugin/gimple/emitter.h"

bool x86_hit_reads(bool is_flag)
{
    return (!is_flag && unit.counter_mode != COUNTERS_HIT) || tests_before_storing();
}

/* A signal cannot split an increment. A hit sets the low byte of its counter. */
std::string x86_hit(bool is_flag, const std::string &operand, int number)
{
    std::string prefix = unit.is_per_thread ? "gs " : "";
    if (!is_flag && unit.counter_mode != COUNTERS_HIT)
        return (unit.counter_mode == COUNTERS_ATOMIC ? "lock " : prefix) + "inc{q}\t" + operand;
    auto with_constant = [&](const char *name, const std::string &constant) {
        return name + ("{b $" + constant) + ", " + operand + "| " + operand + ", " + constant + "}";
    };
    std::string store = prefix + with_constant("mov", "1");
    if (!tests_before_storing())
        return store;
    std::string label = ".Lblkflow%=_" + std::to_string(number), back = label + "_back";
    return with_constant("cmp", "0") + "\n\tje\t" + label + "\n" + back + ":\n\t.subsection 1\n" +
           label + ":\n\t" + store + "\n\tjmp\t" + back + "\n\t.previous";
}
