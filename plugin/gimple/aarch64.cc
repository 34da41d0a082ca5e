#include "plugin/gimple/aarch64.h"

#include "plugin/gimple/note.h"

namespace
{

typedef std::initializer_list<std::pair<const char *, tree>> Operands;

vec<tree, va_gc> *list_of(Operands operands)
{
    vec<tree, va_gc> *list = nullptr;
    for (auto [constraint, value] : operands)
        vec_safe_push(list, asm_operand(constraint, value));
    return list;
}

gasm *add_asm(Emitter *out, const char *text, Operands outputs, Operands inputs)
{
    gasm *made = gimple_build_asm_vec(text, list_of(inputs), list_of(outputs), nullptr, nullptr);
    gimple_asm_set_inline(made, true);
    for (auto output : outputs)
        if (TREE_CODE(output.second) == SSA_NAME)
            SSA_NAME_DEF_STMT(output.second) = made;
    out->add_volatile(made);
    return made;
}

} // namespace

tree aarch64_load_base(Emitter *out)
{
    tree base = new_value(sizetype), locator = out->compute(sizetype, VAR_DECL, base_locator());
    gimple_asm_set_volatile(add_asm(out, "cbz\t%0, .+12\n\tmrs\t%1, tpidr_el0\n\tldr\t%0, [%1, %0]",
                                    {{"=r", base}, {"=&r", new_value(sizetype)}}, {{"0", locator}}),
                            false);
    return base;
}

bool aarch64_increment(Emitter *out, tree memory)
{
#ifdef TARGET_LSE
    if (TARGET_LSE)
        return false;
#endif
    add_asm(out, "ldxr\t%1, %0\n\tadd\t%1, %1, 1\n\tstxr\t%w2, %1, %0\n\tcbnz\t%w2, .-12",
            {{"=Q", memory}, {"=&r", new_value(sizetype)}, {"=&r", new_value(sizetype)}}, {});
    return true;
}
