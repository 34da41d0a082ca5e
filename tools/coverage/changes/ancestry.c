/* A requirement is described by a text, such as its outcome, and by the elements that it is
 * anchored at: a branch at its decision, a pair at its definition and its use. Two are the same if
 * their texts are equal and their anchors correspond. A line, segment or node asks only that its
 * members run, so it has a description for each of them, and code may be regrouped at will. */
#include "tools/coverage/changes/ancestry.h"

#include "tools/base/groups.h"
#include "tools/base/zeroed.h"

typedef struct {
    GString *text;
    GPtrArray *anchors;   /* Element; at least one */
    const char *variable; /* or NULL */
    /* Of a pair between functions. If its function has an outline, it is the second anchor. */
    const FarEnd *far;
    guint rank; /* among those that agree in all this, as the code of a macro does */
    bool is_covered;
} Description;

struct Ancestry {
    GPtrArray *descriptions;
    GHashTable *by_key;   /* from each of their keys to an array of those */
    GHashTable *outlines; /* old and new, by function_key */
};

static Description *description_new(void)
{
    Description *description = g_new(Description, 1);
    *description = (Description){g_string_new(NULL), .anchors = g_ptr_array_new()};
    return description;
}

static void description_free(Description *description)
{
    g_string_free(description->text, true);
    g_ptr_array_unref(description->anchors);
    g_free(description);
}

static void add_text(Description *description, const char *text)
{
    g_string_append_printf(description->text, "/%s", text ? text : "");
}

static void add_place(Description *description, const Outline *outline, const Place *place)
{
    g_ptr_array_add(description->anchors, outline_at(outline, place, PART_COUNT));
}

static void add_record(Description *description, const Outline *outline, Part part, guint index)
{
    const Site *site = function_site(outline->function, part, index);
    Element *element = g_hash_table_lookup(outline->by_site, site);
    if (element)
        g_ptr_array_add(description->anchors, element);
    else
        add_place(description, outline, &site->place);
}

static void add_table(Description *description, const Outline *outline, guint index)
{
    add_record(description, outline, PART_DECISIONS,
               RECORD(outline->function, PART_TRUTH_TABLES, TruthTable, index)->decision);
}

/* A label goes with the statement after it, and the end of an arm with the one before it. */
static void add_block(Description *description, const Outline *outline, const Block *block)
{
    Element *anchor = outline_at(outline, &block->site.place, PART_STATEMENTS);
    if (block->kind == BLOCK_ENTRY || block->kind == BLOCK_EXIT)
        anchor = outline->elements;
    else if (block->kind == BLOCK_JUNCTION &&
             (anchor == outline->elements ||
              place_compare(&anchor->site->place, &block->site.place)))
        anchor = outline_at(outline, &block->site.place, PART_COUNT) + 1;
    g_ptr_array_add(description->anchors, anchor);
    add_text(description, block_kind_names[block->kind]);
}

static void add_pair(Description *description, const Outline *outline, const Pair *pair)
{
    add_place(description, outline, &pair->site.place);
    add_record(description, outline, PART_DEFS, pair->def);
    add_text(description, pair->outcome);
    description->variable = RECORD(outline->function, PART_DEFS, Access, pair->def)->variable;
}

static void add_edge(Description *description, const Outline *outline, const Edge *edge)
{
    add_place(description, outline, &edge->site.place);
    if (!edge->outcome)
        add_record(description, outline, PART_NODES, edge->to);
    add_text(description, edge->outcome);
}

static void add_path(Description *description, const Outline *outline, const Path *path)
{
    if (path->kind == PATH_DU)
        add_pair(description, outline, RECORD(outline->function, PART_PAIRS, Pair, path->pair));
    g_autoptr(GArray) nodes = path_nodes(outline->function, path);
    for (guint i = 0; i < nodes->len; i++)
        add_record(description, outline, PART_NODES, g_array_index(nodes, guint32, i));
}

static char *function_key(const Place *place, const char *name)
{
    return g_strdup_printf("%p:%u:%u:%s", (void *)place->file, place->line, place->column, name);
}

static void add_coupling_ends(Description *description, const Ancestry *ancestry,
                              const Outline *outline, const Coupling *coupling)
{
    const FarEnd *far = description->far = coupling->far;
    g_autofree char *key = far->function ? function_key(&far->function_place, far->function) : NULL;
    const Outline *other = key ? g_hash_table_lookup(ancestry->outlines, key) : NULL;
    add_place(description, outline, &coupling->site.place);
    add_text(description, coupling_kinds[coupling->kind].name);
    if (other)
        add_place(description, other, &far->site.place);
    else
        add_text(description, far->function);
    if (coupling->kind == COUPLING_RESULT)
        add_text(description, coupling->name);
    else if (coupling->kind != COUPLING_TARGET)
        description->variable = coupling->name;
}

static void add_particulars(Description *description, const Outline *outline, const Site *site,
                            Part part)
{
    switch (part) {
    case PART_STATEMENTS:
        g_ptr_array_add(description->anchors, outline_at(outline, &site->place, PART_STATEMENTS));
        break;
    case PART_CALLS:
        add_place(description, outline, &site->place);
        add_text(description, ((const Call *)site)->callee);
        break;
    case PART_BLOCKS:
        add_block(description, outline, (const Block *)site);
        break;
    case PART_BRANCHES:
        add_record(description, outline, PART_DECISIONS, ((const Branch *)site)->decision);
        add_text(description, ((const Branch *)site)->label);
        break;
    case PART_CONDITIONS:
        g_ptr_array_add(description->anchors, g_hash_table_lookup(outline->by_site, site));
        break;
    case PART_EVALUATIONS:
        add_table(description, outline, ((const Evaluation *)site)->table);
        add_text(description, ((const Evaluation *)site)->values);
        break;
    case PART_EDGES:
        add_edge(description, outline, (const Edge *)site);
        break;
    case PART_DEFS:
        add_place(description, outline, &site->place);
        description->variable = ((const Access *)site)->variable;
        break;
    case PART_PAIRS:
        add_pair(description, outline, (const Pair *)site);
        break;
    case PART_STORES:
        add_place(description, outline, &site->place);
        add_text(description, ((const MemberStore *)site)->member);
        break;
    case PART_PATHS:
        add_path(description, outline, (const Path *)site);
        break;
    default:
        if (site == &outline->function->site)
            g_ptr_array_add(description->anchors, outline->elements);
        else
            add_place(description, outline, &site->place);
    }
}

/* `seen` counts the descriptions of the function so far. */
static Description *describe(const Ancestry *ancestry, const Outline *outline,
                             const Requirement *requirement, GHashTable *seen)
{
    Description *description = description_new();
    Part part = function_part_of(outline->function, requirement->site);
    if (part == PART_COUPLINGS)
        add_coupling_ends(description, ancestry, outline, (const Coupling *)requirement->site);
    else
        add_particulars(description, outline, requirement->site, part);
    add_text(description, requirement->outcome);
    g_string_append_printf(description->text, "/%u/%u", part, description->anchors->len);
    description->is_covered = requirement->covered;
    GString *whole = g_string_new(description->variable);
    g_string_append(whole, description->text->str);
    g_string_append(whole, description->far ? description->far->name : "");
    for (guint i = 0; i < description->anchors->len; i++)
        g_string_append_printf(whole, "/%p", description->anchors->pdata[i]);
    description->rank = GPOINTER_TO_UINT(g_hash_table_lookup(seen, whole->str));
    g_hash_table_insert(seen, g_string_free(whole, false), GUINT_TO_POINTER(description->rank + 1));
    return description;
}

static Description *describe_member(Element *element)
{
    Description *description = description_new();
    g_ptr_array_add(description->anchors, element);
    description->is_covered = element->site->count > 0;
    return description;
}

/* The old requirements */

/* Its text with a label of the first anchor, and one of the far end, of which a use can have many.
 * The caller frees the array. */
static GPtrArray *keys_of(const Description *description)
{
    GPtrArray *keys = g_ptr_array_new_with_free_func(g_free);
    const Element *first = description->anchors->pdata[0];
    const Element *far =
        description->far && description->anchors->len > 1 ? description->anchors->pdata[1] : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(first->labels); i++)
        for (size_t j = 0; j < (far ? G_N_ELEMENTS(far->labels) : 1); j++)
            if (first->labels[i] && (!far || far->labels[j]))
                g_ptr_array_add(keys, g_strdup_printf("%p%p%s", first->labels[i],
                                                      far ? far->labels[j] : NULL,
                                                      description->text->str));
    return keys;
}

static void enter(Ancestry *ancestry, Description *description)
{
    const Element *first = description->anchors->pdata[0];
    g_ptr_array_add(ancestry->descriptions, description);
    /* Only one that was covered matters, unless it is sure to be found again. */
    if (!description->is_covered && !first->is_sure)
        return;
    g_autoptr(GPtrArray) keys = keys_of(description);
    EACH (const char, key, keys)
        g_ptr_array_add(named_group(ancestry->by_key, key), description);
}

static void enter_function(Ancestry *ancestry, const Outline *outline, const Criterion *criterion)
{
    g_autoptr(GArray) requirements = g_array_new(false, false, sizeof(Requirement));
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    criterion->list(outline->function, requirements);
    EACH_ELEMENT (const Requirement, requirement, requirements)
        if (!g_hash_table_contains(outline->members, requirement->site))
            enter(ancestry, describe(ancestry, outline, requirement, seen));
    for (guint i = 1; i + 1 < outline->count; i++)
        enter(ancestry, describe_member(&outline->elements[i]));
}

static void index_outlines(const Ancestry *ancestry, const GPtrArray *outlines)
{
    EACH (Outline, outline, outlines)
        g_hash_table_insert(ancestry->outlines,
                            function_key(&outline->function->site.place, outline->function->name),
                            outline);
}

Ancestry *ancestry_new(const GPtrArray *old, const GPtrArray *current, const Criterion *criterion)
{
    Ancestry *ancestry = g_new(Ancestry, 1);
    *ancestry = (Ancestry){g_ptr_array_new_with_free_func((GDestroyNotify)description_free),
                           named_groups_new(),
                           g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    if (criterion->needs & MEASURE_PROGRAM) {
        index_outlines(ancestry, old);
        index_outlines(ancestry, current);
    }
    for (guint i = 0; i < old->len; i++)
        if (criterion_measures(criterion, ((const Outline *)old->pdata[i])->function))
            enter_function(ancestry, old->pdata[i], criterion);
    return ancestry;
}

void ancestry_free(Ancestry *ancestry)
{
    g_ptr_array_unref(ancestry->descriptions);
    g_hash_table_unref(ancestry->by_key);
    g_hash_table_unref(ancestry->outlines);
    g_free(ancestry);
}

/* The new ones */

static bool has_variable_of(const Description *description, const Description *other)
{
    const Element *first = description->anchors->pdata[0];
    return g_hash_table_contains(first->outline->variables, other->variable);
}

/* Their texts are equal. */
static PastState state_by(const Description *old, const Description *new)
{
    bool is_sure = true, is_joined = true, has_far_ends = old->far && new->far;
    for (guint i = 0; i < new->anchors->len; i++) {
        if (!elements_correspond(old->anchors->pdata[i], new->anchors->pdata[i]))
            return WAS_ABSENT;
        is_sure &= ((const Element *)new->anchors->pdata[i])->is_sure;
        is_joined &= ((const Element *)new->anchors->pdata[i])->partner == old->anchors->pdata[i];
    }
    /* Of a function that --function leaves out, only the place is known. */
    if (has_far_ends && old->far->function && old->anchors->len == 1) {
        const Place *then = &old->far->site.place, *now = &new->far->site.place;
        bool is_same_file = now->file->digest && now->file->digest == then->file->digest;
        if (is_same_file && (now->line != then->line || now->column != then->column))
            return WAS_ABSENT;
        is_sure &= is_same_file;
        is_joined = false;
    }
    if (is_sure && has_far_ends && !g_str_equal(old->far->name, new->far->name))
        return WAS_ABSENT;
    /* It may have been renamed. */
    if (g_strcmp0(old->variable, new->variable) != 0 &&
        (is_sure || has_variable_of(old, new) || has_variable_of(new, old)))
        return WAS_ABSENT;
    if (is_joined && old->rank != new->rank)
        return WAS_ABSENT;
    if (!is_sure)
        return old->is_covered ? WAS_PERHAPS_COVERED : WAS_ABSENT;
    return old->is_covered ? WAS_COVERED : WAS_OPEN;
}

/* Frees the description. */
static PastState trace(const Ancestry *ancestry, Description *new)
{
    g_autoptr(GPtrArray) keys = keys_of(new);
    PastState state = WAS_ABSENT;
    EACH (const char, key, keys) {
        const GPtrArray *candidates = g_hash_table_lookup(ancestry->by_key, key);
        for (guint j = 0; candidates && j < candidates->len && state < WAS_PERHAPS_COVERED; j++) {
            PastState found = state_by(candidates->pdata[j], new);
            state = MAX(state, found);
        }
    }
    description_free(new);
    return state;
}

static PastState trace_members(const Ancestry *ancestry, const GPtrArray *members)
{
    PastState state = WAS_ABSENT;
    for (guint i = 0; i < members->len; i++) {
        PastState found = trace(ancestry, describe_member(members->pdata[i]));
        state = MAX(state, found);
    }
    return state;
}

PastState *ancestry_trace(const Ancestry *ancestry, const Outline *outline,
                          const GArray *requirements)
{
    PastState *states = ZEROED(PastState, requirements->len);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < requirements->len; i++) {
        const Requirement *requirement = &g_array_index(requirements, Requirement, i);
        const GPtrArray *members = g_hash_table_lookup(outline->members, requirement->site);
        states[i] = members ? trace_members(ancestry, members)
                            : trace(ancestry, describe(ancestry, outline, requirement, seen));
    }
    return states;
}
