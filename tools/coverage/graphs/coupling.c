#include "tools/coverage/graphs/coupling.h"

#include <inttypes.h>
#include <string.h>

#include "tools/base/groups.h"
#include "tools/base/sort.h"
#include "tools/base/text.h"
#include "tools/coverage/criteria/scope.h"
#include "tools/coverage/graphs/callees.h"
#include "tools/coverage/graphs/components.h"
#include "tools/coverage/reports/couplings.h"

const char *const channel_names[CHANNEL_COUNT] = {"calls",   "targets", "arguments",
                                                  "results", "globals", "members"};

_Static_assert(CHANNEL_TARGETS + COUPLING_MEMBER == CHANNEL_MEMBERS, "they have the same order");

typedef struct {
    CouplingGraph *graph;
    const ComponentRules *rules;
    GHashTable *by_name;    /* Component */
    GHashTable *by_file;    /* likewise */
    GHashTable *interfaces; /* a set of Interface */
    GHashTable *readers;    /* by the FarEnd of a store: the Components that read it */
    const Callees *callees;
    GArray *list; /* Requirement */
    guint ambiguous_calls;
} Builder;

static const Criterion *criterion_of(Channel channel)
{
    return channel == CHANNEL_CALLS ? CRITERION_CALLS
                                    : coupling_criterion((CouplingKind)(channel - CHANNEL_TARGETS));
}

static Component *component_of(Builder *builder, SourceFile *file)
{
    Component *component = g_hash_table_lookup(builder->by_file, file);
    if (component)
        return component;
    g_autofree char *name = component_name(builder->rules, file);
    component = g_hash_table_lookup(builder->by_name, name);
    if (!component) {
        component = g_new(Component, 1);
        *component = (Component){g_steal_pointer(&name), .files = g_ptr_array_new(),
                                 .unread = g_array_new(false, false, sizeof(OpenRequirement))};
        g_hash_table_insert(builder->by_name, component->name, component);
        g_ptr_array_add(builder->graph->components, component);
    }
    g_ptr_array_add(component->files, file);
    g_hash_table_insert(builder->by_file, file, component);
    return component;
}

static guint hash_interface(const void *key)
{
    const Interface *interface = key;
    return g_direct_hash(interface->from) * 31 + g_direct_hash(interface->to);
}

static gboolean is_same_interface(const void *left, const void *right)
{
    const Interface *a = left, *b = right;
    return a->from == b->from && a->to == b->to;
}

static Interface *interface_of(Builder *builder, const Place *from, const Place *to)
{
    Interface key = {component_of(builder, from->file), .to = component_of(builder, to->file)};
    Interface *interface = g_hash_table_lookup(builder->interfaces, &key);
    if (!interface) {
        key.gaps = g_array_new(false, false, sizeof(OpenRequirement));
        interface = g_memdup2(&key, sizeof key);
        g_hash_table_add(builder->interfaces, interface);
        g_ptr_array_add(builder->graph->interfaces, interface);
    }
    return interface;
}

static void count(const Builder *builder, Tally *tally, GArray *gaps, OpenRequirement open)
{
    tally->total++;
    tally->covered += open.requirement.covered;
    tally->infeasible += open.requirement.infeasible != NULL;
    if (!open.requirement.covered && builder->graph->options.lists_gaps)
        g_array_append_val(gaps, open);
}

/* NULL for a call that leads out of the report, or through a pointer. */
static Interface *find_interface(Builder *builder, OpenRequirement *open)
{
    const Site *site = open->requirement.site;
    if (open->channel == CHANNEL_CALLS) {
        bool is_ambiguous;
        const Function *callee =
            callee_of(builder->callees, open->function, (const Call *)site, &is_ambiguous);
        builder->ambiguous_calls += is_ambiguous;
        return callee ? interface_of(builder, &site->place, &callee->site.place) : NULL;
    }
    const Coupling *coupling = (const Coupling *)site;
    const Place *far = &coupling->far->site.place;
    open->channel = (Channel)(CHANNEL_TARGETS + coupling->kind);
    return coupling->kind == COUPLING_TARGET ? interface_of(builder, &site->place, far)
                                             : interface_of(builder, far, &site->place);
}

/* Those of the channel's criterion. */
static void add_requirements(Builder *builder, const Function *function, Channel channel)
{
    list_selected(criterion_of(channel), function, builder->list);
    EACH_ELEMENT (const Requirement, requirement, builder->list) {
        OpenRequirement open = {*requirement, function, channel};
        if (requirement->infeasible && builder->graph->options.feasible_only)
            continue;
        if (channel == CHANNEL_MEMBERS) {
            Component *own = component_of(builder, requirement->site->place.file);
            count(builder, &own->stores, own->unread, open);
            continue;
        }
        Interface *interface = find_interface(builder, &open);
        if (interface)
            count(builder, &interface->tallies[open.channel], interface->gaps, open);
    }
}

static void add_readings(Builder *builder, const Function *function)
{
    EACH_RECORD (const Coupling, coupling, function, PART_COUPLINGS) {
        const Place *store = &coupling->far->site.place, *load = &coupling->site.place;
        if (coupling->kind != COUPLING_MEMBER || !store->file->selected || !load->file->selected)
            continue;
        Interface *interface = interface_of(builder, store, load);
        GPtrArray *readers = group_at(builder->readers, coupling->far);
        if (g_ptr_array_find(readers, interface->to, NULL))
            continue;
        g_ptr_array_add(readers, (void *)interface->to);
        interface->tallies[CHANNEL_MEMBERS].covered++;
        interface->tallies[CHANNEL_MEMBERS].total++;
    }
}

static void add_function(Builder *builder, const Function *function)
{
    Component *own = component_of(builder, function->site.place.file);
    for (Channel channel = 0; channel < CHANNEL_COUNT; channel++) {
        const Criterion *criterion = criterion_of(channel);
        bool is_known =
            criterion_measures(criterion, function) || function_is_excused(criterion, function);
        own->functions[channel].measured += is_known;
        own->functions[channel].unmeasured += !is_known;
        builder->graph->between[channel].measured += is_known;
        builder->graph->between[channel].unmeasured += !is_known;
        if (channel != CHANNEL_RESULTS) /* those came with the arguments */
            add_requirements(builder, function, channel);
    }
    if (has_couplings(function, COUPLING_MEMBER))
        add_readings(builder, function);
}

static int compare_components(const void *a, const void *b)
{
    return strcmp((*(const Component *const *)a)->name, (*(const Component *const *)b)->name);
}

static int compare_files(const void *a, const void *b)
{
    return source_compare(*(const SourceFile *const *)a, *(const SourceFile *const *)b);
}

static int compare_interfaces(const void *left, const void *right)
{
    const Interface *a = *(const Interface *const *)left, *b = *(const Interface *const *)right;
    int order = COMPARE(a->from->index, b->from->index);
    return order ? order : COMPARE(a->to->index, b->to->index);
}

static int compare_gaps(const void *a, const void *b)
{
    return place_compare(&((const OpenRequirement *)a)->requirement.site->place,
                         &((const OpenRequirement *)b)->requirement.site->place);
}

/* A figure is as complete as the functions that own its requirements were measured. */
static void finish_interface(CouplingGraph *graph, Interface *interface)
{
    for (Channel channel = 0; channel < CHANNEL_COUNT; channel++) {
        const Component *owner = channel <= CHANNEL_TARGETS ? interface->from : interface->to;
        Tally *tally = &interface->tallies[channel], *sum = &graph->between[channel];
        tally->measured = owner->functions[channel].measured + (tally->total > 0);
        tally->unmeasured = owner->functions[channel].unmeasured;
        if (interface->from == interface->to)
            continue;
        sum->covered += tally->covered;
        sum->total += tally->total;
        sum->infeasible += tally->infeasible;
    }
    g_array_sort(interface->gaps, compare_gaps);
}

static void finish(CouplingGraph *graph)
{
    g_ptr_array_sort(graph->components, compare_components);
    EACH (Component, component, graph->components) {
        component->index = component_index;
        component->stores.measured = component->functions[CHANNEL_MEMBERS].measured;
        component->stores.unmeasured = component->functions[CHANNEL_MEMBERS].unmeasured;
        g_ptr_array_sort(component->files, compare_files);
        g_array_sort(component->unread, compare_gaps);
    }
    g_ptr_array_sort(graph->interfaces, compare_interfaces);
    EACH (Interface, interface, graph->interfaces)
        finish_interface(graph, interface);
}

static void add_remarks(CouplingGraph *graph, guint ambiguous_calls)
{
    bool has_program_level = false;
    for (Channel channel = CHANNEL_TARGETS; channel < CHANNEL_COUNT; channel++)
        has_program_level |= tally_is_known(&graph->between[channel]);
    for (Channel channel = 0; channel < (has_program_level ? CHANNEL_COUNT : 1); channel++) {
        const char *name = criterion_of(channel)->name;
        guint count = graph->between[channel].unmeasured;
        if (count > 0 && channel != CHANNEL_RESULTS)
            g_ptr_array_add(graph->remarks,
                            g_strdup_printf("%s was not measured in %u function%s; "
                                            "'blkflow analyze --missing %s' says why",
                                            name, count, plural(count), name));
    }
    if (!has_program_level)
        g_ptr_array_add(graph->remarks,
                        g_strdup("only calls were measured; for the rest, compile all files with "
                                 "-fplugin-arg-blkflow-level=program"));
    if (ambiguous_calls > 0)
        g_ptr_array_add(graph->remarks,
                        g_strdup_printf("left out: %u call%s of a name that several functions have",
                                        ambiguous_calls, plural(ambiguous_calls)));
}

static void free_component(void *data)
{
    Component *component = data;
    g_free(component->name);
    g_ptr_array_unref(component->files);
    g_array_unref(component->unread);
    g_free(component);
}

static void free_interface(void *interface)
{
    g_array_unref(((Interface *)interface)->gaps);
    g_free(interface);
}

CouplingGraph *coupling_graph_new(const Coverage *coverage, CouplingOptions options, GError **error)
{
    g_autoptr(Pool) pool = pool_new();
    const ComponentRules *rules = component_rules_read(
        pool, options.components, options.by_directory, coverage->sources, error);
    if (!rules)
        return NULL;
    CouplingGraph *graph = g_new(CouplingGraph, 1);
    *graph = (CouplingGraph){options, g_ptr_array_new_with_free_func(free_component),
                             g_ptr_array_new_with_free_func(free_interface),
                             .remarks = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(Callees) callees = callees_new(coverage);
    g_autoptr(GHashTable) readers =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    Builder builder = {
        .graph = graph,
        .rules = rules,
        .by_name = pool_table(pool, g_str_hash, g_str_equal),
        .by_file = pool_table(pool, NULL, NULL),
        .interfaces = pool_table(pool, hash_interface, is_same_interface),
        .readers = readers,
        .callees = callees,
        .list = pool_array(pool, sizeof(Requirement)),
    };
    EACH (const Function, function, coverage->functions)
        add_function(&builder, function);
    finish(graph);
    add_remarks(graph, builder.ambiguous_calls);
    return graph;
}

void coupling_graph_free(CouplingGraph *graph)
{
    g_ptr_array_unref(graph->components);
    g_ptr_array_unref(graph->interfaces);
    g_ptr_array_unref(graph->remarks);
    g_free(graph);
}

char *channel_text(Channel channel, const Tally *tally)
{
    if (tally->total == 0 && tally->unmeasured == 0)
        return g_strdup("");
    if (channel != CHANNEL_MEMBERS || !tally_is_known(tally))
        return tally_fraction(tally);
    return g_strdup_printf("%s%" PRIu64 " read", tally->unmeasured ? "*" : "", tally->covered);
}

char *open_requirement_text(const OpenRequirement *open)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const Requirement *requirement = &open->requirement;
    requirement->describe(requirement, open->function, text);
    append_expansion(text, requirement->site);
    if (requirement->infeasible)
        g_string_append_printf(text, " (infeasible: %s)", requirement->infeasible);
    return text_to_line(text->str, -1);
}
