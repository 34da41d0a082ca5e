#include "plugin/source/keys.h"

#include "plugin/gcc/language.h"
#include "plugin/source/places.h"

namespace
{

uint64_t key_with(uint64_t key, uint64_t number)
{
    return digest_add(key, &number, sizeof number);
}

uint64_t with_fields(uint64_t key, tree type)
{
    for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field))
        if (TREE_CODE(field) == FIELD_DECL && DECL_NAME(field) && !DECL_ARTIFICIAL(field))
            key = ::key_with(key, IDENTIFIER_POINTER(DECL_NAME(field)));
    return key;
}

uint64_t with_pointee(uint64_t key, tree type)
{
    return key_with(key_with(key, key_of_type(type)),
                    uint64_t(TYPE_QUALS(type) & (TYPE_QUAL_CONST | TYPE_QUAL_VOLATILE)));
}

uint64_t with_signature(uint64_t key, tree type)
{
    key = key_with(key, key_of_type(TREE_TYPE(type)));
    tree item = TYPE_ARG_TYPES(type);
    for (item = TREE_CODE(type) == METHOD_TYPE ? TREE_CHAIN(item) : item;
         item && item != void_list_node; item = TREE_CHAIN(item))
        key = key_with(key, key_of_type(TREE_VALUE(item)));
    return key_with(key, uint64_t(stdarg_p(type)));
}

} // namespace

uint64_t key_with(uint64_t key, const std::string &text)
{
    return digest_add(key, text.c_str(), text.size() + 1);
}

uint64_t key_of_name(tree declaration)
{
    static std::unordered_map<unsigned, uint64_t> known;
    static const std::string unit_name = file_identity(main_input_filename);
    uint64_t &key = known[DECL_UID(declaration)];
    if (key)
        return key;
    key = key_with(DIGEST_START, linkage_name(declaration));
    if (!TREE_PUBLIC(declaration))
        key = key_with(key, unit_name);
    /* Lambdas and the statics of different blocks may have one name. */
    if (decl_function_context(declaration) &&
        (DECL_INITIAL(declaration) || TREE_STATIC(declaration))) {
        expanded_location place = expand_location(DECL_SOURCE_LOCATION(declaration));
        key = key_with(key_with(key, uint64_t(place.line)), uint64_t(place.column));
    }
    return key;
}

uint64_t key_of_type(tree type)
{
    type = TYPE_MAIN_VARIANT(type);
    uint64_t key = key_with(DIGEST_START, uint64_t(TREE_CODE(type)));
    if (FUNC_OR_METHOD_TYPE_P(type))
        return with_signature(key, type);
    if (RECORD_OR_UNION_TYPE_P(type) || TREE_CODE(type) == ENUMERAL_TYPE) {
        std::string tag = tag_of(type);
        return tag.empty() && RECORD_OR_UNION_TYPE_P(type) ? with_fields(key, type)
                                                           : key_with(key, tag);
    }
    if (TREE_CODE(type) == INTEGER_TYPE || TREE_CODE(type) == REAL_TYPE) {
        tree name = TYPE_IDENTIFIER(type);
        return name ? key_with(key, IDENTIFIER_POINTER(name))
                    : key_with(key, uint64_t(TYPE_PRECISION(type)));
    }
    return TREE_TYPE(type) ? with_pointee(key, TREE_TYPE(type)) : key;
}

uint64_t key_of_record(tree type)
{
    static std::unordered_map<unsigned, uint64_t> known;
    type = TYPE_MAIN_VARIANT(type);
    uint64_t &key = known[TYPE_UID(type)];
    if (!key) {
        tree tag = tag_of(type).empty() ? NULL_TREE : TYPE_IDENTIFIER(type);
        key = with_fields(key_with(DIGEST_START, tag ? IDENTIFIER_POINTER(tag) : ""), type);
    }
    return key;
}

uint64_t key_of_member(tree field)
{
    return key_with(key_of_record(DECL_CONTEXT(field)),
                    DECL_NAME(field) ? IDENTIFIER_POINTER(DECL_NAME(field)) : "");
}
