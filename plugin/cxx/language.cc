/* The plugin for C++. The front end keeps a function as it was written until the plugin has seen
 * it, so the wrappers go straight into its tree. */
#include "plugin/cxx/walker.h"

#include <opts.h>
#include <toplev.h>

#include "plugin/cxx/initializers.h"
#include "plugin/gcc/language.h"
#include "plugin/slots/wrappers.h"
#include "plugin/source/options.h"
#include "plugin/source/shared.h"

namespace
{

/* The functions that have been walked, and that GCC has yet to finish. */
std::vector<tree> walked;

void on_declared(void *declaration, void *)
{
    tree variable = static_cast<tree>(declaration);
    if (!is_active() || seen_error())
        return;
    if (VAR_P(variable) && current_function_decl && !processing_template_decl &&
        (wants_function(current_function_decl) || has_initializers()))
        keep_unfolded(variable);
    if (!processing_template_decl)
        note_initial_value(variable);
    note_initializers(variable);
}

void on_finish_type(void *type, void *)
{
    if (is_active() && !seen_error() && type)
        note_initializers(static_cast<tree>(type));
}

void instrument(tree function, tree *code)
{
    if (!is_active() || seen_error())
        return;
    evaluate_immediate_calls(code);
    instrument_guests(function, code);
    Definition *definition = definition_of(function);
    if (!definition) {
        /* The function that initializes the unit's globals is of this kind. */
        if (unit.is_coupled && DECL_ARTIFICIAL(function) && !TREE_PUBLIC(function))
            note_taken_addresses(*code);
        note_references(function, code, ABSENT);
        return;
    }
    definition->compiled = true;
    if (is_shared_by_module(function)) {
        list_shared_by_module(function, definition);
        note_references(function, code, ABSENT);
        return;
    }
    choose_counter_mode();
    restore_starts(code);
    note_references(function, code, instrument_definition(function, code, *definition));
    walked.push_back(function);
}

void on_parsed(void *declaration, void *)
{
    tree function = static_cast<tree>(declaration);
    bool is_done = !walked.empty() && walked.back() == function;
    if (!is_done)
        instrument(function, &DECL_SAVED_TREE(function));
}

void on_finish_function(void *declaration, void *)
{
    tree function = static_cast<tree>(declaration);
    if (!walked.empty() && walked.back() == function)
        walked.pop_back();
    if (is_active() && !seen_error() && TREE_CODE(function) == FUNCTION_DECL) {
        note_conversion(function);
        note_initializers(function);
        if (is_pattern(function) && definition_of(function))
            disguise_starts(function);
    }
    if (function_depth == 0)
        forget_unfolded();
}

/* The first pass comes once the whole file is parsed. */
void on_pass(void *, void *)
{
    static bool has_begun;
    if (!is_active() || std::exchange(has_begun, true))
        return;
    release_options();
    list_imported();
}

} // namespace

const char language_name[] = "C++";

void register_language(const char *plugin_name)
{
    register_callback(plugin_name, PLUGIN_FINISH_DECL, on_declared, nullptr);
    register_callback(plugin_name, PLUGIN_FINISH_TYPE, on_finish_type, nullptr);
    register_callback(plugin_name, PLUGIN_PRE_GENERICIZE, on_parsed, nullptr);
    register_callback(plugin_name, PLUGIN_FINISH_PARSE_FUNCTION, on_finish_function, nullptr);
    register_callback(plugin_name, PLUGIN_OVERRIDE_GATE, on_pass, nullptr);
}

void start_language()
{
    watch_parser();
    start_constexpr();
    start_unfolding();
    watch_coroutines(instrument);
}

void finish_language()
{
    release_options();
    mark_compile_time_functions();
    list_uncompiled();
}

void adopt_function(tree function)
{
    retrofit_lang_decl(function);
    SET_DECL_LANGUAGE(function, lang_c);
}

HOST_WIDE_INT size_as_base(tree type)
{
    bool is_class = CLASS_TYPE_P(type) && COMPLETE_TYPE_P(type) && CLASSTYPE_AS_BASE(type);
    return int_size_in_bytes(is_class ? CLASSTYPE_AS_BASE(type) : type);
}

bool is_initialized_by_code(tree variable)
{
    return (DECL_NONTRIVIALLY_INITIALIZED_P(variable) ||
            TYPE_NEEDS_CONSTRUCTING(TREE_TYPE(variable))) &&
           !DECL_INITIALIZED_BY_CONSTANT_EXPRESSION_P(variable);
}

/* It would write a module's interface anew, or talk to a mapper that is a server. */
bool can_compile_again()
{
    const char *mapper = getenv("CXX_MODULE_MAPPER");
    for (unsigned i = 0; i < save_decoded_options_count; i++)
        if (save_decoded_options[i].opt_index == OPT_fmodule_mapper_)
            mapper = save_decoded_options[i].arg;
    return !flag_modules || (!module_has_cmi_p() && !(mapper && strpbrk(mapper, "<|=:")));
}
