#include "plugin/gimple/fast_code.h"

#include <gimplify.h>
#include <output.h>

#include "plugin/gcc/globals.h"
#include "plugin/gimple/placeholders.h"
#include "plugin/gimple/x86.h"

namespace
{

/* What fast paths read without the runtime. The linker takes the largest of a module's. */
const char zeros_name[] = "__blkflow_zeros";
const char label_prefix[] = ".Lblkflow%=_";

std::map<std::vector<uint64_t>, uint64_t> sites;
bool has_code, has_zeros;

tree cache_address;   /* only while one pass runs on that function */
int cache_owner = -1; /* its funcdef_no */

} // namespace

/* Code that is not hosted may run before it is relocated. */
bool has_fast_code()
{
    return x86_can_name_arrays() && flag_hosted && !has_instrumentation();
}

tree first_shared_words(tree type)
{
    if (!has_fast_code())
        return NULL_TREE;
    has_zeros = true;
    tree zeros = make_variable(zeros_name, build_array_type(char_type_node, NULL_TREE), nullptr,
                               sizeof(uint64_t));
    TREE_STATIC(zeros) = 0;
    DECL_EXTERNAL(zeros) = TREE_PUBLIC(zeros) = DECL_VISIBILITY_SPECIFIED(zeros) = 1;
    DECL_VISIBILITY(zeros) = VISIBILITY_HIDDEN;
    tree middle = fold_build_pointer_plus_hwi(build_fold_addr_expr(zeros), SHADOW_REACH);
    vec<constructor_elt, va_gc> *words = nullptr;
    for (SharedWord word : {SHARED_SHADOW, SHARED_CACHE})
        CONSTRUCTOR_APPEND_ELT(words, size_int(word),
                               fold_convert(uint64_type_node, unshare_expr(middle)));
    tree value = build_constructor(type, words);
    TREE_CONSTANT(value) = TREE_STATIC(value) = 1;
    return value;
}

void define_zeros()
{
    if (has_zeros)
        fprintf(asm_out_file, "\t.hidden\t%s\n\t.comm\t%s,%zu,64\n", zeros_name, zeros_name,
                SHADOW_REACH + (CACHE_ROW + sites.size()) * sizeof(uint64_t));
}

/* Fast paths with no site need the runtime's words too. */
size_t site_count()
{
    return std::max<size_t>(sites.size(), has_code);
}

uint64_t site_offset(const std::vector<uint64_t> &meaning)
{
    return sites.emplace(meaning, sites.size()).first->second * sizeof(uint64_t);
}

std::string shared_word(SharedWord word)
{
    return hook_table_name + ("+" + std::to_string(word * sizeof(uint64_t))) + "(%%rip)";
}

std::string immediate(uint32_t value)
{
    return "$" + std::to_string(int32_t(value));
}

FastCode::FastCode(unsigned registers, tree result)
{
    for (unsigned i = 0; i < registers; i++)
        vec_safe_push(outputs,
                      asm_operand("=&r", i == 0 && result ? result : new_value(uint64_type_node)));
}

std::string FastCode::input(const char *constraint, tree value)
{
    unsigned index = 0;
    while (index < vec_safe_length(inputs) &&
           (TREE_CODE(value) != SSA_NAME || TREE_VALUE((*inputs)[index]) != value))
        index++;
    if (index == vec_safe_length(inputs))
        vec_safe_push(inputs, asm_operand(constraint, unshare_expr(value)));
    return std::to_string(vec_safe_length(outputs) + index);
}

std::string FastCode::pushable(tree value)
{
    return TREE_CODE(value) == INTEGER_CST ? immediate(uint32_t(TREE_INT_CST_LOW(value)))
                                           : "%q" + input("r", value);
}

/* GCC may read the word again instead of keeping it. */
std::string FastCode::cache()
{
    if (cache_owner != cfun->funcdef_no) {
        cache_owner = cfun->funcdef_no;
        tree word = build4(ARRAY_REF, uint64_type_node, hook_table(), size_int(SHARED_CACHE),
                           NULL_TREE, NULL_TREE);
        TREE_READONLY(word) = 1;
        Emitter out(UNKNOWN_LOCATION);
        cache_address = word_of(&out, word);
        gsi_insert_seq_on_edge_immediate(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun)),
                                         out.statements);
    }
    return "%" + input("r", cache_address);
}

std::string FastCode::memory(tree pointer, int64_t offset)
{
    return "%" + input("m", fold_build2(MEM_REF, char_type_node, unshare_expr(pointer),
                                        build_int_cst(build_pointer_type(char_type_node), offset)));
}

void FastCode::line(const std::string &pattern, const std::vector<std::string> &words)
{
    auto word = words.begin();
    for (size_t i = 0; i < pattern.size(); i++) {
        if (pattern[i] == '{')
            text += *word++;
        else if (pattern[i] == '@')
            text += label_prefix;
        else if (pattern[i] != '}')
            text += pattern[i];
    }
    text += "\n\t";
}

void FastCode::start_rare()
{
    line("@done:\n\t.subsection 1\n@rare:");
    has_rare = true;
}

void FastCode::leave_if_off()
{
    line("cmpq $0, {}; je @done", {shared_word(SHARED_DETOUR)});
}

void FastCode::detour(uint64_t how, const std::string &first, const std::string &second,
                      uint32_t id)
{
    line("lea -{}(%%rsp), %%rsp; pushq {}; pushq {}; pushq {}; pushq {}; call *{}",
         {std::to_string(RED_ZONE), first, second, immediate(id), immediate(uint32_t(how)),
          shared_word(SHARED_DETOUR)});
}

void FastCode::add_to(Emitter *out, bool reads_memory)
{
    line(has_rare ? "jmp @done\n\t.previous" : "@done:");
    vec<tree, va_gc> *clobbers = nullptr;
    if (reads_memory)
        vec_safe_push(clobbers,
                      build_tree_list(NULL_TREE, build_string(sizeof "memory", "memory")));
    gasm *statement = gimple_build_asm_vec(text.c_str(), inputs, outputs, clobbers, nullptr);
    for (unsigned i = 0; i < vec_safe_length(outputs); i++)
        SSA_NAME_DEF_STMT(TREE_VALUE((*outputs)[i])) = statement;
    out->add_volatile(statement);
    has_code = true;
}
