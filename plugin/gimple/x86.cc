#include "plugin/gimple/x86.h"

#include "plugin/gimple/emitter.h"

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

/* -flto may rename them. */
bool x86_can_name_arrays()
{
#ifdef TARGET_X32
    return uses_asm() && TARGET_LP64 && ix86_asm_dialect == ASM_ATT && !flag_generate_lto &&
           (ix86_cmodel == CM_SMALL || ix86_cmodel == CM_SMALL_PIC);
#else
    return false;
#endif
}

std::string x86_without_segment(std::string text)
{
    for (size_t at; (at = text.find("gs ")) != std::string::npos;)
        text.replace(at, strlen("gs "),
                     text.compare(at, strlen("gs inc"), "gs inc") ? "" : "lock ");
    return text;
}

bool x86_has_sse_math()
{
#ifdef TARGET_X32
    return TARGET_SSE2 && TARGET_SSE_MATH;
#else
    return false;
#endif
}
