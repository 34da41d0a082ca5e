/* The criteria between functions, after Jin and Offutt. */
#include "tools/coverage/criteria/criteria.h"

static void append_far_end(GString *out, const Coupling *coupling, const Function *function)
{
    const FarEnd *far = coupling->far;
    g_string_append(out, " at ");
    append_place(out, &far->site.place, &coupling->site.place);
    append_expansion(out, &far->site);
    if (far->function && far->function != function->name)
        g_string_append_printf(out, " in '%s'", far->function);
}

static void describe_coupling(const Requirement *requirement, const Function *function,
                              GString *out)
{
    const Coupling *coupling = (const Coupling *)requirement->site;
    const FarEnd *far = coupling->far;
    if (coupling->kind == COUPLING_TARGET) {
        g_string_append_printf(out, "this call never went to '%s' at ", far->function);
        append_place(out, &far->site.place, &coupling->site.place);
        return;
    }
    if (coupling->kind == COUPLING_RESULT)
        g_string_append(out, "this call never gave ");
    else
        g_string_append_printf(out, "this use of '%s' never saw ", coupling->name);
    if (!far->function)
        g_string_append(out, "its first value, from the declaration");
    else if (*far->name)
        g_string_append_printf(out, "the definition of '%s'", far->name);
    else
        g_string_append(out,
                        coupling->kind == COUPLING_RESULT ? "the value returned" : "the argument");
    append_far_end(out, coupling, function);
}

static void list_couplings(const Function *function, CouplingKind first, CouplingKind last,
                           GArray *out)
{
    EACH_RECORD (const Coupling, coupling, function, PART_COUPLINGS)
        if (coupling->kind >= first && coupling->kind <= last)
            require(out, &coupling->site, coupling->site.count > 0, describe_coupling);
}

void list_call_targets(const Function *function, GArray *out)
{
    list_couplings(function, COUPLING_TARGET, COUPLING_TARGET, out);
}

void list_call_uses(const Function *function, GArray *out)
{
    list_couplings(function, COUPLING_ARGUMENT, COUPLING_RESULT, out);
}

void list_global_uses(const Function *function, GArray *out)
{
    list_couplings(function, COUPLING_GLOBAL, COUPLING_GLOBAL, out);
}

static void describe_store(const Requirement *requirement, G_GNUC_UNUSED const Function *function,
                           GString *out)
{
    const MemberStore *store = (const MemberStore *)requirement->site;
    const Site *line = source_line(store->site.place.file, store->site.place.line);
    if (line && line->count == 0)
        g_string_append_printf(out, "this store to '%s' never ran", store->member);
    else
        g_string_append_printf(out, "no load ever read what this stored in '%s'", store->member);
}

void list_member_defs(const Function *function, GArray *out)
{
    require_each(out, function, PART_STORES, describe_store);
}
