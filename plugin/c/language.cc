/* The plugin for C. It reads each function's tokens before GCC's parser, and puts wrappers in. */
#include "plugin/c/c.h"

#include "plugin/audit/audit.h"
#include "plugin/c/replay.h"
#include "plugin/gcc/language.h"
#include "plugin/source/options.h"
#include "plugin/source/shared.h"
#include "plugin/source/twin.h"
#include "plugin/tree/walker.h"

namespace
{

Body *body;
/* Of its name. GCC then moves that to a prototype in a system header, if there is one. */
location_t written_at;

void on_start_function(void *declaration, void *)
{
    tree function = static_cast<tree>(declaration);
    if (!is_active() || current_function_decl || is_replaying() || !function ||
        TREE_CODE(function) != FUNCTION_DECL)
        return;
    body = nullptr;
    if (!wants_function(function))
        return;
    /* The wrappers would hide too many of the parser's warnings. */
    start_twin(TWIN_PARSES);
    if (is_twin())
        return;
    written_at = DECL_SOURCE_LOCATION(function);
    choose_counter_mode();
    body = read_body();
}

void on_declared(void *declaration, void *)
{
    if (is_active() && !seen_error() && declaration)
        note_initial_value(static_cast<tree>(declaration));
}

void on_parsed(void *declaration, void *)
{
    tree function = static_cast<tree>(declaration);
    if (!body || seen_error())
        return;
    if (!body->users_own) {
        note_listed(function);
        return;
    }
    location_t merged = DECL_SOURCE_LOCATION(function);
    if (!decl_function_context(function))
        DECL_SOURCE_LOCATION(function) = written_at;
    instrument_function(function, body);
    DECL_SOURCE_LOCATION(function) = merged;
    note_listed(function);
}

void on_finish_function(void *declaration, void *)
{
    if (!body || (declaration && decl_function_context(static_cast<tree>(declaration))))
        return;
    finish_body();
    body = nullptr;
}

} // namespace

const char language_name[] = "C";

void register_language(const char *plugin_name)
{
    register_callback(plugin_name, PLUGIN_START_PARSE_FUNCTION, on_start_function, nullptr);
    register_callback(plugin_name, PLUGIN_FINISH_DECL, on_declared, nullptr);
    register_callback(plugin_name, PLUGIN_PRE_GENERICIZE, on_parsed, nullptr);
    register_callback(plugin_name, PLUGIN_FINISH_PARSE_FUNCTION, on_finish_function, nullptr);
}

void start_language()
{
    declare_wrapper();
}

void finish_language()
{
}

void adopt_function(tree)
{
}

bool is_hand_written(tree function)
{
    return !DECL_ARTIFICIAL(function);
}

std::string readable_name(tree function)
{
    return IDENTIFIER_POINTER(DECL_NAME(function));
}

std::string linkage_name(tree declaration)
{
    return readable_name(declaration);
}

std::string tag_of(tree type)
{
    tree name = TYPE_NAME(TYPE_MAIN_VARIANT(type));
    return name && TREE_CODE(name) == IDENTIFIER_NODE ? IDENTIFIER_POINTER(name) : "";
}

std::vector<tree> thunks_of(tree)
{
    return {};
}

HOST_WIDE_INT size_as_base(tree type)
{
    return int_size_in_bytes(type);
}

bool is_initialized_by_code(tree)
{
    return false;
}

bool can_compile_again()
{
    return true;
}
