/* The plugin's entry, and what it does at each of GCC's events:
 *
 *     a function is parsed  find its decisions among its tokens           c/, cxx/
 *     its tree is whole     walk it: build the model, leave slots         tree/walker.cc
 *     it becomes GIMPLE     check that nothing of it is left over         audit/
 *     its graph is built    take its fingerprints                         gimple/code.cc
 *                           translate it for the solver                   gimple/ir.cc
 *                           fill the slots with probes                    gimple/probes.cc
 *                           at level=program, probe its accesses          gimple/accesses.cc
 *     it is optimized       keep its tail calls                           gimple/tail_calls.cc
 *                           merge the probes that run together            gimple/merging.cc
 *                           call the inline copies that have probes       gimple/copies.cc
 *     all are compiled      define the counters and the note              gimple/note.cc
 */
#include "plugin/gcc/gcc.h"

#include <plugin-version.h>

#include "plugin/audit/audit.h"
#include "plugin/gcc/language.h"
#include "plugin/gimple/code.h"
#include "plugin/gimple/copies.h"
#include "plugin/gimple/fast_code.h"
#include "plugin/gimple/fast_paths.h"
#include "plugin/gimple/hook_folding.h"
#include "plugin/gimple/hooks.h"
#include "plugin/gimple/merging.h"
#include "plugin/gimple/note.h"
#include "plugin/gimple/pass_filter.h"
#include "plugin/gimple/probes.h"
#include "plugin/internals/profile.h"
#include "plugin/source/command_line.h"
#include "plugin/source/expansions.h"
#include "plugin/source/options.h"
#include "plugin/source/pch.h"
#include "plugin/source/preprocessor.h"
#include "plugin/source/stamps.h"
#include "plugin/source/system_headers.h"
#include "plugin/source/twin.h"

Unit unit;

namespace
{

const char *plugin_name;

/* The probes leave GCC more garbage, which it would keep until it has a quarter of a gigabyte. */
void collect_earlier()
{
    const int kilobytes = 64 * 1024;
    if (!global_options_set.x_param_ggc_min_heapsize)
        param_ggc_min_heapsize = std::min(param_ggc_min_heapsize, kilobytes);
}

/* A profile from a build without probes fits no function that has them. GCC then guesses the
 * frequencies, as it does without a profile. */
void tolerate_profile()
{
    if (has_read_profile())
        warn_coverage_mismatch = warn_missing_profile = 0;
}

/* The one early event that also comes when GCC only preprocesses. */
void on_pragmas(void *, void *)
{
    watch_system_headers();
    if (is_active() || flag_preprocess_only)
        bypass_precompiled_headers();
}

void on_start_unit(void *, void *)
{
    if (is_active() && c_dialect_cxx())
        start_twin(TWIN_WAITS);
    if (!is_active())
        return;
    collect_earlier();
    tolerate_profile();
    watch_preprocessor();
    start_language();
    evade_depend_mode();
}

void on_all_lowered(void *, void *)
{
    finish_language();
    if (!is_active() || seen_error())
        return;
    mark_external_functions();
    if (unit.functions.count > 0)
        keep_faults_in_place();
    bool has_data = describe_data();
    define_hooks();
    if (has_data || unit.functions.count > 0)
        start_note();
}

void on_finish_unit(void *, void *)
{
    finish_copies();
    define_zeros();
    finish_note();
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

/* A precompiled header is made as without the plugin, for those who compile without it. */
bool is_active()
{
    return !flag_preprocess_only && !flag_syntax_only && !pch_file && !flag_gimple && !is_twin();
}

bool wants_function(tree function)
{
    return wants_location(DECL_SOURCE_LOCATION(function));
}

bool wants_location(location_t location)
{
    location_t written = expansion_point_location(location);
    return written >= RESERVED_LOCATION_COUNT && !is_system_code(written) &&
           wants_file(LOCATION_FILE(written));
}

void keep_tree(tree *root)
{
    auto *table = new ggc_root_tab[2]{
        {root, 1, sizeof(tree), gt_ggc_mx_tree_node, gt_pch_nx_tree_node}, LAST_GGC_ROOT_TAB};
    register_callback(plugin_name, PLUGIN_REGISTER_GGC_ROOTS, nullptr, table);
}

extern "C" __attribute__((visibility("default"))) int
blkflow_plugin_init(plugin_name_args *arguments, plugin_gcc_version *version)
{
    static plugin_info about = {
        BLKFLOW_VERSION,
        "level=blocks|flow|paths|program, path-limit=N, counters=thread|plain|atomic|hit, "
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
    unit.language = language_name;
    unit.version = BLKFLOW_VERSION;
    unit.options = options_for_record();
    unit.code.arena = unit.expansions.arena = unit.ir.arena = unit.coupling.arena = &unit.arena;
    unit.sources.find_expansion = find_expansion;
    register_callback(plugin_name, PLUGIN_INFO, nullptr, &about);
    register_callback(plugin_name, PLUGIN_PRAGMAS, on_pragmas, nullptr);
    register_callback(plugin_name, PLUGIN_START_UNIT, on_start_unit, nullptr);
    register_callback(plugin_name, PLUGIN_ALL_IPA_PASSES_START, on_all_lowered, nullptr);
    register_callback(plugin_name, PLUGIN_FINISH_UNIT, on_finish_unit, nullptr);
    register_twin(plugin_name);
    register_language(plugin_name);
    register_audit();
    register_probe_pass();
    register_copies(plugin_name);
    register_merging();
    register_hook_folding();
    register_fast_paths();
    register_pass_filter(plugin_name);
    return 0;
}
