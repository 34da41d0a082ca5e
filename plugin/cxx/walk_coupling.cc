/* What C++ adds to the calls of level=program: constructors, and virtual functions.
 *
 * A virtual function answers to its signature in its own class and in each base of that. A virtual
 * call asks for the signature in the class of its object, and for the function that it names, which
 * that class may only have inherited.
 */
#include "plugin/cxx/walker.h"

#include "plugin/gcc/language.h"
#include "plugin/source/keys.h"

namespace
{

/* A covariant result is no part of it. */
uint64_t key_of_signature(tree method, tree type)
{
    uint64_t key =
        key_with(key_with(DIGEST_START, tag_of(type)), IDENTIFIER_POINTER(DECL_NAME(method)));
    std::vector<uint64_t> parts = {uint64_t(type_memfn_quals(TREE_TYPE(method))),
                                   uint64_t(type_memfn_rqual(TREE_TYPE(method)))};
    for (tree item = FUNCTION_FIRST_USER_PARMTYPE(method); item && item != void_list_node;
         item = TREE_CHAIN(item))
        parts.push_back(key_of_type(TREE_VALUE(item)));
    return digest_add(key, parts.data(), parts.size() * sizeof(uint64_t));
}

/* Through a virtual base, an override in a sibling class can be reached too. */
bool derives_plainly(tree type, tree base)
{
    tree found = lookup_base(type, base, ba_any, nullptr, tf_none);
    return found && found != error_mark_node && !binfo_from_vbase(found);
}

/* The most derived class that the expression shows, before its conversions to a base. */
tree class_of_object(tree node, tree base)
{
    for (;; node = TREE_OPERAND(node, 0)) {
        tree type = TREE_TYPE(node);
        type = INDIRECT_TYPE_P(type) ? TREE_TYPE(type) : type;
        if (CLASS_TYPE_P(type) && COMPLETE_TYPE_P(type) && derives_plainly(type, base))
            base = type;
        bool is_base =
            TREE_CODE(node) == COMPONENT_REF && DECL_FIELD_IS_BASE(TREE_OPERAND(node, 1));
        if (!is_base && !CONVERT_EXPR_P(node) && !location_wrapper_p(node) &&
            TREE_CODE(node) != SAVE_EXPR && TREE_CODE(node) != ADDR_EXPR &&
            TREE_CODE(node) != POINTER_PLUS_EXPR &&
            !(INDIRECT_REF_P(node) && CLASS_TYPE_P(TREE_TYPE(node))))
            return base;
    }
}

} // namespace

/* A coroutine is entered once, and its states would not outlive a suspension. */
void CxxWalker::start_coupling()
{
    if (DECL_COROUTINE_P(function))
        return;
    Walker::start_coupling();
    flow.coupling.may_be_pointed_at = !DECL_CONSTRUCTOR_P(function) && !DECL_DESTRUCTOR_P(function);
    if (!DECL_VIRTUAL_P(function) || DECL_PURE_VIRTUAL_P(function) || DECL_DESTRUCTOR_P(function))
        return;
    for (tree base = TYPE_BINFO(DECL_CONTEXT(function)); base; base = TREE_CHAIN(base))
        PUSH(&arena, flow.coupling.sightings.at[0].more_keys,
             key_of_signature(function, BINFO_TYPE(base)));
}

bool CxxWalker::describe_callee(tree call, bool is_written, Sighting *sighting)
{
    tree callee = called_function(call);
    if (!callee || callee_of(call)) {
        bool constructs = callee && DECL_CONSTRUCTOR_P(callee) && is_hand_written(callee) &&
                          !DECL_IN_SYSTEM_HEADER(callee);
        sighting->end.detail = constructs ? 0 : sighting->end.detail;
        return Walker::describe_callee(call, is_written || constructs, sighting);
    }
    if (!is_written)
        return false;
    sighting->end.key =
        key_of_signature(callee, class_of_object(*argument_at(call, 0), DECL_CONTEXT(callee)));
    sighting->end.detail |= CALL_VIRTUAL;
    sighting->end.name = arena_format(&arena, "%s", readable_name(callee).c_str());
    if (!DECL_PURE_VIRTUAL_P(callee))
        PUSH(&arena, sighting->more_keys, key_of_name(callee));
    return true;
}
