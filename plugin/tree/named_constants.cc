#include "plugin/tree/named_constants.h"

#include "plugin/source/system_headers.h"

namespace
{

uint64_t add_value(uint64_t digest, tree value)
{
    char text[128] = "";
    STRIP_ANY_LOCATION_WRAPPER(value);
    STRIP_NOPS(value);
    if (TREE_CODE(value) == CONSTRUCTOR) {
        for (unsigned i = 0; i < CONSTRUCTOR_NELTS(value); i++) {
            const constructor_elt *element = CONSTRUCTOR_ELT(value, i);
            if (element->index)
                digest = add_value(digest, element->index);
            digest = add_value(digest, element->value);
        }
    } else if (TREE_CODE(value) == FIELD_DECL && DECL_NAME(value)) {
        digest = digest_add(digest, IDENTIFIER_POINTER(DECL_NAME(value)),
                            IDENTIFIER_LENGTH(DECL_NAME(value)));
    } else if (TREE_CODE(value) == INTEGER_CST) {
        snprintf(text, sizeof text, HOST_WIDE_INT_PRINT_HEX, TREE_INT_CST_LOW(value));
#if BUILDING_GCC_MAJOR >= 15
    } else if (TREE_CODE(value) == RAW_DATA_CST) {
        digest = digest_add(digest, RAW_DATA_POINTER(value), size_t(RAW_DATA_LENGTH(value)));
#endif
    } else if (TREE_CODE(value) == REAL_CST) {
        real_to_hexadecimal(text, TREE_REAL_CST_PTR(value), sizeof text, 0, 1);
    }
    return digest_add(digest, text, strlen(text) + 1);
}

bool is_own_constant(tree declaration)
{
    bool is_fixed = TREE_CODE(declaration) == CONST_DECL ||
                    (VAR_P(declaration) && is_global_var(declaration) &&
                     TREE_READONLY(declaration) && !TREE_THIS_VOLATILE(declaration));
    /* A local one is in the text, and may be made of `__LINE__`. */
    return is_fixed && DECL_INITIAL(declaration) && !decl_function_context(declaration) &&
           !is_system_code(DECL_SOURCE_LOCATION(declaration));
}

/* Many functions may name one large table. */
uint64_t digest_of_value(tree declaration)
{
    static std::map<unsigned, uint64_t> known;
    auto [entry, is_new] = known.try_emplace(DECL_UID(declaration));
    if (is_new)
        entry->second = add_value(DIGEST_START, DECL_INITIAL(declaration));
    return entry->second;
}

} // namespace

uint64_t digest_of_constants(tree function, const Body &body)
{
    uint64_t digest = DIGEST_START;
    std::set<tree> seen;
    for (tree declaration : declarations_named(function, body))
        if (is_own_constant(declaration) && seen.insert(declaration).second) {
            uint64_t value = digest_of_value(declaration);
            digest = digest_add(digest, &value, sizeof value);
        }
    return digest;
}
