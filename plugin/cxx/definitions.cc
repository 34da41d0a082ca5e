/* The functions that the user wrote, by the location of their names. A template's instances have
 * that of the template, and are compiled when its tokens are gone. */
#include "plugin/cxx/cxx.h"

#include "plugin/audit/audit.h"
#include "plugin/cxx/initializers.h"
#include "plugin/gcc/language.h"
#include "plugin/source/places.h"
#include "plugin/source/system_headers.h"
#include "plugin/tree/namesakes.h"

namespace
{

std::map<location_t, Definition> definitions;

/* The function in the template that this is an instance of, or the function itself. */
tree pattern_of(tree function)
{
    if (!DECL_LANG_SPECIFIC(function))
        return function;
    function = DECL_CLONED_FUNCTION_P(function) ? DECL_CLONED_FUNCTION(function) : function;
    if (!DECL_TEMPLOID_INSTANTIATION(function) || !DECL_TEMPLATE_INFO(function))
        return function;
    tree general = most_general_template(function);
    return general ? DECL_TEMPLATE_RESULT(general) : function;
}

unsigned traits_of(tree function)
{
    bool is_lambda = LAMBDA_FUNCTION_P(function);
    const struct {
        bool holds;
        FunctionTrait bit;
    } traits[] = {
        {DECL_STATIC_FUNCTION_P(function) ||
             (!DECL_CLASS_SCOPE_P(function) && !TREE_PUBLIC(function)),
         FUNCTION_STATIC},
        {DECL_DECLARED_INLINE_P(function) && !is_lambda, FUNCTION_INLINE},
        {DECL_VIRTUAL_P(function) || DECL_OVERRIDE_P(function) || DECL_FINAL_P(function),
         FUNCTION_VIRTUAL},
        {bool(DECL_CONSTRUCTOR_P(function)), FUNCTION_CONSTRUCTOR},
        {bool(DECL_DESTRUCTOR_P(function)), FUNCTION_DESTRUCTOR},
        {(DECL_OVERLOADED_OPERATOR_P(function) || DECL_CONV_FN_P(function)) && !is_lambda,
         FUNCTION_OPERATOR},
        {is_pattern(function), FUNCTION_TEMPLATE},
        {is_lambda, FUNCTION_LAMBDA},
        {DECL_DECLARED_CONSTEXPR_P(function) && !is_lambda, FUNCTION_CONSTEXPR},
    };
    unsigned bits = 0;
    for (const auto &trait : traits)
        bits |= trait.holds ? unsigned(trait.bit) : 0;
    return bits;
}

/* A lambda belongs to the class of the function that it stands in. */
tree class_of(tree function)
{
    while (function && LAMBDA_FUNCTION_P(function))
        function = decl_function_context(function);
    return function && DECL_CLASS_SCOPE_P(function) ? DECL_CONTEXT(function) : NULL_TREE;
}

/* A function that a system macro supplies is the user's if its arguments bring a statement or a
 * decision. The tokens do not tell the latter from a type such as `T &&`. */
bool has_own_code(tree function, const std::vector<BodyToken> &tokens)
{
    for (const BodyToken &token : tokens)
        if (token.raw.type == CPP_SEMICOLON && !is_system_code(token.raw.location))
            return true;
    for (tree choice : choices_in(DECL_SAVED_TREE(function)))
        for (const BodyToken &token : tokens)
            if (!is_system_code(token.raw.location) && !token.opaque &&
                get_pure_location(token.raw.location) == get_pure_location(EXPR_LOCATION(choice)) &&
                (token.raw.type == CPP_AND_AND || token.raw.type == CPP_OR_OR ||
                 token.raw.type == CPP_QUERY || token.raw.type == CPP_COLON))
                return true;
    return tokens.empty();
}

} // namespace

void describe_class(Definition *definition, tree type)
{
    definition->class_name = type_as_string(type, TFF_PLAIN_IDENTIFIER);
    tree base;
    for (unsigned i = 0; TYPE_BINFO(type) && BINFO_BASE_ITERATE(TYPE_BINFO(type), i, base); i++)
        definition->bases.push_back(type_as_string(BINFO_TYPE(base), TFF_PLAIN_IDENTIFIER));
}

void Definition::describe(Flow *flow) const
{
    flow->name = name.c_str();
    flow->class_name = class_name.c_str();
    for (const std::string &base : bases)
        PUSH(flow->arena, flow->bases, base.c_str());
    flow->traits = traits;
    flow->place = place;
    flow->end = end;
    flow->rank = rank;
}

/* GCC has left the template by the time that it reports a generic lambda. */
bool is_pattern(tree function)
{
    return processing_template_decl > 0 ||
           (LAMBDA_FUNCTION_P(function) && DECL_TEMPLATE_INFO(function) &&
            !DECL_USE_TEMPLATE(function));
}

bool is_hand_written(tree function)
{
    function = DECL_ORIGIN(function);
    return DECL_LANG_SPECIFIC(function) &&
           (!DECL_ARTIFICIAL(function) || LAMBDA_FUNCTION_P(function)) &&
           !DECL_DEFAULTED_FN(function) && !DECL_IMMEDIATE_FUNCTION_P(function) &&
           !DECL_THUNK_P(function) && !DECL_DELETED_FN(function);
}

std::string readable_name(tree function)
{
    if (DECL_EXTERN_C_P(function) || DECL_MAIN_P(function))
        return IDENTIFIER_POINTER(DECL_NAME(function));
    return decl_as_string(pattern_of(function), TFF_NO_TEMPLATE_BINDINGS);
}

/* GCC spells the types of all lambdas in a function alike, and those of all unnamed namespaces. */
std::string instance_name(tree function)
{
    const size_t longest = 1000;
    static std::map<uint64_t, int> namesakes;
    std::string name = decl_as_string(function, TFF_NO_TEMPLATE_BINDINGS | TFF_CHASE_TYPEDEF);
    uint64_t digest = digest_add(DIGEST_START, name.data(), name.size());
    bool is_local = !TREE_PUBLIC(function) && (name.find("{anonymous}") != std::string::npos ||
                                               name.find("::<lambda") != std::string::npos);
    if (name.size() > longest)
        name = name.substr(0, longest) + "... " + std::to_string(digest);
    if (is_local)
        name += std::string(" of ") + lbasename(main_input_filename);
    int count = ++namesakes[digest];
    return count > 1 ? name + " #" + std::to_string(count) : name;
}

std::string linkage_name(tree declaration)
{
    if (DECL_EXTERN_C_P(declaration) ||
        (VAR_P(declaration) ? CP_DECL_CONTEXT(declaration) == global_namespace
                            : DECL_MAIN_P(declaration)))
        return IDENTIFIER_POINTER(DECL_NAME(declaration));
    return VAR_P(declaration) ? decl_as_string(declaration, TFF_CHASE_TYPEDEF)
                              : decl_as_string(pattern_of(declaration),
                                               TFF_NO_TEMPLATE_BINDINGS | TFF_CHASE_TYPEDEF |
                                                   TFF_NO_OMIT_DEFAULT_TEMPLATE_ARGUMENTS);
}

std::string tag_of(tree type)
{
    type = TYPE_MAIN_VARIANT(type);
    if (!TYPE_NAME(type) || TYPE_UNNAMED_P(type) || (CLASS_TYPE_P(type) && TYPE_WAS_UNNAMED(type)))
        return "";
    return type_as_string(type, TFF_CHASE_TYPEDEF);
}

std::vector<tree> thunks_of(tree function)
{
    std::vector<tree> thunks;
    if (DECL_LANG_SPECIFIC(function) && DECL_VIRTUAL_P(function))
        for (tree thunk = DECL_THUNKS(function); thunk; thunk = DECL_CHAIN(thunk))
            if (!THUNK_ALIAS(thunk)) {
                thunks.push_back(thunk);
                for (tree inner = DECL_RESULT_THUNK_P(thunk) ? DECL_THUNKS(thunk) : NULL_TREE;
                     inner; inner = DECL_CHAIN(inner))
                    thunks.push_back(inner);
            }
    return thunks;
}

Definition *definition_of(tree function)
{
    if (!is_hand_written(function) || DECL_CLONED_FUNCTION_P(function) || !wants_function(function))
        return nullptr;
    location_t key = get_pure_location(DECL_SOURCE_LOCATION(function));
    auto found = definitions.find(key);
    if (found == definitions.end()) {
        Definition made = {readable_name(function),
                           "",
                           {},
                           traits_of(function),
                           place_of(key),
                           place_of(input_location),
                           take_tokens(function)};
        made.rank = rank_among_namesakes(made.name.c_str(), key, input_location,
                                         made.traits & (FUNCTION_LAMBDA | FUNCTION_TEMPLATE));
        made.is_own = has_own_code(function, made.tokens);
        if (tree type = class_of(function))
            describe_class(&made, type);
        found = definitions.emplace(key, std::move(made)).first;
    }
    note_listed(function);
    return found->second.is_own ? &found->second : nullptr;
}

void list_uncompiled()
{
    for (const auto &entry : definitions) {
        if (entry.second.compiled || !entry.second.is_own)
            continue;
        add_function_head([&](Flow *flow) {
            entry.second.describe(flow);
            flow->traits |= FUNCTION_NOT_COMPILED;
        });
    }
}
