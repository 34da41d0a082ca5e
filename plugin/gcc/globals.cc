#include "plugin/gcc/globals.h"

#include <cgraph.h>
#include <varasm.h>

tree make_variable(const char *name, tree type, const char *section, unsigned alignment)
{
    tree variable = build_decl(BUILTINS_LOCATION, VAR_DECL, get_identifier(name), type);
    TREE_STATIC(variable) = TREE_ADDRESSABLE(variable) = TREE_USED(variable) = 1;
    DECL_ARTIFICIAL(variable) = DECL_IGNORED_P(variable) = DECL_USER_ALIGN(variable) = 1;
    SET_DECL_ALIGN(variable, size_t(alignment) * BITS_PER_UNIT);
    SET_DECL_ASSEMBLER_NAME(variable, DECL_NAME(variable));
    if (section) {
        set_decl_section_name(variable, section);
        tree argument =
            build_tree_list(NULL_TREE, build_string(unsigned(strlen(section)) + 1, section));
        DECL_ATTRIBUTES(variable) = tree_cons(get_identifier("section"), argument, NULL_TREE);
    }
    return variable;
}

void share_in_module(tree variable)
{
    TREE_PUBLIC(variable) = DECL_VISIBILITY_SPECIFIED(variable) = 1;
    DECL_VISIBILITY(variable) = VISIBILITY_HIDDEN;
    DECL_INITIAL(variable) = build_zero_cst(TREE_TYPE(variable));
    make_decl_one_only(variable, DECL_ASSEMBLER_NAME(variable));
}

void define_variable(tree variable)
{
    DECL_PRESERVE_P(variable) = 1;
    varpool_node::finalize_decl(variable);
    varpool_node::get(variable)->no_reorder = true;
    if (!varpool_node::get(variable)->analyzed)
        varpool_node::get(variable)->analyze();
}
