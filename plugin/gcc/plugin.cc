/* The plugin's entry, and what it does at each of GCC's events:
 *
 *     a function starts    read its tokens ahead and put markers in      body.cc
 *     it has been parsed   walk its tree: build the model, leave slots   walker.cc
 *     its graph is built   fill the slots with probes                    probes.cc
 *     all are lowered      define the counters and the note              note.cc
 */
#include "plugin/gcc/gcc.h"

#include <plugin-version.h>

#include "plugin/gcc/markers.h"
#include "plugin/gcc/note.h"
#include "plugin/gcc/options.h"
#include "plugin/gcc/probes.h"
#include "plugin/gcc/replay.h"
#include "plugin/gcc/walker.h"

Unit unit;

namespace
{

const char *plugin_name;
Body *body;

/* Functions in a precompiled header would bypass the plugin, so it neither makes nor uses them. */
bool is_active()
{
    return !flag_preprocess_only && !flag_syntax_only && !pch_file && !flag_gimple &&
           !c_dialect_objc();
}

void on_start_unit(void *, void *)
{
    if (!is_active())
        return;
    declare_marker();
    cpp_get_callbacks(parse_in)->valid_pch = nullptr;
}

void on_start_function(void *declaration, void *)
{
    tree function = static_cast<tree>(declaration);
    if (!is_active() || current_function_decl || is_replaying() || !function ||
        TREE_CODE(function) != FUNCTION_DECL)
        return;
    body = nullptr;
    location_t written = expansion_point_location(DECL_SOURCE_LOCATION(function));
    if (in_system_header_at(written) || !wants_file(LOCATION_FILE(written)))
        return;
    choose_counter_mode();
    body = read_body();
}

void on_parsed(void *declaration, void *)
{
    if (body && body->users_own && !seen_error())
        instrument_function(static_cast<tree>(declaration), body);
}

void on_finish_function(void *declaration, void *)
{
    if (!body || (declaration && decl_function_context(static_cast<tree>(declaration))))
        return;
    finish_body();
    body = nullptr;
}

void on_all_lowered(void *, void *)
{
    if (unit.functions.count > 0 && !seen_error())
        emit_note();
}

/* GCC's own check compares all of its configuration, paths included, and so fails in a compiler
 * that has been moved. */
std::string build_name(const plugin_gcc_version &version)
{
    std::string name = std::string(version.basever) + " of " + version.datestamp;
    const char *target = strstr(version.configuration_arguments, "--target=");
    return target ? name + " " + std::string(target, strcspn(target, " ")) : name;
}

} // namespace

void keep_tree(tree *root)
{
    auto *table = new ggc_root_tab[2]{
        {root, 1, sizeof(tree), gt_ggc_mx_tree_node, gt_pch_nx_tree_node}, LAST_GGC_ROOT_TAB};
    register_callback(plugin_name, PLUGIN_REGISTER_GGC_ROOTS, nullptr, table);
}

extern "C" __attribute__((visibility("default"))) int
blkflow_plugin_init(plugin_name_args *arguments, plugin_gcc_version *version)
{
    static plugin_info about = {BLKFLOW_VERSION,
                                "level=blocks|flow|paths, path-limit=N, counters=plain|atomic|hit, "
                                "trace, include=GLOB, exclude=GLOB"};
    if (build_name(*version) != build_name(gcc_version)) {
        error("blkflow: this compiler is GCC %s, but the plugin was built for GCC %s; build "
              "blkflow again",
              build_name(*version).c_str(), build_name(gcc_version).c_str());
        return 1;
    }
    if (!read_options(*arguments))
        return 1;
    plugin_name = arguments->base_name;
    register_callback(plugin_name, PLUGIN_INFO, nullptr, &about);
    register_callback(plugin_name, PLUGIN_START_UNIT, on_start_unit, nullptr);
    register_callback(plugin_name, PLUGIN_START_PARSE_FUNCTION, on_start_function, nullptr);
    register_callback(plugin_name, PLUGIN_PRE_GENERICIZE, on_parsed, nullptr);
    register_callback(plugin_name, PLUGIN_FINISH_PARSE_FUNCTION, on_finish_function, nullptr);
    register_callback(plugin_name, PLUGIN_ALL_IPA_PASSES_START, on_all_lowered, nullptr);
    register_probe_pass(plugin_name);
    return 0;
}
